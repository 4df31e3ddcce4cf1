"""The translations that catalogs hold, each beside its source."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from glossline.errors import Invalid
from glossline.text.values import storable
from glossline.translation import gate
from glossline.translation.examples import LONGEST_EXAMPLE
from glossline_cli.locales.discovery.keys import is_for_a_program, matcher
from glossline_cli.locales.discovery.sources import USUAL_SOURCE
from glossline_cli.locales.formats.catalog import TextSlot
from glossline_cli.locales.sync.lock import Marks, State
from glossline_cli.locales.sync.targets import Opened

PairState = Literal["person", "model", "mock", "stale", "missing"]


@dataclass(frozen=True, slots=True)
class Pair:
    location: str
    source: str
    target: str
    source_lang: str
    target_lang: str
    state: PairState = "person"
    """Who wrote it for the current source, as the lock file says, or that nobody has."""
    slot: TextSlot | None = field(default=None, compare=False)


def nothing_to_check(path: Path, language: str | None) -> Invalid:
    return Invalid(
        "nothing_to_check",
        f"{path} holds no translation of a catalog in {language or USUAL_SOURCE}; "
        "check the path, or name the source language with --from.",
    )


def pairs_in(target: Opened, *, with_gaps: bool = False) -> Iterator[Pair]:
    """`with_gaps` adds the entries that are missing or fuzzy, which no reader is shown."""
    is_locked = matcher(target.source.settings.locked)
    for slot in target.slots():
        if slot.value == slot.source and (is_locked(slot) or is_for_a_program(slot.source)):
            continue
        if (with_gaps and not target.is_elsewhere(slot)) or (slot.value and not slot.fuzzy):
            text = slot.value or ""
            source = slot.plural.source_for(text) if slot.plural else slot.source
            languages = target.source.language, target.language
            state = _state(slot, target.marks)
            yield Pair(slot.location(target.path), source, text, *languages, state, slot)


def peoples_translations(targets: Iterable[Opened]) -> list[dict[str, str]]:
    """What people have translated in these catalogs, each text as a map from language to text."""
    texts: dict[tuple[str, str], dict[str, str]] = {}
    for target in targets:
        for pair in filter(_is_worth_showing, pairs_in(target)):
            source = {pair.source_lang: pair.source}
            texts.setdefault((pair.source_lang, pair.source), source)[pair.target_lang] = (
                pair.target
            )
    return list(texts.values())


def _is_worth_showing(pair: Pair) -> bool:
    """A person's, not broken, and not one of the copies that some tools pad a catalog with."""
    source, target = pair.source.strip(), pair.target.strip()
    if pair.state != "person" or not source or target == source or storable(source) != source:
        return False
    is_short = len(source) <= LONGEST_EXAMPLE
    return is_short and not gate.check(source, target, pair.source_lang, pair.target_lang)


def _state(slot: TextSlot, marks: Marks) -> PairState:
    mark = marks.current(slot)
    if mark is None:
        return "missing"
    if mark.owner == "mock":
        return "mock"
    if marks.state(slot, redo_mock=False) is not State.CURRENT:
        return "stale"
    return "model" if mark.owner == "model" else "person"
