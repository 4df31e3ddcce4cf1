"""What each column of a sheet means, and the save that a row stands for."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from glossline.text.paths import lookup, matches, path_of, put_at, value_at
from glossline.text.versions import Version
from glossline_cli.files.cells import (
    NumberCell,
    from_cell,
    from_json_cell,
    from_name_cell,
    text_of,
    unguard,
)
from glossline_cli.files.language_headers import language_tag, splits
from glossline_cli.files.sheets import fold

# `fields.id` is the field `id`, spelled exactly so; the cells of `tags:json` are JSON.
LITERAL = "fields."
JSON = ":json"
# A cell holds only so much, so a long provenance goes on in `save.provenance 2`, and so on.
PROVENANCE = "save.provenance"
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


@dataclass(frozen=True, slots=True)
class SheetType:
    """A configured type's fields. `schema` gives the JSON types of each extracted field."""

    translated: Collection[str] = ()
    plain: Collection[str] = ()
    schema: Mapping[str, Any] = field(default_factory=dict)
    languages: Collection[str] = ()
    string_formats: Mapping[str, str] = field(default_factory=dict)

    def is_leaf(self, name: str) -> bool:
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
    """Off, a sheet's values all count as a person's."""


class Column(NamedTuple):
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
        """The key of the save that this column fills, unless it holds a field."""
        if re.fullmatch(rf"{re.escape(PROVENANCE)}(_\d+)?", fold(header)):
            return "provenance"
        keys = {fold(HEADERS.get(name, name)): name for name in OPTIONAL}
        keys |= {fold(self.options.type_column): "type", fold(self.options.id_column): "id"}
        return keys.get(fold(header))

    def _column(self, type_name: str, header: str) -> Column:
        sheet_type = self._type(type_name)
        name = unguard(header)
        is_json = name.casefold().endswith(JSON)
        name = name[: -len(JSON)] if is_json else name
        if name.startswith(LITERAL):
            return Column(name.removeprefix(LITERAL), None, is_json)
        if known := _configured(
            name, (*sheet_type.translated, *sheet_type.plain, *sheet_type.schema)
        ):
            return Column(known, None, is_json)
        stem, _, tag = name.rpartition(".")
        if tag and (translated := _configured(stem, sheet_type.translated)):
            return Column(translated, usual_case(tag.strip()), is_json)
        if sheet_type.is_leaf(name):
            return Column(name, None, is_json)
        if sheet_type.is_leaf(stem):
            return Column(stem, usual_case(tag.strip()), is_json)
        languages = (*sheet_type.languages, self.options.default_language)
        for stem, written in splits(name):
            leaf = stem if sheet_type.is_leaf(stem) else None
            translated = _configured(stem, sheet_type.translated) or leaf
            if translated and (language := language_tag(written, languages)):
                return Column(translated, usual_case(language), is_json)
        return Column(name, None, is_json)

    def _type(self, name: str) -> SheetType:
        return self.options.types.get(name) or SheetType()

    def value(self, type_name: str, column: Column, cell: str) -> Any:
        if column.is_json:
            return from_json_cell(text_of(cell))
        sheet_type = self._type(type_name)
        string_format = sheet_type.string_formats.get(column.field)
        if string_format not in ("date", "time", "date-time"):
            return from_cell(cell, sheet_type.schema.get(column.field, ()))
        from glossline_cli.files.dates import DAY_ZERO, to_iso  # Slow to import.

        day_zero = cell.day_zero if isinstance(cell, NumberCell) else DAY_ZERO
        return to_iso(text_of(cell), string_format, self.options.date_order, day_zero)

    def save(self, row: Mapping[str, str]) -> dict[str, Any]:
        """The body that a row stands for, or a ValueError that names the column at fault."""
        body: dict[str, Any] = {}
        values: dict[str, dict[str | None, Any]] = {}
        supplied = [(header, cell) for header, cell in row.items() if cell.strip()]
        type_name = self._type_name(row)
        for header, cell in supplied:
            try:
                key = self.key(header)
                if key == "provenance" and not self.options.reads_provenance:
                    continue
                if key == "provenance":
                    body.setdefault(key, {}).update(from_cell(cell, ("object",)))
                elif key:
                    kinds = OPTIONAL.get(key)
                    _put(body, key, from_cell(cell, kinds) if kinds else from_name_cell(cell))
                else:
                    column = self.column(type_name, header)
                    value = self.value(type_name, column, cell)
                    _put(values.setdefault(column.field, {}), column.language, value)
            except ValueError as error:
                raise ValueError(f"column {header!r}: {error}") from error
        if "source_version" in body:
            body["source_version"] = _version(body["source_version"])
        if "base_language" in body:
            body["base_language"] = usual_case(body["base_language"])
        base = body.get("base_language", self.options.default_language)
        fields = {name: _field(name, cells, base) for name, cells in values.items()}
        sheet_type = self._type(type_name)
        for name in [name for name in fields if sheet_type.is_leaf(name)]:
            _nest(fields, name, base, may_be_field=name in sheet_type.translated)
        if type_name:
            body["type"] = type_name
        return {**body, "fields": fields}

    def _type_name(self, row: Mapping[str, str]) -> str:
        cell = next((cell for header, cell in row.items() if self.key(header) == "type"), "")
        name = unguard(cell).strip() or self.options.type or ""
        return _configured(name, self.options.types) or name


def _configured(name: str, names: Iterable[str]) -> str | None:
    """The one configured name that `name` spells."""
    matches = {known for known in names if fold(known) == fold(name)}
    if name in matches:
        return name
    return matches.pop() if len(matches) == 1 else None


def usual_case(tag: str) -> str:
    """`UZ-CYRL` as `uz-Cyrl`, and `pt_br` as `pt_BR`."""
    return re.sub(
        r"(?<=[-_])(?:[a-z]{2}|[a-z]{4})(?![a-z0-9])",
        lambda part: part[0].upper() if len(part[0]) == 2 else part[0].title(),
        tag.lower(),
    )


def _version(cell: str) -> Version:
    """A counter may be written as any number, such as `1 200`. Times and padding stay as text."""
    try:
        return cell if re.match("0[0-9]", cell) else int(from_cell(cell, ("integer",)))
    except ValueError:
        return cell


def _put(values: dict[Any, Any], key: str | None, value: Any) -> None:
    if values.setdefault(key, value) != value:
        raise ValueError("it is a duplicate of another column, which differs; keep one of them")


def _nest(fields: dict[str, Any], name: str, base: str, *, may_be_field: bool) -> None:
    """Move a leaf's columns into its place in the JSON of its field."""
    texts, path = fields.pop(name), path_of(name)
    source = lookup(fields, name)
    has_source = not isinstance(texts, dict) or base in texts
    try:
        if source is not None and (has_source or isinstance(source, dict)):
            raise LookupError
        value_at(fields, path)
        put_at(fields, path, texts if source is None else {base: source, **texts})
    except (LookupError, TypeError):
        if not may_be_field:
            cause = f"needs the column '{path[0]}{JSON}', with null in its place"
            raise ValueError(f"the column {name!r} {cause}") from None
        fields[name] = texts


def _field(name: str, cells: dict[str | None, Any], base: str) -> Any:
    if None not in cells:
        return cells
    source = cells.pop(None)
    if cells.get(base, source) != source:
        raise ValueError(f"the columns '{name}' and '{name}.{base}' differ; keep one of them")
    return {base: source, **cells} if cells else source
