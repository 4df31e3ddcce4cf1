"""What every request shares: the stack, and a way to ask it for things that may be denied."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from flask import current_app, g

from glossline.errors import GlosslineError
from glossline_cli.api.client import Refused
from glossline_cli.api.target import Target
from glossline_cli.review.work import Work


@dataclass(frozen=True)
class Site:
    target: Target
    work: Work
    name: str
    """Which stack this is, for the header."""


class Part(NamedTuple):
    """A reply that a page can do without, or the sentence to show in its place."""

    reply: Any = None
    problem: str | None = None


def site() -> Site:
    current: Site = current_app.extensions["glossline"]
    return current


def part(resource: str, query: dict[str, Any] | None = None, **path: str) -> Part:
    try:
        return Part(site().target.client.call("GET", resource, query=query, body=None, **path))
    except GlosslineError as error:
        return Part(problem=sentence(error))


def configured_types() -> dict[str, Any]:
    """Empty for a role that may not read the configuration."""
    if "types" not in g:
        g.types = (part("/config").reply or {"types": {}})["types"]
    return dict(g.types)


def status_of(error: GlosslineError) -> int:
    return error.status if isinstance(error, Refused) else 502


def sentence(error: BaseException) -> str:
    if not isinstance(error, GlosslineError):
        # Its own message may quote a record.
        return f"Glossline failed with {type(error).__name__}."
    message = error.message.rstrip(".")
    if status_of(error) == 403:
        return f"Your AWS role does not allow this ({message})."
    return f"{message}."
