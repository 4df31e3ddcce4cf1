"""A call to a model, with everything that surrounds it: deadline, pacing, budget and counting."""

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from glossline.errors import Alert, Park, Retry, Wait
from glossline.pipeline.pacing import MINUTE
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.spending import most_usage
from glossline.pipeline.workers.refused_schemas import ask_sharing_refusals
from glossline.ports.engine import (
    Answer,
    Engine,
    Message,
    Request,
    StopReason,
    Unanswered,
    strict_object,
)
from glossline.records.cells import Task
from glossline.records.record import Payer, Record

PROBE = Request(
    "probe",
    "Answer in JSON.",
    (Message("user", '<text-2b48 field="note">\nReady: yes\n</text-2b48>'),),
    strict_object({"ready": {"type": "boolean"}}),
    max_tokens=32,
)
"""A call that any working set-up answers, for next to nothing."""

# A call gets the time that a slow model needs to start, and to write all that it may.
_SECONDS_TO_START = 10
_TOKENS_A_SECOND = 40
_SHORTEST_TIMEOUT = 30
# Bedrock takes about 90 seconds to compile a new schema, and gives up after 180.
_SECONDS_TO_COMPILE = 150
_LONGER_AFTER_TIMEOUT = 4
SHORTEST_HURRIED_CALL = 2
_THROTTLES_IN_A_ROW = 20


class _TypeAndPurpose(NamedTuple):
    """One type's calls for one purpose. They share an engine, a schema and their faults."""

    type_name: str
    purpose: str


class _Call(NamedTuple):
    use: _TypeAndPurpose
    engine: Engine
    records: Sequence[Record]
    payers: Mapping[Payer, int]
    on_paid: Callable[[], None]


class Calls:
    """The calls of one invocation."""

    def __init__(
        self, services: Services, deadline: Deadline, *, longest: float | None = None
    ) -> None:
        self._services = services
        self._deadline = deadline
        # Somebody is waiting for an invocation this short, so its calls are tried at once.
        self._hurried = deadline.at - deadline.began < MINUTE
        # Even the longest call must fit a fresh invocation, or its record would never run.
        self._longest = longest or 0.85 * (deadline.wrap_up - deadline.began)
        self._alerts: dict[_TypeAndPurpose, Alert] = {}
        self._overloaded: dict[str, Wait] = {}
        self._throttles: Counter[str] = Counter()
        self._probed: set[_TypeAndPurpose] = set()
        self._probing = threading.RLock()
        self._stopped = False

    def stop(self) -> None:
        """Start no more calls, not even those that already wait for their turn."""
        self._stopped = True

    def ask(
        self,
        records: Sequence[Record],
        timeouts: int,
        on_paid: Callable[[], None],
        request: Request,
    ) -> Answer:
        """Make one model call for records of one type, within the pace, budgets and deadline.

        `timeouts` is how often their calls have timed out before, and lengthens this one's limit.
        `on_paid` is called for each call that is billed, whether or not it gives an answer.
        """
        use = _TypeAndPurpose(records[0].key.type, request.purpose)
        call = _Call(use, self._services.engine(*use), records, payers_of(records), on_paid)
        timeout = self._timeout(use, request.max_tokens, timeouts)
        try:
            answer = self._paced(call, replace(request, timeout=timeout, hurried=self._hurried))
        except Park as park:
            if park.code == "bad_request":
                self._check_set_up(call, self._timeout(use, PROBE.max_tokens, timeouts))
            raise
        return _usable(answer)

    def _timeout(self, use: _TypeAndPurpose, max_tokens: int, timeouts: int) -> float:
        """The seconds that a call gets. Each of the earlier `timeouts` makes it longer."""
        configured = self._services.config.choice(*use).timeout
        needed = _SECONDS_TO_START + max_tokens / _TOKENS_A_SECOND
        if self._hurried:
            left = self._deadline.wrap_up - self._services.runtime.now()
            return min(configured or needed, left)
        usual = configured or max(needed, _SHORTEST_TIMEOUT)
        return float(min(usual * _LONGER_AFTER_TIMEOUT**timeouts, self._longest))

    def _check_set_up(self, call: _Call, timeout: float) -> None:
        """Find out whether a rejected request was the record's fault or the account's.

        Sends `PROBE`, which holds no record, and raises Alert if that is rejected too. After one
        probe has passed, no other is sent for the same type and purpose.
        """
        with self._probing:
            if call.use in self._probed:
                return
            try:
                self._paced(call, replace(PROBE, timeout=timeout, hurried=self._hurried))
            except Park as park:
                remedy = "It refuses a call that holds no record too, so check the account."
                alert = Alert("request_refused", f"{park.message} {remedy}")
                self._alerts[call.use] = alert
                raise alert from None
            self._probed.add(call.use)

    def _paced(self, call: _Call, request: Request) -> Answer:
        """Send the request when its turn comes, or at once if somebody is waiting."""
        services = self._services
        services.meter.require_price(call.use.type_name, call.engine.model)
        needed = SHORTEST_HURRIED_CALL if self._hurried else request.timeout
        latest_start = self._deadline.wrap_up - needed
        check = partial(self._raise_if_held, call, latest_start)
        if self._hurried:
            check()
            return self._send(call, request)
        model = call.engine.model
        pacer = services.pacers.of(model, services.config.concurrency, services.timing.scale)
        affordable = partial(services.meter.calls_at_once, call.payers, model, request)
        with pacer.turn(services.runtime, latest_start, check, affordable):
            # Unless a timeout is configured, give the provider spare time to compile the schema.
            if not services.config.choice(*call.use).timeout:
                spare = max(0, latest_start - services.runtime.now())
                request = replace(request, compile_seconds=min(_SECONDS_TO_COMPILE, spare))
            return self._send(call, request)

    def _raise_if_held(self, call: _Call, latest_start: float) -> None:
        """Raise why the call may not start now: a budget, a pause, the deadline or a fault."""
        if self._stopped:
            raise Wait("interrupted", "the command was interrupted")
        holds = [self._services.meter.hold(payer) for payer in call.payers]
        if hold := next(filter(None, holds), None):
            if all(holds):
                raise hold
            raise Wait("regrouped", "it shared a call with work that waits")
        if self._services.runtime.now() > latest_start:
            raise Wait("out_of_time", "the invocation had too little time left for the call")
        if error := self._alerts.get(call.use) or self._overloaded.get(call.engine.model):
            raise error

    def _send(self, call: _Call, request: Request) -> Answer:
        """Make the call now and log it. An alert, or many throttles, also stops later calls."""
        services, model = self._services, call.engine.model
        began = services.runtime.now()
        try:
            answer = counted_call(
                services, call.use.type_name, call.engine, request, payers=call.payers
            )
        except Unanswered:
            call.on_paid()
            raise
        except Alert as error:
            self._alerts[call.use] = error
            raise
        except Wait as error:
            services.telemetry.count("Throttles")
            self._throttles[model] += 1
            if self._throttles[model] >= _THROTTLES_IN_A_ROW:
                self._overloaded[model] = error
            raise
        call.on_paid()
        self._throttles[model] = 0
        services.telemetry.log(
            "model answered",
            call.records[0],
            "info" if request.repair or answer.stop is not StopReason.COMPLETE else "debug",
            other_ids=[record.key.id for record in call.records[1:]],
            purpose=request.purpose,
            repair=request.repair,
            model=answer.model,
            stop=answer.stop,
            input_tokens=answer.usage.input,
            output_tokens=answer.usage.output,
            seconds=round(services.runtime.now() - began, 3),
        )
        return answer


def payers_of(records: Sequence[Record]) -> Mapping[Payer, int]:
    """Each payer of a shared call, weighted by its characters to translate times languages."""
    weights = dict.fromkeys((record.payer for record in records), 1)
    if len(weights) == 1:
        return weights
    for record in records:
        fields = Counter(slot.field for slot in record.open_cells(Task.TRANSLATE))
        for field, languages in fields.items():
            weights[record.payer] += len(str(record.source(field))) * languages
    return weights


def counted_call(
    services: Services,
    type_name: str,
    engine: Engine,
    request: Request,
    task: str | None = None,
    payers: Mapping[Payer, int] | None = None,
) -> Answer:
    """Ask, and count the tokens. An unanswered call is counted as if it wrote `max_tokens`."""
    note = partial(services.meter.note_call, type_name, task or request.purpose, payers=payers)
    try:
        with services.telemetry.traced(engine.model, request.purpose):
            if request.hurried:  # It waits for no compilation, and previews cannot reach memory.
                answer = engine.ask(request)
            else:
                answer = ask_sharing_refusals(services, engine, request)
    except Unanswered:
        note(engine.model, most_usage(request), request.repair, estimated=True)
        raise
    note(answer.model, answer.usage, request.repair, answer.estimated)
    return answer


def _usable(answer: Answer) -> Answer:
    """The answer, unless the way that it stopped calls for Park or Retry."""
    detail = f" ({answer.detail})" if answer.detail else ""
    match answer.stop:
        case StopReason.REFUSED:
            raise Park("refused", f"the model refused this text{detail}")
        case StopReason.TOO_LARGE:
            raise Park("too_large", "the text does not fit the model's context window")
        case StopReason.RESEND:
            raise Retry("no_answer", f"the provider gave up on its answer{detail}")
    return answer
