"""A record's line in a list: some of its text, and how many of its cells are in each state."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glossline.contracts.record_replies import RecordView
from glossline.contracts.replies import TypeSummary
from glossline.extraction.document import MAX_HTML_CHARACTERS, readable
from glossline_cli.review.hits import hits
from glossline_cli.review.wording import as_text, in_words

_PREVIEW_CHARACTERS, _BEFORE_A_HIT = 200, 20


class Snippet(NamedTuple):
    text: str
    language: str | None


class ListLine(NamedTuple):
    record: RecordView
    excerpts: list[Snippet]
    corrected: int
    stale: int
    doubted: int


def list_line(record: RecordView, config: TypeSummary | None, words: Sequence[str]) -> ListLine:
    """A record's line in a list: an excerpt around each search word, or else its first text."""
    texts = list(_texts(record, config))
    excerpts = [excerpt for word in words if (excerpt := _around(word, texts))]
    if texts and not excerpts:
        excerpts = [_cut_at(0, texts[0])]
    filled = [cell.provenance for cell in record.cells() if cell.provenance]
    return ListLine(
        record,
        list(dict.fromkeys(excerpts)),
        corrected=sum(provenance.owner == "editor" for provenance in filled),
        stale=sum(provenance.stale for provenance in filled),
        doubted=sum(bool(provenance.doubts) for provenance in filled),
    )


def _around(word: str, texts: Sequence[Snippet]) -> Snippet | None:
    """An excerpt around the word's first hit in these texts, or None if it is in none."""
    for whole in texts:
        if found := hits(whole.text, [word]):
            first_start, _ = found[0]
            return _cut_at(max(first_start - _BEFORE_A_HIT, 0), whole)
    return None


def _cut_at(start: int, whole: Snippet) -> Snippet:
    text = whole.text[start : start + _PREVIEW_CHARACTERS]
    return Snippet(f"…{text}" if start else text, whole.language)


def _texts(record: RecordView, config: TypeSummary | None) -> Iterator[Snippet]:
    """A record's texts, best for a preview first: saved before filled, then the model's inputs."""
    main = [*config.translated, *config.sources, *record.leaves] if config else record.leaves
    cells = sorted(
        record.cells(), key=lambda cell: (cell.provenance is not None, cell.field not in main)
    )
    for cell in cells:
        value = cell.value
        if isinstance(value, dict) and record.base_language in value:  # It has no translation yet.
            value = value[record.base_language]
        if not value:
            continue
        is_translated = cell.language is not None or cell.field in record.leaves
        text = as_text(value) if is_translated else in_words(value)
        if config and config.formats.get(cell.field) == "html":
            text = readable(text[:MAX_HTML_CHARACTERS], "html")
        if text.strip():
            yield Snippet(text, cell.language)
