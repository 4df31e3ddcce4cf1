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

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from glossline import limits
from glossline.pipeline.quality.values import audit_of, cells_of, language_prefix, verdict_on
from glossline.pipeline.services import Services
from glossline.ports.audits import Audit
from glossline.records.cells import Action, Slot
from glossline.records.record import Record
from glossline.records.review.reviewing import group_of
from glossline.text.lookups import batches

_RECORDS_AT_A_TIME = 10
_MOST_AUDITS_READ = 5 * limits.AUDIT_SAMPLE


class DecidedCell(NamedTuple):
    record: Record
    """As it is stored after the decision."""
    slot: Slot
    action: Action
    in_audit_queue: bool


def count_decisions(services: Services, type_name: str, decided: Sequence[DecidedCell]) -> None:
    """Bring the audits of these cells up to date. Most cells have none, and cost one read."""
    cells = [(audit_of(each.record, each.slot), each) for each in decided]
    known = services.audits.find(type_name, [audit.place for audit, _ in cells if audit])
    changed: dict[str, Audit] = {}
    # For each field and language that was decided in, an audit of it, and how far auditors came.
    lines: dict[tuple[str, str], Audit] = {}
    reached: dict[tuple[str, str], str] = {}
    for audit, (record, slot, action, in_audit_queue) in cells:
        if audit is None or audit.place not in known:
            continue
        verdict = verdict_on(record.cells[slot])
        was_counted = known[audit.place].is_right is not None
        if verdict is None:
            # A release only makes way for a new value. It does not say that the old one was right.
            if was_counted and action is not Action.RELEASE:
                changed[audit.place] = audit
            continue
        if was_counted or in_audit_queue:
            changed[audit.place] = _judged(audit, verdict)
        line = audit.field, group_of(audit.language)
        lines[line] = audit
        if in_audit_queue:
            reached[line] = max(reached.get(line, ""), audit.place)
    if changed:
        services.audits.put(type_name, changed.values())
    for line, audit in lines.items():
        head = _head_of_queue(services, type_name, audit, reached.get(line, ""))
        services.audits.put(type_name, head.judged)
        services.audits.discard(type_name, head.gone)


def count_finished(services: Services, type_name: str) -> None:
    """Count the fields and languages that have nothing left for an auditor to decide.

    No decision will come to count them: their last values have gone, or were decided before.
    """
    waiting = islice(services.audits.waiting(type_name), _MOST_AUDITS_READ)
    lines = {(audit.field, group_of(audit.language)): audit for audit in waiting}

    def count(like: Audit) -> None:
        head = _head_of_queue(services, type_name, like)
        if head.is_whole_queue:
            services.audits.put(type_name, head.judged)
        services.audits.discard(type_name, head.gone)

    services.runtime.map(count, list(lines.values()))


class _Head(NamedTuple):
    judged: list[Audit]
    gone: list[str]
    """The places of values that have gone. They never count, whether they were decided or not."""
    is_whole_queue: bool


def _head_of_queue(services: Services, type_name: str, like: Audit, reached: str = "") -> _Head:
    """The waiting audits before the first undecided one, in the field and language of `like`.

    An undecided value is passed over if an auditor has skipped it, and `reached` a later place.
    """
    waiting = services.audits.waiting(type_name, language_prefix(group_of(like.language)))
    in_line = (audit for audit in islice(waiting, _MOST_AUDITS_READ) if audit.field == like.field)
    cells = (
        cell
        for audits in batches(in_line, _RECORDS_AT_A_TIME)
        for cell in cells_of(services, type_name, audits)
    )
    judged, gone = [], []
    for audit, record, slot in cells:
        if slot is None:
            gone.append(audit.place)
        elif (verdict := verdict_on(record.cells[slot])) is not None:
            judged.append(_judged(audit, verdict))
        elif audit.place > reached:
            return _Head(judged, gone, is_whole_queue=False)
    return _Head(judged, gone, is_whole_queue=True)


def _judged(audit: Audit, is_right: bool) -> Audit:
    """The audit with its verdict. It names no record any more, so a delete can leave it."""
    return audit._replace(is_right=is_right, id=None, cell=None)
