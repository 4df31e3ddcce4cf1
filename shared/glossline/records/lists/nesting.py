"""Turning a save's nested values into flat fields, one for each leaf.

After this, a leaf is saved, planned, filled and announced by the same code as a top-level field.
The nested value itself stays as a plain field, with each leaf's source text in its place.
"""

from collections import Counter
from collections.abc import Mapping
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
from glossline.text.paths import name_of, put_at


class FlatSave(NamedTuple):
    fields: dict[str, Any]
    """The save's fields, and each leaf's value under its id."""
    leaves: dict[str, Leaf]
    """By the ids that they would have in a new record, until `rearranged` has matched them."""


def _patterns(
    record: Record, fields: Mapping[str, Any], type_config: TypeConfig
) -> dict[str, str | None]:
    """The patterns that apply to these fields, each with the key of its lists' items.

    One that has left the configuration still applies to a record that has its leaves, so that they
    keep their translations.
    """
    keys = {configured_as(field): leaf.key for field, leaf in record.leaves.items()}
    if type_config.translate:
        keys |= {name: options.key for name, options in type_config.translate.fields.items()}
    return {name: key for name, key in keys.items() if type_config.is_path_into(name, fields)}


def flatten(
    record: Record, fields: Mapping[str, Any], type_config: TypeConfig, base_language: str
) -> FlatSave:
    """The save's fields, plus a field for each nested text to translate (a leaf, as `steps[0]`).

    Each added field holds a map of languages. In the nested field, only the source text is left.
    """
    found: dict[Path, tuple[str, Any]] = {}
    keys = _patterns(record, fields, type_config)
    for pattern in keys:
        for path, value, flaw in leaves.find(pattern, fields):
            if not flaw:
                found.setdefault(path, (pattern, value))
    if len(found) > limits.CELLS:
        raise TooLarge("too_large", f"fields times languages is over {limits.CELLS:,} cells")
    nested = {str(path[0]) for path in found}
    flat = FlatSave({**fields, **{name: deepcopy(fields[name]) for name in nested}}, {})
    twins_before: Counter[str] = Counter()
    base = parse_language(base_language)
    for path, (pattern, value) in found.items():
        if any(path[:depth] in found for depth in range(2, len(path))):
            continue  # It lies inside another leaf.
        name = name_of(path)
        if fields.get(name) is not None:
            raise Invalid("invalid", f"fields.{name}: is both a field and a part of {path[0]}")
        texts = leaves.as_map(value, base_language)
        language = next((tag for tag in texts if parse_language(tag) == base), base_language)
        route = leaves.route_to(fields, path, keys[pattern])
        address = leaves.address(route, texts.get(language))
        field = leaf_id(pattern, address, twins_before[address])
        flat.leaves[field] = Leaf(route, language, keys[pattern], twins_before[address])
        flat.fields[field] = texts
        put_at(flat.fields, path, texts.get(language))
        twins_before[address] += 1
    return flat
