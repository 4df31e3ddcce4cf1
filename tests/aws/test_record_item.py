import json
from base64 import b64encode
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.aws.attributes import NotNative, from_attribute, to_attribute
from glossline.aws.record_item import from_record_item, to_record_item
from glossline.errors import NewerFormat
from glossline.records.stored import FORMAT
from glossline.records.view import view
from glossline.text.values import digest
from tests.support.histories import STEPS, play
from tests.support.releases import holds

FIXTURES = Path(__file__).parent.parent / "fixtures"
OLDER = {path.stem: json.loads(path.read_text("utf-8")) for path in FIXTURES.glob("format-*.json")}
FORMAT_1 = OLDER["format-1"]


@given(STEPS)
def test_any_record_reads_back_equal(steps):
    objects = []

    def stash(content):
        objects.append(content)
        return str(len(objects) - 1)

    for _, before, record in play(steps):
        if record is not before:
            item = to_record_item(record, stash)
            in_stream = json.loads(json.dumps(item, default=lambda data: b64encode(data).decode()))
            for form in (item, in_stream):
                assert from_record_item(form, lambda name: json.loads(objects[int(name)])) == record


def test_a_short_value_is_native_and_a_long_one_is_compressed():
    fields = {"title": "Baker", "description": "Knead the dough, and let it rest. " * 300}
    [(_, _, record)] = play([("save", fields, False)])
    item = to_record_item(record, pytest.fail)
    assert item["fields"] == {"M": {"title": {"M": {"en": {"S": "Baker"}}}}}
    assert len(item["state"]["B"]) < 600


@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats(allow_nan=False, allow_infinity=False)
        | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=6,
    )
)
def test_a_native_attribute_reads_back_equal(value):
    try:
        attribute = to_attribute(value)
    except NotNative:
        return
    assert digest(from_attribute(attribute)) == digest(value)


@pytest.mark.parametrize(
    ("stored", "objects"),
    [
        pytest.param(stored, older["objects"], id=f"{name} {stored['item']['id']['S']}")
        for name, older in sorted(OLDER.items())
        for stored in older["records"]
    ],
)
def test_an_item_of_an_older_format_opens_whole(stored, objects):
    record = from_record_item(stored["item"], objects.__getitem__)
    assert (
        record.deleted
        if stored["view"] is None
        else holds(json.loads(json.dumps(view(record))), stored["view"])
    )


def test_a_save_repeated_on_an_item_of_format_1_costs_nothing(stack):
    """Input hashes are part of the format: new ones would have everything paid for again."""
    stored = FORMAT_1["records"][0]
    table = stack.local.template.name("RecordsTable")
    stack.local.emulator.client("dynamodb").put_item(TableName=table, Item=stored["item"])
    assert stack.save(stored["save"])["version"] == stored["view"]["version"]


def test_an_item_of_a_later_format_is_never_misread():
    item = {**FORMAT_1["records"][0]["item"], "format": {"N": str(FORMAT + 1)}}
    with pytest.raises(NewerFormat, match=f"format {FORMAT + 1}"):
        from_record_item(item, pytest.fail)
