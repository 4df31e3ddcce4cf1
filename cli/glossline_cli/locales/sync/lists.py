"""When a source's list gains, loses or reorders items, the translated list is reordered to match.

Items move whole, as they are written, before anything is filled. So no text is written over
another. An item whose source is gone is deleted if it is the model's, and otherwise goes last.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from glossline_cli.locales.formats.catalog import ListItem, ListPair, digest
from glossline_cli.locales.formats.file_text import TextEdit, splice
from glossline_cli.locales.sync.lock import GENERATED, REMOVED, Stamp, Stamps, text_digest
from glossline_cli.locales.sync.targets import OpenTarget

_Sources = frozenset[str]
"""What an item is recognised by: the digests of its source texts."""
_Order = list[int | None]
"""For each position in the new list, the old index of its item. None is a new item."""


class _ItemKey(NamedTuple):
    """A text's key within its list: `(2, "/title")` for `steps/2/title`."""

    position: int
    rest: str


@dataclass(frozen=True, slots=True)
class Reordered:
    target: OpenTarget  # as if its file were reordered already, with blanks for the new items
    lists: frozenset[str]  # the keys of the outermost lists that were changed
    leftovers: Mapping[str, Stamp]  # people's texts whose source has left its list


@dataclass(frozen=True, slots=True)
class _TranslatedItem:
    item: ListItem
    stamps: dict[str, Stamp]  # by the rest of the key
    sources: _Sources  # what it was written for

    def is_owned_by(self, owners: Container[str]) -> bool:
        """Whether all its texts are still as one of these owners wrote them."""
        owned = {rest: stamp.value for rest, stamp in self.stamps.items() if stamp.owner in owners}
        texts = self.item.texts.items()
        return bool(owned) and all(owned.get(rest) == text_digest(text) for rest, text in texts)


def reorder_lists(target: OpenTarget, *, skipped: Container[str] = ()) -> Reordered:
    """The target with its lists in the source's order. Nothing is written."""
    result = Reordered(target, frozenset(), {})
    depth = -1  # of the lists last reordered, as the number of slashes in their keys
    # Outer lists go first, since moving their items changes the keys of the lists inside them.
    while result.target.stamps.confirmed:
        lists = result.target.catalog.lists()
        pairs = {pair.key: pair for pair in lists if pair.source and pair.target}
        deeper = [key.count("/") for key in pairs if key.count("/") > depth]
        if not deeper:
            break
        depth = min(deeper)
        keys = {key for key in pairs if key.count("/") == depth and not list_of(key, skipped)}
        result = _reorder_level(result, pairs, keys)
    return result


def _reorder_level(so_far: Reordered, pairs: Mapping[str, ListPair], keys: set[str]) -> Reordered:
    """Reorder the lists with these keys, none of which is inside another, and move their stamps."""
    target, changed, leftovers = so_far.target, set(so_far.lists), dict(so_far.leftovers)
    confirmed, unconfirmed = dict(target.stamps.confirmed), dict(target.stamps.unconfirmed)
    unconfirmed_by_list = _by_list(unconfirmed, keys)
    text = target.data.decode()
    edits = []
    for key, stamps in _by_list(confirmed, keys).items():
        pair = pairs[key]
        items, order = _arrange(pair, stamps, unconfirmed_by_list[key])
        # The list's stamps leave their old keys, and come back under their items' new positions.
        for index, rest in (*stamps, *unconfirmed_by_list[key]):
            old_key = f"{key}/{index}{rest}"
            confirmed.pop(old_key, None)
            unconfirmed.pop(old_key, None)
        for (index, rest), stamp in _moved_stamps(items, order).items():
            new_key = f"{key}/{index}{rest}"
            if index < len(pair.source):
                confirmed[new_key] = stamp.in_use()
            else:  # a person's item, kept past the source's end
                leftovers[new_key] = stamp._replace(owner=REMOVED)
                confirmed[new_key] = leftovers[new_key].in_use()
        if order != list(range(len(items))):
            edits.append(_rewritten(pair, order, text))
            outermost_list = list_of(key, pairs) or key
            changed.add(outermost_list)
    target = replace(target, stamps=Stamps(confirmed, unconfirmed))
    if edits:
        target = target.with_data(splice(text, edits).encode())
    return Reordered(target, frozenset(changed), leftovers)


def _moved_stamps(items: Sequence[_TranslatedItem], order: _Order) -> dict[_ItemKey, Stamp]:
    """The items' stamps, by the keys that they have in the new order."""
    moved = {}
    for new_index, old_index in enumerate(order):
        if old_index is not None:
            for rest, stamp in items[old_index].stamps.items():
                moved[_ItemKey(new_index, rest)] = stamp
    return moved


def list_of(key: str, lists: Container[str]) -> str | None:
    """The outermost of these lists that the key is, or is in."""
    parts = key.split("/")
    parents = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
    return next((parent for parent in parents if parent in lists), None)


def _by_list(
    stamps: Mapping[str, Stamp], lists: Container[str]
) -> dict[str, dict[_ItemKey, Stamp]]:
    """The stamps of the texts in each of these lists."""
    by_list: dict[str, dict[_ItemKey, Stamp]] = defaultdict(dict)
    for key, stamp in stamps.items():
        if list_key := list_of(key, lists):
            index, slash, rest = key[len(list_key) + 1 :].partition("/")
            if index.isdecimal():
                by_list[list_key][_ItemKey(int(index), slash + rest)] = stamp
    return by_list


def _arrange(
    pair: ListPair, stamps: Mapping[_ItemKey, Stamp], unconfirmed: Mapping[_ItemKey, Stamp]
) -> tuple[list[_TranslatedItem], _Order]:
    """The target's items, and the order that they should be in."""
    sources = [_digests(item) for item in pair.source]
    items = _translated_items(pair, stamps, unconfirmed, sources)
    same_order: _Order = list(range(len(items)))
    if all(_fits(stamp, sources, key.position) for key, stamp in stamps.items()):
        # The source is the same, so any other order is a person's choice, as in a sorted list.
        # Each item stays, and loses the stamps that were for another position.
        for index, item in enumerate(items):
            for rest, stamp in list(item.stamps.items()):
                if not _fits(stamp, sources, index):
                    del item.stamps[rest]
        return items, same_order
    origins = _same_items([item.sources for item in items], sources)
    origins |= _edited_items(items, len(sources), origins)
    order = [origins.get(index) for index in range(len(sources))]
    placed = set(origins.values())
    for index, item in enumerate(items):
        if index not in placed and item.item.texts and not item.is_owned_by(GENERATED):
            order.append(index)  # A person's item is never deleted.
    # New items at the end are ordinary gaps, which need no reordering.
    start, end = order[: len(items)], order[len(items) :]
    is_only_longer = start == same_order and all(origin is None for origin in end)
    return items, same_order if is_only_longer else order


def _digests(item: ListItem) -> _Sources:
    """The digests of an item's texts. One with no text, such as a number, is taken as written."""
    return frozenset(map(digest, item.texts.values() or [item.blank]))


def _fits(stamp: Stamp, sources: Sequence[_Sources], index: int) -> bool:
    """Whether the stamp is for the source's item at this index. A leftover fits past the end."""
    if stamp.owner == REMOVED:
        return index >= len(sources)
    return index < len(sources) and stamp.source in sources[index]


def _translated_items(
    pair: ListPair,
    stamps: Mapping[_ItemKey, Stamp],
    unconfirmed: Mapping[_ItemKey, Stamp],
    sources: Sequence[_Sources],
) -> list[_TranslatedItem]:
    """The target's items, each with the source that it was written for.

    A person may have moved or edited an item since it was stamped, so stamps follow their texts.
    """
    values = {
        _ItemKey(index, rest): text_digest(text)
        for index, item in enumerate(pair.target)
        for rest, text in item.texts.items()
    }
    # A stamp's text is newly written there, still in its place, or moved to another position.
    written = {key: stamp for key, stamp in unconfirmed.items() if values.get(key) == stamp.value}
    in_place = {key: stamp for key, stamp in stamps.items() if values.get(key) == stamp.value}
    displaced = [stamp for key, stamp in stamps.items() if key not in in_place]
    # People's stamps go last, so that they win in `by_value` where two texts are equal.
    displaced.sort(key=lambda stamp: not stamp.is_generated)
    by_value = {stamp.value: stamp for stamp in displaced}
    moved = {
        key: by_value[value]
        for key, value in values.items()
        if key not in in_place and value in by_value
    }

    # If a person has already adapted the list to the source's change, a text with no stamp is for
    # the position that it is in. Otherwise, it is an edit of the text that was stamped there.
    old_length = 1 + max(key.position for key in stamps)
    is_resized = len(pair.target) == len(sources) and len(sources) != old_length
    is_rewritten = not in_place and len(values) > 1
    is_adapted = bool(moved) or is_resized or is_rewritten
    kept = in_place if is_adapted else stamps
    stamps_of_item: dict[int, dict[str, Stamp]] = defaultdict(dict)
    for key, stamp in {**kept, **moved, **written}.items():
        stamps_of_item[key.position][key.rest] = stamp

    all_sources = frozenset().union(*sources)
    items = []
    for index, item in enumerate(pair.target):
        written_for = frozenset(stamp.source for stamp in stamps_of_item[index].values())
        if not written_for:
            written_for = all_sources & _digests(item)  # It may be a copy of its source.
        if not written_for and is_adapted and index < len(sources):
            written_for = sources[index]
        items.append(_TranslatedItem(item, stamps_of_item[index], written_for))
    return items


def _same_items(old: Sequence[_Sources], new: Sequence[_Sources]) -> dict[int, int]:
    """The old index for each new one whose source is still there, at least in part.

    Items are paired in three rounds, by ever weaker clues.
    """
    old_uses = Counter(source for sources in old for source in sources)
    new_uses = Counter(source for sources in new for source in sources)
    unique = {source for source in old_uses if old_uses[source] == new_uses[source] == 1}

    def item_and_previous(items: Sequence[_Sources], index: int) -> Iterable[Hashable]:
        previous = items[index - 1] if index else None  # It tells equal items apart.
        return [(items[index], previous)]

    def whole_item(items: Sequence[_Sources], index: int) -> Iterable[Hashable]:
        return [items[index]]

    def unique_texts(items: Sequence[_Sources], index: int) -> Iterable[Hashable]:
        return sorted(items[index] & unique)

    origins: dict[int, int] = {}
    unpaired = set(range(len(old)))
    for clues_of in (item_and_previous, whole_item, unique_texts):
        old_by_clue: dict[Hashable, deque[int]] = defaultdict(deque)
        for index in sorted(unpaired):
            for clue in clues_of(old, index):
                old_by_clue[clue].append(index)
        for index in range(len(new)):
            for clue in clues_of(new, index):
                candidates = old_by_clue[clue]
                if index not in origins and candidates and candidates[0] in unpaired:
                    origins[index] = candidates.popleft()
                    unpaired.remove(origins[index])
    return origins


def _edited_items(
    items: Sequence[_TranslatedItem], new_length: int, origins: Mapping[int, int]
) -> dict[int, int]:
    """The old index for each new one whose source was edited.

    An item counts as edited if its source went and another came after the same neighbour: B in
    `A B C`, which became `A X C`. If other items have shifted, as many must come as went.
    """
    gone_after: dict[int, list[int]] = {}  # by the neighbour's old index; -1 is the list's start
    for neighbour, end in pairwise([-1, *sorted(origins.values()), len(items)]):
        between = range(neighbour + 1, end)
        gone_after[neighbour] = [old for old in between if not items[old].is_owned_by([REMOVED])]
    has_shifted = any(index != origin for index, origin in origins.items())
    edited: dict[int, int] = {}
    for neighbour, end in pairwise([-1, *sorted(origins), new_length]):
        came = range(neighbour + 1, end)
        gone = gone_after[origins.get(neighbour, -1)]
        if len(came) == len(gone) or not has_shifted:
            edited.update(zip(came, gone, strict=False))
    return edited


def _rewritten(pair: ListPair, order: _Order, text: str) -> TextEdit:
    """The edit that puts the target's items in this order, with a blank for each new one."""
    items = []
    for index, origin in enumerate(order):
        if origin is None:
            items.append(pair.source[index].blank)
        else:
            items.append(text[pair.target[origin].start : pair.target[origin].end])
    return TextEdit(pair.target[0].start, pair.target[-1].end, pair.separator.join(items))
