import json
from pathlib import Path

import pytest

from glossline_cli.locales.check.checking import check_jobs
from glossline_cli.locales.discovery.project import Project as Catalogs
from glossline_cli.locales.sync.writing import FilledText
from tests.support.catalogs import plan


class Project:
    """A folder of catalogs, and a translator that puts its language in front of each text."""

    def write(self, name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
        path.write_bytes(text.encode())

    def text(self, name):
        return Path(name).read_bytes().decode()

    def json(self, name):
        return json.loads(self.text(name))

    def plan(self, source, *languages, **options):
        return plan(source, languages, **options)

    def verdicts(self):
        """Each translation's location and verdict."""
        project = Catalogs(None, Path())
        jobs = project.jobs(Path(), None, is_source=False)
        return [(c.location, c.verdict) for c in check_jobs(project, jobs, None, strict=False)]

    def answers(self, plan, model="a-model", failing=lambda entry: False):
        return {
            (entry.id, language): FilledText(f"{language}:{entry.text}", model)
            for entry in plan.requests
            for language in entry.languages
            if not failing(entry)
        }

    def fill(self, source, *languages, model="a-model", **options):
        planned = self.plan(source, *languages, **options)
        return planned.apply(self.answers(planned, model))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project()
