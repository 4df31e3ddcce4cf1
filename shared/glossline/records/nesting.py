"""Turning a save's nested values into flat fields, one for each leaf.

After this, a leaf is saved, planned, filled and announced by the same code as a top-level field.
The nested value itself stays as a plain field, with each leaf's source text in its place.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

from glossline import limits
from glossline.config.root import TypeConfig
from glossline.errors import Invalid, TooLarge
from glossline.records.cells import EMPTY, Cell, Slot
from glossline.records.echoes import echo_digest, echo_digests, is_empty
from glossline.records.leaves import Leaf, configured_as, is_leaf, leaf_id
from glossline.records.matching import Item, match
from glossline.records.record import Record
from glossline.text import leaves, rich_text
from glossline.text.json_values import Path
from glossline.text.languages import parse_language
from glossline.text.paths import name_of, put_at, value_at
from glossline.text.values import digest, loose_digest

# Removed leaves are remembered, so that a late echo or a revert is recognised.
_REMOVED_KEPT = 200
_TRAITS = 8
_LONGEST_TRAIT = 64

Cells = dict[str, dict[Slot, Cell]]
"""By field."""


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


def rearranged(record: Record, flat: Flat) -> Record:
    """The record with the save's leaves, each holding the cells of the leaf that it continues."""
    if not flat.leaves and not record.leaves:
        return record
    old = record.live_leaves()
    before: Cells = defaultdict(dict)
    for slot, cell in record.cells.items():
        before[slot.field][slot] = cell
    origins = _origins(record, flat, before)
    cells = _carried(record, before, origins)
    for field, leaf in flat.leaves.items():
        # An editor who saw `steps[0]` before it moved must not correct the item now there.
        if field in origins or field not in old or old[field].path != leaf.path:
            moved = cells[field].items()
            cells[field] = {s: c._replace(version=record.next_version) for s, c in moved}
    known = {**record.leaves, **flat.leaves}
    for field in old.keys() - flat.leaves.keys():
        known[field] = _removed(old[field], record.source(field))
    for field in _forgotten(record, flat, cells):
        del cells[field]
    _share_echoes(record, flat, cells)
    return replace(
        record,
        cells={slot: cell for some in cells.values() for slot, cell in some.items()},
        leaves={
            field: leaf for field, leaf in known.items() if field in flat.leaves or cells[field]
        },
        carried={field: origins[field] for field in flat.leaves if field in origins},
    )


def _origins(record: Record, flat: Flat, cells: Cells) -> dict[str, str]:
    """For each leaf whose cells are under another id, that id."""
    old = record.live_leaves()
    if old == flat.leaves and not any(leaf.occurrence for leaf in old.values()):
        return {}
    stored = {root: record.source(root) for root in {leaf.route[0] for leaf in old.values()}}
    keys = {(configured_as(f), leaf.key) for f, leaf in (*old.items(), *flat.leaves.items())}
    rekeyed = {pattern for pattern, count in Counter(p for p, _ in keys).items() if count > 1}
    groups: dict[str, tuple[list[Item], list[Item]]] = defaultdict(lambda: ([], []))
    for side, (fields, some) in enumerate(((stored, old), (flat.fields, flat.leaves))):
        traits = _Traits(fields, some)
        for field, leaf in some.items():
            source, pattern = value_at(fields, leaf.path), configured_as(field)
            address = leaves.address(leaf.route, source)
            own = traits(leaf)
            item = Item(
                field,
                address,
                rich_text.as_text(source),
                digest(own) if any(own) else "",
                *(_offered(flat, field) if side else _held(cells[field])),
            )
            # Items with different keys are different items, however alike they are.
            group = [step.get("key") for step in leaf.route if "key" in _list_step(step)]
            kin = group if leaves.is_known_by_text(leaf.route) else address
            groups[digest([pattern, pattern in rekeyed or kin])][side].append(item)
    origins: dict[str, str] = {}
    for was, now in groups.values():
        pairs = match(was, now)
        # A removed duplicate whose id has gone to its twin takes the id that the twin left.
        taken, ids = set(pairs.values()), {item.id for item in now}
        left: dict[str, list[str]] = defaultdict(list)
        for item in was:
            if item.id in taken and item.id not in ids:
                left[item.address].append(item.id)
        for item in was:
            if item.id in pairs and item.id not in taken and left[item.address]:
                pairs[left[item.address].pop(0)] = item.id
        origins |= {field: origin for field, origin in pairs.items() if field != origin}
    return origins


def _held(cells: Mapping[Slot, Cell]) -> tuple[frozenset[str], frozenset[str]]:
    values = (value for c in cells.values() if c.task for value in (c.editor, c.caller) if value)
    peoples = frozenset(echo_digest(value.data) for value in values)
    return peoples, peoples.union(*(cell.sent for cell in cells.values()))


def _offered(flat: Flat, field: str) -> tuple[frozenset[str], frozenset[str]]:
    marks = frozenset(echo_digest(text) for _, text in _translations(flat, field))
    return marks, marks


def _translations(flat: Flat, field: str) -> Iterator[tuple[str, Any]]:
    for tag, text in flat.fields[field].items():
        if tag != flat.leaves[field].language and not is_empty(text):
            yield tag, text


def _carried(record: Record, before: Cells, origins: Mapping[str, str]) -> Cells:
    """Move cells to their leaves' new ids. An id keeps its history, as a withdrawn field does."""
    cells: Cells = defaultdict(dict, {field: dict(some) for field, some in before.items()})
    for origin in origins.values():
        for slot, cell in before[origin].items():
            cells[origin][slot] = cell.emptied()._replace(set_aside=cell.set_aside)
    for field, origin in origins.items():
        for slot, cell in before[origin].items():
            there = cells[field].get(target := Slot(field, slot.language), EMPTY)
            if there.set_aside and cell.editor and origin not in origins:
                # The correction for this very text returns, and the other waits for its own.
                cells[origin][slot] = cells[origin][slot]._replace(set_aside=cell.editor)
            sent = (*(mark for mark in there.sent if mark not in cell.sent), *cell.sent)
            cells[field][target] = cell._replace(
                sent=sent,
                set_aside=there.set_aside,
                announced_in=max(there.announced_in, cell.announced_in),
            )
    return cells


def _share_echoes(record: Record, flat: Flat, cells: Cells) -> None:
    """Let a leaf recognise the values that were announced for others in its list.

    A service that copies an item, or keeps translations by position, saves our German for one item
    beside the English of another. It must not become the service's own.
    """
    old = {field: leaf.path for field, leaf in record.live_leaves().items()}
    unsettled = {
        configured_as(field)
        for field, leaf in flat.leaves.items()
        if old.get(field) != leaf.path or leaf.occurrence
    }
    announced: dict[tuple[str, object], set[str]] = defaultdict(set)
    for (field, tag), cell in record.cells.items():
        if tag and (pattern := configured_as(field)) in unsettled:
            announced[pattern, parse_language(tag)].update(cell.sent)
    for field in flat.leaves if announced else ():
        spelt = {parse_language(slot.language): slot for slot in cells[field] if slot.language}
        for tag, text in _translations(flat, field):
            language = parse_language(tag)
            cell = cells[field].get(slot := spelt.get(language, Slot(field, tag)), EMPTY)
            ours = announced.get((configured_as(field), language))
            if ours and loose_digest(text) != cell.saved:
                marks = echo_digests(text)
                if marks.isdisjoint(cell.sent) and (others := sorted(marks & ours)):
                    cells[field][slot] = cell._replace(sent=(*others, *cell.sent))


def _removed(leaf: Leaf, source: Any) -> Leaf:
    """Its hints go, because they may lead to a duplicate that is still there."""
    route = [
        {k: v for k, v in step.items() if k != "like"} if isinstance(step, dict) else step
        for step in leaf.route
    ]
    last_source = source if leaves.is_known_by_text(route) else None
    return leaf._replace(route=route, removed=True, last_source=last_source)


def _forgotten(record: Record, flat: Flat, cells: Cells) -> list[str]:
    """The leaves that were removed longest ago. One with a correction is never forgotten."""
    current = {*record.live_leaves(), *flat.leaves}
    removed = {
        field: max(cell.version for cell in some.values())
        for field, some in cells.items()
        if is_leaf(field) and field not in current and some
        if not any(cell.set_aside for cell in some.values())
    }
    return sorted(removed, key=removed.__getitem__)[:-_REMOVED_KEPT]


def _hint_duplicates(flat: Flat) -> None:
    """Give each duplicate's route the other members of its items, for a consumer to go by."""
    if not any(leaf.occurrence for leaf in flat.leaves.values()):
        return
    addresses = {
        field: leaves.address(leaf.route, flat.fields[field].get(leaf.language))
        for field, leaf in flat.leaves.items()
    }
    counts, traits = Counter(addresses.values()), _Traits(flat.fields, flat.leaves)
    for field, leaf in flat.leaves.items():
        if counts[addresses[field]] > 1:
            for step, like in zip(filter(_list_step, leaf.route), traits(leaf), strict=True):
                if like:
                    step["like"] = like


class _Traits:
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
                if isinstance(value, str | int) and len(str(value)) <= _LONGEST_TRAIT
                if (*path, name) not in self._texts
            )
            self._known[path] = dict(members[:_TRAITS])
        return self._known[path]


def _list_step(step: Any) -> Mapping[str, Any]:
    return step if isinstance(step, dict) else {}
