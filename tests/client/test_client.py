# ruff: noqa: F811
"""`Client` as a user holds it: on a local state, and against a loopback gateway."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import boto3
import pytest

from glossline import Client
from glossline.errors import (
    Alert,
    BadConfig,
    Conflict,
    Invalid,
    NotFound,
    TooLarge,
    Unavailable,
    Wait,
)
from tests.deploy import test_deployed
from tests.deploy.test_deployed import gateway, is_signed  # noqa: F401
from tests.support.models.model_server import NO_USE_CASE_FORM
from tests.support.stack import job, label

RECEIPT = {"type": "label", "id": "1", "version": 1, "status": "pending"}
RECORD = {**RECEIPT, "service": None, "source_version": None, "base_language": "en"}
RECORD |= {"fields": {}, "provenance": {}, "failures": []}


@pytest.fixture
def client(configure):
    with Client(state="state") as client:
        yield client


def test_a_record_from_its_save_to_its_delete(client, glossline):
    assert client.save(label("Basket", id=1, service="shop")).status == "pending"
    filled = client.wait("label", 1)
    assert (filled.status, set(filled.fields["text"])) == ("done", {"en", "de", "fr"})
    assert glossline("get", "label", "1", "--state", "state", "--json").lines == [filled.as_json()]
    corrected = client.correct("label", 1, "text", "Korb", language="de", editor="Ed")
    assert corrected.translations("text")["de"].owner == "editor"
    assert client.get("label", 1, language="de", plain=True).fields == {"text": "Korb"}
    with pytest.raises(Conflict):
        client.correct("label", 1, "text", "Tasche", language="de", version=filled.version)
    client.release("label", 1, "text", language="de")
    assert client.wait("label", 1).fields == filled.fields
    with pytest.raises(Conflict):
        client.delete("label", 1)
    assert client.delete("label", 1, service="shop").status == "deleted"
    for read in (client.get, client.wait):
        with pytest.raises(NotFound):
            read("label", 1)


def test_a_partial_save_keeps_the_other_fields(client):
    client.save(job(summary="Bake bread"))
    client.save({"type": "job", "id": "1", "partial": True, "fields": {"title": "Cook"}})
    assert client.wait("job", "1").fields["summary"]["en"] == "Bake bread"


def test_a_list_follows_its_pages_and_filters(client):
    ids = [f"{n:03}" for n in range(120)]
    for each in ids:
        client.save(label("Basket" if each == "110" else "Trolley", id=each))
    assert [record.id for record in client.list("label", doubted=False)] == ids
    assert [record.id for record in client.list("label", ids=ids[60:])] == ids[60:]
    assert [record.id for record in client.list("label", search="basket")] == ["110"]
    assert list(client.list("label", "done")) == list(client.list("label", ids=[])) == []
    with pytest.raises(Invalid, match="serach"):
        list(client.list("label", serach="basket"))


def test_threads_share_a_local_client(client):
    def fill(number):
        client.save(label(f"Basket {number}", id=number))
        return client.wait("label", number).status

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fill, range(40))) == {"done"}


def test_a_forced_save_is_paid_for_once_for_each_key(server, client):
    for key in ("a", "a", "b"):
        client.save(label("Basket", force_update=True), idempotency_key=key)
        client.wait("label", "1")
    assert len(server.calls) == 2


def test_waiting_ends_with_the_reason_and_keeps_the_work(server, client):
    client.save(label("Basket"))
    with pytest.raises(Wait, match="label/1 is still pending after 0 s"):
        client.wait("label", "1", timeout=0)
    server.refusing = NO_USE_CASE_FORM
    with pytest.raises(Alert):
        client.wait("label", "1")
    server.refusing = None
    assert client.wait("label", "1").status == "done"


@pytest.mark.parametrize(
    ("save", "error", "cause"),
    [
        ({"type": "label", "fields": {}}, Invalid, "id: is required"),
        (label(5), Invalid, "fields.text"),
        (label({"Basket"}), Invalid, "type set"),
        ('{"type": "label"}', Invalid, "a dict, not str"),
        (label("Basket", id="\ud800"), Invalid, "id: holds half"),
        ({**label("Basket"), "fields": {"price": Decimal("NaN")}}, Invalid, "not finite"),
        (label(float("nan")), Invalid, "NaN|finite|JSON"),
        (label("x" * 7_000_000), TooLarge, "limit"),
    ],
    ids=range(8),
)
def test_a_bad_save_is_refused_with_its_cause(client, save, error, cause):
    with pytest.raises(error, match=cause):
        client.save(save)


def test_a_correction_that_fails_its_checks_brings_its_findings(client):
    client.save(label("Hi, {name}"))
    with pytest.raises(Invalid) as caught:
        client.correct("label", "1", "text", "Hallo", language="de")
    assert "{name}" in caught.value.findings[0].message


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"stack": "a", "state": "b"},
        {"stack": "a", "config": "b"},
        {"state": "a", "region": "b"},
        {"url": "127.0.0.1/v1"},
    ],
)
def test_arguments_that_do_not_go_together_are_refused(arguments):
    with pytest.raises(Invalid):
        Client(**arguments)


def test_a_url_and_a_session_need_no_cloudformation(gateway):
    gateway.replies = [(200, json.dumps(RECEIPT))]
    client = Client(url=f"{gateway.url}/v2/", session=boto3.Session(region_name="eu-west-1"))
    assert client.save(label("Basket")).version == 1
    [request] = gateway.requests
    assert request.target == "/v2/records/label/1"
    assert is_signed(request)


def test_a_save_whose_reply_was_lost_is_sent_again_with_its_key(gateway):
    gateway.replies = [(None, ""), (504, "{}"), (200, json.dumps(RECEIPT))]
    Client(url=f"{gateway.url}/v1").save(label("Basket"), idempotency_key="order-7")
    assert [request.headers["Idempotency-Key"] for request in gateway.requests] == ["order-7"] * 3


@pytest.mark.parametrize("reply", [(None, ""), (504, "{}")])
def test_a_request_that_would_pay_twice_is_not_sent_again(gateway, reply):
    gateway.replies = [reply]
    with pytest.raises(Unavailable):
        list(Client(url=f"{gateway.url}/v1").reprocess_records({"type": "label"}))
    assert len(gateway.requests) == 1


def test_waiting_on_a_stack_polls_until_the_end_or_an_alert(gateway, monkeypatch):
    monkeypatch.setattr("glossline.client.api.time.sleep", lambda _: None)
    alert = {"task": "translate", "kind": "alert", "code": "no_access", "message": "Enable it"}
    changes = ({}, {}, {"status": "failed"}, {}, {"waiting": [alert]})
    gateway.replies = [(200, json.dumps(RECORD | change)) for change in changes]
    client = Client(url=f"{gateway.url}/v1")
    assert client.wait("label", "1").status == "failed"
    with pytest.raises(Alert, match="Enable it"):
        client.wait("label", "1")


def test_missing_credentials_are_named(gateway, monkeypatch):
    session = boto3.Session()
    monkeypatch.setattr(session, "get_credentials", lambda: None)
    with pytest.raises(Alert, match="cannot be signed"):
        Client(url=f"{gateway.url}/v1", session=session).get("label", "1")


def test_a_stack_on_an_emulator_is_reached_on_the_emulator(gateway, monkeypatch):
    output = "https://abc123.execute-api.us-east-1.invalid"
    monkeypatch.setattr(test_deployed, "STACKS", test_deployed.STACKS.replace("{url}", output))
    Client("glossline").call("GET", "/status")
    assert gateway.requests[0].target == "/_aws/execute-api/abc123/v1/status"


def test_a_record_that_was_read_can_be_edited_and_saved(client):
    client.save(label("Basket", id=1))
    record = client.wait("label", 1)
    record.fields["text"]["de"] = "Korb"
    client.save(record)
    owners = client.wait("label", 1).translations("text")
    assert (owners["de"].owner, owners["fr"].owner) == ("caller", "model")
    with pytest.raises(Invalid, match="plain"):
        client.save(client.get("label", 1, language="de", plain=True))


def test_a_database_row_is_saved_as_it_comes(client):
    key, changed = UUID(int=7), datetime(2027, 1, 1, 9, tzinfo=UTC)
    fields = {"day": date(2027, 3, 4), "price": Decimal("1.50"), "stock": Decimal(10**20 + 1)}
    client.save({"type": "label", "id": key, "source_version": changed, "fields": fields})
    stored = client.get("label", key).fields
    assert stored == {"day": "2027-03-04", "price": 1.5, "stock": 10**20 + 1}
    with pytest.raises(Conflict):
        client.delete("label", key, source_version=changed.replace(hour=8))
    assert client.delete("label", key, source_version=changed.replace(hour=10)).status == "deleted"


@pytest.mark.parametrize("record_id", [None, ""])
def test_a_missing_id_is_refused_before_anything_is_sent(record_id):
    client = Client(send=pytest.fail)
    for method in (client.get, client.wait, client.delete):
        with pytest.raises(Invalid, match="id: is required"):
            method("label", record_id)


def test_a_lone_id_is_not_read_as_its_characters(client):
    for each in ("1", "2", "12"):
        client.save(label("Basket", id=each))
    assert [each.id for each in client.list("label", ids="12")] == ["12"]


@pytest.mark.parametrize("error", [Wait("budget", "spent", retry_after=3), BadConfig("key", "bad")])
def test_an_error_crosses_to_another_process_whole(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
