"""Which top-level fields a schema's conditions and alternatives make depend on which others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from glossline.extraction.schema.dialect import Schema, target


def conditions(document: Schema, fields: Collection[str]) -> dict[str, tuple[str, ...]]:
    """For each field that a `then` or an `else` names, the fields that its `if` reads.

    Alternatives that a field's `const` tells apart are conditions on that field too.
    A schema may make two fields conditions of each other. Neither can come first, so neither is
    said to depend on the other.
    """
    reads: dict[str, set[str]] = defaultdict(set)
    for schema in _about_the_row([document], document):
        if "if" in schema:
            tested = _fields_named([schema["if"]], document)
            branches = [schema[key] for key in ("then", "else") if key in schema]
            for field in _fields_named(branches, document):
                reads[field] |= tested
        for key in ("oneOf", "anyOf"):
            alternatives = schema.get(key, ())
            tags = _tags_of(alternatives, document)
            for field in _fields_named(alternatives, document):
                reads[field] |= tags
    depends_on = {}
    for field in fields:
        tested = reads[field].intersection(fields)
        upstream = [other for other in tested if field not in _all_read_by(other, reads)]
        if upstream:
            depends_on[field] = tuple(sorted(upstream))
    return depends_on


def _about_the_row(schemas: Iterable[Schema], document: Schema) -> Iterator[Schema]:
    """These schemas, and those inside them that apply to the row itself and not to one field."""
    waiting = list(schemas)
    seen = set()
    while waiting:
        schema = waiting.pop()
        if id(schema) in seen:
            continue
        seen.add(id(schema))
        yield schema
        waiting += [schema[key] for key in ("then", "else", "not") if key in schema]
        for key in ("allOf", "anyOf", "oneOf"):
            waiting += schema.get(key, ())
        if "$ref" in schema:
            waiting.append(target(schema["$ref"], document))


def _fields_named(schemas: Iterable[Schema], document: Schema) -> set[str]:
    names: set[str] = set()
    for schema in _about_the_row(schemas, document):
        names.update(schema.get("properties", ()), schema.get("required", ()))
    return names


def _tags_of(alternatives: Sequence[Schema], document: Schema) -> set[str]:
    """The fields to which every one of the alternatives gives a `const`."""
    counts: Counter[str] = Counter()
    for alternative in alternatives:
        fixed = set()
        for schema in _about_the_row([alternative], document):
            properties = schema.get("properties", {})
            fixed |= {name for name in properties if "const" in properties[name]}
        counts.update(fixed)
    return {name for name, count in counts.items() if count == len(alternatives)}


def _all_read_by(field: str, reads: Mapping[str, set[str]]) -> set[str]:
    """The field, those that its conditions read, those that theirs read, and so on."""
    reached = set()
    waiting = {field}
    while waiting:
        current = waiting.pop()
        reached.add(current)
        waiting |= reads.get(current, set()) - reached
    return reached
