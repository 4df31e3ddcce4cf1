"""Locale files as teams keep them."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline.translation.gate import tidy
from glossline.translation.segments import split
from tests.support.catalogs import dead


def asked(planned):
    return [entry.text for entry in planned.requests]


def test_a_changed_note_redoes_the_models_text_alone(project):
    def source(note):
        return {"a": "Go", "@a": {"description": note}, "b": "Run", "@b": {"description": note}}

    project.write("app_en.arb", source("A verb"))
    project.write("app_de.arb", {"b": "Lauf"})
    project.fill("app_en.arb", "de")
    assert asked(project.plan("app_en.arb", "de")) == []
    project.write("app_en.arb", source("The board game"))
    assert asked(project.plan("app_en.arb", "de")) == ["Go"]


steps = st.lists(st.sampled_from(["Open", "Plug", "Wait", "Turn", "Rest"]), min_size=1, unique=True)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps, steps)
def test_each_translation_in_a_list_follows_its_text(project, before, after):
    Path("glossline.lock").unlink(missing_ok=True)
    project.write("en.json", {"steps": before})
    project.write("de.json", {"steps": [f"my {step}" for step in before]})
    project.fill("en.json", "de")
    project.write("en.json", {"steps": after})
    project.fill("en.json", "de")
    german = project.json("de.json")["steps"]
    for step, text in zip(after, german, strict=False):
        assert (text == f"my {step}") == (step in before)
    assert len(set(german)) == len(german) >= len(after)
    assert asked(project.plan("en.json", "de")) == []


def test_a_move_survives_a_run_whose_answer_failed(project):
    project.write("en.json", {"steps": ["Open", "Plug"]})
    project.write("de.json", {"steps": ["Öffnen", "Stecken"]})
    project.fill("en.json", "de")
    project.write("en.json", {"steps": ["Check", "Open", "Plug"]})
    project.plan("en.json", "de").apply({})
    project.fill("en.json", "de")
    assert project.json("de.json") == {"steps": ["de:Check", "Öffnen", "Stecken"]}


def test_a_persons_text_follows_a_renamed_key_and_the_dead_key_is_listed(project):
    project.write("en.json", {"nav": {"cart": "Basket"}})
    project.write("de.json", {"nav": {"cart": "Korb"}})
    project.fill("en.json", "de")
    project.write("en.json", {"nav": {"basket": "Basket"}})
    planned = project.plan("en.json", "de")
    assert (planned.requests, dead(planned)) == ([], {Path("de.json"): ["nav.cart"]})
    planned.apply({})
    assert project.json("de.json")["nav"]["basket"] == "Korb"
    assert project.json("glossline.lock")["de.json"]["nav/basket"].startswith("person")


@pytest.mark.parametrize(
    "source",
    [
        {"beds_one": "Single", "beds_two": "Twin", "beds_other": "Something else"},
        {"by_and_other": "By {{a}} and {{count}} other", "by_and_others": "By {{count}} others"},
        {"rank": {"one": "Gold", "two": "Silver", "other": "None"}},
    ],
)
@pytest.mark.parametrize("language", ["ru", "ja"])
def test_keys_that_only_look_like_plurals_are_kept_as_they_are(project, source, language):
    project.write("en.json", source)
    project.fill("en.json", language)
    assert project.text(f"{language}.json").replace(f"{language}:", "") == project.text("en.json")


def test_a_joiner_keeps_its_spaces_and_local_formats_are_asked_for():
    assert tidy(", and ", " und ") == " und "
    for text in ("%m/%d/%Y", "{{month}}/{{day}}/{{year}}", "${{amount}}"):
        assert split(text, "text").segments == (text,)


def test_what_a_program_reads_is_copied_and_the_locale_is_set(project):
    copied = {"a": "/pricing", "b": "hero.png", "c": "#ffaa00"}
    project.write("m.en.json", {"locale": "en-US", "translations": {**copied, "d": "/month"}})
    project.fill("m.en.json", "de")
    expected = {"locale": "de", "translations": {**copied, "d": "de:/month"}}
    assert project.json("m.de.json") == expected
    assert project.fill("m.en.json", "de") == []


def test_a_browser_extensions_description_is_context(project):
    entry = {"message": "Hi $U$", "description": "Greets", "placeholders": {"u": {"content": "$1"}}}
    project.write("_locales/en/messages.json", {"hi": entry})
    [only] = project.plan("_locales/en/messages.json", "pt-BR").requests
    assert "Greets" in only.context
    project.fill("_locales/en/messages.json", "pt-BR")
    assert project.json("_locales/pt_BR/messages.json") == {
        "hi": {**entry, "message": "pt-BR:Hi $U$"}
    }


@pytest.mark.parametrize("before", [None, {"ru": {}}, {"ru": {"z": "Я"}}, {"en": {"z": "Я"}}])
def test_the_root_and_nested_plurals_become_the_targets(project, before):
    files = {"one": "%{count} file", "other": "%{count} files"}
    project.write("en.json", {"en": {"files": files, "z": "I"}})
    if before:
        project.write("ru.json", before)
    project.fill("en.json", "ru")
    [(root, texts)] = project.json("ru.json").items()
    assert (root, list(texts["files"])) == ("ru", ["one", "few", "many", "other"])


def test_keys_that_are_the_source_are_filled(project):
    project.write("lang/en.json", {"Log in": "", "Your basket": "Your basket"})
    project.fill("lang/en.json", "de")
    assert project.json("lang/de.json") == {"Log in": "de:Log in", "Your basket": "de:Your basket"}


def test_a_translation_whose_keys_are_the_source_needs_no_neighbour(project):
    project.write("lang/de.json", {"Log in": "", "Your basket": "Dein Korb"})
    project.fill("lang/de.json", "de", "fr", source_language="en")
    assert project.json("lang/de.json") == {"Log in": "de:Log in", "Your basket": "Dein Korb"}
    assert project.json("lang/fr.json")["Your basket"] == "fr:Your basket"


def test_a_name_with_no_text_is_no_source(project):
    project.write("en.json", {"nav.home": "", "nav_shop": ""})
    assert asked(project.plan("en.json", "de")) == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_key_that_is_flat_in_one_file_and_nested_in_the_other_is_one_key(project, order):
    shapes = [lambda text: {"nav.home": text}, lambda text: {"nav": {"home": text}}]
    ours, theirs = shapes[::order]
    project.write("en.json", {**ours("Home"), "z": "Z"})
    project.write("de.json", theirs("Start"))
    assert dead(project.plan("en.json", "de")) == {}
    project.fill("en.json", "de")
    assert project.json("de.json") == {**theirs("Start"), "z": "de:Z"}


def test_a_language_finds_its_regions_file_or_names_the_choice(project):
    for name in ("en", "de-DE", "pt-PT", "pt-BR"):
        project.write(f"{name}.json", {"a": "A"} if name == "en" else {})
    assert [written.path.name for written in project.fill("en.json", "de")] == ["de-DE.json"]
    with pytest.raises(Invalid, match="pt-BR and pt-PT"):
        project.plan("en.json", "pt")


@pytest.mark.parametrize(("text", "language"), [("Otvori", "sr-Latn"), ("Отвори {n}", "sr")])
def test_a_file_is_filled_in_its_own_script(project, text, language):
    project.write("en.json", {"a": "Open", "b": "Close"})
    project.write("sr.json", {"a": text})
    project.fill("en.json", "sr")
    assert project.json("sr.json")["b"] == f"{language}:Close"
