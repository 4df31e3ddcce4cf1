"""Flat and nested JSON catalogs, and Flutter's ARB."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from glossline.errors import Invalid
from glossline_cli.locales.formats.catalog import (
    OTHER_SHAPE,
    Catalog,
    Document,
    Edit,
    ListItem,
    ListPair,
    Target,
    TextSlot,
    context,
    pointer,
    read_bytes,
    splice,
)
from glossline_cli.locales.formats.json import shapes
from glossline_cli.locales.formats.json.syntax import JsonFile, Literal, Node, Style, parse_document
from glossline_cli.locales.formats.layouts import (
    PLAIN,
    POSIX,
    Layout,
    Located,
    Naming,
    is_language,
    tag_of,
)
from glossline_cli.locales.formats.plurals import Plural


def locate(path: Path, likely: str) -> Located | None:
    """A browser extension's folders are spelled `_locales/pt_BR`."""
    found = Naming(POSIX if "_locales" in path.absolute().parts else PLAIN).locate(path, likely)
    # Angular's and VS Code's sources name no language. Neither does tsconfig.json, beside its .es.
    for stem in ("messages", "package.nls"):
        source = path.with_name(f"{stem}.json")
        layout = Layout(path.parent, f"{stem}.", ".json", untagged=source)
        name = path.stem.removeprefix(stem).removeprefix(".")
        is_member = path == source or (path == layout.path(name) and tag_of(name))
        if is_member and source.is_file() and (layout.existing() or not found):
            return layout, name
    return found


def is_catalog(path: Path) -> bool:
    """Tools keep their reports beside the catalogs under such names as `_missing_de.json`."""
    return not path.name.startswith("_")


def read_json(path: Path, data: bytes) -> Document:
    source = parse_document(path, data)
    root = source.root
    message = shapes.message_key(path, root)
    has_source_keys = shapes.has_source_keys(root) if root.children else bool(_all_keys(path))
    is_angulars = root.children.keys() == {"locale", "translations"}

    def catalog(target: Target) -> JsonCatalog:
        if not has_source_keys:
            return JsonCatalog(source, target, message=message)
        own = tag_of((locate(path, target.source_language) or (None, ""))[1])
        if root.children and (not own or is_language(own, target.source_language)):
            texts = shapes.with_keys_as_texts(root.children, only_blank=True)
        else:  # No file lists the source's texts, so they are the keys that any language has.
            texts = shapes.with_keys_as_texts(root.children | all_keys(), only_blank=False)
        with_texts = replace(source, root=replace(root, children=texts))
        return JsonCatalog(with_texts, target, has_source_keys=True)

    all_keys = cache(partial(_all_keys, path))
    return Document(catalog, has_source_keys=has_source_keys, falls_back=not is_angulars)


def _all_keys(path: Path) -> dict[str, Node]:
    """Of this catalog's languages, where their keys are source texts."""
    layout, _ = locate(path, "en") or (None, "")
    files = map(layout.path, layout.existing()) if layout else ()
    return {key: node for file in files for key, node in _source_keys(read_bytes(file)).items()}


@lru_cache(maxsize=128)
def _source_keys(data: bytes) -> dict[str, Node]:
    try:
        root = parse_document(Path(), data).root
    except Invalid:
        return {}  # It is reported when its turn comes.
    members = root.children.items() if shapes.has_source_keys(root) else ()
    return {key: node for key, node in members if node.kind == '"'}


def read_arb(path: Path, data: bytes) -> Document:
    source = parse_document(path, data)
    declared = tag_of(source.root.string("@@locale") or "")
    return Document(partial(JsonCatalog, source, is_arb=True), declared)


@dataclass(slots=True)
class Wanted:
    """A part of the target as the source asks for it: a slot, a value to copy, or a container."""

    kind: str
    slot: TextSlot | None = None
    copy: Any = None
    children: dict[str, "Wanted"] = field(default_factory=dict)
    is_entry: bool = False  # one text, with its notes


class JsonCatalog(Catalog):
    def __init__(
        self,
        source: JsonFile,
        file: Target,
        *,
        is_arb: bool = False,
        has_source_keys: bool = False,
        message: str | None = None,
    ) -> None:
        """`message`: where an entry has its text, if the rest of it is notes and settings."""
        self.source, self.target = source, parse_document(file.path, file.data)
        self.is_arb, self.has_source_keys, self.message = is_arb, has_source_keys, message
        self.source_language, self.language = file.source_language, file.language
        self.slots = []
        self.elsewhere: dict[str, Node] = {}  # texts that are flat in one file, nested in the other
        self.source_root = shapes.language_root(source.root, self.source_language)
        self.target_root = self.source_root and shapes.language_root(
            self.target.root, self.language, self.source_language
        )
        self.ours = source.root.children[self.source_root] if self.source_root else source.root
        root = self.target.root
        self.theirs = root.children[self.target_root] if self.target_root else root
        self.wanted = self._container(self.ours, self.theirs, (), None, clash=False)
        if is_arb and not self.theirs.children:
            locale = Wanted('"', copy=self.language.replace("-", "_"))
            self.wanted.children = {"@@locale": locale, **self.wanted.children}

    def lists(self) -> Iterator[ListPair]:
        return self._lists(self.ours, self.theirs, ())

    def _lists(self, source: Node, target: Node, path: tuple[str, ...]) -> Iterator[ListPair]:
        if source.kind == target.kind == "[" and target.children:
            gap = self.target.text[target.start + 1 : target.children["0"].start]
            items = _items(self.source, source), _items(self.target, target)
            yield ListPair(pointer(path), *items, "," + (gap or self._style.space))
        for key, child in source.children.items():
            if child.children and key in target.children:
                yield from self._lists(child, target.children[key], (*path, key))

    def may_have_dead_keys(self) -> bool:
        return sum(1 for _ in _texts(self.theirs)) != sum(bool(s.value) for s in self.slots)

    def _container(
        self,
        source: Node,
        target: Node | None,
        path: tuple[str, ...],
        group: str | None,
        *,
        clash: bool,
    ) -> Wanted:
        wanted = Wanted(source.kind, is_entry=bool(self.message) and len(path) == 1)
        # An array cannot have holes, so it is filled whole.
        group = group or (pointer(path) if source.kind == "[" else None)
        for key, node, plural in self._members(source):
            there = target.children.get(key) if target else None
            if wanted.is_entry and key != self.message:
                if not (target and target.string(self.message or "")):
                    wanted.children[key] = Wanted(node.kind, copy=_plain(node))
                continue
            if not there and node.kind == '"' and not group:
                there = self._find_elsewhere((*path, key))
            there = None if there and there.is_blank else there
            clashes = clash or bool(there and there.kind != node.kind)
            text = plural.source if plural else source.string(key)
            if node.kind in ("{", "["):
                child = self._container(node, there, (*path, key), group, clash=clashes)
            elif not path and shapes.states_language(key, node, self.source_language):
                child = Wanted('"', copy=self.language)
            elif not text or key == "$schema":
                child = Wanted(node.kind, copy=_plain(node))
            else:
                name = pointer((*path, key))
                slot = TextSlot(
                    key=name,
                    group=group or name,
                    source=text,
                    context=self._context(source, (*path, key), plural, text),
                    value=there.text if there and not clashes else None,
                    line=(there or target or self.target.root).line,
                    plural=plural,
                    obstacle=OTHER_SHAPE if clashes else None,
                )
                self.slots.append(slot)
                child = Wanted(node.kind, None if name in self.elsewhere else slot)
            wanted.children[key] = child
        return wanted

    def _members(self, parent: Node) -> Iterator[tuple[str, Node, Plural | None]]:
        if self.is_arb:
            return ((key, node, None) for key, node in parent.children.items() if key[:1] != "@")
        members = shapes.members(parent, self.source_language, self.language)
        return (one for one in members if self.has_source_keys or not shapes.is_note(one[0]))

    def _find_elsewhere(self, path: tuple[str, ...]) -> Node | None:
        node = self._unmatched.get(".".join(path))
        if node:
            self.elsewhere[pointer(path)] = node
        return node

    @cached_property
    def _style(self) -> Style:
        return Style.of(self.target)

    @cached_property
    def _unmatched(self) -> dict[str, Node]:
        """The target's texts at places that the source lacks, by their dotted keys."""
        if not self.theirs.children:
            return {}
        ours = {path for path, _ in _texts(self.ours)}
        return {".".join(path): node for path, node in _texts(self.theirs) if path not in ours}

    def _context(
        self, parent: Node, path: tuple[str, ...], plural: Plural | None, text: str
    ) -> str | None:
        about = parent.children.get(f"@{path[-1]}") if self.is_arb else None
        if self.message and len(path) == 2:
            about, path = parent, path[:1]
        notes = [about.string("description"), about.string("context")] if about else []
        is_source = self.has_source_keys and path == (text,)
        return context(*notes, None if is_source else f"Key: {'.'.join(path)}", plural)

    def filled(self, texts: Mapping[str, str]) -> str:
        if not self.target.root.children:
            style = Style.of(self.source)
            ending = style.newline if self.source.text.endswith("\n") else ""
            value = _value(self.wanted, texts)
            return style.write({self.language: value} if self.source_root else value, "") + ending
        style = self._style
        margin = (style.indent or "") if self.target_root else ""
        edits = list(
            _Writer(self.target.text, style, texts).edits(self.wanted, self.theirs, margin)
        )
        for key, node in self.elsewhere.items():
            if key in texts:
                edits.append((node.start, node.end, style.write(texts[key], "")))
        if self.target_root and self.target_root == self.source_root:
            start = self.theirs.lead + 1
            edits.append((start, start + len(self.target_root), self.language))
        return splice(self.target.text, edits)


def _texts(node: Node, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Node]]:
    if node.kind == '"':
        yield path, node
    for key, child in node.children.items():
        yield from _texts(child, (*path, key))


def _items(file: JsonFile, array: Node) -> list[ListItem]:
    items = []
    for node in array.children.values():
        texts = {
            pointer(("", *path)): leaf.text for path, leaf in _texts(node) if not leaf.is_blank
        }
        blank = "null" if texts else file.text[node.start : node.end]
        items.append(ListItem((node.start, node.end), texts, blank))
    return items


def _plain(node: Node) -> Any:
    """The node as a value to write."""
    if node.kind in ("{", "["):
        values = {key: _plain(child) for key, child in node.children.items()}
        return values if node.kind == "{" else list(values.values())
    return node.text if node.kind else Literal(node.text)


def _value(wanted: Wanted, texts: Mapping[str, str]) -> Any:
    """The value for a place that the target lacks, or None if there is nothing to write there."""
    if wanted.slot:
        return texts.get(wanted.slot.key)
    if wanted.copy is not None or wanted.kind == '"':
        return wanted.copy
    values = {key: _value(child, texts) for key, child in wanted.children.items()}
    if wanted.kind == "[":
        return None if None in values.values() else list(values.values())
    known = {key: value for key, value in values.items() if value is not None}
    if values and not known:
        return None
    # Notes and settings are not worth writing without the text that they belong to.
    has_slot = [key for key, child in wanted.children.items() if child.slot]
    return None if wanted.is_entry and known.keys().isdisjoint(has_slot) else known


@dataclass(frozen=True, slots=True)
class _Writer:
    text: str
    style: Style
    texts: Mapping[str, str]

    def edits(self, wanted: Wanted, node: Node, margin: str) -> Iterator[Edit]:
        is_same_container = node.kind == wanted.kind and node.kind in ("{", "[")
        if is_same_container and node.children:
            yield from self._merge(wanted, node, margin + (self.style.indent or ""))
            return
        is_open = wanted.slot or (wanted.children and (node.is_blank or is_same_container))
        if is_open and (value := _value(wanted, self.texts)) not in (None, {}, []):
            yield node.start, node.end, self.style.write(value, margin)

    def _merge(self, wanted: Wanted, node: Node, margin: str) -> Iterator[Edit]:
        """Each missing member goes after the one that precedes it in the source."""
        first = next(iter(node.children.values()))
        gap = self.text[node.start + 1 : first.lead]
        if "\n" in gap:
            margin = gap.rpartition("\n")[2]
            gap = self.style.newline + margin
        else:
            gap = self.style.space
        previous = None
        for key, child in wanted.children.items():
            if there := node.children.get(key):
                yield from self.edits(child, there, margin)
                previous = there
            elif (value := _value(child, self.texts)) is not None:
                member = self.style.member(key if node.kind == "{" else None, value, margin)
                if previous:
                    yield previous.end, previous.end, f",{gap}{member}"
                elif self._is_header(first):
                    yield first.end, first.end, f",{gap}{member}"
                else:
                    yield first.lead, first.lead, f"{member},{gap}"
            elif node.kind == "[":
                return

    def _is_header(self, member: Node) -> bool:
        return self.text.startswith('"@@', member.lead)
