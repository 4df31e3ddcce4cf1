"""Check that a code is whole, and not a piece of a longer one."""

import re

from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused
from glossline.extraction.grounding.words import WordSpan
from glossline.extraction.schema.values import shown

# Five or more capitals and digits in groups, of which at least two characters are digits.
_CODE = re.compile(r"(?=.{5})(?=(?:[^0-9]*[0-9]){2})\+?[A-Z0-9]+(?:[-/_. ][A-Z0-9]+)*")
_JOINER = re.compile(r"[-/_. ]")
_GROUP_WITH_A_DIGIT = re.compile(r"[A-Z]*[0-9][A-Z0-9]*(?![a-z]|[.,:][0-9])")
_CAPITAL_OR_DIGIT = re.compile(r"[A-Z0-9](?![a-z]{2})")
_LONGEST_CODE = 60
# `007` and `09` may be padded numbers. With more digits than this, a leading zero is a code's.
_MOST_PADDED_DIGITS = 3


def check_whole(value: str, index: TextIndex) -> Outcome:
    """Object to a code if every place that has it goes on, as the rest of an IBAN does."""
    if len(value) > _LONGEST_CODE or not _CODE.fullmatch(value):
        return None
    problem = f"{shown(value)} is only a part of a longer code in the text"
    outcome: Outcome = None
    for place in index.words.find(value):
        if _is_cut_inside_a_group(place, index.text):
            outcome = outcome or Refused(problem, "give the whole code")
        elif _has_more_groups(place, index.text):
            outcome = Doubted(problem)
        else:
            return None
    return outcome


def lost_zeros(digits: str, places: list[tuple[int, int]], index: TextIndex) -> str | None:
    """How the text writes a number if it always has zeros in front: `01040` for `1040`."""
    written = [index.text[start:end] for start, end in places]
    padded = re.compile(f"0+{re.escape(digits)}")
    if written and all(map(padded.fullmatch, written)) and len(written[0]) > _MOST_PADDED_DIGITS:
        return written[0]
    return None


def _is_cut_inside_a_group(place: WordSpan, text: str) -> bool:
    """`AB1234` in `AB1234CD`. A bare number may touch its label or its unit, as in `500KG`."""
    written = text[place.start : place.end]
    if not any(map(str.isalpha, written)):
        return False
    goes_back = place.start > 0 and text[place.start - 1].isdigit()
    return goes_back or bool(_CAPITAL_OR_DIGIT.match(text, place.end))


def _has_more_groups(place: WordSpan, text: str) -> bool:
    """Whether the mark between the code's own groups also joins a further group to it."""
    written = text[place.start : place.end]
    joiners, groups = set(_JOINER.findall(written)), _JOINER.split(written)
    if not joiners and not written.isdigit():
        joiners = {"-", "_"}
    before, after = text[max(place.start - 2, 0) : place.start], text[place.end : place.end + 1]
    if " " in joiners:
        # A space also parts two values, so it joins only groups of one length.
        size = len(groups[0])
        previous = text[max(place.start - size - 2, 0) : place.start].split()[-1:]
        has_one_before = before[1:] == " " and len(previous) == 1 and len(previous[0]) == size
        before = before if has_one_before else ""
        after = after if len(groups[-1]) == len(groups[-2]) else ""
    goes_on = after in joiners and _GROUP_WITH_A_DIGIT.match(text, place.end + 1)
    return bool(goes_on) or (before[1:] in joiners and before[:1].isdigit())
