"""A service on the far side of the bus, which keeps its copies of records with `apply_patch`."""

from collections import defaultdict

from glossline import apply_patch, set_by_person
from glossline.client.patches.owners import CellPath
from glossline.client.patches.row import Row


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
        if ours or value is None:
            self.set_locally(*key, *cell, value)
            return
        (field, language), fields = cell, self.records[key]["fields"]
        holder = fields.setdefault(field, {}) if language else fields
        holder[language or field] = value
        self._cells[key][cell] = None

    def cells(self, key):
        """The values of its top-level fields, each with whether a person set it here."""
        row, found = Row(self.records[key]), {}
        for field, language in sorted(self._cells[key], key=str):
            cell = (field,), language or ""
            if (value := row.value(cell)) is not None:
                found[field, language] = value, row.note(CellPath(*cell)).is_local
        return found

    def stale_cells(self, key):
        cells = Row(self.records[key]).flags.values()
        return {(cell["field"], cell.get("language")) for cell in cells if cell.get("stale")}
