import pytest

from glossline.translation import gate


def codes(source, target):
    return [finding.code for finding in gate.check(source, gate.tidy(source, target), "en", "fr")]


@pytest.mark.parametrize(
    ("source", "target", "code"),
    [
        ("Trip to Besançon", "Voyage à Besan\0on", "bad_character"),
        ("Trip to {city}", "Voyage \0 {city}", "bad_character"),
        ("Trip to Besançon", "Voyage à Besan\ufffdon", "bad_character"),
        ("Trip to Besançon", r"Voyage à Besan\u00e7on", "bad_character"),
        ("Trip to Besançon", r"Voyage à Besan\xe7on", "bad_character"),
        ('{"title": "The city"}', r'{"title": "La cit\u0000"}', "bad_character"),
        ('Click "Save"', r"Cliquez sur \"Enregistrer\"", "bad_character"),
        ("The order", r"L\'ordre", "bad_character"),
        ("Name\tCity", r"Nom\tVille", "bad_character"),
        (r"Name\nCity", r"Nom\\nVille", "bad_character"),
        ("Name\nCity", r"Nom\nVille", "line_breaks"),
    ],
)
def test_a_damaged_character_or_a_doubled_escape_is_a_finding(source, target, code):
    assert code in codes(source, target)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (r"Click \"Save\"", r"Cliquez sur l\'icône \"Enregistrer\""),
        (r"Such as Documents\Work", r"Comme Documents\travail"),
    ],
)
def test_a_source_with_backslashes_of_its_own_allows_them(source, target):
    assert codes(source, target) == []
