"""Tie a model's values to the text: numbers, dates, verbatim words and evidence."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from glossline.config.extraction import ExtractConfig, ExtractedField
from glossline.errors import BadConfig, Finding
from glossline.extraction.checks import steps_of
from glossline.extraction.grounding.quotes import Evidence, find_quote
from glossline.extraction.grounding.strings import states_string, states_time
from glossline.extraction.grounding.treatments import Treatment
from glossline.extraction.schema import Leaf, Mend, Reading, RowSchema
from glossline.extraction.schema.values import Path, is_number, spell
from glossline.text.dates import read_dates
from glossline.text.values import to_sorted_json
from glossline.verdicts import Doubt

if TYPE_CHECKING:
    from glossline.extraction.document import Document

JUDGEMENT_SPAN = 100

_DEFAULTS = ExtractedField()
_ISO_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?=$|T)")
_AMOUNT = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?")
_IDENTIFIER_DIGITS = 7
_TIME_ADVICE = "the text does not state that time; give it as written, or 00:00:00 if there is none"
# A field may count in a power of ten that its name gives: `price_cents`, `revenueMillions`.
_UNITS = {"cents": -2, "thousands": 3, "millions": 6, "billions": 9}
_UNIT = re.compile(rf"(?:(?<![A-Za-z])|(?=[A-Z]))(?ai:{'|'.join(_UNITS)})$")


@dataclass(slots=True)
class Grounded:
    """One top-level value after grounding."""

    value: Any
    notes: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    mends: list[Mend] = field(default_factory=list)


class Grounding:
    def __init__(self, config: ExtractConfig, schema: RowSchema) -> None:
        self._schema, self._options = schema, config.fields
        for dotted, options in config.fields.items():
            name, *below = steps_of(dotted, schema, f"fields.{dotted}")
            if below and options.grounding == "evidence":
                raise BadConfig(f"fields.{dotted}.grounding", f"ask for evidence on {name!r}")
            for alias, meaning in () if below else options.aliases.items():
                self._check_alias(name, alias, meaning)

    def _check_alias(self, name: str, alias: str, meaning: Any) -> None:
        value = self._schema.mend(name, meaning)
        # An alias for one item of a list need not be a whole valid list.
        about = f"{name}[" if isinstance(value, list) else name
        for finding in self._schema.validate(name, value):
            if finding.message.startswith(about):
                raise BadConfig(f"fields.{name}.aliases.{alias}", finding.message)

    def treatment(self, leaf: Leaf) -> Treatment:
        """What the model should do at a place of the schema. The leaf's value is not read."""
        if "enum" in leaf.schema or leaf.schema.get("type") == "boolean":
            return Treatment("classify")
        mode = self._options_at(leaf.path).grounding
        if mode == "judgement" or (mode in (None, "evidence") and _is_judgement(leaf.schema)):
            return Treatment("judge")
        unit = _UNIT.search(str(leaf.path[-1]))
        return Treatment("convert", unit[0].casefold()) if unit else Treatment("copy")

    def ground(self, name: str, reading: Reading, document: "Document", *, last: bool) -> Grounded:
        """Check one field. On the `last` answer, what may become null does so."""
        result = Grounded(reading.values[name])
        changes: dict[Path, Any] = {}
        reasons: list[str] = []

        def refuse(path: Path, problem: str, advice: str) -> None:
            if last and self._options_at(path).if_ungrounded == "null":
                changes[path] = None
                reasons.append(f"{spell(path)}: {problem}")
            else:
                message = f"{spell(path)}: {advice}"
                result.findings.append(Finding("ungrounded", message, name))

        leaves = list(self._schema.leaves(name, result.value))
        for leaf in leaves:
            dated = _dated(leaf, document)
            if dated and (dated.value is None or self._has_its_time(leaf, document)):
                if dated.value != leaf.value:
                    changes[leaf.path] = dated.value
                    result.mends.append(Mend(name, "date"))
                reasons += [f"{spell(leaf.path)}: {dated.reason}"] if dated.reason else []
            elif dated or not self._is_grounded(leaf, reading, document):
                advice = _TIME_ADVICE if dated else _advice(leaf, reading)
                refuse(leaf.path, "the text does not state the model's value", advice)

        if self._options_at((name,)).grounding == "evidence" and leaves:
            if evidence := self._evidence(leaves, reading.quotes.get(name, ""), document):
                result.notes["evidence"] = asdict(evidence)
            else:
                advice = "quote the exact words of the text that give it, or use null"
                refuse((name,), "the model's quote does not stand in the text", advice)

        if changes:
            result.value = self._changed(name, result.value, changes)
        if result.value is None:
            result.notes.clear()
        if reasons:
            result.notes["reason"] = "; ".join(reasons[:5])
        return result

    def _options_at(self, path: Path) -> ExtractedField:
        """A nested value inherits each option from the nearest field that sets it."""
        names = [step for step in path if isinstance(step, str)]
        options = _DEFAULTS
        for depth in range(1, len(names) + 1):
            if own := self._options.get(".".join(names[:depth])):
                options = options.model_copy(update=own.model_dump(exclude_unset=True))
        return options

    def _is_measured(self, leaf: Leaf) -> bool:
        mode = self._options_at(leaf.path).grounding
        if not is_number(leaf.value) or mode == "judgement":
            return False
        return mode in ("stated", "verbatim") or not _is_judgement(leaf.schema)

    def _has_its_time(self, leaf: Leaf, document: "Document") -> bool:
        is_free = self._options_at(leaf.path).grounding == "judgement"
        return is_free or states_time(leaf.value, document)

    def _is_grounded(self, leaf: Leaf, reading: Reading, document: "Document") -> bool:
        options = self._options_at(leaf.path)
        if self._is_measured(leaf):
            # A bound is the schema's number, even if the text happens to hold it too.
            is_clamped = leaf.path in reading.clamped
            return not is_clamped and not document.numbers.isdisjoint(_amounts(leaf))
        if not isinstance(leaf.value, str) or options.grounding == "judgement":
            return True
        if _is_date_field(leaf):
            return not _ISO_DAY.match(leaf.value)  # Any other form is the schema's to refuse.
        if options.grounding == "verbatim":
            aliases = (alias for alias, meaning in options.aliases.items() if meaning == leaf.value)
            return any(any(find_quote(words, document.texts)) for words in (leaf.value, *aliases))
        if "enum" in leaf.schema:
            return True
        if _AMOUNT.fullmatch(leaf.value):
            return _states_digits(leaf, document)
        return states_string(leaf.value, leaf.schema.get("format"), document)

    def _evidence(self, leaves: list[Leaf], quote: str, document: "Document") -> Evidence | None:
        """Where the quote stands. A lone number must be within its own quote."""
        places = find_quote(quote, document.texts)
        if len(leaves) > 1 or not self._is_measured(leaves[0]):
            return next(places, None)
        amounts = _amounts(leaves[0])
        covered = {
            (name, offset)
            for name, figures in document.figures.items()
            for figure in figures
            if amounts.intersection(figure.values)
            for offset in range(figure.start, figure.end)
        }
        for place in places:
            if any((place.field, offset) in covered for offset in range(place.start, place.end)):
                return place
        return None

    def _changed(self, name: str, value: Any, changes: Mapping[Path, Any]) -> Any:
        changed = _rewritten(value, (name,), changes)
        broke = self._schema.validate(name, changed) and not self._schema.validate(name, value)
        return None if broke and None in changes.values() else changed


def _is_judgement(schema: Mapping[str, Any]) -> bool:
    """Whether a number is a score or a choice, which no text is expected to state."""
    if members := schema.get("enum"):
        return bool(max(members) - min(members) <= JUDGEMENT_SPAN)
    lows = [schema[key] for key in ("minimum", "exclusiveMinimum") if key in schema]
    highs = [schema[key] for key in ("maximum", "exclusiveMaximum") if key in schema]
    is_bounded = schema.get("type") == "integer" and lows and highs
    return bool(is_bounded and min(highs) - max(lows) <= JUDGEMENT_SPAN)


def _amounts(leaf: Leaf) -> set[Decimal]:
    """The numbers of the text that would give this value."""
    value = Decimal(str(leaf.value))
    unit = _UNIT.search(str(leaf.path[-1]))
    return {value, value.scaleb(_UNITS[unit[0].casefold()])} if unit else {value}


def _states_digits(leaf: Leaf, document: "Document") -> bool:
    """A number kept in a string: an amount, or an identifier that the text writes in groups."""
    if not document.numbers.isdisjoint(_amounts(leaf)) or any(
        find_quote(leaf.value, document.texts)
    ):
        return True
    digits = leaf.value.replace(".", "")
    pattern = r"[-./() ]{0,3}".join(digits)
    return len(digits) >= _IDENTIFIER_DIGITS and bool(re.search(pattern, document.text))


def _advice(leaf: Leaf, reading: Reading) -> str:
    said = to_sorted_json(reading.clamped.get(leaf.path, leaf.value))
    if leaf.path in reading.clamped:
        return f"{said} is outside the field's bounds; use null unless the text gives one within"
    return f"the text does not state {said}; give what it states, or null"


@dataclass(frozen=True, slots=True)
class _Dated:
    value: str | None
    reason: str = ""


def _is_date_field(leaf: Leaf) -> bool:
    return leaf.schema.get("format") in ("date", "date-time")


def _dated(leaf: Leaf, document: "Document") -> _Dated | None:
    """The model only points at a date of the text. Which day that means is decided here."""
    if not isinstance(leaf.value, str) or "enum" in leaf.schema:
        return None
    iso = _ISO_DAY.match(leaf.value)
    if not (iso or _is_date_field(leaf)):
        return None
    written = read_dates(iso[0] if iso else leaf.value, *document.languages)
    pointed: set[date] = {day for one in written for day in one.readings.values()}
    places = [place for day in sorted(pointed) for place in document.dates.get(day, ())]
    if len(written) != 1:
        return None
    if not places:
        lacks_year = any((day.month, day.day) in document.days_without_year for day in pointed)
        return _Dated(None, "the text does not settle the year") if lacks_year else None
    # Code may swap day and month. Another year would be another date altogether.
    years = {day.year for day in pointed}
    read = (place.read(*document.languages) for place in places)
    days = [day for day in read if day and day.year in years]
    if not days:
        ambiguous = document.text[places[0].start : places[0].end]
        return _Dated(None, f"{ambiguous} can be read two ways, and no locale settles which")
    day = next((day for day in days if day in pointed), days[0])
    return _Dated(day.isoformat() + (leaf.value[iso.end() :] if iso else ""))


def _rewritten(value: Any, path: Path, changes: Mapping[Path, Any]) -> Any:
    """The value with the changes made. An item that becomes null leaves its list."""
    if path in changes:
        return changes[path]
    if isinstance(value, dict):
        return {key: _rewritten(item, (*path, key), changes) for key, item in value.items()}
    if isinstance(value, list):
        kept = (index for index in range(len(value)) if changes.get((*path, index), True))
        return [_rewritten(value[index], (*path, index), changes) for index in kept]
    return value
