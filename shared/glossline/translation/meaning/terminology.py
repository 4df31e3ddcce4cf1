"""The answer uses the glossary's terms, in whatever form its grammar needs."""

import unicodedata
from collections.abc import Iterator, Mapping

import regex

from glossline.translation.meaning.prose import WORD, Prose, folded
from glossline.translation.terms import term_pattern
from glossline.verdicts import Doubt

_LONGEST_ENDING = 3
_HAN_STEM = regex.compile(r"(.*[\p{Han}\p{Katakana}ー])\p{Hiragana}*")
_ABJAD = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
_VOWELS = "aeiouyаеиоуыэюяієة"


def check(source: Prose, target: Prose, glossary: Mapping[str, str]) -> Iterator[Doubt]:
    remaining, answer = source.lowered, folded(target.text)
    # The longest term wins: with "gift card" in the glossary, its "card" is not looked for.
    for term in sorted(filter(None, glossary), key=len, reverse=True):
        if term.lower() in remaining:
            pattern = term_pattern(term.lower(), english=source.language.code == "en")
            remaining, uses = pattern.subn("\0", remaining)
            wanted = glossary[term]
            if uses and not _has_term(answer, wanted):
                message = f"The glossary has {wanted!r} for {term!r}, but the translation lacks it."
                yield Doubt("glossary", message)


def _has_term(answer: str, term: str) -> bool:
    words = WORD.findall(unicodedata.normalize("NFC", term))
    # Articles and prepositions inside a term change with the sentence.
    main = [word for word in words if len(word) > 3 or not word.isascii()] or words
    return all(any(stem in answer for stem in _stems(word)) for word in main)


def _stems(word: str) -> Iterator[str]:
    """What stays of a word when it is inflected or joined to another."""
    if japanese := _HAN_STEM.fullmatch(word):
        yield folded(japanese[1])
        return
    word = folded(word)
    if _ABJAD.match(word):
        word = word.removeprefix("ال")
    yield word[: max(len(word) - min(_LONGEST_ENDING, len(word) // 3), 3)]
    if len(word) > 2 and word[-1] in _VOWELS:
        yield word[:-1]
    # A Slavic noun may lose its last vowel: замок, замка; день, дня.
    bare = word.rstrip("ь")
    if len(bare) > 2 and bare[-2] in _VOWELS and not bare.isascii():
        yield bare[:-2] + bare[-1]
