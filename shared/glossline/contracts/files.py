"""How a caller uploads a file, and how a save names one.

A file's id is the SHA-256 of its bytes. So the same document always has the same id, and other
bytes can never take its place.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, Field, StrictInt

from glossline import limits
from glossline.contracts.events import Contract, Name
from glossline.contracts.record_replies import Reply
from glossline.errors import Invalid, TooLarge

_FILE_ID = "^[0-9a-f]{64}$"


class UploadRequest(Contract):
    model_config = ConfigDict(extra="forbid")

    service: Name | None = None
    """The service whose saves may name the file."""
    sha256: str = Field(pattern=_FILE_ID)
    """Of the file's bytes, in lower-case hex."""
    bytes: StrictInt
    """The file's size."""


class UploadAddress(Reply):
    """Send the bytes to `url` with a PUT that has these headers, and no signature of your own."""

    url: str
    headers: dict[str, str]


class Upload(Reply):
    file: str
    """The id that a save names, as `{"file": ID}`."""
    upload: UploadAddress | None
    """Null if the service has these bytes here already."""


class PagePicture(Reply):
    media_type: str
    data: str
    """The picture, in base64."""


def id_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_size(size: int) -> None:
    """Refuse a file that is empty or too large."""
    if size < 1:
        raise Invalid("empty_file", "the file is empty")
    if size > limits.FILE_BYTES:
        raise TooLarge("too_large", f"the file is over the limit of {limits.FILE_BYTES:,} bytes")


def items_of(value: Any) -> list[Any]:
    """A file field's value as a list. The field may hold nothing, one item, or a list."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def file_ids(value: Any) -> list[str]:
    """The ids that a file field's value names, in order. An item that names none is left out."""
    return [item["file"] for item in items_of(value) if _names_a_file(item)]


def check_file_fields(values: Mapping[str, Any]) -> None:
    """Refuse a save if one of these fields, which have the format `file`, holds anything else."""
    for field, value in values.items():
        if not all(map(_names_a_file, items_of(value))):
            raise Invalid(
                "not_a_file",
                f'fields.{field}: must be {{"file": ID}} or a list of them, '
                "where ID comes from POST /files or Client.upload",
            )
    if sum(len(items_of(value)) for value in values.values()) > limits.FILES:
        raise TooLarge("too_large", f"fields: name more than {limits.FILES} files")


def _names_a_file(item: Any) -> bool:
    match item:
        case {"file": str(file_id)}:
            return len(item) == 1 and re.fullmatch(_FILE_ID, file_id) is not None
    return False
