"""Draw records for the second reading, and count what it made of them."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from glossline.checks.proofreading import Tally, position
from glossline.config.tasks import TaskConfig
from glossline.pipeline.services import Services
from glossline.ports.engine import MOCK_MODEL
from glossline.records.cells import Task
from glossline.records.record import Key, Record
from glossline.text.values import digest

# One record's values share its text and its call, so many of them prove little more than a few.
_MOST_VALUES_OF_A_RECORD = 5
# A batch up to this size is filled at once.
_SMALL_BATCH = 100
# A new stream's first records are read in waves, since other workers may be reading some too.
_SMALLEST_WAVE, _LARGEST_WAVE = 10, 50
# A change to these starts no new stream. A locale file's examples differ in every run.
_INCIDENTAL_SETTINGS = {
    Task.TRANSLATE: {"languages", "examples", "timeout", "on_doubt"},
    Task.EXTRACT: {"timeout", "on_doubt"},
}


class Sample:
    """One type's records in one batch of one task.

    A `language` is the target of a translation, or that of the text which is extracted from.
    A stream is all of the type's values in one language, made with the same model and settings.
    A record is drawn if it is chosen to be proofread ("read").
    """

    def __init__(self, services: Services, type_name: str, task: Task) -> None:
        self._services, self._type_name, self._task = services, type_name, task
        type_config = services.config.types.get(type_name)
        self._config: TaskConfig | None = getattr(type_config, task.value, None)
        is_auto = self._config and self._config.proofreads_as_needed
        # The mock objects to nothing, so `auto` never asks it. Only a fixed share does.
        is_on = is_auto and self._model(f"{task}.proofread") != MOCK_MODEL
        self._streams = services.streams if is_on else None
        self._names: dict[str, str] = {}
        self._positions: dict[Key, float] = {}
        self._values_counted = Counter[tuple[Key, str]]()
        self._failed_languages: set[str] = set()
        self._lock = threading.Lock()

    def draws(self, record: Record, language: str) -> bool:
        """Whether `proofread: auto` picks the record's values in this language for proofreading."""
        if self._streams is None:
            return False
        return self._streams.draws(self._stream_name(language), self._position(record))

    def first_records_left(self, language: str) -> int:
        """How many more records in this language are all proofread, before sampling begins."""
        if self._streams is None:
            return 0
        return self._streams.standing(self._stream_name(language)).first_records_left

    def note(self, record: Record, language: str, tally: Tally, *, was_drawn: bool = True) -> None:
        """Count a proofreading's results. Only a record that was drawn affects later sampling."""
        if not tally.read:
            self._note_failure(language)
            return
        counts = {"read": tally.read, "doubted": tally.doubted, "changed": tally.changed}
        if self._streams is not None and was_drawn:
            with self._lock:
                before = self._values_counted[record.key, language]
                after = min(before + tally.read, _MOST_VALUES_OF_A_RECORD)
                self._values_counted[record.key, language] = after
            counts |= self._streams.note(
                self._stream_name(language),
                self._services.runtime.now(),
                records=1 if before == 0 else 0,  # A record counts with its first value.
                values=after - before,
                is_fault=tally.is_fault,
            )
        shown_language = language if self._task is Task.TRANSLATE else None
        self._services.meter.note_proofread(self._type_name, shown_language, tally.model, **counts)

    def _note_failure(self, language: str) -> None:
        """Count the batch as one whose reading failed, once for each language."""
        with self._lock:
            if self._streams is not None and language not in self._failed_languages:
                self._failed_languages.add(language)
                self._streams.note_failed_batch(self._stream_name(language))

    def _stream_name(self, language: str) -> str:
        """The name of the language's stream. Its first use reads what other workers have seen."""
        if language not in self._names:
            assert self._streams
            name = digest([self._type_name, language.lower(), self._set_up], size=6)
            self._streams.catch_up(name, self._services.meter.ledger, self._services.runtime.now())
            self._names[language] = name
        return self._names[language]

    @cached_property
    def _set_up(self) -> str:
        """A digest of the models and settings that shape the task's values."""
        assert self._config
        incidental = _INCIDENTAL_SETTINGS[self._task]
        settings = self._config.model_dump(mode="json", exclude=incidental, exclude_defaults=True)
        return digest([self._task, self._model(self._task), settings])

    def _model(self, purpose: str) -> str:
        return self._services.engine(self._type_name, purpose).model

    def _position(self, record: Record) -> float:
        """The record's lottery number, 0 to 1. It is one for all languages, so they go together."""
        if record.key not in self._positions:
            inputs = {version.input for version in record.open_cells(self._task).values()}
            self._positions[record.key] = position([record.key, sorted(inputs)])
        return self._positions[record.key]


def waves(services: Services, task: Task, records: Sequence[Record]) -> Iterator[Sequence[Record]]:
    """The parts in which to fill a batch. Each must be filled before the next is asked for.

    In a large batch, the records that will be read go first. If one of them shows a fault, the
    others are then read too.
    """
    is_large = len(records) > _SMALL_BATCH
    while is_large and (wave := _to_read(services, task, records)):
        yield wave
        services.meter.flush()
        filled = {record.key for record in wave}
        records = [record for record in records if record.key not in filled]
    yield records


def _to_read(services: Services, task: Task, records: Sequence[Record]) -> list[Record]:
    """The records to fill next because they will be proofread.

    While a language is still proofread in full as new, up to 50 of its records. Then all drawn.
    """
    samples = {name: Sample(services, name, task) for name in {each.key.type for each in records}}
    drawn, of_new_streams = [], []
    size = _SMALLEST_WAVE
    for record in records:
        sample, languages = samples[record.key.type], _languages(record, task)
        if left := max(map(sample.first_records_left, languages), default=0):
            of_new_streams.append(record)
            size = max(size, left)
        elif any(sample.draws(record, language) for language in languages):
            drawn.append(record)
    return of_new_streams[: min(size, _LARGEST_WAVE)] or drawn


def _languages(record: Record, task: Task) -> list[str]:
    slots = record.open_cells(task)
    return list(dict.fromkeys(slot.language or record.base_language for slot in slots))
