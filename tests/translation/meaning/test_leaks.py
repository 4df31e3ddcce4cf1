from glossline.translation import meaning


def test_a_translation_that_repeats_its_context_is_doubted():
    note = "Button in the toolbar"
    assert meaning.check("Print", f"Drucken ({note})", "en", "de", context=note).doubts
    assert not meaning.check("Print", "Drucken", "en", "de", context=note).doubts
