from pathlib import Path

import pytest


@pytest.mark.parametrize(("ours", "theirs"), [("yml", "yaml"), ("yaml", "yml")])
def test_a_language_keeps_its_file_whichever_way_the_suffix_is_spelled(project, ours, theirs):
    project.write(f"en.{ours}", "en:\n  hat: Hat\n  cap: Cap\n")
    project.write(f"de.{theirs}", "de:\n  hat: Hut\n")
    assert [place for place, _ in project.verdicts()] == [f"de.{theirs}:2 (hat)"]
    project.fill(f"en.{ours}", "de", "fr")
    assert project.text(f"de.{theirs}").startswith("de:\n  hat: Hut\n  cap: ")
    assert {path.name for path in Path().glob("??.*")} == {
        f"en.{ours}",
        f"de.{theirs}",
        f"fr.{ours}",
    }
