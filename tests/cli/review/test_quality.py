import json
import zipfile

import pytest
from openpyxl import load_workbook

from glossline_cli.api.target import Target
from glossline_cli.options import Sheet
from glossline_cli.review.files.applying import apply_file
from glossline_cli.review.files.exporting import export_queue
from tests.cli.review.browsing import parsed, words
from tests.support.auditing import RIGHT, WRONG, Forms, form
from tests.support.notes import DOUBT, add_notes
from tests.support.stack import label

DOUBT_WORDS = "the translation has 210"


@pytest.fixture
def doubted(stack):
    stack.fill(label("Basket"))
    add_notes(stack, "text", "de", doubts=[DOUBT])


@pytest.mark.usefixtures("doubted")
def test_values_are_drawn_audited_without_their_doubts_and_counted(browser):
    empty = browser.open("quality", type="label")
    assert "Nothing is audited yet" in empty.text
    assert empty.press("Draw 100 values at random")["said"].startswith("Drew 2 values")
    assert DOUBT_WORDS in browser.open("queue", type="label", language="de").text

    queue = browser.open("quality", type="label").follow("German")
    row = queue.change("text in German of 1", "correct", typed_paragraphs=[["", "Korb"]])["html"]
    whole = parsed(row).find("div").get("data-whole")
    for text in (queue.text, row, browser.http.get(whole).text):
        assert "Basket" in text
        assert DOUBT_WORDS not in text
    assert "1 of 1 values that a check doubted" in browser.open("quality", type="label").text


@pytest.mark.usefixtures("doubted")
@pytest.mark.parametrize("suffix", [".xlsx", ".xlf"])
def test_an_auditors_file_has_no_doubts_and_counts_when_it_comes_back(stack, tmp_path, suffix):
    stack.api.audit("label", 2)
    path = tmp_path / f"audit{suffix}"
    with path.open("wb") as file:
        export_queue("label", stack.api.review_cells("label", "*", audit=True), suffix, file, None)
    if zipfile.is_zipfile(path):
        text = str([list(sheet.values) for sheet in load_workbook(path)])
    else:
        text = path.read_text()
    assert "Basket" in text
    assert DOUBT_WORDS not in text
    for expected in ("approved", "unchanged"):
        results = apply_file(Target(stack.api, stack.local), path, Sheet(), approve_unchanged=True)
        assert [result.outcome for result in results] == [expected] * 2
        assert stack.api.quality("label").total.right == 2


def test_the_chart_has_a_point_for_each_audited_week_and_marks_a_new_configuration(browse):
    later = {"at": "2027-01-27T08:00:00+00:00", "config": "c2"}
    forms = Forms([form(1, [RIGHT, RIGHT]), form(2, [RIGHT, WRONG], **later)])
    forms.api.audit("form", 4)
    forms.judge(forms.queue())
    page = browse(Target(forms.api)).open("quality")
    [chart] = page.all("figure")
    points = [(point.get("cx"), point.get("cy")) for point in chart.iter("circle")]
    assert points == [("16.67%", "0.0%"), ("83.33%", "50.0%")]
    assert [words(line) for line in chart.findall(".//line[@class='change']")] == ["model-a"]
    assert "1 of 2 audited values" in page.follow("n1").text


def test_the_commands_draw_show_and_count(glossline, tmp_path):
    (tmp_path / "glossline.yaml").write_text(
        "types: {label: {translate: {fields: [text], languages: [de, fr]}}}"
    )
    (tmp_path / "labels.jsonl").write_text(json.dumps(label("Basket")))
    glossline("run", "labels.jsonl")
    assert "Drew 2 values" in glossline("audit", "label", "--sample", "5").out
    queue = glossline("queue", "label", "--audit", "--json").out.splitlines()
    assert [json.loads(cell)["language"] for cell in queue] == ["de", "fr"]
    glossline("approve", "label", "1", "text", "--language", "de")
    german, french = map(json.loads, glossline("quality", "label", "--json").out.splitlines())
    names = ("field", "language", "audited", "right", "low", "high")
    assert [german[name] for name in names] == ["text", "de", 1, 1, 0.2065, 1]
    assert french["audited"] == 0
    assert "20.6% to 100%" in glossline("quality", "label").out
