"""Which keys a pattern names, and which texts are not for translating."""

import fnmatch
import re
from collections.abc import Callable
from functools import lru_cache

from glossline_cli.locales.formats.catalog import CatalogMessage

_FOR_A_PROGRAM = re.compile(
    # A route, such as /help/billing. But `/month` follows a price.
    r"/(?!(?:s|sec|second|min|minute|h|hr|hour|day|night|wk|week|mo|month|yr|year"
    r"|user|seat|person|member|item|unit|piece|page)s?\Z)[a-z][a-z0-9_./#?=&-]*"
    # A file, such as img/logo.png.
    r"|[\w@./-]+\.(?:png|jpe?g|gif|svg|webp|avif|ico|pdf|mp[34]|webm|css|woff2?)"
    # A colour, such as #fa0 or #fff. But `#add` is a hashtag.
    r"|#(?:[0-9a-fA-F]{6}|[0-9a-fA-F]{8}|(?=.*\d|(.)\1\1)[0-9a-fA-F]{3})",
    re.ASCII,
)


def is_for_a_program(text: str) -> bool:
    """A route, a file name or a colour, which is the same in every language."""
    return bool(_FOR_A_PROGRAM.fullmatch(text))


def dotted(key: str) -> str:
    """A message's key as an application writes it: `nav.home`."""
    return key.replace("/", ".").replace("~1", "/").replace("~0", "~")


@lru_cache(maxsize=64)
def matcher(patterns: tuple[str, ...]) -> Callable[[CatalogMessage], bool]:
    """A test of whether any pattern names a message: its key, a parent key, or its msgid."""
    if not patterns:
        return lambda message: False
    globs = [pattern.replace("[", "[[]") for pattern in patterns]  # A bracket is no wildcard.
    globs += [f"{glob}.*" for glob in globs]
    match = re.compile("|".join(map(fnmatch.translate, globs))).match

    def matches(message: CatalogMessage) -> bool:
        names = [dotted(message.key), message.name or message.key, message.key]
        if message.plural:
            stem, _, _ = dotted(message.key).rpartition("_")  # `files`, for `files_one`
            names += [stem, dotted(message.group)]
        if message.key_holds_source:
            names.append(message.source)
        return any(map(match, names))

    return matches
