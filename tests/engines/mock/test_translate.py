import pytest
from babel.core import get_global

from glossline.engines.mock import MockEngine
from glossline.translation.units import Rejected, Unit
from tests.support.models.translating import options, settle

TAGS = [
    *["de", "pt", "pt-BR", "cy", "ru", "uz-Cyrl", "el", "ka", "am"],
    *["ar", "he", "ko", "ja", "zh-Hans", "zh-Hant", "th", "hi"],
]
SOURCES = [
    "OK",
    "Hello, {{name}}! 100% sure?\nSee https://example.com/help/orders/returns?from=basket.",
    "{{b}}%sready{{/b}} {{icon/}} %1$d &amp; `code`",
    'Read <a href="https://example.com/terms/of/sale">the terms</a> <img alt="of {shop}">',
    "{n, plural, offset:1 =0 {No seats} one {One seat} other {# seats}}",
    "{g, select, she {{n, plural, one {Her cat} other {Her # cats}}} other {Cats}}",
    "{n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}} floor",
]


def mocked(units, **settings):
    results = settle(units, MockEngine().ask, options(**settings))
    assert [r for r in results.values() if isinstance(r, Rejected) or r.repaired] == []
    return [results[unit].text for unit in units]


@pytest.mark.parametrize("source", SOURCES)
def test_it_passes_the_gate_and_differs_in_every_language(source):
    assert len({source, *mocked([Unit(source, "en", tag) for tag in TAGS])}) == len(TAGS) + 1


def test_it_is_readable_and_plainly_fake():
    assert mocked([Unit("Basket", "en", tag) for tag in ("de", "ru")]) == ["Báskét·dé", "Баскет·ру"]


def test_it_writes_every_script_that_a_locale_uses():
    likely = get_global("likely_subtags")
    used = {code for languages in get_global("territory_languages").values() for code in languages}
    tags = {likely[code].split("_")[1]: code for code in sorted(used - {"und"}) if code in likely}
    assert len(mocked([Unit("Open the basket", "en", tag) for tag in tags.values()])) > 40


@pytest.mark.parametrize(
    ("source", "tag"), [("Pay with Acme Pay", "en"), ("使用Acme Pay付款", "zh")]
)
def test_it_keeps_terms(source, tag):
    (text,) = mocked([Unit(source, tag, "ru")], do_not_translate=["Acme Pay"])
    assert "Acme Pay" in text


def test_it_uses_the_glossary():
    (text,) = mocked([Unit("Open basket", "en", "de")], glossary={"basket": {"de": "Korb"}})
    assert text.endswith(" Korb")


def test_it_translates_alt_text():
    (text,) = mocked([Unit('A <img src="cat.png" alt="cat"> here', "en", "ru")])
    assert '<img src="cat.png" alt="цат">' in text


@pytest.mark.parametrize("limit", range(8, 30, 3))
def test_it_respects_max_length(limit):
    texts = mocked([Unit("Open {n} of your baskets", "en", tag, max_length=limit) for tag in TAGS])
    assert max(map(len, texts)) <= limit
