"""The one validator behind every entrance: HTTP, events, files and the command line."""

import json
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from glossline import limits
from glossline.config.root import Config, TypeConfig
from glossline.contracts.events import RecordDeleted, RecordSubmitted
from glossline.contracts.files import check_file_fields
from glossline.errors import Invalid, TooLarge
from glossline.text import leaves
from glossline.text.json_values import JsonFlaw, parse_json
from glossline.text.languages import parse_language
from glossline.text.paths import name_of, selects

Model = TypeVar("Model", bound=BaseModel)

# These keys of a read record are ignored in a save, so that it can be edited and saved again.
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
_MOST_CAUSES = 5
_PLAIN_CAUSES = {
    "extra_forbidden": "is not a known key",
    "missing": "is required",
    "model_type": "must be a map of keys and values",
    "string_pattern_mismatch": "has a character that is not allowed",
    "tuple_type": "must be a list",
}


def read_json(raw: str | bytes) -> dict[str, Any]:
    """Parse a JSON object that is within the size limit, and can be stored and published."""
    size = len(raw) if isinstance(raw, bytes) else len(raw.encode(errors="replace"))
    if size > limits.SAVE_BYTES:
        raise TooLarge("too_large", f"the body is over the limit of {limits.SAVE_BYTES:,} bytes")
    return parse_body(raw)


def parse_body(raw: str | bytes) -> dict[str, Any]:
    """Parse a JSON object of any size in bytes: a file's line may shrink before it is sent."""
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
        return read_model(RecordDeleted, _without(body, ["deleted"]))
    return read_save(body, config)


def read_save(body: Mapping[str, Any], config: Config) -> RecordSubmitted:
    """The save that a body holds. Raises Invalid if it does not fit its type's configuration."""
    if isinstance(body.get("plain"), dict):
        cause = "a plain read has translations where its sources were"
        raise Invalid("invalid", f"plain: {cause}; read the record without plain to save it again")
    save = read_model(RecordSubmitted, _without(body, _READ_ONLY))
    type_config = config.type(save.type)
    for field in type_config.translated:
        _check_translations(f"fields.{field}", save.fields.get(field))
    check_leaves(save.fields, type_config)
    check_file_fields({field: save.fields.get(field) for field in type_config.file_fields})
    filled = (*type_config.translated, *type_config.extracted)
    forced = save.force_update if isinstance(save.force_update, list) else []
    for name in forced:
        if not any(selects(name, configured) for configured in filled):
            raise Invalid("invalid", f"force_update: {save.type} fills no field named {name!r}")
    return save


def _without(body: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if key not in keys}


def provenance_entries(provenance: Any) -> dict[str | None, Mapping[str, str]]:
    """One field's provenance by language, with only its strings. None is for an extracted field.

    A save's provenance is only a hint, so what cannot be read in it is passed over.
    """
    if not isinstance(provenance, dict):
        return {}
    # An extracted field has `{"owner": "model"}`, and a translated one `{"de": {"owner": ...}}`.
    by_language = {None: provenance} if isinstance(provenance.get("owner"), str) else provenance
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
                _check_translations(f"fields.{name}", value)  # Raises for so many languages.


def read_model(model: type[Model], body: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(body)
    except ValidationError as error:
        faults = [f"{key}: {cause}" for key, cause in causes(error)[:_MOST_CAUSES]]
        raise Invalid("invalid", "; ".join(faults)) from None


def causes(error: ValidationError) -> list[tuple[str, str]]:
    """The key and the cause of each fault, without the offending values."""
    keys_and_causes = []
    for fault in error.errors(include_url=False, include_input=False):
        # Pydantic adds the step `[key]` where a map's key is at fault, and not its value.
        key = ".".join(str(step)[:60] for step in fault["loc"] if step != "[key]")
        cause = _PLAIN_CAUSES.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
        keys_and_causes.append((key, cause))
    return keys_and_causes


def _check_translations(path: str, value: Any) -> None:
    """Refuse a translated field that is not a text, or a map from distinct languages to texts."""
    if value is None or isinstance(value, str):
        return
    if not isinstance(value, dict):
        cause = leaves.not_a_text(value, path.removeprefix("fields."))
        raise Invalid("invalid", f"{path}: {cause}")
    if len(value) > limits.LANGUAGES:
        raise TooLarge("too_large", f"{path}: has more than {limits.LANGUAGES} languages")
    spellings: dict[object, str] = {}
    for tag, text in value.items():
        try:
            first_spelling = spellings.setdefault(parse_language(tag), tag)
        except ValueError as error:
            raise Invalid("invalid", f"{path}: {error}") from None
        if first_spelling != tag:
            raise Invalid(
                "invalid", f"{path}: {first_spelling!r} and {tag!r} are the same language"
            )
        if text is not None and not isinstance(text, str):
            raise Invalid("invalid", f"{path}.{tag}: must be a string or null")
