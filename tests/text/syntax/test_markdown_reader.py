"""The reader of Markdown agrees with markdown-it-py."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from glossline.text.syntax import markdown
from glossline.translation.segments import split

REFERENCE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# Each `@` becomes a word that occurs once, so that a test can tell where it ended up.
INLINES = [
    *["@", "@, @.", "`@`", "``@ ` @``", "`@``@`", r"\`@", "*@*", "**@ @**", "_@_", "~~@~~"],
    *["[@](/@)", "[@](/@_(@))", "[@ `@`](</@ @>)", "![@](/@.png)", "[@]", "@_@", "@ * @"],
]
line = st.lists(st.sampled_from(INLINES), min_size=1, max_size=4).map(" ".join)
BLOCKS = [
    *["{}", "{}\n{}", "# {}", "### {}", "#{}", "{}\n===", "> {}", "> > {}", "- {}\n- {}", "***"],
    *["1. {}\n2) {}", "> - {}", "- # {}", "| {} | @ |\n|---|:-:|\n| @ | {} |", "[@]: /@ '@'"],
    *["```\n{}\n\n# {}\n```", "~~~js\n{}\n```\n{}\n~~~", "````\n```\n{}\n```\n````"],
    *["```\n```js\n{}\n`````", "> ```\n> {}\n> ```", "- ```\n  {}\n  ```", "@\n\n    {}\n\n    {}"],
    "- {}\n\n    {}",
]
block = st.builds(str.format, st.sampled_from(BLOCKS), line, line)


def numbered(text):
    first, *rest = text.split("@")
    return first + "".join(f"w{number}x{piece}" for number, piece in enumerate(rest))


document = st.lists(block, min_size=1, max_size=5).map("\n\n".join).map(numbered)


def words(texts):
    return set(re.findall(r"w\d+x", " ".join(texts)))


def inline_tokens(text):
    return [child for token in REFERENCE.parse(text) for child in token.children or ()]


@settings(max_examples=300)
@given(document)
def test_all_prose_is_sent_and_no_code_block_or_definition_is(text):
    sent = words(split(text, "markdown").segments)
    assert words(token.content for token in inline_tokens(text) if token.type == "text") <= sent
    assert sent <= words(token.content for token in REFERENCE.parse(text) if token.type == "inline")


@settings(max_examples=200)
@given(document)
def test_a_translated_document_renders_with_the_same_elements(text):
    def elements(source):
        return [token.type for token in REFERENCE.parse(source)]

    segmented = split(text, "markdown")
    assert elements(segmented.join(["1. Mai | Juni"] * len(segmented.segments))) == elements(text)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(["`", "``", "```", "a", " b"])).map("".join))
def test_code_spans_are_the_same(soup):
    text = "x" + re.sub("`{4,}", "```", soup)
    found = [span.strip("`").strip() for span in re.findall(markdown.CODE_SPAN, text)]
    spans = (token for token in inline_tokens(text) if token.type == "code_inline")
    assert found == [token.content.strip() for token in spans]


@settings(max_examples=200)
@given(line.map(numbered))
def test_links_and_emphasis_are_the_same(text):
    tokens = inline_tokens(text)
    addresses = [token.attrs.get("href") or token.attrs.get("src") for token in tokens]
    links = [link.partition("](")[2] for link in markdown.LINK.findall(text)]
    assert [words([link]) for link in links] == [words([a]) for a in addresses if a]
    marks = [token.markup for token in tokens if token.type in ("em_open", "strong_open", "s_open")]
    assert [mark for mark, _ in markdown.EMPHASIS.findall(text)] == marks


@given(st.lists(st.sampled_from(["> ", "- ", "1. ", "* "]), max_size=3), st.integers(0, 8))
def test_the_marks_that_open_a_line_are_the_same(bullets, level):
    text = "".join(bullets) + ("#" * level + " " if level else "") + "word"
    marks = markdown.LINE_MARKS.match(text)
    [content] = [token.content for token in REFERENCE.parse(text) if token.type == "inline"]
    assert text[marks.end() if marks else 0 :] == content
