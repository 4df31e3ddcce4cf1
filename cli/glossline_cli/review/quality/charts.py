"""Accuracies as points with their intervals. Positions are percentages of a chart's box."""

from collections.abc import Iterable
from datetime import date, timedelta
from math import ceil, floor
from typing import NamedTuple

from glossline.contracts.quality_replies import Accuracy, AccuracyLine, WeekAccuracy

_MOST_WEEKS = 26
_MOST_LABELS = 5


class Scale(NamedTuple):
    """An axis of shares that ends at 1. It starts at the round share below the lowest interval."""

    lowest: float

    @classmethod
    def fitting(cls, accuracies: Iterable[Accuracy]) -> "Scale":
        lowest = min((each.low for each in accuracies if each.audited), default=0)
        return cls(min(floor(lowest * 10), 9) / 10)

    def along(self, share: float) -> float:
        """How far along the axis a share lies, from 0 to 100."""
        return round(100 * (share - self.lowest) / (1 - self.lowest), 2)

    @property
    def ticks(self) -> tuple[float, ...]:
        return self.lowest, (self.lowest + 1) / 2, 1


class WeekColumn(NamedTuple):
    x: float
    accuracy: WeekAccuracy | None
    """None for a week with no audited value."""
    label: str | None
    new_models: list[str]
    """The models of the configurations that were first seen in this week."""


def week_columns(line: AccuracyLine) -> list[WeekColumn]:
    """A column for each week up to the last audited one, so that a gap in the audits shows."""
    audited = {date.fromisoformat(each.week): each for each in line.weeks if each.week}
    if not audited:
        return []
    count = min((max(audited) - min(audited)).days // 7 + 1, _MOST_WEEKS)
    first = max(audited) - timedelta(weeks=count - 1)
    weeks_between_labels = ceil(count / _MOST_LABELS)
    columns = []
    for number in range(count):
        monday = first + timedelta(weeks=number)
        label = None if number % weeks_between_labels else f"{monday.day} {monday:%b}"
        # In the first column every configuration would seem new.
        begun = [each for each in line.configs if number and each.first_week == str(monday)]
        models = sorted({model for config in begun for model in config.models})
        x = round(100 * (number + 0.5) / count, 2)
        columns.append(WeekColumn(x, audited.get(monday), label, models))
    return columns
