"""`fill` is the workers' own code, in the caller's process."""

import logging
from pathlib import Path

import pytest

from glossline import fill
from glossline.errors import Alert, BadConfig, Invalid, Wait
from glossline.local import waiting
from tests.support.cli import write_lines
from tests.support.models.model_server import NO_USE_CASE_FORM, Scripted
from tests.support.stack import job, label

pytestmark = pytest.mark.usefixtures("configure")
TINY_BUDGET = {"daily_usd": 0.000001}


def files():
    return [path for path in Path().rglob("*") if path.is_file()]


def test_both_tasks_give_what_the_command_gives(glossline):
    record = fill(job())
    assert (record.status, record.fields["seniority"]) == ("done", "senior")
    assert set(record.fields["title"]) == {"en", "de", "pl"}
    [ran] = glossline("run", write_lines(Path("jobs.jsonl"), job()), "--json").lines
    assert (record.fields, record.as_json()["provenance"]) == (ran["fields"], ran["provenance"])


def test_nothing_is_stored_or_remembered(server):
    for _ in range(2):
        assert fill(label("Basket")).status == "done"
    assert len(server.calls) == 2
    assert files() == [Path("glossline.yaml")]


def test_the_mock_is_announced_and_needs_no_ledger(configure, caplog):
    configure(budget=TINY_BUDGET)
    waiting._mention_mock.cache_clear()
    with caplog.at_level(logging.WARNING):
        fill({"type": "label", "fields": {"text": "Basket"}})
    assert "mock engine" in caplog.text
    assert files() == [Path("glossline.yaml")]


def test_an_answer_that_fails_its_checks_is_a_failure_and_no_value(server):
    server.responder = lambda call: {"rows": [[1, "Hallo", "Salut"]]}
    record = fill(label("Hi, {name}"))
    assert (record.status, record.fields) == ("failed", {"text": {"en": "Hi, {name}"}})
    assert {failure.language for failure in record.failures} == {"de", "fr"}


def test_it_outlasts_more_errors_than_a_preview_would(server):
    server.script(Scripted(status=500), Scripted(status=500))
    assert fill(label("Basket")).status == "done"


def test_a_budget_counts_every_call_and_is_shared_with_the_commands(configure, server, glossline):
    configure(budget=TINY_BUDGET)
    assert fill(label("Basket")).status == "done"
    with pytest.raises(Wait, match="daily budget"):
        fill(label("Trolley"))
    assert "daily budget" in glossline("run", write_lines(Path("l.jsonl"), label("Cart"))).err
    assert len(server.calls) == 1
    assert not any(b"Basket" in path.read_bytes() for path in files())


def test_a_services_budget_stops_that_service_alone(configure, server):
    configure(budget={"services": {"shop": TINY_BUDGET}})
    assert fill(label("Basket", service="shop")).status == "done"
    with pytest.raises(Wait, match="for service shop"):
        fill(label("Trolley", service="shop"))
    assert fill(label("Trolley", service="blog")).status == "done"


def test_a_budget_that_cannot_be_counted_stops_the_call(configure, server):
    configure(budget=TINY_BUDGET)
    with pytest.raises(Invalid, match="cannot be used"):
        fill(label("Basket"), state="glossline.yaml/state")
    assert server.calls == []


def test_errors_name_their_action(server):
    with pytest.raises(Invalid, match="nothing"):
        fill({**label("Basket"), "type": "nothing"})
    with pytest.raises(BadConfig, match=r"missing\.yaml"):
        fill(label("Basket"), config="missing.yaml")
    with pytest.raises(Wait, match="still pending after 0 s"):
        fill(label("Basket"), timeout=0)
    server.refusing = NO_USE_CASE_FORM
    with pytest.raises(Alert):
        fill(label("Basket"))


def test_the_configuration_may_be_given_as_data():
    config = {"types": {"label": {"translate": {"fields": ["text"], "languages": ["pl"]}}}}
    assert set(fill(label("Basket"), config).fields["text"]) == {"en", "pl"}
    with pytest.raises(BadConfig, match="tpyes"):
        fill(label("Basket"), {**config, "tpyes": {}})


def test_a_partial_save_or_a_record_that_was_read_is_filled_too():
    record = fill(label("Basket", partial=True))
    assert set(record.fields["text"]) == {"en", "de", "fr"}
    assert fill(record).fields == record.fields
