"""The engine that every provider shares: one deadline, rewording, and reading the reply."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Lock, Thread

from glossline.engines.access import Access
from glossline.engines.adapter import Adapter, Dialect, ProviderRequest, Rejected, Reply
from glossline.engines.faults import fault, reworded, timed_out, unsent
from glossline.engines.models import traits_of
from glossline.engines.reading import answer_from
from glossline.errors import Alert, GlosslineError, Park
from glossline.ports.engine import Answer, Request


class Connection:
    """One provider's adapter, built on first use and shared by all of its models."""

    def __init__(self, name: str, access: Access, build: Callable[[], Adapter]) -> None:
        self.name = name
        self.access = access
        self._build = build
        self._adapter: Adapter | None = None
        self._lock = Lock()

    def adapter(self) -> Adapter:
        with self._lock:
            if self._adapter is None:
                if missing := self.access.missing():
                    raise Alert("not_configured", f"The {self.name} engine cannot run. {missing}")
                self._adapter = self._build()
            return self._adapter


class RemoteEngine:
    def __init__(self, connection: Connection, model: str) -> None:
        self._connection = connection
        self._model = model
        self._dialect = Dialect(traits_of(model))

    @property
    def model(self) -> str:
        return self._model

    def configured(self) -> str | None:
        return self._missing_model() or self._connection.access.missing()

    def ask(self, request: Request) -> Answer:
        if missing := self._missing_model():
            raise Alert("not_configured", missing)
        _require_unicode(request)
        # HTTP libraries time each wait for bytes, not the call, and a signal reaches only the main
        # thread. So the call gets a thread that we can walk away from. It ends at its next read
        # timeout, and as a daemon it never holds up the process.
        outcome: Future[Reply] = Future()
        deadline = time.monotonic() + request.timeout

        def work() -> None:
            try:
                outcome.set_result(self._negotiate(request, deadline))
            except GlosslineError as error:
                outcome.set_exception(error)
            except Exception as error:
                outcome.set_exception(unsent(error))

        Thread(target=work, name="model-call", daemon=True).start()
        if not wait([outcome], request.timeout).done:
            raise timed_out()
        return answer_from(outcome.result(), self._model)

    def _negotiate(self, request: Request, deadline: float) -> Reply:
        """Send the request, and again while the provider objects only to its wording or old key.

        Rejected calls are not billed, and no dialect is tried twice.
        """
        adapter, access = self._connection.adapter(), self._connection.access
        tried = [self._dialect]
        may_renew = True
        while True:
            secret = access.secret()
            call = ProviderRequest(self._model, request, tried[-1], deadline - time.monotonic())
            if call.seconds <= 0:
                raise timed_out()
            try:
                reply = adapter.send(call)
            except Rejected as error:
                rejected = error
            else:
                # Only a dialect that worked is kept, so one odd refusal weakens nothing.
                if len(tried) > 1:
                    self._dialect = call.dialect
                return reply
            if rejected.status == 401 and may_renew and access.renew(secret):
                may_renew = False
            elif (dialect := reworded(call, rejected)) and dialect not in tried:
                tried.append(dialect)
            else:
                said = rejected.message.replace(secret, "[key]") if secret else rejected.message
                raise fault(rejected, f"{self._connection.name} ({self._model})", said)

    def _missing_model(self) -> str | None:
        if self._model.strip(". ;"):
            return None
        return f"The {self._connection.name} engine needs a model. Set `model` or GLOSSLINE_MODEL."


def _require_unicode(request: Request) -> None:
    try:
        for message in request.messages:
            message.text.encode()
    except UnicodeEncodeError:
        raise Park("bad_input", "The text holds half of a surrogate pair.") from None
