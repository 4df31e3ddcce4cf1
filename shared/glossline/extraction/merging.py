"""Merge the values that the excerpts of a long text gave for one field."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from glossline.contracts.doubts import Doubt
from glossline.extraction.row import Offer, is_empty
from glossline.extraction.schema.shapes import ListShape, Shape, child_of
from glossline.extraction.schema.values import shown, spell
from glossline.text.json_values import Path
from glossline.text.lookups import grouped
from glossline.text.values import loose_digest

_MAX_REASONS = 5
# A list with no more items than this for each excerpt is not what a table's rows went into.
_FEW_ITEMS = 3


def merge(field: str, shape: Shape | None, offers: Sequence[Offer]) -> tuple[Offer, list[Doubt]]:
    """One offer for the whole text, and the doubts that merging raised.

    Lists are joined and objects merged. Of scalars that differ, true wins, or else the first.
    """
    if len(offers) == 1:
        return offers[0], []
    merger = _Merger(field, offers)
    sources = [_Given(index, (field,), offer.value) for index, offer in enumerate(offers)]
    value = merger.value(shape, (field,), sources)
    kept = [index for index in range(len(offers)) if merger.renamed(index, field)]
    with_a_value = [offers[index] for index in kept if not is_empty(offers[index].value)] or offers
    doubts = [
        replace(doubt, message=message)
        for index in kept
        for doubt in offers[index].doubts
        if (message := merger.reworded(index, doubt.message))
    ]
    model = ", ".join(sorted({offer.model for offer in with_a_value}))
    return Offer(value, model, merger.notes(kept), doubts=tuple(doubts)), merger.doubts


class _Given(NamedTuple):
    offer: int
    path: Path
    """Where the value stood in that offer."""
    value: Any


class _Merger:
    def __init__(self, field: str, offers: Sequence[Offer]) -> None:
        self.doubts: list[Doubt] = []
        self._field, self._offers = field, offers
        # By offer and path: where a list's item went, or None for a value that was not taken.
        self._moved: dict[tuple[int, str], str | None] = {}

    def value(self, shape: Shape | None, path: Path, sources: Sequence[_Given]) -> Any:
        """Merge what the offers give for `path`. Notes what moved, was dropped or conflicts."""
        given = [source for source in sources if not is_empty(source.value)]
        if not given:
            return next((source.value for source in sources if source.value is not None), None)
        if all(isinstance(source.value, dict) for source in given):
            members = grouped(
                (key, _Given(source.offer, (*source.path, key), member))
                for source in given
                for key, member in source.value.items()
            )
            return {
                key: self.value(child_of(shape, key), (*path, key), values)
                for key, values in members.items()
            }
        sequence = shape.sequence if shape else None
        are_lists = all(isinstance(source.value, list) for source in given)
        if sequence and not sequence.positions and are_lists:
            return self._list(sequence, path, given)
        winner = next((source for source in given if source.value is True), given[0])
        for source in sources:
            if source is not winner:
                self._moved[source.offer, spell(source.path)] = None
        rivals = [source for source in given if _identity(source.value) != _identity(winner.value)]
        if rivals:
            values = f"{shown(winner.value)} and {shown(rivals[0].value)}"
            self._doubt("conflict", path, f"parts of the text give different values, {values}")
        return winner.value

    def renamed(self, offer: int, path: str) -> str | None:
        """Where a path in offer number `offer` is after merging. None if its value was dropped."""
        # The longest start that moved decides: `items[3].price`, then `items[3]`, then `items`.
        step_ends = [match.start() for match in re.finditer(r"[.\[]|$", path)]
        for end in reversed(step_ends):
            if (offer, path[:end]) in self._moved:
                moved = self._moved[offer, path[:end]]
                return moved + path[end:] if moved else None
        return path

    def reworded(self, offer: int, message: str) -> str | None:
        """A message such as `items[3].price: …` with its path after merging. None if dropped."""
        path, colon, rest = message.partition(": ")
        renamed = self.renamed(offer, path)
        return renamed + colon + rest if renamed else None

    def notes(self, kept: Sequence[int]) -> dict[str, Any]:
        """The provenance of the kept offers as one, with paths into the merged value."""
        notes: dict[str, Any] = {}
        reasons: list[str | None] = []
        for index in kept:
            its_notes = self._offers[index].notes
            for path, evidence in its_notes.get("evidence_at", {}).items():
                if renamed := self.renamed(index, path):
                    notes.setdefault("evidence_at", {}).setdefault(renamed, evidence)
            given_reasons = its_notes.get("reason", "").split("; ")
            reasons += [self.reworded(index, reason) for reason in given_reasons]
            first = {
                name: its_notes[name] for name in ("evidence", "candidate") if name in its_notes
            }
            notes = first | notes  # An earlier offer's entry wins.
        if distinct := list(dict.fromkeys(filter(None, reasons))):
            notes["reason"] = "; ".join(distinct[:_MAX_REASONS])
        return notes

    def _list(self, sequence: ListShape, path: Path, given: Sequence[_Given]) -> list[Any]:
        """Join the offers' lists, merging items for the same thing. Records where each one went."""
        groups = self._same_items(sequence, given)
        limit = len(groups) if sequence.max_items is None else sequence.max_items
        if len(groups) > limit:
            problem = f"the parts of the text give {len(groups)} items; the first {limit} are kept"
            self._doubt("too_many_items", path, problem)
        for index, group in enumerate(groups):
            for source in group:
                place = spell((*path, index)) if index < limit else None
                self._moved[source.offer, spell(source.path)] = place
        return [
            group[0].value if len(group) == 1 else self.value(sequence.items, (*path, i), group)
            for i, group in enumerate(groups[:limit])
        ]

    def _same_items(self, sequence: ListShape, given: Sequence[_Given]) -> list[list[_Given]]:
        """Group the items that several excerpts give for one thing, such as a contract's party.

        Rows of a table are never grouped: two equal rows are two facts.
        """
        is_long = sum(len(source.value) for source in given) > _FEW_ITEMS * len(given)
        groups: list[list[_Given]] = []
        first_group_by_key: dict[str, list[_Given]] = {}
        for offer, path, items in given:
            is_table = is_long and self._offers[offer].from_listing
            for index, item in enumerate(items):
                # An item with no keys joins no group, and no later item joins it.
                keys = [] if _may_repeat(item, sequence, is_table=is_table) else list(_keys(item))
                candidates = (first_group_by_key[key] for key in keys if key in first_group_by_key)
                group = next((one for one in candidates if _belongs(offer, item, one)), None)
                if group is None:
                    group = []
                    groups.append(group)
                group.append(_Given(offer, (*path, index), item))
                for key in keys:
                    first_group_by_key.setdefault(key, group)
        return groups

    def _doubt(self, code: str, path: Path, problem: str) -> None:
        # No excerpt shows the model what the others say, so asking again cannot settle it.
        self.doubts.append(Doubt(code, f"{spell(path)}: {problem}.", self._field, ask_model=False))


def _may_repeat(item: Any, sequence: ListShape, *, is_table: bool) -> bool:
    """Whether an equal item from another excerpt is a second fact, and not the same one again."""
    if sequence.unique is not None:
        return not sequence.unique
    # The schema does not say. Strings and objects name things, while numbers and rows may recur.
    if isinstance(item, str):
        return False
    return is_table or not isinstance(item, dict)


def _keys(item: Any) -> Iterator[str]:
    """The keys to match an item by: its whole value, and an object's first string, as its name."""
    yield _identity(item)
    if isinstance(item, dict):
        strings = [value for value in item.values() if isinstance(value, str)]
        if strings and strings[0]:
            yield f"name {_identity(strings[0])}"


def _belongs(offer: int, item: Any, group: Sequence[_Given]) -> bool:
    """Whether an item describes the same thing as a group from earlier excerpts."""
    if group[-1].offer == offer:  # Two items of one excerpt are two things.
        return False
    if not isinstance(item, dict):
        return True
    return not any(_scalars_conflict(item, source.value) for source in group)


def _scalars_conflict(item: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two objects give different scalars for one key. Null conflicts with nothing."""
    for key, value in item.items():
        # Lists and objects inside are merged in turn, as for a section that spans two excerpts.
        if isinstance(value, dict | list | None) or other.get(key) is None:
            continue
        if _identity(value) != _identity(other[key]):
            return True
    return False


def _identity(value: Any) -> str:
    return loose_digest(value.casefold() if isinstance(value, str) else value)
