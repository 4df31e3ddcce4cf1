from pathlib import Path

import pytest

from glossline.errors import Invalid
from glossline_cli.locales.sync.writing import Written

PO = 'msgid "Hi"\nmsgstr ""\n'


@pytest.mark.parametrize(
    ("source", "others", "language", "target"),
    [
        ("locales/en.json", [], "uz-cyrl", "locales/uz-Cyrl.json"),
        ("locales/en.json", ["locales/pt_br.json"], "pt-BR", "locales/pt_br.json"),
        ("locales/en_US.json", [], "pt-BR", "locales/pt_BR.json"),
        ("l/en.json", ["l/zh_cn.json"], "pt-BR", "l/pt_br.json"),
        ("l/en.json", ["l/zh-cn.json", "l/de-at.json", "l/es_MX.json"], "pt_BR", "l/pt-br.json"),
        ("l/en.json", ["l/es-419.json"], "pt_br", "l/pt-BR.json"),
        ("l/en.json", ["l/to_do.json", "l/zh_cn.png"], "pt-BR", "l/pt-BR.json"),
        ("l/en/shop.json", ["l/zh_cn/nav.json"], "pt-BR", "l/pt_br/shop.json"),
        ("l/devise.en.yml", ["l/pt_br.yaml", "l/zh_Hans.yml"], "pt-BR", "l/devise.pt_br.yml"),
        ("l/shop.pot", ["l/zh-CN.po"], "pt_BR", "l/pt-BR.po"),
        ("l/app_en.arb", ["l/app_zh-cn.arb"], "pt-BR", "l/app_pt_BR.arb"),
        ("_locales/en/a.json", ["_locales/zh-cn/a.json"], "pt-BR", "_locales/pt_BR/a.json"),
        ("locales/en/common.json", [], "de", "locales/de/common.json"),
        ("locales/en/it.json", [], "de", "locales/de/it.json"),
        ("locales/en/how_to.json", ["locales/uz/a.json"], "uz-Latn", "locales/uz/how_to.json"),
        ("locales/en/shop/cart.json", [], "de", "locales/de/shop/cart.json"),
        ("i18n/messages.en.json", [], "de", "i18n/messages.de.json"),
        ("l10n/app_en.arb", [], "zh-Hant", "l10n/app_zh_Hant.arb"),
        ("po/en.PO", [], "pt-BR", "po/pt_BR.PO"),
        ("po/messages.pot", [], "pt-BR", "po/pt_BR.po"),
        ("po/messages.pot", ["po/sr@latin.po"], "sr-Latn", "po/sr@latin.po"),
        ("l/shop.pot", ["l/fr/LC_MESSAGES/shop.po"], "de", "l/de/LC_MESSAGES/shop.po"),
        ("l/shop.pot", ["l/shop-fr_FR.po"], "de-DE", "l/shop-de_DE.po"),
        ("l/en/LC_MESSAGES/django.po", [], "de", "l/de/LC_MESSAGES/django.po"),
        ("l/udm/LC_MESSAGES/django.po", [], "udm", "l/udm/LC_MESSAGES/django.po"),
    ],
)
def test_the_target_is_found_from_the_layout(project, source, others, language, target):
    project.write(source, PO if ".po" in source.lower() else {"hi": "Hi"})
    for other in others:
        project.write(other, "")
    assert project.fill(source, language) == [Written(Path(target), 1)]
    assert f"{language}:Hi" in project.text(target)


def test_a_new_rails_file_has_the_root_key_of_its_neighbour(project):
    project.write("devise.en.yml", "en:\n  hi: Hi\n")
    project.write("pt_br.yml", "pt_br:\n  go: Ir\n")
    project.fill("devise.en.yml", "pt-BR")
    assert project.text("devise.pt_br.yml").startswith("pt_br:\n")


def test_a_pattern_places_the_targets(project):
    project.write("strings.json", {"hi": "Hi"})
    project.fill("strings.json", "de", source_language="en", out="out/{lang}/app-{lang}.json")
    assert project.json("out/de/app-de.json") == {"hi": "de:Hi"}
    assert Path("out/glossline.lock").exists()


@pytest.mark.parametrize(
    ("source", "language", "options", "fix"),
    [
        ("how_to.json", "de", {}, "--from"),
        ("li/app/strings.json", "de", {"source_language": "en"}, "--out"),
        ("en.json", "de", {"out": "de.json"}, "{lang}"),
        ("en.json", "EN", {}, "source language"),
        ("en.json", "../de", {}, "not a language tag"),
        ("de.json", "de", {"source_language": "en"}, "is the source"),
        ("en.txt", "de", {}, "not a catalog"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_fix(project, source, language, options, fix):
    project.write(source, {"hi": "Hi"})
    with pytest.raises(Invalid, match=fix):
        project.plan(source, language, **options)


def test_languages_share_an_entry_with_a_short_stable_id(project):
    project.write("en.json", {"k" * 500 + "a": "A", "k" * 500 + "b": "B"})
    project.write("fr.json", {"k" * 500 + "a": "Mien"})
    first, second = project.plan("en.json", "de", "fr").requests
    assert (first.languages, second.languages) == (("de",), ("de", "fr"))
    assert first.id != second.id
    assert len(second.id) <= 200
    assert project.plan(Path("en.json").absolute(), "fr").requests[0].id == second.id


def test_a_second_run_touches_nothing(project):
    project.write("en.json", {"a": "A"})
    project.fill("en.json", "de")
    files = {path: path.stat().st_ino for path in Path().iterdir()}
    assert project.fill("en.json", "de") == []
    assert {path: path.stat().st_ino for path in Path().iterdir()} == files


def test_a_changed_source_redoes_our_text_and_lists_peoples(project):
    project.write("en.json", {"ours": "A", "theirs": "B", "corrected": "C"})
    project.write("de.json", {"theirs": "Meins"})
    project.fill("en.json", "de")
    project.write("de.json", project.json("de.json") | {"corrected": "Besser"})
    project.write("en.json", {"ours": "A2", "theirs": "B2", "corrected": "C2"})
    project.fill("en.json", "de")
    assert project.json("de.json") == {"ours": "de:A2", "theirs": "Meins", "corrected": "Besser"}
    assert len(project.plan("en.json", "de").stale) == 2

    project.write("de.json", project.json("de.json") | {"corrected": "Neu"})
    assert [stale.location for stale in project.plan("en.json", "de").stale] == [
        "de.json:3 (theirs)"
    ]


def test_an_outdated_text_stays_until_its_replacement_arrives(project):
    project.write("en.json", {"a": "A"})
    project.fill("en.json", "de")
    project.write("en.json", {"a": "A2"})
    project.plan("en.json", "de").apply({})
    assert project.json("de.json") == {"a": "de:A"}
    assert [entry.text for entry in project.plan("en.json", "de").requests] == ["A2"]


def test_what_the_mock_wrote_is_asked_for_again_unless_a_person_changed_it(project):
    project.write("en.json", {"a": "A", "b": "B"})
    project.fill("en.json", "de", model="mock")
    project.write("de.json", project.json("de.json") | {"b": "Meins"})
    assert project.plan("en.json", "de").requests == []
    assert project.fill("en.json", "de", redo_mock=True) == [Written(Path("de.json"), 1)]
    assert project.plan("en.json", "de", redo_mock=True).requests == []


def test_a_file_changed_during_the_run_is_left_alone(project):
    project.write("en.json", {"a": "A"})
    planned = project.plan("en.json", "de", "fr")
    project.write("de.json", {"a": "Meins"})
    german, french = planned.apply(project.answers(planned))
    assert (german.filled, french.filled) == (0, 1)
    assert "changed during the run" in german.problems[0]
    assert project.json("de.json") == {"a": "Meins"}


def test_overlapping_runs_keep_each_others_marks(project):
    project.write("en.json", {"a": "A"})
    planned = project.plan("en.json", "de")
    project.fill("en.json", "fr")
    planned.apply(project.answers(planned))
    assert list(project.json("glossline.lock")) == ["de.json", "fr.json"]


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", "[]", '{"de.json": {"a": "model"}}'])
def test_a_damaged_lock_file_is_named(project, text):
    project.write("en.json", {"a": "A"})
    project.write("glossline.lock", text)
    with pytest.raises(Invalid, match=r"glossline\.lock.*damaged"):
        project.plan("en.json", "de")
