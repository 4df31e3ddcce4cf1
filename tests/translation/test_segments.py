import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.engines.mock.translate import pseudo_translate
from glossline.translation import gate
from glossline.translation.batches import estimate, pack
from glossline.translation.segments import LONGEST_SEGMENT, split
from glossline.translation.units import Unit
from tests.support.models.translating import options

FORMATS = ["text", "html", "markdown"]
FILLER = "Bread is baked here every day. " * 40
PIECES = [
    *["<p>", "</p>", "<b>", "</b>", "<br>", "<script>", "</script>", "<code>", "</code>"],
    *["<!--", "-->", "{", "}", "`", "```", "**", "|", "[", "]"],
    *["\n", "\n\n", "\r\n", " ", "    ", "- ", "# ", "> ", "-|-", "(/a)", "Word", "字。", FILLER],
    *['<img alt="A cat">', "<a title='Go'>", "</a>", "{n, plural, other {# cats}}", "&nbsp;"],
    *["1. ", "$$", ":::tip", "[!NOTE]", "{#id}", '<p translate="no">', '<b class="notranslate">'],
]
PAGE = """<!DOCTYPE html><html><head><title>Bakery</title><style>p { color: red }</style>
<script>say("<p>Hello</p>")</script></head><body><!-- a note -->
<a href="/"><h1 title="Our name">Fresh bread</h1></a><img src="a.png" alt="A loaf">
<p data-x="a > b">We bake <b>all</b> day.<br>Come in.</p><pre>make bread</pre>
<ul><li><a href="/rye">Rye</a></li><li><code>rye()</code></li><li>12</li></ul></body></html>"""
GUIDE = """---
layout: page
---
# Baking
Mix the flour
and the water with `<p>`.

- [x] Knead
  1. Rest **it. Well**

    Still the list.

> Be patient.

```sh
bake now

echo done
```

    indented code

| Loaf | Price |
|---|---|
| Rye | 3 |

[ref]: https://example.com/a
"""


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(FORMATS))
def test_joining_the_segments_gives_the_text_back(text, format):
    segmented = split(text, format)
    assert segmented.join(segmented.segments) == text
    assert all(any(map(str.isalpha, segment)) for segment in segmented.segments)


@pytest.mark.parametrize(
    "text",
    ["Save", " Sure?\n\nIt is final. ", "<p>Hi <b>you</b></p>", "- Go", "<No name>", "<Address>"],
)
def test_a_short_text_is_one_segment(text):
    assert split(text, "text").segments == (text,)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "text", ["", " \n", "12:30", "{name} %s", "https://example.com/a", "<hr>", "<script>a</script>"]
)
def test_a_text_without_prose_has_no_segments(text, format):
    assert split(text, format).segments == ()


@pytest.mark.parametrize("format", FORMATS)
def test_a_page_sends_its_prose_and_readable_attributes_only(format):
    assert split(PAGE, format).segments == (
        *("Bakery", "Our name", "Fresh bread", "A loaf"),
        *("We bake <b>all</b> day.", "Come in.", "Rye"),
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_sends_its_prose_only(newline):
    assert split(GUIDE.replace("\n", newline), "markdown").segments == (
        *("Baking", f"Mix the flour{newline}and the water with `<p>`.", "Knead"),
        *("Rest **it. Well**", "Still the list.", "Be patient.", "Loaf", "Price", "Rye"),
    )


def test_markdown_declared_as_text_keeps_its_code_and_markers():
    segments = split(GUIDE, "text").segments
    assert "Knead" in segments
    assert not any(mark in "".join(segments) for mark in ("echo", "#", "|", "https"))


@pytest.mark.parametrize("opener", ["<script>", "<!--", "\n```\n", "\n~~~~~~\nNews\n~~~~~~\n"])
def test_a_mere_mention_of_markup_hides_no_prose(opener):
    sent = " ".join(split(f"Type {opener} first.\n\n{FILLER}", "text").segments)
    assert sent.count("Bread") == 40
    assert ("News" in sent) == ("News" in opener)


def test_markdown_extensions_are_never_sent():
    text = (
        "# Start {#intro}\n\n> [!NOTE]\n> Mind\n\n:::tip Hint\nGo\n:::\n\n$$\nsum\n\n- rest\n$$\n"
    )
    assert split(text + "\n$$ x $$", "markdown").segments == ("Start", "Mind", "Hint", "Go")


@pytest.mark.parametrize(
    ("source", "translations", "joined"),
    [
        ("May 1", ["1. Mai"], r"1\. Mai"),
        ("Hi.\n\n- May 1", ["Ja.", "1. Mai"], "Ja.\n\n- 1\\. Mai"),
        ("Due on\nthe first", ["Fällig am\n1. Mai"], "Fällig am\n1\\. Mai"),
        ("Number of seats", ["# de places"], r"\# de places"),
        ("## May 1", ["1. Mai"], "## 1. Mai"),
        ("<p>May 1</p>", ["1. Mai"], "<p>1. Mai</p>"),
        ("<p>\nMay 1\n</p>", ["1. Mai"], "<p>\n1. Mai\n</p>"),
        ("| On or off |\n|---|", ["An | aus"], "| An \\| aus |\n|---|"),
        ("| On \\| off |\n|---|", ["An \\| aus"], "| An \\| aus |\n|---|"),
        ("| May 1 |\n|---|", ["1. Mai"], "| 1. Mai |\n|---|"),
    ],
)
def test_a_translation_cannot_become_markdown_structure(source, translations, joined):
    assert split(source, "markdown").join(translations) == joined
    assert gate.check(source, joined, "en", "de") == []


def test_plain_text_gets_no_backslash():
    assert split("May 1", "text").join(["1. Mai"]) == "1. Mai"


def test_a_shortcut_reference_keeps_its_label():
    source = "Read the [Docs], not `a[docs]` or [this].\n\n[docs]: https://example.com/a"
    segmented = split(source, "markdown")
    assert segmented.segments == ("Read the [Docs][docs], not `a[docs]` or [this].",)
    joined = segmented.join(["Lies die [Doku][docs], nicht `a[docs]` oder [das]."])
    assert gate.check(source, joined, "en", "de") == []


@pytest.mark.parametrize("mark", ['translate="no"', "translate=no", 'class="big notranslate"'])
def test_an_element_marked_not_to_be_translated_stays(mark):
    block = f"<div {mark}><div>We bake it every day.</div>And we sell it too.</div>"
    inline = f"<b {mark}>Daily Bread</b>"
    source = f'<body {mark}>{block}<p>Buy {inline}</p><p>{inline}</p><img alt="Rye" {mark}></body>'
    segmented = split(source, "html")
    assert segmented.segments == (f"Buy {inline}",)
    joined = segmented.join([pseudo_translate(segmented.segments[0], "ru", {}, None)])
    assert joined.count("Daily Bread") == 2
    assert gate.check(source, joined, "en", "ru") == []


@pytest.mark.parametrize("format", FORMATS)
def test_the_labels_of_a_lone_input_are_sent(format):
    source = '<input name="q" placeholder="Search" aria-label="Find bread">'
    assert split(source, format).segments == ("Search", "Find bread")


def test_a_quotation_mark_cannot_end_an_attribute():
    source = """<img alt="A loaf"><img alt='The loaf'>"""
    joined = split(source, "html").join(['Ein "Laib"', "L'pain"])
    assert joined == """<img alt="Ein &quot;Laib&quot;"><img alt='L&#39;pain'>"""
    assert gate.check(source, joined, "en", "de") == []


@pytest.mark.parametrize(
    ("format", "layout"),
    [
        ("text", "{}\n\n"),
        ("text", "{}\n"),
        ("text", "<p>{}</p>"),
        ("html", "<p>{}</p>"),
        ("html", "{}<br><br>"),
        ("markdown", "{}\n\n"),
        ("markdown", "- {}\n"),
    ],
)
@pytest.mark.parametrize("body", ["Go", "We bake bread. " * 20 + "Come."])
def test_editing_one_paragraph_of_twenty_changes_one_segment(format, layout, body):
    before = "".join(layout.format(f"Day {n}: {body}") for n in range(20))
    after = before.replace("Day 7:", "On the seventh day:")
    old, new = split(before, format).segments, split(after, format).segments
    assert len(old) == 20
    assert set(new) - set(old) == {f"On the seventh day: {body}"}


def test_editing_one_paragraph_of_twenty_costs_under_fifteen_percent():
    def tokens(segments):
        batches = pack([Unit(segment, "en", "de") for segment in segments], options())
        return sum(u.input + u.output for u in (estimate(b, options()) for b in batches))

    paragraph = "We open at six and bake until noon. Orders placed the day before are ready by {}."
    segments = split("\n\n".join(map(paragraph.format, range(20))), "text").segments
    assert tokens(segments[:1]) <= 0.15 * tokens(segments)


@pytest.mark.parametrize(
    "whole",
    [
        "{n, plural, one {Just once. <p>Yes</p>\n\nIndeed} other {Often. Yes}}",
        "<b>First this. Then that</b>",
        '<a title="First this. Then that">it</a>',
        "[First this. Then that](/a)",
        "`First this. Then that`",
        "{% if first. Then %}",
        "Dr. Smith of the U.S. Army",
    ],
)
def test_a_huge_paragraph_is_cut_at_sentences_but_never_inside_a_whole(whole):
    segments = split(f"{FILLER}Ask {whole} now. {FILLER}", "text").segments
    assert set(segments) == {"Bread is baked here every day.", f"Ask {whole} now."}


@pytest.mark.parametrize(
    "text",
    ["word " * 40_000, "字" * 20_000, "a line\n" * 2_000, f"<b>{FILLER * 9}</b> end"],
    ids=["words", "unspaced", "lines", "element"],
)
def test_no_segment_is_much_longer_than_the_limit(text):
    assert 0 < max(map(len, split(text, "text").segments)) <= LONGEST_SEGMENT + 10


def test_a_long_tag_does_not_cut_its_sentence():
    sentence = f'Press <img src="data:image/png;base64,{"A" * 5000}"> to start baking.'
    assert split(f"<p>{sentence}</p>", "html").segments == (sentence,)


def test_mdx_statements_stay_and_the_title_is_sent():
    source = (
        "---\ntitle: Baking\nslug: baking\ndescription: 'All of it'\n---\n\n"
        "import {\n  Oven,\n} from './oven';\nimport Tray from 'tray'\n\n"
        "export function Loaf() {\n  const a = 'warm bread';\n\n  return a;\n}\n\n"
        "## Start {/*start*/}\n\nimport your recipes first\n\n<Oven heat={a > b} />\n"
    )
    expected = ("Baking", "All of it", "Start", "import your recipes first")
    assert split(source, "markdown").segments == expected


@given(st.sampled_from(["{}", '"{}"', "'{}'"]), st.text("ab :#'\"\\-[", min_size=1).map(str.strip))
def test_no_translation_breaks_front_matter(quotes, title):
    source = f"---\ntitle: {quotes.format('Baking')}\ndraft: true\n---\n"
    joined = split(source, "markdown").join([title or "a"])
    assert yaml.safe_load(joined[4:-4]) == {"title": title or "a", "draft": True}


@given(st.text(min_size=1), st.sampled_from(FORMATS))
def test_no_translation_breaks_json(answer, format):
    source = {"type": "card", "rows": [{"text": 'A "big" loaf', "n": 2}], "url": "https://a.org"}
    segmented = split(json.dumps(source, indent=1), format)
    assert segmented.segments == ('A "big" loaf',)
    assert json.loads(segmented.join([answer])) == {**source, "rows": [{"text": answer, "n": 2}]}


@pytest.mark.parametrize(
    "text", ['Send {"user name": "Ada", "new": true} to us', "Read [docs]\n\n[docs]: https://a.org"]
)
def test_the_mock_keeps_code_inside_a_short_text(text):
    [segment] = split(text, "text").segments
    assert gate.check(text, pseudo_translate(segment, "ru", {}, None), "en", "ru") == []


def test_a_long_json_value_is_cut_like_any_text():
    source = json.dumps({"body": f"<p>{FILLER}</p>\n<p>Come in.</p>"})
    segmented = split(source, "text")
    assert set(segmented.segments) == {"Bread is baked here every day.", "Come in."}
    joined = segmented.join([pseudo_translate(s, "ru", {}, None) for s in segmented.segments])
    assert gate.check(source, joined, "en", "ru") == []


@pytest.mark.parametrize("text", ["hero.png", "#ffaa00", "/docs/start", "--dry-run"])
def test_code_alone_is_copied(text):
    assert split(text, "text").segments == ()


@pytest.mark.parametrize(
    "text", ["%m/%d/%Y", "{{month}}/{{day}}", "${{sum}}", "MMM d, yyyy", '[buy text="Buy it"]']
)
def test_a_format_that_each_language_writes_its_own_way_is_sent(text):
    assert split(text, "text").segments == (text,)
    assert gate.check(text, pseudo_translate(text, "ru", {}, None), "en", "ru") == []
