"""Uploaded files on this machine: in a state's folder, or in memory where there is no state."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from glossline.contracts.files import UploadAddress
from glossline.errors import Unavailable
from glossline.local.database import StateFailure

LOCAL_ADDRESS = "local:"
"""Starts the address of an upload to the local stack. The rest is the name to store it under."""
_DRAFT = ".draft"


class _LocalUploads:
    def upload_address(self, name: str, sha256: str, size: int) -> UploadAddress:
        return UploadAddress(url=LOCAL_ADDRESS + name, headers={})


class MemoryFiles(_LocalUploads):
    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}

    def put(self, name: str, content: bytes) -> None:
        self._contents[name] = content

    def get(self, name: str) -> bytes | None:
        return self._contents.get(name)

    def names(self, folder: str) -> Iterator[str]:
        return (name for name in sorted(self._contents) if name.startswith(folder))

    def erase(self, name: str) -> None:
        names = self.names(name) if name.endswith("/") else [name]
        for erased in names:
            self._contents.pop(erased, None)


class FolderFiles(_LocalUploads):
    """Several commands may use one state's files at once."""

    def __init__(self, state: Path) -> None:
        self._root = state / "uploaded-files"

    def put(self, name: str, content: bytes) -> None:
        """Write a draft and rename it, so that nobody reads half of it."""
        path = self._root / name
        draft = path.with_name(uuid4().hex + _DRAFT)
        with _as_our_errors():
            self._root.mkdir(exist_ok=True, mode=0o700)
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            draft.replace(path)

    def get(self, name: str) -> bytes | None:
        with _as_our_errors(), suppress(FileNotFoundError):
            return (self._root / name).read_bytes()
        return None

    def names(self, folder: str) -> Iterator[str]:
        names = []
        for parent, _, file_names in os.walk(self._root / folder):
            parent_name = Path(parent).relative_to(self._root).as_posix()
            names += [f"{parent_name}/{name}" for name in file_names if not name.endswith(_DRAFT)]
        return iter(sorted(names))

    def erase(self, name: str) -> None:
        """Remove a file, or a whole folder if the name ends in `/`. A missing one is no error."""
        path = self._root / name
        with _as_our_errors(), suppress(FileNotFoundError):
            if name.endswith("/"):
                shutil.rmtree(path)
            else:
                path.unlink()
        # Remove the folders that are now empty. The first that is not raises OSError.
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (self._root / parent).rmdir()


@contextmanager
def _as_our_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise Unavailable("busy", "a file's folder was removed meanwhile; try again") from None
    except OSError as error:
        raise StateFailure(error.strerror) from None
