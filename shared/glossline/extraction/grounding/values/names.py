"""Check the words of a name or a phrase. A model may tidy one, so a miss is only a doubt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, pairwise

import regex
from babel import Locale, UnknownLocaleError
from babel.core import get_global

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.indexes.words import WordSpan, fold, is_unspaced, tokens_of
from glossline.extraction.grounding.outcomes import Doubted, Outcome, not_stated
from glossline.extraction.grounding.roles import Role
from glossline.extraction.schema.values import shown
from glossline.text.currencies import signs_of
from glossline.text.locales import ENGLISH, locale_of
from glossline.text.lookups import set_of
from glossline.text.units import units_named

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_DOT_IN_INITIALS = regex.compile(r"(?<=\b\p{L})\.(?=\p{L}\b)")
# What has no other spelling: C++ is not C#, nor grade A grade A+, nor mg/dL mg and g/dL.
_EXACT = regex.compile(r"\b\p{L}(?:\+\+|#)|^[A-Z][-+]?$|^[mµnk]?g/[dm]?[lL]$")
_ENGLISH_ENDING = regex.compile(r"(?:e?[sd]|e|ing|ers?|ly|ies|y|al|n)$")
# `Leeds, UK` is two names, which the text may give in two places.
_BETWEEN_NAMES = regex.compile(r"[,;:|()\n]| [-–—/&] ")
# Words that a model adds or drops in tidying a name.
_FILLERS = set_of(
    "the an and for with of in on at to by or as is are was be de la le und mr mrs ms dr inc "
    "incorporated ltd limited llc llp lp plc corp corporation co company gmbh ag sa sas sarl srl "
    "spa bv nv ab oy pty pte pvt sdn bhd ооо herr frau madame monsieur senor senora"
)
_UNSPACED_FILLERS = regex.compile("株式会社|有限会社|股份|有限公司|주식회사")
# A phrase is doubted if this share of its words is unmatched. A proper name may have none.
_PHRASE_SHARE, _SENTENCE_SHARE = 0.3, 0.65
_SHORT_WORD = 6
_SHORTEST_STEM = 3
_VOWELS = "[aeiouyаеиоуыэюяіьαεηιουω]"
_TWO_VOWELS = regex.compile(_VOWELS * 2)
# Up to four letters, of which the first or the last is a vowel.
_ENDING = regex.compile(rf"{_VOWELS}.{{0,3}}|.{{1,3}}{_VOWELS}")
# How far apart two words of one name may stand, and how many places of each are tried.
_REACH, _MOST_PLACES = 3, 100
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


def check_name(value: str, role: Role, index: TextIndex, *, is_sentence: bool = False) -> Outcome:
    """Doubt a name, a phrase or a sentence if the text lacks too many of its words."""
    words = index.words
    if any(map(words.has_exact, role.aliases_of(value))) or has_other_name(value, index):
        return None
    if not all(map(words.has_exact, _EXACT.findall(value))):
        return Doubted(not_stated(value))
    if words.has(value):
        return None
    parts = _BETWEEN_NAMES.split(value)
    words_by_part = [
        _significant_words(part) for part in parts if not has_other_name(part.strip(), index)
    ]
    if not words_by_part:  # The text has each part under another name.
        return None
    wanted = {word for name in words_by_part for word in name} or set(_words_of(value))
    missing = {word for word in wanted if not _has_word(word, index)}
    as_written = [word for word in _WORD.findall(value) if fold(word) not in _FILLERS]
    is_proper = not is_sentence and not any(word.islower() for word in as_written)
    share = _SENTENCE_SHARE if is_sentence else _PHRASE_SHARE
    # How many missing words raise a doubt: one for a proper name, otherwise a share of them.
    doubted_from = 1 if is_proper else max(len(wanted) * share, 1)
    if len(missing) >= doubted_from:
        return Doubted(not_stated(value))
    # The words of a name must also stand together. So must those of a phrase in a long text, which
    # holds most common words somewhere.
    is_a_name = is_proper and not any(map(str.isdigit, value))
    if is_a_name or (index.is_long and not is_sentence):
        scattered = {word for name in words_by_part for word in _apart(name, index)}
        if len(missing | scattered) >= doubted_from:
            return Doubted(f"the text has the words of {shown(value)}, but not together")
    return None


def stray_number(value: str, index: TextIndex) -> str | None:
    """A number that the text has only away from its word: the 7 of `Ward 7` in `Ward 4, 7 beds`."""
    tokens = tokens_of(value)
    for place, number in enumerate(tokens):
        beside = tokens[max(place - 1, 0) : place] + tokens[place + 1 : place + 2]
        forms = {form for word in beside if len(word) > 1 for form in _forms(word, index)}
        if not (number.isdigit() and forms and number in index.words.distinct):
            continue
        places = islice(index.words.token_ranges(number), _MOST_PLACES)
        if not any(forms & _up_to_a_number(first, last, index) for first, last in places):
            return number
    return None


def _up_to_a_number(first: int, last: int, index: TextIndex) -> set[str]:
    """The tokens around those from `first` to `last`, stopping on each side at the next number."""
    tokens, near = index.words.tokens, set()
    backwards = tokens[max(first - _REACH, 0) : first][::-1]
    forwards = tokens[last + 1 : last + 1 + _REACH]
    for side in (backwards, forwards):
        for step, token in enumerate(side):
            near.add(token)
            # The numbers of `Windows 10 and 11` share their word.
            if token.isdigit() and not _FILLERS.issuperset(side[:step]):
                break
    return near


def name_places(value: str, index: TextIndex) -> list[WordSpan]:
    """Where a name's words stand together on one line, in any order and with any endings."""
    words = index.words
    wanted = [_forms(word, index) for word in tokens_of(value) if word not in _FILLERS]
    if not (wanted and all(wanted)):
        return []
    places = []
    starts = (first for form in wanted[0] for first, _ in words.token_ranges(form))
    for first in islice(starts, _MOST_PLACES):
        window = range(max(first - len(wanted), 0), min(first + len(wanted) + 1, len(words.tokens)))
        # Of two equally near tokens, the later one is the likelier part of the name.
        nearest_first = sorted(window, key=lambda at: (abs(at - first), -at))
        matches = [[at for at in nearest_first if words.tokens[at] in forms] for forms in wanted]
        if all(matches):
            nearest = [match[0] for match in matches]
            places.append(words.span(min(nearest), max(nearest)))
    return [place for place in places if "\n" not in index.text[place.start : place.end]]


def _words_of(value: str) -> Iterator[str]:
    """Folded words. In scripts with no spaces, each pair of neighbouring characters is one."""
    for word in _WORD.findall(_UNSPACED_FILLERS.sub(" ", _DOT_IN_INITIALS.sub("", value))):
        tokens = tokens_of(word)
        if len(tokens) > 1 and all(map(is_unspaced, tokens)):
            yield from (first + second for first, second in pairwise(tokens))
        else:
            yield from tokens


def _significant_words(value: str) -> list[str]:
    words = dict.fromkeys(_words_of(value))
    return [word for word in words if len(word) > 1 and word not in _FILLERS]


def _forms(word: str, index: TextIndex) -> set[str]:
    """The text's words that are this word, with any ending."""
    if word.isdigit():
        return {word} & index.words.distinct
    forms = index.words.forms_of(word)
    if not (index.language.startswith("en") and word.isascii()):
        return forms or _inflections(word, index)
    if len(word) > _SHORT_WORD:
        return forms
    # English has few endings, so `John` is not `Johnson`, nor `Maria` `Mario`.
    stems = {word, _ENGLISH_ENDING.sub("", word)}
    return {form for form in forms if stems & {form, _ENGLISH_ENDING.sub("", form)}}


def _inflections(word: str, index: TextIndex) -> set[str]:
    """Names in the text that are this word with another ending, as in languages with cases.

    `Pile` is a form of `Piła`, and `Turussa` of `Turku`.
    """
    stem = word[: max(len(word) - 2, _SHORTEST_STEM)]
    ending = word[len(stem) :]
    if len(stem) < _SHORTEST_STEM or _TWO_VOWELS.fullmatch(ending):
        return set()
    return {
        name
        for name in index.words.names_by_start.get(stem[:_SHORTEST_STEM], ())
        if name.startswith(stem) and _ENDING.fullmatch(name[len(stem) :])
    }


def _has_word(word: str, index: TextIndex) -> bool:
    if _forms(word, index) or index.words.has(word):
        return True
    units = units_named(word, index.language)  # `Gigabytes` for `GB`.
    return bool(units) and not units.isdisjoint(index.quantities.units)


def _tokens_near(forms: set[str], index: TextIndex) -> set[str]:
    """The tokens that stand near any of the forms of a word."""
    near = set()
    for form in forms:
        for first, last in islice(index.words.token_ranges(form), _MOST_PLACES):
            near.update(index.words.tokens[max(first - _REACH, 0) : last + _REACH + 1])
    return near


def _apart(name: list[str], index: TextIndex) -> Iterator[str]:
    """The words of a name that the text has, but never near the name's other words."""
    forms = {word: _forms(word, index) for word in name}
    stated = [word for word in name if forms[word]]
    if len(stated) < 2:
        return
    near = {word: _tokens_near(forms[word], index) for word in stated}
    for position, word in enumerate(stated):
        neighbours = stated[max(position - 2, 0) : position] + stated[position + 1 : position + 3]
        close = [one for one in neighbours if forms[word] & near[one] or forms[one] & near[word]]
        # Either no neighbour is close, or each close one belongs to somebody else's name.
        if all(_are_of_two_names(forms[word], forms[other], index) for other in close):
            yield word


def _are_of_two_names(forms: set[str], others: set[str], index: TextIndex) -> bool:
    """Whether two words belong to different full names: Anna, Stone in `Anna Berg, Clara Stone`."""
    names = index.words.names_with
    its_names = {name for form in forms for name in names.get(form, ())}
    their_names = {name for form in others for name in names.get(form, ())}
    are_full = all(len(name) > 1 for name in its_names | their_names)
    return bool(its_names and their_names) and are_full and its_names.isdisjoint(their_names)


def has_other_name(value: str, index: TextIndex) -> bool:
    """Whether the text has a country, language, currency or state under another name or code.

    The codes of the locale's own country and currency pass even if the text has neither.
    """
    if any(other_name_places(value, index)):
        return True
    # The country or the currency of the record's own locale: DE, DEU or USD, but not USB.
    territory = locale_of(index.languages[-1]).territory
    if value in ENGLISH.currencies:
        return value[:2] == territory  # A currency's code starts with its country's.
    countries = get_global("territory_aliases").get(value, [value])
    return value.isupper() and list(countries) == [territory]


def other_name_places(value: str, index: TextIndex) -> Iterator[tuple[int, int]]:
    """Where the text has another name for the value: `TX` for `Texas`, `Germany` for `DE`."""
    if code := _STATE_CODES.get(value.casefold()):
        # As in an address, and not as in `IN NO EVENT`.
        codes = re.finditer(rf"(?:^|[a-z,:] )({code})\b(?! [A-Z]{{2}})", index.text)
        yield from (match.span(1) for match in codes)
    for name in _standard_names(value, index.language):
        yield from index.words.find_exact(name)


def _standard_names(value: str, language: str) -> set[str]:
    """The names and signs of the state, country, language or currency that a value stands for."""
    names = {_STATE_NAMES.get(value)}
    # A value that is no known name may itself be a code, such as `DE`, `de` or `EUR`.
    for code in _codes_by_name().get(value.casefold(), [value]):
        for locale in (ENGLISH, locale_of(language)):
            names |= {locale.territories.get(code), locale.languages.get(code)}
            if currency := locale.currencies.get(code):
                noun = currency.split()[-1]  # The `Dollar` of `US Dollar`.
                names |= {code, noun, f"{noun}s", locale.currency_symbols.get(code)}
        if code in ENGLISH.currencies:
            # Its sign at home, as `zł` is for PLN. `und_PL` is Poland's likeliest locale.
            country = code[:2]
            with suppress(UnknownLocaleError, ValueError):
                names.add(Locale.parse(f"und_{country}").currency_symbols.get(code))
        names.update(_SHORT_NAMES.get(code, ()), signs_of(code))
    return {name for name in names if name}


@lru_cache(maxsize=1)
def _codes_by_name() -> dict[str, list[str]]:
    """The codes for the English name, in lower case, of each country, language and currency."""
    codes = {"united states of america": ["US"], "usa": ["US"], "uk": ["GB", "uk"]}
    for names in (ENGLISH.territories, ENGLISH.languages, ENGLISH.currencies):
        for code, name in names.items():
            codes.setdefault(name.casefold(), []).append(code)
    return codes
