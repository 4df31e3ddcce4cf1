"""Keeping the mock's values and real ones from standing in for each other."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from typing import Any

from glossline.contracts.events import RecordSubmitted
from glossline.errors import Invalid
from glossline.pipeline.services import Services
from glossline.ports.engine import MOCK_MODEL
from glossline.records.cells import Task
from glossline.records.record import Record
from glossline.records.reopening import redo_model
from glossline.text.paths import lookup


def redo_mock_values(services: Services, record: Record) -> Record:
    """Reopen the values that the mock made, for each task that now has a real engine."""
    type_config = services.config.type(record.key.type)
    for task in Task:
        if not _is_mock(services, record.key.type, task):
            record = redo_model(record, type_config, task, MOCK_MODEL, services.runtime.now())
    return record


def without_mock_approvals(services: Services, record: Record) -> Record:
    """Drop approvals of the mock's values, which would keep a real engine from replacing them."""
    cells = {
        slot: cell._replace(approval=None)
        for slot, cell in record.cells.items()
        if cell.approval and cell.approval.value.author == MOCK_MODEL
        if not _is_mock(services, record.key.type, slot.task)
    }
    return record.with_cells(cells)


def without_mock_language(services: Services, record: Record) -> Record:
    """Under a real engine, a language that the mock named is detected again."""
    detection = record.detection
    if detection and detection.by == MOCK_MODEL and not _mocked_tasks(services, record.key.type):
        return replace(record, detection=detection._replace(by=None))
    return record


def protect_real_values(services: Services, old: Record, new: Record) -> None:
    """Raise Invalid if the mock would redo a real model's value whose source has not changed.

    Forgetting to name the engine must not turn values that were paid for into pseudo-text.
    """
    mocked = _mocked_tasks(services, new.key.type)
    for slot in chain.from_iterable(map(new.open_cells, mocked)):
        old_cell = old.cells.get(slot)
        if not old_cell or not old_cell.machine or old_cell.is_open:
            continue
        made_by = old_cell.machine.author
        if made_by not in (None, MOCK_MODEL) and old_cell.input == new.cells[slot].input:
            cause = f"the mock engine would replace the values that {made_by} made for {new.key}"
            raise Invalid("mock_over_real", f"{cause}; set GLOSSLINE_ENGINE to a real engine")


def without_unfinished_values(services: Services, save: RecordSubmitted) -> RecordSubmitted:
    """The save without the machine values that its provenance marks as stale or mock-made.

    A value whose provenance has a digest stays: `merge` uses that to tell if a person edited it.
    """

    def unfinished(facts: Any, task: Task) -> bool:
        if not isinstance(facts, Mapping) or facts.get("owner") not in ("model", "rule"):
            return False
        if "digest" in facts:
            return False
        from_mock = facts.get("model") == MOCK_MODEL and not _is_mock(services, save.type, task)
        return from_mock or bool(facts.get("stale"))

    fields = deepcopy(save.fields)
    for name, facts in (save.provenance or {}).items():
        texts = lookup(fields, name)
        if unfinished(facts, Task.EXTRACT):
            fields.pop(name, None)
        elif isinstance(facts, Mapping) and isinstance(texts, dict):
            for tag in list(texts):
                if unfinished(facts.get(tag), Task.TRANSLATE):
                    del texts[tag]
    return save.model_copy(update={"fields": fields})


def _is_mock(services: Services, type_name: str, task: Task) -> bool:
    return services.engine_name(type_name, task) == "mock"


def _mocked_tasks(services: Services, type_name: str) -> list[Task]:
    return [task for task in Task if _is_mock(services, type_name, task)]
