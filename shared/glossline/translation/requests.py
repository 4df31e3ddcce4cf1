"""The request that asks for a set of units."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from glossline.config.translation import TranslateConfig
from glossline.ports.engine import Message, Request
from glossline.text.languages import Language, parse_language, plural_categories
from glossline.text.tokens import estimate_tokens, growth
from glossline.translation import gate, prompts
from glossline.translation.drafts import Draft
from glossline.translation.examples import NO_EXAMPLES, Examples
from glossline.translation.masks import Masked, mask
from glossline.translation.terms import glossary_for, kept_terms, tone_for
from glossline.translation.units import Unit

MOST_ANSWER_TOKENS = 16_000
_ROW_TOKENS = 2
# A cell's quotes, and what a short text grows by beyond its share.
_CELL_TOKENS = 3
# Claude's tokenizer may give 30% more than the estimate, and a wordy answer some more again.
_MARGIN = 1.6
_SPARE_TOKENS = 100
# Input tokens for examples: the least, plus a quarter of the expected answer, up to the most.
_LEAST_EXAMPLE_TOKENS = 120
_MOST_EXAMPLE_TOKENS = 300
# Short texts share a row of the answer, up to this many texts and expected tokens. In a call of
# few texts, that saves less than its instruction costs.
_MOST_PER_ROW, _SHARED_ROW_TOKENS, _FEWEST_TO_SHARE_ROWS = 8, 400, 12
# For these findings a repair is not shown the rejected text. Their messages say what a translation
# must have, or that no part of the text is of use.
_SELF_EXPLAINING = {
    *("placeholder_missing", "plural_category", "tag_missing", "term_missing"),
    *("refusal", "runaway", "untranslated", "wrong_language"),
}
# The request lists each language's categories already.
_SHORT_MESSAGES = {"plural_category": "A listed plural category is missing."}


class UnitRow(NamedTuple):
    """The units that differ only in their target. Two spellings of a language share a cell."""

    masked: Masked
    cells: Mapping[Language, Sequence[Unit]]
    source: Language
    text_tokens: int
    has_plural: bool

    @classmethod
    def of(cls, cells: Mapping[Language, Sequence[Unit]]) -> "UnitRow":
        unit = next(iter(cells.values()))[0]
        masked = mask(unit.text)
        choice_kinds = gate.choice_kinds(masked.text) if "{" in masked.text else ()
        has_plural = any(kind != "select" for kind in choice_kinds)
        source = parse_language(unit.source_lang)
        return cls(masked, cells, source, estimate_tokens(masked.text), has_plural)

    @property
    def units(self) -> list[Unit]:
        return units_of([self])

    def only(self, languages: Iterable[Language]) -> "UnitRow":
        return self._replace(cells={language: self.cells[language] for language in languages})

    def answer_tokens(self) -> int:
        """How many tokens the row is expected to take in an answer."""
        factors = [_growth(self.source, target, self.has_plural) for target in self.cells]
        return _ROW_TOKENS + _CELL_TOKENS * len(factors) + round(self.text_tokens * sum(factors))


@lru_cache(maxsize=4096)
def _growth(source: Language, target: Language, has_plural: bool) -> float:
    """How many times longer a text gets. A plural also gains the forms that its source lacks."""
    forms_ratio = len(plural_categories(target.tag)) / len(plural_categories(source.tag))
    return growth(source, target) * (max(forms_ratio, 1) if has_plural else 1)


def rows_of(units: Iterable[Unit]) -> list[UnitRow]:
    """One row for each distinct text, in order of arrival, so that neighbours give context."""
    rows: dict[object, dict[Language, list[Unit]]] = {}
    for unit in dict.fromkeys(units):
        key = (unit.text, parse_language(unit.source_lang), unit.context, unit.max_length)
        rows.setdefault(key, {}).setdefault(parse_language(unit.target_lang), []).append(unit)
    return [UnitRow.of(cells) for cells in rows.values()]


def units_of(rows: Iterable[UnitRow]) -> list[Unit]:
    return [unit for row in rows for units in row.cells.values() for unit in units]


def max_tokens_for(expected: int, spare: int = _SPARE_TOKENS) -> int:
    """The `max_tokens` for an answer that is expected to take this many tokens."""
    return min(int(expected * _MARGIN) + spare, MOST_ANSWER_TOKENS)


class BatchRequest:
    """Rows of one source language, ready to send. With `repairs`, it is a repair call.

    A repair or a retry asks for one text in each row, so that one bad text cannot spoil others.
    """

    def __init__(
        self,
        rows: Sequence[UnitRow],
        config: TranslateConfig,
        repairs: Mapping[Unit, Draft],
        examples: Examples = NO_EXAMPLES,
        is_retry: bool = False,
    ) -> None:
        self._rows = {prompts.row_id(index): row for index, row in enumerate(rows)}
        self._repairs = repairs
        self._on_doubt = config.on_doubt
        self._expected_tokens = sum(row.answer_tokens() for row in rows)
        self._tags: dict[Language, str] = {}
        for row in rows:
            for language, units in row.cells.items():
                self._tags.setdefault(language, units[0].target_lang)
        source = rows[0].source
        texts = [row.units[0].text for row in rows]
        joined = "\n".join(texts)
        allowance = min(_LEAST_EXAMPLE_TOKENS + self._expected_tokens // 4, _MOST_EXAMPLE_TOKENS)
        glossaries = {
            tag: glossary_for(joined, source, target, config) for target, tag in self._tags.items()
        }
        self._question = prompts.Question(
            source_lang=rows[0].units[0].source_lang,
            items=tuple(self._item(id, row) for id, row in self._rows.items()),
            glossary={tag: terms for tag, terms in glossaries.items() if terms},
            keep=tuple(kept_terms(joined, config)),
            examples=examples.like(texts, source, self._tags, allowance),
            per_row=1 if repairs or is_retry else self._per_row(rows),
        )
        self._tones: dict[str, str] = {}
        self._forms_of_address: dict[str, str] = {}
        for language, tag in self._tags.items():
            if tone := tone_for(language, config):
                self._tones[tag] = tone
            elif form := examples.address(language):
                self._forms_of_address[tag] = form

    def request(self, max_tokens: int | None = None) -> Request:
        system, user = prompts.write_request(self._question, self._tones, self._forms_of_address)
        return Request(
            purpose="translate",
            system=system,
            messages=(Message("user", user),),
            schema=prompts.SCHEMA,
            max_tokens=max_tokens or max_tokens_for(self._expected_tokens),
            repair=bool(self._repairs),
        )

    def candidates(self, answer: object) -> dict[Unit, str]:
        """What the answer's JSON offers for each unit, unmasked and not yet checked.

        In a repair, an empty cell offers nothing: the model stands by its first answer.
        """
        cells = prompts.read_answer(self._question, answer)
        candidates: dict[Unit, str] = {}
        for id, row in self._rows.items():
            for language, units in row.cells.items():
                cell = cells.get((id, self._tags[language]))
                if cell or (cell == "" and not self._repairs):
                    candidates |= dict.fromkeys(units, row.masked.restore(cell))
        return candidates

    def _per_row(self, rows: Sequence[UnitRow]) -> int:
        """How many texts share a row of the answer. They must all need the same languages."""
        languages_differ = any(len(row.cells) < len(self._tags) for row in rows)
        if len(rows) < _FEWEST_TO_SHARE_ROWS or languages_differ:
            return 1
        texts_that_fit = _SHARED_ROW_TOKENS * len(rows) // self._expected_tokens
        return max(min(texts_that_fit, _MOST_PER_ROW), 1)

    def _item(self, id: str, row: UnitRow) -> prompts.AskedText:
        """The row as the model sees it. Its `max_length` leaves room for what the masks hide."""
        unit = row.units[0]
        hidden = len(unit.text) - len(row.masked.text)
        units = {tag: row.cells[lang][0] for lang, tag in self._tags.items() if lang in row.cells}
        return prompts.AskedText(
            id=id,
            text=row.masked.text,
            languages=tuple(units),
            context=unit.context,
            max_length=max(unit.max_length - hidden, 1) if unit.max_length else None,
            fix={
                tag: self._fix(draft, row.masked)
                for tag, cell_unit in units.items()
                if (draft := self._repairs.get(cell_unit))
            },
        )

    def _fix(self, draft: Draft, masked: Masked) -> dict[str, object]:
        """What the repair is told about one cell: its first answer, faults and doubts."""
        verdict = draft.verdict.under(self._on_doubt)
        answer_key = "rejected" if verdict.findings else "doubted"
        codes = {finding.code for finding in verdict.findings}
        is_self_explaining = codes <= _SELF_EXPLAINING and not draft.verdict.doubts
        shown = None if is_self_explaining else draft.candidate
        faults = dict.fromkeys(_SHORT_MESSAGES.get(f.code, f.message) for f in verdict.findings)
        fix = {
            answer_key: masked.hide(shown) if shown else None,
            "faults": [masked.hide(fault) for fault in faults],
            "doubts": [masked.hide(doubt.message) for doubt in verdict.doubts if doubt.ask_model],
        }
        return {key: value for key, value in fix.items() if value not in (None, [])}
