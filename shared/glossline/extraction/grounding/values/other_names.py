"""Other names for one thing: a country, a language, a currency or a state, and its code."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.text.currencies import signs_of
from glossline.text.locales import ENGLISH, locale_of

_SHORT_NAMES = {"US": ("USA", "U.S."), "GB": ("UK",), "GBP": ("quid",), "USD": ("bucks",)}
# Babel leaves out CLDR's subdivisions. These are the ones that addresses write as codes.
_STATES = """AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado,
    CT Connecticut, DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois,
    IN Indiana, IA Iowa, KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland,
    MA Massachusetts, MI Michigan, MN Minnesota, MS Mississippi, MO Missouri, MT Montana,
    NE Nebraska, NV Nevada, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, TN Tennessee,
    TX Texas, UT Utah, VT Vermont, VA Virginia, WA Washington, WI Wisconsin, WY Wyoming,
    AB Alberta, MB Manitoba, ON Ontario, QC Quebec, SK Saskatchewan, QLD Queensland,
    TAS Tasmania, VIC Victoria"""
_STATE_NAMES = dict(state.split() for state in _STATES.split(","))
_STATE_CODES = {name.casefold(): code for code, name in _STATE_NAMES.items()}


def has_other_name(value: str, index: TextIndex) -> bool:
    """Whether the text names the same thing in another way."""
    if any(other_name_places(value, index)):
        return True
    # The country or the currency of the record's own locale: DE, DEU or USD, but not USB.
    territory = locale_of(index.languages[-1]).territory
    if value in ENGLISH.currencies:
        return value[:2] == territory
    return value.isupper() and [*get_global("territory_aliases").get(value, [value])] == [territory]


def other_name_places(value: str, index: TextIndex) -> Iterator[tuple[int, int]]:
    if code := _STATE_CODES.get(value.casefold()):
        # As in an address, and not as in `IN NO EVENT`.
        codes = re.finditer(rf"(?:^|[a-z,:] )({code})\b(?! [A-Z]{{2}})", index.text)
        yield from (match.span(1) for match in codes)
    for name in _standard_names(value, index.language):
        yield from index.words.find_exact(name)


def _standard_names(value: str, language: str) -> set[str]:
    names = {_STATE_NAMES.get(value, "")}
    for code in _codes_by_name().get(value.casefold(), [value]):
        for locale in (ENGLISH, locale_of(language)):
            names |= {locale.territories.get(code, ""), locale.languages.get(code, "")}
            if currency := locale.currencies.get(code):
                noun = currency.split()[-1]
                names |= {code, noun, f"{noun}s", locale.currency_symbols.get(code, code)}
        if code in ENGLISH.currencies:
            with suppress(UnknownLocaleError, ValueError):
                names.add(Locale.parse(f"und_{code[:2]}").currency_symbols.get(code, ""))
        names.update(_SHORT_NAMES.get(code, ()), signs_of(code))
    return names - {""}


@lru_cache(maxsize=1)
def _codes_by_name() -> dict[str, list[str]]:
    codes = {"united states of america": ["US"], "usa": ["US"], "uk": ["GB", "uk"]}
    for names in (ENGLISH.territories, ENGLISH.languages, ENGLISH.currencies):
        for code, name in names.items():
            codes.setdefault(name.casefold(), []).append(code)
    return codes
