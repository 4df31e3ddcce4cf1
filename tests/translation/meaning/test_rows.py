import pytest

from glossline.translation import meaning

ROWS = [
    ("Save changes", "Änderungen speichern", "Wijzigingen opslaan"),
    ("Do you really want to leave?", "Möchten Sie wirklich gehen?", "Wilt u echt weggaan?"),
    ("Help", "Hilfe", "Hulp"),
    (
        "Your password has been reset.",
        "Ihr Passwort wurde zurückgesetzt.",
        "Uw wachtwoord is hersteld.",
    ),
    ("Hello, {name}!", "Hallo, {name}!", "Hoi, {name}!"),
    ("Delete account", "Konto löschen", "Account verwijderen"),
    (
        "Files may be up to 10 MB.",
        "Dateien dürfen bis zu 10 MB groß sein.",
        "Bestanden mogen tot 10 MB zijn.",
    ),
    ("Next", "Weiter", "Volgende"),
]
SOURCES, GERMAN, DUTCH = map(list, zip(*ROWS, strict=True))


def doubted(answers, language="de"):
    return meaning.misplaced(SOURCES, {language: answers}, "en")[language]


def test_answers_in_their_places_are_not_doubted():
    assert doubted(GERMAN) == {}
    assert doubted(DUTCH, "nl") == {}


def test_rows_that_slipped_by_one_are_doubted_and_those_before_them_are_not():
    found = doubted([*GERMAN[:2], *GERMAN[3:], GERMAN[2]])
    assert {2, 3, 4, 5, 6} <= found.keys() <= {2, 3, 4, 5, 6, 7}
    assert found[2].code == "misplaced"
    assert "Your password has been reset." in found[2].message


@pytest.mark.parametrize(("first", "second"), [(1, 2), (0, 3), (5, 6)])
def test_two_rows_that_changed_places_are_both_doubted(first, second):
    answers = [*GERMAN]
    answers[first], answers[second] = answers[second], answers[first]
    assert doubted(answers).keys() == {first, second}


def test_one_answer_given_for_two_unlike_texts_is_doubted():
    found = doubted([GERMAN[5], *GERMAN[1:]])
    assert found[0].message == "Another text has the same translation: 'Delete account'."
    assert found[5].message == "Another text has the same translation: 'Save changes'."


LABELS = ["Save changes", "Delete account", "Help"]
COLUMNS = {
    "de": ["Änderungen speichern", "Konto löschen", "Hilfe"],
    "nl": ["Wijzigingen opslaan", "Account verwijderen", "Hulp"],
    "fr": ["Enregistrer les changements", "Supprimer le compte", "Aide"],
    "it": ["Salva le modifiche", "Elimina account", "Aiuto"],
}


def test_a_row_that_moved_is_doubted_in_all_its_languages():
    moved = {tag: [second, first, third] for tag, (first, second, third) in COLUMNS.items()}
    assert not meaning.misplaced(LABELS, {"de": moved["de"]}, "en")["de"]
    assert all(found.keys() == {0, 1} for found in meaning.misplaced(LABELS, moved, "en").values())
    assert not any(meaning.misplaced(LABELS, COLUMNS, "en").values())


def test_synonyms_may_have_one_translation():
    sources, answers = ["Sign in", "Log in", "Login"], ["Anmelden"] * 3
    assert meaning.misplaced(sources, {"de": answers}, "en") == {"de": {}}


def test_a_whole_column_in_another_language_is_doubted():
    found = doubted(DUTCH)
    assert len(found) >= 7
    assert {doubt.code for doubt in found.values()} == {"wrong_language"}


def test_a_call_of_one_text_has_nothing_to_misplace():
    assert meaning.misplaced(["Help"], {"de": ["Konto löschen"]}, "en") == {"de": {}}
