"""A workbook's typed cells as the text that the same sheet would hold in CSV, and back."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from glossline.local.sheets.cells import SHEET_DIGITS, BrokenCell, NumberCell

# XML cannot hold these characters, or reads a carriage return as a line feed. A workbook writes
# each as `_x000D_`, and so must also escape the underscore of a text that looks like that.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
# In a number format: quoted text, an escaped character, padding, a colour or locale, or a symbol.
_FORMAT_PART = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|.')
_FIXED_DECIMALS = re.compile(r"\.(0+)(?![0Ee])")  # `.00` in `0.00`, but not in `0.00E+00`
_ZERO_PADDED = re.compile(r"[-+() ]*0[-+() 0]*")  # `000` or `(000) 000-0000`


def escape(text: str) -> str:
    """The text with `_x000D_` and the like for each character that XML cannot hold."""
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape(text: str) -> str:
    if "_x" not in text:
        return text
    units = _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text)
    # An emoji may be escaped as its two UTF-16 halves.
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def moment_cell(value: date | time | timedelta, number_format: str) -> str:
    """A date or time in ISO form, or a duration as `h:mm:ss`. A hidden midnight is left out."""
    if isinstance(value, timedelta):
        sign = "-" if value.days < 0 else ""
        minutes, seconds = divmod(abs(round(value.total_seconds())), 60)
        return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    shows_time = "h" in map(str.lower, _FORMAT_PART.findall(number_format))
    if isinstance(value, datetime) and value.time() == time() and not shows_time:
        return value.date().isoformat()
    return value.isoformat()


def number_cell(value: float, number_format: str, day_zero: date) -> str:
    """The number with the zeros and the percent sign that it is shown with, but never rounded."""
    # Past these digits, a formula's result holds only the noise of binary fractions.
    number = Decimal(f"{value:.{SHEET_DIGITS}g}")
    if not number.is_finite():
        return BrokenCell("the number is out of range")
    positive_format = number_format.partition(";")[0]  # Those for negatives and zero follow.
    parts = _FORMAT_PART.findall(positive_format)
    if "%" in parts:
        return f"{(number * 100).normalize():f}%"
    exact = int(number) if number == int(number) else float(number)
    return NumberCell(_shown(number, parts), exact, day_zero)


def _shown(number: Decimal, parts: list[str]) -> str:
    """The number in a format: 7 is `007` in `000`, `A-07` in `"A-"00`, and `7.00` in `0.00`."""
    digits = f"{number:f}"
    symbols = "".join(part for part in parts if len(part) == 1)
    if decimals := _FIXED_DECIMALS.search(symbols):
        whole, _, fraction = digits.partition(".")
        return f"{whole}.{fraction.ljust(len(decimals[1]), '0')}"
    if not digits.isdigit() or not _ZERO_PADDED.fullmatch(symbols):
        return digits
    # Each 0 takes a digit, from the right. Digits that are left over go before the first 0.
    unplaced = list(digits.zfill(parts.count("0")))
    shown = [unplaced.pop() if part == "0" else _literal(part) for part in reversed(parts)]
    shown.reverse()
    shown.insert(parts.index("0"), "".join(unplaced))
    return "".join(shown)


def _literal(part: str) -> str:
    """The text that a part of a format shows. Padding, colours and locales show none."""
    if part.startswith('"'):
        return part[1:-1]
    if part.startswith(("_", "*", "[")):
        return ""
    return part.removeprefix("\\")
