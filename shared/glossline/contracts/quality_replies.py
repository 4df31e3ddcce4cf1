"""What the routes for audits and quality answer."""

from glossline.contracts.record_replies import Reply


class Drawn(Reply):
    drawn: int
    """Fewer than were asked for, if the type has no more values or the time ran out."""


class Accuracy(Reply):
    """How many audited values were right, and the 95% interval of that share, from 0 to 1."""

    audited: int
    right: int
    low: float
    high: float

    @property
    def wrong(self) -> int:
        return self.audited - self.right

    @property
    def share(self) -> float | None:
        return self.right / self.audited if self.audited else None


class WeekAccuracy(Accuracy):
    week: str | None
    """The Monday of the week in which the values were made. Null for an earlier release's."""


class ConfigAccuracy(Accuracy):
    config: str | None
    """The values' `config`, up to its hyphen. Null for an earlier release's."""
    models: list[str]
    first_week: str | None
    last_week: str | None


class DoubtsWorth(Reply):
    """The audited values, by who had doubted them. Both kinds of doubt may be on one value."""

    doubted: Accuracy
    by_checks: Accuracy
    by_second_reading: Accuracy
    undoubted: Accuracy


class AccuracyLine(Accuracy):
    field: str | None
    """Null in the total."""
    language: str | None
    """Null for an extracted field, and in the total."""
    more_audits: int
    """About how many more audits the wanted margin needs."""
    weeks: list[WeekAccuracy]
    configs: list[ConfigAccuracy]
    doubts: DoubtsWorth | None
    """Null until a value is audited."""


class QualityReport(Reply):
    margin: float
    total: AccuracyLine
    lines: list[AccuracyLine]
    waiting: int
    """How many drawn values do not count yet. The count stops at 1,000."""
