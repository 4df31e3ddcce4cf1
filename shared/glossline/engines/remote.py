"""The engine that every provider shares: one deadline, rewording, and reading the reply."""

import time
from collections.abc import Callable
from concurrent.futures import Future, as_completed, wait
from contextlib import suppress
from dataclasses import astuple, replace
from functools import partial
from threading import Lock, Thread

from glossline.engines.access import Access
from glossline.engines.adapter import Adapter, Dialect, Form, ProviderRejection, ProviderRequest
from glossline.engines.faults import (
    error_for_rejection,
    refuses_schema,
    reworded,
    timed_out,
    unsent,
)
from glossline.engines.models import traits_of
from glossline.engines.reading import answer_from
from glossline.errors import Alert, GlosslineError, Park
from glossline.ports.engine import Answer, Request, Usage
from glossline.text.values import digest

# Providers compile a new schema, which can take minutes. When a hurried call has used this share of
# its time, a second call is made with the plain tool, and the first answer to arrive is used.
_PATIENCE = 1 / 3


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
        self._refused_schemas: set[str] = set()
        """Digests of the schemas that the provider will not enforce. They go as a plain tool."""
        self._ready_schemas: set[str] = set()
        """Digests of the schemas whose last call was answered, and so need no compiling."""

    @property
    def model(self) -> str:
        return self._model

    def configured(self) -> str | None:
        return self._missing_model() or self._connection.access.missing()

    def connect(self) -> None:
        """Load the provider's SDK now, and not in the first call."""
        self._connection.adapter()

    def ask(self, request: Request) -> Answer:
        """The answer, within the request's timeout. A new schema gets extra time to compile.

        If such a call is slow and the request is `hurried`, a second call is sent with the schema
        not enforced, which needs no compiling. The first answer wins.
        """
        if missing := self._missing_model():
            raise Alert("not_configured", missing)
        _require_unicode(request)
        schema_digest = digest(dict(request.schema))
        is_new_schema = schema_digest not in self._ready_schemas
        if is_new_schema and request.was_refused and request.was_refused():
            self._refused_schemas.add(schema_digest)
        deadline = (
            time.monotonic() + request.timeout + (request.compile_seconds if is_new_schema else 0)
        )
        negotiate = partial(self._negotiate, request, schema_digest, deadline)
        usual = _in_background(negotiate)
        if (
            request.hurried
            and is_new_schema
            and not wait([usual], request.timeout * _PATIENCE).done
        ):
            plain = _in_background(partial(negotiate, plain=True))
            first = _first_answered([usual, plain], deadline - time.monotonic())
            if first is plain:
                return _billed_twice(replace(plain.result(), unenforced="compiling"))
            if first is usual:
                return _billed_twice(usual.result())
        if not wait([usual], deadline - time.monotonic()).done:
            self._ready_schemas.discard(schema_digest)
            raise timed_out()
        return usual.result()

    def _negotiate(
        self, request: Request, schema_digest: str, deadline: float, *, plain: bool = False
    ) -> Answer:
        """Send the request. Resend it after a rejection that a fresh key or other wording may cure.

        Rejected calls are not billed, and no dialect is tried twice. `plain` asks for the plain
        tool, which no provider has to compile.
        """
        adapter, access = self._connection.adapter(), self._connection.access
        tried = [self._dialect]
        may_renew = True
        while True:
            secret = access.secret()
            is_unenforced = schema_digest in self._refused_schemas
            dialect = (
                replace(tried[-1], form=Form.PLAIN_TOOL) if plain or is_unenforced else tried[-1]
            )
            call = ProviderRequest(self._model, request, dialect, deadline - time.monotonic())
            if call.seconds <= 0:
                raise timed_out()
            try:
                reply = adapter.send(call)
            except ProviderRejection as error:
                rejection = error
            else:
                # Only a dialect that worked is kept, so one odd refusal weakens nothing.
                if len(tried) > 1:
                    self._dialect = tried[-1]
                if not plain:
                    self._ready_schemas.add(schema_digest)
                return replace(
                    answer_from(reply, call), unenforced="refused" if is_unenforced else None
                )
            if rejection.status == 401 and may_renew and access.renew(secret):
                may_renew = False
                continue
            if dialect.form is not Form.PLAIN_TOOL and refuses_schema(rejection):
                self._refused_schemas.add(schema_digest)
                continue
            next_dialect = reworded(call, rejection, tried[-1])
            if not next_dialect or next_dialect in tried:
                raise self._error_for(rejection, secret)
            tried.append(next_dialect)

    def _error_for(self, rejection: ProviderRejection, secret: str | None) -> GlosslineError:
        message = rejection.message.replace(secret, "[key]") if secret else rejection.message
        return error_for_rejection(rejection, f"{self._connection.name} ({self._model})", message)

    def _missing_model(self) -> str | None:
        if self._model.strip(". ;"):  # Punctuation alone names no model.
            return None
        return f"The {self._connection.name} engine needs a model. Set `model` or GLOSSLINE_MODEL."


def _in_background(call: Callable[[], Answer]) -> Future[Answer]:
    """Run a call in a thread that the caller can walk away from.

    HTTP libraries time each wait for bytes, not the call, and a signal reaches only the main
    thread. The thread ends at its next read timeout, and as a daemon never holds up the process.
    """
    outcome: Future[Answer] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except GlosslineError as error:
            outcome.set_exception(error)
        except Exception as error:
            outcome.set_exception(unsent(error))

    Thread(target=work, name="model-call", daemon=True).start()
    return outcome


def _first_answered(calls: list[Future[Answer]], seconds: float) -> Future[Answer] | None:
    """The first call to succeed within the time, or None if none does."""
    with suppress(TimeoutError):
        return next((call for call in as_completed(calls, seconds) if not call.exception()), None)
    return None


def _billed_twice(answer: Answer) -> Answer:
    """The answer with its usage doubled, since the call that lost the race costs about the same."""
    usage = Usage(*(2 * tokens for tokens in astuple(answer.usage)))
    return replace(answer, usage=usage, estimated=True)


def _require_unicode(request: Request) -> None:
    try:
        for message in request.messages:
            message.text.encode()
    except UnicodeEncodeError:
        raise Park("bad_input", "The text holds half of a surrogate pair.") from None
