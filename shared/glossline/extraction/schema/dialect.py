"""Rewrite a schema of any draft as plain 2020-12, so that the rest of the package knows one.

The result holds only known, well-formed keywords. Every reference points into one flat `$defs`,
so nothing later has an address that it could fetch.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import regex
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT4, DRAFT7, DRAFT202012

from glossline.errors import BadConfig
from glossline.extraction.schema.values import MAX_JSON_DEPTH, flaw, is_number
from glossline.text.lookups import set_of

if TYPE_CHECKING:
    from referencing._core import Resolver

Schema = dict[str, Any]

MAX_SUBSCHEMAS = 20_000
TYPES = ("string", "integer", "number", "boolean", "array", "object", "null")
# Where a subschema stands in the user's file. Validators ignore it.
ORIGIN = "$origin"

_ONE_SCHEMA = set_of("""items contains additionalProperties propertyNames not if then else
    unevaluatedItems unevaluatedProperties""")
_SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_NOTES = ("title", "description", "format")
_NUMBERS = set_of("""minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems
    maxItems minContains maxContains minProperties maxProperties""")


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


# Keywords that hold no subschema: a test of the value, and what the error says that it must be.
_PLAIN: dict[str, tuple[Callable[[Any], bool], str]] = {
    **dict.fromkeys(_NUMBERS, (is_number, "a number")),
    "type": (lambda v: _is_names(v) and set(v) <= set(TYPES), f"among {', '.join(TYPES)}"),
    "enum": (lambda v: isinstance(v, list), "a list"),
    "const": (lambda v: True, "a value"),
    "multipleOf": (lambda v: is_number(v) and v > 0, "a number above 0"),
    "pattern": (lambda v: isinstance(v, str), "a string"),
    "uniqueItems": (lambda v: isinstance(v, bool), "true or false"),
    "required": (_is_names, "a list of names"),
    "dependentRequired": (
        lambda v: isinstance(v, dict) and all(map(_is_names, v.values())),
        "a map of lists of names",
    ),
}


def normalise(schema: Mapping[str, Any]) -> Schema:
    """The schema rewritten in JSON Schema 2020-12. Raises `BadConfig` with the fault's path."""
    if not isinstance(schema, Mapping):
        raise BadConfig("$", "the schema must be a JSON object")
    if cause := flaw(dict(schema), MAX_JSON_DEPTH):
        raise BadConfig("$", f"the schema {cause}")
    return _Rewriter(dict(schema)).document()


def target(reference: str, document: Schema) -> Schema:
    """What a reference of a normalised document points to."""
    found: Schema = document["$defs"][reference.rpartition("/")[2]]
    return found


class _Rewriter:
    def __init__(self, root: Schema) -> None:
        draft = re.search(r"draft-0(\d)", str(root.get("$schema")))
        self.spec = DRAFT202012
        if draft:
            self.spec = DRAFT4 if draft[1] < "6" else DRAFT7
        own_id = next((root[key] for key in ("$id", "id") if isinstance(root.get(key), str)), "")
        base = own_id.partition("#")[0]
        registry: Registry[Any] = Registry().with_resource(base, self.spec.create_resource(root))
        self.top = registry.resolver(base)
        self.anchors = {
            address + name: node for name, node in _old_anchors(root) for address in ("", base)
        }
        # The name in `$defs` of each subschema that is referred to, by its `id()`.
        self.names: dict[int, str] = {}
        self.pending: list[tuple[str, Any, str, Resolver[Any]]] = []
        self.count = 0

    def document(self) -> Schema:
        # The root is a definition like any other, so that `#` leads back to the very same one.
        root = self.refer("#", "$", self.top)
        definitions = {}
        while self.pending:
            name, node, path, scope = self.pending.pop()
            definitions[name] = self.rewrite(node, path, scope)
        return {"$ref": root, "$defs": definitions}

    def rewrite(self, node: Any, path: str, scope: "Resolver[Any]") -> Schema:
        """One subschema in JSON Schema 2020-12, with its references pointing into `$defs`."""
        self.count += 1
        if self.count > MAX_SUBSCHEMAS:
            raise BadConfig(path, f"the schema has more than {MAX_SUBSCHEMAS:,} subschemas")
        if isinstance(node, bool):
            return {} if node else {"not": {}}
        if not isinstance(node, dict):
            raise BadConfig(path, "must be a schema: an object, true or false")
        rewritten: Schema = {key: node[key] for key in _NOTES if isinstance(node.get(key), str)}
        if keyword := next((key for key in _REFERENCES if key in node), None):
            rewritten["$ref"] = self.refer(node[keyword], f"{path}.{keyword}", scope)
        # Up to draft 7, a reference hides the keywords beside it.
        if not keyword or self.spec is DRAFT202012:
            node = _modernise(node)
            rewritten |= _plain_keywords(node, path) | self.subschemas(node, path, scope)
        if rewritten:  # `{}` stays empty, so that it still reads as "anything goes".
            rewritten[ORIGIN] = path
        return rewritten

    def subschemas(self, node: Schema, path: str, scope: "Resolver[Any]") -> Schema:
        def child(value: Any, step: str) -> Schema:
            return self.rewrite(value, f"{path}.{step}", self.enter(value, scope))

        rewritten: Schema = {}
        for key, value in node.items():
            if key in _ONE_SCHEMA:
                # Validators word their messages better for a plain false.
                closes = value is False and key.endswith(("Properties", "Items", "items"))
                rewritten[key] = False if closes else child(value, key)
            elif key in _SCHEMA_LISTS:
                _expect(isinstance(value, list), f"{path}.{key}", "a list of schemas")
                rewritten[key] = [child(v, f"{key}[{index}]") for index, v in enumerate(value)]
            elif key in _SCHEMA_MAPS:
                _expect(isinstance(value, dict), f"{path}.{key}", "a map of schemas")
                rewritten[key] = {name: child(v, f"{key}.{name}") for name, v in value.items()}
        for pattern in rewritten.get("patternProperties", ()):
            _check_pattern(pattern, f"{path}.patternProperties")
        return rewritten

    def enter(self, node: Any, scope: "Resolver[Any]") -> "Resolver[Any]":
        """The resolver for references inside a subschema. Its own `$id` changes their base."""
        keyword = "id" if self.spec is DRAFT4 else "$id"
        if isinstance(node, dict) and isinstance(node.get(keyword), str):
            with suppress(ValueError):  # an id that is no address changes nothing
                return scope.in_subresource(self.spec.create_resource(node))
        return scope

    def refer(self, reference: Any, path: str, scope: "Resolver[Any]") -> str:
        """The address in the flat `$defs` that replaces a reference, such as `#/$defs/3`."""
        _expect(isinstance(reference, str), path, "a string")
        # Generators give every subschema an id, and still mean the file's root by `#`.
        for resolver in (scope, self.top):
            try:
                found = resolver.lookup(reference)
            except (Unresolvable, AttributeError, TypeError, ValueError):
                continue  # the last three are how the library meets a malformed document
            return self.define(found.contents, reference, found.resolver)
        if reference in self.anchors:
            return self.define(self.anchors[reference], reference, self.top)
        if reference.startswith("#"):
            raise BadConfig(path, f"{reference} points to nothing in this schema")
        raise BadConfig(path, f"{reference} is outside this schema; copy it into $defs")

    def define(self, node: Any, reference: str, scope: "Resolver[Any]") -> str:
        """The node's address in `$defs`. A new node is numbered, and queued for rewriting."""
        if id(node) not in self.names:
            name = self.names[id(node)] = str(len(self.names))
            path = reference.replace("#", "$").replace("/", ".")  # `#/a/b` becomes `$.a.b`.
            self.pending.append((name, node, path, scope))
        return f"#/$defs/{self.names[id(node)]}"


def _old_anchors(root: Schema) -> Iterator[tuple[str, Schema]]:
    """Each old-style anchor, `"$id": "#name"`, with its subschema. `referencing` misses some."""
    pending: list[Any] = [root]
    seen = set()
    while pending:
        node = pending.pop()
        if not isinstance(node, dict | list) or id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, list):
            pending += node
            continue
        pending += node.values()
        name = node.get("$id", node.get("id"))
        if isinstance(name, str) and re.fullmatch(r"#[^/]+", name):
            yield name, node


def _modernise(original: Schema) -> Schema:
    """One subschema, with the spellings of older drafts and OpenAPI replaced."""
    node = dict(original)
    if isinstance(node.get("type"), str):
        node["type"] = [node["type"]]
    if node.get("type") == ["any"]:
        del node["type"]
    if node.get("nullable") is True and isinstance(node.get("type"), list):
        node["type"] = [*node["type"], "null"]
    if isinstance(node.get("required"), bool):
        del node["required"]
    for bound, exclusive in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(node.get(exclusive), bool):
            is_exclusive = node.pop(exclusive)
            if is_exclusive and bound in node:
                node[exclusive] = node.pop(bound)
    if isinstance(node.get("items"), list):
        node["prefixItems"] = node.pop("items")
        if "additionalItems" in node:
            node["items"] = node["additionalItems"]
    if isinstance(needs := node.get("dependencies"), dict):
        node["dependentRequired"] = {key: v for key, v in needs.items() if isinstance(v, list)}
        node["dependentSchemas"] = {key: v for key, v in needs.items() if not isinstance(v, list)}
    return node


def _plain_keywords(node: Schema, path: str) -> Schema:
    rewritten = {key: value for key, value in node.items() if key in _PLAIN}
    for key, value in rewritten.items():
        fits, wanted = _PLAIN[key]
        _expect(fits(value), f"{path}.{key}", wanted)
    if "pattern" in rewritten:
        _check_pattern(rewritten["pattern"], f"{path}.pattern")
    return rewritten


def _check_pattern(pattern: str, path: str) -> None:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise BadConfig(path, f"is not a usable regular expression: {error}") from error


def _expect(holds: bool, path: str, wanted: str) -> None:
    if not holds:
        raise BadConfig(path, f"must be {wanted}")
