"""As much of a schema as a form needs, to offer a control for each part of a value."""

from typing import Any

from glossline.extraction.schema.shapes import Shape


def outline(shape: Shape) -> dict[str, Any]:
    """The fields of `replies.Outline`. Empty where anything goes, or the schema repeats itself."""
    if shape.untyped or shape.repeats:
        return {}
    containers = {"object": shape.mapping, "array": shape.sequence}
    types = sorted(shape.types | {name for name, present in containers.items() if present})
    found: dict[str, Any] = {"types": types}
    # An open map and a tuple have no fixed list of parts.
    if types == ["object"] and shape.mapping and not shape.mapping.values:
        found["properties"] = {name: outline(each) for name, each in shape.properties.items()}
        found["always"] = sorted(shape.mapping.always)
    if types == ["array"] and shape.sequence and not shape.sequence.positions:
        found["items"] = outline(shape.sequence.items)
    if shape.mapping or shape.sequence:
        return found
    if all("enum" in scalar for scalar in shape.scalars):
        found["choices"] = [choice for scalar in shape.scalars for choice in scalar["enum"]]
    formats = {scalar.get("format") for scalar in shape.scalars}
    if types == ["string"] and len(formats) == 1:
        found["format"] = formats.pop()
    return found
