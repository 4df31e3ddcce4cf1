"""Markdown and MDX pages.

A page is read as one message. Once `sync/paragraphs.py` has paired its paragraphs with the
source's, each of those is a message.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from glossline.text.syntax import markdown
from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage, ParsedFile, TargetFile
from glossline_cli.locales.formats.file_text import (
    EMPTY,
    TextEdit,
    decode,
    newline_of,
    non_blank,
    splice,
)
from glossline_cli.locales.formats.pages import links
from glossline_cli.locales.formats.pages import text as page_text
from glossline_cli.locales.formats.pages.layouts import is_page
from glossline_cli.locales.formats.pages.text import Paragraph

KEY = "page"
# `./chart` or `../logo.png` after a quote or a space, and any path after `](` or `src="`.
_RELATIVE_PATH = re.compile(
    r"""(?:(?<=["' ])(?=\.\.?/)|(?<=\]\()|(?<=src="))[\w.][^\s"'()#?:*]{0,200}+(?![^\s"')#?])"""
)
_NOT_TRANSLATED = re.compile(r"^(?:translate: *+(?:false|no)|notranslate: *+true)\b", re.MULTILINE)
_LANGUAGE = re.compile(r"""^(?:lang|language|locale): *+(["']?)([\w-]++)""", re.MULTILINE)
_LINK_IN_PAGE = re.compile(r"""(?:\]\(|\]: *+|href=["'])#([^\s"'()#]++)""")


def read_page(path: Path, data: bytes) -> ParsedFile:
    return ParsedFile(partial(PageCatalog, path, decode(path, data)), falls_back=False)


class ParagraphPair(NamedTuple):
    source: Paragraph | None  # None for a paragraph of a person's own
    target: Paragraph | None  # None where it is to be filled, or a person has left it out
    is_left_out: bool = False


class PageCatalog(Catalog):
    def __init__(self, path: Path, written: str, file: TargetFile) -> None:
        existing = decode(file.path, file.data)
        self.newline, self.attributes = newline_of(existing or written), file.attributes
        # Docusaurus compiles every page as MDX.
        self.is_mdx = path.suffix.lower() == ".mdx" or "docusaurus-plugin" in str(file.path)
        self.context = f"Page: {path.name}"
        self.text, source = _normalized(existing), _normalized(written)
        new_paths = _new_paths(source, path.parent, file.path.parent)
        self.source = _edited(source, *_new_language(source, file), *new_paths)
        self.linked = links.own_links(self.source)
        """The addresses of headings that the translation must keep."""
        self.pairs: Sequence[ParagraphPair] = ()
        self.messages = []
        front_matter = markdown.FRONT_MATTER.match(source)
        if source.strip() and not (front_matter and _NOT_TRANSLATED.search(front_matter[0])):
            # The lock file's digests of a whole page count only the anchors for its own links.
            whole = _edited(self.source, *_new_anchors(self.source))
            value = non_blank(links.without_anchors(self.text, whole))
            self.messages = [CatalogMessage(KEY, KEY, whole, None, value, 1, is_adaptable=True)]

    def paired(self, pairs: Sequence[ParagraphPair]) -> "PageCatalog":
        """The same page, with a message such as `page/3` for each of the source's paragraphs."""
        page = copy(self)
        page.pairs, page.messages = pairs, []
        for number, (source, target, is_left_out) in enumerate(pairs, 1):
            if source is None:
                continue
            question, key = self.question(source.text), f"{KEY}/{number}"
            # The note changes the context, so a newly listed attribute redoes these paragraphs.
            note = "\nThe last lines are attributes." if question != source.text else ""
            value = target.text if target else None
            message = CatalogMessage(
                key=key,
                group=key,
                source=source.text,
                context=self.context + note,
                value=EMPTY if is_left_out else value,
                line=self.text.count("\n", 0, target.start) + 1 if target else 1,
                is_adaptable=True,
                is_verbatim=not page_text.has_prose(question),
            )
            page.messages.append(message)
        return page

    def question(self, text: str) -> str:
        return page_text.question(text, self.source, self.attributes)

    def answer(self, message: CatalogMessage, text: str) -> str:
        text = page_text.with_attributes(text, self.attributes).rstrip()
        return page_text.escaped_for_mdx(text, message.source) if self.is_mdx else text

    def fault(self, message: CatalogMessage, text: str) -> str | None:
        keywords = ("import ", "export ")
        became_code = text.startswith(keywords) and not message.source.startswith(keywords)
        return "MDX reads its first word as JavaScript" if self.is_mdx and became_code else None

    def filled(self, texts: Mapping[str, str]) -> str:
        anchors = links.broken(self.linked, self.source, self._joined(texts, {}))
        return self._joined(texts, anchors).replace("\n", self.newline)

    def _joined(self, texts: Mapping[str, str], anchors: Mapping[str, int]) -> str:
        """The page with `texts` in it. `anchors`: each anchor to add, with its source position."""
        page = ""
        for number, (source, target, is_left_out) in enumerate(self.pairs, 1):
            paragraph = target or source
            if not paragraph or is_left_out:
                continue
            needs_gap = page and paragraph.gap.count("\n") < 2
            page += ("\n\n" if needs_gap else paragraph.gap) + paragraph.anchors
            for name, position in anchors.items():
                if source and 0 <= position - source.start < len(source.text):
                    page += f'<a id="{name}"></a>\n\n'
            page += texts.get(f"{KEY}/{number}", paragraph.text)
        example = self.text if self.text.strip() else self.source
        if not example.startswith("\n"):
            page = page.lstrip("\n")
        return page + example[len(example.rstrip()) :]


def _normalized(text: str) -> str:
    """The text with LF line endings and no BOM. Git may change those, and that is nobody's edit."""
    return re.sub(r"\r\n?", "\n", text.removeprefix(BOM))


def _edited(text: str, *edits: TextEdit) -> str:
    """The text with the edits made, except those inside a block of code."""
    in_example = links.in_examples(text) if edits else b""
    return splice(text, [edit for edit in edits if not in_example[edit.start]])


def _new_language(text: str, file: TargetFile) -> Iterator[TextEdit]:
    """Change `lang: en` in the front matter, from which Jekyll and others take the language."""
    if front_matter := markdown.FRONT_MATTER.match(text):
        for setting in _LANGUAGE.finditer(front_matter[0]):
            quote, language = setting.groups()
            if language.lower() == file.source_language.lower():
                # Unquoted, Norwegian's `no` would be false.
                written = '"no"' if file.language == "no" and not quote else file.language
                yield TextEdit(*setting.span(2), written)


def _new_paths(text: str, source: Path, target: Path) -> Iterator[TextEdit]:
    """Change relative imports and images to lead to their files from the target's folder."""
    for match in _RELATIVE_PATH.finditer(text):
        file, copy = (Path(os.path.normpath(folder / match[0])) for folder in (source, target))
        if _is_asset(file) and not _is_asset(copy):
            path = Path(os.path.relpath(file, target)).as_posix()
            yield TextEdit(*match.span(), path if path.startswith("../") else f"./{path}")


def _new_anchors(text: str) -> Iterator[TextEdit]:
    """Add an anchor above each heading that the page links to, as its address will change."""
    linked = set(map(unquote, _LINK_IN_PAGE.findall(text)))
    if not linked:
        return
    for start, heading in links.headings(text):
        slug = re.sub(r"[^\w -]", "", heading.lower()).strip().replace(" ", "-")
        if slug in linked and text[start] == "#":
            is_spaced = start == 0 or text.endswith("\n\n", 0, start)
            gap = "" if is_spaced else "\n"
            yield TextEdit.insert(start, f'{gap}<a id="{slug}"></a>\n\n')


def _is_asset(path: Path) -> bool:
    """Whether it is an existing file and no page. An import may omit a suffix such as `.tsx`."""
    names = (f"{path}{suffix}" for suffix in ("", ".js", ".jsx", ".ts", ".tsx"))
    # Unlike Path.is_file, this is simply false for a text that is too long to be a file's name.
    return not is_page(path) and any(map(os.path.isfile, names))
