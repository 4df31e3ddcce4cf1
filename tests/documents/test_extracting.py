from dataclasses import replace

import pytest

from glossline.config.extraction import ExtractConfig
from glossline.documents.opening import OpenFile
from glossline.documents.reading import Page, Reading
from glossline.documents.transcribing import estimate, transcribe
from glossline.errors import Park
from glossline.extraction.extractor import Extractor
from glossline.extraction.row import Subject
from glossline.ports.engine import Answer, StopReason, Usage
from tests.support.documents import column_at, pdf_of, text_at

SCHEMA = {
    "type": "object",
    "properties": {
        "total": {"type": "number"},
        "paid": {"type": "boolean"},
        "codes": {"type": "array", "items": {"type": "string"}},
    },
}
ANSWER = {"total": 12.5, "paid": True, "codes": ["AB-1"]}
SCAN = Page(1, "", (1_000, 1_400), needs_picture=True)
LETTER = OpenFile(pdf_of(text_at(60, 80, "Code AB-1"))).read()
INVOICE = OpenFile(pdf_of(text_at(60, 80, "Invoice"), text_at(300, 400, "12.50"))).read()


def answering(*values, asked=None):
    left = list(values)

    def ask(request):
        if asked is not None:
            asked.append(request)
        value = left.pop(0)
        return Answer(value, StopReason.COMPLETE if value else StopReason.CUT_OFF, "seer", Usage())

    return ask


def notes_from(*readings, **fields):
    config = ExtractConfig.model_validate({"from": ["name", "files"], "schema": SCHEMA})
    fields = {"files": [{"file": "id"}] * len(readings), **fields}
    subject = Subject(fields, "en", {}, readings={"files": readings})
    row = Extractor(config, {"files": "file"}).extract(subject, answering(ANSWER))
    return {name: extracted.notes for name, extracted in row.values.items()}


def test_evidence_names_the_file_the_page_and_the_box():
    notes = notes_from(LETTER, INVOICE, name="invoice.pdf")
    total, code = notes["total"]["evidence"], notes["codes"]["evidence_at"]["codes[0]"]
    assert (total["file"], total["page"], total["quote"]) == (1, 2, "12.50")
    assert total["box"] == pytest.approx([0.5, 0.488, 0.542, 0.503], abs=0.002)
    assert (code["file"], code["page"]) == (0, 1)
    assert not any("transcribed_by" in one for one in notes.values())


def test_a_field_with_one_file_gives_no_index():
    both = Reading((LETTER.pages[0], INVOICE.pages[1]))
    assert "file" not in notes_from(both, files={"file": "id"})["total"]["evidence"]


def test_provenance_says_which_values_may_rest_on_a_transcription_and_what_was_not_read():
    scan = Reading((transcribe(SCAN, b"jpeg", answering({"text": "Total 12.50"})),), ("a.xlsx",))
    notes = notes_from(LETTER, scan)
    assert [one.get("transcribed_by") for one in notes.values()] == ["seer", "seer", None]
    assert notes["total"]["evidence"]["page"] == 1
    assert "box" not in notes["total"]["evidence"]
    assert notes["total"]["unread"] == ["a.xlsx"]


def test_a_transcription_keeps_the_boxes_of_the_words_that_were_whole():
    damaged = replace(LETTER.pages[0], text="C~de AB-1")
    page = transcribe(damaged, b"jpeg", answering({"text": "The code AB-1\x00"}))
    assert (page.text, page.needs_picture) == ("The code AB-1", False)
    assert Reading((page,)).locate(9, 13).box == LETTER.locate(5, 9).box
    assert Reading((page,)).locate(4, 8).box is None


def test_a_transcription_in_another_order_keeps_its_boxes_but_a_scrap_gives_none():
    lines = ["Order 2385428-1 of May", "Net 12.50 EUR", "Total 12.50 EUR"]
    [own] = OpenFile(pdf_of(column_at(50, 100, lines))).read().pages
    text = "Total 12.50 EUR Net 12.50 EUR Order 2383428-1 of May"
    reading = Reading((transcribe(own, b"jpeg", answering({"text": text})),))

    def box_of(reading, quote):
        start = reading.text.index(quote)
        return reading.locate(start, start + len(quote)).box

    assert box_of(reading, "Total 12.50") == box_of(Reading((own,)), "Total 12.50")
    assert box_of(reading, "2383428-1") is None


def test_a_cut_off_transcription_gets_more_room_once():
    asked = []
    assert transcribe(SCAN, b"jpeg", answering(None, {"text": "Hi"}, asked=asked)).text == "Hi"
    assert [request.max_tokens for request in asked] == [4_000, 16_000]
    with pytest.raises(Park, match="page 1 was cut off"):
        transcribe(SCAN, b"jpeg", answering(None, None))


def test_an_estimate_counts_the_picture():
    assert estimate(SCAN).input - estimate(replace(SCAN, size=(28, 28))).input == 36 * 50 - 1
