"""A catalog's open entries, sent through the pipeline as one record each."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from glossline import limits
from glossline.config.root import Config, TypeConfig
from glossline.errors import Invalid
from glossline.record_replies import RecordView
from glossline.records.cells import Owner, Slot
from glossline.records.record import Record
from glossline.records.view import provenance, view
from glossline.text.formats import Format as Markup
from glossline_cli.api.target import LocalTarget
from glossline_cli.catalogs.planning import Entry, FilledText, FillPlan, Results
from glossline_cli.files import Line
from glossline_cli.imports.local_run import Run
from glossline_cli.options import DEFAULT_CONFIG
from glossline_cli.project.configuration import load_config
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import describe_failure

_TYPE = "catalog"
_MARKUPS = get_args(Markup)
"""An entry's one field is named after its markup."""


def catalog_config(
    path: Path | None, type_name: str | None, examples: Sequence[Mapping[str, str]] = ()
) -> Config:
    """One type for all entries. The text is the team's own, so it is `trusted` and shares calls."""
    settings: dict[str, Any] = {}
    type_settings: dict[str, Any] = {}
    if path or type_name or DEFAULT_CONFIG.exists():
        config = load_config(path or DEFAULT_CONFIG)
        settings = config.model_dump(exclude_unset=True, exclude={"types"})
        if type_name:
            if not config.type(type_name).translate:
                raise Invalid("usage", f"--type: {type_name} has no `translate` section")
            type_settings = config.type(type_name).model_dump(
                exclude_unset=True, exclude={"extract", "formats"}
            )
    section = {**type_settings.get("translate", {}), "fields": _MARKUPS, "languages": []}
    section["examples"] = [*section.get("examples", ()), *examples]
    type_settings["formats"] = {markup: markup for markup in _MARKUPS}
    types = {
        _TYPE: TypeConfig.model_validate({**type_settings, "trusted": True, "translate": section})
    }
    return Config.model_validate({**settings, "types": types})


def fill(target: LocalTarget, plan: FillPlan) -> tuple[Results, bool]:
    """The translations by entry and language, and whether any failed."""
    entries = {entry.id: entry for entry in plan.entries}
    lines = (
        Line(number, _save(entry, plan.source_language))
        for number, entry in enumerate(plan.entries, 1)
    )
    run, results = Run(target), {}
    # A rerun tries again the entries that failed for a passing reason, such as an outage.
    target.client.retry({"retryable": True})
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


def _save(entry: Entry, source_language: str) -> dict[str, Any]:
    return {
        "type": _TYPE,
        "id": entry.id,
        "base_language": source_language,
        "languages": [],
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
