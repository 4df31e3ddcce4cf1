"""The queue as XLIFF 1.2. Texts are plain, so tags and placeholders stand as in a record."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from glossline.review_replies import ReviewCell
from glossline_cli.files import Line
from glossline_cli.locales.formats.catalog import read_bytes
from glossline_cli.locales.formats.xliff.syntax import XliffFile
from glossline_cli.locales.formats.xml_syntax import escape, quote
from glossline_cli.review_files.rows import Ref, Row, new_export_id, notes, shown

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STATES = {"unreviewed": "needs-review-translation", "approved": "signed-off"}
# Not `translated`: some tools give that state to every unit that they save.
_APPROVED = ("signed-off", "final", "reviewed")


def fits(cell: ReviewCell) -> bool:
    return cell.language is not None and not _NOT_XML.search(shown(cell.value))


def write(type_name: str, cells: Iterable[ReviewCell], out: IO[bytes]) -> None:
    units = defaultdict(list)
    export = new_export_id()
    for cell in cells:
        tags = ((tag or "und").replace("_", "-") for tag in (cell.base_language, cell.language))
        units[tuple(tags)].append(_unit(type_name, cell, export))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">',
    ]
    for (source, target), some in units.items():
        name, languages = f"{type_name}-{source}-{target}", f'source-language="{source}"'
        languages += f' target-language="{target}"'
        lines += [f'<file original={quote(name)} datatype="plaintext" {languages}><body>', *some]
        lines.append("</body></file>")
    # Only a value must come back whole, and `fits` has seen to that.
    out.write(_NOT_XML.sub("\ufffd", "\n".join([*lines, "</xliff>\n"])).encode())


def _unit(type_name: str, cell: ReviewCell, export: str) -> str:
    ref, name = quote(str(Ref.of(type_name, cell, export))), quote(f"{cell.id} {cell.field}")
    approved = "yes" if cell.state == "approved" else "no"
    state = _STATES.get(cell.state, "translated" if cell.value else "needs-translation")
    return "\n".join(
        [
            f'  <trans-unit id={ref} resname={name} approved="{approved}" xml:space="preserve">',
            f"    <source>{escape(''.join(map(shown, cell.sources.values())))}</source>",
            f'    <target state="{state}">{escape(shown(cell.value))}</target>',
            *(f"    <note>{escape(note)}</note>" for note in notes(cell)),
            "  </trans-unit>",
        ]
    )


def read(path: Path) -> Iterator[Row | Line]:
    """Each unit, or why it cannot be read."""
    for unit in XliffFile(path, read_bytes(path)).units.values():
        element, line = unit.element, unit.element.line
        targets = [(s, target) for s in unit.segments if (target := s.child("target"))]
        text = "".join(target.text for _, target in targets)
        states = (t.attributes.get("state") or s.attributes.get("state") for s, t in targets)
        approved = element.attributes.get("approved") == "yes" or all(
            state in _APPROVED for state in states
        )
        # Tools leave a state as it was when a target is cleared, so it does not speak for that.
        approved = approved and bool(text.strip())
        try:
            yield Row(line, Ref.parse(element.attributes.get("id", "")), text, text, approved)
        except ValueError as error:
            yield Line(line, None, str(error))
