from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.text.search import search_terms
from glossline.text.syntax.tag_meanings import tag_meanings
from glossline_cli.review.differences import differences
from glossline_cli.review.hits import hits
from glossline_cli.review.wording import escaped, in_words, unescaped, without_options
from tests.support.nested import lexical, slate

RUNS = st.lists(st.sampled_from([*"&<>;/ a", "amp;", "lt;", "g1", "x2"]), max_size=8).map("".join)
LINES = st.text("ab \n語", max_size=20)


@given(RUNS, RUNS)
def test_rich_text_that_is_left_alone_is_sent_as_it_came(plain, bold):
    tagged = f"{escape(plain)}<g1>{escape(bold)}</g1>"

    assert escaped(unescaped(tagged)) == tagged


def test_tags_are_named_as_each_editor_names_its_marks():
    assert tag_meanings(slate()[0]["children"]) == {"g1": "bold", "g2": "link"}
    sentence = lexical()["root"]["children"][0]["children"]
    assert tag_meanings(sentence) == {"g1": "bold", "g2": "link", "x3": "hashtag"}
    assert tag_meanings("<g1>Not</g1> rich text") is None


def test_a_value_with_parts_reads_without_json():
    value = {"pets": False, "rooms": [{"size": 12}], "tags": []}

    assert in_words(value) == "pets: No\nrooms[0].size: 12\ntags: Empty"


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("write 2027-03-04, or use --date-order", "write 2027-03-04"),
        ("It has two sheets; use --sheet with one of A, B.", "It has two sheets."),
        ("Keep a--b, or drop it.", "Keep a--b, or drop it."),
    ],
)
def test_the_page_advises_no_option(message, shown):
    assert without_options(message) == shown


@given(LINES, LINES)
def test_only_equal_texts_have_no_difference_and_what_is_unmarked_is_in_both(old, new):
    found = differences(old, new)

    assert bool(found) == (old != new)
    for _, *sides in found:
        shared = [[text for text, differs in side if not differs] for side in sides]
        assert shared[0] == shared[1]


@pytest.mark.parametrize(
    ("search", "text", "found"),
    [
        ("strasse", "Maße: Straße, STRASSE", ["Straße", "STRASSE"]),
        ('"salt & pepper"', "ﬁne Salt &amp;\n pepper", ["Salt &amp;\n pepper"]),
        ("cafe", "İİ Cafe\u0301 noir", ["Cafe\u0301"]),
        ("tea", "Coffee", []),
    ],
)
def test_a_hit_is_placed_in_the_text_as_it_is_written(search, text, found):
    assert [text[start:end] for start, end in hits(text, search_terms(search))] == found
