from decimal import Decimal

import pytest
from babel.numbers import format_compact_decimal, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from glossline.text.locales import locale_of
from glossline.text.number_words import spellings
from glossline.text.numbers import read_numbers

LANGUAGES = "en en-IN de de-CH fr pl ru uk uz uz-Cyrl es pt it tr ar fa hi bn th ja ko zh id vi sv"


def stated(text, language):
    return {value for figure in read_numbers(text, language) for value in figure.values}


@pytest.mark.parametrize(
    ("text", "language", "accepted", "refused"),
    [
        ("120–150k zł", "pl", [120_000, 150_000], [120, 150, 135_000]),
        ("$120-$150K", "en", [120_000, 150_000], [120, 150]),
        ("$108,885.", "en", [108_885], [108, 885, "108.885", 109_000]),
        ("45.000 €", "de", [45_000], [45, 0]),
        ("45.000 €", "en", [45_000], [45]),
        ("45.000,50 €", "de", ["45000.5"], [45_000, 4_500_050]),
        ("45.000,- EUR", "de", [45_000], [45]),
        ("1.250 kg", "en", ["1.25"], [1, 250]),
        ("0.125", "de", ["0.125"], [125]),
        ("$18.8112 an hour", "en", ["18.8112"], [18, 188_112]),
        ("entre 45 et 55 k€", "fr", [45_000, 55_000], [55]),
        ("45-55K€", "fr", [45_000, 55_000], [45]),
        ("50\u202f000 à 60 000 $", "fr", [50_000, 60_000], [50, 60]),
        ("CHF 120'000 – 135’000", "de-CH", [120_000, 135_000], [120]),
        ("от 100 до 150 тыс. руб.", "ru", [100_000, 150_000], [150]),
        ("5-7 mln so'm", "uz", [5_000_000, 7_000_000], [5, 7]),
        ("1,2 Mio. Euro", "de", [1_200_000], [12_000_000]),
        ("$1.5M", "en", [1_500_000], ["1.5"]),
        ("$800k–1.2M", "en", [800_000, 1_200_000], [800]),
        ("2 млн 500 тыс.", "ru", [2_500_000], []),
        ("₹12,50,000", "en-IN", [1_250_000], [12, 50_000]),
        ("12-18 LPA, 1.5 crore", "en-IN", [1_200_000, 1_800_000, 15_000_000], []),
        ("Rp 8–10 juta", "id", [8_000_000, 10_000_000], []),
        ("15 - 20 triệu", "vi", [15_000_000, 20_000_000], []),
        ("40 bin TL", "tr", [40_000], [40]),
        ("£50-60,000", "en", [50_000, 60_000], []),
        ("Step 1 - $131,178", "en", [1, 131_178], [1000]),
        ("月給30万円", "ja", [300_000], [30]),
        ("年収４００〜６００万円", "ja", [4_000_000, 6_000_000], [400]),
        ("25万5000円、1億2,000万円", "ja", [255_000, 120_000_000], [5000]),
        ("月薪1万5，三十五岁，15-25K", "zh", [15_000, 35, 25_000], []),
        ("연봉 5천만원, 1억 2000만", "ko", [50_000_000, 120_000_000], []),
        ("١٢٬٥٠٠ درهم", "ar", [12_500], [12]),
        ("१२,०००", "hi", [12_000], []),
        ("Five years, twenty-five days, two million", "en", [5, 25, 2_000_000], [20]),
        ("drei Zimmer", "de", [3], []),
        ("once it is due, someone", "en", [], [11, 2, 1]),
        ("5 km, 40 m², 3 months, 7 kg", "en", [5, 40, 3, 7], [5000, 40_000_000, 3_000_000]),
        ("£80 B&B", "en", [80], []),
        ("２５０，０００円", "ja", [250_000], [250]),
        ("100，200", "zh", [100, 200], [100_200]),
        ("80.000–95.000 EUR", "en", [80_000, 95_000], [80, 95]),
        ("a 5 m pole", "en", [5], []),
        ("-5 °C, 10-20, .5", "en", [-5, 10, 20, "0.5"], [-20]),
        ("15%", "en", [15, "0.15"], []),
        ("2½ baths, 1 1/2 cups", "en", ["2.5", "1.5"], []),
        ("in 2024 300 people", "en", [2024, 300], [2_024_300]),
        ("05.06.2027 and 1,2,3", "de", [2027, 3], []),
        ("£45,000 100% remote", "en", [45_000, 100], [45, 0]),
        ("$25 100% remote", "en", [25, 100], [25_100]),
        ("85,000 401(k) match", "en", [85_000, 401], [85, 0]),
        ("$50,000 100,000", "en", [50_000, 100_000], [50, 0, 100]),
        ("€60 000 250 employees", "en", [60_000, 250], [60, 0]),
        ("Level 3 120 000 EUR", "en", [3, 120_000, 3_120_000], [120, 0, 3120]),
        ("Level 3 120,000 EUR", "en", [3, 120_000], [120, 0]),
        ("120 500 €", "fr", [120_500], [120, 500]),
        ("€1 250 000", "en", [1_250_000], [250_000]),
        ("45.500 €, €2.500", "en", [45_500, 2500], ["45.5", "2.5"]),
        ("45.500 to 50.500 €", "en", [45_500, 50_500], ["45.5", "50.5"]),
        ("$108,885–120,555", "de", [108_885, 120_555], ["108.885", "120.555"]),
        ("$3.499 a gallon, $1.250 million", "en", ["3.499", 1_250_000], []),
        ("1,859 € je Liter", "de", ["1.859"], []),
        ("45-55 T€", "de", [45_000, 55_000], []),
        ("45 t", "de", [45], [45_000]),
        ("$120k-150", "en", [120_000, 150_000], [120]),
        ("$120k - 25 days off", "en", [120_000, 25], [25_000]),
        ("$40k plus 100 shares, $50k - 100% remote", "en", [100], [100_000]),
        ("60kpa, 70kPa", "en", [60_000, 70], []),
        ("12€50", "fr", ["12.5"], [1250]),
        ("15tr5", "vi", [15_500_000], []),
        ("one hundred twenty thousand", "en", [120_000], [100, 20_000]),
        ("two hundred thousand, one hundred and five", "en", [200_000, 105], [200]),
        ("between one hundred and five hundred", "en", [100, 500], [105]),
        ("half a million, two and a half thousand", "en", [500_000, 2500], []),
        ("three dozen, one point five million", "en", [36, 1_500_000], []),
        ("dreitausendvierhundert Euro", "de", [3400], [3, 400]),
        ("9 euros and 20 cents", "en", ["9.2"], []),
        ("3천 2백만 원", "ko", [32_000_000], []),
        ("2万亿", "zh", [2 * 10**12], []),
        ("1.5,2.5", "en", ["1.5", "2.5"], []),
        ("12345678901234567890", "en", [12345678901234567890], [12345678901234567891]),
    ],
)
def test_numbers_are_read_as_the_world_writes_them(text, language, accepted, refused):
    numbers = stated(text, language)
    assert numbers >= set(map(Decimal, accepted))
    assert not numbers & set(map(Decimal, refused))


@given(st.decimals(0, 10**10, places=2), st.sampled_from(LANGUAGES.split()), st.booleans())
def test_a_number_in_its_locales_format_is_found(number, language, native_digits):
    system = "default" if native_digits else "latn"
    written = format_decimal(number, locale=locale_of(language), numbering_system=system)
    assert number in stated(f"x: {written}.", language)


@given(
    st.integers(10, 99),
    st.integers(2, 8),
    st.sampled_from(LANGUAGES.split()),
    st.sampled_from(["short", "long"]),
)
def test_a_number_in_its_locales_compact_format_is_found(digits, power, language, length):
    number = digits * 10**power
    written = format_compact_decimal(
        number, format_type=length, locale=locale_of(language), fraction_digits=2
    )
    assert number in stated(written, language) or not written[0].isdigit()


@given(st.integers(0, 999_999), st.sampled_from(["en", "de", "fr", "es", "pt", "ru", "pl", "tr"]))
def test_a_number_that_is_spelled_out_is_found(number, language):
    spelling = min(spellings(number, language), key=lambda words: (len(words), words))
    assert number in stated(f"x: {spelling}.", language)


@given(st.integers(1000, 10**8), st.integers(1, 10**6), st.sampled_from(",.' "), st.booleans())
def test_a_number_and_its_neighbour_are_both_found(number, neighbour, mark, neighbour_first):
    written = [f"{n:,}".replace(",", mark) for n in (number, neighbour)]
    text = " ".join(reversed(written) if neighbour_first else written)
    numbers = stated(text, "en")
    assert {number, neighbour} <= numbers
    assert 0 not in numbers


@given(st.text("0123456789.,' -–k€万十e/½%İ٣") | st.text())
def test_any_text_gives_figures_that_lie_within_it(text):
    for figure in read_numbers(text, "en"):
        assert 0 <= figure.start < figure.end <= len(text)
        assert figure.values
