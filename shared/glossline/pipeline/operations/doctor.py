"""Finding out whether the configured models can be used, before records depend on them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from glossline.config.translation import TranslateConfig, TranslatedField
from glossline.errors import GlosslineError, Wait
from glossline.extraction.prompts import tagged
from glossline.pipeline.services import Services
from glossline.pipeline.workers.extract import extractor_for
from glossline.ports.engine import Engine, Message, Request, StopReason
from glossline.replies import Check
from glossline.translation.requests import BatchRequest, rows_of
from glossline.translation.units import Unit

_SECONDS = 24
_STRICT = {
    "type": "object",
    "properties": {"ready": {"type": "boolean"}},
    "required": ["ready"],
    "additionalProperties": False,
}
_PROBE = Request(
    "probe", "Answer in JSON.", (Message("user", tagged({"note": "Ready: yes"})),), _STRICT, 32
)


class _Step(NamedTuple):
    name: str
    type_name: str
    engine: Engine
    request: Request


def diagnose(services: Services, step: int) -> tuple[list[Check], int | None]:
    """Make one tiny call. Returns what it showed, and the number of the next step."""
    steps = list(_steps(services))
    if step >= len(steps):
        return [], None
    name, _, engine, request = steps[step]
    if request is _PROBE:
        checks = _check_model(services, steps[step])
    else:
        _, fault = _call(services, steps[step])
        checks = [Check(name=name, ok=not fault, detail=fault or "compiled and cached")]
    if request is _PROBE and not all(check.ok for check in checks):
        # Its schemas would only fail the same way.
        while step + 1 < len(steps) and steps[step + 1].engine is engine:
            step += 1
    return checks, step + 1 if step + 1 < len(steps) else None


def _steps(services: Services) -> Iterator[_Step]:
    uses: dict[Engine, list[tuple[str, str]]] = {}
    for type_name, purpose in services.config.purposes():
        uses.setdefault(services.engine(type_name, purpose), []).append((type_name, purpose))
    for engine, purposes in uses.items():
        first = purposes[0]
        yield _Step(f"{services.engine_name(*first)} {engine.model}", first[0], engine, _PROBE)
        if translating := [name for name, purpose in purposes if purpose == "translate"]:
            word = rows_of([Unit("Yes", "en", "de")])
            request = BatchRequest(
                word, TranslateConfig(fields={"text": TranslatedField()}), {}
            ).request()
            yield _Step("schema: translation", translating[0], engine, request)
        for name in (name for name, purpose in purposes if purpose == "extract"):
            for number, request in enumerate(extractor_for(services.config.type(name)).probes(), 1):
                yield _Step(f"schema: {name}, part {number}", name, engine, request)


def _check_model(services: Services, step: _Step) -> list[Check]:
    missing = step.engine.configured()
    checks = [
        Check(
            name=f"{step.name}: credentials and region", ok=not missing, detail=missing or "found"
        )
    ]
    if missing:
        return checks
    answer, fault = _call(services, step)
    checks.append(
        Check(name=f"{step.name}: access", ok=not fault, detail=fault or "the model answered")
    )
    if fault:
        return checks
    strict = answer in ({"ready": True}, {"ready": False})
    remedy = "the answer did not fit its schema; choose a model that has structured output"
    detail = "the answer fits its schema" if strict else remedy
    return [*checks, Check(name=f"{step.name}: strict output", ok=strict, detail=detail)]


def _call(services: Services, step: _Step) -> tuple[object, str | None]:
    try:
        answer = step.engine.ask(replace(step.request, timeout=_SECONDS))
    except Wait as error:
        return None, f"{error.message} Run this again; if it lasts, ask for a higher quota."
    except GlosslineError as error:
        if error.code == "timeout":
            return None, f"{error.message} A new schema can take 90 s to compile: run this again."
        return None, error.message
    services.meter.note_call(step.type_name, "probe", answer.model, answer.usage, repair=False)
    return (answer.json if answer.stop is StopReason.COMPLETE else None), None
