"""Extraction by simple matching, from the schema and the messages alone.

A property's limits reach the model as hints in its description, such as `>=0; max 10 chars`.
"""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import islice, pairwise
from operator import ge, gt, le, lt
from string import ascii_letters
from typing import Any, NamedTuple

import regex

from glossline.extraction.prompts import RECONSIDER, untagged
from glossline.extraction.schema.formats import conforms
from glossline.extraction.schema.parts import REQUIRED_HINT
from glossline.ports.engine import Request
from glossline.text.calendar.dates import read_dates
from glossline.text.locales import plain
from glossline.text.numbers import read_numbers
from glossline.text.units import unit_after, units_named

Schema = Mapping[str, Any]

_LABELLED = re.compile(r"[-#* ]*([^:]{1,40}):[*| ]*(.*)")  # `- **Salary:** 5000`, `Net: | 350`
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*")  # Each word of `salaryMin` or `price_EUR`.
_BOUND = re.compile(r"([<>]=?)(-?[0-9]+(?:\.[0-9]+)?)")  # `>=0`, `<2.5`
# Hints that matching cannot obey, so a property that has one is not looked for.
_OTHER_LIMIT = re.compile(r"regex |multiple of |as text|JSON|(min|max) [0-9]+ |in order: ")
# The `^[A-Z]+$` in `regex ^[A-Z]+$; required`.
_PATTERN = re.compile(r"(?:^|; )regex (.*?)(?:, [\w -]+)*; required")
_LOWER_END, _UPPER_END = {"min", "minimum", "from", "low"}, {"max", "maximum", "to", "high"}
_SIGNS = {"EUR": "€", "GBP": "£", "PLN": "zł", "USD": "$"}
_CATCH_ALLS = {"", "other", "none", "unknown"}
_BOOLEANS = {"yes": True, "true": True, "no": False, "false": False}
_COMPARISONS = {"<": lt, "<=": le, ">": gt, ">=": ge}
_MAX_STRING = 200
_NEAR_CHARACTERS = 120


class _Quoted(NamedTuple):
    value: Any
    quote: str


def answer(request: Request) -> Any:
    """The mock's answer to an extraction or prefilter request, found by matching the text."""
    text = "\n".join(untagged(request.messages[0].text).values())
    if request.purpose == "prefilter":
        return _verdict(request.system, text)
    properties = request.schema.get("properties", {})
    source = _RecordText(text)
    matches = source.find_all(_not_withdrawn(properties, request))
    record = _filled(request.schema, matches, source)
    for name, schema in properties.items():
        inner = schema.get("properties", {})
        # The property for quotes is named `quotes`, or `_quotes` if a field has that name.
        if name.lstrip("_") == "quotes" and inner and inner.keys() <= properties.keys():
            record[name] = {key: matches[key].quote if key in matches else "" for key in inner}
    return record


def _not_withdrawn(properties: Schema, request: Request) -> Schema:
    """The properties still to look for. Asked to repair a value, the mock just leaves it out."""
    repair = request.messages[-1].text if len(request.messages) > 1 else ""
    findings, _, _doubts = repair.partition(RECONSIDER)
    listed = "\n".join(re.findall(r"(?m)^- .*", findings))
    if "the record:" in listed:  # A finding about the whole row withdraws every value.
        return {}
    return {name: schema for name, schema in properties.items() if name not in listed}


def _verdict(system: str, text: str) -> dict[str, Any]:
    """Keep a record unless it says "not a" and the prompt's last two words: "not a job offer"."""
    subject = r"\W+".join(re.findall(r"\w+", system)[-2:])
    denial = re.search(rf"\bnot (?:an? )?{subject}", text, re.IGNORECASE)
    return {"keep": not denial, "reason": f'The text says "{denial[0]}".' if denial else ""}


def _filled(
    schema: Schema, matches: Mapping[str, _Quoted], source: "_RecordText"
) -> dict[str, Any]:
    """An object with the matched properties, and a default for each other that it must have."""
    filled = {}
    for name, child in schema.get("properties", {}).items():
        if name in matches:
            filled[name] = matches[name].value
        elif name in schema.get("required", ()) or _is_required(child):
            filled[name] = _default(child, source)
    return filled


def _is_required(schema: Schema) -> bool:
    return REQUIRED_HINT in schema.get("description", "").split("; ")


def _default(schema: Schema, source: "_RecordText") -> Any:
    """The answer for a property that matching did not find."""
    stand_in = source.stand_in(schema) if _is_required(schema) else None
    return _absent(schema) if stand_in is None else stand_in


def _absent(schema: Schema) -> Any:
    """How the schema says "no value": null, or else an empty object, list or string."""
    options = {option["type"]: option for option in _options(schema)}
    if "null" in options:
        return None
    if "object" in options:
        children = options["object"]["properties"]
        return {name: _absent(children[name]) for name in options["object"]["required"]}
    return [] if "array" in options else ""


def _options(schema: Schema) -> list[Schema]:
    """The schema's alternatives, each with one type."""
    if "anyOf" in schema:
        return list(schema["anyOf"])
    kinds = schema.get("type", "null")
    kinds = [kinds] if isinstance(kinds, str) else kinds
    return [{**schema, "type": kind} for kind in kinds]


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


class _RecordText:
    """A record's text, in which values are found by their labels and neighbouring words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.labels: dict[tuple[str, ...], str] = {}
        self.lines = [line.strip() for line in text.splitlines() if line.strip()]
        for line, following in pairwise([*self.lines, ""]):
            if match := _LABELLED.match(line):
                # A label with nothing after it takes the next line, unless that has a label too.
                value = match[2] or ("" if ":" in following else following)
                self.labels.setdefault(_words(match[1]), value)

    def find_all(self, properties: Schema) -> dict[str, _Quoted]:
        matches = {name: self.find(name, schema) for name, schema in properties.items()}
        return {name: match for name, match in matches.items() if match}

    def find(self, name: str, schema: Schema) -> _Quoted | None:
        """The first value that the text gives for a property, in any of the property's types."""
        hints = schema.get("description", "")
        if _OTHER_LIMIT.search(hints) or not _words(name):
            return None
        matches = (self._find_of_type(_words(name), option, hints) for option in _options(schema))
        return next(filter(None, matches), None)

    def stand_in(self, schema: Schema) -> Any:
        """A value for a required property: any that fits, taken from the text where it must be."""
        option, hints = _options(schema)[0], schema.get("description", "")
        if members := option.get("enum"):
            catch_alls = (member for member in members if str(member).lower() in _CATCH_ALLS)
            return next(catch_alls, members[0])
        match option["type"]:
            case "object":
                return _filled(option, matches={}, source=self)
            case "array":
                size = _hinted_limit(hints, "min", "items") or 1
                if option["items"].get("type") == "string" and "enum" not in option["items"]:
                    return list(islice(self._strings(option["items"], hints=""), size))
                item = self.stand_in(option["items"])
                return [] if item is None else [item]
            case "boolean":
                return False
            case "string":
                return next(self._strings(option, hints), None)
            case kind:
                numbers = [figure.value for figure in _figures(self.text)]
                numbers += [Decimal(bound) for _, bound in _BOUND.findall(hints)]
                fitting = (_as_json(number, kind, hints) for number in numbers)
                return next((number for number in fitting if number is not None), None)

    def _strings(self, schema: Schema, hints: str) -> Iterator[str]:
        """The lines, words and dates of the text that are within a string's limits."""
        days = _days(self.text)
        words = [word.strip(".,:;()") for word in self.text.split()]
        midnights = [f"{day}T00:00:00Z" for day in days]
        shortest = _hinted_limit(hints, "min", "chars") or 1
        longest = _hinted_limit(hints, "max", "chars") or _MAX_STRING
        pattern_hint = _PATTERN.search(hints)
        pattern = pattern_hint[1] if pattern_hint else ""
        for piece in dict.fromkeys([*self.lines, *words, *days, *midnights]):
            fits = shortest <= len(piece) <= longest and conforms(piece, schema.get("format", ""))
            if fits and regex.search(pattern, piece, timeout=1):
                yield piece

    def _find_of_type(self, words: tuple[str, ...], schema: Schema, hints: str) -> _Quoted | None:
        """A value of the schema's one type, for the field whose name is made of `words`."""
        kind, labelled = schema["type"], self.labels.get(words, "")
        if "enum" in schema:
            return next(self._members(words, schema["enum"]), None)
        if kind in ("number", "integer"):
            return self._number(words, kind, hints)
        if kind == "object":
            children = self.find_all(schema.get("properties", {}))
            first = next(iter(children.values()), None)
            return _Quoted(_filled(schema, children, self), first.quote) if first else None
        if kind == "array":
            items = self._items(words, schema["items"])
            values = list(dict.fromkeys(item.value for item in items))
            return _Quoted(values, items[0].quote) if items else None
        if kind == "boolean" and labelled.lower() in _BOOLEANS:
            return _Quoted(_BOOLEANS[labelled.lower()], labelled)
        return _string(labelled, schema) if kind == "string" else None

    def _items(self, words: tuple[str, ...], schema: Schema) -> list[_Quoted]:
        """A list's items: the enum members that the text names, or the `a, b` of `Skills: a, b`."""
        if "enum" in schema:
            return list(self._members(words, schema["enum"]))
        if schema.get("type") != "string" or _OTHER_LIMIT.search(schema.get("description", "")):
            return []
        pieces = re.split("[,;] ", self.labels.get(words, ""))
        items = (_string(piece.strip(), schema) for piece in pieces)
        return [item for item in items if item]

    def _members(self, words: tuple[str, ...], members: list[Any]) -> Iterator[_Quoted]:
        """The enum members that the text names, those nearest to the field's name first."""
        labelled = self.labels.get(words, "")
        for member in members:
            if labelled and str(member) == labelled:
                yield _Quoted(member, labelled)
        findable = list(filter(_is_distinctive, members))
        after_the_name = [after for _, after in self._around(words[0])]
        for scope in (labelled, *after_the_name, self.text):
            yield from _mentioned(findable, scope)

    def _number(self, words: tuple[str, ...], kind: str, hints: str) -> _Quoted | None:
        """The first fitting number beside the field's main word: `salary` for `salary_min`."""
        stem = next((word for word in words if word not in _LOWER_END | _UPPER_END), words[0])
        for before, after in self._around(stem):
            figure = _figure_beside(words, before, after)
            if not figure:
                continue
            # A quote may end in the `m` of `2 m`, which could also mean millions.
            digits = figure.quote.rstrip(ascii_letters + " ") or figure.quote
            _, _, following = after.partition(digits)
            value = _converted(figure.value, following, field_unit=words[-1])
            number = _as_json(value, kind, hints)
            if number is not None:
                return _Quoted(number, figure.quote)
        return None

    def _around(self, word: str) -> Iterator[tuple[str, str]]:
        """The words just before and just after each use of `word`, within its line."""
        for match in re.finditer(rf"\b{re.escape(word)}\b", self.text, re.IGNORECASE):
            start = max(match.start() - _NEAR_CHARACTERS, 0)
            _, _, before = self.text[start : match.start()].rpartition("\n")
            end = match.end() + _NEAR_CHARACTERS
            after, newline, _ = self.text[match.end() : end].partition("\n")
            if not newline and len(after) == _NEAR_CHARACTERS:
                after = re.sub(r"[\d\s.,]*\S*$", "", after)  # Its last word or number may be cut.
            yield before, after


def _figure_beside(words: tuple[str, ...], before: str, after: str) -> _Quoted | None:
    """The number for a field whose name is made of `words`, from the text around its main word.

    `salary_min` takes the low end of a range after "salary". Otherwise it is the first number
    after a colon ("Bedrooms: 2") or, with no colon, the word before ("two bedrooms").
    """
    figures = _figures(after)
    if figures and set(words) & (_LOWER_END | _UPPER_END):
        # The ends of a range are of one magnitude; grades and steps beside them are not.
        top = max(figure.value for figure in figures)
        ends = [figure for figure in figures if figure.value >= top / 10] or figures
        return max(ends) if set(words) & _UPPER_END else min(ends)
    if not after.startswith(":"):
        word_before = "".join(before.split()[-1:])
        figures = _figures(word_before)
    return figures[0] if figures else None


def _is_distinctive(member: Any) -> bool:
    """Whether finding this member of an enum in a text means anything."""
    return isinstance(member, str) and len(member) > 2 and member.lower() not in _CATCH_ALLS


def _mentioned(members: list[str], scope: str) -> list[_Quoted]:
    """The members that the text names, in the text's order."""
    matches = {member: _mention(member, scope) for member in members}
    mentions = {member: match for member, match in matches.items() if match}
    in_order = sorted(mentions, key=lambda member: mentions[member].start())
    return [_Quoted(member, mentions[member][0]) for member in in_order]


def _mention(member: str, scope: str) -> re.Match[str] | None:
    """Where the text names a member: `full time` for `FULL_TIME`, or `€` for `EUR`."""
    sign = _SIGNS.get(member)
    currency = re.search(rf"\b{member}\b|{re.escape(sign)}", scope) if sign else None
    if currency:
        return currency
    spelling = r"[ _-]?".join(map(re.escape, re.split("[ _-]", member)))
    is_code = member.isupper() and "_" not in member
    return re.search(rf"(?<!\w){spelling}(?![\w+#])", scope, 0 if is_code else re.IGNORECASE)


def _figures(text: str) -> list[_Quoted]:
    return [
        _Quoted(figure.values[0], text[figure.start : figure.end])
        for figure in read_numbers(text, "en")
    ]


def _days(text: str) -> list[str]:
    """Each reading of each date in the text, in ISO form."""
    days: list[str] = []
    for written in read_dates(text):
        days += [day.isoformat() for day in written.readings.values()]
    return days


def _converted(value: Decimal, following: str, field_unit: str) -> Decimal:
    """The value in the field's unit, if the text gives another: `2 kg` is 2000 for `weight_g`."""
    written = unit_after(plain(following), 0, "en")
    for unit in sorted(written.units if written else (), key=str):
        for wanted in sorted(units_named(field_unit), key=str):
            if wanted.dimension == unit.dimension and wanted != unit:
                return round(wanted.from_base(unit.to_base(value)), 2)
    return value


def _hinted_limit(hints: str, end: str, unit: str) -> int | None:
    """The number in a hint such as `max 10 chars`."""
    match = re.search(rf"{end} ([0-9]+) {unit}", hints)
    return int(match[1]) if match else None


def _as_json(value: Decimal, kind: str, hints: str) -> float | None:
    """The number, if it is of the schema's type and within its bounds."""
    if not _within(value, hints):
        return None
    if value == int(value):
        return int(value)
    return float(value) if kind == "number" else None


def _within(value: Decimal, hints: str) -> bool:
    bounds = _BOUND.findall(hints)
    return all(_COMPARISONS[sign](value, Decimal(bound)) for sign, bound in bounds)


def _string(labelled: str, schema: Schema) -> _Quoted | None:
    """A label's value as a string. Of the formats, only a date is looked for."""
    if schema.get("format") == "date":
        days = _days(labelled)
        return _Quoted(days[0], labelled) if days else None
    if "format" in schema or not 0 < len(labelled) <= _MAX_STRING:
        return None
    return _Quoted(labelled, labelled)
