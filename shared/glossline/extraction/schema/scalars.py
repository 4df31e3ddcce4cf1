"""Read single values as they were meant, wherever that takes no guess."""

import json
import math
import re
from typing import Any

from glossline.extraction.schema.dialect import Schema
from glossline.extraction.schema.formats import conforms
from glossline.extraction.schema.shapes import Shape
from glossline.extraction.schema.values import MAX_JSON_DEPTH, flaw
from glossline.text.values import to_sorted_json

_NULL_WORDS = frozenset(
    {
        "", "-", "--", "–", "—", "?", "n/a", "n.a", "na", "nan", "nil", "none", "null", "undefined",
        "unknown", "unspecified", "not applicable", "not available", "not found", "not given",
        "not listed", "not mentioned", "not provided", "not specified", "not stated",
        "none given", "none mentioned", "none provided", "none specified",
    }
)  # fmt: skip
# With a capital and no more, these are people's names, and hardly ever prose.
_NAMES = frozenset({"Null", "Nil", "Nan", "Na"})
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"[+-]?[0-9]{1,300}(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?")
# `45,000` or `1.250.000`
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}(?P<separator>[,. ])[0-9]{3}(?P<more>\1[0-9]{3}){0,10}")


def tidy(value: str) -> str:
    """Trim a string, and close up runs of spaces unless it has lines, whose layout may matter."""
    value = value.strip()
    return value if "\n" in value else re.sub(r"[ \t]{2,}", " ", value)


def is_null_word(value: str, shape: Shape, text: str) -> bool:
    """Whether the string only says that there is no value, as `N/A` does.

    It does not if it may be a code (`NA`), or if the text uses it as a name (`Mr Null`).
    """
    if value.casefold().strip("<>()[].") not in _NULL_WORDS:
        return False
    takes_code = any("pattern" in one or one.get("maxLength") in (2, 3) for one in shape.scalars)
    if value == "NA" and takes_code:
        return False  # Namibia
    may_be_name = value.isalpha() and value[0].isupper() and "string" in shape.types
    if not may_be_name:
        return True
    # A capital in mid-sentence marks a name. "None of us" and "Parking: None" are not names.
    used_as_name = rf"\b{value}\b" if value in _NAMES else rf"(?<=\w ){value}\b(?! (?i:of)\b)"
    return re.search(used_as_name, text) is None


def member_like(value: str, shape: Shape) -> str | None:
    """The one enum member that differs from the string only in case, or in its word separators."""
    strings = [member for member in shape.members if isinstance(member, str)]
    for fold in (str.casefold, _words):
        alike = {member for member in strings if fold(member) == fold(value)}
        if len(alike) == 1:
            return alike.pop()
    return None


def _words(text: str) -> str:
    """The text with its word separators made alike: `FULL_TIME` gives `full time`."""
    return re.sub(r"(?<=[^\W_])[\s_-]+(?=[^\W_])", " ", text.casefold())


def number_in(value: str, shape: Shape, *, asked: bool) -> int | float | None:
    """The number that a string spells. `asked` means that the model was told to send a string."""
    if not shape.types & {"integer", "number"}:
        return None
    if not asked and (grouped := _GROUPED.fullmatch(value)):
        # "45.000" is 45 to some and 45,000 to others, unless only whole numbers will do.
        separator = grouped["separator"]
        is_certain = "number" not in shape.types or grouped["more"] or separator == " "
        return int(value.replace(separator, "")) if is_certain else None
    if not (match := _NUMBER.fullmatch(value)):
        return None
    fraction, exponent = match.groups()
    number = float(value) if fraction or exponent else int(value)
    return number if math.isfinite(number) else None


def boolean_in(value: str, shape: Shape) -> bool | None:
    return _BOOLEANS.get(value.casefold()) if "boolean" in shape.types else None


def literal_in(value: str, shape: Shape) -> Any:
    """The number or boolean that a string spells exactly (`7`, `true`), else the string (`007`)."""
    for literal in (number_in(value, shape, asked=True), boolean_in(value, shape)):
        if literal is not None and to_sorted_json(literal) == value:
            return literal
    return value


def json_in(value: str) -> dict[str, Any] | list[Any] | None:
    """The list or object that a string holds, in JSON or with Python's single quotes."""
    if not value.lstrip().startswith(("[", "{")):
        return None
    text = value if '"' in value else value.replace("'", '"')
    try:
        parsed: dict[str, Any] | list[Any] = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return None if flaw(parsed, MAX_JSON_DEPTH) else parsed


def clamp(number: float, shape: Shape) -> float:
    """The nearest number within the shape's bounds."""
    ranges = [scalar for scalar in shape.scalars if scalar["type"] in ("integer", "number")]
    nearest = (_nearest_within(number, scalar) for scalar in ranges if "enum" not in scalar)
    if number in shape.members:
        return number
    return min(nearest, key=lambda candidate: abs(float(candidate) - number), default=number)


def _nearest_within(number: float, scalar: Schema) -> float:
    low, high = scalar.get("minimum", -math.inf), scalar.get("maximum", math.inf)
    # Among fractions an exclusive bound has no nearest neighbour, so that stays a finding.
    if scalar["type"] == "integer":
        low = math.ceil(low) if "minimum" in scalar else low
        high = math.floor(high) if "maximum" in scalar else high
        if "exclusiveMinimum" in scalar:
            low = max(low, math.floor(scalar["exclusiveMinimum"]) + 1)
        if "exclusiveMaximum" in scalar:
            high = min(high, math.ceil(scalar["exclusiveMaximum"]) - 1)
    bounded: float = min(max(number, low), high)
    return bounded


def admits(scalar: Schema, value: Any) -> bool:
    """Whether a value of the scalar's type is within its enum, format and bounds."""
    if "enum" in scalar:
        return value in scalar["enum"]
    if isinstance(value, str):
        return conforms(value, scalar.get("format", ""))
    return bool(_nearest_within(value, scalar) == value)
