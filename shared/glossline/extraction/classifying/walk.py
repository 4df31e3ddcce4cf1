"""Walking down a taxonomy: which categories each call offers, and where its picks lead."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from glossline.extraction.classifying.taxonomy import Category, Taxonomy

MAX_CALLS = 16
"""After so many calls, a walk starts no further step. A step in a long list takes up to three."""
MAX_NAMES_READ = 3_000
"""How many names of long lists one walk may read whole. Each costs about 9 tokens."""

# A call offers further levels while it has no more choices than this.
_CHOICES = 60
_SEARCH_HITS = 10
# The best picks of one call are opened together in the next, so that a close second is not lost.
_OPENED_TOGETHER = 2
# A category with more children than this is a long list, which is searched before it is read.
_LONG_LIST = 300
_HITS_IN_A_LONG_LIST = 40
# The first names of a long list show the model how the list is written, and in which language.
_SAMPLES = 5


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
        """The menu for the model, by number: a full path for `3`, and only a name for `3.1`."""
        in_order = sorted(self.numbers.items(), key=lambda item: [*map(int, item[1].split("."))])
        return {
            number: category.name if "." in number else category.path
            for category, number in in_order
        }


class Choice(NamedTuple):
    """The answer to one menu."""

    picks: list[Category]
    """The menu's categories that fit the record, best first."""
    names: list[str] | None = None
    """For a partial menu: what the right category may be called. Empty if none could fit."""

    def settles(self, long_list: Category) -> bool:
        """Whether this answer makes it needless to read the rest of a long list.

        It does if the model picked something other than the list's own category, or said that no
        name in such a list could fit.
        """
        is_hit_picked = bool(self.picks) and self.picks[0] is not long_list
        return is_hit_picked or self.names == []


class TreeWalk:
    """One record's way down a taxonomy."""

    def __init__(
        self, taxonomy: Taxonomy, hits: Sequence[Category], choose: Callable[[Menu], Choice]
    ) -> None:
        """`hits` are what a search of the record's words found, best first."""
        self._root, self._hits, self._choose = taxonomy.root, hits, choose
        self._search = taxonomy.search
        self._calls = 0
        self._names_read = 0
        self._dead_ends: set[Category] = set()
        self._compared: set[Category] = set()
        """The categories whose children the model has seen side by side."""
        self.is_cut_short = False
        """The calls ran out, or a list was too long to read, so a better category may exist."""

    def run(self) -> Category | None:
        """The category that fits best, or None if none fits."""
        # Each entry has the picks that one step opens. The last entry is the next step.
        trail = [[self._root]]
        while self._calls < MAX_CALLS:
            opened = trail[-1]
            picks = self._step(opened)
            # A pick is final once the model has seen both its children and its siblings.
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
        return knows_children and self._to_open_for(pick) is pick

    def _to_open_for(self, pick: Category) -> Category:
        """The category whose children to offer next: the pick, or its parent for a search hit.

        The model has not seen a hit's siblings: "lamp" finds Lamps, but Lamp Shades may be right.
        If the siblings are too many to list, the pick itself is opened.
        """
        parent = pick.parent
        if parent is None or parent in self._compared or len(parent.children) > _LONG_LIST:
            return pick
        return parent

    def _step(self, opened: Sequence[Category]) -> list[Category]:
        """Offer what lies in the opened categories, and return the picks."""
        if len(opened[0].children) > _LONG_LIST:
            return self._step_in_long_list(opened)
        return self._choice(self._menu(opened, _SEARCH_HITS)).picks

    def _step_in_long_list(self, opened: Sequence[Category]) -> list[Category]:
        """Pick among very many children in up to three calls, stopping at one that settles it.

        The first offers the record's search hits. The second adds hits for the names that the model
        suggested. The third offers the whole list.
        """
        parent = opened[0]
        self._compared.add(parent)
        menu = self._partial_menu(opened)
        choice = self._choice(menu)
        if choice.settles(parent):
            return choice.picks

        new_hits = [hit for hit in self._search(choice.names or []) if hit not in menu.numbers]
        if new_hits:
            self._hits = [*new_hits, *self._hits]
            choice = self._choice(self._partial_menu(opened))
            if choice.settles(parent):
                return choice.picks
        return self._read_whole(parent) or choice.picks

    def _read_whole(self, parent: Category) -> list[Category]:
        """The picks from all of a long list. There are none if that would cost too much."""
        children = self._children(parent)
        if self._names_read + len(children) > MAX_NAMES_READ:
            self.is_cut_short = True
            return []
        self._names_read += len(children)
        menu = Menu()
        menu.unfold(parent, children)
        return self._choice(menu).picks

    def _choice(self, menu: Menu) -> Choice:
        """Ask the model to pick from the menu, and count the call. An empty menu needs no call."""
        # Remember whose children the model has now seen in full, for `_is_final`.
        self._compared |= menu.unfolded
        if not menu.numbers:
            return Choice([])
        self._calls += 1
        return self._choose(menu)

    def _partial_menu(self, opened: Sequence[Category]) -> Menu:
        """A menu for a list too long to show: search hits, and its first few names as samples."""
        menu = self._menu(opened, _HITS_IN_A_LONG_LIST)
        menu.add(self._children(opened[0])[:_SAMPLES])
        menu.is_partial = True
        return menu

    def _menu(self, opened: Sequence[Category], most_hits: int) -> Menu:
        """The opened categories with their children, then more levels if they fit, then hits."""
        menu = Menu()
        wanted = [category for pick in opened for category in (self._to_open_for(pick), pick)]
        # Ancestors come first, so that a category inside another one is numbered beneath it.
        for category in sorted(dict.fromkeys(wanted), key=lambda each: len(each.lineage())):
            if category is not self._root:
                menu.add([category])
            if len(category.children) <= _LONG_LIST:
                menu.unfold(category, self._children(category))
        self._unfold_levels(menu, opened[0])
        menu.add(islice(self._hits_within(set(wanted), menu), most_hits))
        return menu

    def _unfold_levels(self, menu: Menu, top: Category) -> None:
        """Add deeper levels below `top` while there is room, branches with search hits first."""
        if top not in menu.unfolded:
            return
        branches = self._children(top)
        depth = len(top.ancestors)
        with_hits = dict.fromkeys(
            hit.lineage()[depth] for hit in self._hits if top in hit.ancestors
        )
        likely = [branch for branch in with_hits if branch not in self._dead_ends]
        waiting = deque(dict.fromkeys([*likely, *branches]))
        while waiting:
            category = waiting.popleft()
            children = self._children(category)
            if len(menu.numbers) + len(children) <= _CHOICES:
                menu.unfold(category, children)
                waiting += children

    def _hits_within(self, tops: set[Category], menu: Menu) -> Iterable[Category]:
        """The search hits below these categories that the menu lacks, outside any dead end."""
        for hit in self._hits:
            is_open = hit.is_within(tops) and not hit.is_within(self._dead_ends)
            if is_open and hit not in menu.numbers:
                yield hit

    def _children(self, parent: Category) -> list[Category]:
        return [child for child in parent.children if child not in self._dead_ends]
