"""A reviewer's file as approvals and corrections, which the API checks like any others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from glossline.contracts.review_replies import ReviewCell, ReviewOutcome
from glossline.errors import Invalid, TooLarge
from glossline.text.values import loose_digest
from glossline_cli.api.target import Target
from glossline_cli.files import Line, ReadOptions
from glossline_cli.files.columns import Columns
from glossline_cli.review.files import workbook, xliff
from glossline_cli.review.files.deciding import Decided, Decider
from glossline_cli.review.files.exporting import XLIFF
from glossline_cli.review.files.rows import ReturnedRow

if TYPE_CHECKING:
    from glossline_cli.options import Sheet

Outcome = Literal["approved", "unapproved", "corrected", "unchanged", "refused"]
Cells = dict[tuple[str, str, str], ReviewCell]
"""By record id, field or list item, and language ("" for an extracted field)."""

_ALL_LANGUAGES = "*"
_FEWEST_MOVED_TO_REFUSE = 3
_OUTCOMES: dict[str, Outcome] = {
    "approve": "approved",
    "unapprove": "unapproved",
    "correct": "corrected",
}
_NOT_ITS_REF = (
    "its id, field or language is not the one in its ref; "
    "leave those as they are, and sort only whole rows, with ref"
)
# The usual messages for these faults name options of the command, which the page does not have.
_WITHOUT_OPTIONS = {
    "bad_encoding": "is not UTF-8 text; save it as a workbook (.xlsx), or as CSV UTF-8",
    "which_sheet": "must have one visible sheet with the queue's columns; hide any other",
}


@dataclass
class RowResult:
    """What became of one row."""

    line: int
    outcome: Outcome
    cell: str | None = None
    """Such as `job/42 title de`."""
    message: str | None = None
    """Why it was refused."""
    warnings: list[str] = field(default_factory=list)


def apply_file(
    target: Target,
    path: Path,
    sheet: "Sheet | None" = None,
    *,
    editor: str | None = None,
    approve_unchanged: bool = False,
    dry_run: bool = False,
    uploaded: bool = False,
    most_rows: int | None = None,
) -> list[RowResult]:
    """Apply every row that can be. Applying a file again changes nothing.

    For a file `uploaded` to the review page, errors name no option and no temporary path.
    """
    config = target.client.get_config()
    options = target.read_options(sheet, config)
    rows, results = _read(path, options, uploaded, most_rows)
    _refuse_moved_values(path, rows)
    ids_in_file = {row.ref.id for row in rows}
    by_type = defaultdict(list)
    for row in rows:
        if row.labels.contradict(row.ref, ids_in_file):
            results.append(_result(row, "refused", _NOT_ITS_REF))
        else:
            by_type[row.ref.type].append(row)
    for type_name, rows_of_type in by_type.items():
        cells = _current_cells(target, type_name, rows_of_type)
        decider = Decider(config.types[type_name], Columns(options), editor, approve_unchanged)
        by_via = defaultdict(list)  # A request carries one `via`: the file's tag in the history.
        for verdict in _decided(decider, rows_of_type, cells):
            if isinstance(verdict, RowResult):
                results.append(verdict)
            else:
                by_via[verdict.via].append(verdict)
        for via, decided in by_via.items():
            decisions = [verdict.decision for verdict in decided]
            outcomes = target.client.review(
                type_name, decisions, editor=editor, via=via, dry_run=dry_run
            )
            results += map(_answered, decided, outcomes)
    return sorted(results, key=lambda result: result.line)


def _read(
    path: Path, options: ReadOptions, uploaded: bool, most_rows: int | None
) -> tuple[list[ReturnedRow], list[RowResult]]:
    """The rows, and a refusal for each line that cannot be read as one."""
    try:
        in_file = xliff.read(path) if _is_xliff(path) else workbook.read(path, options)
        lines = list(islice(in_file, most_rows + 1) if most_rows else in_file)
    except Invalid as error:
        if not uploaded:
            raise
        cause = _WITHOUT_OPTIONS.get(error.code)
        message = f"{path.name} {cause}." if cause else error.message.replace(str(path), path.name)
        raise Invalid(error.code, message) from None
    if most_rows and len(lines) > most_rows:
        remedy = "split it, or have it applied with `glossline apply-review`"
        raise TooLarge("too_large", f"{path.name} has over {most_rows:,} values: {remedy}")
    rows = [row for row in lines if isinstance(row, ReturnedRow)]
    unreadable = [line for line in lines if isinstance(line, Line)]
    refused = [RowResult(line.number, "refused", None, line.error) for line in unreadable]
    if not rows:
        cause = f"line {refused[0].line}: {refused[0].message}" if refused else "it has no values"
        raise Invalid("nothing_to_apply", f"{path.name} is not a reviewer's file: {cause}")
    return rows, refused


def _is_xliff(path: Path) -> bool:
    return path.suffix.lower() in (*XLIFF, ".xml", ".sdlxliff", ".mqxliff")


def _refuse_moved_values(path: Path, rows: Sequence[ReturnedRow]) -> None:
    """Refuse a file in which most edits are other rows' values, as after sorting one column."""
    edited = [row for row in rows if row.is_edited and row.text.strip()]
    replaced_digests = {row.ref.value for row in rows if row.is_edited}
    moved = [row for row in edited if loose_digest(row.text) in replaced_digests]
    if len(moved) >= _FEWEST_MOVED_TO_REFUSE and 2 * len(moved) > len(edited):
        raise Invalid(
            "moved_values",
            f"{path.name}: {len(moved)} values stand in another value's row, from line "
            f"{moved[0].line} on. Nothing was applied; sort and move only whole rows.",
        )


def _decided(
    decider: Decider, rows: Sequence[ReturnedRow], cells: Cells
) -> Iterator[Decided | RowResult]:
    """Each row's decision, or its result if it needs none or is refused."""
    # A cell may have several rows. These are the texts of those that ask for something.
    texts_by_cell = defaultdict(set)
    for row in rows:
        if row.is_edited or row.approved or decider.approve_unchanged:
            texts_by_cell[row.ref.cell_key].add(loose_digest(row.text))
    decided_cells = set()
    for row in rows:
        key = row.ref.cell_key
        texts = texts_by_cell[key]
        if texts and loose_digest(row.text) not in texts:
            # This row was left alone, and another row of its cell was filled in.
            yield _result(row, "unchanged")
            continue
        try:
            if len(texts) > 1:
                raise ValueError("another row has a different value for this cell; keep one")
            decided = decider.decide(row, cells.get(key))
        except ValueError as error:
            yield _result(row, "refused", str(error))
            continue
        if decided and key not in decided_cells:
            decided_cells.add(key)
            yield decided
        else:
            yield _result(row, "unchanged")


def _current_cells(target: Target, type_name: str, rows: Sequence[ReturnedRow]) -> Cells:
    """Fetch the cells of the rows' records, by (record id, field or list item, language)."""
    languages = {row.ref.language for row in rows}
    language = _ALL_LANGUAGES if len(languages) > 1 else languages.pop()
    is_audit = all(row.ref.is_audit for row in rows)
    cells = {}
    ids = {row.ref.id for row in rows}
    for cell in target.client.review_cells(type_name, language or None, ids=ids, audit=is_audit):
        for name in filter(None, (cell.field, cell.shown.item)):
            cells[cell.id, name, cell.language or ""] = cell
    return cells


def _answered(decided: Decided, outcome: ReviewOutcome) -> RowResult:
    """A row's result, from the API's answer to its decision."""
    row = decided.row
    if outcome.error:
        return _result(row, "refused", outcome.error.message)
    result = _result(row, _OUTCOMES[decided.decision["action"]])
    result.warnings = [warning.message for warning in outcome.warnings]
    result.warnings += [f"The column {name[:40]!r} was not read." for name in row.unread]
    return result


def _result(row: ReturnedRow, outcome: Outcome, message: str | None = None) -> RowResult:
    ref = row.ref
    name = f"{ref.type}/{ref.id} {ref.field} {ref.language}".rstrip()
    return RowResult(row.line, outcome, name, message)
