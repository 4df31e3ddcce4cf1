"""An extracted value as a form: a control for each property, and a row for each item of a list."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from glossline.contracts.replies import Outline
from glossline.text.json_values import Path
from glossline.text.paths import name_of
from glossline_cli.review.controls import Control, control_for

_NOTHING: Any = object()
"""In the place of a property that is left out. That is not the same as null."""


@dataclass(frozen=True)
class FormPart:
    """A value, or a part of one, as the editor finds it."""

    path: Path
    outline: Outline
    given: Any

    @property
    def value(self) -> Any:
        return None if self.given is _NOTHING else self.given

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def control(self) -> Control:
        return control_for(self.outline, self.value)

    @property
    def kind(self) -> Literal["object", "list", "control"]:
        if self.outline.properties and isinstance(self.value, dict | None):
            return "object"
        # A list of plain values has a control of its own, with a line or a box for each.
        needs_rows = self.outline.items is not None and self.control.kind == "json"
        return "list" if needs_rows and isinstance(self.value, list | None) else "control"

    @property
    def parts(self) -> list["FormPart"]:
        if self.kind == "list":
            return [self._child(index, item) for index, item in enumerate(self.value or ())]
        members = self.value or {}
        names = dict.fromkeys([*(self.outline.properties or ()), *members])
        return [self._child(name, members.get(name, _NOTHING)) for name in names]

    @property
    def new_item(self) -> "FormPart":
        return self._child("new", _NOTHING)

    @property
    def stored(self) -> str | None:
        """The JSON to save if the editor leaves this part alone or blank. None omits the part.

        An object with content gives None, because its members each carry their own `stored`.
        """
        if self.given is _NOTHING:
            return None
        if self.kind == "control" or self.value is None:
            return json.dumps(self.value)
        if self.kind == "list":
            return "[]"
        return json.dumps(self.value) if _is_blank(self.value) else None

    def _child(self, step: str | int, given: Any) -> "FormPart":
        return FormPart((*self.path, step), _outline_under(self.outline, step), given)


class FormInput(BaseModel):
    """What the editor has left in a part. It has `properties`, `items` or `typed`."""

    properties: dict[str, "FormInput"] | None = None
    items: list["FormInput"] | None = None
    typed: list[str] = []
    stored: str | None = None
    """The part's own `stored`, sent back."""


def value_of(entry: FormInput, outline: Outline) -> Any:
    """The value that was entered, or a ValueError that says where it is wrong."""
    value = _read(entry, outline, ())
    return None if value is _NOTHING else value


def _read(entry: FormInput, outline: Outline, path: Path) -> Any:
    """One part's value. A part that was left alone keeps its stored value, or is `_NOTHING`."""
    stored = _NOTHING if entry.stored is None else json.loads(entry.stored)
    if entry.properties is not None:
        members = _members(entry.properties, outline, path)
        return stored if _is_blank(members) else members
    if entry.items is not None:
        items = [
            _read(item, _outline_under(outline, index), (*path, index))
            for index, item in enumerate(entry.items)
        ]
        return [item for item in items if item is not _NOTHING] or stored

    before = None if stored is _NOTHING else stored
    control = control_for(outline, before)
    if entry.typed == control.typed(before):
        return stored
    try:
        value = control.read(entry.typed)
    except ValueError as error:
        raise ValueError(f"{name_of(path)}: {error}" if path else error) from None
    return _NOTHING if value is None else value


def _members(entries: dict[str, FormInput], outline: Outline, path: Path) -> dict[str, Any]:
    """An object's properties. An empty one is left out, or is null if the object always has it."""
    members = {}
    for name, entry in entries.items():
        value = _read(entry, _outline_under(outline, name), (*path, name))
        if value is not _NOTHING:
            members[name] = value
        elif name in outline.always:
            members[name] = None
    return members


def _outline_under(outline: Outline, step: str | int) -> Outline:
    """The outline of an item or a property. One that the schema does not list takes anything."""
    return outline.items or (outline.properties or {}).get(str(step)) or Outline()


def _is_blank(members: dict[str, Any]) -> bool:
    return all(value is None for value in members.values())
