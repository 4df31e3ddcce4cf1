"""Check the words of a name or a phrase. A model may tidy one, so a miss is only a doubt."""

from collections.abc import Iterator
from itertools import islice

import regex

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.indexes.words import WordSpan, fold, is_unspaced, tokens_of
from glossline.extraction.grounding.outcomes import Doubted, Outcome, not_stated
from glossline.extraction.grounding.roles import Role
from glossline.extraction.grounding.values.other_names import has_other_name
from glossline.extraction.schema.values import shown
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
_ENDING = regex.compile(rf"{_VOWELS}.{{0,3}}|.{{1,3}}{_VOWELS}")
# How far apart two words of one name may stand, and how many places of each are tried.
_REACH, _MOST_PLACES = 3, 100


def check_name(value: str, role: Role, index: TextIndex, *, is_sentence: bool = False) -> Outcome:
    words = index.words
    if any(map(words.has_exact, role.aliases_of(value))) or has_other_name(value, index):
        return None
    if not all(map(words.has_exact, _EXACT.findall(value))):
        return Doubted(not_stated(value))
    if words.has(value):
        return None
    parts = _BETWEEN_NAMES.split(value)
    names = [_significant_words(part) for part in parts if not has_other_name(part.strip(), index)]
    if not names:
        return None
    own = [word for name in names for word in name] or list(_words_of(value))
    missing = {word for word in own if not _has_word(word, index)}
    cased = [word for word in _WORD.findall(value) if fold(word) not in _FILLERS]
    is_proper = not is_sentence and not any(word.islower() for word in cased)
    share = 0 if is_proper else _SENTENCE_SHARE if is_sentence else _PHRASE_SHARE
    if missing and len(missing) >= len(set(own)) * share:
        return Doubted(not_stated(value))
    # A long text holds most common words somewhere.
    is_a_name = is_proper and not any(map(str.isdigit, value))
    if (index.is_long and not is_sentence) or is_a_name:
        unmatched = missing.union(*(_apart(name, index) for name in names))
        if unmatched and len(unmatched) >= len(set(own)) * share:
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
    """The tokens near a place, on each side as far as the next number."""
    tokens, near = index.words.tokens, set()
    for side in (
        tokens[max(first - _REACH, 0) : first][::-1],
        tokens[last + 1 : last + 1 + _REACH],
    ):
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
        found = [
            next((at for at in nearest_first if words.tokens[at] in one), -1) for one in wanted
        ]
        if -1 not in found:
            places.append(words.span(min(found), max(found)))
    return [place for place in places if "\n" not in index.text[place.start : place.end]]


def _words_of(value: str) -> Iterator[str]:
    """Folded words. In scripts with no spaces, each pair of neighbouring characters is one."""
    for word in _WORD.findall(_UNSPACED_FILLERS.sub(" ", _DOT_IN_INITIALS.sub("", value))):
        tokens = tokens_of(word)
        if len(tokens) > 1 and all(map(is_unspaced, tokens)):
            yield from map(str.__add__, tokens, tokens[1:])
        else:
            yield from tokens


def _significant_words(value: str) -> list[str]:
    words = dict.fromkeys(_words_of(value))
    return [word for word in words if len(word) > 1 and word not in _FILLERS]


def _forms(word: str, index: TextIndex) -> set[str]:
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
    """Names in the text whose ending has replaced the word's last letter or syllable.

    `Pile` is a form of `Piła`, and `Turussa` of `Turku`.
    """
    stem = word[: max(len(word) - 2, _SHORTEST_STEM)]
    if len(stem) < _SHORTEST_STEM or _TWO_VOWELS.fullmatch(word, len(stem)):
        return set()
    return {
        name
        for name in index.words.names_by_start.get(stem[:_SHORTEST_STEM], ())
        if name.startswith(stem) and _ENDING.fullmatch(name, len(stem))
    }


def _has_word(word: str, index: TextIndex) -> bool:
    if _forms(word, index) or index.words.has(word):
        return True
    units = units_named(word, index.language)  # `Gigabytes` for `GB`.
    return bool(units) and not units.isdisjoint(index.quantities.units)


def _neighbours(word: str, name: list[str]) -> list[str]:
    place = name.index(word)
    return name[max(place - 2, 0) : place] + name[place + 1 : place + 3]


def _near(wanted: list[str], index: TextIndex) -> set[str]:
    """The tokens that stand near any of the words."""
    words = index.words
    return {
        token
        for word in wanted
        for form in _forms(word, index) or {word}
        for first, last in islice(words.token_ranges(form), _MOST_PLACES)
        for token in words.tokens[max(first - _REACH, 0) : last + _REACH + 1]
    }


def _apart(name: list[str], index: TextIndex) -> Iterator[str]:
    """The words that the text has, but never near their neighbours in the name."""
    forms = {word: found for word in name if (found := _forms(word, index))}
    near = {word: _near([word], index) for word in forms}
    for word in forms if len(forms) > 1 else ():
        others = _neighbours(word, list(forms))
        close = [one for one in others if forms[word] & near[one] or forms[one] & near[word]]
        if all(_are_of_two_names(forms[word], forms[other], index) for other in close):
            yield word


def _are_of_two_names(forms: set[str], others: set[str], index: TextIndex) -> bool:
    """Whether each word has a full name of its own: Anna and Stone in `Anna Berg, Clara Stone`."""
    names = index.words.names_with
    own = {name for form in forms for name in names.get(form, ())}
    theirs = {name for form in others for name in names.get(form, ())}
    are_full = all(len(name) > 1 for name in own | theirs)
    return bool(own and theirs) and are_full and own.isdisjoint(theirs)
