"""Conventions of JSON catalogs: plurals, messages with notes, a language at the root."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from glossline.text.languages import PLURAL_CATEGORIES, parse_language
from glossline_cli.locales.formats.json.syntax import OBJECT, TEXT, JsonNode
from glossline_cli.locales.formats.layouts import is_language, tag_of
from glossline_cli.locales.formats.plurals import Plural, cldr_forms, gettext_forms, plurals_for

_PLURAL_KEY = re.compile(rf"(.+_)({'|'.join(PLURAL_CATEGORIES)})", re.DOTALL)  # `files_one`
_I18NEXT_COUNT = re.compile(r"\{\{-?\s*count\s*[,}]")
_ANY_COUNT = re.compile(r"\{-?\s*count\s*[,}]")
_SENTENCE = re.compile(r"\S \S|^[A-Z][a-z]+[.!?:]?$")  # several words, or one like `Save`
_LANGUAGE_KEYS = ("locale", "lang", "language", "@@locale")
# i18next's older plurals have CLDR's forms for whole numbers, except in these languages.
_OLDER_RULES = {
    **dict.fromkeys(("fa", "ka", "ky", "ug", "vi"), "nplurals=1; plural=0"),
    **dict.fromkeys(("br", "fil", "oc"), "nplurals=2; plural=n>1"),
    "cy": "nplurals=4; plural=n==1 ? 0 : n==2 ? 1 : n!=8 && n!=11 ? 2 : 3",
    "he": "nplurals=4; plural=n==1 ? 0 : n==2 ? 1 : n>10 && n%10==0 ? 2 : 3",
    "lv": "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n!=0 ? 1 : 2",
    "mt": "nplurals=4; plural=n==1 ? 0 : n==0 || n%100>1 && n%100<11 ? 1 : n%100/10==1 ? 2 : 3",
    "sl": "nplurals=4; plural=n%100==1 ? 1 : n%100==2 ? 2 : n%100==3 || n%100==4 ? 3 : 0",
}
Member = tuple[str, JsonNode, Plural | None]


def members(
    parent: JsonNode, target: JsonNode | None, source_language: str, language: str
) -> Iterator[Member]:
    """The source's members, with plural forms exchanged for the target language's.

    The forms are keys with a suffix, as in `files_one`, or else all of an object's keys.
    """
    is_plural_object = parent.children.keys() <= set(PLURAL_CATEGORIES)
    plurals_of: dict[str, list[Plural]] = {}  # by stem; empty if its keys only look like forms
    for key, node in parent.children.items():
        if _is_older_plural(parent, key):
            for name, plural in _older_plurals(parent, target, key, language):
                yield name, node, plural
            continue
        if key.endswith("_plural") and _is_older_plural(parent, key.removesuffix("_plural")):
            continue
        match = _PLURAL_KEY.fullmatch(key) if key.endswith(PLURAL_CATEGORIES) else None
        may_be_form = (match or is_plural_object) and parent.string(key)
        if not may_be_form:
            yield key, node, None
            continue
        stem = match[1] if match else ""
        if stem not in plurals_of:  # All the target's forms stand where the source's first does.
            plurals_of[stem] = _plurals(parent, stem, source_language, language)
            for plural in plurals_of[stem]:
                yield stem + plural.form.category, node, plural
        if not plurals_of[stem]:
            yield key, node, None


def _is_older_plural(parent: JsonNode, key: str) -> bool:
    """Whether it is the first of `files` and `files_plural`, as i18next wrote before version 21."""
    general = parent.string(f"{key}_plural")
    return bool(general and parent.string(key) and _I18NEXT_COUNT.search(general))


def _older_plurals(
    parent: JsonNode, target: JsonNode | None, key: str, language: str
) -> Iterator[tuple[str, Plural]]:
    """The target's keys for an old i18next plural: `files`, `files_plural`, or `files_0` and up."""
    singular, general = parent.children[key].text, parent.children[f"{key}_plural"].text
    forms = [form for form in cldr_forms(language) if min(form.numbers, default=1000) < 1000]
    if rule := _OLDER_RULES.get(parse_language(language).code):
        forms = list(gettext_forms(rule, language))
    names = [f"{key}_{index}" for index in range(len(forms))]
    # A language with one form falls back to the bare key, where people often have it.
    if len(forms) == 2 or (len(forms) == 1 and not (target and target.string(names[0]))):
        names = [key, f"{key}_plural"]
    for name, form in zip(names, forms, strict=False):
        yield name, Plural(form, singular if form.is_singular else general, general, _I18NEXT_COUNT)


def _plurals(parent: JsonNode, stem: str, source_language: str, language: str) -> list[Plural]:
    """The target's forms for the keys with this stem, such as `files_`, if they are a plural."""
    ordinal = stem.endswith("_ordinal_")
    texts = {name: text for name in PLURAL_CATEGORIES if (text := parent.string(stem + name))}
    has_bare_key = bool(stem and parent.string(stem[:-1]))  # `files`, beside `files_other`
    if not _is_plural(texts, source_language, ordinal, has_bare_key):
        return []
    counted_by = _I18NEXT_COUNT if stem else None
    return plurals_for(texts, source_language, language, ordinal=ordinal, counted_by=counted_by)


def _is_plural(texts: Mapping[str, str], language: str, ordinal: bool, has_bare_key: bool) -> bool:
    """Whether texts with the names of plural categories are forms of one plural.

    A form that the language lacks must show the count. English has no `two`, so `beds_one`,
    `beds_two` and `beds_other` may be three texts.
    """
    if "other" not in texts:
        return False
    categories = {form.category for form in cldr_forms(language, ordinal=ordinal)}
    foreign_forms = texts.keys() - categories - {"zero"}
    if not all(_ANY_COUNT.search(texts[category]) for category in foreign_forms):
        return False
    if "one" in texts:
        return True
    # A lone `by_and_other` would leave English with no text for 1.
    covers_one = has_bare_key or ordinal or "one" not in categories or "zero" in texts
    return covers_one and bool(_ANY_COUNT.search(texts["other"]))


def entry_text_key(path: Path, root: JsonNode) -> str | None:
    """`message` or `defaultMessage`, if each entry is an object with its text under that key."""
    entries = [node.children.keys() for key, node in root.children.items() if key != "$schema"]
    if entries and all("defaultMessage" in keys for keys in entries):
        return "defaultMessage"
    if not entries or not all("message" in keys for keys in entries):
        return None
    is_chromes = path.name == "messages.json" or "_locales" in path.parts
    return "message" if is_chromes or any("placeholders" in keys for keys in entries) else None


def language_root(root: JsonNode, *languages: str) -> str | None:
    """The key that wraps the whole file, as in `{"en": {…}}`, if it is one of these languages."""
    if len(root.children) != 1:
        return None
    [(key, node)] = root.children.items()
    is_named = tag_of(key) and any(is_language(key, language) for language in languages)
    return key if is_named and node.kind == OBJECT else None


def is_note(key: str) -> bool:
    """MediaWiki's `@metadata`, or a comment on `title` under `@title`."""
    return key[:1] == "@" and key[1:].isidentifier()


def states_language(key: str, node: JsonNode, language: str) -> bool:
    """Whether the member names the file's language, as Angular's `"locale": "en-US"` does."""
    return key in _LANGUAGE_KEYS and is_language(tag_of(node.text), language)


def with_keys_as_texts(members: Mapping[str, JsonNode], *, only_blank: bool) -> dict[str, JsonNode]:
    """The members, each with its key as its text: `"Log in": ""` becomes `"Log in": "Log in"`.

    A plural form's key loses its suffix: `{{count}} file_one` gives "{{count}} file".
    """
    changed = dict(members)
    for key, node in members.items():
        if node.kind == TEXT and (node.is_blank or not only_blank):
            form = _PLURAL_KEY.fullmatch(key)
            text = key
            if form and f"{form[1]}other" in members:
                text = form[1].removesuffix("_")
            changed[key] = replace(node, text=text)
    return changed


def has_source_keys(root: JsonNode) -> bool:
    """Whether the keys are sentences, as in Laravel's catalogs, and not names like `nav.home`."""
    keys = [key for key, node in root.children.items() if node.kind == TEXT]
    sentences = [key for key in keys if _SENTENCE.search(key)]
    return len(sentences) > len(keys) / 2
