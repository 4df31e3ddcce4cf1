import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.records.cells import ECHO_WINDOW, Cell, Owner, Task, Value
from glossline.records.saves.saving import Saved, classify


def announced(*values):
    cell = Cell(Task.EXTRACT)
    for version, value in enumerate(values, 1):
        cell = cell._replace(machine=Value(value, Owner.MODEL)).announced(version)
    return cell


@pytest.mark.parametrize(
    ("ours", "back"),
    [
        (40000, "40000.00"),
        (40000, 40000.0),
        (18.5, "18.500"),
        (0, "0.00"),
        (12345678901234567890123, "12345678901234567890123.000"),
        ("10115", 10115),
        (True, 1),
        (False, "f"),
        (["sql", "go"], ["go", "sql"]),
        (["sql", "go"], '["go", "sql"]'),
        ({"min": 1, "max": None}, {"min": "1.0"}),
        ({"min": 1}, {"min": 1, "max": None, "tags": []}),
        ([{"size": 2}, {"size": 1, "note": None}], [{"size": "1"}, {"size": "2.00"}]),
        ("2027-03-14", "2027-03-14 00:00:00"),
        ("2027-03-14", "2027-03-14T00:00:00.000Z"),
        ("2027-03-14T09:00:00+01:00", "2027-03-14T08:00:00Z"),
        ("09:00", "09:00:00"),
        ("Eins<br>zwei", "Eins<br/>zwei"),
        ("Eins<br>zwei", "Eins<BR />\nzwei"),
        ("Brot & Bäcker's", "Brot &amp; B&auml;cker&#39;s"),
        ("<a title='x' href=/a>Hier</a>", '<a href="/a" rel="noopener" title="x">Hier</a>'),
        ('<b style="color:red">Neu</b>', "<strong>Neu</strong>"),
        ("<ul><li>Eins<li>Zwei</ul>", "<ul>\n  <li>Eins</li>\n  <li>Zwei</li>\n</ul>"),
        ("Guten Tag", "<p>Guten Tag</p>"),
        ("a < b", "a &lt; b"),
        ("<!-- wp:paragraph -->\n<p>Eins</p>\n<!-- /wp:paragraph -->", "<p>Eins</p>"),
        ("<p>Eins</p><p>zwei</p>", "<div>\n  <p>Eins</p>\n  <p>zwei</p>\n</div>"),
        (["go", 'big, "fast" data'], r'{go,"big, \"fast\" data"}'),
        ([1, 2], "{2,1}"),
    ],
)
def test_a_value_that_a_database_or_a_sanitiser_respelt_is_an_echo(ours, back):
    assert classify(announced(ours), back)[0] is Saved.ECHO


@pytest.mark.parametrize(
    ("ours", "typed"),
    [
        (40000, 40000.5),
        (40000, "40.000"),
        ("3.1", "3.10"),
        ("1234", "01234"),
        ("python", "Python"),
        (["sql", "go"], ["sql"]),
        (["go"], ["go", "go"]),
        (["sql", "go"], "{sql}"),
        ("<!-- a -->Eins<!-- b -->", "<!-- a -->Zwei<!-- b -->"),
        ("Eins <!-- zwei", "Eins <!-- drei"),
        ({"min": 1}, {"min": 1, "max": 0}),
        ("2027-03-14", "2027-03-14T09:00:00"),
        ("Prix : 5 €", "Prix\u00a0: 5 €"),
        ("Eins zwei", "Eins\nzwei"),
        ("Eins zwei", "Eins<br>zwei"),
        ("<b>Neu</b>", "<i>Neu</i>"),
        ("<b>Neu</b> hier", "<b>Neu hier</b>"),
        ("<b>Neu</b> hier", "<b>Neu</b>hier"),
        ('<a href="/en">Hier</a>', '<a href="/de">Hier</a>'),
        ('<img src="a" alt="Brot">', '<img src="a" alt="Brötchen">'),
        ("<p>Eins</p><p>zwei</p>", "<p>Eins zwei</p>"),
        ('<Trans label="Brot"/>', '<Trans label="Brötchen"/>'),
    ],
)
def test_a_persons_small_edit_is_not_an_echo(ours, typed):
    assert classify(announced(ours), typed)[0] is Saved.NEW


@pytest.mark.parametrize("empty", [None, "", " \n", [], {}, {"min": None}, [""]])
def test_an_empty_value_asks_for_one(empty):
    assert classify(announced("ours"), empty) == (Saved.BLANK, None)


def test_a_value_from_before_the_last_echo_is_a_revert():
    cell = announced("first", "second", "third")
    cell = cell.echoed(classify(cell, "second")[1])
    rows = [classify(cell, value)[0] for value in ("first", "second", "third")]
    assert rows == [Saved.REVERT, Saved.UNCHANGED, Saved.ECHO]


def test_a_cell_remembers_a_bounded_number_of_values():
    cell = announced(*(f"value {n}" for n in range(ECHO_WINDOW + 1)))
    assert [classify(cell, f"value {n}")[0] for n in (0, 1)] == [Saved.NEW, Saved.ECHO]


_SCALARS = st.booleans() | st.integers() | st.decimals(-999, 999, places=2).map(float) | st.text()
_VALUES = st.recursive(
    _SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
)


def through_a_database(value, random):
    match value:
        case bool():
            return int(value)
        case int():
            return f"{value}.00"
        case float():
            return f"{value:.4f}"
        case list():
            return random.sample([through_a_database(v, random) for v in value], len(value))
        case dict():
            return {"added": None, **{k: through_a_database(v, random) for k, v in value.items()}}
    return value


@given(_VALUES, st.randoms(use_true_random=False))
def test_no_value_becomes_the_callers_by_a_trip_through_a_database(value, random):
    back = json.loads(json.dumps(through_a_database(value, random)))
    assert classify(announced(value, "a later value"), back)[0] in (Saved.ECHO, Saved.BLANK)
