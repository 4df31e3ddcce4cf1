"""How much of a reference value a model's value gets right, from 0 to 1."""

from itertools import chain, product
from typing import Any

from glossline.text.lookups import grouped
from glossline.text.values import is_blank, loose_digest

# Beyond this many pairs, the items that differ are paired in order instead of by likeness.
_MAX_PAIRS = 10_000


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
    """An object gets the mean of its properties, and a list the F1 score of its items."""
    if normal_form(value) == normal_form(reference):
        return 1
    if isinstance(value, dict) and isinstance(reference, dict):
        keys = {key for key, member in [*value.items(), *reference.items()] if normal_form(member)}
        return sum(credit(value.get(key), reference.get(key)) for key in sorted(keys)) / len(keys)
    if isinstance(value, list) and isinstance(reference, list):
        return 2 * _matched(value, reference) / (len(value) + len(reference))
    return 0


def _matched(items: list[Any], references: list[Any]) -> float:
    """The credit of all items, each paired with one reference, the closest pairs first."""
    unpaired = grouped((normal_form(reference), reference) for reference in references)
    others = []
    for item in items:
        if equal := unpaired.get(normal_form(item)):
            equal.pop()
        else:
            others.append(item)
    exact_matches = len(items) - len(others)
    references_left = list(chain.from_iterable(unpaired.values()))
    if len(others) * len(references_left) > _MAX_PAIRS:
        return exact_matches + sum(map(credit, others, references_left))
    pairs = [
        (credit(item, reference), i, j)
        for (i, item), (j, reference) in product(enumerate(others), enumerate(references_left))
    ]
    total = float(exact_matches)
    taken_items, taken_references = set(), set()
    for earned, i, j in sorted(pairs, reverse=True):
        if i not in taken_items and j not in taken_references:
            taken_items.add(i)
            taken_references.add(j)
            total += earned
    return total
