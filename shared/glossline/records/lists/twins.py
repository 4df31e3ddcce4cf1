"""Telling apart twins: leaves with the same keys and the same text.

Two sizes may both be labelled "Large". Only the other members of their items, such as
`"of": "shirt"` and `"of": "pizza"`, say which is which.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from glossline.records.leaves import Leaf
from glossline.text.json_values import Path, has_long_integer
from glossline.text.leaves import Route, address
from glossline.text.lookups import grouped
from glossline.text.paths import value_at
from glossline.text.values import digest, json_size

_HINT_BYTES = 1_000


class LeafTree:
    """A record's fields, with each leaf's source text in its place, and the leaves among them."""

    def __init__(self, fields: Mapping[str, Any], leaves: Mapping[str, Leaf]) -> None:
        self.fields = fields
        self.leaves = leaves
        self._digests: dict[Path, str] = {}

    def source(self, field: str) -> Any:
        return value_at(self.fields, self.leaves[field].path)

    @cached_property
    def by_address(self) -> dict[str, list[str]]:
        """The ids of the leaves that have each address, in order. Several of them are twins."""
        leaves = self.leaves.items()
        return grouped((address(leaf.route, self.source(field)), field) for field, leaf in leaves)

    def members(self, field: str) -> str:
        """A digest of a leaf's text, and of all else in the list items that it lies in."""
        places = _places_in_items(self.leaves[field].path)
        for place in places:
            # The leaves of an inner list share their outer item, which may be large.
            if place not in self._digests:
                self._digests[place] = digest(self._other_members(place))
        return digest([self.source(field), *(self._digests[place] for place in places)])

    def with_hints(self) -> dict[str, Leaf]:
        """The leaves, with hints that let a consumer tell duplicate texts (twins) apart.

        A hint is in a step of the leaf's route, such as `"like": {"of": "pizza"}`.
        """
        hinted = dict(self.leaves)
        for twins in self.by_address.values():
            if len(twins) > 1:
                for field, route in zip(twins, self._hinted_routes(twins), strict=True):
                    hinted[field] = hinted[field]._replace(route=route)
        return hinted

    def _hinted_routes(self, twins: Sequence[str]) -> list[list[Any]]:
        """Each twin's route, with `like` at each list in which their items differ."""
        paths = [self.leaves[field].path for field in twins]
        routes = [list(self.leaves[field].route) for field in twins]
        for depth, step in enumerate(paths[0][:-1]):
            if isinstance(step, int):
                hints = self._differences([_member_of_item(path, depth) for path in paths])
                for route, like in zip(routes, hints, strict=True):
                    if like:
                        route[depth] = {**route[depth], "like": like}
        return routes

    def _differences(self, places: Sequence[Path]) -> list[dict[str, Any]]:
        """For each twin, the short members that tell its item apart: `{"of": "pizza"}`."""
        items = {place[:-1]: self._other_members(place) for place in places}
        hints: dict[Path, dict[str, Any]] = {path: {} for path in items}
        room = _HINT_BYTES
        for name in sorted({name for item in items.values() for name in item}):
            values = {path: item.get(name) for path, item in items.items()}
            size = len(name) + max(map(json_size, values.values()))
            is_comparable = all((*path, name) not in self._around_leaves for path in items)
            differs = len(set(map(digest, values.values()))) > 1
            if differs and is_comparable and size <= room and not has_long_integer(values):
                room -= size
                for path, value in values.items():
                    hints[path][name] = value
        return [hints[place[:-1]] for place in places]

    def _other_members(self, place: Path) -> dict[str, Any]:
        """The other members of a place's item: for `sizes[0].label`, all but `label`."""
        item = value_at(self.fields, place[:-1])
        if not isinstance(item, dict):
            return {}
        return {name: value for name, value in item.items() if name != place[-1]}

    @cached_property
    def _around_leaves(self) -> set[Path]:
        """The objects and lists that hold a leaf. A consumer's copy has translations in them."""
        paths = (leaf.path for leaf in self.leaves.values())
        return {path[:depth] for path in paths for depth in range(1, len(path))}


def without_hints(route: Route) -> list[Any]:
    return [
        {name: value for name, value in step.items() if name != "like"}
        if isinstance(step, dict)
        else step
        for step in route
    ]


def _places_in_items(path: Path) -> list[Path]:
    """A path cut one step past each index: `a[0].b[1].c.d` gives `a[0].b` and `a[0].b[1].c`."""
    depths = [depth for depth, step in enumerate(path[:-1]) if isinstance(step, int)]
    return [_member_of_item(path, depth) for depth in depths]


def _member_of_item(path: Path, depth: int) -> Path:
    """The path up to one step past the index at `depth`: `sizes[0].label` of `sizes[0].label.x`."""
    return path[: depth + 2]
