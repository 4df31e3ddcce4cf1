"""What a field is for, as its options, name and description tell."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from glossline.config.extraction import ExtractedField
from glossline.extraction.grounding.field_units import FieldUnit, unit_of_field
from glossline.extraction.schema import ScalarValue
from glossline.extraction.schema.values import dotted
from glossline.text.lookups import set_of

# The distance between a field's bounds, up to which it may be a score, or is a rating scale.
_NARROW_SPAN = 100
_SCALE_SPAN = 10

_ALWAYS_JUDGED = set_of("confidence certainty likelihood sentiment relevance")
_JUDGED_IF_BOUNDED = set_of(
    "score probability clarity quality priority severity urgency importance difficulty complexity "
    "risk satisfaction similarity fit match polarity toxicity readability completeness level"
)
_COUNTED = set_of(
    "count number num no qty quantity total age year month day hour minute floor size percent "
    "percentage people children staff capacity anzahl nombre"
)
_PROSE = set_of(
    "summary synopsis overview abstract tldr gist headline tagline blurb excerpt description desc "
    "explanation reason reasoning rationale justification analysis assessment recommendation "
    "suggestion advice comment note remark feedback reply response answer question translation "
    "highlight takeaway insight conclusion pro con action step issue problem complaint "
    "responsibility duty slug pitch teaser bio about message caption verdict opinion "
    "review critique outcome resolution request task todo point finding zusammenfassung "
    "beschreibung begründung resumen résumé resume descripción resumo riassunto samenvatting"
)
_LABELS = set_of(
    "sentiment tone mood emotion intent topic theme tag locale subject priority severity urgency"
)
_QUALIFIERS = set_of("text short long brief full en de fr es english")
_IDENTIFIERS = set_of("number no nr num id code sku ref reference")
_MONEY = set_of(
    "price cost amount total salary pay wage fee revenue sale income profit earning budget rent "
    "deposit balance tax asset liability debt cash expense turnover ebitda funding valuation"
)
_ASKS_TO_JUDGE = re.compile(
    r"\b(?:your |estimate\b|rate (?:the|how|it|from)|judge|assess|how (?!many|much|old|long|far))",
    re.IGNORECASE,
)
_ASKS_TO_WRITE = re.compile(
    r"\b(?:summar|paraphras|rephras|rewrit|explain|describe\b|translat|classif|categori[sz]e|infer"
    r"|suggest|generate\b|write\b|own words|sentences?\b|why\b|in english\b"
    r"|brief|concise|one[- ]line|short description)",
    re.IGNORECASE,
)
_ASKS_TO_COPY = re.compile(
    r"\b(?:verbatim|exact (?:word|text|sentence|phrase)|as (?:written|printed)|copy\b|copied)",
    re.IGNORECASE,
)
_ASKS_TO_COUNT = re.compile(r"\b(?:number of|how many|count)\b", re.IGNORECASE)
_COPIED = set_of("quote quotation clause address verbatim")
_OFFERS_CHOICES = re.compile(r"\b(?:one of|either|choose|options|allowed values)\b", re.IGNORECASE)
_SCORE_RANGE = re.compile(r"\b[01](?:\.0)? ?(?:-|–|to|and|\.\.) ?(?:1|5|10|100)\b")
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[^\W_][^\W_A-Z]*")


Treatment = Literal["copy", "convert", "classify", "judge"]
"""`copy` what the text states, `convert` it to the field's unit, `classify` it as one of the
schema's choices, or `judge`: give a score or write prose, which no text is expected to state."""


@dataclass(frozen=True, slots=True)
class Role:
    """All that the checks know about the field that holds a value."""

    schema: Mapping[str, Any]
    description: str
    options: ExtractedField
    words: tuple[str, ...]
    """The words of its name, in lower case: `unitPrice` has `unit` and `price`."""
    unit: FieldUnit | None
    is_in_list: bool
    """Whether it is a property of a list's items."""
    splits_a_measure: bool
    """Whether a sibling counts the same dimension in another unit, as `hours` beside `minutes`."""
    has_guesses: bool = True
    """False if only the schema's types and the configuration speak, and no name or description."""

    @classmethod
    def of(cls, leaf: ScalarValue, options: ExtractedField, siblings: frozenset[str]) -> "Role":
        # An item of a list goes by the list's name.
        words = name_words(next(step for step in reversed(leaf.path) if isinstance(step, str)))
        others = set(map(name_words, siblings))
        unit = unit_of_field(options.unit, words, leaf.description, others)
        splits = False
        # Does a sibling have another unit of the same kind, as `minutes` beside `hours`?
        if unit:
            sibling_units = filter(None, (unit_of_field(None, name, "", others) for name in others))
            comparable = (other for other in sibling_units if other.dimensions & unit.dimensions)
            splits = any(other.units != unit.units for other in comparable)
        is_in_list = any(isinstance(step, int) for step in leaf.path[:-1])
        return cls(leaf.schema, leaf.description, options, words, unit, is_in_list, splits)

    def without_guesses(self) -> "Role":
        """The role without its name and description. Only this one may refuse a value."""
        unit = unit_of_field(self.options.unit, (), "", ())
        return replace(self, description="", words=(), unit=unit, has_guesses=False)

    @property
    def treatment(self) -> Treatment:
        """Whether the value is copied from the text, converted, chosen from a set, or judged."""
        is_stated = self.options.grounding in ("stated", "verbatim")
        kind = self.schema.get("type")
        if kind == "boolean" or ("enum" in self.schema and not is_stated):
            return "classify"
        looks_judged = self._is_prose if kind == "string" else self._is_score
        is_judged = looks_judged and self.has_guesses and not is_stated
        if self.options.grounding == "judgement" or is_judged:
            return "judge"
        takes_unit = kind != "string" or self.options.unit
        return "convert" if self.unit and takes_unit else "copy"

    @property
    def takes_a_quote(self) -> bool:
        """Whether the model's quote may stand in for a value that code cannot find."""
        is_choice = self.schema.get("type") == "boolean" or "enum" in self.schema
        return self.options.grounding in (None, "evidence") and not is_choice

    @property
    def is_money(self) -> bool:
        return self.is_named(_MONEY)

    @property
    def is_an_identifier(self) -> bool:
        return self._noun in _IDENTIFIERS

    @property
    def is_narrow(self) -> bool:
        """Whether its bounds are so close together that it might be a score."""
        return self._bounds_width <= _NARROW_SPAN

    @property
    def is_copied_text(self) -> bool:
        """Whether even a long string must come from the text, as a clause or an address does."""
        return self._noun in _COPIED or bool(_ASKS_TO_COPY.search(self.description))

    def lists_as_a_choice(self, value: str) -> bool:
        """Whether the description offers the value among choices. An example is not a choice."""
        offer = _OFFERS_CHOICES.search(self.description)
        return offer is not None and value.casefold() in self.description[offer.end() :].casefold()

    def aliases_of(self, value: Any) -> list[str]:
        return [alias for alias, meaning in self.options.aliases.items() if meaning == value]

    def is_named(self, nouns: frozenset[str]) -> bool:
        return any(_singular(word) in nouns or word in nouns for word in self.words)

    @property
    def _noun(self) -> str:
        """What the field is: `clause_summaries` and `summary_en` hold a summary."""
        nouns = [word for word in self.words if word not in _QUALIFIERS] or self.words
        return _singular(nouns[-1]) if nouns else ""

    @property
    def _bounds_width(self) -> float:
        lows = [self.schema[key] for key in ("minimum", "exclusiveMinimum") if key in self.schema]
        highs = [self.schema[key] for key in ("maximum", "exclusiveMaximum") if key in self.schema]
        return float(min(highs) - max(lows)) if lows and highs else float("inf")

    @property
    def _is_score(self) -> bool:
        """Whether a number looks like the model's own rating, as `confidence` does."""
        if self.options.unit:
            return False
        if self.is_named(_ALWAYS_JUDGED):
            return True
        if not (self.is_narrow or _SCORE_RANGE.search(self.description)):
            return False
        if self.is_named(_JUDGED_IF_BOUNDED) or _ASKS_TO_JUDGE.search(self.description):
            return not self.unit
        is_plural = any(_singular(word) != word for word in self.words)
        counts = _ASKS_TO_COUNT.search(self.description)
        is_count = is_plural or counts or self.unit or self.is_named(_COUNTED)
        # With no other clue, 1 to 5 or 0 to 10 is a scale.
        return (
            self.schema.get("type") == "integer"
            and self._bounds_width <= _SCALE_SPAN
            and not is_count
        )

    @property
    def _is_prose(self) -> bool:
        """Whether a string looks like the model's own words, as `summary` or `tone` does."""
        if "format" in self.schema or self.is_copied_text:
            return False
        # The description of an invoice's line is copied from the invoice.
        is_prose = self._noun in _PROSE and not (self.is_in_list and self._noun.startswith("desc"))
        # A text is in one language, which it does not name. A person's `languages` are stated.
        is_its_language = self.words[-1:] in (("language",), ("lang",)) and not self.is_in_list
        is_label = self._noun in _LABELS or (is_its_language and "programming" not in self.words)
        return is_prose or is_label or bool(_ASKS_TO_WRITE.search(self.description))


def name_words(name: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _NAME_WORD.findall(name))


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith("sses"):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is")) else word.removesuffix("s")


class FieldCheck(NamedTuple):
    field: str
    check: str
    setting: str
    """The options under `extract.fields.FIELD` that would check it otherwise."""


def explain(place: ScalarValue, role: Role) -> FieldCheck:
    """Say in words how a field will be checked, and which setting changes that."""
    check, setting = _check_and_setting(role)
    if role.options.grounding == "evidence":
        check += "; always needs a quote"
    if role.options.if_ungrounded == "null":
        check += "; null if it fails"
    return FieldCheck(dotted(place.path), check, setting)


def _check_and_setting(role: Role) -> tuple[str, str]:
    """Two phrases for a person: how the field is checked, and the setting that changes that."""
    grounding = role.options.grounding
    is_number = role.schema.get("type") in ("number", "integer")
    if role.treatment == "classify":
        setting = "grounding: null" if grounding == "evidence" else "grounding: evidence"
        return "a choice, which need not be in the text", setting
    if role.treatment == "judge":
        why = "as set" if grounding == "judgement" else "guessed from its name or schema"
        return f"a judgement, which need not be in the text ({why})", "grounding: stated"
    if grounding == "verbatim":
        return "must be in the text word for word", "grounding: stated"

    check = "must be in the text"
    if role.takes_a_quote:
        check += ", or else is doubted or needs a quote"
    if role.options.unit:
        check += f"; in {role.options.unit}"
    elif role.treatment == "convert" and role.unit:
        check += f"; may be in {role.unit.name} (guessed, so another unit is only doubted)"
    if is_number:
        return check, "grounding: judgement, or unit"
    if "format" in role.schema:
        return check, "grounding: judgement"
    return check, "grounding: judgement, or grounding: verbatim"
