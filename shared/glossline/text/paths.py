"""Places in a JSON value, and how they are written.

A pattern, such as `sizes[].label`, is what the configuration says. A path is one place that it
matches, `("sizes", 1, "label")`, and the name of that path is `sizes[1].label`.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache, reduce
from operator import getitem
from typing import Any, Literal, NamedTuple

from glossline.text.json_values import Path

_KEY = r"[^.\[\]]+"
_PATTERN = re.compile(rf"({_KEY})((?:\[\]|\.\.?{_KEY})+)")
_PATTERN_STEP = re.compile(rf"(\[\]|\.\.?)((?<!\]){_KEY})?")
_NAME_STEP = re.compile(rf'\[(\d{{1,9}}|"(?:[^"\\]|\\.)*+")\]|\.({_KEY})')


class PatternStep(NamedTuple):
    kind: Literal["[]", ".", ".."]
    """Each item of a list, a key of an object, or a key at any depth."""
    key: str


class Pattern(NamedTuple):
    field: str
    """The top-level field."""
    steps: tuple[PatternStep, ...]


@lru_cache(maxsize=1024)
def parse_pattern(text: str) -> Pattern | None:
    """Read a pattern such as `steps[].text`. None for anything else, such as a plain field name."""
    if not (match := _PATTERN.fullmatch(text)):
        return None
    return Pattern(match[1], tuple(PatternStep(*step) for step in _PATTERN_STEP.findall(match[2])))


def first_step(name: str) -> str:
    """The top-level field in which a pattern or a path starts: `sheet` for `sheet.text`."""
    return re.split(r"[.\[]", name, maxsplit=1)[0]


def name_of(path: Path) -> str:
    """A path as text, such as `steps[0].text`. An odd key is quoted: `specs["v1.2"].text`."""
    name = ""
    for step in path:
        is_plain = isinstance(step, str) and re.fullmatch(_KEY, step)
        name += f".{step}" if is_plain else f"[{json.dumps(step, ensure_ascii=False)}]"
    return name.removeprefix(".")


def path_of(name: str) -> Path:
    """The path for a name: `steps[0]` gives `("steps", 0)`. Raises ValueError if it is none."""
    path = tuple(key or json.loads(quoted) for quoted, key in _NAME_STEP.findall(f".{name}"))
    if name_of(path) != name:
        raise ValueError(f"{name[:80]!r} is not a path such as steps[0] or seo.title")
    return path


def matches(pattern: str, name: str) -> bool:
    """Whether a name such as `steps[0].text` fits a pattern such as `steps[].text`."""
    if not (parsed := parse_pattern(pattern)):
        return False
    forms = {"[]": r"\[\d+\]", ".": r"\.", "..": r"(?:[.\[].*)?\."}
    form = "".join(forms[kind] + re.escape(key) for kind, key in parsed.steps)
    # `..text` also reaches a rich-text sentence, which is the `content` or `children` of its block.
    last = parsed.steps[-1]
    if last.kind == ".." and last.key in ("text", "value"):
        form = form.removesuffix(last.key) + f"(?:{last.key}|content|children)"
    return bool(re.fullmatch(re.escape(parsed.field) + form, name))


def selects(name: str, configured: str) -> bool:
    """Whether `name` refers to `configured`: `tags`, `tags[]` and `tags[0]` all do to `tags[]`."""
    pattern = parse_pattern(configured)
    field = pattern.field if pattern else configured
    return name in (configured, field) or matches(configured, name)


def value_at(document: Any, path: Path) -> Any:
    return reduce(getitem, path, document)


def lookup(fields: Mapping[str, Any], name: str) -> Any:
    """The field of this name, or else what is at this path, or else None."""
    try:
        return fields[name] if name in fields else value_at(fields, path_of(name))
    except (LookupError, TypeError, ValueError):
        return None


def put_at(document: Any, path: Path, value: Any) -> None:
    value_at(document, path[:-1])[path[-1]] = value
