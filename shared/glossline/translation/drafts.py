"""What the calls so far have shown about a unit. It is kept on the record while work must wait."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from glossline.checks.proofreading import DOUBT_CODE, NOT_PROOFREAD, Tally
from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.translation.units import Translated


class NextStep(StrEnum):
    """What a unit needs next."""

    ASK = "ask"
    PROOFREAD = "proofread"
    REPAIR = "repair"
    STORE = "store"


class Split(NamedTuple):
    """A unit's place after its call was cut off or refused."""

    group: str
    """Only units of the same group share their next call."""
    tokens: int | None
    """Its share of the max tokens that later calls may use. None unless a call was cut off."""


@dataclass(frozen=True, slots=True)
class Draft:
    step: NextStep = NextStep.ASK
    candidate: str | None = None
    model: str = ""
    verdict: Verdict = field(default_factory=Verdict)
    """As the checks gave it, before `on_doubt` applies."""
    repaired: bool = False
    unread: bool = False
    """Its proofreading call failed."""
    split: Split | None = None
    was_read: bool = False
    """This answer, or the one before its repair, was proofread."""
    other: "Draft | None" = None
    """If an objection made the repair change the answer: the one of the two that is not used."""

    @property
    def objection(self) -> Doubt | None:
        return next((doubt for doubt in self.verdict.doubts if doubt.code == DOUBT_CODE), None)

    def tally(self) -> Tally:
        """How this unit counts in the proofreading statistics."""
        repair_agreed = self.other is not None  # The repair changed a doubted answer.
        is_doubted = repair_agreed or self.objection is not None
        is_changed = repair_agreed and self.repaired  # Not if the first answer was put back.
        return Tally(
            self.model,
            read=int(self.was_read),
            doubted=int(is_doubted),
            changed=int(is_changed),
            is_fault=repair_agreed,
        )

    @classmethod
    def of(cls, done: Translated) -> "Draft":
        """Turn a finished translation back into a draft whose only step left is to be stored."""
        doubts = tuple(doubt for doubt in done.doubts if doubt.code != NOT_PROOFREAD.code)
        unread = doubts != done.doubts
        verdict = Verdict(doubts=doubts)
        draft = cls(NextStep.STORE, done.text, done.model, verdict, done.repaired, unread)
        if done.other is None:
            return draft
        text, objection = done.other
        set_aside = cls(NextStep.STORE, text, verdict=Verdict(doubts=(objection,)))
        return replace(draft, other=set_aside)

    def to_json(self) -> dict[str, Any]:
        entries = {
            "step": self.step.value,
            "candidate": self.candidate,
            "model": self.model,
            "findings": [[f.code, f.message] for f in self.verdict.findings],
            "doubts": [[d.code, d.message, d.ask_model] for d in self.verdict.doubts],
            "repaired": self.repaired,
            "unread": self.unread,
            "split": list(self.split) if self.split else None,
            "was_read": self.was_read,
            "other": self.other.to_json() if self.other else None,
        }
        return {name: value for name, value in entries.items() if value}

    @classmethod
    def from_json(cls, stored: dict[str, Any] | list[Any]) -> "Draft":
        if isinstance(stored, list):  # Stored format 1 kept only answers that await their repair.
            _, _, findings, candidate = stored
            stored = {"step": NextStep.REPAIR, "findings": findings, "candidate": candidate}
        verdict = Verdict(
            tuple(Finding(*finding) for finding in stored.get("findings", ())),
            tuple(Doubt(code, text, ask_model=ask) for code, text, ask in stored.get("doubts", ())),
        )
        return cls(
            NextStep(stored["step"]),
            stored.get("candidate"),
            stored.get("model", ""),
            verdict,
            stored.get("repaired", False),
            stored.get("unread", False),
            Split(*stored["split"]) if "split" in stored else None,
            stored.get("was_read", False),
            cls.from_json(stored["other"]) if "other" in stored else None,
        )
