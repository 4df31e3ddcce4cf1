"""What a project's run leaves out, and that it says so."""

from pathlib import Path
from xml.etree import ElementTree

import pytest


def xliff(units, language=""):
    return (
        f'<xliff version="1.2">\n<file source-language="en" {language} original="ng2.template">\n'
        f"<body>\n{units}</body>\n</file>\n</xliff>\n"
    )


@pytest.mark.parametrize("exists", [False, True])
def test_a_new_xliff_unit_takes_no_translation_from_the_source_file(project, exists):
    unit = (
        '<trans-unit id="a">\n<source>Print</source>\n<note>A button</note>\n'
        "<target>Print</target>\n<alt-trans><target>Output</target></alt-trans>\n</trans-unit>\n"
    )
    project.write("messages.xlf", xliff(unit))
    if exists:
        project.write("messages.fr.xlf", xliff(""))
    project.fill("messages.xlf", "fr")
    written = ElementTree.fromstring(project.text("messages.fr.xlf")).find(".//trans-unit")
    assert [(child.tag, child.text) for child in written] == [
        ("source", "Print"),
        ("target", "fr:Print"),
        ("note", "A button"),
    ]


def test_german_does_not_reach_a_french_file_made_from_it(project):
    units = (
        '<trans-unit id="a"><source>Print</source><target>Drucken</target></trans-unit>\n'
        '<trans-unit id="b" translate="no"><source>Box</source><target>Kiste</target></trans-unit>'
    )
    project.write("messages.de.xlf", xliff(units, 'target-language="de"'))
    project.fill("messages.de.xlf", "fr")
    written = ElementTree.fromstring(project.text("messages.fr.xlf"))
    assert [target.text for target in written.iter("target")] == ["fr:Print"]


def test_a_new_mdx_page_gets_the_languages_of_its_markdown_neighbours(glossline, project):
    project.write("docs/en/old.md", "# Hello\n")
    project.write("docs/de/old.md", "# Hallo\n")
    project.write("docs/en/new.mdx", "# Getting started\n")
    assert glossline("translate", "docs", "--write-mock").code == 0
    assert Path("docs/de/new.mdx").exists()


def test_init_lists_and_reports_a_catalog_that_it_cannot_read(glossline, project):
    project.write("locales/en.json", '{"a": "Print",}')
    project.write("locales/de.json", {"a": "Drucken"})
    assert "not valid JSON" in glossline("init").err
    assert "locales/en.json" in project.text("glossline.yaml")


def test_a_source_with_no_language_and_a_pattern_with_no_key_are_named(glossline, project):
    project.write("a/en.json", {"print": "Print"})
    project.write("a/de.json", {"print": "Drucken"})
    project.write("b/en.json", {"save": "Save"})
    err = glossline("translate", ".", "--redo", "prnt", "--redo", "print").err
    assert "b/en.json has no translation yet" in err
    assert "--redo prnt matches no key" in err
    assert "a/en.json" not in err
    assert "--redo print" not in err
