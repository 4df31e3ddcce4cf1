"""The picture of a page, for somebody who checks a value against its file."""

from glossline.contracts.files import file_ids
from glossline.documents import sandbox
from glossline.errors import NotFound, Park
from glossline.pipeline.files import StoredFile, original_of
from glossline.pipeline.services import Services
from glossline.records.record import Key

_SECONDS = 20


def picture_of(services: Services, key: Key, field: str, index: int, page: int) -> bytes:
    """A page of a record's file, as a JPEG. Only those who may read the record can get it."""
    record = services.records.get(key)
    if not record.exists:
        raise NotFound("not_found", f"{key} does not exist")
    ids = file_ids(record.source(field))
    if index >= len(ids) or ids[index] not in record.files:
        raise NotFound("not_found", f"{key} has no file at index {index} of {field}")
    try:
        content = original_of(services, StoredFile.of(record.service, ids[index]))
        [jpeg] = sandbox.render_pages(content, [page], _SECONDS)
    except Park as park:
        raise NotFound(park.code, park.message) from None
    return jpeg
