"""The request that asks for a set of units."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from glossline.config.translation import TranslateConfig
from glossline.ports.engine import Message, Request
from glossline.text.languages import Language, parse_language, plural_categories
from glossline.text.tokens import estimate_tokens, growth
from glossline.translation import gate, prompts
from glossline.translation.masks import Masked, mask
from glossline.translation.terms import glossary_for, kept_terms, tone_for
from glossline.translation.units import Rejected, Unit

MOST_ANSWER_TOKENS = 16_000
_ROW_TOKENS = 2
# A cell's quotes, and what a short text grows by beyond its share.
_CELL_TOKENS = 3
# Claude's tokenizer may give 30% more than the estimate, and a wordy answer some more again.
_MARGIN = 1.6
_SPARE_TOKENS = 100


@dataclass(frozen=True, slots=True)
class Row:
    """The units that differ only in their target. Two spellings of a language share a cell."""

    masked: Masked
    cells: Mapping[Language, Sequence[Unit]]

    @property
    def units(self) -> list[Unit]:
        return [unit for units in self.cells.values() for unit in units]

    def only(self, languages: Iterable[Language]) -> "Row":
        return Row(self.masked, {language: self.cells[language] for language in languages})

    def answer_tokens(self) -> int:
        """How many tokens the row is expected to take in an answer."""
        text = self.masked.text
        source = parse_language(self.units[0].source_lang)
        has_plural = bool(gate.plural_kinds(text))

        def factor(target: Language) -> float:
            forms = len(plural_categories(target.tag)) / len(plural_categories(source.tag))
            return growth(source, target) * (max(forms, 1) if has_plural else 1)

        words = estimate_tokens(text) * sum(map(factor, self.cells))
        return _ROW_TOKENS + _CELL_TOKENS * len(self.cells) + round(words)


def rows_of(units: Iterable[Unit]) -> list[Row]:
    """One row for each distinct text, in order of arrival, so that neighbours give context."""
    rows: dict[object, dict[Language, list[Unit]]] = {}
    for unit in dict.fromkeys(units):
        key = (unit.text, parse_language(unit.source_lang), unit.context, unit.max_length)
        rows.setdefault(key, {}).setdefault(parse_language(unit.target_lang), []).append(unit)
    return [Row(mask(next(iter(cells.values()))[0].text), cells) for cells in rows.values()]


class BatchRequest:
    """Rows of one source language, ready to send. With `faults`, it is a repair."""

    def __init__(
        self, rows: Sequence[Row], config: TranslateConfig, faults: Mapping[Unit, Rejected]
    ) -> None:
        self._rows = {prompts.row_id(index): row for index, row in enumerate(rows)}
        self._repair = bool(faults)
        self._tags: dict[Language, str] = {}
        for row in rows:
            for language, units in row.cells.items():
                self._tags.setdefault(language, units[0].target_lang)
        texts = "\n".join(row.units[0].text for row in rows)
        self._question = prompts.Question(
            source_lang=rows[0].units[0].source_lang,
            items=tuple(self._item(id, row, faults) for id, row in self._rows.items()),
            glossary={
                tag: terms
                for language, tag in self._tags.items()
                if (terms := glossary_for(texts, language, config))
            },
            keep=tuple(kept_terms(texts, config)),
        )
        self._tones = {
            tag: tone
            for language, tag in self._tags.items()
            if (tone := tone_for(language, config))
        }

    def request(self, least_tokens: int = 0) -> Request:
        system, user = prompts.write_request(self._question, self._tones)
        expected = sum(row.answer_tokens() for row in self._rows.values())
        room = max(int(expected * _MARGIN) + _SPARE_TOKENS, least_tokens)
        return Request(
            purpose="translate",
            system=system,
            messages=(Message("user", user),),
            schema=prompts.SCHEMA,
            max_tokens=min(room, MOST_ANSWER_TOKENS),
            repair=self._repair,
        )

    def candidates(self, answer: object) -> dict[Unit, str]:
        """What the answer's JSON offers for each unit, unmasked and not yet checked."""
        cells = prompts.read_answer(self._question, answer)
        return {
            unit: row.masked.restore(cell)
            for id, row in self._rows.items()
            for language, units in row.cells.items()
            if (cell := cells.get((id, self._tags[language]))) is not None
            for unit in units
        }

    def _item(self, id: str, row: Row, faults: Mapping[Unit, Rejected]) -> prompts.Item:
        unit = row.units[0]
        hidden = len(unit.text) - len(row.masked.text)
        cells = {tag: row.cells[lang][0] for lang, tag in self._tags.items() if lang in row.cells}
        return prompts.Item(
            id=id,
            text=row.masked.text,
            languages=tuple(cells),
            context=unit.context,
            max_length=unit.max_length and max(unit.max_length - hidden, 1),
            fix={
                tag: _fix(fault, row.masked)
                for tag, cell in cells.items()
                if (fault := faults.get(cell))
            },
        )


def _fix(fault: Rejected, masked: Masked) -> dict[str, object]:
    """A lost row is named too: asked in the same words, a model may well lose it the same way."""
    rejected = {} if fault.candidate is None else {"rejected": masked.hide(fault.candidate)}
    return {**rejected, "faults": [masked.hide(finding.message) for finding in fault.findings]}
