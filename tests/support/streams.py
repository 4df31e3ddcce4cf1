"""A stream of records through the local stack, with a scripted model and a scripted reader.

Each record's text holds its number, so the script knows which of its answers are wrong.
"""

import json
import re
import threading
from collections import Counter
from dataclasses import replace
from random import Random
from types import SimpleNamespace

from glossline.client.api import Client
from glossline.engines.mock.translate import pseudo_translate
from glossline.local.configuration import checked
from glossline.local.stack import open_stack
from glossline.ports.engine import Answer, StopReason
from glossline.records.record import Key
from glossline.records.view import view
from glossline.text.tokens import estimate_tokens
from glossline.text.values import to_json
from glossline.translation import prompts

FIELDS = ("gross", "net", "fee", "tip", "rent", "deposit", "toll", "fare", "wage", "bonus")
_NUMBER = re.compile(r"shelf (\d+)")
_IMPORT_LINES = 500


class Stream:
    """`width` is the number of fields that are extracted, or else `languages` are translated into.

    The model gives way only when it was wrong. The reader names every wrong value, and falsely
    the share `false_objections` of right ones.
    """

    def __init__(self, task, *, seed=0, width=3, languages=("de",), false_objections=0, **options):
        self.task, self.seed, self.false_objections = task, seed, false_objections
        self.cells = FIELDS[:width] if task == "extract" else languages
        self.size = 0
        self.wrong = set()
        """The numbers and cells whose first answer is wrong."""
        self.read = set()
        """The numbers and cells that the reader saw."""
        self.calls = Counter()
        self._lock = threading.Lock()
        if task == "extract":
            properties = {name: {"type": "number"} for name in self.cells}
            section = {"from": ["text"], "schema": {"type": "object", "properties": properties}}
        else:
            section = {"fields": ["text"], "languages": list(languages)}
        kind = {"trusted": True, task: section | options}
        self.settings = {"engine": "bedrock", "model": "model-a", "types": {"note": kind}}

    def saves(self, count, wrong_share=0, wrong_in=None):
        """More records. A wrong one has one wrong value, in any cell or in `wrong_in`."""
        numbers = range(self.size, self.size + count)
        self.size += count
        for number in numbers:
            random = Random(f"{self.seed} {number}")
            if random.random() < wrong_share:
                self.wrong.add((number, wrong_in or random.choice(self.cells)))
        return [
            {"type": "note", "id": f"{self.seed}-{n:06}", "fields": {"text": self._text(n)}}
            for n in numbers
        ]

    def run(self, saves, state=None, at_once=_IMPORT_LINES):
        """Fill the records in one command, `at_once` to an import. Returns their views."""
        with open_stack(checked(self.settings), state) as stack, stack.working():
            stack.services = replace(stack.services, engines=self.engine)
            for start in range(0, len(saves), at_once):
                lines = "\n".join(map(json.dumps, saves[start : start + at_once])).encode()
                Client(send=stack.send).call("POST", "/imports", body=lines)
                stack.drain()
            keys = [Key("note", save["id"]) for save in saves]
            return [view(record) for record in stack.services.records.get_many(keys)]

    def silent(self, views):
        """How many wrong values are stored without a doubt."""
        count = 0
        for shown in views:
            assert shown["status"] == "done"
            number = int(shown["id"].partition("-")[2])
            values, notes = shown["fields"], shown["provenance"]
            if self.task == "translate":
                values, notes = values["text"], notes["text"]
            for cell in self.cells:
                count += values[cell] != self._right(number, cell) and "doubts" not in notes[cell]
        return count

    def share_read(self, first=0, end=None, cell=None):
        numbers = range(first, self.size if end is None else end)
        read = {number for number, each in self.read if cell in (None, each)}
        return len(read.intersection(numbers)) / len(numbers)

    def engine(self, name, model):
        return SimpleNamespace(
            model=model, configured=lambda: None, ask=lambda request: self._ask(model, request)
        )

    def _ask(self, model, request):
        with self._lock:
            self.calls["repair" if request.repair else request.purpose.rpartition(".")[2]] += 1
            answer = self.answer(request)
        usage = request.expected(estimate_tokens(to_json(answer)))
        return Answer(answer, StopReason.COMPLETE, model, usage)

    def answer(self, request):
        text = request.messages[0].text
        if request.purpose.endswith(".proofread"):
            return {"wrong": [*self._objections(json.loads(text)["check"])]}
        if self.task == "extract":
            return {cell: self._value(text, cell, request.repair) for cell in self.cells}
        return prompts.write_answer(
            prompts.read_request(text), lambda item, tag: self._value(item.text, tag, item.fix)
        )

    def _objections(self, entries):
        for entry in entries:
            number = _number_in(entry["source"])
            for id, cell, value in entry["values"]:
                self.read.add((number, cell))
                is_disliked = (
                    Random(f"{self.seed} {number} {cell}").random() < self.false_objections
                )
                if is_disliked or value != self._right(number, cell):
                    yield {"id": id, "reason": "It belongs to something else."}

    def _text(self, number):
        if self.task == "translate":
            return f"Open shelf {number}"
        amounts = (f"The {cell} is {self._right(number, cell)}." for cell in self.cells)
        return f"For shelf {number}: {' '.join(amounts)} The old price was 77."

    def _right(self, number, cell):
        if self.task == "translate":
            return pseudo_translate(self._text(number), cell, {}, None)
        return 110 + 10 * FIELDS.index(cell)

    def _value(self, text, cell, is_repair):
        number = _number_in(text)
        if is_repair or (number, cell) not in self.wrong:
            return self._right(number, cell)
        if self.task == "translate":
            return pseudo_translate(f"Close shelf {number}", cell, {}, None)
        return 77


def _number_in(text):
    return int(_NUMBER.search(text)[1])
