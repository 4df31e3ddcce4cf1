"""A product whose extracted fields build on one another, on a local stack with a scripted model."""

import json
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

from glossline import Client
from glossline.engines.mock import MockEngine
from glossline.local.configuration import checked
from glossline.local.stack import open_stack
from glossline.records.announcing import announcements
from glossline.records.record import Key

TEXT = {"type": "string"}
SCHEMA = {
    "type": "object",
    "properties": {
        "summary": TEXT,
        "seo": {"type": "object", "properties": {"title": TEXT, "score": {"type": "integer"}}},
        "points": {"type": "array", "items": TEXT},
        "kind": {"enum": ["lamp", "chair"]},
        "size": TEXT,
    },
    "if": {"properties": {"kind": {"const": "lamp"}}, "required": ["kind"]},
    "then": {"properties": {"size": {"enum": ["E14", "E27"]}}},
    "else": {"properties": {"size": {"enum": ["low", "high"]}}},
}
TRANSLATED = ["title", "summary", "seo.title", "points[]"]
ROW = {
    "summary": "A bright lamp",
    "seo": {"title": "Buy lamps", "score": 3},
    "points": ["Made of brass", "Easy to clean"],
    "kind": "lamp",
    "size": "E27",
}


def settings(translated=TRANSLATED, **extract):
    judged = {name: {"grounding": "judgement"} for name in SCHEMA["properties"]}
    extract = {"from": ["text"], "schema": SCHEMA, "fields": judged, "proofread": 0, **extract}
    translate = {"fields": translated, "languages": ["en", "de", "fr"], "proofread": 0}
    return {"engine": "mock", "types": {"product": {"translate": translate, "extract": extract}}}


class Product:
    """`row` is what the model extracts, and `events` is what a consumer hears of every write."""

    def __init__(self, stack):
        self.stack, self.client = stack, Client(send=stack.send)
        self.row, self.requests, self.events = dict(ROW), [], []
        self.while_extracting = None

    def ask(self, request, usual):
        self.requests.append(request)
        if request.purpose != "extract":
            return usual
        if self.while_extracting:
            action, self.while_extracting = self.while_extracting, None
            action()
        return replace(usual, json=self.row)

    def note_write(self, old, new):
        sources = self.stack.services.config.type("product").extracted_from
        for each in announcements(old, new, sources):
            detail = json.loads(json.dumps(each.detail()))
            self.events.append({"detail-type": type(each).__name__, "detail": detail})

    def calls(self, purpose=None):
        return sum(purpose in (None, request.purpose) for request in self.requests)

    def save(self, id="1", *, save=(), **fields):
        fields = {"title": "Lamp", "text": "A lamp of brass.", **fields}
        self.client.save({"type": "product", "id": id, "fields": fields, **dict(save)})

    def fill(self, id="1", **fields):
        self.save(id, **fields)
        return self.drained(id)

    def drained(self, id="1"):
        self.stack.drain()
        return self.read(id)

    def correct(self, field, value, language=None):
        return self.client.correct("product", "1", field, value, language=language)

    def reprocess(self, **selection):
        return list(self.client.reprocess_records({"type": "product", **selection}))

    def read(self, id="1", **options):
        return self.client.get("product", id, **options).as_json()

    def stored(self):
        return self.stack.services.records.get(Key("product", "1"))


@contextmanager
def open_product(given=None, folder=None):
    with open_stack(checked(given or settings()), folder) as stack:
        product = Product(stack)
        ask, put = MockEngine.ask, stack.services.records.put

        def answering(engine, request):
            return product.ask(request, ask(engine, request))

        def writing(old, new):
            stored = put(old, new)
            if stored:
                product.note_write(old, stored)
            return stored

        stack.services.records.put = writing
        with patch.object(MockEngine, "ask", answering):
            yield product
