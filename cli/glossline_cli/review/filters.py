"""The type, language, view and search that an address names."""

from typing import NamedTuple

from flask import request

from glossline.client.reviewing import QueueFilters
from glossline.text.languages import describe
from glossline_cli.review.site import site

EXTRACTED = "fields"
"""The value of `?language=` that stands for the extracted fields."""
VIEWS: dict[str, tuple[str, QueueFilters]] = {
    "unreviewed": ("To review", {"state": "unreviewed"}),
    "audit": ("Drawn for audit", {"audit": True}),
    "doubted": ("Doubted", {"doubted": True}),
    "stale": ("Stale", {"stale": True}),
    "approved": ("Approved", {"state": "approved"}),
    "corrected": ("Corrected", {"state": "corrected"}),
    "failed": ("Failed", {"state": "failed"}),
    "all": ("All", {}),
}
"""By the value of `?show=`: its label, and its filters."""


class ChosenQueue(NamedTuple):
    type: str
    """Empty if the address names none, and the stack's types cannot be read."""
    language: str
    show: str
    search: str | None
    languages: dict[str, str]
    """Those that can be chosen, with their names."""

    @property
    def tag(self) -> str | None:
        return None if self.language == EXTRACTED else self.language

    @property
    def filters(self) -> QueueFilters:
        _, filters = VIEWS[self.show]
        return {**filters, "search": self.search}


def chosen_queue() -> ChosenQueue:
    name, show = chosen_type(), request.args.get("show", "")
    config = site().types.get(name)
    languages = {tag: describe(tag) for tag in config.languages} if config else {}
    if config and config.extracted:
        languages[EXTRACTED] = "Extracted fields"
    language = request.args.get("language") or next(iter(languages), EXTRACTED)
    show = show if show in VIEWS else "unreviewed"
    return ChosenQueue(name, language, show, chosen_search(), languages)


def chosen_type() -> str:
    return request.args.get("type") or next(iter(site().types), "")


def chosen_search() -> str | None:
    return request.args.get("search", "").strip() or None
