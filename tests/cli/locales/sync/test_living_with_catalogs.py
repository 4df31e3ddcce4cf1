"""Merges, keys that come back or change shape, and files that only look like catalogs."""

import subprocess
from pathlib import Path

import pytest
import yaml

from tests.cli.locales.test_gaps import xliff

LOCK = "glossline.lock"


def asked(project, source="en.json"):
    return [entry.text for entry in project.plan(source, "de").requests]


def lock_of_branch(project, base, english, *languages):
    for name, text in base.items():
        project.write(name, text)
    project.write("en.json", english)
    project.fill("en.json", *languages)
    return project.text(LOCK)


@pytest.mark.parametrize("style", ["--no-diff3", "--diff3", "--union"])
def test_both_sides_of_a_merged_lock_count(project, style):
    project.write("en.json", {"a": "Hat"})
    project.fill("en.json", "de")
    base = {name: project.text(name) for name in (LOCK, "de.json")}
    project.write("base", base[LOCK])
    project.write("theirs", lock_of_branch(project, base, {"a": "Hat", "x": "Cap"}, "de", "fr"))
    Path("fr.json").unlink()
    lock_of_branch(project, base, {"a": "Hat", "y": "Coat"}, "de")
    subprocess.run(["git", "merge-file", style, LOCK, "base", "theirs"], check=False)
    project.write("de.json", {"a": "de:Hat", "x": "de:Cap", "y": "de:Coat"})
    project.write("en.json", {"a": "Hat", "x": "Caps", "y": "Coats"})
    assert asked(project) == ["Caps", "Coats"]
    project.plan("en.json", "de").apply({})
    assert list(project.json(LOCK)["de.json"]) == ["a", "x", "y"]


@pytest.mark.parametrize(
    ("kept", "redone"), [("de:Cap", ["Beret"]), ("de:Coat", ["Beret"]), ("Mütze", [])]
)
def test_where_both_sides_changed_a_text_the_catalog_decides(project, kept, redone):
    ours, theirs = (lock_of_branch(project, {}, {"a": text}, "de") for text in ("Cap", "Coat"))
    project.write(LOCK, f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> other\n")
    project.write("de.json", {"a": kept})
    project.write("en.json", {"a": "Beret"})
    assert asked(project) == redone


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_last_lock_line_can_be_deleted_to_accept_a_text(project, newline):
    project.write("de.json", {"a": "Hut", "b": "Mantel"})
    lock_of_branch(project, {}, {"a": "Hat", "b": "Coat"}, "de")
    lines = lock_of_branch(project, {}, {"a": "Hat", "b": "Long coat"}, "de").splitlines()
    project.write(LOCK, newline.join(line for line in lines if "stale" not in line))
    assert project.plan("en.json", "de").stale == []


def test_a_damaged_lock_is_named_once(glossline, project):
    for language in ("en", "de", "fr"):
        project.write(f"{language}.json", {"a": "Hat"})
    project.write(LOCK, "{")
    for command in ("check", "translate"):
        assert glossline(command, ".").err.count("damaged") == 1


@pytest.mark.parametrize(("english", "model"), [("Long coat", "a-model"), ("Coat", "mock")])
def test_a_text_whose_key_comes_back_does_not_pass_for_a_persons(project, english, model):
    for texts in ({"a": "Hat", "b": "Coat"}, {"a": "Hat"}, {"a": "Hat"}):
        project.write("en.json", texts)
        project.fill("en.json", "de", model=model)
    project.write("en.json", {"b": english, "c": "Coat"})
    planned = project.plan("en.json", "de", redo_mock=True)
    assert [entry.text for entry in planned.requests] == [english, "Coat"]


@pytest.mark.parametrize("grown", [{"one": "A hat", "other": "Hats"}, ["A hat", "Hats"]])
@pytest.mark.parametrize("suffix", ["json", "yml"])
def test_a_text_that_becomes_several_replaces_only_the_models(project, suffix, grown):
    def write(language, texts):
        content = texts if suffix == "json" else yaml.safe_dump({language: texts})
        project.write(f"{language}.{suffix}", content)

    write("de", {"b": "Mantel"})
    write("en", {"a": "Hat", "b": "Coat"})
    project.fill(f"en.{suffix}", "de")
    write("en", {"a": grown, "b": {"title": "Coat"}})
    project.plan(f"en.{suffix}", "de").apply({})  # a run in which the model fails
    project.fill(f"en.{suffix}", "de")
    german = yaml.safe_load(project.text(f"de.{suffix}"))
    german = german.get("de", german)
    assert german["a"] in ({"one": "de:A hat", "other": "de:Hats"}, ["de:A hat", "de:Hats"])
    assert german["b"] == "Mantel"


@pytest.mark.parametrize("folder", ["be", "ng", "io"])
def test_a_folder_named_like_a_language_is_none_beside_translations(glossline, project, folder):
    source = xliff('<trans-unit id="a"><source>Hat</source></trans-unit>')
    project.write(f"{folder}/messages.xlf", source)
    project.write(f"{folder}/messages.de.xlf", "")
    assert glossline("translate", ".", "--write-mock").code == 0
    assert project.text(f"{folder}/messages.xlf") == source
    assert "<target" in project.text(f"{folder}/messages.de.xlf")
    assert not Path("de").exists()


@pytest.mark.parametrize(
    ("name", "items", "is_translated"),
    [
        ("pauses", ["@string/off", "5", "0.5"], False),
        ("theme_values", ["dark", "follow_system"], False),
        ("sortKeys", ["BY_NAME", "BY_DATE"], False),
        ("priority_values", ["Low", "High"], True),
        ("units", ["seconds", "minutes"], True),
        ("pauses", ["5", "Never"], True),
    ],
)
def test_an_array_of_stored_settings_is_not_translated(project, name, items, is_translated):
    inner = "".join(f"<item>{item}</item>" for item in items)
    array = f'<resources><string-array name="{name}">{inner}</string-array></resources>'
    project.write("values/arrays.xml", array)
    project.fill("values/arrays.xml", "de")
    assert Path("values-de").exists() == is_translated


@pytest.mark.parametrize("name", ["do_not_translate", "strings_untranslatable", "donottranslate"])
def test_a_file_named_as_not_for_translating_is_not(project, name):
    project.write(f"values/{name}.xml", '<resources><string name="a">Hat</string></resources>')
    assert asked(project, f"values/{name}.xml") == []


def test_notes_in_json_are_not_translated(project):
    notes = {"@metadata": {"authors": ["A hatter"]}, "@a": "Keep it short"}
    project.write("en.json", {**notes, "a": "Hat"})
    assert asked(project) == ["Hat"]


def test_init_lists_an_untranslated_android_app_and_no_tools_report(glossline, project):
    project.write("res/values/strings.xml", '<resources><string name="a">Hat</string></resources>')
    for name in ("en", "de", "_missing_en", "_missing_de"):
        project.write(f"web/{name}.json", {"a": "Hat"})
    glossline("init")
    listed = yaml.safe_load(project.text("glossline.yaml"))["catalogs"]
    assert [entry["path"] for entry in listed] == ["res/values/strings.xml", "web/en.json"]
    project.write("res/values-de/strings.xml", "<resources/>")
    project.write("debug/values/strings.xml", project.text("res/values/strings.xml"))
    assert "debug" not in glossline("init").err
