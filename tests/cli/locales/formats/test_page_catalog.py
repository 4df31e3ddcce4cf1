import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.config.root import Config
from glossline.translation.segments import split
from glossline_cli.locales.discovery.project import Project, found_catalogs
from glossline_cli.locales.formats.catalog import TargetFile
from glossline_cli.locales.formats.pages.catalog import ParagraphPair, read_page
from glossline_cli.locales.formats.pages.text import paragraphs
from glossline_cli.locales.sync.writing import FilledText

DOCUSAURUS = "i18n/de/docusaurus-plugin-content"


def translate(project, source, prefix=""):
    """Fill German with each of the pipeline's segments in «»."""
    plan, results = project.plan(source, "de"), {}
    for entry in plan.requests:
        parts = split(entry.text, entry.markup)
        text = parts.join([f"«{prefix}{segment}»" for segment in parts.segments])
        results[entry.id, "de"] = FilledText(text, "a-model")
    plan.apply(results)
    return plan


@pytest.mark.parametrize(
    ("source", "others", "german"),
    [
        ("docs/intro.md", [], "docs/intro.de.md"),
        ("docs/intro.en.mdx", [], "docs/intro.de.mdx"),
        ("docs/opt-in.md", ["docs/opt.md"], "docs/opt-in.de.md"),
        ("README.md", ["README_pt_BR.md"], "README_de.md"),
        ("content/en/a/b/c/d/e/intro.md", [], "content/de/a/b/c/d/e/intro.md"),
        ("content/en/it/intro.md", [], "content/de/it/intro.md"),
        ("docs/guide/new.md", ["docs/index.md", "docs/fr/index.md"], "docs/de/guide/new.md"),
        ("docs/ml/models.md", ["docs/index.md"], "docs/ml/models.de.md"),
        ("docs/a/b.md", ["docusaurus.config.ts"], f"{DOCUSAURUS}-docs/current/a/b.md"),
        ("blog/b.mdx", ["docusaurus.config.js"], f"{DOCUSAURUS}-blog/b.mdx"),
    ],
)
def test_a_page_goes_where_the_site_keeps_its_languages(project, source, others, german):
    for name in (source, *others):
        project.write(name, "Read the `guide`.\n")
    translate(project, source)
    assert project.text(german) == "«Read the `guide`.»\n"
    project.write(german, "Lies die Anleitung.\n")
    found = [where for where, verdict in project.verdicts() if verdict.doubts]
    assert f"{german}:1 (page/1)" in found


def test_mdx_statements_are_kept_and_the_title_is_translated(project):
    page = (
        "---\ntitle: «Getting started»\nslug: start\n---\n\nimport Tabs from '@theme/Tabs';\n"
        "export const label = 'Open the box';\n\n# «First steps»\n\n«Plug it in.»\n"
    )
    project.write("en/start.mdx", re.sub("[«»]", "", page))
    translate(project, "en/start.mdx")
    assert project.text("de/start.mdx") == page


def test_only_a_paragraph_that_is_still_the_models_is_redone(project):
    for name in ("ours", "edited", "theirs"):
        project.write(f"en/{name}.md", "Old text.\n")
    project.write("de/theirs.md", "Alter Text.\n")
    for name in ("ours", "edited", "theirs"):
        translate(project, f"en/{name}.md")
        project.write(f"en/{name}.md", "New text.\n")
    project.write("de/ours.md", "«Old text.»\r\n")
    project.write("de/edited.md", "«Old text.»\n\nMehr.\n")
    stale = [len(translate(project, f"en/{n}.md").stale) for n in ("ours", "edited", "theirs")]
    assert stale == [0, 0, 1]
    assert project.text("de/ours.md") == "«New text.»\r\n"
    assert project.text("de/edited.md") == "«New text.»\n\nMehr.\n"
    assert project.text("de/theirs.md") == "Alter Text.\n"


def test_relative_imports_and_images_still_lead_to_their_files(project):
    for name in ("parts/Card.tsx", "docs/cat.png", "docs/next.md", "docs/fr/next.md"):
        project.write(name, "x")
    page = (
        "import Card from '{}parts/Card';\n\n![A cat]({}cat.png) [Next](./next.md)\n\n"
        "```js\nimport Card from '../parts/Card';\n```\n"
    )
    project.write("docs/start.mdx", page.format("../", ""))
    translate(project, "docs/start.mdx")
    assert re.sub("[«»]", "", project.text("docs/de/start.mdx")) == page.format("../../", "../")


def test_front_matter_may_forbid_translation(project):
    project.write("en/terms.md", "---\ntranslate: false\n---\nOur terms.\n")
    assert not project.plan("en/terms.md", "de").requests


PIECES = [
    "Some words.",
    "\n",
    "\n\n",
    "# ",
    "- ",
    "```\n",
    "---\n",
    "title: A",
    "![a](",
    "./x",
    ")",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["\n", "\r\n"]))
def test_a_page_answered_with_itself_is_written_as_it_was(text, newline):
    page = f"{text}End\n".replace("\n", newline)
    document = read_page(Path("en/a.md"), page.encode())
    found = document.catalog(TargetFile(Path("de/a.md"), b"", "de", "en"))
    paired = found.paired([ParagraphPair(source, None) for source in paragraphs(found.source)])
    assert paired.filled({message.key: message.source for message in paired.messages}) == page


def test_the_language_is_set_and_links_to_headings_keep_working(project):
    project.write("en/a.md", "---\nlang: en\n---\n\n[See](#set-up)\n\n## Set up!\n\n## Use\n")
    translate(project, "en/a.md", prefix="x")
    assert project.text("de/a.md") == (
        "---\nlang: de\n---\n\n«x[See](#set-up)»\n\n"
        '<a id="set-up"></a>\n\n## «xSet up!»\n\n## «xUse»\n'
    )


def test_check_only_doubts_a_persons_own_links(project):
    project.write("en/a.md", "Read the [guide](/guide/).\n")
    project.write("de/a.md", "Lies die [Anleitung](/de/guide/).\n")
    ((_, verdict),) = project.verdicts()
    assert not verdict.findings
    assert {doubt.code for doubt in verdict.doubts} == {"link"}


@pytest.mark.parametrize("path", ["docs", "docs/**/*.md"])
def test_a_folder_or_glob_takes_pages_that_have_no_translation_yet(project, path):
    for name in ("docs/a.md", "docs/a.fr.md", "docs/more/b.md"):
        project.write(name, "Text.\n")
    types = {"page": {"translate": {"fields": ["text"]}}}
    config = Config.model_validate({"catalogs": [{"path": path}], "types": types})
    jobs = Project(config, Path()).jobs(None, None, is_source=True)
    assert [job.path.as_posix() for job in jobs] == ["docs/a.md", "docs/more/b.md"]


def test_a_readme_beside_an_applications_catalogs_is_left_out(project):
    project.write("README.md", "Text.\n")
    project.write("locales/en.yml", "en:\n  a: Text\n")
    jobs = Project(None, Path()).jobs(Path(), None, is_source=True)
    assert [job.path.as_posix() for job in jobs] == ["locales/en.yml"]


@pytest.mark.parametrize(
    "others", [["docs/de/a/b.md"], ["docusaurus.config.js", f"{DOCUSAURUS}-docs/current/a/b.md"]]
)
def test_init_lists_a_sites_folder_and_not_each_page(project, others):
    for name in ("README.md", "docs/a/b.md", "docs/new.md", *others):
        project.write(name, "Text.\n")
    assert found_catalogs(Path()) == {"docs": None}


def test_prose_that_starts_like_a_path_is_left_alone(project):
    page = f"Run ./{'长' * 150}\n"
    project.write("en/a.md", page)
    assert project.plan("en/a.md", "de").requests[0].text == page.strip()


def test_spaces_after_the_dashes_of_front_matter_change_nothing():
    page = "--- \ntitle: Fresh bread \nlayout: post\n--- \n\nRead on.\n"
    assert split(page, "markdown").segments == ("Fresh bread", "Read on.")
