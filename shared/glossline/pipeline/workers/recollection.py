"""How translations are laid out in memory, so that a new text costs one write and two reads.

A model's answers for a text go into its bundle. A write may replace a bundle only if it loses no
answer by that. What cannot go there, and every editor's translation, is a single entry under a key
of its own. The text is then marked, and only a marked text's single entries are looked for.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from glossline.pipeline.markers import markers
from glossline.pipeline.workers import bundles
from glossline.ports.storage import Memory, Remembered
from glossline.records.record import Key

_LONGEST_BUNDLE = 60_000
"""Characters. At four bytes each, they still fit an entry of memory."""
_WORTH_REWRITING = 1000
"""Characters for each new answer. Writing them again costs as much as indexing an entry."""


class MemoryPlace(NamedTuple):
    """Where one text's translation into one language may be."""

    key: str
    """The key of its single entry."""
    marker: str
    """The key that shows whether the text has any single entries."""
    bundle: str | None = None
    full_at: int = 0
    """How many answers the bundle can hold, if that is known: one for each language of the type."""
    joins: bool = False
    """Whether a new answer may go into the bundle."""

    @property
    def name(self) -> str:
        """The name of its answer in the bundle."""
        return self.key[:10]


@dataclass
class _Bundle:
    """A bundle as this worker last saw it."""

    answers: dict[str, Remembered] = field(default_factory=dict)
    written_for: Key | None = None

    def with_answers(self, new: dict[str, Remembered], origin: Key) -> "_Bundle | None":
        """The bundle to write for the record `origin`, or None if that would lose an old answer.

        Old answers are kept only if they are short, and this worker wrote them for the same record.
        Another record's must stay under that record's key and time, so that its delete erases them.
        Long ones cost more to write again than a bundle saves.
        """
        is_short = sum(len(a.text) for a in self.answers.values()) <= _WORTH_REWRITING * len(new)
        if self.written_for == origin and is_short:
            return _Bundle(self.answers | new, origin)
        replaces_all = self.answers.keys() <= new.keys()
        return _Bundle(new, origin) if replaces_all else None


class _Packed(NamedTuple):
    """A bundle that is ready to write, with the places of its new answers."""

    bundle: _Bundle
    entry: Remembered
    places: list[MemoryPlace]

    @property
    def is_full(self) -> bool:
        return len(self.bundle.answers) == self.places[0].full_at


class Recollection:
    """What memory holds in some places. New answers for those places are written through it."""

    def __init__(self, memory: Memory, places: Collection[MemoryPlace]) -> None:
        """Read each text's bundle and marker, then the single entries of the marked texts."""
        self._memory = memory
        bundle_keys = sorted({place.bundle for place in places if place.bundle})
        entries = memory.recall([*bundle_keys, *sorted({place.marker for place in places})])
        if marked := {place.key for place in places if place.marker in entries}:
            entries |= memory.recall(sorted(marked))
        if places and memory.predates_markers():  # An earlier release's entries have no marker.
            entries |= memory.glance(sorted({place.key for place in places} - marked))
        self._entries = entries
        self._recalled = {key: bundles.unpack(entries[key]) for key in entries.keys() & bundle_keys}
        self._writable = {key: _Bundle(self._recalled.get(key, {})) for key in bundle_keys}

    def at(self, place: MemoryPlace) -> Remembered | None:
        """The newest translation that was in the place."""
        bundled = self._recalled.get(place.bundle or "", {}).get(place.name)
        single = self._entries.get(place.key)
        return max(filter(None, (single, bundled)), key=lambda entry: entry.at, default=None)

    def add(
        self, answers: Mapping[Key, Mapping[MemoryPlace, Remembered]], sent: dict[str, Key]
    ) -> None:
        """Write new translations to memory, given by record. One that several share goes in once.

        A text's translations go into one entry, its bundle, if possible, and else into one each.
        `sent` is filled with each key that may have been written, and its record, even on an error.
        """
        packed = self._pack(answers)
        sent |= {key: each.entry.origin for key, each in packed.items()}
        # A bundle with every language may overwrite another worker's, since that loses nothing.
        # Any other is written only if no other record has written its key.
        not_full = {key: each.entry for key, each in packed.items() if not each.is_full}
        if not_full:
            for taken_key in self._memory.remember_unless_taken(not_full):
                del packed[taken_key], sent[taken_key]

        # The other answers become single entries. Readers look for those only if the text has a
        # marker entry, so that is written first.
        singles = {place: answer for asked in answers.values() for place, answer in asked.items()}
        for each in packed.values():
            for place in each.places:
                del singles[place]
        if unmarked := {place.marker for place in singles} - self._entries.keys():
            self._memory.remember(markers(sorted(unmarked)))

        entries = {key: each.entry for key, each in packed.items() if each.is_full}
        entries |= {place.key: answer for place, answer in singles.items()}
        sent |= {key: entry.origin for key, entry in entries.items()}
        if entries:
            self._memory.remember(entries)
        self._writable |= {key: each.bundle for key, each in packed.items()}

    def _pack(self, answers: Mapping[Key, Mapping[MemoryPlace, Remembered]]) -> dict[str, _Packed]:
        """The bundles that can take new answers, by key. Each is taken out of `_writable`."""
        packed = {}
        for key, (origin, places) in _by_bundle(answers).items():
            # While a bundle is out of `_writable`, other threads write single entries.
            if not (before := self._writable.pop(key, None)):
                continue
            after = before.with_answers({p.name: answers[origin][p] for p in places}, origin)
            if after is None:
                continue
            entry = bundles.pack(after.answers)
            if len(entry.text) <= _LONGEST_BUNDLE:
                packed[key] = _Packed(after, entry, places)
        return packed


def _by_bundle(
    answers: Mapping[Key, Collection[MemoryPlace]],
) -> dict[str, tuple[Key, list[MemoryPlace]]]:
    """For each bundle, the record that has most answers for it, and their places."""
    asked: dict[tuple[str, Key], list[MemoryPlace]] = defaultdict(list)
    for origin, places in answers.items():
        for place in places:
            if place.bundle and place.joins:
                asked[place.bundle, origin].append(place)
    # In the dict below the last record for each key wins, so the one with most answers goes last.
    fewest_first = sorted(asked.items(), key=lambda item: len(item[1]))
    return {key: (origin, places) for (key, origin), places in fewest_first}
