"""Who wrote each translation, and for which source: the hashes that tell outdated from current."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from glossline.errors import Invalid
from glossline_cli.files.disk import atomic_write
from glossline_cli.locales.formats.catalog import TextSlot, decode, digest, read_existing

LOCK_NAME = "glossline.lock"
OURS = ("model", "mock", "draft", "copy")
REMOVED = "removed"
NO_NOTE = "-"
ABOUT_TO_WRITE = " (about to write)"
"""After a catalog's name: the marks of texts that may or may not have reached that catalog."""
UNUSED = "(unused) "
"""Before a key that the source has lost. Its mark is kept, in case the key comes back."""

_CONFLICT = re.compile(r"^<{7}.*\n((?s:.*?))(?:^\|{7}(?s:.*?))?^={7}\s+?((?s:.*?))^>{7}.*", re.M)


class Mark(NamedTuple):
    owner: str
    """`model`; `mock`; `draft`, a model's that was flagged fuzzy; `copy`, of the source; `person`;
    `stale`, a person's for a source that has since changed; or `removed`, a person's for a source
    that has left its list."""
    source: str
    value: str
    note: str = ""  # the translator's note that a model was given; empty if that is not known

    @classmethod
    def of(cls, owner: str, source: str, value: str) -> "Mark":
        return cls(owner, digest(source), text_digest(value))

    @classmethod
    def of_slot(cls, owner: str, slot: TextSlot, value: str) -> "Mark":
        return cls(owner, digest(slot.source), text_digest(value), _note(slot.context))

    def in_use(self) -> "Mark":
        return self._replace(owner="person") if self.owner == REMOVED else self


def text_digest(translation: str) -> str:
    """Leading and trailing line breaks are copied from the msgid, so they do not count."""
    return digest(translation.strip("\n"))


@lru_cache(maxsize=1 << 16)
def _note(context: str | None) -> str:
    """A digest of what people wrote for the translator: all but the key and the plural form."""
    made = ("Key: ", "Plural form ", "Ordinal form ")
    note = "\n".join(line for line in (context or "").split("\n") if not line.startswith(made))
    return digest(note) if note else NO_NOTE


class State(Enum):
    CURRENT = auto()
    OPEN = auto()
    STALE = auto()


class Marks:
    """One catalog's part of the lock file."""

    def __init__(
        self, marks: Mapping[str, Mark], unconfirmed: Mapping[str, Mark] | None = None
    ) -> None:
        self.marks = marks
        self.unconfirmed = unconfirmed or {}
        both = (*self.marks.values(), *self.unconfirmed.values())
        self.ours = {mark.value: mark for mark in both if mark.owner in OURS}

    @classmethod
    def of(cls, lock: Mapping[str, Mapping[str, Mark]], name: str) -> "Marks":
        return cls(lock.get(name, {}), lock.get(name + ABOUT_TO_WRITE))

    def without_root(self, language: str, slots: Sequence[TextSlot]) -> "Marks":
        """Version 0.1 took the root of `{"en": {…}}` for a part of each key."""
        root = f"{language}/"
        has_root = self.marks and all(key.startswith(root) for key in self.marks)
        if not has_root or any(slot.key.startswith(root) for slot in slots):
            return self
        return Marks({key.removeprefix(root): mark for key, mark in self.marks.items()})

    def was_removed(self, slot: TextSlot) -> bool:
        """Whether somebody blanked or deleted a translation of this very source."""
        mark = self.marks.get(slot.key) if slot.value is None else None
        return mark is not None and mark.source == digest(slot.source)

    def is_copy(self, slot: TextSlot) -> bool:
        mark = self.marks.get(slot.key)
        return mark is not None and mark.owner == "copy" and slot.value == slot.source

    def last(self, key: str) -> Mark | None:
        return self.marks.get(key) or self.marks.get(UNUSED + key)

    def current(self, slot: TextSlot) -> Mark | None:
        """The mark for what the slot holds now."""
        if slot.value is None:
            return None
        now, before = Mark.of("person", slot.source, slot.value), self.last(slot.key)
        if (intended := self.unconfirmed.get(slot.key)) and intended.value == now.value:
            before = intended
        if before is None:
            # msgmerge carries a translation over to the reworded msgid, and flags it fuzzy.
            return self.ours.get(now.value, now) if slot.fuzzy else now
        if before.value == now.value:
            if before.owner == "draft" and not slot.fuzzy:
                return now  # A person has reviewed it.
            moved_on = before.owner not in OURS and before.source != now.source
            return now._replace(owner="stale") if moved_on else before
        # A person edited the model's text, which was for an older source. The edit may be too.
        if before.owner in OURS and before.source != now.source:
            return now._replace(owner="stale")
        return now

    def state(self, slot: TextSlot, *, redo_mock: bool) -> State:
        mark = self.current(slot)
        if mark is None:
            return State.STALE if slot.obstacle else State.OPEN
        # A person who takes the fuzzy flag off has accepted the text for its new msgid.
        accepted = slot.key_holds_source and not slot.fuzzy
        if mark.owner in OURS and mark.source != digest(slot.source) and not accepted:
            return State.OPEN
        if mark.owner in OURS and mark.note and mark.note != _note(slot.context):
            return State.OPEN
        if mark.owner == "mock" and redo_mock:
            return State.OPEN
        return State.STALE if slot.fuzzy or mark.owner == "stale" else State.CURRENT

    def updated(self, slots: Iterable[TextSlot], written: Mapping[str, Mark]) -> dict[str, Mark]:
        marks = {}
        for slot in slots:
            mark = written.get(slot.key) or self.current(slot)
            if mark and not (mark.owner == "person" and slot.key_holds_source):
                # Marks of version 0.1 take today's note, but an idle run rewrites few of them.
                if mark.owner in OURS and not mark.note:
                    note = _note(slot.context)
                    mark = mark._replace(note=note) if written or note != NO_NOTE else mark
                marks[slot.key] = mark
        return marks


def read_lock(path: Path) -> dict[str, dict[str, Mark]]:
    return _read(path)[0]


def _read(path: Path) -> tuple[dict[str, dict[str, Mark]], bool]:
    """The marks, and whether the file needs mending.

    Of a merge's conflict, both sides are read. Where they differ, the catalog's text decides.
    """
    text = decode(path, read_existing(path), "utf-8-sig") or "{}"
    sides = list(dict.fromkeys(_with_commas(_CONFLICT.sub(side, text)) for side in (r"\1", r"\2")))
    lock: dict[str, dict[str, Mark]] = {}
    try:
        for name, lines in (file for side in sides for file in json.loads(side).items()):
            marks = lock.setdefault(name, {})
            for key, line in lines.items():
                mark = Mark(*line.split())
                if marks.setdefault(key, mark).value != mark.value:
                    lock.setdefault(name + ABOUT_TO_WRITE, {})[key] = mark
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        where = f"{path}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else path
        raise Invalid("bad_lock", f"{where}: the lock file is damaged; restore it.") from error
    return lock, sides != [text]


def _with_commas(text: str) -> str:
    """People delete lines and keep both sides of a conflict, without minding JSON's commas."""
    return re.sub(r'(["}]),?(?=\r?\n\s*+(?:(")|\}))', lambda m: m[1] + "," * bool(m[2]), text)


def update_lock(path: Path, changes: Mapping[str, dict[str, Mark]]) -> None:
    """Replace these catalogs' marks. The file is read again, since another run may share it."""
    before, needs_mending = _read(path)
    after = {name: marks for name, marks in {**before, **changes}.items() if marks}
    if after == before and not needs_mending:
        return
    files = {
        name: {key: " ".join(m).rstrip() for key, m in marks.items()}
        for name, marks in after.items()
    }
    with atomic_write(path) as out:
        out.write(json.dumps(files, indent=1, sort_keys=True) + "\n")
