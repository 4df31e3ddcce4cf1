"""Run the gate on translations by people. They are no part of the project, so these may skip."""

import json
import os
from pathlib import Path

import pytest

from glossline.translation import gate

FOLDER = Path(os.environ.get("EVALUATION_DATA", "no folder"))


def rows(name):
    if not (FOLDER / name).exists():
        pytest.skip(f"EVALUATION_DATA names no folder with {name}")
    with (FOLDER / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def findings(row):
    return gate.check(row["source"], row["target"], row["source_lang"], row["target_lang"])


@pytest.mark.parametrize("name", ["pairs.jsonl", "meaning.jsonl", "gate-cases.jsonl"])
def test_tidy_changes_no_translation_that_passes(name):
    changed = [r for r in rows(name) if gate.tidy(r["source"], r["target"]) != r["target"]]
    assert [row for row in changed if not findings(row)] == []


def test_no_right_answer_has_a_finding():
    assert [r for r in rows("gate-cases.jsonl") if r["expect"] == "pass" and findings(r)] == []
