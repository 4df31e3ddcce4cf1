"""Each function's memory and time on the largest inputs that docs/limits.md allows.

python -m bench.measures.largest [CASE ...]

`resident` is the process's peak. `held` leaves out mapped files, which Linux drops when memory
runs short, so it is what must fit. `seconds` is the longest invocation, with its CPU time stretched
to the share of a core that the function's memory buys. The function's own clock is stretched too.
"""

import json
import random
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from babel.localedata import locale_identifiers

from bench.harness import inputs
from bench.harness.stack import Stack
from bench.measures import nested
from bench.measures.scaling import work_off
from glossline import limits
from glossline.extraction.prompts import untagged
from glossline.local.configuration import checked
from glossline.text.languages import parse_language
from glossline.translation.prompts import read_request, write_answer
from tests.support.models.long_texts import CONTRACT, INVOICE, contract, invoice, read_like_a_model
from tests.support.models.model_server import Call, ModelServer, Scripted

_MEGABYTE = 2**20
_BATCH = 10
_LANGUAGES = {parse_language(tag): tag for tag in sorted(locale_identifiers()) if len(tag) == 2}
MANY_LANGUAGES = [tag for tag in _LANGUAGES.values() if tag != "en"][: limits.LANGUAGES - 1]
# One such character makes Python keep the whole string at four bytes a character.
_WIDE = "\N{BREAD} "
TYPES = {
    "label": {"translate": {"fields": ["text"], "languages": inputs.LANGUAGES}},
    "book": {"translate": {"fields": ["chapters[]"], "languages": ["ru", "pl"]}},
    "atlas": {"translate": {"fields": ["text"], "languages": MANY_LANGUAGES}},
    "contract": {"extract": CONTRACT},
    "invoice": {"extract": INVOICE},
    **nested.SETTINGS["types"],
}
Fields = dict[str, Any]


def _book(number: int, chapters: int, size: int = limits.SOURCE_CHARACTERS - 1000) -> Fields:
    return {"chapters": [_WIDE + inputs.prose(size, (number, n)) for n in range(chapters)]}


def _manual(number: int, leaves: int) -> Fields:
    return {"steps": [nested.STEP.format(10_000 * number + n) for n in range(leaves)]}


def _label(number: int) -> Fields:
    return {"text": inputs.sentence(random.Random(number))}


def _contract(number: int, characters: int) -> Fields:
    return {"text": f"{_WIDE}Copy {number}\n{contract(characters)[0]}"}


CASES: dict[str, tuple[str, int, Callable[[int], Fields]]] = {
    "labels": ("label", 200, _label),
    "languages": ("atlas", _BATCH, _label),
    "leaves": ("manual", 3, lambda number: _manual(number, 140 if number else 500)),
    "cells": ("manual", 1, lambda number: _manual(number, limits.CELLS // 11)),
    "book": ("book", 1, lambda number: _book(number, 10)),
    "articles": ("book", 3, lambda number: _book(number, 1, 60_000)),
    "contracts": ("contract", _BATCH, lambda number: _contract(number, 3_900_000)),
    "invoice": ("invoice", 1, lambda _: {"text": _WIDE + invoice(20_000)[0]}),
    "invoices": ("invoice", _BATCH, lambda number: {"text": _WIDE + invoice(3_200 + number)[0]}),
    "replies": ("contract", _BATCH, lambda number: {"text": f"Flood {number}"}),
}
"""A type, how many records of it wait in the queue at once, and each one's fields.

`articles`, `invoices` and two of `leaves` are just small enough for a live worker. The answers for
`languages` and `replies` are wrong, so those records fail after their repairs.
"""


def respond(call: Call) -> Any:
    if call.purpose.endswith(".proofread"):
        return Scripted(json={"wrong": []})
    asked = call.messages[0].text
    if "Flood" in asked:
        return Scripted(json={"parties": [{"name": _WIDE + "x" * (48_000 + 20 * call.max_tokens)}]})
    if call.purpose != "translate":
        return read_like_a_model(untagged(asked)["text"], call.schema)
    if "Tighten screw" in asked:
        return nested.respond(call)

    def translate(item: Any, language: str) -> str:
        return inputs.translate(item.text, language if language in inputs.LANGUAGES else "de")

    return write_answer(read_request(asked), translate)


@contextmanager
def most_held(stack: Stack) -> Iterator[dict[str, int]]:
    """Linux keeps no peak of this figure, so it is sampled."""
    most, ended = defaultdict[str, int](int), threading.Event()

    def watch() -> None:
        while not ended.wait(0.005):
            for function, instance in list(stack.started):
                with suppress(OSError, IndexError):
                    most[function] = max(most[function], instance.memory("RssAnon"))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield most
    finally:
        ended.set()


def measure_case(name: str, **options: Any) -> dict[str, Any]:
    type_name, records, fields = CASES[name]
    with (
        ModelServer(respond, count_tokens=lambda text: len(text) // 4) as server,
        Stack(checked({"types": TYPES}), server.environ("bedrock"), slow=True, **options) as stack,
        most_held(stack) as held,
    ):
        for number in range(records):
            body = {"type": type_name, "id": str(number), "fields": fields(number)}
            stack.import_records([body]) if records > _BATCH else stack.save(body)
        work_off(stack)
        result: dict[str, Any] = {"statuses": dict(stack.statuses()), "calls": len(server.calls)}
        for function, instance in stack.started:
            own = [each for each in stack.invocations if each.function == function]
            result[function] = {
                "size": stack.functions[function]["MemorySize"],
                "resident": instance.memory("VmHWM") // _MEGABYTE,
                "held": held[function] // _MEGABYTE,
                "invocations": len(own),
                "seconds": round(max(each.seconds for each in own)),
                "cpu": round(sum(each.cpu for each in own), 1),
            }
    return result


def measure_largest() -> dict[str, Any]:
    return {name: measure_case(name) for name in CASES}


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        print(case, json.dumps(measure_case(case), indent=1))
