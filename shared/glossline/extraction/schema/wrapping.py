"""Find the record in an answer that has put it inside something: `{"output": {...}}`."""

from collections.abc import Mapping
from typing import Any

from glossline.extraction.schema.parts import Part
from glossline.extraction.schema.scalars import json_in
from glossline.extraction.schema.shapes import Shape

_MAX_WRAPPERS = 3


def find_record(
    answer: Any, part: Part, shapes: Mapping[str, Shape], quotes_key: str
) -> dict[str, Any] | None:
    """The one object that holds the part's fields, if there is one."""
    # The quotes, or a field that is an object, may have keys named like fields, yet wrap nothing.
    own = {quotes_key, *(name for name, shape in shapes.items() if shape.mapping)}
    answer = _unquoted(answer)
    for _ in range(_MAX_WRAPPERS + 1):
        if isinstance(answer, dict):
            if _is_record(answer, part, own):
                return answer
            answer = [value for key, value in answer.items() if key not in own]
        if not isinstance(answer, list):
            break
        inner = [item for item in map(_unquoted, answer) if item and isinstance(item, dict | list)]
        if len(inner) != 1:
            break
        answer = inner[0]
    return None


def _unquoted(value: Any) -> Any:
    return json_in(value) if isinstance(value, str) else value


def _is_record(answer: dict[str, Any], part: Part, own: set[str]) -> bool:
    if len(answer) == 1:
        # A wrapper may share its name with a field.
        ((name, value),) = answer.items()
        if name not in own and isinstance(value, dict) and _has_fields(value, part):
            return False
    if _has_fields(answer, part):
        return True
    required = {*part.wire["required"]}
    return required.isdisjoint(part.fields) and answer.keys() <= required


def _has_fields(value: dict[str, Any], part: Part) -> bool:
    return not {*map(str.casefold, value)}.isdisjoint(map(str.casefold, part.fields))
