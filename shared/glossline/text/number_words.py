"""Words for numbers and for their scales."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from babel import Locale

from glossline.text.locales import plain

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

# From zero upwards; a slash separates forms of one number.
_COUNTING = {
    "en": "zero one/single two three four five six seven eight nine ten eleven twelve/dozen "
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
    "ar": "صفر واحد/واحدة اثنان/اثنين/سنتين/سنتان ثلاث/ثلاثة أربع/أربعة خمس/خمسة ست/ستة سبع/سبعة "
    "ثماني/ثمانية تسع/تسعة عشر/عشرة",
    "cs": "nula jeden/jedna/jedno dva/dvě/dvou tři/tří čtyři/čtyř pět/pěti šest sedm osm devět "
    "deset",
    "da": "nul en/et to tre fire fem seks syv otte ni ti elleve tolv",
    "de": "null ein/eins/eine/einem/einen/einer zwei drei vier fünf sechs sieben acht neun zehn "
    "elf zwölf",
    "es": "cero un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "fi": "nolla yksi/yhden kaksi/kahden kolme/kolmen neljä/neljän viisi/viiden kuusi seitsemän "
    "kahdeksan yhdeksän kymmenen",
    "fr": "zéro un/une deux trois quatre cinq six sept huit neuf dix onze douze",
    "hi": "शून्य एक दो तीन चार पाँच/पांच छह सात आठ नौ दस",
    "id": "nol satu dua tiga empat lima enam tujuh delapan sembilan sepuluh",
    "it": "zero un/uno/una due tre quattro cinque sei sette otto nove dieci undici dodici",
    "nl": "nul een/één twee drie vier vijf zes zeven acht negen tien elf twaalf",
    "pl": "zero jeden/jedna/jedno/jednego dwa/dwie/dwóch trzy/trzech cztery/czterech pięć/pięciu "
    "sześć/sześciu siedem/siedmiu osiem/ośmiu dziewięć/dziewięciu dziesięć/dziesięciu",
    "pt": "zero um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze",
    "ru": "ноль один/одна/одно/одного два/две/двух три/трёх/трех четыре/четырёх/четырех пять/пяти "
    "шесть/шести семь/семи восемь/восьми девять/девяти десять/десяти",
    "sv": "noll en/ett två tre fyra fem sex sju åtta nio tio elva tolv",
    "tr": "sıfır bir iki üç dört beş altı yedi sekiz dokuz on",
    "uk": "нуль один/одна/одного два/дві/двох три/трьох чотири/чотирьох п'ять/п'яти шість сім "
    "вісім дев'ять десять",
    "uz": "nol/нол bir/бир ikki/икки uch/уч to'rt/тўрт besh/беш olti/олти yetti/етти sakkiz/саккиз "
    "to'qqiz/тўққиз o'n/ўн",
    "vi": "không một hai ba bốn năm sáu bảy tám chín mười",
}
_ENGLISH_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

# What writers use whatever their language, or CLDR leaves out. CLDR supplies the rest.
_SCALES = {
    2: "hundred",
    3: "k к thousand thousands tausend tsd teur tys тыс тысяч т.р тис ming минг mil mila mille "
    "t€ tchf tkr rb",
    5: "l lakh lakhs lac lacs lpa लाख",
    6: "m mm mn mln mio mill million millions millionen millones млн mkr jt tr "
    "मिलियन milhoes milioni",
    7: "cr crore crores करोड़",
    9: "b bn mld mrd mlrd billion billions млрд बिलियन bilhoes",
}

CJK_DIGITS = {
    character: value
    for value, characters in enumerate("〇零 一 二两兩 三 四 五 六 七 八 九".split())  # noqa: SIM905
    for character in characters
}
CJK_SCALES = {
    character: 10**power
    for power, characters in {
        1: "十십", 2: "百백", 3: "千천", 4: "万萬만", 8: "億亿억", 12: "兆조"
    }.items()
    for character in characters
}  # fmt: skip


@lru_cache(maxsize=256)
def counting_words(language: str) -> dict[str, int]:
    """Small numbers in the language and in English. Elsewhere `once` and `due` are no numbers."""
    words = {
        word: value
        for code in ("en", language)
        for value, forms in enumerate(_COUNTING.get(code, "").split())
        for word in forms.split("/")
    }
    units = list(enumerate(_COUNTING["en"].replace("/single", "").split()))[1:10]
    for tens, word in enumerate(_ENGLISH_TENS.split(), start=2):
        words[word] = tens * 10
        words |= {f"{word}{gap}{unit}": tens * 10 + n for n, unit in units for gap in "- "}
    return words


@lru_cache(maxsize=256)
def scale_words(locale: Locale) -> dict[str, int]:
    """What each word after a number multiplies it by: `k`, `тыс`, `Mio`, `juta`."""
    words = {word: 10**power for power, forms in _SCALES.items() for word in forms.split()}
    for length in ("short", "long"):
        for patterns in locale.compact_decimal_formats.get(length, {}).values():
            for magnitude, pattern in patterns.items():
                written = pattern.pattern.split(";")[0]
                word = " ".join(written.replace("'", "").strip("0").split()).rstrip(".")
                if word and written.startswith("0") and word[0] not in CJK_SCALES:
                    words[plain(word)] = int(magnitude) // 10 ** (written.count("0") - 1)
    return words


@lru_cache(maxsize=16_384)
def spellings(number: int, language: str, *, ordinal: bool = False) -> frozenset[str]:
    """Each way that CLDR writes a whole number in words: 2 in Russian is два, две, двух..."""
    from unicode_rbnf.engine import FormatPurpose, RbnfError

    listed = [] if ordinal else _COUNTING.get(language, "").split()
    words = listed[number].split("/") if 0 <= number < len(listed) else []
    if engine := _spelling_rules(language):
        purpose = FormatPurpose.ORDINAL if ordinal else FormatPurpose.CARDINAL
        with suppress(ValueError, RbnfError):  # It has no rules for ordinals, or for this number.
            words += engine.format_number(number, purpose).text_by_ruleset.values()
    return frozenset(plain(word).replace("\u200b", "") for word in words)


@lru_cache(maxsize=256)
def _spelling_rules(language: str) -> "RbnfEngine | None":
    from unicode_rbnf import RbnfEngine  # The save function must not pay for this import.

    language = "no" if language == "nb" else language
    is_known = language in RbnfEngine.get_supported_languages()
    return RbnfEngine.for_language(language) if is_known else None
