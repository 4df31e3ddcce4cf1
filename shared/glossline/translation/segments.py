"""Cut a text into segments that are translated and remembered one by one.

Whether a place is a boundary depends only on its own paragraph, so an edit leaves the segments of
other paragraphs as they were.
"""

import json
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import regex

from glossline.text.formats import Format
from glossline.text.syntax import Range, json_text, markdown
from glossline.translation import gate
from glossline.translation.gate.patterns import CHOSEN_WORDS, PLACEHOLDERS
from glossline.translation.outline import TextOutline

# A text within both of these is a label or a message, and reads best as a whole.
SHORT_CHARACTERS = 500
SHORT_PARAGRAPHS = 4
LONGEST_SEGMENT = 1_000
# An inline element longer than this could not be answered in time, so it counts as a block.
LONGEST_ELEMENT = 4_000

_BR = r"<(?i:br)\s*+/?>"
_PARAGRAPH_END = rf"\n[ \t\r]*+\n|(?<=[.!?。！？]\r?)\n(?!\s*+\p{{Ll}})|{_BR}(?!\s*+\p{{Ll}})"
# A short line before a capital was ended by its author; a long one may have been wrapped.
_SHORT_LINE_END = r"\n(?<![^\n]{50}\n)(?=[\p{Lu}\p{Lo}\d])"
_PARAGRAPHS = {
    "html": regex.compile(_PARAGRAPH_END),
    "markdown": regex.compile(_PARAGRAPH_END),
    "text": regex.compile(f"{_PARAGRAPH_END}|{_SHORT_LINE_END}"),
}
# "Mr." and "U.S." end no sentence.
_SENTENCE_END = regex.compile(
    r"(?<=(?:[^\s.]{4}|\s[\p{Ll}\d]{2,3})[.!?؟।][\"'”’»)]?)\s++(?!\p{Ll})"
    r"|(?<=[。！？])(?![」』）”。！？])|(?<!\s)\s++(?=•)"
)
_LINE_END = regex.compile(rf"\n|{_BR}")
_WORD_END = regex.compile(r"\s|(?=[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])\p{L}")
_LEADING = regex.compile(rf"(?:\s|&nbsp;|{_BR})*+")
_TRAILING = regex.compile(rf"(?r)(?:\s|&nbsp;|{_BR})*")
_LETTER = regex.compile(r"\p{L}")
# A `|` that would end a table's cell: not escaped, not in code, and not in a `*|MERGE_TAG|*`.
_BAR = regex.compile(rf"{markdown.CODE_SPAN}(*SKIP)(*FAIL)|\*\|[^|]*+\|\*(*SKIP)(*FAIL)|(?<!\\)\|")
# Emphasis as a translator means it, outside code and addresses. `user_id_2` has none.
_ANY_EMPHASIS = regex.compile(
    rf"(?:{markdown.CODE_SPAN}|\]\([^()]*+\)|<[^<>]*+>|\{{[^{{}}]*+\}}|https?://[!-)+-~]++|\\.)(*SKIP)(*FAIL)"
    r"|(?P<mark>\*{1,3}+|~~|(?<![A-Za-z0-9])_{1,3}+)(?=\S)"
    r"(?P<content>(?:(?!(?P=mark)).){1,1000}+)(?<=\S)(?P=mark)(?!(?<=_)[A-Za-z0-9])"
)
# The last character of what would open a list, a quotation or a heading.
_BLOCK_MARK = r"[ \t]*+(?:\d{1,9}\K[.)]|\K[-*+>]|\K#(?=#*+ ))(?=#*+[ \t])"
_ANY_BLOCK_MARK = regex.compile(rf"(?m)^{_BLOCK_MARK}")
_LATER_BLOCK_MARK = regex.compile(rf"\n{_BLOCK_MARK}")
# Below an HTML tag there is no Markdown, and a backslash would show.
_OPENS_A_BLOCK = regex.compile(r"""(?<![\w"']>\r?)\n[-*+>.)\d \t]*+\Z""")
_LONGEST_MARKERS = 60
# These have no words, but each language orders them its own way: `%m/%d/%Y`, `${{amount}}`.
_LOCAL_FORMAT = regex.compile(
    r"%-?[bBmYy]\b.{0,30}%-?[bBdemYy]\b|%-?[deHI]\W{1,2}%-?[bBmM]\b"
    r"|\{ ?(?i:day|month|year) ?\}.{0,30}\{ ?(?i:day|month|year) ?\}|\$\{\{|[€£¥] ?[{%]"
)
# A key at any depth, with the lines below it that are indented further.
_FRONT_MATTER_MEMBER = regex.compile(
    r"(?m)^( *+)(?:(-) )?(?P<key>[\w-]++): ++(?P<value>[^\s#&].*+(?:\n\s*?(?<=\n)\1(?(2)  ) .*+)*+)"
)
_FRONT_MATTER_PROSE = regex.compile(
    r"title|subtitle|description|summary|excerpt|sidebar_label|tagline|text|details|label|alt|caption"
)
# A string in double quotes, in single quotes, bare, or as a block. The last group is its text.
_YAML_TEXT = regex.compile(
    r"""(?:"([^"\\\n]++)"|'([^'\n]++)'|([^\s"'\[{>|&*!#](?: *+[^\s#])*+))[ \r]*+"""
    r"|[>|][-+]?\r?\n(?P<margin> ++)(\S(?s:.*\S)?)\s*+"
)
_NEEDS_YAML_QUOTES = regex.compile(
    r"""^[-?:,\[\]{}#&*!|>'"%@`]|:(?:\s|$)|\s#|\n|^(?i:yes|no|on|off|true|false|null|[\d.]++)$"""
)

Escape = Callable[[str], str]
_IN_QUOTES: dict[str, Escape] = {
    '"': lambda text: text.replace('"', "&quot;"),
    "'": lambda text: text.replace("'", "&#39;"),
}
_IN_YAML_QUOTES: dict[str, Escape] = {
    '"': json_text.escape,
    "'": lambda text: text.replace("'", "''"),
}


@dataclass(frozen=True, slots=True)
class Segmented:
    segments: tuple[str, ...]
    skeleton: tuple[str, ...]
    """What stands before, between and after the segments."""
    escapes: tuple[Escape | None, ...]
    """For each segment, what keeps its translation from being read as the markup around it."""

    @classmethod
    def whole(cls, text: str) -> "Segmented":
        """One segment, with nothing around it."""
        return cls(segments=(text,), skeleton=("", ""), escapes=(None,))

    def join(self, translations: Sequence[str]) -> str:
        """The whole text, with one translation in the place of each segment."""
        parts = [self.skeleton[0]]
        pieces = zip(self.segments, translations, self.escapes, self.skeleton[1:], strict=True)
        for segment, translation, escape, after in pieces:
            text = _with_working_emphasis(_indented_like(segment, translation), segment)
            parts += (escape(text) if escape else text, after)
        return "".join(parts)


def _with_working_emphasis(text: str, source: str) -> str:
    """The translation, with a space wherever Markdown would not see an emphasis end or begin.

    A mark between punctuation and a letter is shown as it is: `**警告：**先に` needs `** 先`.
    So is an underscore that touches a letter outside.
    """
    source_marks = {emphasis["mark"] for emphasis in markdown.EMPHASIS.finditer(source)}

    def spaced(emphasis: regex.Match[str]) -> str:
        if emphasis["mark"] not in source_marks:
            return emphasis[0]
        content, is_underscore = emphasis["content"], "_" in emphasis["mark"]
        before, after = text[: emphasis.start()][-1:], text[emphasis.end() :][:1]
        opens = not before.isalnum() or (content[0].isalnum() and not is_underscore)
        closes = not after.isalnum() or (content[-1].isalnum() and not is_underscore)
        return ("" if opens else " ") + emphasis[0] + ("" if closes else " ")

    return _ANY_EMPHASIS.sub(spaced, text) if source_marks else text


def _indented_like(source: str, text: str) -> str:
    """Put back the source's indentation, line by line, so that each line stays in its block.

    Only if the source indents a line by four spaces, and both have as many lines.
    """
    source_lines, text_lines = source.split("\n"), text.split("\n")
    if "\n    " not in source or len(source_lines) != len(text_lines):
        return text
    margins = (line.removesuffix(line.lstrip()) for line in source_lines)
    lines = zip(margins, text_lines, strict=True)
    return "\n".join(line if line[:1].isspace() else margin + line for margin, line in lines)


def split(text: str, format: Format) -> Segmented:
    """The segments of `text`. There are none if it holds nothing to translate."""
    if json_text.is_document(text):
        return _split_json(text)
    is_label = len(text) <= SHORT_CHARACTERS and "\n" not in text and "<" not in text
    if format == "text" and is_label and _has_prose(text):
        return Segmented.whole(text)
    outline = TextOutline(text, format)
    prose = list(_Cutter(text, format, outline).prose())
    is_short = len(text) <= SHORT_CHARACTERS and len(prose) <= SHORT_PARAGRAPHS
    labels = markdown.reference_labels("" if format == "html" else text)
    # In a label, `<No name>` is prose although it has the outline of a tag.
    if format == "text" and is_short and _has_prose(text):
        return Segmented.whole(markdown.with_full_references(text, labels))
    in_table = _cover(len(text), outline.tables)
    escapes = {piece: _escape(text, piece, format, bool(in_table[piece[0]])) for piece in prose}
    escapes.update(_attribute_prose(text, outline, prose))
    if format == "markdown":
        escapes.update(_front_matter_prose(text))
    ranges = sorted(escapes)
    return Segmented(
        tuple(markdown.with_full_references(text[start:end], labels) for start, end in ranges),
        tuple(text[start:end] for start, end in _between(ranges, 0, len(text))),
        tuple(escapes[piece] for piece in ranges),
    )


def _attribute_prose(
    text: str, outline: TextOutline, prose: Iterable[Range]
) -> Iterator[tuple[Range, Escape]]:
    """Attribute values such as `alt="A cat"`, in the tags that lie outside every segment."""
    is_sent = _cover(len(text), prose)
    for tag in outline.tags:
        if not is_sent[tag.start]:
            for start, end in tag.quoted_values(prose=True):
                if _has_prose(text[start:end]):
                    closing_quote = text[end]
                    yield (start, end), _IN_QUOTES[closing_quote]


def _split_json(text: str) -> Segmented:
    """Only the string values are sent, so no answer can break the JSON or translate a key."""
    segments: list[str] = []
    skeleton = [""]
    escapes: list[Escape | None] = []
    copied_until = 0
    for value in json_text.values(text):
        if value.is_identifier:
            continue
        inner = split(value.text, "text")
        if inner.segments:
            start, end = value.range
            # The JSON before the value, and what precedes its first segment, are one stretch.
            first, *rest = map(json_text.escape, inner.skeleton)
            skeleton[-1] += text[copied_until:start] + first
            skeleton += rest
            segments += inner.segments
            escapes += (partial(_escape_in_json, escape) for escape in inner.escapes)
            copied_until = end
    skeleton[-1] += text[copied_until:]
    return Segmented(tuple(segments), tuple(skeleton), tuple(escapes))


def _escape_in_json(inner: Escape | None, text: str) -> str:
    return json_text.escape(inner(text) if inner else text)


def _front_matter_prose(text: str) -> Iterator[tuple[Range, Escape]]:
    """The title, the description and the like. The rest of front matter is configuration."""
    if not (front_matter := markdown.FRONT_MATTER.match(text)):
        return
    for member in _FRONT_MATTER_MEMBER.finditer(text, 0, front_matter.end()):
        value = _YAML_TEXT.fullmatch(text, *member.span("value"))
        if not value or not _FRONT_MATTER_PROSE.fullmatch(member["key"]) or "<" in value[0]:
            continue
        start, end = value.span(value.lastindex or 0)
        if not _has_prose(text[start:end]):
            continue
        if margin := value["margin"]:
            yield (start, end), partial(_as_yaml_block, margin)
        else:
            yield (start, end), _IN_YAML_QUOTES.get(text[end], _as_yaml)


def _as_yaml_block(margin: str, text: str) -> str:
    return f"\n{margin}".join(line.removeprefix(margin) for line in text.lstrip().split("\n"))


def _as_yaml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if _NEEDS_YAML_QUOTES.search(text) else text


def _escape(text: str, piece: Range, format: Format, in_table: bool) -> Escape | None:
    """A function that escapes what would become markup in this piece's translation, or None.

    For example, `1. Mai` at the start of a line would open a Markdown list.
    """
    start, end = piece
    before = text[max(start - _LONGEST_MARKERS, 0) : start]
    if start < _LONGEST_MARKERS:
        before = f"\n{before}"  # The start of the text is the start of a line too.
    if in_table:
        signs = _BAR
    elif format != "markdown":
        return None
    elif _OPENS_A_BLOCK.search(before):
        signs = _ANY_BLOCK_MARK
    else:
        signs = _LATER_BLOCK_MARK
    # If the source has such signs too, they are meant, and are not escaped.
    if signs.search(text[start:end]):
        return None
    return partial(signs.sub, r"\\\g<0>")  # Puts a backslash before each sign.


class _Cutter:
    """Finds the stretches of prose in an outlined text."""

    def __init__(self, text: str, format: Format, outline: TextOutline) -> None:
        self._text = text
        self._paragraphs = _PARAGRAPHS[format]
        self._elements = {opening[0]: (opening, closing) for opening, closing in outline.elements}
        tags = [(tag.start, tag.end) for tag in outline.tags]
        self._not_prose = _cover(len(text), outline.code + tags)
        in_message = _cover(len(text), outline.messages)
        skeleton = sorted(span for span in outline.skeleton if not in_message[span[0]])
        block_starts = [start for start, _ in skeleton]

        def stays_whole(start: int, end: int) -> bool:
            holds_block = bisect_left(block_starts, start) < bisect_left(block_starts, end)
            return end - start <= LONGEST_ELEMENT and not holds_block

        # An element that cannot stay whole may be cut, and its tags join the skeleton.
        uncuttable = outline.messages + tags + outline.code
        uncuttable += [span for span in outline.uncuttable if stays_whole(*span)]
        for opening, closing in outline.elements:
            if stays_whole(opening[0], closing[1]):
                uncuttable.append((opening[0], closing[1]))
            elif not in_message[opening[0]]:
                skeleton += (opening, closing)
        # Position `i` is locked when a cut between `text[i - 1]` and `text[i]` is not allowed.
        self._locked = _cover(len(text) + 1, ((start + 1, end) for start, end in uncuttable))
        skeleton += [marker for marker in outline.markers if not self._locked[marker[0]]]
        self._between_markup = list(_between(_merge(skeleton), 0, len(text)))

    def prose(self) -> Iterator[Range]:
        """Each paragraph that has something to translate, in pieces if it is too long."""
        for start, end in self._between_markup:
            if not _LETTER.search(self._text, start, end):
                continue
            for span in gate.protected_spans(self._text[start:end]):  # No cut may fall inside one.
                inside = span.end - span.start - 1
                self._locked[start + span.start + 1 : start + span.end] = b"\1" * inside
            for paragraph in self._cut(start, end, self._paragraphs):
                for first, last in self._fit(paragraph, (_SENTENCE_END, _LINE_END)):
                    if _has_prose(self._text[first:last], self._not_prose[first:last]):
                        yield first, last

    def _cut(self, start: int, end: int, boundary: regex.Pattern[str]) -> Iterator[Range]:
        """The trimmed pieces between the boundaries. A boundary in a locked place is ignored."""
        gaps = (m.span() for m in boundary.finditer(self._text, start, end))
        free = (gap for gap in gaps if not self._locked[gap[0]] and not self._locked[gap[1]])
        return (self._trim(*piece) for piece in _between(free, start, end))

    def _fit(self, piece: Range, boundaries: Sequence[regex.Pattern[str]]) -> Iterator[Range]:
        """Cut an overlong piece at each kind of boundary in turn, and at last between words."""
        start, end = piece
        # Tags are masked on the wire, so they add little, however long they are.
        prose_length = self._not_prose.count(0, start, end)
        if prose_length <= LONGEST_SEGMENT:
            yield piece
        elif boundaries:
            for part in self._cut(start, end, boundaries[0]):
                yield from self._fit(part, boundaries[1:])
        else:
            while cut := self._next_word(start + LONGEST_SEGMENT, end):
                yield self._trim(start, cut)
                start = cut
            yield self._trim(start, end)

    def _next_word(self, start: int, end: int) -> int | None:
        places = (m.start() for m in _WORD_END.finditer(self._text, min(start, end), end))
        return next((place for place in places if not self._locked[place]), None)

    def _trim(self, start: int, end: int) -> Range:
        """Strip blanks and enclosing tags from both ends: ` <b>Hi</b> ` leaves `Hi`."""
        while True:
            if leading := _LEADING.match(self._text, start, end):
                start = leading.end()
            if trailing := _TRAILING.match(self._text, start, end):
                end = trailing.start()
            if start not in self._elements:
                return start, end
            (_, content_start), (content_end, element_end) = self._elements[start]
            if element_end != end:
                return start, end
            start, end = content_start, content_end


def _has_prose(text: str, not_prose: bytes | bytearray = b"") -> bool:
    """Whether there is something to translate: a letter outside syntax and `not_prose`.

    The words in `n > 1 ? 's' : ''` count too, and so does a local format such as `%m/%d/%Y`.
    """
    spans = gate.protected_spans(text)
    # A date pattern is reordered, and a shortcode may hold a caption.
    fixed = ((s.start, s.end) for s in spans if s.kind not in ("date", "shortcode"))
    for start, end in _between(fixed, 0, len(text)):
        for letter in _LETTER.finditer(text, start, end):
            is_flagged = not_prose and not_prose[letter.start()]
            if not is_flagged:
                return True
    expressions = (span.text for span in spans if span.kind in PLACEHOLDERS)
    if any(_LETTER.search("".join(CHOSEN_WORDS.findall(code))) for code in expressions):
        return True
    is_bare = all(span.kind not in ("code", "tag", "url", "comment") for span in spans)
    return is_bare and bool(_LOCAL_FORMAT.search(text))


def _merge(ranges: Iterable[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _cover(length: int, ranges: Iterable[Range]) -> bytearray:
    """One flag for each position, set inside any of the ranges."""
    flags = bytearray(length)
    for start, end in _merge(ranges):
        flags[start:end] = b"\1" * (end - start)
    return flags


def _between(ranges: Iterable[Range], start: int, end: int) -> Iterator[Range]:
    """The gaps before, between and after the ordered ranges, empty ones included."""
    for range_start, range_end in ranges:
        yield start, range_start
        start = range_end
    yield start, end
