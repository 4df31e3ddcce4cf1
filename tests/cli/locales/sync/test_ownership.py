"""Whatever a person wrote, edited or signed off is theirs: a key, a list item or a paragraph."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from glossline.local.database import FILE_NAME
from glossline_cli.locales.sync.lock import Stamp, update_lock
from glossline_cli.locales.sync.planning import Redo
from glossline_cli.locales.sync.writing import FilledText
from tests.cli.locales.sync.test_peoples_texts import Files, android, read_android
from tests.support.catalogs import dead

XLIFF_1 = (
    '<xliff version="1.2"><file><body><trans-unit id="a"><source>Hat</source>{}'
    "<note>Old</note></trans-unit></body></file></xliff>"
)
XLIFF_2 = (
    '<xliff version="2.0"><file id="f"><unit id="a"><notes><note>Old</note></notes>'
    "<segment><source>Hat</source></segment></unit></file></xliff>"
)
XCSTRINGS = json.dumps({"sourceLanguage": "en", "strings": {"Hat": {"comment": "Old"}}})


def swap(project, path, old, new):
    assert old in project.text(path)
    project.write(path, project.text(path).replace(old, new))


def translate(glossline, *more):
    return glossline("translate", *more, "--write-mock")


@pytest.mark.parametrize(
    ("source", "text", "unreviewed", "reviewed"),
    [
        ("m.xlf", XLIFF_1.format(""), "needs-review-translation", "signed-off"),
        ("m.xlf", XLIFF_1.format(""), 'id="a"', 'id="a" approved="yes"'),
        ("m.xlf", XLIFF_2, '"translated"', '"reviewed"'),
        ("m.xcstrings", XCSTRINGS, "needs_review", "translated"),
    ],
)
def test_a_signed_off_text_is_a_persons_from_then_on(
    glossline, project, source, text, unreviewed, reviewed
):
    target = source.replace(".xlf", ".de.xlf")
    project.write(source, text)
    project.fill(source, "de")
    swap(project, target, unreviewed, reviewed)
    swap(project, source, "Old", "New")
    for _ in range(2):
        assert "nothing to fill" in translate(glossline, source, "--redo", "*").err
        assert "de:Hat" in project.text(target)
        project.write(target, project.text(target).replace(reviewed, unreviewed))


@pytest.mark.parametrize(
    ("name", "empty"),
    [("android", '""'), ("properties", "\\ ")]
    + [(name, " ") for name in ("json", "yaml", "arb", "strings", "gettext")],
)
def test_a_text_that_is_empty_on_purpose_is_kept(project, name, empty):
    files = Files(project, name)
    files.write({"a": "Hat", "b": "Coat"}, {"a": empty, "b": ""})
    files.fill()
    assert files.read() == {"a": empty, "b": "de:Coat"}
    assert not any(verdict.findings for _, verdict in project.verdicts())


def test_an_empty_text_that_is_signed_off_is_kept(project):
    project.write("m.xlf", XLIFF_1.format(""))
    project.write("m.de.xlf", XLIFF_1.format('<target state="final"/>'))
    unit = {"de": {"stringUnit": {"state": "translated", "value": ""}}}
    project.write(
        "m.xcstrings", {"sourceLanguage": "en", "strings": {"Hat": {"localizations": unit}}}
    )
    assert project.plan("m.xlf", "de").requests == project.plan("m.xcstrings", "de").requests == []


def test_accept_takes_the_named_stale_texts_in_the_named_languages(glossline, project):
    for language in ("en", "de", "fr"):
        project.write(f"{language}.json", {"a": f"{language} hat", "b": f"{language} coat"})
    project.fill("en.json", "de")
    project.write("en.json", {"a": "A hat", "b": "A coat"})
    accepted = glossline("accept", "a", ".", "--to", "de")
    assert (accepted.code, accepted.out) == (0, "de.json:2 (a): accepted\n")
    stale = [one.location for one in project.plan("en.json", "de", "fr").stale]
    assert stale == ["de.json:3 (b)", "fr.json:2 (a)", "fr.json:3 (b)"]
    assert glossline("accept", "a", "de.json").code == 2


@pytest.mark.parametrize("runs", [[("de", "fr")], [("de",), ("fr",)]])
def test_a_language_that_was_never_run_follows_an_insertion(project, runs):
    project.write("en.json", {"sizes": ["S", "L"]})
    project.write("fr.json", {"sizes": ["petit", "grand"]})
    project.fill("en.json", "de")
    project.write("en.json", {"sizes": ["XS", "S", "L"]})
    for languages in runs:
        project.fill("en.json", *languages)
    assert project.json("fr.json") == {"sizes": ["fr:XS", "petit", "grand"]}


def test_an_array_is_never_longer_than_its_source(glossline, project):
    files = Files(project, "android")
    files.write({"sizes": ["Small", "Large"]}, {"sizes": ["Klein", "Groß"]})
    files.fill()
    files.write({"sizes": ["Tiny", "Small", "Huge"]})
    ran = translate(glossline, ".")
    assert (ran.code, len(files.read()["sizes"]), files.read()["sizes"][1]) == (0, 3, "Klein")
    assert "a person wrote 'Groß'" in ran.err
    assert "Groß" in project.text("glossline.lock")


def test_an_unsettled_list_is_left_alone_until_it_is_accepted(glossline, project):
    project.write("en.json", {"days": ["Mon", "Tue", "Wed"], "ok": "Fine"})
    project.write("de.json", {"days": ["Mo", "Di"]})
    for _ in range(2):
        ran = translate(glossline, "en.json")
        assert (ran.code, "de.json (days): the list is left alone" in ran.err) == (1, True)
    assert project.json("de.json")["days"] == ["Mo", "Di"]
    assert glossline("accept", "days", ".").code == 0
    project.fill("en.json", "de")
    assert project.json("de.json")["days"] == ["Mo", "Di", "de:Wed"]


def test_a_list_that_is_longer_than_its_source_cannot_be_accepted(glossline, project):
    project.write("en.json", {"days": ["Mon", "Tue"]})
    project.write("de.json", {"days": ["So", "Mo", "Di"]})
    refused = glossline("accept", "days", ".")
    assert (refused.code, refused.out) == (2, "")


def test_nothing_shows_which_of_two_equal_items_is_gone(project):
    project.write("en.json", {"words": ["May", "May"]})
    project.write("de.json", {"words": ["Mai", "Darf"]})
    project.fill("en.json", "de")
    project.write("en.json", {"words": ["May"]})
    assert len(project.plan("en.json", "de").problems) == 1


def test_a_leftover_at_the_end_of_a_list_is_doubted_and_then_set_aside(project):
    project.write("en.json", {"sizes": ["Small"]})
    project.write("de.json", {"sizes": ["Klein", "Groß"]})
    old = [Stamp.of("person", "Small", "Klein"), Stamp.of("removed", "Large", "Groß")]
    update_lock(Path("glossline.lock"), {"de.json": {"sizes/0": old[0], "sizes/1": old[1]}})
    assert [doubt.code for _, one in project.verdicts() for doubt in one.doubts] == ["list_length"]
    [written] = project.fill("en.json", "de")
    assert (project.json("de.json"), written.set_aside) == ({"sizes": ["Klein"]}, ("Groß",))


@pytest.mark.parametrize("name", ["json", "yaml"])
def test_a_copy_follows_its_source_unless_a_person_changed_it(project, name):
    def texts(title, price, limit):
        return {"plans": [{"title": title, "price": price}], "limit": limit, "on": price > 5}

    files = Files(project, name)
    files.write(texts("Basic", 5, 1))
    files.fill()
    files.write(texts("Basic", 9, 2), texts("Basis", 5, 7))
    planned = files.fill()
    assert (files.read(), planned.requests) == (texts("Basis", 9, 7), [])


def test_kept_texts_and_references_follow_their_source(project):
    for name in ("Acme", "Apex"):
        project.write("en.yml", f"en:\n  brand: {name} # do not translate\n")
        project.write("values/s.xml", android({"items": ["Hat", f"@string/{name}"]}))
        project.fill("en.yml", "de")
        project.fill("values/s.xml", "de")
    assert project.text("de.yml") == "de:\n  brand: Apex\n"
    assert read_android(project.text("values-de/s.xml")) == {"items": ["de:Hat", "@string/Apex"]}


def test_a_text_from_an_alias_is_a_persons(project):
    german = "de:\n  a: &s Sichern\n  b: *s\n"
    project.write("en.yml", "en:\n  a: Save\n  b: Store {n}\n")
    project.write("de.yml", german)
    planned = project.plan("en.yml", "de")
    assert (dead(planned), planned.requests, planned.stale) == ({}, [], [])
    assert [place for place, one in project.verdicts() if one.findings] == ["de.yml:3 (b)"]


@pytest.mark.parametrize("german", [[["Eins"]], [["Eins"], "", ""]])
def test_a_renamed_key_does_not_move_into_a_list_with_an_item_of_another_shape(project, german):
    files = Files(project, "yaml")
    files.write({"old": "Hat", "l": ["One"]}, {"old": "Hut", "l": [["Eins"]]})
    files.fill()
    files.write({"l": ["One", "Two", "Hat"]}, {"old": "Hut", "l": german})
    planned = files.fill()
    assert planned.stale or planned.problems
    assert yaml.safe_load(project.text("de.yml")) == {"old": "Hut", "l": german}


def test_two_commands_at_once_both_finish(project):
    project.write("en.json", {f"k{number}": f"Hat number {number}" for number in range(60)})
    program = [sys.executable, "-c", "from glossline_cli.main import main; main()"]
    environ = {**os.environ, "GLOSSLINE_ENGINE": "mock"}
    runs = [
        subprocess.Popen(
            [*program, "translate", "en.json", "--write-mock", "--to", to], env=environ
        )
        for to in ("de,it", "fr,it")
    ]
    assert [run.wait() for run in runs] == [0, 0]
    sizes = {name: len(stamps) for name, stamps in project.json("glossline.lock").items()}
    assert sizes == {f"{tag}.json": len(project.json(f"{tag}.json")) for tag in ("de", "fr", "it")}
    assert set(sizes.values()) == {60}


def paragraphs(project, path, text=None):
    if text is None:
        return " ".join(project.text(path).strip().split("\n\n"))
    return project.write(path, "\n\n".join(text.split()) + "\n")


@pytest.mark.parametrize(
    ("edited", "source", "german", "stale"),
    [
        ("de:A b de:C", "A X B C", "de:A de:X b de:C", 0),
        ("de:A b de:C", "C B A2", "de:C b de:A2", 0),
        ("de:A b de:C", "A2 B2 C", "de:A2 b de:C", 1),
        ("de:A b de:C", "A C X", "de:A b de:C de:X", 1),
        ("de:A note de:B de:C", "X A B2 C", "de:X de:A note de:B2 de:C", 0),
        ("de:A de:C", "A B C X", "de:A de:C de:X", 0),
        ("ab de:C", "A B C X", "ab de:C de:X", 0),
    ],
)
def test_paragraphs_have_owners(project, edited, source, german, stale):
    paragraphs(project, "a.md", "A B C")
    project.fill("a.md", "de")
    paragraphs(project, "a.de.md", edited)
    paragraphs(project, "a.md", source)
    for _ in range(2):
        project.fill("a.md", "de")
        assert paragraphs(project, "a.de.md") == german
        assert len(project.plan("a.md", "de").stale) == stale


@pytest.mark.parametrize(("before", "after"), [("a b", "a de:X b"), ("ab", "ab")])
def test_a_persons_page_is_paired_only_if_it_has_the_sources_outline(
    glossline, project, before, after
):
    paragraphs(project, "a.md", "A B")
    paragraphs(project, "a.de.md", before)
    project.fill("a.md", "de")
    paragraphs(project, "a.md", "A X B")
    project.fill("a.md", "de")
    assert paragraphs(project, "a.de.md") == after
    assert glossline("accept", "page", "a.md").code == (0 if before == after else 2)


@pytest.mark.parametrize(("owner", "after"), [("model", "de:A2 b"), ("person", "a b")])
def test_an_earlier_releases_stamp_of_a_whole_page_passes_to_its_paragraphs(project, owner, after):
    paragraphs(project, "a.md", "A B")
    paragraphs(project, "a.de.md", "a b")
    whole = Stamp.of(owner, project.text("a.md"), project.text("a.de.md"))
    update_lock(Path("glossline.lock"), {"a.de.md": {"page": whole}})
    assert project.fill("a.md", "de") == []
    paragraphs(project, "a.md", "A2 B")
    project.fill("a.md", "de")
    assert paragraphs(project, "a.de.md") == after


def test_a_failing_paragraph_stands_in_the_sources_words(project):
    paragraphs(project, "a.md", "A B")
    planned = project.plan("a.md", "de")
    [written] = planned.apply(
        project.answers(planned) | {(planned.requests[1].id, "de"): FilledText("", "m")}
    )
    assert (paragraphs(project, "a.de.md"), len(written.problems)) == ("de:A B", 1)
    again = project.plan("a.md", "de")
    assert (again.requests, len(again.problems)) == ([], 1)
    paragraphs(project, "a.md", "A B2")
    project.fill("a.md", "de")
    assert paragraphs(project, "a.de.md") == "de:A de:B2"


@pytest.mark.parametrize(
    ("old", "old_german", "new", "new_german"),
    [
        ("docs/en/a.md", "docs/de/a.md", "docs/en/guide/b.md", "docs/de/guide/b.md"),
        ("docs/a.md", "docs/de/a.md", "docs/deploy.md", "docs/de/deploy.md"),
        ("docs/a.md", "docs/a.de.md", "docs/guide/b.md", "docs/guide/b.de.md"),
    ],
)
def test_a_translation_follows_its_renamed_page(
    glossline, project, old, old_german, new, new_german
):
    paragraphs(project, old, "One Two")
    paragraphs(project, old_german, "Eins Zwei")
    project.fill(old, "de")
    paragraphs(project, old, "One Two Three")
    project.fill(old, "de")
    os.renames(old, new)
    assert translate(glossline, "docs", "--to", "de").code == 0
    assert paragraphs(project, new_german) == "Eins Zwei de:Three"
    assert {path.as_posix() for path in Path("docs").rglob("*.md")} == {new, new_german}
    paragraphs(project, new, "Something else")
    os.renames(new, old)
    assert f"{new_german}: de: its source is gone" in translate(glossline, "docs", "--to", "de").err


def test_an_edited_paragraph_is_stale_if_another_source_takes_its_place(project):
    paragraphs(project, "a.md", "A B")
    project.fill("a.md", "de")
    paragraphs(project, "a.de.md", "de:A b")
    project.fill("a.md", "de")
    paragraphs(project, "a.de.md", "de:A b2")
    paragraphs(project, "a.md", "A X")
    project.fill("a.md", "de")
    assert [one.location for one in project.plan("a.md", "de").stale] == ["a.de.md:3 (page/2)"]


@pytest.mark.parametrize("name", ["json", "yaml"])
@pytest.mark.parametrize(
    ("source", "german"),
    [
        ({"l": ["One", "Hat"]}, ["Eins", "Hut"]),
        ({"l": ["Hat", "New", "One"]}, ["Hut", "de:New", "Eins"]),
        ({"l": [{"t": "Hat"}, "One"]}, [{"t": "Hut"}, "Eins"]),
    ],
)
def test_a_translation_follows_its_key_into_a_list(project, name, source, german):
    files = Files(project, name)
    files.write({"old": "Hat", "l": ["One"]}, {"old": "Hut", "l": ["Eins"]})
    files.fill()
    files.write(source)
    files.fill()
    assert files.read()["l"] == german


@pytest.mark.parametrize(
    ("redo", "source", "is_asked"),
    [
        (Redo(), "Hat", False),
        (Redo(keys=("a",)), "Hat", True),
        (Redo(model="another"), "Hat", True),
        (Redo(), "A hat", True),
    ],
)
def test_a_text_that_failed_is_reported_and_not_paid_for_again(project, redo, source, is_asked):
    project.write("en.json", {"a": "Hat"})
    failed = project.plan("en.json", "de")
    failed.apply({(failed.requests[0].id, "de"): FilledText("", "m")})
    project.write("en.json", {"a": source})
    again = project.plan("en.json", "de", redo=redo)
    assert (bool(again.requests), bool(again.problems)) == (is_asked, not is_asked)


def test_a_catalogs_records_are_stored_but_not_indexed_for_review(glossline, project):
    project.write("en.json", {"a": "Hat"})
    translate(glossline, "en.json", "--to", "de")
    [state] = Path(".glossline/catalogs").glob(FILE_NAME)
    with closing(sqlite3.connect(state)) as database:
        tables = ("records", "lookup", "changes")
        counts = [database.execute(f"SELECT count(*) FROM {name}").fetchone() for name in tables]
    assert counts == [(1,), (0,), (0,)]


@pytest.mark.parametrize(
    ("old", "new"), [("docs/{}/a.md", "docs/{}/b.md"), ("docs/a.{}.md", "docs/more/b.{}.md")]
)
def test_a_renamed_page_takes_along_the_languages_that_the_run_leaves_out(project, old, new):
    Path(".git").mkdir()
    for language, text in {"en": "A hat", "de": "Ein Hut", "fr": "Un chapeau"}.items():
        project.write(old.format(language), text + "\n")
    project.fill(old.format("en"), "de")
    project.write(new.format("en"), "A hat\n")
    Path(old.format("en")).unlink()
    project.fill(new.format("en"), "de")
    assert project.text(new.format("fr")) == "Un chapeau\n"
    assert not Path(old.format("fr")).exists()
    assert project.fill(new.format("en"), "de", "fr") == []
