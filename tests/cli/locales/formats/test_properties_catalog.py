from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline_cli.locales.formats.catalog import TargetFile
from glossline_cli.locales.formats.properties import parse_properties, read_properties
from glossline_cli.locales.sync.writing import FilledText


def catalog(source, target=b""):
    document = read_properties(Path("m.properties"), source.encode())
    return document.catalog(TargetFile(Path("none/m_fr.properties"), target, "fr", "en"))


@pytest.mark.parametrize("source", ["messages.properties", "messages_en.properties"])
def test_a_new_file_has_javas_name_and_the_sources_separator(project, source):
    project.write(source, "save = Save\r\n")
    project.fill(source, "pt-BR")
    assert project.text("messages_pt_BR.properties") == "save = pt-BR:Save\r\n"


def test_escapes_and_continuation_lines_are_read_as_java_reads_them():
    text = (
        "\ufeff! note \\\na\\ b\\:c : one \\\n    # two\\n\\u00e9\\ud83d\\ude42\\q\n"
        "  d  e=f \nempty\ng=\\\n  \\ h\\\\\ng2=1\ng2=2"
    )
    entries = parse_properties(Path("m"), text.encode()).entries
    assert {name: entry.value for name, entry in entries.items()} == {
        "a b:c": "one # two\né🙂q",
        "d": "e=f ",
        "empty": "",
        "g": " h\\",
        "g2": "2",
    }
    assert entries["d"].line == 4


def test_only_the_new_lines_differ():
    found = catalog("a=A\nb=B\nc=C\nd=D\n", b"# ours\nb : x \\\n  y\n\nd\nold : z")
    written = found.filled({"a": "1", "c": "3", "d": "4"})
    assert written == "# ours\nb : x \\\n  y\nc : 3\n\nd=4\nold : z\na : 1\n"


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("a=é\n".encode(), "b=ż\n".encode()),
        ("a=é\n".encode("latin-1"), b"b=\\u017c\n"),
        (b"a=\\u00e9\n", b"b=\\u017c\n"),
        (b"a=e\n", b"b=\\u017c\n"),
    ],
)
def test_a_file_keeps_its_encoding(project, before, added):
    project.write("m.properties", "a=One\nb=Two\n")
    Path("m_pl.properties").write_bytes(before)
    plan = project.plan("m.properties", "pl")
    plan.apply({(plan.requests[0].id, "pl"): FilledText("ż", "a-model")})
    assert Path("m_pl.properties").read_bytes() == before + added


def test_a_new_file_is_utf8_where_its_neighbours_are(project):
    project.write("m.properties", "a=Caf\\u00e9\n")
    project.write("m_de.properties", "a=Café\n")
    project.fill("m.properties", "fr")
    assert project.text("m_fr.properties") == "a=fr:Café\n"


@pytest.mark.parametrize(
    ("source", "answer", "written"),
    [
        ("a=Friend {0}", "L'ami {0}", "L''ami {0}"),
        ("a=The friend", "L'ami", "L'ami"),
        ("a=The friend\nb=Don''t", "L'ami", "L''ami"),
        ("a=Friend {0}\nb=Can't {0}\nc=Won't {0}", "L'ami {0}", "L'ami {0}"),
        ("a=File ''{0}''", "L'objet '{0}'", "L''objet ''{0}''"),
        ("a=Size\nb=File${n == 1 ? '' : 's'}", "L'aire", "L'aire"),
        ("a=Put '{' in {0}", "L'avoir '{' {0}", "L''avoir '{' {0}"),
        ("a=On {0,date}", "L'an {0,date,d 'de' y}", "L''an {0,date,d 'de' y}"),
        (
            "a={0,choice,0#none|1<{0} files}",
            "{0,choice,0#n'a|1<{0} d'eux}",
            "{0,choice,0#n''a|1<{0} d''''eux}",
        ),
    ],
)
def test_apostrophes_are_doubled_where_message_format_reads_the_text(source, answer, written):
    text = catalog(source).filled({"a": answer})
    assert text == f"a={written}\n"
    assert catalog(source, text.encode()).messages[0].value == answer


def test_check_finds_an_apostrophe_that_hides_an_argument(project):
    project.write("m.properties", "a=The friend of {0}\nb=The friend of {0}\n")
    project.write("m_fr.properties", "a=L''ami de {0}\nb=L'ami de {0}\n")
    found = {where: v.findings for where, v in project.verdicts() if v.findings}
    assert list(found) == ["m_fr.properties:2 (b)"]
    assert "write it twice" in found["m_fr.properties:2 (b)"][0].message


def test_comments_are_notes_and_may_forbid_translation():
    (message,) = catalog("# Licence\n\n# A verb\nopen=Open\n#NOI18N\nicon=Open\n").messages
    assert message.context == "Key: open\nA verb"


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"a=b\nc=C:\\users\n", r"line 2: a \\u escape"), ("a=b".encode("utf-16"), "not UTF-8")],
)
def test_a_bad_file_is_refused_with_its_cause(data, message):
    with pytest.raises(Invalid, match=message):
        catalog("a=b", data)


PIECES = [*"ab é🙂\n\r\t\f:=#!'\\\x85", "u0041", "{0}"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(str.strip)
LINES = ["", "# c\\", "a", "a ", "b = ", "b:\\", "c=x\\\n  y", "z=é", "z=\\\\", " d x"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.dictionaries(st.sampled_from("abcd"), TEXTS),
    st.lists(st.sampled_from(LINES), max_size=5),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_text_reads_back_and_no_other_changes(texts, lines, newline):
    source, target = "a=A\nb=B {0}\nc=C\nd=D\n", newline.join(lines).encode()
    before = catalog(source, target)
    after = catalog(source, before.filled(texts).encode())
    assert {s.key: s.value for s in after.messages} == {
        s.key: s.value for s in before.messages
    } | texts


@pytest.mark.parametrize(("italian", "written"), [("l''uno", "L''ami"), ("l'uno", "L'ami")])
def test_all_languages_show_whether_plain_texts_are_formatted(project, italian, written):
    project.write("m.properties", "a=One\nb=Friend\n")
    project.write("m_fr.properties", "a=l''un\n")
    project.write("m_it.properties", f"a={italian}\nb={italian}\n")
    plan = project.plan("m.properties", "fr")
    plan.apply({(plan.requests[0].id, "fr"): FilledText("L'ami", "a-model")})
    assert project.text("m_fr.properties") == f"a=l''un\nb={written}\n"
