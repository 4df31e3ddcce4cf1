"""Telling, from events alone, when a record is ready to publish.

A `done` event may overtake a patch, so the status is not enough. RecordStatusChanged lists the
version of each cell's last patch, and the record is ready once all of those have arrived.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Readiness:
    """Give it every event of one record, in any order, after applying the event's patch."""

    newest: int = 0
    status: Mapping[str, Any] | None = None
    """The newest RecordStatusChanged. Its `source_version` says which save it answers."""
    patched: dict[tuple[str, str], int] = field(default_factory=dict)

    def handle(self, detail_type: str, detail: Mapping[str, Any]) -> None:
        version = detail.get("version", 0)
        self.newest = max(self.newest, version)
        if detail_type == "RecordStatusChanged" and version == self.newest:
            self.status = detail
        for entry in detail.get("patch", ()):
            name = entry["leaf"]["id"] if "leaf" in entry else entry["field"]
            cell = name, entry["language"] or ""
            self.patched[cell] = max(self.patched.get(cell, 0), version)

    @property
    def ready(self) -> bool:
        last = self.status
        if last is None or last["version"] < self.newest or last["status"] != "done":
            return False
        return all(
            self.patched.get((name, language), 0) >= version
            for name, versions in last["cells"].items()
            for language, version in versions.items()
        )
