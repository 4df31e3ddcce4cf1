from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline_cli.locales.formats.catalog import TargetFile
from glossline_cli.locales.formats.xliff.catalog import read_xliff
from tests.support.catalogs import catalog_pairs

SOURCE, FRENCH = "locale/messages.xlf", "locale/messages.fr.xlf"
NAME = '<x id="PH" equiv-text="user.name"/>'


def xliff(*units, language=None, original="ng2.template"):
    target = f' target-language="{language}"' if language else ""
    body = "".join(f"\n  {unit}" for unit in units)
    file = f'<file source-language="en" original="{original}"{target}><body>{body}\n</body></file>'
    return f'<xliff version="1.2">{file}</xliff>\n'


def unit(name, source, rest="", attributes=""):
    return f'<trans-unit id="{name}"{attributes}><source>{source}</source>{rest}</trans-unit>'


def unreviewed(text):
    return f'<target state="needs-review-translation">{text}</target>'


def catalog(source, target=""):
    document = read_xliff(Path(SOURCE), source.encode())
    return document.catalog(TargetFile(Path(FRENCH), target.encode(), "fr", "en"))


def test_a_new_file_has_the_answered_units_with_their_codes_and_notes(project):
    note, brand = "<note>A greeting</note>", unit("b", "Acme", attributes=' translate="no"')
    project.write(SOURCE, xliff(unit("a", f" Hi {NAME} ", note), brand, unit("c", "Fails")))
    planned = project.plan(SOURCE, "fr")
    assert planned.requests[0].text == 'Hi <x id="PH"/>'
    assert planned.requests[0].context == 'A greeting\nKey: a\n<x id="PH"/> stands for user.name'
    planned.apply(project.answers(planned, failing=lambda entry: entry.text == "Fails"))
    filled = unit("a", f" Hi {NAME} ", unreviewed(f" fr:Hi {NAME} ") + note)
    assert project.text(FRENCH) == xliff(filled, brand, language="fr")
    again = project.plan(SOURCE, "fr")
    assert ([entry.text for entry in again.requests], again.stale) == (["Fails"], [])


def test_gaps_and_an_extractors_copies_are_filled_and_peoples_texts_stay(project):
    project.write(SOURCE, xliff(*(unit(name, name.upper()) for name in "abcde")))
    person = unit("a", "A", '<target state="new">Un</target>')
    same = unit("e", "E", '<target state="final">E</target>')
    gaps = unit("c", "C", '<target state="new">C</target>'), unit("d", "D", "<target/>")
    project.write(FRENCH, xliff(person, *gaps, same, language="fr"))
    project.fill(SOURCE, "fr")
    filled = (unit(name, name.upper(), unreviewed(f"fr:{name.upper()}")) for name in "bcd")
    assert project.text(FRENCH) == xliff(person, *filled, same, language="fr")


def test_a_changed_source_redoes_the_models_text_and_lists_a_persons(project):
    person = unit("a", "Old", "<target>Vieux</target>")
    project.write(SOURCE, xliff(unit("a", "New"), unit("b", "Before")))
    project.write(FRENCH, xliff(person, language="fr"))
    project.fill(SOURCE, "fr")
    project.write(SOURCE, xliff(unit("a", "New"), unit("b", "After")))
    assert "<source> is not the source file's" in project.plan(SOURCE, "fr").stale[0].reason
    project.fill(SOURCE, "fr")
    redone = unit("b", "After", unreviewed("fr:After"))
    assert project.text(FRENCH) == xliff(person, redone, language="fr")


def test_a_file_with_no_neighbour_fills_itself_and_is_checked(project):
    project.write("fr.xliff", xliff(unit("a", "Hi"), language="fr"))
    project.fill("fr.xliff", "fr")
    (pair,) = catalog_pairs("fr.xliff")
    assert (pair.source, pair.target, pair.state) == ("Hi", "fr:Hi", "model")


def test_symfonys_english_targets_are_the_texts_and_its_ids_do_not_count(project):
    def symfony(language, *units):
        return xliff(*units, language=language, original="file.ext")

    yes, no = unit(1, "ask.yes", "<target>Yes</target>"), unit(2, "ask.no", "<target>No</target>")
    project.write("t/messages.en.xlf", symfony("en", yes, no))
    person = unit(1, "ask.no", "<target>Non</target>")
    project.write("t/messages.fr.xlf", symfony("fr", person))
    project.fill("t/messages.en.xlf", "fr")
    # The id is taken, and must be unique in its file.
    added = unit("1-2", "ask.yes", unreviewed("fr:Yes"))
    assert project.text("t/messages.fr.xlf") == symfony("fr", person, added)


def test_a_file_element_that_the_target_lacks_is_added():
    def files(*parts):
        return f"<xliff>{''.join(part.strip()[21:-8] for part in parts)}</xliff>"

    source = files(*(xliff(unit("a", name), original=name) for name in ("One", "Two", "Three")))
    target = files(xliff(unit("a", "One", "<target>Un</target>"), language="fr", original="One"))
    written = catalog(source, target).filled({"Two/a": "Deux"})
    assert [message.value for message in catalog(source, written).messages] == ["Un", "Deux", None]
    assert len(ElementTree.fromstring(written)) == 2


def xliff_2(source, target="", language="", state=""):
    notes = '<notes><note category="location">a.html:4</note><note>A link</note></notes>'
    segment = f"<segment{state}><source>{source}</source>{target}</segment>"
    kept = '<group translate="no"><unit id="k"><segment><source>A</source></segment></unit></group>'
    file = f'<file id="f"><unit id="1">{notes}{segment}</unit>{kept}</file>'
    return f'<xliff version="2.0" srcLang="en"{language}>{file}</xliff>'


def test_version_2_gets_its_language_state_and_inline_elements():
    link = '<pc id="0" dispStart="&lt;a>">{}</pc><ph id="1"/>'
    found = catalog(xliff_2(link.format("Go")))
    (message,) = found.messages
    assert message.source == '<pc id="0">Go</pc><ph id="1"/>'
    assert message.context == 'A link\n<pc id="0"> stands for <a>'
    assert found.filled({"1": '<pc id="0">Va & vient</pc><ph id="1"/>'}) == xliff_2(
        link.format("Go"),
        f"<target>{link.format('Va &amp; vient')}</target>",
        ' trgLang="fr"',
        ' state="translated" subState="glossline:needs-review"',
    )


@pytest.mark.parametrize(
    ("source", "attributes", "answer", "fault"),
    [
        (
            '<x id="START_B"/>a<x id="CLOSE_B"/>',
            "",
            '<x id="CLOSE_B"/>a<x id="START_B"/>',
            "before",
        ),
        ('<g id="1">a</g>', "", '<g id="1">a', "not valid XML"),
        ("a", "", "a\x01", "not valid XML"),
        ("a", ' maxwidth="3" size-unit="char"', "long", "maxwidth of 3"),
    ],
)
def test_an_answer_that_tools_would_refuse_is_a_fault(source, attributes, answer, fault):
    found = catalog(xliff(unit("a", source, attributes=attributes)))
    assert fault in found.fault(found.messages[0], answer)


@pytest.mark.parametrize("is_source_2", [True, False])
def test_a_target_is_read_and_filled_in_its_own_version(project, is_source_2):
    def version_1(units):
        inner = "".join(f'<trans-unit id="{name}">{text}</trans-unit>' for name, text in units)
        return f'<xliff version="1.2"><file><body>{inner}</body></file></xliff>'

    def version_2(units):
        inner = "".join(f'<unit id="{n}"><segment>{text}</segment></unit>' for n, text in units)
        return f'<xliff version="2.0"><file id="f">{inner}</file></xliff>'

    source, target = (version_2, version_1) if is_source_2 else (version_1, version_2)
    coded = '<source>Hi <ph id="1"/></source>'
    units = [("a", "<source>Hat</source>"), ("b", "<source>Cap</source>"), ("c", coded)]
    project.write("m.xlf", source(units))
    project.write("m.de.xlf", target([("a", "<source>Hat</source><target>Hut</target>")]))
    project.fill("m.xlf", "de")
    root = ElementTree.fromstring(project.text("m.de.xlf"))
    path = "file/body/trans-unit/target" if is_source_2 else "file/unit/segment/target"
    assert [element.text for element in root.findall(path)] == ["Hut", "de:Cap"]
    again = project.plan("m.xlf", "de")
    assert (again.requests, [stale.location for stale in again.stale]) == ([], ["m.de.xlf:1 (c)"])


PIECES = [*" \n\r\"'&<>aé😀", "]]>", "&amp;", '<ph id="1"/>', '<g id="2">b</g>', "</target>"]


@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join).map(str.strip).filter(bool),
    st.sampled_from([" Hi ", "<![CDATA[<b>]]>", '<ph id="1">&lt;br></ph><g id="2">a</g>']),
    st.sampled_from([xliff_2, lambda source: xliff(unit(1, source))]),
)
def test_any_text_reads_back_as_it_was_written(text, source, version):
    written = catalog(version(source)).filled({"1": text})
    ElementTree.fromstring(written)
    assert catalog(version(source), written).messages[0].value == text
