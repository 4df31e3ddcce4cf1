"""One run of `glossline translate`: plan, ask, write and report."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from glossline.client.api import Client
from glossline.config.root import Config
from glossline.engines.registry import default_model
from glossline.entry.wiring import with_overrides
from glossline.errors import Invalid
from glossline_cli.api.target import LocalTarget, opened_stack
from glossline_cli.locales.discovery.jobs import CatalogJob, fail
from glossline_cli.locales.discovery.keys import dotted, matcher
from glossline_cli.locales.discovery.project import Project
from glossline_cli.locales.formats.catalog import digest
from glossline_cli.locales.formats.file_text import LOCK_NAME
from glossline_cli.locales.formats.pages.layouts import is_page
from glossline_cli.locales.sync import filling
from glossline_cli.locales.sync.pairs import peoples_translations
from glossline_cli.locales.sync.planning import Redo, plan_jobs
from glossline_cli.locales.sync.targets import OpenTarget
from glossline_cli.locales.sync.writing import FillPlan, Results
from glossline_cli.terminal import console
from glossline_cli.terminal.prompts import agree_to, total_estimate

_DEAD_KEYS_WIDTH = 600
_LONGEST_WAIT_MS = 7 * 24 * 3600 * 1000


class TypePlan(NamedTuple):
    """The plan for all catalogs of one type, which share calls."""

    type_name: str | None
    is_mock: bool
    plan: FillPlan


class TranslateRun(NamedTuple):
    project: Project
    state: Path
    write_mock: bool
    dry_run: bool
    as_json: bool

    @property
    def _prices_a_real_run(self) -> bool:
        """Whether to price a real engine in place of the mock, which is what a dry run is for."""
        return self.dry_run and not self.write_mock

    def plan(
        self, jobs: Sequence[CatalogJob], type_name: str | None, redo: Redo, *, go_on: bool
    ) -> list[TypePlan]:
        """A plan for each type. With `go_on`, a file that cannot be used does not stop the rest."""
        plans, errors = [], self.project.errors
        for name, its_jobs in self.project.by_type(jobs, type_name).items():
            config = filling.catalog_config(self.project.config, name).on_a_laptop()
            config = with_overrides(config, os.environ)
            is_mock = any(config.choice(*use).engine == "mock" for use in config.purposes())
            is_for_real_engine = not is_mock or self._prices_a_real_run
            # A real engine replaces the mock's texts.
            its_redo = replace(redo, mock=is_for_real_engine, model=_model_digest(config))
            planned = plan_jobs(its_jobs, its_redo, self.project.note if go_on else fail)
            plans.append(TypePlan(name, is_mock, planned))
        targets = [work.target for planned in plans for work in planned.plan.works]
        if not targets and not errors:
            cause = "no language to translate into" if jobs else "no source catalog"
            fix = "name one with --to" if jobs else "check the path, or use --from"
            raise Invalid("usage", f"there is {cause}; {fix}.")
        reported = errors if targets else errors[:-1]
        for error in reported:
            console.note(f"glossline: {error.message}")
        if not targets:
            raise errors[-1]  # Nothing can be done, so the last error ends the run.
        if not any(target.catalog.messages or is_page(target.path) for target in targets):
            raise Invalid("bad_catalog", f"{targets[0].source.path} holds no text to translate.")
        _report_idle(jobs, targets)
        messages = [message for target in targets for message in target.messages()]
        for pattern in redo.keys:
            if not any(map(matcher((pattern,)), messages)):
                console.note(f"--redo {pattern} matches no key.")
        return plans

    def estimate(self, plans: Sequence[TypePlan]) -> bool:
        """Show what a run would fill and cost. Returns whether any file could not be used."""
        estimates = []
        for planned in plans:
            for work in planned.plan.works:
                if count := work.size:
                    console.note(f"{work.target.path}: {work.target.language}: {count:,} to fill")
            self._report_plan(planned.plan)
            if planned.plan.requests:
                with self._stack(planned, self.state if self.state.exists() else None) as target:
                    estimates.append(filling.estimate(target, planned.plan.requests))
        agree_to(total_estimate(estimates), dry_run=True, yes=False, as_json=self.as_json)
        return bool(self.project.errors)

    def fill(self, plans: Sequence[TypePlan]) -> bool:
        """Translate and write. Returns whether anything failed."""
        in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
        if in_ci and not self.write_mock and any(planned.is_mock for planned in plans):
            raise Invalid(
                "no_engine",
                "CI is set, and the engine is the mock, which would write nothing; "
                "set GLOSSLINE_ENGINE or `engine`, or pass --write-mock.",
            )
        works = [work for planned in plans for work in planned.plan.works]
        failed = [self._fill(planned) for planned in plans]
        has_work = any(work.size or work.unmoved or work.on_disk.former for work in works)
        if not has_work and not any(failed):
            console.note("There is nothing to fill.")
        return any(failed) or bool(self.project.errors)

    def _fill(self, planned: TypePlan) -> bool:
        """Translate and write one type's catalogs. Returns whether anything failed."""
        plan, failed = planned.plan, False
        results: Results = {}
        if plan.requests:
            with self._stack(planned, self.state) as target:
                results, failed = filling.fill(target, plan.requests)
        self._report_plan(plan)
        failed = failed or bool(plan.problems)
        if planned.is_mock and not self.write_mock:
            self._show_unwritten(plan, results)
            return failed
        for written in plan.apply(results):
            report = {**written._asdict(), "path": str(written.path)}
            is_only_moved = not written.filled and not written.problems
            outcome = "follows its source" if is_only_moved else f"{written.filled:,} filled"
            console.result(report, f"{written.path}: {outcome}", as_json=self.as_json)
            for text in written.set_aside:
                cause = f"its source has left the list, so it is kept in {LOCK_NAME}"
                console.note(f"{written.path}: a person wrote {text!r}; {cause}")
            for problem in written.problems:
                failed = True
                console.note(problem)
        return failed

    @contextmanager
    def _stack(self, planned: TypePlan, state: Path | None) -> Iterator[LocalTarget]:
        """A local stack for the plan, with people's translations in its languages as examples."""
        languages = {tag for request in planned.plan.requests for tag in request.languages}
        targets = (work.target for work in planned.plan.works)
        examples = peoples_translations(file for file in targets if file.language in languages)
        config = filling.catalog_config(self.project.config, planned.type_name, examples)
        environ = dict(os.environ)
        if planned.is_mock and self._prices_a_real_run:
            environ["GLOSSLINE_ENGINE"] = "bedrock"
            first_use = config.purposes()[0]
            model = with_overrides(config, environ).choice(*first_use).model
            model = model or default_model("bedrock")
            console.note(f"No real engine is set, so this is for {model}.")
        with opened_stack(config, state, environ) as stack:
            stack.work_unreviewed()  # People review a catalog in its files.
            target = LocalTarget(Client(send=stack.send), stack)
            target.mention_mock()
            yield target

    def _show_unwritten(self, plan: FillPlan, results: Results) -> None:
        texts = {request.id: request.text for request in plan.requests}
        for (request_id, language), result in results.items():
            shown = {"source": texts[request_id], "language": language, "text": result.text}
            console.result(shown, f"{language}: {result.text}", as_json=self.as_json)
        if results or any(work.copies or work.moves for work in plan.works):
            console.note("No file was written, as these are the mock's. --write-mock writes them.")

    def _report_plan(self, plan: FillPlan) -> None:
        for target in (work.target for work in plan.works if work.target.inherited):
            left = f"gaps left to the general language's catalog: {len(target.inherited):,}"
            console.note(f"{target.path}: {left}; --to {target.spelling} fills them")
        for stale in plan.stale:
            console.note(f"{stale.location}: {stale.language}: {stale.reason}")
        for problem in plan.problems:
            console.note(problem)
        for work in plan.works:
            if keys := shorten(", ".join(map(dotted, work.dead)), _DEAD_KEYS_WIDTH):
                cause = f"no longer in the source, and left as they are ({len(work.dead):,})"
                console.note(f"{work.target.path}: {cause}: {keys}")


@contextmanager
def taking_turns(jobs: Sequence[CatalogJob], state: Path) -> Iterator[None]:
    """Wait until no other command works on these catalogs or this state, and keep others waiting.

    The locks are SQLite's, which work on every system and end with their process.
    """
    folders = [job.path.resolve().parent for job in jobs]
    shared = {str(state.resolve()), os.path.commonpath(folders or [Path.cwd()])}
    with ExitStack() as on_exit:
        for name in sorted(shared):
            file = Path(tempfile.gettempdir(), f"glossline-{digest(str(Path.home()), name)}")
            turn = on_exit.enter_context(closing(sqlite3.connect(file, timeout=0)))
            try:
                turn.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                console.note("Waiting for another glossline command to finish with these catalogs.")
                turn.executescript(f"PRAGMA busy_timeout = {_LONGEST_WAIT_MS}; BEGIN EXCLUSIVE")
        yield


def _model_digest(config: Config) -> str:
    """A digest of the settings that an answer depends on: the models, the terms and the tone."""
    choices = (config.choice(*use) for use in config.purposes())
    models = (choice.model or default_model(choice.engine or "bedrock") for choice in choices)
    return digest(*models, config.model_dump_json(include={"types"}, exclude_defaults=True))


def _report_idle(jobs: Sequence[CatalogJob], targets: Sequence[OpenTarget]) -> None:
    """Print a note for each source that has no language to be translated into."""
    used = {target.source.path for target in targets}
    for job in jobs:
        # A source that cannot be read has been reported already.
        with suppress(Invalid):
            if not (job.path in used or job.is_own_target or job.languages(job.open())):
                console.note(f"{job.path} has no translation yet; list `languages`, or use --to.")
