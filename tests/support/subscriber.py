"""A service on the far side of the bus, which keeps its copies of records with `apply_patch`."""

from collections import defaultdict

from glossline import apply_patch, set_by_person


class Subscriber:
    def __init__(self, fetch=None):
        self.records = defaultdict(lambda: {"fields": {}})
        self._fetch = fetch
        self._cells = defaultdict(dict)
        """Of each record, every field and language that has had a value."""

    def handle(self, kind, detail):
        key = detail["type"], detail["id"]
        event = {"detail-type": kind, "detail": detail}
        self.records[key] = apply_patch(self.records[key], event, fetch=self._fetch)
        flat = (entry for entry in detail.get("patch", ()) if "leaf" not in entry)
        self._cells[key].update({(entry["field"], entry["language"]): None for entry in flat})

    def set_locally(self, type, id, field, language, value):
        """A person types a value into this service, or blanks it with None."""
        self.records[type, id] = set_by_person(self.records[type, id], field, language, value)
        self._cells[type, id][field, language] = None

    def restore(self, key, cell, value, ours):
        """Put back an earlier value, which need not be a person's."""
        self.set_locally(*key, *cell, value)
        if not ours:
            self._notes(key)["by_people"].pop(_name(*cell))

    def cells(self, key):
        """The values of its top-level fields, each with whether a person set it here."""
        fields, found = self.records[key]["fields"], {}
        for field, language in sorted(self._cells[key], key=str):
            value = fields.get(field, {}).get(language) if language else fields.get(field)
            if value is not None:
                ours = self._notes(key)["by_people"].get(_name(field, language))
                found[field, language] = value, bool(ours)
        return found

    def stale_cells(self, key):
        cells = self._notes(key)["cells"].values()
        return {(cell["field"], cell.get("language")) for cell in cells if cell.get("stale")}

    def _notes(self, key):
        return self.records[key].get("glossline", {"cells": {}})


def _name(field, language):
    return f"{field}/{language or ''}"
