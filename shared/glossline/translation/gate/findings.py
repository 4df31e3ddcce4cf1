"""The wording that the gate's findings share. docs/gate.md lists their codes."""

from collections import Counter
from collections.abc import Iterable, Iterator

from glossline.errors import Finding

_MAX_LISTED = 5
_MAX_QUOTED = 120


def listed(items: Iterable[str]) -> str:
    """Quote a few items; a finding stays short however broken the text is."""
    distinct = list(dict.fromkeys(items))
    shown = distinct[:_MAX_LISTED]
    cut = (item if len(item) <= _MAX_QUOTED else f"{item[:_MAX_QUOTED]}…" for item in shown)
    rest = len(distinct) - _MAX_LISTED
    return ", ".join(map(repr, cut)) + (f" and {rest} more" if rest > 0 else "")


def differences(
    wanted: list[str], found: list[str], noun: str, missing_code: str, added_code: str
) -> Iterator[Finding]:
    """Report what one list has more often than the other."""
    if wanted == found:
        return
    source, target = Counter(wanted), Counter(found)
    if missing := source - target:
        often = " as often as the source does" if missing.keys() & target.keys() else ""
        yield Finding(
            missing_code, f"The translation must have the {noun} {listed(missing)}{often}."
        )
    if added := target - source:
        fault = (
            "more often than the source" if added.keys() <= source.keys() else "unlike the source"
        )
        yield Finding(added_code, f"The translation has the {noun} {listed(added)}, {fault}.")
