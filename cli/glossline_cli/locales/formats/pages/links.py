"""Links to a page's headings.

A translated heading has another address, so it keeps its old one as an anchor:
`<a id="set-up"></a>` above `## Einrichten`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from glossline.text.syntax import markdown

# A link to a heading, in Markdown, HTML or front matter. Its groups are the page and the fragment.
_LINK = re.compile(
    r"""(?:\]\(<?|\]: *+|(?:href|to)=["']|link: *+["']?)([^\s"'()#:]*+)#([\w%-]++)"""
)
# `## Title`, or a title with `===` or `---` under it.
_HEADING = re.compile(r"^#{1,6}[ \t]++(.++)|(?<=\n\n)(\w.*+)\n(?:=++|--++)$", re.MULTILINE)
_NOT_SHOWN = re.compile(r"\]\([^()]*+\)|<[^<>]*+>")  # a link's address, or a tag
_FRAGMENT = re.compile(r"[\w-]+")
_SLUG = re.compile(r"""(?m)^(?:slug|id|permalink): *+["']?([^\s"']++)""")  # in front matter
# An anchor as Glossline writes it.
_ANCHOR = re.compile(r'<a id="([\w-]++)"></a>\n\n|\n<a id="([\w-]++)"></a>\n(?=#)')


class Links:
    """The headings that some pages link to."""

    def __init__(self, pages: Iterable[str]) -> None:
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for text in pages:
            for address, fragment in _LINK.findall(text):
                fragment = unquote(fragment)
                if address and _FRAGMENT.fullmatch(fragment):
                    self._by_name[_name(Path(unquote(address)))].add(fragment)

    def to(self, path: Path, text: str) -> set[str]:
        """The `#fragments` of the links to a page. It is matched by its file's name or its slug."""
        slugs = _SLUG.findall(text)
        names = {_name(path), *(_name(Path(slug)) for slug in slugs)}
        if path.name.lower().startswith(("index.", "_index.", "readme.")):
            # An index is also reached by its folder's name, or by none, as in `./#usage`.
            names |= {_name(path.absolute().parent), ""}
        return {fragment for name in names for fragment in self._by_name.get(name, ())}


def _name(path: Path) -> str:
    """`guide` for `02-guide.en.md`, `guide.html` and `guide/`."""
    return re.sub(r"^\d+[-_]", "", path.name).partition(".")[0].lower()


def _letters(heading: str) -> str:
    """A heading or fragment without punctuation: sites write `whats-new` or `what-s-new`."""
    return re.sub(r"[\W_]", "", _NOT_SHOWN.sub("", heading).lower())


def in_examples(text: str) -> bytearray:
    """For each character, whether it is in a block of code that the page shows."""
    inside, position = bytearray(len(text)), 0
    for start, end in sorted(markdown.code_blocks(text, is_markdown=True).items()):
        # A closing fence is listed too, as if it opened the text up to the next block.
        is_mdx_statement = text.startswith(("import", "export"), start)  # It is run, not shown.
        if start >= position and not is_mdx_statement:
            inside[start:end] = b"\1" * (end - start)
            position = end
    return inside


def headings(text: str) -> Iterator[tuple[int, str]]:
    """Each heading's position and text."""
    front_matter, is_code = markdown.FRONT_MATTER.match(text), in_examples(text)
    for match in _HEADING.finditer(text, front_matter.end() if front_matter else 0):
        if not is_code[match.start()]:
            yield match.start(), match[1] or match[2]


@lru_cache(maxsize=4)
def _heading_starts(page: str) -> dict[str, int]:
    """Each heading's position, by its letters. A second "Usage" is `usage1`, for `#usage-1`."""
    starts, uses = dict[str, int](), Counter[str]()
    for number, (start, heading) in enumerate(headings(page)):
        name = _letters(heading)
        # A title must stay first, and a link that misses it shows the top of the page anyway.
        is_title = number == 0 and page.startswith("# ", start)
        if not is_title:
            starts.setdefault(f"{name}{uses[name]}" if uses[name] else name, start)
        uses[name] += 1
    return starts


def without_anchors(translation: str, source: str) -> str:
    """The translation without the anchors that it was given for the source's headings."""

    def kept(anchor: re.Match[str]) -> str:
        name = anchor[1] or anchor[2]
        is_ours = _letters(name) in _heading_starts(source) and f'id="{name}"' not in source
        return "" if is_ours else anchor[0]

    return _ANCHOR.sub(kept, translation)


def own_links(text: str) -> set[str]:
    """The fragments of a page's links to itself."""
    fragments = (unquote(fragment) for address, fragment in _LINK.findall(text) if not address)
    return set(filter(_FRAGMENT.fullmatch, fragments))


def broken(fragments: Set[str], source: str, translation: str) -> dict[str, int]:
    """The `#fragments` that the translation lacks, with their headings' positions in the source."""
    lost = {}
    for name in sorted(fragments):
        start = _heading_starts(source).get(_letters(name))
        has_anchor = re.search(rf'(?:id="|name="|\{{ ?#){name}["}} ]', translation)  # or `{#name}`
        has_heading = _letters(name) in _heading_starts(translation)
        if start is not None and not has_anchor and not has_heading:
            lost[name] = start
    return lost
