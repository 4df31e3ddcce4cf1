"""A record arranged for reading: sources beside translations, and fields beside their evidence.

`kind` is the type's summary from the API. It is empty for a role that may not read it, and the
record alone must then do.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glossline.text.languages import parse_language
from glossline_cli.review.evidence import Passage, anchor, passage
from glossline_cli.terminal.tables import cells

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Cell:
    field: str
    language: str | None
    value: Any
    about: Json
    """Its provenance. Empty while nothing has filled it."""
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
class Translated:
    field: str
    source: str | None
    cells: list[Cell]


@dataclass(frozen=True)
class Layout:
    translated: list[Translated]
    extracted: list[Cell]
    passages: list[Passage]
    others: dict[str, Any]

    @property
    def cells(self) -> list[Cell]:
        return [*(cell for field in self.translated for cell in field.cells), *self.extracted]

    def highlight_of(self, field: str) -> str | None:
        pieces = (piece for passage in self.passages for piece in passage.pieces)
        return next((piece.anchor for piece in pieces if field in piece.supports), None)


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    line = json.dumps(value, ensure_ascii=False)
    return line if len(line) <= 60 else json.dumps(value, ensure_ascii=False, indent=2)


def arrange(record: Json, kind: Json) -> Layout:
    names = dict.fromkeys([*kind.get("translated", ()), *record["fields"]])
    translated = [_translated(record, kind, n) for n in names if _is_translated(record, kind, n)]
    extracted = _extracted(record, kind)
    placed = {field.field for field in translated} | {cell.field for cell in extracted}
    plain = {name: value for name, value in record["fields"].items() if name not in placed}
    saved = {**{field.field: field.source for field in translated}, **plain}
    # A stale value's offsets count into a text that is gone.
    quotes = {
        cell.field: cell.about["evidence"]
        for cell in extracted
        if "evidence" in cell.about and not cell.about.get("stale")
    }
    guessed = [*(quote["field"] for quote in quotes.values()), *plain] if extracted else []
    sources = dict.fromkeys(kind.get("sources") or guessed)
    passages = [
        passage(name, saved[name], _formats(kind, name), quotes)
        for name in sources
        if saved.get(name) is not None
    ]
    others = {name: value for name, value in plain.items() if name not in sources}
    return Layout(translated, extracted, passages, others)


def summary(record: Json, kind: Json) -> dict[str, Any]:
    """A record's line in a list."""
    every = list(cells(record))
    order = dict.fromkeys(
        [*kind.get("translated", ()), *kind.get("sources", ()), *record["fields"]]
    )
    saved = {name: value for name, _, value, about in every if not about}
    texts = (_source(record, n) if _is_translated(record, kind, n) else saved.get(n) for n in order)
    return {
        **record,
        "text": next((text for text in texts if isinstance(text, str) and text.strip()), ""),
        "corrected": sum(about.get("owner") == "editor" for *_, about in every),
        "stale": sum("stale" in about for *_, about in every),
    }


def _formats(kind: Json, field: str) -> list[Any]:
    return [kind["formats"].get(field, "text")] if kind else ["text", "html"]


def _is_translated(record: Json, kind: Json, field: str) -> bool:
    value, about = record["fields"].get(field), record["provenance"].get(field, {})
    if not isinstance(value, dict) or "owner" in about:
        return False
    if kind:
        return bool(about) or field in kind["translated"]
    return bool(about) or list(value) == [record["base_language"]]


def _source(record: Json, field: str) -> Any:
    about = record["provenance"].get(field, {})
    return next((text for tag, text in record["fields"][field].items() if tag not in about), None)


def _translated(record: Json, kind: Json, field: str) -> Translated:
    texts, about = record["fields"][field], record["provenance"].get(field, {})
    source = _source(record, field)
    failed = [
        f["language"] for f in record["failures"] if f.get("field") == field and "language" in f
    ]
    wanted = record.get("languages", kind.get("languages", ()))
    # The record's own spelling of a language comes last, and so wins.
    tags = {parse_language(tag): tag for tag in (*wanted, *failed, *about)}
    tags.pop(parse_language(record["base_language"]), None)
    translations = [
        Cell(
            field,
            tag,
            texts.get(tag),
            about.get(tag, {}),
            source=source or "",
            failed=tag in failed,
        )
        for tag in tags.values()
    ]
    return Translated(field, source, translations)


def _extracted(record: Json, kind: Json) -> list[Cell]:
    types, provenance = kind.get("extracted", {}), record["provenance"]
    filled = [name for name, about in provenance.items() if "owner" in about]
    failed = [f["field"] for f in record["failures"] if f["task"] == "extract" and "field" in f]
    return [
        Cell(
            name,
            None,
            record["fields"].get(name),
            provenance.get(name, {}),
            tuple(types.get(name, ())),
            failed=name in failed,
        )
        for name in dict.fromkeys([*types, *filled, *failed])
    ]
