"""Showing people a type's accuracy."""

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
    for label, count, out_of in doubts_worth(total.doubts):
        console.show(f"{label}: {count:,} of {out_of:,}")


def doubts_worth(doubts: DoubtsWorth) -> list[tuple[str, int, int]]:
    """What the doubts were worth: each figure's label, its count, and what it is a part of."""
    checks, reading, undoubted = doubts.by_checks, doubts.by_second_reading, doubts.undoubted
    return [
        ("Doubted by a check, and wrong", checks.wrong, checks.audited),
        ("Doubted by the second reading, and wrong", reading.wrong, reading.audited),
        ("Wrong, with no doubt", undoubted.wrong, undoubted.wrong + doubts.doubted.wrong),
    ]


def percent(share: float | None) -> str:
    """A share, as `93.5%`. One that is not all is never rounded up to `100%`."""
    if share is None:
        return ""
    shown = share if share == 1 else min(share, 0.999)
    return f"{100 * shown:.1f}".removesuffix(".0") + "%"


def span(accuracy: Accuracy) -> str:
    return f"{percent(accuracy.low)} to {percent(accuracy.high)}" if accuracy.audited else ""


def points(margin: float) -> str:
    return f"±{100 * margin:g} points"


def _figures(accuracy: Accuracy) -> tuple[str, ...]:
    return f"{accuracy.audited:,}", f"{accuracy.right:,}", percent(accuracy.share), span(accuracy)
