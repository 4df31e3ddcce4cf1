"""Android's string resources: `values/strings.xml`, with its plurals and string arrays."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from glossline_cli.files.columns import usual_case
from glossline_cli.locales.formats.android.text import (
    flaw,
    needs_unformatted,
    protected,
    read_text,
    write_text,
)
from glossline_cli.locales.formats.catalog import (
    Catalog,
    CatalogMessage,
    ListItem,
    ListPair,
    ParsedFile,
    TargetFile,
)
from glossline_cli.locales.formats.file_text import (
    EMPTY,
    TextEdit,
    malformed,
    newline_of,
    non_blank,
    read_bytes,
    splice,
)
from glossline_cli.locales.formats.layouts import Layout, Located, Spelling, above, tag_of
from glossline_cli.locales.formats.notes import context
from glossline_cli.locales.formats.plurals import Plural, plurals_for
from glossline_cli.locales.formats.xml_syntax import (
    Element,
    XmlFile,
    markup_fault,
    parse_xml,
    quote,
)

_EMPTY_FILE = '<?xml version="1.0" encoding="utf-8"?>\n<resources>\n</resources>\n'
_KINDS = ("string", "plurals", "string-array")
_COPIED = ("name", "product", "formatted")  # the attributes that a new resource gets
_HAS_TEXTS = re.compile(rb"<(?:string|plurals)")
_REFERENCE = re.compile(r"\s*[@?]\S+\s*")  # `@string/ok` or `?attr/title`
# The name of a file that is not to be translated, such as donottranslate.xml.
_KEPT_FILE = re.compile(r"(?i)(?:do_?no?t_?|no_)translate|(?:un|no[nt]_?)translatable")
_SETTINGS_NAME = re.compile(r"(?i)(?:values|keys)$")  # an array's name: `theme_values`
_SETTING = re.compile(r"[a-z]\S*|[A-Z_\d]+")  # an item: `dark` or `NIGHT_MODE`
# `de`, `pt-rBR` or `b+sr+Latn`. `values-car` is for cars, not for speakers of Carib.
_QUALIFIER = re.compile(r"(?!car$)[a-z]{2,3}(?:-r[A-Z]{2})?|b(?:\+\w+)+")
# Before Android 15, resources in these languages are found only under their old codes.
_OLD_CODES = {"he": "iw", "id": "in", "yi": "ji"}


def _qualifier(tag: str) -> str:
    """How a folder's name spells a language: `pt-rBR`, or `b+sr+Latn`."""
    code, *rest = re.split("[-_]", usual_case(tag))
    code = _OLD_CODES.get(code, code)
    has_only_region = len(rest) == 1 and len(rest[0]) == 2
    if not rest or has_only_region:
        return "-r".join([code, *rest])
    return "+".join(["b", code, *rest])


def _tag(qualifier: str) -> str | None:
    """The language that a folder's name spells: `pt-BR` for `pt-rBR`, and None for `night`."""
    if not _QUALIFIER.fullmatch(qualifier):
        return None
    return tag_of(qualifier.removeprefix("b+").replace("-r", "-").replace("+", "-"))


def locate(path: Path, likely: str) -> Located | None:
    resources = above(path, 2)
    default = resources / "values" / path.name
    layout = Layout(resources, "values-", f"/{path.name}", Spelling(_qualifier, _tag), default)
    folder, _, qualifier = path.parent.resolve().name.partition("-")
    is_language = not qualifier or _tag(qualifier)
    return Located(layout, qualifier) if folder == "values" and is_language else None


def is_catalog(path: Path) -> bool:
    """Whether the file holds texts. Colours, sizes and styles are in `values/` too."""
    return bool(locate(path, "") and _HAS_TEXTS.search(read_bytes(path)))


def read_android(path: Path, data: bytes) -> ParsedFile:
    source = _parse(path, data)
    declared = tag_of(source.root.attributes.get("tools:locale", ""))
    return ParsedFile(partial(AndroidCatalog, source), declared, shares_keys=True)


def _parse(path: Path, data: bytes) -> XmlFile:
    file = parse_xml(path, data)
    if file.root.name != "resources":
        cause = f"<{file.root.name}> is not Android's <resources>; name a values/strings.xml"
        raise malformed(path, file.root.line, cause)
    return file


def _resources(file: XmlFile) -> dict[str, Element]:
    """The resources by key, such as `array/steps@tablet`. Kinds and products may share a name."""
    resources: dict[str, Element] = {}
    for element in file.root.children(*_KINDS, "array"):
        if not (key := element.attributes.get("name")):
            raise malformed(file.path, element.line, f"<{element.name}> has no name; give it one")
        if element.name != "string":
            key = f"{element.name.removeprefix('string-')}/{key}"
        if (product := element.attributes.get("product", "default")) != "default":
            key += f"@{product}"
        if resources.setdefault(key, element) is not element:
            raise malformed(file.path, element.line, f"the name {key!r} appears twice; keep one")
    return resources


def _is_translatable(element: Element) -> bool:
    return "false" not in map(element.attributes.get, ("translatable", "translate"))


def _is_shown(resource: Element) -> bool:
    """Whether users see it. Not so an array of numbers, or of setting values such as `dark`."""
    if resource.name != "string-array":
        return True
    texts = (read_text(item) for item in resource.children("item") if _is_text(item))
    words = [text for text in texts if any(map(str.isalpha, text))]
    has_settings_name = _SETTINGS_NAME.search(resource.attributes["name"])
    return bool(words) and not (has_settings_name and all(map(_SETTING.fullmatch, words)))


def _is_text(element: Element) -> bool:
    return bool(read_text(element).strip()) and not _REFERENCE.fullmatch(element.text)


def _value(element: Element | None) -> str | None:
    """The translation: EMPTY for `""`, which is empty on purpose, and None if there is no text."""
    if element is None or not element.text.strip():
        return None
    return non_blank(read_text(element)) or EMPTY


class _ResourceText(NamedTuple):
    """A string, or an item of a plural or an array."""

    key: str
    source: Element
    target: Element | None
    plural: Plural | None = None


class AndroidCatalog(Catalog):
    def __init__(self, source: XmlFile, target: TargetFile) -> None:
        self.source, self.languages = source, (target.source_language, target.language)
        empty = _EMPTY_FILE.replace("\n", newline_of(source.text)).encode()
        self.target = _parse(target.path, target.data if target.data.strip() else empty)
        self.newline = newline_of(self.target.text)
        self.originals, self.existing = _resources(source), _resources(self.target)
        self.messages = []
        self.texts: dict[str, list[_ResourceText]] = {}
        self.sources: dict[str, Element] = {}
        if _is_translatable(source.root) and not _KEPT_FILE.search(source.path.stem):
            for key, original in self.originals.items():
                if original.name in _KINDS and _is_translatable(original) and _is_shown(original):
                    self._add(key, original, self.existing.get(key))

    def _add(self, key: str, original: Element, existing: Element | None) -> None:
        self.texts[key] = list(self._texts(key))
        for text in self.texts[key]:
            source = text.plural.source if text.plural else read_text(text.source)
            is_verbatim = not _is_text(text.source)
            if is_verbatim and not (source.strip() and original.name == "string-array"):
                continue
            is_reference = bool(text.target and _REFERENCE.fullmatch(text.target.text))
            ignored_checks = existing.attributes.get("tools:ignore", "") if existing else ""
            self.sources[text.key] = text.source
            self.messages.append(
                CatalogMessage(
                    key=text.key,
                    group=key,
                    name=original.attributes["name"],
                    source=source,
                    context=_context(original, text),
                    value=_value(text.target),
                    line=(text.target or existing or self.target.root).line,
                    plural=text.plural,
                    # The gate checks placeholders, and lets a translation number them.
                    kept=tuple(kept for kept in protected(text.source) if "%" not in kept),
                    is_adaptable=is_reference or "StringFormatCount" in ignored_checks,
                    is_verbatim=is_verbatim,
                    flaw=flaw(text.target) if text.target else None,
                )
            )

    def _texts(self, key: str) -> Iterator[_ResourceText]:
        original, existing = self.originals[key], self.existing.get(key)
        items = original.children("item")
        translated = existing.children("item") if existing else []
        if original.name == "string":
            yield _ResourceText(key, original, existing)
        elif original.name == "string-array":
            for index, item in enumerate(items):
                translation = translated[index] if index < len(translated) else None
                yield _ResourceText(f"{key}/{index}", item, translation)
        else:
            by_text = {read_text(item): item for item in items}
            forms = {item.attributes.get("quantity", ""): read_text(item) for item in items}
            by_quantity = {item.attributes.get("quantity"): item for item in translated}
            for plural in plurals_for(forms, *self.languages, with_zero=False):
                name, item = plural.form.category, by_text[plural.source]
                yield _ResourceText(f"{key}/{name}", item, by_quantity.get(name), plural)

    def lists(self) -> Iterator[ListPair]:
        for key in self.texts:
            existing = self.existing.get(key)
            if key.startswith("array/") and existing and (first := existing.child("item")):
                originals = _items(self.source, self.originals[key])
                translations = _items(self.target, existing)
                yield ListPair(key, originals, translations, self.target.gap(first))

    def fault(self, message: CatalogMessage, text: str) -> str | None:
        source = self.sources[message.key]
        if lost := [kept for kept in message.kept if kept not in text]:
            return f"it lacks {lost[0]!r}, which <xliff:g> marks as not to be translated"
        return markup_fault(write_text(text, source), text, read_text)

    def filled(self, texts: Mapping[str, str]) -> str:
        """Each new resource goes after the one that precedes it in the source."""
        root = self.target.root
        edits: list[TextEdit] = []
        appended: list[str] = []
        previous: Element | None = None
        first = next(iter(root.children()), None)
        gap = self._gap(self.target, first) if first else None
        for key in self.originals:
            existing = self.existing.get(key)
            previous = existing or previous
            if not any(text.key in texts for text in self.texts.get(key, [])):
                continue
            if existing:
                edits += self._refill(key, texts)
            elif previous:
                markup = self._new_resource(key, texts, gap)
                edits.append(self.target.insert_after(previous, markup))
            else:
                appended.append(self._new_resource(key, texts, gap))
        if appended:
            edits.append(self.target.append_to(root, "".join(appended), self.newline))
        return splice(self.target.text, [*self._namespaces(edits), *edits])

    def _namespaces(self, edits: list[TextEdit]) -> Iterator[TextEdit]:
        """Declare the prefixes that the new texts bring, such as that of `xliff:g`."""
        for name, address in self.source.root.attributes.items():
            is_missing = name.startswith("xmlns:") and name not in self.target.root.attributes
            prefix = name.removeprefix("xmlns:")
            if is_missing and any(f"<{prefix}:" in edit.text for edit in edits):
                yield self.target.root.set_attribute(name, address)

    def _gap(self, file: XmlFile, element: Element) -> str:
        """The line break and indentation before an element, with the target's line ending."""
        return self.newline + file.gap(element).lstrip("\r\n")

    def _new_resource(self, key: str, texts: Mapping[str, str], gap: str | None) -> str:
        original, parts = self.originals[key], self.texts[key]
        gap = gap or self._gap(self.source, original)
        copied = {name: text for name, text in original.attributes.items() if name in _COPIED}
        if original.name == "string" and needs_unformatted(texts[parts[0].key]):
            copied["formatted"] = "false"
        attributes = "".join(f" {name}={quote(value)}" for name, value in copied.items())
        if original.name == "string":
            inner = write_text(texts[parts[0].key], original)
        else:
            inner = "".join(_deeper(gap) + self._item(text, texts) for text in parts) + gap
        return f"{gap}<{original.name}{attributes}>{inner}</{original.name}>"

    def _item(self, text: _ResourceText, texts: Mapping[str, str]) -> str:
        quantity = f' quantity="{text.plural.form.category}"' if text.plural else ""
        return f"<item{quantity}>{self._markup(text, texts)}</item>"

    def _markup(self, text: _ResourceText, texts: Mapping[str, str]) -> str:
        """An element's new XML: its translation, or else the source's own, as for `@string/ok`."""
        if text.key in texts and _is_text(text.source):
            return write_text(texts[text.key], text.source)
        return self.source.inner(text.source)

    def _refill(self, key: str, texts: Mapping[str, str]) -> Iterator[TextEdit]:
        """The edits for a resource that the target has. Missing items go in the source's order."""
        existing = self.existing[key]
        first = existing.child("item")
        gap = self.target.gap(first) if first else _deeper(self._gap(self.target, existing))
        waiting: list[str] = []  # new items, which go before the next one that the target has
        for text in self.texts[key]:
            if not text.target:
                waiting.append(self._item(text, texts))
                continue
            yield TextEdit.insert(text.target.start, "".join(item + gap for item in waiting))
            waiting = []
            if text.key in texts:
                if existing.name == "string" and needs_unformatted(texts[text.key]):
                    yield existing.set_attribute("formatted", "false")
                yield text.target.replace_content(self._markup(text, texts))
        if waiting:
            yield self.target.append_to(existing, gap + gap.join(waiting), self.newline)


def _deeper(gap: str) -> str:
    """A resource's line break and indentation, with the indentation doubled for its items."""
    return gap + gap.lstrip("\r\n")


def _items(file: XmlFile, array: Element) -> list[ListItem]:
    """An array's items, each with the comments above it and the one after it."""
    items, end = [], array.inner_start
    for item in array.children("item"):
        start = item.start - len(file.text[end : item.start].lstrip())
        end = file.insert_after(item, "").start  # past any comment on the same line
        value = _value(item)
        blank = "<item/>" if value and value.strip() else file.written(item)
        items.append(ListItem(start, end, {"": value} if value else {}, blank))
    return items


def _context(resource: Element, text: _ResourceText) -> str | None:
    notes = [resource.comment, text.source.comment if text.source is not resource else None]
    notes += [resource.attributes.get("description"), f"Key: {resource.attributes['name']}"]
    for kept, element in protected(text.source).items():
        name, example = element.attributes.get("id"), element.attributes.get("example")
        meaning = ", such as ".join(filter(None, (name, example)))
        notes.append(f"Keep {kept} as it is" + (f": {meaning}." if meaning else "."))
    return context(*notes, text.plural)
