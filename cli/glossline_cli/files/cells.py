"""Values as the text of a spreadsheet's cells, and back."""

import json
import math
import re
from collections.abc import Collection
from decimal import Decimal
from typing import Any

from glossline import limits
from glossline.text.json_values import parse_json

# Text that only looks guarded gets a guard too, so that taking one off is always right.
FORMULA = re.compile(r"'*+(?:[\t\r\n]|\s*+[=+\-@＝＋－＠])")
AMBIGUOUS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
NUMBER = re.compile(
    r"(?P<whole>[+-]?(?:[0-9]*|[1-9][0-9]{0,2}(?P<group>[.,'’\s])"
    r"(?:[0-9]{2,3}(?P=group))*[0-9]{3}))"
    r"(?:(?!(?P=group))[.,](?P<fraction>[0-9]+))?(?P<exponent>[eE][+-]?[0-9]{1,3})?"
)
ASCII_FIGURES = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--")
MAX_NUMBER = 400
_QUOTED = "'\""
BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def guard(text: str) -> str:
    """Text that no spreadsheet will run as a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def to_name_cell(name: str) -> str:
    """An id or a service. The rare one with spaces around it is quoted, so that they survive."""
    plain = name == name.strip() and not name.startswith(_QUOTED)
    return guard(name) if plain else f"'{json.dumps(name, ensure_ascii=False)}"


def from_name_cell(cell: str) -> str:
    """A stray space must not make another record out of `008 `."""
    return str(json.loads(cell[1:])) if cell.startswith(_QUOTED) else unguard(cell.strip())


def to_cell(value: Any) -> str:
    if isinstance(value, str):
        return guard(value)
    text = json.dumps(value, ensure_ascii=False)
    # 1.2340 is the same number as 1.234, and cannot be taken for a thousand.
    return f"{text}0" if AMBIGUOUS.fullmatch(text) else text


def from_cell(cell: str, kinds: Collection[str]) -> Any:
    """The cell as one of the JSON types in `kinds`, or a ValueError that says why it is none."""
    text = unguard(cell)
    wanted = set(kinds) - {"null"}
    if not wanted or "string" in wanted:
        return text
    text = text.strip()
    if wanted & {"integer", "number"} and (number := _number(text, wanted)) is not None:
        return number
    if "boolean" in wanted and text.casefold() in BOOLEANS:
        return BOOLEANS[text.casefold()]
    if {"[": "array", "{": "object"}.get(text[:1]) in wanted:
        return from_json_cell(text)
    examples = {
        "integer": "a whole number, such as 1200",
        "number": "a number, such as 1200.5",
        "boolean": "true or false",
        "array": 'a JSON list, such as ["a", "b"]',
        "object": 'a JSON object, such as {"a": 1}',
    }
    expected = " or ".join(example for kind, example in examples.items() if kind in wanted)
    raise ValueError(f"{text[:40]!r} is not {expected}")


def from_json_cell(cell: str) -> Any:
    try:
        return parse_json(cell, limits.NESTING, max_values=limits.JSON_VALUES)
    except json.JSONDecodeError as error:
        raise ValueError(f"{cell[:40]!r} is not valid JSON: {error.msg}") from error


def _number(text: str, wanted: Collection[str]) -> int | float | None:
    text = text.translate(ASCII_FIGURES)
    if AMBIGUOUS.fullmatch(text):
        whole, rest = text[:-4], text[-3:]
        raise ValueError(
            f"{text} is ambiguous, since {text[-4]!r} may mark thousands or decimals; "
            f"write {whole}{rest} or {whole}.{rest}0"
        )
    match = NUMBER.fullmatch(text) if len(text) <= MAX_NUMBER else None
    if not match or not (match["whole"].strip("+-") or match["fraction"]):
        return None
    whole = re.sub(r"[^0-9-]", "", match["whole"])
    if not match["fraction"] and not match["exponent"]:
        return int(whole)
    number = Decimal(f"{whole}.{match['fraction'] or 0}{match['exponent'] or ''}")
    if "number" in wanted:
        return float(number) if math.isfinite(number) else None
    # A spreadsheet that shows 1.23E+15 has already dropped the other digits.
    return int(number) if number == int(number) and not match["exponent"] else None
