"""A language has one place in a project, and a file that cannot be used says why."""

from pathlib import Path

import pytest
import yaml

from tests.cli.locales.sync.test_peoples_texts import android

TEMPLATE = 'msgid "Hat"\nmsgstr ""\n'


@pytest.mark.parametrize(
    ("files", "new"),
    [
        (
            {
                "values/strings.xml": android({"a": "Hat"}),
                "values/arrays.xml": android({"b": ["Cap"]}),
                "values-de-rDE/strings.xml": android({"a": "Hut"}),
            },
            {"values-de-rDE/arrays.xml"},
        ),
        (
            {
                "en.yml": "en: {a: Hat}",
                "shop.en.yml": "en: {b: Cap}",
                "de-DE.yml": "de-DE: {a: Hut}",
            },
            {"shop.de-DE.yml"},
        ),
        (
            {"app/messages.pot": TEMPLATE, "app/translations/de/LC_MESSAGES/messages.po": TEMPLATE},
            set(),
        ),
        ({"EN.yml": "en: {a: Hat}"}, {"de.yml"}),
    ],
)
def test_a_language_has_one_place_and_a_second_run_does_nothing(glossline, project, files, new):
    for name, text in files.items():
        project.write(name, text)
    command = ("translate", ".", "--to", "de", "--write-mock")
    assert "1 filled" in glossline(*command).out
    assert "nothing to fill" in glossline(*command).err
    catalogs = {
        path.as_posix() for path in Path().rglob("*") if path.suffix in (".xml", ".yml", ".po")
    }
    assert catalogs - set(files) == new


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("en.json", "", "the file is empty"),
        ("en.json", "{}", "holds no text"),
        ("en.yml", "", "holds no text"),
        (
            "en.json",
            '{\n // A note\n "a": "Hat"}',
            "line 2: not valid JSON (JSON allows no comments",
        ),
        ("en.json", '{"a": "Hat" /* A note */}', "no comments"),
        ("en.json", '{"a": "Hat",\n}', "no comma after the last"),
        ("en.json", '{"a": ["Hat", ]}', "no comma after the last"),
        ("en.yml", "en:\n\ta: Hat\n", "line 2: not valid YAML (a tab"),
        ("en.yml", "en:\n  a: Hat\n\tb: Cap\n", "line 3: not valid YAML (a tab"),
    ],
)
def test_a_source_that_cannot_be_used_names_the_cause(glossline, project, name, text, cause):
    project.write(name, text)
    ran = glossline("translate", name, "--to", "de", "--write-mock")
    assert (ran.code, cause in ran.err) == (2, True)


def test_init_proposes_each_catalogs_syntax_from_the_nearest_dependencies(glossline, project):
    project.write("Gemfile", "gem 'rails'\n")
    project.write("web/package.json", {"dependencies": {"vue-i18n": "^11"}})
    for name in ("web/src/en.json", "other/en.json"):
        project.write(name, {"a": "Hat"})
    project.write("config/en.yml", "en: {a: Hat}")
    glossline("init")
    assert yaml.safe_load(project.text("glossline.yaml"))["catalogs"] == [
        {"path": "config/en.yml", "syntax": "rails", "arguments": ["attribute", "model", "value"]},
        {"path": "other/en.json"},
        {"path": "web/src/en.json", "syntax": "vue-i18n", "arguments": ["count", "n"]},
    ]


@pytest.mark.parametrize(("translated", "is_a_language"), [(6, True), (2, False)])
def test_a_language_folder_may_hold_many_pages_whose_source_is_gone(
    project, translated, is_a_language
):
    for number in range(16):
        project.write(f"docs/zh/p{number}.md", "你好\n")
    for number in range(translated):
        project.write(f"docs/p{number}.md", "Hello\n")
    assert (project.plan("docs/p0.md", "zh").requests == []) == is_a_language


@pytest.mark.parametrize("source", ["EN.yml", "EN.YML"])
def test_a_source_named_in_capitals_is_no_target_of_its_own(glossline, project, source):
    project.write(source, "en:\n  a: Hat\n  b: Cap\n")
    project.write("de" + source[2:], "de:\n  a: Hut\n")
    glossline("init")
    for path in ([], [source], ["."]):
        assert glossline("translate", *path, "--write-mock").code == 0
        assert glossline("check", *path).code == 0
    assert sorted(path.stem for path in Path().glob("*" + source[2:])) == ["EN", "de"]
    assert list(yaml.safe_load(project.text("de" + source[2:]))["de"]) == ["a", "b"]


@pytest.mark.parametrize("template", ["app/messages.pot", "messages.pot"])
def test_init_lists_a_template_that_is_outside_its_translations_folder(
    glossline, project, template
):
    german = "app/translations/de/LC_MESSAGES/messages.po"
    project.write(template, TEMPLATE + '\nmsgid "Scarf"\nmsgstr ""\n')
    project.write(german, TEMPLATE)
    assert glossline("init").code == 0
    assert glossline("translate", "--to", "de", "--write-mock").code == 0
    assert "Scarf" in project.text(german)
    assert list(Path().rglob("*.po")) == [Path(german)]


def test_with_no_template_a_new_language_is_made_once_from_a_translation(glossline, project):
    for language in ("de", "es"):
        header = f'msgid ""\nmsgstr "Language: {language}\\n"\n\n'
        project.write(f"po/{language}.po", header + 'msgid "Save"\nmsgstr "Mine"\n')
    assert glossline("translate", "po", "--to", "fr", "--write-mock").code == 0
    french = project.text("po/fr.po")
    assert 'msgid "Save"' in french
    assert "Mine" not in french


def test_a_long_list_of_dead_keys_is_counted_and_cut(glossline, project):
    project.write("en.json", {"a": "Save"})
    project.write("de.json", {"a": "Sichern"} | {f"old{n}": "Alt" for n in range(1000)})
    report = glossline("translate", "en.json", "--write-mock").err
    assert "left as they are (1,000): old0, old1," in report
    assert "old999" not in report
