"""What a record ought to hold, worked out from what people said. It uses nothing of the product."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tests.simulation.deployments import EXTRACTED, LANGUAGES, SOURCES, TRANSLATED
from tests.simulation.judges.items import LISTS, name_items

PARAGRAPH = "\n\n"
WHOLE = "whole"
"""The part of a record that only a full save sets: all but its lists."""
# A full save with a lower version may be refused this long after a partial one.
_OVERTAKING_SECONDS = 900


@dataclass(eq=False)
class Save:
    """What upstream sent. With no `texts`, it is a delete."""

    id: str
    key: tuple
    source_version: int | None
    texts: dict | None
    values: dict = field(default_factory=dict)
    """By position and language: what a person typed, or what upstream took from our patches."""
    echoes: frozenset = frozenset()
    """The cells whose value no caller wrote."""
    items: tuple = ()
    parts: frozenset | None = None
    """The lists that it sets, if it is partial."""
    languages: tuple | None = None
    fields: dict | None = None
    """A recipe's, as they are sent."""
    force: bool = False
    malformed: bool = False
    accepted: bool = False
    emitted_at: float | None = None
    """When it was first put on the bus, if it went only that way."""
    file: str | None = None
    """The name of its import."""
    settled: bool = False


class Seen(NamedTuple):
    """What an editor was looking at."""

    version: int
    content: tuple | None
    """The source and the value, if the decision names them in place of the version."""


class Correction(NamedTuple):
    cell: tuple
    value: str | None
    seen: Seen
    release: bool = False


class Approval(NamedTuple):
    cell: tuple
    seen: Seen
    given: bool
    """False if it is withdrawn."""


class Undo(NamedTuple):
    cell: tuple
    seen: Seen
    source: object
    """The source when the decision was made."""
    earlier: "Cell"
    """The cell just before the decision that is undone."""


class Discard(NamedTuple):
    """A set-aside correction is given up for good."""

    cell: tuple


class Reprocess(NamedTuple):
    field: str | None
    language: str | None
    missing_only: bool


class Cell(NamedTuple):
    editor: tuple = ()
    """The editor's value, which may be None, alone in a tuple."""
    aside: tuple = ()
    """Likewise, while the cell's source is withdrawn."""
    written_for: object = None
    """The source that the editor's value was written for."""
    caller: str | None = None
    typed_for: str | None = None
    """The text of the item that the caller's value was typed in, where that is certain."""
    said: str | None = None
    """What the previous save had here."""
    ours: tuple = ()
    """Values that we announced, and that upstream has not yet echoed or passed."""
    may_outrank: bool = False
    """A forced save lets the model replace the caller's value."""
    forced: bool = False
    reopened: bool = False
    reopened_at: float = 0
    required: bool = False
    approved: bool = False
    """A person accepted what is on show, and neither it nor its source has changed since."""
    shown: tuple = (None, None)
    """The value that readers see, and its owner."""
    answers: object = None
    """The source that a machine's value on show was made from."""
    changed_in: int = 0
    made: str | None = None
    """The last value that a worker stored."""
    in_question: bool = False
    """Its list has had a correction set aside ever since its item was added."""
    words: frozenset = frozenset()
    """Every source and value that it has had."""


@dataclass(frozen=True)
class Truth:
    type: str
    texts: dict | None = None
    """By a top-level field's name, or by an item's."""
    items: dict = field(default_factory=dict)
    gone: dict = field(default_factory=dict)
    """The items that have been removed, by name."""
    languages: tuple | None = None
    cells: dict = field(default_factory=dict)
    order: tuple = ()
    """The source version and the arrival of each full save and delete that was applied."""
    partials: dict = field(default_factory=dict)
    """Likewise, of the last partial save of each list."""
    deleted_in: int = 0
    obeyed: frozenset = frozenset()
    last: dict = field(default_factory=dict)
    """The save or delete that set each part."""
    last_edit: dict = field(default_factory=dict)
    """For each part, the last save that set it and changed a text of the record."""
    row: int = 0
    """Counts the changes after which an extraction starts afresh."""

    def source(self, cell):
        """What a cell is made from, or None if that is missing or blank."""
        texts = self.texts or {}
        if cell[1]:
            return texts.get(cell[0]) or None
        sources = tuple(texts.get(name) or None for name in SOURCES)
        return sources if any(sources) else None

    def needs(self, cell):
        """Whether a model may be asked for this cell."""
        facts, source = self.cells[cell], self.source(cell)
        if not source or facts.editor or (facts.caller and not facts.may_outrank):
            return False
        return facts.reopened or facts.answers != source

    def content(self, cell):
        """What an editor sees of a cell."""
        value, owner = self.cells[cell].shown
        # An editor's null is a value too.
        return self.source(cell), value, owner is not None

    def part(self, cell):
        item = self.items.get(cell[0]) or self.gone.get(cell[0])
        return item.list if item else WHOLE

    def is_late(self, save, arrived_at):
        return self._is_behind_the_whole(save, arrived_at) or not self._parts(save, arrived_at)

    def may_be_refused(self, save, arrived_at):
        """Whether it is late, or so far behind a partial save that its versions seem restarted."""
        mine = save.source_version or 0
        ahead = [at for version, at in self.partials.values() if version > mine]
        patience = _OVERTAKING_SECONDS * (self.texts is not None)
        seems_restarted = not save.parts and any(arrived_at >= at + patience for at in ahead)
        return seems_restarted or self.is_late(save, arrived_at)

    def _parts(self, save, arrived_at):
        """The parts that a save sets: those that it has, and that no later partial save has set."""
        rank = save.source_version or 0, arrived_at
        parts = save.parts or (WHOLE, *LISTS)
        return {part for part in parts if self.partials.get(part, rank) <= rank}

    def _is_behind_the_whole(self, save, arrived_at):
        """Different versions decide. Between any other two saves, arrival does."""
        if not self.order:
            return False
        mine = save.source_version
        highest = max((v for v, _ in self.order if v is not None), default=None)
        if any(version is None and at > arrived_at for version, at in self.order):
            return True
        if mine is None or mine == highest:
            undoes_delete = mine is not None and self.texts is None and save.texts is not None
            return undoes_delete or self.order[-1][1] > arrived_at
        return highest is not None and mine < highest

    def has_noted(self, save, arrived_at):
        """Whether the order is already what this save would make it. Events can share a second."""
        if save.parts:
            rank = save.source_version or 0, arrived_at
            return all(self.partials.get(part) == rank for part in self._parts(save, arrived_at))
        versions = [v for v, at in self.order if v is not None or at == arrived_at]
        return save.source_version in versions and self.order[-1][1] == arrived_at

    def after_save(self, save, deployment, version, now, arrived_at):
        parts = self._parts(save, arrived_at)
        ordered = self._with_order(save, parts, arrived_at)
        if save.texts is None:
            ordered = ordered._erased(parts, version)
            if ordered.texts is None:
                return ordered
        after = ordered._with_texts(save, parts)
        positions = {name: item.position for name, item in after.items.items()}
        force = save.force and save.id not in self.obeyed
        cells = {}
        for cell in _cells(self.type, after.texts, after.items):
            facts = ordered.cells.get(cell, Cell())
            languages = after.languages or deployment.languages
            facts = facts._replace(
                editor=facts.editor or facts.aside,
                aside=(),
                required=cell[1] in languages if cell[1] else deployment.extracts,
            )
            typed = facts.caller
            if after.part(cell) in parts:
                place = positions.get(cell[0], cell[0]), cell[1]
                facts = _told(facts, save.values.get(place), place in save.echoes)
            if cell[0] in after.items and facts.caller not in (None, typed):
                facts = facts._replace(typed_for=ordered._typed_for(after, cell, facts.caller))
            same_source = self.source(cell) == after.source(cell)
            spared = facts.editor or (same_source and _stays_approved(facts))
            cells[cell] = _forced(facts, now) if force and cell[1] and not spared else facts
        withdrawn = {c: _withdrawn(f) for c, f in ordered.cells.items() if c not in cells}
        is_edit = (after.texts, after.items) != (self.texts, self.items)
        return replace(
            after,
            cells=cells | withdrawn,
            obeyed=after.obeyed | {save.id},
            last_edit=self.last_edit | dict.fromkeys(parts if is_edit else (), save),
        )

    def _with_order(self, save, parts, arrived_at):
        last = self.last | dict.fromkeys(parts, save)
        if save.parts:
            partials = self.partials | dict.fromkeys(parts, (save.source_version or 0, arrived_at))
            return replace(self, last=last, partials=partials)
        return replace(self, last=last, order=(*self.order, (save.source_version, arrived_at)))

    def _erased(self, parts, version):
        """A delete leaves only what the partial saves that overtook it have said."""
        deleted_in = self.deleted_in if self.texts is None and self.deleted_in else version
        order = {"order": self.order, "partials": self.partials, "last": self.last}
        erased = Truth(self.type, deleted_in=deleted_in, **order)
        if parts.issuperset(LISTS):
            return erased
        items = {name: item for name, item in self.items.items() if item.list not in parts}
        cells = {
            cell: Cell(caller=facts.caller, said=facts.said)
            for cell, facts in self.cells.items()
            if cell[0] in items
        }
        return replace(erased, texts={}, items=items, cells=cells)

    def _with_texts(self, save, parts):
        """The sources and the items after a save that sets these parts."""
        staying = [item for item in self.items.values() if item.list not in parts]
        saved = [item for item in save.items if item.list in parts]
        in_order = sorted([*staying, *saved], key=lambda item: LISTS.index(item.list))
        waiting = {name for (name, _), facts in self.cells.items() if facts.aside}
        missed = {name: item for name, item in self.gone.items() if name in waiting}
        items = name_items(in_order, self.items, missed)
        gone = {name: item for name, item in (self.gone | self.items).items() if name not in items}
        if WHOLE in parts:
            texts, languages = save.texts or {}, save.languages
        else:
            texts = {name: t for name, t in (self.texts or {}).items() if name not in self.items}
            languages = self.languages
        texts = texts | {name: item.text for name, item in items.items()}
        return replace(self, texts=texts, items=items, gone=gone, languages=languages)

    def _typed_for(self, after, cell, value):
        """A value that is left on a reworded item is for the old text. A copy may be for either."""
        item = after.items[cell[0]]
        holders = [
            name
            for name, other in self.items.items()
            if other.kind == item.kind and self.cells[name, cell[1]].caller == value
        ]
        if cell[0] in self.items or not holders:
            return item.text
        texts = {self.cells[name, cell[1]].typed_for for name in holders}
        is_reworded = all(name in after.gone for name in holders)
        return texts.pop() if is_reworded and len(texts) == 1 else None

    def after_approval(self, approval):
        facts = self.cells[approval.cell]._replace(approved=approval.given)
        if approval.given:
            facts = facts._replace(forced=False, reopened=False)
        return self.with_cells({approval.cell: facts})

    def after_correction(self, correction):
        facts = self.cells[correction.cell]
        if correction.release:
            return self.with_cells({correction.cell: facts._replace(editor=())})
        facts = facts._replace(
            editor=(correction.value,),
            written_for=self.source(correction.cell),
            forced=False,
            reopened=False,
        )
        return self.with_cells({correction.cell: facts})

    def after_undo(self, undo):
        earlier = undo.earlier
        facts = self.cells[undo.cell]._replace(
            editor=earlier.editor, written_for=earlier.written_for, approved=earlier.approved
        )
        if (facts.caller, facts.made) == (earlier.caller, earlier.made):
            # A new value that was being awaited is awaited again.
            facts = facts._replace(forced=earlier.forced, reopened=earlier.reopened)
        return self.with_cells({undo.cell: facts})

    def after_discard(self, cell):
        return self.with_cells({cell: self.cells[cell]._replace(aside=())})

    def after_reprocess(self, choice, now):
        return self.with_cells(
            {
                cell: facts._replace(reopened=True, reopened_at=now)
                for cell, facts in self.cells.items()
                if choice.field in (None, cell[0])
                and choice.language in (None, cell[1])
                and not (choice.missing_only or facts.approved)
            }
        )

    def with_cells(self, cells):
        return replace(self, cells=self.cells | cells)


def _cells(type_name, texts, items):
    fields = [name for name in TRANSLATED[type_name] if name in texts] + list(items)
    extracted = EXTRACTED if type_name == "job" else ()
    return [(f, tag) for f in fields for tag in LANGUAGES] + [(name, None) for name in extracted]


def _told(facts, value, is_echo):
    said = facts._replace(said=value)
    if value is None:
        return said._replace(caller=None)
    if value == facts.said:
        return facts
    if value in facts.ours:
        return said._replace(ours=facts.ours[facts.ours.index(value) + 1 :])
    if value == facts.shown[0]:
        return said
    if is_echo:
        # Upstream has gone back to an older value of ours, and so given up any of its own.
        return said._replace(caller=None)
    return said._replace(caller=value, ours=(), may_outrank=False, forced=False, reopened=False)


def _stays_approved(facts):
    """Whether a save, which has made these facts of a cell, leaves its approved value alone."""
    value, owner = facts.shown
    if not facts.approved:
        return False
    return facts.caller == value if owner == "caller" else not facts.caller or facts.may_outrank


def _withdrawn(facts):
    """A field or an item that goes takes its values along, but a correction comes back with it."""
    return Cell(
        ours=facts.ours,
        aside=facts.editor or facts.aside,
        written_for=facts.written_for,
        words=facts.words,
    )


def _forced(facts, now):
    return facts._replace(may_outrank=True, forced=facts.required, reopened=True, reopened_at=now)
