"""Checking translations, and filling locale catalogs."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from glossline.errors import Invalid
from glossline.local.folder import DEFAULT_STATE
from glossline_cli.options import AsJson, ConfigPath, DryRun, StatePath
from glossline_cli.terminal import console

CATALOGS_STATE = DEFAULT_STATE / "catalogs"
DEFAULT_BASELINE = Path("glossline-baseline.json")

SourceLanguage = Annotated[str | None, Option("--from", help="The catalog's source language.")]
TermsType = Annotated[
    str | None,
    Option("--type", help="Take this type's engine and terms. Default: the only translated type."),
]


def check(
    path: Annotated[
        Path | None,
        Argument(help="A file of pairs, a catalog or a folder. Default: the configured catalogs."),
    ] = None,
    source_language: SourceLanguage = None,
    encoding: Annotated[str, Option(help="The encoding of a file of pairs.")] = "utf-8-sig",
    strict: Annotated[
        bool,
        Option("--strict", help="Also exit with 1 on doubts, and on missing, stale or mock texts."),
    ] = False,
    code: Annotated[
        list[str] | None, Option(help="Report only faults with this code. Repeat for more.")
    ] = None,
    language: Annotated[
        str | None, Option(help="Report only these languages, with commas between.")
    ] = None,
    shows_all: Annotated[
        bool, Option("--all", help="List every fault, and not only the first hundred texts.")
    ] = False,
    baseline: Annotated[
        Path | None, Option(help=f"Faults to pass over. Default: {DEFAULT_BASELINE}, if it exists.")
    ] = None,
    update_baseline: Annotated[
        bool, Option("--update-baseline", help="Accept today's faults into the baseline.")
    ] = False,
    github: Annotated[
        bool, Option(envvar="GITHUB_ACTIONS", help="Also print GitHub's annotations.")
    ] = False,
    type_name: TermsType = None,
    config: ConfigPath = None,
    as_json: AsJson = False,
) -> None:
    """Check translations, with no model. Exits with 1 on a finding; doubts are only shown."""
    from glossline_cli.locales.check.checking import check_jobs, check_pairs, holds_catalogs
    from glossline_cli.locales.check.report import Baseline, CheckReport
    from glossline_cli.locales.discovery.project import Project

    is_file_of_pairs = path is not None and not holds_catalogs(path, encoding)
    if is_file_of_pairs:
        project = Project(None, config.parent if config else Path())
    else:
        project = Project.open(config, type_name)
    usual_baseline = project.folder / DEFAULT_BASELINE
    known_faults = Baseline(
        baseline or usual_baseline, may_be_missing=update_baseline or not baseline
    )
    codes, languages = code or (), _languages(language, "--language")
    shows_all = shows_all or bool(codes or languages)
    report = CheckReport(strict, github, as_json, codes, languages, shows_all)
    if path and is_file_of_pairs:
        results = check_pairs(path, encoding)
        error_if_empty = f"{path} holds no translation to check."
    else:
        jobs = project.jobs(path, source_language, is_source=False)
        results = check_jobs(project, jobs, type_name, strict=strict)
        error_if_empty = (
            f"{path or 'catalogs'} holds no translation of a catalog in {source_language or 'en'}; "
            "check the path, or name the source language with --from."
        )
    for checked in results:
        report.add(checked, known_faults.new_faults(checked, accept=update_baseline))
    for error in project.errors:
        report.add_unusable(error)
    if not (report.total or report.unusable):
        raise Invalid("nothing_to_check", error_if_empty)
    if update_baseline:
        known_faults.save()
    raise typer.Exit(report.finish(known_faults))


def translate(
    catalog: Annotated[
        Path | None, Argument(help="A source catalog or a folder. Default: the configured ones.")
    ] = None,
    to: Annotated[
        str | None, Option(help="Languages, with commas between. Default: the catalog's.")
    ] = None,
    source_language: SourceLanguage = None,
    out: Annotated[str | None, Option(help="Where targets go: a pattern with {lang}.")] = None,
    type_name: TermsType = None,
    redo: Annotated[
        list[str] | None,
        Option(
            help="Redo the model's texts and failures for a key or pattern: 'nav.*'. Repeatable."
        ),
    ] = None,
    redo_copies: Annotated[
        bool, Option("--redo-copies", help="Translate people's texts that equal their source.")
    ] = False,
    fuzzy: Annotated[bool, Option("--fuzzy", help="Flag new gettext entries as fuzzy.")] = False,
    dry_run: DryRun = False,
    write_mock: Annotated[
        bool, Option("--write-mock", help="Write the mock's output too.")
    ] = False,
    config: ConfigPath = None,
    state: StatePath = CATALOGS_STATE,
    as_json: AsJson = False,
) -> None:
    """Fill what is missing or outdated in locale catalogs, and leave people's work as it is."""
    from glossline_cli.locales.discovery.project import Project, narrowed
    from glossline_cli.locales.sync.planning import Redo
    from glossline_cli.locales.sync.run import TranslateRun, taking_turns

    languages = _languages(to)
    project = Project.open(config, type_name)
    jobs = project.jobs(catalog, source_language, out, is_source=True)
    if languages and catalog:
        jobs = [job.only(languages) for job in jobs]
    elif languages:
        jobs = narrowed(jobs, languages)
    if fuzzy:
        jobs = [job.with_settings(fuzzy=True) for job in jobs]
    to_redo = Redo(keys=tuple(redo or ()), copies=redo_copies)
    if state == CATALOGS_STATE and not config:
        state = project.folder / state  # A run in a subfolder shares the project's budget.
    run = TranslateRun(project, state, write_mock=write_mock, dry_run=dry_run, as_json=as_json)
    with taking_turns(jobs, state):
        # A mistake in the one catalog that was named is refused before any work.
        plans = run.plan(jobs, type_name, to_redo, go_on=catalog is None or catalog.is_dir())
        has_failed = run.estimate(plans) if dry_run else run.fill(plans)
    raise typer.Exit(has_failed)


def accept(
    key: Annotated[str, Argument(help="A key or a pattern: 'nav.*'. A page's key is `page`.")],
    catalog: Annotated[
        Path | None, Argument(help="A catalog or a folder. Default: the configured ones.")
    ] = None,
    to: Annotated[
        str | None, Option(help="Languages, with commas between. Default: all of them.")
    ] = None,
    source_language: SourceLanguage = None,
    config: ConfigPath = None,
    as_json: AsJson = False,
) -> None:
    """Accept a person's stale translations as right for their changed source."""
    from glossline_cli.locales.discovery.keys import matcher
    from glossline_cli.locales.discovery.project import Project, narrowed
    from glossline_cli.locales.sync import writing
    from glossline_cli.locales.sync.planning import Redo, plan_jobs
    from glossline_cli.locales.sync.run import taking_turns

    project = Project.open(config, None)
    jobs = project.jobs(catalog, source_language, is_source=False)
    if languages := _languages(to):
        jobs = narrowed(jobs, languages)
    with taking_turns(jobs, project.folder / CATALOGS_STATE):
        works = plan_jobs(jobs, Redo(), project.note).works
        accepted = [place for work in works for place in writing.accept(work, matcher((key,)))]
    for error in project.errors:
        console.note(f"glossline: {error.message}")
    for location in accepted:
        console.result({"accepted": location}, f"{location}: accepted", as_json=as_json)
    if not accepted:
        hint = "`glossline translate` lists them, and says which must be mended in their file"
        raise Invalid("usage", f"{key} names no stale translation to accept; {hint}.")


def _languages(to: str | None, option: str = "--to") -> list[str]:
    """The tags that an option lists."""
    from glossline_cli.locales.discovery.sources import checked_tag

    languages = [checked_tag(tag.strip(), option) for tag in (to or "").split(",") if tag.strip()]
    if to is not None and not languages:
        raise Invalid("usage", f"{option} names no language; write it as in de,pt-BR.")
    return languages
