"""A text without its syntax, read as words and sentences."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import regex

from glossline.text.languages import Language, describe
from glossline.text.locales import plain

SYNTAX = "\0"
"""Stands for a placeholder, a tag, an address or a do-not-translate term."""

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
"""The scripts that put no spaces between words."""

# A Latin name is a word of its own even where it touches another script: `Plexで`, `Plex를`.
WORD = regex.compile(r"(?:\p{Latin}\p{M}*+)++|(?:[^\P{L}\p{Latin}]\p{M}*+)++")
LATIN = regex.compile(r"\p{Latin}")
HAN = re.compile("[\u4e00-\u9fff]")
KANA = re.compile("[\u3040-\u30ff]")

_UNSPACED_LETTER = regex.compile(f"[{UNSPACED}]")
_SIZE_OF_A_WORD = 6
_NOT_SPOKEN = regex.compile(r"[^\p{L}\p{M}\p{N}\0]+")
# How many letters of an alphabet one character stands for.
_DENSE_SCRIPTS = (
    (re.compile(r"[\u3400-\u9fff\uf900-\ufaff]+"), 3.0),
    (re.compile(r"[\u3040-\u30ff]+"), 1.4),
    (re.compile(r"[\uac00-\ud7a3]+"), 2.4),
    (re.compile(r"[\u1200-\u137f]+"), 1.7),
)
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad\u200b-\u200f]")
_NUMBER_OR_PUNCTUATION = re.compile(r"""[0-9]+|[?!:(%/&+@\n]|\.\.\.""")
_ASCII_PUNCTUATION = str.maketrans(
    {"？": "?", "؟": "?", "！": "!", "：": ":", "（": "(", "…": "..."}
)
# Cyrillic, Greek and some Latin letters, as the Latin letter with the nearest sound.
_SOUNDS = str.maketrans(
    "абвгдезиіклмнопрстуфхцыэαβγδεηικλμνοπρστυφωcqwyz",
    "abvgdesiiklmnoprstufhkieabgdeiiklmnoprstifokkvis",
)
STEM_LETTERS = 4
_CLOSERS = r"""["'”“’»«›)\]」』）*_]{0,3}+"""
_ABBREVIATION = r"\b(?:\p{Lu}|\p{Ll}|[DFJMNS]r|[MS]t|Mr?s|Prof|vs|[^\P{Lo}\p{Hangul}]\p{M}?)"
_SENTENCE_END = regex.compile(
    # Before a small letter, a mark ends a sentence only after a word of some length.
    rf"(?:(?<!{_ABBREVIATION})\.|[!?…؟۔։]|(?<=\p{{Greek}});|(?<=\p{{Devanagari}} ?)\|)"
    rf"(?: »)?{_CLOSERS}"
    rf"(?:\0{{0,9}}+\s++(?!\p{{Ll}})|\0{{2,}}+|\0(?=\p{{Lu}})|(?<!\.\.|…)(?=\p{{Han}}))"
    rf"|(?<=\p{{Ll}}{{4}})[.!?] (?=\p{{Ll}})"
    rf"|[！？]++(?![\"”」』])|[。।።။។]++{_CLOSERS}"
    # A line break before a small letter only wraps a sentence.
    r"|\n(?! *\p{Ll})"
)
_ENDING = regex.compile(rf"(?:(\.\.\.|…)|[.!。！।።။។۔։]){_CLOSERS}[\s\0]*+\Z")


@dataclass(frozen=True)
class Prose:
    """One side of a translation."""

    text: str
    language: Language

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def words(self) -> list[str]:
        return WORD.findall(self.text)

    @cached_property
    def word_count(self) -> float:
        """Placeholders count too. A script without spaces is counted by how much it says."""
        if _UNSPACED_LETTER.search(self.text):
            return self.size / _SIZE_OF_A_WORD
        return sum(SYNTAX in piece or bool(WORD.search(piece)) for piece in self.text.split())

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The distinct words, in lower case."""
        return frozenset(map(str.lower, self.words))

    @cached_property
    def sentences(self) -> list[str]:
        ends = [match.end() for match in _SENTENCE_END.finditer(self.text)]
        sentences = []
        for start, end in pairwise([0, *ends, len(self.text)]):
            piece = self.text[start:end].strip()
            is_abbreviation = len(piece) <= 4 and piece.endswith(".")
            if WORD.search(piece) and not is_abbreviation:
                sentences.append(piece)
        return sentences

    @cached_property
    def size(self) -> float:
        return size_of(self.text)

    @cached_property
    def symbols(self) -> frozenset[str]:
        """Numbers and punctuation, which a translation nearly always keeps."""
        return frozenset(
            _NUMBER_OR_PUNCTUATION.findall(plain(self.text).translate(_ASCII_PUNCTUATION))
        )

    @cached_property
    def stems(self) -> frozenset[str]:
        """How the words begin, in Latin letters. Names and related words keep that."""
        words = folded(" ".join(self.vocabulary)).translate(_SOUNDS).split()
        return frozenset(word[:STEM_LETTERS] for word in words if len(word) > 2)

    @cached_property
    def ending(self) -> str:
        """`.` if it ends like a statement, `…` if it trails off, and otherwise nothing."""
        match = _ENDING.search(self.text[-20:])
        if not match:
            return ""
        return "…" if match[1] else "."

    @property
    def language_name(self) -> str:
        return describe(self.language.tag)


def size_of(text: str) -> float:
    """How much a text says, in letters of an alphabet. Spaces and punctuation say nothing."""
    text = _NOT_SPOKEN.sub("", text)
    size = float(len(text))
    if text and max(text) >= "\u1200":  # No dense script comes before this character.
        for script, letters in _DENSE_SCRIPTS:
            size += (letters - 1) * sum(map(len, script.findall(text)))
    return size


def folded(text: str) -> str:
    """The text without case or accents, so that `Bücher` begins like `Buch`."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return re.sub("[’‘ʻʼ`]", "'", bare.replace("ı", "i"))


def quoted(text: str) -> str:
    """A piece of prose as a message shows it."""
    text = " ".join(re.sub("\0+", "…", text[:200]).split())
    return repr(text if len(text) <= 80 else f"{text[:80]}…")
