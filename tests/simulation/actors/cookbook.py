"""A service whose records have lists. Its items are made to be mistaken for one another."""

from copy import deepcopy

from glossline import apply_patch, set_by_person
from tests.simulation.actors.model import PLACEHOLDER, word
from tests.simulation.actors.upstream import Service
from tests.simulation.cloud import Broken
from tests.simulation.deployments import LANGUAGES
from tests.simulation.judges.items import (
    BOLD,
    END_BOLD,
    LISTS,
    as_saved,
    as_tagged,
    entries,
    read_items,
    texts_at,
)
from tests.simulation.judges.truth import WHOLE, Save

CHANGES = {
    "add": 2,
    "add_similar": 1,
    "add_twin": 2,
    "copy": 2,
    "remove": 3,
    "replace": 1,
    "bring_back": 3,
    "reorder": 2,
    "reword": 3,
    "swap_texts": 1,
    "change_members": 2,
    "change_title": 1,
    "change_languages": 1,
}
_MOST_ITEMS = 4
_IN_BOLD = f" {BOLD}Now{END_BOLD}"
# Twins may differ in nothing but the end of a long member, or deep inside one.
_NOTES = ("", "", "Stir. " * 20 + "Left.", "Stir. " * 20 + "Right.", {"pans": [1]}, {"pans": [2]})


class Cookbook(Service):
    """Keeps each recipe in a row of its own, which `apply_patch` brings up to date."""

    def __init__(self, cloud, checker, clients, keys):
        super().__init__(cloud, checker, clients, keys)
        random = self.random
        # Partial saves are ordered part by part, and so a record has versions always or never.
        self._versioned = {key: random.choice((0, 1, 1)) for key in keys}
        self._lists = {key: random.sample(LISTS, random.choice((1, 1, 2))) for key in keys}
        self._partly = random.choice((0, 0.3, 0.7))
        """The chance that a save has only the list that changed."""
        self.sends_ours = random.random() < 0.7
        """Whether its saves have our translations in them, or only those that people typed."""
        self.rows = {key: {"fields": {}} for key in keys}
        self.mirrors = dict.fromkeys(keys)
        """The rows of a service that only listens, and has no lists to put the values in."""
        self.last_heard = {}
        self._languages = dict.fromkeys(keys)
        self._unsaved = {key: set() for key in keys}
        """The fields that have changed since the last save."""
        self._removed = {(key, name): [] for key in keys for name in LISTS}
        self._revisions = {key: [] for key in keys}

    def _patch(self, key, envelope):
        before, self.rows[key] = self.rows[key], apply_patch(self.rows[key], envelope)
        if "patch" in envelope["detail"]:
            self._check_placing(key, read_items(before["fields"]))

    def _check_placing(self, key, before):
        """However late a patch comes, its value goes only into the item that it is for."""
        for item, values in read_items(self.rows[key]["fields"]).items():
            for language, value in values.items():
                is_new = value != before[item].get(language)
                if is_new and (item.known_by, language, value) not in self.checker.ever_shown:
                    why = f"a patch put {value!r} into {item.position}, which is {item.text!r}"
                    raise Broken("consumer", why, key)

    def _patch_mirror(self, key, envelope):
        self.mirrors[key] = apply_patch(self.mirrors[key], envelope)
        self.last_heard[key] = envelope

    def _exists(self, key):
        # A late patch may put a title's translation into the row of a deleted recipe.
        return "en" in self.rows[key]["fields"].get("title", ())

    def _change(self, key):
        if not self._exists(key):
            self._create(key)
            return
        self._revisions[key].append(deepcopy(self.rows[key]["fields"]))
        # Two changes in one save are harder to follow than two saves.
        for change in self.random.choices(
            list(CHANGES), list(CHANGES.values()), k=self.random.choice((1, 1, 2))
        ):
            self._make_change(key, self.random.choice(self._lists[key]), change)

    def _create(self, key):
        self.rows[key]["fields"]["title"] = {"en": self._sentence()}
        self._changed(key, WHOLE)
        for name in self._lists[key]:
            self._make_change(key, name, "add")
            self._make_change(key, name, self.random.choice(("add", "add_similar", "add_twin")))

    def _make_change(self, key, name, change):
        fields = self.rows[key]["fields"]
        fields.setdefault(name, {"type": "doc", "content": []} if name == "story" else [])
        length = len(entries(fields, name))
        if not length and change != "bring_back":
            change = "add"
        elif length >= _MOST_ITEMS and change.startswith(("add", "copy", "bring_back")):
            change = "remove"
        self.cloud.tally[change] += 1
        self.cloud.tally[f"changes to {name}"] += 1
        getattr(self, f"_{change}")(key, name, entries(fields, name))
        self._changed(key, WHOLE if change in ("change_title", "change_languages") else name)

    def _changed(self, key, part):
        self._unsaved[key].add(part)
        self.own_changes[key, part] = set(self.checker.saves)

    def _add(self, key, name, items):
        self._insert(items, self._entry(name, self._sentence()))

    def _add_similar(self, key, name, items):
        """Its text has one word more than another's, and its other members are the same."""
        entry = self._without_translations(name, self.random.choice(items))
        self._insert(items, self._reworded(name, self._with_own_key(name, entry)))

    def _add_twin(self, key, name, items):
        """Its text is another's, and its other members mostly are not."""
        entry = self._without_translations(name, items[self._pick(key, name, items)])
        self._insert(items, entry | self._members(name))

    def _copy(self, key, name, items):
        """Its translations are copied too."""
        self._insert(items, self._with_own_key(name, deepcopy(self.random.choice(items))))

    def _remove(self, key, name, items):
        self._removed[key, name].append(items.pop(self._pick(key, name, items)))

    def _replace(self, key, name, items):
        """One save removes an item, and adds another that is much like it."""
        self._remove(key, name, items)
        entry = self._without_translations(name, self._removed[key, name][-1])
        self._insert(items, self._reworded(name, self._with_own_key(name, entry)))

    def _bring_back(self, key, name, items):
        removed = self._removed[key, name]
        if not removed:
            return self._add(key, name, items)
        entry = removed.pop(self.random.randrange(len(removed)))
        if self.random.random() < 0.5:
            entry = self._without_translations(name, entry)
        is_key_taken = name == "sizes" and any(entry["sku"] == size["sku"] for size in items)
        if is_key_taken or self.random.random() < 0.3:
            entry |= self._members(name)
        return self._insert(items, entry)

    def _reorder(self, key, name, items):
        self.random.shuffle(items)

    def _reword(self, key, name, items):
        """The old translations stay beside the new text."""
        index = self._pick(key, name, items)
        if name != "sizes":
            self._removed[key, name].append(deepcopy(items[index]))
        items[index] = self._reworded(name, items[index])

    def _swap_texts(self, key, name, items):
        """Two items trade their texts, with the translations, and keep their other members."""
        one, other = self.random.choice(items), self.random.choice(items)
        member = {"tags": "en", "steps": "text", "sizes": "label", "story": "content"}[name]
        one[member], other[member] = other[member], one[member]

    def _change_members(self, key, name, items):
        self.random.choice(items).update(self._members(name))

    def _change_title(self, key, name, items):
        self.rows[key]["fields"]["title"]["en"] = self._sentence()

    def _change_languages(self, key, name, items):
        self._languages[key] = self.random.choice((None, ("de",), ("fr", "nl")))

    def _pick(self, key, name, items):
        """The index of some item. It is most often one that an editor has corrected."""
        truth = self.checker.truth(key)
        corrected = {truth.source(cell) for cell, facts in truth.cells.items() if facts.editor}
        texts = ({item.text for item in read_items(_holding(name, entry))} for entry in items)
        weights = [5 if corrected & some else 1 for some in texts]
        return self.random.choices(range(len(items)), weights)[0]

    def _insert(self, items, entry):
        items.insert(self.random.randint(0, len(items)), entry)

    def _entry(self, name, text):
        if name == "story":
            text += self.random.choice(("", _IN_BOLD))
            return {"type": "paragraph", "content": _content(text)} | self._members(name)
        texts = {"en": text}
        entry = {"tags": texts, "steps": {"text": texts}, "sizes": {"label": texts}}[name]
        if name == "steps" and self.random.random() < 0.3:
            entry["tip"] = {"en": self._sentence()}
        return entry | self._members(name)

    def _members(self, name):
        if name == "steps":
            return {"minutes": self.random.choice((5, 5, 20)), "note": self.random.choice(_NOTES)}
        if name == "story":
            return {"attrs": {"align": self.random.choice(("left", "center", "right"))}}
        return {"sku": next(self._numbers)} if name == "sizes" else {}

    def _with_own_key(self, name, entry):
        return entry | self._members(name) if name == "sizes" else entry

    def _without_translations(self, name, entry):
        entry = deepcopy(entry)
        for texts in _maps_in(name, entry):
            for language in LANGUAGES:
                texts.pop(language, None)
        return entry

    def _reworded(self, name, entry):
        """One word is added. In rich text, the bold run may come or go instead."""
        [item, *_] = read_items(_holding(name, entry))
        if name == "story" and self.random.random() < 0.3:
            is_bold = item.text.endswith(_IN_BOLD)
            text = item.text.removesuffix(_IN_BOLD) if is_bold else item.text + _IN_BOLD
            return entry | {"content": _content(text)}
        texts = self.random.choice(_maps_in(name, entry))
        longer = f" {word(next(self._numbers))} for "
        if isinstance(texts["en"], list):
            texts["en"] = as_saved(item.text.replace(" for ", longer))
        else:
            texts["en"] = texts["en"].replace(" for ", longer)
        return entry

    def _snapshot(self, key, **more):
        number, fields = next(self._numbers), {}
        if self._exists(key):
            fields = deepcopy(self.rows[key]["fields"])
        changed, self._unsaved[key] = self._unsaved[key], set()
        parts = None
        if fields and changed and WHOLE not in changed and self.random.random() < self._partly:
            self.cloud.tally["partial"] += 1
            parts = frozenset(changed)
            fields = {name: fields.get(name) for name in sorted(parts)}
        values = self._values_to_send(fields)
        title = {"title": fields["title"]["en"]} if "title" in fields else {}
        save = Save(
            f"s{number}",
            key,
            number if self._versioned[key] else None,
            title if fields else None,
            values,
            echoes=frozenset(cell for cell, value in values.items() if value not in self.typed),
            items=tuple(read_items(fields)),
            parts=parts,
            languages=None if parts else self._languages[key],
            fields=fields,
            **more,
        )
        if save.malformed:
            self._unsaved[key] = changed
        return self._noted(save, fields)

    def _values_to_send(self, fields):
        """The translations by position and language. Those that it does not send are taken out."""
        paths = {item.position: item.path for item in read_items(fields)}
        if "title" in fields:
            paths["title"] = ("title",)
        values = {}
        for position, path in paths.items():
            texts = texts_at(fields, path)
            for language in LANGUAGES:
                value = as_tagged(texts.get(language))
                if value and (self.sends_ours or value in self.typed):
                    values[position, language] = value
                else:
                    texts.pop(language, None)
        return values

    def _content(self, save):
        content = {"fields": save.fields, "partial": save.parts is not None}
        return content | ({"languages": list(save.languages)} if save.languages else {})

    def _forget(self, key):
        if self._exists(key):
            self._revisions[key].append(self.rows[key]["fields"])
        self._adopt(key, {})

    def _adopt(self, key, fields):
        self.rows[key] = {**self.rows[key], "fields": deepcopy(fields)}
        for part in (WHOLE, *LISTS):
            self._changed(key, part)

    def go_back(self, key):
        """Undo the last change to the texts. Our translations must be sent again."""
        if self._revisions[key]:
            fields = deepcopy(self._revisions[key][-1])
            for texts in (fields["title"], *(texts_at(fields, i.path) for i in read_items(fields))):
                for language in LANGUAGES:
                    texts.pop(language, None)
            self._adopt(key, fields)
        self._send(key)

    def revert(self, key):
        """Go back to any earlier revision, with the values that it had, even across a delete."""
        if self._revisions[key]:
            self._adopt(key, self.random.choice(self._revisions[key]))
        self._send(key)

    def lose_source(self, key):
        """A list is missing for a while, as in a migration that goes wrong."""
        name = self.random.choice(self._lists[key])
        if lost := self.rows[key]["fields"].pop(name, None):
            self._changed(key, name)
            self._send(key)
            self.cloud.clock.sleep(self.random.choice((0.1, 10)))
            if self._exists(key):
                self.rows[key]["fields"][name] = lost
                self._changed(key, name)
        self._send(key)

    def type_in(self, key):
        if not self._exists(key):
            self._change(key)
        if items := read_items(self.rows[key]["fields"]):
            item, language = self.random.choice(list(items)), self.random.choice(LANGUAGES[:2])
            value = None
            if language not in items[item] or self.random.random() < 0.7:
                value = f"Getippt {word(next(self._numbers))} für {PLACEHOLDER}."
                value += _IN_BOLD if BOLD in item.text else ""
                self.typed.add(value)
            typed = value and as_saved(value)
            self.rows[key] = set_by_person(self.rows[key], item.path, language, typed)
            self._changed(key, item.list)
        self._send(key)

    def copy_corrected(self, key):
        """Give the items that editors have just corrected something to be mistaken for."""
        for _ in range(2):
            self.edit(key)
            self.cloud.clock.sleep(self.random.choice((0.1, 10)))


def _content(text):
    """A paragraph's content. A lone run has its languages inside it, and two runs around them."""
    if BOLD in text:
        return {"en": as_saved(text)}
    return [{"type": "text", "text": {"en": text}}]


def _holding(name, entry):
    return {name: {"content": [entry]} if name == "story" else [entry]}


def _maps_in(name, entry):
    fields = _holding(name, entry)
    return [texts_at(fields, item.path) for item in read_items(fields)]
