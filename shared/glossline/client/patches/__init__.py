"""The consumer's rule: applying Glossline's events to a row, a service's own copy of a record.

A row is JSON data, so any store can hold it. Keys other than these three are left alone:

    {"fields": {"title": {"en": "Baker", "de": "Bäcker:in", "pl": "Piekarz"}},
     "status": "done",
     "glossline": {...}}

The notes under `glossline` say which patches are in (`order.py`), whose each value is
(`owners.py`), and which entries still wait for their place (`entries.py`).
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any

from glossline.client.patches.entries import Entry
from glossline.client.patches.order import Recency
from glossline.client.patches.owners import FOUND, TYPED, CellPath
from glossline.client.patches.row import Row
from glossline.client.patches.row_data import AUTO
from glossline.errors import Invalid, NotFound
from glossline.records.echoes import is_empty
from glossline.text.json_values import Path
from glossline.text.paths import lookup, name_of, path_of

Fetch = Callable[[str, str], Mapping[str, Any]]


def apply_patch(
    record: Mapping[str, Any] | None, event: Mapping[str, Any], *, fetch: Fetch | None = None
) -> dict[str, Any]:
    """Return a copy of the row `record` (None if you hold none yet) with one event applied.

    Events may come twice and in any order. A person's value stays, unless the event says that it
    overrides it. An entry for another source text than the row's waits, and the row is `pending`.

    `fetch(type, id)` returns the record's `fields` from the API. It is called only for a value
    that is too large for an event. Without it, such an event raises Invalid.
    """
    if not (isinstance(event, Mapping) and {"detail-type", "detail"} <= event.keys()):
        message = "the event must be parsed and whole, with its `detail-type` and `detail`"
        raise Invalid("invalid", message)
    detail = event["detail"]
    if "version" not in detail:  # A request for work, or a refused save, changes no row.
        return deepcopy(dict(record or {}))

    row = Row(record)
    if event["detail-type"] == "RecordErased":
        row.erase(detail["version"])
    for entry in _entries(row, detail, fetch):
        row.receive(entry)
    row.note_event(detail)
    row.apply_waiting()
    return row.stored()


def apply_waiting(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of a row, applying the patch entries that were waiting for a source text.

    Call it after you change the row's source texts. `apply_patch` does the same at each event.
    """
    row = Row(record)
    row.apply_waiting()
    return row.stored()


def set_by_person(
    record: Mapping[str, Any] | None,
    field: str | Sequence[str | int],
    language: str | None,
    value: Any,
) -> dict[str, Any]:
    """Return a copy of a row with a value that a person typed in your service.

    `field` is a name, or a leaf as `"steps[0]"` or `("steps", 0)`. `language` is None for an
    extracted field. A blank value gives the cell back to Glossline.
    """
    row = Row(record)
    path = _path_in(row.fields, field)
    note = FOUND if is_empty(value) else TYPED
    row.write(CellPath(path, language or ""), value, note, row.base_language)
    return row.stored()


def _path_in(fields: Mapping[str, Any], field: str | Sequence[str | int]) -> Path:
    """The path that `field` names: `"steps[0]"` is `("steps", 0)`.

    A top-level field may be new to the row. A leaf that the row lacks raises NotFound.
    """
    if not isinstance(field, str):
        path = tuple(field)
    elif field in fields:
        return (field,)
    else:
        try:
            path = path_of(field)
        except ValueError:
            return (field,)
        is_in_a_list = any(isinstance(step, int) for step in path)
        if path[0] not in fields and not is_in_a_list:
            return (field,)  # A new field with a dot in its name.
    if len(path) > 1 and lookup(fields, name_of(path)) is None:
        raise NotFound("no_such_cell", f"the row has no {name_of(path)}; add its source text first")
    return path


def _entries(row: Row, detail: Mapping[str, Any], fetch: Fetch | None) -> list[Entry]:
    """The event's patch entries, with each value that was too large for the event fetched.

    Such an entry is left out if the row has had it, or a newer one, already.
    """
    base_language = detail.get("base_language", row.base_language)
    if base_language is None and "base_language" in detail:
        base_language = AUTO  # An event has null while the language is still being detected.

    entries = []
    fetched: Row | None = None
    for given in detail.get("patch", ()):
        entry = Entry.from_event(given, detail["version"], base_language)
        if not given.get("fetch"):
            entries.append(entry)
        elif row.order.recency(entry.cell_name, entry.version) is Recency.NEWS:
            fetched = fetched or _fetched(detail, fetch)
            entries.append(entry._replace(value=fetched.value_for(entry)))
    return entries


def _fetched(detail: Mapping[str, Any], fetch: Fetch | None) -> Row:
    """The record's current fields from the API, as a row. It is empty if the record is gone."""
    if fetch is None:
        raise Invalid("needs_fetch", "a value is too large for its event: pass `fetch` to read it")
    try:
        return Row({"fields": fetch(detail["type"], detail["id"])})
    except NotFound:
        return Row(None)  # It was deleted since, and its erasure is on the way.
