from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline_cli.locales.formats.xml_syntax import parse_xml


def parse(text):
    return parse_xml(Path("a.xml"), text.encode())


def test_a_plain_entity_is_read():
    assert (
        parse('<!DOCTYPE r [<!ENTITY app "Acme">]><r>&app; &amp; Co</r>').root.text == "Acme & Co"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE r [<!ENTITY a SYSTEM "other.txt">]><r>&a;</r>', "external"),
        ('<!DOCTYPE r SYSTEM "other.dtd"><r>&a;</r>', "&a; is not defined"),
        ('<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><r/>', "must be plain text"),
        ('<!DOCTYPE r [<!ENTITY a "&#60;b/>">]><r>&a;</r>', "must be plain text"),
        (f'<!DOCTYPE r [<!ENTITY a "{"x" * 1000}">]><r>{"&a;" * 2000}</r>', "10 times longer"),
        ("<a>" * 101 + "</a>" * 101, "more than 100 levels"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?><r/>', "declare it as UTF-8"),
        ("<r>\n<a></r>", r"line 2: not valid XML \(mismatched tag"),
    ],
    ids=lambda value: value[:30],
)
def test_a_file_past_the_limits_is_refused_with_its_cause(tmp_path, monkeypatch, text, cause):
    monkeypatch.chdir(tmp_path)
    Path("other.txt").write_text("text")
    Path("other.dtd").write_text('<!ENTITY a "text">')
    with pytest.raises(Invalid, match=cause):
        parse(text)


BETWEEN = ["é😀", "\r\n", "<!-- <e> -->", "<![CDATA[<e>]]>", "&lt;", "<?pi <e>?>", ""]
ELEMENTS = ["<e/>", "<e a='>' b=\"/>\" />", "<e>ü<i/></e >", "<p:e\n></p:e>"]


@given(st.lists(st.tuples(st.sampled_from(BETWEEN), st.sampled_from(ELEMENTS))))
def test_each_element_knows_its_place(parts):
    file = parse(f"\ufeff<r>{''.join(map(''.join, parts))}</r>")
    assert [file.written(child) for child in file.root.children()] == [e for _, e in parts]
