"""A call to a model, with everything that surrounds it: deadline, pacing, budget and counting."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from glossline.errors import Alert, GlosslineError, Park, Retry, Wait
from glossline.pipeline.pacing import MINUTE
from glossline.pipeline.services import Deadline, Services
from glossline.ports.engine import Answer, Engine, Request, StopReason
from glossline.records.record import Record

DEFAULT_TIMEOUT = 30.0
# A new schema can take a minute and a half to compile.
_LONGER_AFTER_TIMEOUT = 4
_THROTTLES_IN_A_ROW = 20


class Calls:
    """The calls of one invocation."""

    def __init__(
        self, services: Services, deadline: Deadline, *, longest: float | None = None
    ) -> None:
        self._services = services
        self._deadline = deadline
        # Even the longest call must fit a fresh invocation, or its record would never run.
        self._longest = longest or 0.85 * (deadline.wrap_up - deadline.began)
        self._halted: dict[str, GlosslineError] = {}
        self._throttles: Counter[str] = Counter()

    def ask(self, records: Sequence[Record], timeouts: int, request: Request) -> Answer:
        """Ask on behalf of some records of one type, which have timed out so often before."""
        services, type_name = self._services, records[0].key.type
        engine = services.engine(type_name, request.purpose)
        timeout = services.config.choice(type_name, request.purpose).timeout or DEFAULT_TIMEOUT
        timeout = min(timeout * _LONGER_AFTER_TIMEOUT**timeouts, self._longest)
        began = services.runtime.now()
        answer = self._paced(engine, replace(request, timeout=timeout))
        services.meter.note_call(
            type_name, request.purpose, answer.model, answer.usage, request.repair
        )
        services.telemetry.log(
            "model answered",
            records[0],
            other_ids=[record.key.id for record in records[1:]],
            purpose=request.purpose,
            repair=request.repair,
            model=answer.model,
            stop=answer.stop,
            input_tokens=answer.usage.input,
            output_tokens=answer.usage.output,
            seconds=round(services.runtime.now() - began, 3),
        )
        return _usable(answer)

    def _paced(self, engine: Engine, request: Request) -> Answer:
        services, deadline = self._services, self._deadline
        # Somebody is waiting for an invocation this short, so its calls are tried at once.
        if deadline.at - deadline.began < MINUTE:
            self._check(engine, request)
            return self._call(engine, request)
        pacer = services.pacers.of(engine.model, services.config.concurrency, services.timing.scale)
        check = partial(self._check, engine, request)
        with pacer.turn(services.runtime, deadline.wrap_up - request.timeout, check):
            return self._call(engine, request)

    def _call(self, engine: Engine, request: Request) -> Answer:
        try:
            answer = engine.ask(request)
        except Alert as error:
            self._halted[engine.model] = error
            raise
        except Wait as error:
            self._services.telemetry.count("Throttles")
            self._throttles[engine.model] += 1
            if self._throttles[engine.model] >= _THROTTLES_IN_A_ROW:
                self._halted[engine.model] = error
            raise
        self._throttles[engine.model] = 0
        return answer

    def _check(self, engine: Engine, request: Request) -> None:
        if reason := self._services.meter.paused():
            raise Wait("budget", reason)
        if self._services.runtime.now() + request.timeout > self._deadline.wrap_up:
            raise Wait("out_of_time", "the invocation had too little time left for the call")
        if engine.model in self._halted:
            raise self._halted[engine.model]


def _usable(answer: Answer) -> Answer:
    detail = f" ({answer.detail})" if answer.detail else ""
    match answer.stop:
        case StopReason.REFUSED:
            raise Park("refused", f"the model refused this text{detail}")
        case StopReason.TOO_LARGE:
            raise Park("too_large", "the text does not fit the model's context window")
        case StopReason.RESEND:
            raise Retry("no_answer", f"the provider gave up on its answer{detail}")
    return answer
