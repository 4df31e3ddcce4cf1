"""The local stack: the deployed one's routes, workers and announcer, over one SQLite file."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from glossline.config.root import Config
from glossline.contracts.access import ANY_SERVICE
from glossline.contracts.requests import RestRequest
from glossline.entry import wiring
from glossline.entry.callers import LOCAL
from glossline.entry.http import Api, ApiRequest
from glossline.errors import Invalid, Wait
from glossline.local import schema
from glossline.local.audits import SqliteAudits
from glossline.local.database import Database, DiskFull, StateFailure
from glossline.local.files import LOCAL_ADDRESS, FolderFiles, MemoryFiles
from glossline.local.folder import make_folder
from glossline.local.messaging import LocalBus, LocalQueues, NoInbox
from glossline.local.presence import Presence
from glossline.local.records import SqliteRecords
from glossline.local.runtime import FileLog, LocalRuntime
from glossline.local.tables import SqliteFailures, SqliteLedger, SqliteMemory, UnfinishedRuns
from glossline.pipeline.announce import announce
from glossline.pipeline.backfills import must_wait
from glossline.pipeline.files import check_due_files
from glossline.pipeline.saves.erasure import clean_up_after_deletes
from glossline.pipeline.services import Deadline, Services
from glossline.ports.storage import END_OF_TIME
from glossline.records.record import Key, Lane, Payer, Record
from glossline.records.settling import fresh_tasks
from glossline.records.timing import Timing

if TYPE_CHECKING:
    from glossline.local.workers import Workers

# A person is watching, so the 20 minutes that all attempts take together become a few seconds.
_TIMING = Timing(0.002)
_ROUTE_SECONDS = 29
_CHANGES_AT_A_TIME = 100
_ROUTES_THAT_CALL_A_MODEL = ("/preview/{type}", "/doctor")

_log = logging.getLogger(__name__)

Warn = Callable[[str], None]


@contextmanager
def open_stack(
    config: Config,
    folder: Path | None,
    environ: Mapping[str, str] = os.environ,
    *,
    warn: Warn = _log.warning,
) -> Iterator["LocalStack"]:
    """The stack on the state in a folder. With no folder, it remembers nothing."""
    with _as_bad_state(folder):
        if folder:
            try:
                make_folder(folder)
            except OSError as error:
                raise StateFailure(error.strerror) from None
        with closing(Database(folder)) as database:
            schema.prepare(database)
            stack = LocalStack(config, folder, database, environ, warn)
            # Finish the clean-up that a killed command may have left: no background process does.
            # On a full disk it is skipped, so that a read still works.
            with suppress(DiskFull):
                clean_up_after_deletes(stack.services)
                check_due_files(stack.services)
                stack.announce()
            stack.scrub()
            try:
                yield stack
            finally:
                stack.log.flush()
            stack.scrub()


@contextmanager
def _as_bad_state(folder: Path | None) -> Iterator[None]:
    try:
        yield
    except StateFailure as failure:
        raise Invalid("bad_state", f"the state in {folder} cannot be used: {failure}") from None


class LocalStack:
    def __init__(
        self,
        config: Config,
        folder: Path | None,
        database: Database,
        environ: Mapping[str, str],
        warn: Warn,
    ) -> None:
        self._folder = folder
        self._database = database
        self._presence = Presence(folder, database)
        self._records = SqliteRecords(database, self._note_write)
        self._awaited: dict[Key, None] = {}  # The records to finish, as an ordered set.
        self._is_working = False
        self._lacks_room_to_scrub = False
        self._hold: Wait | None = None
        self._warn = warn
        self.on_waiting = warn
        """Hears, once a minute, why work is held up. Set it before the first `drain`."""
        runtime = LocalRuntime(self._presence.name, database)
        self._queues = LocalQueues(runtime.now)
        self.ledger = SqliteLedger(database)
        self.runs = UnfinishedRuns(database)
        self.log = FileLog(folder)
        adapters = wiring.Adapters(
            records=self._records,
            failures=SqliteFailures(database),
            memory=SqliteMemory(database),
            audits=SqliteAudits(database),
            ledger=self.ledger,
            inbox=NoInbox(),
            files=FolderFiles(folder) if folder else MemoryFiles(),
            bus=LocalBus(self._queues),
            queues=self._queues,
            runtime=runtime,
            telemetry=self.log,
        )
        services = wiring.services_on(adapters, config.on_a_laptop(), environ, _TIMING)
        self.services = replace(services, has_subscribers=False, reads_files=True)
        self._on_one_thread = replace(self.services, runtime=runtime.on_one_thread())
        self._engines = {self.services.engine_name(*use) for use in config.purposes()}

    @property
    def uses_mock(self) -> bool:
        return "mock" in self._engines

    @property
    def uses_only_mock(self) -> bool:
        return self._engines == {"mock"}

    @property
    def unfinished(self) -> int:
        """How many records this command still waits for."""
        return len(self._awaited)

    def keep_files_in_memory(self) -> None:
        """From now on, leave no uploaded file on the disk, and see none that is there."""
        self.services = replace(self.services, files=MemoryFiles())
        self._on_one_thread = replace(self._on_one_thread, files=self.services.files)

    def work_unreviewed(self) -> None:
        """From now on, keep no search index or failure rows: the caller reads each result."""
        self._records.is_reviewed = False

    def send(self, request: RestRequest) -> tuple[int, str]:
        """Answer a request, and announce what it changed."""
        if request.is_upload:
            with _as_bad_state(self._folder):
                name = request.resource.removeprefix(LOCAL_ADDRESS)
                self.services.files.put(name, request.body or b"")
            return 200, ""
        # A local command acts as any service on every path.
        request = replace(request, resource=request.resource.removeprefix(ANY_SERVICE))
        calls_a_model = request.resource in _ROUTES_THAT_CALL_A_MODEL
        services = self.services if calls_a_model else self._on_one_thread
        deadline = Deadline.after(_ROUTE_SECONDS, services.runtime)
        with _as_bad_state(self._folder):
            # The lines of an import share one commit.
            is_import = request.resource in ("/imports", "/restores")
            with self._database.transaction() if is_import else nullcontext():
                reply = _answer(services, request, deadline)
            if (request.method, request.resource) == ("DELETE", "/history/{type}/{id}"):
                self._database.note_erasure()
            # A read must still work on a full disk.
            with suppress(DiskFull) if request.method == "GET" else nullcontext():
                self.announce()
            # The deletes of an import share one scrub, when the command ends.
            if request.method == "DELETE":
                self.scrub()
        return reply

    def scrub(self) -> None:
        """Rewrite the file after a delete or a purge. With no room, a later command does it."""
        if self._lacks_room_to_scrub:
            return
        try:
            self._database.scrub()
        except DiskFull:
            self._lacks_room_to_scrub = True
            self._warn(
                f"A deleted record's text may still be in the files of {self._folder}, as the disk "
                "has no room to rewrite them. The first command that finds room removes it."
            )

    def announce(self) -> None:
        """Process the queued record changes, as the stream does on AWS, and flush the log."""
        while self._records.has_changes():
            # Commands take turns, since changes must be announced in order.
            with self._database.transaction():
                changes = self._records.changes(_CHANGES_AT_A_TIME)
                announce(self._on_one_thread, changes.values())
                self._records.drop_changes(through=max(changes, default=0))
        self.log.flush()

    @contextmanager
    def working(self, *, takes_over: bool = True) -> Iterator[None]:
        """Mark this command as running, so that others leave its leases alone.

        With `takes_over`, a command that is alone also finishes what earlier ones left open.
        If a budget or a pause held back some of the awaited work, Wait is raised at the end.
        """
        if self._is_working:
            yield
            return
        with self._presence.shown():
            self._is_working, self._hold = True, None
            try:
                if takes_over and not self._presence.others():
                    self._await_all_open_work()
                yield
            finally:
                self._is_working = False
        if self._hold:
            raise self._hold

    def drain(
        self, on_progress: Callable[[], None] = lambda: None, keys: Iterable[Key] = ()
    ) -> None:
        """Finish these records and this command's open work. Raises Alert or Wait if it cannot."""
        with _as_bad_state(self._folder), self.working():
            self._awaited.update(dict.fromkeys(keys))
            if self._awaited:
                self._workers.finish(on_progress)

    def open_in(self, backfill: str) -> list[Key]:
        """The backfill's records that have open work."""
        entries = self._records.due(Lane.BULK, END_OF_TIME)
        return [due.key for due in entries if due.payer.backfill == backfill]

    @cached_property
    def _workers(self) -> "Workers":
        from glossline.local.workers import Workers

        services = self._on_one_thread if self.uses_only_mock else self.services
        return Workers(
            services,
            self._queues,
            self._presence,
            self._awaited,
            self.announce,
            self.on_waiting,
            self._note_hold,
        )

    def _await_all_open_work(self) -> None:
        """Take on every record with open work, unless a budget or a pause holds it back."""
        is_held = cache(partial(must_wait, self.services))
        for lane in Lane:
            for due in self._records.due(lane, END_OF_TIME):
                if not is_held(due.payer):
                    self._awaited[due.key] = None

    def _note_hold(self, hold: Wait) -> None:
        """Keep a budget's or a pause's Wait, for `working` to raise when the rest is done.

        It is raised at once if the overall budget is spent, since then no record can be filled.
        """
        self._hold = Wait(hold.code, f"{hold.message}; the open work waits for a later run")
        whole_state = Payer(type="")  # No type's or service's own budget applies to it.
        if self.services.meter.hold(whole_state):
            raise self._hold

    def _note_write(self, old: Record, new: Record) -> None:
        """Wait for each record on which this command's write has opened work."""
        if new.key not in self._awaited and fresh_tasks(old, new):
            self._awaited[new.key] = None


def _answer(services: Services, request: RestRequest, deadline: Deadline) -> tuple[int, str]:
    """The status and the body that API Gateway would return."""
    event = {
        "httpMethod": request.method,
        "resource": request.resource,
        "pathParameters": {name: quote(value, safe="") for name, value in request.path.items()},
        "queryStringParameters": request.query,
        "body": request.body,
        "headers": {"Idempotency-Key": request.idempotency_key, **request.headers},
        "requestContext": {
            "requestId": services.runtime.new_id(),
            "identity": {"userArn": LOCAL},
        },
    }
    route = (request.method, request.resource)
    api = next((api for api in _apis() if route in api.routes), Api())  # An empty one gives 404.
    response = api.resolve(ApiRequest(services, deadline, event))
    return response["statusCode"], response["body"]


def _apis() -> Iterator[Api]:
    """The three APIs. Each is imported only when reached, so that a short command starts fast."""
    from glossline.entry import records_api

    yield records_api.api
    from glossline.entry import operations_api

    yield operations_api.api
    from glossline.entry import preview_api

    yield preview_api.api
