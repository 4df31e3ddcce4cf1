"""A comparison as tables."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from glossline.text.values import to_json
from glossline_cli.compare.scoring import ComparedCell, FieldScore, ModelComparison, ModelScore
from glossline_cli.compare.verdict import Verdict
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import cell_name

_MOST_DIFFERENCES = 50
_LETTERS = "AB"


def _figure(form: str, value: float | None) -> str:
    return "-" if value is None else form.format(value)


_ROWS: dict[str, Callable[[ModelScore], Any]] = {
    "answers": lambda model: f"{model.answers:,}",
    "passed first": lambda model: _figure("{:.0%}", model.first_pass_rate),
    "repaired": lambda model: _figure("{:.0%}", model.repair_rate),
    "parked": lambda model: _figure("{:.0%}", model.park_rate),
    "cells left unanswered": lambda model: f"{model.unanswered_cells:,}",
    "calls": lambda model: f"{model.calls:,}",
    "median call": lambda model: _figure("{:.2f} s", model.median_seconds),
    "95th percentile": lambda model: _figure("{:.2f} s", model.p95_seconds),
    "tokens in": lambda model: f"{model.input_tokens:,}",
    "tokens out": lambda model: f"{model.output_tokens:,}",
    "cost": lambda model: console.dollars(model.cost_usd),
}


def show_comparison(comparison: ModelComparison) -> None:
    models, differences = comparison.models, comparison.differences
    letters = _LETTERS[: len(models)]
    names = (f"{letter}: {model.name}" for letter, model in zip(letters, models, strict=True))
    console.table(
        (console.counted(comparison.records, "record"), *names),
        ((label, *map(figure, models)) for label, figure in _ROWS.items()),
    )
    console.show("")
    scores = map(" ".join, product(("accuracy", "chrF", "invented"), letters))  # `chrF A`, `chrF B`
    console.table(
        ("type", "field", "cells", "agreement", "by people", *scores),
        map(_field_row, comparison.fields),
    )
    for outcome in differences[:_MOST_DIFFERENCES]:
        for line in _difference(outcome):
            console.show(line)
    if len(differences) > _MOST_DIFFERENCES:
        console.note(f"{len(differences) - _MOST_DIFFERENCES:,} more differ; --json lists all.")
    console.show("")
    console.show(_conclusion(comparison.verdict))


def _conclusion(verdict: Verdict | None) -> str:
    if verdict is None:
        return "No cell has a person's value or approval, so there is no score."
    scores = (
        f"{letter} {score:.3f}" for letter, score in zip(_LETTERS, verdict.scores, strict=False)
    )
    line = f"Score on {console.counted(verdict.references, 'reference')}: {', '.join(scores)}."
    if verdict.p_value is None:
        return line
    if verdict.better is None:
        return f"{line} The difference may be chance (p = {verdict.p_value:.2g})."
    return f"{line} {verdict.better} is better, by more than chance (p = {verdict.p_value:.2g})."


def failed_gate(verdict: Verdict | None, least: float | None, *, if_worse: bool) -> str | None:
    """Why the last model does not pass `--fail-under` or `--fail-if-worse`, if it does not."""
    if least is None and not if_worse:
        return None
    if verdict is None:
        return "there are no references to score against"
    if least is not None and verdict.scores[-1] < least:
        return f"the score {verdict.scores[-1]:.3f} is under {least}"
    if if_worse and verdict.better == "A":
        return "B is worse than A, by more than chance"
    return None


def _field_row(score: FieldScore) -> tuple[Any, ...]:
    unknown = [None] * len(score.invented)  # One for each model.
    nulls = score.null_references
    invented = [f"{count}/{nulls}" if nulls else "-" for count in score.invented]
    return (
        score.type,
        cell_name(score.field, score.language),
        score.cells,
        _figure("{:.0%}", score.agreement),
        score.references,
        *(_figure("{:.0%}", share) for share in score.accuracy or unknown),
        *(_figure("{:.1f}", points) for points in score.chrf or unknown),
        *invented,
    )


def _difference(outcome: ComparedCell) -> Iterator[str]:
    yield ""
    yield f"{outcome.type}/{outcome.id} {cell_name(outcome.field, outcome.language)}"
    for letter, value, failure in zip(_LETTERS, outcome.values, outcome.failures, strict=False):
        shown = f"no value: {failure}" if failure else to_json(value)
        yield f"  {letter}       {shown}"
    if outcome.has_reference:
        yield f"  person  {to_json(outcome.reference)}"
