"""Which top-level fields a schema's conditions and alternatives make depend on which others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from glossline.extraction.schema.dialect import Schema, target


def conditions(document: Schema) -> dict[str, set[str]]:
    """For each field under a condition, the fields that the condition tests.

    "If `kind` is car, then `doors` is required" gives `{"doors": {"kind"}}`.
    """
    reads: dict[str, set[str]] = defaultdict(set)
    for schema in _about_the_row([document], document):
        for tested, branches in _branchings(schema, document):
            for field in _fields_named(branches, document):
                reads[field] |= tested
    return dict(reads)


def dependencies(
    reads: Mapping[str, set[str]], fields: Collection[str]
) -> dict[str, tuple[str, ...]]:
    """For each of the fields, the others that must come first, given the schema's `conditions`.

    A schema may make two fields conditions of each other. Neither can come first, so neither is
    said to depend on the other.
    """
    depends_on = {}
    for field in fields:
        tested = reads.get(field, set()).intersection(fields)
        upstream = [other for other in tested if field not in _all_read_by(other, reads)]
        if upstream:
            depends_on[field] = tuple(sorted(upstream))
    return depends_on


def _branchings(schema: Schema, document: Schema) -> Iterator[tuple[set[str], list[Schema]]]:
    """Each choice that a schema makes: the fields that decide it, and its branches."""
    if "if" in schema:
        branches = [schema[key] for key in ("then", "else") if key in schema]
        yield _fields_named([schema["if"]], document), branches
    for field, branch in schema.get("dependentSchemas", {}).items():
        yield {field}, [branch]
    for key in ("oneOf", "anyOf"):
        if key in schema:
            yield _tags_of(schema[key], document), schema[key]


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
        waiting += schema.get("dependentSchemas", {}).values()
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
    """The fields to which every one of the alternatives gives one fixed value."""
    counts: Counter[str] = Counter()
    for alternative in alternatives:
        fixed = set()
        for schema in _about_the_row([alternative], document):
            properties = schema.get("properties", {})
            fixed |= {name for name in properties if _is_fixed(properties[name])}
        counts.update(fixed)
    return {name for name, count in counts.items() if count == len(alternatives)}


def _is_fixed(schema: Schema) -> bool:
    """Whether it allows one value. Older drafts and OpenAPI write that as an enum of one."""
    return "const" in schema or len(schema.get("enum", ())) == 1


def _all_read_by(field: str, reads: Mapping[str, set[str]]) -> set[str]:
    """The field, those that its conditions read, those that theirs read, and so on."""
    reached = set()
    waiting = {field}
    while waiting:
        current = waiting.pop()
        reached.add(current)
        waiting |= reads.get(current, set()) - reached
    return reached
