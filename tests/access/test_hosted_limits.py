"""The hosted page keeps within what Lambda and API Gateway carry, and says when it cannot."""

import gzip
import time
from io import BytesIO

import pytest
from openpyxl import load_workbook

from glossline import limits
from tests.access.callers import BOUND
from tests.support.stack import label

DOWNLOAD = "/download?type=label&language=de&suffix=.xlsx"


@pytest.fixture(autouse=True)
def signed_in(stack, visitor):
    stack.deploy(BOUND)
    stack.fill(*(label(f"Basket {number}", str(number)) for number in range(3)))
    visitor.sign_in()


def upload(visitor, content, name="de.xlsx", **form):
    return visitor.post("/upload", data={"file": (BytesIO(content), name), **form})


def states(stack):
    return [cell.state for cell in stack.api.review_cells("label", "de")]


def with_first_value(content, value):
    book, edited = load_workbook(BytesIO(content)), BytesIO()
    _, header, first, *_ = book.active.iter_rows()
    first[[name.value for name in header].index("value")].value = value
    book.save(edited)
    return edited.getvalue()


def test_a_long_queue_is_reviewed_in_several_files(stack, visitor, monkeypatch):
    monkeypatch.setattr(limits, "HOSTED_FILE_VALUES", 2)
    first = visitor.post(DOWNLOAD)
    assert first.headers["Only-First"] == "2"
    upload(visitor, first.data, approve_unchanged="on")
    rest = visitor.post(DOWNLOAD)
    assert "Only-First" not in rest.headers
    upload(visitor, rest.data, approve_unchanged="on")
    assert states(stack) == ["approved"] * 3


def test_a_file_with_too_many_values_is_refused_whole(stack, visitor, monkeypatch):
    whole = visitor.post(DOWNLOAD).data
    monkeypatch.setattr(limits, "HOSTED_FILE_VALUES", 2)
    assert "has over 2 values" in upload(visitor, whole, approve_unchanged="on").json["problem"]
    assert states(stack) == ["unreviewed"] * 3


def test_an_upload_that_runs_out_of_time_is_finished_by_repeating_it(stack, visitor, monkeypatch):
    whole, send, clock = visitor.post(DOWNLOAD).data, stack.local.send, time.monotonic
    monkeypatch.setattr(limits, "DECISIONS", 2)

    def slowly(request, principal):
        if request.method == "PUT":
            monkeypatch.setattr(time, "monotonic", lambda: clock() + 25)
        return send(request, principal)

    monkeypatch.setattr(stack.local, "send", slowly)
    assert "Time ran out" in upload(visitor, whole, approve_unchanged="on").json["problem"]
    assert states(stack) == ["approved", "approved", "unreviewed"]
    upload(visitor, whole, approve_unchanged="on")
    assert states(stack) == ["approved"] * 3


def test_a_file_speaks_for_its_uploader_and_never_replaces_a_colleagues_copy(
    stack, visitor, provider
):
    exported = visitor.post(DOWNLOAD).data
    upload(visitor, with_first_value(exported, "Korb 0"), editor="The boss")
    visitor.post("/sign-out")
    provider.claims["email"] = "bert@example.com"
    visitor.sign_in()
    report = upload(visitor, with_first_value(exported, "Wagen 0"), editor="The boss").json
    assert "1 refused" in report["report"]
    [cell] = stack.api.review_cells("label", "de", ids=["0"])
    assert (cell.value, cell.history[0].by.split()[0]) == ("Korb 0", "anna@example.com")


def test_a_page_is_compressed_and_one_that_is_still_too_large_says_so(visitor, monkeypatch):
    plain = visitor.get("/queue")
    monkeypatch.setattr(limits, "HOSTED_BYTES", len(plain.data) - 1)
    compressed = visitor.get("/queue", headers={"Accept-Encoding": "gzip, br"})
    assert gzip.decompress(compressed.data) == plain.data
    refused = visitor.get("/queue")
    assert (refused.status_code, "too large" in refused.text) == (413, True)
