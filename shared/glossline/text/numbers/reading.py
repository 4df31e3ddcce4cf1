"""Find the numbers of a text, and read their separators, scales, signs and ranges."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import combinations, pairwise

import regex
from babel import Locale
from babel.numbers import get_decimal_symbol

from glossline.text.locales import ENGLISH, any_of, locale_of, plain
from glossline.text.number_words import CJK_DIGITS, CJK_SCALES, scale_words
from glossline.text.numbers.figure import CENTS, CURRENCY, Figure
from glossline.text.numbers.in_parts import figures_in_parts
from glossline.text.numbers.in_words import read_spelled
from glossline.text.rewriting import Rewritten

# Spaces group only the start of a run: `45,000 250` is two numbers, and so is `25 100%`.
_DIGITS = (
    r"(?:[0-9]{1,3}(?: (?![1-9][0-9]{2} ?%)[0-9]{3}(?![0-9])){1,12}|[0-9]{1,40})"
    r"(?:[.,'][0-9]{1,40}){0,12}"
)
_CJK_DIGIT, _CJK_SCALE = f"[{''.join(CJK_DIGITS)}]", f"[{''.join(CJK_SCALES)}]"
_CJK = (
    rf"(?:(?:(?:{_DIGITS} ?|{_CJK_DIGIT}{{1,2}}|(?=[十百千])){_CJK_SCALE}{{1,3}})"
    rf"(?:(?<=[만억조]) (?=[0-9])|(?<=[천백]) (?=[0-9]{{1,3}}[백십만억]))?){{1,8}}"
    rf"(?:[0-9]{{1,4}}(?![0-9])|{_CJK_DIGIT}{{1,2}})?"
    rf"|{_CJK_DIGIT}{{1,4}}"
)
_CJK_TOKEN = regex.compile(rf"{_DIGITS}|{_CJK_DIGIT}+|{_CJK_SCALE}")
_HAN_NUMBER = regex.compile(rf"(?:{_CJK_DIGIT}|十){{1,4}}")
_GROUPED = regex.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[.,' ])(?:[0-9]{2,3}(?P=mark))*[0-9]{3})"
    r"(?:(?!(?P=mark))[.,](?P<fraction>[0-9]+))?"
)
_DECIMAL = regex.compile(r"[0-9]*(?:[.,][0-9]+)?(?:e[-+]?[0-9]+)?")
# One currency serves both ends of a range.
_MONEY_BEFORE = regex.compile(rf"(?<={CURRENCY} ?(?:[0-9][0-9.,]{{0,20}} ?[-–—] ?)?)")
_MONEY_AFTER = regex.compile(rf"(?: ?[-–—] ?[0-9][0-9.,]{{0,20}})? ?{CURRENCY}")
_SUM = regex.compile(
    rf"\p{{Sc}}|(?<!\p{{L}}){CURRENCY}(?:os?)?(?!\p{{L}})|[0-9]{{2}} ?k\b|[0-9],[0-9]{{3}}\b"
)
_MINUS = regex.compile(r"(?<=(?<![\w%])[-–](?:\p{Sc} ?|(?:rm|usd|eur|gbp|chf) ?)?|\bminus |[△▲])")
# A dash that opens a line may be a bullet, and one after a number may make a range.
_MAYBE_DASH = regex.compile(
    r"(?<=(?:(?:^|\n) {0,8}|[-+/]|(?P<low>[0-9.,]{0,20}[0-9])[^\s0-9]{0,3} )[-–](?:\p{Sc} ?)?)"
)
_WITH_CENTS = regex.compile(r"[0-9.,' ]+[.,][0-9]{2}")
_TRAILING_MINUS = regex.compile(r"(?<=[.,][0-9]{2})-(?! ?\p{Sc}?[0-9]|[-\p{L}])")
# Accounts put a loss in brackets. Prose does so with any number, so only a table's cell is sure.
_IN_BRACKETS = regex.compile(r"(?<=\(\p{Sc}?)[^()\n]{1,40}\)")
_LOSS = regex.compile(
    r"(?<=\(\p{Sc}?)[0-9]+[.,][0-9.,]{1,30}\) *(?:$|[\n|\t(]|\p{Sc}|[0-9]|(?:usd|eur|gbp|chf)\b)"
)
_BRACKET_BEFORE_SCALE = r"(?<=\(\p{Sc}?[0-9.,]{1,20})\)(?= ?[mb]illion)"  # $(4.2) million
_RANGE = regex.compile(
    rf" ?{CURRENCY}? ?(?:(?P<dash>[-‐‑–—~〜～至到]{{1,2}})|/|\p{{L}}{{1,5}}) ?{CURRENCY}? ?"
)
# Short scales that, unlike `m` or `l`, are not also a unit.
_NO_UNITS = frozenset({"k", "к", "bn", "cr", "jt", "tr", "rb", "t€"})
_PERCENT = regex.compile(r" ?(?:%|٪|per ?cent)")


@dataclass(frozen=True, slots=True)
class _Neighbours:
    """What stands around a run of digits."""

    locale: Locale
    currency_before: bool = False
    currency_after: bool = False
    is_scaled: bool = False

    @property
    def is_money(self) -> bool:
        return self.currency_before or self.currency_after

    @property
    def is_local_price(self) -> bool:
        """Whether the currency stands on the side where the locale puts it."""
        leads = self.locale.currency_formats["standard"].pattern.startswith("¤")
        return self.currency_before if leads else self.currency_after


def read_numbers(text: str, language: str) -> list[Figure]:
    """Every number in `text`, in order."""
    text, locale = plain(text), locale_of(language)
    figures = [one for match in _pattern(locale).finditer(text) for one in _read(match, locale)]
    ends = {figure.end for figure in figures}  # The `million` of `5 million` is no second number.
    figures += [_signed(text, one) for one in read_spelled(text, language) if one.end not in ends]
    figures.sort(key=lambda figure: figure.start)
    figures[1:] = [_with_previous(text, first, second) for first, second in pairwise(figures)]
    figures[:-1] = [_with_next(text, first, second) for first, second in pairwise(figures)]
    figures += figures_in_parts(text, figures, locale)
    return sorted(figures, key=lambda figure: figure.start)


def with_digits(text: str, language: str, *, ordinals: bool = False) -> Rewritten:
    """The text with its spelled numbers in digits, for the readers of dates and times."""
    lowered = plain(text)
    numbers = {}
    for number in read_spelled(lowered, language, ordinals=ordinals):
        # English says `the fifth` for a day of the month, but never `the five`.
        is_ordinal = lowered.endswith(("first", "second", "third", "th"), number.start, number.end)
        numbers[number.start] = (number.end, f"{number.values[0]}{'th' if is_ordinal else ''}")
    for match in _HAN_NUMBER.finditer(lowered):
        numbers[match.start()] = (match.end(), str(_cjk(match).values[0]))
    return Rewritten(text, ((start, end, digits) for start, (end, digits) in numbers.items()))


def has_sum(text: str) -> bool:
    """Whether a text shows a currency or counts in thousands, as a name or a code does not."""
    return bool(_SUM.search(plain(text)))


@lru_cache(maxsize=256)
def _pattern(locale: Locale) -> regex.Pattern[str]:
    """A pattern for a number in digits or CJK numerals, with any scale after it, as in `5k`."""
    scales = any_of(scale_words(locale))
    return regex.compile(
        rf"(?P<cjk>{_CJK})"
        rf"|(?P<digits>(?:{_DIGITS}|(?<![\w.])\.[0-9]{{1,40}})(?:e[-+]?[0-9]{{1,2}}\b)?)"
        # A scale is a whole word: `5 km` is not 5,000, nor `40 m²` forty million.
        rf"(?:(?:{_BRACKET_BEFORE_SCALE}| ?\p{{Sc}}| usd| eur)? ?(?P<scale>{scales})"
        rf"(?:(?={CURRENCY}|[\p{{Han}}\p{{Thai}}]|(?P<period>p\.?a|pc?m)\b)"
        rf"|(?![\p{{L}}\p{{M}}\p{{N}}])))?"
    )


def _read(match: regex.Match[str], locale: Locale) -> Iterator[Figure]:
    """The figure that a match of `_pattern` gives, or its pieces if it is not one number."""
    text, (start, end) = match.string, match.span()
    if match["cjk"]:
        yield _cjk(match)
        return
    before, after = _MONEY_BEFORE.match(text, start), _MONEY_AFTER.match(text, end)
    around = _Neighbours(locale, bool(before), bool(after), bool(match["scale"]))
    values = _readings(match["digits"], around)
    if not values:
        yield from _pieces(match)
        return
    scale, unlikely, digits_end = 1, [], 0
    if suffix := match["scale"]:
        scale = scale_words(locale)[suffix]
        scaled = [value * scale for value in values]
        # A short suffix may be a unit or a word: 5m, 300 K, £80 B&B. Two clues make it a scale.
        is_joined = match.start("scale") == match.end("digits") and not match["period"]  # 60kPa
        signs_of_a_scale = [around.is_money, suffix in ("k", "к"), is_joined]
        if len(suffix) > 2 or signs_of_a_scale.count(True) >= 2:
            values = scaled
        else:
            unlikely = list(values if around.is_money or suffix in _NO_UNITS else scaled)
            values += scaled
            digits_end = match.end("digits")
    yield _signed(text, Figure(start, end, tuple(values), scale, tuple(unlikely), digits_end))


def _signed(text: str, figure: Figure) -> Figure:
    """The figure, with what a percent sign, a word for cents or a minus adds to its meaning."""
    start, end, values = figure.start, figure.end, figure.values
    if _PERCENT.match(text, end) or CENTS.match(text, end):
        values += tuple(value / 100 for value in values)
    has_minus = _MINUS.match(text, start) or _TRAILING_MINUS.match(text, end)
    if not (has_minus or _IN_BRACKETS.match(text, start, end + 1)):
        return figure if values is figure.values else replace(figure, values=values)
    # Both signs are kept as readings. Where the minus is sure, the positive ones are unlikely.
    is_negative = _is_a_sign(text, start, end) if has_minus else _LOSS.match(text, start)
    unlikely = values if is_negative else figure.unlikely
    unlikely += tuple(-value for value in figure.unlikely)
    negated = (value.copy_negate() for value in values)
    unlikely = tuple(value for value in unlikely if value != 0)  # Zero has no sign to drop.
    return replace(figure, values=(*values, *negated), unlikely=unlikely)


def _is_a_sign(text: str, start: int, end: int) -> bool:
    """Whether the dash before a number is surely a minus. `12.00 -3.50` cannot be a range."""
    dash = _MAYBE_DASH.match(text, start)
    if not dash:
        return True
    if not _WITH_CENTS.fullmatch(text, start, end):
        return False
    # A range rises, so after a number that is at least as large the dash is a minus.
    low, high = (regex.sub("[^0-9]", "", one) for one in (dash["low"] or "", text[start:end]))
    return not low or int(low) >= int(high)


def _readings(digits: str, around: _Neighbours) -> list[Decimal]:
    """The digits as one number, then cut at their spaces: `3 120 000` may be 3 and 120,000."""
    groups = digits.split(" ")
    # A cut is the index of a group at which a number may start.
    cuts = {index for index, group in enumerate(groups) if not group.startswith("0")}
    # The digits beside a currency are no sum by themselves: `120 500 €` does not state 500.
    if around.currency_before:
        cuts.discard(1)
    if around.currency_after and groups[-1].isdigit():
        cuts.discard(len(groups) - 1)
    edges = sorted({0, *cuts, len(groups)})
    parts = (" ".join(groups[first:last]) for first, last in combinations(edges, 2))
    return [value for part in dict.fromkeys((digits, *parts)) for value in _values(part, around)]


def _values(digits: str, around: _Neighbours) -> list[Decimal]:
    """What a run of digits and separators can mean, the likeliest first.

    In English, `1.250` gives 1.25 and then 1250. A run that is not one number gives nothing.
    """
    as_fraction = [Decimal(digits.replace(",", "."))] if _DECIMAL.fullmatch(digits) else []
    grouped = _GROUPED.fullmatch(digits)
    if not grouped:
        return as_fraction
    groups = grouped["whole"].split(grouped["mark"])
    as_thousands = [Decimal(f"{''.join(groups)}.{grouped['fraction'] or 0}")]
    if grouped["mark"] != get_decimal_symbol(around.locale):
        return as_thousands
    # The mark is the language's decimal point, but a text may quote a figure in a foreign style.
    # A fraction is likelier, unless it is money. Before a scale, money has fractions too:
    # `$1.250 million`, though not `$1.000 million`.
    is_scaled_fraction = around.is_scaled and groups[-1] != "000"
    if not around.is_money or is_scaled_fraction:
        return as_fraction + as_thousands
    # Only a rate, such as $3.499 a gallon, has a third decimal, and then it is not a zero.
    may_be_rate = around.is_local_price and not digits.endswith("0")
    return as_thousands + as_fraction if may_be_rate else as_thousands


def _pieces(match: regex.Match[str]) -> Iterator[Figure]:
    """The numbers in a run that is not one number: a date, a version, a list."""
    is_list = "," in match["digits"]  # 1.5,2.5
    for piece in regex.finditer(r"[0-9]+(?:\.[0-9]+)?" if is_list else r"[0-9]+", match["digits"]):
        start = match.start() + piece.start()
        yield Figure(start, start + len(piece[0]), (Decimal(piece[0]),))


def _cjk(match: regex.Match[str]) -> Figure:
    """A number with CJK scales: 30万, 1億2000万, 三十五, 5천만."""
    # `pending` digits wait for their scale, and a `section` for one of 10,000 or more.
    total = section = pending = Decimal(0)
    scale = 1
    for token in _CJK_TOKEN.findall(match[0]):
        if token not in CJK_SCALES:
            digits = "".join(str(CJK_DIGITS.get(character, character)) for character in token)
            pending = next(iter(_values(digits, _Neighbours(ENGLISH))), Decimal(0))
        elif (scale := CJK_SCALES[token]) < 10_000:
            section, pending = section + (pending or 1) * scale, Decimal(0)
        else:
            # In 1万亿 the larger scale multiplies the smaller one.
            is_stacked = total and not (section or pending)
            total = total * scale if is_stacked else total + (section + pending) * scale
            section = pending = Decimal(0)
    values = [total + section + pending]
    if 0 < pending < 10 and scale > 10 and not set("〇零") & set(match[0]):
        values.append(total + section + pending * scale / 10)  # 1万5 is 15,000
    return Figure(*match.span(), tuple(values), scale)


def _with_next(text: str, first: Figure, second: Figure) -> Figure:
    """The first figure, with the readings that the next one adds.

    In `50-60k` the 50 shares the scale. In `2 million 500` the two may be one sum.
    """
    low, high = first.values[0], max(second.values)
    if first.scale > 1:
        is_sum = text[first.end : second.start] in (" ", ". ") and high < first.scale
        return replace(first, values=(*first.values, low + high)) if is_sum else first
    link = _RANGE.fullmatch(text, first.end, second.start)
    if not link:
        return first
    if second.scale == 1:
        return _with_shared_thousands(first, high, has_dash=bool(link["dash"]))
    shared = tuple(value * second.scale for value in first.values if value * second.scale <= high)
    if not shared:
        return first
    unscaled = min(second.values)
    suffix_may_be_a_unit = unscaled < high and high == unscaled * second.scale
    if suffix_may_be_a_unit:
        return replace(first, values=first.values + shared)
    return replace(first, values=shared if link["dash"] else shared + first.values)


def _with_shared_thousands(first: Figure, high: Decimal, *, has_dash: bool) -> Figure:
    """The low end of a range, in thousands if that puts it between half of `high` and `high`."""
    in_thousands = first.values[0] * 1000
    if not in_thousands <= high <= in_thousands * 2:
        return first
    if in_thousands in first.values:  # In `80.000–95.000` the first dot groups too.
        return replace(first, values=(in_thousands,))
    return replace(first, values=(*first.values, in_thousands)) if has_dash else first  # 50–60,000


def _with_previous(text: str, first: Figure, second: Figure) -> Figure:
    """The second figure, which in `$120k-150` may share the scale of the first."""
    link = _RANGE.fullmatch(text, first.end, second.start)
    if not (link and link["dash"]) or second.scale > 1 or _PERCENT.match(text, second.end):
        return second
    low, shared = max(first.values), second.values[0] * first.scale
    if first.scale > 1 and low < shared <= low * 3:
        return replace(second, values=(*second.values, shared))
    return second
