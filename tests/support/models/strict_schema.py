"""The provider's published rules for strict output schemas, written apart from the compiler."""

import re

MAX_OPTIONAL = 12  # Bedrock's limit. Anthropic's own API allows 24.
MAX_UNIONS = 16
MAX_ENUM_MEMBERS = 500  # It stands in for the limit on a grammar's size, which is unpublished.
TYPES = {"object", "array", "string", "integer", "number", "boolean", "null"}
FORMATS = {
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "uri",
    "ipv4",
    "ipv6",
    "uuid",
}
KEYWORDS = {
    "type", "enum", "const", "anyOf", "allOf", "$ref", "$defs", "default", "required", "properties",
    "additionalProperties", "items", "minItems", "pattern", "format", "description", "title",
}  # fmt: skip


def refusal(wire_schema):
    """The provider's words for a schema that it will not enforce, or None."""
    found = violations(wire_schema)
    if any("more than" in reason for reason in found):
        return "Schema is too complex."
    if found:
        return f"Invalid schema: {'; '.join(found)}"
    nodes = _nodes(wire_schema, "$", wire_schema, (), [])
    if sum(len(node.get("enum", ())) for _, node in nodes) > MAX_ENUM_MEMBERS:
        return "The compiled grammar is too large, which would cause performance issues."
    return None


def violations(wire_schema):
    """Every published rule that a schema breaks."""
    if not isinstance(wire_schema, dict) or wire_schema.get("type") != "object":
        return ["$: the root is not an object"]
    found = []
    nodes = list(_nodes(wire_schema, "$", wire_schema, (), found))
    for path, node in nodes:
        found += [
            f"{path}: {fault}" for rule in (_keywords, _types, _members) for fault in rule(node)
        ]
    optional = sum(len({*n.get("properties", ())} - {*n.get("required", ())}) for _, n in nodes)
    unions = sum("anyOf" in n or isinstance(n.get("type"), list) for _, n in nodes)
    if optional > MAX_OPTIONAL:
        found.append(f"$: {optional} optional properties, more than {MAX_OPTIONAL}")
    if unions > MAX_UNIONS:
        found.append(f"$: {unions} union types, more than {MAX_UNIONS}")
    return found


def _nodes(node, path, root, refs, found):
    """Each schema as often as it is used, which is the harsher way to count a definition."""
    if not isinstance(node, dict):
        found.append(f"{path}: not a schema object")
        return
    yield path, node
    if (ref := node.get("$ref")) in refs:
        found.append(f"{path}: recursion")
    elif ref is not None:
        target = root.get("$defs", {}).get(ref.removeprefix("#/$defs/"))
        yield from _nodes(target, f"{path}.$ref", root, (*refs, ref), found)
    for name, child in node.get("properties", {}).items():
        yield from _nodes(child, f"{path}.{name}", root, refs, found)
    if "items" in node:
        yield from _nodes(node["items"], f"{path}[]", root, refs, found)
    for index, child in enumerate([*node.get("anyOf", ()), *node.get("allOf", ())]):
        yield from _nodes(child, f"{path}|{index}", root, refs, found)


def _keywords(node):
    yield from (f"{keyword} is not supported" for keyword in node if keyword not in KEYWORDS)
    if "format" in node and node["format"] not in FORMATS:
        yield f"format {node['format']} is not supported"
    if node.get("minItems", 0) not in (0, 1):
        yield "minItems is above 1"
    if re.search(r"\\[1-9bB]|\(\?<?[=!]", node.get("pattern", "")):
        yield "the pattern has a backreference, lookaround or word boundary"
    if "anyOf" in node and ("type" in node or "properties" in node):
        yield "anyOf stands beside type or properties"
    if not node.keys() & {"type", "enum", "const", "anyOf", "allOf", "$ref"}:
        yield "no type"


def _types(node):
    declared = node.get("type", [])
    types = set(declared) if isinstance(declared, list) else {declared}
    if types - TYPES:
        yield "unknown type"
    if "object" in types and node.get("additionalProperties") is not False:
        yield "additionalProperties is not false"
    if "array" in types and "items" not in node:
        yield "an array has no items"
    if {*node.get("required", ())} - {*node.get("properties", ())}:
        yield "a required property is not declared"


def _members(node):
    if "enum" in node and isinstance(node.get("type"), list):
        yield "enum stands beside a type list"
    if node.get("enum") == [] or node.get("anyOf") == []:
        yield "nothing to choose from"
    if any(
        isinstance(member, dict | list) for member in [*node.get("enum", ()), node.get("const")]
    ):
        yield "an enum member or const is not a scalar"
