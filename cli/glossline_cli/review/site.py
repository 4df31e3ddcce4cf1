"""What every request shares: the stack, and a way to ask it for things that may be denied."""

from dataclasses import dataclass, field
from typing import Generic

from flask import current_app, g

from glossline.client.requests import Parameters, SomeReply
from glossline.errors import GlosslineError
from glossline.replies import ConfigSummary, TypeSummary
from glossline_cli.api.target import Target
from glossline_cli.review.work import BackgroundWork


@dataclass(frozen=True)
class Site:
    target: Target
    work: BackgroundWork
    name: str
    """Which stack this is, for the header."""
    warnings: dict[tuple[str, str, str], list[str]] = field(default_factory=dict)
    """Of each cell's last correction, by type, id and anchor, for the page after the redirect."""


@dataclass(frozen=True)
class OptionalReply(Generic[SomeReply]):
    """A reply that a page can do without, or the sentence to show in its place."""

    reply: SomeReply | None = None
    problem: str | None = None


def site() -> Site:
    current: Site = current_app.extensions["glossline"]
    return current


def part(
    reply: type[SomeReply], resource: str, query: Parameters | None = None, **path: str
) -> OptionalReply[SomeReply]:
    try:
        return OptionalReply(site().target.client.read(reply, resource, query, **path))
    except GlosslineError as error:
        return OptionalReply(problem=sentence(error))


def configured_types() -> dict[str, TypeSummary]:
    """Empty for a role that may not read the configuration."""
    if "types" not in g:
        config = part(ConfigSummary, "/config").reply
        g.types = config.types if config else {}
    return dict(g.types)


def status_of(error: GlosslineError) -> int:
    return error.status or 502


def sentence(error: BaseException) -> str:
    if not isinstance(error, GlosslineError):
        # Its own message may quote a record.
        return f"Glossline failed with {type(error).__name__}."
    message = error.message.rstrip(".")
    if status_of(error) == 403:
        return f"Your AWS role does not allow this ({message})."
    return f"{message}."
