import re

import pytest

from glossline.text.currencies import currencies_beside
from glossline.text.locales import plain


def beside(text, language):
    text = plain(text)
    return currencies_beside(text, *re.search("[0-9]+", text).span(), language)


@pytest.mark.parametrize(
    ("text", "language", "code", "other"),
    [
        ("€20", "en", "EUR", "USD"),
        ("CHF 20", "de", "CHF", "EUR"),
        ("20 zł", "pl", "PLN", "EUR"),
        ("20 Canadian dollars", "en", "CAD", "USD"),
        ("20 долларов", "ru", "USD", "RUB"),
        ("20 ドルです", "ja", "USD", "JPY"),
        ("20欧元", "zh", "EUR", "CNY"),
    ],
)
def test_a_currency_is_read_from_its_sign_code_or_name(text, language, code, other):
    assert code in beside(text, language)
    assert other not in beside(text, language)


@pytest.mark.parametrize("text", ["20 chairs", "try 20 times", "room 20"])
def test_other_words_are_no_currency(text):
    assert beside(text, "en") == frozenset()
