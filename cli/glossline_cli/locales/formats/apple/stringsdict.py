"""Apple's `.stringsdict` files: sentences such as `%#@files@ left`, and each variable's plural."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from glossline.text.languages import PLURAL_CATEGORIES
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage, ParsedFile, TargetFile
from glossline_cli.locales.formats.file_text import (
    TextEdit,
    malformed,
    newline_of,
    non_blank,
    splice,
)
from glossline_cli.locales.formats.notes import context
from glossline_cli.locales.formats.plurals import plurals_for
from glossline_cli.locales.formats.xml_syntax import (
    Element,
    XmlFile,
    escape,
    markup_fault,
    parse_xml,
)

_SENTENCE = "NSStringLocalizedFormatKey"
_SETTINGS = ("NSStringFormatSpecTypeKey", "NSStringFormatValueTypeKey")
_Path = tuple[str, ...]
_Tree = dict[str, "_Tree | str"]


def read_stringsdict(path: Path, data: bytes) -> ParsedFile:
    return ParsedFile(partial(StringsdictCatalog, _parse(path, data)), falls_back=False)


def _parse(path: Path, data: bytes) -> XmlFile:
    file = parse_xml(path, data)
    if file.root.name != "plist" or not file.root.child("dict"):
        raise malformed(path, file.root.line, "a .stringsdict has a <dict> in a <plist>")
    return file


def _members(parent: Element | None) -> dict[str, Element]:
    """A <dict>'s values by their keys, which alternate with them."""
    children = parent.children() if parent else []
    return {key.text: value for key, value in zip(children[::2], children[1::2], strict=False)}


class StringsdictCatalog(Catalog):
    def __init__(self, source: XmlFile, target: TargetFile) -> None:
        self.languages = target.source_language, target.language
        top = source.root.children("dict")[0]
        empty = splice(source.text, [top.replace_content("")]).encode()
        self.target = _parse(target.path, target.data if target.data.strip() else empty)
        self.top = self.target.root.children("dict")[0]
        self.newline = newline_of(self.target.text)
        self.indent = source.gap(top.children()[0]).lstrip("\r\n") if top.children() else ""
        self.messages = []
        self.wanted: dict[_Path, str | CatalogMessage] = {}  # a setting is copied
        existing = _members(self.top)
        for key, entry in _members(top).items():
            originals, translations = _members(entry), _members(existing.get(key))
            # Skip an entry whose translation uses other variables: they match no source text.
            adds_a_variable = translations.keys() - originals.keys()
            sentence, lacking = _sentence(translations), originals.keys() - translations.keys()
            drops_a_variable = sentence and any(name not in sentence for name in lacking)
            if not adds_a_variable and not drops_a_variable:
                self._add((key,), entry, existing.get(key), _sentence(originals))

    def _add(self, path: _Path, source: Element, target: Element | None, sentence: str) -> None:
        """Add the texts and settings in a <dict>, at any depth, to `wanted` and `messages`."""
        members, existing = _members(source), _members(target)
        forms = {name: members[name].text for name in PLURAL_CATEGORIES if name in members}
        plurals = {plural.form.category: plural for plural in plurals_for(forms, *self.languages)}
        for name in [*(name for name in members if name not in forms), *plurals]:
            plural, translation = plurals.get(name), existing.get(name)
            text = plural.source if plural else members[name].text
            if not plural and members[name].name == "dict":
                self._add((*path, name), members[name], translation, sentence)
            elif name in _SETTINGS or not text.strip():
                self.wanted[*path, name] = text
            else:
                note = f"It replaces %#@{path[-1]}@ in: {sentence}" if plural else None
                self.wanted[*path, name] = message = CatalogMessage(
                    key="/".join(part for part in (*path, name) if part != _SENTENCE),
                    group=path[0],
                    source=text,
                    context=context(f"Key: {path[0]}", note, plural),
                    value=non_blank(translation.text) if translation else None,
                    line=(translation or self.top).line,
                    plural=plural,
                )
                self.messages.append(message)

    def fault(self, message: CatalogMessage, text: str) -> str | None:
        return markup_fault(escape(text), text, lambda element: element.text)

    def filled(self, texts: Mapping[str, str]) -> str:
        answered = {message.group for message in self.messages if message.key in texts}
        changes: _Tree = {}
        for path, wanted in self.wanted.items():
            text = wanted if isinstance(wanted, str) else texts.get(wanted.key)
            if text is not None and path[0] in answered:
                parent = changes
                for name in path[:-1]:
                    parent = parent.setdefault(name, {})  # type: ignore[assignment]
                parent[path[-1]] = text
        return splice(self.target.text, list(self._merge(self.top, changes)))

    def _merge(self, parent: Element, changes: _Tree) -> Iterator[TextEdit]:
        """The edits that set these members of a <dict>. Settings that it has stay as they are."""
        existing, new = _members(parent), {}
        for name, change in changes.items():
            if name not in existing:
                new[name] = change
            elif isinstance(change, dict):
                yield from self._merge(existing[name], change)
            elif change and name not in _SETTINGS:
                yield existing[name].replace_content(escape(change))
        if new:
            if existing:
                gap = self.target.gap(parent.children()[0])
            else:
                gap = self.target.gap(parent) + self.indent
            yield self.target.append_to(parent, self._markup(new, gap), self.newline)

    def _markup(self, members: _Tree, gap: str) -> str:
        def value(member: "_Tree | str") -> str:
            if isinstance(member, str):
                return f"<string>{escape(member)}</string>"
            return f"<dict>{self._markup(member, gap + self.indent)}{gap}</dict>"

        return "".join(
            f"{gap}<key>{escape(name)}</key>{gap}{value(member)}"
            for name, member in members.items()
        )


def _sentence(entry: Mapping[str, Element]) -> str:
    return entry[_SENTENCE].text if _SENTENCE in entry else ""
