"""The measurements page shows the saved results, and the benchmarks still load."""

import json
from pathlib import Path

from bench import report
from bench.__main__ import measures
from bench.measures.idle import standing_units
from glossline_cli.deploying.template import Template

DOCS = Path(__file__).parent.parent / "docs"
RESULTS = json.loads((DOCS / "performance.json").read_text("utf-8"))


def test_the_tables_show_the_saved_results():
    page = (DOCS / "performance.md").read_text("utf-8")
    assert "<!-- costs -->" in page
    assert report.with_tables(page, RESULTS) == page


def test_every_measure_has_a_saved_result(tmp_path):
    assert RESULTS["runs"].keys() == measures(tmp_path, tmp_path, None).keys()


def test_the_published_figures_are_those_of_todays_template():
    """If this fails, run `python -m bench DATA --only costs idle warm`."""
    for name, parameters in (("default", {}), ("production", {"Alarms": "true"})):
        units = +standing_units(Template(parameters))
        assert units.items() <= RESULTS["idle"][name]["units"].items()
    functions = dict(Template().resources("AWS::Serverless::Function"))
    for name in ("TranslateFunction", "ExtractFunction"):
        assert RESULTS["warm"][name]["size"] == functions[name]["MemorySize"]
