"""YAML catalogs as Rails writes them. One with no language as its root key works too."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from glossline.text.languages import PLURAL_CATEGORIES, parse_language
from glossline_cli.locales.formats.catalog import (
    Catalog,
    CatalogMessage,
    ListItem,
    ListPair,
    ParsedFile,
    TargetFile,
    pointer,
)
from glossline_cli.locales.formats.file_text import OTHER_SHAPE, malformed, newline_of
from glossline_cli.locales.formats.layouts import Naming, is_language, tag_of
from glossline_cli.locales.formats.notes import comment_context, forbids_translation
from glossline_cli.locales.formats.plurals import Plural, plurals_for
from glossline_cli.locales.formats.yaml.syntax import (
    Kind,
    Member,
    YamlFile,
    YamlNode,
    inline,
    parse_yaml,
)
from glossline_cli.locales.formats.yaml.writing import WantedYaml, YamlWriter, flow

COUNT = re.compile(r"(?:%\{|%<|\{\{)count[}>]")  # %{count}, %<count>d or {{count}}
_NO_WORDS = (Kind.SYMBOL, Kind.CONSTANT)
_LEAVES = (Kind.TEXT, *_NO_WORDS)
SHARED = "its parent is an alias; add the text where the anchor is"
# Facts about a locale, which the rails-i18n gem supplies. English ones would override the gem's.
_SETTINGS = re.compile(r"number/(?:.*/)?format|date/order|i18n/(?:plural|transliterate)")


def is_catalog(path: Path) -> bool:
    """Whether its path says English, or it has translations. A lone it.yml is configuration."""
    located = Naming().locate(path, "en")
    if not located:
        return False
    return is_language(located.name, "en") or len(located.layout.existing()) > 1


def read_yaml(path: Path, data: bytes) -> ParsedFile:
    source = parse_yaml(path, data)
    roots = [name for name, member in source.root.members.items() if member.node.kind is Kind.MAP]
    has_one_root = len(source.root.members) == 1 and len(roots) == 1
    is_rooted = has_one_root and tag_of(roots[0]) is not None
    languages = tuple(roots) if is_rooted else ()
    return ParsedFile(partial(YamlCatalog, source), languages=languages, shares_keys=is_rooted)


@dataclass(frozen=True, slots=True)
class _Position:
    """Where the target has a value, or would have it."""

    path: tuple[str, ...]
    node: YamlNode | None
    line: int
    group: str | None = None
    obstacle: str | None = None
    is_shared: bool = False  # reached through an alias, so that an edit would change other keys
    is_kept: bool = False  # the source's value is copied here, and not translated
    notes: tuple[str, ...] = ()  # the source's comments on it

    def child(self, name: str) -> "_Position":
        """A member's position. One that comes from an alias or a `<<` merge is not writable."""
        parent, path = self.node, (*self.path, name)
        existing = (parent.members.get(name) or parent.merged.get(name)) if parent else None
        if not parent or not existing:
            return replace(self, path=path, node=None, is_shared=False)
        is_shared = self.is_shared or existing.is_alias or name not in parent.members
        obstacle = SHARED if is_shared else None
        return _Position(
            path, existing.node, existing.line, self.group, obstacle, is_shared, self.is_kept
        )


class YamlCatalog(Catalog):
    def __init__(self, source: YamlFile, file: TargetFile) -> None:
        self.source, self.target = source, parse_yaml(file.path, file.data)
        self.source_language, self.language = file.source_language, file.language
        self.messages = []
        self.other_keys: list[str] = []
        self.flat_plurals: list[str] = []
        self._lists: list[tuple[str, YamlNode, YamlNode]] = []
        self._visited: set[tuple[YamlNode, YamlNode | None]] = set()
        top = _Position(path=(), node=self.target.root, line=1)
        if not (source_root := _root_key(source.root, file.source_language)):
            self.wanted = self._container("", source.root, top)
            return
        name = _root_key(self.target.root, file.language)
        if not name and self.target.root.members:
            line = next(iter(self.target.root.members.values())).line
            raise malformed(file.path, line, f"no root key is this language; write {file.language}")
        name = name or file.language
        texts = source.root.members[source_root].node
        position = replace(top.child(name), path=())  # The language is no part of a message's key.
        written_key = inline(name, style="")  # Unquoted, Norwegian's `no` would be false.
        root = self._container(written_key, texts, position)
        self.wanted = WantedYaml("", source.root, children={name: root})

    def lists(self) -> Iterator[ListPair]:
        """Each list in both files. One with anchors is not movable: an alias might come first."""
        for key, source, target in self._lists:
            inside = (member for _, member in _descendants(target))
            is_movable = not any(member.is_alias or member.node.anchor for member in inside)
            dash, separator = "- ", newline_of(self.target.text) + " " * target.column
            if target.style:  # in brackets
                dash, separator = "", ", "
            items = _items(self.source, source, dash), _items(self.target, target, dash)
            yield ListPair(key, *items, separator, is_movable)

    def filled(self, texts: Mapping[str, str]) -> str:
        return YamlWriter(self.source, self.target, texts).filled(self.wanted)

    def _wanted(self, member: Member, parent: YamlNode, position: _Position) -> WantedYaml | None:
        """What the target should have for a member, or None. Its texts are added to `messages`."""
        key, node, existing = member.key, member.node, position.node
        notes = self.source.comments(member, parent)
        if _SETTINGS.fullmatch(pointer(position.path)):
            return None
        is_kept = position.is_kept or forbids_translation(notes)
        position = replace(position, notes=tuple(notes), is_kept=is_kept)
        if existing and existing.kind in _NO_WORDS and existing.kind is not node.kind:
            return WantedYaml(key, node)  # A person chose that value, so it gets no message.
        has_other_kind = existing and existing.kind not in (node.kind, Kind.BLANK)
        if node.kind in _NO_WORDS and not has_other_kind:
            return self._text(key, node, replace(position, is_kept=True))
        if node.kind is Kind.TEXT and node.text.strip():
            # Rails lets a translation have plural forms where its source has none.
            if existing and not position.is_kept and _plural_texts(existing):
                return self._plural(key, node, {"other": node.text}, position)
            return self._text(key, node, position)
        if not position.is_kept and (texts := _plural_texts(node)):
            if existing and existing.kind is Kind.TEXT:
                self.flat_plurals.append(pointer(position.path))
                return self._text(key, node.all_members()["other"].node, position)
            return self._plural(key, node, texts, position)
        if node.kind in (Kind.MAP, Kind.LIST):
            wanted = self._container(key, node, position)
            # A map of nothing but settings is left out. A list's item stays, to keep its position.
            only_settings = node.members and not wanted.children
            return None if only_settings and key else wanted
        return WantedYaml(key, node)

    def _container(self, key: str, node: YamlNode, position: _Position) -> WantedYaml:
        """What the target should have for a map or a list. Its texts join `messages`."""
        wanted = WantedYaml(key, node)
        if self._is_repeated(node, position):
            return wanted
        position = _expecting(node.kind, position)
        if node.kind is Kind.LIST:  # a list cannot have holes, so it is filled whole
            position = _grouped(position)
            if position.node and position.node.kind is Kind.LIST and not position.is_shared:
                self._lists.append((pointer(position.path), node, position.node))
        for name, member in node.all_members().items():
            if child := self._wanted(member, node, position.child(name)):
                wanted.children[name] = child
        return wanted

    def _is_repeated(self, node: YamlNode, position: _Position) -> bool:
        """Whether an alias leads back to nodes already visited. Such a key joins `other_keys`."""
        if position.is_shared and (node, position.node) in self._visited:
            self.other_keys.append(".".join(position.path))
            return True
        self._visited.add((node, position.node))
        return False

    def _plural(
        self, key: str, node: YamlNode, texts: Mapping[str, str], position: _Position
    ) -> WantedYaml:
        """A plural's map, with a message for each form that Rails needs or the target has."""
        position = _grouped(_expecting(Kind.MAP, position))
        members = node.all_members()
        wanted = WantedYaml(key, replace(node, kind=Kind.MAP))
        for plural in plurals_for(texts, self.source_language, self.language, counted_by=COUNT):
            name = plural.form.category
            child = position.child(name)
            # Rails takes `other` for the forms of only fractions or millions.
            is_used = name == "other" or any(number < 1_000_000 for number in plural.form.numbers)
            if child.node or (is_used and node.kind is Kind.MAP):
                original = members.get(name) or members.get("other")
                own_notes = self.source.comments(original, node) if original else []
                example = original.node if original else node
                child = replace(child, notes=(*position.notes, *own_notes))
                wanted.children[name] = self._text(name, example, child, plural)
        for name, member in members.items():
            if name in PLURAL_CATEGORIES:
                continue
            if other := self._wanted(member, node, position.child(name)):
                wanted.children[name] = other
        return wanted

    def _text(
        self, key: str, node: YamlNode, position: _Position, plural: Plural | None = None
    ) -> WantedYaml:
        """Add a message for a text, unless it is an alias of a text that already has one."""
        if self._is_repeated(node, position):
            return WantedYaml(key, node)
        position = _expecting(node.kind, position)
        existing = position.node
        value = existing.text if existing and existing.kind is node.kind else None
        name = pointer(position.path)
        is_reused = bool(existing and existing.anchor and not node.anchor)
        message = CatalogMessage(
            key=name,
            group=position.group or name,
            source=plural.source if plural else node.text,
            context=comment_context(".".join(position.path), position.notes, plural),
            value=value,
            line=position.line,
            plural=plural,
            obstacle=position.obstacle,
            is_adaptable=name.startswith(("date/formats/", "time/formats/")),
            is_verbatim=position.is_kept,
            is_signed_off=position.is_shared or is_reused,  # Whoever reuses a text takes it over.
        )
        self.messages.append(message)
        return WantedYaml(key, node, message_key=name)


def _expecting(kind: Kind, position: _Position) -> _Position:
    """The position, with an obstacle if the target has another kind of value there."""
    if position.node and position.node.kind not in (kind, Kind.BLANK):
        return replace(position, node=None, obstacle=OTHER_SHAPE)
    return position


def _grouped(position: _Position) -> _Position:
    """The position, with all texts under it to be filled together."""
    return replace(position, group=position.group or pointer(position.path))


def _descendants(node: YamlNode, key: str = "") -> Iterator[tuple[str, Member]]:
    """Each member under a node, with its key from there: `/steps/0`."""
    for name, member in node.all_members().items():
        inner = key + pointer(("", name))
        yield inner, member
        yield from _descendants(member.node, inner)


def _items(file: YamlFile, node: YamlNode, dash: str) -> list[ListItem]:
    """A list's items, each with the blank to hold its place: `null`, or `[]` or `{}` if empty."""
    items = []
    for member, span in zip(node.members.values(), file.item_spans(node), strict=True):
        members = [("", member), *_descendants(member.node)]
        texts = {key: part.node.text for key, part in members if part.node.kind in _LEAVES}
        blank = "null" if texts else flow(WantedYaml("", member.node), texts={})
        items.append(ListItem(*span, texts, dash + blank))
    return items


def _root_key(root: YamlNode, language: str) -> str | None:
    """The top-level key of this language. A lone key may lack the region: `en` in en-US.yml."""
    for name, member in root.members.items():
        if member.node.kind not in (Kind.MAP, Kind.BLANK):
            continue
        if tag_of(name) and parse_language(name) == parse_language(language):
            return name
        code = re.split("[-_]", name)[0]
        if len(root.members) == 1 and is_language(tag_of(code), language):
            return name
    return None


def _plural_texts(node: YamlNode) -> dict[str, str] | None:
    """The texts by plural form, or None. A plural has `other`, and two of the three `signs` below.

    So a map of `male`, `female` and `other` is not a plural.
    """
    members = node.all_members()
    texts = {
        name: members[name].node.text
        for name in PLURAL_CATEGORIES
        if name in members and members[name].node.kind is Kind.TEXT
    }
    if "other" not in texts:
        return None
    has_only_forms = members.keys() <= {*PLURAL_CATEGORIES, "0", "1", "attributes"}
    signs = (has_only_forms, "one" in texts, bool(COUNT.search(texts["other"])))
    return texts if signs.count(True) >= 2 else None
