"""Builders of lookup tables, groups and batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from random import Random
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


def grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    """The values of each key, in their order."""
    groups: dict[K, list[V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def batches(
    items: Iterable[V], size: int, weigh: Callable[[V], int] = lambda _: 0, limit: int = 1_000_000
) -> Iterator[list[V]]:
    """The items in order, at most `size` to a batch, whose weights add up to at most `limit`."""
    batch: list[V] = []
    total = 0
    for item in items:
        weight = weigh(item)
        if batch and (len(batch) == size or total + weight > limit):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += weight
    if batch:
        yield batch


def shuffled(count: int, random: Random) -> Iterator[int]:
    """The numbers below `count` in a random order. Each costs the same, however many there are.

    This is the Fisher-Yates shuffle, on a list of which only the changed entries are kept.
    """
    moved: dict[int, int] = {}
    for last in reversed(range(count)):
        chosen = random.randint(0, last)
        yield moved.get(chosen, chosen)
        moved[chosen] = moved.pop(last, last)


def set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


def by_word(table: Mapping[str, V]) -> dict[str, V]:
    """`{"half demi": 30}` as `{"half": 30, "demi": 30}`."""
    return {word: value for words, value in table.items() for word in words.split()}
