"""Giving each leaf of a save the cells of the leaf that it continues, so that they follow it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from glossline.records.cells import EMPTY, Cell, Slot
from glossline.records.echoes import echo_digest, echo_digests, is_empty
from glossline.records.leaves import Leaf, configured_as, is_leaf
from glossline.records.matching import LeafClues, match
from glossline.records.nesting import Flat, Traits
from glossline.records.record import Record
from glossline.text import leaves, rich_text
from glossline.text.languages import parse_language
from glossline.text.paths import value_at
from glossline.text.values import digest, loose_digest

# Removed leaves are remembered, so that a late echo or a revert is recognised.
_REMOVED_KEPT = 200

Cells = dict[str, dict[Slot, Cell]]
"""By field."""


def rearranged(record: Record, flat: Flat) -> Record:
    """The record with the save's leaves, each holding the cells of the leaf that it continues."""
    if not flat.leaves and not record.leaves:
        return record
    before: Cells = defaultdict(dict)
    for slot, cell in record.cells.items():
        before[slot.field][slot] = cell
    origins = _origins(record, flat, before)
    cells = _carried(flat, before, origins)
    known = dict(flat.leaves)
    for field, leaf in record.leaves.items():
        if field not in known:
            known[field] = leaf if leaf.removed else _removed(leaf, record.source(field))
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
    groups: dict[str, tuple[list[LeafClues], list[LeafClues]]] = defaultdict(lambda: ([], []))
    for side, (fields, some) in enumerate(((stored, old), (flat.fields, flat.leaves))):
        traits = Traits(fields, some)
        for field, leaf in some.items():
            source, pattern = value_at(fields, leaf.path), configured_as(field)
            address = leaves.address(leaf.route, source)
            own = traits(leaf)
            item = LeafClues(
                field,
                address,
                rich_text.words(source) if isinstance(source, list) else source or "",
                digest(own) if any(own) else "",
                *(_offered(flat, field) if side else _held(cells[field])),
            )
            # Items with different keys are different items, however alike they are.
            group = [step["key"] for step in leaf.list_steps if "key" in step]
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


def _carried(flat: Flat, before: Cells, origins: Mapping[str, str]) -> Cells:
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
            if leaf := flat.leaves.get(field):
                cell = _refitted(cell, flat.fields[field].get(leaf.language))
            sent = (*(mark for mark in there.sent if mark not in cell.sent), *cell.sent)
            cells[field][target] = cell._replace(
                sent=sent, set_aside=there.set_aside, announced_in=there.announced_in
            )
    return cells


def _refitted(cell: Cell, source: Any) -> Cell:
    """Marking one word turns a lone run into a sentence, whose values are nodes, not strings."""
    if not cell.task:
        return cell
    editor, caller, machine = (
        value and replace(value, data=rich_text.refitted(value.data, source))
        for value in (cell.editor, cell.caller, cell.machine)
    )
    return cell._replace(editor=editor, caller=caller, machine=machine)


def _share_echoes(record: Record, flat: Flat, cells: Cells) -> None:
    """Let a leaf recognise the values that were announced for others in its list.

    A service that copies an item, or keeps translations by position, saves our German for one item
    beside the English of another. It must not become the service's own. In a list that has no
    duplicates and has not changed, such a value was typed by a person, unless it is that of an
    item which was removed or rewritten earlier.
    """
    old = {field: leaf.path for field, leaf in record.live_leaves().items()}
    texts = Counter(
        (configured_as(field), digest(flat.fields[field].get(leaf.language)))
        for field, leaf in flat.leaves.items()
    )
    unsettled = {pattern for (pattern, _), count in texts.items() if count > 1}
    unsettled |= {configured_as(f) for f, leaf in flat.leaves.items() if old.get(f) != leaf.path}
    announced: dict[tuple[str, object], set[str]] = defaultdict(set)
    for (field, tag), cell in record.cells.items():
        pattern, is_removed = configured_as(field), field in record.leaves and field not in old
        if tag and (pattern in unsettled or is_removed):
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
