import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline_cli.locales.formats.catalog import TargetFile
from glossline_cli.locales.formats.json.catalog import JsonCatalog
from glossline_cli.locales.formats.json.syntax import parse_document


def test_only_the_gaps_change_and_in_the_files_own_style(project):
    project.write("en.json", {"a": "A", "nav": {"b": "B", "c": "é/", "d": "D"}, "z": {"y": "Y"}})
    before = '\ufeff{\n\t"nav" : {\n\t\t"d" : "",\n\n\t\t"b" : "\\u00E4\\/"\n\t},\n\t"x" : 1.10\n}'
    project.write("de.json", before.replace("\n", "\r\n"))
    project.fill("en.json", "de")
    assert project.text("de.json").split("\r\n") == [
        "\ufeff{",
        '\t"a" : "de:A",',
        '\t"nav" : {',
        '\t\t"d" : "de:D",',
        "",
        '\t\t"b" : "\\u00E4\\/",',
        '\t\t"c" : "de:\\u00e9\\/"',
        "\t},",
        '\t"z" : {',
        '\t\t"y" : "de:Y"',
        "\t},",
        '\t"x" : 1.10',
        "}",
    ]


def test_a_new_file_takes_the_sources_style_and_its_other_values(project):
    project.write("en.json", '{"a":["x",1.10,{"b":"y"}],"on":true,"no":null,"e":"","o":{}}')
    project.fill("en.json", "de")
    expected = '{"a":["de:x",1.10,{"b":"de:y"}],"on":true,"no":null,"e":"","o":{}}'
    assert project.text("de.json") == expected


def test_an_array_is_filled_whole_or_not_at_all(project):
    project.write("en.json", {"days": ["Mon", "Tue", "Wed"], "ok": "OK"})
    project.write("de.json", {"days": ["Mo", "", ""]})
    planned = project.plan("en.json", "de")
    planned.apply(project.answers(planned, failing=lambda entry: entry.text == "Tue"))
    assert project.json("de.json") == {"days": ["Mo", "", ""], "ok": "de:OK"}
    project.fill("en.json", "de")
    assert project.json("de.json")["days"] == ["Mo", "de:Tue", "de:Wed"]


def test_a_value_of_another_shape_is_kept_and_listed(project):
    project.write("en.json", {"a": {"b": "B"}, "c": "C", "d": "D"})
    project.write("de.json", {"a": "Text", "c": {"formal": "Sie"}})
    assert [stale.location for stale in project.plan("en.json", "de").stale] == [
        "de.json:2 (a/b)",
        "de.json:3 (c)",
    ]
    project.fill("en.json", "de")
    assert project.json("de.json") == {"a": "Text", "c": {"formal": "Sie"}, "d": "de:D"}


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", {"one": "One file", "other": "{{count}} files"}),
        ("ja", {"other": "{{count}} files"}),
        ("fr", dict.fromkeys(["one", "many", "other"], "{{count}} files")),
        ("ru", dict.fromkeys(["one", "few", "many", "other"], "{{count}} files")),
    ],
)
def test_plural_keys_become_the_target_languages(project, language, forms):
    source = {"n_zero": "None", "n_one": "One file", "n_other": "{{count}} files", "sex_other": "X"}
    project.write("en.json", source)
    project.fill("en.json", language)
    expected = {"n_zero": "None", **{f"n_{k}": text for k, text in forms.items()}, "sex_other": "X"}
    filled = project.json(f"{language}.json")
    assert list(filled.items()) == [(key, f"{language}:{text}") for key, text in expected.items()]


def test_each_plural_form_says_which_numbers_it_is_for(project):
    project.write("en.json", {"n_one": "{{count}} file", "n_other": "{{count}} files"})
    one, few, _, other = project.plan("en.json", "ru").requests
    assert one.text == "{{count}} file"
    assert '"one"' in one.context
    assert "1, 21, 31" in one.context
    assert "2, 3, 4, 22" in few.context
    assert "1.5" in other.context


def test_ordinals_follow_the_ordinal_rules(project):
    suffixes = {"one": "st", "two": "nd", "few": "rd", "other": "th"}
    project.write("en.json", {f"p_ordinal_{k}": "{{count}}" + v for k, v in suffixes.items()})
    project.fill("en.json", "de")
    assert project.json("de.json") == {"p_ordinal_other": "de:{{count}}th"}


def test_arb_descriptions_are_context_and_stay_in_the_source(project):
    project.write("app_en.arb", {"@@locale": "en", "go": "Go", "@go": {"description": "A verb"}})
    assert "A verb" in project.plan("app_en.arb", "pt-BR").requests[0].context
    project.write("app_de.arb", {"@@locale": "de"})
    project.fill("app_en.arb", "pt-BR", "de")
    assert project.json("app_pt_BR.arb") == {"@@locale": "pt_BR", "go": "pt-BR:Go"}
    assert list(project.json("app_de.arb").items()) == [("@@locale", "de"), ("go", "de:Go")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": "A",\n}', "line [23]: not valid JSON"),
        ('{"a": "A",\n"a": "B"}', "line 2: the key 'a' appears twice"),
        ('["A"]', "line 1: a catalog is one JSON object"),
        ('{"a":' * 50_000, "line 1: nested more than"),
    ],
    ids=["syntax", "duplicate", "array", "deep"],
)
def test_a_broken_catalog_is_refused_with_its_line(project, text, cause):
    project.write("en.json", {"a": "A"})
    project.write("de.json", text)
    with pytest.raises(Invalid, match=rf"de\.json, {cause}"):
        project.plan("en.json", "de")


words = st.text('ab"\\/{}[],:é\n', min_size=1, max_size=4).filter(str.strip)
trees = st.recursive(
    words | st.integers(),
    lambda inner: st.dictionaries(words, inner, max_size=3) | st.lists(inner, max_size=3),
    max_leaves=10,
)


def with_gaps(tree, random):
    if isinstance(tree, dict):
        return {key: with_gaps(v, random) for key, v in tree.items() if random.random() < 0.7}
    if isinstance(tree, list):
        return [with_gaps(item, random) for item in tree[: random.randint(0, 3)]]
    return random.choice([tree, "", None]) if isinstance(tree, str) else tree


@given(st.dictionaries(words, trees, min_size=1), st.sampled_from([None, 0, 2, "\t"]), st.randoms())
def test_filling_the_gaps_of_a_copy_restores_it(tree, indent, random):
    source, target = (
        parse_document(Path("x.json"), json.dumps(t, indent=indent, ensure_ascii=False).encode())
        for t in (tree, with_gaps(tree, random))
    )
    catalog = JsonCatalog(
        source, TargetFile(Path("x"), target.text.encode(), "de", "en"), is_arb=False
    )
    texts = {message.key: message.source for message in catalog.messages if message.value is None}
    assert catalog.filled(texts) == source.text
