"""The units of an XLIFF 1.2 or 2.0 file."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from glossline_cli.locales.formats.file_text import malformed
from glossline_cli.locales.formats.layouts import tag_of
from glossline_cli.locales.formats.xliff.text import read_text
from glossline_cli.locales.formats.xml_syntax import Element, parse_xml, quote

_UNTRANSLATED_STATES = ("new", "needs-translation", "initial")
# By version, the states that only a person gives a text. Glossline's own is `translated` in 2.0.
_SIGNED_OFF = {"target": ("translated", "signed-off", "final"), "segment": ("reviewed", "final")}
_UNIT_1 = "<trans-unit id={id} resname={name}>{inner}</trans-unit>"
_UNIT_2 = "<unit id={id} name={name}><segment>{inner}</segment></unit>"


class XliffUnit(NamedTuple):
    element: Element  # <trans-unit>, or 2.0's <unit>
    file: Element
    is_translatable: bool

    @property
    def segments(self) -> list[Element]:
        """The elements that hold a <source> and its <target>."""
        holders = [self.element, *self.element.children("segment")]
        return [holder for holder in holders if holder.child("source")]

    def name(self, *, is_symfony: bool) -> str:
        """The unit's id. Symfony's ids mean nothing, so there it is the name or the <source>."""
        attributes = self.element.attributes
        if is_symfony:
            source = "".join(source_of(segment).text for segment in self.segments)
            return attributes.get("resname") or attributes.get("name") or source
        return attributes.get("id", "")


class UnitKey(NamedTuple):
    file: str  # empty if there is only one <file>
    name: str
    use: int  # 2 for the second unit of that name


class XliffFile:
    def __init__(self, path: Path, data: bytes, source: "XliffFile | None" = None) -> None:
        self.xml = parse_xml(path, data)
        root = self.xml.root
        self.files = root.children("file")
        if root.name != "xliff" or not self.files:
            raise malformed(path, root.line, "this is not XLIFF, which has a <file> in an <xliff>")
        self.is_version_2 = root.attributes.get("version", "").startswith("2")
        languages = root.attributes if self.is_version_2 else self.files[0].attributes
        source_attribute = "srcLang" if self.is_version_2 else "source-language"
        self.language_attribute = "trgLang" if self.is_version_2 else "target-language"
        self.source_language = tag_of(languages.get(source_attribute, ""))
        self.language = tag_of(languages.get(self.language_attribute, ""))
        self.is_symfony: bool = source.is_symfony if source else _is_symfony(self.files[0])
        self.units: dict[UnitKey, XliffUnit] = {}
        uses = Counter[tuple[str, str]]()
        for file in self.files:
            scope = file_name(file) if len(self.files) > 1 else ""
            for unit in units_in(file):
                name = unit.name(is_symfony=self.is_symfony)
                uses[scope, name] += 1
                self.units[UnitKey(scope, name, uses[scope, name])] = unit


def units_in(file: Element, group: Element | None = None, flag: str = "yes") -> Iterator[XliffUnit]:
    """Each unit in a <file>. It inherits `translate="no"` from its group or file, via `flag`."""
    element = group or file
    flag = element.attributes.get("translate", flag)
    if element.name in ("trans-unit", "unit"):
        yield XliffUnit(element, file, is_translatable=flag != "no")
    for child in element.children("body", "group", "trans-unit", "unit"):
        yield from units_in(file, child, flag)


def _is_symfony(file: Element) -> bool:
    """Its 1.2 files say `original="file.ext"`, and its 2.0 files have ids like `messages.en`."""
    language = file.attributes.get("id", "").partition(".")[2]
    return file_name(file) == "file.ext" or bool(tag_of(language))


def file_name(file: Element) -> str:
    return file.attributes.get("original") or file.attributes.get("id", "")


def source_of(segment: Element) -> Element:
    return segment.children("source")[0]


def is_signed_off(segment: Element) -> bool:
    holders = (segment, *segment.children("target"))
    by_state = (one.attributes.get("state") in _SIGNED_OFF.get(one.name, ()) for one in holders)
    return any(by_state) or segment.attributes.get("approved") == "yes"


def in_other_version(source: XliffFile) -> XliffFile:
    """The source's units as 2.0 if it is 1.2, and the reverse. Inline codes stay as they are."""
    xml, gap = source.xml, "\n      "
    markup = f'<xliff version="{"1.2" if source.is_version_2 else "2.0"}">'
    template = _UNIT_1 if source.is_version_2 else _UNIT_2
    for file in source.files:
        markup += f"<file id={quote(file_name(file))}>"
        for unit in (unit for unit in units_in(file) if unit.is_translatable):
            name = unit.name(is_symfony=source.is_symfony)
            pairs = [part for one in unit.segments for part in one.children("source", "target")]
            inner = "".join(f"{gap}  {xml.written(part)}" for part in pairs)
            its_id = quote(unit.element.attributes.get("id", ""))
            markup += gap + template.format(id=its_id, name=quote(name), inner=inner + gap)
        markup += "</file>"
    converted = XliffFile(xml.path, f"{markup}</xliff>".encode(), source)
    converted.language = source.language
    return converted


def translation_of(segment: Element) -> Element | None:
    """The <target>, unless it is blank or the copy of the source that an extractor left there."""
    target = segment.child("target")
    if not target or not (text := read_text(target)):
        return None
    source = read_text(source_of(segment))
    state = target.attributes.get("state") or segment.attributes.get("state")
    is_symfonys_copy = text == f"__{source}"
    is_copy = text.split() == source.split() and state in _UNTRANSLATED_STATES
    return None if is_symfonys_copy or is_copy else target
