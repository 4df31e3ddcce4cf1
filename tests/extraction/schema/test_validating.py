import pytest

from tests.support.models.schemas import INTEGER, STRING, compiled, list_of, record


def test_a_correction_is_checked_as_it_stands():
    row = compiled({**record(score={**INTEGER, "maximum": 100}), "required": ["score"]})
    assert row.validate("score", 100) == row.validate("score", None) == []
    for wrong in (140, "7", {1}):
        assert [finding.field for finding in row.validate("score", wrong)] == ["score"]
    assert "not a field" in row.validate("other", 1)[0].message


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("date", "2028-02-29", "20280229"),
        ("date-time", "2027-01-02T03:04:05.6+01:00", "2027-01-02T03:04:05"),
        ("time", "09:30:00", "25:00:00"),
        ("duration", "P1Y2M3DT4H", "PT"),
        ("email", "zoë+jobs@example.com", "zoë at example.com"),
        ("hostname", "jobs.example.com", "-jobs.example.com"),
        ("uri", "https://example.com/a?b=c", "example.com/a"),
        ("ipv4", "192.0.2.1", "192.0.2.256"),
        ("ipv6", "2001:db8::1", "2001:db8"),
        ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
    ],
)
def test_formats_are_checked(name, good, bad):
    row = compiled(record(x={**STRING, "format": name}))
    assert row.validate("x", good) == []
    assert name in row.validate("x", bad)[0].message


FIELDS = record(country=STRING, zip=STRING, state=STRING)
CONDITIONAL = {
    **FIELDS,
    "if": record(country={"const": "US"}),
    "then": {**record(zip={"pattern": "^[0-9]{5}$"}), "required": ["state"]},
    "else": record(zip={"maxLength": 4}),
}
EITHER = {**FIELDS, "oneOf": [{"required": ["zip"]}, {"required": ["state"]}]}
TAGGED = {
    "oneOf": [
        record(country={"const": "US"}, zip={**STRING, "minLength": 5}),
        record(country={"const": "CH"}, zip={**STRING, "maxLength": 4}, state=STRING),
    ]
}
DEPENDENT = {**FIELDS, "dependentSchemas": {"state": record(country={"const": "US"})}}
TOGETHER = {**FIELDS, "dependentRequired": {"zip": ["state"]}}
NOT_BOTH = {**FIELDS, "not": {"required": ["zip", "state"]}}


@pytest.mark.parametrize(
    ("schema", "values", "faulty"),
    [
        (CONDITIONAL, {"country": "US", "zip": "12345", "state": "NY"}, []),
        (CONDITIONAL, {"country": "US", "zip": "12345", "state": None}, ["state"]),
        (CONDITIONAL, {"country": "US", "zip": "12345"}, []),
        (CONDITIONAL, {"country": "US", "zip": "1234"}, ["zip"]),
        (CONDITIONAL, {"country": "CH", "zip": "12345"}, ["zip"]),
        (EITHER, {"zip": None, "state": None}, ["zip"]),
        (EITHER, {"zip": "1", "state": None}, []),
        (EITHER, {"zip": "1", "state": "NY"}, [None]),
        (TAGGED, {"country": "CH", "zip": "12345"}, ["zip"]),
        (TAGGED, {"country": "CH", "zip": None, "state": "ZH"}, []),
        (TOGETHER, {"zip": "1", "state": None}, ["state"]),
        (TOGETHER, {"zip": None, "state": None}, []),
        (DEPENDENT, {"country": "CH", "state": "NY"}, ["country"]),
        (DEPENDENT, {"country": "CH", "state": None}, []),
        (NOT_BOTH, {"zip": "1", "state": None}, []),
        (NOT_BOTH, {"zip": "1", "state": "NY"}, [None]),
    ],
)
def test_constraints_between_fields_hold_with_null_as_absent(schema, values, faulty):
    row = compiled(schema)
    assert [finding.field for finding in row.validate_row(values)] == faulty


def test_a_nested_draft_marker_does_not_change_what_null_means():
    inner = {"$schema": "http://json-schema.org/draft-04/schema#", "required": ["a"]}
    row = compiled(record(x=inner | record(a=STRING, b=STRING)))
    assert row.validate("x", {"a": "c", "b": None}) == []
    assert row.validate("x", {"a": None, "b": "c"})[0].message.startswith("x.a: is required")


def test_a_long_list_of_faults_is_cut_short():
    assert len(compiled(record(x=list_of(INTEGER))).validate("x", ["a"] * 500)) == 10


def test_a_deep_value_under_a_recursive_union_is_checked_to_the_bottom():
    node = {"$ref": "#/$defs/node"}
    branches = [record(kind={"const": kind}, size=INTEGER, child=node) for kind in "abc"]
    row = compiled({**record(x=node), "$defs": {"node": {"oneOf": branches}}})
    value = {"kind": "b", "size": "big"}
    for _ in range(25):
        value = {"kind": "c", "child": value}
    (finding,) = row.validate("x", value)
    assert finding.message == f'x{".child" * 25}.size: "big" must be of type integer'
