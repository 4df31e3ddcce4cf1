"""A cell: one field in one language, the values that compete for it, and whether it is open."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from glossline.errors import Finding
from glossline.text.values import loose_digest

# How many announced values a late echo is recognised among.
_ECHO_WINDOW = 32


class Task(StrEnum):
    TRANSLATE = "translate"
    EXTRACT = "extract"


class Owner(StrEnum):
    EDITOR = "editor"
    CALLER = "caller"
    RULE = "rule"
    MODEL = "model"


class Slot(NamedTuple):
    """Where a cell is."""

    field: str
    language: str | None = None


class InputVersion(NamedTuple):
    """The question that a cell is asking. An answer is stored only while it is still asked."""

    input: str
    reopened_at: float | None


@dataclass(frozen=True, slots=True)
class Value:
    data: Any
    owner: Owner
    input: str = ""
    """The hash of the input that this value answers."""
    author: str | None = None
    """The model, or the editor."""
    notes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Blocker:
    """Why a cell will not be filled: a failure, or a skip. Many cells may share one."""

    task: Task
    code: str
    message: str
    retryable: bool = False
    skipped: bool = False
    field: str | None = None
    language: str | None = None
    findings: tuple[Finding, ...] = ()
    candidate: str | None = None
    model: str | None = None


@dataclass(frozen=True, slots=True)
class Cell:
    """Each kind of owner has a place of its own, so outranking a value never destroys it."""

    task: Task | None = None
    """What fills this cell. None for source text, and for fields that we only keep."""
    editor: Value | None = None
    caller: Value | None = None
    machine: Value | None = None
    """A model's or a rule's value."""
    forced: bool = False
    """`force_update` lets the machine's value outrank the caller's."""

    input: str = ""
    wanted: bool = False
    named: bool = False
    """A save asked for this language by leaving it blank."""
    reopened_at: float | None = None
    blocker: Blocker | None = None

    version: int = 0
    """The record version that last changed this cell's value or input."""
    announced_in: int = 0
    saved: str | None = None
    """The digest of what the previous save said here."""
    unechoed: tuple[str, ...] = ()
    """The digests of what we announced since the last echo, oldest first."""

    @property
    def held(self) -> Value | None:
        """The value that readers see."""
        if self.forced:
            return self.editor or self.machine or self.caller
        return self.editor or self.caller or self.machine

    @property
    def stale(self) -> bool:
        return self.held is not None and self.held.input != self.input

    @property
    def unanswered(self) -> bool:
        if not self.wanted or self.editor or (self.caller and not self.forced):
            return False
        return self.reopened_at is not None or not self.machine or self.machine.input != self.input

    @property
    def is_open(self) -> bool:
        return self.blocker is None and self.unanswered

    @property
    def blocked_by(self) -> Blocker | None:
        """The stop, unless a person has filled the cell since."""
        return self.blocker if self.blocker and self.unanswered else None

    @property
    def input_version(self) -> InputVersion:
        return InputVersion(self.input, self.reopened_at)

    def announced(self, version: int) -> Self:
        """Mark the held value, or its absence, for the patch of that record version."""
        unechoed = self.unechoed
        if self.held and self.held is not self.caller and self.held.data is not None:
            mark = loose_digest(self.held.data)
            if unechoed[-1:] != (mark,):
                unechoed = (*unechoed, mark)[-_ECHO_WINDOW:]
        return replace(self, announced_in=version, unechoed=unechoed)
