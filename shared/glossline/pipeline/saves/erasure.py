"""Removing what a deleted record left outside its own item."""

from contextlib import suppress

from glossline.errors import Unavailable
from glossline.pipeline.changes import change, read_even_if_damaged
from glossline.pipeline.files import erase_replaced_files
from glossline.pipeline.services import Services
from glossline.pipeline.workers.bundles import answers_in
from glossline.ports.storage import Remembered
from glossline.records.record import Key, Record
from glossline.records.saves.erasing import LATE_WRITES_SECONDS, cleaned_up

_CLEANUPS_A_SWEEP = 1000


def erase_traces(services: Services, record: Record, until: float) -> None:
    """Delete a record's large values, old files and memory, and the saves refused up to `until`.

    It runs with the delete, again from the stream, and once more an hour later, for whatever was
    still being written. The rows of failed tasks are left to the stream, which alone takes changes
    in order: by now the record may have been made again, and have failed again.
    """
    refusals = [row for row in services.failures.of(record.key) if row.refused and row.at <= until]
    if record.was_never_saved and record.service:
        # No service ever owned this id, so one may delete only its own refused saves.
        refusals = [row for row in refusals if row.is_of(record.service)]
    services.failures.write(delete=refusals)
    keys = services.memory.left_by(record.key)
    if keys:
        latest = read_even_if_damaged(services, record.key)
        if not latest.deleted:
            keys = _of_earlier_life(latest, services.memory.recall(keys))
    services.memory.discard(keys)
    services.records.clean(record)
    erase_replaced_files(services, record)


def clean_up_after_deletes(services: Services) -> None:
    """Take the next step for each delete that is due one. The sweep calls this."""
    now = services.runtime.now()

    def clean_up(key: Key) -> None:
        # A record that cannot be written stays due, for the next sweep.
        with suppress(Unavailable):
            change(services, key, lambda record: cleaned_up(record, now))

    services.runtime.map(clean_up, services.records.awaiting_cleanup(now, _CLEANUPS_A_SWEEP))


def _of_earlier_life(record: Record, entries: dict[str, Remembered]) -> list[str]:
    """For a record that was deleted and then saved again: the keys of its old memory entries.

    An entry is old if it has an answer from before the delete. So is one that a worker wrote
    shortly after the delete, unless the record now holds that answer's text.
    """
    texts = []
    for cell in record.cells.values():
        values = filter(None, (cell.editor, cell.set_aside, cell.machine))
        texts += [value.data for value in values if isinstance(value.data, str)]
    current_texts = "\n".join(texts)
    # While `cleanup_at` is set, later entries all stay: they may be for the new record's open work.
    late_writes_until = record.erased_at + (0 if record.cleanup_at else LATE_WRITES_SECONDS)

    def is_earlier(answer: Remembered) -> bool:
        return answer.at <= record.erased_at or (
            answer.at <= late_writes_until and answer.text not in current_texts
        )

    return [key for key, entry in entries.items() if any(map(is_earlier, answers_in(key, entry)))]
