"""What each column of a sheet means, and the save that a row stands for."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from babel.localedata import exists

from glossline.local.sheets.cells import (
    NumberCell,
    from_cell,
    from_json_cell,
    from_name_cell,
    text_of,
    unguard,
)
from glossline.text.languages import MAX_TAG_LENGTH, parse_language
from glossline.text.locales import locale_of
from glossline.text.paths import lookup, matches, path_of, put_at, value_at
from glossline.text.versions import Version
from glossline_cli.files.sheets import fold

# `fields.id` is the field `id`, spelled exactly so; the cells of `tags:json` are JSON.
LITERAL = "fields."
JSON = ":json"
# A cell holds only so much, so a long provenance goes on in `save.provenance 2`, and so on.
PROVENANCE = "save.provenance"
# The optional keys of a save, each with the JSON types of its cell. No types means plain text.
OPTIONAL = {
    "service": (),
    "source_version": (),
    "base_language": (),
    "force_update": ("boolean", "array"),
    "partial": ("boolean",),
    "written_at": (),
    "languages": ("array",),
    "context": ("object",),
    "glossary": ("object",),
    "do_not_translate": ("array",),
}
# A record may well have a field called `languages`, so these keys' headers have a prefix.
HEADERS = {
    name: f"save.{name}"
    for name in ("partial", "written_at", "languages", "context", "glossary", "do_not_translate")
}
# The region or script of a lowercased language tag: `br` in `pt_br`, `cyrl` in `uz-cyrl`.
_SUBTAG = re.compile(r"(?<=[-_])(?:[a-z]{2}|[a-z]{4})(?![a-z0-9])")
_BRACKETS = re.compile(r"(.+)[(\[]([^()\[\]]+)[)\]]")  # `Title (Polish)`, `title[de]`
# Where two words meet: in `title_de`, `title / de` or `titleDe`.
_JOINT = re.compile(r"[\s_:/@|-]+|(?<=[a-z])(?=[A-Z])")
# These codes are also common words, so they count only if the type has that language.
# `title_id` is seldom Indonesian, and `title_no` seldom Norwegian.
_USUALLY_WORDS = frozenset(
    {"am", "an", "as", "be", "id", "ie", "io", "is", "lg", "my", "no", "or", "so", "to", "ts"}
)
_ZERO_PADDED = re.compile("0[0-9]")  # The start of `007`.
_LONGEST_HEADER = 300


@dataclass(frozen=True, slots=True)
class SheetType:
    """A configured type's fields. `schema` gives the JSON types of each extracted field."""

    translated: Collection[str] = ()
    plain: Collection[str] = ()
    schema: Mapping[str, Any] = field(default_factory=dict)
    languages: Collection[str] = ()
    string_formats: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[str] = ()
    """The fields that have the format `file`."""

    def is_leaf(self, name: str) -> bool:
        """Whether a translated field or path covers the name, as `faq[].q` does `faq[0].q`."""
        return any(matches(pattern, name) for pattern in self.translated)


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str = "utf-8-sig"
    type: str | None = None
    type_column: str = "type"
    id_column: str = "id"
    sheet_name: str | None = None
    date_order: str | None = None
    types: Mapping[str, SheetType] = field(default_factory=dict)
    default_language: str = "en"
    reads_provenance: bool = True
    """If False, the provenance columns are ignored, so every value counts as a person's."""


class FieldColumn(NamedTuple):
    """The field and language that a column holds, and whether its cells are JSON."""

    field: str
    language: str | None = None
    is_json: bool = False


class Columns:
    """Reads headers in the light of the configuration, once for each type."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.key = lru_cache(maxsize=None)(self._key)
        self.column = lru_cache(maxsize=65536)(self._column)

    def _key(self, header: str) -> str | None:
        """The save's key, such as `id`, that this column fills. None if it holds a field."""
        if re.fullmatch(rf"{re.escape(PROVENANCE)}(_\d+)?", fold(header)):
            return "provenance"
        keys = {fold(HEADERS.get(name, name)): name for name in OPTIONAL}
        keys |= {fold(self.options.type_column): "type", fold(self.options.id_column): "id"}
        return keys.get(fold(header))

    def _column(self, type_name: str, header: str) -> FieldColumn:
        """What a header names: `title.de:json` is the field `title`, in German, as JSON."""
        name = unguard(header)
        is_json = name.casefold().endswith(JSON)
        if is_json:
            name = name[: -len(JSON)]
        return self._named_column(self._type(type_name), name)._replace(is_json=is_json)

    def _named_column(self, sheet_type: SheetType, name: str) -> FieldColumn:
        """A header's field and language. It is tried as `title`, `title.de`, then `title_de`."""
        if name.startswith(LITERAL):
            return FieldColumn(name.removeprefix(LITERAL))
        field_names = (*sheet_type.translated, *sheet_type.plain, *sheet_type.schema)
        if known := _configured(name, field_names):
            return FieldColumn(known)
        stem, _, tag = name.rpartition(".")
        translated = _configured(stem, sheet_type.translated)
        if tag and translated:
            return FieldColumn(translated, usual_case(tag.strip()))
        if sheet_type.is_leaf(name):  # `faq[0].answer`
            return FieldColumn(name)
        if sheet_type.is_leaf(stem):  # `faq[0].answer.de`
            return FieldColumn(stem, usual_case(tag.strip()))
        languages = (*sheet_type.languages, self.options.default_language)
        for field_part, language_part in _field_and_language_splits(name):
            leaf = field_part if sheet_type.is_leaf(field_part) else None
            field_name = _configured(field_part, sheet_type.translated) or leaf
            if field_name and (language := _language_tag(language_part, languages)):
                return FieldColumn(field_name, usual_case(language))
        return FieldColumn(name)

    def _type(self, name: str) -> SheetType:
        return self.options.types.get(name) or SheetType()

    def value(self, type_name: str, column: FieldColumn, cell: str) -> Any:
        """The cell's value, in the type and format that the schema gives its field."""
        if column.is_json:
            return from_json_cell(text_of(cell))
        sheet_type = self._type(type_name)
        if column.field in sheet_type.files:
            return {"path": from_name_cell(cell)}
        string_format = sheet_type.string_formats.get(column.field)
        if string_format not in ("date", "time", "date-time"):
            return from_cell(cell, sheet_type.schema.get(column.field, ()))
        from glossline_cli.files.dates import DAY_ZERO, to_iso  # Slow to import.

        day_zero = cell.day_zero if isinstance(cell, NumberCell) else DAY_ZERO
        return to_iso(text_of(cell), string_format, self.options.date_order, day_zero)

    def save(self, row: Mapping[str, str]) -> dict[str, Any]:
        """The body that a row stands for, or a ValueError that names the column at fault."""
        type_name = self._type_name(row)
        body, values = self._read_cells(type_name, row)
        if "source_version" in body:
            body["source_version"] = _version(body["source_version"])
        if "base_language" in body:
            body["base_language"] = usual_case(body["base_language"])
        base = body.get("base_language", self.options.default_language)
        fields = {name: _field(name, by_language, base) for name, by_language in values.items()}
        sheet_type = self._type(type_name)
        leaves = [name for name in fields if sheet_type.is_leaf(name)]
        for name in leaves:
            _nest(fields, name, base, may_be_field=name in sheet_type.translated)
        if type_name:
            body["type"] = type_name
        return {**body, "fields": fields}

    def _read_cells(
        self, type_name: str, row: Mapping[str, str]
    ) -> tuple[dict[str, Any], dict[str, dict[str | None, Any]]]:
        """The save's own keys, such as `id`, and each field's values by language."""
        body: dict[str, Any] = {}
        values: dict[str, dict[str | None, Any]] = {}
        for header, cell in row.items():
            if not cell.strip():
                continue
            try:
                key = self.key(header)
                if key == "provenance" and not self.options.reads_provenance:
                    continue
                if key == "provenance":
                    body.setdefault(key, {}).update(from_cell(cell, ("object",)))
                elif key:
                    json_types = OPTIONAL.get(key)
                    value = from_cell(cell, json_types) if json_types else from_name_cell(cell)
                    _put(body, key, value)
                else:
                    column = self.column(type_name, header)
                    value = self.value(type_name, column, cell)
                    _put(values.setdefault(column.field, {}), column.language, value)
            except ValueError as error:
                raise ValueError(f"column {header!r}: {error}") from error
        return body, values

    def _type_name(self, row: Mapping[str, str]) -> str:
        """The row's type, or else the options', spelled as it is configured. Empty if none."""
        cell = next((cell for header, cell in row.items() if self.key(header) == "type"), "")
        name = unguard(cell).strip() or self.options.type or ""
        return _configured(name, self.options.types) or name


def _configured(name: str, names: Iterable[str]) -> str | None:
    """The one name in `names` that matches loosely, if any: `Salary Min` finds `salary_min`."""
    alike = {known for known in names if fold(known) == fold(name)}
    if name in alike:
        return name
    return alike.pop() if len(alike) == 1 else None


def usual_case(tag: str) -> str:
    """`UZ-CYRL` as `uz-Cyrl`, and `pt_br` as `pt_BR`."""

    def recased(subtag: re.Match[str]) -> str:
        is_region = len(subtag[0]) == 2
        return subtag[0].upper() if is_region else subtag[0].title()

    return _SUBTAG.sub(recased, tag.lower())


def _version(cell: str) -> Version:
    """A `source_version` as a number (`1 200`), or as text if it is a time or zero-padded."""
    if _ZERO_PADDED.match(cell):
        return cell
    try:
        return int(from_cell(cell, ("integer",)))
    except ValueError:
        return cell


def _put(values: dict[Any, Any], key: str | None, value: Any) -> None:
    """Set a key. Two columns may set the same one only if they agree."""
    if values.setdefault(key, value) != value:
        raise ValueError("it is a duplicate of another column, which differs; keep one of them")


def _nest(fields: dict[str, Any], name: str, base: str, *, may_be_field: bool) -> None:
    """Move the columns of a nested text, such as `faq[0].answer`, into the JSON of `faq`.

    The JSON must have null there, or the source text if the columns hold only translations.
    If not, `name` stays a field of its own (with `may_be_field`), or ValueError is raised.
    """
    texts, path = fields.pop(name), path_of(name)
    in_json = lookup(fields, name)
    columns_have_source = not isinstance(texts, dict) or base in texts
    is_taken = in_json is not None and (columns_have_source or isinstance(in_json, dict))
    if not is_taken:
        with suppress(LookupError, TypeError):
            value_at(fields, path)  # Raises if the JSON has no such place.
            put_at(fields, path, texts if in_json is None else {base: in_json, **texts})
            return
    if not may_be_field:
        cause = f"needs the column '{path[0]}{JSON}', with null in its place"
        raise ValueError(f"the column {name!r} {cause}")
    fields[name] = texts


def _field(name: str, cells: dict[str | None, Any], base: str) -> Any:
    """A field's value from its cells by language. The key None is the column with no language."""
    if None not in cells:
        return cells
    source = cells.pop(None)
    if cells.get(base, source) != source:
        raise ValueError(f"the columns '{name}' and '{name}.{base}' differ; keep one of them")
    return {base: source, **cells} if cells else source


def _field_and_language_splits(header: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a header such as `title_de` or `DE title` into a field and a language."""
    if len(header) > _LONGEST_HEADER:
        return
    if bracketed := _BRACKETS.fullmatch(header):
        yield bracketed[1].rstrip(" _"), bracketed[2].strip()
    for joint in _JOINT.finditer(header):
        before, after = header[: joint.start()], header[joint.end() :]
        yield before, after
        yield after, before


def _language_tag(written: str, configured: Collection[str]) -> str | None:
    """The tag that `written` stands for: a two-letter code, or a configured language or its name.

    A three-letter code must be configured: words such as `new` and `alt` are also languages' codes.
    """
    try:
        code = parse_language(written[: MAX_TAG_LENGTH + 1]).code
    except ValueError:  # It is no tag, but it may be a name, such as `Polish`.
        named = [tag for tag in set(configured) if fold(written) in _language_names(tag)]
        return named[0] if len(named) == 1 else None
    subtag = re.split("[-_]", written.lower())[0]  # `pt` in `pt-BR`
    is_configured = any(parse_language(tag).code == code for tag in configured)
    is_code = len(subtag) == 2 and subtag not in _USUALLY_WORDS and exists(code)
    return written if is_configured or is_code else None


def _language_names(tag: str) -> set[str]:
    """A language's name in English and in itself, folded: `polish` and `polski`."""
    locale = locale_of(tag)
    if locale.language != parse_language(tag).code:
        return set()  # The locale is a stand-in, whose names are another language's.
    return {fold(name) for name in (locale.get_language_name("en"), locale.language_name) if name}
