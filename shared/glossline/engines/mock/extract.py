"""Extraction by simple matching, from the schema and the messages alone."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import islice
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

_LABELLED = re.compile(r"[-#* ]*([^:]{1,40}):[* ]*(.*)")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*")
_BOUND = re.compile(r"([<>])(=?)(-?[0-9]+(?:\.[0-9]+)?)")
_OTHER_LIMIT = re.compile(r"regex |multiple of |as text|JSON|(min|max) [0-9]+ |in order: ")
_PATTERN = re.compile(r"(?:^|; )regex (.*?)(?:, [\w -]+)*; required")
_LOWER, _UPPER = {"min", "minimum", "from", "low"}, {"max", "maximum", "to", "high"}
_SIGNS = {"EUR": "€", "GBP": "£", "PLN": "zł", "USD": "$"}
_CATCH_ALLS = {"", "other", "none", "unknown"}
_BOOLEANS = {"yes": True, "true": True, "no": False, "false": False}
_MAX_STRING = 200
_NEAR = 120


class _Quoted(NamedTuple):
    value: Any
    quote: str


def answer(request: Request) -> Any:
    """The JSON for any request of extraction."""
    text = "\n".join(untagged(request.messages[0].text).values())
    if request.purpose == "prefilter":
        return _verdict(request.system, text)
    properties = request.schema.get("properties", {})
    # The mock cannot see every check. It withdraws a value with a finding, and keeps a doubted one.
    repair = request.messages[-1].text if len(request.messages) > 1 else ""
    faults = "\n".join(re.findall(r"(?m)^- .*", repair.partition(RECONSIDER)[0]))
    withdrawn = (
        set(properties) if "the record:" in faults else {n for n in properties if n in faults}
    )
    source = _Text(text)
    found = {
        name: match
        for name, schema in properties.items()
        if name not in withdrawn and (match := source.find(name, schema))
    }
    record = _filled(request.schema, found, source)
    for name, schema in properties.items():
        quoted = schema.get("properties", {})
        if name.lstrip("_") == "quotes" and quoted and quoted.keys() <= properties.keys():
            record[name] = {key: found[key].quote if key in found else "" for key in quoted}
    return record


def _verdict(system: str, text: str) -> dict[str, Any]:
    """Keep a record unless it denies the last words of the question: "not a job advertisement"."""
    subject = r"\W+".join(re.findall(r"\w+", system)[-2:])
    denial = re.search(rf"\bnot (?:an? )?{subject}", text, re.IGNORECASE)
    return {"keep": not denial, "reason": f'The text says "{denial[0]}".' if denial else ""}


def _filled(schema: Schema, found: Mapping[str, _Quoted], source: "_Text") -> dict[str, Any]:
    return {
        name: found[name].value if name in found else _default(child, source)
        for name, child in schema.get("properties", {}).items()
        if name in found or name in schema.get("required", ()) or _is_required(child)
    }


def _is_required(schema: Schema) -> bool:
    return REQUIRED_HINT in schema.get("description", "").split("; ")


def _default(schema: Schema, source: "_Text") -> Any:
    """The answer for a property that matching did not find."""
    stand_in = source.stand_in(schema) if _is_required(schema) else None
    return _absent(schema) if stand_in is None else stand_in


def _absent(schema: Schema) -> Any:
    options = {option["type"]: option for option in _options(schema)}
    if "null" in options:
        return None
    if "object" in options:
        children = options["object"]["properties"]
        return {name: _absent(children[name]) for name in options["object"]["required"]}
    return [] if "array" in options else ""


def _options(schema: Schema) -> list[Schema]:
    if "anyOf" in schema:
        return list(schema["anyOf"])
    kinds = schema.get("type", "null")
    return [{**schema, "type": kind} for kind in ([kinds] if isinstance(kinds, str) else kinds)]


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


class _Text:
    """A record's text, in which values are found by their labels and neighbouring words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.labels: dict[tuple[str, ...], str] = {}
        lines = self.lines = [line.strip() for line in text.splitlines() if line.strip()]
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            if match := _LABELLED.match(line):
                value = match[2] or ("" if ":" in following else following)
                self.labels.setdefault(_words(match[1]), value)

    def find(self, name: str, schema: Schema) -> _Quoted | None:
        hints = schema.get("description", "")
        if _OTHER_LIMIT.search(hints) or not _words(name):
            return None
        matches = (self._find(_words(name), option, hints) for option in _options(schema))
        return next(filter(None, matches), None)

    def stand_in(self, schema: Schema) -> Any:
        """A value for a required property: any that fits, taken from the text where it must be."""
        option, hints = _options(schema)[0], schema.get("description", "")
        if members := option.get("enum"):
            return next((m for m in members if str(m).lower() in _CATCH_ALLS), members[0])
        match option["type"]:
            case "object":
                return _filled(option, {}, self)
            case "array":
                size = _hinted(hints, "min", "items") or 1
                if option["items"].get("type") == "string" and "enum" not in option["items"]:
                    return list(islice(self._strings(option["items"], ""), size))
                return [item for item in [self.stand_in(option["items"])] if item is not None]
            case "boolean":
                return False
            case "string":
                return next(self._strings(option, hints), None)
            case kind:
                numbers = [figure.value for figure in _figures(self.text)]
                numbers += [Decimal(bound) for _, _, bound in _BOUND.findall(hints)]
                fitting = (_as_json(number, kind, hints) for number in numbers)
                return next((number for number in fitting if number is not None), None)

    def _strings(self, schema: Schema, hints: str) -> Iterator[str]:
        """The lines, words and dates of the text that are within a string's limits."""
        days = [d.isoformat() for w in read_dates(self.text) for d in w.readings.values()]
        pieces = [*self.lines, *(word.strip(".,:;()") for word in self.text.split()), *days]
        lengths = range(
            _hinted(hints, "min", "chars") or 1, (_hinted(hints, "max", "chars") or _MAX_STRING) + 1
        )
        pattern = found[1] if (found := _PATTERN.search(hints)) else ""
        for piece in dict.fromkeys([*pieces, *(f"{day}T00:00:00Z" for day in days)]):
            fits = len(piece) in lengths and conforms(piece, schema.get("format", ""))
            if fits and regex.search(pattern, piece, timeout=1):
                yield piece

    def _find(self, words: tuple[str, ...], schema: Schema, hints: str) -> _Quoted | None:
        kind, labelled = schema["type"], self.labels.get(words, "")
        if "enum" in schema:
            return next(self._members(words, schema["enum"]), None)
        if kind in ("number", "integer"):
            return self._number(words, kind, hints)
        if kind == "object":
            children = {n: self.find(n, child) for n, child in schema.get("properties", {}).items()}
            found = {name: child for name, child in children.items() if child}
            first = next(iter(found.values()), None)
            return first and _Quoted(_filled(schema, found, self), first.quote)
        if kind == "array":
            items = self._items(words, schema["items"])
            values = list(dict.fromkeys(item.value for item in items))
            return _Quoted(values, items[0].quote) if items else None
        if kind == "boolean" and labelled.lower() in _BOOLEANS:
            return _Quoted(_BOOLEANS[labelled.lower()], labelled)
        return _string(labelled, schema) if kind == "string" else None

    def _items(self, words: tuple[str, ...], schema: Schema) -> list[_Quoted]:
        if "enum" in schema:
            return list(self._members(words, schema["enum"]))
        if schema.get("type") != "string" or _OTHER_LIMIT.search(schema.get("description", "")):
            return []
        pieces = re.split("[,;] ", self.labels.get(words, ""))
        return [item for piece in pieces if (item := _string(piece.strip(), schema))]

    def _members(self, words: tuple[str, ...], members: list[Any]) -> Iterator[_Quoted]:
        """The members that the text names, those nearest to the field's name first."""
        labelled = self.labels.get(words, "")
        yield from (_Quoted(m, labelled) for m in members if labelled and str(m) == labelled)
        named = [m for m in members if isinstance(m, str) and m.lower() not in _CATCH_ALLS]
        for scope in (labelled, *(after for _, after in self._around(words[0])), self.text):
            mentions = [(match, m) for m in named if len(m) > 2 and (match := _mention(m, scope))]
            for match, member in sorted(mentions, key=lambda mention: mention[0].start()):
                yield _Quoted(member, match[0])

    def _number(self, words: tuple[str, ...], kind: str, hints: str) -> _Quoted | None:
        stem = next((word for word in words if word not in _LOWER | _UPPER), words[0])
        for before, after in self._around(stem):
            figures = _figures(after)
            if figures and set(words) & (_LOWER | _UPPER):
                # The ends of a range are of one magnitude; grades and steps beside them are not.
                top = max(figure.value for figure in figures)
                ends = [figure for figure in figures if figure.value >= top / 10] or figures
                figures = [max(ends) if set(words) & _UPPER else min(ends)]
            elif not after.startswith(":"):
                figures = _figures("".join(before.split()[-1:]))  # "two bedrooms"
            for value, quote in figures[:1]:
                # A quote may end in the `m` of `2 m`, which could also mean millions.
                following = after.partition(quote.rstrip(ascii_letters + " ") or quote)[2]
                amount = _converted(value, following, words[-1])
                if (number := _as_json(amount, kind, hints)) is not None:
                    return _Quoted(number, quote)
        return None

    def _around(self, word: str) -> Iterator[tuple[str, str]]:
        """The words just before and just after each use of `word`, within its line."""
        for match in re.finditer(rf"\b{re.escape(word)}\b", self.text, re.IGNORECASE):
            before = self.text[max(match.start() - _NEAR, 0) : match.start()].rpartition("\n")[2]
            after, end, _ = self.text[match.end() : match.end() + _NEAR].partition("\n")
            is_whole = end or len(after) < _NEAR
            yield before, after if is_whole else re.sub(r"[\d\s.,]*\S*$", "", after)


def _mention(member: str, scope: str) -> re.Match[str] | None:
    sign = _SIGNS.get(member)
    if sign and (currency := re.search(rf"\b{member}\b|{re.escape(sign)}", scope)):
        return currency
    spelling = r"[ _-]?".join(map(re.escape, re.split("[ _-]", member)))
    is_code = member.isupper() and "_" not in member
    return re.search(rf"(?<!\w){spelling}(?![\w+#])", scope, 0 if is_code else re.IGNORECASE)


def _figures(text: str) -> list[_Quoted]:
    return [_Quoted(f.values[0], text[f.start : f.end]) for f in read_numbers(text, "en")]


def _converted(value: Decimal, following: str, field_unit: str) -> Decimal:
    """`2 kg` is 2000 for `weight_g`. Without two units of one kind, the value stays as it is."""
    written = unit_after(plain(following), 0, "en")
    for unit in sorted(written.units if written else (), key=str):
        for wanted in sorted(units_named(field_unit), key=str):
            if wanted.dimension == unit.dimension and wanted != unit:
                return round(wanted.from_base(unit.to_base(value)), 2)
    return value


def _hinted(hints: str, end: str, unit: str) -> int | None:
    """The number in a hint such as `max 10 chars`."""
    found = re.search(rf"{end} ([0-9]+) {unit}", hints)
    return int(found[1]) if found else None


def _as_json(value: Decimal, kind: str, hints: str) -> float | None:
    """The number, if it is of the schema's type and within its bounds."""
    if not _within(value, hints):
        return None
    return int(value) if value == int(value) else float(value) if kind == "number" else None


def _within(value: Decimal, hints: str) -> bool:
    return all(
        bool(inclusive) if value == Decimal(bound) else (value < Decimal(bound)) == (sign == "<")
        for sign, inclusive, bound in _BOUND.findall(hints)
    )


def _string(labelled: str, schema: Schema) -> _Quoted | None:
    if schema.get("format") == "date":
        days = (day for written in read_dates(labelled) for day in written.readings.values())
        return next((_Quoted(day.isoformat(), labelled) for day in days), None)
    if "format" in schema or not 0 < len(labelled) <= _MAX_STRING:
        return None
    return _Quoted(labelled, labelled)
