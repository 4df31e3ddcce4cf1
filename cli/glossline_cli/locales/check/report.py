"""What `glossline check` reports: the faults that are not in the project's baseline."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding, Invalid
from glossline_cli.files.disk import atomic_write
from glossline_cli.locales.check.checking import Checked
from glossline_cli.locales.formats.file_text import read_bytes
from glossline_cli.locales.formats.layouts import is_language
from glossline_cli.terminal import console

_MOST_SHOWN = 100  # texts with findings, and as many with doubts
_JSON_KEYS = ("location", "language", "source", "target")
_FILE_AND_LINE = re.compile(r"(.+?), line (\d+): ")  # how an error about a file begins


class Baseline:
    """The accepted faults, by file. Each is a line: `<code> <digest of the texts> <key>`.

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
            cause = f"{path} is damaged; delete it, and run --update-baseline."
            raise Invalid("bad_baseline", cause) from None

    def new_faults(self, checked: Checked, *, accept: bool) -> Verdict:
        """The verdict without the baseline's faults. Notes all for `save`; `accept` hides all."""
        verdict = checked.verdict
        if checked.identity is None:
            return verdict
        name = Path(os.path.relpath(checked.path, self.path.parent)).as_posix()
        seen = self._seen.setdefault(name, set())
        faults: list[Finding | Doubt] = [*verdict.findings, *verdict.doubts]
        lines = {fault.code: f"{fault.code} {checked.identity}" for fault in faults}
        seen.update(lines.values())
        known = seen if accept else self._known.get(name, set())
        new = [fault for fault in faults if lines[fault.code] not in known]
        self.hidden += len(faults) - len(new)
        return Verdict.of(new)

    def save(self) -> None:
        """Write the faults that were seen. Files that were not checked keep their lines."""
        files = {name: sorted(lines) for name, lines in (self._known | self._seen).items() if lines}
        with atomic_write(self.path) as out:
            out.write(json.dumps(files, indent=1, sort_keys=True) + "\n")


@dataclass(slots=True)
class CheckReport:
    strict: bool
    github: bool
    as_json: bool
    codes: Sequence[str] = ()  # the only ones to report, if there are any
    languages: Sequence[str] = ()  # likewise
    shows_all: bool = False
    total: int = 0
    broken: int = 0
    doubted: int = 0
    unusable: int = 0
    by_code: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each code, how many faults each language has."""

    def add(self, checked: Checked, verdict: Verdict) -> None:
        language = checked.language or "?"
        if self.languages and not any(is_language(language, tag) for tag in self.languages):
            return
        findings = [one for one in verdict.findings if not self.codes or one.code in self.codes]
        doubts = [one for one in verdict.doubts if not self.codes or one.code in self.codes]
        self.total += 1
        self.broken += 1 if findings else 0
        self.doubted += 1 if doubts else 0
        for finding in findings:
            self._show(checked, finding, finding.code, "error", number=self.broken)
        for doubt in doubts:
            level = "error" if self.strict else "warning"
            self._show(checked, doubt, f"{doubt.code} (doubt)", level, number=self.doubted)
        if self.as_json and (findings or doubts or not self.codes):
            line = {
                "findings": [{"code": one.code, "message": one.message} for one in findings],
                "doubts": [{"code": one.code, "message": one.message} for one in doubts],
            }
            console.emit(line | {key: getattr(checked, key) for key in _JSON_KEYS})

    def _show(
        self, checked: Checked, fault: Finding | Doubt, label: str, level: str, number: int
    ) -> None:
        """Count a fault. Print it if its text, the `number`th faulty one, is within the limit."""
        self.by_code[label][checked.language or "?"] += 1
        if not self.as_json and (self.shows_all or number <= _MOST_SHOWN):
            console.show(f"{checked.location}: {label}: {fault.message}")
            self._annotate(level, checked.path, checked.line, fault.code, fault.message)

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
        for label, languages in sorted(self.by_code.items(), key=lambda row: -row[1].total()):
            counts = ", ".join(f"{tag} {count:,}" for tag, count in languages.most_common())
            console.note(f"{languages.total():>7,} {label}: {counts}")
        if max(self.broken, self.doubted) > _MOST_SHOWN and not (self.shows_all or self.as_json):
            console.note("Only the first are listed. See more with --code, --language or --all.")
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
