"""The SQLite file of a local state, which several threads and processes may use at once."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

LAYOUT = 4
"""Which tables the file has. `schema.py` migrates an older one."""
FILE_NAME = "state.sqlite"
DAMAGED_RECORD = "a record in it is damaged"
NEWER_STATE = "a newer Glossline wrote it; upgrade this one"
_BUSY_SECONDS = 60
_HEADER_BYTES = 100
# With a write-ahead log, NORMAL survives a killed process and never damages the file.
_SETTINGS = (
    "synchronous = NORMAL",
    "secure_delete = FAST",
    # Both are 16 MB, so that a batch's pages are written to the log once, and copied from it once.
    "cache_size = 4000",
    "wal_autocheckpoint = 4000",
)


class StateFailure(BaseException):
    """The state cannot be used: the disk is full, or the file is damaged.

    Like Ctrl-C, it is not an Exception. Use cases catch those and try again later, which here
    would pay for answers that cannot be stored.
    """


class DiskFull(StateFailure):
    """A write found no room. What the state holds can still be read."""


def _failure(error: sqlite3.Error) -> StateFailure:
    cause = str(error)
    if cause.startswith("Could not decode"):
        # This message goes on to quote the row.
        return StateFailure(DAMAGED_RECORD)
    if "I/O" in cause:
        return DiskFull(f"{cause}; the disk may be full")
    return DiskFull(cause) if "disk is full" in cause else StateFailure(cause)


def _state_file(folder: Path) -> Path:
    """The SQLite file, created if missing. An emptied one is refused, lest it pass for new."""
    file = folder / FILE_NAME
    if not file.exists():
        _create(file)
    if file.stat().st_size < _HEADER_BYTES:
        raise StateFailure(f"{FILE_NAME} is damaged: it is empty. Restore it, or remove it")
    return file


def _create(file: Path) -> None:
    """Create the file under another name, then rename it. Commands take turns through a lock."""
    lock_file, draft = file.with_suffix(".turn"), file.with_suffix(".new")
    with closing(sqlite3.connect(lock_file, timeout=_BUSY_SECONDS, isolation_level=None)) as lock:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        if not file.exists():
            with closing(sqlite3.connect(draft)) as connection:
                connection.execute("PRAGMA journal_mode = WAL").fetchall()
            draft.replace(file)
    # Another command may have removed it, or on Windows still have it open.
    with suppress(OSError):
        lock_file.unlink()


class Database:
    """The folder's database, or one in memory. Outside a transaction, each statement commits."""

    def __init__(self, folder: Path | None) -> None:
        self._lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                _state_file(folder) if folder else ":memory:",
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            self._use_write_ahead_log()
        except sqlite3.Error as error:
            raise _failure(error) from None
        except OSError as error:
            raise StateFailure(error.strerror) from None
        for setting in _SETTINGS:
            self.run(f"PRAGMA {setting}")

    def run(self, statement: str, *parameters: Any) -> list[Any]:
        """Run a statement, and return all its rows."""
        with self._lock:
            try:
                return self._connection.execute(statement, parameters).fetchall()
            except sqlite3.Error as error:
                raise _failure(error) from None

    def write(self, statement: str, *rows: Sequence[Any]) -> int:
        """Run a statement once for each row of parameters, and count the rows that it changed."""
        with self._lock:
            try:
                return self._connection.executemany(statement, rows).rowcount
            except sqlite3.Error as error:
                raise _failure(error) from None

    def each(self, statement: str, *parameters: Any) -> Iterator[Any]:
        """A statement's rows, one by one. Other threads wait until the last is read."""
        with self._lock:
            try:
                yield from self._connection.execute(statement, parameters)
            except sqlite3.Error as error:
                raise _failure(error) from None

    def run_many(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        """Run a statement once for each row of parameters, in one transaction."""
        rows = list(rows)
        if rows:
            with self.transaction():
                self.write(statement, *rows)

    def value(self, statement: str, *parameters: Any) -> Any:
        """The first column of the first row, or None if there is no row."""
        rows = self.run(statement, *parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes or none. Other threads and writers wait until it ends."""
        with self._lock:
            if self._connection.in_transaction:  # A nested block is part of the outer one.
                yield
                return
            try:
                self.run("BEGIN IMMEDIATE")
                yield
                self.run("COMMIT")
            finally:
                self._connection.rollback()  # It does nothing after a commit.

    def note_erasure(self) -> None:
        """Note that text was erased, so that the next `scrub` rewrites the file."""
        self.run("INSERT INTO erasures DEFAULT VALUES")

    def scrub(self) -> None:
        """If a record was erased, rewrite the file, so that no copy of its text stays behind.

        Even `secure_delete = ON` misses the log, and what a page split leaves in free space.
        """
        if last_erasure := self.value("SELECT max(position) FROM erasures"):
            try:
                self.run("VACUUM")
            finally:
                # A rewrite that found no room has filled the log, so this gives that room back too.
                is_busy = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            if not is_busy:
                self.run("DELETE FROM erasures WHERE position <= ?", last_erasure)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _use_write_ahead_log(self) -> None:
        """Switch to the journal mode in which readers and a writer do not wait for each other."""
        give_up_at = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                # SQLite does not wait by itself when two commands make this switch together.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                    raise
                time.sleep(0.01)
