"""Showing people a type's accuracy."""

from typing import NamedTuple

from glossline.contracts.quality_replies import Accuracy, DoubtsWorth, QualityReport
from glossline_cli.terminal import console

_FIGURES = ("audited", "right", "share", "95% interval")
UNKNOWN = "not recorded"
"""Stands for the week and the configuration of a value that an earlier release made."""


def show_quality(report: QualityReport) -> None:
    total = report.total
    rows = [
        (line.field or "(all)", line.language, *_figures(line), f"{line.more_audits:,}")
        for line in (*report.lines, total)
    ]
    console.table(("field", "language", *_FIGURES, f"more for {points(report.margin)}"), rows)
    if not total.doubts:
        return
    console.show("")
    weeks = [(week.week or UNKNOWN, *_figures(week)) for week in total.weeks]
    console.table(("made in the week of", *_FIGURES), weeks)
    console.show("")
    configs = [
        (each.config or UNKNOWN, ", ".join(each.models), each.first_week, *_figures(each))
        for each in total.configs
    ]
    console.table(("configuration", "model", "first week", *_FIGURES), configs)
    console.show("")
    for figure in doubts_worth(total.doubts):
        console.show(f"{figure.part} {figure.meaning}")


class Figure(NamedTuple):
    title: str
    part: str
    """Such as `12 of 40`."""
    meaning: str
    """The rest of the sentence that `part` begins."""


def doubts_worth(doubts: DoubtsWorth) -> list[Figure]:
    """Three audit figures: how often each kind of doubt was right, and the errors with no doubt."""
    checks, reading, missed = doubts.by_checks, doubts.by_second_reading, doubts.undoubted.wrong
    return [
        Figure(
            "The checks",
            f"{checks.wrong:,} of {checks.audited:,}",
            "values that a check doubted were wrong.",
        ),
        Figure(
            "The second reading",
            f"{reading.wrong:,} of {reading.audited:,}",
            "values that the second reading doubted were wrong.",
        ),
        Figure(
            "Missed by both",
            f"{missed:,} of {missed + doubts.doubted.wrong:,}",
            "wrong values had no doubt.",
        ),
    ]


def percent(share: float | None) -> str:
    """A share, as `93.5%`. A share below 1 is never rounded up to `100%`."""
    if share is None:
        return ""
    shown = share if share == 1 else min(share, 0.999)
    return f"{100 * shown:.1f}".removesuffix(".0") + "%"


def span(accuracy: Accuracy) -> str:
    return f"{percent(accuracy.low)} to {percent(accuracy.high)}" if accuracy.audited else ""


def points(margin: float) -> str:
    return "±1 point" if margin == 0.01 else f"±{100 * margin:g} points"


def _figures(accuracy: Accuracy) -> tuple[str, ...]:
    return f"{accuracy.audited:,}", f"{accuracy.right:,}", percent(accuracy.share), span(accuracy)
