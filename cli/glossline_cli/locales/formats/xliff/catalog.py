"""XLIFF 1.2 and 2.0, as Angular, Symfony, Xcode and translation tools write them."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from glossline_cli.files.columns import usual_case
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage, ParsedFile, TargetFile
from glossline_cli.locales.formats.file_text import EMPTY, TextEdit, newline_of, splice
from glossline_cli.locales.formats.layouts import is_language, tag_of
from glossline_cli.locales.formats.notes import context
from glossline_cli.locales.formats.xliff.syntax import (
    XliffFile,
    XliffUnit,
    file_name,
    in_other_version,
    is_signed_off,
    source_of,
    translation_of,
    units_in,
)
from glossline_cli.locales.formats.xliff.text import (
    closes_too_early,
    code_notes,
    read_text,
    write_text,
)
from glossline_cli.locales.formats.xml_syntax import Element, XmlFile, markup_fault

_OUTDATED = "its <source> is not the source file's; update that, or blank its <target>"
_OTHER_CODES = "its inline codes are of the source's XLIFF version; add its <source> to this file"


def read_xliff(path: Path, data: bytes) -> ParsedFile:
    source = XliffFile(path, data)
    languages = (source.language,) if source.language else ()
    catalog = partial(XliffCatalog, source)
    return ParsedFile(catalog, source.source_language, languages, falls_back=source.is_symfony)


class _Destination(NamedTuple):
    """Where a message's translation goes."""

    segment: Element  # in the target, or in the source if the target lacks the unit
    wording: Element  # what is translated: a <source>, or the source file's <target>
    file: XmlFile  # which holds `wording`
    max_length: int | None
    new_source: str | None  # for a <source> that differs from the source file's


class XliffCatalog(Catalog):
    def __init__(self, source: XliffFile, target: TargetFile) -> None:
        self.source, self.language = source, usual_case(target.language.replace("_", "-"))
        self.target = XliffFile(target.path, target.data, source) if target.data.strip() else None
        self.is_converted = bool(self.target and self.target.is_version_2 != source.is_version_2)
        if self.is_converted:
            self.source = source = in_other_version(source)
        # In Symfony's messages.en.xlf, a <source> is a key and the <target> is the English.
        in_name = tag_of(source.xml.path.stem.rpartition(".")[2])
        own = source.language or in_name or target.source_language
        is_in_source_language = is_language(own, target.source_language)
        self.source_has_texts = is_in_source_language and target.path != source.xml.path
        self.newline = newline_of((self.target or source).xml.text)
        self.messages = []
        self.destinations: dict[str, _Destination] = {}
        self.keys: dict[Element, list[str]] = {}
        for identity, original in source.units.items():
            existing = self.target.units.get(identity) if self.target else None
            if original.is_translatable and (existing or original).is_translatable:
                key = "/".join(filter(None, (identity.file, identity.name)))
                if identity.use > 1:
                    key += f" ({identity.use})"
                self._add(key, original, existing)

    def _add(self, group: str, original: XliffUnit, existing: XliffUnit | None) -> None:
        """Add a message for each of a unit's segments."""
        file = self.source.xml
        # Use the target's own <source> if its inline tags or its segments differ from the source's.
        has_codes = any(source_of(segment).children() for segment in original.segments)
        has_other_codes = self.is_converted and has_codes
        is_divided = existing and len(existing.segments) != len(original.segments)
        if existing and self.target and (has_other_codes or is_divided):
            original, file = existing, self.target.xml
        name = original.name(is_symfony=self.source.is_symfony)
        max_length = _max_length(original.element)
        pairs = zip(original.segments, (existing or original).segments, strict=True)
        for number, (source_segment, segment) in enumerate(pairs):
            source = source_of(source_segment)
            wording = source  # what is translated
            if self.source_has_texts and original is not existing:
                wording = translation_of(source_segment) or source
            if not (text := read_text(wording)):
                continue
            key = f"{group}/{number}" if number else group
            is_same_source = read_text(source_of(segment)).split() == text.split()
            is_outdated = wording is source and not is_same_source
            new_source = file.inner(source) if is_outdated else None
            self.destinations[key] = _Destination(segment, wording, file, max_length, new_source)
            self.keys.setdefault(original.element, []).append(key)
            translation = translation_of(segment) if existing else None
            signed_off = bool(existing) and is_signed_off(segment)
            value = read_text(translation) if translation else None
            is_left_empty = signed_off and segment.child("target") and not is_outdated
            obstacle = _OUTDATED if translation and is_outdated else None
            self.messages.append(
                CatalogMessage(
                    key=key,
                    group=group,
                    source=text,
                    context=_context(original, name, wording),
                    value=value or (EMPTY if is_left_empty else None),
                    line=(translation or segment).line if existing else 1,
                    fuzzy=bool(translation and is_outdated),
                    obstacle=_OTHER_CODES if has_other_codes and not existing else obstacle,
                    is_signed_off=signed_off,
                )
            )

    def fault(self, message: CatalogMessage, text: str) -> str | None:
        if closes_too_early(text) and not closes_too_early(message.source):
            return "a closing code comes before its opening one"
        destination = self.destinations[message.key]
        if destination.max_length and len(text) > destination.max_length:
            return f"it is longer than its maxwidth of {destination.max_length} characters"
        markup = write_text(text, destination.wording, destination.file)
        return markup_fault(markup, text, read_text)

    def filled(self, texts: Mapping[str, str]) -> str:
        if self.target:
            return splice(self.target.xml.text, self._merge(self.target, texts))
        edits = [edit for file in self.source.files for edit in self._copy(file, texts)]
        if self.source.is_version_2:
            edits.append(self.source.xml.root.set_attribute("trgLang", self.language))
        return splice(self.source.xml.text, edits)

    def _merge(self, target: XliffFile, texts: Mapping[str, str]) -> list[TextEdit]:
        """The edits for a target that exists. New units go in the source's order."""
        xml = target.xml
        attribute = target.language_attribute
        holders = [xml.root] if target.is_version_2 else target.files
        lacking = (holder for holder in holders if not holder.attributes.get(attribute))
        edits = [holder.set_attribute(attribute, self.language) for holder in lacking]
        files = {file_name(file): file for file in target.files}
        appended: dict[Element, list[str]] = {}  # the markup to add at the end of each parent
        ids = {(key.file, unit.element.attributes.get("id")) for key, unit in target.units.items()}
        missing: list[Element] = []  # the source's <file> elements that the target needs and lacks
        previous: XliffUnit | None = None  # the latest unit that the target has too
        for key, original in self.source.units.items():
            if existing := target.units.get(key):
                # `_add` filed the messages under one of these two units; the other gives no edits.
                edits += self._fill(original, texts, xml) + self._fill(existing, texts, xml)
                previous = existing
            elif unit_edits := self._fill(original, texts, self.source.xml):
                # The target lacks the unit, so the source's is copied with its answers.
                file = files.get(key.file) if key.file else target.files[0]
                unit_edits += _unique_id(original.element, key.file, ids)
                markup = self._lines(original.element, unit_edits)
                if previous and previous.file is file:
                    edits.append(xml.insert_after(previous.element, markup))
                elif file:
                    appended.setdefault(file.child("body") or file, []).append(markup)
                elif original.file not in missing:
                    missing.append(original.file)
        for file in missing:
            appended.setdefault(xml.root, []).append(self._lines(file, self._copy(file, texts)))
        for parent, parts in appended.items():
            edits.append(xml.append_to(parent, "".join(parts), self.newline))
        return edits

    def _lines(self, element: Element, edits: list[TextEdit]) -> str:
        """An element of the source file, edited, to be added to the target."""
        markup = self.source.xml.gap(element) + self.source.xml.written(element, edits)
        return markup.replace("\r\n", "\n").replace("\n", self.newline)

    def _copy(self, file: Element, texts: Mapping[str, str]) -> list[TextEdit]:
        """The edits that turn a <file> of the source into the target's.

        A unit with no answer is left out, so that the application falls back to another language.
        """
        xml = self.source.xml
        edits = []
        if not self.source.is_version_2:
            edits.append(file.set_attribute("target-language", self.language))
        for unit in units_in(file):
            if unit.element in self.keys:
                edits += self._fill(unit, texts, xml) or _removals([unit.element], xml)
            elif not self.source_has_texts:
                for segment in unit.segments:
                    edits += _removals(segment.children("target"), xml)
        return edits

    def _fill(self, unit: XliffUnit, texts: Mapping[str, str], xml: XmlFile) -> list[TextEdit]:
        """The edits that write a unit's answers into `xml`, flagged for review.

        A new unit is copied from the source file, without the translations that it has there.
        """
        edits: list[TextEdit] = []
        is_new = xml is self.source.xml
        answered = [key for key in self.keys.get(unit.element, ()) if key in texts]
        for key in answered:
            destination = self.destinations[key]
            segment, source = destination.segment, source_of(destination.segment)
            markup = write_text(texts[key], destination.wording, destination.file)
            if destination.new_source is not None:
                edits.append(source.replace_content(destination.new_source))
            if self.source.is_version_2:
                edits.append(segment.set_attribute("state", "translated"))
                edits.append(segment.set_attribute("subState", "glossline:needs-review"))
            elif segment.attributes.get("approved") == "yes":
                edits.append(segment.set_attribute("approved", "no"))
            name = source.full_name.removesuffix("source") + "target"
            state = "" if self.source.is_version_2 else ' state="needs-review-translation"'
            keeps_space = source.attributes.get("xml:space") == "preserve"
            space = ' xml:space="preserve"' if keeps_space else ""
            written = f"<{name}{state}{space}>{markup}</{name}>"
            if not is_new and (target := segment.child("target")):
                edits.append(TextEdit(target.start, target.end, written))
            else:
                before = segment.child("seg-source") or source
                edits.append(xml.insert_after(before, xml.gap(source) + written))
                if is_new:
                    edits += _removals(segment.children("target", "alt-trans"), xml)
        return edits


def _removals(elements: Iterable[Element], xml: XmlFile) -> list[TextEdit]:
    return [TextEdit(old.start - len(xml.gap(old)), old.end, "") for old in elements]


def _unique_id(unit: Element, file: str, taken: set[tuple[str, str | None]]) -> list[TextEdit]:
    """The edit that changes a new unit's id if it is taken, as it may be in Symfony's files."""
    own = unit.attributes.get("id", "")
    ids = chain([own], (f"{own}-{number}" for number in count(2)))
    free = next(name for name in ids if (file, name) not in taken)
    taken.add((file, free))
    return [] if free == own else [unit.set_attribute("id", free)]


def _max_length(unit: Element) -> int | None:
    """The unit's `maxwidth`, if that counts characters and not pixels."""
    width = unit.attributes.get("maxwidth", "")
    is_number = width.isdecimal() and len(width) < 9  # A longer one is no real limit.
    is_in_characters = unit.attributes.get("size-unit") == "char"
    return int(width) if is_in_characters and is_number and int(width) > 0 else None


def _context(unit: XliffUnit, name: str, wording: Element) -> str | None:
    """What a translator is told: the unit's notes, its limit, its key and what its codes mean."""
    notes = []
    for holder in (unit.element, *unit.element.children("notes")):
        for note in holder.children("note"):
            # Angular's 2.0 keeps file names and line numbers in notes, and those keep changing.
            if note.attributes.get("category") in ("location", "file-source", "state"):
                continue
            notes.append(" ".join(note.text.split()))
    if max_length := _max_length(unit.element):
        notes.append(f"At most {max_length} characters.")
    # A key that is a hash, a number or the text itself tells a translator nothing.
    is_hash = len(name) > 15 and set(name) <= set("0123456789abcdef")
    if not (is_hash or name.isdecimal() or name == read_text(wording)):
        notes.append(f"Key: {name}")
    notes += code_notes(wording)
    return context(*dict.fromkeys(notes))
