"""A small shop that classifies its products, and a model that knows the right category."""

import json
from dataclasses import replace

from glossline.engines.mock import MockEngine, classify

TREE = [
    "1 - Home",
    "2 - Home > Lighting",
    "3 - Home > Lighting > Desk Lamps",
    "4 - Home > Lighting > Light Bulbs",
    "5 - Home > Kitchen",
    "6 - Home > Kitchen > Kettles",
    "7 - Outdoors",
    "8 - Outdoors > Tents",
    "9 - Gift Cards",
]
NUMBER = {"type": "number"}
SCHEMAS = {
    "$defs": {"made of/from": {"enum": ["brass", "steel", "nylon"]}},
    "1": {
        "properties": {"material": {"$ref": "#/$defs/made%20of~1from"}},
        "additionalProperties": False,
    },
    "Home > Lighting": {"properties": {"watts": NUMBER}},
    "6": {"properties": {"litres": NUMBER}},
    "8": {"properties": {"sleeps": NUMBER}},
}


def shop(tree=TREE, schemas=SCHEMAS, **extract):
    """The settings of the type `product`."""
    category = {"taxonomy": tree}
    if schemas is not None:
        category["attributes"] = {"field": "specs", "schemas": schemas}
    section = {"from": ["title", "description"], "classify": {"category": category}}
    return {
        "engine": "bedrock",
        "model": "model-a",
        "prices": {"model-a": {"input": 1, "output": 5}},
        "types": {"product": {"extract": {**section, "proofread": 0, **extract}}},
    }


def product(id="1", **fields):
    given = {"title": "Brass desk lamp", "description": "Watts: 40\nLitres: 2", **fields}
    return {"type": "product", "id": id, "fields": given}


def question_of(request):
    """The JSON of a walk's request, or None for any other request."""
    return json.loads(request.messages[-1].text) if classify.is_asked(request) else None


def paths_of(choices):
    """Each choice's whole path. One with the number 2.1 is named from inside the choice 2."""
    paths = {}
    for number, name in choices.items():
        parent = number.rpartition(".")[0]
        paths[number] = f"{paths[parent]} > {name}" if parent else name
    return paths


def towards(path, choices):
    """The answer that picks the deepest choice on the way to a path."""
    paths = paths_of(choices)
    on_the_way = [number for number in paths if f"{path} > ".startswith(f"{paths[number]} > ")]
    return {"picks": sorted(on_the_way, key=lambda number: -len(paths[number]))[:1]}


class Asked:
    """An `Ask` that answers as the mock does, unless `script(request)` gives other JSON."""

    def __init__(self, script=lambda request: None):
        self.script, self.requests = script, []

    def __call__(self, request):
        self.requests.append(request)
        answer = replace(MockEngine().ask(request), model="model-a")
        scripted = self.script(request)
        return answer if scripted is None else replace(answer, json=scripted)

    @property
    def questions(self):
        return [question for question in map(question_of, self.requests) if question]
