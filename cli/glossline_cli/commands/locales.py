"""Checking translations, and filling locale catalogs."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from glossline.errors import Invalid
from glossline_cli.api.target import local_target
from glossline_cli.options import DEFAULT_STATE, AsJson, ConfigPath, StatePath
from glossline_cli.terminal import console

SourceLanguage = Annotated[
    str | None, typer.Option("--from", help="The catalog's source language.")
]


def check(
    path: Annotated[
        Path, typer.Argument(help="A file of pairs, a catalog, or a folder of catalogs.")
    ],
    source_language: SourceLanguage = None,
    encoding: Annotated[str, typer.Option(help="The encoding of a file of pairs.")] = "utf-8-sig",
    strict: Annotated[
        bool,
        typer.Option(
            "--strict", help="Also exit with 1 on doubts, and on missing, stale or mock texts."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check translations, with no model. Exits with 1 on a finding; doubts are only shown."""
    from glossline_cli.catalogs.checking import verdicts

    total = broken = doubted = 0
    for location, verdict in verdicts(path, source_language, encoding, strict=strict):
        total += 1
        broken += bool(verdict.findings)
        doubted += bool(verdict.doubts)
        if as_json:
            findings = [{"code": f.code, "message": f.message} for f in verdict.findings]
            doubts = [{"code": d.code, "message": d.message} for d in verdict.doubts]
            console.emit({"findings": findings, "doubts": doubts, "location": location})
            continue
        for finding in verdict.findings:
            console.show(f"{location}: {finding.code}: {finding.message}")
        for doubt in verdict.doubts:
            console.show(f"{location}: {doubt.code} (doubt): {doubt.message}")
    if not total:
        raise Invalid("nothing_to_check", f"{path} holds no translation to check.")
    checked = console.counted(total, "translation")
    console.note(f"{checked} checked, {broken:,} with findings, {doubted:,} with doubts.")
    raise typer.Exit(bool(broken or (strict and doubted)))


def translate(
    catalog: Annotated[Path, typer.Argument(help="The source catalog: JSON, ARB, PO or POT.")],
    to: Annotated[str, typer.Option(help="Target languages, with commas between.")],
    source_language: SourceLanguage = None,
    out: Annotated[
        str | None, typer.Option(help="Where targets go: a pattern with {lang}.")
    ] = None,
    type_name: Annotated[
        str | None, typer.Option("--type", help="Take the engine, glossary and tone of this type.")
    ] = None,
    write_mock: Annotated[
        bool, typer.Option("--write-mock", help="Write the mock's output too.")
    ] = False,
    config: ConfigPath = None,
    state: StatePath = DEFAULT_STATE / "catalogs",
    as_json: AsJson = False,
) -> None:
    """Fill what is missing or outdated in locale catalogs, and leave people's work as it is."""
    from glossline.wiring import with_overrides
    from glossline_cli.catalogs.filling import catalog_config, fill
    from glossline_cli.catalogs.pairs import peoples_translations
    from glossline_cli.catalogs.planning import Results, plan

    languages = [tag.strip() for tag in to.split(",") if tag.strip()]
    if not languages:
        raise Invalid("usage", "--to names no language; write it as in de,pt-BR.")
    settings = with_overrides(catalog_config(config, type_name).on_a_laptop(), os.environ)
    mock = any(settings.choice(*use).engine == "mock" for use in settings.purposes())
    work = plan(catalog, languages, source_language=source_language, out=out, redo_mock=not mock)
    results: Results = {}
    failed = False
    if work.entries:
        examples = peoples_translations(
            catalog, languages, source_language=source_language, out=out
        )
        with local_target(catalog_config(config, type_name, examples), state) as target:
            target.mention_mock()
            results, failed = fill(target, work)
    for stale in work.stale:
        console.note(f"{stale.location}: {stale.language}: {stale.reason}")
    if not work.entries:
        console.note("There is nothing to fill.")
    if mock and not write_mock:
        texts = {entry.id: entry.text for entry in work.entries}
        for (entry_id, language), result in results.items():
            shown = {"source": texts[entry_id], "language": language, "text": result.text}
            console.result(shown, f"{language}: {result.text}", as_json=as_json)
        if results:
            console.note(
                "No file was written, because these are the mock's. --write-mock writes them."
            )
        raise typer.Exit(failed)
    for written in work.apply(results):
        report = {**asdict(written), "path": str(written.path)}
        console.result(report, f"{written.path}: {written.filled:,} filled", as_json=as_json)
        for problem in written.problems:
            failed = True
            console.note(problem)
    raise typer.Exit(failed)
