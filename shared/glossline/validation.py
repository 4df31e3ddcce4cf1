"""The one validator behind every entrance: HTTP, events, files and the command line."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from glossline import limits
from glossline.config.root import Config, TypeConfig
from glossline.errors import Invalid, TooLarge
from glossline.events import RecordDeleted, RecordSubmitted
from glossline.text import leaves
from glossline.text.json_values import JsonFlaw, parse_json
from glossline.text.languages import parse_language
from glossline.text.paths import name_of, selects

Model = TypeVar("Model", bound=BaseModel)

# A record that was read can be edited and saved again.
_READ_ONLY = (
    "version",
    "status",
    "failures",
    "skipped",
    "waiting",
    "detected_by",
    "leaves",
    "set_aside",
)


def read_json(raw: str | bytes) -> dict[str, Any]:
    """Parse a JSON object that is within the size limit, and can be stored and published."""
    size = len(raw) if isinstance(raw, bytes) else len(raw.encode(errors="replace"))
    if size > limits.SAVE_BYTES:
        raise TooLarge("too_large", f"the body is over the limit of {limits.SAVE_BYTES:,} bytes")
    return parse_body(raw)


def parse_body(raw: str | bytes) -> dict[str, Any]:
    """`read_json` without the size limit, for a line of a file that shrinks when it is sent."""
    try:
        text = raw if isinstance(raw, str) else raw.decode(json.detect_encoding(raw))
        # The body's own braces do not count as a level.
        body = parse_json(text, limits.NESTING + 1, max_values=limits.JSON_VALUES)
    except JsonFlaw as flaw:
        where = flaw.where or "the body"
        if flaw.code == "too_deep":
            message = f"{where}: is nested more than {limits.NESTING} levels deep"
            raise TooLarge(flaw.code, message) from None
        error_type = TooLarge if flaw.code == "too_large" else Invalid
        raise error_type(flaw.code, f"{where}: {flaw.cause}") from None
    except ValueError as error:
        raise Invalid("not_json", f"the body is not JSON: {error}") from None
    if not isinstance(body, dict):
        raise Invalid("invalid", "the body must be a JSON object")
    return body


def read_instruction(body: Mapping[str, Any], config: Config) -> RecordSubmitted | RecordDeleted:
    """A line of a file: a save, or a delete if it says `"deleted": true`."""
    if body.get("deleted") is True:
        return read_model(RecordDeleted, {k: v for k, v in body.items() if k != "deleted"})
    return read_save(body, config)


def read_save(body: Mapping[str, Any], config: Config) -> RecordSubmitted:
    if isinstance(body.get("plain"), dict):
        cause = "a plain read has translations where its sources were"
        raise Invalid("invalid", f"plain: {cause}; read the record without plain to save it again")
    save = read_model(RecordSubmitted, {k: v for k, v in body.items() if k not in _READ_ONLY})
    type_config = config.type(save.type)
    for field in type_config.translated:
        _check_translations(f"fields.{field}", save.fields.get(field))
    check_leaves(save.fields, type_config)
    filled = (*type_config.translated, *type_config.extracted)
    for name in save.force_update if isinstance(save.force_update, list) else ():
        if not any(selects(name, configured) for configured in filled):
            raise Invalid("invalid", f"force_update: {save.type} fills no field named {name!r}")
    return save


def provenance_entries(about: Any) -> dict[str | None, Mapping[str, str]]:
    """The texts in one field's provenance, by language. An extracted field's are under None.

    A save's provenance is only a hint, so what cannot be read in it is passed over.
    """
    if not isinstance(about, dict):
        return {}
    by_language = {None: about} if isinstance(about.get("owner"), str) else about
    entries: dict[str | None, Mapping[str, str]] = {}
    for tag, entry in by_language.items():
        if isinstance(entry, dict) and "owner" in entry and (tag is None or is_language(tag)):
            entries[tag] = {key: fact for key, fact in entry.items() if isinstance(fact, str)}
    return entries


def is_language(tag: str) -> bool:
    try:
        parse_language(tag)
    except ValueError:
        return False
    return True


def check_leaves(fields: Mapping[str, Any], type_config: TypeConfig) -> None:
    """Refuse a nested value that does not have the shape of its configured path."""
    for pattern in type_config.translated:
        if not type_config.is_path_into(pattern, fields):
            continue
        for path, value, flaw in leaves.find(pattern, fields):
            name = name_of(path)
            if flaw:
                raise Invalid("wrong_shape", f"fields.{name[:300]}: {flaw}, to fit {pattern}")
            if len(name) > limits.LEAF_NAME_CHARACTERS:
                cause = f"has a name of over {limits.LEAF_NAME_CHARACTERS} characters"
                raise TooLarge("too_large", f"fields.{name[:60]}: {cause}")
            if isinstance(value, dict) and len(value) > limits.LANGUAGES:
                _check_translations(f"fields.{name}", value)


def read_model(model: type[Model], body: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(body)
    except ValidationError as error:
        raise Invalid("invalid", "; ".join(map(": ".join, causes(error)[:5]))) from None


def causes(error: ValidationError) -> list[tuple[str, str]]:
    """The key and the cause of each fault, without the offending values."""
    plain = {
        "extra_forbidden": "is not a known key",
        "missing": "is required",
        "model_type": "must be a map of keys and values",
        "string_pattern_mismatch": "has a character that is not allowed",
    }
    return [
        (
            ".".join(str(step)[:60] for step in fault["loc"] if step != "[key]"),
            plain.get(fault["type"]) or fault["msg"].removeprefix("Value error, "),
        )
        for fault in error.errors(include_url=False, include_input=False)
    ]


def _check_translations(path: str, value: Any) -> None:
    if value is None or isinstance(value, str):
        return
    if not isinstance(value, dict):
        raise Invalid(
            "invalid", f"{path}: {leaves.not_a_text(value, path.removeprefix('fields.'))}"
        )
    if len(value) > limits.LANGUAGES:
        raise TooLarge("too_large", f"{path}: has more than {limits.LANGUAGES} languages")
    spellings: dict[object, str] = {}
    for tag, text in value.items():
        try:
            first = spellings.setdefault(parse_language(tag), tag)
        except ValueError as error:
            raise Invalid("invalid", f"{path}: {error}") from None
        if first != tag:
            raise Invalid("invalid", f"{path}: {first!r} and {tag!r} are the same language")
        if text is not None and not isinstance(text, str):
            raise Invalid("invalid", f"{path}.{tag}: must be a string or null")
