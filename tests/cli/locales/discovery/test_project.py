"""`translate`, `check` and `init` on a whole project."""

from pathlib import Path

import pytest
import yaml

from tests.support.models.model_server import ModelServer

BROKEN = {"hi": "Hallo"}


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        for name, value in server.environ("bedrock").items():
            monkeypatch.setenv(name, value)
        yield server


def configure(project, *catalogs, **translate):
    types = (
        {"types": {"ui": {"translate": {"fields": ["text"], "proofread": 0, **translate}}}}
        if translate
        else {}
    )
    project.write("glossline.yaml", {"catalogs": catalogs, **types})


def test_init_finds_catalogs_and_bare_commands_cover_them_in_shared_calls(
    glossline, project, server
):
    project.write("web/en/nav.json", {"home": "Home"})
    project.write("web/en/shop.json", {"cart": "Basket"})
    project.write("web/de/nav.json", {})
    project.write("po/app.pot", 'msgid "Print"\nmsgstr ""\n')
    project.write("po/de.po", "")
    project.write("README.md", "Read me.\n")
    project.write("package.json", {"name": "shop"})
    assert glossline("init").code == 0
    listed = yaml.safe_load(project.text("glossline.yaml"))["catalogs"]
    assert listed == [{"path": "po/app.pot"}, {"path": "web"}]

    [estimate] = glossline("translate", "--dry-run", "--json").lines
    assert (estimate["calls"], estimate["cost_usd"] > 0, server.calls) == (2, True, [])
    assert not Path(".glossline").exists()
    assert glossline("translate").code == 0
    assert [call.purpose for call in server.calls] == ["translate", "translate.proofread"]
    assert project.json("web/de/shop.json")["cart"]
    assert project.text(".glossline/.gitignore") == "*\n"
    assert "3 translations checked" in glossline("check").err


def test_globs_odd_names_and_locked_and_ignored_keys(glossline, project):
    project.write("a/i18n/en.json", {"brand": "Fresh Box", "debug": {"x": "Trace"}, "go": "Start"})
    names = {"names": {"zh-Hans": "cn"}, "locked": ["brand"], "ignored": ["debug"]}
    configure(project, {"path": "*/i18n/*.json", "languages": ["zh-Hans"], **names})
    assert glossline("translate", "--write-mock").code == 0
    filled = project.json("a/i18n/cn.json")
    assert (list(filled), filled["brand"]) == (["brand", "go"], "Fresh Box")
    assert "1 translation checked" in glossline("check", "--strict").err
    assert "1 translation checked" in glossline("check", "a/i18n/cn.json").err

    configure(project, {"path": "a", "names": names["names"], "ignored": ["debug"]})
    glossline("translate", "--write-mock")
    assert project.json("a/i18n/cn.json")["brand"] != "Fresh Box"


def test_a_blanked_text_is_asked_for_again_with_the_only_types_terms(glossline, project, server):
    project.write("en.json", {"a": "Open the basket", "b": "Close"})
    glossline("translate", "en.json", "--to", "de")
    project.write("de.json", project.json("de.json") | {"a": ""})
    glossline("translate", "en.json", "--to", "de")
    assert [call.purpose for call in server.calls].count("translate") == 2
    project.write("de.json", project.json("de.json") | {"a": "Korb öffnen"})
    configure(project, {"path": "en.json"}, do_not_translate=["basket"])
    assert glossline("check").code == 1
    Path("de.json").unlink()
    glossline("translate", "--to", "de")
    assert "basket" in project.json("de.json")["a"]


@pytest.mark.parametrize("change", ["redo", "model", "source"])
def test_a_text_that_failed_is_paid_for_again_only_after_a_change(
    glossline, project, server, monkeypatch, change
):
    project.write("en.json", {"a": "Hello {name}"})
    answer, server.responder = server.responder, lambda call: {"rows": []}
    assert glossline("translate", "en.json", "--to", "de").code == 1
    server.responder, calls = answer, len(server.calls)
    again = glossline("translate", "en.json", "--to", "de", "--state", "as-in-a-fresh-checkout")
    assert (again.code, len(server.calls)) == (1, calls)
    assert "de.json:1 (a): it failed in an earlier run" in again.err
    if change == "model":
        monkeypatch.setenv("GLOSSLINE_MODEL", "another-model")
    elif change == "source":
        project.write("en.json", {"a": "Hi {name}"})
    redo = ["--redo", "a"] if change == "redo" else []
    assert glossline("translate", "en.json", "--to", "de", *redo).code == 0
    assert list(project.json("glossline.lock")["de.json"]) == ["a"]


@pytest.mark.parametrize(
    ("options", "redone"),
    [
        (["--redo", "nav.*"], {"de.json": 2, "fr.json": 2}),
        (["--redo", "nav.a", "--to", "fr"], {"fr.json": 1}),
        (["--redo", "*", "--to", "de"], {"de.json": 2}),
        (["--redo-copies"], {"de.json": 1}),
    ],
)
def test_redo_takes_what_is_asked_and_spares_peoples_work(
    glossline, project, server, options, redone
):
    project.write("en.json", {"nav": {"a": "Open", "b": "Close"}, "c": "Print", "d": "Share"})
    project.write("de.json", {"c": "Drucken", "d": "Share"})
    configure(project, {"path": "en.json", "languages": ["de", "fr"]})
    glossline("translate")
    paid = len(server.calls)
    written = glossline("translate", "--json", *options).lines
    assert {line["path"]: line["filled"] for line in written} == redone
    assert (project.json("de.json")["c"], len(server.calls) > paid) == ("Drucken", True)


def test_a_fuzzy_text_is_a_persons_once_it_is_reviewed(glossline, project, server):
    project.write("de.po", '#: a.c:1\nmsgid "Open"\nmsgstr ""\n')
    glossline("translate", "de.po", "--to", "de", "--fuzzy")
    assert '#: a.c:1\n#, fuzzy\nmsgid "Open"' in project.text("de.po")
    assert "nothing to fill" in glossline("translate", "de.po", "--to", "de").err
    project.write("de.po", project.text("de.po").replace("#, fuzzy\n", ""))
    assert "nothing to fill" in glossline("translate", "de.po", "--to", "de", "--redo", "*").err


def test_one_unreadable_file_does_not_stop_the_others(glossline, project):
    project.write("l/en.json", {"hi": "Hi {name}", "z": "Bye"})
    project.write("l/cs.json", "{")
    project.write("l/de.json", BROKEN)
    project.write("l/shop-de_DE_formal.po", 'msgid "Open"\nmsgstr "Öffnen"\n')
    checked = glossline("check", "l")
    assert (checked.code, "cs.json, line 1" in checked.err) == (1, True)
    assert "2 translations checked, 1 with findings" in checked.err
    assert glossline("translate", "l", "--write-mock").code == 1
    assert "z" in project.json("l/de.json")


def test_a_baseline_lets_only_new_faults_fail(glossline, project):
    project.write("en.json", {"hi": "Hi {name}"})
    project.write("de.json", BROKEN)
    codes = [glossline("check", ".", *more).code for more in ([], ["--update-baseline"], [])]
    assert codes == [1, 0, 0]
    project.write("en.json", {"bye": "Bye {name}", "hi": "Hi {name}"})
    project.write("de.json", {"bye": "Tschüss", **BROKEN})
    checked = glossline("check", ".")
    assert (checked.code, "(bye)" in checked.out, "(hi)" in checked.out) == (1, True, False)
    assert glossline("check", ".", "--baseline", "absent.json").code == 2


def test_github_gets_annotations_with_file_and_line(glossline, project, monkeypatch):
    project.write("a,b/en.json", {"hi": "Hi %s"})
    project.write("a,b/de.json", BROKEN)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd()))
    line = glossline("check", ".").out.splitlines()[-1]
    assert line.startswith("::error file=a%2Cb/de.json,line=2,title=placeholder_missing::")
    assert "%25s" in line
    assert len(glossline("check", ".", "--json").lines) == 1


def test_in_ci_the_mock_is_an_error_unless_it_is_asked_for(glossline, project, monkeypatch):
    project.write("en.json", {"hi": "Hi"})
    monkeypatch.setenv("CI", "true")
    command = ("translate", "en.json", "--to", "de")
    assert [glossline(*command, *more).code for more in ([], ["--write-mock"])] == [2, 0]


@pytest.mark.parametrize(
    ("source", "text", "code"),
    [
        ("Open it\nnow", "Jetzt öffnen ", 0),
        ("Such as https://my.example", "Etwa https://mein.example", 0),
        ("{count} entries", "{count:L} Einträge", 0),
        ("{count} entries", "{zahl:L} Einträge", 1),
        ("<b>Open</b>", "<b>Öffnen", 1),
        ("Open<br>it", "<b>Öffnen</b>", 0),
        ("{n, plural, =1 {A} other {{x} B}}", "{n, plural, one {} =1 {C} other {{x} D}}", 0),
        ("<link>Open</link>", "Öffnen", 1),
    ],
)
def test_a_persons_text_fails_only_where_it_breaks(glossline, project, source, text, code):
    project.write("en.json", {"a": source})
    project.write("de.json", {"a": text})
    assert [glossline("check", ".", *more).code for more in ([], ["--strict"])] == [code, 1]


def test_a_regional_override_of_the_source_is_filled_only_on_request(glossline, project):
    project.write("en.json", {"a": "Color", "b": "Size"})
    project.write("en-GB.json", {"a": "Colour"})
    project.write("de.json", {"a": "Farbe", "b": "Größe"})
    assert "nothing to fill" in glossline("translate", "en.json").err
    assert "missing" not in glossline("check", ".", "--strict").out
    assert "en-GB: " in glossline("translate", "en.json", "--to", "en-GB").out


def test_a_singular_may_spell_out_a_templates_number(glossline, project):
    project.write("en.json", {"n": {"one": "<%= count %> file", "other": "<%= count %> files"}})
    project.write("de.json", {"n": {"one": "Eine Datei"}})
    assert glossline("check", ".").code == 0
