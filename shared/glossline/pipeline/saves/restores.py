"""Restoring the lines of an export, with their owners. Only operators reach this."""

from glossline.pipeline.saves.merging import merged
from glossline.pipeline.saves.mock_values import redo_mock_values
from glossline.pipeline.services import Services
from glossline.records.record import Record
from glossline.records.saves.exports import Restore, rebuilt
from glossline.records.saves.ordering import Outdated
from glossline.records.saves.restoring import continued_from, filled_from
from glossline.records.saves.saving import remembering
from glossline.text.values import digest
from glossline.text.versions import rank


def restored(services: Services, record: Record, restore: Restore) -> Record:
    """The record after a line of an export. Raises Outdated if that has nothing to add.

    An export is older than any save or delete that the stack has had, unless its `source_version`
    is higher. It leaves no time of arrival, so a save that is still on its way will win too.
    """
    token = f"restore:{digest(restore.export.as_json())}"
    if token in record.forces:
        raise Outdated("this line has been restored already")
    theirs, ours = restore.source_version, record.source_version
    is_newer = theirs is not None and ours is not None and rank(theirs) > rank(ours)
    is_newer = is_newer and not record.unversioned_at
    if record.deleted and not is_newer:
        raise Outdated("the record was deleted here; to bring it back, save it and restore again")

    type_config = services.config.type(record.key.type)
    if record.exists:
        exported = rebuilt(Record(record.key), restore, type_config)
        edited = record
        if is_newer:
            edited = record.updated(source_version=theirs, partials={})
            edited = merged(services, edited, restore, token, None, ())
        edited = filled_from(edited, exported, services.config)
    else:
        edited = rebuilt(record.updated(source_version=theirs), restore, type_config)
    if edited == record:
        raise Outdated("the stack has all of this record, or something newer")
    edited = remembering(redo_mock_values(services, edited), token)
    return continued_from(edited, restore.export.version)
