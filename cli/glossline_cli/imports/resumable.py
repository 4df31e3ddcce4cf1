"""A paced import that can be interrupted and resumed."""

import hashlib
import json
import secrets
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from glossline.contracts.replies import Estimate, Imported
from glossline.contracts.validation import provenance_entries
from glossline.errors import Invalid
from glossline.local.folder import make_folder
from glossline.records.record import Key
from glossline.text.values import storable
from glossline_cli.api.target import Target
from glossline_cli.files import STDIN, Line, atomic_write, read_saves
from glossline_cli.files.documents import documents_in
from glossline_cli.imports import batches
from glossline_cli.options import Sheet, Where
from glossline_cli.terminal import console

_OWNERS_ARE_LOST = (
    "This file is an export. Where the stack does not have them already, its editors' values "
    "become the caller's, its approvals are dropped, and its models' values are made and paid for "
    "again (from an export of 0.2.0, they become the caller's). "
    "To keep them all as they are, import the JSONL export with --restore."
)


class Import:
    """One file's import. A checkpoint on disk lets it go on where it was interrupted."""

    def __init__(
        self, target: Target, where: Where, file: Path, sheet: Sheet, restore: bool
    ) -> None:
        """Resume from an earlier run's checkpoint, unless that import was cancelled."""
        self._restore = restore
        self._target = target
        self._file = file
        self._options = target.read_options(sheet)
        self._checkpoint = _checkpoint_path(where, file, sheet, restore)
        self._progress: dict[str, Any] = {"id": secrets.token_hex(8), "sent": 0, "bad_lines": []}
        if self._checkpoint.exists():
            earlier = json.loads(self._checkpoint.read_text("utf-8"))
            if earlier and not target.is_cancelled(earlier["id"]):
                self._progress = earlier
                console.note(f"Resuming after {console.counted(earlier['sent'], 'record')}.")
        self.bad_lines: list[dict[str, Any]] = self._progress["bad_lines"]
        self.backfill: str = self._progress["id"]
        self._total = 0
        self._name = storable(file.name, 100)

    @classmethod
    @contextmanager
    def of(
        cls, target: Target, where: Where, file: Path, sheet: Sheet, *, restore: bool = False
    ) -> Iterator["Import"]:
        """The import of a file. Standard input is copied to disk, since it is read twice."""
        if file != STDIN:
            if file.exists() and not (file.is_file() or file.is_dir()):
                raise Invalid("unreadable", f"{file} is neither a file nor a folder")
            yield cls(target, where, file, sheet, restore)
            return
        # The copy is alone in its folder, so that a `path` in it can name nothing else.
        with (
            tempfile.TemporaryDirectory() as folder,
            tempfile.NamedTemporaryFile(suffix=".jsonl", dir=folder) as spool,
        ):
            shutil.copyfileobj(sys.stdin.buffer, spool)
            spool.flush()
            yield cls(target, where, Path(spool.name), sheet, restore)

    def estimates(self, *, report: bool) -> Iterator[Estimate | None]:
        """Dry-run each wave for its estimate. Waves already sent count too: they may be unfilled.

        With `report`, unsent lines that would be refused are printed and kept in `bad_lines`.
        """
        is_export = False
        with console.progress("Estimating", None) as advance:
            for wave in self._waves():
                is_export = is_export or any(map(_owners_in, wave.lines))
                sent, reply = self._send(wave, dry_run=True)
                # The start, by the stack's clock. A save made after it wins over the file's line.
                self._progress.setdefault("started_at", reply.started_at)
                if report and self._is_unsent(wave):
                    self._report(sent)
                self._total = wave.last
                advance(self._total)
                yield reply.estimate
        if is_export and not self._restore:
            console.note(_OWNERS_ARE_LOST)

    def run(self, rate: float) -> dict[str, int]:
        """Send the unsent lines, at most `rate` a second, and count them by outcome.

        A checkpoint is saved after each wave. A local stack fills all the records at the end.
        """
        outcome = Counter(saved=0, ignored=0, refused=0)
        self._save_checkpoint(self._progress["sent"])
        keys: list[Key] = []
        with console.progress("Importing", self._total) as advance:
            next_send = 0.0
            for wave in self._waves():
                if self._is_unsent(wave):
                    time.sleep(max(0, next_send - time.monotonic()))
                    next_send = time.monotonic() + len(wave.lines) / rate
                    sent, _ = self._send(wave)
                    self._report(sent)
                    outcome.update(line.outcome for line in sent)
                    self._save_checkpoint(wave.last)
                if self._target.local:
                    keys += wave.keys
                advance(wave.last)
        self._target.finish_backfill(self.backfill, keys)
        self._checkpoint.unlink(missing_ok=True)
        return dict(outcome)

    def _is_unsent(self, wave: batches.Wave) -> bool:
        records_sent: int = self._progress["sent"]
        return wave.first > records_sent

    def _waves(self) -> Iterator[batches.Wave]:
        return batches.waves(self._to_restore() if self._restore else self._lines())

    def _lines(self) -> Iterator[Line]:
        return read_saves(self._file, self._options)

    def _to_restore(self) -> Iterator[Line]:
        """The lines, with corrected records first: a copied correction needs its original there."""
        yield from (line for line in self._lines() if "editor" in _owners_in(line))
        yield from (line for line in self._lines() if "editor" not in _owners_in(line))

    def _send(self, wave: batches.Wave, **query: bool) -> tuple[list[batches.Sent], Imported]:
        return batches.send(
            self._target.client,
            wave,
            restore=self._restore,
            import_id=self.backfill,
            name=self._name,
            started_at=self._progress.get("started_at"),
            **query,
        )

    def _report(self, sent: Iterable[batches.Sent]) -> None:
        """Add the bad lines to `bad_lines`, and print the message of each line not ignored."""
        for line in sent:
            if line.bad:
                self.bad_lines.append(
                    {"line": line.number, "code": line.code, "message": line.message}
                )
            if line.message and line.outcome != "ignored":
                console.note(f"line {line.number}: {line.message}")

    def _save_checkpoint(self, sent: int) -> None:
        self._progress["sent"] = sent
        make_folder(self._checkpoint.parent.parent)  # The state folder.
        with atomic_write(self._checkpoint) as stream:
            json.dump(self._progress, stream)


def _checkpoint_path(where: Where, file: Path, sheet: Sheet, restore: bool) -> Path:
    """A path named after the content, the stack and the options: a changed file starts afresh."""
    if file.is_dir():
        listing = [(path.absolute(), path.lstat().st_mtime) for path in documents_in(file)]
        fingerprint = hashlib.sha256(repr(listing).encode())
    else:
        with file.open("rb") as content:
            fingerprint = hashlib.file_digest(content, "sha256")
    fingerprint.update(repr((where.stack, where.profile, where.region, sheet)).encode())
    if restore:
        fingerprint.update(b"restore")
    return where.state / "imports" / f"{fingerprint.hexdigest()[:32]}.json"


def _owners_in(line: Line) -> set[str | None]:
    """The owners in an exported record's provenance, such as `editor`, apart from `caller`."""
    provenance = line.body.get("provenance") if line.body else None
    if not isinstance(provenance, dict):
        return set()
    owners: set[str | None] = set()
    for of_field in provenance.values():
        owners.update(entry.get("owner") for entry in provenance_entries(of_field).values())
    return owners - {"caller"}
