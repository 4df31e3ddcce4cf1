"""Short ways to the plans and pairs that `translate` and `check` work on."""

from pathlib import Path

from glossline_cli.locales.discovery.jobs import fail
from glossline_cli.locales.discovery.keys import dotted
from glossline_cli.locales.discovery.project import Project
from glossline_cli.locales.discovery.sources import checked_tag
from glossline_cli.locales.sync.pairs import pairs_in
from glossline_cli.locales.sync.planning import Redo, plan_jobs
from glossline_cli.locales.sync.targets import open_targets


def plan(
    source, languages, *, source_language=None, out=None, redo_mock=False, redo=None, **settings
):
    [job] = Project(None, Path()).jobs(Path(source), source_language, out, is_source=True)
    tags = [checked_tag(tag, "--to") for tag in languages]
    return plan_jobs([job.only(tags).with_settings(**settings)], redo or Redo(mock=redo_mock))


def catalog_pairs(path, source_language=None):
    jobs = Project(None, Path()).jobs(Path(path), source_language, is_source=False)
    return [pair for target in open_targets(jobs, fail) for pair in pairs_in(target)]


def dead(planned):
    """Each file's keys that its source does not have."""
    return {work.target.path: list(map(dotted, work.dead)) for work in planned.works if work.dead}
