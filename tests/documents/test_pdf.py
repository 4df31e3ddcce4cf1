import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageOps

from glossline.documents.lines import PrintedWord, in_reading_order
from glossline.documents.opening import OpenFile
from glossline.documents.reading import Box, Reading
from glossline.extraction.grounding.indexes.tables import Tables
from tests.support.documents import Sheet, column_at, pdf_of, scan_of, text_at

PROSE = [f"line {n} of the running text fills its column well" for n in "abcdefgh"]
OTHER_PROSE = [line.replace("running", "opposite") for line in PROSE]
ROWS = [
    ["Item", "Debit", "Credit", "Balance"],
    ["Rent", "500.00", "", "100.00"],
    ["Salary", "", "900.00", "1000.00"],
    ["Food", "40.00", "", "960.00"],
]


def read(*sheets):
    return OpenFile(pdf_of(*sheets)).read()


def lines_of(*sheets):
    return [line for line in read(*sheets).text.splitlines() if line]


def box_of(reading, words):
    start = reading.text.index(words)
    return reading.locate(start, start + len(words)).box


def cells_of(rows):
    return [
        text_at(50 + 120 * column, 100 + 14 * number, cell)
        for number, row in enumerate(rows)
        for column, cell in enumerate(row)
        if cell
    ]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=False))
def test_columns_of_prose_are_read_whole_in_whatever_order_they_are_drawn(random):
    drawn = [
        text_at(x, 100 + 14 * number, line)
        for x, lines in ((50, PROSE), (310, OTHER_PROSE))
        for number, line in enumerate(lines)
    ]
    drawn.append(text_at(200, 70, "A title that stands over both of the columns"))
    random.shuffle(drawn)
    assert lines_of("".join(drawn))[1:] == PROSE + OTHER_PROSE


def test_three_columns_are_read_one_after_another():
    columns = [[f"{name} column has line {n} somewhere in it" for n in "abcdef"] for name in "XYZ"]
    page = "".join(column_at(30 + 190 * n, 100, lines) for n, lines in enumerate(columns))
    assert lines_of(page) == [line for lines in columns for line in lines]


@pytest.mark.parametrize("step", [14, 19])
def test_a_sidebar_is_not_mixed_into_the_text_beside_it(step):
    sidebar = ["Skills", "Python", "Welding", "", "Languages", "German", "French"]
    page = column_at(40, 100, sidebar, step=step) + column_at(220, 100, PROSE)
    assert lines_of(page) == [*filter(None, sidebar), *PROSE]


@pytest.mark.parametrize("offset", [0, -2, 3, -4])
def test_labels_stand_beside_values_that_are_drawn_after_all_of_them(offset):
    labels = column_at(50, 100, ["Name", "Fax", "City", "Total", "Due"], step=24)
    values = column_at(200, 100 + offset, ["Acme", "", "Ulm", "12.50", "May"], step=24)
    expected = ["Name | Acme", "Fax", "City | Ulm", "Total | 12.50", "Due | May"]
    assert lines_of(labels + values) == expected


def test_long_labels_stay_beside_long_values():
    labels = [f"Name of the responsible person number {n}:" for n in range(6)]
    values = [f"Department of applied studies, building {n}" for n in range(6)]
    expected = [f"{label} | {value}" for label, value in zip(labels, values, strict=True)]
    assert lines_of(column_at(40, 100, labels) + column_at(320, 100, values)) == expected


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.permutations(cells_of(ROWS)))
def test_a_table_keeps_its_empty_cells_in_whatever_order_it_is_drawn(cells):
    text = read("".join(cells)).text
    assert text.splitlines() == [" | ".join(row) for row in ROWS]
    assert Tables(text).heading_above(text.index("900.00")) == "Credit"


def test_justified_lines_are_no_table():
    page = "".join(text_at(50, 100 + 14 * n, "ab ab ab ab") for n in range(2))
    assert lines_of("14 Tw " + page) == ["ab ab ab ab"] * 2


@pytest.mark.parametrize("height_of_figures", [114, 121])
def test_a_wrapped_cell_stays_in_its_row(height_of_figures):
    page = "".join(cells_of([["Item", "Count", "Price"]]))
    page += column_at(50, 114, ["Oak table with", "four legs"])
    page += text_at(170, height_of_figures, "2") + text_at(290, height_of_figures, "80.00")
    assert lines_of(page) == ["Item | Count | Price", "Oak table with four legs | 2 | 80.00"]


def test_a_forms_fields_stand_beside_their_labels():
    widget = "/Subtype/Widget/Rect[200 {0} 400 {1}]"
    ticks = "/FT/Btn/AP<</N<</Yes 3 0 R/Off 3 0 R>>>>"
    fields = [
        widget.format(696, 712) + "/FT/Tx/T(name)/V(Müller GmbH)",
        widget.format(666, 682) + f"{ticks}/T(paid)/V/Yes/AS/Yes",
        widget.format(636, 652) + f"{ticks}/T(urgent)/V/Off/AS/Off",
        widget.format(606, 622) + "/FT/Tx/T(secret)/V(unseen)/F 2",
        "/Subtype/FreeText/Rect[200 576 400 592]/Contents(By post)",
    ]
    labels = column_at(50, 100, ["Name", "Paid", "Urgent", "Code", "Note"], step=30)
    sheet = Sheet(labels, annotations=fields)
    expected = ["Name | Müller GmbH", "Paid | [x]", "Urgent | [ ]", "Code", "Note | By post"]
    assert lines_of(sheet) == expected
    assert box_of(read(sheet), "Müller") == pytest.approx((1 / 3, 0.11, 2 / 3, 0.13), abs=0.001)


@pytest.mark.parametrize("crop", ["", "/CropBox[100 150 550 700]"])
@pytest.mark.parametrize("turned", [0, 90, 180, 270])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_box_lies_around_the_print_in_the_picture(rotation, turned, crop):
    words = text_at(280, 330, "Total due 12.50", size=14, turned=turned)
    file = OpenFile(pdf_of(Sheet(words, f"/Rotate {rotation}{crop}")))
    reading, picture = file.read(), file.draw(1)
    ink = ImageOps.invert(picture.convert("L")).getbbox()
    shares = [edge / side for edge, side in zip(ink, picture.size * 2, strict=True)]
    assert reading.text == "Total due 12.50"
    assert reading.pages[0].size == picture.size
    assert box_of(reading, reading.text) == pytest.approx(shares, abs=0.012)


def test_lines_on_a_page_that_lies_on_its_side_keep_their_order():
    page = text_at(100, 700, "first", turned=90) + text_at(114, 700, "second", turned=90)
    assert lines_of(Sheet(page, "/Rotate 90")) == ["first", "second"]


def test_what_is_cropped_away_is_not_read():
    page = text_at(50, 40, "cut") + text_at(200, 300, "kept")
    assert lines_of(Sheet(page, "/CropBox[100 150 550 700]")) == ["kept"]


def test_a_note_up_the_margin_comes_after_the_text():
    page = text_at(20, 160, "Copy 2", turned=90) + column_at(50, 100, PROSE)
    assert lines_of(page) == [*PROSE, "Copy 2"]


def test_hebrew_runs_from_the_right_and_a_name_in_it_from_the_left():
    from_left = ["היום", "New", "York", "אל", "טיסה"]
    boxes = [Box(10 * n, 0, 10 * n + 8, 10) for n in range(5)]
    words = [PrintedWord(text, box, box) for text, box in zip(from_left, boxes, strict=True)]
    assert [word.text for word in in_reading_order(words)] == ["טיסה", "אל", "New", "York", "היום"]


RULED = "".join(f"50 {y} 500 20 re S\n" for y in range(100, 700, 20))


@pytest.mark.parametrize(
    ("sheet", "needs_picture"),
    [
        pytest.param(Sheet(), False, id="blank"),
        pytest.param(Sheet(text_at(50, 100, "Total 5")), False, id="a few words"),
        pytest.param(Sheet(RULED + text_at(60, 115, "Total 5 EUR")), False, id="a ruled form"),
        pytest.param(Sheet(scan=scan_of()), True, id="a scan"),
        pytest.param(
            Sheet(text_at(50, 780, "Filed 5 May, page 1"), scan=scan_of()), True, id="stamp"
        ),
        pytest.param(Sheet(column_at(50, 100, PROSE, font="F2")), True, id="a font with no map"),
        pytest.param(
            Sheet(column_at(50, 100, PROSE * 5) + text_at(50, 700, "Total 12.50", font="F2")),
            True,
            id="only the total in a font with no map",
        ),
        pytest.param(
            Sheet(column_at(50, 100, PROSE) + column_at(30, 100, "*" * 8, font="F2")),
            False,
            id="bullets with no map",
        ),
        pytest.param(
            Sheet(column_at(50, 100, PROSE, invisible=True), scan=scan_of(PROSE)),
            True,
            id="a scan with text from OCR",
        ),
    ],
)
def test_a_model_sees_only_a_page_whose_text_is_missing_or_damaged(sheet, needs_picture):
    assert read(sheet).pages[0].needs_picture is needs_picture


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 40)), min_size=1, unique=True))
def test_each_word_is_read_once_and_leads_back_to_its_place(places):
    words = {f"w{n}w": (30 + 70 * x, 50 + 9 * y) for n, (x, y) in enumerate(places)}
    page = "".join(text_at(x, y, word, size=8) for word, (x, y) in words.items())
    reading = Reading.from_bytes(OpenFile(pdf_of(page)).read().to_bytes())
    assert sorted(reading.text.replace("|", " ").split()) == sorted(words)
    for word, (x, y) in words.items():
        box = box_of(reading, word)
        assert box.left == pytest.approx(x / 600, abs=0.002)
        assert box.top < y / 800 < box.bottom


def test_two_cells_that_both_wrap_are_each_read_whole():
    job = ["Senior engineer at Acme, where she led the", "team that built the payment system"]
    page = column_at(50, 100, ["2019 - 2023", "Berlin"]) + column_at(170, 100, job)
    assert lines_of(page) == [f"2019 - 2023 Berlin | {' '.join(job)}"]


@pytest.mark.parametrize(
    ("left", "step"), [(["12.50", "8.00"], 14), (["Sold:", "Kept:"], 14), (["Sold", "Kept"], 28)]
)
def test_rows_that_are_drawn_column_by_column_are_not_taken_for_wrapped_cells(left, step):
    right = ["Oak table with four legs", "matching chair"]
    page = column_at(50, 100, left, step=step) + column_at(170, 100, right, step=step)
    assert lines_of(page) == [" | ".join(row) for row in zip(left, right, strict=True)]


def test_a_wrapped_first_column_is_not_cut_off_from_its_figures():
    page = ""
    for top, wood, price in ((100, "Oak", "80.00"), (150, "Elm", "95.00")):
        page += column_at(50, top + 7, [f"{wood} table with", "four legs"])
        page += column_at(170, top, ["Dried in a kiln,", "cut to length", "and sanded"])
        page += text_at(290, top + 14, price)
    assert lines_of(page) == [
        f"{wood} table with four legs | Dried in a kiln, cut to length and sanded | {price}"
        for wood, price in (("Oak", "80.00"), ("Elm", "95.00"))
    ]


def test_a_wide_space_within_a_cell_does_not_shift_the_figures_after_it():
    header = ["Kind of tax levied", "Goods", "Fees", "Base", "Tax"]
    drawn = cells_of([header, ["VAT", "", "", "275.00", "19.25"]])
    drawn.insert(6, text_at(77, 114, "(S)"))
    assert lines_of("".join(drawn))[1] == "VAT (S) |  |  | 275.00 | 19.25"


@pytest.mark.parametrize(
    ("before", "raised", "expected"),
    [
        ("10", "6", "10^6"),
        ("10", "-12", "10^-12"),
        ("49", "99", "49^99"),
        ("21", "st", "21st"),
        ("cm", "2", "cm2"),
    ],
)
def test_a_raised_figure_is_no_digit_of_the_number_before_it(before, raised, expected):
    page = f"BT /F1 10 Tf 50 700 Td ({before}) Tj /F1 7 Tf 4 Ts ({raised}) Tj ET"
    assert lines_of(page) == [expected]


def test_wrapped_cells_stay_apart_across_a_narrow_gutter():
    page = column_at(50, 100, ["Oak table with", "four legs"]) + text_at(119, 100, "Brown")
    page += text_at(290, 100, "80.00")
    assert lines_of(page) == ["Oak table with four legs | Brown | 80.00"]
