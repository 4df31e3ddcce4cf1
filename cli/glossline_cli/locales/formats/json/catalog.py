"""Flat and nested JSON catalogs, and Flutter's ARB."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from glossline.errors import Invalid
from glossline_cli.locales.formats.catalog import (
    Catalog,
    CatalogMessage,
    ListItem,
    ListPair,
    ParsedFile,
    TargetFile,
    pointer,
)
from glossline_cli.locales.formats.file_text import (
    OTHER_SHAPE,
    TextEdit,
    malformed,
    read_bytes,
    splice,
)
from glossline_cli.locales.formats.json import shapes
from glossline_cli.locales.formats.json.syntax import (
    ARRAY,
    OBJECT,
    TEXT,
    JsonFile,
    JsonNode,
    RawJson,
    Style,
    parse_document,
)
from glossline_cli.locales.formats.layouts import (
    PLAIN,
    POSIX,
    Layout,
    Located,
    Naming,
    is_language,
    tag_of,
)
from glossline_cli.locales.formats.notes import context
from glossline_cli.locales.formats.plurals import Plural


def locate(path: Path, likely: str) -> Located | None:
    """The file's layout. A browser extension's folders are spelled `_locales/pt_BR`."""
    by_name = Naming(POSIX if "_locales" in path.absolute().parts else PLAIN).locate(path, likely)
    # Only Angular's and VS Code's sources may name no language: tsconfig.es.json is no Spanish.
    for stem in ("messages", "package.nls"):
        source = path.with_name(f"{stem}.json")
        layout = Layout(path.parent, f"{stem}.", ".json", untagged=source)
        name = path.stem.removeprefix(stem).removeprefix(".")
        is_translation = path == layout.path(name) and tag_of(name)  # as messages.de.json is
        is_in_layout = path == source or is_translation
        if is_in_layout and source.is_file() and (layout.existing() or not by_name):
            return Located(layout, name)
    return by_name


def is_catalog(path: Path) -> bool:
    """False for the reports that tools keep beside catalogs, such as `_missing_de.json`."""
    return not path.name.startswith("_")


def read_json(path: Path, data: bytes) -> ParsedFile:
    source = parse_document(path, data)
    root = source.root
    text_key = shapes.entry_text_key(path, root)
    # For an empty file, the other languages' files show whether keys are source texts.
    has_source_keys = shapes.has_source_keys(root) if root.children else bool(_all_keys(path))
    if not has_source_keys and not data.strip():
        raise malformed(path, 1, "the file is empty; put the source's texts in it")
    is_angulars = root.children.keys() == {"locale", "translations"}
    all_keys = cache(partial(_all_keys, path))

    def catalog(target: TargetFile) -> JsonCatalog:
        if not has_source_keys:
            return JsonCatalog(source, target, text_key=text_key)
        located = locate(path, target.source_language)
        own = tag_of(located.name) if located else None
        is_in_source_language = not own or is_language(own, target.source_language)
        if root.children and is_in_source_language:
            texts = shapes.with_keys_as_texts(root.children, only_blank=True)
        else:  # No file lists the source's texts, so they are the keys that any language has.
            texts = shapes.with_keys_as_texts(root.children | all_keys(), only_blank=False)
        with_texts = JsonFile(source.text, replace(root, children=texts))
        return JsonCatalog(with_texts, target, has_source_keys=True)

    return ParsedFile(catalog, has_source_keys=has_source_keys, falls_back=not is_angulars)


def _all_keys(path: Path) -> dict[str, JsonNode]:
    """The keys of all languages' files of this catalog, if they are texts such as "Log in"."""
    keys: dict[str, JsonNode] = {}
    if located := locate(path, "en"):
        for name in located.layout.existing():
            keys |= _source_keys(read_bytes(located.layout.path(name)))
    return keys


@lru_cache(maxsize=128)
def _source_keys(data: bytes) -> dict[str, JsonNode]:
    with suppress(Invalid):  # A damaged file is reported when its turn comes.
        root = parse_document(Path(), data).root
        if shapes.has_source_keys(root):
            return {key: node for key, node in root.children.items() if node.kind == TEXT}
    return {}


def read_arb(path: Path, data: bytes) -> ParsedFile:
    source = parse_document(path, data)
    declared = tag_of(source.root.string("@@locale") or "")
    return ParsedFile(partial(JsonCatalog, source, is_arb=True), declared)


@dataclass(slots=True)
class WantedJson:
    """A part of the target as the source asks for it: a message, a copy, or a container."""

    kind: str
    message: CatalogMessage | None = None
    copy: Any = None
    children: dict[str, "WantedJson"] = field(default_factory=dict)
    is_entry: bool = False  # one text, with its notes


class JsonCatalog(Catalog):
    def __init__(
        self,
        source: JsonFile,
        file: TargetFile,
        *,
        is_arb: bool = False,
        has_source_keys: bool = False,
        text_key: str | None = None,
    ) -> None:
        """`text_key`: where an entry has its text, if the rest of it is notes and settings."""
        self.source, self.target = source, parse_document(file.path, file.data)
        self.is_arb, self.has_source_keys, self.text_key = is_arb, has_source_keys, text_key
        self.source_language, self.language = file.source_language, file.language
        self.messages = []
        self._arrays: list[tuple[str, JsonNode, JsonNode]] = []  # those that both files have
        self.elsewhere: dict[str, JsonNode] = {}  # texts that only one of the files has nested
        # In `{"en": {…}}`, the texts start below the root.
        self.source_top, self.target_top = source.root, self.target.root
        self.source_root_key = shapes.language_root(source.root, self.source_language)
        self.target_root_key = None
        if self.source_root_key:
            self.source_top = source.root.children[self.source_root_key]
            languages = self.language, self.source_language
            self.target_root_key = shapes.language_root(self.target.root, *languages)
        if self.target_root_key:
            self.target_top = self.target.root.children[self.target_root_key]
        self.wanted = self._container(self.source_top, self.target_top, path=())
        if is_arb and not self.target_top.children:
            locale = WantedJson(TEXT, copy=self.language.replace("-", "_"))
            self.wanted.children = {"@@locale": locale, **self.wanted.children}

    def lists(self) -> Iterator[ListPair]:
        for key, source, target in self._arrays:
            gap = self.target.text[target.start + 1 : target.children["0"].start]
            originals, translations = _items(self.source, source), _items(self.target, target)
            yield ListPair(key, originals, translations, "," + (gap or self._style.space))

    def may_have_dead_keys(self) -> bool:
        """Whether the file has any text besides the translations of the source's messages."""
        translated = [message for message in self.messages if message.value]
        translated = [message for message in translated if not message.is_verbatim]
        return len(list(_texts(self.target_top))) != len(translated)

    def _container(
        self,
        source: JsonNode,
        target: JsonNode | None,
        path: tuple[str, ...],
        group: str | None = None,
        clash: bool = False,
    ) -> WantedJson:
        """Plan the target's copy of an object or array, and add its texts to `messages`.

        `group`: the key of the outermost array around it, if there is one.
        `clash`: here or above, the target has another kind of value than the source.
        """
        wanted = WantedJson(source.kind, is_entry=bool(self.text_key) and len(path) == 1)
        if source.kind == ARRAY:
            group = group or pointer(path)  # An array cannot have holes, so it is filled whole.
            if target and target.kind == ARRAY and target.children:
                self._arrays.append((pointer(path), source, target))
        for key, node, plural in self._members(source, target):
            if wanted.is_entry and key != self.text_key:
                # An entry's notes and settings are copied only until it has a translation.
                is_translated = target and target.string(self.text_key or "")
                if not is_translated:
                    wanted.children[key] = WantedJson(node.kind, copy=_plain(node))
                continue
            child_path = (*path, key)
            may_be_elsewhere = node.kind == TEXT and not group
            existing = self._existing(target, child_path, may_be_elsewhere=may_be_elsewhere)
            has_clash = clash or bool(existing and existing.kind != node.kind)
            text = plural.source if plural else node.text
            # A person may put another kind of value in the place of a number or a boolean.
            keeps_own = node.kind != TEXT and existing and existing.kind != node.kind
            is_copy = not text.strip() or node.is_blank or key == "$schema" or keeps_own
            if node.kind in (OBJECT, ARRAY):
                child = self._container(node, existing, child_path, group, clash=has_clash)
            elif not path and shapes.states_language(key, node, self.source_language):
                child = WantedJson(TEXT, copy=self.language)
            elif is_copy:
                child = WantedJson(node.kind, copy=_plain(node))
            else:
                name = pointer(child_path)
                message = CatalogMessage(
                    key=name,
                    group=group or name,
                    source=text,
                    context=self._context(source, child_path, plural, text),
                    value=existing.text if existing and not has_clash else None,
                    line=(existing or target or self.target.root).line,
                    plural=plural,
                    obstacle=OTHER_SHAPE if has_clash else None,
                    is_verbatim=node.kind != TEXT,
                )
                self.messages.append(message)
                # If the target has it as "nav.home", say, it is rewritten there and not here.
                child = WantedJson(node.kind, None if name in self.elsewhere else message)
            wanted.children[key] = child
        return wanted

    def _existing(
        self, parent: JsonNode | None, path: tuple[str, ...], *, may_be_elsewhere: bool
    ) -> JsonNode | None:
        """The target's value at this path, unless blank. One found elsewhere joins `elsewhere`."""
        node = parent.children.get(path[-1]) if parent else None
        # It may be under another nesting: `"nav.home"` for `"nav": {"home": …}`.
        if not node and may_be_elsewhere and (node := self._unmatched.get(".".join(path))):
            self.elsewhere[pointer(path)] = node
        return None if node and node.is_gap else node

    def _members(self, parent: JsonNode, target: JsonNode | None) -> list[shapes.Member]:
        """The members that the target should have, which leaves out notes."""
        if self.is_arb:
            return [(key, node, None) for key, node in parent.children.items() if key[:1] != "@"]
        members = shapes.members(parent, target, self.source_language, self.language)
        if self.has_source_keys:
            return list(members)
        return [(key, node, plural) for key, node, plural in members if not shapes.is_note(key)]

    @cached_property
    def _style(self) -> Style:
        return Style.of(self.target)

    @cached_property
    def _unmatched(self) -> dict[str, JsonNode]:
        """The target's texts at paths that the source lacks, by dotted key, such as `nav.home`."""
        in_source = {path for path, _ in _texts(self.source_top)}
        in_target = _texts(self.target_top)
        return {".".join(path): node for path, node in in_target if path not in in_source}

    def _context(
        self, parent: JsonNode, path: tuple[str, ...], plural: Plural | None, text: str
    ) -> str | None:
        """What a translator is told: the notes, the key unless that is the text, and the form."""
        metadata = parent.children.get(f"@{path[-1]}") if self.is_arb else None
        if self.text_key and len(path) == 2:  # The entry has the notes, and its key is the text's.
            metadata, path = parent, path[:1]
        notes = [metadata.string("description"), metadata.string("context")] if metadata else []
        is_source = self.has_source_keys and path == (text,)
        return context(*notes, None if is_source else f"Key: {'.'.join(path)}", plural)

    def filled(self, texts: Mapping[str, str]) -> str:
        if not self.target.root.children:  # A new file is written whole, in the source's style.
            style = Style.of(self.source)
            ending = style.newline if self.source.text.endswith("\n") else ""
            value = _value(self.wanted, texts)
            if self.source_root_key:
                value = {self.language: value}
            return style.write(value, "") + ending
        style = self._style
        margin = (style.indent or "") if self.target_root_key else ""
        writer = _JsonWriter(self.target.text, style, texts)
        edits = list(writer.edits(self.wanted, self.target_top, margin))
        for key, node in self.elsewhere.items():
            if key in texts:
                edits.append(TextEdit(node.start, node.end, style.write(texts[key], "")))
        if self.target_root_key and self.target_root_key == self.source_root_key:
            # The file began as a copy of the source, and still names the source's language.
            start = self.target_top.lead + len('"')
            edits.append(TextEdit(start, start + len(self.target_root_key), self.language))
        return splice(self.target.text, edits)


def _texts(
    node: JsonNode, path: tuple[str, ...] = (), kinds: tuple[str, ...] = (TEXT,)
) -> Iterator[tuple[tuple[str, ...], JsonNode]]:
    """Each string under a node, with its path. `kinds` may ask for numbers and booleans too."""
    if node.kind in kinds:
        yield path, node
    for key, child in node.children.items():
        yield from _texts(child, (*path, key), kinds)


def _items(file: JsonFile, array: JsonNode) -> list[ListItem]:
    items = []
    for node in array.children.values():
        leaves = _texts(node, ("",), (TEXT, ""))  # the kind "" is a number, a boolean or null
        texts = {pointer(path): leaf.text for path, leaf in leaves if not leaf.is_gap}
        blank = "null" if texts else file.text[node.start : node.end]
        items.append(ListItem(node.start, node.end, texts, blank))
    return items


def _plain(node: JsonNode) -> Any:
    """The node as a value to write."""
    if node.kind in (OBJECT, ARRAY):
        values = {key: _plain(child) for key, child in node.children.items()}
        return values if node.kind == OBJECT else list(values.values())
    return node.text if node.kind == TEXT else RawJson(node.text)


def _value(wanted: WantedJson, texts: Mapping[str, str]) -> Any:
    """The value for a place that the target lacks, or None if there is nothing to write there."""
    if wanted.message:
        text = texts.get(wanted.message.key)
        return RawJson(text) if text and wanted.message.is_verbatim else text
    if wanted.copy is not None or wanted.kind == TEXT:
        return wanted.copy
    values = {key: _value(child, texts) for key, child in wanted.children.items()}
    if wanted.kind == ARRAY:
        return None if None in values.values() else list(values.values())
    known = {key: value for key, value in values.items() if value is not None}
    if values and not known:  # An object that is empty in the source is written empty.
        return None
    # Notes and settings are not worth writing without the text that they belong to.
    text_keys = [key for key, child in wanted.children.items() if child.message]
    return None if wanted.is_entry and known.keys().isdisjoint(text_keys) else known


class _JsonWriter(NamedTuple):
    text: str
    style: Style
    texts: Mapping[str, str]

    def edits(self, wanted: WantedJson, node: JsonNode, margin: str) -> Iterator[TextEdit]:
        """The edits that put the new texts into a node, whose line is indented by `margin`."""
        is_same_container = node.kind == wanted.kind and node.kind in (OBJECT, ARRAY)
        if is_same_container and node.children:
            yield from self._merge(wanted, node, margin + (self.style.indent or ""))
            return
        is_empty = node.is_blank or is_same_container  # null, "", {} or []
        is_replaceable = wanted.message or (wanted.children and is_empty)
        value = _value(wanted, self.texts) if is_replaceable else None
        if value not in (None, {}, []):
            yield TextEdit(node.start, node.end, self.style.write(value, margin))

    def _merge(self, wanted: WantedJson, node: JsonNode, margin: str) -> Iterator[TextEdit]:
        """The edits within a container. A missing member goes after its neighbour in the source."""
        first = next(iter(node.children.values()))
        before_first = self.text[node.start + 1 : first.lead]
        if "\n" in before_first:  # New members are indented like the first.
            margin = before_first.rpartition("\n")[2]
            gap = self.style.newline + margin
        else:
            gap = self.style.space
        previous = None
        for key, child in wanted.children.items():
            if existing := node.children.get(key):
                yield from self.edits(child, existing, margin)
                previous = existing
            elif (value := _value(child, self.texts)) is not None:
                member = self.style.member(key if node.kind == OBJECT else None, value, margin)
                if previous:
                    yield TextEdit.insert(previous.end, f",{gap}{member}")
                elif self.text.startswith('"@@', first.lead):  # ARB's `@@locale` stays first.
                    yield TextEdit.insert(first.end, f",{gap}{member}")
                else:
                    yield TextEdit.insert(first.lead, f"{member},{gap}")
            elif node.kind == ARRAY:
                return  # Later items would land in the wrong positions.
