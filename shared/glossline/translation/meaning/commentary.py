"""The answer is the translation alone: no label, no preamble, no note, no second choice.

Their shape gives these away in any language: a bracket, a lead-in or a tail that the source lacks.
Right answers can have the same shape, so the part must also make the answer too long, or speak of
translating.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from glossline.contracts.doubts import Doubt
from glossline.translation.meaning import lengths
from glossline.translation.meaning.cues import Cue, cues_in
from glossline.translation.meaning.prose import WORD, Prose, quoted, size_of

_OPENING_BRACKET = re.compile(r"[(\[（［【]")
_BRACKETED = r"([(\[（【][^()\[\]（）【】]{2,400}+[)\]）】])"
_FIRST_BRACKET = re.compile(rf"[\s*_\0]{{0,9}}+{_BRACKETED}")
_LAST_BRACKET = re.compile(rf"{_BRACKETED}[\s.。*_\0]{{0,9}}+\Z")
_COLON = re.compile(r"(?<![0-9]):(?![^\s\0\"„“«*])|：|(?<=[\u3040-\ud7ff]):")
_EXCLAMATION = re.compile(r"¡?[^\W\d][^.,:;!！。\n\0]{1,16}+[!！](?= ?\w)")
_DASH_OR_ARROW = re.compile(r" (?:[-–—]{1,2}|//|#|->|=>|→) |—|※")
_SLASH = re.compile(" / |／")
_SENTENCE_END = re.compile(r"[.!?。！？।؟][\s\"»”“*_]{0,4}\Z")
# What a translator may replace with a colon or a dash.
_BREAK = re.compile(r"""["“”„«»「;—–]| - |^[^,]{0,25}[,!] """)
_SHORTEST_REMARK, _LONGEST_REMARK, _LONGEST_PREAMBLE = 4, 420, 40
# If the answer is this many standard deviations too short without a part, the part belongs in it.
_FAR_TOO_SHORT = -3

_ANY_GAIN, _LITTLE_LOSS, _SOME_GAIN, _CLEAR_GAIN = -math.inf, -1.0, 0.75, 1.5


class _Aside(NamedTuple):
    """A part of the answer that has the shape of a remark."""

    text: str
    needed_gain: float
    """How much better, as a log-likelihood, the answer's length must fit without it."""


def check(source: Prose, target: Prose) -> Iterator[Doubt]:
    """Doubt the first part that reads like the model's own remark, such as "Sure!" or a note."""
    for part in (*_brackets(source, target), *_lead_in(source, target), *_tails(source, target)):
        if _makes_too_long(part, source, target) or _speaks_of_translating(part, source, target):
            message = f"{quoted(part.text)} reads like a remark that the source lacks."
            yield Doubt("commentary", message)
            return


def _brackets(source: Prose, target: Prose) -> Iterator[_Aside]:
    """Bracketed text at either end of the answer, if the source has fewer brackets.

    An answer that starts with the source is spared, as it explains a name: "NASA (Behörde)".
    """
    if not _has_more(_OPENING_BRACKET, source, target) or target.text.startswith(source.text):
        return
    if first := _FIRST_BRACKET.match(target.text):
        yield _Aside(first[1], needed_gain=0)
    end = target.text[-_LONGEST_REMARK:]
    if last := _LAST_BRACKET.search(end):
        stands_apart = _SENTENCE_END.search(end[: last.start()]) or _COLON.search(last[1])
        yield _Aside(last[1], _ANY_GAIN if stands_apart else _SOME_GAIN)


def _lead_in(source: Prose, target: Prose) -> Iterator[_Aside]:
    """An opening "Sure!", or the words before a colon, where the source has nothing like it."""
    exclamation = _EXCLAMATION.match(target.text)
    if exclamation and not re.search("[!！,]", source.text[:40]):
        yield _Aside(exclamation[0], _ANY_GAIN)
    colon = _COLON.search(target.text, 0, _LONGEST_REMARK)
    if not colon or not _has_more(_COLON, source, target):
        return
    lead_in, rest = target.text[: colon.end()], target.text[colon.end() :].lstrip()
    # After a preamble the translation begins afresh. After "she said:" a quotation does.
    initial = rest[:1]
    begins_afresh = initial.isalpha() and (source.text[0].islower() or not initial.islower())
    replaces_a_break = _BREAK.search(source.text, 0, 2 * _LONGEST_PREAMBLE)
    is_preamble = begins_afresh and len(lead_in) < _LONGEST_PREAMBLE and not replaces_a_break
    yield _Aside(lead_in, _LITTLE_LOSS if is_preamble else _CLEAR_GAIN)


def _tails(source: Prose, target: Prose) -> Iterator[_Aside]:
    """What follows a dash, an arrow or a slash that the source lacks."""
    for separator in (_DASH_OR_ARROW, _SLASH):
        *before, tail = separator.split(target.text)
        if not before or separator.search(source.text):
            continue
        # "Développeur / Développeuse" names both genders, and offers no choice.
        if separator is _SLASH and before[0][:4].lower() in tail.lower():
            continue
        stands_apart = _SENTENCE_END.search(before[-1]) and not _BREAK.search(source.text)
        yield _Aside(tail, _ANY_GAIN if stands_apart else _CLEAR_GAIN)


def _has_more(pattern: re.Pattern[str], source: Prose, target: Prose) -> bool:
    return len(pattern.findall(target.text)) > len(pattern.findall(source.text))


def _makes_too_long(part: _Aside, source: Prose, target: Prose) -> bool:
    """Whether the answer's length fits better without the part. A product's name is no remark."""
    words = WORD.findall(part.text)
    new_words = [word for word in words if word.lower() not in source.vocabulary]
    repeats_source = source.text in part.text and any(word.islower() for word in words[1:])
    if size_of("".join(new_words)) < _SHORTEST_REMARK and not repeats_source:
        return False
    usual = lengths.expectation(source.language, target.language)
    excess_without = lengths.deviation(source.size, target.size - size_of(part.text), usual)
    # The gain in log-likelihood, for lengths with a normal distribution.
    gain = (lengths.excess(source, target) ** 2 - excess_without**2) / 2
    return excess_without > _FAR_TOO_SHORT and gain > part.needed_gain


def _speaks_of_translating(part: _Aside, source: Prose, target: Prose) -> bool:
    if Cue.TRANSLATING not in cues_in(part.text[:_LONGEST_REMARK], target.language.code):
        return False
    return Cue.TRANSLATING not in cues_in(source.text, source.language.code)
