"""A catalog's open entries, sent through the pipeline as one record each."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from glossline import limits
from glossline.config.root import Config, TypeConfig
from glossline.errors import Invalid
from glossline.records.cells import Owner
from glossline_cli.api.target import LocalTarget
from glossline_cli.catalogs.planning import Entry, Plan, Result, Results
from glossline_cli.files import Line
from glossline_cli.imports.local_run import Run
from glossline_cli.options import DEFAULT_CONFIG
from glossline_cli.project.configuration import load_config
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import describe_failure

_TYPE = "catalog"
_FIELD = "text"


def catalog_config(path: Path | None, type_name: str | None) -> Config:
    """A team's own catalog is first-party text, so its strings share calls."""
    settings: dict[str, Any] = {}
    kind: dict[str, Any] = {}
    if path or type_name or DEFAULT_CONFIG.exists():
        config = load_config(path or DEFAULT_CONFIG)
        settings = config.model_dump(exclude_unset=True, exclude={"types"})
        if type_name:
            if not config.type(type_name).translate:
                raise Invalid("usage", f"--type: {type_name} has no `translate` section")
            kind = config.type(type_name).model_dump(
                exclude_unset=True, exclude={"extract", "formats"}
            )
    section = {**kind.get("translate", {}), "fields": [_FIELD], "languages": []}
    types = {_TYPE: TypeConfig.model_validate({**kind, "trusted": True, "translate": section})}
    return Config.model_validate({**settings, "types": types})


def fill(target: LocalTarget, plan: Plan) -> tuple[Results, bool]:
    """The translations by entry and language, and whether any failed."""
    entries = {entry.id: entry for entry in plan.entries}
    lines = (
        Line(number, _save(entry, plan.source_language))
        for number, entry in enumerate(plan.entries, 1)
    )
    run, results = Run(target), {}
    # Running the command again is how its user asks for another try.
    target.client.retry({"retryable": True})
    try:
        with console.progress("Translating", len(entries)) as advance:
            for record in run.records(lines, advance):
                entry = entries[record["id"]]
                for language, result in _results(record, entry):
                    results[entry.id, language] = result
                for failure in record["failures"]:
                    console.note(f"{entry.text[:60]!r}: {describe_failure(failure)}")
    finally:
        console.note(run.summary())
    return results, run.failed


def _save(entry: Entry, source_language: str) -> dict[str, Any]:
    return {
        "type": _TYPE,
        "id": entry.id,
        "base_language": source_language,
        "languages": [],
        "fields": {_FIELD: {**dict.fromkeys(entry.languages), source_language: entry.text}},
        "context": {_FIELD: entry.context[: limits.CONTEXT_CHARACTERS]} if entry.context else None,
    }


def _results(record: Mapping[str, Any], entry: Entry) -> Iterator[tuple[str, Result]]:
    for language, about in record["provenance"].get(_FIELD, {}).items():
        if language in entry.languages and "stale" not in about:
            model = about.get("model", Owner.RULE.value)
            yield language, Result(record["fields"][_FIELD][language], model)
