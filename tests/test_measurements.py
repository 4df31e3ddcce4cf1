"""The measurements page shows the saved results, and the benchmarks still load."""

import json
from pathlib import Path

from bench import report
from bench.__main__ import measures

DOCS = Path(__file__).parent.parent / "docs"
RESULTS = json.loads((DOCS / "performance.json").read_text("utf-8"))


def test_the_tables_show_the_saved_results():
    page = (DOCS / "performance.md").read_text("utf-8")
    assert "<!-- costs -->" in page
    assert report.with_tables(page, RESULTS) == page


def test_every_measure_has_a_saved_result(tmp_path):
    assert RESULTS["runs"].keys() == measures(tmp_path, tmp_path, None).keys()
