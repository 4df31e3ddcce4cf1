"""The libraries that a catalog's `syntax` may name, and what each reads as syntax in a text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from glossline.config.catalogs import SyntaxName


class Library(NamedTuple):
    placeholder: str  # a pattern whose group is the value's name
    packages: str  # a pattern for the dependencies that show that a project uses it
    suffixes: tuple[str, ...]  # of the catalogs that it reads
    arguments: tuple[str, ...] = ()  # what it passes to texts of its own accord


_YAML = (".yml", ".yaml")
LIBRARIES: Mapping[SyntaxName, Library] = {
    "icu": Library(
        r"\{\s*(\w+)\s*[,}]",
        "react-intl|@formatjs/intl|next-intl|intl-messageformat|i18next-icu|svelte-i18n",
        (".json",),
    ),
    "i18next": Library(r"\{\{-?\s*([\w.]+)\s*(?:,[^{}]*)?\}\}", "(?:\\w+-)?i18next", (".json",)),
    "vue-i18n": Library(
        r"\{\s*([\w$-]+)\s*\}", "vue-i18n|@nuxtjs/i18n", (".json", *_YAML), ("count", "n")
    ),
    "rails": Library(r"%[{<](\w+)[}>]", "rails|railties", _YAML, ("attribute", "model", "value")),
    "laravel": Library(r"(?<![\w/]):([A-Za-z_]+)", "laravel/framework", (".json",)),
    "symfony": Library(r"%(\w+)%", "symfony/translation", (".xlf", ".xliff", *_YAML)),
}
# To vue-i18n, `|` divides plural forms, `@` starts a link, and a lone brace is an error.
# The group finds these. `{'@'}`, `{name}` and `@.lower:key` are right as they are.
_VUE_SIGN = re.compile(r"\{'[^']*'\}|\{[^{}]*\}|([{}|]|@(?!(?:\.\w+)?:))")
_ICU_QUOTE = re.compile(r"(?<!')'(?=\{\s*\w|</?\w)")  # `l'{name}` and `l'<b>` are shown as written


def names_in(text: str, syntax: SyntaxName) -> set[str]:
    """The values that the text shows. Laravel reads `:Name` as `:name`."""
    names = re.findall(LIBRARIES[syntax].placeholder, text)
    return {name.lower() if syntax == "laravel" else name for name in names}


def escaped(text: str, source: str, syntax: SyntaxName | None) -> str:
    """The translation, with library syntax that the source lacks escaped: `@` becomes `{'@'}`."""
    if syntax == "vue-i18n":
        meant = {None, *_VUE_SIGN.findall(source)}
        return _VUE_SIGN.sub(lambda sign: sign[0] if sign[1] in meant else f"{{'{sign[0]}'}}", text)
    if syntax == "icu" and not _ICU_QUOTE.search(source):
        return _ICU_QUOTE.sub("’", text)
    return text


def undeclared_fault(text: str, source: str) -> str | None:
    """Why a text is not safe to write, while nobody has said which library will read it."""
    added = [sign for sign in "|@" if sign in text and sign not in source]
    return f"it adds {added[0]!r}, which may be syntax; declare `syntax`" if added else None
