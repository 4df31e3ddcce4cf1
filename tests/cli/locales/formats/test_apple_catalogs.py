import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline.translation import gate
from glossline_cli.locales.formats.apple.strings import read_strings
from glossline_cli.locales.formats.apple.xcstrings import read_xcstrings
from glossline_cli.locales.formats.catalog import TargetFile
from tests.support.catalogs import catalog_pairs

CATALOG = "Localizable.xcstrings"
ENGLISH, GERMAN = "en.lproj/Main.strings", "de.lproj/Main.strings"
TEXTS = st.text(" \n\r\t\"'\\/*;=%aUé😀", max_size=10).filter(str.strip)


def xcstrings(strings):
    whole = {"sourceLanguage": "en", "strings": strings, "version": "1.0"}
    return json.dumps(whole, indent=2, separators=(",", " : "), sort_keys=True, ensure_ascii=False)


def text(value, state="translated"):
    return {"stringUnit": {"state": state, "value": value}}


def ours(value):
    return text(value, "needs_review")


def entry(**localizations):
    return {"localizations": localizations}


def vary(kind, **cases):
    return {"variations": {kind: cases}}


def test_languages_are_added_as_xcode_would_write_them(project):
    left = {"Acme": {"shouldTranslate": False}, "Gone": {"extractionState": "stale"}, "": {}}
    bye = {"en": text("Bye"), "es": text("Adiós")}
    before = {"Hi": {}, "bye": {"comment": "A button", **entry(**bye, fr=text("Bye", "new"))}}
    project.write(CATALOG, xcstrings(before | left))
    contexts = [e.context for e in project.plan(CATALOG, "de").requests]
    assert contexts == [None, "A button\nKey: bye"]
    project.fill(CATALOG, "de", "fr")
    after = {
        "Hi": entry(de=ours("de:Hi"), fr=ours("fr:Hi")),
        "bye": {"comment": "A button", **entry(**bye, de=ours("de:Bye"), fr=ours("fr:Bye"))},
    }
    assert project.text(CATALOG) == xcstrings(after | left)
    again = project.plan(CATALOG, "de", "fr")
    assert (again.requests, again.stale) == ([], [])
    states = {(p.target_lang, p.state) for p in catalog_pairs(".")}
    assert states == {("de", "model"), ("es", "person"), ("fr", "model")}


def test_plurals_within_devices_get_the_targets_forms_and_keep_zero(project):
    plural = vary("plural", zero=text("None"), one=text("%lld tap"), other=text("%lld taps"))
    project.write(
        CATALOG, xcstrings({"n": entry(en=vary("device", mac=text("Click"), other=plural))})
    )
    project.fill(CATALOG, "ja")
    plural = vary("plural", zero=ours("ja:None"), other=ours("ja:%lld taps"))
    japanese = project.json(CATALOG)["strings"]["n"]["localizations"]["ja"]
    assert japanese == vary("device", mac=ours("ja:Click"), other=plural)


def test_a_substitution_keeps_its_argument(project):
    def sentence(unit, **forms):
        nuts = {"argNum": 1, "formatSpecifier": "lld", **vary("plural", **forms)}
        return {**unit, "substitutions": {"nuts": nuts}}

    english = sentence(text("Eat %#@nuts@"), one=text("%arg nut"), other=text("%arg nuts"))
    project.write(CATALOG, xcstrings({"n": entry(en=english)}))
    project.fill(CATALOG, "de")
    german = sentence(ours("de:Eat %#@nuts@"), one=ours("de:%arg nut"), other=ours("de:%arg nuts"))
    assert project.text(CATALOG) == xcstrings({"n": entry(en=english, de=german)})


def test_a_persons_substitution_is_checked_only_if_it_has_the_same_parts(project):
    def sentence(whole, part):
        return {**text(whole), "substitutions": {"n": vary("plural", other=text(part))}}

    moved = entry(en=sentence("%#@n@ nuts", "%arg"), ja=sentence("%#@n@", "%arg個"))
    same = entry(en=sentence("%#@n@", "%arg nuts"), ja=sentence("%#@n@", "%lld個"))
    project.write(CATALOG, xcstrings({"moved": moved, "same": same}))
    pairs = [(p.source, p.target) for p in catalog_pairs(".")]
    assert pairs == [("%#@n@", "%#@n@"), ("%arg nuts", "%arg個")]


@pytest.mark.parametrize("tag", ["zh", "zh_CN", "zh-Hans"])
def test_chinese_is_named_by_its_script_and_stays_the_models(project, tag):
    project.write(CATALOG, xcstrings({"Hi": {}}))
    project.write(ENGLISH, '"a" = "Hi";')
    project.fill(CATALOG, tag)
    project.fill(ENGLISH, tag)
    pairs = [(p.target_lang, p.state) for p in catalog_pairs(".")]
    assert pairs == [("zh-Hans", "model")] * 2


def test_the_gate_keeps_arg_whole():
    assert gate.check("%arg nuts", "%arg Nüsse", "en", "de") == []
    assert "placeholder_missing" in {f.code for f in gate.check("%arg nuts", "%anz", "en", "de")}


def test_a_language_that_varies_a_text_in_its_own_way_is_left_alone(project):
    plural = vary("plural", one=text("%lld Nuss"), other=text("%lld Nüsse"))
    strings = {"a": entry(en=text("%lld nuts"), de=plural), "b": entry(en=plural, de=text("%lld"))}
    project.write(CATALOG, xcstrings(strings))
    assert project.plan(CATALOG, "de").requests == []


def test_strings_are_added_with_their_comments_and_nothing_else_changes(project):
    project.write(ENGLISH, '// Licence\n\na = "A";\n\n/* A verb */\n"b" = "B";\n"c" = "C";\n')
    project.write(GERMAN, '"a"="Ä"; // gut\r\n"c" = "";')
    assert project.plan(ENGLISH, "de").requests[0].context == "A verb\nKey: b"
    project.fill(ENGLISH, "de", "pt-BR")
    german = '"a"="Ä"; // gut\r\n\r\n/* A verb */\r\n"b" = "de:B";\r\n"c" = "de:C";'
    assert project.text(GERMAN) == german
    new = 'a = "pt-BR:A";\n\n/* A verb */\n"b" = "pt-BR:B";\n"c" = "pt-BR:C";\n'
    assert project.text("pt-BR.lproj/Main.strings") == new


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_stays_utf_16_and_base_is_a_source(project, encoding):
    project.write("Base.lproj/Main.strings", r'"a" = "\U00e9\n\"";"b";')
    project.write(GERMAN, "")
    Path(GERMAN).write_bytes('\ufeff"a" = "Ä";\n'.encode(encoding))
    project.fill("Base.lproj/Main.strings", "de")
    assert Path(GERMAN).read_bytes() == '\ufeff"a" = "Ä";\n"b" = "de:b";\n'.encode(encoding)
    assert [p.source for p in catalog_pairs(".")] == ['é\n"', "b"]


def test_a_missing_semicolon_is_refused_with_its_line(project):
    project.write(ENGLISH, '"a" = "A";\n"b" = "B"\n"c" = "C";')
    with pytest.raises(Invalid, match='line 2: this is not "key" = "text"'):
        project.plan(ENGLISH, "de")


@given(
    st.dictionaries(st.sampled_from("abc"), TEXTS), st.dictionaries(st.sampled_from("abc"), TEXTS)
)
@pytest.mark.parametrize(
    ("read", "source"),
    [(read_strings, "a;b;c;"), (read_xcstrings, xcstrings({key: {} for key in "abc"}))],
    ids=["strings", "xcstrings"],
)
def test_any_texts_read_back_after_two_runs(read, source, first, second):
    def catalog(data):
        target = TargetFile(Path("target"), data.encode(), "de", "en")
        return read(Path("source"), source.encode()).catalog(target)

    written = catalog(catalog("").filled(first)).filled(second)
    assert {
        message.key: message.value for message in catalog(written).messages if message.value
    } == first | second
