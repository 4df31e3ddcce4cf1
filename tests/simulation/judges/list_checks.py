"""What must hold of a record's lists, and of the corrections that are set aside."""

import re
from collections import Counter

from tests.simulation.cloud import Broken
from tests.simulation.judges.items import LISTS, as_tagged, read_items

# The start of each source and each value, as far as the words that make it unique.
_PHRASE = re.compile(r"(?:The [a-z]+|Wort|Besser|Getippt)(?: zo[a-z]+)+")


def by_item(shown, truth, key):
    """A read with each item as a top-level field, under the name that the truth has for it."""
    if key.type != "recipe":
        return shown
    found = read_items(shown["fields"])
    if set(found) != set(truth.items.values()):
        raise Broken("5 late work", f"it holds {list(found)}, and not {truth.items}", key)
    names = {item.position: name for name, item in truth.items.items()}
    fields = {name: value for name, value in shown["fields"].items() if name not in LISTS}
    for name, item in truth.items.items():
        fields[name] = {"en": item.text, **found[item]}
    return shown | {
        "fields": fields,
        "provenance": {names.get(at, at): about for at, about in shown["provenance"].items()},
        "failures": [
            failure | {"field": names[failure["field"]]}
            if failure.get("field") in names
            else failure
            for failure in shown["failures"]
        ],
    }


def as_listed(truth, cell):
    """The language, the source and the value by which `set_aside` lists a cell's correction."""
    item = truth.gone.get(cell[0])
    return cell[1], item.text if item else cell[0], truth.cells[cell].aside[0]


def listed(entry):
    source = as_tagged(entry["source"]) if "path" in entry else entry["field"]
    return entry["language"], source, as_tagged(entry["value"])


def check_set_aside(shown, truth, key):
    """A correction that is not on show is listed, with the item that it was written for."""
    entries = shown.get("set_aside", ())
    expected = Counter(as_listed(truth, cell) for cell, facts in truth.cells.items() if facts.aside)
    if Counter(map(listed, entries)) != expected:
        raise Broken("4 people win", f"it sets aside {entries}, and not {list(expected)}", key)
    if len({entry["id"] for entry in entries}) < len(entries):
        raise Broken("4 people win", f"two of {entries} have one id", key)


def is_in_question(before, after, cell):
    """Whether a correction that is set aside may be meant for this item, since it was reworded."""
    item = after.items[cell[0]]
    is_new = cell[0] not in before.items
    if item.key is not None or not (is_new or after.cells[cell].in_question):
        return False
    removed = (name for name, other in after.gone.items() if other.kind == item.kind)
    return any(after.cells[name, cell[1]].aside for name in removed)


def check_doubt(cell, in_question, about, key):
    is_due = in_question and about.get("owner") == "model" and "approved" not in about
    if is_due != any(doubt["code"] == "set_aside" for doubt in about.get("doubts", ())):
        raise Broken("readers", f"{cell} is wrong about the doubt set_aside: {about}", key)


def phrases(*things):
    return frozenset(_PHRASE.findall(repr(things)))


def check_nothing_is_left(truth, stored, key):
    """All that is left of a removed item is a correction, with the item that it is for."""
    removed, kept = set(), set()
    for (name, _), facts in truth.cells.items():
        if name not in truth.gone:
            kept |= facts.words
            continue
        removed |= facts.words
        if facts.aside:
            kept |= phrases(truth.gone[name], facts.aside)
    if (removed := removed - kept) and (left := removed & phrases(stored)):
        raise Broken("erasure", f"{sorted(left)} outlived the item", key)
