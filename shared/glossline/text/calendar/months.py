"""The names of the months."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from glossline.text.locales import locale_of, plain
from glossline.text.lookups import grouped

# Records often keep the default language whatever they are written in.
_WIDESPREAD = "cs da de de-AT es fi fr id it nb nl pl pt ro ru sv tr uk"
_ACCENT = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=256)
def month_names(languages: tuple[str, ...]) -> dict[str, int]:
    """Each name in English and these languages, also as typed without accents."""
    names = {"sept": 9}
    for tag in ("en", *languages):
        names.update(_names(tag))
    return {_unaccented(name): number for name, number in names.items()} | names


def foreign_month(word: str) -> int | None:
    """The month that a word names in any widespread language, unless they disagree."""
    numbers = set(_foreign_names().get(_unaccented(word), ()))
    return min(numbers) if len(numbers) == 1 else None


@lru_cache(maxsize=1)
def _foreign_names() -> dict[str, list[int]]:
    return grouped((_unaccented(name), n) for tag in _WIDESPREAD.split() for name, n in _names(tag))


def _names(tag: str) -> Iterator[tuple[str, int]]:
    for context in ("format", "stand-alone"):
        for width in ("abbreviated", "wide"):
            for number, name in locale_of(tag).months[context][width].items():
                if not name[0].isdigit():
                    yield plain(name).rstrip("."), number


def _unaccented(word: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
