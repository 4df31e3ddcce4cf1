"""CPU seconds of the library and of the review page, on a local state, with the mock engine.

A guide has as many leaves as there are labels. The page is rendered, but not in a browser.
"""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial, reduce
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from bench.harness import inputs
from bench.harness.function import cpu_seconds
from bench.harness.inputs import GUIDE, LANGUAGES, decision, guide, label
from glossline import Client, apply_patch, fill, limits
from glossline.client.requests import encode
from glossline.config.root import Config
from glossline.local.configuration import checked
from glossline.local.stack import LocalStack, open_stack
from glossline.records.announcing import announcements
from glossline.records.record import Key, Record
from glossline_cli.api.target import Target
from glossline_cli.review.app import create_app
from glossline_cli.review.site import BackgroundWork, Site

SIZES = {"first": 5, "small": 100, "large": 1_000}
_LABEL = {"trusted": True, "translate": {"fields": ["text"], "languages": LANGUAGES}}
_TYPES = {"label": _LABEL, "guide": GUIDE}
_CONFIG = {"engine": "mock", "types": _TYPES}
_PAGES = (
    "",
    "progress?type=label",
    "failures",
    "records?type=label",
    "records?type=guide",
    "record?type=guide&id=1",
    "queue?type=guide",
    "queue?type=label",
    "queue?type=label&search=zeppelin",
    "queue?type=label&language=ru&show=audit",
    "quality?type=label",
    "queue?type=product",
    "record?type=product&id=0",
    "categories?type=product&field=category&search=copper",
    "record?type=note&id=1",
    "record/page?type=note&id=1&field=file",
)
Step = tuple[str, Callable[[], object]]


def _library(stack: LocalStack, size: int) -> Iterator[Step]:
    client, nested = Client(send=stack.send), guide(1, size)
    labels = [label(f"{size}-{number}") for number in range(size)]
    yield "fill, a tenth of the labels", lambda: [fill(each, _CONFIG) for each in labels[::10]]
    yield "fill, leaves", partial(fill, guide(f"{size}-fill", size), _CONFIG)
    yield "save, each label", lambda: [client.save(each) for each in labels]
    client.save(nested)
    yield "work", stack.drain
    yield "get, each label", lambda: [client.get("label", each["id"]) for each in labels]
    yield "list", lambda: list(client.list("label"))
    events = _events(stack.services.records.get(Key("guide", "1")))
    yield "apply_patch, leaves", partial(reduce, apply_patch, events, nested)
    patched = reduce(apply_patch, events, nested)
    yield "apply_patch, leaves again", partial(reduce, apply_patch, events, patched)
    for name in ("label", "guide"):
        for action in ("approve", "correct", "release"):
            decisions = [decision(cell, action) for cell in client.review_cells(name, "pl")]
            yield f"review, {action} {name}s", partial(client.review, name, decisions)
        stack.drain()
    yield "delete, a tenth", lambda: [client.delete("label", each["id"]) for each in labels[::10]]


def _quality(stack: LocalStack, size: int) -> Iterator[Step]:
    """The labels have a history by now. Half of the drawn values are left for the page."""
    client = Client(send=stack.send)
    yield "history, leaf", partial(client.history, "guide", 1, "steps[0].text", language="pl")
    yield "list, outdated", lambda: list(client.list("label", outdated=True))
    for name in ("label", "guide"):
        yield f"audit, {name}s", partial(client.audit, name, size)
        drawn = islice(client.review_cells(name, "*", audit=True), size // 2)
        yield f"audit queue, {name}s", partial(client.review_queue, name, "*", audit=True)
        approvals = [cell.decision("approve") for cell in drawn]
        yield f"review, audited {name}s", partial(client.review, name, approvals)
        yield f"quality, {name}s", partial(client.quality, name)
        exported = client.list(name, limit=limits.IMPORT_LINES)
        lines = [encode(record.as_json() | {"id": f"{record.id}-restored"}) for record in exported]
        yield f"restore, {name}s", partial(client.restore_lines, b"\n".join(lines))
    for group in inputs.GROUPS:
        member = Client(send=inputs.as_member(group, stack.send))
        yield f"queue, group {group}", partial(member.review_queue, "label", "de")
        yield f"progress, group {group}", partial(member.review_progress, "label")


def _extraction(stack: LocalStack, size: int) -> Iterator[Step]:
    """A tenth as many products as labels, twice, and a PDF with a page for every 20 labels."""
    client = Client(send=stack.send)
    for number in range(size // 10 + 1):
        client.save(inputs.product(number))
    yield "work, products", stack.drain
    watts = client.review_cells("product", field="watts")
    corrections = [cell.decision("correct") | {"value": 3} for cell in watts]
    yield "review, correct products", partial(client.review, "product", corrections)
    for number in range(size // 10 + 1):
        client.save(inputs.product(f"taught-{number}"))
    yield "work, products that learn", stack.drain
    yield "categories", partial(client.categories, "product", "category", "copper ga")
    note = {"type": "note", "id": "1", "fields": {"file": inputs.note_pdf(1, size // 20 + 1)}}
    yield "save, file", partial(client.save, note)
    yield "work, file", stack.drain


def _events(record: Record) -> list[dict[str, Any]]:
    events = announcements(Record(record.key), record)
    return [{"detail-type": type(event).__name__, "detail": event.detail()} for event in events]


def _page(stack: LocalStack, _: int) -> Iterator[Step]:
    target = Target(Client(send=stack.send), stack)
    with closing(BackgroundWork(target)) as work:
        browser = create_app(Site(target, work, "bench"), "secret").test_client()

        def ask(method: str, path: str, **body: Any) -> bytes:
            response = browser.open(f"/secret/{path}", method=method, **body)
            if response.status_code != 200:
                raise RuntimeError(f"/{path} answered {response.status}: {response.text[:300]}")
            return response.data

        for path in _PAGES:
            yield f"page /{path}", partial(ask, "GET", path)
        for name in ("label", "guide"):
            cells = islice(target.client.review_cells(name, "ru"), 50)
            changes = [cell.decision("approve") | {"state": cell.state} for cell in cells]
            body = {"type": name, "in_queue": True, "changes": changes}
            yield f"page, approve 50 of {name}s", partial(ask, "POST", "changes", json=body)
            download = partial(ask, "POST", f"download?type={name}&language=de&suffix=.xlsx")
            yield f"page, download {name}s", download
            form = {"file": (BytesIO(download()), "de.xlsx"), "approve_unchanged": "on"}
            yield f"page, upload {name}s", partial(ask, "POST", "upload", data=form)


def _timed(size: int) -> Iterator[tuple[str, dict[str, float]]]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_stack(_config(Path(scratch), size), Path(scratch, "state"), {}) as stack,
    ):
        for steps in (_library, _quality, _extraction, _page):
            for name, step in steps(stack, size):
                began = cpu_seconds()
                step()
                yield name, {"cpu": cpu_seconds() - began}


def _config(folder: Path, size: int) -> Config:
    product = inputs.product_type(folder, categories=10 * size)
    types = _TYPES | {"note": inputs.NOTE, "product": product}
    return checked(_CONFIG | {"types": types, "editors": inputs.GROUPS}, folder)


def measure_library() -> dict[str, dict[str, dict[str, float]]]:
    """The first size only loads the modules."""
    return {name: dict(_timed(size)) for name, size in SIZES.items()}
