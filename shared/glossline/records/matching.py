"""Which leaf of a save continues which leaf of the record, after items were moved or edited."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

_SIMILAR = 0.5
# Bounds the comparisons for one edited item, so that a save takes linear time.
_CANDIDATES = 40


class LeafClues(NamedTuple):
    """The evidence about one leaf. Items come in the order of their document."""

    id: str
    address: str
    text: str
    traits: str
    """A digest of the other members of its list items, such as a price. Empty if there are none."""
    peoples: frozenset[str]
    """The digests of people's translations: those it holds, or those that the save brings."""
    echoes: frozenset[str]
    """The same for all translations."""


Sign = Callable[[LeafClues], Hashable]
"""What two items must share to be paired. A false sign pairs with nothing."""


def match(old: Sequence[LeafClues], new: Sequence[LeafClues]) -> dict[str, str]:
    """For each new item that continues an old one, that one's id. Position is never evidence."""
    pairs = _Pairs(old, new)
    _pair_unedited(pairs, old, new)
    _pair_edited(pairs, old, new)
    return pairs.origins


class _Pairs:
    def __init__(self, old: Sequence[LeafClues], new: Sequence[LeafClues]) -> None:
        self.old = {item.id: item for item in old}
        self.new = {item.id: item for item in new}
        """Like `old`, the items that have no partner yet."""
        self.origins: dict[str, str] = {}

    def add(self, was: LeafClues, now: LeafClues) -> None:
        if was.id in self.old and now.id in self.new:
            self.origins[now.id] = was.id
            del self.old[was.id], self.new[now.id]

    def by(self, sign: Sign, new_sign: Sign | None = None) -> None:
        """Pair the items that have the same sign, in order."""
        waiting: dict[Hashable, deque[LeafClues]] = defaultdict(deque)
        for item in self.old.values():
            waiting[sign(item)].append(item)
        for item in list(self.new.values()):
            if (mark := (new_sign or sign)(item)) and waiting[mark]:
                self.add(waiting[mark].popleft(), item)


def _pair_unedited(pairs: _Pairs, old: Sequence[LeafClues], new: Sequence[LeafClues]) -> None:
    """Duplicates are told apart by their items' other members, their translations, then order."""
    before, after = (Counter(item.address for item in side) for side in (old, new))
    peoples = frozenset().union(*(item.peoples for item in old))

    def is_recounted(item: LeafClues) -> bool:
        return before[item.address] != after[item.address]

    def by_people(item: LeafClues) -> Hashable:
        # A save without a correction may only be late, unless a duplicate came or went.
        marks = item.peoples & peoples
        return (marks or (item.echoes and is_recounted(item))) and (
            item.address,
            item.traits,
            marks,
        )

    def by_neighbour(side: Sequence[LeafClues], offset: int) -> Sign:
        around = ["", *(item.address for item in side), ""]
        neighbours = {item.id: around[n + 1 + offset] for n, item in enumerate(side)}
        return lambda i: is_recounted(i) and (i.address, i.traits, neighbours[i.id])

    pairs.by(by_people)
    for offset in (-1, 1):
        pairs.by(by_neighbour(old, offset), by_neighbour(new, offset))
    pairs.by(lambda item: (item.address, item.traits))
    pairs.by(lambda item: item.address)


def _pair_edited(pairs: _Pairs, old: Sequence[LeafClues], new: Sequence[LeafClues]) -> None:
    """An edited item still has its translations, or its other members, or most of its text."""
    pairs.by(lambda item: item.text)
    owners = {mark: item for item in pairs.old.values() for mark in item.echoes}
    for item in list(pairs.new.values()):
        for mark in sorted(item.echoes & owners.keys()):
            pairs.add(owners[mark], item)
    before, after = (Counter(item.traits for item in side) for side in (old, new))
    pairs.by(lambda item: before[item.traits] == after[item.traits] == 1 and item.traits)
    if not (pairs.old and pairs.new):
        return
    gone = [(item, _trigrams(item.text)) for item in pairs.old.values()]
    scored = []
    for number, item in enumerate(pairs.new.values()):
        grams = _trigrams(item.text)
        first = max(0, min(number - _CANDIDATES // 2, len(gone) - _CANDIDATES))
        for was, theirs in gone[first : first + _CANDIDATES]:
            if (score := 2 * len(grams & theirs) / (len(grams) + len(theirs))) >= _SIMILAR:
                scored.append((score, was, item))
    for _, was, item in sorted(scored, key=lambda entry: -entry[0]):
        pairs.add(was, item)


def _trigrams(text: str) -> set[str]:
    text = f"  {text.casefold()} "
    return {text[start : start + 3] for start in range(len(text) - 2)}
