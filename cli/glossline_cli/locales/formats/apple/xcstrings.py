"""Xcode's string catalogs: one `.xcstrings` file that holds every language."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from glossline.text.languages import parse_language
from glossline_cli.locales.formats.apple.strings import apple_tag
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage, ParsedFile, TargetFile
from glossline_cli.locales.formats.file_text import EMPTY, TextEdit, malformed, splice
from glossline_cli.locales.formats.json.syntax import (
    OBJECT,
    JsonFile,
    JsonNode,
    Style,
    parse_document,
)
from glossline_cli.locales.formats.layouts import tag_of
from glossline_cli.locales.formats.notes import context
from glossline_cli.locales.formats.plurals import PLACEHOLDER, Plural, plurals_for

_STRUCTURE = ("variations", "substitutions")
_NUMBER = re.compile(r"%(?:[0-9]+\$)?l{0,2}[diu]")  # which a substitution may write for %arg
_Path = tuple[str, ...]


def read_xcstrings(path: Path, data: bytes) -> ParsedFile:
    file = _parse(path, data)
    source_language = file.root.string("sourceLanguage") or ""
    entries = _members(file.root, "strings").values()
    names = {name for entry in entries for name in _members(entry, "localizations")}
    languages = tuple(sorted(filter(tag_of, names - {source_language})))
    spell = partial(_spelling, (source_language, *languages))
    catalog = partial(XcstringsCatalog, file, spell)
    return ParsedFile(catalog, source_language, languages, spell=spell, falls_back=False)


def _parse(path: Path, data: bytes) -> JsonFile:
    file = parse_document(path, data)
    if not tag_of(file.root.string("sourceLanguage") or "") or "strings" not in file.root.children:
        raise malformed(path, 1, 'a string catalog needs a "sourceLanguage" and "strings"')
    return file


def _members(node: JsonNode | None, *path: str) -> dict[str, JsonNode]:
    """The members of the object at this path, or none."""
    for key in path:
        node = node.children.get(key) if node else None
    return node.children if node and node.kind == OBJECT else {}


def _spelling(languages: Sequence[str], tag: str) -> str:
    """The file's own name for the language `tag`, or else the name that Xcode would give it."""
    meanings = (parse_language(tag), parse_language(apple_tag(tag)))
    same = [name for meaning in meanings for name in languages if parse_language(name) == meaning]
    return tag if tag in same else next(iter(same), apple_tag(tag))


def _text(node: JsonNode | None) -> str | None:
    unit = _members(node).get("stringUnit")
    return unit.string("value") if unit else None


def _general_text(node: JsonNode | None) -> str | None:
    """A localization's text, or that of its `other` variation."""
    others = (_members(cases).get("other") for cases in _members(node, "variations").values())
    return _text(node) or next(filter(None, map(_general_text, others)), None)


def _has_words(node: JsonNode | None) -> dict[str, bool]:
    """For each substitution, whether it has words, and not only the number.

    A translator may move "votes" from the sentence into `%#@count@`, to inflect it. The parts of
    such a translation have no counterparts in the source.
    """
    return {
        name: any(map(str.isalpha, PLACEHOLDER.sub("", _general_text(substitution) or "")))
        for name, substitution in _members(node, "substitutions").items()
    }


class _Variation(NamedTuple):
    path: _Path  # from the localization to the object that has the `stringUnit`
    source: str
    target: JsonNode | None
    plural: Plural | None = None


class XcstringsCatalog(Catalog):
    def __init__(self, source: JsonFile, spell: Callable[[str], str], target: TargetFile) -> None:
        is_unchanged = target.data == source.text.encode() or not target.data
        self.file = source if is_unchanged else _parse(target.path, target.data)
        self.source_language = spell(target.source_language)
        self.language = spell(target.language)
        self.messages = []
        self.paths: dict[str, tuple[str, _Path]] = {}
        self.entries = _members(self.file.root, "strings")
        for key, entry in self.entries.items():
            flag = _members(entry).get("shouldTranslate")
            is_excluded = flag and flag.text == "false"
            is_unused = entry.string("extractionState") == "stale"
            if entry.kind == OBJECT and not is_unused and not is_excluded:
                self._add(key, entry)

    def _add(self, key: str, entry: JsonNode) -> None:
        """Add a message for each of an entry's texts, with a key such as `files [plural/one]`."""
        localizations = _members(entry, "localizations")
        original = localizations.get(self.source_language)
        existing = localizations.get(self.language)
        if "stringSet" in _members(original) | _members(existing):
            return  # Siri's phrases, which are not translated one for one
        # With no text of its own, the source language shows the key.
        general = _general_text(original) if _members(original) else key
        for text in self._texts((), original, existing, general):
            names = [name for name in text.path if name not in _STRUCTURE]
            name = f"{key} [{'/'.join(names)}]" if names else key
            self.paths[name] = key, text.path
            value, unit = _text(text.target), _members(text.target).get("stringUnit")
            if value and "%arg" in text.source and "%arg" not in value:
                value = _NUMBER.sub("%arg", value, count=1)  # Both show the number.
            state = unit.string("state") if unit else None
            if state == "translated":
                value = value or EMPTY
            elif state == "new" and value == text.source:
                value = None
            self.messages.append(
                CatalogMessage(
                    key=name,
                    group=key,
                    name=key,
                    source=text.source,
                    context=_context(key, entry, text, general),
                    value=value,
                    line=(unit or existing or entry).line,
                    plural=text.plural,
                    is_signed_off=state == "translated",
                )
            )

    def _texts(
        self, path: _Path, source: JsonNode | None, target: JsonNode | None, general: str | None
    ) -> Iterator[_Variation]:
        """Each text to translate, by plural form or device. A translation's own variations win."""
        general = _general_text(source) or general
        is_translated = _text(target) or _members(target, "variations")
        shape = target if is_translated else source
        substitutions = _members(source, "substitutions")
        if shape is target and _has_words(target) != _has_words(source):
            return
        if variations := _members(shape, "variations"):
            for kind, cases in variations.items():
                originals = _members(source, "variations", kind)
                translations = _members(target, "variations", kind)
                within = (*path, "variations", kind)
                if kind == "plural":
                    for plural in self._plurals(originals, general):
                        name = plural.form.category
                        existing = translations.get(name)
                        yield _Variation((*within, name), plural.source, existing, plural)
                else:
                    for case in _members(cases):
                        original, existing = originals.get(case), translations.get(case)
                        yield from self._texts((*within, case), original, existing, general)
        elif general and general.strip():
            yield _Variation(path, general, target)
        for name, substitution in substitutions.items():
            existing = _members(target, "substitutions").get(name)
            within = (*path, "substitutions", name)
            yield from self._texts(within, substitution, existing, general=None)

    def _plurals(self, source: dict[str, JsonNode], general: str | None) -> list[Plural]:
        forms = {name: text for name, node in source.items() if (text := _text(node))}
        forms.setdefault("other", general or "")
        return plurals_for(forms, self.source_language, self.language)

    def filled(self, texts: Mapping[str, str]) -> str:
        changes: dict[str, Any] = {}  # nested like the file's "strings", with only what is new
        for name, text in texts.items():
            key, path = self.paths[name]
            localizations = _members(self.entries[key], "localizations")
            source = localizations.get(self.source_language)
            existing = localizations.get(self.language)
            entry_change = changes.setdefault(key, {"localizations": {self.language: {}}})
            change = entry_change["localizations"][self.language]
            for step in path:  # Go down the source, the target and the change together.
                source, existing = _members(source).get(step), _members(existing).get(step)
                change = change.setdefault(step, {})
                if not _members(existing):  # A new substitution takes the source's settings.
                    for setting in {"argNum", "formatSpecifier"} & _members(source).keys():
                        node = _members(source)[setting]
                        change[setting] = json.loads(self.file.text[node.start : node.end])
            change["stringUnit"] = {"state": "needs_review", "value": text}
        in_order = json.loads(json.dumps({"strings": changes}, sort_keys=True))
        edits = _merge(self.file.root, in_order, Style.of(self.file), margin="")
        return splice(self.file.text, edits)


def _merge(node: JsonNode, changes: Any, style: Style, margin: str) -> Iterator[TextEdit]:
    """Set these members, and keep the others. New ones go in sorted order, as Xcode puts them."""
    members = _members(node)
    if not members or not isinstance(changes, dict):
        yield TextEdit(node.start, node.end, style.write(changes, margin))
        return
    margin += style.indent or ""
    for key, change in changes.items():
        if key in members:
            yield from _merge(members[key], change, style, margin)
            continue
        member = style.member(key, change, margin)
        following = next((members[name] for name in members if name > key), None)
        if following:
            yield TextEdit.insert(following.lead, f"{member},{style.gap(margin)}")
        else:
            end = next(reversed(members.values())).end
            yield TextEdit.insert(end, f",{style.gap(margin)}{member}")


def _context(key: str, entry: JsonNode, text: _Variation, sentence: str | None) -> str | None:
    notes = [entry.string("comment"), f"Key: {key}" if key != sentence else None]
    for kind, name in pairwise(text.path):
        if kind == "device" and name != "other":
            notes.append(f"Shown on this device: {name}")
        elif kind == "substitutions":
            notes.append(f"It replaces %#@{name}@ in: {sentence}\n%arg is the number.")
    return context(*notes, text.plural)
