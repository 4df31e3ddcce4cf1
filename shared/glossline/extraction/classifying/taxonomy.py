"""A tree of categories, and a search of it by the words of a text."""

import math
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import regex

from glossline.text.lookups import grouped
from glossline.text.search import search_terms, searchable

SEPARATOR = " > "
# These scripts put no spaces between words, so each pair of neighbouring characters counts as one.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_PAIR = regex.compile(rf"[{_UNSPACED}]{{2}}")
_WORD = regex.compile(rf"[^\W_{_UNSPACED}]+")
# A stem is the start of a word, so that "lamps" finds "lamp" and "Lampe" in any language.
_SHORTEST_STEM, _LONGEST_STEM = 3, 5
# In a search, a word in the name of a node's ancestor counts for this share of one in its own name.
_ANCESTOR_WEIGHT = 0.3


@dataclass(eq=False, slots=True)
class Category:
    """A node of the tree."""

    name: str
    path: str
    """Such as `Home > Lighting > Lamps`. It is empty for the root, which is no category itself."""
    parent: "Category | None"
    ancestors: tuple["Category", ...] = ()
    """From the root down to the parent. Siblings share one tuple."""
    id: str | None = None
    children: list["Category"] = field(default_factory=list)

    @property
    def value(self) -> str:
        """What a record stores."""
        return self.id or self.path

    def lineage(self) -> list["Category"]:
        """The category's ancestors from the top level down, and then the category itself."""
        return [*self.ancestors, self][1:]

    def is_within(self, categories: set["Category"]) -> bool:
        """Whether it is one of the categories, or lies below one."""
        return self in categories or not categories.isdisjoint(self.ancestors)


class Taxonomy:
    """It never changes once built, so threads may share it."""

    def __init__(self, ids_and_paths: Iterable[Sequence[Any]]) -> None:
        """An ancestor that is not listed itself becomes a category with no id.

        Several ids may have one path, as where a translation gives two categories one name. A child
        then belongs to the last of them that is listed before it.
        """
        self.root = Category("", "", parent=None)
        self._categories: list[Category] = []
        self._last_at_path: dict[str, Category] = {"": self.root}
        self._by_id: dict[str, Category] = {}
        self._indexing = threading.Lock()
        for category_id, path in ids_and_paths:
            category = self._at(path)
            if category_id and category.id:
                category = self._added(path)
            if category_id:
                category.id = category_id
                self._by_id[category_id] = category

    def __iter__(self) -> Iterator[Category]:
        return iter(self._categories)

    def find(self, value: Any) -> Category | None:
        """The one category with this id or path, however the path is spaced or capitalised."""
        if isinstance(value, bool) or not isinstance(value, str | int):
            return None
        text = str(value).strip()
        if text in self._by_id:
            return self._by_id[text]
        alike = self._by_loose_path.get(_loose(text), [])
        exact = [category for category in alike if category.path == text]
        found = exact or alike
        return found[0] if len(found) == 1 else None

    def search(self, texts: Sequence[str]) -> list[Category]:
        """The categories whose names have a word of the texts, the best match first.

        A rare word counts for more than a common one, and a name counts for more if more of it is
        found. A word of a short text, such as a title, counts for more than one of a long text.
        """
        with self._indexing:  # Or each thread of a batch would build the index at the same time.
            by_term = self._by_term
        prominence: dict[str, float] = {}
        for terms in map(terms_of_text, texts):
            for term in terms:
                prominence[term] = prominence.get(term, 0) + 1 / math.sqrt(len(terms))
        weights: dict[Category, float] = {}
        terms_found: Counter[Category] = Counter()
        for term in sorted(prominence.keys() & by_term.keys()):
            categories = by_term[term]
            rarity = math.log(1 + len(self._categories) / len(categories))
            terms_found.update(categories)
            for category in categories:
                weights[category] = weights.get(category, 0) + rarity * prominence[term]
        by_name = {
            category: weight * terms_found[category] / len(self._terms[category])
            for category, weight in weights.items()
        }

        @cache  # Thousands of hits may have only a few hundred parents.
        def best_of(ancestors: tuple[Category, ...]) -> float:
            return max(by_name.get(ancestor, 0) for ancestor in ancestors)

        def score(category: Category) -> float:
            return by_name[category] + _ANCESTOR_WEIGHT * best_of(category.ancestors)

        return sorted(by_name, key=score, reverse=True)

    def matching(self, query: str | None) -> list[Category]:
        """For a person's search: the categories whose path has every word of the query.

        The one with that very id or path comes first, then those whose own name has the most of the
        words, shorter names first. With no words, the top level is listed.
        """
        words = search_terms(query)
        if not words:
            return self.root.children
        exact = self.find(query)

        def rank(category: Category) -> tuple[bool, int, int]:
            name = searchable(category.name)
            return category is not exact, sum(word not in name for word in words), len(name)

        paths = self._searchable_paths.items()
        matches = [category for category, path in paths if all(word in path for word in words)]
        return sorted(dict.fromkeys([exact, *matches] if exact else matches), key=rank)

    def _at(self, path: str) -> Category:
        return self._last_at_path.get(path) or self._added(path)

    def _added(self, path: str) -> Category:
        """Add and return a new category at this path, creating any ancestors that are missing."""
        parent_path, _, name = path.rpartition(SEPARATOR)
        parent = self._at(parent_path)
        # Siblings share one tuple of ancestors, to save memory.
        ancestors = parent.children[0].ancestors if parent.children else (*parent.ancestors, parent)
        category = Category(name, path, parent, ancestors)
        parent.children.append(category)
        self._categories.append(category)
        self._last_at_path[path] = category
        return category

    @cached_property
    def _by_loose_path(self) -> dict[str, list[Category]]:
        return grouped((_loose(category.path), category) for category in self)

    @cached_property
    def _searchable_paths(self) -> dict[Category, str]:
        return {category: searchable(category.path) for category in self}

    @cached_property
    def _terms(self) -> dict[Category, set[str]]:
        return {category: terms_of_name(category.name) for category in self}

    @cached_property
    def _by_term(self) -> dict[str, list[Category]]:
        return grouped((term, category) for category in self for term in self._terms[category])


def _loose(path: str) -> str:
    return "".join(path.casefold().split())


def terms_of_name(name: str) -> set[str]:
    """What a category is found by: each word of its name, and each word's stem, such as `lamp-`."""
    words = _words(name)
    stems = (word[: max(len(word) - 1, _SHORTEST_STEM)][:_LONGEST_STEM] for word in words)
    return words | {f"{stem}-" for stem in stems if len(stem) >= _SHORTEST_STEM}


def terms_of_text(text: str) -> set[str]:
    """Each word of a text, and each start of a word that could be the stem of a name."""
    words = _words(text)
    lengths = range(_SHORTEST_STEM, _LONGEST_STEM + 1)
    return words | {f"{word[:length]}-" for word in words for length in lengths}


def _words(text: str) -> set[str]:
    folded = searchable(text)
    return {*_WORD.findall(folded), *_PAIR.findall(folded, overlapped=True)}
