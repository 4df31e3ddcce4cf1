"""In a person's text, what breaks is a finding, and what is only probably wrong is a doubt."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glossline_cli.locales.sync.writing import FilledText

FILES = "{n, plural, =0 {No files} one {# file} other {# files}}"
REPLY = "{who, select, she {Her reply to {name}} other {Their reply to {name}}}"
DISTANCE = "{n, plural, =1 {1 mile} other {{n,number,#.0} miles}}"
HELP = 'Read <a href="https://shop.example/help">the help</a>'
SHOP = '<x id="INTERPOLATION"/>'

HARMLESS = [
    ("de", "{{n, number}} seats", "{{n}} Plätze"),
    ("de", "{n, number} seats", "{n} Plätze"),
    ("de", "%.2f km left", "Noch %.1f km"),
    ("de", "%share% percent off", "%share% % Rabatt"),
    ("de", "<b><i>New</i></b> today<br>only", "Nur heute neu"),
    ("de", HELP, 'Lies <a rel="help" href="https://shop.example/de/hilfe">die Hilfe</a>'),
    ("de", "Type <your name>", "Gib deinen Namen ein"),
    ("de", "See https://shop.example/oils", "Siehe https://shop.example/%C3%B6le"),
    ("cs", "{n, plural, one {Hat} other {Hats}}", "{n, plural, one {Klobouk} other {Klobouky}}"),
    ("de", "{n, plural, one {Hat} other {Hats}}", "Kopfbedeckung"),
    ("de", "<p>Take care</p>", "<h2>Achtung</h2><p>Gib acht</p>"),
    ("de", "<0>Note:</0> closed", "Hinweis: geschlossen"),
    ("de", "Skip <meta> tags", "Meta-Tags auslassen"),
    ("ru", "WIDTHxDEPTH", "ШИРИНАxГЛУБИНА"),
    (
        "cs",
        "{n, plural, one {# try} other {# tries}}",
        "{n, plural, one {# cvičení} other {# cvičení}}",
    ),
    ("de", "Sent <cite>by {name}</cite>", "Von {name} gesendet"),
    ("de", "'<b>'New'</b>' hats", "'<b>Neue</b>' Hüte"),
    ("de", "Next &rarr;", "Weiter"),
    ("de", "&lt; 1 min", "< 1 Min."),
    ("de", "{n} hat | {n} hats", "Hüte: {n}"),
    ("de", FILES, "{n, plural, one {# Datei} other {# Dateien}}"),
    ("de", FILES, "Dateien: {n}"),
    ("de", REPLY, "Antwort an {name}"),
    ("de", "{n} files", "{n, plural, one {# Datei} other {# Dateien}}"),
    ("pl", "{n, plural, one {# file} other {# files}}", "{n, plural, other {Pliki: #}}"),
    (
        "fr",
        "{n, plural, one {# day} other {# days}}",
        "{n, plural, one {Un jour} other {# jours}}",
    ),
    ("de", DISTANCE, "{n, plural, =1 {1 Meile} other {{n,number} Meilen}}"),
    ("hu", DISTANCE, "{n, number, #.0} mérföld"),
    (
        "pl",
        "{n, plural, one {# hat} other {# hats}}",
        "{n, plural, one {# czapka} few {# czapki} other {# czapek}}",
    ),
    ("nl", "No hat called `%s`", "Geen hoed met de naam ‘%s’"),
    ("de", "Over {{size}} kB", "Über {{size:number}} kB"),
    ("fa", "{name} left", "\u202d{name}\u202c رفت"),
    ("fa", HELP, '<a href="https://shop.example/%D8%A8_%D8%A7">راهنما</a>'),
    ("de", "No. " + "Nobody is told when you do this, now or later. " * 3, "Nein."),
]
BROKEN = [
    ("de", "Hello {name}", "Hallo"),
    ("de", "Hello {name}", "<Name>"),
    ("de", "Hello {name}", "Hallo {Name}"),
    ("de", "Hello {name}", "Hallo {name} {title}"),
    ("de", "Hello :name", "Hallo :vorname"),
    ("de", "Hello %name%", "Hallo %Name%"),
    ("de", "{0,number} seats", "{0,Zahl} Plätze"),
    ("de", "%s has %d seats", "%d Plätze hat %s"),
    ("de", "%d hat%s in %s", "%d Hüte in %s"),
    ("de", "<0>Note:</0> closed", "Hinweis:</0> geschlossen"),
    ("de", "%d percent off", "%d % Rabatt"),
    ("de", "<b>New</b> today", "<b>Neu heute"),
    ("de", "New today", "Neu <script>heute"),
    ("de", "<b>New</b>", '<b onclick="go()">Neu</b>'),
    ("de", HELP, "Lies die Hilfe"),
    ("de", HELP, "Lies <a>die Hilfe</a>"),
    ("de", HELP, 'Lies <a href="javascript:go()">die Hilfe</a>'),
    ("de", HELP, "Lies <a href=„https://shop.example/help“>die Hilfe</a>"),
    ("de", 'See <a href="{url}">this</a>', 'Siehe <a href="/url">hier</a>'),
    ("de", "Next&nbsp;page", "Nächste&nbps;Seite"),
    ("de", f"Visit {SHOP}", "Besuche uns"),
    ("de", FILES, "{anzahl, plural, =0 {Keine} one {# Datei} other {# Dateien}}"),
    ("de", FILES, "{n, plural, eine {# Datei} andere {# Dateien}}"),
    ("de", FILES, "Dateien"),
    ("de", DISTANCE, "{n, plural, =1 {1 Meile} other {{m,number} Meilen}}"),
    ("de", DISTANCE, "{n, plural, =1 {1 Meile} other {{n,Zahl} Meilen}}"),
    ("nl", "No hat called `%s`", "Geen hoed met die naam"),
    ("de", REPLY, "{who, select, sie {Ihre Antwort an {name}} other {Antwort an {name}}}"),
]


def tiers(project):
    """Each faulted file's language, with its worst tier."""
    return {
        Path(place.split(":")[0]).stem: "finding" if verdict.findings else "doubt"
        for place, verdict in reversed(project.verdicts())
        if verdict.findings or verdict.doubts
    }


def write(project, source, **translations):
    project.write("en.json", {"text": source})
    for language, text in translations.items():
        project.write(f"{language}.json", {"text": text})


@pytest.mark.parametrize(("language", "source", "target"), HARMLESS)
def test_a_harmless_difference_is_a_doubt(project, language, source, target):
    write(project, source, **{language: target})
    assert tiers(project) == {language: "doubt"}


@pytest.mark.parametrize(("language", "source", "target"), HARMLESS)
def test_a_model_has_none_of_these_liberties(project, language, source, target):
    write(project, source)
    plan = project.plan("en.json", language)
    plan.apply({(entry.id, language): FilledText(target, "a-model") for entry in plan.requests})
    assert tiers(project) == {language: "finding"}


@pytest.mark.parametrize(("language", "source", "target"), BROKEN)
def test_what_breaks_or_loses_a_value_is_a_finding(project, language, source, target):
    write(project, source, **{language: target})
    assert tiers(project) == {language: "finding"}


@pytest.mark.parametrize(
    ("settings", "source", "target", "undeclared", "declared"),
    [
        ({"arguments": ["item"]}, "Edit", "{{item}} ändern", 1, 0),
        ({"arguments": ["item"]}, "Edit", "{{ding}} ändern", 1, 1),
        ({"arguments": ["item"]}, "Edit {{item}}", "Ändern", 1, 1),
        ({"arguments": ["n"]}, "a hat | some hats", "ein Hut | {n} Hüte", 1, 0),
        ({"syntax": "laravel"}, "Hello :name", "Hallo :Name", 1, 0),
        ({"syntax": "laravel"}, "Hello :name", "Hallo :vorname", 1, 1),
        ({"syntax": "i18next"}, "Type {name} or {{key}}", "Gib {Name} oder {{key}} ein", 1, 0),
        ({"syntax": "i18next"}, "Hello {{name}}", "Hallo {{name}", 1, 1),
        ({"syntax": "vue-i18n"}, "Dear friends", "Liebe Freund@s", 0, 1),
        ({"syntax": "vue-i18n"}, "Write to us {'@'} home", "Schreib uns {'@'} home", 0, 0),
        ({"syntax": "icu"}, "The {name}", "Das ist's: '{name}", 0, 1),
    ],
)
def test_a_catalog_declares_its_syntax_and_arguments(
    glossline, project, settings, source, target, undeclared, declared
):
    write(project, source, de=target)
    assert glossline("check", "en.json").code == undeclared
    project.write("glossline.yaml", {"catalogs": [{"path": "en.json", **settings}]})
    assert glossline("check").code == declared


def test_a_declared_argument_is_not_even_doubted(glossline, project):
    write(project, "Edit", de="{{item}} ändern")
    project.write("glossline.yaml", {"catalogs": [{"path": "en.json", "arguments": ["item"]}]})
    assert glossline("check", "--strict").code == 0


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ("Edit", {"de": "{{item}} ändern", "de-CH": "{{item}} ändern"}),
        ("Edit %s", {"de": "%s in %d ändern", "fr": "Modifier %s dans %d"}),
        ("Edit {0}", {"de": "{0} in {1} ändern", "fr": "Modifier {0} dans {1}"}),
        ("Edit {{item}}", {"de": "{{title}} ändern", "fr": "Modifier {{title}}"}),
    ],
    ids=["a regional copy", "printf", "a number", "a renamed placeholder"],
)
def test_agreement_that_shows_nothing(project, source, texts):
    write(project, source, **texts)
    assert tiers(project) == dict.fromkeys(texts, "finding")


def yaml_of(tree):
    return "".join(
        f"  {parent}:\n" + "".join(f"    {key}: {json.dumps(text)}\n" for key, text in some.items())
        for parent, some in tree.items()
    )


def test_gettext_s_languages_are_no_witnesses(project):
    for language in ("de", "fr"):
        header = f'msgid ""\nmsgstr "Language: {language}\\n"\n\n'
        project.write(f"{language}.po", header + 'msgid "Edit"\nmsgstr "{item} ok"\n')
    assert tiers(project) == {"de": "finding", "fr": "finding"}


def test_what_msgfmt_refuses_is_a_finding(project):
    entry = '#, python-format\nmsgid "%d hat%s"\nmsgstr "%d Hüte"\n'
    project.write("de.po", 'msgid ""\nmsgstr "Language: de\\n"\n\n' + entry)
    assert tiers(project) == {"de": "finding"}


def test_dropping_a_value_that_shifts_the_others_is_a_finding_however_many_do(project):
    write(project, "%s has %d", **dict.fromkeys(["de", "fr", "it", "es"], "%d"))
    assert set(tiers(project).values()) == {"finding"}


@pytest.mark.parametrize(("count", "tier"), [("%{count}", "doubt"), ("{count}", "finding")])
def test_a_plural_form_may_show_the_count_as_its_format_writes_it(project, count, tier):
    project.write("en.yml", "en:\n" + yaml_of({"hat": {"one": "A hat", "other": "Some hats"}}))
    project.write("de.yml", "de:\n" + yaml_of({"hat": {"one": "Hut", "other": f"{count} Hüte"}}))
    assert tiers(project) == {"de": tier}


@pytest.mark.parametrize(
    ("target", "tier"),
    [("$t(hat_many): {{n}}", "doubt"), ("Czapki: {{n}}", "doubt"), ("$t(hat)", "finding")],
)
def test_a_link_to_another_text_may_change_or_be_written_out(project, target, tier):
    write(project, "Sold $t(hat): {{n}}", pl=target)
    assert tiers(project) == {"pl": tier}


@pytest.mark.parametrize(
    ("ignored", "tier"), [("StringFormatCount", "doubt"), ("Typos", "finding")]
)
def test_androids_mark_for_a_value_left_out_on_purpose(project, ignored, tier):
    string = '<resources xmlns:tools="tools"><string name="a"{}>{}</string></resources>'
    project.write("values/strings.xml", string.format("", "At %1$s and %2$s"))
    project.write("values-de/strings.xml", string.format(f' tools:ignore="{ignored}"', "Um %1$s"))
    assert tiers(project) == {"strings": tier}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.sampled_from(HARMLESS), st.sampled_from(["{seat}", "{{seat}}", "%(seat)s"]))
def test_no_liberty_hides_a_renamed_placeholder(project, case, placeholder):
    _, source, target = case
    write(project, f"{placeholder} {source}", de=f"{placeholder.replace('seat', 'sitz')} {target}")
    assert tiers(project) == {"de": "finding"}
