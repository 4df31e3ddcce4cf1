"""The real routes on records in memory, with values whose truth is known. Fast enough to repeat."""

from dataclasses import replace
from random import Random

from glossline.client.api import Client
from glossline.local.configuration import checked
from glossline.local.stack import _answer, open_stack
from glossline.pipeline.services import Deadline
from glossline.records.cells import Cell, Owner, Slot, Task, Value
from glossline.records.record import Key, Record
from tests.support.stack import VirtualTime
from tests.support.stand_ins import fakes

FIELDS = [f"n{number}" for number in range(8)]
SCHEMA = {"type": "object", "properties": {name: {"type": "integer"} for name in FIELDS}}
SETTINGS = {"types": {"form": {"extract": {"from": ["text"], "schema": SCHEMA}}}}
RIGHT, WRONG = 1, 0
MADE_AT = "2027-01-13T08:00:00+00:00"


def form(record_id, values, fixed=(), **notes):
    """A record with a model's `values`. An editor has put right the fields that are `fixed`."""
    cells = {Slot("text"): Cell(caller=Value("A form", Owner.CALLER))}
    for field, value in zip(FIELDS, values, strict=False):
        made = Value(value, Owner.MODEL, "in", "model-a", {"at": MADE_AT, "config": "c1", **notes})
        editor = Value(RIGHT, Owner.EDITOR, "in", "editor") if field in fixed else None
        cells[Slot(field)] = Cell(Task.EXTRACT, editor, machine=made, input="in", wanted=True)
    return Record(Key("form", str(record_id)), version=1, base_language="en", cells=cells)


class SeededTime(VirtualTime):
    def __init__(self, seed):
        super().__init__()
        self._random = Random(seed)

    def map(self, function, items, on_interrupt=None):
        return [function(item) for item in items]


class Forms:
    def __init__(self, records, seed=0):
        with open_stack(checked(SETTINGS), None, {}) as stack:
            self._services = stack.services
        self._records = {record.key: record for record in records}
        self.api = Client(send=self._send)
        self.restart(seed)

    def restart(self, seed):
        """Forget all audits and decisions."""
        runtime = SeededTime(seed)
        self.records = fakes.FakeRecords(runtime.now)
        self.records.items = dict(self._records)
        self.services = replace(
            self._services, records=self.records, audits=fakes.FakeAudits(), runtime=runtime
        )

    def _send(self, request):
        return _answer(self.services, request, Deadline.after(29, self.services.runtime))

    def queue(self):
        return list(self.api.review_cells("form", audit=True))

    def judge(self, cells, *, by_version=False):
        """Decide as an auditor who knows the truth. `by_version` is as `glossline approve` does."""
        decisions = [
            cell.decision("approve") if cell.value == RIGHT else cell.decision("correct", value=1)
            for cell in cells
        ]
        if by_version:
            decisions = [{**decision, "shown": None} for decision in decisions]
        return self._review(decisions)

    def fix(self, cells):
        """Correct (id, field) pairs as an editor who found them outside the audit queue."""
        return self._review(
            {"id": id, "field": field, "version": 1, "action": "correct", "value": RIGHT}
            for id, field in cells
        )

    def _review(self, decisions):
        outcomes = self.api.review("form", decisions)
        assert [outcome.error for outcome in outcomes if outcome.error] == []
        return outcomes

    def counts(self):
        total = self.api.quality("form").total
        return total.audited, total.right


def with_accuracy(accuracy, count=3000):
    """Forms of one value each, with this share right. Editors have fixed half of the others."""
    wrong = round(count * (1 - accuracy))
    return Forms(
        form(n, [WRONG if n < wrong else RIGHT], ["n0"] if n < wrong / 2 else [])
        for n in range(count)
    )


def simulated_audit(forms, seed):
    """The total of an unfinished audit of 100 values, during which editors fix wrong ones."""
    random = Random(seed)
    forms.restart(random.random())
    forms.api.audit("form", 100)
    wrong = [cell for cell in forms.queue() if cell.value == WRONG]
    forms.fix((cell.id, cell.field) for cell in wrong if random.random() < 0.5)
    queue = forms.queue()
    forms.judge(queue[: round(len(queue) * random.uniform(0.5, 1))])
    return forms.api.quality("form").total
