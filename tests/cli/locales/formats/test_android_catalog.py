from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline_cli.locales.formats.android.catalog import read_android
from glossline_cli.locales.formats.catalog import TargetFile
from glossline_cli.locales.sync.writing import FilledText
from tests.support.catalogs import catalog_pairs

SOURCE, GERMAN = "res/values/strings.xml", "res/values-de/strings.xml"
XLIFF = ' xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2"'


def resources(*lines, attributes=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f'<?xml version="1.0" encoding="utf-8"?>\n<resources{attributes}>\n{body}</resources>\n'


def catalog(source, target=""):
    document = read_android(Path(SOURCE), source.encode())
    return document.catalog(TargetFile(Path(GERMAN), target.encode(), "de", "en"))


def one_string(markup):
    return resources(f'<string name="a">{markup}</string>', attributes=XLIFF)


@pytest.mark.parametrize(
    ("language", "folder"),
    [
        ("de", "values-de"),
        ("pt-BR", "values-pt-rBR"),
        ("sr-Latn", "values-b+sr+Latn"),
        ("es-419", "values-b+es+419"),
        ("he", "values-iw"),
    ],
)
def test_a_language_goes_to_its_folder_and_is_checked_there(project, language, folder):
    project.write(SOURCE, resources('<string name="a">Open</string>'))
    project.write("res/values/colors.xml", resources('<color name="a">#fff</color>'))
    for other in ("values-night", "values-car", "layout"):
        project.write(f"res/{other}/strings.xml", resources('<string name="a">Dark</string>'))
    project.fill(SOURCE, language)
    written = project.text(f"res/{folder}/strings.xml")
    assert written == resources(f'<string name="a">{language}:Open</string>')
    (pair,) = catalog_pairs("res")
    assert (pair.source, pair.state) == ("Open", "model")


def test_new_strings_go_in_source_order_and_nothing_else_changes(project):
    project.write(SOURCE, resources(*(f'<string name="{n}">{n}!</string>' for n in "abcd")))
    before = "\ufeff<resources>\r\n\t<string name='a'>Ä</string> <!-- für a -->\r\n"
    project.write(GERMAN, before + '\t<string name="c"/>\r\n</resources>')
    project.fill(SOURCE, "de")
    added = "".join(f'\t<string name="{n}">de:{n}!</string>\r\n' for n in "bcd")
    assert project.text(GERMAN) == before + added + "</resources>"


def test_what_is_not_for_translation_has_no_slot():
    source = resources(
        '<string name="a" translatable="false">Brand</string>',
        '<string name="b">@string/a</string>',
        '<string name="c"/>',
        '<string-array name="d" translatable="false"><item>x</item></string-array>',
        '<string name="e">Aliased in German</string>',
    )
    [aliased] = catalog(source, resources('<string name="e">@string/a</string>')).messages
    assert (aliased.key, aliased.value) == ("e", "@string/a")


def test_plurals_get_the_targets_quantities_in_order(project):
    one, other = '<item quantity="one">One nut</item>', '<item quantity="other">%d nuts</item>'
    project.write(SOURCE, resources('<plurals name="n">', one, other, "</plurals>"))
    theirs = '    <item quantity="other">%d orzecha</item>'
    project.write(
        "res/values-pl/strings.xml", resources('<plurals name="n">', theirs, "</plurals>")
    )
    project.fill(SOURCE, "pl")
    assert project.text("res/values-pl/strings.xml") == resources(
        '<plurals name="n">',
        '    <item quantity="one">pl:One nut</item>',
        '    <item quantity="few">pl:%d nuts</item>',
        '    <item quantity="many">pl:%d nuts</item>',
        theirs,
        "</plurals>",
    )


def array(*items):
    lines = (f"    <item>{item}</item>" for item in items)
    return resources('<string-array name="s">', *lines, "</string-array>")


def test_an_array_is_filled_whole_and_keeps_its_references(project):
    project.write(SOURCE, array("Cut", "@string/or", "Fold"))
    planned = project.plan(SOURCE, "de")
    planned.apply(project.answers(planned, failing=lambda entry: entry.text == "Fold"))
    assert not Path(GERMAN).exists()
    project.fill(SOURCE, "de")
    assert project.text(GERMAN) == array("de:Cut", "@string/or", "de:Fold")
    project.write(SOURCE, array("Fold"))
    project.fill(SOURCE, "de")
    assert project.text(GERMAN) == array("de:Fold")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (r"It\'s \"on\"\n\u00e9 \@ \\", 'It\'s "on"\né @ \\'),
        ("\n  two\n  lines ", "two lines"),
        ('"  it\'s kept "', "  it's kept "),
        (r"\uD83D\uDE00 &amp; <b>so</b> &lt;i>", "😀 & <b>so</b> <i>"),
        (r"<![CDATA[<a href=\"x\">Go</a>]]>", '<a href="x">Go</a>'),
        ('To <xliff:g id="who">%s</xliff:g>', "To %s"),
    ],
)
def test_the_model_sees_what_the_app_shows(markup, text):
    assert catalog(one_string(markup)).messages[0].source == text


@pytest.mark.parametrize(
    ("markup", "answer", "written"),
    [
        ("Hi", '@l\'un & "b" ', r"\@l\'un &amp; \"b\"\u0020"),
        ("<b>Hi</b>", "<b>a</b> <i>", "<b>a</b> &lt;i&gt;"),
        ("<![CDATA[<b>Hi</b>]]>", "<b>l'a</b>", r"<![CDATA[<b>l\'a</b>]]>"),
    ],
)
def test_an_answer_is_written_as_its_source_is(markup, answer, written):
    expected = resources(f'<string name="a">{written}</string>')
    assert catalog(one_string(markup)).filled({"a": answer}) == expected


def test_xliff_g_is_explained_kept_and_declared(project):
    kept = '<xliff:g id="app" example="Notes">Acme Go</xliff:g>'
    line = f'<string name="a">Get {kept}</string>'
    project.write(SOURCE, resources("<!-- A button -->", line, attributes=XLIFF))
    planned = project.plan(SOURCE, "de")
    (entry,) = planned.requests
    assert entry.context == "A button\nKey: a\nKeep Acme Go as it is: app, such as Notes."
    assert entry.do_not_translate == ("Acme Go",)
    (report,) = planned.apply({(entry.id, "de"): FilledText("Acme Los holen", "m")})
    assert "lacks 'Acme Go'" in report.problems[0]
    Path("res/glossline.lock").unlink()  # It remembers the failure.
    project.fill(SOURCE, "de")
    assert project.text(GERMAN) == resources(line.replace("Get", "de:Get"), attributes=XLIFF)


def test_a_persons_array_items_follow_their_texts(project):
    project.write(SOURCE, array("Cut", "Fold"))
    project.write(GERMAN, array("Schneiden", "Falten"))
    project.fill(SOURCE, "de")
    project.write(SOURCE, array("Draw", "Cut", "Fold"))
    project.fill(SOURCE, "de")
    assert project.text(GERMAN) == array("de:Draw", "Schneiden", "Falten")


@pytest.mark.parametrize(
    ("markup", "findings"), [("Los geht's", 1), (r"Los geht\'s", 0), ('"Los geht\'s"', 0)]
)
def test_check_finds_an_apostrophe_that_stops_the_build(project, markup, findings):
    project.write(SOURCE, one_string("Start now"))
    project.write(GERMAN, one_string(markup))
    ((_, verdict),) = project.verdicts()
    assert len(verdict.findings) == findings


def test_unbalanced_tags_are_a_fault():
    found = catalog(one_string("<b>Hi</b>"))
    assert "not valid XML" in found.fault(found.messages[0], "</b>a<b>")


def test_a_name_that_appears_twice_is_refused():
    with pytest.raises(Invalid, match="line 4: the name 'a' appears twice"):
        catalog(resources(*['<string name="a">A</string>'] * 2))


PIECES = [*" \n\t\r\\'\"@?&<>a%é😀\u2003\xa0\x01", "]]>", "u0041", "<b>x</b>"]


@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(str.strip),
    st.sampled_from(["Hi", "<b>Hi</b>", "<![CDATA[Hi]]>", "<xliff:g>%</xliff:g>"]),
)
def test_any_text_reads_back_as_it_was_written(text, markup):
    written = catalog(one_string(markup)).filled({"a": text})
    ElementTree.fromstring(written)
    assert catalog(one_string(markup), written).messages[0].value == text
