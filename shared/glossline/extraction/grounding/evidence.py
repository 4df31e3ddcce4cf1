"""Find a model's quote in the text, at the place that supports its value."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import Any
from unicodedata import category

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.indexes.words import STEM_LENGTH, WordSpan, are_alike, tokens_of
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, Unfound
from glossline.extraction.grounding.roles import Role, name_words
from glossline.extraction.grounding.values.numbers import check_number
from glossline.extraction.grounding.values.strings import check_string
from glossline.extraction.schema import ReadAnswer, RowSchema, ScalarValue
from glossline.extraction.schema.values import dotted, is_number, shown, spell
from glossline.text.json_values import Path
from glossline.text.paths import value_at

_ADVICE = "quote the exact words of the text that give it, or use null"
_DERIVED = Doubted(
    "code did not find it, so it rests on the model's quote", "derived", ask_model=False
)
_UNSUPPORTED = Doubted("its quote does not seem to support it", "evidence")
# How much of its line, on each side, says what a place is about.
_CONTEXT = 80
# How many places near the rest of its list item a quote is tried at.
_NEAREST = 3
_MOST_PLACES = 200


Evidence = dict[str, Any]
"""`text[start:end] == quote`, in code points, for the readable text of `field`."""


def evidence_at(start: int, end: int, index: TextIndex) -> Evidence:
    field, offset = index.locate(start)
    quote = index.text[start:end]
    return {"field": field, "start": offset, "end": offset + len(quote), "quote": quote}


class Quotes:
    """Places the quotes of one field, in the order of its values."""

    def __init__(self, schema: RowSchema, reading: ReadAnswer, index: TextIndex) -> None:
        self._schema, self._reading, self._index = schema, reading, index
        self.evidence: dict[Path, Evidence] = {}
        """For each quote that has been placed, by the path of the property that it is for."""
        self._spans: dict[Path, WordSpan] = {}
        self._places: dict[str, list[WordSpan]] = {}
        self._is_in_text: dict[tuple[Any, ...], bool] = {}
        self._previous_end = 0

    def check_required(
        self, leaves: Iterable[tuple[ScalarValue, Role]]
    ) -> Iterator[tuple[Path, Outcome]]:
        """Check the quote of each property that is under `grounding: evidence`."""
        done = set()
        for leaf, role in leaves:
            for path in _properties_along(leaf.path):
                if dotted(path) in self._schema.quoted and path not in done:
                    done.add(path)
                    yield path, self._check_quote(path, leaf, role)

    def excuse(self, leaf: ScalarValue, role: Role) -> Doubted | Refused | None:
        """Judge a value that is not found in the text by the model's quote for it or its parent.

        If the text has the quote, the value is only doubted, unless a measure in the quote
        contradicts it. None if there is no such quote.
        """
        for path in reversed(_properties_along(leaf.path)):
            if path not in self._spans and (places := self._candidates(path)):
                self._choose_place(path, places, leaf)
            if path in self._spans and _says_something(self.evidence[path]["quote"]):
                return self._contradiction(self._spans[path], leaf, role) or _DERIVED
        return None

    def _contradiction(self, place: WordSpan, leaf: ScalarValue, role: Role) -> Refused | None:
        """Refuse 7.5 kg if its quote is `750 g`. Only for a field with a configured unit.

        A quote with more words passes, as the value may be a total: 6 kg from `three bags of 2 kg`.
        It still fails if the value has the measure's own digits: 7.5 kg from `a bag of 750 g`.
        """
        if not (role.unit and role.unit.is_declared):
            return None
        quoted = [one for one in self._index.quantities.within(*place).all if not one.is_part]
        if len(quoted) != 1 or not quoted[0].dimensions & role.unit.dimensions:
            return None
        [measure] = quoted
        written = self._index.text[measure.start : measure.end]
        has_more_words = tokens_of(self._index.text[place.start : place.end]) != tokens_of(written)
        has_same_digits = _digits_of(leaf.value) in map(_digits_of, measure.values)
        if has_more_words and not has_same_digits:
            return None
        problem = f"the text says {shown(written)}, which is not {leaf.value} {role.options.unit}"
        return Refused(problem, f"convert it to {role.options.unit}")

    def _check_quote(self, path: Path, leaf: ScalarValue, role: Role) -> Outcome:
        """Check that the quote for `path` is in the text and fits the leaf, and place it."""
        places = self._candidates(path)
        if not places:
            return Refused("the model's quote does not stand in the text", _ADVICE)
        # The quote of a list or an object need not hold each of its values.
        is_own_quote = path == leaf.path
        is_copied = is_number(leaf.value) and role.treatment not in ("judge", "classify")
        if is_own_quote and is_copied and self._text_has_number(leaf, role.without_guesses()):
            places = [place for place in places if self._holds_number(place, leaf, role)]
            if not places:
                return Refused("the model's quote does not hold its number", _ADVICE)
        self._choose_place(path, places, leaf)
        return _UNSUPPORTED if is_own_quote and not self._supports(leaf, role) else None

    def _choose_place(self, path: Path, places: list[WordSpan], leaf: ScalarValue) -> None:
        """Record as evidence the occurrence of the quote that stands closest to the field's name.

        In a tie the first of `places` wins, which for a list item is the one nearest to the item.
        """
        labels = labels_of(str(path[-1]), leaf.description)
        place = max(places[:_MOST_PLACES], key=lambda one: label_fit(one, labels, self._index))
        self._spans[path] = place
        self._previous_end = place.end
        self.evidence[path] = evidence_at(*place, self._index)

    def _find(self, words: str) -> list[WordSpan]:
        if words not in self._places:
            spans = self._index.words.find_exact(words)
            self._places[words] = sorted(filter(self._index.is_in_one_field, spans))
        return self._places[words]

    def _candidates(self, path: Path) -> list[WordSpan]:
        """Where the text has the model's quote for a property.

        For a list item, only places near the item count. Those after its start come first.
        """
        places = self._find(self._reading.quotes.get(spell(path), ""))
        if len(places) < 2 or not any(isinstance(step, int) for step in path):
            return places
        start = self._start_of_item(path[:-1])
        first_after = bisect_left(places, (start, 0))
        around = places[max(first_after - _NEAREST, 0) : first_after + _NEAREST]
        if start == self._previous_end:  # All that is known is that it follows the last quote.
            likely = places[first_after : first_after + _NEAREST]
        else:
            likely = [place for place in around if self._share_a_line(start, place.start)]
        near = likely or around
        return sorted(near, key=lambda place: (place.start < start, abs(place.start - start)))

    def _start_of_item(self, path: Path) -> int:
        """Roughly where a list item is in the text.

        That is at one of its strings that occurs only once, or else after the previous quote.
        """
        for value in value_at(self._reading.values, path).values():
            if isinstance(value, str) and len(places := self._find(value)) == 1:
                return places[0].start
        return self._previous_end

    def _share_a_line(self, one: int, other: int) -> bool:
        return self._index.text.find("\n", min(one, other), max(one, other)) < 0

    def _text_has_number(self, leaf: ScalarValue, role: Role) -> bool:
        # A long list repeats a number, and one check may read each place where the text has it.
        key = (leaf.value, dotted(leaf.path), role.unit, role.has_guesses)
        if key not in self._is_in_text:
            outcome = check_number(Decimal(str(leaf.value)), role, self._index)
            self._is_in_text[key] = _passes(outcome)
        return self._is_in_text[key]

    def _holds_number(self, place: WordSpan, leaf: ScalarValue, role: Role) -> bool:
        value, quoted = Decimal(str(leaf.value)), self._index.quantities.within(*place)
        roles = (role, role.without_guesses())  # A wrong guess must not fail a right quote.
        return any(_passes(check_number(value, one, self._index, quoted)) for one in roles)

    def _supports(self, leaf: ScalarValue, role: Role) -> bool:
        """Whether a value's quote fits it. It does not if the text has the value only elsewhere.

        Any quote fits a score or prose. A choice has its own test.
        """
        index, quote = self._index, self.evidence[leaf.path]["quote"]
        if role.treatment == "classify":
            return self._supports_choice(quote, leaf, role)
        if role.treatment == "judge":
            return True
        if is_number(leaf.value):
            is_in_quote = self._holds_number(self._spans[leaf.path], leaf, role)
            return is_in_quote or not self._text_has_number(leaf, role)
        # `tomorrow` or `5 June` in the quote counts from the dates of the whole text.
        is_date = leaf.value[:4].isdigit()
        days: Iterable[date | None] = [index.written_at]
        if is_date and index.days.anchors:
            days = index.days.anchors
        in_quote = (TextIndex({"": quote}, index.languages, day) for day in days)
        if any(_passes(check_string(leaf.value, role, one)) for one in in_quote):
            return True
        return not _passes(check_string(leaf.value, role, index))

    def _supports_choice(self, quote: str, leaf: ScalarValue, role: Role) -> bool:
        """Whether a quote may support a choice. Code cannot see that `Dogs welcome` means pets.

        A quote that names the field or the choice passes. Any other fails only if a sibling field
        has the same quote, or the text names the choice elsewhere.
        """
        choice_words = name_words(leaf.value) if isinstance(leaf.value, str) else role.words
        choice_words = (*choice_words, *tokens_of(" ".join(role.aliases_of(leaf.value))))
        labels = labels_of(str(leaf.path[-1]), leaf.description)
        if _has_alike(tokens_of(quote), {*labels, *choice_words}):
            return True
        long_words = [word for word in choice_words if len(word) >= STEM_LENGTH]
        forms_in_text = (self._index.words.forms_of(word) for word in long_words)
        is_named_elsewhere = bool(long_words) and all(forms_in_text)
        return not (self._shares_quote_with_sibling(leaf) or is_named_elsewhere)

    def _shares_quote_with_sibling(self, leaf: ScalarValue) -> bool:
        """Whether another field of the same object has the same quote."""
        quotes = self._reading.quotes  # by a path as text, such as `jobs[0].title`
        parent = leaf.path[:-1]
        names = value_at(self._reading.values, parent)
        quotes_in_parent = [quotes.get(spell((*parent, name))) for name in names]
        return quotes_in_parent.count(quotes[spell(leaf.path)]) > 1


def _digits_of(number: Any) -> str:
    """`75` for 750, 7.5 and 0.075."""
    return str(number).replace(".", "").strip("-0")


def _says_something(quote: str) -> bool:
    """Whether a quote is more than punctuation, which stands in any text and gives no value."""
    return not all(category(character)[0] in "PZ" for character in quote)


def _passes(outcome: Outcome) -> bool:
    return not isinstance(outcome, Refused | Unfound | Doubted)


def _properties_along(path: Path) -> list[Path]:
    """The path of each property on the way to a value, the outermost first."""
    return [path[: depth + 1] for depth, step in enumerate(path) if isinstance(step, str)]


def label_fit(place: WordSpan, labels: set[str], index: TextIndex) -> float:
    """A score for how near the field's words are to a place. Words after it count for less."""
    text, start, end = index.text, place.start, place.end
    line_before = text[max(start - _CONTEXT, 0) : start].split("\n")[-1]
    sentence_after = re.split(r"\n|\. ", text[end : end + _CONTEXT])[0]
    before = tokens_of(line_before)[::-1]  # The nearest word comes first.
    after = tokens_of(sentence_after)
    above = tokens_of(index.tables.heading_above(start))
    closeness = 0.0
    for weight, words in ((1, before), (1, above), (0.4, after)):
        for distance, word in enumerate(words, start=1):
            if _has_alike([word], labels):
                closeness += weight / distance
    return closeness


def labels_of(name: str, description: str) -> set[str]:
    """The words that may label a value: its field's name, and the description's longer words."""
    described = (word for word in tokens_of(description) if len(word) >= STEM_LENGTH)
    return {*tokens_of(" ".join(name_words(name))), *described}


def _has_alike(words: Iterable[str], labels: set[str]) -> bool:
    return any(are_alike(word, label) or f"{word}s" == label for word in words for label in labels)
