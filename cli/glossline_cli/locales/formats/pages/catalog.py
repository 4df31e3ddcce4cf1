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
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage, ParsedFile, TargetFile
from glossline_cli.locales.formats.file_text import TextEdit, decode, newline_of, non_blank, splice
from glossline_cli.locales.formats.pages import links
from glossline_cli.locales.formats.pages.layouts import is_page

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


class PageCatalog(Catalog):
    def __init__(self, path: Path, written: str, file: TargetFile) -> None:
        existing = decode(file.path, file.data)
        self.newline = newline_of(existing or written)
        source, self.text = _normalized(written), _normalized(existing)
        front_matter = markdown.FRONT_MATTER.match(source)
        self.messages = []
        self.linked: set[str] = set()
        """The addresses of headings that the translation must keep."""
        opts_out = front_matter and _NOT_TRANSLATED.search(front_matter[0])
        if source.strip() and not opts_out:
            source = _adapted(source, path, file)
            value, self.linked = links.without_anchors(self.text, source)
            self.linked |= links.own_links(source)
            message = CatalogMessage(
                key=KEY,
                group=KEY,
                source=source,
                context=f"Page: {path.name}",
                value=non_blank(value),
                line=1,
                markup="markdown",
                is_adaptable=True,
            )
            self.messages.append(message)

    def filled(self, texts: Mapping[str, str]) -> str:
        text = links.with_anchors(texts[KEY], self.messages[0].source, self.linked)
        return text.replace("\n", self.newline)


def _normalized(text: str) -> str:
    """The text with LF line endings and no BOM. Git may change those, and that is nobody's edit."""
    return re.sub(r"\r\n?", "\n", text.removeprefix(BOM))


def _adapted(text: str, path: Path, file: TargetFile) -> str:
    """The source with the changes, besides its words, that it needs to work as the translation."""
    in_example = links.in_examples(text)
    edits = (
        *_new_language(text, file),
        *_new_paths(text, path.parent, file.path.parent),
        *_new_anchors(text),
    )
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
    """A file that is no page, since links to pages stay in their language. Imports omit `.tsx`."""
    names = (f"{path}{suffix}" for suffix in ("", ".js", ".jsx", ".ts", ".tsx"))
    # Unlike Path.is_file, this is simply false for a text that is too long to be a file's name.
    return not is_page(path) and any(map(os.path.isfile, names))
