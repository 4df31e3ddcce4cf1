"""The parts of a type's configuration that apply to one text and language."""

import regex

from glossline.config.translation import DEFAULT_TONE, TranslateConfig
from glossline.text.languages import Language, parse_language
from glossline.text.terms import terms_used

_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}]"


def glossary_for(
    text: str, source: Language, target: Language, config: TranslateConfig
) -> dict[str, str]:
    """The terms that `text` uses, in its own language, with their translations into `target`."""
    if not config.glossary:
        return {}
    return terms_used(text, source, target, config.glossary, config.term_languages)


def terms_spelled_in(text: str, target: Language, config: TranslateConfig) -> dict[str, str]:
    """The glossary terms that `text` has as they are spelled, each with its word in `target`.

    These are part of the key of an editor's remembered translation, so the rule must never change.
    """
    lowered = text.lower()
    return {
        term: translation
        for term, translations in config.glossary.items()
        if _is_spelled_in(lowered, term.lower())
        for tag, translation in translations.items()
        if parse_language(tag) == target
    }


def _is_spelled_in(text: str, term: str) -> bool:
    """Whether a word of the text is the term, perhaps with an ending: "basket" in "baskets".

    A term under four letters takes only "s". In scripts other than `_LETTER`'s, any match counts.
    """
    if term not in text:
        return False
    start = f"(?<!{_LETTER})" if regex.match(_LETTER, term[0]) else ""
    ending = f"{_LETTER}{{0,3}}" if len(term) >= 4 else "s?"
    end = f"{ending}(?!{_LETTER})" if regex.match(_LETTER, term[-1]) else ""
    return bool(regex.search(start + regex.escape(term) + end, text))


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
