"""A record's open translations, each with the segments that it still needs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from glossline.checks.proofreading import notes_on_other
from glossline.checks.verdicts import doubt_notes
from glossline.config.root import TypeConfig
from glossline.config.translation import TranslateConfig
from glossline.pipeline.workers.claims import Claim, parked
from glossline.pipeline.workers.configurations import Configuration, made_notes, setup_of_whole
from glossline.pipeline.workers.memory import MemoryPlaces, whole_unit
from glossline.pipeline.workers.recollection import MemoryPlace, Recollection
from glossline.ports.storage import Remembered
from glossline.records.cells import Owner, Slot, Task, Value
from glossline.records.leaves import configured_as
from glossline.text.rich_text import like_source
from glossline.translation.drafts import Draft
from glossline.translation.segments import Segmented, split
from glossline.translation.units import Rejected, Translated, Unit, check_unit


@dataclass(eq=False)
class Goal:
    """One open cell."""

    claim: Claim
    slot: Slot
    config: TranslateConfig
    model: str
    whole: Unit
    text: Segmented
    units: list[Unit]
    """The segments in order. One that repeats is here each time, but in `places` only once."""
    places: dict[Unit, list[MemoryPlace]]
    """Where each segment is remembered."""
    editors_place: MemoryPlace | None
    configuration: Configuration
    clock: Callable[[], float]
    done: dict[Unit, Translated] = field(default_factory=dict)
    recalled: dict[Unit, Remembered] = field(default_factory=dict)
    """The segments in `done` that came from memory."""
    settled: bool = False

    @property
    def setup(self) -> str:
        """The set-up under which the model answers today."""
        return self.configuration.translation_setup(self.whole.source_lang, self.whole.target_lang)

    @property
    def is_repaired(self) -> bool:
        """Whether every segment is translated, and one of them needed a repair."""
        is_whole = len(self.done) == len(self.places)
        return is_whole and any(done.repaired for done in self.done.values())

    def all_places(self) -> Iterator[MemoryPlace]:
        if self.editors_place:
            yield self.editors_place
        for places in self.places.values():
            yield from places

    def missing(self) -> list[Unit]:
        return [] if self.settled else [unit for unit in self.places if unit not in self.done]

    def draft_keys(self, unit: Unit) -> list[str]:
        """The keys under which the unit's draft may be. The last survives edits to other fields.

        Each key includes when the cell was reopened, so a reopened cell finds no earlier draft.
        """
        reopened_at = self.claim.record.cells[self.slot].reopened_at
        suffix = f"@{reopened_at}" if reopened_at else ""
        return [place.key + suffix for place in self.places[unit]]

    def recall(self, remembered: Recollection) -> None:
        """Take an editor's translation from memory, or else the segments that a model has done."""
        cell = self.claim.record.cells[self.slot]
        forced = cell.forced and cell.reopened_at is not None
        edited = remembered.at(self.editors_place) if self.editors_place and not forced else None
        if edited and not check_unit(self.whole, edited.text, self.config):
            self._fill(Value(edited.text, Owner.RULE, notes={"rule": "editor"}))
            return
        for unit, places in self.places.items():
            for entry in map(remembered.at, places):
                # A reopened cell reuses only the answers that were made after it was reopened.
                if not entry or not entry.model or entry.at <= (cell.reopened_at or 0):
                    continue
                answer = Translated(entry.text, entry.model, repaired=False, doubts=entry.doubts)
                if self._still_passes(unit, answer):
                    self.done[unit] = answer
                    self.recalled[unit] = entry
                    break
        self._complete()

    def take(self, unit: Unit, result: Translated | Rejected) -> None:
        """Accept one segment's result. The last one fills the cell, and a rejected one fails it."""
        if self.settled:
            return
        if isinstance(result, Translated):
            self.done[unit] = result
            self._complete()
        else:
            self._park(result)

    def _still_passes(self, unit: Unit, translated: Translated) -> bool:
        """Check only the structure. Its meaning was checked when it was new, and that is slow."""
        if translated.doubts and Draft.of(translated).verdict.under(self.config.on_doubt).findings:
            return False
        return not check_unit(unit, translated.text, self.config)

    def _complete(self) -> None:
        """Once every segment is translated, join them, check the whole, and settle the cell."""
        if len(self.done) < len(self.places):
            return
        text = self.text.join([self.done[unit].text for unit in self.units])
        is_assembled = self.units and self.units != [self.whole]
        findings = check_unit(self.whole, text, self.config) if is_assembled else []
        if findings:
            self._park(Rejected.invalid(findings, text))
        elif models := {done.model for done in self.done.values()}:
            notes = doubt_notes(doubt for unit in self.places for doubt in self.done[unit].doubts)
            notes |= self._notes_on_others()
            self._fill(Value(text, Owner.MODEL, author=", ".join(sorted(models)), notes=notes))
        else:
            self._fill(Value(text, Owner.RULE, notes={"rule": "nothing_to_translate"}))

    def _notes_on_others(self) -> dict[str, Any]:
        """Provenance notes with the alternative translations that proofreading set aside."""
        others = list(filter(None, (self.done[unit].other for unit in self.places)))
        if not others:
            return {}
        texts, objections = zip(*others, strict=True)
        return notes_on_other("\n\n".join(texts), objections[0])

    def _fill(self, value: Value) -> None:
        """Settle the cell with a checked text, which for rich text becomes the editor's nodes."""
        data = like_source(value.data, self.claim.record.source(self.slot.field))
        self.settled = True
        notes = {**value.notes, **self._made_notes()}
        self.claim.settle(self.slot, replace(value, data=data, notes=notes))

    def _made_notes(self) -> dict[str, Any]:
        """Provenance notes with the text's time and configuration. Reused answers keep theirs."""
        entries = self.recalled.values()
        is_all_recalled = bool(entries) and len(entries) == len(self.places)
        at = max(entry.at for entry in entries) if is_all_recalled else self.clock()
        setup = setup_of_whole([entry.setup for entry in entries], self.setup)
        if setup is None:
            return made_notes(at, config=None)
        config = self.configuration.of_translation(setup, self.slot.field, self.whole, self.config)
        return made_notes(at, config)

    def _park(self, why: Rejected) -> None:
        """Settle the cell as failed."""
        self.settled = True
        blocker = parked(
            Task.TRANSLATE,
            why.code,
            why.message,
            model=self.model,
            findings=why.findings,
            candidate=why.candidate,
            slot=self.slot,
        )
        self.claim.settle(self.slot, blocker)


def goals_of(
    claim: Claim,
    type_config: TypeConfig,
    model: str,
    configuration: Configuration,
    clock: Callable[[], float],
) -> Iterator[Goal]:
    """A goal for each open translation. `type_config` is without the record's own terms."""
    record = claim.record
    places = MemoryPlaces(record, type_config, model)
    sources: dict[str, tuple[Unit, Segmented]] = {}
    for slot in record.open_cells(Task.TRANSLATE):
        if slot.field not in sources:  # A field is split once, for all its languages.
            any_language = whole_unit(record, slot, type_config)
            format = type_config.formats.get(configured_as(slot.field), "text")
            sources[slot.field] = any_language, split(any_language.text, format)
        any_language, text = sources[slot.field]
        whole = any_language._replace(target_lang=slot.language or "")
        units = _segment_units(whole, text)
        unit_places = {unit: places.of_model(unit, is_long=len(units) > 1) for unit in units}
        yield Goal(
            claim,
            slot,
            places.config,
            model,
            whole,
            text,
            units,
            unit_places,
            places.of_editor(whole),
            configuration,
            clock,
        )


def _segment_units(whole: Unit, text: Segmented) -> list[Unit]:
    """A unit for each segment. A `max_length` binds a segment only if it is the only one."""
    if text.segments == (whole.text,):
        return [whole]
    limit = whole.max_length if len(text.segments) == 1 else None
    return [whole._replace(text=segment, max_length=limit) for segment in text.segments]
