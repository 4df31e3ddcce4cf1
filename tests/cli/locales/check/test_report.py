import pytest


@pytest.fixture(autouse=True)
def catalogs(project):
    project.write("en.json", {f"k{number}": "Hi {name}" for number in range(150)})
    project.write("de.json", {f"k{number}": "Hallo" for number in range(150)})
    project.write("fr.json", {"k0": "Salut", "k1": "Salut {name} {title}", "k2": "Salut {name}"})


def test_many_faults_are_summed_up_by_code_and_language(glossline):
    checked = glossline("check", ".")
    assert (checked.code, len(checked.out.splitlines())) == (1, 100)
    assert "151 placeholder_missing: de 150, fr 1\n      1 placeholder_added: fr 1\n" in checked.err
    assert "--code, --language or --all" in checked.err


@pytest.mark.parametrize(
    ("options", "lines"),
    [("--all", 152), ("--language fr", 2), ("--code placeholder_added", 1), ("--code url", 0)],
)
def test_filters_choose_what_is_listed_and_what_fails(glossline, options, lines):
    checked = glossline("check", ".", *options.split())
    assert (checked.code, len(checked.out.splitlines())) == (min(lines, 1), lines)


def test_json_has_both_texts(glossline):
    [line] = glossline("check", ".", "--json", "--code", "placeholder_added").lines
    assert (line["language"], line["source"], line["target"]) == (
        "fr",
        "Hi {name}",
        "Salut {name} {title}",
    )
