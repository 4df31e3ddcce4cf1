import pytest

from glossline.extraction.schema import Fix
from tests.support.models.schemas import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    STRING,
    checked,
    compiled,
    list_of,
    many,
    record,
)

SCORE = {**INTEGER, "minimum": 0, "maximum": 100}
HOURS = {"enum": ["Part time", "Full time", "none"]}
WORDS = list_of(STRING)


def read(schema, value, text="", **options):
    return checked(compiled(record(x=schema)), {0: {"x": value}}, text, **options)


@pytest.mark.parametrize(
    ("schema", "given", "stored", "kind"),
    [
        (SCORE, 140, 100, "clamp"),
        ({**INTEGER, "exclusiveMinimum": 0}, -3, 1, "clamp"),
        ({**INTEGER, "exclusiveMaximum": 5}, 5, 4, "clamp"),
        ({"anyOf": [SCORE, {**INTEGER, "minimum": 200}]}, 190, 200, "clamp"),
        (WORDS, '["Go","SQL"]', ["Go", "SQL"], "stringified"),
        (WORDS, "['Go', 'SQL']", ["Go", "SQL"], "stringified"),
        (record(a=INTEGER), '{"a": 1}', {"a": 1}, "stringified"),
        (WORDS, "Go", ["Go"], "single_item"),
        (HOURS, "Part Time", "Part time", "enum_case"),
        (HOURS, "FULL_TIME", "Full time", "enum_case"),
        (HOURS, "None", "none", "enum_case"),
        (HOURS, "N/A", None, "null_word"),
        (STRING, "", None, "null_word"),
        (STRING, "<UNKNOWN>", None, "null_word"),
        (STRING, "Not specified.", None, "null_word"),
        (INTEGER, "null", None, "null_word"),
        (WORDS, ["N/A"], None, "null_word"),
        (WORDS, ["Go", "unknown"], ["Go"], "null_word"),
        (record(a=STRING), {"a": "None"}, None, "null_word"),
        (INTEGER, "42", 42, "number_in_string"),
        (INTEGER, "45.000", 45_000, "number_in_string"),
        (NUMBER, "1,250,000", 1_250_000, "number_in_string"),
        (NUMBER, "-0.125", -0.125, "number_in_string"),
        (STRING, 10115, "10115", "number_for_string"),
        (BOOLEAN, "False", False, "boolean_in_string"),
        (STRING, " New   York\n", "New York", "white_space"),
        (WORDS, ["Go", "SQL", "go"], ["Go", "SQL"], "duplicate"),
        (list_of(INTEGER, uniqueItems=True), [1, 1.0, 2], [1, 2], "duplicate"),
        (record(a=INTEGER), {"a": 1, "b": 2}, {"a": 1}, "unknown_key"),
        (record(a=INTEGER), {"A": 1}, {"a": 1}, "key_case"),
    ],
)
def test_a_slip_is_fixed_and_noted(schema, given, stored, kind):
    reading = read(schema, given)
    assert repr(reading.values["x"]) == repr(stored)
    assert (reading.fixes, reading.findings) == ([Fix("x", kind)], [])


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (HOURS, "none"),
        (STRING, "007"),
        (STRING, '["a"]'),
        (STRING, "a:\n    b"),
        ({**STRING, "maxLength": 2}, "NA"),
        (INTEGER, 0),
        (INTEGER, 12345678901234567890),
        (BOOLEAN, False),
        (WORDS, []),
        (list_of(INTEGER), [5, 5]),
        (list_of(STRING, uniqueItems=False), ["a", "a"]),
        (list_of({"enum": ["mW", "MW"]}), ["mW", "MW"]),
        ({**NUMBER, "multipleOf": 0.01}, 19.99),
        ({**STRING, "pattern": r"^\p{Lu}"}, "Łódź"),
    ],
)
def test_a_good_value_is_left_alone(schema, value):
    reading = read(schema, value)
    assert (reading.values, reading.fixes, reading.findings) == ({"x": value}, [], [])


@pytest.mark.parametrize(
    ("given", "text", "stored"),
    [
        ("None", "A baker is wanted.", None),
        ("None", "We have none of that. None of us does. Parking: None", None),
        ("None", "Perks\nNone", None),
        ("none", "second to none", None),
        ("Null", "Write to Christopher Null.", "Null"),
        ("Null", "Surname: Null", "Null"),
        ("Null", "Nullable columns, null checks", None),
        ("null", "Write to Christopher Null.", None),
        ("None", "Our plant in None, near Turin", "None"),
        ("N/A", "City is N/A", None),
    ],
)
def test_a_null_word_is_kept_only_where_the_text_uses_it_as_a_name(given, text, stored):
    assert read(STRING, given, text).values == {"x": stored}


@pytest.mark.parametrize(
    ("schema", "given", "message"),
    [
        (HOURS, "Casual", 'x: "Casual" must be one of ["Part time","Full time","none"]'),
        ({"enum": ["mW", "MW"]}, "mw", "must be one of"),
        ({"enum": ["C", "C++"]}, "C-", "must be one of"),
        (NUMBER, "45.000", "must be of type number"),
        (INTEGER, 1.5, "must be of type integer"),
        (INTEGER, True, "must be of type integer"),
        (WORDS, "Go, SQL", "must be of type array"),
        (WORDS, '["Go", "SQ', "must be of type array"),
        ({**NUMBER, "exclusiveMinimum": 0}, 0, "must be above 0"),
        ({**NUMBER, "multipleOf": 0.01}, 0.005, "multiple of 0.01"),
        ({**STRING, "maxLength": 2}, "abc", "at most 2 characters"),
        ({**STRING, "format": "date"}, "2027-02-30", "valid date (YYYY-MM-DD)"),
        (list_of(record(a={"pattern": "^x"})), [{"a": "x"}, {"a": "y"}], 'x[1].a: "y" must match'),
        ({"anyOf": [{"type": "null"}, record(a=INTEGER)]}, {"a": "b"}, 'x.a: "b" must be of type'),
        ({**STRING, "not": {"const": "a"}}, "a", "is not allowed"),
        ({"type": "object"}, {"entries": [{"key": "a", "value": v} for v in "bc"]}, "twice"),
        ({"patternProperties": {"^x": {}}, "additionalProperties": False}, {"y": 1}, "match ^x"),
        ({"patternProperties": {"^x": INTEGER}}, {"x": "a"}, "x.x: "),
        ({"additionalProperties": INTEGER}, {"y": "a"}, "x.y: "),
        (NUMBER, float("nan"), "not finite"),
        (SCORE, float("inf"), "not finite"),
        (SCORE, 10**400, "not finite"),
        (WORDS, ["\ud83d"], "lone surrogate"),
        ({}, "[" * 40 + "1" + "]" * 40, "levels deep"),
    ],
)
def test_what_cannot_be_fixed_is_a_finding_that_says_what_to_do(schema, given, message):
    (finding,) = read(schema, given).findings
    assert finding.field == "x"
    assert message in finding.message


def test_an_endlessly_nested_answer_is_a_finding():
    value = []
    for _ in range(5_000):
        value = [value]
    reading = read({}, value)
    assert reading.values == {"x": None}
    assert "levels deep" in reading.findings[0].message


def test_a_clamp_keeps_the_original_at_the_final_path():
    reading = read(list_of(SCORE, uniqueItems=True), ["N/A", 5, 140, 150, 7])
    assert reading.values == {"x": [5, 100, 7]}
    assert reading.clamped == {("x", 1): 140}


def test_aliases_apply_by_path_in_any_case():
    schema = record(stack=WORDS, country=STRING, name=STRING)
    aliases = {"x.stack": {"golang": "Go"}, "x.country": {"Deutschland": "DE"}}
    given = {"stack": ["GoLang", "Go"], "country": " deutschland", "name": "golang"}
    reading = read(schema, given, aliases=aliases)
    assert reading.values["x"] == {"stack": ["Go"], "country": "DE", "name": "golang"}
    assert Fix("x", "alias") in reading.fixes


def test_an_absent_nested_value_is_null_if_required_or_nullable_and_else_left_out():
    nullable = {"type": ["string", "null"]}
    schema = {**record(city=STRING, zip=STRING, floor=nullable, note=STRING), "required": ["zip"]}
    reading = read(schema, {"city": "Łódź", "zip": None, "note": None})
    assert reading.values["x"] == {"city": "Łódź", "zip": None, "floor": None}
    assert [f.message for f in reading.findings] == ["x.zip: is required, and cannot be null"]


SKILLS = {"skills": ["Go", "SQL"]}


@pytest.mark.parametrize(
    "answer",
    [
        {"output": SKILLS},
        {"result": {"data": SKILLS}, "ok": True},
        {"output": '{"skills": ["Go", "SQL"]}'},
        {"skills": SKILLS},
        [SKILLS],
    ],
)
def test_a_wrapped_record_is_unwrapped(answer):
    reading = compiled(record(skills=WORDS)).read(0, answer, "")
    assert (reading.values, reading.findings) == (SKILLS, [])
    assert reading.fixes == [Fix("skills", "wrapped")]


@pytest.mark.parametrize(
    "answer", [None, 3, "sorry", [], {}, {"error": "no"}, [SKILLS, SKILLS], {"quotes": SKILLS}]
)
def test_an_answer_with_no_record_is_a_finding_and_not_a_row_of_nulls(answer):
    reading = compiled(record(skills=WORDS), evidence=["skills"]).read(0, answer, "")
    assert reading.values == {}
    assert [finding.code for finding in reading.findings] == ["not_a_record"]


def test_parts_left_out_leave_their_fields_out():
    row = compiled(record(**many(30, STRING)))
    reading = row.read(1, {"f28": "a", "f0": "not asked for"}, "")
    assert (reading.values, reading.findings) == ({"f28": "a", "f29": None}, [])


def test_quotes_travel_beside_the_fields_and_never_replace_one():
    row = compiled(record(pay=INTEGER, city=STRING, quotes=WORDS), evidence=["pay", "city"])
    assert row.parts[0].wire["properties"]["_quotes"]["required"] == ["pay", "city"]
    answer = {
        "pay": 300_000,
        "city": None,
        "quotes": ["hi"],
        "_quotes": {"pay": "30万円", "city": ""},
    }
    reading = row.read(0, answer, "")
    assert reading.values == {"pay": 300_000, "city": None, "quotes": ["hi"]}
    assert reading.quotes == {"pay": "30万円"}


def test_a_rules_value_is_coerced_but_not_clamped():
    row = compiled(record(hours=HOURS, score=SCORE, skills=WORDS))
    assert row.fix("hours", "p", aliases={"hours": {"P": "Part time"}}) == "Part time"
    assert row.fix("skills", "Go") == ["Go"]
    assert row.fix("score", "140") == 140


def test_leaves_carry_their_resolved_schema():
    day = {**STRING, "format": "date"}
    line = record(score={"$ref": "#/$defs/score"}, when={"anyOf": [{"enum": ["now"]}, day]})
    row = compiled({**record(lines=list_of(line)), "$defs": {"score": SCORE}})
    value = [{"score": 3, "when": "now"}, {"score": None, "when": "2027-01-02"}]
    assert [(leaf.path, leaf.value, leaf.schema) for leaf in row.leaves("lines", value)] == [
        (("lines", 0, "score"), 3, SCORE),
        (("lines", 0, "when"), "now", {**STRING, "enum": ["now"]}),
        (("lines", 1, "when"), "2027-01-02", day),
    ]


@pytest.mark.parametrize(
    ("path", "exists"),
    [
        ("jobs", True),
        ("jobs.address.city", True),
        ("jobs.address.town", False),
        ("jobs.city", False),
        ("a.b", True),
        ("a", False),
        ("counts.anything", True),
        ("counts.anything.more", False),
        ("", False),
    ],
)
def test_dotted_paths_leave_out_list_indexes(path, exists):
    fields = {
        "jobs": list_of(record(address=record(city=STRING))),
        "a.b": STRING,
        "counts": {"additionalProperties": INTEGER},
    }
    assert compiled(record(**fields)).has_path(path) is exists
