"""Finding a glossary's terms in a text, in the text's own language and in any inflection."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from glossline.text.languages import Language, parse_language

Glossary = Mapping[str, Mapping[str, str]]
"""For each term, its translation by language tag."""

# Latin, Greek and Cyrillic letters. In other scripts a term may touch the words beside it.
_LETTER = "[a-zß-öø-ɏͰ-ԯḀ-῿]"
_VOWEL = "[aeiouyąęăаеиоуыэюяіїєьйαεηιουω]"
_ACCENT = re.compile("[\u0300-\u036f]")
_UMLAUTS = {"a": "ä", "o": "ö", "u": "ü"}
# A shorter word with any ending would be found in too many others.
_SHORTEST_WITH_ANY_ENDING = 4

# How the end of an English word changes: the end, and what takes its place.
_ENGLISH_ENDINGS = (
    (r"$", "s"),
    (r"(?<=\w[sxzo])$|(?<=[cs]h)$", "es"),  # boxes
    (r"(?<=[^aeiou])y$", "ie[sd]"),  # batteries
    (r"(?<=l)f$|(?<=ea|oa|ar)f$|(?<=i)fe$", "ves"),  # shelves, knives
    (r"(?<=s)is$", "es"),  # analyses
    (r"(?<=m)an$", "en"),  # women
    (r"(?<=\w{3})e$|(?<=\w{3}[^e])$", "(?:ed|ing)"),  # saving, printed
    (r"(?<=\w[aeiou])([bdglmnprt])$", r"\1\1(?:ed|ing)"),  # shipped
)


def terms_used(
    text: str,
    source: Language,
    target: Language,
    glossary: Glossary,
    term_languages: Mapping[str, str],
) -> dict[str, str]:
    """Each term that `text` uses, as the source language has it, with the target's word for it.

    `term_languages` gives the language that a term is written in. A term that it lacks is taken to
    be in the text's language, unless it has a translation into that.
    """
    lowered = text.lower()
    unaccented = _unaccented(lowered)
    used = {}
    for term, translations in glossary.items():
        # A glossary may have thousands of terms, so most are ruled out by their first letters.
        candidates = [term, *(translations[tag] for tag in _tags_of(source.code, *translations))]
        if not any(_beginning(word) in unaccented for word in candidates):
            continue
        words = {parse_language(tag): word for tag, word in translations.items()}
        own_language = parse_language(term_languages[term]) if term in term_languages else None
        if own_language:
            words[own_language] = term
        if target not in words:
            continue
        unlabelled = None if own_language else term
        for word in _words_to_look_for(source, target, words, unlabelled):
            if term_pattern(word, source.code).search(lowered):
                used[word] = words[target]
    return used


@lru_cache(maxsize=1024)
def _tags_of(language_code: str, *tags: str) -> list[str]:
    """The tags that are varieties of one language: `de` and `de-CH` for "de"."""
    return [tag for tag in tags if parse_language(tag).code == language_code]


@lru_cache(maxsize=32_768)
def _beginning(term: str) -> str:
    """The first letters of a term, which every inflection keeps."""
    first_word = term.lower().split()[0]
    return _unaccented(first_word[:-2])


def _unaccented(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", text))


def _words_to_look_for(
    source: Language, target: Language, words: Mapping[Language, str], unlabelled: str | None
) -> list[str]:
    """How a text in `source` may say a term. `unlabelled` is the term, if its language is unknown.

    The word for the text's own variety is best. Next comes that for its language: a Swiss text may
    use the German word. Failing both, any variety's word may stand there, or the term itself.
    """
    if source in words:
        return [words[source]]
    related = {
        language: word
        for language, word in words.items()
        if language.code == source.code and language != target
    }
    general = [word for language, word in related.items() if language.region is None]
    return general or [word for word in (*related.values(), unlabelled) if word]


@lru_cache(maxsize=4096)
def term_pattern(term: str, language_code: str) -> re.Pattern[str]:
    """Finds a term in a lower-case text. Each of its words may be inflected: "points of sale"."""
    term = term.lower().strip()
    words = (_forms(word, language_code) for word in term.split())
    start = f"(?<!{_LETTER})" if re.match(_LETTER, term[0]) else ""
    end = f"(?!{_LETTER})" if re.match(_LETTER, term[-1]) else ""
    return re.compile(start + r"\s+".join(words) + end)


def _forms(word: str, language_code: str) -> str:
    """A pattern for a word and its inflections."""
    if not re.match(_LETTER, word[-1]):
        return re.escape(word)
    if language_code == "en":
        return _english_forms(word)
    if len(word) < _SHORTEST_WITH_ANY_ENDING:
        return f"{re.escape(word)}s?"
    # The last vowels may give way to others: корзина, корзину.
    stem = re.sub(f"(?<=...){_VOWEL}{{1,2}}$", "", word)
    letters = "".join(_spellings(letter, language_code) for letter in stem)
    vowel = _VOWEL if stem != word else ""
    return f"{letters}{vowel}{_LETTER}{{0,3}}"


def _english_forms(word: str) -> str:
    """A pattern for a word with English endings only: `port` finds "ports", but not "portal"."""
    forms = [re.escape(word)]
    for end, replacement in _ENGLISH_ENDINGS:
        if found := re.search(end, word):
            forms.append(re.escape(word[: found.start()]) + found.expand(replacement))
    return f"(?:{'|'.join(forms)})"


def _spellings(letter: str, language_code: str) -> str:
    """An inflected word may lose an accent (camión, camiones), or gain an umlaut (Schläuche)."""
    umlaut = _UMLAUTS.get(letter, "") if language_code == "de" else ""
    return f"[{re.escape(letter + _unaccented(letter) + umlaut)}]"
