"""Count errors on 40 real documents, before and after people have corrected five others.

    python -m bench.trials.lessons SETS REQUESTS ANSWERS

The documents are orders for TV advertising (see `bench.documents.sets`). The schema asks only for
"the" number, amount and date. Their labels take the contract's number, the gross total and the
first day on air, which the schema does not say. Everything runs on a local stack, with one repair
and no second reading.

This works in rounds. It replays the answers in the folder ANSWERS, and writes the requests that
have none yet to the folder REQUESTS. An answer is a line `{"key": KEY, "answer": {...}}`.
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from bench.documents import sets
from glossline.client.api import Client
from glossline.documents.sandbox import read
from glossline.errors import Park
from glossline.local.configuration import checked
from glossline.local.stack import LocalStack, open_stack
from glossline.ports.engine import Answer, Request, StopReason, Usage
from glossline.text.values import digest, to_json

LABEL_OF = {"number": "contract_num", "amount": "gross_amount", "date": "flight_from"}
SCHEMA = {"properties": {"number": sets.TEXT, "amount": sets.NUMBER, "date": sets.DATE}}
EXTRACT = {"from": ["file"], "schema": SCHEMA, "locale": "en-US", "proofread": 0, "learn": True}
ORDER = {"trusted": True, "formats": {"file": "file"}, "extract": EXTRACT}
SETTINGS = {"engine": "bedrock", "types": {"order": ORDER}}
_CORRECTED, _SCORED = 5, 40
_MOST_CHARACTERS = 6_000


class Replay:
    """An engine that answers from files, and notes the requests that those lack."""

    model = "replayed"

    def __init__(self, folder: Path) -> None:
        lines = [line for file in folder.glob("*.jsonl") for line in file.read_text().splitlines()]
        self._answers = {line["key"]: line["answer"] for line in map(json.loads, lines)}
        self.waiting: list[str] = []
        self.tokens: list[int] = []

    def configured(self) -> None:
        return None

    def ask(self, request: Request) -> Answer:
        messages = [{"role": each.role, "text": each.text} for each in request.messages]
        asked = {"system": request.system, "messages": messages, "schema": request.schema}
        key = digest(asked, size=5)
        if key not in self._answers:
            self.waiting.append(to_json({"key": key, **asked}) + "\n")
            raise Park("refused", "There is no answer yet.")
        if not request.repair:
            self.tokens.append(request.estimate_input())
        return Answer(self._answers[key], StopReason.COMPLETE, self.model, Usage())


def is_short_text(order: sets.Labelled) -> bool:
    reading = read(order.path.read_bytes())
    return not reading.to_transcribe and len(reading.text) <= _MOST_CHARACTERS


def mistakes(stack: LocalStack, order: sets.Labelled) -> dict[str, Any]:
    """Extract an order. Returns the label of each field whose value is wrong or missing."""
    client = Client(send=stack.send)
    client.save({"type": "order", "id": order.path.stem, "fields": {"file": order.path}})
    stack.drain()
    values = client.get("order", order.path.stem).fields
    labels = {field: dict(order.labels)[name] for field, name in LABEL_OF.items()}
    return {field: label for field, label in labels.items() if values.get(field) != label}


def errors(orders: list[sets.Labelled], model: Replay, corrected: int) -> Counter[str]:
    """By field, the errors in the last orders, once so many of the first are corrected."""
    with open_stack(checked(SETTINGS), folder=None) as stack:
        stack.services = replace(stack.services, engines=lambda *_: model)
        to_correct = {order.path.stem: mistakes(stack, order) for order in orders[:corrected]}
        if model.waiting:
            return Counter()
        for record_id, labels in to_correct.items():
            for field, label in labels.items():
                Client(send=stack.send).correct("order", record_id, field, label)
        return Counter(field for order in orders[-_SCORED:] for field in mistakes(stack, order))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in ("sets", "requests", "answers"):
        parser.add_argument(name, type=Path)
    paths = parser.parse_args()
    orders = list(islice(filter(is_short_text, sets.orders(paths.sets)), _CORRECTED + _SCORED))
    for name, corrected in (("before", 0), ("after", _CORRECTED)):
        model = Replay(paths.answers)
        wrong = errors(orders, model, corrected)
        if model.waiting:
            file = paths.requests / f"{name}-{digest(model.waiting, size=2)}.jsonl"
            file.write_text("".join(model.waiting))
            print(f"{name}: {len(model.waiting)} requests wait in {file}")
        else:
            print(f"{name}: {wrong.total()} errors {dict(wrong)}, {median(model.tokens)} tokens in")


if __name__ == "__main__":
    main()
