"""A category's attributes: one schema made of its own and its ancestors', with an extractor."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from glossline.config.extraction import ExtractConfig, TaxonomyContents
from glossline.errors import BadConfig
from glossline.extraction.classifying.taxonomy import Category, Taxonomy
from glossline.extraction.comparisons import Comparison
from glossline.extraction.extractor import Extractor
from glossline.extraction.schema import RowSchema
from glossline.text.formats import Format
from glossline.text.values import to_json

_EXTRACTORS_KEPT = 256
_SHARED_NAME = re.compile(r'"#/\$defs/([^/"]+)')  # The `color` of `"$ref":"#/$defs/color"`.
_CLOSING = ("additionalProperties", "unevaluatedProperties")
_PATH = re.compile(r"(?<![\w.])[^\W\d][\w.]*+(?!\()")  # `specs.width`, but not `sum(` or `1.5`.


def is_about(field: str, setting: str) -> bool:
    """Whether a path or a check names the field or a part of it, as `specs.width < 5` does."""
    return bool(re.search(rf"(?<![\w.]){re.escape(field)}(?![\w(])", setting))


class Attributes:
    """The field that holds attributes. A category's extractor is built when it is first needed."""

    def __init__(
        self,
        config: ExtractConfig,
        formats: Mapping[str, Format],
        category_field: str,
        taxonomy: Taxonomy,
        contents: TaxonomyContents,
    ) -> None:
        """Raises `BadConfig` for a schema whose key names no category."""
        settings = config.classify[category_field].attributes
        assert settings
        self.field, self._category_field = settings.field, category_field
        self._config, self._formats, self._taxonomy = config, formats, taxonomy
        self._key = f"classify.{category_field}.attributes.schemas"
        self._shared = contents.shared
        self._schemas: dict[Category, str] = {}
        for name, schema in contents.schemas.items():
            self._add(name, schema)
        self._compiled = lru_cache(_EXTRACTORS_KEPT)(self._compile)

    def extractor(self, category: Category) -> Extractor | None:
        """The extractor of a category's attributes, or None if it has none. Raises `BadConfig`."""
        texts = self._schemas_of(category)
        try:
            return self._compiled(texts) if texts else None
        except BadConfig as error:
            raise BadConfig(self._key, f"for {category.path!r}: {error.message}") from error

    def extractors(self, attribute: str | None = None) -> Iterator[Extractor]:
        """Compile each schema, or each that names the `attribute`. Raises `BadConfig`.

        For thousands of schemas this takes a while.
        """
        distinct: dict[tuple[str, ...], Category] = {}
        for category in self._schemas:
            distinct.setdefault(self._schemas_of(category), category)
        for texts, category in distinct.items():
            is_wanted = attribute is None or self._mention(texts, attribute)
            if is_wanted and (extractor := self.extractor(category)):
                yield extractor

    def _mention(self, texts: Sequence[str], attribute: str) -> bool:
        """Whether these schemas, or a definition that they use, have a key of this name."""
        with_shared = [*texts, *self._shared_used_by(texts).values()]
        return any(f"{to_json(attribute)}:" in text for text in with_shared)

    def check_settings(self) -> None:
        """Refuse a setting that no category could use, such as one for a misspelt attribute."""
        all_schemas = "".join([*self._shared.values(), *self._schemas.values()])
        for key, path in self._paths_in_settings():
            if not is_about(self.field, path):
                raise BadConfig(key, f"compares {self.field} with {path}, which is no attribute")
            _, *names = path.removeprefix(self.field).split(".")
            if not all(f"{to_json(name)}:" in all_schemas for name in names):
                raise BadConfig(key, f"no category has the attribute {path!r}")

    def _paths_in_settings(self) -> Iterator[tuple[str, str]]:
        """Pairs of a setting's key and a path that it uses, for the settings about attributes."""
        config = self._config
        paths = [(f"fields.{path}", path) for path in config.fields]
        for name, ban in config.forbidden.items():
            paths += [(f"forbidden.{name}.fields", path) for path in ban.fields]
        yield from ((key, path) for key, path in paths if is_about(self.field, path))
        for index, check in enumerate(config.checks):
            if is_about(self.field, check):
                yield from ((f"checks.{index}", p) for p in _PATH.findall(check.replace("[]", "")))

    def _add(self, name: str, schema: str) -> None:
        category = self._taxonomy.find(name)
        if category is None:
            raise BadConfig(self._key, f"{name!r} is no id or path of the taxonomy")
        if category in self._schemas:
            raise BadConfig(self._key, f"{category.path!r} has two schemas; join them")
        if not schema.startswith("{"):
            raise BadConfig(self._key, f"{name!r} must have a JSON Schema object")
        self._schemas[category] = schema

    def _schemas_of(self, category: Category) -> tuple[str, ...]:
        """The distinct schemas of the category's ancestors and of itself, from the top down."""
        with_schema = [each for each in category.lineage() if each in self._schemas]
        return tuple(dict.fromkeys(self._schemas[each] for each in with_schema))

    def _compile(self, texts: tuple[str, ...]) -> Extractor | None:
        """An extractor for an object that fits all these JSON schemas. None if it has no fields."""
        schemas = [json.loads(text) for text in texts]
        document: dict[str, Any] = {"type": "object", "properties": {self.field: _joined(schemas)}}
        shared = self._shared_used_by(texts)
        document["$defs"] = {name: json.loads(text) for name, text in shared.items()}
        # A null for the whole object would otherwise pass over a required attribute.
        if any(schema.get("required") for schema in schemas):
            document["required"] = [self.field]
        row = RowSchema(document)
        if not any(row.places(self.field)):
            return None
        return Extractor(self._settings_for(texts, document, row), self._formats)

    def _shared_used_by(self, texts: Sequence[str]) -> dict[str, str]:
        """The shared definitions that the schemas refer to, directly or through one another."""
        used: dict[str, str] = {}
        unread = list(texts)
        while unread:
            for written in _SHARED_NAME.findall(unread.pop()):
                name = unquote(written).replace("~1", "/").replace("~0", "~")  # As in JSON Pointer.
                if name in self._shared and name not in used:
                    used[name] = self._shared[name]
                    unread.append(self._shared[name])
        return used

    def _settings_for(
        self, texts: tuple[str, ...], document: dict[str, Any], row: RowSchema
    ) -> ExtractConfig:
        """The type's settings, cut down to the options, checks and examples that fit `row`."""
        config = self._config
        checks = []
        for check in config.checks:
            with suppress(BadConfig):
                # This raises if the check names a field that the row lacks.
                Comparison(check, row, key="checks")
                checks.append(check)
        examples = []
        for example in config.examples:
            category = self._taxonomy.find(example.values.get(self._category_field))
            values = example.values.get(self.field)
            if category and values and self._schemas_of(category) == texts:
                examples.append(example.model_copy(update={"values": {self.field: values}}))
        narrowed = config.narrowed(document, row.has_path)
        return narrowed.model_copy(update={"checks": tuple(checks), "examples": tuple(examples)})


def _joined(schemas: list[dict[str, Any]]) -> dict[str, Any]:
    """The schema of an object that fits them all.

    `additionalProperties: false` in a parent's schema would refuse each attribute that a child
    adds. So it moves to the joined schema, where it refuses only what none of them lists.
    """
    parts, is_closed = [], False
    for index, schema in enumerate(schemas):
        closing = [keyword for keyword in _CLOSING if schema.get(keyword) is False]
        is_closed = is_closed or bool(closing)
        part = {key: value for key, value in schema.items() if key not in (*closing, "$schema")}
        # With an id of its own, a `#` in the part still means that part.
        parts.append({**part, "$id": f"attributes-{index}"})
    joined: dict[str, Any] = {"type": "object", "allOf": parts}
    return {**joined, "unevaluatedProperties": False} if is_closed else joined
