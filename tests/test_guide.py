"""The guide, followed from an empty folder. tests/deploy installs the package and deploys it."""

import doctest
import importlib
import json
import shlex
import sys
from pathlib import Path

import pytest
import yaml
from cfnlint.api import lint
from cfnlint.decode import cfn_yaml

from tests.support.stack import SETTINGS
from tests.test_docs import ROOT, blocks

GUIDE = ROOT / "docs/guide.md"


def shown(language, label):
    return "".join(text for found, text in blocks(GUIDE, language) if found == label)


@pytest.fixture
def folder(glossline, monkeypatch):
    """The files that the guide has its reader create."""
    Path("glossline.yaml").write_text(shown("yaml", "config"), "utf-8")
    for module in ("shop", "listen"):
        Path(f"{module}.py").write_text(shown("python", module), "utf-8")
    monkeypatch.syspath_prepend(Path.cwd())
    yield
    for module in ("shop", "listen"):
        sys.modules.pop(module, None)


def test_the_steps_that_need_no_account_print_what_they_show(folder, glossline):
    steps = [text for label, text in blocks(GUIDE, "python") if label == "session"]
    *before_removing, removing = steps
    names = {}

    def follow(text):
        session = doctest.DocTestParser().get_doctest(text, names, "guide", str(GUIDE), 0)
        outcome = doctest.DocTestRunner().run(session, clear_globs=False)
        assert outcome.attempted
        assert not outcome.failed
        names.update(session.globs)

    follow("".join(before_removing))
    commands = shown("sh", "look").splitlines()
    product, queue, usage = (glossline(*shlex.split(line)[1:]) for line in commands)
    assert "Stahlkessel" in product.out
    assert "stale" in queue.out
    assert "translate" in usage.out
    follow(removing)


def test_the_queues_template_passes_cfn_lint():
    assert lint(shown("yaml", "template")) == []


def test_on_a_stack_the_listener_publishes_and_removes_pages(folder, stack, monkeypatch):
    stack.deploy({**SETTINGS, **yaml.safe_load(shown("yaml", "config"))})
    monkeypatch.setenv("SHOP_STACK", "glossline-dev")
    monkeypatch.setattr("glossline.Client", lambda name: stack.api)
    resources = cfn_yaml.loads(shown("yaml", "template"))["Resources"]
    stack.subscribe(
        resources["Queue"]["Properties"]["QueueName"],
        resources["Rule"]["Properties"]["EventPattern"],
    )
    sqs = stack.local.emulator.client("sqs")
    shop, listen = importlib.import_module("shop"), importlib.import_module("listen")

    shop.save("pan", 1, name="Frying pan", description="Weight: 0.9 kg")
    stack.drain()
    listen.publish_next(sqs)
    assert json.loads(Path("public/de/pan.json").read_text("utf-8")) == {
        "name": stack.texts("name", "product", "pan")["de"],
        "description": "Weight: 0.9 kg",
        "weight_kg": 0.9,
    }

    shop.remove("pan", 2)
    stack.drain()
    listen.publish_next(sqs)
    assert list(Path("public").rglob("*.json")) == []
