"""Fields that hold files: their text for the model, and their pages and boxes for provenance."""

from collections.abc import Mapping
from typing import Any

from glossline.documents.reading import PAGE_BREAK, Page
from glossline.extraction.row import Subject
from glossline.text.formats import Format


def fields_as_text(subject: Subject, formats: Mapping[str, Format]) -> dict[str, Any]:
    """The subject's fields, with the text of its files in each field of the format `file`."""
    fields = dict(subject.fields)
    for name, format in formats.items():
        if format == "file":
            readings = subject.readings.get(name, ())
            fields[name] = PAGE_BREAK.join(reading.text for reading in readings)
    return fields


def with_locations(notes: dict[str, Any], subject: Subject) -> dict[str, Any]:
    """A value's provenance, with the page and box of its evidence and how those pages were read."""
    readings = [reading for files in subject.readings.values() for reading in files]
    if not readings:
        return notes
    notes = dict(notes)
    source_pages: list[Page] = []

    def located(evidence: dict[str, Any]) -> dict[str, Any]:
        """The evidence with its page and box, and in a list its file. Adds to `source_pages`."""
        start, end = evidence["start"], evidence["end"]
        for index, reading in enumerate(subject.readings.get(evidence["field"], ())):
            if start < len(reading.text):
                page, box = reading.locate(start, end)
                source_pages.append(page)
                position: dict[str, Any] = {"page": page.number}
                if box:
                    position["box"] = list(box)
                if isinstance(subject.fields.get(evidence["field"]), list):
                    position["file"] = index
                return evidence | position
            length = len(reading.text) + len(PAGE_BREAK)
            start, end = start - length, end - length
        return evidence

    if "evidence" in notes:
        notes["evidence"] = located(notes["evidence"])
    elif "evidence_at" not in notes:  # A value without evidence may come from any page.
        source_pages += [page for reading in readings for page in reading.pages]
    if "evidence_at" in notes:
        notes["evidence_at"] = {path: located(one) for path, one in notes["evidence_at"].items()}
    if models := [page.model for page in source_pages if page.model]:
        notes["transcribed_by"] = models[0]
    if unread := [name for reading in readings for name in reading.unread]:
        notes["unread"] = unread
    return notes
