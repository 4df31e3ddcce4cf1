"""As much of a schema as a form needs, to offer a control for each part of a value."""

from collections import defaultdict
from typing import Any

from glossline.extraction.schema.row import RowSchema
from glossline.extraction.schema.shapes import Shape
from glossline.extraction.schema.values import dotted

_LARGE_ENUM = 1_000


def outline(shape: Shape) -> dict[str, Any]:
    """A shape's types and parts, as a `replies.Outline`. Empty if it is untyped or recursive."""
    if shape.untyped or shape.repeats:
        return {}
    types = sorted(shape.json_types)
    fields: dict[str, Any] = {"types": types}
    # An open map and a tuple have no fixed list of parts.
    if types == ["object"] and shape.mapping and not shape.mapping.values:
        fields["properties"] = {name: outline(each) for name, each in shape.properties.items()}
        fields["always"] = sorted(shape.mapping.always)
    if types == ["array"] and shape.sequence and not shape.sequence.positions:
        fields["items"] = outline(shape.sequence.items)
    if shape.is_choice:
        fields["choices"] = shape.members
    if shape.string_format:
        fields["format"] = shape.string_format
    return fields


def large_enums(schema: RowSchema) -> list[str]:
    """A warning for each enum that is so large that a walk through a taxonomy would cost less."""
    return [
        f"{dotted(place.path)} is an enum of {len(place.schema['enum']):,} members, and every call "
        "carries them all. List them in a file under `extract.classify`, which sends only a few."
        for place in schema.places(*schema.fields)
        if len(place.schema.get("enum", ())) > _LARGE_ENUM
    ]


def schema_summary(root: Shape) -> dict[str, Any]:
    """The keys of `replies.TypeSummary` that say what each top-level field takes."""
    summary: dict[str, Any] = defaultdict(dict)
    for name, shape in root.properties.items():
        summary["extracted"][name] = sorted(shape.json_types)
        summary["outlines"][name] = outline(shape)
        if shape.string_format:
            summary["string_formats"][name] = shape.string_format
        shape_or_item = shape
        if shape.sequence and shape.json_types == {"array"} and shape.sequence.items.json_types:
            shape_or_item = shape.sequence.items
            summary["item_types"][name] = sorted(shape_or_item.json_types)
        if shape_or_item.is_choice and shape_or_item.members:
            summary["choices"][name] = shape_or_item.members
    return summary
