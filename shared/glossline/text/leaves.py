"""Leaves: the texts that a pattern matches inside a field, and what each is known by.

A leaf in a list is known by its item's key, if the configuration names one, or else by its own
text. Its position is never a part of that. A save and a consumer find leaves by this same code.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeGuard

from glossline.text import rich_text
from glossline.text.json_values import Path
from glossline.text.languages import AUTO, parse_language
from glossline.text.paths import PatternStep, lookup, matches, name_of, parse_pattern
from glossline.text.values import digest, to_json

_LONGEST_KEY = 256
_INDEX = re.compile(r"\[\d+\]")

Route = Sequence[Any]
"""A path as patches give it: a list's step is `{"index": 1}`, perhaps with `key` or `like`."""


class Found(NamedTuple):
    path: Path
    value: Any
    """A text or a map of languages. The text of a rich-text sentence is a list of nodes."""
    flaw: str | None = None
    """Why the pattern does not fit here."""


def find(pattern: str, fields: Mapping[str, Any]) -> Iterator[Found]:
    """Every place that a pattern reaches, in order. It passes over missing, null and blank."""
    if parsed := parse_pattern(pattern):
        yield from _walk(fields.get(parsed.field), parsed.steps, (parsed.field,))


def text_at(fields: Mapping[str, Any], name: str) -> Any:
    """What an entry of `extract.from` reads: a field, or what is at a path such as `sheet.text`.

    The texts that a pattern such as `pages[].text` reaches are joined, each as a paragraph.
    A value there that is no text, such as a number, is read as JSON.
    """
    value = lookup(fields, name)
    if value is not None:
        return value
    texts = []
    for found in find(name, fields):
        if not found.flaw:
            texts.append(rich_text.as_text(found.value))
        elif matches(name, name_of(found.path)):
            texts.append(to_json(found.value))
    return "\n\n".join(texts) or None


def not_a_text(value: Any, name: str) -> str:
    hint = f" (to translate its items, configure {name}[])" if isinstance(value, list) else ""
    return f"must be a string, or a map from language to string{hint}"


def is_language_map(value: Any) -> TypeGuard[dict[str, Any]]:
    return has_languages(value) and all(isinstance(text, str | None) for text in value.values())


def has_languages(value: Any) -> TypeGuard[dict[str, Any]]:
    """Whether the value is an object whose keys are the tags of different languages."""
    if not isinstance(value, dict):
        return False
    try:
        return len({parse_language(tag) for tag in value}) == len(value)
    except ValueError:
        return False


def as_map(value: Any, base_language: str) -> dict[str, Any]:
    """A saved text by language. A lone text, or one under `auto`, is in the base language."""
    texts: dict[str, Any] = value if isinstance(value, dict) else {AUTO: value}
    if AUTO not in texts:
        return texts
    base = parse_language(base_language)
    others = {
        tag: text for tag, text in texts.items() if tag != AUTO and parse_language(tag) != base
    }
    return {base_language: texts[AUTO], **others}


def text_in(value: Any, language: str) -> Any:
    """A leaf's text in one language, however the map spells it. A string is returned as it is."""
    if not isinstance(value, dict):
        return value
    meant = parse_language(language)
    return next((text for tag, text in value.items() if parse_language(tag) == meant), None)


def route_to(fields: Mapping[str, Any], path: Path, key: str | None) -> list[Any]:
    """A path as a `Route`. A list item with the member `key` is also known by its value.

    `("sizes", 1)` with the key "sku" gives `["sizes", {"index": 1, "key": {"sku": "M"}}]`.
    """
    route: list[Any] = []
    value: Any = fields
    for step in path:
        value = value[step]
        if isinstance(step, str):
            route.append(step)
        elif key and isinstance(value, dict) and isinstance(value.get(key), str | int | float):
            route.append({"index": step, "key": {key: _fit_for_an_event(value[key])}})
        else:
            route.append({"index": step})
    return route


def path_along(route: Route) -> Path:
    return tuple(step if isinstance(step, str) else step["index"] for step in route)


def is_known_by_text(route: Route) -> bool:
    """Whether the route passes a list item that has no key, so only its text identifies it."""
    return any(isinstance(step, dict) and "key" not in step for step in route)


def address(route: Route, source: Any) -> str:
    """A digest that identifies a text in a list, wherever its item moves.

    It covers the route without indexes, and the text if an item has no key. Duplicates share it.
    """
    steps = [step if isinstance(step, str) else step.get("key") for step in route]
    return digest([steps, source if is_known_by_text(route) else None])


def _fit_for_an_event(key: str | float) -> str | float:
    """A list item's key as an event can carry it: a huge integer as text, a long one hashed."""
    if isinstance(key, int) and abs(key) >= 2**63:
        key = str(key)
    return digest(key) if isinstance(key, str) and len(key) > _LONGEST_KEY else key


def _walk(value: Any, steps: Sequence[PatternStep], path: Path) -> Iterator[Found]:
    """Follow a pattern's remaining steps from `value`, which stands at `path`."""
    if value is None:
        return
    if not steps:
        if isinstance(value, str):
            if value.strip():
                yield Found(path, value)
        elif is_language_map(value):
            yield Found(path, value)
        else:
            yield Found(path, value, not_a_text(value, _INDEX.sub("[]", name_of(path))))
        return
    (kind, key), rest = steps[0], steps[1:]
    if kind == "[]" and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _walk(item, rest, (*path, index))
    elif kind == "." and isinstance(value, dict):
        yield from _walk(value.get(key), rest, (*path, key))
    elif kind == ".." and isinstance(value, dict | list):
        yield from _search(value, key, rest, path)
    else:
        shape = {"[]": "a list", ".": "an object", "..": "an object or a list"}[kind]
        yield Found(path, value, f"must be {shape}")


def _search(value: Any, key: str, rest: Sequence[PatternStep], path: Path) -> Iterator[Found]:
    """Follow `..key`: find the key at any depth, and search inside it if it holds no text.

    In rich text, `..text` finds each sentence whole, and skips code blocks.
    """
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _search(item, key, rest, (*path, index))
    if not isinstance(value, dict):
        return
    may_be_rich_text = key in (rich_text.TEXT, rich_text.CONTENTFUL_TEXT) and not rest
    if may_be_rich_text and key == rich_text.TEXT and rich_text.is_code_block(value):
        return
    for name, member in value.items():
        here = (*path, name)
        holds_nodes = may_be_rich_text and name in rich_text.CHILD_KEYS and key not in value
        sentence = _sentence(member, here, key) if holds_nodes else None
        if sentence is not None:
            yield from sentence
            continue
        reached = _walk(member, rest, here) if name == key else ()
        filled = [found for found in reached if found.value and not found.flaw]
        yield from filled or _search(member, key, rest, here)


def _sentence(nodes: Any, path: Path, key: str) -> list[Found] | None:
    """A rich-text node's children as one text to translate: `[found]`, or `[]` if it is blank.

    None tells the caller to search inside them: they are no sentence, or just one run of text.
    """
    if has_languages(nodes) and any(_are_runs(text, key) for text in nodes.values()):
        fits = all(text is None or rich_text.are_nodes(text) for text in nodes.values())
        return [Found(path, nodes, None if fits else "must have a list of nodes in each language")]
    if not _are_runs(nodes, key):
        return None
    if len(nodes) == 1 and rich_text.is_prose(nodes[0]):
        return None
    if any(isinstance(run.get(key), dict) for run in rich_text.runs(nodes)):
        if key == rich_text.CONTENTFUL_TEXT:
            # Glossline 0.2 stored these runs as leaves, so their maps may hold a person's text.
            return None
        flaw = "is one sentence: give a map from language to its nodes, not a map in each run"
        return [Found(path, nodes, flaw)]
    return [Found(path, nodes)] if rich_text.words(nodes) else []


def _are_runs(nodes: Any, key: str) -> TypeGuard[list[rich_text.Node]]:
    """Whether these are the runs of a sentence, and keep their text under the pattern's key."""
    if not rich_text.is_sentence(nodes):
        return False
    return any(key in node and rich_text.text_key(node) == key for node in nodes)
