"""What the checks say about a model's answer, in the two tiers that both tasks share.

| Tier | Means | After the one repair call |
|---|---|---|
| finding | The answer is wrong, or nearly certainly so | The cell fails, and nothing is stored |
| doubt | Probably wrong, but right answers can look like this | It is stored, with the doubt |
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from glossline.config.tasks import OnDoubt
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding

_MOST_STORED_DOUBTS = 5
_STORED_MESSAGE_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Verdict:
    findings: tuple[Finding, ...] = ()
    doubts: tuple[Doubt, ...] = ()

    @classmethod
    def of(cls, remarks: Iterable[Finding | Doubt]) -> "Verdict":
        """Sort the checks' remarks into findings and doubts, without repeats."""
        distinct = list(dict.fromkeys(remarks))
        return cls(
            tuple(remark for remark in distinct if isinstance(remark, Finding)),
            tuple(remark for remark in distinct if isinstance(remark, Doubt)),
        )

    @property
    def needs_repair(self) -> bool:
        """Whether a first answer goes back to the model. A repaired answer never does."""
        return bool(self.findings) or any(doubt.ask_model for doubt in self.doubts)

    def under(self, on_doubt: OnDoubt) -> "Verdict":
        """The verdict under a task's `on_doubt`: with `fail`, every doubt is a finding."""
        if on_doubt == "store":
            return self
        promoted = (Finding(doubt.code, doubt.message, doubt.field) for doubt in self.doubts)
        return Verdict((*self.findings, *promoted))


def doubt_notes(doubts: Iterable[Doubt]) -> dict[str, Any]:
    """The doubts as a value's stored notes, cut to size. Provenance and patches show them."""
    clipped = ((doubt.code, doubt.message[:_STORED_MESSAGE_CHARACTERS]) for doubt in doubts)
    listed = [{"code": code, "message": message} for code, message in dict.fromkeys(clipped)]
    return {"doubts": listed[:_MOST_STORED_DOUBTS]} if listed else {}
