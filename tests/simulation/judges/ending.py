"""What must be true once the faults have stopped and the system has drained."""

import re
from copy import deepcopy

from glossline import apply_patch
from glossline.records.announcing import announcements
from glossline.records.record import Record
from glossline.records.view import view
from tests.simulation.cloud import Broken
from tests.simulation.deployments import LANGUAGES
from tests.simulation.judges import list_checks
from tests.simulation.judges.checker import covers, on_show
from tests.simulation.judges.items import read_items, texts_at
from tests.simulation.judges.truth import WHOLE
from tests.support.memory import answers

_KEY = re.compile("[0-9a-f]{32}")
_UNDID = "exempt: upstream undid a patch, and its saves did not differ"


def check_ending(cloud, checker, services):
    _check_saves(checker, services[0])
    for upstream in services:
        for key in upstream.keys:
            _check_record(cloud, checker, upstream, key)
    _check_memory(cloud, checker)
    checker.spending.check_ledger()


def _check_record(cloud, checker, upstream, key):
    truth, record = checker.truth(key), cloud.records.get(key)
    read = view(record)
    shown = list_checks.by_item(read, truth, key)
    _check_filled(checker, key, truth, shown)
    _check_copies(checker, key, truth)
    _check_failure_rows(cloud, checker, key, read)
    if key.type == "recipe":
        list_checks.check_nothing_is_left(truth, record, key)
        _check_reannouncing(record, truth)
        _check_recipe_mirror(upstream, key, truth, read, shown)
        _check_cookbook(upstream, key, truth, shown)
    else:
        _check_mirror(upstream, key, truth, shown)
        _check_upstream(upstream, key, truth, shown)


def _check_saves(checker, upstream):
    cancelled = {each.name for each in checker.cloud.ledger.backfills() if each.cancelled_at}
    for save in checker.saves.values():
        if save.file in cancelled:
            continue
        if not (save.id in upstream.rejections if save.malformed else save.settled):
            raise Broken("2 nothing is lost", f"{save.id} came to nothing", save.key)


def _check_filled(checker, key, truth, shown):
    stops = [*shown["failures"], *shown.get("skipped", ())]
    for cell, facts in truth.cells.items():
        if not facts.required or facts.editor or (facts.caller and not facts.may_outrank):
            continue
        languages = truth.languages or checker.cloud.deployment.languages
        if cell[1] not in (None, *languages) and any(covers(s, cell) for s in checker.retired[key]):
            continue
        filled = facts.answers == truth.source(cell) is not None and not facts.forced
        # A forced translation that failed leaves the caller's value in place.
        kept = facts.shown[1] == "caller" and not facts.forced
        if not (filled or kept or any(covers(stop, cell) for stop in stops)):
            raise Broken("2 nothing is lost", f"{cell} is neither filled nor failed: {facts}", key)


def _check_copies(checker, key, truth):
    for cell, facts in truth.cells.items():
        value, owner = facts.shown
        if owner == "rule" and value in checker.edits and not facts.approved:
            origin = checker.truth(checker.edits[value][1].key)
            if not any((value,) in (f.editor, f.aside) for f in origin.cells.values()):
                raise Broken("readers", f"{cell} is a copy of a correction that is gone", key)


def _check_failure_rows(cloud, checker, key, shown):
    rows = cloud.failures.of(key)
    listed = {(r.task, r.code, r.field, r.language) for r in rows if not r.refused}
    actual = {(f["task"], f["code"], f.get("field"), f.get("language")) for f in shown["failures"]}
    if listed != actual:
        raise Broken("failure table", f"it lists {listed}, and the record {actual}", key)
    deleted_at = max(checker.deleted_at.get(key, [0]))
    for row in rows:
        # A refusal's row is dated before it is written, so one may be in flight during a delete.
        if row.at < deleted_at and checker.refused_at.get(key, 0) < deleted_at:
            raise Broken("erasure", f"a failure row outlived the delete: {row}", key)


def _check_mirror(upstream, key, truth, shown):
    """A subscriber that only listens. Nobody tells it what a caller wrote."""
    held = {cell: value for cell, (value, _) in upstream.mirror.cells(key).items()}
    for cell in {**held, **truth.cells}:
        value, about = on_show(shown, cell)
        if "approved" in about and cell in upstream.mirror.stale_cells(key):
            raise Broken("consumer", f"a subscriber still takes {cell} for stale", key)
        if about.get("owner") != "caller" and held.get(cell) != value:
            why = f"a subscriber has {held.get(cell)!r} in {cell}, and the table {value!r}"
            raise Broken("consumer", why, key)
        if about.get("stale") and cell not in upstream.mirror.stale_cells(key):
            raise Broken("consumer", f"a subscriber was not told that {cell} is stale", key)


def _check_upstream(upstream, key, truth, shown):
    """The service that saves, echoes and edits. With no versions, an older save may win."""
    if truth.last.get(WHOLE) is not upstream.last_sent.get((key, WHOLE)):
        return
    held = {cell: value for cell, (value, _) in upstream.table.cells(key).items()}
    for cell in {**held, **truth.cells}:
        value, _ = on_show(shown, cell)
        if held.get(cell) == value:
            continue
        no_edit_since = truth.last_edit[WHOLE].id in upstream.own_changes.get((key, cell), ())
        if no_edit_since and truth.cells[cell].said == held.get(cell):
            upstream.cloud.tally[_UNDID] += 1
        else:
            why = f"upstream has {held.get(cell)!r} in {cell}, and the table {value!r}"
            raise Broken("consumer", why, key)


def _check_reannouncing(record, truth):
    """Only the items that are there are sent again."""
    cells = {(item.position, tag) for item in truth.items.values() for tag in LANGUAGES}
    for event in announcements(Record(record.key), record):
        for entry in getattr(event, "patch", ()):
            if entry.leaf and (entry.leaf.removed or (entry.field, entry.language) not in cells):
                raise Broken("erasure", f"a removed item would be sent again: {entry}", record.key)


def _translations(fields, truth):
    """Those in a consumer's row whose items are the table's, by cell."""
    found = read_items(fields)
    by_name = {name: found[item] for name, item in truth.items.items() if item in found}
    by_name["title"] = fields.get("title") or {}
    return {(name, tag): texts.get(tag) for name, texts in by_name.items() for tag in LANGUAGES}


def _check_recipe_mirror(upstream, key, truth, read, shown):
    """A subscriber that has only listened is at last given the lists, with no translations."""
    if not truth.texts or key not in upstream.last_heard:
        return
    mirror, lists = upstream.mirrors[key], deepcopy(read["fields"])
    lists.pop("title", None)
    for item in truth.items.values():
        for language in LANGUAGES:
            texts_at(lists, item.path).pop(language, None)
    mirror = apply_patch(mirror | {"fields": mirror["fields"] | lists}, upstream.last_heard[key])
    for cell, held in _translations(mirror["fields"], truth).items():
        value, about = on_show(shown, cell)
        if about.get("owner") != "caller" and held != value:
            why = f"a subscriber has {held!r} in {cell}, and the table {value!r}"
            raise Broken("consumer", why, key)
    if mirror["status"] != shown["status"]:
        why = f"a subscriber says {mirror['status']}, and the table {shown['status']}"
        raise Broken("consumer", why, key)


def _check_cookbook(upstream, key, truth, shown):
    """As `_check_upstream`, for each part of a recipe whose last save won."""
    row, is_same = upstream.rows[key], True
    for cell, held in _translations(row["fields"], truth).items():
        part, (value, _) = truth.part(cell), on_show(shown, cell)
        if truth.last.get(part) is not upstream.last_sent.get((key, part)):
            is_same = False
        elif held == value:
            upstream.cloud.tally["cells of recipes that upstream agrees on"] += 1
        elif _undid_unseen(upstream, key, truth, cell, held):
            is_same = False
            upstream.cloud.tally[_UNDID] += 1
        else:
            why = f"upstream has {held!r} in {cell}, and the table {value!r}"
            raise Broken("consumer", why, key)
    is_last = all(
        save is truth.last.get(p) for (k, p), save in upstream.last_sent.items() if k == key
    )
    if is_same and is_last and truth.texts and row.get("status") != shown["status"]:
        why = f"upstream says {row.get('status')}, and the table {shown['status']}"
        raise Broken("consumer", why, key)


def _undid_unseen(upstream, key, truth, cell, held):
    """Whether upstream changed the cell's list or title in a way that no save has shown."""
    part = truth.part(cell)
    edit = truth.last_edit.get(part)
    no_edit_since = edit is None or edit.id in upstream.own_changes.get((key, part), ())
    sent = held if upstream.sends_ours or held in upstream.typed else None
    return no_edit_since and cell in truth.cells and truth.cells[cell].said == sent


def _check_memory(cloud, checker):
    for entry in answers(cloud.memory.entries):
        if "#" in entry.origin.type or not entry.text or _KEY.fullmatch(entry.text):
            continue  # These only point to a record, or to another entry.
        truth = checker.truth(entry.origin)
        if entry.model:
            worker = checker.model.call_behind(entry).invocation
            if entry.origin not in worker.claims:  # Another record's draft answered it later.
                worker, _ = checker.remembered[entry.text]
            _, read = worker.claims[entry.origin]
        else:
            read = checker.edits[entry.text][1].version
        held_again = any(entry.text in (facts.shown[0] or "") for facts in truth.cells.values())
        if read > truth.deleted_in or held_again:
            continue
        writer, _ = checker.remembered[entry.text]
        raise Broken("erasure", f"memory still holds {entry.text!r}, from {writer}", entry.origin)
