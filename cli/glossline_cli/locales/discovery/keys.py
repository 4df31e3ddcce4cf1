"""Which keys a pattern names, and which texts are not for translating."""

import fnmatch
import re
from collections.abc import Callable
from functools import lru_cache

from glossline_cli.locales.formats.catalog import TextSlot

# `/month` follows a price, and `#add` is a hashtag.
_FOR_A_PROGRAM = re.compile(
    r"/(?!(?:s|sec|second|min|minute|h|hr|hour|day|night|wk|week|mo|month|yr|year"
    r"|user|seat|person|member|item|unit|piece|page)s?\Z)[a-z][a-z0-9_./#?=&-]*"
    r"|[\w@./-]+\.(?:png|jpe?g|gif|svg|webp|avif|ico|pdf|mp[34]|webm|css|woff2?)"
    r"|#(?:[0-9a-fA-F]{6}|[0-9a-fA-F]{8}|(?=.*\d|(.)\1\1)[0-9a-fA-F]{3})",
    re.ASCII,
)


def is_for_a_program(text: str) -> bool:
    """A route, a file name or a colour, which is the same in every language."""
    return bool(_FOR_A_PROGRAM.fullmatch(text))


def dotted(key: str) -> str:
    """A slot's key as an application writes it: `nav.home`."""
    return key.replace("/", ".").replace("~1", "/").replace("~0", "~")


@lru_cache(maxsize=64)
def matcher(patterns: tuple[str, ...]) -> Callable[[TextSlot], bool]:
    """A pattern names a key with all that is under it, or, as in gettext, a source text."""
    if not patterns:
        return lambda slot: False
    forms = (f"{p.replace('[', '[[]')}{below}" for p in patterns for below in ("", ".*"))
    match = re.compile("|".join(map(fnmatch.translate, forms))).match

    def matches(slot: TextSlot) -> bool:
        names = [dotted(slot.key), slot.name or slot.key, slot.key]
        if slot.plural:
            names += (names[0].rpartition("_")[0], dotted(slot.group))
        if slot.key_holds_source:
            names.append(slot.source)
        return any(map(match, names))

    return matches
