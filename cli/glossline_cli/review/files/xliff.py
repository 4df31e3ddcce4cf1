"""The queue as XLIFF 1.2. Texts are plain, so tags and placeholders stand as in a record."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from glossline.contracts.review_replies import ReviewCell
from glossline_cli.files import Line
from glossline_cli.locales.formats.file_text import read_bytes
from glossline_cli.locales.formats.xliff.syntax import XliffFile
from glossline_cli.locales.formats.xml_syntax import escape, quote
from glossline_cli.review.files.rows import Ref, ReturnedRow, cell_text, new_export_id, notes

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STATES = {"unreviewed": "needs-review-translation", "approved": "signed-off"}
# Not `translated`: some tools give that state to every unit that they save.
_APPROVED = ("signed-off", "final", "reviewed")


def fits(cell: ReviewCell) -> bool:
    return cell.language is not None and not _NOT_XML.search(cell_text(cell.value))


def write(type_name: str, cells: Iterable[ReviewCell], out: IO[bytes]) -> None:
    units = defaultdict(list)
    export = new_export_id()
    for cell in cells:
        languages = (_xml_language(cell.base_language), _xml_language(cell.language))
        units[languages].append(_unit(type_name, cell, export))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">',
    ]
    for (source, target), units_of_file in units.items():
        name = quote(f"{type_name}-{source}-{target}")
        attributes = f'source-language="{source}" target-language="{target}"'
        lines.append(f'<file original={name} datatype="plaintext" {attributes}><body>')
        lines += units_of_file
        lines.append("</body></file>")
    lines.append("</xliff>\n")
    # A source or a note may lose a character that XML cannot hold. `fits` kept out such values.
    out.write(_NOT_XML.sub("\ufffd", "\n".join(lines)).encode())


def _xml_language(tag: str | None) -> str:
    return (tag or "und").replace("_", "-")


def _unit(type_name: str, cell: ReviewCell, export: str) -> str:
    ref = quote(str(Ref.of(type_name, cell, export)))
    name = quote(f"{cell.id} {cell.field}")
    approved = "yes" if cell.state == "approved" else "no"
    state = _STATES.get(cell.state, "translated" if cell.value else "needs-translation")
    source = "".join(map(cell_text, cell.sources.values()))
    return "\n".join(
        [
            f'  <trans-unit id={ref} resname={name} approved="{approved}" xml:space="preserve">',
            f"    <source>{escape(source)}</source>",
            f'    <target state="{state}">{escape(cell_text(cell.value))}</target>',
            *(f"    <note>{escape(note)}</note>" for note in notes(cell)),
            "  </trans-unit>",
        ]
    )


def read(path: Path) -> Iterator[ReturnedRow | Line]:
    """Each unit, or why it cannot be read."""
    for unit in XliffFile(path, read_bytes(path)).units.values():
        element, line = unit.element, unit.element.line
        text, states = "", []
        for segment in unit.segments:
            if target := segment.child("target"):
                text += target.text
                states.append(target.attributes.get("state") or segment.attributes.get("state"))
        is_signed_off = all(state in _APPROVED for state in states)
        approved = element.attributes.get("approved") == "yes" or is_signed_off
        if not text.strip():
            approved = False  # Tools leave the state as it was when a target is cleared.
        try:
            ref = Ref.parse(element.attributes.get("id", ""))
            yield ReturnedRow(line, ref, text, sheet_cell=text, approved=approved)
        except ValueError as error:
            yield Line(line, None, str(error))
