"""In a person's text, what breaks is a finding, and what is only probably wrong is a doubt."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glossline_cli.locales.check.checking import check_jobs
from glossline_cli.locales.discovery.project import Project
from glossline_cli.locales.sync.writing import FilledText

FILES = "{n, plural, =0 {No files} one {# file} other {# files}}"
REPLY = "{who, select, she {Her reply to {name}} other {Their reply to {name}}}"
DISTANCE = "{n, plural, =1 {1 mile} other {{n,number,#.0} miles}}"
HELP = 'Read <a href="https://shop.example/help">the help</a>'
SHOP = '<x id="INTERPOLATION"/>'

HARMLESS = [
    ("de", "Hello :name", "Hallo :Name"),
    ("fi", "Sent to :name", "Lähetetty :namelle"),
    ("de", "{{n, number}} seats", "{{n}} Plätze"),
    ("de", "{n, number} seats", "{n} Plätze"),
    ("de", "%.2f km left", "Noch %.1f km"),
    ("de", "%share% percent off", "%share% % Rabatt"),
    ("de", "<b><i>New</i></b> today<br>only", "Nur heute neu"),
    ("de", HELP, 'Lies <a rel="help" href="https://shop.example/de/hilfe">die Hilfe</a>'),
    ("de", "Type <your name>", "Gib deinen Namen ein"),
    ("de", "Uses italics", "Nutzt \\textit{}"),
    ("de", "See https://shop.example/oils", "Siehe https://shop.example/%C3%B6le"),
    ("de", "Read the help", 'Lies <a href="/hilfe">die Hilfe</a>'),
    ("de", '<a onclick="go(1)">Go</a>', '<a onclick="go(2)">Los</a>'),
    ("cs", "{n, plural, one {Hat} other {Hats}}", "{n, plural, one {Klobouk} other {Klobouky}}"),
    ("de", "{n, plural, one {Hat} other {Hats}}", "Kopfbedeckung"),
    ("de", "<p>Take care</p>", "<h2>Achtung</h2><p>Gib acht</p>"),
    ("ko", "%d hat%s", "모자 %d개"),
    ("ja", "{n} hat{s} sold", "帽子{n}個販売"),
    ("de", "<0>Note:</0> closed", "Hinweis: geschlossen"),
    ("de", "Skip <meta> tags", "Meta-Tags auslassen"),
    ("ru", "WIDTHxDEPTH", "ШИРИНАxГЛУБИНА"),
    (
        "cs",
        "{n, plural, one {# try} other {# tries}}",
        "{n, plural, one {# cvičení} other {# cvičení}}",
    ),
    ("de", "Sent <cite>by {name}</cite>", "Von {name} gesendet"),
    ("de", "Show /shop/hats", "Zeige </shop/hats>"),
    ("de", "'<b>'New'</b>' hats", "'<b>Neue</b>' Hüte"),
    ("de", "Next &rarr;", "Weiter"),
    ("de", f"{SHOP} is open. Visit {SHOP}", f"Besuche {SHOP}, es ist offen"),
    ("de", "{n} hat | {n} hats", "Hüte: {n}"),
    ("de", "a hat | some hats", "ein Hut | {n} Hüte"),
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
    ("de", '<a href="%1$s">Shop</a>', '<a href="%1$s ">Laden</a>'),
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
    ("pl", "{n, plural, one {# file} other {# files}}", "{n, plural, one {# plik} other {# pl}}"),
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


def test_a_name_that_two_languages_add_is_probably_passed(project):
    write(project, "Edit", de="{{item}} ändern", fr="Modifier {{item}}", it="Cambia {{cosa}}")
    assert tiers(project) == {"de": "doubt", "fr": "doubt", "it": "finding"}


def test_one_file_checked_alone_has_the_same_witnesses(project):
    write(project, "Edit", de="{{item}} ändern", fr="Modifier {{item}}")
    catalogs = Project(None, Path())
    jobs = catalogs.jobs(Path("de.json"), None, is_source=False)
    [checked] = check_jobs(catalogs, jobs, None, strict=False)
    assert [doubt.code for doubt in checked.verdict.doubts] == ["placeholder_added"]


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


@pytest.mark.parametrize(("parent", "tier"), [("list", "doubt"), ("mail", "finding")])
def test_where_an_unknown_name_raises_the_source_must_use_it_nearby(project, parent, tier):
    for language, all_, none in [
        ("en", "All", "No %{kind}"),
        ("de", "Alle %{kind}", "Keine %{kind}"),
        ("fr", "Tous les %{kind}", "Aucun %{kind}"),
    ]:
        tree = {"list": {"all": all_}}
        tree.setdefault(parent, {})["none"] = none
        project.write(f"{language}.yml", f"{language}:\n" + yaml_of(tree))
    assert tiers(project) == {"de": tier, "fr": tier}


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


def test_a_value_that_many_languages_do_without_is_a_doubt(project):
    texts = {"de": "Gesendet", "fr": "Envoyé", "it": "Inviato"}
    write(project, "Sent to {name}", **texts)
    assert set(tiers(project).values()) == {"finding"}
    write(project, "Sent to {name}", es="Enviado", nl="Naar {naam} verzonden")
    assert tiers(project) == dict.fromkeys([*texts, "es"], "doubt") | {"nl": "finding"}


def test_dropping_a_value_that_shifts_the_others_is_a_finding_however_many_do(project):
    write(project, "%s has %d", **dict.fromkeys(["de", "fr", "it", "es"], "%d"))
    assert set(tiers(project).values()) == {"finding"}


@pytest.mark.parametrize(("count", "tier"), [("%{count}", "doubt"), ("{count}", "finding")])
def test_a_plural_form_may_show_the_count_as_its_format_writes_it(project, count, tier):
    project.write("en.yml", "en:\n" + yaml_of({"hat": {"one": "A hat", "other": "Some hats"}}))
    project.write("de.yml", "de:\n" + yaml_of({"hat": {"one": "Hut", "other": f"{count} Hüte"}}))
    assert tiers(project) == {"de": tier}


@pytest.mark.parametrize(
    ("source", "others", "target"),
    [
        ("%d week", ["%d weeks"], "Eine Woche"),
        ("About {0}", ["Open Hatbox", "Close Hatbox", "Rate Hatbox"], "Über Hatbox"),
    ],
)
def test_a_value_may_be_written_out_where_the_source_shows_it(project, source, others, target):
    write(project, source, de=target)
    assert tiers(project) == {"de": "finding"}
    project.write("en.json", {"text": source, **{f"k{i}": text for i, text in enumerate(others)}})
    assert tiers(project) == {"de": "doubt"}


def test_a_singular_may_spell_out_one_of_two_numbers(project):
    plural = '<resources><plurals name="left">{}</plurals></resources>'
    items = '<item quantity="one">{}</item><item quantity="other">{}</item>'
    english, german = ("%1$,d day, %2$d h", "%1$,d days, %2$d h"), ("Ein Tag, %2$d h", "%2$d h")
    project.write("values/strings.xml", plural.format(items.format(*english)))
    project.write("values-de/strings.xml", plural.format(items.format(*german)))
    assert [bool(verdict.findings) for _, verdict in project.verdicts()] == [False, True]


@pytest.mark.parametrize(
    ("target", "tier"),
    [
        ("$t(hat_many): {{n}}", "doubt"),
        ("Czapki: {{n}}", "doubt"),
        ("$t(czapka): {{n}}", "finding"),
        ("$t(hat_many)", "finding"),
    ],
)
def test_a_link_to_another_text_may_change_but_must_lead_somewhere(project, target, tier):
    text = 'Sold $t(hat, {"count": {{n}} })'
    project.write("en.json", {"text": text, "hat_one": "hat", "hat_other": "hats"})
    project.write("pl.json", {"text": target})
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
