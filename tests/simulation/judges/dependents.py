"""Judges every write to a shop's product: nothing that readers see outlives what it was made from.

It goes by the record as it is read, and by what the model was asked. It knows no hash.
"""

from collections import defaultdict
from itertools import count
from typing import NamedTuple

from glossline.records.view import view
from tests.simulation.cloud import Broken, here
from tests.simulation.deployments import PRODUCT_FIELDS

OUTLIVES = "9 nothing outlives its source"


class Decided(NamedTuple):
    """An editor's action, the cell as it was shown to them, and the value that they typed."""

    action: str
    cell: object
    value: object


class Translation(NamedTuple):
    source: str | None
    language: str
    text: str
    provenance: dict


class DependentsChecker:
    def __init__(self):
        self.saves, self.numbers, self.subscribers = {}, count(1), []
        self._corrections = defaultdict(dict)
        """By record, each translation that an editor stands by, with its source at the time."""

    def watch(self, cloud, model):
        self.cloud, self.model = cloud, model
        cloud.engines = model.engine

    def published(self, envelope):
        for subscriber in self.subscribers:
            subscriber(envelope)

    def _ignore(self, *facts):
        """Calls and ports are judged by `Checker`, in each seed's first story."""

    asking = answered = model_failed = reaching = reached = _ignore
    reading = reading_timed_out = _ignore

    def written(self, old, new):
        key, read = new.key, view(new)
        self.cloud.note(f"v{new.version} {read['status']} {read['fields']}", key)
        self._note_decision(old, new)
        translations = list(_translations(read))
        self._check_machines(key, read, translations)
        self._check_people(key, read, translations)
        if read["status"] == "done":
            _check_whole(key, read)
        if old.exists and new.exists:
            self._count_what_changed(view(old), read)

    def _note_decision(self, old, new):
        standing, decided = self._corrections[new.key], here().intent
        if new.erased_in > old.version:
            standing.clear()
        if decided and decided.cell.language and decided.action in ("correct", "release"):
            standing.pop(decided.cell.value, None)
            if decided.action == "correct":
                [standing[decided.value]] = decided.cell.sources.values() or [None]

    def _check_machines(self, key, read, translations):
        for source, language, text, provenance in translations:
            if provenance["owner"] == "model":
                _, question = self.model.gave[text]
                if question != (source, language):
                    raise Broken(OUTLIVES, f"{text!r} of {question} is beside {source!r}", key)
        fields = read["fields"]
        note = _source_of((fields.get("specs") or {}).get("note"))
        if note and read["provenance"]["specs"]["owner"] == "model":
            made_for = self.model.made_for[note]
            if "kind" not in fields or fields["kind"] != made_for:
                raise Broken(OUTLIVES, f"specs for {made_for} are beside {fields.get('kind')}", key)

    def _check_people(self, key, read, translations):
        """An editor's translation is never lost, and none of ours becomes the caller's."""
        by_text = {each.text: each for each in translations}
        set_aside = [each["value"] for each in read.get("set_aside", ())]
        for text, written_for in self._corrections[key].items():
            shown = by_text.get(text)
            if not shown and text not in set_aside:
                raise Broken("4 people win", f"the correction {text!r} is lost", key)
            is_stale = shown and shown.source != written_for and "approved" not in shown.provenance
            if shown and is_stale != ("stale" in shown.provenance):
                raise Broken("readers", f"{shown} was written for {written_for!r}", key)
        owned = [(each.text, each.provenance) for each in translations] + list(_extracted(read))
        for value, provenance in owned:
            if provenance["owner"] == "caller" and "Typed" not in str(value):
                raise Broken("4 people win", f"an echo became the caller's: {value!r}", key)

    def _count_what_changed(self, before, after):
        """Show that the seeds do change and fail the values that other cells are made from."""
        who = here().function_name
        for field in ("kind", "summary"):
            if _source_of(before["fields"].get(field)) != _source_of(after["fields"].get(field)):
                self.cloud.tally[f"shop: {field} changed by {who}"] += 1
        has_failed = any(failure["task"] == "extract" for failure in after["failures"])
        for field in ("specs", "summary"):
            if has_failed and before["fields"].get(field) and field not in after["fields"]:
                self.cloud.tally[f"shop: {field} lost to a failure"] += 1

    def check_ending(self, shop):
        """A subscriber that only listens has what the record has, apart from a caller's values."""
        for key in shop.keys:
            read = view(self.cloud.records.get(key))
            mirrored = (shop.mirrors[key] or {}).get("fields", {})
            for field in PRODUCT_FIELDS:
                has_callers_part = "'caller'" in str(read["provenance"].get(field))
                if not has_callers_part and mirrored.get(field) != read["fields"].get(field):
                    why = f"a subscriber has {mirrored.get(field)!r} in {field}"
                    raise Broken("consumer", why, key)


def _source_of(value):
    return value.get("en") if isinstance(value, dict) else value


def _maps(read):
    """Each translated text's name and its map of languages."""
    fields = read["fields"]
    texts = {"summary": fields.get("summary"), "seo.title": (fields.get("seo") or {}).get("title")}
    texts["specs.note"] = (fields.get("specs") or {}).get("note")
    texts |= {f"points[{index}]": each for index, each in enumerate(fields.get("points") or ())}
    return {name: each for name, each in texts.items() if each is not None}


def _translations(read):
    for name, texts in _maps(read).items():
        for language in sorted(texts.keys() - {"en"}):
            provenance = read["provenance"][name][language]
            yield Translation(texts.get("en"), language, texts[language], provenance)


def _extracted(read):
    for field in PRODUCT_FIELDS:
        provenance = read["provenance"].get(field, {})
        provenance = provenance.get("en", provenance)
        if "owner" in provenance:
            yield _source_of(read["fields"][field]) or read["fields"][field], provenance


def _check_whole(key, read):
    """`done` means that every field is extracted, and every text of them is translated."""
    missing = [field for field in PRODUCT_FIELDS if field not in read["fields"]]
    missing += [name for name, texts in _maps(read).items() if "en" in texts and "de" not in texts]
    if missing:
        raise Broken("2 nothing is lost", f"it is done without {missing}", key)
