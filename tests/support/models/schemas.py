"""Build small schemas, and play a model that answers within a strict one."""

import json
from dataclasses import replace

from hypothesis import strategies as st

from glossline.extraction.schema import ReadAnswer, RowSchema
from tests.support.models.strict_schema import violations

STRING = {"type": "string"}
INTEGER = {"type": "integer"}
NUMBER = {"type": "number"}
BOOLEAN = {"type": "boolean"}


def record(**properties):
    return {"type": "object", "properties": properties}


def list_of(items, **keywords):
    return {"type": "array", "items": items, **keywords}


def many(count, schema, prefix="f"):
    return {f"{prefix}{index}": schema for index in range(count)}


def compiled(schema, **options):
    """Compile, and hold every part to the provider's rules."""
    row = RowSchema(schema, **options)
    assert [fault for part in row.parts for fault in violations(part.wire)] == []
    assert sorted(name for part in row.parts for name in part.fields) == sorted(row.fields)
    return row


def read_all(row, answers, text="", **options):
    """One reading of the answers, which are given by their parts' indexes."""
    whole = ReadAnswer({}, {}, [], [], {})
    for index, answer in answers.items():
        reading = row.read(index, answer, text, **options)
        whole.values.update(reading.values)
        whole.fixes.extend(reading.fixes)
        whole.findings.extend(reading.findings)
        whole.clamped.update(reading.clamped)
    in_order = {name: whole.values[name] for name in row.fields if name in whole.values}
    return replace(whole, values=in_order)


def checked(row, answers, text="", **options):
    """A reading whose findings include what validation finds."""
    reading = read_all(row, answers, text, **options)
    for name, value in reading.values.items():
        reading.findings.extend(row.validate(name, value))
    reading.findings.extend(row.validate_row(reading.values))
    return reading


def options(wire):
    """The single-typed schemas that a wire schema chooses between."""
    if isinstance(wire.get("type"), list):
        return [{"type": name} for name in wire["type"]]
    return wire.get("anyOf", [wire])


def on_the_wire(value, wire):
    """How a model that knows `value` writes it under `wire`. None is "not given"."""
    by_type = {option["type"]: option for option in options(wire)}
    if value is None and "null" in by_type:
        return None
    if "object" in by_type and isinstance(value, dict | None):
        return _object_on_the_wire(value or {}, by_type["object"])
    if "array" in by_type and isinstance(value, list | None):
        return [on_the_wire(item, by_type["array"]["items"]) for item in value or ()]
    if value is None:
        return ""
    as_text = isinstance(value, dict | list) or by_type.keys() <= {"string", "null"}
    return json.dumps(value) if as_text and not isinstance(value, str) else value


def _object_on_the_wire(value, wire):
    properties = wire["properties"]
    answer = {
        name: on_the_wire(value.get(name), child)
        for name, child in properties.items()
        if value.get(name) is not None or name in wire["required"]
    }
    if others := [{"key": k, "value": v} for k, v in value.items() if k not in properties]:
        answer["entries"] = on_the_wire(others, properties["entries"])
    return answer


_TEXTS = st.sampled_from(["", "None", " a  b ", "7", "true", "[1]", '{"a":[NaN]}', "2027-02-03"])
_SCALARS = {
    "null": st.none(),
    "boolean": st.booleans(),
    "integer": st.integers(),
    "number": st.floats(allow_nan=False, allow_infinity=False) | st.integers(),
    "string": _TEXTS | st.text(max_size=4),
}


def fitting(wire):
    """A strategy for any answer that the wire schema allows."""
    return st.one_of([_fitting(option) for option in options(wire)])


def _fitting(wire):
    if "enum" in wire:
        return st.sampled_from(wire["enum"])
    if wire["type"] == "array":
        return st.lists(fitting(wire["items"]), max_size=2)
    if wire["type"] != "object":
        return _SCALARS[wire["type"]]
    children = {name: fitting(child) for name, child in wire["properties"].items()}
    required = {name: children.pop(name) for name in wire["required"]}
    return st.fixed_dictionaries(required, optional=children)
