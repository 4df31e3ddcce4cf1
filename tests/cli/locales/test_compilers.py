"""What is written is exact, and the ecosystem's own compiler takes it where one is installed.

Node's packages are found through NODE_PATH, and the other programs through PATH.
"""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from glossline.translation import gate
from glossline.translation.segments import split
from glossline_cli.locales.sync.writing import FilledText
from tests.cli.locales.sync.test_peoples_texts import android
from tests.support.catalogs import dead


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False)


def node(package, script):
    """The output of a script that has the package as `lib`."""
    found = run("node", "-p", f"require.resolve('{package}')")
    if found.returncode:
        pytest.skip(f"{package} is not installed")
    start = f"import * as lib from {json.dumps(Path(found.stdout.strip()).as_uri())};"
    ran = run("node", "--input-type=module", "-e", start + script)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def fill(project, source, language, words, **settings):
    """Fill with `words` for the pipeline's segments. Each answer must pass the gate."""
    planned, results = project.plan(source, language, **settings), {}
    for request in planned.requests:
        parts = split(request.text, request.markup)
        for segment in parts.segments:
            assert gate.check(segment, words[segment], "en", language) == []
        text = parts.join([words[segment] for segment in parts.segments])
        results[request.id, language] = FilledText(text, "a-model")
    return planned.apply(results)


def test_signs_that_mdx_would_compile_are_escaped(project):
    project.write("en/a.mdx", "Under 5 files, in `a<b`.\n\n```js\nif (a <5) {}\n```\n")
    fill(project, "en/a.mdx", "de", {"Under 5 files, in `a<b`.": "<5 Dateien {oder so}, in `a<b`."})
    page = project.text("de/a.mdx")
    assert page == "\\<5 Dateien \\{oder so}, in `a<b`.\n\n```js\nif (a <5) {}\n```\n"
    assert not any(verdict.findings for _, verdict in project.verdicts())
    assert "<5 Dateien {oder so}" in node(
        "@mdx-js/mdx", f"console.log(String(await lib.compile({json.dumps(page)})))"
    )


def test_a_paragraph_that_mdx_would_read_as_javascript_is_refused(project):
    project.write("en/a.mdx", "Hats\n\ndata export\n")
    words = {"Hats": "Chapeaux", "data export": "export des données"}
    [written] = fill(project, "en/a.mdx", "fr", words)
    assert "JavaScript" in written.problems[0]
    assert project.text("fr/a.mdx") == "Chapeaux\n\ndata export\n"


def test_a_lone_brace_is_escaped_for_vue_i18n(project):
    project.write("en.json", {"a": "A brace"})
    fill(project, "en.json", "de", {"A brace": "Klammer { auf"}, syntax="vue-i18n")
    text = project.json("de.json")["a"]
    assert text == "Klammer {'{'} auf"
    node("@intlify/message-compiler", f"lib.baseCompile({text!r}, {{onError(e) {{ throw e }}}})")


def test_an_apostrophe_does_not_quote_an_icu_tag(project):
    project.write("en.json", {"a": "The <b>friend</b>"})
    fill(project, "en.json", "fr", {"The <b>friend</b>": "L'<b>ami</b>"}, syntax="icu")
    text = project.json("fr.json")["a"]
    assert text == "L’<b>ami</b>"
    script = (
        f"console.log(new lib.IntlMessageFormat({text!r}).format({{b: word => `[${{word}}]`}}))"
    )
    assert node("intl-messageformat", script) == "L’[ami]"


@pytest.mark.parametrize("before", [{}, {"a": ""}])
def test_android_is_told_that_percent_signs_are_no_arguments(project, before):
    project.write("res/values/strings.xml", android({"a": "Ten and twenty percent"}))
    project.write("res/values-fr/strings.xml", android(before))
    fill(project, "res/values/strings.xml", "fr", {"Ten and twenty percent": "10 % et 20 %"})
    assert '<string name="a" formatted="false">10 % et 20 %<' in project.text(
        "res/values-fr/strings.xml"
    )
    assert run("aapt2", "compile", "res/values-fr/strings.xml", "-o", ".").returncode == 0


@pytest.mark.parametrize(
    ("source", "answer", "written"),
    [
        ("**Warning:** save first", "**警告：**先に保存", "**警告：** 先に保存"),
        ("This is **vital** now", "これは**「重要」**です", "これは **「重要」** です"),
        ("This is _vital_ now", "これは_重要_です", "これは _重要_ です"),
        ("This is **vital** now", "これは**重要**です", "これは**重要**です"),
        ("See _this_ in `a_b_`", "_これ_、`a_b_`を", "_これ_、`a_b_`を"),
    ],
)
@pytest.mark.parametrize("markup", ["markdown", "text"])
def test_emphasis_renders_in_a_language_without_spaces(source, answer, written, markup):
    assert split(source, markup).join([answer]) == written
    assert re.search("<(strong|em)>", MarkdownIt().render(written))


def test_vue_i18ns_signs_are_escaped_if_it_is_declared_and_else_refused(project):
    words = {"Friends or guests": "Amig@s | invitados", "hat | hats": "gorro | gorros"}
    project.write("en.json", dict(zip("ab", words, strict=True)))
    [written] = fill(project, "en.json", "pt", words)
    assert ("declare `syntax`" in written.problems[0], list(project.json("pt.json"))) == (
        True,
        ["b"],
    )
    fill(project, "en.json", "es", words, syntax="vue-i18n")
    texts = project.json("es.json")
    assert texts == {"a": "Amig{'@'}s {'|'} invitados", "b": "gorro | gorros"}
    script = (
        f"console.log(lib.baseCompile({json.dumps(texts['a'])}, {{onError(e) {{ throw e }}}}).code)"
    )
    assert "plural" not in node("@intlify/message-compiler", script)


def test_an_admonitions_title_and_body_are_translated_and_its_keyword_is_not(project):
    page = (
        '!!! note\n\n    {}\n\n??? tip "{}"\n    {}\n\n=== "{}"\n\n    ```\n    run it\n    ```\n'
    )
    words = {
        "Save first.": "Erst sichern.",
        "A hint": "Ein Tipp",
        "Wait a\n    while.": "Warte\nkurz.",
        "Shell": "Konsole",
    }
    project.write("docs/en/a.md", page.format(*words))
    fill(project, "docs/en/a.md", "de", words)
    assert project.text("docs/de/a.md") == page.format(*words.values()).replace(
        "\nkurz", "\n    kurz"
    )
    project.write("mkdocs.yml", "site_name: A\nmarkdown_extensions: [admonition]\n")
    assert run("mkdocs", "build").returncode == 0
    assert re.search(
        r'admonition note">\s*<p.*\s*<p>Erst sichern', project.text("site/de/a/index.html")
    )


def test_listed_attributes_are_translated_even_in_a_page_that_exists(project):
    page = (
        '<Card id="hat" description="{}" />\n\n{{{{< figure src="a.png" caption="{}" >}}}}\n\n{}\n'
    )
    words = {"Our hats": 'Unsere "Hüte"', "A hat": "Ein Hut", "Read on.": "Lies weiter."}
    project.write("en/a.md", page.format(*words))
    fill(project, "en/a.md", "de", words)
    assert project.text("de/a.md") == page.format("Our hats", "A hat", "Lies weiter.")
    fill(project, "en/a.md", "de", words, attributes=("description", "caption"))
    german = project.text("de/a.md")
    assert german == page.format("Unsere &#34;Hüte&#34;", "Ein Hut", "Lies weiter.")
    assert fill(project, "en/a.md", "de", {}, attributes=("description", "caption")) == []
    script = f"console.log(String(await lib.compile({json.dumps(german.splitlines()[0])})))"
    assert 'Unsere \\"Hüte\\"' in node("@mdx-js/mdx", script)


def test_a_reference_link_keeps_its_definition_in_another_paragraph(project):
    project.write("en/a.md", "Read the [guide].\n\n[guide]: /guide\n")
    fill(project, "en/a.md", "de", {"Read the [guide][guide].": "Lies die [Anleitung][guide]."})
    assert '<a href="/guide">Anleitung</a>' in MarkdownIt().render(project.text("de/a.md"))


HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'


def test_a_message_that_gains_a_plural_is_listed(project):
    project.write(
        "m.pot", HEADER + 'msgid "Hat"\nmsgid_plural "Hats"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    )
    project.write("de.po", HEADER + 'msgid "Hat"\nmsgstr "Hut"\n')
    [stale] = project.plan("m.pot", "de").stale
    assert "msgid_plural" in stale.reason


@pytest.mark.parametrize(("german", "code"), [("Hallo", 1), ("\\nHallo\\n", 1), ("Hallo\\n", 0)])
def test_a_line_break_that_msgfmt_misses_is_a_finding(glossline, project, german, code):
    project.write("de.po", f'{HEADER}msgid "Hello\\n"\nmsgstr "{german}"\n')
    assert glossline("check", "de.po").code == code
    assert run("msgfmt", "de.po").returncode == code


@pytest.mark.parametrize(
    ("language", "suffixes"),
    [("pl", "_0 _1 _2"), ("sl", "_0 _1 _2 _3"), ("lv", "_0 _1 _2"), ("fr", " _plural"), ("ja", "")],
)
def test_i18nexts_older_plurals_get_each_languages_forms(project, language, suffixes):
    project.write("en.json", {"f": "{{count}} file", "f_plural": "{{count}} files"})
    project.write("ru.json", {f"f_{index}": "{{count}} файл" for index in range(3)})
    russian = project.plan("en.json", "ru")
    assert (russian.requests, dead(russian)) == ([], {})
    planned = project.plan("en.json", language)
    # Each answer is the instruction, which lists numbers that its form is for.
    planned.apply({(one.id, language): FilledText(one.context, "m") for one in planned.requests})
    texts = project.json(f"{language}.json")
    assert list(texts) == [f"f{suffix}" for suffix in suffixes.split(" ")]
    numbers = [int(re.search(r"is,? (?:for example, )?(\d+)", text)[1]) for text in texts.values()]
    options = {
        "lng": language,
        "compatibilityJSON": "v3",
        "resources": {language: {"translation": texts}},
    }
    script = f"""const i18n = lib.default; i18n.init({json.dumps(options)});
        console.log(JSON.stringify({numbers}.map(count => i18n.t("f", {{count}}))))"""
    assert json.loads(node("i18next21", script)) == list(texts.values())


@pytest.mark.parametrize(
    ("target", "passes"),
    [
        ("Datei{{ n > 1 ? 'en' : '' }}", True),
        ("Datei{{n>1 ? '' : 'n'}}", True),
        ("Datei{{ n > 2 ? 'en' : '' }}", False),
        ("Datei{{ n > 1 ? 'e'n' : '' }}", False),
        ("Datei{{ n > 1 ? en : '' }}", False),
        ("Datei{{ n > 1 ? '<img src=x>' : '' }}", False),
    ],
)
def test_the_strings_that_an_expression_chooses_may_be_translated(target, passes):
    assert (gate.check("file{{ n > 1 ? 's' : '' }}", target, "en", "de") == []) == passes


def test_an_expression_is_asked_for_but_the_strings_that_it_compares_stay():
    source = "{{ kind == 'a' ? 'Hat' : 'Coat' }}"
    assert split(source, "text").segments == (source,)
    assert gate.check(source, "{{ kind == 'a' ? 'Hut' : 'Mantel' }}", "en", "de") == []
    assert gate.check(source, "{{ kind == 'b' ? 'Hut' : 'Mantel' }}", "en", "de")
