"""Random histories of one record, made with the pure functions alone."""

from hypothesis import strategies as st

from glossline.contracts.events import RecordSubmitted
from glossline.errors import Conflict, Finding, Invalid, NotFound, Retry
from glossline.local.configuration import checked
from glossline.records import reopening, work
from glossline.records.cells import Blocker, Owner, Task, Value
from glossline.records.record import Key, Lease, Record
from glossline.records.review import deciding, history
from glossline.records.saves import erasing, saving
from glossline.records.settling import settle
from glossline.records.timing import Timing
from tests.support.notes import DOUBT
from tests.support.stack import SETTINGS

KIND = checked(SETTINGS).types["job"]
KEY = Key("job", "1")

_TEXT = st.sampled_from(["Baker", "Cook", "", None, "model 1", "model 2"])
_TITLE = _TEXT | st.dictionaries(st.sampled_from(["en", "de", "pl", "it"]), _TEXT)
_FIELDS = st.fixed_dictionaries(
    {},
    optional={
        "title": _TITLE,
        "description": _TEXT,
        "seniority": _TEXT,
        "extra": st.sampled_from([0.1, 10**40, {"": []}, "x" * 40_000, None]),
    },
)
_CELL = st.sampled_from([("title", "de"), ("title", "pl"), ("seniority", None)])
SAVES = st.tuples(st.just("save"), _FIELDS, st.booleans())
DECISIONS = st.one_of(
    st.tuples(st.just("correct"), _CELL, st.sampled_from(["edited", "y" * 20_000, None])),
    st.tuples(st.sampled_from(["release", "approve", "unapprove"]), _CELL),
)
STEPS = st.lists(
    st.one_of(
        SAVES,
        st.tuples(
            st.just("answer"), st.sampled_from(Task), st.sampled_from(["model 1", "model 2"])
        ),
        st.tuples(st.just("park"), st.sampled_from(Task)),
        st.tuples(st.just("stumble"), st.sampled_from(Task)),
        DECISIONS,
        st.tuples(st.sampled_from(["approve", "undo"]), _CELL),
        st.sampled_from([("retry",), ("reprocess",), ("delete",)]),
    ),
    min_size=3,
    max_size=14,
)


def edit(record, step, now):
    match step:
        case "save", fields, forced:
            save = RecordSubmitted(**KEY._asdict(), fields=fields)
            merged = saving.merge(record, save, KIND, "en")
            return saving.force(merged, KIND, str(now), now) if forced else merged
        case ("delete",):
            return erasing.erase(record, None, now)
        case "answer" | "park" | "stumble", task, *_ if record.open_cells(task):
            return _work(record, step, now)
        case "correct" | "release" | "approve" | "unapprove" as action, cell, *value:
            slot, signature = deciding.cell_meant(record, *cell), history.Signature("desk", now)
            return getattr(deciding, action)(record, slot, *value, record.version, signature)
        case "undo", cell:
            slot = deciding.cell_meant(record, *cell)
            last = history.last_change(record.cells[slot])
            return deciding.undo(record, slot, last.number if last else 0, "desk")
        case ("retry",) if record.exists:
            return reopening.retry(record, KIND, lambda stop: True)
        case ("reprocess",) if record.exists:
            return reopening.reprocess(record, KIND, reopening.Selection(), now)
    return record


def _work(record, step, now):
    kind, task, *text = step
    if kind == "stumble":
        claimed = work.claim(record, task, Lease("token", now + 0.5), now)
        return work.set_back(claimed, task, Retry("timeout", "slow"), now, {"k": [{}, "complete"]})
    stop = Blocker(
        task, "invalid_answer", "no", findings=(Finding("a", "b"),), candidate="c", model="m"
    )
    notes = {"doubts": [DOUBT]} if text == ["model 2"] else {"reason": "r"}
    outcome = Value(text[0], Owner.MODEL, author="m", notes=notes) if text else stop
    return work.accept(
        record, {s: work.Result(t, outcome) for s, t in record.open_cells(task).items()}, KIND
    )


def play(steps):
    """Each step, with the record before and after it."""
    record = Record(KEY)
    for now, step in enumerate(steps, 1):
        try:
            edited = edit(record, step, float(now))
        except (Conflict, Invalid, NotFound):
            continue
        after = record if edited == record else settle(record, edited, float(now), Timing())
        yield step, record, after
        record = after
