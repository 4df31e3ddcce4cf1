"""The steps that take a save that is in order, or a line of an export, into its record."""

from collections.abc import Collection
from dataclasses import replace

from glossline.config.root import TypeConfig
from glossline.contracts.events import RecordSubmitted
from glossline.pipeline.saves import mock_values
from glossline.pipeline.saves.mock_values import redo_mock_values
from glossline.pipeline.saves.rechecking import rechecked_row
from glossline.pipeline.services import Services
from glossline.records.cells import EARLIER_SOURCE, EMPTY, Cell
from glossline.records.record import Record
from glossline.records.saves import partial, saving
from glossline.records.saves.base_language import base_language_of
from glossline.records.saves.dependents.following import follow, merge
from glossline.records.saves.exports import Restore, rebuilt
from glossline.records.saves.ordering import Outdated
from glossline.records.saves.restoring import continued_from, filled_from
from glossline.records.saves.saving import remembering
from glossline.text.paths import first_step
from glossline.text.values import digest
from glossline.text.versions import rank


def merged(
    services: Services,
    record: Record,
    save: RecordSubmitted,
    event_id: str,
    parts: Collection[str] | None,
    overtaken: Collection[str],
) -> Record:
    """The record after a save.

    `parts` names what a partial save sets, and is None for a full one. `overtaken` names what
    later saves have set already, which this one must leave alone.
    """
    type_config = services.config.type(save.type)
    if save.provenance and not record.exists:
        save = mock_values.without_unfinished_values(services, save)
    whole = partial.Completed(save, keeps=lambda slot: False)
    if parts is not None or overtaken:
        whole = partial.completed(record, save, services.config, parts, overtaken)
    edited = _merged(services, mock_values.without_mock_language(services, record), whole)
    if overtaken:
        edited = _with_late_values_stale(record, edited, type_config, overtaken)
    edited = rechecked_row(type_config, record, redo_mock_values(services, edited))
    if save.force_update:
        edited = _forced(services, edited, save, event_id)
    return follow(record, edited, type_config)


def after_late_delete(
    services: Services, record: Record, erased: Record, overtaken: Collection[str]
) -> Record:
    """Apply a delete that arrived out of order: what newer partial saves set must survive it.

    `record` is from before the delete, `erased` from after it. `overtaken` names what those saves
    set.
    """
    whole = partial.completed(record, partial.empty_save(record), services.config, None, overtaken)
    saved_since = {
        slot: Cell(cell.task, caller=cell.caller, saved=cell.saved, sent=cell.sent)
        for slot, cell in record.cells.items()
        if cell.task and cell.caller and whole.keeps(slot)
    }
    remains = replace(erased.with_cells(saved_since), partials=record.partials)
    return _merged(services, remains, whole)


def _merged(services: Services, record: Record, whole: partial.Completed) -> Record:
    """The record after a full save, with its base language decided."""
    save, type_config = whole.save, services.config.type(record.key.type)
    base, detection = base_language_of(record, save, type_config, services.config.default_language)
    return merge(replace(record, detection=detection), save, type_config, base, whole.keeps)


def _with_late_values_stale(
    old: Record, new: Record, type_config: TypeConfig, overtaken: Collection[str]
) -> Record:
    """Mark a late save's translations and extracted values stale if their source is newer.

    Say save 1 brings a title and its German, but arrives after save 2 has changed the title. The
    German is then for an earlier title.
    """
    cells = {}
    for slot, cell in new.cells.items():
        is_source_text = not cell.task
        if not is_source_text and cell.caller and cell.caller != old.cells.get(slot, EMPTY).caller:
            sources = (
                [slot.field] if slot.language else [*map(first_step, type_config.extracted_from)]
            )
            if any(partial.field_part(source) in overtaken for source in sources):
                cells[slot] = cell._replace(caller=replace(cell.caller, input=EARLIER_SOURCE))
    return new.with_cells(cells)


def _forced(services: Services, record: Record, save: RecordSubmitted, event_id: str) -> Record:
    """Obey `force_update`. The token names the save, so a second delivery forces nothing."""
    names = sorted(set(save.force_update)) if isinstance(save.force_update, list) else []
    token = event_id if save.source_version is None else f"v{rank(save.source_version)}"
    if names:
        token += f":{digest(names)}"
    type_config = services.config.type(save.type)
    forced = saving.force(record, type_config, token, services.runtime.now(), names)
    mock_values.protect_real_values(services, record, forced)
    return forced


def restored(services: Services, record: Record, restore: Restore) -> Record:
    """The record after a line of an export. Raises Outdated if that has nothing to add.

    An export is older than any save or delete that the stack has had, unless its `source_version`
    is higher. It leaves no time of arrival, so a save that is still on its way will win too.
    """
    token = f"restore:{digest(restore.export.as_json())}"
    if token in record.forces:
        raise Outdated("this line has been restored already")
    exported_version, stored_version = restore.source_version, record.source_version
    is_newer = False
    if exported_version is not None and stored_version is not None and not record.unversioned_at:
        is_newer = rank(exported_version) > rank(stored_version)
    if record.deleted and not is_newer:
        raise Outdated("the record was deleted here; to bring it back, save it and restore again")

    type_config = services.config.type(record.key.type)
    if record.exists:
        exported = rebuilt(Record(record.key), restore, type_config)
        edited = record
        if is_newer:
            edited = record.updated(source_version=exported_version, partials={})
            edited = merged(services, edited, restore, token, parts=None, overtaken=())
        edited = filled_from(edited, exported, services.config)
    else:
        edited = rebuilt(record.updated(source_version=exported_version), restore, type_config)
    if edited == record:
        raise Outdated("the stack has all of this record, or something newer")
    edited = remembering(redo_mock_values(services, edited), token)
    return continued_from(edited, restore.export.version)
