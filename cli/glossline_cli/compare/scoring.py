"""What a comparison found. Every list of figures is in the order of the models."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from glossline.records.cells import Owner, Slot
from glossline.records.leaves import configured_as
from glossline.records.record import Record
from glossline.text.languages import parse_language
from glossline.text.lookups import grouped
from glossline.text.rich_text import as_text
from glossline_cli.compare.credit import chrf, credit, normal_form
from glossline_cli.compare.trials import Case, Trial
from glossline_cli.compare.verdict import Verdict, verdict_on

_NOTHING_TO_READ = ("empty_source", "no_base_language")


@dataclass(frozen=True, slots=True)
class ModelScore:
    """One model's figures. An answer is one text in one language, or one extracted row."""

    name: str
    answers: int
    first_pass_rate: float | None
    repair_rate: float | None
    park_rate: float | None
    unanswered_cells: int
    """Timeouts and provider errors left these open. They say nothing of the model's quality."""
    calls: int
    median_seconds: float | None
    p95_seconds: float | None
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


@dataclass(frozen=True, slots=True)
class FieldScore:
    type: str
    field: str
    language: str | None
    cells: int
    agreement: float | None
    """None for a single model."""
    references: int
    accuracy: list[float] | None
    """With partial credit for lists and objects."""
    exact: list[float] | None
    null_references: int
    invented: list[int]
    """How many values each model gave where the reference is null."""
    chrf: list[float] | None


@dataclass(frozen=True, slots=True)
class ComparedCell:
    """One cell, as each model filled it."""

    type: str
    id: str
    field: str
    language: str | None
    values: list[Any]
    failures: list[str | None]
    """Where a model gave no value, the code of the reason."""
    has_reference: bool
    reference: Any

    def agreed(self) -> bool:
        return not any(self.failures) and len(set(map(normal_form, self.values))) == 1

    def credit(self, model: int) -> float:
        return 0 if self.failures[model] else credit(self.values[model], self.reference)

    def score(self, model: int) -> float:
        """From 0 to 1: a translation's chrF, or another value's credit."""
        return _nearness([self], model) / 100 if self.language else self.credit(model)

    def is_right(self, model: int) -> bool:
        return self.credit(model) == 1

    def is_difference(self) -> bool:
        """Whether the models differ from each other, or agree on what a person did not write."""
        return not self.agreed() or (self.has_reference and not self.is_right(model=0))


@dataclass(frozen=True, slots=True)
class ModelComparison:
    records: int
    models: list[ModelScore]
    fields: list[FieldScore]
    verdict: Verdict | None
    """None if no cell has a reference."""
    differences: list[ComparedCell]
    """The cells where the models differ from each other, or from a person."""


def score(cases: Sequence[Case], trials: Sequence[Trial]) -> ModelComparison:
    """Compare the models on the cases that all of them finished."""
    finished = list(zip(cases, *(trial.records for trial in trials), strict=False))
    cells: list[ComparedCell] = []
    for case, *filled in finished:
        cells += _compared_cells(case, filled)
    by_field = grouped((_field_key(cell), cell) for cell in cells)
    models = range(len(trials))
    by_record = grouped(((cell.type, cell.id), cell) for cell in cells if cell.has_reference)
    return ModelComparison(
        records=len(finished),
        models=[_model_score(trial) for trial in trials],
        fields=[_field_score(key, by_field[key], models) for key in sorted(by_field)],
        verdict=verdict_on([_record_scores(by_record.values(), model) for model in models]),
        differences=[cell for cell in cells if cell.is_difference()],
    )


def _record_scores(records: Iterable[Sequence[ComparedCell]], model: int) -> list[list[float]]:
    return [[cell.score(model) for cell in cells] for cells in records]


class _FieldKey(NamedTuple):
    type: str
    field: str
    language: str
    """Empty for an extracted field."""


def _field_key(cell: ComparedCell) -> _FieldKey:
    language = parse_language(cell.language).tag if cell.language else ""
    return _FieldKey(cell.type, cell.field, language)


def _compared_cells(case: Case, filled: Sequence[Record]) -> Iterator[ComparedCell]:
    """The cells that every model had to fill. `filled` is each model's copy of the record."""
    for slot in filled[0].cells:
        if not all(_was_asked_for(record, slot) for record in filled):
            continue
        values = [record.cells[slot].held for record in filled]
        owners = {value.owner for value in values if value}
        if owners == {Owner.RULE}:
            continue  # A rule's value says nothing about the model.
        yield ComparedCell(
            *case.record.key,
            configured_as(slot.field),
            slot.language,
            values=[_comparable(case, slot, value.data) if value else None for value in values],
            failures=[_failure(record, slot) for record in filled],
            has_reference=slot in case.references,
            reference=_comparable(case, slot, case.references.get(slot)),
        )


def _was_asked_for(record: Record, slot: Slot) -> bool:
    """Whether the record's configuration wants a value here, and has a text to make it from."""
    cell = record.cells.get(slot)
    if cell is None or not cell.wanted:
        return False
    return not (cell.blocker and cell.blocker.code in _NOTHING_TO_READ)


def _comparable(case: Case, slot: Slot, data: Any) -> Any:
    """A value in the form in which it is scored. Rich text becomes text with tags."""
    return as_text(data, case.record.source(slot.field)) if slot.language and data else data


def _failure(record: Record, slot: Slot) -> str | None:
    """The code of the reason why a cell has no value, if there is one."""
    cell = record.cells[slot]
    if cell.blocker:
        return cell.blocker.code
    setback = record.work[cell.task].setback if cell.task and cell.is_open else None
    return setback.code if setback else None


def _field_score(key: _FieldKey, cells: Sequence[ComparedCell], models: range) -> FieldScore:
    """Each model's scores for one field and language. A value for a null reference is invented."""
    judged = [cell for cell in cells if cell.has_reference]
    nulls = [cell for cell in judged if not normal_form(cell.reference)]
    accuracy = exact = nearness = None
    if judged:
        accuracy = [fmean(cell.credit(model) for cell in judged) for model in models]
        exact = [fmean(cell.is_right(model) for cell in judged) for model in models]
    if judged and key.language:
        nearness = [_nearness(judged, model) for model in models]
    return FieldScore(
        key.type,
        key.field,
        key.language or None,
        cells=len(cells),
        agreement=fmean(cell.agreed() for cell in cells) if len(models) > 1 else None,
        references=len(judged),
        accuracy=accuracy,
        exact=exact,
        null_references=len(nulls),
        invented=[_values_given(nulls, model) for model in models],
        chrf=nearness,
    )


def _nearness(cells: Sequence[ComparedCell], model: int) -> float:
    return chrf([(cell.values[model] or "", cell.reference or "") for cell in cells])


def _values_given(cells: Sequence[ComparedCell], model: int) -> int:
    return sum(1 for cell in cells if normal_form(cell.values[model]))


def _open_cells(record: Record) -> int:
    return sum(1 for cell in record.cells.values() if cell.is_open)


def _model_score(trial: Trial) -> ModelScore:
    """One model's figures. Each rate is a share of its answers, or None if it gave none."""
    tally = trial.tally
    counts = [tally.metrics[f"Answers{how}"] for how in ("Passed", "Repaired", "Parked")]
    answers = sum(counts)
    passed, repaired, parked = (count / answers if answers else None for count in counts)
    tokens = sum(tally.tokens.values(), Counter[str]())
    return ModelScore(
        name=trial.name,
        answers=answers,
        first_pass_rate=passed,
        repair_rate=repaired,
        park_rate=parked,
        unanswered_cells=sum(map(_open_cells, trial.records)),
        calls=len(tally.seconds),
        median_seconds=_percentile(tally.seconds, 50),
        p95_seconds=_percentile(tally.seconds, 95),
        input_tokens=tokens.total() - tokens["output"],
        output_tokens=tokens["output"],
        cost_usd=trial.cost(),
    )


def _percentile(values: Sequence[float], percent: int) -> float | None:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1] if values else None
