import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from glossline_cli.project.contracts import ROUTES, contracts, openapi
from tests.support.stack import SETTINGS, job, label
from tests.support.taxonomies import product, shop
from tests.uploads.invoices import WITH_INVOICES, invoice, pdf

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "docs/contracts"


def published(name):
    return Draft202012Validator(json.loads((FOLDER / name).read_text("utf-8")))


def test_the_published_contracts_are_current():
    files = {p.relative_to(FOLDER).as_posix(): p.read_text("utf-8") for p in FOLDER.rglob("*.json")}
    assert files == contracts(), "run `make generate`"


@pytest.mark.parametrize("path", [ROOT / "glossline.yaml", *ROOT.glob("examples/*/glossline.yaml")])
def test_an_editor_accepts_the_example_configurations_and_flags_a_typo(path):
    settings, validator = (
        yaml.safe_load(path.read_text("utf-8")),
        published("glossline.schema.json"),
    )
    validator.validate(settings)
    assert not validator.is_valid({**settings, "budjet": {}})


def test_every_reply_and_event_fits_its_contract(stack):
    document, send, answered = openapi(), stack.local.send, set()

    def checked(request):
        status, text = send(request)
        if request.is_upload:
            return status, text
        responses = document["paths"][request.resource][request.method.lower()]["responses"]
        schema = responses["200" if status == 200 else "default"]["content"]["application/json"][
            "schema"
        ]
        Draft202012Validator({**document, **schema}).validate(json.loads(text))
        answered.add((request.method, request.resource))
        return status, text

    stack.api = api = type(stack.api)(send=checked)
    stack.fill(job(), job("2", title="", description=""))
    stack.correct("title", "de", "Bäcker", type="job")
    stack.release("title", "de", type="job")
    api.history("job", "1", "title", language="de")
    api.purge_history("job", "1")
    api.call("PATCH", "/records/{type}/{id}", body={"fields": {"pay": 5}}, type="job", id="1")
    stack.submit({"type": "job"})
    for dry_run in (True, False):
        stack.bulk([label("Basket"), {}], dry_run=dry_run)
        api.call("POST", "/reprocess", body={"type": "job", "dry_run": dry_run})
    stack.drain()
    for act in (api.get_backfill, api.pause_backfill, api.resume_backfill, api.cancel_backfill):
        act(api.list_backfills()[0].id)
    api.call("POST", "/preview/{type}", body=job(), type="job")
    for resource in ("/failures/retry", "/reannounce", "/doctor", "/dead-letters/{queue}/redrive"):
        api.call("POST", resource, body={}, queue="ingest")
    for resource in ("/records/{type}", "/failures", "/status", "/usage", "/config"):
        api.call("GET", resource, type="job")
    api.audit("job", 5)
    api.review_queue("job", "*", audit=True)
    shown = api.review_queue("job", "*").cells
    api.review("job", [cell.decision("approve") for cell in shown])
    api.review_progress("job")
    api.quality("job")
    api.restore_lines(json.dumps({**stack.record("job"), "id": "restored"}).encode())
    stack.delete("job")
    api.reset_record_order("job", "1")
    stack.deploy(WITH_INVOICES)
    stack.fill(invoice(api.upload(pdf())))
    api.page_picture("invoice", "1", "document")
    stack.save(label("Trolley"))
    stack.local.announce()
    rest = {"job": SETTINGS["types"]["job"], **shop()["types"]}
    stack.deploy({**SETTINGS, "types": rest})
    stack.drain()
    stack.fill(product())
    api.review_queue("product")
    api.categories("product", "category", "lamp")

    assert answered == set(ROUTES)
    for kind, detail in stack.published:
        if kind != "RecordSubmitted":
            published(f"events/{kind}.json").validate(detail)
    assert {kind for kind, _ in stack.published} == {p.stem for p in FOLDER.glob("events/*")} - {
        "RecordDeleted"
    }


def test_a_fields_docstring_describes_it_also_where_it_is_inherited():
    schemas = openapi()["components"]["schemas"]
    assert "next page" in schemas["RecordPage"]["properties"]["cursor"]["description"]
