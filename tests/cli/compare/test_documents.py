"""Comparing on records that name files."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from glossline.contracts.files import id_of
from glossline_cli.compare import inputs
from glossline_cli.compare.trials import Trial, run_trials
from tests.uploads.invoices import INVOICE, WITH_INVOICES, invoice, pdf, scan
from tests.uploads.test_reading import transcribing

GATE = ("-c", "glossline.yaml", "-c", "glossline.yaml", "--fail-if-worse", "--json")


@pytest.fixture(autouse=True)
def project(glossline):
    Path("glossline.yaml").write_text(json.dumps({"types": {"invoice": INVOICE}}))
    Path("acme.pdf").write_bytes(pdf("Acme"))


def label(document):
    body = {"type": "invoice", "id": "1", "fields": {"document": document, "supplier": "Acme"}}
    Path("gold.jsonl").write_text(json.dumps(body))


def test_a_file_is_read_from_its_path(glossline):
    label({"path": "acme.pdf"})
    [report] = glossline("compare", "gold.jsonl", *GATE).lines
    assert report["verdict"]["scores"] == [1, 1]


def test_a_gate_fails_until_the_local_state_has_the_file_that_an_export_names(glossline):
    label({"file": id_of(pdf("Acme"))})
    missing = glossline("compare", "gold.jsonl", *GATE)
    assert (missing.code, "is not on this machine" in missing.err) == (2, True)
    glossline("run", "acme.pdf", "--type", "invoice")
    [report] = glossline("compare", "gold.jsonl", *GATE).lines
    assert report["verdict"]["scores"] == [1, 1]


def test_each_model_transcribes_a_scan_itself(stack):
    stack.deploy(WITH_INVOICES)
    paid_for = transcribing(stack)
    stack.fill(invoice(stack.api.upload(scan(1))))
    services = replace(stack.services, reads_files=True)
    trials = [Trial(name, services, services.config) for name in "AB"]
    cases = inputs.Testbed(None, services, None).sample([stack.record("invoice")], trials, 1, 0)
    run_trials(cases, trials, lambda done: None)
    assert (len(paid_for), [len(trial.tally.seconds) for trial in trials]) == (3, [2, 2])
