"""Cells arranged for reading: translations beside their source, fields beside their evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from glossline.contracts.record_replies import Evidence, RecordView
from glossline.contracts.replies import Outline, TypeSummary
from glossline.contracts.review_replies import ReviewCell
from glossline.text.lookups import grouped
from glossline.text.paths import path_of
from glossline.text.values import digest
from glossline_cli.review import paragraphs, wording
from glossline_cli.review.evidence import FilePage, Passage, file_pages, passage
from glossline_cli.review.forms import FormPart
from glossline_cli.review.site import site

_OPENING_PARAGRAPHS, _SUSPECT_PARAGRAPHS = 2, 5


@dataclass(frozen=True)
class CellRow:
    """One cell as the page shows it, in the queue or on its record's page."""

    type: str
    cell: ReviewCell
    in_queue: bool

    @property
    def key(self) -> dict[str, Any]:
        """What the page's script posts back with a change: which cell it is, and what was shown."""
        named = self.cell.model_dump(include={"id", "field", "language", "shown", "state"})
        if self.cell.outline:
            named["outline"] = self.cell.outline.as_json()
        return {"type": self.type, "in_queue": self.in_queue, "is_rich": self.is_rich, **named}

    @property
    def fingerprint(self) -> str:
        """Changes whenever the row would be drawn differently."""
        return digest(self.cell.model_dump(exclude={"version"}))

    @property
    def is_editable(self) -> bool:
        return site().may_edit(self.type, self.cell.service, self.cell.language)

    @property
    def is_correction(self) -> bool:
        return self.cell.provenance is not None and self.cell.provenance.owner == "editor"

    @property
    def is_rich(self) -> bool:
        return self.cell.tags is not None

    @property
    def uses_crlf(self) -> bool:
        """Whether lines end in CRLF. A browser sends line feeds, and the script turns them back."""
        return "\r\n" in (self.text(self.cell.value) or self.source)

    @property
    def anchor(self) -> str:
        return anchor(*self._subject, self.cell.language)

    @property
    def source_anchor(self) -> str:
        """Of the source that a translation shares with its other languages."""
        return anchor(*self._subject)

    @property
    def _subject(self) -> tuple[str, str]:
        """The record and the field. A list's item is named by its id, which stays when it moves."""
        return self.cell.id, self.cell.shown.item or self.cell.field

    def text(self, value: Any) -> str:
        """One of this cell's texts, as it is shown and typed."""
        if self.is_rich and isinstance(value, str):
            return wording.unescaped(value)
        return wording.as_text(value)

    @cached_property
    def source(self) -> str:
        """The text that a translation was made from."""
        return self.text(next(iter(self.cell.sources.values()), None))

    @property
    def is_long(self) -> bool:
        return self.cell.language is not None and paragraphs.is_long(self.source)

    @property
    def shows_source(self) -> bool:
        return self.is_long or (self.in_queue and self.cell.language is not None)

    @cached_property
    def draft(self) -> Any:
        """For an empty cell, the model's refused answer, if it covers the whole source."""
        cell = self.cell
        if cell.value is not None:
            return None
        if not cell.language:
            return cell.candidate
        text = cell.draft.text if cell.draft else cell.candidate
        return text if paragraphs.is_whole(self.text(text), self.source) else None

    @property
    def shown(self) -> Any:
        return self.cell.value if self.draft is None else self.draft

    @cached_property
    def pairs(self) -> list[paragraphs.Pair]:
        pairs = paragraphs.pairs(self.source, self.text(self.shown))
        # A draft has its source where the model gave nothing, and that is no translation.
        for index in self._unfinished:
            if pairs[index].text == pairs[index].source:
                pairs[index] = pairs[index]._replace(text="")
        return pairs

    @cached_property
    def _unfinished(self) -> list[int]:
        """The indexes of the paragraphs that a failed translation never reached."""
        if self.draft is None or not (self.cell.draft and self.is_long):
            return []
        return paragraphs.holding(self.source, map(self.text, self.cell.draft.open_segments))

    @cached_property
    def suspects(self) -> list[int]:
        """The indexes of the paragraphs that an editor should look at first."""
        if not (self.is_long and self.shown):
            return []
        if self._unfinished:
            return self._unfinished
        messages = [reason.message for reason in self.cell.reasons]
        return paragraphs.suspects(self.pairs, messages) if messages else []

    @property
    def excerpt(self) -> Sequence[int]:
        """The paragraphs that show while a long text is collapsed."""
        return self.suspects[:_SUSPECT_PARAGRAPHS] or range(_OPENING_PARAGRAPHS)

    def offer(self, value: Any) -> list[str]:
        """An earlier text, cut to fill this row's boxes."""
        return [pair.text for pair in paragraphs.pairs(self.source, self.text(value))]

    @cached_property
    def form(self) -> FormPart:
        """The form in which an extracted value is edited."""
        outline = self.cell.outline or outline_of(self.type, self.cell.field)
        return FormPart((self.cell.field,), outline, self.shown)

    @property
    def quotes(self) -> dict[str, Evidence]:
        return self.cell.provenance.quotes(self.cell.field) if self.cell.provenance else {}


class ExtractedRecord(NamedTuple):
    """One record's extracted values, with the texts and files that they were read from."""

    rows: list[CellRow]
    passages: list[Passage]
    file_pages: list[FilePage]


def anchor(*place: Any) -> str:
    """An element's id. Names may hold any character, so they are not used as they are."""
    return f"at-{digest(list(place))}"


def outline_of(type_name: str, field: str) -> Outline:
    config = site().types.get(type_name)
    return config.outlines.get(field, Outline()) if config else Outline()


def rows_of(record: RecordView, cells: Iterable[ReviewCell]) -> list[CellRow]:
    """A record's rows in the configuration's order, so that clearing a doubt moves no row."""
    config = site().types.get(record.type)
    known = [*config.translated, *config.extracted, *config.languages] if config else []
    place = {name: index for index, name in enumerate(dict.fromkeys([*known, *record.by_name]))}

    def order(cell: ReviewCell) -> tuple[int, int, str]:
        language = cell.language or ""
        return place.get(cell.field, len(place)), place.get(language, len(place)), language

    return [CellRow(record.type, cell, in_queue=False) for cell in sorted(cells, key=order)]


def translations(rows: Iterable[CellRow]) -> list[list[CellRow]]:
    """One record's translations, by field."""
    return list(grouped((row.cell.field, row) for row in rows if row.cell.language).values())


def extractions(rows: Iterable[CellRow]) -> list[ExtractedRecord]:
    extracted = (row for row in rows if not row.cell.language)
    return [_extraction(list(group)) for _, group in groupby(extracted, lambda row: row.cell.id)]


def other_fields(record: RecordView, rows: Iterable[CellRow]) -> dict[str, Any]:
    """What was saved with the record and is neither a source nor filled in."""
    in_rows = {name for row in rows for name in (row.cell.field, *row.cell.sources)}
    in_rows.update(str(path_of(name)[0]) for name in record.leaves)
    return {name: value for name, value in record.fields.items() if name not in in_rows}


def _extraction(rows: list[CellRow]) -> ExtractedRecord:
    """One record's extracted rows, with the source passages and file pages that they quote."""
    config = site().types.get(rows[0].type)
    # A stale value's offsets point into a text that is gone.
    provenances = {
        row.cell.field: row.cell.provenance
        for row in rows
        if row.cell.provenance and not row.cell.provenance.stale
    }
    quotes: dict[str, Evidence] = {}
    for name, provenance in provenances.items():
        quotes |= provenance.quotes(name)
    passages, pages = [], []
    for name, value in rows[0].cell.sources.items():
        formats = _formats(config, name)
        if "file" in formats:
            pages += file_pages(name, value, provenances)
        elif value is not None:
            passages.append(passage(name, value, formats, quotes))
    return ExtractedRecord(rows, passages, pages)


def _formats(config: TypeSummary | None, field: str) -> list[Any]:
    """The formats that a source may have. Without the configuration, both are tried."""
    return [config.formats.get(field, "text")] if config else ["text", "html"]
