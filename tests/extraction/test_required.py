import pytest

from glossline.engines.mock import MockEngine
from tests.support.extraction import (
    DATE,
    NUMBER,
    STRING,
    STRINGS,
    Script,
    extractor,
    parked,
    record_of,
    subject,
    values,
)

CATEGORY = {"enum": ["food", "tools"]}


def requiring(*names, options=(), **properties):
    return extractor({}, schema=record_of(**properties) | {"required": [*names]}, **dict(options))


def list_of(**properties):
    return {"type": "array", "items": record_of(**properties) | {"required": [*properties][:1]}}


def test_a_null_for_a_required_field_is_asked_again_and_then_fails():
    model = Script({"category": None, "note": None})
    park = parked(requiring("category", category=CATEGORY, note=STRING), subject("A saw"), model)
    assert [finding.field for finding in park.findings] == ["category"]
    assert [request.repair for request in model.requests] == [False, True]
    assert "category: is required" in model.requests[1].messages[-1].text


def test_the_second_answer_may_fill_it_and_an_optional_field_stays_null():
    model = Script({"category": None}, {"category": "tools"})
    row = requiring("category", category=CATEGORY, note=STRING).extract(subject("A saw"), model)
    assert values(row) == {"category": "tools", "note": None}


@pytest.mark.parametrize(
    ("schema", "answer", "stored"),
    [
        ({"type": ["string", "null"]}, None, None),
        ({"anyOf": [STRING, {"type": "null"}]}, None, None),
        ({**STRING, "nullable": True}, None, None),
        (STRINGS, [], []),
        (STRINGS, ["N/A"], []),
        (record_of(city=STRING), {"city": None}, {}),
    ],
)
def test_a_required_field_may_be_as_empty_as_its_schema_allows(schema, answer, stored):
    model = Script({"x": answer})
    assert values(requiring("x", x=schema).extract(subject("A saw"), model)) == {"x": stored}
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("schema", "answer", "place"),
    [
        (STRING, "N/A", "x"),
        (list_of(price=NUMBER) | {"minItems": 1}, None, "x"),
        (list_of(price=NUMBER) | {"minItems": 1}, [], "x"),
        (list_of(name=STRING, price=NUMBER), [{"name": "saw"}, {"price": 4}], "x[1].name"),
        (record_of(a=list_of(b=NUMBER, c=NUMBER)), {"a": [{"b": None, "c": 4}]}, "x.a[0].b"),
    ],
)
def test_required_holds_at_any_depth(schema, answer, place):
    park = parked(requiring("x", x=schema), subject("A saw for 4"), Script({"x": answer}))
    assert park.findings[0].message.startswith(f"{place}: is required")


@pytest.mark.parametrize(
    ("schema", "answer"),
    [(NUMBER, 950), (list_of(price=NUMBER, name=STRING), [{"price": 950, "name": "saw"}])],
)
def test_if_ungrounded_null_does_not_store_a_null_that_the_schema_refuses(schema, answer):
    extraction = requiring("x", x=schema, options={"if_ungrounded": None})
    park = parked(extraction, subject("A saw"), Script({"x": answer}))
    assert "is required" in park.findings[0].message


def test_if_ungrounded_of_the_type_covers_every_field_that_does_not_say_otherwise():
    options = {"if_ungrounded": None, "fields": {"b": {"if_ungrounded": "fail"}}}
    extraction = requiring(a=NUMBER, b=NUMBER, options=options)
    assert values(extraction.extract(subject("A saw"), Script({"a": 950}))) == {
        "a": None,
        "b": None,
    }
    assert parked(extraction, subject("A saw"), Script({"b": 950})).findings[0].field == "b"


def test_the_repair_names_every_field_that_would_do():
    either = [{"required": ["phone"]}, {"required": ["mail"]}]
    extraction = extractor({}, schema=record_of(phone=STRING, mail=STRING) | {"anyOf": either})
    model = Script({"phone": None}, {"mail": "ed@saws.test"})
    assert values(extraction.extract(subject("ed@saws.test"), model))["mail"] == "ed@saws.test"
    assert "give phone or mail" in model.last_message


def test_an_editors_null_is_refused_only_for_a_required_field():
    extraction = requiring("a", "b", a=STRING, b=STRING, c=STRING)
    assert [finding.field for finding in extraction.check("a", None, {"b": "x"})] == ["a"]
    assert extraction.check("c", None, {"a": None}) == extraction.check("a", "x", {}) == []


def test_the_mock_fills_required_fields_that_the_text_does_not_label():
    fields = {
        "category": CATEGORY,
        "name": STRING,
        "code": STRING | {"pattern": "^[A-Z]{2}-[0-9]+$", "maxLength": 9},
        "short": STRING | {"minLength": 3, "maxLength": 3},
        "site": STRING | {"format": "uri"},
        "tags": STRINGS | {"minItems": 3},
        "price": NUMBER,
        "day": DATE,
        "stars": {"type": "integer", "minimum": 1, "maximum": 5},
        "is_new": {"type": "boolean"},
        "parts": list_of(label=STRING) | {"minItems": 1},
    }
    text = "A fine saw, SW-12, at https://saws.test/12\nIt costs 40 until 2027-05-06."
    row = requiring(*fields, **fields).extract(subject(text), MockEngine().ask)
    assert None not in values(row).values()
