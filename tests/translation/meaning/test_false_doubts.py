"""Right answers that look wrong, each beside a wrong one that must still be doubted."""

import pytest

from tests.support.meaning import said


@pytest.mark.parametrize(
    ("source", "spelled", "lost", "language"),
    [
        ("Watch in 4K", "شاهد بدقة فور كي", "شاهد بدقة عالية", "ar"),
        ("Turn on 5G", "फाइव जी चालू करें", "नेटवर्क चालू करें", "hi"),
    ],
)
def test_a_name_with_a_digit_may_be_written_by_its_sound(source, spelled, lost, language):
    assert said(source, spelled, language) == ""
    assert said(source, lost, language) == "number?"


def test_the_sound_of_one_digit_does_not_stand_for_another():
    assert said("Watch in 5K", "شاهد بدقة فور كي", "ar") == "number?"


def test_the_korean_for_unknown_is_no_refusal():
    assert said("Unknown sender", "알 수 없는 발신자", "ko") == ""
    assert "refusal" in said("Unknown sender", "죄송하지만 번역할 수 없습니다.", "ko")


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("Your search gave 0 results", "Su búsqueda no dio resultados", "es"),
        ("2FA is turned on for you", "A kétlépcsős azonosítás be van kapcsolva", "hu"),
        ("3rd day of the month", "Tretji dan v mesecu", "sl"),
    ],
)
def test_a_small_number_may_become_a_word_that_cannot_be_read(source, target, language):
    assert said(source, target, language) == ""


def test_half_of_a_score_may_not_be_lost():
    assert said("They won 1-0 at home", "Sie gewannen zu Hause 1-", "de") == "number?"


def test_french_shares_version_with_english_but_not_delivery():
    assert said("Version", "Version", "fr") == ""
    assert said("Delivery Address", "Delivery Address", "fr") == "untranslated?"


def test_the_same_word_before_two_placeholders_is_no_repetition():
    source, target = "Due {month} {day}, {year}", "Vence el {day} de {month} de {year}"
    assert "repetition" not in said(source, target, "es")
