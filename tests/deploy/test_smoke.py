import json

import pytest

from glossline.client.api import Client
from glossline.errors import Alert, Invalid, Park
from glossline_cli.api.smoke import SERVICE, smoke
from glossline_cli.api.target import Target
from glossline_cli.main import main
from tests.functions.samples import ROOT
from tests.support.stack import SETTINGS, job


def misses(target, type_name="job", sample=None):
    return {c.name: c.detail for c in smoke(target, type_name, sample, 0) if not c.ok}


def deployed(stack, tamper=lambda record: None):
    """A stack that works by itself, and whose finished records `tamper` may damage."""

    def send(request):
        status, text = stack.local.send(request)
        stack.step()
        reply = json.loads(text)
        if "provenance" in reply:
            tamper(reply)
        return status, json.dumps(reply)

    return Target(Client(send=send))


@pytest.mark.parametrize("type_name", ["job", "label"])
def test_a_healthy_stack_passes_asks_its_model_each_time_and_keeps_nothing(stack, type_name):
    for run in (1, 2):
        assert misses(deployed(stack), type_name) == {}
        assert stack.model.calls("translate") >= run
    assert "Hello" not in stack.everything_stored()
    assert {event["service"] for _, event in stack.published} == {SERVICE}


@pytest.mark.parametrize(
    ("tamper", "miss"),
    [
        (lambda r: r["fields"]["title"].pop("de"), ("translations", "title.de is missing")),
        (lambda r: r["fields"]["title"].update(pl="Cześć"), ("translations", "{name}")),
        (lambda r: r["fields"].pop("skills"), ("extraction", "skills is missing")),
        (lambda r: r["fields"].update(salary_min="5"), ("extraction", "salary_min is not of")),
        (lambda r: r.update(status="fine"), ("readable", "status")),
    ],
)
def test_a_broken_contract_is_a_miss(stack, tamper, miss):
    [(name, detail)] = misses(deployed(stack, tamper)).items()
    assert name == miss[0]
    assert miss[1] in detail


@pytest.mark.parametrize("local", [True, False])
@pytest.mark.parametrize("error", [Alert, Park])
def test_a_model_that_refuses_is_named_and_the_canary_is_still_removed(stack, error, local):
    stack.model.always = error("denied", "Ask for access.")
    target = Target(stack.api, stack.local) if local else deployed(stack)
    assert "Ask for access." in misses(target)["finished"]
    assert "Hello" not in stack.everything_stored()


def test_a_stack_whose_workers_never_come_is_a_miss(stack):
    assert misses(Target(stack.api)) == {"finished": "still pending after 0 s"}


def test_a_deployed_mock_is_a_miss(stack):
    stack.deploy({**SETTINGS, "engine": "mock", "model": None})
    assert list(misses(deployed(stack))) == ["model"]


def test_a_sample_never_touches_the_record_that_it_names(stack):
    stack.fill(job())
    before = stack.record("job")
    assert misses(deployed(stack), sample=job(title="Cook")) == {}
    assert stack.record("job") == before
    assert any("Cook" in request.messages[0].text for request in stack.model.requests)


def test_an_unknown_type_is_refused(stack):
    with pytest.raises(Invalid, match="'house' is not one of label, job"):
        misses(deployed(stack), "house")


def test_the_command_prints_json(tmp_path, capsys):
    config = ROOT / "examples" / "jobs" / "glossline.yaml"
    with pytest.raises(SystemExit) as stopped:
        main(["smoke", "--json", "--config", str(config), "--state", str(tmp_path)])
    report = json.loads(capsys.readouterr().out)
    assert (stopped.value.code, report["ok"], report["checks"][-1]["name"]) == (0, True, "removed")
