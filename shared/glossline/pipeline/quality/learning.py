"""Finding the records that people corrected, among them those most like a record in hand.

Memory serves as an index, which the stream writes. An entry leads from a word to the last corrected
record that was filed under it. A few more lead to recent corrections, for a text that is like none.
Entries hold no text: a worker reads the record itself, so a correction that has been changed,
released or deleted is never shown.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from heapq import nsmallest
from typing import Any, NamedTuple
from zlib import crc32

from glossline.contracts.files import file_ids
from glossline.documents.reading import PAGE_BREAK
from glossline.errors import Unavailable
from glossline.pipeline.changes import readable_records
from glossline.pipeline.files import StoredFile
from glossline.pipeline.services import Services
from glossline.ports.storage import Remembered
from glossline.records.cells import Task
from glossline.records.record import Key, Record
from glossline.text.search import searchable
from glossline.text.values import digest
from glossline.translation.examples import stems

_CHARACTERS_COMPARED = 20_000
_WORDS_LOOKED_UP = 32
_WORDS_FILED_UNDER = 8
_RECENT_ENTRIES = 16
_RECORDS_READ = 8


class CorrectedRecord(NamedTuple):
    record: Record
    sources: Mapping[str, Any]
    """The fields that it is extracted from. A field of files is given as their text."""


def corrected_values(record: Record) -> dict[str, Any]:
    """By field, the extracted values that an editor gave for the record's current text."""
    corrections = {}
    for slot, cell in record.cells.items():
        if cell.task is Task.EXTRACT and cell.editor and not cell.stale:
            corrections[slot.field] = cell.editor.data
    return corrections


def index_corrections(services: Services, changes: Iterable[tuple[Record, Record]]) -> None:
    """File the records that have gained a correction. Makes at most one write.

    Every trusted type is indexed, so that `learn` finds what was corrected before it was turned on.
    """
    entries: dict[str, Remembered] = {}
    try:
        for old, new in changes:
            type_config = services.config.types.get(new.key.type)
            if type_config and type_config.trusted and _has_new_correction(old, new):
                entry = Remembered(text="", model=None, at=new.updated_at, origin=new.key)
                entries |= dict.fromkeys(keys_to_file_under(services, new), entry)
        if entries:
            services.memory.remember(entries)
    except Unavailable:
        services.telemetry.count("MemoryWritesLost")


def _has_new_correction(old: Record, new: Record) -> bool:
    corrections = corrected_values(new)
    return bool(corrections) and corrections != corrected_values(old)


def keys_to_file_under(services: Services, record: Record) -> list[str]:
    """The index keys for a corrected record: a few of its words, and one "recent" entry.

    A key holds only one record. So each record picks different words, or records with nearly the
    same text would all overwrite each other.
    """
    words = _sample(_words_in(_sources_of(services, record)))
    own_words = nsmallest(_WORDS_FILED_UNDER, words, key=lambda word: digest([record.key, word]))
    recent_entry = int(digest(record.key), 16) % _RECENT_ENTRIES
    return _keys(services, record, [*own_words, recent_entry])


def similar_corrected(services: Services, record: Record) -> list[CorrectedRecord]:
    """A few other records with corrections, the most similar first. Empty during an outage."""
    with suppress(Unavailable):
        words = _words_in(_sources_of(services, record))
        keys = _keys(services, record, [*_sample(words), *range(_RECENT_ENTRIES)])
        found = []
        for other in _records_under(services, keys, leaving_out=record.key):
            # Check again who may share: the configuration may have changed since the indexing.
            is_shared = _scope(services, other) == _scope(services, record)
            if is_shared and corrected_values(other):
                found.append(CorrectedRecord(other, _sources_of(services, other)))
        found.sort(key=lambda other: other.record.key)  # Among equals, the order must not vary.
        return sorted(found, key=lambda other: -_likeness(words, _words_in(other.sources)))
    return []


def _records_under(services: Services, keys: list[str], leaving_out: Key) -> Iterator[Record]:
    """Read the few records that these index keys name most often, apart from `leaving_out`."""
    # A comparison stores nothing in memory, so it brings an index of its own.
    if (index := services.corrected_records) is not None:
        records = [index[key] for key in keys if key in index]
        by_key = {record.key: record for record in records}
        origins = [record.key for record in records]
        return (by_key[origin] for origin in _most_named(origins, leaving_out))
    entries = services.memory.glance(keys)
    origins = [entries[key].origin for key in keys if key in entries]
    return readable_records(services, _most_named(origins, leaving_out))


def _most_named(origins: Iterable[Key], leaving_out: Key) -> list[Key]:
    counts = Counter(origin for origin in origins if origin != leaving_out)
    return [origin for origin, _count in counts.most_common(_RECORDS_READ)]


def _sources_of(services: Services, record: Record) -> dict[str, Any]:
    """The texts that the record is extracted from, by name. Files give the text read so far."""
    type_config = services.config.type(record.key.type)
    sources = {name: record.text_at(name) for name in type_config.extracted_from}
    for name in sources.keys() & type_config.file_fields:
        files = [StoredFile.of(record.service, file_id) for file_id in file_ids(sources[name])]
        readings = filter(None, (file.read_so_far(services) for file in files))
        sources[name] = PAGE_BREAK.join(reading.text for reading in readings)
    return sources


def _words_in(sources: Mapping[str, Any]) -> set[str]:
    words: set[str] = set()
    for value in sources.values():
        start = value[:_CHARACTERS_COMPARED] if isinstance(value, str) else value
        words.update(stems(searchable(start)[:_CHARACTERS_COMPARED]))
    return words


def _sample(words: Collection[str]) -> list[str]:
    """The words with the lowest hashes. Two texts share as much of these as of all their words."""
    return nsmallest(_WORDS_LOOKED_UP, words, key=lambda word: crc32(word.encode()))


def _likeness(words: set[str], other_words: set[str]) -> float:
    return len(words & other_words) / max(len(words | other_words), 1)


def _scope(services: Services, record: Record) -> str:
    return services.config.type(record.key.type).sharing_scope(record.key.type, record.service)


def _keys(services: Services, record: Record, names: Iterable[str | int]) -> list[str]:
    """The keys of the entries for these words, and for the recent entries with these numbers."""
    scope = _scope(services, record)
    return [digest([scope, "corrected", name], size=16) for name in names]
