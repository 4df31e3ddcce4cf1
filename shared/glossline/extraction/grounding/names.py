"""Check a name or a short phrase. A model may tidy one, so a miss is only a doubt."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

import regex
from babel import Locale, UnknownLocaleError

from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.outcomes import Doubted, Outcome, not_stated, shown
from glossline.extraction.grounding.treatments import Role
from glossline.extraction.grounding.words import Words, fold, is_unspaced, tokens_of
from glossline.text.locales import ENGLISH, locale_of
from glossline.text.units import units_named

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_DOT_IN_INITIALS = regex.compile(r"(?<=\b\p{L})\.(?=\p{L}\b)")
_NAME_WITH_SIGNS = regex.compile(r"\b\p{L}(?:\+\+|#)")  # C++ is not C#.
_ENGLISH_ENDING = regex.compile(r"(?:e?[sd]|e|ing|ers?|ly|ies|y|al|n)$")
# Words that a model adds or drops in tidying a name.
_FILLER_WORDS = """the and for with of in on at to by or de la le und mr mrs ms dr inc incorporated
    ltd limited llc llp lp plc corp corporation co company gmbh ag sa sas sarl srl spa bv nv ab oy
    pty pte pvt sdn bhd ооо"""
_FILLERS = frozenset(_FILLER_WORDS.split())
_SHORT_NAMES = {"US": ("USA", "U.S."), "GB": ("UK",), "GBP": ("quid",), "USD": ("bucks",)}
_REGIONS = frozenset({"state", "province", "region"})
# A name is doubted if this share of its words is missing.
_MISSING_SHARE = 0.3
_LONGEST_ACRONYM = 5
_SHORT_WORD = 6
# How many words may stand between two words of one name, and how many places are tried.
_APART, _MOST_PLACES = 8, 100


def check_name(value: str, role: Role, index: TextIndex) -> Outcome:
    words = index.words
    if _has_other_name(value, role, index):
        return None
    if any(not words.has_exact(name) for name in _NAME_WITH_SIGNS.findall(value)):
        return Doubted(not_stated(value))
    if words.has(value):
        return None
    own = list(dict.fromkeys(_words_of(value)))
    own = [word for word in own if word not in _FILLERS and len(word) > 1] or own
    missing = [word for word in own if not _has_word(word, index)]
    if missing and len(missing) >= len(own) * _MISSING_SHARE:
        return None if _is_abbreviated(value, own, index) else Doubted(not_stated(value))
    is_proper = all(word[0].isupper() or fold(word) in _FILLERS for word in _WORD.findall(value))
    if is_proper and index.is_long and not _are_together(own, words):
        return Doubted(f"the text has the words of {shown(value)}, but not together")
    return None


def _words_of(value: str) -> Iterator[str]:
    """Folded words. In scripts with no spaces, each pair of neighbouring characters is one."""
    for word in _WORD.findall(_DOT_IN_INITIALS.sub("", value)):
        tokens = tokens_of(word)
        if len(tokens) > 1 and all(map(is_unspaced, tokens)):
            yield from map(str.__add__, tokens, tokens[1:])
        else:
            yield from tokens


def _has_word(word: str, index: TextIndex) -> bool:
    words = index.words
    forms = words.forms_of(word)
    if index.language.startswith("en") and len(word) <= _SHORT_WORD:
        # English has few endings, so `John` is not `Johnson`, nor `Maria` `Mario`.
        stems = {word, _ENGLISH_ENDING.sub("", word)}
        forms = {form for form in forms if stems & {form, _ENGLISH_ENDING.sub("", form)}}
    if forms or any(True for _ in words.token_ranges(word)):
        return True
    # `Gigabytes` for `GB`.
    units = units_named(word, index.language)
    return bool(units) and not units.isdisjoint(index.quantities.units)


def _is_abbreviated(value: str, own: list[str], index: TextIndex) -> bool:
    """`Hewlett-Packard` where the text has `HP`, and the reverse."""
    words = index.words
    if 1 < len(own) <= _LONGEST_ACRONYM:
        initials = "".join(word[0] for word in own)
        places = islice(words.find(initials), _MOST_PLACES)
        return any(index.text[start:end].isupper() for start, end in places)
    letters = value.replace(".", "")
    return letters.isupper() and 1 < len(letters) <= _LONGEST_ACRONYM and letters in words.acronyms


def _are_together(own: list[str], words: Words) -> bool:
    """Whether most of the words stand near one place of the rarest."""
    forms = [found for word in own if (found := words.forms_of(word))]
    places = (
        [first for form in found for first, _ in islice(words.token_ranges(form), _MOST_PLACES)]
        for found in forms
    )
    reach = _APART + len(own)
    for place in min(places, key=len, default=[]):
        near = set(words.tokens[max(place - reach, 0) : place + reach])
        if sum(not near.isdisjoint(found) for found in forms) * 2 > len(forms):
            return True
    return len(forms) < 2


def _has_other_name(value: str, role: Role, index: TextIndex) -> bool:
    """An alias, or a currency, country, language or state that the text names in another way."""
    aliases = (alias for alias, meaning in role.options.aliases.items() if meaning == value)
    others = (*aliases, *_standard_names(value, index.language))
    if any(map(index.words.has_exact, others)):
        return True
    locale = locale_of(index.languages[-1])
    if value.isupper() and len(value) in (2, 3) and value[:2] == locale.territory:
        return True  # The country or the currency of the record's own locale.
    return role.is_named(_REGIONS) and _has_region(value, index)


def _has_region(value: str, index: TextIndex) -> bool:
    """`TX` where the text has `Texas`, or the reverse. The letters alone decide."""
    first, rest = value[:1], value[1:]
    if len(value) == 2 and value.isupper():
        words = (word for word in index.words.distinct if word[0] == first.lower())
        return any(rest.lower() in word[1:] for word in words)
    codes = {first + letter for letter in rest.upper() if letter.isalpha()}
    places = (place for code in codes for place in islice(index.words.find(code), _MOST_PLACES))
    return any(index.text[start:end] in codes for start, end in places)


def _standard_names(value: str, language: str) -> set[str]:
    names: set[str] = set()
    for code in _codes_by_name().get(value.casefold(), [value]):
        for locale in (ENGLISH, locale_of(language)):
            names |= {locale.territories.get(code, ""), locale.languages.get(code, "")}
            if currency := locale.currencies.get(code):
                noun = currency.split()[-1]
                symbol = locale.currency_symbols.get(code, code)
                names |= {code, noun, f"{noun}s", symbol, symbol[-1] * (not symbol.isalpha())}
        if code in ENGLISH.currencies:
            with suppress(UnknownLocaleError, ValueError):
                names.add(Locale.parse(f"und_{code[:2]}").currency_symbols.get(code, ""))
        names.update(_SHORT_NAMES.get(code, ()))
    return names - {""}


@lru_cache(maxsize=1)
def _codes_by_name() -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for names in (ENGLISH.territories, ENGLISH.languages, ENGLISH.currencies):
        for code, name in names.items():
            codes.setdefault(name.casefold(), []).append(code)
    return codes
