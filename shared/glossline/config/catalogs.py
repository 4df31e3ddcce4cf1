"""The `catalogs` section: the locale files that `glossline translate` and `check` look after."""

from typing import Literal

from pydantic import Field

from glossline.config.base import LanguageTag, Section

SyntaxName = Literal["i18next", "vue-i18n", "icu", "rails", "laravel", "symfony"]


class CatalogConfig(Section):
    path: str = Field(min_length=1)
    """A source catalog, a folder of catalogs, or a glob, from the configuration's folder."""
    languages: tuple[LanguageTag, ...] = ()
    """Target languages. By default, those that the catalogs already have."""
    source_language: LanguageTag | None = Field(default=None, alias="from")
    """By default, what the file or its path says, or else `default_language`."""
    out: str | None = None
    """Where targets go: a pattern with `{lang}`, and `{name}` for the source's file name."""
    names: dict[LanguageTag, str] = Field(default_factory=dict)
    """What stands for a language in paths, where that is not its tag: `zh-Hans: cn`."""
    type: str | None = None
    """The type whose engine, glossary and tone apply. By default, the only translated one."""
    locked: tuple[str, ...] = ()
    """Keys or patterns whose source text is copied, and never translated."""
    ignored: tuple[str, ...] = ()
    """Keys or patterns that are neither filled nor checked."""
    syntax: SyntaxName | None = None
    """How the application's library writes placeholders. By default, any usual way counts."""
    arguments: tuple[str, ...] = ()
    """Values that the application passes to texts, so a translation may add their placeholders."""
    attributes: tuple[str, ...] = ()
    """Attributes of components and shortcodes to translate in pages, such as `caption`."""
    fuzzy: bool = False
    """Flag the model's texts in gettext files as fuzzy, which hides them until a review."""
