"""The items of a list against the rows and columns of a table."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.extraction.document import readable
from tests.extraction.grounding.insisting import DOUBTED, REFUSED, STORED, fate
from tests.support.extraction import NUMBER, STRING, record_of

TOOLS = {"type": "array", "items": record_of(name=STRING, price=NUMBER)}
ROWS = [("Tool", "Price", "Weight"), ("Hammer", "12.50", "0.8"), ("Saw", "31.00", "0.6")]


def html(rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return readable(f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>", "html")


def markdown(rows):
    ruled = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in ruled)


FORMS = {
    "markdown": markdown,
    "html": html,
    "csv": lambda rows: "\n".join(map(",".join, rows)),
    "csv with spaces": lambda rows: "\n".join(map(", ".join, rows)),
    "tabs": lambda rows: "\n".join(map("\t".join, rows)),
    "wide pipes": lambda rows: "\n".join(f"｜{'｜'.join(row)}｜" for row in rows),
    "wide spaces": lambda rows: "\n".join(map("\u3000".join, rows)),
    "aligned": lambda rows: "\n".join("".join(cell.ljust(12) for cell in row) for row in rows),
}


def tools(*pairs):
    return [{"name": name, "price": price} for name, price in pairs]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (tools(("Hammer", 12.5), ("Saw", 31)), STORED),
        (tools(("Saw", 31), ("Hammer", 12.5)), STORED),
        (tools(("Hammer", 31), ("Saw", 12.5)), REFUSED),
        (tools(("Saw", 12.5)), REFUSED),
        (tools(*[("Saw", 31)] * 6), REFUSED),
        # Only the field's name says that these are wrong.
        (tools(("Hammer", 12.5), ("Saw", 0.6)), DOUBTED),
        (tools(("Hammer", 0.8), ("Saw", 0.6)), DOUBTED),
    ],
)
def test_an_item_comes_from_one_row_and_a_value_from_its_column(form, said, expected):
    assert fate(TOOLS, FORMS[form](ROWS), said) == expected


@pytest.mark.parametrize(
    "text",
    [
        "品名\u3000\u3000単価\n金づち\u30001,250円\nのこぎり\u3000 3,100円",
        "品名,単価\n金づち\u3000大,1250\nのこぎり\u3000小,3100",
    ],
)
def test_wide_spaces_part_cells_unless_commas_do(text):
    right = tools(("金づち", 1250), ("のこぎり", 3100))
    swapped = tools(("金づち", 3100), ("のこぎり", 1250))
    assert fate(TOOLS, text, right, language="ja") == STORED
    assert fate(TOOLS, text, swapped, language="ja") == REFUSED


@pytest.mark.parametrize("gap", ["\u3000", "\t"])
def test_labelled_lines_are_not_the_rows_of_items(gap):
    text = "品名 金づち\n価格 1250円\n品名 のこぎり\n価格 3100円".replace(" ", gap)
    assert fate(TOOLS, text, tools(("金づち", 1250), ("のこぎり", 3100)), language="ja") == STORED


@pytest.mark.parametrize("form", ["markdown", "html", "csv", "tabs"])
def test_empty_outer_cells_do_not_end_a_table(form):
    rows = [("No", "Tool", "Price", "Note"), ("", "Hammer", "12.50", ""), ("2", "Saw", "31.00", "")]
    assert fate(TOOLS, FORMS[form](rows), tools(("Hammer", 12.5), ("Saw", 31))) == STORED
    assert fate(TOOLS, FORMS[form](rows), tools(("Hammer", 31), ("Saw", 12.5))) == REFUSED


def test_a_row_under_a_merged_cell_is_not_taken_for_another():
    text = "Year | Film | Kind\n1972 | Square | short\n1975 | Soup | long\nLocomotive | short"
    films = {"type": "array", "items": record_of(kind=STRING, film=STRING, year=NUMBER)}
    assert fate(films, text, [{"kind": "short", "film": "Locomotive", "year": 1975}]) == STORED


@pytest.mark.parametrize("below", ["| | b", "b | c"])
def test_a_cell_that_may_count_for_two_rows_does_not_prove_a_repeat(below):
    text = f"Tool | Price | Note\nAxe | 9.00 | a\n{below}"
    assert fate(TOOLS, text, tools(("Axe", 9), ("Axe", 9))) == DOUBTED


def test_a_csv_header_may_have_digits():
    text = "Tool,Stock 2027,Price\nAxe,3,250\nAwl,4,125"
    assert fate(TOOLS, text, tools(("Axe", 250), ("Awl", 125))) == STORED


def test_a_table_needs_no_header():
    text = "Hammer | 12.50\nSaw | 31.00"
    assert fate(TOOLS, text, tools(("Hammer", 31), ("Saw", 12.5))) == REFUSED


def test_without_a_header_of_its_name_a_column_needs_witnesses():
    rows = [
        ("Товар", "Цена", "Вес"),
        *((f"Tool {c}", f"{n}.5", f"0.{n}") for n, c in enumerate("ABCDE", 1)),
    ]
    said = tools(*((f"Tool {c}", n + 0.5) for n, c in enumerate("ABCD", 1)), ("Tool E", 0.5))
    assert fate(TOOLS, markdown(rows), said) == REFUSED
    assert fate(TOOLS, markdown([rows[0], *rows[4:]]), said[3:]) == DOUBTED


@pytest.mark.parametrize(
    ("text", "said"),
    [
        # The columns are the items.
        ("Tool | Hammer | Saw\nPrice | 12.50 | 31.00", tools(("Hammer", 12.5), ("Saw", 31))),
        # The text around the table has the value too.
        (f"{markdown(ROWS)}\nThis week the Saw is 12.50.", tools(("Saw", 12.5))),
        # An empty cell or a ditto mark repeats the one above.
        ("Tool | Price | Note\nAxe | 9.00 | a\nAwl | | b", tools(("Axe", 9), ("Awl", 9))),
        ("Tool | Price\nAxe | 9.00\nAwl | do.", tools(("Axe", 9), ("Awl", 9))),
        # Each amount is in one of two columns.
        ("Tool | In | Out | No\nAxe | 9.00 | | a\nAwl | | 4.00 | b", tools(("Axe", 9), ("Awl", 4))),
        # A row gives an item for each column.
        ("Tool | Small | Large\nAxe | 9.00 | 14.00", tools(("Axe", 9), ("Axe", 14))),
        # Aligned text, in which each row lacks another cell.
        ("Axe     9.00  2.00\nAwl  1  4.00", tools(("Axe", 9), ("Awl", 4))),
        # Two equal rows are two items.
        ("Tool | Price\nAxe | 9.00\nAxe | 9.00", tools(("Axe", 9), ("Axe", 9))),
    ],
)
def test_what_the_table_does_not_disprove_is_stored(text, said):
    assert fate(TOOLS, text, said) == STORED


def test_a_column_with_gaps_may_stand_in_for_the_usual_one():
    text = markdown([("Tool", "Price", "Sale"), ("Axe", "9.00", ""), ("Awl", "4.00", "3.00")])
    assert fate(TOOLS, text, tools(("Axe", 9), ("Awl", 3))) == DOUBTED


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from(["Axe", "Awl", "Saw"]), *[st.integers(1, 4)] * 2),
        min_size=1,
        max_size=6,
    ),
    st.sampled_from(sorted(FORMS)),
    st.randoms(use_true_random=False),
)
def test_a_tables_own_rows_pass_in_any_order_however_its_cells_repeat(rows, form, rng):
    text = FORMS[form]([("Tool", "Stock", "Price"), *([str(cell) for cell in row] for row in rows)])
    said = tools(*((name, price) for name, _, price in rng.sample(rows, len(rows))))
    assert fate(TOOLS, text, said) == STORED


@pytest.mark.parametrize("name", ["price", "cena"])
def test_only_the_other_items_prove_a_column_whatever_the_field_is_called(name):
    rows = [(tool, f"{10 + n}", f"{20 + n}") for n, tool in enumerate("ABCDE")]
    text = markdown([("Tool", "Price", "Sale"), *rows])
    schema = {"type": "array", "items": record_of(tool=STRING, **{name: NUMBER})}
    said = [{"tool": tool, name: int(price)} for tool, price, _ in rows]
    said[0][name] = 20
    assert fate(schema, text, said[:3]) == DOUBTED
    assert fate(schema, text, said) == REFUSED
