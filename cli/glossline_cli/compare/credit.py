"""How much of a person's value a model gets right: a credit for any value, and chrF for texts."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, product
from statistics import fmean
from typing import Any

from glossline.text.lookups import grouped
from glossline.text.values import is_blank, loose_digest

# Beyond this many pairs, the items that differ are paired in order instead of by likeness.
_MAX_PAIRS = 10_000
_LONGEST_RUN = 6
# The standard chrF counts recall twice as much as precision, and its formula squares that.
_RECALL_WEIGHT = 2**2


def normal_form(value: Any) -> str:
    """A digest to compare values by. The order of a list and empty members do not change it.

    It is "" for every empty value, so null, `[]` and `{"a": null}` are alike.
    """
    if isinstance(value, list):
        value = sorted(filter(None, map(normal_form, value)))
    elif isinstance(value, dict):
        forms = {key: normal_form(member) for key, member in value.items()}
        value = {key: form for key, form in forms.items() if form}
    return "" if is_blank(value) or value in ([], {}) else loose_digest(value)


def credit(value: Any, reference: Any) -> float:
    """How right a value is, from 0 to 1: an object by its properties' mean, a list by F1 score."""
    if normal_form(value) == normal_form(reference):
        return 1
    if isinstance(value, dict) and isinstance(reference, dict):
        keys = {key for key, member in [*value.items(), *reference.items()] if normal_form(member)}
        return sum(credit(value.get(key), reference.get(key)) for key in sorted(keys)) / len(keys)
    if isinstance(value, list) and isinstance(reference, list):
        return 2 * _matched(value, reference) / (len(value) + len(reference))
    return 0


def _matched(items: list[Any], references: list[Any]) -> float:
    """Pair each item with at most one reference, closest pairs first, and sum their credit."""
    unpaired = grouped((normal_form(reference), reference) for reference in references)
    items_left = []
    for item in items:
        if equal := unpaired.get(normal_form(item)):
            equal.pop()
        else:
            items_left.append(item)
    exact_matches = len(items) - len(items_left)
    references_left = list(chain.from_iterable(unpaired.values()))
    if len(items_left) * len(references_left) > _MAX_PAIRS:
        return exact_matches + sum(map(credit, items_left, references_left))
    pairs = [
        (credit(item, reference), i, j)
        for (i, item), (j, reference) in product(enumerate(items_left), enumerate(references_left))
    ]
    total = float(exact_matches)
    taken_items, taken_references = set(), set()
    for earned, i, j in sorted(pairs, reverse=True):
        if i not in taken_items and j not in taken_references:
            taken_items.add(i)
            taken_references.add(j)
            total += earned
    return total


def chrf(pairs: Sequence[tuple[str, str]]) -> float:
    """How near translations are to their references, from 0 to 100, by shared runs of letters."""
    unspaced = [("".join(found.split()), "".join(expected.split())) for found, expected in pairs]
    precisions, recalls = [], []
    for length in range(1, _LONGEST_RUN + 1):
        offered = wanted = shared = 0
        for candidate, reference in unspaced:
            # A pair is skipped if its reference is shorter than the run.
            if expected := _runs(reference, length):
                found = _runs(candidate, length)
                offered += found.total()
                wanted += expected.total()
                shared += (found & expected).total()
        if offered:
            precisions.append(shared / offered)
            recalls.append(shared / wanted)
    if not any(precisions):
        return 0.0
    precision, recall = fmean(precisions), fmean(recalls)
    return 100 * (1 + _RECALL_WEIGHT) * precision * recall / (_RECALL_WEIGHT * precision + recall)


def _runs(text: str, length: int) -> Counter[str]:
    """Each run of so many letters, counted: `abab` has `ab` twice and `ba` once."""
    return Counter(text[start : start + length] for start in range(len(text) - length + 1))
