"""Which commands are working on a state just now.

Each holds a lock on a file of its own, which the system releases however the process ends. A
lease names the command that took it, so a dead command's leases can be taken over at once.
"""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from glossline.local.database import Database, StateFailure

_SUFFIX = ".working"


class Presence:
    def __init__(self, folder: Path | None, database: Database) -> None:
        self.name = secrets.token_hex(6)
        self._folder = folder
        self._database = database

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Tell other commands, for as long as the block runs, that this one is working."""
        with ExitStack() as on_exit:
            if self._folder:
                path = self._folder / f"{self.name}{_SUFFIX}"
                on_exit.callback(path.unlink, missing_ok=True)
                # The transaction keeps `others` from removing the file before it is locked.
                with self._database.transaction():
                    try:
                        on_exit.enter_context(closing(_lock(path)))
                    except sqlite3.Error as error:
                        raise StateFailure(error) from None
            yield

    def others(self) -> tuple[str, ...]:
        """The names of the other working commands. The files of dead ones are removed."""
        if not self._folder:
            return ()
        alive = []
        with self._database.transaction():
            for path in self._folder.glob(f"*{_SUFFIX}"):
                try:
                    # If the lock can be taken, the command that held it has died.
                    _lock(path).close()
                    path.unlink(missing_ok=True)
                except sqlite3.OperationalError:
                    alive.append(path.stem)
        return tuple(name for name in alive if name != self.name)


def _lock(path: Path) -> sqlite3.Connection:
    """Lock a file, or raise if it is locked. SQLite's locks work on every system and thread."""
    connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
