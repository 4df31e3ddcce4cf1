"""Check a string by what it holds: a date, an address, an amount, a code, a name or prose."""

import re
from decimal import Decimal

from glossline.extraction.grounding import addresses, dates
from glossline.extraction.grounding.conversions import is_converted
from glossline.extraction.grounding.index import TextIndex
from glossline.extraction.grounding.names import check_name
from glossline.extraction.grounding.numbers import check_number, is_chance
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, not_stated, shown
from glossline.extraction.grounding.treatments import Role
from glossline.extraction.grounding.words import fold, tokens_of
from glossline.text.dates import read_dates
from glossline.text.locales import plain
from glossline.text.numbers import Figure, has_sum, read_numbers
from glossline.text.units import unit_after

_AMOUNT = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_ISO_MONTH = re.compile(r"([12][0-9]{3})-(0[1-9]|1[0-2])")
_PHONE = re.compile(r"\+?[0-9(][-0-9()./ ]{6,24}")
# A model may add a country's code to a telephone number, and drop its leading zero.
_MOST_PREFIX_DIGITS, _LEAST_PHONE_DIGITS = 4, 7
_DIGITS = re.compile(r"[0-9]+(?:[.,][0-9]+)*")
_FRACTION = re.compile(r"(?<![0-9.,])[0-9]+[.,]([0-9]{1,2})(?![.,]?[0-9])")
_CODE = re.compile(r"(?<![^\W_])(?=[-/\w]{0,40}[0-9])[^\W_]+(?:[-/_][^\W_]+)*")
_NUMBER_AND_SUFFIX = re.compile(
    r"[0-9]+-?[^\W\d_]+|(?:[0-9]{1,4}[^\W\d_]{0,2}[-/x]){0,2}[0-9]{1,4}[^\W\d_]*"
)
_WORD = re.compile(r"(?<!\w)[^\W\d_]+")
# Fewer digits than this are as likely a size or a version as an identifier.
_IDENTIFIER_DIGITS = 3
# Enough for "up to … EUR gross per year".
_MOST_WORDS_IN_A_SUM = 6
_MOST_WORDS, _LEAST_WORDS_IN_A_SENTENCE, _MOST_CHARACTERS = 20, 8, 200
_MOST_UNSPACED_CHARACTERS = 30
_LEAST_ADDRESS_TOKENS = 5
_TOOL_MARKUP = re.compile(
    r"</?(?:\w+:)?(?:parameter|invoke|function_calls?|tool_call|tool_use|thinking|text-[0-9a-f]{4,})\b"
    r"[^<>]{0,200}>|<\|\w{1,30}\|>"
)
_MARKUP = re.compile(
    r"</[A-Za-z][\w:-]{0,40}>|<[A-Za-z][\w:-]{0,40} [\w-]{1,40}=|<br ?/?>|```"
    r"|\", ?\"\w{1,60}\" ?:|^\*\*.+\*\*$"
)
_WANTS_MARKUP = re.compile(r"html|markdown|xml|json|code|snippet", re.IGNORECASE)


def check_markup(value: str, role: Role, index: TextIndex) -> Outcome:
    """Refuse tags and bits of JSON that leaked from the model's own answer into a value."""
    wants_markup = _WANTS_MARKUP.search(" ".join((*role.words, role.description)))
    leak = _TOOL_MARKUP.search(value) or (None if wants_markup else _MARKUP.search(value))
    if leak and not index.words.has_exact(leak[0]):
        return Refused(f"it holds the markup {shown(leak[0])}", "give the plain value alone")
    return None


def check_string(value: str, role: Role, index: TextIndex) -> Outcome:
    format = role.schema.get("format")
    if format in ("date", "date-time") or dates.ISO_DAY.match(value):
        return dates.check_date(value, index)
    if role.options.grounding == "verbatim":
        aliases = (alias for alias, meaning in role.options.aliases.items() if meaning == value)
        is_found = any(map(index.words.has_exact, (value, *aliases)))
        return None if is_found else Refused(not_stated(value), "use the text's own words, or null")
    if "enum" in role.schema:
        return None
    if format in addresses.FORMATS or addresses.ADDRESS.fullmatch(value):
        return addresses.check_address(value, index)
    if format == "time":
        return dates.check_time(value, index)
    if format == "duration":
        return dates.check_duration(value, index)
    if _AMOUNT.fullmatch(value):
        return _check_amount(value, role, index)
    if role.lists_as_a_choice(value):
        return None
    if role.treatment.kind == "judge" or (_is_prose(value) and not role.is_copied_text):
        return None
    if index.words.has_exact(value) and not has_sum(value):
        return None
    return _check_phrase(value, role, index)


def _is_prose(value: str) -> bool:
    words = value.split()
    is_long = len(words) > _MOST_WORDS or len(value) > _MOST_CHARACTERS
    in_lower_case = sum(word.islower() for word in words)
    is_sentence = len(words) >= _LEAST_WORDS_IN_A_SENTENCE and in_lower_case * 2 > len(words)
    is_unspaced = len(value) > _MOST_UNSPACED_CHARACTERS and "。" in value
    return is_long or is_sentence or is_unspaced


def _check_amount(value: str, role: Role, index: TextIndex) -> Outcome:
    """Digits alone: an amount, or an identifier that the text may write in groups."""
    outcome = check_number(Decimal(value), role, index)
    is_grouped = len(value) >= _LEAST_PHONE_DIGITS or value.startswith("0")
    if outcome is None or (role.unit and index.quantities.written_as(Decimal(value))):
        return outcome
    places = (
        index.words.find(value)
        if is_grouped and "." not in value
        else index.words.find_exact(value)
    )
    is_about_meaning = isinstance(outcome, Doubted) and outcome.code != "ungrounded"
    if not is_about_meaning and (any(True for _ in places) or _is_stated_phone(value, index)):
        return None
    # The last digits of a card, or the maker's part of a bar code.
    is_cut = len(value) > _IDENTIFIER_DIGITS and value.isdigit() and not role.is_money
    if is_cut and isinstance(outcome, Refused) and value in index.words.long_numbers:
        return Doubted(f"{shown(value)} is only a part of a longer number in the text")
    return outcome


def _check_phrase(value: str, role: Role, index: TextIndex) -> Outcome:
    """A short string that is not in the text letter for letter."""
    if dates.ISO_TIME.fullmatch(value):
        return dates.check_time(value, index)
    if month := _ISO_MONTH.fullmatch(value):
        return dates.check_month(int(month[1]), int(month[2]), index)
    if _PHONE.fullmatch(value) and _is_stated_phone(value, index):
        return None
    rest = value
    for address in addresses.ADDRESS.findall(value):
        if outcome := addresses.check_address(address, index):
            return outcome
        rest = rest.replace(address, " ")
    if has_digits := bool(_DIGITS.search(plain(rest))):
        for written in read_dates(rest, *index.languages)[:1]:
            if outcome := dates.check_written_date(rest[written.start : written.end], index):
                return outcome
            rest = f"{rest[: written.start]} {rest[written.end :]}"
    outcome = (_check_figures(rest, index) or _check_codes(rest, index)) if has_digits else None
    if isinstance(outcome, Refused | Doubted):
        return type(outcome)(not_stated(value))
    words = _WORD.findall(rest)
    is_sum = has_digits and has_sum(rest) and len(words) <= _MOST_WORDS_IN_A_SUM
    is_measure = has_digits and len(words) <= 1 and rest.lstrip()[:1].isdigit()
    if (
        is_sum
        or not words
        or (is_measure and unit_after(plain(rest), _digits_end(rest), index.language))
    ):
        return None
    return check_name(rest.strip(), role, index)


def _digits_end(value: str) -> int:
    return max(match.end() for match in _DIGITS.finditer(plain(value)))


def _check_figures(value: str, index: TextIndex) -> Outcome:
    """Each number in the string must be in the text: as digits, as an amount or as a measure."""
    lowered, outcome = plain(value), None
    is_sum = has_sum(value)
    if not is_sum and _differs_in_separators_alone(value, index):
        return None
    figures = read_numbers(value, index.language)
    stated = [one for one in figures if _is_stated_figure(one, lowered, index)]
    for digits in _DIGITS.finditer(lowered):
        if any(one.start < digits.end() and digits.start() < one.end for one in stated):
            continue
        is_amount = is_sum or unit_after(lowered, digits.end(), index.language)
        if not is_amount and index.words.has_exact(digits[0]):
            continue
        if is_sum or sum(map(str.isdigit, digits[0])) >= _IDENTIFIER_DIGITS:
            return Refused("")
        outcome = Doubted("")
    return outcome


def _differs_in_separators_alone(value: str, index: TextIndex) -> bool:
    """`PO-771204` is `PO 771 204`, but `15 litres` is not `1.5 litres`."""
    fractions = _FRACTION.findall(value)
    places = index.words.find(value)
    return any(_FRACTION.findall(index.text[start:end]) == fractions for start, end in places)


def _is_stated_figure(figure: Figure, value: str, index: TextIndex) -> bool:
    numbers = index.quantities
    likely = [one for one in figure.values if one not in figure.unlikely]
    if mention := unit_after(value, figure.digits_end or figure.end, index.language):
        if any(is_converted(one, mention.units, numbers) for one in likely):
            return True
        dimensions = {unit.dimension for unit in mention.units}
        return any(
            not (dimensions & quantity.dimensions or is_chance(one, index))
            for one in likely
            for quantity in numbers.written_as(one)
        )
    # A lone scale may be part of a name that the text spells otherwise: 401k, 401(k).
    written = value[figure.start : figure.end]
    return any(numbers.written_as(one) for one in figure.values) or (
        written[-1].isalpha() and index.words.has(written)
    )


def _check_codes(value: str, index: TextIndex) -> Outcome:
    """A code must stand in the text whole. One put together from the text's pieces is a doubt."""
    for code in _CODE.findall(value):
        if _NUMBER_AND_SUFFIX.fullmatch(code) or code.isdigit() or index.words.has(code):
            continue
        has_pieces = all(index.words.has(piece) for piece in tokens_of(code))
        is_identifier = sum(map(str.isdigit, code)) >= _IDENTIFIER_DIGITS
        return Refused("") if is_identifier and not has_pieces else Doubted("")
    return Doubted("") if _has_a_stray_number(value, index) else None


def _has_a_stray_number(value: str, index: TextIndex) -> bool:
    """Whether a number of an address stands in the text only away from both its neighbours."""
    tokens = tokens_of(value)
    if len(tokens) < _LEAST_ADDRESS_TOKENS or any(word.islower() for word in value.split()):
        return False
    for place, token in enumerate(tokens):
        beside = tokens[max(place - 1, 0) : place] + tokens[place + 1 : place + 2]
        pairs = (pair for other in beside for pair in (f"{other} {token}", f"{token} {other}"))
        if token.isdigit() and not any(map(index.words.has, pairs)):
            return True
    return False


def _is_stated_phone(value: str, index: TextIndex) -> bool:
    digits = "".join(filter(str.isdigit, fold(value)))
    cuts = range(_MOST_PREFIX_DIGITS + 1 if value.startswith(("+", "00", "1")) else 1)
    endings = [digits[cut:] for cut in cuts] + [digits.removeprefix("0")]
    return any(
        len(ending) >= _LEAST_PHONE_DIGITS
        and (index.words.has(ending) or index.words.has(f"0{ending}"))
        for ending in endings
    )
