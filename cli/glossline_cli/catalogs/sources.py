"""A source catalog of any format, and its translations in other languages' catalogs."""

from dataclasses import dataclass
from pathlib import Path

from glossline.errors import Invalid
from glossline.text.languages import parse_language
from glossline_cli.catalogs.json_catalog import JsonCatalog
from glossline_cli.catalogs.json_syntax import JsonFile, parse_document
from glossline_cli.catalogs.layouts import Layout, locate, tag_of, template_layout
from glossline_cli.catalogs.po_catalog import PoCatalog
from glossline_cli.catalogs.po_syntax import PoFile, parse_po
from glossline_cli.catalogs.slots import Catalog, read_bytes

SUFFIXES = (".json", ".arb", ".po", ".pot")
# gettext's convention for a msgid, and the usual source of the other formats.
USUAL_SOURCE = "en"


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    content: JsonFile | PoFile
    language: str  # of the texts to translate
    own_language: str | None  # of the file: de.po has English texts to translate
    layout: Layout | None

    def catalog(self, path: Path, data: bytes, language: str) -> Catalog:
        if isinstance(self.content, JsonFile):
            languages, is_arb = (self.language, language), self.path.suffix.lower() == ".arb"
            return JsonCatalog(self.content, parse_document(path, data), languages, is_arb=is_arb)
        has_texts = bool(self.own_language and same_code(self.own_language, self.language))
        return PoCatalog(self.content, parse_po(path, data), language, source_has_texts=has_texts)


def checked_tag(tag: str, option: str) -> str:
    try:
        parse_language(tag)
    except ValueError as error:
        raise Invalid(
            "bad_language", f"{option}: {tag!r} is not a language tag; write one such as pt-BR."
        ) from error
    return tag


def same_code(one: str, other: str) -> bool:
    return parse_language(one).code == parse_language(other).code


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise Invalid("bad_catalog", f"{path} is not a catalog; name a {', '.join(SUFFIXES)} file.")


def open_source(path: Path, language: str | None) -> Source:
    check_suffix(path)
    data = read_bytes(path)
    if path.suffix.lower() == ".pot":
        template = parse_po(path, data)
        return Source(path, template, language or USUAL_SOURCE, None, template_layout(path))
    if path.suffix.lower() == ".po":
        file = parse_po(path, data)
        declared = tag_of(file.setting("Language"))
        layout, spelling = locate(path, declared or language or USUAL_SOURCE) or (None, "")
        return Source(path, file, language or USUAL_SOURCE, tag_of(spelling) or declared, layout)
    layout, spelling = locate(path, language or USUAL_SOURCE) or (None, "")
    own = tag_of(spelling)
    document = parse_document(path, data)
    if path.suffix.lower() == ".arb":
        own = tag_of(document.root.string("@@locale") or "") or own
        layout = layout or Layout(path.parent, f"{path.stem}_", ".arb")
    if not (language := language or own):
        raise Invalid("no_language", f"{path}: its path names no language; give one with --from.")
    return Source(path, document, language, own, layout)
