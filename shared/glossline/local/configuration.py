"""Reading `glossline.yaml`, and refusing one that could not work."""

import json
import logging
import re
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, cast

import yaml
from pydantic import ValidationError

from glossline.config.extraction import Classification, TaxonomyContents
from glossline.config.root import Config, TypeConfig
from glossline.contracts.validation import causes
from glossline.engines.registry import default_model
from glossline.entry.wiring import price
from glossline.errors import BadConfig
from glossline.local.taxonomy_files import read_taxonomy
from glossline.pipeline.budgets import is_budgeted, limits_of
from glossline.pipeline.spending import unpriced
from glossline.text.languages import parse_language
from glossline.text.paths import first_step, parse_pattern
from glossline.text.values import to_json

_BOOL, _TIMESTAMP = "tag:yaml.org,2002:bool", "tag:yaml.org,2002:timestamp"
_MOST_ALIASED_CHARACTERS = 2_000_000
_CHARACTERS_PER_NODE = 10
# A taxonomy may have thousands of schemas, and every command loads the configuration.
_ATTRIBUTE_SCHEMAS_CHECKED = 20


class _ConfigLoader(yaml.SafeLoader):
    """Reads YAML 1.2, in which `no` is Norwegian and not false. Refuses a key that is set twice."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag not in (_BOOL, _TIMESTAMP)]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._sizes: dict[yaml.Node, int] = {}
        self._aliased_characters = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """Compose a node, limiting what aliases expand to: ten nested ones can mean gigabytes."""
        event = self.peek_event()  # type: ignore[no-untyped-call]
        node: Any = super().compose_node(parent, index)
        if not isinstance(event, yaml.AliasEvent):
            self._sizes[node] = self._size(node)
        elif node not in self._sizes:  # A node gets its size only once it has ended.
            raise _refusal(f"the alias *{event.anchor} is inside what it stands for", event)
        else:
            self._aliased_characters += self._sizes[node]
            if self._aliased_characters > _MOST_ALIASED_CHARACTERS:
                limit = f"{_MOST_ALIASED_CHARACTERS:,} characters"
                raise _refusal(f"the aliases stand for more than {limit}", event)
        return cast(yaml.Node, node)

    def _size(self, node: yaml.Node) -> int:
        if isinstance(node, yaml.ScalarNode):
            return _CHARACTERS_PER_NODE + len(node.value)
        children = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        return _CHARACTERS_PER_NODE + sum(self._sizes[child] for child in children)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise _refusal(f"{key.value} is set twice", key)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_ConfigLoader.add_implicit_resolver(_BOOL, re.compile("(?i)^(true|false)$"), list("tTfF"))


def _refusal(problem: str, event_or_node: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(None, None, problem, event_or_node.start_mark)


def read_document(path: Path) -> Any:
    """A JSON or YAML file."""
    try:
        text = path.read_text("utf-8-sig")
        if path.suffix.lower() == ".json":
            return json.loads(text)
        return yaml.load(text, _ConfigLoader)
    except OSError as error:
        raise BadConfig(str(path), f"cannot be read: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadConfig(f"{path}{line}", str(error.problem)) from None
    except (ValueError, yaml.YAMLError) as error:
        raise BadConfig(str(path), " ".join(str(error).split())) from None
    except RecursionError:
        raise BadConfig(str(path), "is nested too deeply") from None


def load_config(path: Path) -> Config:
    if not path.exists():
        raise BadConfig(str(path), "cannot be read: there is no such file. Try `glossline init`")
    settings = read_document(path)
    if not isinstance(settings, dict):
        raise BadConfig(str(path), "must be a map with a `types` key")
    try:
        return checked(settings, path.parent)
    except BadConfig as error:
        raise BadConfig(f"{path}: {error.key}", error.cause) from None


def checked(settings: dict[str, Any], folder: Path = Path()) -> Config:
    """The configuration, with its schemas read from `folder` and compiled."""
    try:
        config = Config.model_validate(settings)
    except ValidationError as error:
        key, cause = causes(error)[0]
        raise BadConfig(key, cause) from None
    for name, type_config in config.types.items():
        try:
            config.types[name] = _checked_type(type_config, folder)
        except BadConfig as error:
            raise BadConfig(f"types.{name}.{error.key}", error.cause) from None
    limits = limits_of(config)
    for name, purpose in config.purposes():
        choice = config.choice(name, purpose)
        model = choice.model or default_model(choice.engine or "bedrock")
        if model is None:
            raise BadConfig(f"types.{name}.model", f"the {choice.engine} engine needs a model")
        if is_budgeted(limits, name) and price(config, model) is None:
            raise BadConfig("budget", unpriced(model))
    return config


def _check_paths(type_config: TypeConfig) -> None:
    """Refuse a translated path, such as `sizes[].label`, or its `key`, if it could not work."""
    if not type_config.translate:
        return
    for name, options in type_config.translate.fields.items():
        setting = f"translate.fields.{name}"
        pattern = parse_pattern(name)
        if options.key:
            passes_a_list = pattern and any(step.kind != "." for step in pattern.steps)
            if not passes_a_list:
                raise BadConfig(f"{setting}.key", "needs a path through a list")
            innermost_list, _, _ = name.rpartition("[]")
            if f"{innermost_list}[].{options.key}" in type_config.translated:
                raise BadConfig(f"{setting}.key", "is a path that is translated itself")
        if not pattern and ("[]" in name or "[*]" in name):
            raise BadConfig(setting, "is not a path such as sizes[].label")
        if pattern and "[]" in name and pattern.field in type_config.translated:
            raise BadConfig(setting, f"is inside the text {pattern.field}")


def _checked_type(type_config: TypeConfig, folder: Path) -> TypeConfig:
    if not type_config.translate and not type_config.extract:
        raise BadConfig("translate", "a type needs `translate`, `extract` or both")
    languages = type_config.target_languages
    if len({parse_language(tag) for tag in languages}) < len(languages):
        raise BadConfig("translate.languages", "names one language twice")
    sources = type_config.extracted_from
    if unread := set(type_config.formats) - {*type_config.translated, *sources}:
        raise BadConfig(f"formats.{min(unread)}", "is neither translated nor read for extraction")
    for field in type_config.file_fields:
        if field in type_config.translated:
            raise BadConfig(f"formats.{field}", "is a file, which cannot be translated")
        if first_step(field) != field:
            raise BadConfig(f"formats.{field}", "is a path; only a top-level field can hold files")
    _check_paths(type_config)
    type_config = _with_compiled_schema(_with_taxonomies(type_config, folder), folder)
    check_extraction(type_config, _ATTRIBUTE_SCHEMAS_CHECKED)
    if any(map(type_config.patterns_in, type_config.extracted)):
        from glossline.local.extracted_texts import check_extracted_texts  # Slow to import.

        check_extracted_texts(type_config)
    return type_config


def check_extraction(type_config: TypeConfig, most_schemas: int | None = None) -> None:
    """Log the warnings about a type's schema, and check `classify` with its attributes' schemas."""
    if not type_config.extract:
        return
    from glossline.extraction.classifying.extractor import ClassifyingExtractor
    from glossline.pipeline.workers.extract import extractor_for

    extractor = extractor_for(type_config)
    for warning in extractor.warnings:
        _warn_once(warning)
    try:
        if isinstance(extractor, ClassifyingExtractor):
            extractor.check_settings(most_schemas)
    except BadConfig as error:
        raise BadConfig(f"extract.{error.key}", error.cause) from None


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def _with_taxonomies(type_config: TypeConfig, folder: Path) -> TypeConfig:
    """The type with the contents of the files that `classify` names."""
    extract = type_config.extract
    if not extract or not extract.classify:
        return type_config
    classify = {}
    for field, classification in extract.classify.items():
        try:
            classify[field] = _with_contents(classification, folder)
        except BadConfig as error:
            raise BadConfig(f"extract.classify.{field}.{error.key}", error.cause) from None
    extract = extract.model_copy(update={"classify": classify})
    return type_config.model_copy(update={"extract": extract})


def _with_contents(classification: Classification, folder: Path) -> Classification:
    """The classification, with its taxonomy and its attributes' schemas read from their files."""
    categories = read_taxonomy(classification.taxonomy, folder)
    schemas = classification.attributes.schemas if classification.attributes else {}
    if isinstance(schemas, str):
        try:
            schemas = read_document(folder / schemas)
        except BadConfig as error:
            raise BadConfig("attributes.schemas", error.message) from None
    if not isinstance(schemas, dict) or not isinstance(schemas.get("$defs", {}), dict):
        raise BadConfig("attributes.schemas", "must be a map from ids or paths to JSON Schemas")
    by_category = {
        name: schema for name, schema in schemas.items() if name not in ("$defs", "$schema")
    }
    contents = TaxonomyContents(
        categories, _as_texts(by_category), _as_texts(schemas.get("$defs", {}))
    )
    return classification.with_contents(contents)


def _as_texts(schemas: dict[Any, Any]) -> dict[str, str]:
    """Each schema as JSON. YAML reads an id such as 3237 as a number, so the keys become text."""
    return {str(name): to_json(schema) for name, schema in schemas.items()}


def _with_compiled_schema(type_config: TypeConfig, folder: Path) -> TypeConfig:
    """The type with its schema read from its file, if it names one, and its extracted fields."""
    extract = type_config.extract
    if not extract:
        return type_config
    # This loads jsonschema, which a configuration that only translates does not need.
    from glossline.pipeline.workers.extract import extractor_for

    source = extract.json_schema
    try:
        if isinstance(source, str):
            schema = read_document(folder / source)
            if not isinstance(schema, dict):
                raise BadConfig("schema", f"{source} must hold a JSON Schema object")
            extract = extract.model_copy(update={"json_schema": schema})
            type_config = type_config.model_copy(update={"extract": extract})
        extractor = extractor_for(type_config)
    except BadConfig as error:
        is_unreadable = isinstance(source, str) and error.key.startswith(str(folder / source))
        if is_unreadable:
            raise BadConfig("extract.schema", error.message) from None
        raise BadConfig(f"extract.{error.key}", error.cause) from None
    return type_config.extracting(extractor.fields, extractor.depends_on)
