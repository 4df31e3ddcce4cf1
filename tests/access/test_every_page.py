"""Every route of the hosted page, as every kind of editor. A new one needs a line in `requests`."""

from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile, is_zipfile

import pytest

from glossline.documents import sandbox
from glossline.documents.reading import Page, Reading
from glossline.errors import Park
from glossline_cli.review.files.exporting import export_queue
from tests.access.callers import BOUND
from tests.access.hosted import Visitor, hosted_app
from tests.support.stack import job, with_type

SERVICES = ("shop", "blog")
LANGUAGES = ("de", "pl", None)
EVERYTHING = {(service, language) for service in SERVICES for language in LANGUAGES}
GERMAN = {(service, "de") for service in SERVICES}
POLISH = {(service, "pl") for service in SERVICES}
SHOP = {("shop", language) for language in LANGUAGES}
NOTHING = set()
# These hold no record, and tests/access/test_sign_in.py tries them.
PUBLIC = {"static", "signed_in", "sign_out", "signed_out"}


class Editor(NamedTuple):
    groups: list[str] | None
    """None for somebody who has not signed in."""
    sees: set
    changes: set
    refused_with: tuple[int, ...] = ()


EDITORS = {
    "unlimited": Editor(["staff"], EVERYTHING, EVERYTHING),
    "only reads": Editor(["auditors"], EVERYTHING, NOTHING),
    "one language": Editor(["german"], GERMAN, GERMAN),
    "one service": Editor(["shop-readers"], SHOP, NOTHING),
    "another type": Editor(["labels"], NOTHING, NOTHING),
    "two groups": Editor(
        ["german-shop", "polish-readers"], (GERMAN & SHOP) | POLISH, GERMAN & SHOP
    ),
    "no group": Editor(["former-agency"], NOTHING, NOTHING, refused_with=(403,)),
    "signed out": Editor(None, NOTHING, NOTHING, refused_with=(302, 401)),
}


def secret(service, language):
    """A word that is stored only in one service's values of one language."""
    return f"Zq{service}{language or 'extracted'}"


def field_in(language):
    return "title" if language else "skills"


def value_in(language, text):
    return text if language else [text]


@pytest.fixture
def filled(stack, monkeypatch):
    """Each service has a job with a document and set-aside corrections, and a job that failed."""
    monkeypatch.setattr(sandbox, "read", lambda *_: Reading((Page(1, "An advert."),)))
    monkeypatch.setattr(sandbox, "render_pages", lambda content, *_: [content])
    extract = {
        "from": ["title", "description", "advert"],
        "classify": {"trade": {"taxonomy": ["Bakery"]}},
    }
    stack.deploy(BOUND | with_type("job", formats={"advert": "file"}, extract=extract))
    for service in SERVICES:
        hidden = secret(service, None)
        advert = {"file": stack.api.upload(hidden.encode(), service=service)}
        fields = {"title": f"Baker of {service}", "description": hidden, "advert": advert}
        stack.fill(job(service, summary="Bread", save={"service": service}, **fields))
        for language in ("de", "pl"):
            stack.correct("summary", language, secret(service, language), "job", service)
        stack.fill(job(service, save={"service": service}, **fields))
        for language in LANGUAGES:
            value = value_in(language, secret(service, language))
            stack.correct(field_in(language), language, value, "job", service)
    stack.drain()
    stack.model.always = Park("refused", "The model refused.")
    stack.fill(*(job(f"{s}-failed", title=f"Cook of {s}", save={"service": s}) for s in SERVICES))
    return stack


def requests(stack, service, language):
    """By endpoint, the request that reaches one service's values in one language."""
    record = {"type": "job", "id": service}
    queue = {"type": "job", "language": language or "fields", "show": "all"}
    failure = {"type": "job", "id": f"{service}-failed", "code": "refused"}
    failure["task"] = "translate" if language else "extract"
    cells = list(stack.api.review_cells("job", language, ids=[service]))
    [cell] = [each for each in cells if each.field == field_in(language)]
    change = cell.decision("release", state=cell.state)
    texts = {"source": "a", "value": "b"}
    set_aside = {each.language: each.id for each in stack.api.get("job", service).set_aside}
    workbook = BytesIO()
    export_queue("job", cells, ".xlsx", workbook, None)
    upload = {"file": (BytesIO(workbook.getvalue()), "back.xlsx"), "approve_unchanged": "on"}
    return {
        "pages.overview": {},
        "pages.progress": {"query_string": record},
        "pages.queue": {"query_string": queue},
        "pages.queue_rows": {"query_string": {**record, "language": language}},
        "pages.categories": {"query_string": {"type": "job", "field": "trade"}},
        "pages.records": {"query_string": {"type": "job", "search": "Zq"}},
        "pages.record": {"query_string": record},
        "pages.page_picture": {"query_string": {**record, "field": "advert"}},
        "pages.failures": {},
        "pages.retried": {"query_string": failure},
        "quality.page": {"query_string": record},
        "quality.draw": {"query_string": {"type": "job", "language": language}},
        "exchange.download": {"query_string": {**queue, "suffix": ".xlsx"}},
        "exchange.upload": {"data": upload},
        "actions.change": {"json": {"type": "job", "in_queue": True, "changes": [change]}},
        "actions.comparison": {"json": {"type": "job", "before": texts, "now": texts}},
        "actions.search_hits": {"json": {"search": "a", "texts": ["a"]}},
        "actions.retry": {"query_string": failure},
        "actions.finish": {},
        "actions.discard": {"query_string": {**record, "set_aside": set_aside.get(language, "0")}},
    }


def stored(stack):
    """Every cell, by its service and language."""
    cells = {place: {} for place in EVERYTHING}
    for service in SERVICES:
        for record_id in (service, f"{service}-failed"):
            for slot, cell in stack.stored("job", record_id).cells.items():
                cells.get((service, slot.language), {})[record_id, slot] = cell
    return cells


def text_of(reply):
    if not is_zipfile(BytesIO(reply.data)):
        return reply.text
    with ZipFile(BytesIO(reply.data)) as workbook:
        return "".join(workbook.read(name).decode() for name in workbook.namelist())


def in_order(app):
    """The page's routes. Those that change values come last, so that the others find them."""
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint not in PUBLIC]
    return sorted(rules, key=lambda rule: rule.endpoint.startswith("actions."))


def test_every_route_of_the_page_has_a_request(filled, provider):
    endpoints = {rule.endpoint for rule in in_order(hosted_app(filled, provider))}
    assert endpoints - requests(filled, "shop", "de").keys() == set(), "add it to `requests`"


@pytest.mark.parametrize("kind", EDITORS)
def test_an_editor_sees_and_changes_exactly_what_the_groups_allow(filled, provider, kind):
    editor, app = EDITORS[kind], hosted_app(filled, provider)
    visitor = Visitor(app, provider)
    if editor.groups:
        provider.claims["groups"] = editor.groups
        visitor.sign_in()
    hidden_services = set(SERVICES) - {service for service, _ in editor.sees}
    seen, before = set(), stored(filled)
    by_place = {place: requests(filled, *place) for place in sorted(EVERYTHING, key=str)}
    for rule in in_order(app):
        send = visitor.get if "GET" in rule.methods else visitor.post
        for (service, language), by_endpoint in by_place.items():
            reply = send(rule.rule, **by_endpoint[rule.endpoint])
            text, case = text_of(reply), (rule.rule, service, language, reply.status_code)
            seen |= {place for place in EVERYTHING if secret(*place) in text}
            assert seen <= editor.sees, case
            assert not any(f" of {hidden}" in text for hidden in hidden_services), case
            assert reply.status_code < 500, case
            if editor.refused_with:
                assert reply.status_code in editor.refused_with, case
            if kind == "unlimited" and language:
                assert reply.status_code == 200, case
    after = stored(filled)
    assert seen == editor.sees
    assert {place for place in EVERYTHING if before[place] != after[place]} == editor.changes
