"""A row in one language, as `plain=true` gives a record."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from glossline.client.patches.row import Row
from glossline.client.patches.row_data import AUTO
from glossline.errors import Invalid
from glossline.text import leaves
from glossline.text.json_values import Path
from glossline.text.languages import parse_language
from glossline.text.paths import name_of, put_at, value_at


def plain_view(
    record: Mapping[str, Any], language: str, translated: Sequence[str] | None = None
) -> dict[str, Any]:
    """Return a row's `fields` with one language's text in place of each map of languages.

    `untranslated` names the texts that have none in that language, and so show their source.

    `translated` is the type's `translate.fields`. Without it, each map of languages that has the
    source language is taken for a translated text, and a lone text is not.
    """
    try:
        parse_language(language)
    except ValueError as error:
        raise Invalid("invalid", f"language: {error}") from None
    row = Row(record)
    base_language = row.base_language
    if base_language is None:
        raise Invalid("invalid", "the row has had no patch yet, so it needs its `base_language`")

    paths: list[Path]
    if translated is None:
        # A row that only listens has translations without their source.
        paths = [cell.path for cell in row.notes() if cell.language and len(cell.path) == 1]
        for field, value in row.fields.items():
            paths.extend(_paths_of_maps(value, (field,), base_language))
    else:
        paths = [path for name in translated for path in _configured_paths(name, row.fields)]

    untranslated = []
    for path in dict.fromkeys(paths):
        texts = leaves.as_map(value_at(row.fields, path), base_language)
        text = leaves.text_in(texts, language)
        if text is None:
            text = leaves.text_in(texts, base_language)
            untranslated.append(str(path[0]) if len(path) == 1 else name_of(path))
        put_at(row.fields, path, text)
    return {"fields": row.fields, "untranslated": untranslated}


def _configured_paths(name: str, fields: Mapping[str, Any]) -> list[Path]:
    if fields.get(name) is not None:
        return [(name,)]
    return [found.path for found in leaves.find(name, fields) if not found.flaw]


def _paths_of_maps(value: Any, path: Path, base_language: str) -> Iterator[Path]:
    if leaves.has_languages(value) and (base_language in value or AUTO in value):
        yield path
    elif isinstance(value, dict):
        for name, member in value.items():
            yield from _paths_of_maps(member, (*path, name), base_language)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _paths_of_maps(item, (*path, index), base_language)
