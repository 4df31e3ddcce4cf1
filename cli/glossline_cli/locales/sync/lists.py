"""When a source's list gains, loses or reorders items, the translated list is reordered to match.

Items move whole, as they are written, before anything is filled. So no text is written over
another. An item whose source is gone is deleted if it is the model's, and otherwise goes last.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from glossline_cli.locales.formats.catalog import Edit, ListItem, ListPair, digest, splice
from glossline_cli.locales.sync.lock import OURS, REMOVED, Mark, Marks, text_digest
from glossline_cli.locales.sync.targets import Opened

_Place = tuple[int, str]
"""An item's index, and the rest of a text's key: `(2, "/title")` for `steps/2/title`."""
_Sources = frozenset[str]
"""What an item is recognised by: the digests of its source texts."""


@dataclass(frozen=True, slots=True)
class Reordered:
    target: Opened  # as if its file were reordered already, with blanks for the new items
    lists: frozenset[str]  # the keys of the outermost lists that were changed
    leftovers: Mapping[str, Mark]  # people's texts whose source has left its list


@dataclass(frozen=True, slots=True)
class _Translated:
    item: ListItem
    marks: dict[str, Mark]  # by the rest of the key
    sources: _Sources

    def is_owned_by(self, owners: Container[str]) -> bool:
        marked = {rest: mark.value for rest, mark in self.marks.items() if mark.owner in owners}
        texts = self.item.texts.items()
        return bool(marked) and all(marked.get(rest) == text_digest(text) for rest, text in texts)


def reorder_lists(target: Opened, *, skipped: Container[str] = ()) -> Reordered:
    """Outer lists go first, since that changes the keys of the lists inside them."""
    changed, leftovers, depth = set[str](), dict[str, Mark](), -1
    while (marks := target.marks).marks:
        every = {pair.key: pair for pair in target.catalog.lists() if pair.source and pair.target}
        if not (depths := [key.count("/") for key in every if key.count("/") > depth]):
            break
        depth = min(depths)
        keys = {key for key in every if key.count("/") == depth and not list_of(key, skipped)}
        confirmed, unconfirmed, edits = dict(marks.marks), dict(marks.unconfirmed), list[Edit]()
        intended, text = _by_list(unconfirmed, keys), target.data.decode()
        for key, old in _by_list(confirmed, keys).items():
            pair = every[key]
            items, order = _arrange(pair, old, intended[key])
            for index, rest in (*old, *intended[key]):
                confirmed.pop(f"{key}/{index}{rest}", None)
                unconfirmed.pop(f"{key}/{index}{rest}", None)
            for index, origin in enumerate(order):
                is_leftover = index >= len(pair.source)
                for rest, mark in () if origin is None else items[origin].marks.items():
                    if is_leftover:
                        mark = leftovers[f"{key}/{index}{rest}"] = mark._replace(owner=REMOVED)
                    confirmed[f"{key}/{index}{rest}"] = mark.in_use()
            if order != list(range(len(items))):
                edits.append(_rewritten(pair, order, text))
                changed.add(list_of(key, every) or key)
        target = replace(target, marks=Marks(confirmed, unconfirmed))
        if edits:
            target = target.holding(splice(text, edits).encode())
    return Reordered(target, frozenset(changed), leftovers)


def list_of(key: str, lists: Container[str]) -> str | None:
    """The outermost of these lists that the key is, or is in."""
    parts = key.split("/")
    parents = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
    return next((parent for parent in parents if parent in lists), None)


def _by_list(marks: Mapping[str, Mark], lists: Container[str]) -> dict[str, dict[_Place, Mark]]:
    found: dict[str, dict[_Place, Mark]] = defaultdict(dict)
    for key, mark in marks.items():
        if name := list_of(key, lists):
            index, slash, rest = key[len(name) + 1 :].partition("/")
            if index.isdecimal():
                found[name][int(index), slash + rest] = mark
    return found


def _arrange(
    pair: ListPair, marks: Mapping[_Place, Mark], intended: Mapping[_Place, Mark]
) -> tuple[list[_Translated], list[int | None]]:
    """The translated items, and the index of the one for each place. None is a new item."""
    wanted = [frozenset(map(digest, item.texts.values() or [item.blank])) for item in pair.source]
    items = _translated(pair, marks, intended, wanted)
    if all(_fits(mark, wanted, index) for (index, _), mark in marks.items()):
        # The source is the same, so any other order is a person's choice, as in a sorted list.
        stay = [
            replace(one, marks={r: m for r, m in one.marks.items() if _fits(m, wanted, index)})
            for index, one in enumerate(items)
        ]
        return stay, list(range(len(items)))
    origins = _same_items([one.sources for one in items], wanted)
    origins |= _edited_items(items, len(wanted), origins)
    used = set(origins.values())
    peoples = (n for n, one in enumerate(items) if one.item.texts and not one.is_owned_by(OURS))
    left = [index for index in peoples if index not in used]
    order = [*map(origins.get, range(len(wanted))), *left]
    is_only_longer = order == [*range(len(items)), *[None] * (len(order) - len(items))]
    return items, order[: len(items)] if is_only_longer else order


def _fits(mark: Mark, wanted: Sequence[_Sources], index: int) -> bool:
    if mark.owner == REMOVED:
        return index >= len(wanted)
    return index < len(wanted) and mark.source in wanted[index]


def _translated(
    pair: ListPair,
    marks: Mapping[_Place, Mark],
    intended: Mapping[_Place, Mark],
    wanted: Sequence[_Sources],
) -> list[_Translated]:
    """Which source each item was written for. A person may have moved or edited it since."""
    held = {
        (index, rest): text_digest(text)
        for index, item in enumerate(pair.target)
        for rest, text in item.texts.items()
    }
    written = {place: mark for place, mark in intended.items() if held.get(place) == mark.value}
    found = {place: mark for place, mark in marks.items() if held.get(place) == mark.value}
    displaced = [mark for place, mark in marks.items() if place not in found]
    by_text = {mark.value: mark for mark in sorted(displaced, key=lambda m: m.owner not in OURS)}
    moved = {p: by_text[text] for p, text in held.items() if p not in found and text in by_text}
    # Where a person has followed the source's change, a new text is for the place that it is in.
    is_resized = len(pair.target) == len(wanted) != 1 + max(marks)[0]
    is_followed = moved or is_resized or (not found and len(held) > 1)
    by_item: dict[int, dict[str, Mark]] = defaultdict(dict)
    for (index, rest), mark in {**(found if is_followed else marks), **moved, **written}.items():
        by_item[index][rest] = mark
    items, every = [], frozenset().union(*wanted)
    for index, item in enumerate(pair.target):
        sources = frozenset(mark.source for mark in by_item[index].values())
        copies = every.intersection(map(digest, item.texts.values() or [item.blank]))
        here = wanted[index] if is_followed and index < len(wanted) else frozenset()
        items.append(_Translated(item, by_item[index], sources or copies or here))
    return items


def _same_items(old: Sequence[_Sources], new: Sequence[_Sources]) -> dict[int, int]:
    """The old index for each new one whose source is still there, at least in part."""
    origins: dict[int, int] = {}
    counts = [Counter(source for sources in side for source in sources) for side in (old, new)]
    clues: list[Callable[[Sequence[_Sources], int], Iterable[Hashable]]] = [
        lambda side, n: [(side[n], side[n - 1] if n else None)],  # tells equal items apart
        lambda side, n: [side[n]],
        lambda side, n: sorted(s for s in side[n] if counts[0][s] == counts[1][s] == 1),
    ]
    for clues_of in clues:
        free = set(range(len(old))) - set(origins.values())
        candidates: dict[Hashable, deque[int]] = defaultdict(deque)
        for index in sorted(free):
            for clue in clues_of(old, index):
                candidates[clue].append(index)
        for index in range(len(new)):
            for clue in clues_of(new, index):
                if index not in origins and candidates[clue] and candidates[clue][0] in free:
                    origins[index] = candidates[clue].popleft()
                    free.remove(origins[index])
    return origins


def _edited_items(
    items: Sequence[_Translated], count: int, origins: Mapping[int, int]
) -> dict[int, int]:
    """An item was edited if its source went and another came after the same neighbour."""
    used = set(origins.values())
    gone: dict[int, list[int]] = defaultdict(list)
    came: dict[int, list[int]] = defaultdict(list)
    for previous, end in pairwise([-1, *sorted(used), len(items)]):
        gone[previous] = [
            n for n in range(previous + 1, end) if not items[n].is_owned_by([REMOVED])
        ]
    for previous, end in pairwise([-1, *sorted(origins), count]):
        came[origins.get(previous, -1)] = list(range(previous + 1, end))
    has_shifted = any(index != origin for index, origin in origins.items())
    return {
        index: origin
        for neighbour, indexes in came.items()
        if len(indexes) == len(gone[neighbour]) or not has_shifted
        for index, origin in zip(indexes, gone[neighbour], strict=False)
    }


def _rewritten(pair: ListPair, order: Sequence[int | None], text: str) -> Edit:
    items = (
        pair.source[index].blank if origin is None else text[slice(*pair.target[origin].span)]
        for index, origin in enumerate(order)
    )
    return pair.target[0].span[0], pair.target[-1].span[1], pair.separator.join(items)
