"""Words for numbers and for their scales."""

from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from babel import Locale

from glossline.text.locales import plain
from glossline.text.lookups import by_word

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

# Forms that CLDR's rules lack. A slash separates the forms of one number.
_MORE_SPELLINGS = {
    "ar": {
        2: "اثنان/اثنين/سنتين/سنتان", 3: "ثلاث", 4: "أربع", 5: "خمس", 6: "ست", 7: "سبع",
        8: "ثماني", 9: "تسع", 10: "عشر",
    },
    "cs": {2: "dvou", 3: "tří", 4: "čtyř", 5: "pěti"},
    "hi": {5: "पांच"},
    "nl": {1: "één"},
    "ru": {3: "трёх", 4: "четырёх"},
    "uk": {1: "одного", 2: "двох", 3: "трьох", 4: "чотирьох", 5: "п'яти"},
    "en": {1: "single", 12: "dozen"},
    "uz": {
        0: "nol/нол", 1: "bir/бир", 2: "ikki/икки", 3: "uch/уч", 4: "to'rt/тўрт", 5: "besh/беш",
        6: "olti/олти", 7: "yetti/етти", 8: "sakkiz/саккиз", 9: "to'qqiz/тўққиз", 10: "o'n/ўн",
    },
}  # fmt: skip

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

CJK_DIGITS = dict(zip("〇一二三四五六七八九", range(10), strict=True)) | {"零": 0, "两": 2, "兩": 2}
CJK_SCALES = by_word(
    {
        "十 십": 10,
        "百 백": 100,
        "千 천": 1000,
        "万 萬 만": 10**4,
        "億 亿 억": 10**8,
        "兆 조": 10**12,
    }
)


@lru_cache(maxsize=256)
def scale_words(locale: Locale) -> dict[str, int]:
    """What each word after a number multiplies it by: `k`, `тыс`, `Mio`, `juta`."""
    words = {word: 10**power for power, forms in _SCALES.items() for word in forms.split()}
    for length in ("short", "long"):
        for patterns in locale.compact_decimal_formats.get(length, {}).values():
            for magnitude, pattern in patterns.items():
                # A pattern such as `00 Mio'.'` for 10,000,000 makes `mio` worth 1,000,000.
                written = pattern.pattern.split(";")[0]
                word = " ".join(written.replace("'", "").strip("0").split()).rstrip(".")
                if word and written.startswith("0") and word[0] not in CJK_SCALES:
                    words[plain(word)] = int(magnitude) // 10 ** (written.count("0") - 1)
    return words


@lru_cache(maxsize=16_384)
def spellings(number: int, language: str, *, ordinal: bool = False) -> frozenset[str]:
    """Each way that CLDR writes a whole number in words: 2 in Russian is два, две, двух..."""
    from unicode_rbnf.engine import FormatPurpose, RbnfError

    listed = None if ordinal else _MORE_SPELLINGS.get(language, {}).get(number)
    words = listed.split("/") if listed else []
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
