"""The lists of a recipe, and which of their items is which. It uses nothing of the product.

| List | An item | Is known by |
|---|---|---|
| `tags` | A text | Its text |
| `steps` | A `text`, perhaps a `tip`, and members that are not translated | Its text |
| `sizes` | A `label` | Its `sku` |
| `story` | A paragraph of rich text, in one run or in two | Its text |
"""

import json
from collections import Counter, defaultdict
from itertools import count
from typing import NamedTuple
from zlib import crc32

LISTS = ("tags", "steps", "sizes", "story")
BOLD, END_BOLD = "<g1>", "</g1>"


class Item(NamedTuple):
    """One translated text in a list."""

    path: tuple
    kind: str
    """The path that configures it, such as `steps[].text`."""
    text: str
    """Its source. Rich text is written with tags."""
    key: int | None = None
    members: str = ""
    """Everything else that its item holds, without translations."""
    is_twin: bool = False
    """Its list has another item with the same text."""

    @property
    def list(self):
        return self.path[0]

    @property
    def known_by(self):
        return self.kind, self.text if self.key is None else self.key

    @property
    def position(self):
        """As the API writes it: `steps[0].text`."""
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path[1:])
        return self.list + "".join(steps)


def read_items(fields):
    """Each item in a save, a read or a consumer's row, with its translations by language."""
    items = [
        item
        for name in LISTS
        for index, entry in enumerate(entries(fields, name))
        for item in _READERS[name](index, entry)
    ]
    how_many = Counter(item.known_by for item in items)
    found = {}
    for item in items:
        texts = texts_at(fields, item.path)
        translations = {tag: as_tagged(t) for tag, t in texts.items() if t and tag != "en"}
        found[item._replace(is_twin=how_many[item.known_by] > 1)] = translations
    return found


def entries(fields, name):
    """The list itself, which may be changed in place."""
    value = fields.get(name)
    if value is None:
        return []
    return value["content"] if name == "story" else value


def texts_at(fields, path):
    """An item's map of languages."""
    for step in path:
        fields = fields[step]
    return fields


def as_tagged(value):
    if not isinstance(value, list):
        return value
    return "".join(
        BOLD + run["text"] + END_BOLD if "marks" in run else run["text"] for run in value
    )


def as_saved(text):
    """The reverse of `as_tagged`, for a text whose bold run comes last."""
    plain, _, bold = text.removesuffix(END_BOLD).partition(BOLD)
    if not bold:
        return text
    marked = {"type": "text", "text": bold, "marks": [{"type": "bold"}]}
    return [{"type": "text", "text": plain}, marked]


def _tag(index, texts):
    yield Item(("tags", index), "tags[]", texts["en"])


def _step(index, step):
    translated = [name for name in ("text", "tip") if name in step]
    sources = step | {name: step[name]["en"] for name in translated}
    members = json.dumps(sources, sort_keys=True)
    for name in translated:
        yield Item(("steps", index, name), f"steps[].{name}", sources[name], members=members)


def _size(index, size):
    yield Item(("sizes", index, "label"), "sizes[].label", size["label"]["en"], key=size["sku"])


def _paragraph(index, paragraph):
    path, texts = ("story", "content", index, "content"), paragraph["content"]
    if isinstance(texts, list):
        path, texts = (*path, 0, "text"), texts[0]["text"]
    yield Item(path, "story..text", as_tagged(texts["en"]), members=json.dumps(paragraph["attrs"]))


_READERS = {"tags": _tag, "steps": _step, "sizes": _size, "story": _paragraph}


def name_items(saved, living, missed):
    """Give each item of a save the name that it has had since it was first saved.

    `living` are the items before the save, and `missed` the removed ones for which a correction
    is waiting, both by name. Returns the save's items by name.
    """
    alike = defaultdict(list)
    for item in saved:
        alike[item.known_by].append(item)
    names = {}
    for known_by, items in alike.items():
        here = {name: item for name, item in living.items() if item.known_by == known_by}
        away = {name: item for name, item in missed.items() if item.known_by == known_by}
        names |= _earlier_names(items, here, away)
        for item in items:
            if item not in names:
                taken = {*living, *missed, *names.values()}
                names[item] = _new_name(item, taken)
    return {names[item]: item for item in saved}


def _earlier_names(items, here, away):
    """Of the items that have one key or one text, those that have been saved before."""
    names, unclaimed = {}, here | away
    for item in items:
        # Twins go by their other members, and wholly identical ones by their order.
        same = [name for name, other in unclaimed.items() if other.members == item.members]
        if same:
            names[item] = same[0]
            del unclaimed[same[0]]
    # A lone text is the same item, whatever has become of its other members.
    lone = [name for name, other in (here or away).items() if not other.is_twin]
    if not names and len(items) == len(lone) == 1:
        return {items[0]: lone[0]}
    return names


def _new_name(item, taken):
    kind, known_by = item.known_by
    members = f" {crc32(item.members.encode()):x}" if item.is_twin else ""
    names = (f"{kind} {known_by}{members} #{number}" for number in count())
    return next(name for name in names if name not in taken)
