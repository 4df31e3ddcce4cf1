"""Lists that page both ways and say how far they have looked, over routes that only go forward."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

from glossline.errors import GlosslineError
from glossline_cli.review.site import PagePosition, sentence, site

PAGE_SIZE = 50
PATIENCE_SECONDS = 1.0
"""A route's page may be short under a filter. More are asked for, but only for this long."""

Item = TypeVar("Item")
Fetch = Callable[[str | None, int], tuple[Sequence[Item], str | None, int]]
"""From a cursor and a limit to the items, the next cursor, and the number of records looked at."""


@dataclass(frozen=True)
class Listing(Generic[Item]):
    items: list[Item]
    place: PagePosition
    next: str | None = None
    looked_at: int = 0
    """Records, for this page and those before it."""
    problem: str | None = None

    @property
    def stopped_early(self) -> bool:
        return self.next is not None and len(self.items) < PAGE_SIZE


def listing(fetch: Fetch[Item]) -> Listing[Item]:
    """The page at the request's cursor. Fetches until it is full, or PATIENCE_SECONDS are over.

    It remembers the next page's position in the site, for that page's number and "previous" link.
    """
    cursor = request.args.get("cursor") or None
    here = _address(cursor)
    # From a page that this process has not linked to, "previous" leads to the first.
    place = site().places.get(here) or PagePosition(previous=_address(None) if cursor else None)
    items: list[Item] = []
    looked_at, until = place.looked_at, time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            found, cursor, scanned = fetch(cursor, PAGE_SIZE - len(items))
        except GlosslineError as error:
            return Listing([], place, problem=sentence(error))
        items += found
        looked_at += scanned
        if cursor is None:
            return Listing(items, place, None, looked_at)
        if len(items) >= PAGE_SIZE or time.monotonic() >= until:
            break
    # Going back skips the stretches in which nothing was found.
    if items:
        following = PagePosition(here, place.number + 1, looked_at)
    else:
        following = place._replace(looked_at=looked_at)
    site().places[_address(cursor)] = following
    return Listing(items, place, _address(cursor), looked_at)


def _address(cursor: str | None) -> str:
    query = {**request.args, "cursor": cursor or ""}
    given = [(name, value) for name, value in sorted(query.items()) if value]
    return f"{request.script_root}{request.path}?{urlencode(given)}"
