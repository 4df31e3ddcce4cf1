"""XLIFF 1.2 and 2.0, as Angular, Symfony, Xcode and translation tools write them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from pathlib import Path

from glossline_cli.files.columns import usual_case
from glossline_cli.locales.formats.catalog import (
    Catalog,
    Document,
    Edit,
    Target,
    TextSlot,
    malformed,
    newline_of,
    splice,
)
from glossline_cli.locales.formats.layouts import is_language, tag_of
from glossline_cli.locales.formats.xliff import text as xliff_text
from glossline_cli.locales.formats.xliff.syntax import (
    Unit,
    XliffFile,
    file_name,
    source_of,
    translation_of,
    units_in,
)
from glossline_cli.locales.formats.xliff.text import read_text, write_text
from glossline_cli.locales.formats.xml_syntax import Element, XmlFile, markup_fault

_OUTDATED = "its <source> is not the source file's; update that, or blank its <target>"


def read_xliff(path: Path, data: bytes) -> Document:
    source = XliffFile(path, data)
    languages = (source.language,) if source.language else ()
    catalog = partial(XliffCatalog, source)
    return Document(catalog, source.source_language, languages, falls_back=source.is_symfony)


@dataclass(frozen=True, slots=True)
class _Place:
    segment: Element  # in the target, or in the source if the target lacks the unit
    wording: Element  # what is translated: a <source>, or the source file's <target>
    file: XmlFile  # which holds `wording`
    max_length: int | None
    new_source: str | None  # for a <source> that differs from the source file's


class XliffCatalog(Catalog):
    def __init__(self, source: XliffFile, target: Target) -> None:
        self.source, self.language = source, usual_case(target.language.replace("_", "-"))
        self.target = XliffFile(target.path, target.data, source) if target.data.strip() else None
        if self.target and self.target.is_2 != source.is_2:
            cause = f"its XLIFF version is not that of {source.xml.path}; convert one of them"
            raise malformed(target.path, self.target.xml.root.line, cause)
        # In Symfony's messages.en.xlf, a <source> is a key and the <target> is the English.
        own = (
            source.language
            or tag_of(source.xml.path.stem.rpartition(".")[2])
            or target.source_language
        )
        self.source_has_texts = target.path != source.xml.path and is_language(
            own, target.source_language
        )
        self.newline = newline_of((self.target or source).xml.text)
        self.slots = []
        self.places: dict[str, _Place] = {}
        self.keys: dict[Element, list[str]] = {}
        for identity, original in source.units.items():
            there = self.target.units.get(identity) if self.target else None
            if original.is_translatable and (there or original).is_translatable:
                file, name, use = identity
                key = "/".join(filter(None, (file, name))) + (f" ({use})" if use > 1 else "")
                self._add(key, original, there)

    def _add(self, group: str, original: Unit, there: Unit | None) -> None:
        file = self.source.xml
        if there and self.target and len(there.segments) != len(original.segments):
            original, file = there, self.target.xml  # a translator's tool has divided the text
        pairs = zip(original.segments, (there or original).segments, strict=True)
        for number, (ours, theirs) in enumerate(pairs):
            has_text = self.source_has_texts and original is not there
            wording = (translation_of(ours) if has_text else None) or source_of(ours)
            if not (text := read_text(wording)):
                continue
            key = f"{group}/{number}" if number else group
            is_outdated = read_text(source_of(ours)).split() != read_text(source_of(theirs)).split()
            is_outdated = is_outdated and wording.name == "source"
            translation = translation_of(theirs) if there else None
            new_source = file.inner(source_of(ours)) if is_outdated else None
            self.places[key] = _Place(
                theirs, wording, file, _max_length(original.element), new_source
            )
            self.keys.setdefault(original.element, []).append(key)
            self.slots.append(
                TextSlot(
                    key=key,
                    group=group,
                    source=text,
                    context=_context(
                        original, original.name(is_symfony=self.source.is_symfony), wording
                    ),
                    value=read_text(translation) if translation else None,
                    line=(translation or theirs).line if there else 1,
                    fuzzy=bool(translation and is_outdated),
                    obstacle=_OUTDATED if translation and is_outdated else None,
                )
            )

    def fault(self, slot: TextSlot, text: str) -> str | None:
        if xliff_text.closes_too_early(text) and not xliff_text.closes_too_early(slot.source):
            return "a closing code comes before its opening one"
        place = self.places[slot.key]
        if place.max_length and len(text) > place.max_length:
            return f"it is longer than its maxwidth of {place.max_length} characters"
        return markup_fault(write_text(text, place.wording, place.file), text, read_text)

    def filled(self, texts: Mapping[str, str]) -> str:
        if self.target:
            return splice(self.target.xml.text, self._merge(self.target, texts))
        edits = [edit for file in self.source.files for edit in self._copy(file, texts)]
        if self.source.is_2:
            edits.append(self.source.xml.root.setting("trgLang", self.language))
        return splice(self.source.xml.text, edits)

    def _merge(self, target: XliffFile, texts: Mapping[str, str]) -> list[Edit]:
        """Each new unit goes after the one that precedes it in the source."""
        xml = target.xml
        holders = [xml.root] if target.is_2 else target.files
        unnamed = (h for h in holders if not h.attributes.get(target.language_attribute))
        edits = [holder.setting(target.language_attribute, self.language) for holder in unnamed]
        files = {file_name(file): file for file in target.files}
        new: dict[Element, list[str]] = {}
        ids = {(key[0], unit.element.attributes.get("id")) for key, unit in target.units.items()}
        previous: Unit | None = None
        for identity, original in self.source.units.items():
            if there := target.units.get(identity):
                edits += self._fill(original, texts, xml) + self._fill(there, texts, xml)
                previous = there
            elif unit_edits := self._fill(original, texts, self.source.xml):
                file = files.get(identity[0]) if identity[0] else target.files[0]
                unit_edits += _unique_id(original.element, identity[0], ids)
                markup = self._lines(original.element, unit_edits)
                if previous and previous.file is file:
                    edits.append(xml.after(previous.element, markup))
                elif file:
                    new.setdefault(file.child("body") or file, []).append(markup)
        answered = {u.file for u in self.source.units.values() if self._answered(u, texts)}
        for file in self.source.files if len(self.source.files) > 1 else ():
            if file_name(file) not in files and file in answered:
                markup = self._lines(file, self._copy(file, texts))
                new.setdefault(xml.root, []).append(markup)
        edits += [
            xml.appending(parent, "".join(parts), self.newline) for parent, parts in new.items()
        ]
        return edits

    def _lines(self, element: Element, edits: list[Edit]) -> str:
        """An element of the source file, edited, to be added to the target."""
        markup = self.source.xml.gap(element) + self.source.xml.written(element, edits)
        return markup.replace("\r\n", "\n").replace("\n", self.newline)

    def _copy(self, file: Element, texts: Mapping[str, str]) -> list[Edit]:
        """The edits that turn a <file> of the source into the target's.

        A unit with no answer is left out, so that the application falls back to another language.
        """
        xml = self.source.xml
        edits = [] if self.source.is_2 else [file.setting("target-language", self.language)]
        for unit in units_in(file):
            if unit.element in self.keys:
                edits += self._fill(unit, texts, xml) or _removals([unit.element], xml)
            elif not self.source_has_texts:
                edits += _removals((t for s in unit.segments for t in s.children("target")), xml)
        return edits

    def _answered(self, unit: Unit, texts: Mapping[str, str]) -> list[str]:
        return [key for key in self.keys.get(unit.element, ()) if key in texts]

    def _fill(self, unit: Unit, texts: Mapping[str, str], xml: XmlFile) -> list[Edit]:
        """A new unit is copied from the source file, without the translations that it has there."""
        edits: list[Edit] = []
        is_new = xml is self.source.xml
        for key in self._answered(unit, texts):
            place = self.places[key]
            segment, source = place.segment, source_of(place.segment)
            markup = write_text(texts[key], place.wording, place.file)
            if place.new_source is not None:
                edits.append(source.holding(place.new_source))
            if self.source.is_2:
                edits.append(segment.setting("state", "translated"))
                edits.append(segment.setting("subState", "glossline:needs-review"))
            elif segment.attributes.get("approved") == "yes":
                edits.append(segment.setting("approved", "no"))
            name = source.full_name.removesuffix("source") + "target"
            state = "" if self.source.is_2 else ' state="needs-review-translation"'
            space = ' xml:space="preserve"' * (source.attributes.get("xml:space") == "preserve")
            written = f"<{name}{state}{space}>{markup}</{name}>"
            if not is_new and (target := segment.child("target")):
                edits.append((target.start, target.end, written))
            else:
                before = segment.child("seg-source") or source
                edits.append(xml.after(before, xml.gap(source) + written))
                edits += _removals(segment.children("target", "alt-trans"), xml) * is_new
        return edits


def _removals(elements: Iterable[Element], xml: XmlFile) -> list[Edit]:
    return [(element.start - len(xml.gap(element)), element.end, "") for element in elements]


def _unique_id(unit: Element, file: str, taken: set[tuple[str, str | None]]) -> list[Edit]:
    """Symfony's files number their units each in its own way, so a new unit's id may be taken."""
    own = unit.attributes.get("id", "")
    ids = chain([own], (f"{own}-{number}" for number in count(2)))
    free = next(name for name in ids if (file, name) not in taken)
    taken.add((file, free))
    return [] if free == own else [unit.setting("id", free)]


def _max_length(unit: Element) -> int | None:
    width = unit.attributes.get("maxwidth", "")
    is_given = unit.attributes.get("size-unit") == "char" and width.isdecimal() and len(width) < 9
    return int(width) or None if is_given else None


def _context(unit: Unit, name: str, wording: Element) -> str | None:
    """Angular's 2.0 keeps file names and line numbers in notes. They change, and say nothing."""
    notes = [
        " ".join(note.text.split())
        for holder in (unit.element, *unit.element.children("notes"))
        for note in holder.children("note")
        if note.attributes.get("category") not in ("location", "file-source", "state")
    ]
    if max_length := _max_length(unit.element):
        notes.append(f"At most {max_length} characters.")
    is_hash = len(name) > 15 and not name.strip("0123456789abcdef")
    if not (is_hash or name.isdecimal() or name == read_text(wording)):
        notes.append(f"Key: {name}")
    return "\n".join(dict.fromkeys(filter(None, [*notes, *xliff_text.notes(wording)]))) or None
