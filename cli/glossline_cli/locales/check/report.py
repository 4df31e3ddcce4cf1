"""What `glossline check` prints, for people, programs and GitHub."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from glossline.checks.verdicts import Verdict
from glossline.errors import Invalid
from glossline_cli.locales.check.baseline import Baseline
from glossline_cli.locales.check.checking import Checked
from glossline_cli.terminal import console

_FILE_AND_LINE = re.compile(r"(.+?), line (\d+): ")  # how an error about a file begins


@dataclass(slots=True)
class CheckReport:
    strict: bool
    github: bool
    as_json: bool
    total: int = 0
    broken: int = 0
    doubted: int = 0
    unusable: int = 0

    def add(self, checked: Checked, verdict: Verdict) -> None:
        self.total += 1
        if verdict.findings:
            self.broken += 1
        if verdict.doubts:
            self.doubted += 1
        if self.as_json:
            findings = [{"code": item.code, "message": item.message} for item in verdict.findings]
            doubts = [{"code": item.code, "message": item.message} for item in verdict.doubts]
            console.emit({"findings": findings, "doubts": doubts, "location": checked.location})
            return
        for finding in verdict.findings:
            console.show(f"{checked.location}: {finding.code}: {finding.message}")
            self._annotate("error", checked.path, checked.line, finding.code, finding.message)
        for doubt in verdict.doubts:
            console.show(f"{checked.location}: {doubt.code} (doubt): {doubt.message}")
            level = "error" if self.strict else "warning"
            self._annotate(level, checked.path, checked.line, doubt.code, doubt.message)

    def add_unusable(self, error: Invalid) -> None:
        self.unusable += 1
        console.note(f"glossline: {error.message}")
        place = _FILE_AND_LINE.match(error.message)
        if place and not self.as_json:
            cause = error.message[place.end() :]
            self._annotate("error", Path(place[1]), int(place[2]), error.code, cause)

    def finish(self, baseline: Baseline) -> int:
        """Sum up, and give the exit code."""
        if not self.total:
            return 2  # There was nothing to check, which is an error of usage.
        parts = [
            f"{console.counted(self.total, 'translation')} checked",
            f"{self.broken:,} with findings",
            f"{self.doubted:,} with doubts",
        ]
        if baseline.hidden:
            parts.append(f"{console.counted(baseline.hidden, 'known fault')} in {baseline.path}")
        if self.unusable:
            parts.append(f"{console.counted(self.unusable, 'catalog')} not read")
        console.note(", ".join(parts) + ".")
        has_failed = self.broken or self.unusable or (self.strict and self.doubted)
        return 1 if has_failed else 0

    def _annotate(self, level: str, path: Path, line: int, code: str, message: str) -> None:
        """Print the command that makes GitHub show the message at this line of a pull request."""
        if self.github:
            file = Path(os.path.relpath(path, os.environ.get("GITHUB_WORKSPACE") or ".")).as_posix()
            place = f"file={_escaped(file, ':,')},line={line},title={code}"
            console.show(f"::{level} {place}::{_escaped(message)}")


def _escaped(text: str, more: str = "") -> str:
    """The text with `%`, line breaks and `more` percent-encoded, as GitHub's commands need."""
    return re.sub(f"[%\r\n{more}]", lambda match: f"%{ord(match[0]):02X}", text)
