"""Every route, with every kind of caller, against the manual's table of who may do what.

A new route needs a row in `ROUTE_ACCESS` and a place in that table. If a plain request with no
parameters cannot reach a record through it, it also needs one in `parameters`.
"""

import json
import re
from pathlib import Path

import pytest

from glossline.contracts.access import ANY_SERVICE, ROUTE_ACCESS, SERVICE_ROUTES, Access
from glossline.contracts.files import id_of
from glossline.documents import sandbox
from glossline.documents.reading import Page, Reading
from glossline.errors import GlosslineError
from glossline_cli.project.contracts import ROUTES
from tests.access.callers import BOUND, client, role, signed_in
from tests.support.stack import job, with_type
from tests.template.reading import FUNCTIONS, paths_of

MANUAL = Path(__file__).parents[2] / "docs/operating/access.md"
SERVICES = ("shop", "blog", "intranet")
ADVERT = b"An advert."
ADVERT_ID = id_of(ADVERT)


def read_table():
    """By route, what each column of the manual's table says."""
    lines = re.search(r"^\| Action .*?\n\n", MANUAL.read_text(), re.S | re.M)[0].splitlines()
    header, _, *rows = [line.strip("| ").split(" | ") for line in lines if line]
    return {
        route: dict(zip(header, row, strict=True))
        for row in rows
        for route in re.findall(r"`([A-Z]+) (\S+)`", row[1])
    }


TABLE = read_table()
ALL, NOBODY = set(SERVICES), set()
PLAIN = {"all": ALL, "no": NOBODY, "unbound": {"intranet"}}
SHOP_ONLY = {**PLAIN, "its own": {"shop"}, "as an editor": {"shop"}, "if unlimited": NOBODY}
UNLIMITED = {**PLAIN, "its own": ALL, "if unlimited": ALL}
NOTHING = dict.fromkeys(SHOP_ONLY, NOBODY)


def with_policy(name, policy, **options):
    return lambda stack: client(stack, role(name), policy, **options)


def in_groups(*groups):
    # The page's own role is as wide as can be here, so that only the groups can refuse.
    return lambda stack: signed_in(stack, *groups, policy="OperatorPolicy")


# Each kind: its column, whose records each word of the table then means, and its client.
CALLERS = {
    "caller": ("`CallerPolicy`", PLAIN, with_policy("app", "CallerPolicy")),
    "caller on the operators' paths": (
        "`CallerPolicy`",
        NOTHING,
        with_policy("app", "CallerPolicy", any_service=True),
    ),
    "reader": ("`ReaderPolicy`", PLAIN, with_policy("app", "ReaderPolicy")),
    "bound": (
        "A bound service",
        {**SHOP_ONLY, "as an editor": NOBODY},
        with_policy("shop-api", "CallerPolicy"),
    ),
    "bound, with every policy": (
        "A bound service",
        SHOP_ONLY,
        with_policy("shop-api", "OperatorPolicy", any_service=True),
    ),
    "editor": ("`EditorPolicy`", PLAIN, with_policy("anna", "EditorPolicy", any_service=True)),
    "operator": ("`OperatorPolicy`", PLAIN, with_policy("ops", "OperatorPolicy", any_service=True)),
    "unlimited group": ("A group", UNLIMITED, in_groups("staff")),
    "limited group": ("A group", SHOP_ONLY, in_groups("german-shop")),
    "unlimited readers": ("A group that only reads", UNLIMITED, in_groups("auditors")),
    "limited readers": ("A group that only reads", SHOP_ONLY, in_groups("shop-readers")),
    "no group": ("A group", NOTHING, in_groups()),
    "unknown group": ("A group", NOTHING, in_groups("former-agency")),
}


def parameters(route, service, version):
    """The query or body with which a route reaches the record of one service."""
    cell = {"field": "title", "language": "de"}
    correction = {**cell, "version": version, "value": f"Wert {version}"}
    fields = {"title": f"Cook {service}", "description": "Senior.", "advert": {"file": ADVERT_ID}}
    save = {"service": service, "fields": fields}
    return {
        ("PUT", "/records/{type}/{id}"): {"body": save},
        ("PATCH", "/records/{type}/{id}"): {"body": save},
        ("DELETE", "/records/{type}/{id}"): {"query": {"service": service}},
        ("POST", "/preview/{type}"): {"body": save},
        ("POST", "/files"): {"body": {"service": service, "sha256": "0" * 64, "bytes": 1}},
        ("GET", "/pages/{type}/{id}"): {"query": {"field": "advert"}},
        ("GET", "/review/{type}"): {"query": {"language": "*"}},
        ("GET", "/categories/{type}"): {"query": {"field": "trade"}},
        ("POST", "/audits/{type}"): {"body": {"sample": 5}},
        ("GET", "/history/{type}/{id}"): {"query": cell},
        ("PUT", "/review/{type}"): {
            "body": {"decisions": [{**correction, "id": service, "action": "correct"}]}
        },
        ("PUT", "/corrections/{type}/{id}"): {"body": correction},
        ("DELETE", "/corrections/{type}/{id}"): {"query": {**cell, "version": version}},
    }.get(route, {})


def attempt(stack, api, route, service):
    """The status and the text of one request for a service's record, and whether that changed."""
    before = stack.stored("job", service)
    path = {"type": "job", "id": service, "backfill": "b", "queue": "ingest"}
    try:
        reply = api.call(*route, **parameters(route, service, before.version), **path)
        # A request with decisions gives each a status of its own.
        status = max((each["status"] for each in reply.get("outcomes", ())), default=200)
        text = json.dumps(reply)
    except GlosslineError as error:
        status, text = error.status, error.message
    return status, text, stack.stored("job", service) != before


def test_every_route_has_a_row_in_the_code_and_in_the_manual():
    assert set(ROUTE_ACCESS) == set(ROUTES), "add it to ROUTE_ACCESS in contracts/access.py"
    assert set(TABLE) == set(ROUTES), f"add it to the table in {MANUAL.name}"


def test_exactly_the_services_routes_have_a_second_path_to_the_same_function():
    for function in FUNCTIONS:
        paths = paths_of(function)
        second_paths = {(method, path) for method, path in paths if path.startswith(ANY_SERVICE)}
        expected = {(method, ANY_SERVICE + path) for method, path in paths & SERVICE_ROUTES}
        assert second_paths == expected


def test_a_route_with_no_row_is_refused_even_to_an_operator(stack, monkeypatch):
    monkeypatch.delitem(ROUTE_ACCESS, ("GET", "/status"))
    assert stack.raw("GET", "/status")[0] == 403


@pytest.mark.parametrize("kind", CALLERS)
def test_each_route_does_for_each_caller_what_the_table_says(stack, kind, monkeypatch):
    column, meaning, make_client = CALLERS[kind]
    monkeypatch.setattr(sandbox, "read", lambda *_: Reading((Page(1, "An advert."),)))
    monkeypatch.setattr(sandbox, "render_pages", lambda *_: [b"a picture"])
    extract = {
        "from": ["title", "description", "advert"],
        "classify": {"trade": {"taxonomy": ["Bakery"]}},
    }
    stack.deploy(BOUND | with_type("job", formats={"advert": "file"}, extract=extract))
    for service in SERVICES:
        advert = {"file": stack.api.upload(ADVERT, service=service)}
        stack.fill(
            job(service, title=f"Secret of {service}", advert=advert, save={"service": service})
        )
    api = make_client(stack)
    # The delete comes last, so that the other routes find the records.
    for route in sorted(ROUTES, key=lambda route: route == ("DELETE", "/records/{type}/{id}")):
        reachable = meaning[TABLE[route][column]]
        names_a_record = "{id}" in route[1] or route in SERVICE_ROUTES or route[0] == "PUT"
        for service in SERVICES if names_a_record else SERVICES[:1]:
            status, text, has_changed = attempt(stack, api, route, service)
            case = (route, service, status, text[:200])
            if not reachable:
                assert (status, has_changed) == (403, False), case
            elif names_a_record and service not in reachable:
                assert (status in (403, 404), has_changed) == (True, False), case
            elif (kind, route) == ("limited group", ("GET", "/pages/{type}/{id}")):
                assert status == 404, case  # A translator sees no source of an extraction.
            elif ROUTE_ACCESS[route] in (Access.REPORT, Access.OPERATE):
                assert status not in (403, 500), case  # Their requests need not be whole.
            else:
                assert status == 200, case
            for hidden in ALL - reachable:
                assert f"Secret of {hidden}" not in text, case
                assert f"Cook {hidden}" not in text, case
            if kind == "limited group":
                assert not re.search(r'"pl"|seniority|senior role|Bakery', text), case
