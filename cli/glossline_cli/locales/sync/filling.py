"""A catalog's open entries, sent through the pipeline as one record each."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from glossline import limits
from glossline.config.root import Config, TypeConfig
from glossline.record_replies import RecordView
from glossline.records.cells import Owner, Slot
from glossline.records.record import Key, Record
from glossline.records.view import provenance, view
from glossline.replies import Estimate
from glossline.text.formats import Format as Markup
from glossline_cli.api.target import LocalTarget
from glossline_cli.files import Line
from glossline_cli.imports import batches
from glossline_cli.imports.local_run import Run
from glossline_cli.locales.formats.catalog import digest
from glossline_cli.locales.sync.planning import Entry
from glossline_cli.locales.sync.writing import FilledText, Results
from glossline_cli.terminal import console
from glossline_cli.terminal.prompts import total_estimate
from glossline_cli.terminal.tables import describe_failure

_TYPE = "catalog"
_MARKUPS = get_args(Markup)
"""An entry's one field is named after its markup."""


def catalog_config(
    config: Config | None, type_name: str | None, examples: Sequence[Mapping[str, str]] = ()
) -> Config:
    """One type for all entries. The text is the team's own, so it is `trusted` and shares calls."""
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
    types = {
        _TYPE: TypeConfig.model_validate({**type_settings, "trusted": True, "translate": section})
    }
    return Config.model_validate({**settings, "types": types})


def estimate(target: LocalTarget, entries: Sequence[Entry]) -> Estimate:
    waves = batches.waves(_lines(target, _by_record_id(target, entries)))
    query = {"import_id": secrets.token_hex(8), "dry_run": True, "live": True}
    return total_estimate(batches.send(target.client, wave, **query)[1].estimate for wave in waves)


def fill(target: LocalTarget, wanted: Sequence[Entry]) -> tuple[Results, bool]:
    """The translations by entry and language, and whether any failed."""
    entries = _by_record_id(target, wanted)
    lines = _lines(target, entries)
    run, results = Run(target), {}
    try:
        with console.progress("Translating", len(entries)) as advance:
            for record in run.records(lines, advance):
                entry = entries[record.key.id]
                for language, result in _results(record, entry):
                    results[entry.id, language] = result
                if record.doubted or record.blockers():
                    _report(RecordView(**view(record)), entry)
    finally:
        console.note(run.summary())
    return results, run.failed


def _by_record_id(target: LocalTarget, entries: Sequence[Entry]) -> dict[str, Entry]:
    """New terms or a new tone make new records. Memory answers the texts that they do not touch."""
    section = target.local.services.config.type(_TYPE).translate
    assert section
    terms = section.model_dump_json(
        include={"glossary", "do_not_translate", "tone"}, exclude_defaults=True
    )
    suffix = "" if terms == "{}" else f"-{digest(terms)}"
    return {entry.id + suffix: entry for entry in entries}


def _lines(target: LocalTarget, entries: Mapping[str, Entry]) -> Iterator[Line]:
    """An entry that failed in an earlier run is asked for again: the model may be another."""
    stored = target.local.services.records.get_many([Key(_TYPE, name) for name in entries])
    failed = {record.key.id for record in stored if record.blockers()}
    for number, (name, entry) in enumerate(entries.items(), 1):
        force = {"force_update": True} if entry.is_redo or name in failed else {}
        yield Line(number, _save(name, entry) | force)


def _save(record_id: str, entry: Entry) -> dict[str, Any]:
    source_language = entry.source_language
    return {
        "type": _TYPE,
        "id": record_id,
        "base_language": source_language,
        "languages": [],
        "do_not_translate": list(entry.do_not_translate[: limits.TERMS]) or None,
        "fields": {entry.markup: {**dict.fromkeys(entry.languages), source_language: entry.text}},
        "context": {entry.markup: entry.context[: limits.CONTEXT_CHARACTERS]}
        if entry.context
        else None,
    }


def _results(record: Record, entry: Entry) -> Iterator[tuple[str, FilledText]]:
    for language in entry.languages:
        cell = record.cells.get(record.find(entry.markup, language) or Slot(entry.markup, language))
        if cell and cell.held and "stale" not in (about := provenance(cell, cell.held)):
            yield language, FilledText(cell.held.data, about.get("model", Owner.RULE.value))


def _report(record: RecordView, entry: Entry) -> None:
    text = repr(entry.text[:60])
    for failure in record.failures:
        console.note(f"{text}: {describe_failure(failure)}")
    for language, about in record.translations(entry.markup).items():
        for doubt in about.doubts if language in entry.languages else ():
            console.note(f"{text}: {language}: {doubt.code} (doubt): {doubt.message}")
