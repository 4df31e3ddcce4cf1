"""A cell: one field in one language, the values that compete for it, and whether it is open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

from glossline.errors import Finding
from glossline.records.echoes import echo_digest, is_empty
from glossline.text.values import loose_digest

ECHO_WINDOW = 200
"""How many of its announced values a cell recognises when they come back."""

EARLIER_SOURCE = "earlier"
"""The input hash of a value that was written for a source text which the record never held."""

SET_ASIDE_DOUBT = {
    "code": "set_aside",
    "message": "This item is new, and a correction was set aside from its list. It may fit here.",
}


class Task(StrEnum):
    TRANSLATE = "translate"
    EXTRACT = "extract"


class Owner(StrEnum):
    EDITOR = "editor"
    CALLER = "caller"
    RULE = "rule"
    MODEL = "model"


class Action(StrEnum):
    """What an editor can do to a cell."""

    APPROVE = "approve"
    UNAPPROVE = "unapprove"
    CORRECT = "correct"
    RELEASE = "release"
    UNDO = "undo"


class Slot(NamedTuple):
    """Where a cell is."""

    field: str
    language: str | None = None

    @property
    def task(self) -> Task:
        """The task that fills a cell here, if any does."""
        return Task.TRANSLATE if self.language else Task.EXTRACT


class InputVersion(NamedTuple):
    """What an open cell needs answered. An answer is stored only if this has not changed since."""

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

    def answering(self, input: str) -> "Value":
        return Value(self.data, self.owner, input, self.author, self.notes)


class Approval(NamedTuple):
    """A person accepted this value as the answer to this input."""

    by: str
    at: float
    value: Value
    input: str


class Earlier(NamedTuple):
    """How a cell stood before an editor's change, for an undo to restore."""

    correction: int | None
    """The number of the history's entry with the correction that the cell had."""
    beneath: str
    """A digest of the caller's and the machine's values."""
    approval: tuple[str, float] | None = None
    """By whom, and when."""
    forced: bool = False
    reopened_at: float | None = None


class HistoryEntry(NamedTuple):
    """One change that an editor made to a cell."""

    number: int
    action: Action
    by: str | None
    at: float | None
    """None for a correction that is older than the history."""
    via: str | None
    input: str
    """The hash of the cell's input at the time."""
    data: Any = None
    """The value that a correction gave."""
    earlier: Earlier | None = None
    undone: bool = False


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


class Cell(NamedTuple):
    """Each kind of owner has a place of its own, so outranking a value never destroys it."""

    task: Task | None = None
    """What fills this cell. None for source text, and for fields that we only keep."""
    editor: Value | None = None
    caller: Value | None = None
    machine: Value | None = None
    """A model's or a rule's value."""
    set_aside: Value | None = None
    """An editor's value while there is no source to show it beside. It returns with the source."""
    forced: bool = False
    """`force_update` lets the machine's value outrank the caller's."""
    approval: Approval | None = None
    """Read it through `approved`. One that has ended is dropped before the record is stored."""
    history: tuple[HistoryEntry, ...] = ()
    """Oldest first."""
    may_be_rewritten: bool = False
    """This is a new list item, and may be a rewording of one whose correction is set aside."""

    input: str = ""
    """The hash of the current source text, and of whatever else decides the answer."""
    wanted: bool = False
    """The configuration, or the last save, asks for this cell."""
    named: bool = False
    """A save asked for this language by leaving it blank."""
    reopened_at: float | None = None
    """When `force_update` or `reprocess` asked for a new value although the input is the same."""
    blocker: Blocker | None = None

    version: int = 0
    """The record version that last changed this cell's value or input."""
    announced_in: int = 0
    """The record version whose patch last had this cell."""
    saved: str | None = None
    """The digest of what the previous save had here."""
    sent: tuple[str, ...] = ()
    """The digests of the machines' and editors' values that were announced, oldest first."""
    awaited: int = 0
    """How many of the last of `sent` are newer than the last echo."""

    @property
    def held(self) -> Value | None:
        """The value that readers see."""
        if self.forced:
            return self.editor or self.machine or self.caller
        return self.editor or self.caller or self.machine

    @property
    def shown(self) -> Any:
        """The data that readers see, or None."""
        return self.held.data if self.held else None

    @property
    def shows_caller(self) -> bool:
        return self.held is not None and self.held.owner is Owner.CALLER

    @property
    def shows_machine(self) -> bool:
        return self.held is not None and self.held.owner in (Owner.MODEL, Owner.RULE)

    @property
    def approved(self) -> Approval | None:
        """The approval, until the value or the input changes, or a new value is asked for."""
        given = self.approval
        if given is None or self.reopened_at is not None:
            return None
        return given if (given.value, given.input) == (self.held, self.input) else None

    @property
    def stale(self) -> bool:
        held = self.held
        return held is not None and held.input != self.input and not self.approved

    @property
    def is_outdated(self) -> bool:
        """Whether readers see a machine's value that was made for another input."""
        return self.shows_machine and self.machine is not None and self.machine.input != self.input

    @property
    def doubts(self) -> Sequence[Mapping[str, str]]:
        """Why the value that readers see may be wrong. An approval hides them while it lasts."""
        held = self.held
        if held is None or self.approved:
            return ()
        doubts: Sequence[Mapping[str, str]] = held.notes.get("doubts", ())
        if self.may_be_rewritten and self.shows_machine:
            return [*doubts, SET_ASIDE_DOUBT]
        return doubts

    @property
    def needs_review(self) -> bool:
        """Whether the value is doubted or stale, and no model is about to replace it."""
        return bool(self.task and (self.doubts or self.stale)) and not self.is_open

    @property
    def unanswered(self) -> bool:
        """Whether a machine's value is wanted here, and there is none for today's input."""
        if not self.wanted or self.editor or (self.caller and not self.forced):
            return False
        return self.reopened_at is not None or not self.machine or self.machine.input != self.input

    @property
    def is_open(self) -> bool:
        return self.blocker is None and self.unanswered

    @property
    def blocked_by(self) -> Blocker | None:
        """The blocker, unless a person has filled the cell since."""
        return self.blocker if self.blocker and self.unanswered else None

    @property
    def input_version(self) -> InputVersion:
        return InputVersion(self.input, self.reopened_at)

    @property
    def must_be_kept(self) -> bool:
        """Whether the cell must be kept even when it is empty and unwanted."""
        return bool(self.announced_in or self.sent or self.set_aside or self.history)

    @property
    def differs_upstream(self) -> bool:
        """Whether the service's last save had a different value here from the one readers see."""
        data = self.shown
        if self.saved is None:
            return not is_empty(data)
        if is_empty(data):
            return True
        return self.saved != loose_digest(data) and self.saved != echo_digest(data)

    def awaits(self, value_digest: str | None) -> bool:
        """Whether this digest is of a value that was announced since the last echo."""
        return value_digest in self.sent[len(self.sent) - self.awaited :]

    def echoed(self, value_digest: str | None) -> Self:
        """The cell after a save has sent back one of our announced values, with this digest.

        From then on, only the values announced after that one are still expected back (`awaited`).
        """
        if not self.awaits(value_digest):
            return self._replace(saved=value_digest)
        announced_later = self.sent[::-1].index(value_digest)
        return self._replace(saved=value_digest, awaited=announced_later)

    def announced(self, version: int) -> Self:
        """The cell, marked to go out in that version's patch with what readers see, even nothing.

        A machine's or editor's value also goes into `sent`, to be known when it is saved back.
        """
        cell = self._replace(announced_in=version)
        if not self.held or self.shows_caller or is_empty(self.held.data):
            return cell
        value_digest = echo_digest(self.held.data)
        others = [earlier for earlier in self.sent if earlier != value_digest]
        sent = (*others, value_digest)[-ECHO_WINDOW:]
        awaited = self.awaited if self.awaits(value_digest) else self.awaited + 1
        return cell._replace(sent=sent, awaited=min(awaited, len(sent)))

    def knowing(self, value_digest: str) -> Self:
        """The cell with this digest as the oldest in `sent`, so that the value counts as ours."""
        if value_digest in self.sent:
            return self
        newer = self.sent[-(ECHO_WINDOW - 1) :]  # This leaves room for one more.
        return self._replace(sent=(value_digest, *newer), awaited=min(self.awaited, len(newer)))

    def rehashed(self, old_hash: str, new_hash: str, *, apart_from: "Cell") -> Self:
        """The cell with its values and history moved from input hash `old_hash` to `new_hash`.

        So they do not turn stale. Those that the cell `apart_from` has too keep their old hash.
        """

        def moved(value: Value | None, exempt: Value | None) -> Value | None:
            if value and value.input == old_hash and value != exempt:
                return value.answering(new_hash)
            return value

        history = []
        for entry in self.history:
            is_moved = entry.input == old_hash and entry not in apart_from.history
            history.append(entry._replace(input=new_hash) if is_moved else entry)
        return self._replace(
            editor=moved(self.editor, apart_from.editor),
            caller=moved(self.caller, apart_from.caller),
            machine=moved(self.machine, apart_from.machine),
            history=tuple(history),
        )

    def without_what_has_ended(self, before: "Cell") -> Self:
        """The cell without an approval that has lapsed, or a machine value made for an older input.

        The old value stays if readers saw it `before` this write, and its replacement is awaited.
        """
        cell = self
        if cell.is_outdated and not (cell.is_open and before.held == cell.held):
            cell = cell._replace(machine=None)
        if cell.approval and not cell.approved:
            cell = cell._replace(approval=None)
        return cell

    def emptied(self) -> "Cell":
        """The cell without its values. It keeps its history, `sent`, and a correction set aside."""
        return Cell(
            self.task,
            set_aside=self.editor or self.set_aside,
            history=self.history,
            version=self.version,
            announced_in=self.announced_in,
            sent=self.sent,
            awaited=self.awaited,
        )


EMPTY = Cell()
"""A cell that has never been written."""
