from hypothesis import given
from hypothesis import strategies as st

from glossline.contracts.record_replies import Evidence
from glossline_cli.review.evidence import passage


@given(st.text(min_size=1, max_size=30), st.data())
def test_overlapping_quotes_are_each_marked_whole_and_the_text_is_kept(text, data):
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    quotes = {
        f"field{number}": Evidence(field="body", start=start, end=end, quote=text[start:end])
        for number, (start, end) in enumerate(data.draw(st.lists(offsets, max_size=4)))
    }

    pieces = passage("body", text, ["text"], quotes).pieces

    assert "".join(piece.text for piece in pieces) == text
    for name, quote in quotes.items():
        assert "".join(piece.text for piece in pieces if name in piece.supports) == quote.quote


def test_a_quote_from_another_field_is_not_marked():
    quotes = {"level": Evidence(field="title", start=0, end=6, quote="Senior")}

    assert [piece.supports for piece in passage("body", "Senior", ["text"], quotes).pieces] == [[]]
