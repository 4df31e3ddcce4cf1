import json

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from glossline.errors import BadConfig
from tests.support.models.schemas import (
    BOOLEAN,
    NUMBER,
    STRING,
    checked,
    compiled,
    fitting,
    list_of,
    many,
    on_the_wire,
    record,
)

NAMES = st.sampled_from(["a", "b", "type", "minimum", "properties", "quotes"])
WORDS = st.sampled_from(["Go", "Łódź", "two words", "月給"])

# Each example is a schema and a value that is valid under it.
SCALARS = st.one_of(
    st.tuples(st.sampled_from([STRING, {}, {"type": ["string", "null"], "maxLength": 9}]), WORDS),
    st.tuples(st.just({"type": "integer", "minimum": 0, "maximum": 9}), st.integers(0, 9)),
    st.tuples(st.just(NUMBER), st.floats(allow_nan=False, allow_infinity=False)),
    st.tuples(st.sampled_from([BOOLEAN, {}]), st.booleans()),
    st.tuples(st.just({"enum": ["none", "Some", 3]}), st.sampled_from(["none", "Some", 3])),
)


@st.composite
def objects(draw, children):
    fields = draw(st.dictionaries(NAMES, children, min_size=1, max_size=3))
    padding = many(draw(st.sampled_from([0, 0, 0, 0, 45])), draw(SCALARS)[0])
    schema = record(**padding, **{name: child for name, (child, _) in fields.items()})
    schema["required"] = draw(st.lists(st.sampled_from(sorted(fields)), unique=True))
    return schema, {name: value for name, (_, value) in fields.items()}


def compounds(children):
    def of_two(build):
        return st.tuples(children, children).map(lambda pair: build(*pair))

    return st.one_of(
        objects(children),
        children.map(lambda c: (list_of(c[0]), [c[1]])),
        children.map(lambda c: ({"type": "object", "additionalProperties": c[0]}, {"k": c[1]})),
        children.map(lambda c: ({"allOf": [c[0], {"description": "d"}]}, c[1])),
        of_two(lambda a, b: ({"type": "array", "prefixItems": [a[0], b[0]]}, [a[1], b[1]])),
        of_two(lambda a, b: ({"anyOf": [a[0], b[0]]}, b[1])),
    )


ROWS = objects(st.recursive(SCALARS, compounds, max_leaves=5))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(NAMES | st.sampled_from(["entries", "key", "value"]), inner, max_size=3)
        | inner.map(json.dumps)
    ),
    max_leaves=8,
)


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def with_absence_as_null(schema):
    """A generated schema that also takes null for each property that is not required."""
    out = dict(schema)
    for key in out.keys() & {"items", "additionalProperties"}:
        out[key] = with_absence_as_null(out[key])
    for key in out.keys() & {"anyOf", "allOf", "prefixItems"}:
        out[key] = [with_absence_as_null(child) for child in out[key]]
    if "properties" in out:
        out["properties"] = {
            name: {
                "anyOf": [with_absence_as_null(child)]
                + [{"type": "null"}] * (name not in out["required"])
            }
            for name, child in out["properties"].items()
        }
    return out


def assert_sound(schema, reading):
    """Each field without a finding fits the user's schema, `required` included."""
    faulty = {finding.field for finding in reading.findings}
    fields = with_absence_as_null(schema)["properties"]
    for name in reading.values.keys() - faulty:
        json.dumps(reading.values[name], allow_nan=False, ensure_ascii=False).encode()
        validator = Draft202012Validator(fields[name])
        value = reading.values[name]
        assert validator.is_valid(value) or validator.is_valid(without_nulls(value))


@given(ROWS)
def test_any_valid_row_has_a_wire_form_that_reads_back_equal(example):
    schema, values = example
    row = compiled(schema)
    answers = {}
    for index, part in enumerate(row.parts):
        answers[index] = on_the_wire({name: values.get(name) for name in part.fields}, part.wire)
        Draft202012Validator(part.wire).validate(answers[index])
    reading = checked(row, answers)
    assert reading.findings == []
    assert without_nulls(reading.values) == values


@settings(max_examples=60)
@given(ROWS, st.data())
def test_any_answer_that_fits_the_wire_gives_the_users_shape_or_findings(example, data):
    row = compiled(example[0])
    answers = {index: data.draw(fitting(part.wire)) for index, part in enumerate(row.parts)}
    reading = checked(row, answers)
    assert tuple(reading.values) == row.fields
    assert_sound(example[0], reading)


@given(ROWS, JSON | st.dictionaries(NAMES, JSON))
def test_any_json_at_all_gives_the_users_shape_or_findings(example, answer):
    reading = checked(compiled(example[0]), {0: answer})
    assert reading.values or reading.findings
    assert_sound(example[0], reading)


KEYWORDS = st.sampled_from(
    [
        "type", "properties", "items", "prefixItems", "anyOf", "oneOf", "allOf", "not", "if",
        "$ref", "$id", "id", "$schema", "enum", "const", "required", "minimum", "exclusiveMinimum",
        "pattern", "patternProperties", "additionalProperties", "propertyNames", "dependencies",
        "maxItems", "then", "contains", "unevaluatedProperties", "unevaluatedItems",
    ]
)  # fmt: skip
SOUP = st.recursive(
    st.sampled_from([True, False, None, 1, 2.5, "#", "#/properties/a", "object", "array", "//["]),
    lambda inner: st.dictionaries(KEYWORDS, inner, max_size=3) | st.lists(inner, max_size=2),
    max_leaves=6,
)


@settings(max_examples=200)
@given(st.dictionaries(KEYWORDS, SOUP, max_size=2), JSON)
def test_any_jumble_of_keywords_compiles_or_is_refused(jumble, value):
    try:
        row = compiled(record(a=jumble))
    except BadConfig as refusal:
        key = refusal.key
    else:
        key = "$"
        assert row.read(0, {"a": value, "b": 1}, "").values.keys() == {"a"}
    assert key.startswith("$")
