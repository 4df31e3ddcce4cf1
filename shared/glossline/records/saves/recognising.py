"""Recognising Glossline's values in a save where the cell's own digests do not.

A record that was read may be saved under another id, or in another stack. Its provenance then has
a digest of each value that a machine or an editor gave. A caller can write any provenance, so it
only ever takes away: it makes a value an echo, or stale, and never a machine's or an editor's.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from glossline.config.root import TypeConfig
from glossline.contracts.validation import provenance_entries
from glossline.records.cells import EMPTY, Owner, Slot
from glossline.records.echoes import echo_digests, is_empty
from glossline.records.leaves import configured_as
from glossline.records.record import Record
from glossline.records.saves.choices import with_choices_respelt
from glossline.records.snapshot import Snapshot, identity
from glossline.text.paths import matches

_LONGEST_HASH = 32


class Origin(NamedTuple):
    """What a save's provenance says of one value."""

    name: str
    language: object
    owner: str
    digest: str
    source_hash: str


def recognised(
    snapshot: Snapshot, record: Record, provenance: Mapping[str, Any], type_config: TypeConfig
) -> tuple[Snapshot, dict[Slot, str]]:
    """The snapshot, changed so that machine values which the save sends back count as echoes.

    They are recognised by the save's provenance, or as our enum values in another spelling. Also
    returns, by slot, the source hash that the provenance gives for each person's value. `record`
    must already have the save's leaves.
    """
    offered, held = dict(snapshot.offered), dict(snapshot.held)
    respelt = _respelt_choices(snapshot, type_config)
    written_for = {}
    for slot, origin in _origins(record, offered, respelt, provenance).items():
        if origin.owner in (Owner.MODEL, Owner.RULE):
            held[slot] = held.get(slot, EMPTY).knowing(origin.digest)
        elif origin.source_hash:
            written_for[slot] = origin.source_hash
    for slot, data in respelt.items():
        # The caller's own `SENIOR` is kept as it is spelt.
        is_ours = not echo_digests(data).isdisjoint(held.get(slot, EMPTY).sent)
        if is_ours:
            offered[slot] = data
    return replace(snapshot, offered=offered, held=held), written_for


def _respelt_choices(snapshot: Snapshot, type_config: TypeConfig) -> dict[Slot, Any]:
    """The saved extracted values that misspell an enum member, in the schema's spelling."""
    schema = type_config.extract.json_schema if type_config.extract else None
    respelt = {}
    for slot, data in snapshot.offered.items():
        if slot.language is None and isinstance(schema, dict):
            meant = with_choices_respelt(data, slot.field, schema)
            if meant != data:
                respelt[slot] = meant
    return respelt


def _origins(
    record: Record,
    offered: Mapping[Slot, Any],
    respelt: Mapping[Slot, Any],
    provenance: Mapping[str, Any],
) -> dict[Slot, Origin]:
    """The provenance entry of each saved value that still matches its digest, so is unedited."""
    by_place = {(origin.name, origin.language): origin for origin in _read(provenance)}
    if not by_place:
        return {}
    found: dict[Slot, Origin] = {}
    unplaced: dict[Slot, set[str]] = {}
    for slot, data in offered.items():
        if not is_empty(data):
            digests = echo_digests(data)
            if slot in respelt:
                digests |= echo_digests(respelt[slot])
            here = by_place.get(_place(record, slot))
            if here and here.digest in digests:
                found[slot] = here
            elif slot.field in record.leaves:
                unplaced[slot] = digests
    return found | _moved_origins(record, unplaced, by_place, unmoved=set(found.values()))


def _moved_origins(
    record: Record,
    unplaced: Mapping[Slot, set[str]],
    by_place: Mapping[tuple[str, object], Origin],
    unmoved: set[Origin],
) -> dict[Slot, Origin]:
    """The origins of leaves that have moved, each found by its digests elsewhere in its list."""
    found = {}
    by_digest = defaultdict(list)
    for origin in by_place.values():
        by_digest[origin.language, origin.digest].append(origin)
    for slot, digests in unplaced.items():
        name, language = _place(record, slot)
        here = by_place.get((name, language))
        is_callers = here is not None and here.owner == Owner.CALLER
        for origin in chain.from_iterable(by_digest[language, each] for each in sorted(digests)):
            # The caller may have given one item the very words that a machine gave another.
            is_coincidence = is_callers and origin in unmoved
            if matches(configured_as(slot.field), origin.name) and not is_coincidence:
                found[slot] = origin
                break
    return found


def _place(record: Record, slot: Slot) -> tuple[str, object]:
    _, language = identity(slot)
    return record.name(slot.field), language


def _read(provenance: Mapping[str, Any]) -> Iterator[Origin]:
    for name, facts in provenance.items():
        for tag, entry in provenance_entries(facts).items():
            _, language = identity(Slot(name, tag))
            source_hash = entry.get("source_hash", "")[:_LONGEST_HASH]
            yield Origin(
                name, language, entry.get("owner", ""), entry.get("digest", ""), source_hash
            )
