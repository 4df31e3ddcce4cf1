"""What every request shares: the stack, and a way to ask it for things that may be denied."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

from flask import g

from glossline.client.requests import Parameters, SomeReply
from glossline.contracts.replies import ConfigSummary, TypeSummary
from glossline.errors import GlosslineError, Invalid
from glossline.pipeline.backfills import must_wait
from glossline.pipeline.rights import Rights
from glossline.ports.storage import END_OF_TIME
from glossline.records.record import Lane
from glossline_cli.api.target import Target

# A request waits this long, so that quick work shows as finished on the next page.
PATIENCE_SECONDS = 2.0


class BackgroundWork:
    """Does the local stack's open work in a thread, so a slow model holds up no request."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._thread = ThreadPoolExecutor(1)
        self._latest: Future[None] | None = None
        self._closing = False

    def start(self) -> None:
        self._latest = self._thread.submit(self._target.finish_work, self._stop_if_closing)
        wait([self._latest], PATIENCE_SECONDS)

    @property
    def running(self) -> bool:
        return self._latest is not None and not self._latest.done()

    @property
    def error(self) -> BaseException | None:
        """What ended the latest run early."""
        latest = self._latest
        return latest.exception() if latest and latest.done() else None

    def holds(self) -> list[str]:
        """A message for each spent budget or pause that holds up some of the local stack's work."""
        if not self._target.local:
            return []
        services = self._target.local.services
        payers = {due.payer for lane in Lane for due in services.records.due(lane, END_OF_TIME)}
        waits = [must_wait(services, payer) for payer in payers]
        return sorted({wait.message for wait in waits if wait})

    def close(self) -> None:
        """Wait for the running batch, whose answers are paid for. The other work stays open."""
        self._closing = True
        self._thread.shutdown(cancel_futures=True)

    def _stop_if_closing(self) -> None:
        if self._closing:
            raise CancelledError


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
    is_hosted: bool = False
    """The page runs in the stack, and `editor` is the name from the sign-in."""
    rights: Rights = field(default_factory=Rights)
    """What the editor's groups allow. The page offers nothing else, and the API enforces it."""
    types: dict[str, TypeSummary] = field(default_factory=dict)
    """As the latest page read them. Empty for a role that may not read the configuration."""
    places: dict[str, PagePosition] = field(default_factory=dict)
    """By a page's address. It only numbers the pages, so another process can do without it."""

    def may_edit(self, type_name: str, service: str | None, language: str | None) -> bool:
        return self.rights.for_editing().allows(type_name, service, language)


@dataclass(frozen=True)
class OptionalReply(Generic[SomeReply]):
    """A reply that a page can do without, or the sentence to show in its place."""

    reply: SomeReply | None = None
    problem: str | None = None


def site() -> Site:
    current: Site = g.site
    return current


def optional_reply(
    reply: type[SomeReply], resource: str, query: Parameters | None = None, **path: str
) -> OptionalReply[SomeReply]:
    """GET a route of the API. If it fails, the result has a sentence to show instead of a reply."""
    try:
        return OptionalReply(site().target.client.read(reply, resource, query, **path))
    except GlosslineError as error:
        return OptionalReply(problem=sentence(error))


def read_types() -> None:
    config = optional_reply(ConfigSummary, "/config").reply
    site().types = config.types if config else {}


def status_of(error: GlosslineError) -> int:
    """The API's own status. Without one, the page refused the input or could not reach the API."""
    return error.status or (400 if isinstance(error, Invalid) else 502)


def sentence(error: BaseException) -> str:
    """An error as a sentence for the page."""
    if not isinstance(error, GlosslineError):
        # Its own message may quote a record.
        return f"Glossline failed with {type(error).__name__}."
    message = error.message.rstrip(".")
    if error.code == "not_allowed":
        return f"{message[0].upper()}{message[1:]}."
    if status_of(error) == 403:
        return f"Your AWS role does not allow this ({message})."
    return f"{message}."
