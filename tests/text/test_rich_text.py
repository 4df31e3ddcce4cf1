"""Sentences of an editor, as tagged text and back; and the names of paths."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.text.leaves import find
from glossline.text.paths import matches, name_of, path_of
from glossline.text.rich_text import as_text, like_source, runs, words
from tests.support.nested import contentful, portable_text, prosemirror

texts = st.text("ab <>&;/g1lt", min_size=1)
marks = st.sampled_from([{}, {"bold": True}, {"italic": True}, {"code": True}])
run = st.builds(lambda text, mark: {"text": text, **mark}, texts, marks)
link = st.builds(
    lambda url, children: {"type": "link", "url": url, "children": children},
    st.sampled_from("xy"),
    st.lists(run, min_size=1, max_size=3),
)
sentences = st.lists(run | link, min_size=1, max_size=6)


def letters(nodes):
    """Each visible character, with its marks and the link that it is in."""
    return [
        (letter, node.get("url"), {**inner, "text": ""})
        for node in nodes
        for inner in node.get("children", [node])
        for letter in inner["text"]
        if letter.strip()
    ]


@given(sentences)
def test_tagged_text_reads_back_with_every_letter_and_mark(nodes):
    again = like_source(as_text(nodes), nodes)
    assert letters(again) == letters(nodes)
    assert words(again).split() == words(nodes).split()


@given(sentences, st.lists(st.sampled_from(["<g1>", "</g1>", "<g2>", "</g9>", "<x1/>", "a"])))
def test_any_answer_gives_nodes_and_leaves_the_source_alone(nodes, pieces):
    before = letters(nodes)
    assert all(isinstance(r["text"], str) for r in runs(like_source("".join(pieces), nodes)))
    assert letters(nodes) == before


@given(st.lists(st.integers(0, 999) | st.text('a.[]"\\ 0é'), max_size=4))
def test_a_name_says_which_path_it_is(steps):
    assert path_of(name_of(("field", *steps))) == ("field", *steps)


@pytest.mark.parametrize(
    ("pattern", "value", "names"),
    [
        ("f[][]", [["a"], [None, "b"]], ["f[0][0]", "f[1][1]"]),
        ("f..text", [{"text": "a"}, {"text": "b"}, {"text": 3}], ["f[0].text", "f[1].text"]),
        ("f..text", {"v1.2": {"text": {"text": "a"}}}, ['f["v1.2"].text.text']),
        ("f..text", {"content": [{"type": "quote", "text": "a"}]}, ["f.content[0].text"]),
        ("f..tags[]", {"a": {"tags": ["x"]}}, ["f.a.tags[0]"]),
        ("f[]..text", [{"children": [{"text": "a"}, {"text": "b"}]}], ["f[0].children"]),
    ],
)
def test_what_a_pattern_finds(pattern, value, names):
    assert [name_of(found.path) for found in find(pattern, {"f": value})] == names
    assert all(matches(pattern, name) for name in names)


EDITORS = [("f..value", contentful()), ("f..text", portable_text())]


def leaves_of(pattern, document):
    return [found.value for found in find(pattern, {"f": document})]


@pytest.mark.parametrize(("pattern", "document"), EDITORS)
def test_a_sentence_of_contentful_or_portable_text_is_one_text(pattern, document):
    found = leaves_of(pattern, document)
    assert [as_text(leaf) for leaf in found] == [
        "Good to know",
        "The pump is <g1>not</g1> for drinking water.",
        "Read <g1>our guide</g1> and type <x2/> on the <x3/>",
    ]
    assert [like_source(as_text(leaf), leaf) for leaf in found] == found
    assert all(matches(pattern, name_of(each.path)) for each in find(pattern, {"f": document}))


def test_a_pattern_takes_only_the_runs_that_have_its_key():
    assert leaves_of("f..text", contentful()) == leaves_of("f..value", prosemirror()) == []
    specs = {"content": [{"value": "Steel", "unit": ""}, {"value": "Red"}]}
    assert leaves_of("f..value", specs) == ["Steel", "Red"]
    cards = {"content": [{"_type": "card", "text": "Steel"}, {"_type": "card", "text": "Red"}]}
    assert leaves_of("f..text", cards) == ["Steel", "Red"]


def test_reordered_contentful_nodes_are_valid():
    advice = leaves_of("f..value", contentful())[2]
    nodes = like_source("<g1>Die Anleitung</g1> lesen, am <x3/><x2/>", advice)
    empty = {"nodeType": "text", "value": "", "marks": [], "data": {}}
    link = {**advice[1], "content": [{**empty, "value": "Die Anleitung"}]}
    assert nodes == [empty, link, {**empty, "value": " lesen, am "}, advice[5], advice[3]]


@given(st.lists(st.sampled_from(["<g1>a</g1>", "b"]), max_size=12), st.integers(0, 12))
def test_every_span_of_a_translation_has_a_key_of_its_own(pieces, place):
    advice = leaves_of("f..text", portable_text())[2]
    advice[3]["_key"] = "span1"
    nodes = like_source("".join([*pieces[:place], "<x2/><x3/>", *pieces[place:]]), advice)
    assert len({node["_key"] for node in nodes}) == len(nodes)
    assert all(node["marks"] == ["link1"] for node in nodes if node["text"] == "a")
