"""A record arranged for reading: sources beside translations, and fields beside their evidence.

`config` is the type's summary from the API. It is None for a role that may not read it, and the
layout is then worked out from the record alone.
"""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from glossline.record_replies import Provenance, RecordView
from glossline.replies import TypeSummary
from glossline.text.languages import parse_language
from glossline.text.paths import path_of
from glossline.text.rich_text import as_text as tagged
from glossline_cli.review.evidence import Passage, anchor, passage


@dataclass(frozen=True)
class ShownCell:
    field: str
    language: str | None
    value: Any
    provenance: Provenance | None
    """None while nothing has filled it."""
    json_types: tuple[str, ...] = ("string",)
    """Empty when they are not known."""
    source: str = ""
    failed: bool = False

    @property
    def anchor(self) -> str:
        return anchor(self.field, self.language)

    @property
    def text(self) -> str:
        return "" if self.value is None else as_text(self.value)

    @property
    def takes_text(self) -> bool:
        return not self.json_types or "string" in self.json_types

    @property
    def is_json(self) -> bool:
        return not self.takes_text or not isinstance(self.value, str | None)

    @property
    def uses_crlf(self) -> bool:
        return "\r\n" in (self.text or self.source)


@dataclass(frozen=True)
class ShownTranslations:
    field: str
    source: str | None
    cells: list[ShownCell]


@dataclass(frozen=True)
class RecordLayout:
    translated: list[ShownTranslations]
    extracted: list[ShownCell]
    passages: list[Passage]
    others: dict[str, Any]

    @property
    def cells(self) -> list[ShownCell]:
        return [*(cell for field in self.translated for cell in field.cells), *self.extracted]

    def highlight_of(self, path: str) -> str | None:
        pieces = (piece for passage in self.passages for piece in passage.pieces)
        return next((piece.anchor for piece in pieces if path in piece.supports), None)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    line = json.dumps(value, ensure_ascii=False)
    return line if len(line) <= 60 else json.dumps(value, ensure_ascii=False, indent=2)


class ListLine(NamedTuple):
    """A record's line in a list, with how many of its cells are in each state."""

    record: RecordView
    text: str
    corrected: int
    stale: int
    doubted: int


def arrange(record: RecordView, config: TypeSummary | None) -> RecordLayout:
    names = dict.fromkeys([*(config.translated if config else ()), *record.by_name])
    translated = [
        _translated(record, config, n) for n in names if _is_translated(record, config, n)
    ]
    extracted = _extracted(record, config)
    placed = {field.field for field in translated} | {cell.field for cell in extracted}
    nested = {path_of(name)[0] for name in record.leaves}
    plain = {name: value for name, value in record.fields.items() if name not in placed}
    saved = {**{field.field: field.source for field in translated}, **plain}
    # A stale value's offsets point into a text that is gone.
    quotes = {
        path: quote
        for cell in extracted
        if cell.provenance and not cell.provenance.stale
        for path, quote in cell.provenance.quotes(cell.field).items()
    }
    guessed = [*(quote.field for quote in quotes.values()), *plain] if extracted else []
    sources = dict.fromkeys((config and config.sources) or guessed)
    passages = [
        passage(name, saved[name], _formats(config, name), quotes)
        for name in sources
        if saved.get(name) is not None
    ]
    others = {name: value for name, value in plain.items() if name not in {*sources, *nested}}
    return RecordLayout(translated, extracted, passages, others)


def list_line(record: RecordView, config: TypeSummary | None) -> ListLine:
    cells = list(record.cells())
    filled = [cell.provenance for cell in cells if cell.provenance]
    saved = {cell.field: cell.value for cell in cells if not cell.provenance}
    names = [*config.translated, *config.sources] if config else []
    texts = (
        _source(record, name) if _is_translated(record, config, name) else saved.get(name)
        for name in (*names, *record.by_name)
    )
    return ListLine(
        record,
        text=next((text for text in texts if isinstance(text, str) and text.strip()), ""),
        corrected=sum(provenance.owner == "editor" for provenance in filled),
        stale=sum(provenance.stale for provenance in filled),
        doubted=sum(bool(provenance.doubts) for provenance in filled),
    )


def _formats(config: TypeSummary | None, field: str) -> list[Any]:
    return [config.formats.get(field, "text")] if config else ["text", "html"]


def _is_translated(record: RecordView, config: TypeSummary | None, field: str) -> bool:
    value = record.by_name.get(field)
    if not isinstance(value, dict) or record.extraction(field):
        return False
    if record.translations(field) or field in record.leaves:
        return True
    return field in config.translated if config else list(value) == [record.base_language]


def _source(record: RecordView, field: str) -> Any:
    filled = record.translations(field)
    return next((text for tag, text in record.by_name[field].items() if tag not in filled), None)


def _translated(record: RecordView, config: TypeSummary | None, field: str) -> ShownTranslations:
    texts, filled = record.by_name[field], record.translations(field)
    nodes = source = _source(record, field)
    if isinstance(nodes, list):
        # An editor reads and corrects a rich-text sentence as tagged text.
        source = tagged(nodes)
        texts = {tag: text and tagged(text, nodes) for tag, text in texts.items()}
    failed = [f.language for f in record.failures if f.field == field and f.language]
    configured = config.languages if config else []
    wanted = configured if record.languages is None else record.languages
    # The record's own spelling of a language comes last, and so wins.
    tags = {parse_language(tag): tag for tag in (*wanted, *failed, *filled)}
    tags.pop(parse_language(record.base_language), None)
    translations = [
        ShownCell(
            field, tag, texts.get(tag), filled.get(tag), source=source or "", failed=tag in failed
        )
        for tag in tags.values()
    ]
    return ShownTranslations(field, source, translations)


def _extracted(record: RecordView, config: TypeSummary | None) -> list[ShownCell]:
    json_types = config.extracted if config else {}
    filled = filter(record.extraction, record.provenance)
    failed = [f.field for f in record.failures if f.task == "extract" and f.field]
    return [
        ShownCell(
            name,
            None,
            record.fields.get(name),
            record.extraction(name),
            tuple(json_types.get(name, ())),
            failed=name in failed,
        )
        for name in dict.fromkeys([*json_types, *filled, *failed])
    ]
