"""Android's string resources: `values/strings.xml`, with its plurals and string arrays."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from glossline_cli.files.columns import usual_case
from glossline_cli.locales.formats.android.text import flaw, protected, read_text, write_text
from glossline_cli.locales.formats.catalog import (
    Catalog,
    Document,
    Edit,
    ListItem,
    ListPair,
    Target,
    TextSlot,
    context,
    malformed,
    newline_of,
    read_bytes,
    splice,
)
from glossline_cli.locales.formats.layouts import Layout, Located, Spelling, above, tag_of
from glossline_cli.locales.formats.plurals import Plural, plurals_for
from glossline_cli.locales.formats.xml_syntax import (
    Element,
    XmlFile,
    markup_fault,
    parse_xml,
    quote,
)

_KINDS = ("string", "plurals", "string-array")
_COPIED_ATTRIBUTES = ("name", "product", "formatted")
_HAS_TEXTS = re.compile(rb"<(?:string|plurals)")
_REFERENCE = re.compile(r"\s*[@?]\S+\s*")
_KEPT_FILE = re.compile(r"(?i)(?:do_?no?t_?|no_)translate|(?:un|no[nt]_?)translatable")
_SETTINGS_NAME = re.compile(r"(?i)(?:values|keys)$")
_SETTING = re.compile(r"[a-z]\S*|[A-Z_\d]+")
# `values-car` is for cars, not for speakers of Carib.
_QUALIFIER = re.compile(r"(?!car$)[a-z]{2,3}(?:-r[A-Z]{2})?|b(?:\+\w+)+")
# Before Android 15, resources in these languages are found only under their old codes.
_OLD_CODES = {"he": "iw", "id": "in", "yi": "ji"}


def _qualifier(tag: str) -> str:
    code, *rest = re.split("[-_]", usual_case(tag))
    code = _OLD_CODES.get(code, code)
    if not rest or (len(rest) == 1 and len(rest[0]) == 2):
        return "-r".join([code, *rest])
    return "+".join(["b", code, *rest])


def _tag(qualifier: str) -> str | None:
    if not _QUALIFIER.fullmatch(qualifier):
        return None
    return tag_of(qualifier.removeprefix("b+").replace("-r", "-").replace("+", "-"))


def locate(path: Path, likely: str) -> Located | None:
    resources = above(path, 2)
    default = resources / "values" / path.name
    layout = Layout(resources, "values-", f"/{path.name}", Spelling(_qualifier, _tag), default)
    folder, _, qualifier = path.parent.resolve().name.partition("-")
    is_language = not qualifier or _tag(qualifier)
    return (layout, qualifier) if folder == "values" and is_language else None


def is_catalog(path: Path) -> bool:
    """Colours, sizes and styles are in `values/` too."""
    return bool(locate(path, "") and _HAS_TEXTS.search(read_bytes(path)))


def read_android(path: Path, data: bytes) -> Document:
    source = _parse(path, data)
    declared = tag_of(source.root.attributes.get("tools:locale", ""))
    return Document(partial(AndroidCatalog, source), declared, shares_keys=True)


def _parse(path: Path, data: bytes) -> XmlFile:
    file = parse_xml(path, data)
    if file.root.name != "resources":
        cause = f"<{file.root.name}> is not Android's <resources>; name a values/strings.xml"
        raise malformed(path, file.root.line, cause)
    return file


def _resources(file: XmlFile) -> dict[str, Element]:
    """By key. A string, a plural and an array may share a name, and so may two products."""
    found: dict[str, Element] = {}
    for element in file.root.children(*_KINDS, "array"):
        if not (key := element.attributes.get("name")):
            raise malformed(file.path, element.line, f"<{element.name}> has no name; give it one")
        if element.name != "string":
            key = f"{element.name.removeprefix('string-')}/{key}"
        if (product := element.attributes.get("product", "default")) != "default":
            key += f"@{product}"
        if found.setdefault(key, element) is not element:
            raise malformed(file.path, element.line, f"the name {key!r} appears twice; keep one")
    return found


def _is_translatable(element: Element) -> bool:
    return "false" not in map(element.attributes.get, ("translatable", "translate"))


def _is_shown(resource: Element) -> bool:
    """An array of numbers, or `theme_values` with `dark`, holds what a preference stores."""
    if resource.name != "string-array":
        return True
    texts = (read_text(item) for item in resource.children("item") if _is_text(item))
    words = [text for text in texts if any(map(str.isalpha, text))]
    is_named_so = _SETTINGS_NAME.search(resource.attributes["name"])
    return bool(words) and not (is_named_so and all(map(_SETTING.fullmatch, words)))


def _is_text(element: Element) -> bool:
    return bool(read_text(element).strip()) and not _REFERENCE.fullmatch(element.text)


@dataclass(frozen=True, slots=True)
class _Text:
    """A string, or an item of a plural or an array."""

    key: str
    source: Element
    target: Element | None
    plural: Plural | None = None


class AndroidCatalog(Catalog):
    def __init__(self, source: XmlFile, target: Target) -> None:
        self.source, self.languages = source, (target.source_language, target.language)
        self.target = _parse(target.path, target.data if target.data.strip() else _empty(source))
        self.newline = newline_of(self.target.text)
        self.originals, self.existing = _resources(source), _resources(self.target)
        self.slots = []
        self.texts: dict[str, list[_Text]] = {}
        self.sources: dict[str, Element] = {}
        if _is_translatable(source.root) and not _KEPT_FILE.search(source.path.stem):
            for key, original in self.originals.items():
                if original.name in _KINDS and _is_translatable(original) and _is_shown(original):
                    self._add(key, original, self.existing.get(key))

    def _add(self, key: str, original: Element, there: Element | None) -> None:
        self.texts[key] = list(self._texts(key, original, there))
        for text in self.texts[key]:
            # A reference in the target, such as @string/ok, is a person's choice, and no text.
            is_reference = text.target and _REFERENCE.fullmatch(text.target.text)
            if is_reference or not _is_text(text.source):
                continue
            value = read_text(text.target) if text.target else ""
            allowed = there.attributes.get("tools:ignore", "") if there else ""
            self.sources[text.key] = text.source
            self.slots.append(
                TextSlot(
                    key=text.key,
                    group=key,
                    name=original.attributes["name"],
                    source=text.plural.source if text.plural else read_text(text.source),
                    context=_context(original, text),
                    value=value if value.strip() else None,
                    line=(text.target or there or self.target.root).line,
                    plural=text.plural,
                    # The gate checks placeholders, and lets a translation number them.
                    kept=tuple(kept for kept in protected(text.source) if "%" not in kept),
                    is_adaptable="StringFormatCount" in allowed,
                    flaw=flaw(text.target) if text.target else None,
                )
            )

    def _texts(self, key: str, original: Element, there: Element | None) -> Iterator[_Text]:
        items, translated = original.children("item"), there.children("item") if there else []
        if original.name == "string":
            yield _Text(key, original, there)
        elif original.name == "string-array":
            for n, item in enumerate(items):
                yield _Text(f"{key}/{n}", item, translated[n] if n < len(translated) else None)
        else:
            by_text = {read_text(item): item for item in items}
            forms = {item.attributes.get("quantity", ""): read_text(item) for item in items}
            existing = {item.attributes.get("quantity"): item for item in translated}
            for plural in plurals_for(forms, *self.languages):
                name = plural.form.category
                yield _Text(f"{key}/{name}", by_text[plural.source], existing.get(name), plural)

    def lists(self) -> Iterator[ListPair]:
        for key in self.texts:
            there = self.existing.get(key)
            if key.startswith("array/") and there and (first := there.child("item")):
                items = _items(self.source, self.originals[key]), _items(self.target, there)
                yield ListPair(key, *items, self.target.gap(first))

    def fault(self, slot: TextSlot, text: str) -> str | None:
        source = self.sources[slot.key]
        if lost := [kept for kept in slot.kept if kept not in text]:
            return f"it lacks {lost[0]!r}, which <xliff:g> marks as not to be translated"
        return markup_fault(write_text(text, source), text, read_text)

    def filled(self, texts: Mapping[str, str]) -> str:
        """Each new resource goes after the one that precedes it in the source."""
        root, edits, last = self.target.root, list[Edit](), list[str]()
        previous: Element | None = None
        first = next(iter(root.children()), None)
        gap = self._gap(self.target, first) if first else None
        for key, original in self.originals.items():
            there, parts = self.existing.get(key), self.texts.get(key, [])
            if any(text.key in texts for text in parts):
                if there:
                    edits += self._refill(there, parts, texts)
                else:
                    markup = self._new(original, parts, texts, gap)
                    if previous:
                        edits.append(self.target.after(previous, markup))
                    else:
                        last.append(markup)
            previous = there or previous
        if last:
            edits.append(self.target.appending(root, "".join(last), self.newline))
        return splice(self.target.text, [*self._namespaces(edits), *edits])

    def _namespaces(self, edits: list[Edit]) -> Iterator[Edit]:
        """Declare the prefixes that the new texts bring, such as that of `xliff:g`."""
        for name, address in self.source.root.attributes.items():
            is_missing = name.startswith("xmlns:") and name not in self.target.root.attributes
            if is_missing and any(f"<{name.removeprefix('xmlns:')}:" in e[2] for e in edits):
                yield self.target.root.setting(name, address)

    def _gap(self, file: XmlFile, element: Element) -> str:
        return self.newline + file.gap(element).lstrip("\r\n")

    def _new(
        self, original: Element, parts: list[_Text], texts: Mapping[str, str], gap: str | None
    ) -> str:
        gap = gap or self._gap(self.source, original)
        attributes = "".join(
            f" {name}={quote(value)}"
            for name, value in original.attributes.items()
            if name in _COPIED_ATTRIBUTES
        )
        if original.name == "string":
            inner = write_text(texts[parts[0].key], original)
        else:
            deeper = gap + gap.lstrip("\r\n")
            inner = "".join(deeper + self._item(text, texts) for text in parts) + gap
        return f"{gap}<{original.name}{attributes}>{inner}</{original.name}>"

    def _item(self, text: _Text, texts: Mapping[str, str]) -> str:
        """An item that is no text, such as a reference, is copied to keep the others in place."""
        if text.key in texts:
            markup = write_text(texts[text.key], text.source)
        else:
            markup = self.source.inner(text.source)
        quantity = f' quantity="{text.plural.form.category}"' if text.plural else ""
        return f"<item{quantity}>{markup}</item>"

    def _refill(
        self, there: Element, parts: list[_Text], texts: Mapping[str, str]
    ) -> Iterator[Edit]:
        items, gap = there.children("item"), self._gap(self.target, there)
        gap = self.target.gap(items[0]) if items else gap + gap.lstrip("\r\n")
        waiting: list[str] = []
        for text in parts:
            if not text.target:
                waiting.append(self._item(text, texts))
                continue
            yield text.target.start, text.target.start, "".join(item + gap for item in waiting)
            waiting = []
            if text.key in texts:
                yield text.target.holding(write_text(texts[text.key], text.source))
        if waiting:
            yield self.target.appending(there, gap + gap.join(waiting), self.newline)


def _items(file: XmlFile, array: Element) -> list[ListItem]:
    items, end = [], array.inner_start
    for item in array.children("item"):
        start = item.start - len(file.text[end : item.start].lstrip())
        end = file.after(item, "")[0]
        texts = {"": read_text(item)} if _is_text(item) else {}
        items.append(ListItem((start, end), texts, "<item/>" if texts else file.written(item)))
    return items


def _empty(source: XmlFile) -> bytes:
    lines = ['<?xml version="1.0" encoding="utf-8"?>', "<resources>", "</resources>", ""]
    return newline_of(source.text).join(lines).encode()


def _context(resource: Element, text: _Text) -> str | None:
    notes = [resource.comment, text.source.comment if text.source is not resource else None]
    notes += [resource.attributes.get("description"), f"Key: {resource.attributes['name']}"]
    for kept, element in protected(text.source).items():
        about = ", such as ".join(filter(None, map(element.attributes.get, ("id", "example"))))
        notes.append(f"Keep {kept} as it is" + (f": {about}." if about else "."))
    return context(*notes, text.plural)
