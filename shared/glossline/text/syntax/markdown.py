"""The reader of Markdown: CommonMark, GitHub's tables and alerts, front matter and MDX.

markdown-it-py gives no positions inside a line, so it is only the reference in the tests.
Constants that are strings are patterns, for callers that combine them with their own.
"""

import re
from collections.abc import Iterator, Set

from glossline.text.syntax import Range

# One or two backticks must close on their line, because plain text has stray ones.
CODE_SPAN = r"(?<![`\\])(?:{})".format(
    "|".join(
        rf"{ticks}(?!`)(?:[^`{stop}]++|(?!{ticks}(?!`))`++)++{ticks}"
        for ticks, stop in (("`", r"\n"), ("``", r"\n"), ("```", ""))
    )
)
ESCAPE = r"\\[!-/:-@\[-`|]"
DESTINATION = r"<[^<>\n]*+>|(?:\{\{[^{}\]]*+\}\}|[^\s()\]]|\([^\s()]*+\))*+"
DEFINITION_LABEL = r"\[(?P<label>[^^\[\]\n][^\[\]\n]*+)\]:(?=[ \t]*+[^\s/.#]{0,40}+[/.#]\S)"
DEFINITION = rf"^ {{0,3}}{DEFINITION_LABEL}[ \t]*+\S++(?:[ \t]++[\"'(][^\n]*+)?\r?$"
# `> [!NOTE]`, `# Title {#intro}` and `:::tip`
ALERT = r"\[![A-Za-z]{3,20}+\]"
HEADING_ID = r"\{#[A-Za-z][A-Za-z0-9_-]*+\}"
CONTAINER = (
    r"(?<!:):{3,}+(?:[a-z][a-z-]*+| (?:note|tip|info|warning|danger|details)\b|(?=\r?\n|\Z))"
)
# MkDocs' `!!! note`, `??? tip inline` and `=== `, up to the quote that opens a title
ADMONITION = r"""(?:(?:!!!|\?\?\?\+?) ++[a-z][\w -]*+|===[!+]? ++(?="))(?:"|(?=\r?$))"""
MDX_COMMENT = r"\{/\*[^{}]*+(?<=\*/)\}"

LINK = re.compile(
    r"!?\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"
    rf"""(?:\((?:{DESTINATION})(?:\s++(?:"[^"\n]*+"|'[^'\n]*+'))?\)|\[[^\[\]\n]*+\])"""
)
EMPHASIS = re.compile(
    r"(?<![\w*])(?P<mark>\*{1,3}+|_{1,3}+|~~)(?=\S)"
    r"(?P<content>(?:(?!\n[\s+-]|\1).|\n(?![\s*+-])){1,1000}+)(?<=\S)\1"
)
LINE_MARKS = re.compile(
    r"^[ \t]*+(?:(?:[-=*_~][ \t]*+){3,}+\r?$"  # a rule, or the line under a heading
    r"|(?P<bullets>(?:>[ \t]*+|(?:[-*+•]|\d{1,9}[.)]|\[[ xX]\]|\[\^\w++\]:)[ \t]++)++)?"
    r"(?:(?P<heading>#{1,6})[ \t]|(?(bullets)|(?!))))",
    re.MULTILINE,
)
DIRECTIVE = re.compile(
    rf"^[ \t]*+{CONTAINER}|{ALERT}|(?:{HEADING_ID}|{MDX_COMMENT})(?=[ \t\r]*+$)", re.MULTILINE
)
_LINE_WITH_BAR = r"(?=[^\n|]*+\|)[^\n]*+"
TABLE = re.compile(
    rf"^{_LINE_WITH_BAR}\n(?=[ :|]*+-)[ :|\r-]++$(?:\n{_LINE_WITH_BAR})*+", re.MULTILINE
)
FRONT_MATTER = re.compile(r"(?m)\A--- *+\r?\n(?=[\w-]++:)(?:[^\n]*+\n){1,200}?--- *+\r?$")

_FENCE = re.compile(
    r"^[ \t>]*+(?P<bullet>[-*+] |\d{1,9}[.)] )?(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)"
    r"(?P<info>[^\n]*+)",
    re.MULTILINE,
)
_LONGEST_FENCE = 8
# "import your data" and "export default settings" are prose.
_MDX_STATEMENT = re.compile(
    r"""^(?:import (?:(?:[\w$*, ]*+\{[^{}]*+\} |[\w$*, ]{1,200}? )from )?["'][^\s"']++["'];?\r?$"""
    r"|export (?:(?:const|let|var) [\w$]++ ?[=:]|(?:default )?(?:async )?function ?[\w$]*+\("
    r"|(?:default )?[{(]|\* from |default (?:[A-Z][\w$]*+\r?$|[\w$]++[;(])))"
    r"(?:[^\n]++|\n(?![ \t\r]*+\n)(?!\Z)|\n[\r\n]++(?=[ \t})\]]))*+",
    re.MULTILINE,
)
_INDENTED_CODE = re.compile(
    r"(?:\A|(?<=\n\n)|(?<=\n\r\n))(?: {4}|\t)(?:[^\n]++|\n(?= {4}|\t|[ \t\r]*+\n))*+\n?"
)
_LIST_LINE = re.compile(rf"[ \t]|[-*+] |\d{{1,9}}[.)] |{ADMONITION}", re.MULTILINE)
_DEFINITION = re.compile(DEFINITION, re.MULTILINE)
_LABEL = r"[A-Za-z0-9][\w .-]*+"
_SHORTCUT = re.compile(
    rf"{CODE_SPAN}|{DEFINITION}|(?<![\]\\])\[(?P<text>{_LABEL})\](?:\[\]|(?![(\[]))", re.MULTILINE
)


def code_blocks(text: str, *, is_markdown: bool) -> dict[int, int]:
    """`{start: end}` of each fenced block, MDX statement and, in Markdown, indented code block.

    Blocks inside blocks are listed too, so callers must skip to the end of each one they meet.
    An unclosed fence opens no block. Nor does `~~~~` in plain text, where it is a decoration.
    """
    blocks = {}
    if "port " in text:  # A quick test for both `import ` and `export `.
        blocks = {match.start(): match.end() for match in _MDX_STATEMENT.finditer(text)}
    if is_markdown:
        blocks.update(_indented_code(text))
    if "```" not in text and "~~~" not in text:
        return blocks
    # Reading backwards: where the nearest line that can close each fence ends.
    next_closing: dict[str, int] = {}
    for line in reversed(list(_FENCE.finditer(text))):
        fence = line["fence"][:_LONGEST_FENCE]
        if fence in next_closing and (is_markdown or not fence.startswith("~~~~")):
            blocks.setdefault(line.start(), next_closing[fence])
        # A bare fence closes any that is as long or shorter.
        if not line["bullet"] and not line["info"].strip():
            next_closing.update((fence[:size], line.end()) for size in range(3, len(fence) + 1))
    return blocks


def _indented_code(text: str) -> Iterator[Range]:
    """An indented block is code, unless it continues a list or an admonition."""
    for block in _INDENTED_CODE.finditer(text):
        end = block.start()
        while end and text[end - 1] in "\r\n":
            end -= 1
        line_before = text.rfind("\n", 0, end) + 1
        if end == 0 or not _LIST_LINE.match(text, line_before):
            yield block.span()


def reference_labels(text: str) -> Set[str]:
    """The labels of a text's link definitions, such as `[docs]: /docs`."""
    return {label.lower() for label in _DEFINITION.findall(text)} if "]:" in text else set()


def with_full_references(text: str, labels: Set[str]) -> str:
    """Write `[docs]` as `[docs][docs]`, whose text can be translated while its label stays."""

    def in_full(match: re.Match[str]) -> str:
        label = (match["text"] or "").lower()
        return f"[{match['text']}][{label}]" if label in labels else match[0]

    return _SHORTCUT.sub(in_full, text) if labels else text
