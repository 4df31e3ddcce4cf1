"""Check a string by what it holds: a date, an address, an amount, a code, a name or prose."""

import re

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, gravest, not_stated
from glossline.extraction.grounding.roles import Role
from glossline.extraction.grounding.values import addresses, dates, digits, times
from glossline.extraction.grounding.values.characters import has_same_letters
from glossline.extraction.grounding.values.codes import check_whole
from glossline.extraction.grounding.values.names import check_name, stray_number
from glossline.extraction.schema.values import shown
from glossline.text.calendar.dates import read_dates
from glossline.text.numbers import has_sum

_ISO_MONTH = re.compile(r"([12][0-9]{3})-(0[1-9]|1[0-2])")
_WORD = re.compile(r"(?<!\w)[^\W\d_]+")
_NAME_IN_A_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
# Enough for "up to … EUR gross per year".
_MOST_WORDS_IN_A_SUM = 6
_MOST_WORDS, _LEAST_WORDS_IN_A_SENTENCE, _MOST_CHARACTERS = 20, 8, 200
_MOST_UNSPACED_CHARACTERS = 30


def check_string(value: str, role: Role, index: TextIndex) -> Outcome:
    """Check a string against the text, by the rules for its kind: date, address, number, words."""
    format = role.schema.get("format")
    if format in ("date", "date-time") or dates.ISO_MOMENT.fullmatch(value):
        return dates.check_date(value, index)
    if role.options.grounding == "verbatim":
        return _check_verbatim(value, role, index)
    if "enum" in role.schema:
        return None
    if addresses.is_address(value, role):
        return addresses.check_address(value, index)
    if format == "time":
        return times.check_time(value, index)
    if format == "duration" or times.ISO_DURATION.fullmatch(value):
        return times.check_duration(value, index)
    if digits.AMOUNT.fullmatch(value):
        return digits.check_amount(value, role, index)
    if not _ISO_MONTH.fullmatch(value) and (objection := check_whole(value, index)):
        return objection
    if role.lists_as_a_choice(value):
        return None
    return _check_wording(value, role, index)


def _check_verbatim(value: str, role: Role, index: TextIndex) -> Outcome:
    """Refuse a value unless the text has it, or one of its aliases, in the same words."""
    if any(map(index.words.has_exact, role.aliases_of(value))):
        return None
    spellings = (index.text[start:end] for start, end in index.words.find_exact(value))
    if any(has_same_letters(value, written) for written in spellings):
        return check_whole(value, index)
    return Refused(not_stated(value), "use the text's own words, or null")


def _check_wording(value: str, role: Role, index: TextIndex) -> Outcome:
    """A string with no format of its own: prose, a code, a sentence or a phrase."""
    is_written_freely = role.treatment == "judge" or (_is_prose(value) and not role.is_copied_text)
    is_code = digits.is_code(value)
    if is_written_freely and not is_code:
        return _check_prose(value, index)
    if index.words.has_exact(value) and not has_sum(value):
        return None
    if is_code and index.words.has(value):
        return None
    if _is_sentence(value) and not role.is_copied_text:
        return _check_sentence(value, role, index)
    return _check_phrase(value, role, index)


def _is_prose(value: str) -> bool:
    is_long = len(value.split()) > _MOST_WORDS or len(value) > _MOST_CHARACTERS
    return is_long or (len(value) > _MOST_UNSPACED_CHARACTERS and "。" in value)


def _check_prose(value: str, index: TextIndex) -> Outcome:
    """The model chooses its words, but its figures must be the text's."""
    figure = digits.absent_figure(value, index)
    return Doubted(f"it has the figure {figure}, which the text lacks") if figure else None


def _is_sentence(value: str) -> bool:
    words = value.split()
    in_lower_case = sum(word.islower() for word in words)
    return len(words) >= _LEAST_WORDS_IN_A_SENTENCE and in_lower_case * 2 > len(words)


def _check_sentence(value: str, role: Role, index: TextIndex) -> Outcome:
    """A short sentence in a field that asks for no prose. It may reword, but not add facts."""
    names = _NAME_IN_A_SENTENCE.findall(value) if index.language.startswith("en") else []
    problem = not_stated(value)
    has_new_name = any(check_name(name, role, index) is not None for name in names)
    if has_new_name or digits.check_digits(value, index, problem):
        return Doubted(problem)
    return check_name(value, role, index, is_sentence=True)


def _check_phrase(value: str, role: Role, index: TextIndex) -> Outcome:
    """A short string that is not in the text letter for letter. Its parts are checked in turn."""
    if len(value) > _MOST_CHARACTERS:
        return check_name(value, role, index)
    if times.CLOCK.fullmatch(value):
        return times.check_time(value, index)
    if month := _ISO_MONTH.fullmatch(value):
        return dates.check_month(int(month[1]), int(month[2]), index)
    return gravest(
        digits.check_phone(value, index),
        *(addresses.check_address(address, index) for address in addresses.ADDRESS.findall(value)),
        _check_words_and_digits(addresses.ADDRESS.sub(" ", value), value, role, index),
    )


def _check_words_and_digits(rest: str, value: str, role: Role, index: TextIndex) -> Outcome:
    """Check the date, the digits and then the words of `rest`: the value without its addresses."""
    if any(map(str.isdigit, rest)):
        of_date = None
        if written_dates := read_dates(rest, *index.languages):
            start, end = written_dates[0].start, written_dates[0].end
            of_date = dates.check_written_date(rest[start:end], index)
            rest = f"{rest[:start]} {rest[end:]}"
        if outcome := gravest(of_date, digits.check_digits(rest, index, not_stated(value))):
            return outcome
        if has_sum(rest) and len(_WORD.findall(rest)) <= _MOST_WORDS_IN_A_SUM:
            return None  # The few words around a sum are the model's to choose.
        if number := stray_number(rest, index):
            return Doubted(f"the text has {number}, but not as in {shown(value)}")
    return check_name(rest.strip(), role, index) if _WORD.search(rest) else None
