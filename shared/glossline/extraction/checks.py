"""What a row must satisfy beyond its fields' schemas: comparisons and forbidden content."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import regex

from glossline.config.extraction import ExtractConfig, Forbidden
from glossline.errors import BadConfig, Finding
from glossline.extraction.comparisons import Comparison
from glossline.extraction.paths import Steps, bindings, steps_of
from glossline.extraction.schema import RowSchema

_PATTERN_SECONDS = 1.0


class Checks:
    def __init__(self, config: ExtractConfig, schema: RowSchema) -> None:
        self._schema = schema
        self._comparisons = [
            Comparison(text, schema, f"checks.{index}") for index, text in enumerate(config.checks)
        ]
        self._bans = [_Ban.parse(name, ban, schema) for name, ban in config.forbidden.items()]

    def findings(
        self, row: Mapping[str, Any], blamed: Collection[str], *, partial: bool = False
    ) -> list[Finding]:
        """The failed comparisons, bans and schema rules that involve the `blamed` fields.

        A `partial` row comes from one excerpt, so what needs the whole row is not checked.
        """
        findings: list[Finding] = []
        for comparison in self._comparisons:
            if not (partial and comparison.has_totals):
                findings += comparison.findings(row, blamed)
        for ban in self._bans:
            findings += ban.findings({field: row.get(field) for field in blamed})
        in_row = [] if partial else self._schema.validate_row(row)
        if all(finding.field in blamed for finding in in_row):
            return findings + in_row
        # What the other fields get wrong by themselves is not held against the blamed ones.
        others = {field: value for field, value in row.items() if field not in blamed}
        of_others = self._schema.validate_row(others)
        return findings + [finding for finding in in_row if finding not in of_others]

    def quote_findings(self, field: str, quote: str) -> list[Finding]:
        """A finding for each `forbidden` pattern in the field's quote, as that is stored too."""
        return [
            Finding("forbidden", f"{field}: quote a shorter passage, without {ban.name}", field)
            for ban in self._bans
            if any(path[0] == field for path in ban.paths) and ban.matches(quote)
        ]

    def holds_forbidden(self, value: Any) -> bool:
        """Whether any string in a JSON value matches a pattern, whichever fields it is for."""
        return any(ban.matches(value) for ban in self._bans)


@dataclass(frozen=True, slots=True)
class _Ban:
    name: str
    pattern: regex.Pattern[str]
    paths: tuple[Steps, ...]

    @classmethod
    def parse(cls, name: str, ban: Forbidden, schema: RowSchema) -> "_Ban":
        key = f"forbidden.{name}"
        try:
            pattern = regex.compile(ban.pattern)
        except regex.error as error:
            raise BadConfig(f"{key}.pattern", f"not a regular expression: {error}") from error
        if pattern.search(""):
            raise BadConfig(f"{key}.pattern", "matches empty text, so it would forbid everything")
        paths = [steps_of(dotted, schema, f"{key}.fields") for dotted in ban.fields]
        return cls(name, pattern, tuple(paths or [(field,) for field in schema.fields]))

    def findings(self, row: Mapping[str, Any]) -> list[Finding]:
        return [
            Finding("forbidden", f"{'.'.join(path)}: must not contain {self.name}", path[0])
            for path in self.paths
            if any(self.matches(bound[path]) for bound in bindings(row, [path]))
        ]

    def matches(self, value: Any) -> bool:
        strings = _strings(value)
        try:
            return any(self.pattern.search(one, timeout=_PATTERN_SECONDS) for one in strings)
        except TimeoutError:
            return True  # What cannot be checked is not stored.


def _strings(value: Any) -> Iterator[str]:
    """Every string in a value. Keys count too, since in an open map the model writes them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
