"""A record as plain JSON: the stored format. Every key is named here, so no rename can change it.

A key whose value is empty, zero or false is left out. docs/architecture.md lists the formats.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from glossline.errors import Finding, NewerFormat
from glossline.records.cells import (
    Action,
    Approval,
    Blocker,
    Cell,
    Earlier,
    HistoryEntry,
    Owner,
    Slot,
    Task,
    Value,
)
from glossline.records.echoes import echo_digest
from glossline.records.leaves import Leaf, RemovedLeaf
from glossline.records.record import Detection, Key, Lane, Lease, Position, Record, Setback, Work
from glossline.text.values import loose_digest

FORMAT = 4

GONE: Any = object()
"""Stands for a large value that a later version has already replaced and deleted."""

Stored = dict[str, Any]

VALUE_KEYS = ("editor", "caller", "model", "rule", "set_aside")
"""The keys of a stored cell that hold a value."""


def to_stored(record: Record) -> Stored:
    blockers: dict[Blocker, int] = {}
    cells = [[*slot, _write_cell(cell, blockers)] for slot, cell in record.cells.items()]
    nullable = {"source_version": record.source_version, "languages": record.languages}
    return {
        "format": FORMAT,
        "type": record.key.type,
        "id": record.key.id,
        "version": record.version,
        "lane": record.lane.value,
        **{key: value for key, value in nullable.items() if value is not None},
        **_present(
            repeats=record.repeats,
            service=record.service,
            base_language=record.base_language,
            detection=list(record.detection or ()),
            context=record.context,
            glossary=record.glossary,
            do_not_translate=record.do_not_translate,
            written_at=record.written_at,
            files=record.files,
            backfill=record.backfill,
            forces=record.forces,
            deleted=record.deleted,
            erased_in=record.erased_in,
            erased_at=record.erased_at,
            cleanup_at=record.cleanup_at,
            correlation_id=record.correlation_id,
            arrived_at=record.arrived_at,
            unversioned_at=record.unversioned_at,
            partials={part: list(position) for part, position in record.partials.items()},
            saved_at=record.saved_at,
            updated_at=record.updated_at,
            cells=cells,
            leaves=_write_leaves(record),
            translated=list(record.translated_values),
            stops=[_write_blocker(blocker) for blocker in blockers],
            work={task.value: _write_work(work) for task, work in record.work.items()},
        ),
    }


def from_stored(stored: Mapping[str, Any]) -> Record:
    """Read a record of this format or an older one."""
    check_format(stored["format"])
    get = stored.get
    blockers = [_read_blocker(blocker) for blocker in get("stops", ())]
    cells = {Slot(f, tag): _read_cell(cell, blockers) for f, tag, cell in get("cells", ())}
    leaves, removed_leaves = _read_leaves(get("leaves", {}), cells)
    record = Record(
        Key(stored["type"], stored["id"]),
        version=stored["version"],
        repeats=get("repeats", 0),
        service=get("service"),
        source_version=get("source_version"),
        base_language=get("base_language", ""),
        languages=tuple(stored["languages"]) if "languages" in stored else None,
        detection=Detection(*stored["detection"]) if "detection" in stored else None,
        context=get("context", {}),
        glossary=get("glossary", {}),
        do_not_translate=tuple(get("do_not_translate", ())),
        written_at=get("written_at"),
        files=tuple(get("files", ())),
        cells=cells,
        leaves=leaves,
        removed_leaves=removed_leaves,
        translated_values={field: cells[Slot(field)].shown for field in get("translated", ())},
        work={Task(task): _read_work(work) for task, work in get("work", {}).items()},
        lane=Lane(stored["lane"]),
        backfill=get("backfill"),
        forces=tuple(get("forces", ())),
        deleted=get("deleted", False),
        erased_in=get("erased_in", 0),
        erased_at=get("erased_at", 0),
        cleanup_at=get("cleanup_at", 0),
        correlation_id=get("correlation_id"),
        arrived_at=get("arrived_at", 0),
        unversioned_at=get("unversioned_at", 0),
        partials={part: Position(*position) for part, position in get("partials", {}).items()},
        saved_at=get("saved_at", 0),
        updated_at=get("updated_at", 0),
    )
    return _from_format_1(record, get("cells", ())) if stored["format"] == 1 else record


def check_format(number: int) -> None:
    """Raise NewerFormat for a newer record: rewriting it would drop what this code cannot read."""
    if number > FORMAT:
        message = f"a record is in format {number}: deploy a newer Glossline"
        raise NewerFormat("newer_format", message)


def _present(**values: Any) -> Stored:
    return {key: value for key, value in values.items() if value}


def _write_cell(cell: Cell, blockers: dict[Blocker, int]) -> Stored:
    """The cell as stored. Its blocker is added to `blockers`, and only its number is stored."""
    pairs = (
        ("task", str(cell.task or "")),
        ("forced", cell.forced),
        ("input", cell.input),
        ("wanted", cell.wanted),
        ("named", cell.named),
        ("reopened_at", cell.reopened_at),
        ("version", cell.version),
        ("announced_in", cell.announced_in),
        ("saved", cell.saved),
        ("sent", " ".join(cell.sent)),
        ("awaited", cell.awaited),
        ("may_be_rewritten", cell.may_be_rewritten),
        ("history", [_write_history_entry(entry) for entry in cell.history]),
    )
    entry: Stored = {key: value for key, value in pairs if value}
    for value in (cell.editor, cell.caller, cell.machine):
        if value:
            entry[str(value.owner)] = _write_value(value)
    if cell.set_aside:
        entry["set_aside"] = _write_value(cell.set_aside)
    if approval := cell.approved:
        entry["approved"] = [approval.by, approval.at]
    if cell.blocker:
        entry["stop"] = blockers.setdefault(cell.blocker, len(blockers))
    return entry


def _read_cell(entry: Stored, blockers: list[Blocker]) -> Cell:
    get = entry.get
    cell = Cell(
        task=Task(entry["task"]) if "task" in entry else None,
        editor=_read_value(get("editor"), Owner.EDITOR),
        caller=_read_value(get("caller"), Owner.CALLER),
        machine=_read_value(get("model"), Owner.MODEL) or _read_value(get("rule"), Owner.RULE),
        set_aside=_read_value(get("set_aside"), Owner.EDITOR),
        forced=get("forced", False),
        input=get("input", ""),
        wanted=get("wanted", False),
        named=get("named", False),
        reopened_at=get("reopened_at"),
        blocker=blockers[entry["stop"]] if "stop" in entry else None,
        version=get("version", 0),
        announced_in=get("announced_in", 0),
        saved=get("saved"),
        sent=tuple(get("sent", "").split()),
        awaited=get("awaited", 0),
        may_be_rewritten=get("may_be_rewritten", False),
        history=tuple(map(_read_history_entry, get("history", ()))),
    )
    if "approved" in entry and cell.held:
        by, at = entry["approved"]
        return cell._replace(approval=Approval(by, at, cell.held, cell.input))
    return cell


def _write_value(value: Value) -> Stored:
    return {
        "data": value.data,
        **_present(input=value.input, author=value.author, notes=value.notes),
    }


def _read_value(entry: Stored | None, owner: Owner) -> Value | None:
    if entry is None:
        return None
    get = entry.get
    return Value(entry["data"], owner, get("input", ""), get("author"), get("notes", {}))


def _write_history_entry(entry: HistoryEntry) -> Stored:
    stored = {
        "number": entry.number,
        "action": entry.action.value,
        **_present(by=entry.by, at=entry.at, via=entry.via, input=entry.input, undone=entry.undone),
    }
    if entry.action is Action.CORRECT:
        stored["data"] = entry.data
    if earlier := entry.earlier:
        stored["earlier"] = {
            "correction": earlier.correction,
            "beneath": earlier.beneath,
            **_present(
                approved=earlier.approval, forced=earlier.forced, reopened_at=earlier.reopened_at
            ),
        }
    return stored


def _read_history_entry(stored: Stored) -> HistoryEntry:
    get = stored.get
    return HistoryEntry(
        stored["number"],
        Action(stored["action"]),
        by=get("by"),
        at=get("at"),
        via=get("via"),
        input=get("input", ""),
        data=get("data"),
        earlier=_read_earlier(stored["earlier"]) if "earlier" in stored else None,
        undone=get("undone", False),
    )


def _read_earlier(stored: Stored) -> Earlier:
    approved = stored.get("approved")
    return Earlier(
        stored["correction"],
        stored["beneath"],
        approval=(approved[0], approved[1]) if approved else None,
        forced=stored.get("forced", False),
        reopened_at=stored.get("reopened_at"),
    )


def _write_leaves(record: Record) -> Stored:
    stored = {field: _write_leaf(leaf) for field, leaf in record.leaves.items()}
    for field, removed in record.removed_leaves.items():
        stored[field] = {
            **_write_leaf(removed.leaf),
            "removed": True,
            "last_source": removed.source,
            **_present(members=removed.members, had_twins=removed.had_twins),
        }
    return stored


def _write_leaf(leaf: Leaf) -> Stored:
    return _present(
        route=leaf.route, language=leaf.language, key=leaf.key, occurrence=leaf.occurrence
    )


def _read_leaves(
    stored: Stored, cells: Mapping[Slot, Cell]
) -> tuple[dict[str, Leaf], dict[str, RemovedLeaf]]:
    """The current leaves, and those removed leaves that still have an editor's correction.

    Formats 2 and 3 also stored removed leaves without one. Those are dropped.
    """
    corrected = {slot.field for slot, cell in cells.items() if cell.set_aside}
    leaves, removed = {}, {}
    for field, entry in stored.items():
        get = entry.get
        leaf = Leaf(entry["route"], entry["language"], get("key"), get("occurrence", 0))
        if not get("removed"):
            leaves[field] = leaf
        elif field in corrected:
            had_twins = get("had_twins", leaf.occurrence > 0)
            removed[field] = RemovedLeaf(leaf, get("last_source"), get("members", ""), had_twins)
    return leaves, removed


def _write_blocker(blocker: Blocker) -> Stored:
    return {
        "task": blocker.task.value,
        "code": blocker.code,
        "message": blocker.message,
        **_present(
            retryable=blocker.retryable,
            skipped=blocker.skipped,
            field=blocker.field,
            language=blocker.language,
            findings=[write_finding(finding) for finding in blocker.findings],
            model=blocker.model,
        ),
        "candidate": blocker.candidate,
    }


def _read_blocker(entry: Stored) -> Blocker:
    get = entry.get
    return Blocker(
        Task(entry["task"]),
        entry["code"],
        entry["message"],
        retryable=get("retryable", False),
        skipped=get("skipped", False),
        field=get("field"),
        language=get("language"),
        findings=tuple(map(read_finding, get("findings", ()))),
        candidate=get("candidate"),
        model=get("model"),
    )


def write_finding(finding: Finding) -> Stored:
    return {"code": finding.code, "message": finding.message, "field": finding.field}


def read_finding(entry: Mapping[str, Any]) -> Finding:
    return Finding(entry["code"], entry["message"], entry["field"])


def _write_work(work: Work) -> Stored:
    lease, setback = work.lease, work.setback
    return _present(
        since=work.since,
        due_at=work.due_at,
        not_before=work.not_before,
        attempts=work.attempts,
        timeouts=work.timeouts,
        lease=[lease.token, lease.until] if lease else None,
        alone=work.alone,
        setback=[setback.kind, setback.code, setback.message] if setback else None,
        drafts=work.drafts,
    )


def _read_work(entry: Stored) -> Work:
    get = entry.get
    return Work(
        since=get("since", 0),
        due_at=get("due_at", 0),
        not_before=get("not_before", 0),
        attempts=get("attempts", 0),
        timeouts=get("timeouts", 0),
        lease=Lease(*entry["lease"]) if get("lease") else None,
        alone=get("alone", False),
        setback=Setback(*entry["setback"]) if get("setback") else None,
        drafts=get("drafts", {}),
    )


def _from_format_1(record: Record, entries: list[list[Any]]) -> Record:
    """Upgrade a format 1 record: fill in `saved`, `sent`, `awaited` and `unversioned_at`."""
    cells = {}
    for (slot, cell), (*_, entry) in zip(record.cells.items(), entries, strict=True):
        if not cell.task:
            continue
        values = [value.data for value in (cell.machine, cell.editor) if value]
        # Format 1 kept each value's loose digest, where an echo digest is kept now.
        echo_by_loose = {loose_digest(v): echo_digest(v) for v in values if v not in (None, GONE)}
        awaited = dict.fromkeys(echo_by_loose.get(old, old) for old in entry.get("unechoed", ()))
        caller_digest = None
        if cell.caller and cell.caller.data is not GONE:
            caller_digest = loose_digest(cell.caller.data)
        saved = cell.saved
        if saved and saved != caller_digest:
            saved = echo_by_loose.get(saved, saved)
        # What is neither awaited nor the caller's must have been announced, and echoed since.
        known_digests = dict.fromkeys(filter(None, (saved, *echo_by_loose.values())))
        echoed = [each for each in known_digests if each != caller_digest and each not in awaited]
        cells[slot] = cell._replace(saved=saved, sent=(*echoed, *awaited), awaited=len(awaited))
    unversioned_at = record.arrived_at if record.source_version is None else 0
    return replace(record.with_cells(cells), unversioned_at=unversioned_at)
