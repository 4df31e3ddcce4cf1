"""Measure what the proofs about a table's rows and columns catch, and what they wrongly refuse.

    python -m bench.table_proofs SETS

SETS holds a clone of WikiTableQuestions, as `bench/trials/labelled.py` describes. Each table of 3
to 18 rows is written in four forms. The right answer lists its rows, from up to four of its
columns. Its field names are not the table's headers. A script makes each wrong answer from the
right one.
"""

import argparse
import csv
import io
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glossline.config.extraction import ExtractConfig
from glossline.errors import Park
from glossline.extraction.extractor import Extractor
from glossline.extraction.row import ExtractedRow, Subject
from glossline.ports.engine import Answer, StopReason, Usage

_NUMBER = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})*(?:\.[0-9]+)?|[0-9]+")
_WORD = re.compile(r"\w\w|[0-9]")
_TABLES = 150

Rows = list[list[str]]
Items = list[dict[str, Any]]


def forms_of(rows: Rows, html: str) -> dict[str, str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    markdown = [rows[0], ["---"] * len(widths), *rows[1:]]
    as_csv = io.StringIO()
    csv.writer(as_csv, lineterminator="\n").writerows(rows)
    return {
        "Markdown": "\n".join(f"| {' | '.join(row)} |" for row in markdown),
        "HTML": html,
        "CSV": as_csv.getvalue(),
        "aligned": "\n".join("  ".join(map(str.ljust, row, widths)) for row in rows),
    }


def column_values(cells: tuple[str, ...]) -> list[Any]:
    given = [cell if _WORD.search(cell) else None for cell in cells]
    if all(_NUMBER.fullmatch(cell) for cell in given if cell):
        return [cell and float(cell.replace(",", "")) for cell in given]
    return given


def answers(rows: Rows, rng: random.Random) -> Iterator[tuple[str, Items]]:
    """The right answer, then each kind of wrong one that the table allows."""
    columns = [column_values(cells) for cells in zip(*rows[1:], strict=True)]
    chosen = sorted(rng.sample(range(len(columns)), min(len(columns), 4)))
    right = [{f"f{c}": columns[c][row] for c in chosen} for row in range(len(rows) - 1)]
    yield "right", right

    one, other = rng.sample(range(len(right)), 2)
    if right.count(right[one]) == 1:
        yield "a row six times", [*right, *[right[one]] * 5]
    column = rng.choice(chosen)
    name = f"f{column}"
    own, theirs = right[one][name], right[other][name]
    if None in (own, theirs):
        return
    swapped = _with(_with(right, one, name, theirs), other, name, own)
    if swapped[one] not in right:
        yield "two rows' values swapped", swapped
    beside = columns[(column + 1) % len(columns)][one]
    if type(beside) is type(own) and beside != own:
        yield "a value from the next column", _with(right, one, name, beside)


def _with(items: Items, row: int, name: str, value: Any) -> Items:
    return [*items[:row], {**items[row], name: value}, *items[row + 1 :]]


def fate(text: str, form: str, items: Items) -> str:
    is_number = {name: any(isinstance(i[name], float) for i in items) for name in items[0]}
    properties = {name: {"type": "number" if it else "string"} for name, it in is_number.items()}
    listed = {"type": "array", "items": {"type": "object", "properties": properties}}
    schema = {"type": "object", "properties": {"rows": listed}}
    config = ExtractConfig.model_validate({"from": ["text"], "schema": schema})
    extractor = Extractor(config, {"text": "html" if form == "HTML" else "text"})
    answer = Answer({"rows": items}, StopReason.COMPLETE, "insistent", Usage())
    try:
        row = extractor.extract(Subject({"text": text}, "en", {}), lambda _: answer)
    except Park:
        return "refused"
    assert isinstance(row, ExtractedRow)
    return "doubted" if row.values["rows"].notes.get("doubts") else "stored"


def tables(sets: Path, seed: int) -> Iterator[tuple[Rows, str]]:
    files = sorted(sets.glob("WikiTableQuestions/csv/*/*.csv"))
    for file in random.Random(seed).sample(files, len(files)):
        with file.open(encoding="utf-8", newline="") as lines:
            rows = [
                [" ".join(c.split()) for c in row] for row in csv.reader(lines, escapechar="\\")
            ]
        if 3 < len(rows) < 20 and len(set(map(len, rows))) == 1:
            yield rows, file.with_suffix(".html").read_text("utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", type=Path, metavar="SETS")
    parser.add_argument("--seed", type=int, default=0, help="draws other tables")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for _, (rows, html) in zip(
        range(_TABLES), tables(arguments.sets, arguments.seed), strict=False
    ):
        for kind, items in answers(rows, rng):
            for form, text in forms_of(rows, html).items():
                counts[kind, form][fate(text, form, items)] += 1
    for (kind, form), fates in sorted(counts.items()):
        print(f"{kind}, {form}: {dict(sorted(fates.items()))}")


if __name__ == "__main__":
    main()
