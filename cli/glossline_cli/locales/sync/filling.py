"""Getting the requested texts translated: each goes through the pipeline as one record."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from glossline import limits
from glossline.config.root import Config, TypeConfig
from glossline.contracts.record_replies import RecordView
from glossline.contracts.replies import Estimate
from glossline.records.cells import Owner, Slot
from glossline.records.record import Key, Record
from glossline.records.view import provenance, view
from glossline_cli.api.target import LocalTarget
from glossline_cli.files import Line
from glossline_cli.imports import batches
from glossline_cli.imports.local_run import Run
from glossline_cli.locales.sync.writing import FilledText, Results, TextRequest
from glossline_cli.terminal import console
from glossline_cli.terminal.prompts import total_estimate
from glossline_cli.terminal.tables import describe_failure

_TYPE = "catalog"
_MARKUPS = ("text", "html", "markdown")
"""A request's one field is named after its markup."""


def catalog_config(
    config: Config | None, type_name: str | None, examples: Sequence[Mapping[str, str]] = ()
) -> Config:
    """A configuration with one record type for all catalog texts, `trusted` as the team's own."""
    settings: dict[str, Any] = {}
    type_settings: dict[str, Any] = {}
    if config:
        settings = config.model_dump(exclude_unset=True, exclude={"types", "catalogs"})
    if config and type_name:
        type_settings = config.type(type_name).model_dump(
            exclude_unset=True, exclude={"extract", "formats"}
        )
    section = {**type_settings.get("translate", {}), "fields": list(_MARKUPS), "languages": []}
    section["examples"] = [*section.get("examples", ()), *examples]
    type_settings["formats"] = {markup: markup for markup in _MARKUPS}
    type_settings |= {"trusted": True, "translate": section}
    types = {_TYPE: TypeConfig.model_validate(type_settings)}
    return Config.model_validate({**settings, "types": types})


def estimate(target: LocalTarget, requests: Sequence[TextRequest]) -> Estimate:
    """What filling would cost, found by a dry run of the same saves."""
    waves = batches.waves(_lines(target, requests))
    query = {"import_id": secrets.token_hex(8), "dry_run": True, "live": True}
    sent = (batches.send(target.client, wave, **query) for wave in waves)
    return total_estimate(reply.estimate for _, reply in sent)


def fill(target: LocalTarget, requests: Sequence[TextRequest]) -> tuple[Results, bool]:
    """Translate the requests. Returns the texts by request id and language, and if any failed."""
    by_id = {request.id: request for request in requests}
    run, results = Run(target), {}
    try:
        with console.progress("Translating", len(requests)) as advance:
            for record in run.records(_lines(target, requests), advance):
                request = by_id[record.key.id]
                for language, result in _results(record, request):
                    results[request.id, language] = result
                if record.doubted or record.blockers():
                    _report(RecordView(**view(record)), request)
    finally:
        console.note(run.summary())
    return results, run.failed


def _lines(target: LocalTarget, requests: Sequence[TextRequest]) -> Iterator[Line]:
    """A save for each request. One that failed before is forced, so that it is tried again."""
    stored = target.local.services.records.get_many([Key(_TYPE, one.id) for one in requests])
    failed_ids = {record.key.id for record in stored if record.blockers()}
    for number, request in enumerate(requests, 1):
        force = {"force_update": True} if request.is_redo or request.id in failed_ids else {}
        yield Line(number, _save(request) | force)


def _save(request: TextRequest) -> dict[str, Any]:
    """The body of a save, with a null for each language to fill: `{"de": None, "en": "Hi"}`."""
    texts = {**dict.fromkeys(request.languages), request.source_language: request.text}
    context = (request.context or "")[: limits.CONTEXT_CHARACTERS]
    return {
        "type": _TYPE,
        "id": request.id,
        "base_language": request.source_language,
        "languages": [],
        "do_not_translate": list(request.do_not_translate[: limits.TERMS]) or None,
        "fields": {request.markup: texts},
        "context": {request.markup: context} if context else None,
    }


def _results(record: Record, request: TextRequest) -> Iterator[tuple[str, FilledText]]:
    """The current translation in each requested language, or a blank if it failed for good."""
    for language in request.languages:
        slot = record.find(request.markup, language) or Slot(request.markup, language)
        cell = record.cells.get(slot)
        if cell and cell.blocker and not cell.blocker.retryable:
            yield language, FilledText("", cell.blocker.model or "")
        elif cell and cell.held:
            origin = provenance(cell, cell.held)
            if "stale" not in origin:
                yield language, FilledText(cell.held.data, origin.get("model", Owner.RULE.value))


def _report(record: RecordView, request: TextRequest) -> None:
    text = repr(request.text[:60])
    for failure in record.failures:
        console.note(f"{text}: {describe_failure(failure)}")
    for language, translation in record.translations(request.markup).items():
        if language in request.languages:
            for doubt in translation.doubts:
                console.note(f"{text}: {language}: {doubt.code} (doubt): {doubt.message}")
