"""Flat and nested JSON catalogs, with i18next's plural keys, and Flutter's ARB."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from glossline.text.languages import PLURAL_CATEGORIES
from glossline_cli.catalogs.json_syntax import JsonFile, Literal, Node, Style, parse_document
from glossline_cli.catalogs.layouts import tag_of
from glossline_cli.catalogs.plurals import Plural, PluralForm, category_of, cldr_forms
from glossline_cli.catalogs.slots import Document, Edit, Target, TextSlot, pointer, splice

PLURAL_KEY = re.compile(rf"(.+)_({'|'.join(PLURAL_CATEGORIES)})", re.DOTALL)
COUNT = re.compile(r"\{\{-?\s*count\s*[,}]")
OTHER_SHAPE = "it has another shape than the source; make both a text, a list or an object"


def read_json(path: Path, data: bytes) -> Document:
    return Document(partial(JsonCatalog, parse_document(path, data), is_arb=False))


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


class JsonCatalog:
    encoding = "utf-8"

    def __init__(self, source: JsonFile, file: Target, *, is_arb: bool) -> None:
        target = parse_document(file.path, file.data)
        self.source, self.target, self.is_arb = source, target, is_arb
        self.source_language, self.language = file.source_language, file.language
        self.slots: list[TextSlot] = []
        self.wanted = self._container(source.root, target.root, (), None, clash=False)
        if is_arb and not target.root.children:
            locale = Wanted('"', copy=self.language.replace("-", "_"))
            self.wanted.children = {"@@locale": locale, **self.wanted.children}

    def fault(self, slot: TextSlot, text: str) -> str | None:
        return None

    def _container(
        self,
        source: Node,
        target: Node | None,
        path: tuple[str, ...],
        group: str | None,
        *,
        clash: bool,
    ) -> Wanted:
        wanted = Wanted(source.kind)
        # An array cannot have holes, so it is filled whole.
        group = group or (pointer(path) if source.kind == "[" else None)
        for key, node, plural in self._members(source):
            there = target.children.get(key) if target else None
            there = None if there and there.is_blank else there
            clashes = clash or bool(there and there.kind != node.kind)
            if node.kind in ("{", "["):
                child = self._container(node, there, (*path, key), group, clash=clashes)
            elif not node.kind or node.is_blank or key == "$schema":
                child = Wanted(node.kind, copy=node.text if node.kind else Literal(node.text))
            else:
                name = pointer((*path, key))
                slot = TextSlot(
                    key=name,
                    group=group or name,
                    source=plural.source if plural else node.text,
                    context=self._context(source, (*path, key), plural),
                    value=there.text if there and not clashes else None,
                    line=(there or target or self.target.root).line,
                    plural=plural,
                    obstacle=OTHER_SHAPE if clashes else None,
                )
                self.slots.append(slot)
                child = Wanted(node.kind, slot)
            wanted.children[key] = child
        return wanted

    def _context(self, parent: Node, path: tuple[str, ...], plural: Plural | None) -> str:
        about = parent.children.get(f"@{path[-1]}") if self.is_arb else None
        notes = [about.string("description"), about.string("context")] if about else []
        notes += [f"Key: {'.'.join(path)}", plural.instruction if plural else None]
        return "\n".join(filter(None, notes))

    def _members(self, parent: Node) -> Iterator[tuple[str, Node, Plural | None]]:
        """The source's members, with plural keys exchanged for the target language's."""
        done = set()
        for key, node in parent.children.items():
            if self.is_arb:
                if not key.startswith("@"):
                    yield key, node, None
                continue
            match = PLURAL_KEY.fullmatch(key) if parent.string(key) else None
            if not match or not self._is_plural(parent, match[1]):
                yield key, node, None
            elif match[1] not in done:
                done.add(match[1])
                for plural in self._plurals(parent, match[1]):
                    yield f"{match[1]}_{plural.form.category}", node, plural

    def _is_plural(self, parent: Node, stem: str) -> bool:
        """`gender_other` is no plural: it neither counts nor has `gender_one` beside it."""
        general = parent.string(f"{stem}_other")
        return bool(general and (COUNT.search(general) or parent.string(f"{stem}_one")))

    def _plurals(self, parent: Node, stem: str) -> Iterator[Plural]:
        ordinal = stem.endswith("_ordinal")
        forms = cldr_forms(self.language, ordinal=ordinal)
        general = parent.children[f"{stem}_other"].text
        zero = None if ordinal else parent.string(f"{stem}_zero")
        if zero and forms[0].category != "zero":
            # i18next takes `_zero` for 0 in every language.
            yield Plural(PluralForm("zero", (0,)), zero, general, COUNT)
        rule = category_of(self.source_language, ordinal=ordinal)
        for form in forms:
            nearest = None
            if form.category == "zero":
                nearest = zero
            elif form.category != "other" and form.numbers:
                nearest = parent.string(f"{stem}_{rule(form.numbers[0])}")
            yield Plural(form, nearest or general, general, COUNT)

    def filled(self, texts: Mapping[str, str]) -> str:
        if self.target.root.children:
            writer = _Writer(self.target.text, Style.of(self.target), texts)
            return splice(self.target.text, list(writer.edits(self.wanted, self.target.root, "")))
        style = Style.of(self.source)
        ending = style.newline if self.source.text.endswith("\n") else ""
        return style.write(_value(self.wanted, texts), "") + ending


def _value(wanted: Wanted, texts: Mapping[str, str]) -> Any:
    """The value for a place that the target lacks, or None if there is nothing to write there."""
    if wanted.slot:
        return texts.get(wanted.slot.key)
    if wanted.copy is not None:
        return wanted.copy
    values = {key: _value(child, texts) for key, child in wanted.children.items()}
    if wanted.kind == "[":
        return None if None in values.values() else list(values.values())
    known = {key: value for key, value in values.items() if value is not None}
    return known if known or not values else None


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
        if is_open and (value := _value(wanted, self.texts)):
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
