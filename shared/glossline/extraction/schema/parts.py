"""Write the strict schemas that the provider is sent, with hints for what they cannot say."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from glossline.extraction.schema.budget import Absence, kinds
from glossline.extraction.schema.dialect import Schema
from glossline.extraction.schema.formats import FORMATS
from glossline.extraction.schema.shapes import ListShape, ObjectShape, Shape
from glossline.ports.engine import strict_object
from glossline.text.values import to_sorted_json

REQUIRED_HINT = "required"
# A model that writes 60 tokens a second finishes this many within one worker's time.
MAX_TOKENS = 12_000
# Unused tokens cost nothing, and a cut-off answer costs a second call, so these are generous.
BASE_TOKENS = 1_024
_STRING_TOKENS = 100
_SCALAR_TOKENS = 20
_KEY_TOKENS = 3
_ITEMS = 15
# Limits above these are a database column's, and no honest answer comes near them.
_LONG_STRING = 1_000
_LONG_LIST = 100

_BOUNDS = {
    "minimum": ">=",
    "exclusiveMinimum": ">",
    "maximum": "<=",
    "exclusiveMaximum": "<",
    "multipleOf": "multiple of ",
    "pattern": "regex ",
}


@dataclass(frozen=True, slots=True)
class SchemaPart:
    """One call: the top-level fields it asks for, its strict schema and its output limit."""

    fields: tuple[str, ...]
    wire: dict[str, Any]
    max_tokens: int
    item_tokens: int
    """What the keys and punctuation of one list item take. 0 if no list can grow with the text."""


def write_part(
    root: ObjectShape, names: list[str], plan: Mapping[Shape, Absence], description: str
) -> SchemaPart:
    """The schema to send in one call, for the fields in `names`, with its token allowances."""
    fields = {name: root.properties[name] for name in names}
    row = ObjectShape(fields)
    wire = _object(row, plan, _quotes(row, root.quotes))
    if description:
        wire["description"] = description
    tokens = BASE_TOKENS + sum(map(_tokens, fields.values()))
    item_tokens = max(map(_item_tokens, fields.values()))
    return SchemaPart(tuple(fields), wire, min(tokens, MAX_TOKENS), item_tokens)


def _value(shape: Shape, plan: Mapping[Shape, Absence], name: str = "") -> Schema:
    """The schema sent to the model for one value. `plan` says how it may say "not given"."""
    types, absence = kinds(shape), plan.get(shape)
    # An absent object needs no blank of its own: all its properties are absent.
    blank = absence is Absence.BLANK and types != ["object"]
    # Only a list or a string can be blank, so any other value travels in a string.
    as_text = blank and types != ["array"]
    options = [{"type": "string"}] if as_text else [_option(shape, kind, plan) for kind in types]
    if absence is Absence.NULL or not options:
        options.append({"type": "null"})

    wire: Schema
    if len(options) == 1:
        wire = options[0]
    elif all(option.keys() == {"type"} for option in options):
        wire = {"type": [option["type"] for option in options]}
    else:
        wire = {"anyOf": options}
    is_free_text = types == ["string"] and all(map(_is_unconstrained, shape.scalars))
    notes = [_describe(shape, name, as_text=as_text and not is_free_text)]
    if shape.required:
        notes.append(REQUIRED_HINT)
    if blank:
        notes.append('"" if not given' if as_text else "[] if not given")
    if description := "; ".join(filter(None, notes)):
        wire["description"] = description
    return wire


def _is_unconstrained(scalar: Schema) -> bool:
    return "enum" not in scalar and "format" not in scalar


def _option(shape: Shape, kind: str, plan: Mapping[Shape, Absence]) -> Schema:
    """The strict schema for those of the shape's values that are of one JSON type."""
    if kind == "array" and shape.sequence:
        return {"type": "array", "items": _value(shape.sequence.items, plan)}
    if kind == "object" and shape.mapping:
        added = _pairs(shape.mapping, plan) | _quotes(shape.mapping, shape.mapping.quotes)
        return _object(shape.mapping, plan, added)
    covered = ("number", "integer") if kind == "number" else (kind,)
    scalars = [scalar for scalar in shape.scalars if scalar["type"] in covered]
    if scalars and all("enum" in scalar for scalar in scalars):
        members = {to_sorted_json(one): one for scalar in scalars for one in scalar["enum"]}
        return {"type": kind, "enum": list(members.values())}
    formats = {scalar.get("format") for scalar in scalars}
    if len(formats) == 1 and formats <= FORMATS.keys():
        return {"type": kind, "format": formats.pop()}
    return {"type": kind}


def _pairs(mapping: ObjectShape, plan: Mapping[Shape, Absence]) -> dict[str, Schema]:
    """The extra property in which an open map travels as pairs. Strict schemas list every key."""
    if not (mapping.keys and mapping.values):
        return {}
    pair = strict_object({"key": _value(mapping.keys, plan), "value": _value(mapping.values, plan)})
    return {mapping.entries: {"type": "array", "items": pair}}


def _quotes(mapping: ObjectShape, key: str) -> dict[str, Schema]:
    """The extra property, `key`, in which the model quotes the text for an object's values."""
    if not mapping.quoted:
        return {}
    quotes = strict_object({name: {"type": "string"} for name in mapping.quoted})
    quotes["description"] = 'For each field, the exact words of the text that give it, or ""'
    return {key: quotes}


def _object(
    mapping: ObjectShape, plan: Mapping[Shape, Absence], added: dict[str, Schema]
) -> Schema:
    """A strict object of the user's properties, and those `added` for pairs and quotes."""
    required: dict[str, Schema] = {}
    optional: dict[str, Schema] = {}
    for name, shape in mapping.properties.items():
        group = optional if plan.get(shape) is Absence.OMITTED else required
        group[name] = _value(shape, plan, name)
    wire = strict_object(required | added)
    # Models can skip an optional property that stands before a required one.
    wire["properties"] |= optional
    return wire


def _tokens(shape: Shape) -> int:
    """The tokens of a long answer of this shape."""
    if shape.untyped or shape.repeats:
        return 2 * _STRING_TOKENS
    sizes = [_SCALAR_TOKENS]
    if any(scalar["type"] == "string" and _is_unconstrained(scalar) for scalar in shape.scalars):
        sizes.append(_STRING_TOKENS)
    if shape.sequence:
        item_count = len(shape.sequence.positions) or _ITEMS
        sizes.append(item_count * _tokens(shape.sequence.items))
    if shape.mapping:
        entries = _ITEMS * _tokens(shape.mapping.values) if shape.mapping.values else 0
        sizes.append(entries + sum(map(_tokens, shape.mapping.properties.values())))
    return max(sizes) + (_STRING_TOKENS if shape.quoted else 0)


def _item_tokens(shape: Shape) -> int:
    """The tokens that one more item costs in keys and punctuation, in the costliest list or map.

    0 if the shape has no list or map that can grow with the text.
    """
    if shape.untyped or shape.repeats:
        return _KEY_TOKENS
    sizes = [0]
    if shape.sequence and not shape.sequence.positions:
        limit = shape.sequence.max_items
        if limit is None or limit > _ITEMS:
            sizes.append(_key_tokens(shape.sequence.items))
    sizes += map(_item_tokens, shape.properties.values())
    if shape.mapping and shape.mapping.values:
        sizes.append(2 * _KEY_TOKENS + _key_tokens(shape.mapping.values))
    return max(sizes)


def _key_tokens(shape: Shape) -> int:
    """The tokens that one value of this shape spends on keys, punctuation and quotes."""
    tokens = 1
    for name, child in shape.properties.items():
        name_tokens = len(name) // 4  # A token is about four characters.
        tokens += _KEY_TOKENS + name_tokens + _key_tokens(child)
        if child.quoted:
            tokens += _SCALAR_TOKENS
    return tokens


def _describe(shape: Shape, name: str, *, as_text: bool) -> str:
    """The user's description, then the hints. `as_text` when the value travels in a string."""
    # pydantic titles every field with its own name.
    notes = [] if _letters(shape.description) == _letters(name) else [shape.description]
    if shape.repeats:
        notes.append(f"JSON text, nested like its parents: {_form_in_words(shape.repeats)}")
    elif shape.untyped:
        notes.append("a list or object goes in as JSON text")
        if members := shape.schema.get("enum"):
            notes.append(f"one of {to_sorted_json(members)}")
    elif as_text:
        notes.append(f"as text: {_form_in_words(shape)}")
    choices = dict.fromkeys(_scalar_hint(scalar, as_text) for scalar in shape.scalars)
    notes.append(" or ".join(filter(None, choices)))
    if shape.sequence:
        notes += _list_hints(shape.sequence)
    return "; ".join(filter(None, notes))


def _scalar_hint(scalar: Schema, as_text: bool) -> str:
    """What the strict schema cannot say of a scalar, such as `>=0, <=5` or `max 10 chars`."""
    if "enum" in scalar:
        meaning = scalar.get("description")
        members = ", ".join(map(to_sorted_json, scalar["enum"]))
        if meaning:
            return f"{members} ({meaning})"
        return members if as_text else ""
    notes = [f"{sign}{scalar[key]}" for key, sign in _BOUNDS.items() if key in scalar]
    if "format" in scalar and (as_text or scalar["format"] not in FORMATS):
        notes.append(scalar["format"])
    if scalar.get("minLength", 0) > 1:
        notes.append(f"min {scalar['minLength']} chars")
    if scalar.get("maxLength", _LONG_STRING) < _LONG_STRING:
        notes.append(f"max {scalar['maxLength']} chars")
    return ", ".join(notes)


def _list_hints(sequence: ListShape) -> list[str]:
    if sequence.positions:
        order = (item.description or "/".join(kinds(item)) for item in sequence.positions)
        return [f"in order: {', '.join(order)}"]
    notes = [f"min {sequence.min_items} items"] if sequence.min_items > 1 else []
    if sequence.max_items is not None and sequence.max_items < _LONG_LIST:
        notes.append(f"max {sequence.max_items} items")
    return notes


def _form_in_words(shape: Shape) -> str:
    forms = [kind for kind in kinds(shape) if kind not in ("array", "object")]
    if shape.sequence:
        forms.append("JSON list")
    if shape.mapping:
        forms.append(f"JSON object {{{', '.join(shape.mapping.properties)}}}")
    return " or ".join(forms)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
