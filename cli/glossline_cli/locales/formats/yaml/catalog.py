"""YAML catalogs as Rails writes them. One with no language as its root key works too."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from glossline.text.languages import PLURAL_CATEGORIES, parse_language
from glossline_cli.locales.formats.catalog import (
    OTHER_SHAPE,
    Catalog,
    Document,
    ListItem,
    ListPair,
    Target,
    TextSlot,
    comment_context,
    forbids_translation,
    malformed,
    newline_of,
    pointer,
)
from glossline_cli.locales.formats.layouts import Naming, tag_of
from glossline_cli.locales.formats.plurals import Plural, PluralForm, plurals_for
from glossline_cli.locales.formats.yaml.syntax import (
    Kind,
    Member,
    Node,
    YamlFile,
    inline,
    parse_yaml,
)
from glossline_cli.locales.formats.yaml.writing import Wanted, YamlWriter, flow

COUNT = re.compile(r"(?:%\{|%<|\{\{)count[}>]")
_ARGUMENT = re.compile(r"%\{(\w++)\}")
SHARED = "its parent is an alias; add the text where the anchor is"
# Facts about a locale, which the rails-i18n gem supplies. English ones would override the gem's.
_SETTINGS = re.compile(r"number/(?:.*/)?format|date/order|i18n/(?:plural|transliterate)")


def is_catalog(path: Path) -> bool:
    """Most YAML files are configuration, and a lone ci.yml or it.yml is no catalog."""
    layout, name = Naming().locate(path, "en") or (None, "")
    return layout is not None and (name.startswith("en") or len(layout.existing()) > 1)


def read_yaml(path: Path, data: bytes) -> Document:
    source = parse_yaml(path, data)
    roots = [name for name, member in source.root.members.items() if member.node.kind is Kind.MAP]
    is_rooted = len(roots) == len(source.root.members) == 1 and tag_of(roots[0])
    languages = tuple(roots) if is_rooted else ()
    return Document(partial(YamlCatalog, source), languages=languages, shares_keys=bool(is_rooted))


@dataclass(frozen=True, slots=True)
class _Place:
    """Where the target has a value, or would have it."""

    path: tuple[str, ...]
    node: Node | None
    line: int
    group: str | None = None
    obstacle: str | None = None
    is_shared: bool = False  # reached through an alias, so that an edit would change other keys

    def child(self, name: str) -> "_Place":
        parent = self.node
        there = parent and (parent.members.get(name) or parent.merged.get(name))
        if not parent or not there:
            return _Place((*self.path, name), None, self.line, self.group, self.obstacle)
        is_shared = self.is_shared or there.is_alias or name not in parent.members
        obstacle = SHARED if is_shared else None
        return _Place((*self.path, name), there.node, there.line, self.group, obstacle, is_shared)


class YamlCatalog(Catalog):
    def __init__(self, source: YamlFile, file: Target) -> None:
        self.source, self.target = source, parse_yaml(file.path, file.data)
        self.source_language, self.language = file.source_language, file.language
        self.slots = []
        self.copied_keys: list[str] = []
        self.flat_plurals: list[str] = []
        self._lists: list[tuple[str, Node, Node]] = []
        self._visited: set[tuple[Node, Node]] = set()
        top = _Place((), self.target.root, 1)
        if not (source_root := _root_key(source.root, file.source_language)):
            self.wanted = self._container("", source.root, top)
            return
        name = _root_key(self.target.root, file.language)
        if not name and self.target.root.members:
            line = next(iter(self.target.root.members.values())).line
            raise malformed(file.path, line, f"no root key is this language; write {file.language}")
        name = name or file.language
        texts, place = source.root.members[source_root].node, replace(top.child(name), path=())
        # Unquoted, Norwegian's `no` would be false.
        root = self._container(inline(name, ""), texts, place)
        self.wanted = Wanted("", source.root, children={name: root})

    def lists(self) -> Iterator[ListPair]:
        """An alias must come after its anchor, so a list with either in it is never reordered."""
        for key, source, target in self._lists:
            inside = (member for _, member in _descendants(target))
            if not any(member.is_alias or member.node.anchor for member in inside):
                dash = "" if target.style else "- "
                newline = newline_of(self.target.text)
                separator = ", " if target.style else newline + " " * target.column
                items = _items(self.source, source, dash), _items(self.target, target, dash)
                yield ListPair(key, *items, separator)

    def filled(self, texts: Mapping[str, str]) -> str:
        return YamlWriter(self.source, self.target, texts).filled(self.wanted)

    def _wanted(self, member: Member, column: int, place: _Place) -> Wanted | None:
        """None for what is neither translated nor copied."""
        key, node, there = member.key, member.node, place.node
        notes = self.source.comments(member, column)
        if _SETTINGS.fullmatch(pointer(place.path)):
            return None
        if forbids_translation(notes):
            self.copied_keys.append(".".join(place.path))
            return replace(_copy(key, node), is_kept=True)
        if there and there.kind in (Kind.SYMBOL, Kind.CONSTANT):
            return Wanted(key, node)
        if node.kind is Kind.TEXT:
            # Rails lets a translation have plural forms where its source has none.
            if there and _plural_texts(there):
                return self._plural(key, node, {"other": node.text}, place, notes)
            return self._text(key, node, place, notes)
        if texts := _plural_texts(node):
            if there and there.kind is Kind.TEXT:
                self.flat_plurals.append(pointer(place.path))
                return self._text(key, node.all_members()["other"].node, place, notes)
            return self._plural(key, node, texts, place, notes)
        if node.kind in (Kind.MAP, Kind.LIST):
            wanted = self._container(key, node, place)
            return wanted if wanted.children or not key or not node.members else None
        return Wanted(key, node)

    def _container(self, key: str, node: Node, place: _Place) -> Wanted:
        wanted = Wanted(key, node)
        if place.node:
            # An alias that both files have is filled once, at its anchor.
            if place.is_shared and (node, place.node) in self._visited:
                return wanted
            self._visited.add((node, place.node))
        place = _expecting(node.kind, place)
        if node.kind is Kind.LIST:  # a list cannot have holes, so it is filled whole
            place = replace(place, group=place.group or pointer(place.path))
            if place.node and place.node.kind is Kind.LIST and not place.is_shared:
                self._lists.append((pointer(place.path), node, place.node))
        for name, member in node.all_members().items():
            if child := self._wanted(member, node.column, place.child(name)):
                wanted.children[name] = child
        return wanted

    def _plural(
        self, key: str, node: Node, texts: Mapping[str, str], place: _Place, notes: list[str]
    ) -> Wanted:
        place = replace(_expecting(Kind.MAP, place), group=place.group or pointer(place.path))
        members = node.all_members()
        wanted = Wanted(key, replace(node, kind=Kind.MAP))
        for plural in self._forms(texts):
            name = plural.form.category
            child = place.child(name)
            is_required = node.kind is Kind.MAP and _is_in_rails(plural.form)
            if child.node or is_required:
                like = members.get(name) or members.get("other")
                own = self.source.comments(like, node.column) if like else []
                model = like.node if like else node
                wanted.children[name] = self._text(name, model, child, [*notes, *own], plural)
        for name, member in members.items():
            is_ordinary = name not in PLURAL_CATEGORIES
            if is_ordinary and (other := self._wanted(member, node.column, place.child(name))):
                wanted.children[name] = other
        return wanted

    def _forms(self, texts: Mapping[str, str]) -> list[Plural]:
        plurals = plurals_for(texts, self.source_language, self.language)
        if "zero" in texts:  # Rails takes `zero` for 0 in every language
            is_own = plurals[0].form.category == "zero"
            form = plurals.pop(0).form if is_own else PluralForm("zero", (0,))
            plurals.insert(0, Plural(form, texts["zero"], texts["other"]))
        return [replace(plural, counted_by=COUNT) for plural in plurals]

    def _text(
        self, key: str, node: Node, place: _Place, notes: list[str], plural: Plural | None = None
    ) -> Wanted:
        place = _expecting(Kind.TEXT, place)
        value = place.node.text if place.node and place.node.kind is Kind.TEXT else None
        if value and place.is_shared:
            return Wanted(key, node)
        name = pointer(place.path)
        slot = TextSlot(
            key=name,
            group=place.group or name,
            source=plural.source if plural else node.text,
            context=comment_context(".".join(place.path), notes, plural),
            value=value,
            line=place.line,
            plural=plural,
            obstacle=place.obstacle,
            is_adaptable=_is_adapted(name, node.text, value or "", plural),
        )
        self.slots.append(slot)
        return Wanted(key, node, name)


def _is_adapted(key: str, source: str, value: str, plural: Plural | None) -> bool:
    """Whether a person's text departs from its source in a way that is usual in Rails."""
    if re.match("(?:date|time)/formats/", key):
        return True
    # French `one` is also for 0, but rails-i18n itself writes "une heure" there.
    if plural and set(plural.form.numbers) == {0, 1} and not COUNT.search(value):
        return True
    # Rails gives these arguments to every error message.
    added = set(_ARGUMENT.findall(value)) - set(_ARGUMENT.findall(source))
    is_error = re.match("(?:active(?:record|model)/)?errors/", key)
    return bool(is_error and added and added <= {"attribute", "model", "value"})


def _expecting(kind: Kind, place: _Place) -> _Place:
    if place.node and place.node.kind not in (kind, Kind.BLANK):
        return replace(place, node=None, obstacle=OTHER_SHAPE)
    return place


def _copy(key: str, node: Node) -> Wanted:
    members = node.all_members().items()
    return Wanted(key, node, children={name: _copy(m.key, m.node) for name, m in members})


def _descendants(node: Node, key: str = "") -> Iterator[tuple[str, Member]]:
    for name, member in node.all_members().items():
        yield (inner := key + pointer(("", name))), member
        yield from _descendants(member.node, inner)


def _items(file: YamlFile, node: Node, dash: str) -> list[ListItem]:
    items = []
    for member, span in zip(node.members.values(), file.item_spans(node), strict=True):
        members = [("", member), *_descendants(member.node)]
        texts = {key: m.node.text for key, m in members if m.node.kind is Kind.TEXT}
        is_copied = not texts or forbids_translation(file.comments(member, node.column))
        blank = flow(_copy("", member.node), {}) if is_copied else "null"
        items.append(ListItem(span, texts, dash + blank))
    return items


def _root_key(root: Node, language: str) -> str | None:
    """The key for this language, or else for a variant of it: `en` in en-US.yml."""
    wanted = parse_language(language)
    names = [name for name, m in root.members.items() if m.node.kind in (Kind.MAP, Kind.BLANK)]
    exact = (name for name in names if tag_of(name) and parse_language(name) == wanted)
    bases = ((name, re.split("[-_]", name)[0]) for name in names)
    near = (
        name for name, base in bases if tag_of(base) and parse_language(base).code == wanted.code
    )
    return next(exact, None) or (next(near, None) if len(root.members) == 1 else None)


def _plural_texts(node: Node) -> dict[str, str] | None:
    """The forms, if this is a plural. A map of `male`, `female` and `other` is none."""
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
    return texts if sum(signs) >= 2 else None


def _is_in_rails(form: PluralForm) -> bool:
    """Rails takes `other` for CLDR's forms that only fractions or millions have."""
    return form.category == "other" or any(number < 1_000_000 for number in form.numbers)
