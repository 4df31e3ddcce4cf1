"""Finding a model's words in the text."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import regex

_LOOKALIKES = ("'‘’ʻʼ`", '"“”„«»', "-‐‑–—−")
_CLASSES = {mark: f"[{regex.escape(marks)}]" for marks in _LOOKALIKES for mark in marks}
# These scripts put no space between words, or join particles to them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPACED = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}\p{{Arabic}}\p{{Hebrew}}]]"
_IS_SPACED = regex.compile(_SPACED, regex.V1)
_INVISIBLE = "\u00ad\u200b"


@dataclass(frozen=True, slots=True)
class Evidence:
    """`text[start:end] == quote`, in code points, for the readable text of `field`."""

    field: str
    start: int
    end: int
    quote: str


def find_quote(quote: str, texts: Mapping[str, str]) -> Iterator[Evidence]:
    """Each place where the words stand whole, whatever their case, spacing and typography."""
    words = quote.split()
    if not words:
        return
    # Whole words only: `Java` is not in `JavaScript`, nor `C` in `C++`.
    before = f"(?<!{_SPACED})" if _IS_SPACED.match(words[0][0]) else ""
    after = rf"(?!{_SPACED}|\+\+|#)" if _IS_SPACED.match(words[-1][-1]) else ""
    for field, text in texts.items():
        spellings = {_spelling(words, form, text) for form in ("NFC", "NFD")}
        pattern = f"{before}(?:{'|'.join(sorted(spellings))}){after}"
        # Not cached: patterns made of record text would crowd out those worth keeping.
        compiled = regex.compile(pattern, regex.V1 | regex.IGNORECASE, cache_pattern=False)
        for match in compiled.finditer(text):
            yield Evidence(field, match.start(), match.end(), match[0])


def _spelling(words: list[str], form: str, text: str) -> str:
    hidden = f"[{_INVISIBLE}]?" if any(mark in text for mark in _INVISIBLE) else ""
    return r"\s++".join(
        hidden.join(
            _CLASSES.get(character) or regex.escape(character)
            for character in unicodedata.normalize(form, word)  # type: ignore[arg-type]
        )
        for word in words
    )
