"""Where uploaded files are kept, with all that is read from them."""

from collections.abc import Iterator
from typing import Protocol

from glossline.contracts.files import UploadAddress

UPLOAD_SECONDS = 900
"""How long an upload's address can be used."""


class FileStore(Protocol):
    """Bytes by name, such as `a/b/original`. A folder's name ends with a slash: `a/b/`.

    Each call sees every change that was finished before it. Any method may raise Unavailable.
    """

    def put(self, name: str, content: bytes) -> None: ...

    def get(self, name: str) -> bytes | None: ...

    def names(self, folder: str) -> Iterator[str]:
        """The whole names of all that is in a folder, at any depth, in alphabetical order."""

    def erase(self, name: str) -> None:
        """Remove one object or a whole folder, leaving no earlier version. It may be missing."""

    def upload_address(self, name: str, sha256: str, size: int) -> UploadAddress:
        """Where a caller can put exactly these bytes under this name."""
