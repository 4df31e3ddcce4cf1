"""Turning a save's nested values into flat fields, one for each leaf.

After this, a leaf is saved, planned, filled and announced by the same code as a top-level field.
The nested value itself stays as a plain field, with each leaf's source text in its place.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from glossline import limits
from glossline.config.root import TypeConfig
from glossline.errors import Invalid, TooLarge
from glossline.records.leaves import Leaf, configured_as, leaf_id
from glossline.records.record import Record
from glossline.text import leaves
from glossline.text.json_values import Path
from glossline.text.languages import parse_language
from glossline.text.paths import name_of, put_at, value_at

_TRAITS = 8
_LONGEST_TRAIT = 64


class Flat(NamedTuple):
    fields: dict[str, Any]
    """The save's fields, and each leaf's value under its id."""
    leaves: dict[str, Leaf]


def _patterns(
    record: Record, fields: Mapping[str, Any], type_config: TypeConfig
) -> dict[str, str | None]:
    """The patterns that apply to these fields, each with the key of its lists' items.

    One that has left the configuration still applies to a record that has its leaves, so that they
    keep their translations.
    """
    keys = {configured_as(field): leaf.key for field, leaf in record.live_leaves().items()}
    if type_config.translate:
        keys |= {name: options.key for name, options in type_config.translate.fields.items()}
    return {name: key for name, key in keys.items() if type_config.is_path_into(name, fields)}


def flatten(
    record: Record, fields: Mapping[str, Any], type_config: TypeConfig, base_language: str
) -> Flat:
    found: dict[Path, tuple[str, Any]] = {}
    keys = _patterns(record, fields, type_config)
    for pattern in keys:
        for path, value, flaw in leaves.find(pattern, fields):
            if not flaw:
                found.setdefault(path, (pattern, value))
    if len(found) > limits.CELLS:
        raise TooLarge("too_large", f"fields times languages is over {limits.CELLS:,} cells")
    flat = Flat({**fields, **{f: deepcopy(fields[f]) for f in {str(p[0]) for p in found}}}, {})
    seen: Counter[str] = Counter()
    base = parse_language(base_language)
    for path, (pattern, value) in found.items():
        if any(path[:depth] in found for depth in range(2, len(path))):
            continue
        if fields.get(name := name_of(path)) is not None:
            raise Invalid("invalid", f"fields.{name}: is both a field and a part of {path[0]}")
        texts = leaves.as_map(value, base_language)
        language = next((tag for tag in texts if parse_language(tag) == base), base_language)
        route = leaves.route_to(fields, path, keys[pattern])
        address = leaves.address(route, texts.get(language))
        field = leaf_id(pattern, address, seen[address])
        flat.leaves[field] = Leaf(route, language, keys[pattern], seen[address])
        flat.fields[field] = texts
        put_at(flat.fields, path, texts.get(language))
        seen[address] += 1
    _hint_duplicates(flat)
    return flat


def _hint_duplicates(flat: Flat) -> None:
    """Give each duplicate's route the other members of its items, for a consumer to go by."""
    if not any(leaf.occurrence for leaf in flat.leaves.values()):
        return
    addresses = {
        field: leaves.address(leaf.route, flat.fields[field].get(leaf.language))
        for field, leaf in flat.leaves.items()
    }
    counts, traits = Counter(addresses.values()), Traits(flat.fields, flat.leaves)
    for field, leaf in flat.leaves.items():
        if counts[addresses[field]] > 1:
            for step, like in zip(leaf.list_steps, traits(leaf), strict=True):
                if like:
                    step["like"] = like


class Traits:
    """For each list on the way to a leaf, the short untranslated members of its item."""

    def __init__(self, fields: Mapping[str, Any], some: Mapping[str, Leaf]) -> None:
        self._fields = fields
        self._texts: Collection[Path] = {leaf.path for leaf in some.values()}
        self._known: dict[Path, dict[str, Any]] = {}

    def __call__(self, leaf: Leaf) -> list[dict[str, Any]]:
        path = leaf.path
        return [self._of(path[: n + 1]) for n, step in enumerate(path) if isinstance(step, int)]

    def _of(self, path: Path) -> dict[str, Any]:
        if path not in self._known:
            item = value_at(self._fields, path)
            members = sorted(
                (name, value)
                for name, value in (item.items() if isinstance(item, dict) else ())
                if _is_short(value)
                if (*path, name) not in self._texts
            )
            self._known[path] = dict(members[:_TRAITS])
        return self._known[path]


def _is_short(value: Any) -> bool:
    """An event holds no integer of over 64 bits."""
    if isinstance(value, str):
        return len(value) <= _LONGEST_TRAIT
    return isinstance(value, int | float) and abs(value) < 2**63
