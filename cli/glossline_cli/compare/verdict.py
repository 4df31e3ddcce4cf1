"""One score for each model, and whether the difference between two is more than chance."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean
from typing import Literal

_SHUFFLES = 10_000
_SIGNIFICANT = 0.05

RecordScores = Sequence[float]
"""One model's score, from 0 to 1, for each cell of a record that has a reference."""


@dataclass(frozen=True, slots=True)
class Verdict:
    references: int
    scores: list[float]
    """Each model's mean score over the cells that have a reference."""
    p_value: float | None = None
    """How often two equally good models would differ by this much. None for a single model."""
    better: Literal["A", "B"] | None = None
    """None if the difference may be chance."""


def verdict_on(models: Sequence[Sequence[RecordScores]]) -> Verdict | None:
    """The verdict on one or two models' scores for the same records. None with no references."""
    cells = [list(chain.from_iterable(records)) for records in models]
    references = len(cells[0])
    if not references:
        return None
    scores = [fmean(of_model) for of_model in cells]
    if len(models) == 1:
        return Verdict(references, scores)
    leads = [sum(second) - sum(first) for first, second in zip(*models, strict=True)]
    p_value = _chance_of(leads)
    if p_value >= _SIGNIFICANT:
        return Verdict(references, scores, p_value)
    return Verdict(references, scores, p_value, better="B" if sum(leads) > 0 else "A")


def _chance_of(leads: Sequence[float]) -> float:
    """The p-value of B's lead over A in each record: how often random signs give as large a sum.

    This is a paired permutation test. It takes records and not cells, because a record's cells
    often fail together: one misread invoice is one piece of evidence, not ten.
    """
    leads = [lead for lead in leads if lead]
    observed = abs(sum(leads)) - 1e-9  # Rounding must not hide a tie.
    coin = random.Random(0)
    as_large = 0
    for _ in range(_SHUFFLES):
        total = sum(lead if coin.random() < 0.5 else -lead for lead in leads)
        if abs(total) >= observed:
            as_large += 1
    # What was observed counts as one more shuffle, so the chance is never zero.
    return (as_large + 1) / (_SHUFFLES + 1)
