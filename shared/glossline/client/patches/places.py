"""Finding the leaf that a patch entry means, in a row's own fields.

An item is known by its key, or else by its exact text. Its other members only tell twins apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from glossline.client.patches.entries import LeafAddress, key_names, list_steps
from glossline.client.patches.owners import as_json
from glossline.text import leaves, rich_text
from glossline.text.json_values import Path
from glossline.text.languages import AUTO
from glossline.text.paths import lookup, name_of, value_at
from glossline.text.values import digest

PathsByDigest = dict[str, list[Path]]


class LeafFinder:
    """Finds leaves in a row's fields. Each list is read once, for all the entries."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields
        self._by_address: dict[tuple[str, str | None, str], PathsByDigest] = {}
        self._by_members: dict[str, PathsByDigest] = {}

    def find(self, leaf: LeafAddress) -> Path | None:
        """The row's path to the nested text that an entry addresses, such as `("steps", 0)`.

        None if its item is gone or edited, or has more or fewer identical twins than in the record.
        """
        alike = self._with_its_members(leaf)
        if "twin" not in leaf:
            return self._by_occurrence(leaf, alike)
        twin = leaf["twin"] or {"number": 0, "of": 1}  # Null stands for a leaf with no twin.
        return alike[int(twin["number"])] if len(alike) == twin["of"] else None

    def namesakes(self, leaf: LeafAddress) -> list[Path]:
        """The paths that fit a leaf's address: by an item key such as `sku`, or else by text."""
        key = next(iter(key_names(leaf)), None)
        pattern, language = leaf["pattern"], leaf["source_language"]
        if (pattern, key, language) not in self._by_address:
            self._by_address[pattern, key, language] = self._index(pattern, key, language)
        return self._by_address[pattern, key, language].get(_address(leaf), [])

    def _index(self, pattern: str, key: str | None, language: str) -> PathsByDigest:
        """The paths of a pattern's leaves, by address."""
        fields = {name: as_json(v) for name, v in self._fields.items() if pattern.startswith(name)}
        index: PathsByDigest = defaultdict(list)
        for path, value, flaw in _find(pattern, fields, language):
            if not flaw:
                route = leaves.route_to(fields, path, key)
                source = leaves.text_in(leaves.as_map(value, language), language)
                index[leaves.address(route, source)].append(path)
        return index

    def _with_its_members(self, leaf: LeafAddress) -> list[Path]:
        """Of the leaves that share this one's address, those whose items fit its `like`.

        A patch tells two items called "Small" apart by a member, as in `like: {"colour": "red"}`.
        """
        likes = [step.get("like", {}) for step in list_steps(leaf)]
        if not any(likes):
            return self.namesakes(leaf)
        member_names, language = [sorted(like) for like in likes], leaf["source_language"]
        cache_key = digest([leaf["pattern"], _address(leaf), member_names, language])
        if cache_key not in self._by_members:
            paths: PathsByDigest = defaultdict(list)
            for path in self.namesakes(leaf):
                paths[_members_digest(self._items(path), member_names, language)].append(path)
            self._by_members[cache_key] = paths
        return self._by_members[cache_key].get(_members_digest(likes, member_names, language), [])

    def _items(self, path: Path) -> list[Any]:
        """The list items that a path goes through, outermost first."""
        depths = [depth for depth, step in enumerate(path, 1) if isinstance(step, int)]
        return [value_at(self._fields, path[:depth]) for depth in depths]

    def _by_occurrence(self, leaf: LeafAddress, alike: list[Path]) -> Path | None:
        """Find a leaf in an entry of Glossline 0.2, which has no `twin`.

        `alike` are the namesakes that fit its `like` hints. If the hints leave just one, that is
        it. Otherwise `occurrence` counts among all the namesakes, and the one found must fit the
        hints.
        """
        if len(alike) == 1 and any("like" in step for step in list_steps(leaf)):
            return alike[0]
        occurrence = int(leaf.get("occurrence", 0))
        namesakes = self.namesakes(leaf)
        if occurrence >= len(namesakes):
            return None
        path = namesakes[occurrence]
        return path if len(alike) == len(namesakes) or path in alike else None


def _find(pattern: str, fields: Mapping[str, Any], language: str) -> Iterator[leaves.Found]:
    """The texts that a pattern matches. For Contentful, both whole sentences and their runs.

    A run is a piece of a sentence with one formatting. Glossline 0.2 patched each run on its own,
    so an entry may mean either.
    """
    found = {each.path: each for each in leaves.find(pattern, fields)}
    yield from found.values()
    if not pattern.endswith(f"..{rich_text.CONTENTFUL_TEXT}"):
        return
    for path, nodes, _ in found.values():
        if isinstance(nodes, list):
            for run in leaves.find(f"nodes..{rich_text.CONTENTFUL_TEXT}", {"nodes": nodes}):
                yield run._replace(path=(*path, *run.path[1:]))
    # Runs that hold maps of languages are seen as a sentence only once the maps are taken out.
    for sentence in leaves.find(pattern, _sources_only(fields, language)):
        has_patched_runs = isinstance(lookup(fields, name_of(sentence.path)), list)
        if has_patched_runs and sentence.path not in found:
            yield sentence


def _address(leaf: LeafAddress) -> str:
    return leaves.address(as_json(leaf["path"]), as_json(leaf.get("source")))


def _members_digest(items: list[Any], names: list[list[str]], language: str) -> str:
    """A digest of the named members of each item. `names` has one list for each item."""
    members = [
        [item.get(name) if isinstance(item, dict) else None for name in wanted]
        for item, wanted in zip(items, names, strict=True)
    ]
    return digest(_sources_only(as_json(members), language))


def _sources_only(value: Any, language: str) -> Any:
    """The value with each map of languages replaced by its source text."""
    if isinstance(value, list):
        return [_sources_only(item, language) for item in value]
    if not isinstance(value, dict):
        return value
    if language in value or AUTO in value:
        return value.get(language, value.get(AUTO))
    return {name: _sources_only(member, language) for name, member in value.items()}
