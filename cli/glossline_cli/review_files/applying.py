"""A reviewer's file as approvals and corrections, which the API checks like any others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from glossline.errors import Invalid
from glossline.review_replies import ReviewCell, ReviewOutcome
from glossline.text.values import loose_digest
from glossline_cli.api.target import Target
from glossline_cli.files import Line, ReadOptions
from glossline_cli.files.columns import Columns
from glossline_cli.options import Sheet
from glossline_cli.review_files import workbook, xliff
from glossline_cli.review_files.deciding import Decided, Reader
from glossline_cli.review_files.exporting import XLIFF
from glossline_cli.review_files.rows import Row

Outcome = Literal["approved", "unapproved", "corrected", "unchanged", "refused"]
Cells = dict[tuple[str, str, str], ReviewCell]

# API Gateway takes an address of 10,240 characters.
_IDS_IN_AN_ADDRESS = 4_000
_MOVED_VALUES = 3
_OUTCOMES: dict[str, Outcome] = {
    "approve": "approved",
    "unapprove": "unapproved",
    "correct": "corrected",
}
# The usual messages for these faults name options of the command, which the page does not have.
_WITHOUT_OPTIONS = {
    "bad_encoding": "is not UTF-8 text; save it as a workbook (.xlsx), or as CSV UTF-8",
    "which_sheet": "must have one visible sheet with the queue's columns; hide any other",
}


@dataclass
class Result:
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
    sheet: Sheet,
    *,
    editor: str | None = None,
    approve_unchanged: bool = False,
    dry_run: bool = False,
    uploaded: bool = False,
) -> list[Result]:
    """Apply every row that can be. Applying a file again changes nothing."""
    config = target.client.get_config()
    options = target.read_options(sheet, config)
    rows, results = _read(path, options, uploaded)
    _refuse_moved_values(path, rows)
    by_type = defaultdict(list)
    for row in rows:
        by_type[row.ref.type].append(row)
    for type_name, some in by_type.items():
        cells = _current_cells(target, type_name, some)
        reader = Reader(config.types[type_name], Columns(options), editor, approve_unchanged)
        by_via = defaultdict(list)
        for each in _decided(reader, some, cells):
            if isinstance(each, Result):
                results.append(each)
            else:
                by_via[each.via].append(each)
        for via, decided in by_via.items():
            decisions = [each.decision for each in decided]
            outcomes = target.client.review(
                type_name, decisions, editor=editor, via=via, dry_run=dry_run
            )
            results += map(_answered, decided, outcomes)
    return sorted(results, key=lambda result: result.line)


def _read(path: Path, options: ReadOptions, uploaded: bool) -> tuple[list[Row], list[Result]]:
    """The rows, and a refusal for each line that is none."""
    try:
        read = list(xliff.read(path) if _is_xliff(path) else workbook.read(path, options))
    except Invalid as error:
        if not uploaded:
            raise
        cause = _WITHOUT_OPTIONS.get(error.code)
        message = f"{path.name} {cause}." if cause else error.message.replace(str(path), path.name)
        raise Invalid(error.code, message) from None
    rows = [row for row in read if isinstance(row, Row)]
    refused = [Result(r.number, "refused", None, r.error) for r in read if isinstance(r, Line)]
    if not rows:
        cause = f"line {refused[0].line}: {refused[0].message}" if refused else "it has no values"
        raise Invalid("nothing_to_apply", f"{path.name} is not a reviewer's file: {cause}")
    return rows, refused


def _is_xliff(path: Path) -> bool:
    return path.suffix.lower() in (*XLIFF, ".xml", ".sdlxliff", ".mqxliff")


def _refuse_moved_values(path: Path, rows: Sequence[Row]) -> None:
    """Sorting one column alone would otherwise store each value as a correction of another."""
    edited = [row for row in rows if row.is_edited and row.text.strip()]
    exported = {row.ref.value for row in rows if row.is_edited}
    moved = [row for row in edited if loose_digest(row.text) in exported]
    if len(moved) >= _MOVED_VALUES and 2 * len(moved) > len(edited):
        raise Invalid(
            "moved_values",
            f"{path.name}: {len(moved)} values stand in another value's row, from line "
            f"{moved[0].line} on. Nothing was applied; sort and move only whole rows.",
        )


def _decided(reader: Reader, rows: Sequence[Row], cells: Cells) -> Iterator[Decided | Result]:
    """Each row's decision, or its result if it needs none or is refused."""
    texts = defaultdict(set)
    for row in rows:
        if row.is_edited or row.approved or reader.approve_unchanged:
            texts[row.ref.place].add(loose_digest(row.text))
    taken = set()
    for row in rows:
        place = row.ref.place
        # A row that is left alone has no say beside another that the reviewer has filled in.
        has_say = place not in texts or loose_digest(row.text) in texts[place]
        try:
            if has_say and len(texts.get(place, ())) > 1:
                raise ValueError("another row has a different value for this cell; keep one")
            decided = reader.decide(row, cells.get(place)) if has_say else None
        except ValueError as error:
            yield _result(row, "refused", str(error))
            continue
        if decided and place not in taken:
            taken.add(place)
            yield decided
        else:
            yield _result(row, "unchanged")


def _current_cells(target: Target, type_name: str, rows: Sequence[Row]) -> Cells:
    """The cells of the rows' records, by each `Ref.place` that may name them."""
    languages = {row.ref.language for row in rows}
    language = "*" if len(languages) > 1 else languages.pop() or None
    groups: list[list[str]] = [[]]
    length = 0
    for record_id in sorted({row.ref.id for row in rows}):
        if length > _IDS_IN_AN_ADDRESS:
            groups.append([])
            length = 0
        groups[-1].append(record_id)
        length += len(quote(f"{record_id!a}, "))
    cells = {}
    for ids in groups:
        for cell in target.client.review_cells(type_name, language, ids=ids):
            for name in filter(None, (cell.field, cell.shown.item)):
                cells[cell.id, name, cell.language or ""] = cell
    return cells


def _answered(decided: Decided, outcome: ReviewOutcome) -> Result:
    row = decided.row
    if outcome.error:
        return _result(row, "refused", outcome.error.message)
    result = _result(row, _OUTCOMES[decided.decision["action"]])
    result.warnings = [warning.message for warning in outcome.warnings]
    result.warnings += [f"The column {name[:40]!r} was not read." for name in row.unread]
    return result


def _result(row: Row, outcome: Outcome, message: str | None = None) -> Result:
    type_name, record_id, field_name, language, *_ = row.ref
    name = f"{type_name}/{record_id} {field_name} {language}".rstrip()
    return Result(row.line, outcome, name, message)
