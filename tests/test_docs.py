"""The manual's examples run, and what it names exists."""

import doctest
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
import yaml

from glossline import limits
from glossline.contracts import events, record_replies
from glossline.contracts.validation import read_save
from glossline.local.configuration import checked, load_config
from glossline_cli.main import app
from glossline_cli.project.contracts import ROUTES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
JOBS = ROOT / "examples/jobs"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    """The label and the text of each code block."""
    return re.findall(rf"^```{language} ?(\w*)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def everywhere(language, but=None):
    return [
        pytest.param(label, text, id=f"{page.name}-{number}")
        for page in PAGES
        for number, (label, text) in enumerate(blocks(page, language))
        if label != but
    ]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_commands_and_tasks_exist(page):
    text = page.read_text("utf-8")
    commands = typer.main.get_command(app).commands
    for name, rest in re.findall(r"(?:^|`|bin/)glossline ([a-z][a-z-]*)([^`\n#|]*)", text, re.M):
        known = {flag for p in commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", rest)) <= known | {"--help"}, name + rest
    makefiles = (ROOT / "Makefile").read_text() + (ROOT / "layers/sam.mk").read_text()
    tasks = re.findall(r"^([a-z-]+):", makefiles, re.M)
    assert set(re.findall(r"(?:^|`)make ([a-z-]+)", text, re.M)) <= set(tasks)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [
        page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme
    ] == []


def merged(base, changes):
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    return {**base, **{key: merged(base.get(key), value) for key, value in changes.items()}}


@pytest.mark.parametrize(("label", "text"), everywhere("yaml", but="template"))
def test_configurations_load(label, text):
    """A fragment is tried as a part of the job example, or of the example that its label names."""
    folder = ROOT / "examples/shop" if label == "shop" else JOBS
    example, fragment = (
        yaml.safe_load((folder / "glossline.yaml").read_text()),
        yaml.safe_load(text),
    )
    schema = json.loads((JOBS / "schemas/job.json").read_text())
    if set(fragment) <= {"rules", "prefilter", "fields", "checks", "forbidden"}:
        number, date = {"type": "number"}, {"type": "string", "format": "date"}
        schema["properties"]["costs"] = {"properties": {"deposit": number}}
        schema["properties"]["jobs"] = {
            "type": "array",
            "items": {"properties": {"start": date, "end": date}},
        }
        fragment = {"types": {"job": {"extract": {**fragment, "schema": schema}}}}
    assert checked(merged(example, fragment), folder).types


@pytest.mark.parametrize(("label", "text"), everywhere("json"))
def test_json_examples_fit_their_models(label, text):
    body = json.loads(text)
    if label == "save" or (not label and "fields" in body):
        assert read_save(body, load_config(ROOT / "glossline.yaml")).id == body["id"]
    elif label == "schemas":
        change = {"classify": {"category": {"attributes": {"schemas": body}}}}
        shop = yaml.safe_load((ROOT / "examples/shop/glossline.yaml").read_text())
        extract = merged(shop["types"]["product"]["extract"], change) | {"fields": {}}
        assert checked({"types": {"product": {"extract": extract}}}, ROOT / "examples/shop").types
    elif label:
        model = {"record": record_replies.RecordView, "error": record_replies.ErrorReply}.get(label)
        assert (model or getattr(events, label)).model_validate(body).model_dump(
            exclude_unset=True
        ) == body


def test_python_examples_print_what_they_show():
    outcome = doctest.testfile(str(ROOT / "docs/gate.md"), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


def test_the_readmes_first_commands_fill_the_samples(glossline):
    [commands] = [text for label, text in blocks(PAGES[0], "sh") if label == "start"]
    Path("clone").mkdir()
    os.chdir("clone")
    _venv, _install, init_and_cd, run = commands.splitlines()
    init, cd = init_and_cd.split(" && ")
    assert glossline(*init.split()[1:]).code == 0
    os.chdir(cd.removeprefix("cd "))
    outcome = glossline(*run.split()[1:])
    assert outcome.code == 0
    assert "5 records" in outcome.err


@pytest.mark.parametrize("name", ["operations.md", "quality.md"])
def test_a_page_of_commands_runs_from_top_to_bottom(glossline, name):
    assert glossline("init").code == 0
    lines = [
        line
        for label, text in blocks(ROOT / "docs/operating" / name, "sh")
        if label != "restore"  # It needs a stack, and tests/deploy/test_restore.py takes its steps.
        for line in text.splitlines()
    ]
    assert len(lines) > 5
    for line in lines:
        outcome = glossline(*shlex.split(line)[1:])
        assert outcome.code == 0, (line, outcome.err)


def test_the_sheet_example_runs(glossline):
    [(_, sheet)] = blocks(ROOT / "docs/files.md", "csv")
    shutil.copytree(JOBS, ".", dirs_exist_ok=True)
    Path("jobs.csv").write_text(sheet, "utf-8")
    first = glossline("run", "jobs.csv").lines[0]
    assert (first["id"], first["fields"]["salary_min"]) == ("007", 32000)


def test_every_route_and_limit_is_documented():
    api, stated = ((ROOT / "docs" / name).read_text("utf-8") for name in ("api.md", "limits.md"))
    assert set(re.findall(r"^\| `([A-Z]+) (/\S+)`", api, re.M)) == set(ROUTES)
    numbers = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert [name for name, value in numbers.items() if f"| {value:,} " not in stated] == []
