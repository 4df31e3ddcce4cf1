"""What every request shares: the stack, and a way to ask it for things that may be denied."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple

from flask import current_app

from glossline.client.requests import Parameters, SomeReply
from glossline.contracts.replies import ConfigSummary, TypeSummary
from glossline.errors import GlosslineError
from glossline_cli.api.target import Target
from glossline_cli.review.work import BackgroundWork


class PagePosition(NamedTuple):
    """Where a page stands in its list."""

    previous: str | None
    """The address of the page before it."""
    number: int = 1
    looked_at: int = 0
    """The records that were looked at to fill the pages before it."""


@dataclass
class Site:
    target: Target
    work: BackgroundWork
    name: str
    """Which stack this is, for the header."""
    editor: str | None = None
    """The name that changes carry, beside the IAM identity."""
    types: dict[str, TypeSummary] = field(default_factory=dict)
    """As the latest page read them. Empty for a role that may not read the configuration."""
    places: dict[str, PagePosition] = field(default_factory=dict)
    """By a page's address. Addresses hold the secret, so none outlives this process."""


@dataclass(frozen=True)
class OptionalReply(Generic[SomeReply]):
    """A reply that a page can do without, or the sentence to show in its place."""

    reply: SomeReply | None = None
    problem: str | None = None


def site() -> Site:
    current: Site = current_app.extensions["glossline"]
    return current


def optional_reply(
    reply: type[SomeReply], resource: str, query: Parameters | None = None, **path: str
) -> OptionalReply[SomeReply]:
    try:
        return OptionalReply(site().target.client.read(reply, resource, query, **path))
    except GlosslineError as error:
        return OptionalReply(problem=sentence(error))


def read_types() -> None:
    config = optional_reply(ConfigSummary, "/config").reply
    site().types = config.types if config else {}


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
