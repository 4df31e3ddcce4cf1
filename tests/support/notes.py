"""Stored doubts and notes for tests of how they are shown, whichever check would raise them."""

from dataclasses import replace
from unittest.mock import ANY

from glossline.pipeline.changes import change
from glossline.records.cells import Slot
from glossline.records.record import Key

DOUBT = {"code": "number", "message": "The source has <b>120</b>, and the translation has 210."}
DIGESTS = {"digest": ANY, "source_hash": ANY}
"""What a record's provenance adds for a value that is not the caller's."""
MADE = {**DIGESTS, "at": ANY, "config": ANY}
"""What it adds for a machine's value."""


def add_notes(stack, field, language, type="label", id="1", **notes):
    def noted(record):
        slot = Slot(field, language)
        cell = record.cells[slot]
        cell = cell._replace(machine=replace(cell.machine, notes=notes))
        return record.with_cells({slot: cell.announced(record.next_version)})

    change(stack.services, Key(type, id), noted)
