"""The parts of a type's configuration that apply to one text and language."""

from functools import lru_cache

import regex

from glossline.config.translation import DEFAULT_TONE, TranslateConfig
from glossline.text.languages import Language, parse_language

# A letter of a script that puts spaces between words. In the others a term may start anywhere.
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"
_SHORTEST_INFLECTED = 4


def glossary_for(text: str, language: Language, config: TranslateConfig) -> dict[str, str]:
    """The glossary's translations into `language` of the terms that `text` uses."""
    lowered = text.lower()
    return {
        term: translation
        for term, translations in config.glossary.items()
        if term.lower() in lowered and term_pattern(term.lower()).search(lowered)
        for tag, translation in translations.items()
        if parse_language(tag) == language
    }


def kept_terms(text: str, config: TranslateConfig) -> list[str]:
    """The do-not-translate terms that `text` holds."""
    return [term for term in config.do_not_translate if term in text]


def tone_for(language: Language, config: TranslateConfig) -> str | None:
    if not isinstance(config.tone, dict):
        return config.tone
    for tag, tone in config.tone.items():
        if tag != DEFAULT_TONE and parse_language(tag) == language:
            return tone
    return config.tone.get(DEFAULT_TONE)


@lru_cache(maxsize=4096)
def term_pattern(term: str, *, english: bool = False) -> regex.Pattern[str]:
    """`basket` is found in "baskets" and `ad` in "ads", but `ad` is not in "add" or "load".

    With `english`, only English endings count, so `port` is not found in "portal".
    """
    start = f"(?<!{_LETTER})" if regex.match(_LETTER, term[0]) else ""
    inflection = "(?:e?[sd]|ing)?" if english else f"{_LETTER}{{0,3}}"
    ending = inflection if len(term) >= _SHORTEST_INFLECTED else "s?"
    end = f"{ending}(?!{_LETTER})" if regex.match(_LETTER, term[-1]) else ""
    return regex.compile(start + regex.escape(term) + end)
