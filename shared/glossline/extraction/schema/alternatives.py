"""Multiply out `$ref`, `allOf`, `anyOf` and `oneOf` at one level of a schema."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from glossline.errors import BadConfig
from glossline.extraction.schema.dialect import ORIGIN, TYPES, Schema, target
from glossline.extraction.schema.values import type_of
from glossline.text.values import to_sorted_json

MAX_STEPS = 200_000
MAX_INDIRECTION = 40

# What a schema with no `type` is taken to mean.
_IMPLIED = {
    "object": {"properties", "patternProperties", "additionalProperties", "required"},
    "array": {"items", "prefixItems", "minItems", "maxItems", "uniqueItems"},
    "number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
    "string": {"minLength", "maxLength", "pattern", "format"},
}


@dataclass(frozen=True, slots=True)
class Alternative:
    """One way to satisfy a schema: all of `terms` hold, and any of `conditional` may."""

    terms: tuple[Schema, ...] = ()
    conditional: tuple[Schema, ...] = ()

    @property
    def all_terms(self) -> tuple[Schema, ...]:
        return self.terms + self.conditional

    def all(self, keyword: str) -> list[Any]:
        """The value of the keyword in each term that has it."""
        return [term[keyword] for term in self.terms if keyword in term]

    def lists(self, keyword: str, name: str) -> bool:
        """Whether some term has the name under `properties` or `required`."""
        return any(name in names for names in self.all(keyword))

    def members(self) -> list[Any] | None:
        """The values that every `enum` and `const` allows, or None when there is no such list."""
        lists = [*self.all("enum"), *([value] for value in self.all("const"))]
        if not lists:
            return None
        shared = set.intersection(*(set(map(to_sorted_json, members)) for members in lists))
        return [member for member in lists[0] if to_sorted_json(member) in shared]

    def types(self) -> list[str] | None:
        """The types allowed, or None when nothing is said about them."""
        if {} in self.all("not"):  # `not: {}` allows nothing.
            return []
        declared = [set(names) for names in self.all("type")]
        for names in declared:
            if "number" in names:  # So `number` and `integer` together leave `integer`.
                names.add("integer")
        allowed = set(TYPES).intersection(*declared)
        if (members := self.members()) is not None:
            allowed &= {type_of(member) for member in members}
        elif not declared:
            # No `type` is given, so infer it from the other keywords: `properties` means an object.
            keywords = {keyword for term in self.terms for keyword in term}
            return [name for name, signs in _IMPLIED.items() if keywords & signs] or None
        elif "number" in allowed:
            allowed.remove("integer")
        return [name for name in TYPES if name in allowed]


class Expander:
    """Expands the subschemas of one document, within one budget of work."""

    def __init__(self, document: Schema) -> None:
        self.document = document
        self.steps = 0

    def spend(self, steps: int, path: str) -> None:
        """Count some work, and raise `BadConfig` once there has been too much."""
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise BadConfig(path, "references and alternatives multiply out too far")

    def expand(self, schema: Schema, path: str, depth: int = 0) -> list[Alternative]:
        """The ways to satisfy a schema: "A, and B or C" gives A with B, and A with C."""
        path = schema.get(ORIGIN, path)
        if depth > MAX_INDIRECTION:
            raise BadConfig(path, "references go round in a circle, or on for too long")
        self.spend(1 + len(schema.get("enum", ())) // 10, path)

        def expanded(schemas: list[Schema]) -> list[Alternative]:
            return [option for one in schemas for option in self.expand(one, path, depth + 1)]

        # These hold only under a condition, so they are kept apart, and make no alternatives.
        branches = [schema[key] for key in ("then", "else") if key in schema]
        branches += schema.get("dependentSchemas", {}).values()
        conditional = (term for branch in expanded(branches) for term in branch.all_terms)
        alternatives = [Alternative((schema,), tuple(conditional))]

        # One schema of each choice must hold. `$ref` and each part of `allOf` are choices of one.
        choices = [[target(schema["$ref"], self.document)]] if "$ref" in schema else []
        choices += [[one] for one in schema.get("allOf", ())]
        choices += [schema[key] for key in ("anyOf", "oneOf") if key in schema]
        for choice in choices:
            options = expanded(choice)
            terms_to_copy = sum(len(alternative.all_terms) for alternative in alternatives)
            self.spend(len(options) * (len(alternatives) + terms_to_copy // 10), path)
            alternatives = [
                Alternative(left.terms + right.terms, left.conditional + right.conditional)
                for left, right in product(alternatives, options)
            ]
        return alternatives
