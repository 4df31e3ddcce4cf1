"""Check that a code is whole, and not a piece of a longer one."""

import re

import regex

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.indexes.words import WordSpan
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused
from glossline.extraction.schema.values import shown

# Five or more capitals and digits in groups, of which at least two characters are digits.
_CODE = re.compile(r"(?=.{5})(?=(?:[^0-9]*[0-9]){2})\+?[A-Z0-9]+(?:[-/_. ][A-Z0-9]+)*")
_JOINER = re.compile(r"[-/_. ]")
_GROUP = r"(?P<group>[A-Z]*[0-9][A-Z0-9]*)"
_NEXT_GROUP = regex.compile(rf"(?P<joiner>[-/_. ]){_GROUP}(?!\w|[,:][0-9]|(?<= \w+)\.[0-9])")
# A phone number is whole without its country's code, as in `+1-`.
_PREVIOUS_GROUP = regex.compile(rf"(?<=(?<![\w+]){_GROUP}(?P<joiner>[-/_. ]))")
_CAPITAL_OR_DIGIT = re.compile(r"[A-Z0-9](?![a-z]{2})")
_LONGEST_CODE = 60
# A full-width character counts as its ASCII twin, and keeps its offset: ＷＨ－１０ is WH-10.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans("−‐\u3000", "-- ")
# A group that joins a code is looked for this many characters before and after it.
_REACH = 100
# `007` and `09` may be padded numbers. With more digits than this, a leading zero is a code's.
_MOST_PADDED_DIGITS = 3


def check_whole(value: str, index: TextIndex) -> Outcome:
    """Object to a code that the text has only as a part of longer codes.

    It is refused if it is always cut inside a group: `AB1234` from `AB1234CD`. It is only doubted
    if it somewhere lacks whole groups, which may be another value: `AB-1234` from `AB-1234-56`.
    """
    if len(value) > _LONGEST_CODE or not _CODE.fullmatch(value.translate(_NARROW)):
        return None
    is_cut = lacks_groups = False
    for start, end in index.words.find(value):
        offset = max(start - _REACH, 0)
        around = index.text[offset : end + _REACH].translate(_NARROW)
        place = WordSpan(start - offset, end - offset)
        if _is_cut_inside_a_group(place, around):
            is_cut = True
        elif _has_more_groups(place, around):
            lacks_groups = True
        else:
            return None  # It stands whole here.
    problem = f"{shown(value)} is only a part of a longer code in the text"
    if lacks_groups:
        return Doubted(problem)
    return Refused(problem, "give the whole code") if is_cut else None


def lost_zeros(digits: str, places: list[tuple[int, int]], index: TextIndex) -> str | None:
    """The text's spelling of a number, if it always has leading zeros: `01040` for `1040`."""
    spellings = [index.text[start:end] for start, end in places]
    if not spellings or len(spellings[0]) <= _MOST_PADDED_DIGITS:
        return None
    padded = re.compile(f"0+{re.escape(digits)}")
    return spellings[0] if all(map(padded.fullmatch, spellings)) else None


def _is_cut_inside_a_group(place: WordSpan, text: str) -> bool:
    """`AB1234` in `AB1234CD`. A bare number may touch its label or its unit, as in `500KG`."""
    written = text[place.start : place.end]
    if not any(map(str.isalpha, written)):
        return False
    goes_back = place.start > 0 and text[place.start - 1].isdigit()
    return goes_back or bool(_CAPITAL_OR_DIGIT.match(text, place.end))


def _has_more_groups(place: WordSpan, text: str) -> bool:
    """Whether the code at `place` goes on with another group, as `AB-1234` does in `AB-1234-56`.

    The same sign must join it as joins the code's own groups.
    """
    written = text[place.start : place.end]
    joiners, groups = set(_JOINER.findall(written)), _JOINER.split(written)
    if not joiners and not written.isdigit():
        joiners = {"-", "_"}
    # A space also parts two values. It joins only groups of one length, and a shorter last one.
    previous = _PREVIOUS_GROUP.match(text, place.start)
    if previous and previous["joiner"] in joiners:
        is_as_long = len(previous["group"]) == len(groups[0])
        if previous["joiner"] != " " or is_as_long:
            return True
    following = _NEXT_GROUP.match(text, place.end)
    if not following or following["joiner"] not in joiners:
        return False
    if following["joiner"] != " ":
        return True
    return len(groups[-1]) == len(groups[-2]) and len(following["group"]) <= len(groups[-1])
