"""When a source's list gains, loses or reorders items, the translated list is reordered to match.

Items are matched by their exact source texts, and move whole before anything is filled. An item
whose source is gone is deleted, and a person's texts in it are set aside in the lock file.
If exact texts do not show where a person's item belongs, the list is unsettled and is left alone.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple, TypeVar

from glossline_cli.locales.formats.catalog import CatalogMessage, ListItem, ListPair, digest
from glossline_cli.locales.formats.file_text import TextEdit, splice
from glossline_cli.locales.sync.lock import NO_NOTE, NO_SOURCE, REMOVED, Stamp, Stamps, text_digest
from glossline_cli.locales.sync.targets import OpenTarget

T = TypeVar("T")
_Digests = frozenset[str]


class _SourceItem(NamedTuple):
    """The digests of the source's texts in one item."""

    everything: _Digests
    words: _Digests  # without numbers and other copied values, unless it has only those


class _StampedItem(NamedTuple):
    """An item as the lock file remembers it."""

    position: int
    stamps: dict[str, Stamp]  # by what follows the item's own key: `/title`, or nothing
    sources: _Digests
    values: _Digests


def list_of(key: str, lists: Container[str]) -> str | None:
    """The outermost of `lists` that is or holds the key: `steps` for `steps/2/title`. Or None."""
    parts = key.split("/")
    parents = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
    return next((parent for parent in parents if parent in lists), None)


def reorder_lists(target: OpenTarget, *, skipped: Set[str] = frozenset()) -> OpenTarget:
    """The target with its lists in the source's order. Nothing is written."""
    result = target
    depth = -1  # of the lists last reordered, as the number of slashes in their keys
    # Outer lists go first, since moving their items changes the keys of the lists inside them.
    while not result.unsettled:
        lists = result.catalog.lists()
        pairs = {pair.key: pair for pair in lists if pair.source and pair.target}
        deeper = [key.count("/") for key in pairs if key.count("/") > depth]
        if not deeper:
            return result
        depth = min(deeper)
        keys = [key for key in pairs if key.count("/") == depth and not list_of(key, skipped)]
        result = _reorder_level(result, pairs, keys)
    # The lists around an unsettled one are left alone too, so start again without them.
    others = reorder_lists(target, skipped=skipped | result.unsettled)
    return replace(others, unsettled=others.unsettled | result.unsettled)


def _reorder_level(target: OpenTarget, pairs: dict[str, ListPair], keys: list[str]) -> OpenTarget:
    """Reorder the lists with these keys, none of which is inside another, and move their stamps."""
    changed, unsettled = set(target.reordered), set()
    confirmed, unconfirmed = dict(target.stamps.confirmed), dict(target.stamps.unconfirmed)
    messages = _by_item(((message.key, message) for message in target.catalog.messages), keys)
    confirmed_at = _by_item(confirmed.items(), keys)
    pending_at = _by_item(unconfirmed.items(), keys)
    text, edits = target.data.decode(), []
    for key in keys:
        pair, outermost = pairs[key], list_of(key, pairs) or key
        sources = [_source_item(item, messages[key][n]) for n, item in enumerate(pair.source)]
        stamped = _stamped_items(confirmed_at[key])
        at_position = {position: source.everything for position, source in enumerate(sources)}
        stamps_fit = all(item.sources <= at_position.get(item.position, set()) for item in stamped)
        if stamps_fit and len(pair.target) == len(sources):
            continue  # The source is the same, so any other order is a person's choice.
        known = _recognised(pair.target, [*stamped, *_stamped_items(pending_at[key])], sources)
        places = _settled_places(pair, sources, stamped, known)
        stays = places == {index: index for index in range(len(pair.target))}
        if places is None or not (stays or pair.is_movable):
            unsettled.add(outermost)
            continue
        for index, stamps in (*confirmed_at[key].items(), *pending_at[key].items()):
            for rest in stamps:
                confirmed.pop(f"{key}/{index}{rest}", None)
                unconfirmed.pop(f"{key}/{index}{rest}", None)
        for index, item in known.items():
            if index in places:
                for rest, stamp in item.stamps.items():
                    confirmed[f"{key}/{places[index]}{rest}"] = stamp.in_use()
            else:
                for stamp in _peoples_texts(pair.target[index], item):
                    confirmed[f"{outermost}/(set aside) {digest(*stamp)}"] = stamp
        if not stays:
            edits.append(_rewritten(pair, places, text))
            changed.add(outermost)
    target = replace(target, stamps=Stamps(confirmed, unconfirmed))
    if edits:
        target = target.with_data(splice(text, edits).encode())
    return replace(target, reordered=frozenset(changed), unsettled=frozenset(unsettled))


def _by_item(
    by_key: Iterable[tuple[str, T]], lists: Iterable[str]
) -> dict[str, dict[int, dict[str, T]]]:
    """Group values by list, index and rest of key: `steps/2/title` is `["steps"][2]["/title"]`."""
    by_list: dict[str, dict[int, dict[str, T]]] = {key: defaultdict(dict) for key in lists}
    for key, value in by_key:
        if list_key := list_of(key, by_list):
            index, slash, rest = key[len(list_key) + 1 :].partition("/")
            if index.isdecimal():
                by_list[list_key][int(index)][slash + rest] = value
    return by_list


def _source_item(item: ListItem, messages: Mapping[str, CatalogMessage]) -> _SourceItem:
    texts = [message.source for message in messages.values()] or item.texts.values()
    words = [message.source for message in messages.values() if not message.is_verbatim]
    return _SourceItem(frozenset(map(digest, texts)), frozenset(map(digest, words or texts)))


def _stamped_items(by_position: Mapping[int, dict[str, Stamp]]) -> list[_StampedItem]:
    items = []
    for position, stamps in by_position.items():
        sources = frozenset(stamp.source for stamp in stamps.values())
        values = frozenset(stamp.value for stamp in stamps.values())
        items.append(_StampedItem(position, stamps, sources, values))
    return items


def _recognised(
    items: Sequence[ListItem], stamped: Sequence[_StampedItem], sources: Sequence[_SourceItem]
) -> dict[int, _StampedItem]:
    """By index, the stamps of each target item that is unedited or is a copy of a source item."""
    values = [frozenset(map(text_digest, item.texts.values())) for item in items]
    known, moved = {}, []
    for item in stamped:
        if item.position < len(values) and item.values <= values[item.position]:
            known[item.position] = item
        else:
            moved.append(item)
    copies = {source.everything for source in sources}
    for index, digests in enumerate(values):
        if index in known or not digests:
            continue
        if origin := next((item for item in moved if item.values <= digests), None):
            moved.remove(origin)
            known[index] = origin
        elif digests in copies:
            known[index] = _StampedItem(index, {}, sources=digests, values=digests)
    return known


def _settled_places(
    pair: ListPair,
    sources: Sequence[_SourceItem],
    stamped: Sequence[_StampedItem],
    known: dict[int, _StampedItem],
) -> dict[int, int] | None:
    """Map each target item's index to its source's, or None if that cannot be told for sure.

    An item that is not in `known` was written by a person since the last run. If nothing else has
    changed, it is an edit of the item that stood there, and is added to `known`. Otherwise, if the
    list is already in the source's new order, it stays where it is.
    """
    places = _places(known, sources)
    with_texts = (index for index, item in enumerate(pair.target) if item.texts)
    if unknown := [index for index in with_texts if index not in known]:
        stamped_at = {item.position: item for item in stamped}
        is_as_before = (
            len(pair.target) == max(stamped_at, default=-1) + 1
            and all(item.position == index for index, item in known.items())
            and all(index in stamped_at for index in unknown)
        )
        is_in_order = all(index == place for index, place in places.items())
        follows_source = is_in_order and len(pair.target) == len(sources)
        if is_as_before:
            known |= {index: stamped_at[index] for index in unknown}
            places = _places(known, sources)
            if follows_source and any(places.get(index) != index for index in unknown):
                return None  # The person may have written it for the old source, or for the new.
        elif follows_source:
            places |= {index: index for index in unknown}
        else:
            return None
    # If one of two equal sources is gone, nothing shows which translation should go with it.
    kept = {known[index].sources: pair.target[index].texts for index in places if index in known}
    for index in known.keys() - places.keys():
        item, stamps = pair.target[index], known[index]
        if kept.get(stamps.sources, item.texts) != item.texts and any(_peoples_texts(item, stamps)):
            return None
    return places


def _places(known: Mapping[int, _StampedItem], sources: Sequence[_SourceItem]) -> dict[int, int]:
    """Map each target item's index to its source's. One whose source is wholly gone is left out.

    Items match by all their values, else by all their words (not numbers), else by a unique text.
    So `{title, body}` keeps its translated title when only the body is reworded.
    """
    old_uses = Counter(text for item in known.values() for text in item.sources)
    new_uses = Counter(text for source in sources for text in source.words)
    unique = {text for text in old_uses if old_uses[text] == new_uses[text] == 1}
    rules: tuple[Callable[[_Digests, _SourceItem], object], ...] = (
        lambda old, new: new.everything == old,
        lambda old, new: new.words and new.words <= old,
        lambda old, new: new.words & old & unique,
    )
    places: dict[int, int] = {}
    free = dict(enumerate(sources))
    for matches in rules:
        for index in sorted(known.keys() - places.keys()):
            for place, source in free.items():
                if matches(known[index].sources, source):
                    places[index] = place
                    del free[place]
                    break
    return places


def _peoples_texts(item: ListItem, stamped: _StampedItem) -> Iterator[Stamp]:
    """For each text that a person wrote in a deleted item, a stamp that preserves the text."""
    by_value = {stamp.value: stamp for stamp in stamped.stamps.values()}
    for rest, text in item.texts.items():
        stamp = by_value.get(text_digest(text)) or stamped.stamps.get(rest)
        if not stamp or not stamp.is_generated_as(text):
            source = stamp.source if stamp and stamp.owner != "stale" else NO_SOURCE
            yield Stamp(REMOVED, source, text_digest(text), NO_NOTE, text)


def _rewritten(pair: ListPair, places: Mapping[int, int], text: str) -> TextEdit:
    """The edit that puts the target's items in their places, with a blank for each new one."""
    items = [item.blank for item in pair.source]
    for index, place in places.items():
        items[place] = text[pair.target[index].start : pair.target[index].end]
    return TextEdit(pair.target[0].start, pair.target[-1].end, pair.separator.join(items))
