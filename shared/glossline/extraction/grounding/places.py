"""Where the text states each value, as far as code can see without the model's help."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from glossline.contracts.doubts import Doubt
from glossline.extraction.grounding.evidence import Evidence, evidence_at, label_fit, labels_of
from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.indexes.words import WordSpan
from glossline.extraction.grounding.roles import Role
from glossline.extraction.grounding.values.addresses import address_places, is_address
from glossline.extraction.grounding.values.dates import date_places
from glossline.extraction.grounding.values.digits import AMOUNT
from glossline.extraction.grounding.values.names import name_places, other_name_places
from glossline.extraction.grounding.values.numbers import check_number, number_places
from glossline.extraction.grounding.values.times import time_places
from glossline.extraction.schema import ScalarValue
from glossline.extraction.schema.values import is_number, path_in
from glossline.text.json_values import Path
from glossline.text.lookups import grouped

MOST_EVIDENCE = 2_000
"""For one field. The evidence of a very long table would be too large for a reply."""

# Of the places that state a value, this many are compared to choose its evidence.
_MOST_COMPARED = 12

Leaves = Sequence[tuple[ScalarValue, Role]]


class ValuePlaces:
    """The places of one field's values. A long table repeats a value, so each is sought once."""

    def __init__(self, index: TextIndex) -> None:
        self.index = index
        self._known: dict[tuple[int, type, Any], list[WordSpan]] = {}

    def of(self, value: Any, role: Role) -> list[WordSpan]:
        """Where the text states the value, in order. Empty for a choice, a score or prose."""
        key = (id(role), type(value), value)
        if key not in self._known:
            spans = {WordSpan(*span) for span in _places(value, role, self.index)}
            self._known[key] = sorted(filter(self.index.is_in_one_field, spans))
        return self._known[key]

    def evidence(self, leaves: Leaves) -> Iterator[tuple[Path, Evidence]]:
        """For each value that the text states, its path and the best passage to show for it."""
        with_places = [(leaf, role) for leaf, role in leaves if self.of(leaf.value, role)]
        items = grouped((item_of(leaf.path), (leaf, role)) for leaf, role in with_places)
        previous_end = 0
        for item, values in items.items():
            anchor = self._anchor(values, previous_end) if item else None
            for leaf, role in values:
                yield leaf.path, evidence_at(*self._best(leaf, role, anchor), self.index)
            if anchor is not None:
                previous_end = self._line_of(anchor).end

    def _anchor(self, item: Leaves, previous_end: int) -> int | None:
        """Where a list item is in the text: the position of its value that occurs least often.

        If that value occurs more than once, take the line that holds most of the item's values.
        """
        first_leaf, _ = item[0]
        if len(item) == 1 and isinstance(first_leaf.path[-1], int):
            return None  # A plain value in a list has nothing that belongs beside it.
        all_places = [self.of(leaf.value, role) for leaf, role in item]
        rarest = min(all_places, key=len)
        following = bisect_left(rarest, (previous_end, 0))
        # Items usually keep the text's order, so places after the previous item come first.
        candidates = (rarest[following:] + rarest[:following])[:_MOST_COMPARED]

        def values_on_line(place: WordSpan) -> int:
            line = self._line_of(place.start)
            return sum(1 for places in all_places if _within(places, line))

        return max(candidates, key=values_on_line).start

    def _best(self, leaf: ScalarValue, role: Role, anchor: int | None) -> WordSpan:
        """The place to show as evidence. In a list, on its item's line or else the nearest."""
        places = self.of(leaf.value, role)
        if anchor is not None:
            following = bisect_left(places, (anchor, 0))
            neighbours = places[max(following - 1, 0) : following + 1]
            nearest = min(neighbours, key=lambda place: abs(place.start - anchor))
            places = _within(places, self._line_of(anchor)) or [nearest]
        if len(places) == 1:
            return places[0]
        labels = labels_of(" ".join(role.words), role.description)

        def rank(place: WordSpan) -> tuple[bool, bool, float]:
            # A number's best place passes the checks and has the field's unit: the 3 of `3 kg` is
            # better than that of `3 EUR`, which is better than that of `3 May 2027`.
            passes = has_unit = True
            if is_number(leaf.value):
                numbers = self.index.quantities.within(*place)
                passes = not check_number(Decimal(str(leaf.value)), role, self.index, numbers)
                has_unit = not role.unit or bool(numbers.units)
            return passes, has_unit, label_fit(place, labels, self.index)

        return max(places[:_MOST_COMPARED], key=rank)

    def _line_of(self, position: int) -> WordSpan:
        text = self.index.text
        end = text.find("\n", position)
        return WordSpan(text.rfind("\n", 0, position) + 1, end if end >= 0 else len(text))


def cut_short(evidence_at: Mapping[str, Evidence], doubts: Iterable[Doubt]) -> dict[str, Evidence]:
    """The evidence of a field's first values, and of each later one that is doubted."""
    doubted = {path_in(doubt.message) for doubt in doubts}
    return {
        path: evidence
        for number, (path, evidence) in enumerate(evidence_at.items())
        if number < MOST_EVIDENCE or path in doubted
    }


def item_of(path: Path) -> Path:
    """The path of the innermost list item that holds a value. Empty if no list does."""
    depths = [depth for depth, step in enumerate(path, start=1) if isinstance(step, int)]
    return path[: max(depths, default=0)]


def _within(places: list[WordSpan], line: WordSpan) -> list[WordSpan]:
    return places[bisect_left(places, (line.start, 0)) : bisect_left(places, (line.end, 0))]


def _places(value: Any, role: Role, index: TextIndex) -> Sequence[tuple[int, int]]:
    """Where the text states a value. A string is sought as it is, then ever more loosely."""
    if role.treatment in ("classify", "judge"):
        return []
    if is_number(value):
        return number_places(Decimal(str(value)), role, index)
    if not isinstance(value, str):
        return []
    if moments := date_places(value, index) or time_places(value, index):
        return moments
    if is_address(value, role):
        return address_places(value, index)
    if AMOUNT.fullmatch(value) and (amounts := number_places(Decimal(value), role, index)):
        return amounts
    spellings = (value, *role.aliases_of(value))
    exact = [span for spelling in spellings for span in index.words.find_exact(spelling)]
    if same_letters := exact or list(index.words.find(value)):
        return same_letters
    return name_places(value, index) or list(other_name_places(value, index))
