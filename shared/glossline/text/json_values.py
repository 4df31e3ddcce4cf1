"""The one check that a JSON value can be stored and sent, and a parser that applies it.

Python's parser accepts more than a table or an event can hold: NaN, half a surrogate pair, a key
that appears twice, and any depth. A value from YAML may also hold dates, sets or itself.
"""

import json
import math
import re
from collections import Counter
from typing import Any, Literal

from glossline.text.values import storable

Path = tuple[str | int, ...]

_MAX_VALUES = 1_000_000
SURROGATE = re.compile("[\ud800-\udfff]")
# The closing quote is optional, so that an unclosed string is scanned once.
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?')


class JsonFlaw(ValueError):
    """What is wrong with a value, and where. `cause` has no subject: "holds a set, which…"."""

    def __init__(
        self, code: Literal["invalid", "too_deep", "too_large"], cause: str, path: Path = ()
    ) -> None:
        self.code = code
        self.cause = cause
        self.where = storable(".".join(str(step)[:60] for step in path), 200)
        super().__init__(f"{self.where or 'the JSON'}: {cause}")


def parse_json(text: str, max_depth: int, *, max_values: int = _MAX_VALUES) -> Any:
    """Parse and check. Raises `JsonFlaw`, or another `ValueError` if the text is not JSON."""
    # Commas are counted first, because parsed values take 20 times the memory of their text.
    if text.count(",") > max_values and _STRING.sub("", text).count(",") > max_values:
        raise _too_many(max_values)
    try:
        value = _DECODER.decode(text)
    except RecursionError:
        raise _too_deep(max_depth) from None
    if flaw := find_flaw(value, max_depth, max_values=max_values):
        raise flaw
    return value


def find_flaw(
    value: Any, max_depth: int, *, max_values: int = _MAX_VALUES, max_number: float = math.inf
) -> JsonFlaw | None:
    """The first flaw, if any. `1` has depth 0, `[1]` depth 1, and `{"a": []}` depth 2."""
    pending: list[tuple[Path, Any]] = [((), value)]
    count = 0
    while pending:
        path, item = pending.pop()
        if not isinstance(item, dict | list):
            if cause := _scalar_flaw(item, max_number):
                return JsonFlaw("invalid", cause, path)
            continue
        if len(path) >= max_depth:
            return _too_deep(max_depth, path[:2])
        count += len(item)
        if count > max_values:
            return _too_many(max_values)
        if isinstance(item, dict):
            for key in item:
                if not isinstance(key, str):
                    return JsonFlaw("invalid", "has a key that is not a string", path)
                if cause := _scalar_flaw(key, max_number):
                    return JsonFlaw("invalid", cause, (*path, key))
        members = item.items() if isinstance(item, dict) else enumerate(item)
        pending += [((*path, step), member) for step, member in members]
    return None


def _scalar_flaw(value: Any, max_number: float) -> str | None:
    if isinstance(value, str):
        if not value.isascii() and SURROGATE.search(value):
            return "holds half of a surrogate pair (a lone surrogate), which is not text"
    elif isinstance(value, int | float):
        is_finite = abs(value) < math.inf  # `math.isfinite` raises on a huge integer.
        if not is_finite or abs(value) > max_number:
            return "holds a number that is not finite: NaN and infinity are not JSON numbers"
    elif value is not None:
        return f"holds a {type(value).__name__}, which is not JSON"
    return None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The pairs as a dict. Raises JsonFlaw if a key appears twice."""
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise JsonFlaw("invalid", f"the key {key[:80]!r} appears twice in one object")
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_unique)


def _too_deep(max_depth: int, path: Path = ()) -> JsonFlaw:
    return JsonFlaw("too_deep", f"is nested more than {max_depth} levels deep", path)


def _too_many(max_values: int) -> JsonFlaw:
    return JsonFlaw("too_large", f"has more than {max_values:,} values")


def has_long_integer(value: Any) -> bool:
    """Whether the value holds an integer of over 64 bits, which EventBridge would refuse."""
    if isinstance(value, dict | list):
        return any(map(has_long_integer, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int) and not -(2**63) <= value < 2**63
