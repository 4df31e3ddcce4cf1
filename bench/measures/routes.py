"""Every API route and event, on a small and a large input, in warm functions.

The inputs are made up. A paged route does one page, and an event one batch. The model answers at
once. Each AWS call takes 20 ms, so `rounds` shows the calls that are made one after another.
Run it alone with `python -m bench.measures.routes`.
"""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from bench.harness import inputs
from bench.harness.inputs import GUIDE, decision, guide, job, label
from bench.harness.stack import Stack
from bench.measures.scaling import warm_stack, work_off
from glossline import limits
from glossline.client.api import Client
from glossline.client.requests import encode
from glossline.entry import operations_api, preview_api, records_api
from tests.support.models.long_texts import INVOICE, invoice

AWS_SECONDS = 0.02
Step = tuple[str, Callable[[], object]]


class Size(NamedTuple):
    records: int
    characters: int
    """Of the one record that a route for a single record works on."""


SIZES = {"small": Size(50, 40_000), "large": Size(500, 400_000)}
_CATEGORIES = 10_000
_TYPES = {
    "note": inputs.NOTE,
    "guide": GUIDE | {"trusted": True},
    "proofread": {"translate": GUIDE["translate"] | {"proofread": 1}},
    "invoice": {"extract": INVOICE | {"proofread": 1}},
}


def _route(stack: Stack, method: str, resource: str, case: str = "", **more: Any) -> Step:
    name = f"{method} {resource}{case and ', '}{case}"
    return name, partial(stack.api.call, method, resource, **more)


def _routes(stack: Stack, size: Size, tag: str) -> Iterator[Step]:
    route = partial(_route, stack)

    def cell() -> dict[str, Any]:
        version = stack.api.call("GET", "/records/{type}/{id}", **one)["version"]
        return {"field": "title", "language": "de", "version": version}

    one = {"type": "job", "id": tag}
    labels = [label(f"{tag}-{number}") for number in range(size.records)]
    yield route("PUT", "/records/{type}/{id}", body=job(tag, size.characters), **one)
    yield "TranslationRequested, live", partial(stack.deliver, "TranslateMapping")
    yield "ExtractionRequested, live", partial(stack.deliver, "ExtractMapping")
    yield "stream, one record", partial(stack.deliver, "AnnounceMapping")
    yield route("POST", "/imports", body=b"\n".join(map(encode, labels)))
    yield route("GET", "/status")
    yield "sweep", partial(stack.invoke, "SweepFunction", {})
    yield "TranslationRequested, bulk", partial(stack.deliver, "TranslateBulkMapping")
    work_off(stack)
    yield route("GET", "/records/{type}/{id}", **one)
    yield route("GET", "/records/{type}", query={"limit": 200}, type="label")
    yield route("PUT", "/corrections/{type}/{id}", body={**cell(), "value": "Bäcker"}, **one)
    title = {"field": "title", "language": "de"}
    yield route("GET", "/history/{type}/{id}", query=title, **one)
    yield route("DELETE", "/corrections/{type}/{id}", query=cell(), **one)
    yield route("GET", "/review/{type}", query={"language": "de"}, type="label")
    absent = {"language": "de", "search": "zeppelin"}
    yield route("GET", "/review/{type}", "search", query=absent, type="label")
    for action in ("approve", "correct", "release"):
        yield _decide(stack, size, action, "label", [body["id"] for body in labels])
        work_off(stack)
    yield route("GET", "/progress/{type}", type="label")
    yield route("DELETE", "/history/{type}/{id}", **one)
    yield route("GET", "/records/{type}", "outdated", query={"outdated": True}, type="label")
    for group in inputs.GROUPS:
        member = Client(send=inputs.as_member(group, stack.send))
        yield f"GET /review/{{type}}, group {group}", partial(member.review_queue, "label", "de")
    approval = {**cell(), "id": one["id"], "action": "approve"}
    yield route("PUT", "/review/{type}", body={"decisions": [approval]}, type="job")
    yield route("PATCH", "/records/{type}/{id}", body={"fields": {"title": "Head baker"}}, **one)
    yield route("DELETE", "/order/{type}/{id}", **one)
    yield route("POST", "/reannounce", body={"type": "label"})
    yield route("POST", "/reprocess", body={"type": "label", "language": "de"})
    work_off(stack)
    # A record with no text to extract from fails without a call.
    empty = ({"type": "job", "id": body["id"], "fields": {"description": ""}} for body in labels)
    stack.import_records(empty)
    work_off(stack)
    yield route("GET", "/failures")
    yield route("POST", "/failures/retry", body={})
    work_off(stack)
    yield route("GET", "/usage")
    yield route("GET", "/config")
    yield route("POST", "/doctor", body={})
    yield route("POST", "/preview/{type}", body=job(tag, size.characters), type="job")
    yield route("DELETE", "/records/{type}/{id}", **one)
    for body in labels:
        letter = json.dumps({"detail": {"service": None, "type": "label", "id": body["id"]}})
        stack.cloud.queues.put(stack.environ["GLOSSLINE_QUEUE_TRANSLATE_DLQ"], letter)
    yield route("POST", "/dead-letters/{queue}/redrive", body={"rate": 500}, queue="translate")


def _decide(stack: Stack, size: Size, action: str, type_name: str, ids: list[str]) -> Step:
    """The large size fills one request."""
    count = size.records * limits.DECISIONS // SIZES["large"].records
    cells = islice(stack.api.review_cells(type_name, "de", ids=ids[:count]), count)
    body = {"decisions": [decision(cell, action) for cell in cells]}
    case = f"{action} {type_name}s"
    return _route(stack, "PUT", "/review/{type}", case, body=body, type=type_name)


def _nested(stack: Stack, size: Size, tag: str) -> Iterator[Step]:
    """One record with as many leaves as there are records elsewhere."""
    body, one = guide(tag, size.records), {"type": "guide", "id": tag}
    route = partial(_route, stack, **one)
    yield route("PUT", "/records/{type}/{id}", "leaves", body=body)
    yield "TranslationRequested, leaves", partial(_deliver_all, stack, "Translate")
    yield "stream, leaves", partial(_deliver_all, stack, "Announce")
    work_off(stack)
    yield route("GET", "/records/{type}/{id}", "leaves")
    yield route("GET", "/records/{type}/{id}", "plain", query={"language": "de", "plain": True})
    yield _route(stack, "GET", "/review/{type}", "leaves", query={"language": "de"}, type="guide")
    for action in ("approve", "correct", "release"):
        yield _decide(stack, size, action, "guide", [tag])
        work_off(stack)
    yield route(
        "PATCH", "/records/{type}/{id}", "leaves", body={"fields": {"title": "Quiet river"}}
    )
    work_off(stack)
    body["fields"]["steps"].reverse()
    yield route("PUT", "/records/{type}/{id}", "reordered", body=body)
    work_off(stack)
    for step in body["fields"]["steps"]:
        step["text"] = f"Today {step['text']}"
    yield route("PUT", "/records/{type}/{id}", "all edited", body=body)
    work_off(stack)
    yield route("DELETE", "/records/{type}/{id}", "leaves")
    yield "stream, leaves erased", partial(_deliver_all, stack, "Announce")


def _checked(stack: Stack, size: Size, tag: str) -> Iterator[Step]:
    """A long table is grounded, and both it and the leaves are proofread."""
    stack.save({"type": "invoice", "id": tag, "fields": {"text": invoice(size.records)[0]}})
    yield "ExtractionRequested, table", partial(_deliver_all, stack, "Extract")
    stack.save(guide(f"{tag}-proofread", size.records) | {"type": "proofread"})
    yield "TranslationRequested, proofread", partial(_deliver_all, stack, "Translate")
    work_off(stack)


def _products(stack: Stack, size: Size, tag: str) -> Iterator[Step]:
    """A fifth of the records are classified, corrected, audited and restored under new ids."""
    route = partial(_route, stack, type="product")
    products = [inputs.product(f"{tag}-{number}") for number in range(size.records // 5)]
    ids = [body["id"] for body in products]
    stack.import_records(products)
    yield "products, until their slogans are translated", partial(work_off, stack)
    watts = stack.api.review_cells("product", field="watts", ids=ids)
    stack.api.review("product", [cell.decision("correct") | {"value": 3} for cell in watts])
    yield "stream, corrections to learn from", partial(_deliver_all, stack, "Announce")
    stack.save(inputs.product(f"{tag}-taught"))
    yield "ExtractionRequested, learning", partial(_deliver_all, stack, "Extract")
    work_off(stack)
    yield route("GET", "/categories/{type}", query={"field": "category", "search": "copper ga"})
    yield route("POST", "/audits/{type}", body={"sample": len(products)})
    yield route("GET", "/review/{type}", "audit", query={"language": "*", "audit": True})
    drawn = stack.api.review_cells("product", "*", audit=True)
    approvals = [cell.decision("approve") for cell in drawn]
    yield route("PUT", "/review/{type}", "audit", body={"decisions": approvals})
    yield "stream, audits", partial(_deliver_all, stack, "Announce")
    yield route("GET", "/quality/{type}")
    exported = stack.api.list("product", ids=ids)
    lines = [encode(record.as_json() | {"id": f"{record.id}-restored"}) for record in exported]
    yield _route(stack, "POST", "/restores", body=b"\n".join(lines))
    work_off(stack)


def _files(stack: Stack, size: Size, tag: str) -> Iterator[Step]:
    """A PDF with a page for every ten records."""
    pages, one = size.records // 10, {"type": "note", "id": tag}
    content = inputs.note_pdf(tag, pages)
    yield "POST /files", partial(stack.api.upload, content)
    fields = {"file": {"file": stack.api.upload(content)}}
    yield _route(stack, "PUT", "/records/{type}/{id}", "file", body={"fields": fields}, **one)
    yield "ExtractionRequested, file", partial(_deliver_all, stack, "Extract")
    work_off(stack)
    yield _route(stack, "GET", "/review/{type}", "file", query={"ids": f'["{tag}"]'}, type="note")
    yield _route(stack, "GET", "/pages/{type}/{id}", query={"field": "file", "page": pages}, **one)
    stack.api.delete("note", tag)
    yield "stream, file erased", partial(_deliver_all, stack, "Announce")


def _backfills(stack: Stack, size: Size, tag: str) -> Iterator[Step]:
    stack.import_records(label(f"{tag}-held-{number}") for number in range(size.records))
    route = partial(_route, stack, backfill=stack.api.list_backfills()[0].id)
    yield _route(stack, "GET", "/backfills")
    yield route("GET", "/backfills/{backfill}")
    yield route("POST", "/backfills/{backfill}/pause")
    yield "sweep, paused", partial(stack.invoke, "SweepFunction", {})
    yield route("POST", "/backfills/{backfill}/resume")
    yield route("POST", "/backfills/{backfill}/cancel")
    work_off(stack)


def _deliver_all(stack: Stack, function: str) -> None:
    """A live worker passes a large record to the bulk queue."""
    while any(stack.deliver(name) for name in stack.mappings if name.startswith(function)):
        pass


def _events(stack: Stack, size: Size, tag: str) -> Iterator[Step]:
    stack.submit([job(f"{tag}-event", size.characters)])
    yield "RecordSubmitted", partial(stack.deliver, "IngestMapping")
    work_off(stack)
    stack.cloud.publish(
        "upstream", "RecordDeleted", json.dumps({"type": "job", "id": f"{tag}-event"})
    )
    yield "RecordDeleted", partial(stack.deliver, "IngestMapping")
    work_off(stack)
    lines = (encode(label(f"{tag}-file-{number}")) for number in range(size.records))
    stack.cloud.objects[f"/{stack.environ['GLOSSLINE_IMPORT_BUCKET']}/a.jsonl"] = b"\n".join(lines)
    notice = json.dumps({"Records": [{"s3": {"object": {"key": "a.jsonl"}}}]})
    stack.cloud.queues.put(stack.environ["GLOSSLINE_QUEUE_IMPORT"], notice)
    yield "file dropped", partial(stack.deliver, "ImportMapping")
    stack.cloud.objects = {k: v for k, v in stack.cloud.objects.items() if "/imports/" not in k}
    yield "stream, a batch", partial(stack.deliver, "AnnounceMapping")


def _timed(stack: Stack, size: Size, tag: str) -> dict[str, dict[str, float]]:
    timings = {}
    for steps in (_routes, _nested, _checked, _products, _files, _backfills, _events):
        for name, step in steps(stack, size, tag):
            stack.invocations.clear()
            stack.cloud.calls.clear()
            stack.cloud.latency, stack.cloud.rounds = AWS_SECONDS, 0
            step()
            stack.cloud.latency = 0
            timings[name] = {
                "cpu": sum(invocation.cpu - invocation.init for invocation in stack.invocations),
                "aws_calls": stack.cloud.calls.total(),
                "rounds": stack.cloud.rounds,
            }
    return timings


def measure_routes() -> dict[str, dict[str, dict[str, float]]]:
    with tempfile.TemporaryDirectory() as folder:
        product = inputs.product_type(Path(folder), _CATEGORIES)
        return _measure_with(_TYPES | {"product": product})


def _measure_with(types: dict[str, Any]) -> dict[str, dict[str, dict[str, float]]]:
    with warm_stack(**types) as stack:
        _timed(stack, SIZES["small"], "first")
        work_off(stack)
        timings = {}
        for name, size in SIZES.items():
            work_off(stack)
            timings[name] = _timed(stack, size, name)
    apis = (module.api for module in (records_api, operations_api, preview_api))
    if untimed := {" ".join(route) for api in apis for route in api.routes} - set(timings["small"]):
        raise RuntimeError(f"these routes are not timed: {untimed}")
    return timings


if __name__ == "__main__":
    print(json.dumps(measure_routes(), indent=1))
