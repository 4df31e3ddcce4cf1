"""A type's accuracy, from its audits alone."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice
from typing import Any

from glossline import limits
from glossline.contracts.quality_replies import (
    Accuracy,
    AccuracyLine,
    ConfigAccuracy,
    DoubtsWorth,
    QualityReport,
    WeekAccuracy,
)
from glossline.pipeline.quality.judging import count_finished
from glossline.pipeline.services import Services
from glossline.pipeline.workers.configurations import without_terms
from glossline.ports.audits import Audit
from glossline.records.review.reviewing import EXTRACTED, group_of
from glossline.text.lookups import grouped

_Z = 1.96
"""95% of a normal distribution lies within this many standard deviations of its mean."""


def report(services: Services, type_name: str, margin: float) -> QualityReport:
    """Audited accuracy by field and language, and in total. First counts any finished audits."""
    type_config = services.config.type(type_name)
    count_finished(services, type_name)
    audits = services.audits.judged(type_name)
    by_line = grouped(((audit.field, group_of(audit.language)), audit) for audit in audits)
    # Each line's language as it is spelt: by the configuration, or else by an audited record.
    languages: dict[tuple[str, str], str | None] = {}
    for field in type_config.translated:
        languages |= {(field, group_of(tag)): tag for tag in type_config.target_languages}
    languages |= {(field, EXTRACTED): None for field in type_config.extracted}
    for line, its_audits in by_line.items():
        languages.setdefault(line, its_audits[0].language)

    lines = [
        _line(field, language, by_line.get((field, group), []), margin)
        for (field, group), language in languages.items()
    ]
    waiting = sum(1 for _ in islice(services.audits.waiting(type_name), limits.AUDIT_SAMPLE))
    total = _line(None, None, audits, margin)
    return QualityReport(margin=margin, total=total, lines=lines, waiting=waiting)


def interval(right: float, audited: int) -> tuple[float, float]:
    """Wilson's 95% interval, which has a width even if all are right: 10 of 10 is 72-100%."""
    if not audited:
        return 0, 1
    centre = (right + _Z**2 / 2) / (audited + _Z**2)
    spread = _Z * math.sqrt(right * (audited - right) / audited + _Z**2 / 4) / (audited + _Z**2)
    return max(0, centre - spread), min(1, centre + spread)


def more_audits(right: int, audited: int, margin: float) -> int:
    """About how many more audits would narrow the 95% interval to plus or minus `margin`."""

    def is_narrow(right: float, audited: int) -> bool:
        low, high = interval(right, audited)
        return (high - low) / 2 <= margin

    if is_narrow(right, audited):
        return 0
    # The interval's centre is a safer guess than the share: 3 of 3 do not promise 100 of 100.
    share = sum(interval(right, audited)) / 2
    enough_for_any_share = math.ceil((_Z / margin) ** 2)
    totals = range(audited + 1, audited + enough_for_any_share)
    return 1 + bisect_left(totals, True, key=lambda total: is_narrow(share * total, total))


def _line(
    field: str | None, language: str | None, audits: Sequence[Audit], margin: float
) -> AccuracyLine:
    counts = _counts(audits)
    by_week = grouped((audit.week or "", audit) for audit in audits)
    weeks = [WeekAccuracy(week=week or None, **_counts(by_week[week])) for week in sorted(by_week)]
    doubted = [audit for audit in audits if audit.has_doubt]
    doubts = DoubtsWorth(
        doubted=Accuracy(**_counts(doubted)),
        by_checks=Accuracy(**_counts([audit for audit in doubted if audit.doubted])),
        by_second_reading=Accuracy(**_counts([audit for audit in doubted if audit.objected])),
        undoubted=Accuracy(**_counts([audit for audit in audits if not audit.has_doubt])),
    )
    return AccuracyLine(
        field=field,
        language=language,
        **counts,
        more_audits=more_audits(counts["right"], counts["audited"], margin),
        weeks=weeks,
        configs=_by_config(audits),
        doubts=doubts if audits else None,
    )


def _by_config(audits: Sequence[Audit]) -> list[ConfigAccuracy]:
    """The accuracy under each configuration, the oldest first."""
    by_config = grouped((without_terms(audit.config or ""), audit) for audit in audits)
    configs = []
    for config, its_audits in sorted(by_config.items()):
        weeks = [audit.week for audit in its_audits if audit.week]
        accuracy = ConfigAccuracy(
            config=config or None,
            models=sorted({audit.model for audit in its_audits if audit.model}),
            first_week=min(weeks, default=None),
            last_week=max(weeks, default=None),
            **_counts(its_audits),
        )
        configs.append(accuracy)
    return sorted(configs, key=lambda each: (each.first_week or "", each.last_week or ""))


def _counts(audits: Sequence[Audit]) -> dict[str, Any]:
    """How many were audited and right, with the 95% interval, as the fields of an `Accuracy`."""
    right = sum(1 for audit in audits if audit.is_right)
    low, high = interval(right, len(audits))
    return {"audited": len(audits), "right": right, "low": round(low, 4), "high": round(high, 4)}
