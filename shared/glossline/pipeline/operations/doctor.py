"""Finding out whether the configured models can be used, before records depend on them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from glossline.checks import proofreading
from glossline.config.translation import TranslateConfig, TranslatedField
from glossline.contracts.replies import Check
from glossline.errors import GlosslineError, Wait
from glossline.pipeline.services import Services
from glossline.pipeline.workers.calls import PROBE, counted_call
from glossline.ports.engine import BEDROCK_SUBSCRIPTION, Answer, Engine, Request
from glossline.text.lookups import grouped
from glossline.translation.requests import BatchRequest, rows_of
from glossline.translation.units import Unit

_SECONDS = 24
_SCHEMA_STATES = {
    None: "compiled and cached",
    "compiling": (
        "not compiled yet, which can take 90 s once a day. Workers wait for that, and previews ask "
        "without strict output meanwhile."
    ),
    "refused": (
        "the provider will not enforce it, so the model is asked without strict output. Every "
        "answer is still checked."
    ),
}


class _Step(NamedTuple):
    name: str
    type_name: str
    engine: Engine
    request: Request


def diagnose(services: Services, step: int) -> tuple[list[Check], int | None]:
    """Make the tiny model call numbered `step`. Returns its checks, and the next step or None."""
    steps = list(_steps(services))
    if step >= len(steps):
        return [], None
    current = steps[step]
    tries_model = current.request is PROBE
    checks = (
        [*_check_model(services, current)] if tries_model else [_check_schema(services, current)]
    )
    following = step + 1
    if tries_model and not all(check.ok for check in checks):
        # Skip this model's schemas, which would only fail the same way.
        while following < len(steps) and steps[following].engine is current.engine:
            following += 1
    return checks, following if following < len(steps) else None


def _steps(services: Services) -> Iterator[_Step]:
    """For each engine, a call that tries the model, and then one for each schema it will get."""
    uses = grouped((services.engine(*use), use) for use in services.config.purposes())
    for engine, purposes in uses.items():
        first_type, first_purpose = purposes[0]
        engine_name = services.engine_name(first_type, first_purpose)
        yield _Step(f"{engine_name} {engine.model}", first_type, engine, PROBE)
        if translated_types := [name for name, purpose in purposes if purpose == "translate"]:
            config = TranslateConfig(fields={"text": TranslatedField()})
            request = BatchRequest(rows_of([Unit("Yes", "en", "de")]), config, {}).request()
            yield _Step("schema: translation", translated_types[0], engine, request)
        if proofread_types := [
            name for name, purpose in purposes if purpose.endswith(".proofread")
        ]:
            request = replace(PROBE, schema=proofreading.SCHEMA)
            yield _Step("schema: proofreading", proofread_types[0], engine, request)
        extracted_types = [name for name, purpose in purposes if purpose == "extract"]
        for name in extracted_types:
            from glossline.pipeline.workers.extract import extractor_for  # Slow to import.

            for number, request in enumerate(extractor_for(services.config.type(name)).probes(), 1):
                yield _Step(f"schema: {name}, part {number}", name, engine, request)


def _check_model(services: Services, step: _Step) -> Iterator[Check]:
    """Check credentials, then access, then strict output, and stop at the first that fails."""
    missing = step.engine.configured()  # In words, what the engine still needs.
    yield Check(
        name=f"{step.name}: credentials and region", ok=not missing, detail=missing or "found"
    )
    if missing:
        return
    answer = _call(services, step)
    if isinstance(answer, str):
        yield Check(name=f"{step.name}: access", ok=False, detail=answer)
        return
    # No call can show that the account's subscription will be granted.
    caveat = f". {BEDROCK_SUBSCRIPTION}" if step.name.startswith(("bedrock ", "converse ")) else ""
    yield Check(name=f"{step.name}: access", ok=True, detail=f"the model answered{caveat}")
    fits = answer.json in ({"ready": True}, {"ready": False})
    remedy = "the answer did not fit its schema; choose a model that has structured output"
    detail = "the answer fits its schema" if fits else remedy
    yield Check(name=f"{step.name}: strict output", ok=fits, detail=detail)


def _check_schema(services: Services, step: _Step) -> Check:
    answer = _call(services, step)
    if isinstance(answer, str):
        return Check(name=step.name, ok=False, detail=answer)
    return Check(name=step.name, ok=True, detail=_SCHEMA_STATES[answer.unenforced])


def _call(services: Services, step: _Step) -> Answer | str:
    """The answer, or what went wrong."""
    request = replace(step.request, timeout=_SECONDS, hurried=True)
    try:
        services.meter.require_price(step.type_name, step.engine.model)
        return counted_call(services, step.type_name, step.engine, request, "probe")
    except Wait as error:
        return f"{error.message} Run this again; if it lasts, ask for a higher quota."
    except GlosslineError as error:
        return error.message
