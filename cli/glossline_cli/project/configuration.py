"""Reading `glossline.yaml`, and refusing one that could not work."""

import json
import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from glossline.config.root import Config, TypeConfig
from glossline.engines.registry import default_model
from glossline.errors import BadConfig
from glossline.pipeline.workers.extract import extractor_for
from glossline.text.languages import parse_language
from glossline.validation import causes
from glossline.wiring import price

_BOOL, _TIMESTAMP = "tag:yaml.org,2002:bool", "tag:yaml.org,2002:timestamp"


class _Loader(yaml.SafeLoader):
    """YAML 1.2's reading, in which `no` is Norwegian, and a key said twice is a mistake."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in found if tag not in (_BOOL, _TIMESTAMP)]
        for first, found in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(_BOOL, re.compile("(?i)^(true|false)$"), list("tTfF"))


def read_document(path: Path) -> Any:
    """A JSON or YAML file."""
    try:
        text = path.read_text("utf-8-sig")
        return json.loads(text) if path.suffix.lower() == ".json" else yaml.load(text, _Loader)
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
        raise BadConfig(*causes(error)[0]) from None
    for name, type_config in config.types.items():
        try:
            config.types[name] = _checked_type(type_config, folder)
        except BadConfig as error:
            raise BadConfig(f"types.{name}.{error.key}", error.cause) from None
    for name, purpose in config.purposes():
        choice = config.choice(name, purpose)
        model = choice.model or default_model(choice.engine or "bedrock")
        if model is None:
            raise BadConfig(f"types.{name}.model", f"the {choice.engine} engine needs a model")
        if config.budget and price(config, model) is None:
            raise BadConfig("budget", f"cannot be kept without a price for {model} in `prices`")
    return config


def _checked_type(type_config: TypeConfig, folder: Path) -> TypeConfig:
    if not type_config.translate and not type_config.extract:
        raise BadConfig("translate", "a type needs `translate`, `extract` or both")
    languages = type_config.translate.languages if type_config.translate else ()
    if len({parse_language(tag) for tag in languages}) < len(languages):
        raise BadConfig("translate.languages", "names one language twice")
    sources = type_config.extract.sources if type_config.extract else ()
    if unread := set(type_config.formats) - {*type_config.translated, *sources}:
        raise BadConfig(f"formats.{min(unread)}", "is neither translated nor read for extraction")
    if not type_config.extract:
        return type_config
    try:
        if isinstance(source := type_config.extract.json_schema, str):
            schema = read_document(folder / source)
            if not isinstance(schema, dict):
                raise BadConfig("schema", f"{source} must hold a JSON Schema object")
            type_config = type_config.model_copy(
                update={"extract": type_config.extract.model_copy(update={"json_schema": schema})}
            )
        fields = extractor_for(type_config).fields
    except BadConfig as error:
        from_file = isinstance(source, str) and error.key.startswith(str(folder / source))
        key, cause = ("schema", error.message) if from_file else (error.key, error.cause)
        raise BadConfig(f"extract.{key}", cause) from None
    if both := set(fields) & set(type_config.translated):
        raise BadConfig(
            "extract.schema", f"{min(both)} is translated, so it cannot be extracted too"
        )
    return type_config.extracting(fields)
