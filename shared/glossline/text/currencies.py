"""The currency that stands beside a number, as a sign, a code or a name in any CLDR language."""

from functools import lru_cache

import regex

from glossline.text.locales import ENGLISH, locale_of, plain

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP BRL"
_SIGNS = {
    "$": _DOLLARS, "€": "EUR", "£": "GBP EGP", "¥": "JPY CNY", "₹": "INR", "₽": "RUB", "₴": "UAH",
    "₩": "KRW", "₺": "TRY", "₪": "ILS", "₫": "VND", "฿": "THB", "₸": "KZT", "₱": "PHP", "₦": "NGN",
    "＄": _DOLLARS, "￥": "JPY CNY", "￡": "GBP", "元": f"CNY {_DOLLARS}", "円": "JPY", "zł": "PLN",
    "kč": "CZK", "kr": "SEK NOK DKK ISK CZK", "руб": "RUB BYN", "грн": "UAH", "rmb": "CNY",
    "сум": "UZS", "сўм": "UZS", "so'm": "UZS",
}  # fmt: skip
_OTHERS = "CHF HUF RON BGN AED SAR IDR MYR ZAR PKR"
_CODES = frozenset(" ".join((*_SIGNS.values(), _OTHERS)).split())
_ALSO_WORDS = frozenset({"TRY", "PHP", "COP"})
# Names are inflected, so they are known by their first letters.
_STEM = 4
_BEFORE = regex.compile(r"(?<=(\p{Sc}|\b[a-z]{3}) ?)")
_AFTER = regex.compile(r" ?(?:d[e'i] ?)?(\p{Sc}|[\p{L}\p{M}']{1,20})(?:[- ]([\p{L}\p{M}]{1,20}))?")
_UNSPACED = regex.compile(r"[\p{Han}\p{Katakana}\p{Hangul}\p{Thai}]")


def currencies_beside(text: str, start: int, end: int, language: str) -> frozenset[str]:
    """The ISO codes that the number at `text[start:end]` may be in. Pass `plain(text)`."""
    names = _names(language)
    before, after = _BEFORE.match(text, start), _AFTER.match(text, end)
    if before and (before[1] in _SIGNS or before[1].upper() in _CODES - _ALSO_WORDS):
        return names[before[1]]
    if not after:
        return frozenset()
    word = after[1]
    if _UNSPACED.match(word):
        # With no spaces, the name is the longest known beginning of what follows.
        beginnings = (word[:length] for length in range(min(len(word), 8), 0, -1))
        return next((names[name] for name in beginnings if name in names), frozenset())
    first, second = (names.get((part or "")[:_STEM], frozenset()) for part in after.groups())
    # "Canadian dollars" is narrower than either word.
    return (first & second) or first


def signs_of(code: str) -> list[str]:
    """The signs and short words that can stand for a currency."""
    return [sign for sign, codes in _SIGNS.items() if code in codes.split()]


@lru_cache(maxsize=256)
def _names(language: str) -> dict[str, frozenset[str]]:
    """The codes for each sign, code and word of a name: `doll` gives every kind of dollar."""
    codes_by_name = {sign: set(codes.split()) for sign, codes in _SIGNS.items()}
    for code in _CODES:
        codes_by_name[code.lower()] = {code}
        for locale in (ENGLISH, locale_of(language)):
            for word in regex.findall(r"[\p{L}\p{M}]+", plain(locale.currencies.get(code, ""))):
                if _UNSPACED.match(word):
                    # Any ending may stand for the whole name: `ドル` for `米ドル`.
                    forms = [word[cut:] for cut in range(max(len(word) - 1, 1))]
                else:
                    forms = [word[:_STEM]] if len(word) > 2 else []
                for form in forms:
                    codes_by_name.setdefault(form, set()).add(code)
    return {name: frozenset(codes) for name, codes in codes_by_name.items()}
