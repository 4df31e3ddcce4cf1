import pytest

from tests.support.meaning import said


@pytest.mark.parametrize(
    ("context", "target"),
    [
        ("toolbar.print", "toolbar.print Drucken"),
        ("print_button", "Drucken print_button"),
        ("A button in the toolbar", "Drucken, button in the toolbar"),
    ],
)
def test_a_translation_that_repeats_its_context_is_doubted(context, target):
    assert "context_leak?" in said("Print", target, "de", context=context)


@pytest.mark.parametrize(
    ("source", "context", "target"),
    [
        ("Print", "A button in the toolbar", "Drucken"),
        ("Open Google Play Store", "Opens the Google Play Store", "Google Play Store jetzt öffnen"),
        ("Set max_items first", "Help for max_items", "Zuerst max_items festlegen"),
        ("Terms", "In German: Allgemeine Geschäftsbedingungen", "Allgemeine Geschäftsbedingungen"),
    ],
)
def test_words_that_belong_in_the_translation_are_no_leak(source, context, target):
    assert "context_leak" not in said(source, target, "de", context=context)
