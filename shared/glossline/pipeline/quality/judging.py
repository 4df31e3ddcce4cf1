"""Counting people's decisions about the values that were drawn.

Editors choose the bad values, and may fix a drawn one long before auditors come to it. If that
counted at once, an unfinished audit would hold all of the bad values and only some of the good.
So each field and language is counted in the order of its queue, which is random.

| The decision was made | It counts |
|---|---|
| In the audit queue | At once |
| Anywhere else, or before the draw | Once all values before it are decided or were skipped |

An audit is one entry, so a second decision replaces the first, and an undo makes it wait again.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple, Self

from glossline import limits
from glossline.pipeline.quality.values import (
    AuditedCell,
    audit_of,
    audited_cells,
    language_prefix,
    was_right,
)
from glossline.pipeline.services import Services
from glossline.ports.audits import Audit
from glossline.records.cells import Action, Slot
from glossline.records.record import Record
from glossline.records.review.reviewing import group_of

_RECORDS_AT_A_TIME = 10
_MOST_AUDITS_READ = 5 * limits.AUDIT_SAMPLE


class DecidedCell(NamedTuple):
    record: Record
    """As it is stored after the decision."""
    slot: Slot
    action: Action
    in_audit_queue: bool


class _Queue(NamedTuple):
    """The part of the audit queue that holds one field in one language."""

    field: str
    group: str

    @classmethod
    def of(cls, audit: Audit) -> Self:
        return cls(audit.field, group_of(audit.language))


def count_decisions(services: Services, type_name: str, decided: Sequence[DecidedCell]) -> None:
    """Store editors' verdicts in these cells' audits. Most cells have no audit: one read.

    A decision made outside the audit queue counts only when its turn in the queue comes.
    """
    cells = [(audit_of(each.record, each.slot), each) for each in decided]
    known = services.audits.find(type_name, [audit.place for audit, _ in cells if audit])
    changed: dict[str, Audit] = {}
    # For each queue that was decided in, the furthest place that an auditor came to.
    reached: dict[_Queue, str] = {}
    for audit, (record, slot, action, in_audit_queue) in cells:
        if audit is None or audit.place not in known:
            continue
        verdict = was_right(record.cells[slot])
        was_counted = known[audit.place].is_right is not None
        if verdict is None:
            # A release only makes way for a new value. It does not say that the old one was right.
            if was_counted and action is not Action.RELEASE:
                changed[audit.place] = audit
            continue
        if was_counted or in_audit_queue:
            changed[audit.place] = _judged(audit, verdict)
        queue = _Queue.of(audit)
        reached.setdefault(queue, "")
        if in_audit_queue:
            reached[queue] = max(reached[queue], audit.place)
    if changed:
        services.audits.put(type_name, changed.values())
    for queue, place in reached.items():
        head = _head_of(services, type_name, queue, place)
        services.audits.put(type_name, head.judged)
        services.audits.discard(type_name, head.gone)


def count_finished(services: Services, type_name: str) -> None:
    """Store the verdicts of each audit queue in which no value is left undecided.

    Otherwise a decision triggers this, but none will come: their values are gone or decided.
    """
    waiting = islice(services.audits.waiting(type_name), _MOST_AUDITS_READ)

    def count(queue: _Queue) -> None:
        head = _head_of(services, type_name, queue)
        if head.is_whole_queue:
            services.audits.put(type_name, head.judged)
        services.audits.discard(type_name, head.gone)

    services.runtime.map(count, sorted(set(map(_Queue.of, waiting))))


class _Head(NamedTuple):
    judged: list[Audit]
    gone: list[str]
    """The places of values that have gone. They never count, whether they were decided or not."""
    is_whole_queue: bool


def _head_of(services: Services, type_name: str, queue: _Queue, reached: str = "") -> _Head:
    """Read the queue up to its first undecided value, and sort its audits into judged and gone.

    `reached` is the furthest place that an auditor came to. Undecided values up to there were
    skipped on purpose, so the reading goes on past them.
    """
    waiting = partial(_waiting_in, services, type_name, queue)
    cells = partial(audited_cells, services, type_name, at_a_time=_RECORDS_AT_A_TIME)

    @cache
    def leftovers(config: str | None) -> frozenset[str]:
        return _leftovers(cells(audit for audit in waiting() if audit.config == config))

    judged: list[Audit] = []
    gone: set[str] = set()
    for audit, record, slot in cells(waiting()):
        verdict = was_right(record.cells[slot]) if slot else None
        if slot and verdict is None:
            if audit.place > reached:
                return _Head(judged, sorted(gone), is_whole_queue=False)
        elif verdict is None or leftovers(audit.config):
            gone |= {audit.place, *leftovers(audit.config)}
        else:
            judged.append(_judged(audit, verdict))
    return _Head(judged, sorted(gone), is_whole_queue=True)


def _waiting_in(services: Services, type_name: str, queue: _Queue) -> Iterator[Audit]:
    waiting = services.audits.waiting(type_name, language_prefix(queue.group))
    return (audit for audit in islice(waiting, _MOST_AUDITS_READ) if audit.field == queue.field)


def _leftovers(of_one_configuration: Iterable[AuditedCell]) -> frozenset[str]:
    """The queue positions of these audits if `reprocess` has skewed them, and otherwise none.

    `reprocess` replaces undecided values but keeps corrected ones, so counting what is left would
    show the old configuration as always wrong. That has happened if no value is undecided, and one
    of the cells now has a value from another configuration.
    """
    places, is_redone = set(), False
    for audit, record, slot in of_one_configuration:
        if slot and was_right(record.cells[slot]) is None:
            return frozenset()
        places.add(audit.place)
        successor = record.find(audit.cell or "", audit.language)
        value = record.cells[successor].machine if successor else None
        if value and value.notes.get("config") != audit.config:
            is_redone = True
    return frozenset(places if is_redone else ())


def _judged(audit: Audit, is_right: bool) -> Audit:
    """The audit with its verdict. It names no record any more, so a delete can leave it."""
    return audit._replace(is_right=is_right, id=None, cell=None)
