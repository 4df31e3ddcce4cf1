"""CPU seconds of the library and of the review page, on a local state, with the mock engine.

A guide has as many leaves as there are labels. The page is rendered, but not in a browser.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial, reduce
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from bench.harness.inputs import GUIDE, LANGUAGES, decision, guide, label
from glossline import Client, apply_patch, fill
from glossline.local.configuration import checked
from glossline.local.stack import LocalStack, open_stack
from glossline.records.announcing import announcements
from glossline.records.record import Key, Record
from glossline_cli.api.target import Target
from glossline_cli.review.app import create_app
from glossline_cli.review.site import BackgroundWork, Site

SIZES = {"first": 5, "small": 100, "large": 1_000}
_LABEL = {"trusted": True, "translate": {"fields": ["text"], "languages": LANGUAGES}}
_CONFIG = {"engine": "mock", "types": {"label": _LABEL, "guide": GUIDE}}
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
    for name in ("label", "guide"):
        for action in ("approve", "correct", "release"):
            decisions = [decision(cell, action) for cell in client.review_cells(name, "pl")]
            yield f"review, {action} {name}s", partial(client.review, name, decisions)
        stack.drain()
    yield "delete, a tenth", lambda: [client.delete("label", each["id"]) for each in labels[::10]]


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
                raise RuntimeError(f"/{path} answered {response.status}")
            return response.data

        for path in _PAGES:
            yield f"page /{path}", partial(ask, "GET", path)
        for name in ("label", "guide"):
            cells = islice(target.client.review_cells(name, "ru"), 50)
            changes = [cell.decision("approve") for cell in cells]
            body = {"type": name, "in_queue": True, "changes": changes}
            yield f"page, approve 50 of {name}s", partial(ask, "POST", "changes", json=body)
            download = partial(ask, "POST", f"download?type={name}&language=de&suffix=.xlsx")
            yield f"page, download {name}s", download
            form = {"file": (BytesIO(download()), "de.xlsx"), "approve_unchanged": "on"}
            yield f"page, upload {name}s", partial(ask, "POST", "upload", data=form)


def _timed(size: int) -> Iterator[tuple[str, dict[str, float]]]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_stack(checked(_CONFIG), Path(scratch), {}) as stack,
    ):
        for steps in (_library, _page):
            for name, step in steps(stack, size):
                began = time.process_time()
                step()
                yield name, {"cpu": time.process_time() - began}


def measure_library() -> dict[str, dict[str, dict[str, float]]]:
    """The first size only loads the modules."""
    return {name: dict(_timed(size)) for name, size in SIZES.items()}
