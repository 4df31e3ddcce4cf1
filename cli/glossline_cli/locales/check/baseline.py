"""The faults that a project has accepted for now, so that only new ones fail its checks."""

import json
import os
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from glossline.checks.verdicts import Verdict
from glossline.errors import Invalid
from glossline_cli.files.disk import atomic_write

from ..formats.file_text import read_bytes
from .checking import Checked


class Baseline:
    """For each file, a line for each fault: its code, a digest of both texts, and its key.

    It has no line numbers, so a fault stays known when it moves, and is new when its text changes.
    """

    def __init__(self, path: Path, *, may_be_missing: bool) -> None:
        self.path = path
        self.hidden = 0
        self._seen: dict[str, set[str]] = {}
        data = b"{}" if may_be_missing and not path.exists() else read_bytes(path)
        try:
            self._known = TypeAdapter(dict[str, set[str]]).validate_json(data)
        except ValidationError:
            raise Invalid(
                "bad_baseline", f"{path} is damaged; delete it, and run --update-baseline."
            ) from None

    def new_faults(self, checked: Checked, *, accept: bool) -> Verdict:
        """The verdict without its known faults. With `accept`, all of them become known."""
        verdict = checked.verdict
        if checked.identity is None:
            return verdict
        name = Path(os.path.relpath(checked.path, self.path.parent)).as_posix()
        seen = self._seen.setdefault(name, set())
        codes = [finding.code for finding in verdict.findings]
        codes += [doubt.code for doubt in verdict.doubts]
        lines = {code: f"{code} {checked.identity}" for code in codes}
        seen.update(lines.values())
        known = seen if accept else self._known.get(name, set())
        findings = tuple(fault for fault in verdict.findings if lines[fault.code] not in known)
        doubts = tuple(fault for fault in verdict.doubts if lines[fault.code] not in known)
        self.hidden += len(codes) - len(findings) - len(doubts)
        return Verdict(findings, doubts)

    def save(self) -> None:
        """Write the faults that were seen. Files that were not checked keep their lines."""
        files = {name: sorted(lines) for name, lines in (self._known | self._seen).items() if lines}
        with atomic_write(self.path) as out:
            out.write(json.dumps(files, indent=1, sort_keys=True) + "\n")
