import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.text.syntax import tags

name = st.sampled_from(["href", "Title", "data-x", ":bind", "@click"])
value = st.one_of(
    st.text("a <>=/'", max_size=6).map('"{}"'.format),
    st.text('a <>=/"', max_size=6).map("'{}'".format),
    st.sampled_from(["a", "/a/b", "a?b=c"]),
)
attribute = name | st.builds("{}{}{}".format, name, st.sampled_from(["=", " = ", "\n="]), value)


def reference_attributes(text):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda _, attributes: found.extend(attributes)
    parser.feed(text)
    return [(name, value or "") for name, value in found]


@settings(max_examples=300)
@given(st.lists(attribute, max_size=4), st.sampled_from([">", " >", " />"]))
def test_attributes_are_those_that_the_standard_library_reads(attributes, end):
    text = " ".join(["<a", *attributes]) + end
    page = f"1 < 2 {text} b > c"
    match = re.search(tags.TAG, page)
    assert match[0] == text
    tag = tags.Tag.of(match[0], match.start())
    assert [(a.name, a.value) for a in tag.attributes()] == reference_attributes(text)
    assert all(page[slice(*a.range)] == a.value for a in tag.attributes())
    assert tag.closes_itself == (end == " />")


@pytest.mark.parametrize("text", ["<5 min>", "<https://a.org>", "<ada@a.org>", "< b>", "<a <b"])
def test_a_look_alike_is_no_tag(text):
    assert not re.match(tags.TAG, text)


@pytest.mark.parametrize(
    ("attributes", "is_kept"),
    [
        ('translate = "no"', True),
        ('title="a > b" TRANSLATE=NO', True),
        ("class='big notranslate'", True),
        ('translate="yes"', False),
        ('title=" translate=no"', False),
        ('class="notranslate-not"', False),
    ],
)
def test_an_element_is_kept_by_its_own_attributes(attributes, is_kept):
    text = f"<b {attributes}>a <b>b</b></b>"
    assert tags.kept_elements(text) == ({0: len(text)} if is_kept else {})
