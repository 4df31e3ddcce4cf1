from pathlib import Path

import pytest
import yaml

from tests.support.cli import write_lines
from tests.support.stack import JOB_SCHEMA, job


@pytest.fixture
def correct(glossline):
    schema = {**JOB_SCHEMA, "properties": {**JOB_SCHEMA["properties"], "rate": {"type": "number"}}}
    types = {"job": {"extract": {"from": ["description"], "schema": schema}}}
    Path("glossline.yaml").write_text(yaml.safe_dump({"types": types}))
    glossline("run", write_lines(Path("records.jsonl"), job()))
    return lambda text: glossline("correct", "job", "1", "rate", "--json", "--", text)


def test_a_number_is_read_as_json_writes_it_or_else_as_in_a_sheet(correct):
    meant = {"1.234": 1.234, "-80.125": -80.125, "1e-07": 1e-7, "null": None}
    meant |= {"80 000": 80_000, "12,5": 12.5, "1.2340": 1.234}

    assert {text: correct(text).lines[0]["fields"]["rate"] for text in meant} == meant


def test_other_spellings_that_could_be_thousands_or_decimals_are_refused(correct):
    for text in ("80.000", "1.200", "1,234"):
        refused = correct(text)
        assert refused.code == 2
        assert f"{text} is ambiguous" in refused.err
    assert correct("NaN").code == 2
