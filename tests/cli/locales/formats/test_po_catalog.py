import shutil
import subprocess
from pathlib import Path

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline.errors import Invalid
from glossline_cli.locales.formats.po.syntax import parse_po, write_statement
from glossline_cli.locales.sync.writing import FilledText

TEMPLATE = r"""#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: shop\n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. A button
#: cart.py:1
msgctxt "verb"
msgid "Order"
msgstr ""

msgid "\nTwo \"lines\"\n"
msgstr ""

#, python-format
msgid "One file"
msgid_plural "%(count)d files"
msgstr[0] ""
msgstr[1] ""
"""
HEADER = r"""# Kept.
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

"""


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize("language", ["de", "ru", "ja", "ar", "fr", "uz_Cyrl"])
@pytest.mark.parametrize("start", ["", TEMPLATE, TEMPLATE.rstrip(), 'msgid "x"\nmsgstr "y"'])
def test_msgfmt_accepts_a_filled_language(project, language, start):
    project.write("shop.pot", TEMPLATE)
    project.write(f"{language}.po", start)
    project.fill("shop.pot", language)
    subprocess.run(["msgfmt", "--check", "-o", "out.mo", f"{language}.po"], check=True)
    assert polib.pofile(f"{language}.po").percent_translated() == 100


def test_a_new_language_gets_its_plural_forms_and_the_templates_comments(project):
    project.write("shop.pot", TEMPLATE)
    assert project.plan("shop.pot", "ru").requests[0].context == "Context: verb\nA button"
    project.fill("shop.pot", "ru", "de")
    russian, german = polib.pofile("ru.po"), polib.pofile("de.po")
    assert russian.metadata["Plural-Forms"].startswith("nplurals=3;")
    assert (russian[0].comment, russian[0].occurrences) == ("A button", [("cart.py", "1")])
    assert russian[2].msgstr_plural == dict.fromkeys(range(3), "ru:%(count)d files")
    assert german[2].msgstr_plural == {0: "de:One file", 1: "de:%(count)d files"}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_filled_entries_bytes_change(project, newline):
    before = HEADER + (
        'msgid   "a"\nmsgstr ""\n"odd"  \n" wrap"\n\n\n'
        '# Note\nmsgid "b"\nmsgstr ""\nmsgid "c"\nmsgstr " "\n\n'
        'msgid "d"\nmsgid_plural "ds"\nmsgstr[0] "Mine"\nmsgstr[1] ""\n\n'
        '#~ msgid "old"\n#~ msgstr ""\n'
    )
    project.write("de.po", before.replace("\n", newline))
    project.fill("de.po", "de")
    after = before.replace('"b"\nmsgstr ""', '"b"\nmsgstr "de:b"').replace('1] ""', '1] "de:ds"')
    assert project.text("de.po") == after.replace("\n", newline)


def test_a_plural_is_filled_whole_or_not_at_all(project):
    project.write("shop.pot", TEMPLATE)
    planned = project.plan("shop.pot", "ru")
    planned.apply(project.answers(planned, failing=lambda e: '"few"' in (e.context or "")))
    assert "file" not in project.text("ru.po")


def test_a_persons_fuzzy_or_obsolete_translation_is_kept_and_listed(project):
    project.write("shop.pot", 'msgid "a"\nmsgstr ""\n\nmsgid "b"\nmsgstr ""\n')
    project.write(
        "de.po", HEADER + '#, fuzzy\nmsgid "a"\nmsgstr "A"\n\n#~ msgid "b"\n#~ msgstr "B"'
    )
    planned = project.plan("shop.pot", "de")
    assert planned.requests == []
    assert [stale.location for stale in planned.stale] == ["de.po:9 (a)", "de.po:12 (b)"]


def test_our_translation_that_msgmerge_carried_over_is_redone(project):
    project.write("de.po", HEADER + 'msgid "Save"\nmsgstr ""\n')
    project.fill("de.po", "de")
    merged = '#, fuzzy, c-format\n#| msgid "Save"\nmsgid "Save all"\nmsgstr "de:Save"\n'
    project.write("de.po", HEADER + merged)
    project.fill("de.po", "de")
    assert project.text("de.po") == HEADER + '#, c-format\nmsgid "Save all"\nmsgstr "de:Save all"\n'


def test_where_msgids_are_keys_the_source_language_gives_the_text(project):
    project.write("en.po", 'msgid "home.title"\nmsgstr "Welcome"\n')
    project.fill("en.po", "de")
    project.write("en.po", 'msgid "home.title"\nmsgstr "Hello"\n')
    project.fill("en.po", "de")
    assert [(e.msgid, e.msgstr) for e in polib.pofile("de.po")] == [("home.title", "de:Hello")]


@pytest.mark.parametrize(
    ("charset", "answer", "cause"),
    [
        ("UTF-8", "%s 100 % sicher", "msgfmt"),
        ("ISO-8859-1", "%s €", "charset"),
        ("UTF-8", " ", "blank"),
    ],
)
def test_an_answer_that_would_break_the_file_is_reported(project, charset, answer, cause):
    before = HEADER.replace("UTF-8", charset) + '#, c-format\nmsgid "%s sure"\nmsgstr ""\n'
    project.write("de.po", before)
    planned = project.plan("de.po", "de")
    [written] = planned.apply({(planned.requests[0].id, "de"): FilledText(answer, "a-model")})
    assert cause in written.problems[0]
    assert project.text("de.po") == before


def test_a_file_keeps_the_charset_that_it_declares(project):
    before = (HEADER.replace("UTF-8", "ISO-8859-1") + 'msgid "Café"\nmsgstr ""\n').encode("latin-1")
    Path("de.po").write_bytes(before)
    project.fill("de.po", "de")
    assert Path("de.po").read_bytes() == before[:-3] + b'"de:Caf\xe9"\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + 'msgid "a\nmsgstr ""', "line 8: not valid PO"),
        (HEADER + "<<<<<<< HEAD", "line 8: not valid PO"),
        (HEADER + 'msgid "a"', "line 8: an entry needs"),
        (HEADER + 'msgid "a"\nmsgstr ""\n' * 2, "line 10: this message is defined twice"),
        (HEADER + 'msgid "a"\nmsgid_plural "b"\nmsgstr ""', "line 8: .*plural"),
        (HEADER.replace("!= 1", "/ 0") + TEMPLATE.split("\n\n")[-1], "line 2: Plural-Forms"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(project, text, cause):
    project.write("de.po", text)
    with pytest.raises(Invalid, match=rf"de\.po, {cause}"):
        project.plan("de.po", "de")


@given(st.text('an "\\\n\r\t#é\u2028', max_size=200) | st.text(), st.booleans())
def test_any_text_reads_back_as_it_was_written(text, wrap):
    data = ('msgid "a"\n' + write_statement("msgstr", text, wrap=wrap)).encode()
    assert parse_po(Path("de.po"), data).entries[0].strings["msgstr"] == text
