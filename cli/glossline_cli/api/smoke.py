"""A canary record through a stack: saved, filled, checked against the data contract, removed."""

import secrets
import time
from collections.abc import Iterator, Mapping
from typing import Any

from glossline.client.requests import BAD_REPLY
from glossline.contracts.record_replies import RecordView
from glossline.contracts.replies import Check, TypeSummary
from glossline.errors import Alert, Invalid, NotFound, Unavailable, Wait
from glossline.ports.engine import MOCK_MODEL
from glossline.records.record import Key
from glossline.text.languages import parse_language
from glossline.text.leaves import text_in
from glossline.text.paths import Pattern, parse_pattern
from glossline.text.rich_text import as_text
from glossline.translation import gate
from glossline_cli.api.target import Target

SERVICE = "glossline-smoke"
"""Consumers see the canary's events too, and can tell them by this."""
_POLL_SECONDS = 1
_JSON_TYPES = {
    str: {"string"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    list: {"array"},
    dict: {"object"},
}


def smoke(
    target: Target, type_name: str | None, sample: Mapping[str, Any] | None, timeout: float
) -> list[Check]:
    """Save a test record (the canary), check what it is filled with, and always delete it."""
    types = target.client.get_config().types
    type_name = type_name or next(iter(types))
    if type_name not in types:
        raise Invalid("unknown_type", f"--type: {type_name!r} is not one of {', '.join(types)}")
    summary = types[type_name]
    key = Key(type_name, f"smoke-{secrets.token_hex(8)}")
    body = {**(sample or _canary(summary)), "type": key.type, "id": key.id, "service": SERVICE}
    try:
        target.client.save(body)
        checks = [_check("saved", detail=f"{key.type}/{key.id}")]
        record = _when_finished(target, key, timeout)
        checks += _contract_checks(record, summary, target, timeout)
    except Unavailable as error:
        if error.code != BAD_REPLY:
            raise
        checks = [_check("readable", error.message)]
    finally:
        removed = _remove(target, key)
    return [*checks, removed]


def _canary(summary: TypeSummary) -> dict[str, Any]:
    """A save with a sample text in each source field, and each translated one not extracted."""
    # The number keeps the translation memory from answering in the model's place.
    text = f"Hello {{name}}, no. {100_000 + secrets.randbelow(900_000)}"
    fields: dict[str, Any] = dict.fromkeys(
        summary.sources, "This record tests the system, and states nothing else."
    )
    for name in summary.translated:
        # Wrap the text from the inside out: `faq[].answer` gives `faq` as `[{"answer": text}]`.
        pattern = parse_pattern(name) or Pattern(name, ())
        if pattern.field in summary.extracted:
            continue
        value: Any = text
        for kind, key in reversed(pattern.steps):
            value = [value] if kind == "[]" else {key: value}
        fields[pattern.field] = value
    return {"base_language": "en", "fields": fields}


def _when_finished(target: Target, key: Key, timeout: float) -> RecordView:
    """Do any local work, then poll the record until it finishes, meets an alert or times out."""
    until = time.monotonic() + timeout
    try:
        target.finish_work()
    except (Alert, Wait):
        until = 0  # The local work cannot go on, so read the record only once.
    while True:
        record = target.client.get(key.type, key.id)
        stuck = any(setback.kind == "alert" for setback in record.waiting)
        if record.status != "pending" or stuck or time.monotonic() >= until:
            return record
        time.sleep(_POLL_SECONDS)


def _contract_checks(
    record: RecordView, summary: TypeSummary, target: Target, timeout: float
) -> Iterator[Check]:
    """Check that the record finished with valid values, and a deployed stack uses no mock."""
    if record.status == "pending":
        waits = [f"{wait.task}: {wait.message}" for wait in record.waiting]
        paused = target.client.get_status().paused
        cause = "; ".join(waits) or paused or f"still pending after {timeout:g} s"
        yield _check("finished", cause)
        return
    failures = dict.fromkeys(
        f"{failure.task}: {failure.code}: {failure.message}" for failure in record.failures
    )
    yield _check("finished", "; ".join(failures), record.status)
    if summary.translated:
        faults = "; ".join(_translation_faults(record, summary))
        yield _check("translations", faults, "pass the gate")
    if skips := [skip.reason for skip in record.skipped if skip.task == "extract"]:
        yield _check("extraction", detail=f"skipped, so not checked: {skips[0]}")
    elif summary.extracted:
        faults = "; ".join(_extraction_faults(record, summary))
        yield _check("extraction", faults, "fits the schema")
    if not target.local:
        mocked = MOCK_MODEL in summary.models.values()
        models = ", ".join(sorted(set(summary.models.values())))
        yield _check("model", "the stack uses the mock engine" if mocked else None, models)


def _translation_faults(record: RecordView, summary: TypeSummary) -> Iterator[str]:
    """A message for each translation that is missing or fails the gate's structural checks."""
    base = record.base_language
    for field in dict.fromkeys([*summary.translated, *record.leaves]):
        by_tag = record.by_name.get(field) or {}
        texts = {parse_language(tag): text for tag, text in by_tag.items()}
        source = texts.get(parse_language(base))
        if not source:
            continue
        for language in record.languages or summary.languages:
            text = texts.get(parse_language(language))
            if not text:
                yield f"{field}.{language} is missing"
            elif parse_language(language) != parse_language(base):
                findings = gate.check(as_text(source), as_text(text, source), base, language)
                yield from (f"{field}.{language}: {finding.message}" for finding in findings)


def _extraction_faults(record: RecordView, summary: TypeSummary) -> Iterator[str]:
    for field, allowed in summary.extracted.items():
        value = record.fields.get(field)
        if field in summary.translated and isinstance(value, dict):
            value = text_in(value, record.base_language)
        if field not in record.fields:
            yield f"{field} is missing"
        elif value is not None and allowed and _json_types(value).isdisjoint(allowed):
            yield f"{field} is not of type {' or '.join(allowed)}"


def _json_types(value: Any) -> set[str]:
    is_whole = isinstance(value, float) and value.is_integer()
    return _JSON_TYPES[int if is_whole else type(value)]


def _remove(target: Target, key: Key) -> Check:
    """Delete the test record, and check that it can no longer be read."""
    target.client.delete(key.type, key.id, service=SERVICE)
    try:
        target.client.get(key.type, key.id)
    except NotFound:
        return _check("removed", detail="it can no longer be read")
    return _check("removed", "it can still be read after its delete")


def _check(name: str, fault: str | None = None, detail: str = "") -> Check:
    """A check that fails with `fault`, or passes with `detail` if there is none."""
    return Check(name=name, ok=not fault, detail=fault or detail)
