"""The control that suits an extracted field, and how what is typed in it becomes a value.

Numbers and dates are read by the code that reads a sheet's, so `80.000` is ambiguous in both.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from glossline.contracts.replies import Outline, TypeSummary
from glossline.local.sheets.cells import from_cell, from_json_cell, to_cell
from glossline_cli.files.dates import to_iso
from glossline_cli.review.wording import without_options

_DATE_FORMATS = ("date", "time", "date-time")
_NUMBERS = {"integer", "number"}
_TYPES_OF_VALUES = {str: "string", bool: "boolean", int: "number", float: "number"}
# In JSON, a whole string, or else a decimal such as `80.000`, which is the group.
_STRING_OR_DECIMAL = re.compile(r'"(?:\\.|[^"\\])*+"|(-?[0-9]++\.[0-9]++)(?![eE])')


@dataclass(frozen=True)
class Control:
    kind: Literal["text", "number", "date", "choice", "choices", "lines", "json"]
    types: Sequence[str] = ()
    """The JSON types of the value, or of a list's items. Empty when they are not known."""
    choices: Sequence[Any] = ()
    format: str = ""
    is_searched: bool = False
    """The choices are a taxonomy's categories, which are too many to list."""

    def options(self, value: Any) -> dict[str, tuple[Any, bool]]:
        """Each choice's JSON, mapped to the choice and whether `value` has it.

        Where several can be chosen, those come first, so that saving keeps the list's order.
        """
        chosen = _as_list(value)
        order = [*chosen, *self.choices] if self.kind == "choices" else [*self.choices, *chosen]
        return {json.dumps(choice): (choice, choice in chosen) for choice in order}

    def text(self, value: Any) -> str:
        """The value as text for the input box. `read` turns that text back into the value."""
        if value is None:
            return ""
        if self.kind == "json":
            return _STRING_OR_DECIMAL.sub(_unambiguous, as_json(value))
        items = _as_list(value)
        return "\n".join(item if isinstance(item, str) else to_cell(item) for item in items)

    def typed(self, value: Any) -> list[str]:
        """What a browser sends if the editor leaves the control alone."""
        if self.kind not in ("choice", "choices"):
            return [re.sub(r"\r\n?", "\n", self.text(value))]
        chosen = [key for key, (_, is_chosen) in self.options(value).items() if is_chosen]
        return [""] if self.kind == "choice" and not chosen else chosen

    def read(self, typed: Sequence[str]) -> Any:
        """The value that was entered, or a ValueError that says how to write it."""
        text = "".join(typed)
        match self.kind:
            case "choices":
                return [from_json_cell(choice) for choice in typed]
            case "lines":
                return [self._scalar(line.strip()) for line in text.split("\n") if line.strip()]
            case _ if not text.strip():
                return None
            case "choice":
                return from_json_cell(text)
            case "json":
                return self._json(text.strip())
        return self._scalar(text)

    def _scalar(self, text: str) -> Any:
        """One typed text as a string, a number, or a date in ISO form."""
        if not self.format:
            return text if "string" in self.types else from_cell(text, self.types)
        try:
            return to_iso(text, self.format)
        except ValueError as error:
            raise ValueError(without_options(str(error))) from None

    def _json(self, text: str) -> Any:
        """Read JSON. Where a string is allowed, a text that is not meant as JSON is that string."""
        try:
            value = from_json_cell(text)
        except ValueError:
            takes_strings = not self.types or "string" in self.types
            if text.startswith(("[", "{", '"')) or not takes_strings:
                raise
            return text
        for decimal in filter(None, _STRING_OR_DECIMAL.findall(text)):
            from_cell(decimal, ["number"])  # Raises if it is ambiguous.
        return value


def control_for(outline: Outline, value: Any) -> Control:
    """The control for a schema's outline. With an empty outline, the value's type decides."""
    if not outline.types:
        guessed = _TYPES_OF_VALUES.get(type(value))
        return _of_types([guessed] if guessed else [])
    if outline.is_category:
        return Control("choice", is_searched=True)
    if outline.choices:
        return Control("choice", choices=outline.choices)
    if outline.format and outline.format in _DATE_FORMATS:
        return Control("date", format=outline.format)
    items = outline.items or Outline()
    if items.choices:
        return Control("choices", choices=items.choices)
    return _lines(items.types, value) or _of_types(outline.types)


def lines_for(config: TypeSummary, field: str, value: Any) -> Control | None:
    """The control with one item a line, if the field is a list of plain values."""
    return _lines(config.item_types.get(field, []), value)


def _lines(item_types: Sequence[str], value: Any) -> Control | None:
    is_plain = _of_types(item_types).kind in ("text", "number") and _fits_lines(value)
    return Control("lines", item_types) if is_plain else None


def as_json(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False)
    return line if len(line) <= 60 else json.dumps(value, ensure_ascii=False, indent=2)


def _of_types(types: Sequence[str]) -> Control:
    """The control for a value of these JSON types. Mixed or unknown types are typed as JSON."""
    if types == ["string"]:
        return Control("text", types)
    if types == ["boolean"]:
        return Control("choice", choices=(True, False))
    return Control("number" if types and set(types) <= _NUMBERS else "json", types)


def _fits_lines(value: Any) -> bool:
    """Whether each item would come back as it is from a line of its own."""
    items = value if isinstance(value, list) else []
    return all(item is not None and [str(item)] == str(item).strip().splitlines() for item in items)


def _unambiguous(match: re.Match[str]) -> str:
    """A decimal as a sheet's cell has it, so that it is not taken for thousands. A string stays."""
    decimal = match[1]
    return to_cell(float(decimal)) if decimal else match[0]


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
