"""A form changes the parts that were typed in, and no others."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.contracts.replies import Outline
from glossline.extraction.schema import RowSchema
from glossline.extraction.schema.outlines import outline
from glossline_cli.review.forms import FormInput, FormPart, value_of

ROOM = {
    "name": {"type": "string"},
    "size": {"type": "number"},
    "floor": {"enum": ["wood", "tiles"]},
    "tags": {"type": "array", "items": {"type": "string"}},
    "more": {"type": "object", "additionalProperties": {"type": "number"}},
}
ROOMS = {"type": "array", "items": {"type": "object", "properties": ROOM}}
SCHEMA = RowSchema({"type": "object", "properties": {"rooms": ROOMS}})
OUTLINE = Outline(**outline(SCHEMA.root.properties["rooms"]))
WORDS = st.text(max_size=5)
MEMBERS = {
    "name": WORDS | st.none(),
    "size": st.integers() | st.sampled_from([80.125, None]),
    "floor": st.sampled_from(["wood", "dropped", None]),
    "tags": st.lists(WORDS, max_size=2) | st.none(),
    "more": st.dictionaries(WORDS, st.integers(), max_size=2) | st.none(),
}


def untouched(part):
    if part.kind == "list":
        return FormInput(stored=part.stored, items=[untouched(each) for each in part.parts])
    if part.kind == "object":
        members = {each.path[-1]: untouched(each) for each in part.parts}
        return FormInput(stored=part.stored, properties=members)
    return FormInput(stored=part.stored, typed=part.control.typed(part.value))


@given(st.none() | st.lists(st.fixed_dictionaries(MEMBERS, optional={"old": WORDS}), max_size=3))
def test_a_form_that_is_left_alone_gives_its_value_back(rooms):
    assert value_of(untouched(FormPart(("rooms",), OUTLINE, rooms)), OUTLINE) == rooms


def test_a_new_item_has_the_nulls_that_the_model_would_give_and_a_blank_one_is_dropped():
    rooms = FormPart(("rooms",), OUTLINE, None)
    typed, blank = untouched(rooms.new_item), untouched(rooms.new_item)
    typed.properties["size"].typed = ["1 200"]

    value = value_of(FormInput(items=[typed, blank]), OUTLINE)

    assert value == [{**dict.fromkeys(OUTLINE.items.always), "size": 1200}]
    assert SCHEMA.validate("rooms", value) == []


def test_what_cannot_be_read_is_named_by_its_place():
    entry = FormInput(items=[FormInput(properties={"size": FormInput(typed=["large"])})])

    with pytest.raises(ValueError, match=r"^\[0\]\.size: .*not a number"):
        value_of(entry, OUTLINE)
