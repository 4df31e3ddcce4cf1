"""Find a model's quote in the text, at the place that supports its value."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.numbers import check_number
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, Unfound
from glossline.extraction.grounding.strings import check_string
from glossline.extraction.grounding.treatments import Role, name_words
from glossline.extraction.grounding.words import STEM_LENGTH, WordSpan, are_alike, tokens_of
from glossline.extraction.schema.values import is_number

_ADVICE = "quote the exact words of the text that give it, or use null"
# How much of its line, on each side, says what a place is about.
_CONTEXT = 80
# How many places near the rest of its list item a quote is tried at.
_NEAREST = 3
_MOST_PLACES = 200


Evidence = dict[str, Any]
"""`text[start:end] == quote`, in code points, for the readable text of `field`."""


@dataclass(frozen=True, slots=True)
class ValueToQuote:
    """A value that needs a quote."""

    quote: str
    labels: set[str]
    """The words of the field's name and description."""
    value: Any
    role: Role | None
    """None for a list or an object."""
    item_strings: Sequence[str] | None
    """The strings of the list item that it belongs to, if it belongs to one."""
    is_reused: bool
    """Whether the model gave the same quote for another field."""


class Quotes:
    """Places the quotes of one field, in the order of its values."""

    def __init__(self, index: TextIndex) -> None:
        self._index = index
        self._places: dict[str, list[WordSpan]] = {}
        self._in_whole_text: dict[tuple[Decimal, int], Outcome] = {}
        self._previous_end = 0

    def place(self, quoted: ValueToQuote) -> tuple[Evidence | None, Refused | Doubted | None]:
        places = self._candidates(quoted)
        if not places:
            return None, Refused("the model's quote does not stand in the text", _ADVICE)
        if quoted.role and (holds := self._number_test(quoted.value, quoted.role)):
            places = [place for place in places if holds(place)]
            if not places:
                return None, Refused("the model's quote does not hold its number", _ADVICE)
        # Of equal places the first wins, and for a list item that is the nearest.
        start, end = max(places[:_MOST_PLACES], key=lambda place: self._fit(place, quoted.labels))
        self._previous_end = end
        field, offset = self._index.locate(start)
        quote = self._index.text[start:end]
        doubt = Doubted("its quote does not seem to support it", "evidence")
        evidence = {"field": field, "start": offset, "end": offset + len(quote), "quote": quote}
        return evidence, None if self._supports(quote, quoted) else doubt

    def _find(self, words: str) -> list[WordSpan]:
        if words not in self._places:
            locate = self._index.locate
            spans = self._index.words.find_exact(words)
            self._places[words] = sorted(s for s in spans if locate(s.start)[0] == locate(s.end)[0])
        return self._places[words]

    def _candidates(self, quoted: ValueToQuote) -> list[WordSpan]:
        places = self._find(quoted.quote)
        if quoted.item_strings is None or len(places) == 1:
            return places
        unique = (found[0] for words in quoted.item_strings if len(found := self._find(words)) == 1)
        anchor = next((place.start for place in unique), self._previous_end)
        middle = bisect_left(places, (anchor, 0))
        near = places[max(middle - _NEAREST, 0) : middle + _NEAREST]
        on_its_line = [place for place in near if self._share_a_line(anchor, place.start)]
        is_in_turn = anchor == self._previous_end
        near = places[middle : middle + _NEAREST] or near if is_in_turn else on_its_line or near
        return sorted(near, key=lambda place: (place.start < anchor, abs(place.start - anchor)))

    def _share_a_line(self, one: int, other: int) -> bool:
        return self._index.text.find("\n", min(one, other), max(one, other)) < 0

    def _number_test(self, said: Any, role: Role) -> Callable[[WordSpan], bool] | None:
        """For a number that the text writes, whether a place has it."""
        index = self._index
        if not is_number(said) or role.treatment in ("judge", "classify"):
            return None
        value = Decimal(str(said))
        # A long list repeats a number, and one check may read each place where the text has it.
        if (key := (value, id(role))) not in self._in_whole_text:
            self._in_whole_text[key] = check_number(value, role, index)
        whole = self._in_whole_text[key]
        if isinstance(whole, Refused | Unfound):
            return None  # It has its finding already.
        return lambda place: (
            check_number(value, role, index, index.quantities.within(*place)) == whole
        )

    def _fit(self, place: WordSpan, labels: set[str]) -> float:
        """How closely the field's own words precede a place, or less so follow it."""
        text, (start, end) = self._index.text, place
        before = tokens_of(text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2])[::-1]
        after = tokens_of(text[end : end + _CONTEXT].partition("\n")[0].partition(". ")[0])
        above = tokens_of(self._index.tables.heading_above(start))
        return sum(
            weight / distance
            for weight, words in ((1, before), (1, above), (0.4, after))
            for distance, word in enumerate(words, start=1)
            if _has_alike([word], labels)
        )

    def _supports(self, quote: str, quoted: ValueToQuote) -> bool:
        value, role, index = quoted.value, quoted.role, self._index
        if not role:
            return True
        if role.treatment == "classify":
            return self._supports_choice(quote, quoted, role)
        if not isinstance(value, str) or role.treatment == "judge":
            return True
        # `tomorrow` or `5 June` in the quote counts from the dates of the whole text.
        is_date = value[:4].isdigit()
        days = (index.days.anchors if is_date else None) or [index.written_at]
        in_quote = (TextIndex({"": quote}, index.languages, day) for day in days)
        outcomes = [check_string(value, role, one) for one in in_quote]
        if any(not isinstance(outcome, Refused | Unfound | Doubted) for outcome in outcomes):
            return True
        return isinstance(check_string(value, role, index), Refused | Unfound | Doubted)

    def _supports_choice(self, quote: str, quoted: ValueToQuote, role: Role) -> bool:
        """Code cannot see that `Dogs welcome` means pets, so only a clear misquote fails."""
        own = name_words(quoted.value) if isinstance(quoted.value, str) else role.words
        own = (*own, *tokens_of(" ".join(role.aliases_of(quoted.value))))
        if _has_alike(tokens_of(quote), {*quoted.labels, *own}):
            return True
        long = [word for word in own if len(word) >= STEM_LENGTH]
        is_said_elsewhere = bool(long) and all(map(self._index.words.forms_of, long))
        return not (quoted.is_reused or is_said_elsewhere)


def labels_of(name: str, description: str) -> set[str]:
    described = (word for word in tokens_of(description) if len(word) >= STEM_LENGTH)
    return {*tokens_of(" ".join(name_words(name))), *described}


def _has_alike(words: Iterable[str], labels: set[str]) -> bool:
    return any(are_alike(word, label) or f"{word}s" == label for word in words for label in labels)
