"""What a project's run leaves out, and that it says so."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.catalogs import dead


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


def test_init_sets_aside_a_catalog_that_it_cannot_read(glossline, project):
    project.write("locales/en.json", '{"a": "Print",}')
    project.write("locales/de.json", {"a": "Drucken"})
    alone = glossline("init")
    assert (alone.code, "not valid JSON" in alone.err) == (2, True)
    assert not Path("glossline.yaml").exists()

    project.write("web/en/nav.json", {"a": "Home"})
    project.write("web/en/shop.json", "{")
    project.write("web/de/nav.json", {"a": "Start"})
    project.write("po/de.po", 'msgid "Print"\nmsgstr "Drucken"\n')
    project.write("po/fr.po", "msgid\n")
    assert "remove the #" in glossline("init").err
    config = project.text("glossline.yaml")
    assert config.count("# - path") == 3
    assert (glossline("translate", "--dry-run").code, glossline("check").code) == (0, 0)
    assert "2 translations checked" in glossline("check").err

    project.write("glossline.yaml", config.replace("# - path", "- path"))
    assert all(name in glossline("check").err for name in ("en.json", "shop.json", "fr.po"))


def test_a_source_with_no_language_and_a_pattern_with_no_key_are_named(glossline, project):
    project.write("a/en.json", {"print": "Print"})
    project.write("a/de.json", {"print": "Drucken"})
    project.write("b/en.json", {"save": "Save"})
    err = glossline("translate", ".", "--redo", "prnt", "--redo", "print").err
    assert "b/en.json has no translation yet" in err
    assert "--redo prnt matches no key" in err
    assert "a/en.json" not in err
    assert "--redo print" not in err


def android(texts):
    strings = "".join(f'<string name="{key}">{text}</string>\n' for key, text in texts.items())
    return f"<resources>\n{strings}</resources>\n"


def properties(texts):
    return "".join(f"{key}={text}\n" for key, text in texts.items())


ENGLISH = {"a": "Street", "b": "Size", "c": "Greeting", "d": "Print", "e": "Basket"}


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (android, ["values/strings.xml", "values-de/strings.xml", "values-de-rCH/strings.xml"]),
        (properties, ["ui.properties", "ui_de.properties", "ui_de_CH.properties"]),
        (dict, ["en.json", "de.json", "de-CH.json"]),
    ],
)
def test_a_sparse_regional_catalog_is_filled_only_on_request(glossline, project, content, names):
    languages = [ENGLISH, {"a": "Straße", "b": "Größe"}, {"a": "Strasse"}]
    for name, texts in zip(names, languages, strict=True):
        project.write(name, content(texts))
    before = project.text(names[2])
    assert "catalog: 4; --to de" in glossline("translate", ".", "--write-mock").err
    assert project.text(names[2]) == before
    assert "missing" not in glossline("check", ".", "--strict").out
    assert "4 filled" in glossline("translate", ".", "--write-mock", "--to", "de-CH").out


def test_a_full_regional_catalog_gains_only_what_hides_no_persons_text(glossline, project):
    project.write("en.json", ENGLISH)
    project.write("pt.json", {"d": "Imprimir"})
    project.write("pt-BR.json", {"a": "Rua", "b": "Tamanho", "c": "Saudação"})
    glossline("translate", ".", "--write-mock")
    assert list(project.json("pt-BR.json")) == ["a", "b", "c", "e"]


def test_apples_regional_strings_are_filled_whole(glossline, project):
    project.write("en.lproj/Main.strings", '"a" = "Street";\n')
    project.write("de.lproj/Main.strings", '"a" = "Straße";\n')
    project.write("de-CH.lproj/Main.strings", "")
    assert "de-CH.lproj/Main.strings: 1 filled" in glossline("translate", ".", "--write-mock").out


def test_an_android_string_in_another_file_is_not_defined_twice(project):
    project.write("values/strings.xml", android({"a": "Street"}))
    project.write("values/shop.xml", android({"b": "Size", "e": "Basket"}))
    project.write("values-de/strings.xml", android({"a": "Straße", "b": "Größe", "z": "Alt"}))
    assert [entry.text for entry in project.plan("values/shop.xml", "de").requests] == ["Basket"]
    assert list(dead(project.plan("values/strings.xml", "de")).values()) == [["z"]]


def test_a_rails_text_in_another_file_is_not_overridden(project):
    project.write("shop.en.yml", "en:\n  size: Size\n  basket: Basket\n")
    project.write("de.yml", "de:\n  size: Größe\n")
    project.write("fr.yml", "fr:\n  basket: Panier\n")
    assert [entry.text for entry in project.plan("shop.en.yml", "de").requests] == ["Basket"]


def test_a_kept_rails_text_is_copied_into_an_existing_file(project):
    project.write("en.yml", "en:\n  a: Street\n  # do not translate\n  brand: Acme\n  b: Size\n")
    project.write("de.yml", "de:\n  a: Straße\n")
    project.fill("en.yml", "de")
    assert yaml.safe_load(project.text("de.yml"))["de"]["brand"] == "Acme"
    assert not dead(project.plan("en.yml", "de"))


def test_a_list_with_an_ignored_item_is_written(glossline, project):
    project.write("glossline.yaml", {"catalogs": [{"path": "en.json", "ignored": ["steps.0"]}]})
    project.write("en.json", {"steps": ["Open the box", "Plug it in"]})
    project.write("de.json", {})
    glossline("translate", "--write-mock")
    first, second = project.json("de.json")["steps"]
    assert (first, second != "Plug it in") == ("Open the box", True)
    assert "nothing to fill" in glossline("translate", "--write-mock").err


def test_angulars_untagged_json_is_a_source_and_a_tsconfig_is_not(glossline, project):
    project.write("locale/messages.json", {"locale": "en", "translations": {"1": "Print"}})
    project.write("locale/messages.fr.json", {"locale": "fr", "translations": {}})
    project.write("tsconfig.json", {"extends": "base"})
    project.write("tsconfig.es.json", {})
    glossline("init")
    listed = yaml.safe_load(project.text("glossline.yaml"))["catalogs"]
    assert listed == [{"path": "locale/messages.json"}]
    glossline("translate", "--write-mock", "--to", "fr,de")
    assert project.json("locale/messages.fr.json")["translations"]["1"]
    assert project.json("locale/messages.de.json")["locale"] == "de"
