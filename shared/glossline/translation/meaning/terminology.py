"""The answer uses the glossary's terms, in whatever form its grammar needs."""

import unicodedata
from collections.abc import Iterator, Mapping

import regex

from glossline.contracts.doubts import Doubt
from glossline.text.terms import term_pattern
from glossline.translation.meaning.prose import SYNTAX, WORD, Prose, folded

_LONGEST_ENDING, _SHORTEST_STEM = 3, 3
_HAN_STEM = regex.compile(r"(.*[\p{Han}\p{Katakana}ー])\p{Hiragana}*")
_VOWELS = "aeiouyаеиоуыэюяієة"


def check(source: Prose, target: Prose, glossary: Mapping[str, str]) -> Iterator[Doubt]:
    """Doubt each glossary term in the source whose prescribed word the translation lacks."""
    remaining = source.lowered
    # The longest term wins: with "gift card" in the glossary, its "card" is not looked for.
    for term in sorted(filter(str.strip, glossary), key=len, reverse=True):
        remaining, uses = term_pattern(term, source.language.code).subn(SYNTAX, remaining)
        wanted = glossary[term]
        if uses and not _has_term(target, wanted):
            message = f"The glossary has {wanted!r} for {term!r}, but the translation lacks it."
            yield Doubt("glossary", message)


def _has_term(target: Prose, term: str) -> bool:
    """A translation may also join a term to another word, or reorder its words."""
    words = WORD.findall(unicodedata.normalize("NFC", term))
    if words and term_pattern(term, target.language.code).search(target.lowered):
        return True
    # Articles and prepositions inside a term change with the sentence.
    main_words = [word for word in words if len(word) > 3 or not word.isascii()] or words
    answer = folded(target.text)
    return all(any(stem in answer for stem in _stems(word)) for word in main_words)


def _stems(word: str) -> Iterator[str]:
    """What stays of a word when it is inflected or joined to another."""
    if japanese := _HAN_STEM.fullmatch(word):  # The hiragana at the end are its inflection.
        yield folded(japanese[1])
        return
    word = folded(word).removeprefix("ال")  # The Arabic article.
    ending_length = min(_LONGEST_ENDING, len(word) // 3)
    yield word[: max(len(word) - ending_length, _SHORTEST_STEM)]
    if len(word) > 2 and word[-1] in _VOWELS:
        yield word[:-1]
    # A Slavic noun may lose its last vowel: замок, замка; день, дня.
    bare = word.rstrip("ь")
    if len(bare) > 2 and bare[-2] in _VOWELS and not bare.isascii():
        yield bare[:-2] + bare[-1]
