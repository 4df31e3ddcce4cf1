"""Markers: empty entries in memory, each of which says that a costlier look-up may find something.

A marker is never removed, so writers cannot undo each other. It names no record, and its key is so
short that many texts share it. A marker that is there by chance only costs that look-up.
"""

from collections.abc import Iterable

from glossline.ports.storage import NO_ORIGIN, Remembered
from glossline.text.values import digest


def marker_key(*subject: str) -> str:
    return f"mark:{digest(subject, size=3)}"


def markers(keys: Iterable[str], at: float = 0) -> dict[str, Remembered]:
    return dict.fromkeys(keys, Remembered(text="", model=None, at=at, origin=NO_ORIGIN))
