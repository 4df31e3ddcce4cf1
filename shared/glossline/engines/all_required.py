"""OpenAI's strict mode has no optional properties, so null stands in for a missing one."""

from collections.abc import Mapping
from typing import Any

Schema = Mapping[str, Any]


def all_required(schema: Schema) -> dict[str, Any]:
    """`schema` with every property required, and the optional ones nullable."""
    result = dict(schema)
    if "properties" in schema:
        result["properties"] = {}
        for name, child in schema["properties"].items():
            strict = all_required(child)
            is_nullable = _null_means_missing(schema, name)
            result["properties"][name] = _or_null(strict) if is_nullable else strict
        result["required"] = list(schema["properties"])
    if "items" in schema:
        result["items"] = all_required(schema["items"])
    if "anyOf" in schema:
        result["anyOf"] = [all_required(branch) for branch in schema["anyOf"]]
    if "$defs" in schema:
        result["$defs"] = {name: all_required(child) for name, child in schema["$defs"].items()}
    return result


def without_stand_ins(value: Any, schema: Schema, root: Schema) -> Any:
    """An answer to `all_required(schema)` as an answer to `schema`."""
    if "$ref" in schema:
        schema = root.get("$defs", {}).get(schema["$ref"].removeprefix("#/$defs/"), {})
        return without_stand_ins(value, schema, root)
    for branch in schema.get("anyOf", ()):
        restored = without_stand_ins(value, branch, root)
        if restored is not value:  # A branch that does not fit returns the value itself.
            return restored
    if isinstance(value, list) and "items" in schema:
        return [without_stand_ins(item, schema["items"], root) for item in value]
    properties = schema.get("properties")
    if isinstance(value, dict) and properties and value.keys() <= properties.keys():
        return {
            name: without_stand_ins(item, properties[name], root)
            for name, item in value.items()
            if item is not None or not _null_means_missing(schema, name)
        }
    return value


def _null_means_missing(parent: Schema, name: str) -> bool:
    return name not in parent.get("required", ()) and not _takes_null(parent["properties"][name])


def _takes_null(schema: Schema) -> bool:
    return "null" in schema.get("type", ()) or any(map(_takes_null, schema.get("anyOf", ())))


def _or_null(schema: Schema) -> dict[str, Any]:
    if "anyOf" in schema:
        return {**schema, "anyOf": [*schema["anyOf"], {"type": "null"}]}
    return {"anyOf": [schema, {"type": "null"}]}
