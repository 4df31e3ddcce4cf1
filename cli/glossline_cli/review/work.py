"""Doing the local stack's open work beside the page, so that a slow model holds up no request."""

from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait

from glossline.pipeline.backfills import must_wait
from glossline.ports.storage import END_OF_TIME
from glossline.records.record import Lane
from glossline_cli.api.target import Target

# A request waits this long, so that quick work shows as finished on the next page.
PATIENCE_SECONDS = 2.0


class BackgroundWork:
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
        """The spent budgets and the pauses that keep some open work from running."""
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
