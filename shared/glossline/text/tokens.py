"""Token estimates that need no tokenizer, for sizing calls and quoting costs.

The figures were taken with Mistral's Tekken tokenizer. Claude's may give up to 30% more.
"""

import re
from math import ceil

from glossline.text.languages import Language

# Each match is about one token. A single space joins the word after it, for nothing.
_TOKEN = re.compile(
    r"[A-Z]?[a-z]{1,9}|[A-Z]{1,3}|[0-9]|[!-/:-@\[-`{-~]{1,2}|\s{2,16}|[\t\n]"
    r"|[\u0400-\u04ff\u0600-\u06ff]{1,4}"  # Cyrillic, Arabic
    r"|[\u0080-\u07ff\u10a0-\u10ff\u1e00-\u1eff]{1,3}"  # other alphabets
    r"|[\u0900-\u109f\u3040-\u30ff\uac00-\ud7af]{1,2}"  # South and South-East Asia, kana, Hangul
    r"|[^\x00-\x7f]"
)
# Emoji, and scripts that tokenizers spell out byte by byte: Odia, Sinhala, Lao, Tibetan and more.
_BYTEWISE = re.compile(
    r"[\u0b00-\u0b7f\u0d80-\u0dff\u0e80-\u0fff\u1200-\u1cff\U00010000-\U0010ffff]"
)
_BYTEWISE_EXTRA = 2.5

# Tokens for what English says in one, as a wordy translator writes it.
_BY_LANGUAGE = {
    "en": 1.0,
    **dict.fromkeys(("ar", "de", "es", "fa", "fr", "id", "it", "ko", "nl", "pt", "vi", "zh"), 1.5),
    **dict.fromkeys(("ca", "cs", "da", "fi", "nb", "pl", "ro", "ru", "sv", "tr"), 1.8),
    **dict.fromkeys(("bg", "sr", "uk"), 2.0),
}
_BY_SCRIPT = {
    "Jpan": 1.65,
    **dict.fromkeys(("Hebr", "Hans", "Hant"), 1.85),
    **dict.fromkeys(("Arab", "Armn", "Beng", "Deva", "Grek", "Latn"), 2.1),
    **dict.fromkeys(("Cyrl", "Geor", "Knda", "Mlym", "Taml", "Telu", "Thai"), 2.6),
    **dict.fromkeys(("Gujr", "Guru", "Mymr"), 3.5),
    "Ethi": 9.0,
}
_BYTEWISE_GROWTH = 13.0


def estimate_tokens(text: str) -> int:
    """Roughly how many tokens a model reads or writes for `text`."""
    # `subn` counts the matches without keeping them.
    _, tokens = _TOKEN.subn("", text)
    _, bytewise_characters = _BYTEWISE.subn("", text)
    return tokens + ceil(bytewise_characters * _BYTEWISE_EXTRA)


def growth(source: Language, target: Language) -> float:
    """How many times more tokens a text takes once translated."""
    # An original is terser than a translation, so only part of its language's weight counts.
    return _weight(target) / (1 + (_weight(source) - 1) * 0.6)


def _weight(language: Language) -> float:
    return _BY_LANGUAGE.get(language.code) or _BY_SCRIPT.get(language.script, _BYTEWISE_GROWTH)
