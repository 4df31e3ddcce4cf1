"""An index of a text's words, which finds a phrase without scanning the text again."""

import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from glossline.text.lookups import grouped

# These scripts put no space between words, or join particles to them.
_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\p{Arabic}\p{Hebrew}"
)
_LETTER = rf"[\p{{L}}--[{_UNSPACED}]]"
# A word in ASCII (the quick case), any other word, a run of digits, or one unspaced character.
_TOKEN = regex.compile(
    rf"[a-zA-Z]++(?![^\x00-\x7f])|{_LETTER}[{_LETTER}\p{{M}}\u00ad\u200b]*|\p{{N}}+|\p{{L}}\p{{M}}*",
    regex.V1,
)
_IS_SPACED = regex.compile(rf"{_LETTER}|\p{{N}}", regex.V1)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
_IGNORED = regex.compile(r"[\u0300-\u036f\u00ad\u200b]")
_ACCENT_INSIDE = regex.compile(r"\b[A-Za-z]++(?:[À-ɏ]++[A-Za-z]++)++\b")
_CAPITAL_WORD = r"\p{Lu}[\p{L}\p{M}]*+"
# A run of words with capitals: `Anna Berg`, `J. R. O'Neil`.
_NAME = regex.compile(rf"\b{_CAPITAL_WORD}(?:(?:[- '’]|(?<=\b\p{{Lu}})\. ?){_CAPITAL_WORD}){{0,9}}")
# `1.2 TB` does not hold `2 TB`.
_DECIMALS = regex.compile(r"(?<=(?<![0-9.])[0-9]{1,9}\.)[0-9]{1,2}(?!\.?[0-9])")
_SPACE = regex.compile(r"\s+")
_LOOKALIKES = str.maketrans("‘’ʻʼ`“”„«»‐‑–—−", "'''''\"\"\"\"\"-----")
# Unicode does not take these letters apart, as it does those with an accent.
_STROKED = str.maketrans("łøđ", "lod")
# Phrases are sorted by this many of their first characters.
_KEY_LENGTH = 64
STEM_LENGTH = 4


class WordSpan(NamedTuple):
    start: int
    end: int


def tokens_of(text: str) -> list[str]:
    """Runs of letters and runs of digits, folded. In Chinese and the like, single characters."""
    return [fold(token) for token in _TOKEN.findall(text)]


def is_unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED.match(word))


def fold(text: str) -> str:
    """The text with no difference of case, accents, width or kind of digit."""
    if text.isascii():
        return text.lower()
    folded = _IGNORED.sub("", unicodedata.normalize("NFKD", text.translate(_LOOKALIKES).casefold()))
    folded = folded.translate(_STROKED)
    return "".join(str(unicodedata.decimal(character, character)) for character in folded)


class Words:
    """The tokens of a text, joined with nothing between them and sorted by what follows each."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts, self._ends = array("l"), array("l")
        self.tokens: list[str] = []
        fold_once = lru_cache(maxsize=None)(fold)
        for match in _TOKEN.finditer(text):
            if token := fold_once(match[0]):
                self._starts.append(match.start())
                self._ends.append(match.end())
                self.tokens.append(token)
        self._joined = "".join(self.tokens)
        self._offsets = array("l", accumulate(map(len, self.tokens), initial=0))
        self._by_first_letter: dict[str, array[int]] = {}
        for index, token in enumerate(self.tokens):
            self._by_first_letter.setdefault(token[0], array("l")).append(index)
        self._sorted: set[str] = set()

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.tokens)

    @cached_property
    def names_with(self) -> dict[str, list[tuple[str, ...]]]:
        """For each capitalised word, folded, the names that hold it: `berg` is in `Anna Berg`."""
        names = {tuple(tokens_of(name)) for name in set(_NAME.findall(self._text))}
        return grouped((word, name) for name in names for word in name)

    @cached_property
    def names_by_start(self) -> dict[str, list[str]]:
        """The words that have a capital somewhere, by their first three letters."""
        return grouped((word[:3], word) for word in self.names_with)

    @cached_property
    def by_plain_letters(self) -> dict[str, str]:
        """Words by their spelling with the accented letters lost: `Besançon` under `besanon`."""
        words = () if self._text.isascii() else set(_ACCENT_INSIDE.findall(self._text))
        left = {word.encode("ascii", "ignore").decode().lower(): word for word in sorted(words)}
        return {plain: word for plain, word in left.items() if plain not in self.distinct}

    @cached_property
    def long_numbers(self) -> str:
        """The runs of seven digits or more, with spaces between them."""
        return " ".join(word for word in self.distinct if len(word) >= 7 and word.isdigit())

    def has(self, phrase: str) -> bool:
        """Whether the phrase's letters and digits stand in the text, separators aside."""
        return any(self.find(phrase))

    def has_exact(self, phrase: str) -> bool:
        return any(self.find_exact(phrase))

    def find(self, phrase: str) -> Iterator[WordSpan]:
        """Where the phrase stands, ignoring separators, in no order: `DE44 5001` in `de445001`."""
        for first, last in self.token_ranges("".join(tokens_of(phrase))):
            # A match may not start in a number's decimals.
            if not _DECIMALS.match(self._text, self._starts[first]):
                yield WordSpan(self._starts[first], self._ends[last])

    def find_exact(self, phrase: str) -> Iterator[WordSpan]:
        """Where the phrase stands whole, with its punctuation. Case and spacing may differ."""
        phrase = phrase.strip()
        tokens = list(_TOKEN.finditer(phrase))
        if not tokens:
            start = self._text.find(phrase)
            if phrase and start >= 0:
                yield WordSpan(start, start + len(phrase))
            return
        # `find` leaves out any punctuation before the first token and after the last.
        signs_before = len(_squeezed(phrase[: tokens[0].start()]))
        signs_after = len(_squeezed(phrase[tokens[-1].end() :]))
        wanted = _squeezed(phrase)
        for start, end in self.find(phrase):
            span = WordSpan(
                self._widened(start, signs_before, -1), self._widened(end, signs_after, 1)
            )
            if _squeezed(self._text[span.start : span.end]) == wanted and self._is_whole(span):
                yield span

    def span(self, first: int, last: int) -> WordSpan:
        """Where a run of tokens stands in the text."""
        return WordSpan(self._starts[first], self._ends[last])

    def forms_of(self, word: str) -> set[str]:
        """The text's words that differ from a folded word only in their endings."""
        if len(word) < STEM_LENGTH or word.isdigit():
            return {form for form in (word, f"{word}s") if form in self.distinct}
        same_stem = self._by_stem.get(word[:STEM_LENGTH], ())
        forms = {form for form in same_stem if are_alike(word, form)}
        if word.endswith("s") and word[:-1] in self.distinct:
            forms.add(word[:-1])
        return forms

    def token_ranges(self, letters: str) -> Iterator[tuple[int, int]]:
        """The first and last token of each run of tokens that spells the folded `letters`."""
        indexes, key = self._sorted_tokens(letters[:1]), letters[:_KEY_LENGTH]
        for position in range(bisect_left(indexes, key, key=self._letters_from), len(indexes)):
            offset = self._offsets[indexes[position]]
            if not self._joined.startswith(key, offset):
                return
            next_token = bisect_right(self._offsets, offset + len(letters)) - 1
            ends_with_a_token = self._offsets[next_token] == offset + len(letters)
            if ends_with_a_token and self._joined.startswith(letters, offset):
                yield indexes[position], next_token - 1

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return grouped((word[:STEM_LENGTH], word) for word in self.distinct)

    def _letters_from(self, index: int) -> str:
        return self._joined[self._offsets[index] : self._offsets[index] + _KEY_LENGTH]

    def _sorted_tokens(self, letter: str) -> "array[int]":
        """The indexes of the tokens that start with a letter, sorted by the text from there on."""
        indexes = self._by_first_letter.get(letter, array("l"))
        if letter not in self._sorted:
            indexes = self._by_first_letter[letter] = array(
                "l", sorted(indexes, key=self._letters_from)
            )
            self._sorted.add(letter)
        return indexes

    def _widened(self, position: int, characters: int, step: int) -> int:
        """The position moved over so many characters other than spaces. Step -1 is backwards."""
        while characters and 0 <= position + step <= len(self._text):
            if not self._text[min(position, position + step)].isspace():
                characters -= 1
            position += step
        return position

    def _is_whole(self, span: WordSpan) -> bool:
        """Whether no word goes on at either end: `S` is not in `S3`, nor `C` in `C++`."""
        text, start, end = self._text, span.start, span.end
        if start and _IS_SPACED.match(text, start) and _IS_SPACED.match(text, start - 1):
            return False
        goes_on = _IS_SPACED.match(text, end) or text.startswith(("++", "#"), end)
        return not (goes_on and _IS_SPACED.match(text, end - 1))


def are_alike(word: str, other: str) -> bool:
    """Whether words differ only in an ending: `moskva` and `moskve`, `corp` and `corporate`."""
    shared = max(STEM_LENGTH, min(len(word), len(other)) - 2)
    return word[:shared] == other[:shared]


def _squeezed(text: str) -> str:
    return _SPACE.sub("", fold(text))
