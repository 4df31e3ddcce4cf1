"""Showing people records, failures and checks."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from glossline_cli.terminal import console

if TYPE_CHECKING:
    from glossline.contracts.events import Failure
    from glossline.contracts.record_replies import CellView, Provenance, Receipt, RecordView
    from glossline.contracts.replies import Check, Corrected
    from glossline.contracts.review_replies import PastValue, Progress, ReviewCell

_LONGEST = 160


def show_record(record: "Receipt", *, as_json: bool) -> None:
    """Print a record's status, cells and remarks. A mere Receipt has only the status line."""
    from glossline.contracts.record_replies import RecordView

    if as_json:
        console.emit(record.as_json())
        return
    console.show(f"{record.type}/{record.id}: {record.status}, version {record.version}")
    if isinstance(record, RecordView):
        rows = (
            (cell.field, cell.language, _shown(cell), _origin(cell.provenance))
            for cell in record.cells()
        )
        console.table(("field", "language", "value", "from"), rows)
        _show_remarks(record)


def show_corrected(record: "Corrected", *, as_json: bool) -> None:
    show_record(record, as_json=as_json)
    for warning in record.warnings:
        console.note(f"warning: {warning.code}: {warning.message}")


def describe_record(record: "RecordView") -> str:
    """A record's line in a list."""
    line = f"{record.status:<8} v{record.version:<4} {record.id}"
    doubted = ", ".join(cell_name(cell.field, cell.language) for cell in record.doubted_cells())
    return f"{line}  (doubted: {doubted})" if doubted else line


def show_cell(cell: "ReviewCell", *, as_json: bool) -> None:
    """A cell of the review queue, under its sources and above its reasons."""
    if as_json:
        console.emit(cell.as_json())
        return
    name = cell_name(cell.field, cell.language)
    console.show(f"{cell.state:<10} v{cell.version:<4} {cell.id} {name}")
    lines = [f"{field}: {_short(text)}" for field, text in cell.sources.items()]
    if cell.provenance:
        lines.append(f"{name}: {_short(cell.value)}")
    if cell.path and cell.path != cell.value:
        lines.append(f"which is: {cell.path}")
    if cell.candidate is not None:
        lines.append(f"refused: {_short(cell.candidate)}")
    lines += [f"{reason.code}: {reason.message}" for reason in cell.reasons]
    for line in filter(None, [*lines, cell.remedy]):
        console.show(f"    {line}")


def show_progress(progress: "Progress", *, as_json: bool) -> None:
    from glossline.contracts.review_replies import Counts

    if as_json:
        console.emit(progress.as_json())
        return
    rows = []
    for name, counts in {**progress.languages, "extracted": progress.extracted}.items():
        if counts:
            figures = [f"{count:,}" for _state, count in counts]
            rows.append([name, *figures])
    console.table(("", *Counts.model_fields), rows)
    if progress.cursor:
        console.show(f"These are only the first {progress.records:,} records by id: add --all.")


def _show_remarks(record: "RecordView") -> None:
    for field, language, _, provenance in record.cells():
        if provenance:
            _show_doubts_and_reason(cell_name(field, language), provenance)
    for aside in record.set_aside:
        name = cell_name(aside.field, aside.language)
        was = f"{_short(aside.source)}, which was {name}" if aside.source else name
        console.show(f"set aside: {aside.id}: {_short(aside.value)}, for {was}")
    for failure in record.failures:
        console.show(f"failed: {describe_failure(failure)}")
    for skip in record.skipped:
        console.show(f"skipped: {skip.task}: {skip.reason}")
    for wait in record.waiting:
        console.show(f"waiting: {wait.task}: {wait.message}")


def _show_doubts_and_reason(name: str, provenance: "Provenance") -> None:
    for doubt in provenance.doubts:
        console.show(f"doubted: {name}: {doubt.code}: {doubt.message}")
    if provenance.reason:
        reason = provenance.reason.removeprefix(f"{name}: ")
        if provenance.candidate is not None:
            reason += f" (the model said {_short(provenance.candidate)})"
        console.show(f"note: {name}: {reason}")


def show_history(values: Sequence["PastValue"], *, as_json: bool) -> None:
    for past in values:
        remarks = [past.at, past.by]
        if past.current:
            remarks.append("current")
        if past.stale:
            remarks.append("for another source")
        details = ", ".join(filter(None, remarks))
        text = past.value if isinstance(past.value, str) else json.dumps(past.value)
        console.result(past.as_json(), f"{past.change} ({details}): {text}", as_json=as_json)
    if not values:
        console.note("No editor has given this cell a value.")


def cell_name(field: str | None, language: str | None) -> str:
    return ".".join(filter(None, (field, language)))


def describe_failure(failure: "Failure") -> str:
    cell = cell_name(failure.field, failure.language)
    place = f"{failure.task} {cell}" if cell else failure.task
    return f"{place}: {failure.code}: {failure.message}"


def describe_check(check: "Check") -> str:
    return f"{'ok  ' if check.ok else 'MISS'} {check.name}: {check.detail}"


def show_reopened(records: int, *, as_json: bool) -> None:
    sentence = f"Reopened {console.counted(records, 'record')}."
    console.result({"records": records}, sentence, as_json=as_json)


def _shown(cell: "CellView") -> str:
    from glossline.text.rich_text import as_text

    return _short(as_text(cell.value) if cell.language and cell.value else cell.value)


def _short(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}… ({len(text):,} characters)"


def _origin(provenance: "Provenance | None") -> str:
    """Who gave a value, and how it stands: `editor (Ana), stale`."""
    if provenance is None:
        return "caller"
    author = provenance.model or provenance.by
    origin = f"{provenance.owner} ({author})" if author else provenance.owner
    if provenance.approved:
        origin += f", approved by {provenance.approved.by}"
    if provenance.stale:
        origin += ", stale"
    if provenance.doubts:
        origin += ", doubted"
    return origin
