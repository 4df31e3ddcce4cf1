"""Numbers that are spelled out, in any language for which CLDR has spelling rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import regex

from glossline.text.locales import locale_of
from glossline.text.lookups import set_of
from glossline.text.number_words import scale_words, spellings
from glossline.text.numbers.figure import Figure

_WORD = regex.compile(r"[\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)?")
_SEPARATORS = regex.compile(r"[-\s\u00ad]")
_AND = set_of("and und en et e y og och")
_LONGEST_WORD = 100
_MOST_WORDS_BELOW_100 = 4  # quatre-vingt-dix-neuf
_LAST_ORDINAL = 31


@dataclass(frozen=True, eq=False)
class _Vocabulary:
    """Spellings with no spaces or hyphens in them."""

    numbers: dict[str, int]
    scales: dict[str, int]
    """Words that count only after a number, such as `millions`."""
    first_words: frozenset[str]
    openings: frozenset[str]
    """The first three letters of each number, which rule out most words at once."""


def read_spelled(text: str, language: str, *, ordinals: bool = False) -> Iterator[Figure]:
    """Each spelled number of a `plain` text, in the language or in English.

    With `ordinals`, those that can be a day of the month count too.
    """
    parts = list(_terms(text, _vocabulary(language, ordinals)))
    index = 0
    while index < len(parts):
        number, index = _number_from(text, parts, index)
        if number:
            yield number


@dataclass(frozen=True, slots=True)
class _Term:
    """One term of a number. `zweihundertfünf` has the terms 200 and 5."""

    start: int
    end: int
    value: int
    can_open: bool = True


def _terms(text: str, vocabulary: _Vocabulary) -> Iterator[_Term]:
    """Each word or phrase that is a number, and each term of a compound word."""
    done = 0
    for word in _WORD.finditer(text):
        start, end = word.span()
        if start < done:
            continue
        if word[0] in vocabulary.first_words and (phrase := _phrase(text, start, vocabulary)):
            done = phrase.end
            yield phrase
        elif word[0] in vocabulary.scales:
            yield _Term(start, end, vocabulary.scales[word[0]], can_open=False)
        elif word[0][:3] in vocabulary.openings and end - start <= _LONGEST_WORD:
            yield from (_Term(start, end, value) for value in _compound(word[0], vocabulary))


def _phrase(text: str, start: int, vocabulary: _Vocabulary) -> _Term | None:
    """The longest run of words from `start` that is one entry: `treinta y uno`."""
    longest, letters, position = None, "", start
    for _ in range(_MOST_WORDS_BELOW_100):
        if not (word := _WORD.match(text, position)):
            break
        letters += word[0]
        if letters in vocabulary.numbers:
            longest = _Term(start, word.end(), vocabulary.numbers[letters])
        if not _SEPARATORS.match(text, word.end()) or text[word.end()] == "\n":
            break
        position = word.end() + 1
    return longest


def _compound(word: str, vocabulary: _Vocabulary) -> list[int]:
    """The parts of a number of 100 or more that is written as one word."""
    values = []
    while word:
        for length in range(len(word), 1, -1):
            head = word[:length]
            if value := vocabulary.numbers.get(head) or vocabulary.scales.get(head):
                values.append(value)
                break
            if values and head in _AND and length < len(word):
                break
        else:  # No number or `and` starts here, so the word is no number.
            return []
        word = word[length:]
    return values if max(values) >= 100 else []


def _number_from(text: str, parts: list[_Term], first: int) -> tuple[Figure | None, int]:
    """The number that starts at `parts[first]`, and the index of the part after it."""
    if not parts[first].can_open:
        return None, first + 1
    # In `two million five hundred`, the `total` is two million and the open `group` is 500.
    total = group = last_scale = 0
    index = first
    while index < len(parts):
        if index > first and not _are_joined(text, parts[index - 1], parts[index]):
            break
        value = parts[index].value
        if value >= 1000 and value != last_scale and total < 10**15:
            # `mil millones` multiplies all that came before; `two million five thousand` adds.
            if value > last_scale:
                total = max(total + group, 1) * value
            else:
                total += max(group, 1) * value
            group, last_scale = 0, value
        elif value == 100 and 0 < group < 100:
            group *= 100
        elif index == first or _can_add(value, group, total):
            group += value
        else:
            break
        index += 1
    last = parts[index - 1]
    scale = last.value if last.value >= 1000 else 1
    return Figure(parts[first].start, last.end, (Decimal(total + group),), scale), index


def _can_add(value: int, group: int, total: int) -> bool:
    """Whether a term goes on with the number: `five` does after `two hundred`, not after `two`."""
    if not group:
        return bool(total) and 0 < value < 1000
    return group % 100 == 0 and 0 < value < 100


def _are_joined(text: str, before: _Term, after: _Term) -> bool:
    """Whether two terms may be one number: only a space, a hyphen or an `and` parts them."""
    if after.start == before.start:  # They are terms of one compound word.
        return True
    if after.start - before.end > len(" and "):
        return False
    gap = text[before.end : after.start]
    # In `between one hundred and five hundred`, the `and` stands between two numbers.
    is_and = gap.strip() in _AND and before.value >= 100 and after.value < before.value
    return gap in (" ", "-") or is_and


@lru_cache(maxsize=64)
def _vocabulary(language: str, ordinals: bool) -> _Vocabulary:
    """The words for numbers in this language and in English, built from CLDR's spellings."""
    locale = locale_of(language)
    written = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
    for tag in ("en", locale.language):
        if ordinals:
            for number in range(1, _LAST_ORDINAL + 1):
                written |= dict.fromkeys(spellings(number, tag, ordinal=True), number)
        for number in (*range(100), *range(100, 1001, 100)):
            written |= dict.fromkeys(spellings(number, tag), number)
    # A hundred may change when more follows: `cien`, but `ciento dos`.
    written |= {
        " ".join(part for part in word.removesuffix(two).split() if part not in _AND): hundreds
        for hundreds in range(100, 1000, 100)
        for word in spellings(hundreds + 2, locale.language)
        for two in spellings(2, locale.language)
        if word.endswith(two)
    }
    # `einhundert` and `एक सौ` without their `one` are the words for a hundred.
    bare = {
        word.removeprefix(one): number
        for number in (100, 1000)
        for word in spellings(number, locale.language)
        for one in spellings(1, locale.language)
        if word.startswith(one) and len(word) > len(one) + 2
    }
    written |= {word: number for word, number in bare.items() if word[0] != " "}
    numbers = {_SEPARATORS.sub("", word): number for word, number in written.items()}
    scales = {word: scale for word, scale in scale_words(locale).items() if len(word) > 2}
    scales |= {word.strip(): number for word, number in bare.items()}
    first_words = frozenset(_SEPARATORS.split(word)[0] for word in written).union(numbers)
    return _Vocabulary(numbers, scales, first_words, frozenset(word[:3] for word in numbers))
