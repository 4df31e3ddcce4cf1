"""CPU milliseconds of the review page: `python -m bench.measures.review [RECORDS ...]`.

One label in five languages is filled by the pipeline. The others are copies of it with texts of
their own, written through the store. One in a hundred is doubted, and only the last has the word
that is searched for. Each figure is the median of five requests over HTTP, until the last byte of
the page's HTML. The browser's own work is not counted.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread

from bench.harness.inputs import GROUPS, as_member
from glossline.client.api import Client
from glossline.local.configuration import checked
from glossline.local.stack import LocalStack, open_stack
from glossline.records.record import Key, Record
from glossline_cli.api.target import Target
from glossline_cli.review.app import create_app
from glossline_cli.review.server import HOST, listening
from glossline_cli.review.site import BackgroundWork, Site

_TRANSLATE = {"fields": ["text"], "languages": ["de", "fr", "pl", "ru", "ja"]}
_LABEL = {"trusted": True, "translate": _TRANSLATE}
CONFIG = {"engine": "mock", "types": {"label": _LABEL}, "editors": GROUPS}
_DOUBTED = {"doubts": [{"code": "number", "message": "A number differs."}]}
_RARE = "Zeppelin"
_QUEUE = "queue?type=label&language=de"


def measure_review(sizes: Sequence[int] = (1_000, 100_000)) -> dict[str, dict[str, float]]:
    return {str(records): _measure(records) for records in sizes}


def _measure(records: int) -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_stack(checked(CONFIG), Path(scratch), {}) as stack,
    ):
        client = Client(send=stack.send)
        fill(stack, client, records)
        client.audit("label", 100)
        pages = {
            "first page": (_QUEUE, "Doubted:"),
            "search, a common word": (f"{_QUEUE}&search=basket", "Next page"),
            "search, a rare word": (f"{_QUEUE}&search={_RARE}", f"{records - 1:06}"),
            "search the records": (f"records?type=label&search={_RARE}", f"{records - 1:06}"),
            "progress": ("progress?type=label", f"0 of {records:,} reviewed"),
            "audit queue": (f"{_QUEUE}&show=audit", "basket"),
            "quality": ("quality?type=label", "Quality"),
        }
        with _served(Target(client, stack)) as port:
            times = {name: _milliseconds(port, *page) for name, page in pages.items()}
        for group, expected in {"german": "Doubted:", "shop": "label"}.items():
            member = Client(send=as_member(group, stack.send))
            with _served(Target(member, stack)) as port:
                times[f"first page, group {group}"] = _milliseconds(port, _QUEUE, expected)
                times[f"progress, group {group}"] = _milliseconds(port, "progress?type=label", "de")
        return times


@contextmanager
def _served(target: Target) -> Iterator[int]:
    with closing(BackgroundWork(target)) as work:
        server = listening(create_app(Site(target, work, "bench"), "secret"), 0)
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.port
        finally:
            server.shutdown()


def fill(stack: LocalStack, client: Client, records: int) -> None:
    client.save({"type": "label", "id": "0", "fields": {"text": "Add this item to your basket"}})
    stack.drain()
    store = stack.services.records
    first = store.get(Key("label", "0"))

    def write(number: int) -> None:
        ending = _RARE if number == records - 1 else number
        cells = {}
        for slot, cell in first.cells.items():
            assert cell.held
            notes = _DOUBTED if cell.task and number % 100 == 0 else {}
            value = replace(cell.held, data=f"{cell.held.data} {ending}", notes=notes)
            cells[slot] = cell._replace(machine=value) if cell.task else cell._replace(caller=value)
        key = Key("label", f"{number:06}")
        store.put(Record(key), first.updated(key=key, cells=cells))

    stack.services.runtime.map(write, range(1, records))
    store.drop_changes(through=sys.maxsize)  # type: ignore[attr-defined]


def _milliseconds(port: int, path: str, expected: str) -> float:
    times = []
    for _ in range(5):
        began = time.process_time()
        with closing(HTTPConnection(HOST, port)) as connection:
            connection.request("GET", f"/secret/{path}")
            html = connection.getresponse().read().decode()
        times.append(time.process_time() - began)
        if expected not in html:
            raise RuntimeError(f"/{path} lacks {expected!r}")
    return round(1000 * statistics.median(times), 1)


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]]
    print(json.dumps(measure_review(sizes) if sizes else measure_review(), indent=1))
