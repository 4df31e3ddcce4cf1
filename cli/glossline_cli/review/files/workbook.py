"""The queue as a workbook. It is read back from that, or from the CSV that it was saved as."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from glossline.contracts.replies import TypeSummary
from glossline.contracts.review_replies import ReviewCell
from glossline.extraction.document import readable
from glossline.local.sheets.cells import RIGHT_TO_LEFT, guard, text_of
from glossline.text.languages import is_rtl
from glossline_cli.files import Line, ReadOptions
from glossline_cli.files.read import read_rows
from glossline_cli.files.sheets import fold
from glossline_cli.files.workbook_writer import MAX_CELL, length_of, write_workbook
from glossline_cli.review.files.rows import (
    Labels,
    Ref,
    ReturnedRow,
    cell_text,
    list_control,
    new_export_id,
    notes,
)

_TITLE = "Correct a value in its place, or put x under approve if it is right. Leave ref as it is."
_WIDTHS = {
    "id": 14,
    "field": 14,
    "language": 10,
    "source": 55,
    "value": 55,
    "approve": 10,
    "notes": 45,
    "state": 12,
    "ref": 12,
}
_YES = {"x", "yes", "y", "ok", "true", "1", "approve", "approved", "✓", "✔"}
_NO = {"", "no", "n", "false", "0"}


def fits(cell: ReviewCell) -> bool:
    return length_of(cell_text(cell.value)) <= MAX_CELL


def write(
    type_name: str, cells: Iterable[ReviewCell], out: IO[bytes], summary: TypeSummary | None = None
) -> None:
    export = new_export_id()
    rows = (_exported(type_name, cell, export, summary) for cell in cells)
    write_workbook(list(_WIDTHS), rows, out, title=_TITLE, widths=_WIDTHS)


def _exported(
    type_name: str, cell: ReviewCell, export: str, summary: TypeSummary | None
) -> dict[str, Any]:
    """A cell as its row of the workbook, by column."""
    sources = [cell_text(source) for source in cell.sources.values()]
    remarks = notes(cell)
    if summary and not cell.language:
        sources = [
            _without_tags(text) if summary.formats.get(name) == "html" else text
            for name, text in zip(cell.sources, sources, strict=True)
        ]
        if choices := summary.choices.get(cell.field):
            remarks.append(f"Choose from: {', '.join(map(cell_text, choices))}")
    if lines := list_control(cell, summary):
        remarks.append("One item on each line.")
    texts = {
        "type": type_name,
        "id": cell.id,
        "field": cell.field,
        "language": cell.language or "",
        "source": _shortened("\n\n".join(sources)),
        "value": cell_text(cell.value, lines),
        "approve": "x" if cell.state == "approved" else "",
        "notes": _shortened("\n".join(remarks)),
        "state": cell.state,
        "ref": str(Ref.of(type_name, cell, export, lines)),
    }
    languages = {"source": cell.base_language, "value": cell.language}
    leftwards = [name for name, tag in languages.items() if tag and is_rtl(tag)]
    return {name: guard(text) for name, text in texts.items()} | {RIGHT_TO_LEFT: leftwards}


@lru_cache(maxsize=8)  # A record's fields stand in a row, and share their sources.
def _without_tags(html: str) -> str:
    return readable(html, "html", links=False)


def _shortened(text: str) -> str:
    """The text, cut to fit a cell. At half the limit it fits even if it is all emoji."""
    return text if length_of(text) <= MAX_CELL else f"{text[: MAX_CELL // 2]}… (shortened)"


def read(path: Path, options: ReadOptions) -> Iterator[ReturnedRow | Line]:
    """Each row, or why it cannot be read."""
    hint = "use the file that Glossline wrote for review, with its columns' names"
    required = dict.fromkeys(("approve", "value", "ref"), hint)
    for line in read_rows(path, options, required, from_row=dict):
        try:
            yield line if line.body is None else _returned(line.number, line.body)
        except ValueError as error:
            yield Line(line.number, None, str(error))


def _returned(number: int, body: Mapping[str, Any]) -> ReturnedRow:
    """The row that the reviewer sent back, or a ValueError if its ref or its x is unclear."""
    cells = {fold(name): cell for name, cell in body.items() if isinstance(cell, str)}
    approve = text_of(cells.get("approve", "")).strip().casefold()
    if approve not in _YES | _NO:
        raise ValueError(f"{approve[:40]!r} under approve is unclear; write x, or leave it empty")
    ref = Ref.parse(text_of(cells.get("ref", "")))
    if not ref.export and cells.get("state") == "approved":
        ref = ref._replace(approval="x")  # In a file of 0.2.0, only the state column says so.
    extra = [name for name, cell in body.items() if fold(name) not in _WIDTHS and str(cell).strip()]
    value = cells.get("value", "")
    labels = Labels(*(text_of(cells.get(name, "")).strip() for name in Labels._fields))
    return ReturnedRow(
        number, ref, text_of(value), value, approved=approve in _YES, unread=extra, labels=labels
    )
