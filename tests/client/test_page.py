import doctest
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/library.md"


def test_the_examples_run_in_a_new_project(glossline):
    assert glossline("init").code == 0
    outcome = doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8")
    assert outcome.attempted > 10
    assert not outcome.failed
