"""Values as the text of a spreadsheet's cells, and back."""

import json
import math
import re
from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import Any, Self

from glossline import limits
from glossline.text.json_values import parse_json

# What a failed formula leaves behind, in the languages that spreadsheets most often speak.
_ERRORS = (
    r"#(?:N/[ABD]|NV|Н/Д|YOK|PUUTTUU!|SAKNAS!|I/T|GETTING_DATA|#{3,}|[¡¿]?(?:"
    r"DIV/0|DEEL/0|DZIEL/0|ДЕЛ/0|VALUE|VALEUR|VALORE?|WERT|WAARDE|ARG|ЗНАЧ|REF|RIF|BEZUG|VERW|ADR|"
    r"ССЫЛКА|NUM|ZAHL|GETAL|LICZBA|ЧИСЛО|NULL?|NAME|NOM|NOME|NOMBRE|NAAM|NAZWA|ИМЯ|SPILL|CALC|"
    r"FIELD|BLOCKED|BUSY|CONNECT|UNKNOWN|ERROR)[!?])|Err:5[0-9]{2}"
)
ERROR = re.compile(rf"\s*+(?:{_ERRORS})\s*+")
# A guard is the `'` that stops a spreadsheet from running `=1+1` or reading `#N/A` as an error.
# Text that only looks guarded, such as `'=1`, gets one too, so that taking one off is always right.
NEEDS_GUARD = re.compile(rf"'*+(?:[\t\r\n]|\s*+[=+\-@＝＋－＠]|{ERROR.pattern}\Z)")
# `1,234` and `1.234` are a thousand in some languages, and a fraction in others.
AMBIGUOUS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# `1200`, `1 200,5`, `1,200.50`, `12,34,567` or `1.2e3`. The decimal sign is not the grouping sign.
NUMBER = re.compile(
    r"(?P<whole>[+-]?(?:[0-9]*|[1-9][0-9]{0,2}(?P<group>[.,'’\s])"
    r"(?:[0-9]{2,3}(?P=group))*[0-9]{3}))"
    r"(?:(?!(?P=group))[.,](?P<fraction>[0-9]+))?(?P<exponent>[eE][+-]?[0-9]{1,3})?"
)
ASCII_FIGURES = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")
MAX_NUMBER_LENGTH = 400
RIGHT_TO_LEFT = ""
"""The key under which a row lists its right-to-left columns. No real column has an empty name."""
SHEET_DIGITS = 15
"""A spreadsheet keeps so many digits of a number."""
_QUOTED = "'\""  # How a quoted name starts: a guard, then a JSON string, as in `'" 008"`.
BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KIND_BY_BRACKET = {"[": "array", "{": "object"}
_EXPECTED = {
    "integer": "a whole number, such as 1200",
    "number": "a number, such as 1200.5",
    "boolean": "true or false",
    "array": 'a JSON list, such as ["a", "b"]',
    "object": 'a JSON object, such as {"a": 1}',
}

SheetRow = tuple[int, dict[int, str]]
"""A row's number, and its cells that hold anything, by column from 1."""


class NumberCell(str):
    """A workbook's number. As text it is what the sheet shows, such as `007`."""

    value: float
    day_zero: date

    def __new__(cls, shown: str, value: float, day_zero: date) -> Self:
        cell = super().__new__(cls, shown)
        cell.value, cell.day_zero = value, day_zero
        return cell


class BrokenCell(str):
    """A workbook's cell that has no usable value. Its text is the reason."""


def guard(text: str) -> str:
    """Text that no spreadsheet will run as a formula, and that is not read as an error."""
    return f"'{text}" if NEEDS_GUARD.match(text) else text


def unguard(cell: str) -> str:
    """The cell without the `'` that `guard` adds: `'=1` is `=1`, but `'tis` stays."""
    return cell[1:] if cell.startswith("'") and NEEDS_GUARD.match(cell) else cell


def text_of(cell: str) -> str:
    """The cell's text, or a ValueError if the spreadsheet has lost it."""
    if isinstance(cell, BrokenCell):
        raise ValueError(cell)
    if ERROR.fullmatch(cell):
        raise ValueError(
            f"{cell.strip()} is a spreadsheet's error; fix or empty the cell, or put ' before it"
        )
    if isinstance(cell, NumberCell) and abs(cell.value) >= 10**SHEET_DIGITS:
        raise ValueError(
            f"a workbook keeps only {SHEET_DIGITS} digits of a number; "
            "format the cell as text and enter it again"
        )
    return str(unguard(cell))


def to_name_cell(name: str) -> str:
    """The cell for an id or a service. One with spaces around it is quoted, to keep them."""
    plain = name == name.strip() and not name.startswith(_QUOTED)
    return guard(name) if plain else f"'{json.dumps(name, ensure_ascii=False)}"


def from_name_cell(cell: str) -> str:
    """The id or service in a cell. Unquoted spaces are dropped: `008 ` names the record `008`."""
    if cell.startswith(_QUOTED):
        return str(json.loads(cell[1:]))
    return text_of(cell).strip()


def to_cell(value: Any) -> str:
    """A value as a cell. Text is escaped so that it cannot run as a formula; the rest is JSON."""
    if isinstance(value, str):
        return guard(value)
    text = json.dumps(value, ensure_ascii=False)
    # 1.2340 is the same number as 1.234, and cannot be taken for a thousand.
    return f"{text}0" if AMBIGUOUS.fullmatch(text) else text


def from_cell(cell: str, kinds: Collection[str]) -> Any:
    """The cell as one of the JSON types in `kinds`, or a ValueError that says why it is none.

    It stays text wherever text is allowed, which includes a field with no `kinds`.
    """
    wanted = set(kinds) - {"null"}
    if isinstance(cell, NumberCell) and "string" not in wanted:
        if "number" in wanted:
            return cell.value
        if wanted & {"integer", "boolean"}:
            # Read the number itself, not the way in which the sheet shows it.
            cell = NumberCell(to_cell(cell.value), cell.value, cell.day_zero)
    text = text_of(cell)
    if not wanted or "string" in wanted:
        return text
    text = text.strip()
    if wanted & {"integer", "number"}:
        number = _number(text, wanted)
        if number is not None:
            return number
    if "boolean" in wanted and text.casefold() in BOOLEANS:
        return BOOLEANS[text.casefold()]
    if _KIND_BY_BRACKET.get(text[:1]) in wanted:
        return from_json_cell(text)
    expected = " or ".join(example for kind, example in _EXPECTED.items() if kind in wanted)
    raise ValueError(f"{text[:40]!r} is not {expected}")


def from_json_cell(cell: str) -> Any:
    try:
        return parse_json(cell, limits.NESTING, max_values=limits.JSON_VALUES)
    except json.JSONDecodeError as error:
        raise ValueError(f"{cell[:40]!r} is not valid JSON: {error.msg}") from error


def _number(text: str, wanted: Collection[str]) -> int | float | None:
    """The number that `text` spells, or None if it spells none of the wanted types."""
    text = text.translate(ASCII_FIGURES)
    _refuse_ambiguous(text)
    if len(text) > MAX_NUMBER_LENGTH:
        return None
    match = NUMBER.fullmatch(text)
    if not match:
        return None
    has_digits = match["whole"].strip("+-") or match["fraction"]
    if not has_digits:
        return None
    whole = re.sub(r"[^0-9-]", "", match["whole"])
    if not match["fraction"] and not match["exponent"]:
        return int(whole)
    number = Decimal(f"{whole}.{match['fraction'] or 0}{match['exponent'] or ''}")
    if "number" in wanted:
        return float(number) if math.isfinite(number) else None
    # Only an integer will do. A spreadsheet that shows 1.23E+15 has dropped the other digits.
    return int(number) if number == int(number) and not match["exponent"] else None


def _refuse_ambiguous(text: str) -> None:
    """Raise a ValueError for a number with two readings: `1,234`, or `20%` (20 or 0.2)."""
    if AMBIGUOUS.fullmatch(text):
        whole, separator, rest = text[:-4], text[-4], text[-3:]
        raise ValueError(
            f"{text} is ambiguous, since {separator!r} may mark thousands or decimals; "
            f"write {whole}{rest} or {whole}.{rest}0"
        )
    is_percentage = text.endswith("%") and text.count("%") == 1
    percent = _number(text[:-1].strip(), ("number",)) if is_percentage else None
    if percent is not None:
        share = Decimal(str(percent)) / 100
        raise ValueError(f"{text} is ambiguous; write {percent} or {share:f}, with no percent sign")
