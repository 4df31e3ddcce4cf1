"""Markdown and MDX pages. A page is one text, which the pipeline cuts into segments.

So the lock file knows one owner for the whole page, and any edit makes that a person.
"""

import os
import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from glossline.text.syntax import markdown
from glossline_cli.files.disk import BOM
from glossline_cli.locales.formats.catalog import (
    Catalog,
    Document,
    Edit,
    Target,
    TextSlot,
    decode,
    newline_of,
    splice,
)
from glossline_cli.locales.formats.pages import links
from glossline_cli.locales.formats.pages.layouts import is_page

KEY = "page"
_RELATIVE_PATH = re.compile(
    r"""(?:(?<=["' ])(?=\.\.?/)|(?<=\]\()|(?<=src="))[\w.][^\s"'()#?:*]{0,200}+(?![^\s"')#?])"""
)
_NOT_TRANSLATED = re.compile(r"^(?:translate: *+(?:false|no)|notranslate: *+true)\b", re.MULTILINE)
_LANGUAGE = re.compile(r"""^(?:lang|language|locale): *+(["']?)([\w-]++)""", re.MULTILINE)
_LINK_IN_PAGE = re.compile(r"""(?:\]\(|\]: *+|href=["'])#([^\s"'()#]++)""")


def read_page(path: Path, data: bytes) -> Document:
    return Document(partial(PageCatalog, path, decode(path, data)), falls_back=False)


class PageCatalog(Catalog):
    def __init__(self, path: Path, written: str, file: Target) -> None:
        existing = decode(file.path, file.data)
        self.newline = newline_of(existing or written)
        source, self.text = _normalized(written), _normalized(existing)
        front_matter = markdown.FRONT_MATTER.match(source)
        self.slots = []
        self.linked: set[str] = set()
        """The addresses of headings that the translation must keep."""
        if source.strip() and not (front_matter and _NOT_TRANSLATED.search(front_matter[0])):
            source = _adapted(source, path, file)
            value, self.linked = links.without_anchors(self.text, source)
            self.linked |= links.own_links(source)
            found = value if value.strip() else None
            context = f"Page: {path.name}"
            slot = TextSlot(
                KEY, KEY, source, context, found, 1, markup="markdown", is_adaptable=True
            )
            self.slots.append(slot)

    def filled(self, texts: Mapping[str, str]) -> str:
        text = links.with_anchors(texts[KEY], self.slots[0].source, self.linked)
        return text.replace("\n", self.newline)


def _normalized(text: str) -> str:
    """Git may change a page's line endings, and that is nobody's edit."""
    return re.sub(r"\r\n?", "\n", text.removeprefix(BOM))


def _adapted(text: str, path: Path, file: Target) -> str:
    """The source with the changes, besides its words, that it needs to work as the translation."""
    in_example = links.in_examples(text)
    edits = (
        *_new_language(text, file),
        *_new_paths(text, path.parent, file.path.parent),
        *_new_anchors(text),
    )
    return splice(text, [edit for edit in edits if not in_example[edit[0]]])


def _new_language(text: str, file: Target) -> Iterator[Edit]:
    """Jekyll and others take a page's language from `lang: en` in its front matter."""
    if front_matter := markdown.FRONT_MATTER.match(text):
        for found in _LANGUAGE.finditer(front_matter[0]):
            if found[2].lower() == file.source_language.lower():
                language = file.language
                yield *found.span(2), '"no"' if language == "no" and not found[1] else language


def _new_paths(text: str, source: Path, target: Path) -> Iterator[Edit]:
    """Relative imports and images must still lead to their files from the target's folder."""
    for found in _RELATIVE_PATH.finditer(text):
        file, copy = (Path(os.path.normpath(folder / found[0])) for folder in (source, target))
        if _is_asset(file) and not _is_asset(copy):
            path = Path(os.path.relpath(file, target)).as_posix()
            yield *found.span(), path if path.startswith("../") else f"./{path}"


def _new_anchors(text: str) -> Iterator[Edit]:
    """A translated heading has another address, so one that the page links to keeps its old one."""
    linked = set(map(unquote, _LINK_IN_PAGE.findall(text)))
    for at, heading in links.headings(text) if linked else ():
        slug = re.sub(r"[^\w -]", "", heading.lower()).strip().replace(" ", "-")
        if slug in linked and text[at] == "#":
            gap = "" if not at or text.endswith("\n\n", 0, at) else "\n"
            yield at, at, f'{gap}<a id="{slug}"></a>\n\n'


def _is_asset(path: Path) -> bool:
    """A file that is no page, since links to pages stay in their language. Imports omit `.tsx`."""
    names = (f"{path}{suffix}" for suffix in ("", ".js", ".jsx", ".ts", ".tsx"))
    # Unlike Path.is_file, this is simply false for a text that is too long to be a file's name.
    return not is_page(path) and any(map(os.path.isfile, names))
