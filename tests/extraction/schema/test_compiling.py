import json
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field

from glossline.errors import BadConfig
from glossline.extraction.schema import RowSchema
from tests.support.extraction import extractor
from tests.support.models.schemas import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    STRING,
    compiled,
    list_of,
    many,
    on_the_wire,
    read_all,
    record,
)
from tests.support.models.strict_schema import violations

DRAFT4 = "http://json-schema.org/draft-04/schema#"


def wire_of(schema):
    return compiled(record(x=schema)).parts[0].wire["properties"]["x"]


def round_trip(schema, values):
    row = compiled(schema)
    answers = {}
    for index, part in enumerate(row.parts):
        answers[index] = on_the_wire({name: values.get(name) for name in part.fields}, part.wire)
        Draft202012Validator(part.wire).validate(answers[index])
    reading = read_all(row, answers)
    assert (reading.findings, reading.fixes) == ([], [])
    return reading.values


def test_a_nullable_enum_is_sent_as_any_of():
    assert wire_of({"type": ["string", "null"], "enum": ["junior", "senior", None]}) == {
        "anyOf": [{"type": "string", "enum": ["junior", "senior"]}, {"type": "null"}]
    }


@pytest.mark.parametrize(
    ("schema", "hint"),
    [
        ({**INTEGER, "minimum": 0, "maximum": 100, "description": "Fit"}, "Fit; >=0, <=100"),
        ({**NUMBER, "minimum": 0, "exclusiveMinimum": True}, ">0"),
        ({**STRING, "pattern": r"^(?!x)\w+$", "maxLength": 9}, r"regex ^(?!x)\w+$, max 9 chars"),
        ({**STRING, "format": "iban", "faker": "iban", "title": "X"}, "iban"),
        ({**STRING, "title": "Trading name", "maxLength": 4096}, "Trading name"),
    ],
)
def test_constraints_become_a_terse_hint(schema, hint):
    assert wire_of(schema) == {"type": [schema["type"], "null"], "description": hint}


def test_the_meanings_of_single_choices_reach_the_model():
    choices = [{"const": "P", "title": "part time"}, {"const": "F", "description": "full time"}]
    wire = wire_of({"description": "Hours", "oneOf": choices})
    assert wire["anyOf"][0]["enum"] == ["P", "F"]
    assert wire["description"] == 'Hours; "P" (part time) or "F" (full time)'


def test_fields_named_like_keywords_survive():
    names = ["minimum", "maximum", "properties", "type", "$ref", "required", "id", "enum", "items"]
    fields, values = dict.fromkeys(names, INTEGER), dict.fromkeys(names, 3)
    schema = {"$schema": DRAFT4, **record(**fields, inner=record(**fields))}
    assert round_trip(schema, {**values, "inner": values}) == {**values, "inner": values}


def test_twenty_optional_strings_take_one_call_and_give_eighteen_nulls():
    schema = record(**many(20, STRING))
    assert len(compiled(schema).parts) == 1
    given = {"f1": "a", "f19": "b"}
    assert round_trip(schema, given) == many(20, None) | given


@pytest.mark.parametrize(
    ("fields", "calls"),
    [
        (many(28, STRING), 1),
        (many(29, STRING), 2),
        (many(84, INTEGER), 3),
        (many(17, {"type": ["string", "number"]}), 2),
        (many(16, {"type": ["string", "number"]}) | many(12, STRING, "s"), 1),
        (many(4, record(**many(7, INTEGER))), 1),
        (many(10, INTEGER) | {"lines": list_of(record(**many(60, STRING)))}, 1),
    ],
)
def test_a_schema_is_split_into_as_few_calls_as_the_limits_allow(fields, calls):
    schema = {**record(**fields), "required": list(fields)}
    assert len(compiled(schema).parts) == calls
    assert not any(round_trip(schema, {}).values())


def test_optional_properties_come_last():
    wire = compiled(record(**many(30, STRING), z={"type": ["string", "number"]})).parts[0].wire
    assert list(wire["properties"])[:16] == wire["required"]
    assert "z" in wire["required"]


def test_a_list_item_past_every_limit_still_travels_whole():
    either = {"anyOf": [BOOLEAN, list_of(INTEGER)]}
    fields = many(50, NUMBER, "n") | many(20, either, "u") | many(2, list_of(STRING), "l")
    fields |= {"day": {**STRING, "format": "date"}, "size": {"enum": ["S", "M"]}, "ok": BOOLEAN}
    item = {"n0": 1, "n49": 1.125, "u0": True, "u19": [1], "l1": ["a"], "size": "M", "ok": False}
    rows = {"rows": [item, {"day": "2027-01-02"}]}
    assert round_trip(record(rows=list_of(record(**fields))), rows) == rows


def test_unions_past_the_limit_keep_their_types():
    values = {"x": {"f17": False, "f18": 1.5, "f19": "007", "f20": [1]}}
    assert round_trip(record(x=record(**many(21, {}))), values) == values


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "object", "additionalProperties": INTEGER}, {"a": 1, "entries ": 2}),
        ({"type": "object"}, {"a": [1, {"b": "c"}], "d": "7"}),
        ({"patternProperties": {"^x-": INTEGER}, "additionalProperties": False}, {"x-a": 1}),
        ({"patternProperties": {r"^\p{L}+$": INTEGER}, "additionalProperties": False}, {"ż": 1}),
        ({**record(a=STRING), "additionalProperties": INTEGER}, {"a": "b", "c": 1}),
        ({"items": [STRING, INTEGER], "additionalItems": BOOLEAN}, ["a", 1, True]),
        ({"prefixItems": [NUMBER, NUMBER], "items": False}, [None, 2.5]),
        ({}, [1, 1, {"a": True}]),
        (True, 1.5),
        ({"enum": [[1, 2], {"a": 1}]}, {"a": 1}),
        ({"enum": [1, "one", False]}, False),
        ({"const": "v1"}, "v1"),
        ({"type": ["string", "array"], "items": STRING}, ["a"]),
        ({"allOf": [record(a=STRING), record(b=INTEGER)]}, {"a": "x", "b": 1}),
        ({"oneOf": [STRING, record(a=INTEGER)]}, {"a": 1}),
        (
            {**record(a=STRING), "anyOf": [record(a={"const": "x"}), {"required": ["a"]}]},
            {"a": "y"},
        ),
        (list_of({**INTEGER, "nullable": True}), [1, None, 1]),
    ],
)
def test_each_kind_of_value_has_a_wire_form(schema, value):
    assert round_trip(record(x=schema), {"x": value}) == {"x": value}


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#/definitions/r", "definitions": {"r": record(a=STRING, b=INTEGER)}},
        {
            "allOf": [record(a=STRING), {"$ref": "#/$defs/a~1b"}],
            "$defs": {"a/b": record(b=INTEGER)},
        },
        {
            "oneOf": [
                {**record(a=STRING), "required": ["c"], "additionalProperties": False},
                record(b=INTEGER),
            ]
        },
        {**record(a=STRING), "if": record(a={"const": "x"}), "then": record(b=INTEGER)},
        {**record(a=STRING), "dependencies": {"a": record(b=INTEGER)}},
        {**record(a=STRING, b={"$ref": "#n"}), "$defs": {"n": {"$anchor": "n", **INTEGER}}},
        {
            "$id": "https://example.com/s",
            **record(a=STRING, b={"$ref": "n"}),
            "$defs": {"n": {"$id": "n", **INTEGER}},
        },
        {
            "$schema": DRAFT4,
            **record(a=STRING, b={"id": "/b", "$ref": "#/definitions/n"}),
            "definitions": {"n": INTEGER},
        },
    ],
)
def test_the_fields_are_found_through_references_and_branches(schema):
    row = compiled(schema)
    assert row.fields == ("a", "b")
    assert row.validate("b", 1) == []
    assert row.validate("b", "one") != []


def test_a_recursive_schema_loses_nothing_at_any_depth():
    schema = record(size={**INTEGER, "maximum": 9}, parts=list_of({"$ref": "#"}))
    tree = {"size": 1}
    for size in range(2, 8):
        tree = {"size": size, "parts": [tree]}
    row = compiled(schema)
    reading = row.read(0, on_the_wire(tree, row.parts[0].wire), "")
    assert (reading.values, reading.findings) == (tree, [])
    assert [leaf.schema["maximum"] for leaf in row.leaves("parts", tree["parts"])] == [9] * 6


def test_a_schema_that_recurs_in_many_places_stays_small():
    wire = compiled(record(name=STRING, node=record(**many(30, {"$ref": "#"})))).parts[0].wire
    assert json.dumps(wire).count('"f0": {') < 10  # spelled out everywhere, it would be 31


def test_a_definition_shared_by_nested_objects_is_not_recursion():
    inner = INTEGER
    for _ in range(4):
        inner = {"allOf": [{"$ref": "#/$defs/base"}, record(inner=inner)]}
    wire = compiled({**inner, "$defs": {"base": record(name=STRING)}}).parts[0].wire
    assert "JSON text" not in json.dumps(wire)


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(ge=0, le=9)


class Dog(BaseModel):
    kind: Literal["dog"]
    size: Size | None = None


class Household(BaseModel):
    pets: list[Annotated[Cat | Dog, Field(discriminator="kind")]]
    rent: Decimal = Field(max_digits=8, decimal_places=2)
    bowls: dict[Size, int]
    place: tuple[float, float]
    tags: set[str]
    since: date | None = None
    extra: Any = None


def test_a_pydantic_model_reads_back_into_itself():
    given = {
        "pets": [{"kind": "cat", "lives": 7}, {"kind": "dog", "size": "large"}],
        "rent": "950.50",
        "bowls": {"small": 2},
        "place": [52.5, 52.5],
        "tags": ["quiet"],
        "since": "2026-03-01",
        "extra": {"floor": 3},
    }
    values = round_trip(Household.model_json_schema(), given)
    assert values == given
    assert Household(**values).rent == Decimal("950.50")


def doubling(levels):
    def level(index):
        return record(**many(2, {"$ref": f"#/$defs/f{index + 1}"}))

    definitions = {f"f{index}": level(index) for index in range(levels)}
    return {"$ref": "#/$defs/f0", "$defs": definitions | {f"f{levels}": STRING}}


def nested(levels):
    return record(a=nested(levels - 1)) if levels else STRING


@pytest.mark.parametrize(
    ("schema", "key", "cause"),
    [
        (record(a={"$ref": "https://example.com/a.json"}), "$.properties.a.$ref", "outside"),
        (record(a={"$ref": "other.json#/b"}), "$.properties.a.$ref", "outside"),
        (record(a={"$ref": "#/$defs/gone"}), "$.properties.a.$ref", "points to nothing"),
        (record(a={"$ref": "#/properties/a"}), "$.properties.a", "circle"),
        (list_of(STRING), "$", "must be an object"),
        ({"type": "object"}, "$", "lists its properties"),
        ([], "$", "JSON object"),
        (record(a={"type": "text"}), "$.properties.a.type", "among string"),
        (record(a={"minimum": "3"}), "$.properties.a.minimum", "a number"),
        (record(a={"pattern": "("}), "$.properties.a.pattern", "regular expression"),
        (record(a="string"), "$.properties.a", "must be a schema"),
        (record(a={**INTEGER, "enum": ["x"]}), "$.properties.a", "no value"),
        (record(a={"const": date(2027, 1, 1)}), "$", "not JSON"),
        (doubling(20), "$.$defs.f", "expands to more than"),
        (record(a={"allOf": [{"anyOf": [STRING] * 4}] * 20}), "$.properties.a", "multiply"),
        (nested(30), "$.properties.a.properties.a", "levels deep"),
        (nested(300), "$", "levels deep"),
        (record(**many(701, STRING)), "$", "26 calls"),
    ],
)
def test_what_cannot_be_supported_is_refused_by_path(schema, key, cause):
    with pytest.raises(BadConfig) as refusal:
        RowSchema(schema)
    assert refusal.value.key.startswith(key)
    assert cause in refusal.value.cause


def test_evidence_needs_a_property_that_the_schema_lists():
    specs = {"type": "object", "additionalProperties": STRING}
    with pytest.raises(BadConfig, match=r"fields\.specs\.size\.grounding"):
        extractor({"specs": specs}, fields={"specs.size": {"grounding": "evidence"}})


def test_longer_answers_get_more_room():
    shapes = (BOOLEAN, list_of(STRING), list_of(list_of(list_of(STRING))))
    flag, words, huge = (compiled(record(x=shape)).parts[0].max_tokens for shape in shapes)
    assert 1_000 < flag < words < huge <= 16_000


def closed(properties, required=True):
    names = list(properties) if required else []
    return {**record(**properties), "required": names, "additionalProperties": False}


@pytest.mark.parametrize(
    "wire",
    [
        record(a=STRING),
        closed(many(25, STRING), required=False),
        closed(many(17, {"type": ["string", "null"]})),
        closed({"a": {"type": ["string", "null"], "enum": ["x", None]}}),
        closed({"a": {**STRING, "anyOf": [STRING]}}),
        closed({"a": {"oneOf": [STRING]}}),
        closed({"a": list_of({**INTEGER, "minimum": 0})}),
        closed({"a": list_of(STRING, minItems=2)}),
        closed({"a": {**STRING, "format": "iban"}}),
        closed({"a": {**STRING, "pattern": r"\bx"}}),
        closed({"a": {"$ref": "https://example.com/a"}}),
        {**closed({"a": {"$ref": "#/$defs/a"}}), "$defs": {"a": list_of({"$ref": "#/$defs/a"})}},
    ],
)
def test_the_checker_of_the_providers_rules_can_fail(wire):
    assert violations(wire)


@pytest.mark.parametrize("draft", [None, "draft-06", "draft-07"])
@pytest.mark.parametrize("root", [{}, {"$id": "https://example.com/s.json"}])
@pytest.mark.parametrize("holder", ["definitions", "$defs"])
def test_an_id_may_be_an_anchor_as_in_older_drafts(draft, root, holder):
    declared = {"$schema": f"http://json-schema.org/{draft}/schema#"} if draft else {}
    anchored = {holder: {"zip": {"$id": "#z", **INTEGER}}}
    schema = RowSchema(record(a={"$ref": "#z"}) | anchored | root | declared)
    assert schema.root.child("a").json_types == {"integer"}
