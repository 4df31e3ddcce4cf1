"""What a catalog's neighbours decide: its languages, keys, anchors and configuration."""

import plistlib
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.translation.segments import split
from glossline_cli.locales.formats.apple.stringsdict import read_stringsdict
from glossline_cli.locales.formats.catalog import TargetFile
from tests.cli.locales.formats.test_page_catalog import translate
from tests.cli.locales.test_gaps import ENGLISH, android, xliff

CODE = "```sh\n# Set up\n```\n\n"
GUIDE = f"# Guide\n\nRead.\n\n{CODE}## What's new?\n\nMuch.\n## Set up\n\n{CODE}Plug it in.\n"


@pytest.mark.parametrize(
    ("link", "anchor"),
    [
        ("guide.md#set-up", "set-up"),
        ("../en/guide/#whats-new", "whats-new"),
        ("/docs/guide.html#what-s-new", "what-s-new"),
        ("other.md#set-up", None),
        ("https://example.com/guide#set-up", None),
    ],
)
@pytest.mark.parametrize("is_link_later", [False, True])
def test_a_heading_that_another_page_links_to_keeps_its_address(
    project, link, anchor, is_link_later
):
    project.write("docs/en/guide.md", GUIDE)
    if is_link_later:
        translate(project, "docs/en/guide.md", "de ")
    project.write("docs/en/deep/intro.md", f"See [the guide]({link}).\n")
    assert bool(translate(project, "docs/en/guide.md", "de ").requests) != is_link_later
    assert project.fill("docs/en/guide.md", "de") == []
    assert project.text("docs/de/guide.md").count("<a ") == bool(anchor)
    assert not anchor or f'<a id="{anchor}"></a>' in project.text("docs/de/guide.md")


def test_anchors_outlive_a_redo_and_are_no_finding(glossline, project):
    project.write("en/guide.md", GUIDE)
    project.write("en/intro.md", "See [this](guide.md#set-up) and [that](guide.md#whats-new).\n")
    for ending in ("", "\nThat is all.\n"):
        project.write("en/guide.md", GUIDE + ending)
        assert "de/guide.md: " in glossline("translate", ".", "--to", "de", "--write-mock").out
        assert project.text("de/guide.md").count("<a id") == 2
        assert glossline("check", ".").code == 0


def test_a_link_into_a_persons_page_is_listed_until_it_works(glossline, project):
    project.write("en/guide.md", "# Guide\n\n## Set up\n")
    project.write("de/guide.md", "# Anleitung\n\n## Einrichten\n")
    project.write("en/intro.md", "See [this](guide.md#set-up).\n")
    assert '<a id="set-up"></a>' in glossline("translate", ".", "--write-mock").err
    assert project.text("de/guide.md") == "# Anleitung\n\n## Einrichten\n"
    project.write("de/guide.md", '# Anleitung\n\n<a id="set-up"></a>\n\n## Einrichten\n')
    assert "set-up" not in glossline("translate", ".", "--write-mock").err


def test_nested_front_matter_is_translated():
    page = (
        "---\nhero:\n  name: Acme\n  tagline: Fresh bread\n  actions:\n    - text: Get started\n"
        "      link: /start\n    - theme: brand\n      text: 'See more'\n"
        "description: >-\n  Baked daily\n  by hand\nsample: |\n  title: Not this\n\n"
        "  text: Or this\nsummary: Over two\n  lines\n---\n"
    )
    parts = split(page, "markdown")
    assert parts.segments == ("Fresh bread", "Get started", "See more", "Baked daily\n  by hand")
    read = yaml.safe_load(parts.join(["a: b", "c", "d'e", "f\ng: h"])[4:-4])
    actions = [{"text": "c", "link": "/start"}, {"theme": "brand", "text": "d'e"}]
    assert read["hero"] == {"name": "Acme", "tagline": "a: b", "actions": actions}
    assert read["description"] == "f g: h"


@pytest.mark.parametrize("has_empty_source", [False, True])
def test_source_keys_reach_every_language(glossline, project, has_empty_source):
    project.write("lang/de.json", {"Log in": "Anmelden", "Your basket": "Dein Korb"})
    project.write("lang/fr.json", {"Log in": "Connexion", "Pay now": "Payer"})
    for language in ("es", "en")[: 1 + has_empty_source]:
        project.write(f"lang/{language}.json", {})
    assert glossline("translate", "lang", "--write-mock").code == 0
    for language in ("de", "fr", "es"):
        assert project.json(f"lang/{language}.json").keys() == {"Log in", "Your basket", "Pay now"}
    assert project.json("lang/fr.json")["Pay now"] == "Payer"
    assert "nothing to fill" in glossline("translate", "lang", "--write-mock").err


@pytest.mark.parametrize("path", ["locales", "locales/devise.en.yml"])
def test_a_new_source_gets_the_languages_of_its_neighbours(glossline, project, path):
    project.write("locales/en.yml", "en:\n  a: Street\n")
    project.write("locales/de.yml", "de:\n  a: Straße\n")
    project.write("locales/de-CH.yml", "de-CH: {}\n")
    project.write("locales/devise.en.yml", "en:\n  b: Log in\n")
    glossline("translate", path, "--write-mock")
    assert sorted(p.name for p in Path("locales").glob("dev*")) == [
        "devise.de.yml",
        "devise.en.yml",
    ]


def test_a_listed_source_gets_the_languages_of_the_project(glossline, project):
    project.write("res/values/strings.xml", android({"a": "Street"}))
    project.write("res/values-de/strings.xml", android({"a": "Straße"}))
    project.write("res/values/more.xml", android({"b": "Size"}))
    project.write("web/en.json", {"b": "Size"})
    paths = ("res/values/strings.xml", "res/values/more.xml", "web/en.json")
    project.write("glossline.yaml", {"catalogs": [{"path": path} for path in paths]})
    glossline("translate", "--write-mock")
    assert Path("res/values-de/more.xml").exists()
    assert Path("web/de.json").exists()


def test_an_android_array_goes_by_its_name_and_an_empty_file_shows_a_language(glossline, project):
    array = '<string-array name="steps"><item>Open it</item></string-array>'
    project.write("values/arrays.xml", f"<resources>{array}</resources>")
    project.write("values/strings.xml", android({"a": "Street"}))
    project.write("values-de/strings.xml", "<resources/>")
    for options in ((), ("--redo", "steps")):
        run = glossline("translate", "values/arrays.xml", "--write-mock", *options)
        assert "values-de/arrays.xml: 1 filled" in run.out


def test_angular_has_no_fallback_so_its_regional_file_is_filled(glossline, project):
    unit = '<trans-unit id="{0}"><source>{1}</source>{2}</trans-unit>\n'
    project.write("messages.xlf", xliff("".join(unit.format(*p, "") for p in ENGLISH.items())))
    for tag in ("de", "de-CH"):
        project.write(
            f"messages.{tag}.xlf", xliff(unit.format("a", "Street", "<target>S</target>"))
        )
    assert "de-CH.xlf: 4 filled" in glossline("translate", ".", "--write-mock").out


def test_bare_commands_work_in_a_subfolder(glossline, project, monkeypatch):
    project.write("glossline.yaml", {"catalogs": [{"path": "web/en.json"}]})
    project.write("web/en.json", {"a": "Hi {name}", "b": "Print"})
    project.write("web/de.json", {"a": "Hallo {nom}"})
    project.write("src/app/main.js", "")
    glossline("check", "--update-baseline")
    monkeypatch.chdir("src/app")
    assert "1 filled" in glossline("translate", "--write-mock").out
    assert (glossline("check").code, glossline("check", "../../web/de.json").code) == (0, 0)
    assert [path.name for path in Path().iterdir()] == ["main.js"]
    Path(".git").mkdir()
    assert glossline("check").code == 2


def test_a_dry_run_with_no_engine_prices_the_default_model(glossline, project, monkeypatch):
    monkeypatch.delenv("AWS_DEFAULT_REGION", raising=False)
    project.write("en.json", {"a": "Open the basket"})
    command = ("translate", "en.json", "--to", "de")
    for _ in range(2):  # The mock's texts would be replaced, so they cost the same.
        run = glossline(*command, "--dry-run", "--json")
        assert (run.lines[0]["cost_usd"] > 0, "claude" in run.err) == (True, True)
        assert glossline(*command, "--dry-run", "--json", "--write-mock").lines[0]["cost_usd"] == 0
        glossline(*command, "--write-mock")


def plural(sentence="%#@n@ left", variable="n", **forms):
    rule = {
        "NSStringFormatSpecTypeKey": "NSStringPluralRuleType",
        "NSStringFormatValueTypeKey": "d",
    }
    return {"NSStringLocalizedFormatKey": sentence, variable: rule | forms}


def plist(entries):
    return plistlib.dumps(entries, sort_keys=False).decode()


def test_a_stringsdict_gets_the_targets_forms_and_keeps_peoples(glossline, project):
    files = plural(zero="No files", one="%d file", other="%d files")
    project.write("en.lproj/A.stringsdict", plist({"a": files, "b": files, "c": files}))
    own = plural("%#@x@", "x", other="%d plików")
    project.write("pl.lproj/A.stringsdict", plist({"a": plural("%#@n@", one="%d plik"), "b": own}))
    project.fill("en.lproj/A.stringsdict", "pl", "ja")
    many = dict.fromkeys(("few", "many", "other"), "pl:%d files")
    assert project.text("pl.lproj/A.stringsdict") == plist(
        {
            "a": plural("%#@n@", one="%d plik", zero="pl:No files", **many),
            "b": own,
            "c": plural("pl:%#@n@ left", zero="pl:No files", one="pl:%d file", **many),
        }
    )
    japanese = plural("ja:%#@n@ left", zero="ja:No files", other="ja:%d files")
    assert project.text("ja.lproj/A.stringsdict") == plist(dict.fromkeys("abc", japanese))
    assert project.fill("en.lproj/A.stringsdict", "pl", "ja") == []
    assert glossline("translate", ".", "--to", "de", "--write-mock").code == 0
    german = plistlib.loads(Path("de.lproj/A.stringsdict").read_bytes())
    assert "%#@n@" in german["a"]["NSStringLocalizedFormatKey"]


@settings(derandomize=True, max_examples=40)
@given(st.text(" \n<>&\"'%é😀a", min_size=1).filter(str.strip))
def test_any_text_reads_back_from_a_stringsdict(text):
    document = read_stringsdict(Path("a"), plist({text: plural(other="%d")}).encode())
    catalog = document.catalog(TargetFile(Path("b"), b"", "ja", "en"))
    filled = catalog.filled({message.key: text for message in catalog.messages})
    assert plistlib.loads(filled.encode()) == {text: plural(text, other=text)}


def test_a_translation_fills_itself_and_lends_only_its_keys(glossline, project):
    german = {"Log in": "", "{{count}} file_one": "Eine", "{{count}} file_other": "Viele"}
    project.write("de.json", german)
    project.write("ja.json", {})
    planned = project.plan("de.json", "ja", source_language="en")
    assert [entry.text for entry in planned.requests] == ["Log in", "{{count}} file"]
    assert (
        "de.json: 1 filled" in glossline("translate", "de.json", "--from", "en", "--write-mock").out
    )
