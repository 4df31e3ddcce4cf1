"""A bound service acts only as itself, and shares nothing."""

import json
from pathlib import Path

import pytest

from glossline.config.compiled import from_compiled, to_compiled
from glossline.contracts.requests import RestRequest
from glossline.errors import BadConfig, Conflict, Park
from glossline.local.configuration import checked
from tests.access.callers import BOUND, client, role, signed_in
from tests.support.cli import write_lines
from tests.support.stack import SETTINGS, job, label, refusal, with_type


@pytest.fixture
def bound(stack):
    stack.deploy(BOUND)
    return stack


def caller(stack, principal):
    return client(stack, principal, "CallerPolicy")


@pytest.mark.parametrize(
    ("principal", "service"),
    [
        (role("shop-api"), "shop"),
        (role("SHOP-API", session="blog"), "shop"),
        (role("Blog", account="111122223333"), "blog"),
        (role("app", session="shop-api"), "default"),
        (role("shop-api", account="111122223333"), "default"),
        (role("Blog"), "default"),
        (role("shop-api-2"), "default"),
        ("arn:aws:iam::123456789012:user/shop-api", "default"),
    ],
)
def test_a_role_is_known_by_its_account_and_name(bound, principal, service):
    caller(bound, principal).save(label("Basket"))
    assert bound.stored().service == service


def test_an_unknown_name_is_refused_only_once_a_service_is_bound(stack):
    app = caller(stack, role("app"))
    app.save(label("Basket", service="shpo"))
    stack.deploy({**BOUND, "budget": {"services": {"old": {"daily_usd": 5}}}})
    assert refusal(app.save, label("Basket", "2", service="shpo")) == (403, "unknown_service")
    app.save(label("Basket", "3", service="old"))


@pytest.mark.parametrize(
    ("source", "named", "outcome"),
    [
        ("shop.events", None, "shop"),
        ("shop.events", "shop", "shop"),
        ("shop.events", "intranet", ("not_allowed", "shop")),
        ("upstream", "shop", ("not_allowed", "default")),
        ("upstream", "blog", ("not_allowed", "default")),
        ("upstream", "shpo", ("unknown_service", "default")),
        ("upstream", "intranet", "intranet"),
    ],
)
def test_an_event_acts_as_the_service_of_its_source(bound, source, named, outcome):
    bound.submit(label("Basket", service=named), source=source)
    bound.drain()
    rejections = [(event["code"], event["service"]) for event in bound.events("RecordRejected")]
    assert [bound.stored().service, *rejections] in ([outcome], [None, outcome])


def test_another_source_cannot_delete_and_a_message_with_no_source_is_unbound(bound):
    bound.fill(label("Basket", service="shop"))
    delete = {"type": "label", "id": "1", "service": "shop"}
    bound.submit(delete, "RecordDeleted")
    message = {"detail-type": "RecordDeleted", "detail": delete}
    bound.services.queues.send("ingest", [json.dumps(message)])
    bound.drain()
    assert bound.stored().exists
    assert [event["code"] for event in bound.events("RecordRejected")] == ["not_allowed"] * 2


def test_only_an_operator_erases_any_services_record_even_with_no_binding(stack):
    stack.fill(label("Basket", service="shop"))
    app = caller(stack, role("app"))
    assert refusal(app.delete, "label", "1", any_service=True) == (403, "gateway")
    on_plain_path = {"query": {"any_service": True}, "type": "label", "id": "1"}
    assert refusal(app.call, "DELETE", "/records/{type}/{id}", **on_plain_path)[0] == 403
    with pytest.raises(Conflict, match=r"belongs to another service$"):
        app.delete("label", "1")
    client(stack, role("ops"), "OperatorPolicy").delete("label", "1", any_service=True)
    assert stack.stored().deleted


def test_a_delete_of_an_unsaved_id_orders_only_its_own_services_saves(stack):
    stack.submit(label("Basket", service="blog", source_version=1))
    stack.delete(service="shop", source_version=9)
    assert refusal(stack.save, label("Old", service="shop", source_version=8))[1] == "outdated"
    stack.drain()
    assert (stack.stored().service, stack.texts()["en"]) == ("blog", "Basket")
    stack.delete(service="blog")
    assert refusal(stack.save, label("Mine", service="shop")) == (409, "other_service")


def test_no_service_clears_or_replaces_anothers_refused_save(stack):
    def refused():
        stack.drain()
        return sorted((row["service"], row["code"]) for row in stack.failures())

    stack.submit(label(5, service="shop"))
    stack.drain()
    stack.submit(label(6, service="blog"))
    both = [("blog", "invalid"), ("shop", "invalid")]
    assert refused() == both
    stack.delete(service="app")
    stack.save(label("Basket", service="app"))
    assert refused() == both


def test_a_services_good_save_clears_its_own_refusal_and_not_a_guests(stack):
    stack.fill(label("Basket", service="shop"))
    stack.submit(label(5, service="shop"))
    stack.submit(label("Mine", service="blog"))
    stack.drain()
    stack.fill(label("Trolley", service="shop"))
    assert [(row["service"], row["code"]) for row in stack.failures()] == [
        ("blog", "other_service")
    ]


def prompts(stack):
    return [
        json.dumps([each.text for each in request.messages]) for request in stack.model.requests
    ]


def test_bound_services_share_no_call(bound):
    services = ("shop", "blog", "intranet", "default")
    bound.bulk([label(f"Basket {name}", name, service=name) for name in services])
    bound.drain()
    together = [{name for name in services if name in prompt} for prompt in prompts(bound)]
    assert sorted(map(sorted, together)) == [["blog"], ["default", "intranet"], ["shop"]]


def test_bound_services_share_no_extraction_and_no_second_reading(stack):
    extract = {"proofread": 1, "classify": {"trade": {"taxonomy": ["Bakery", "Kitchen"]}}}
    stack.deploy(
        BOUND | with_type("job", trusted=True, translate={"proofread": 1}, extract=extract)
    )
    stack.bulk(
        [job(name, title=f"Baker {name}", save={"service": name}) for name in ("shop", "blog")]
    )
    stack.drain()
    together = {("shop" in prompt, "blog" in prompt) for prompt in prompts(stack)}
    assert together == {(True, False), (False, True)}


@pytest.mark.parametrize(("second", "is_shared"), [("shop", True), ("blog", False), (None, False)])
def test_answers_corrections_and_examples_stay_within_a_bound_service(bound, second, is_shared):
    bound.fill(label("Shopping basket", service="shop"))
    bound.correct("text", "de", "Einkaufskorb")
    bound.drain()
    bound.fill(label("Shopping basket", "copy", service=second))
    assert (bound.model.calls() == 1) is is_shared
    assert (bound.texts(id="copy")["de"] == "Einkaufskorb") is is_shared
    bound.fill(label("Empty the shopping basket", "similar", service=second))
    assert ("Einkaufskorb" in prompts(bound)[-1]) is is_shared


def test_an_example_from_before_its_service_was_bound_is_not_shown_to_others(stack):
    stack.fill(label("Shopping basket", service="shop"))
    stack.correct("text", "de", "Einkaufskorb")
    stack.drain()
    stack.deploy(BOUND)
    stack.fill(label("Empty the shopping basket", "similar"))
    assert "Einkaufskorb" not in prompts(stack)[-1]


def test_identical_texts_of_an_untrusted_type_are_asked_for_by_each_bound_service(bound):
    bound.fill(job("1", save={"service": "shop"}))
    bound.fill(job("2", save={"service": "blog"}))
    assert bound.model.calls("translate") == 2


def test_the_service_filter_limits_lists_the_queue_and_reprocess(stack):
    stack.fill(label("A basket", "1", service="shop"), label("A trolley", "2"))
    assert [record.id for record in stack.api.list("label", service="shop")] == ["1"]
    assert {cell.id for cell in stack.api.review_cells("label", "*", service="default")} == {"2"}
    [page] = stack.api.reprocess_records({"type": "label", "service": "shop"})
    assert (page.records, stack.record(id="2")["status"]) == (1, "done")


@pytest.mark.parametrize(
    "command",
    [("list", "label"), ("export", "--type", "label"), ("queue", "label", "--language", "de")],
)
def test_commands_take_the_service_filter(glossline, command):
    Path("glossline.yaml").write_text(json.dumps({"types": SETTINGS["types"]}))
    saves = label("A basket", "1", service="shop"), label("A trolley", "2")
    glossline("run", write_lines(Path("records.jsonl"), *saves))
    shown = glossline(*command, "--service", "shop", "--json")
    assert [line["id"] for line in shown.lines] == ["1"]


def test_counts_leave_out_other_services_records(bound):
    bound.fill(*(label(f"Basket {name}", name, service=name) for name in ("shop", "blog")))
    reader = signed_in(bound, "shop-readers")
    assert reader.review_progress("label").records == 1
    assert (
        reader.call("GET", "/records/{type}", query={"search": "a"}, type="label")["looked_at"] == 1
    )


def test_the_audit_queue_holds_only_a_groups_own_values(bound):
    bound.fill(*(job(name, save={"service": name}) for name in ("shop", "blog")))
    bound.api.audit("job", 100)

    def drawn_for(group, **filters):
        cells = signed_in(bound, group).review_cells("job", "*", audit=True, **filters)
        return {(cell.id, cell.language) for cell in cells}

    assert drawn_for("staff") >= {("shop", "de"), ("shop", "pl"), ("blog", "de"), ("shop", None)}
    assert drawn_for("german-shop") == {("shop", "de")}
    assert drawn_for("german-shop", ids=["shop", "blog"]) == {("shop", "de")}


def test_groups_add_up_without_mixing_their_limits(bound):
    bound.fill(*(job(name, save={"service": name}) for name in ("shop", "blog")))
    editor = signed_in(bound, "german-shop", "polish-readers")
    cells = {(cell.id, cell.language): cell for cell in editor.review_cells("job", "*")}
    assert set(cells) == {("shop", "de"), ("shop", "pl"), ("blog", "pl")}
    german = bound.api.review_queue("job", "de", ids=["blog"]).cells[0]
    decisions = [cell.decision("approve") for cell in (*cells.values(), german)]
    outcomes = editor.review("job", decisions, editor="Somebody else")
    assert [outcome.status for outcome in outcomes] == [
        200 if key == ("shop", "de") else 403 for key in (*cells, ("blog", "de"))
    ]
    assert outcomes[-1].cell is None
    approval = bound.record("job", "shop")["provenance"]["title"]["de"]["approved"]
    assert approval["by"] == f"anna@example.com ({role('page')})"


def test_searches_counts_and_failures_tell_nothing_of_other_languages(bound):
    bound.fill(job())
    bound.correct("title", "pl", "Piekarz", type="job")
    bound.model.always = Park("refused", "The model refused.")
    bound.fill(job("2", title="Cook"))
    german = signed_in(bound, "german")
    assert [each.id for each in bound.api.list("job", search="Piekarz")] == ["1"]
    assert list(german.list("job", search="Piekarz")) == []
    assert list(german.review_cells("job", "pl")) == list(german.review_cells("job")) == []
    progress = german.review_progress("job")
    assert (list(progress.languages), progress.extracted) == (["de"], None)
    assert {failure.language for failure in german.list_failures({})} == {"de"}
    assert german.retry({"type": "job", "id": "2"}) == 1
    assert {each.get("language") for each in bound.record("job", "2")["failures"]} == {"pl", None}
    assert list(signed_in(bound, "labels").get_config().types) == ["label"]


def test_a_set_aside_correction_in_another_language_cannot_be_discarded(bound):
    bound.fill(job())
    bound.correct("title", "pl", "Piekarz", type="job")
    bound.fill({"type": "job", "id": "1", "fields": {"summary": "Bread"}})
    [correction] = bound.api.get("job", "1").set_aside
    german = signed_in(bound, "german")
    assert german.get("job", "1").set_aside == []
    assert refusal(german.release_set_aside, "job", "1", correction.id)[0] == 403


def test_naming_an_editor_gives_a_caller_no_more_than_it_had(bound):
    bound.fill(label("Basket", service="shop"))
    posing = signed_in(bound, "staff", policy="CallerPolicy", any_service=False)
    assert refusal(posing.get, "label", "1")[0] == 403


@pytest.mark.parametrize("path", ["/records/label/", "/records//label", "/records/label//"])
def test_a_path_that_fits_a_callers_policy_lists_no_records(bound, path):
    bound.fill(label("Basket", service="shop"))
    listing = RestRequest("GET", "/records/{type}", {"type": "label"}, {})
    status, text = bound.local.send(listing, role("app"), path)
    assert (status, "Basket" in text) == (400, False)


def test_the_commands_of_a_bound_role_that_also_edits_stay_on_its_own_paths(bound):
    assert client(bound, role("anna"), "EditorPolicy").get_config().binds_services
    shop = client(bound, role("shop-api"), "CallerPolicy", "EditorPolicy")
    assert not shop.get_config().binds_services


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"services": {"a": {"roles": ["app"]}, "b": {"roles": ["App"]}}}, "several services"),
        ({"services": {"a": {"sources": ["x"]}, "b": {"sources": ["x"]}}}, "several services"),
        ({"services": {"a": {"sources": ["shop*"]}}}, "services.a.sources"),
        ({"services": {"a": {"sources": ["glossline"]}}}, "own events"),
        ({"services": {"a": {"roles": [role("app")]}}}, "roles.0: must be an IAM role's name"),
        ({"editors": {"agency": {"types": ["jobs"]}}}, "'jobs' is not configured"),
        ({"editors": {"agency": {"languages": []}}}, "editors.agency.languages: is empty"),
        ({"editors": {"agency": {"languages": None}}}, "editors.agency.languages: is empty"),
        ({"editors": {"agency": {"services": None}}}, "editors.agency.services: is empty"),
        ({"editors": {"agency": {"types": "job"}}}, "editors.agency.types: must be a list"),
    ],
)
def test_a_binding_that_cannot_be_meant_is_refused(settings, cause):
    with pytest.raises(BadConfig, match=cause):
        checked({**SETTINGS, **settings})


def test_bindings_reach_the_functions():
    config = from_compiled(to_compiled(checked(BOUND)))
    assert config.editors == checked(BOUND).editors
    assert config.type("job").sharing_scope("job", "shop") != "job"
