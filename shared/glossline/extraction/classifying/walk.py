"""Walking down a taxonomy: which categories each call offers, and where its picks lead."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from glossline.extraction.classifying.taxonomy import Category, Taxonomy

MAX_CALLS = 16
"""After so many calls, a walk starts no further step. It does finish reading a long list."""

# A call offers further levels while it has no more choices than this.
_CHOICES = 60
_SEARCH_HITS = 10
# The best picks of one call are opened together in the next, so that a close second is not lost.
_OPENED_TOGETHER = 2
# A category with more children than this is a long list, which is read only if no hit is picked.
_LONG_LIST = 300
_HITS_IN_A_LONG_LIST = 40
_SHORTEST_PAGE = 1_000
_MOST_PAGES = 10


@dataclass
class Menu:
    """The categories that one call offers, numbered as an outline: 3.1 lies inside 3."""

    numbers: dict[Category, str] = field(default_factory=dict)
    unfolded: set[Category] = field(default_factory=set)
    """The categories that are offered with all their children."""
    is_partial: bool = False
    """It has only some of a long list, so the right category may be missing."""
    _outermost: int = 0

    def add(self, categories: Iterable[Category]) -> None:
        """Offer each category at the outline's outermost level, unless it is offered already."""
        for category in categories:
            if category not in self.numbers:
                self._outermost += 1
                self.numbers[category] = str(self._outermost)

    def unfold(self, parent: Category, children: Sequence[Category]) -> None:
        """Offer the children beneath their parent. Those of the root stand outermost."""
        self.unfolded.add(parent)
        if parent not in self.numbers:
            self.add(children)
            return
        for position, child in enumerate(children, 1):
            self.numbers.setdefault(child, f"{self.numbers[parent]}.{position}")

    def choices(self) -> dict[str, str]:
        """By number: the name of a category that stands beneath its parent, or else its path."""
        in_order = sorted(self.numbers.items(), key=lambda item: [*map(int, item[1].split("."))])
        return {
            number: category.name if "." in number else category.path
            for category, number in in_order
        }


Choose = Callable[[Menu], list[Category]]
"""Gives the menu's categories that fit the record, best first."""


class TreeWalk:
    """One record's way down a taxonomy."""

    def __init__(self, taxonomy: Taxonomy, hits: Sequence[Category], choose: Choose) -> None:
        """`hits` are what a search of the record's words found, best first."""
        self._root, self._hits, self._choose = taxonomy.root, hits, choose
        self._calls = 0
        self._dead_ends: set[Category] = set()
        self._compared: set[Category] = set()
        """The categories whose children the model has seen side by side."""
        self.is_cut_short = False
        """The calls ran out, so a better category than the result may exist."""

    def run(self) -> Category | None:
        """The category that fits best, or None if none fits."""
        # Each entry has the picks that one step opens. The last entry is the next step.
        trail = [[self._root]]
        while self._calls < MAX_CALLS:
            opened = trail[-1]
            picks = self._step(opened)
            if picks and self._is_final(picks[0]):
                return picks[0]
            if picks:
                trail.append(picks[:_OPENED_TOGETHER])
            elif len(trail) == 1:
                return None
            else:
                # Nothing here fits, so the step before is asked again without these categories.
                self._dead_ends.update(trail.pop())
        self.is_cut_short = True
        return trail[-1][0] if len(trail) > 1 else None

    def _is_final(self, pick: Category) -> bool:
        """Whether the model chose the pick over its children and over its siblings."""
        knows_children = not pick.children or pick in self._compared
        return knows_children and self._surroundings(pick) is pick

    def _surroundings(self, pick: Category) -> Category:
        """The category to open for a pick: itself, or its parent if its siblings are unseen.

        That is so for a search hit. The word "lamp" finds Lamps, but its sibling Lamp Shades may be
        the right category. A long list is not read for this.
        """
        parent = pick.parent
        if parent is None or parent in self._compared or len(parent.children) > _LONG_LIST:
            return pick
        return parent

    def _step(self, opened: Sequence[Category]) -> list[Category]:
        """Offer what lies in the opened categories, and return the picks."""
        best = opened[0]
        is_long_list = len(best.children) > _LONG_LIST
        menu = self._menu(opened, _HITS_IN_A_LONG_LIST if is_long_list else _SEARCH_HITS)
        self._compared |= menu.unfolded
        menu.is_partial = is_long_list and best not in self._compared
        picks = self._picks(menu)
        is_hit_picked = bool(picks) and picks[0] is not best
        if menu.is_partial and not is_hit_picked:
            return self._read_through(best) or picks
        return picks

    def _picks(self, menu: Menu) -> list[Category]:
        if not menu.numbers:
            return []
        self._calls += 1
        return self._choose(menu)

    def _menu(self, opened: Sequence[Category], most_hits: int) -> Menu:
        """The opened categories with their children, then more levels if they fit, then hits."""
        menu = Menu()
        wanted = [category for pick in opened for category in (self._surroundings(pick), pick)]
        # Ancestors come first, so that a category inside another one is numbered beneath it.
        for category in sorted(dict.fromkeys(wanted), key=lambda each: len(each.lineage())):
            if category is not self._root:
                menu.add([category])
            if len(category.children) <= _LONG_LIST:
                menu.unfold(category, self._children(category))
        self._unfold_levels(menu, opened[0])
        menu.add(islice(self._hits_within(wanted, menu), most_hits))
        return menu

    def _unfold_levels(self, menu: Menu, top: Category) -> None:
        """Unfold what fits below `top`, level by level. The branches of the best hits go first."""
        if top not in menu.unfolded:
            return
        branches = self._children(top)
        with_hits = [each for hit in self._hits for each in hit.lineage() if each.parent is top]
        likely = [branch for branch in with_hits if branch not in self._dead_ends]
        waiting = deque(dict.fromkeys([*likely, *branches]))
        while waiting:
            category = waiting.popleft()
            children = self._children(category)
            if len(menu.numbers) + len(children) <= _CHOICES:
                menu.unfold(category, children)
                waiting += children

    def _hits_within(self, tops: Sequence[Category], menu: Menu) -> Iterable[Category]:
        """The search hits below these categories that the menu lacks, outside any dead end."""
        for hit in self._hits:
            above = {self._root, *hit.lineage()}
            is_within = not above.isdisjoint(tops) and above.isdisjoint(self._dead_ends)
            if is_within and hit not in menu.numbers:
                yield hit

    def _read_through(self, parent: Category) -> list[Category]:
        """Offer a long list page by page. If several pages give picks, one more call ranks them."""
        self._compared.add(parent)
        children = self._children(parent)
        size = max(_SHORTEST_PAGE, math.ceil(len(children) / _MOST_PAGES))
        picks_by_page = []
        for start in range(0, len(children), size):
            page = Menu()
            page.add(children[start : start + size])
            if picks := self._picks(page):
                picks_by_page.append(picks)
        finalists = [pick for picks in picks_by_page for pick in picks]
        if len(picks_by_page) < 2:
            return finalists
        final = Menu()
        final.add(finalists)
        return self._picks(final)

    def _children(self, parent: Category) -> list[Category]:
        return [child for child in parent.children if child not in self._dead_ends]
