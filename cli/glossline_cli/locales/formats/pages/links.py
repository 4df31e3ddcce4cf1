"""Links to a page's headings. A translated heading has another address, so it keeps its old one
as an anchor: `<a id="set-up"></a>` above `## Einrichten`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from pathlib import Path
from urllib.parse import unquote

from glossline.text.syntax import markdown
from glossline_cli.locales.formats.catalog import splice

_LINK = re.compile(
    r"""(?:\]\(<?|\]: *+|(?:href|to)=["']|link: *+["']?)([^\s"'()#:]*+)#([\w%-]++)"""
)
_HEADING = re.compile(r"^#{1,6}[ \t]++(.++)|(?<=\n\n)(\w.*+)\n(?:=++|--++)$", re.MULTILINE)
_NOT_SHOWN = re.compile(r"\]\([^()]*+\)|<[^<>]*+>")
_ANCHOR = re.compile(r'<a id="([\w-]++)"></a>\n\n|\n<a id="([\w-]++)"></a>\n(?=#)')


class Links:
    """The headings that some pages link to."""

    def __init__(self, pages: Iterable[str]) -> None:
        self._by_name: dict[str, set[str]] = defaultdict(set)
        for text in pages:
            for address, fragment in _LINK.findall(text):
                if address and re.fullmatch(r"[\w-]+", fragment := unquote(fragment)):
                    self._by_name[_name(Path(unquote(address)))].add(fragment)

    def to(self, path: Path, text: str) -> set[str]:
        """Sites make addresses in many ways, so only the page's name or slug is compared."""
        slugs = re.findall(r"""(?m)^(?:slug|id|permalink): *+["']?([^\s"']++)""", text)
        names = {_name(path), *(_name(Path(slug)) for slug in slugs)}
        if path.name.lower().startswith(("index.", "_index.", "readme.")):
            names |= {_name(path.absolute().parent), ""}
        return {fragment for name in names for fragment in self._by_name.get(name, ())}


def _name(path: Path) -> str:
    """`guide` for `02-guide.en.md`, `guide.html` and `guide/`."""
    return re.sub(r"^\d+[-_]", "", path.name).partition(".")[0].lower()


def _letters(heading: str) -> str:
    """Sites also differ in punctuation: `whats-new` or `what-s-new`."""
    return re.sub(r"[\W_]", "", _NOT_SHOWN.sub("", heading).lower())


def in_examples(text: str) -> bytearray:
    """For each character, whether it is in a block of code that the page shows."""
    inside, position = bytearray(len(text)), 0
    for start, end in sorted(markdown.code_blocks(text, is_markdown=True).items()):
        # A closing fence is listed too, as if it opened the text up to the next block.
        if start >= position and not text.startswith(("import", "export"), start):
            inside[start:end], position = b"\1" * (end - start), end
    return inside


def headings(text: str) -> Iterator[tuple[int, str]]:
    front_matter, is_code = markdown.FRONT_MATTER.match(text), in_examples(text)
    for found in _HEADING.finditer(text, front_matter.end() if front_matter else 0):
        if not is_code[found.start()]:
            yield found.start(), found[1] or found[2]


def _numbers(source: str) -> dict[str, int]:
    """Which heading each address means. The second "Usage" is `usage-1`."""
    numbers, uses = dict[str, int](), Counter[str]()
    for number, (start, heading) in enumerate(headings(source)):
        name = _letters(heading)
        # A title must stay first, and a link that misses it shows the top of the page anyway.
        if number or not source.startswith("# ", start):
            numbers.setdefault(f"{name}{uses[name] or ''}", number)
        uses[name] += 1
    return numbers


def without_anchors(translation: str, source: str) -> tuple[str, set[str]]:
    """The translation as it was before `with_anchors`, and the addresses that it was given."""
    found = [(m, m[1] or m[2]) for m in _ANCHOR.finditer(translation)]
    numbers = _numbers(source) if found else {}
    added = [(m, n) for m, n in found if _letters(n) in numbers and f'id="{n}"' not in source]
    return splice(translation, [(*m.span(), "") for m, _ in added]), {name for _, name in added}


def own_links(text: str) -> set[str]:
    found = (unquote(fragment) for address, fragment in _LINK.findall(text) if not address)
    return {fragment for fragment in found if re.fullmatch(r"[\w-]+", fragment)}


def broken(fragments: Set[str], source: str, translation: str) -> list[str]:
    """The addresses that lead to a heading in the source, and nowhere in the translation."""
    numbers, kept = (_numbers(text) if fragments else {} for text in (source, translation))
    lost = (name for name in fragments if _letters(name) in numbers and _letters(name) not in kept)
    return sorted(
        n for n in lost if not re.search(rf'(?:id="|name="|\{{ ?#){n}["}} ]', translation)
    )


def with_anchors(translation: str, source: str, fragments: Set[str]) -> str:
    """The gate has seen to it that the model's page has as many headings as its source."""
    if not (names := broken(fragments, source, translation)):
        return translation
    numbers, starts = _numbers(source), [start for start, _ in headings(translation)]
    edits = []
    for name in names:
        for at in starts[numbers[_letters(name)] :][:1]:
            anchor = f'<a id="{name}"></a>\n'
            is_spaced = not at or translation.endswith("\n\n", 0, at)
            edits.append((at, at, f"{anchor}\n" if is_spaced else f"\n{anchor}"))
    return splice(translation, edits)
