"""Markdown and MDX pages. A page is one text, which the pipeline cuts into segments.

So the lock file knows one owner for the whole page, and any edit makes that a person.
"""

import glob
import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from glossline.text.syntax import markdown
from glossline_cli.catalogs.page_layouts import PAGE_SUFFIXES
from glossline_cli.catalogs.slots import Document, Target, TextSlot, decode, newline_of, splice
from glossline_cli.files.disk import BOM

KEY = "page"
_RELATIVE_PATH = re.compile(
    r"""(?:(?<=["' ])(?=\.\.?/)|(?<=\]\()|(?<=src="))[\w.][^\s"'()#?:*]{0,200}+(?!:)"""
)
_NOT_TRANSLATED = re.compile(r"^(?:translate: *+(?:false|no)|notranslate: *+true)\b", re.MULTILINE)


def read_page(path: Path, data: bytes) -> Document:
    return Document(partial(PageCatalog, path, decode(path, data)))


class PageCatalog:
    encoding = "utf-8"

    def __init__(self, path: Path, written: str, file: Target) -> None:
        existing = decode(file.path, file.data)
        self.newline = newline_of(existing or written)
        source, value = _normalized(written), _normalized(existing)
        front_matter = markdown.FRONT_MATTER.match(source)
        self.slots: list[TextSlot] = []
        if source.strip() and not (front_matter and _NOT_TRANSLATED.search(front_matter[0])):
            source = _moved(source, path.parent, file.path.parent)
            found = value if value.strip() else None
            context = f"Page: {path.name}"
            self.slots.append(TextSlot(KEY, KEY, source, context, found, 1, markup="markdown"))

    def fault(self, slot: TextSlot, text: str) -> str | None:
        return None

    def filled(self, texts: Mapping[str, str]) -> str:
        return texts[KEY].replace("\n", self.newline)


def _normalized(text: str) -> str:
    """Git may change a page's line endings, and that is nobody's edit."""
    return text.removeprefix(BOM).replace("\r\n", "\n")


def _moved(text: str, source: Path, target: Path) -> str:
    """The page with its relative imports and images still leading to their files from `target`."""
    blocks = markdown.code_blocks(text, is_markdown=True)
    in_example = bytearray(len(text))
    for start, end in blocks.items():
        if not text.startswith(("import", "export"), start):
            in_example[start:end] = b"\1" * (end - start)
    edits = []
    for found in _RELATIVE_PATH.finditer(text):
        file, copy = (Path(os.path.normpath(folder / found[0])) for folder in (source, target))
        if not in_example[found.start()] and _is_asset(file) and not _is_asset(copy):
            path = Path(os.path.relpath(file, target)).as_posix()
            edits.append((*found.span(), path if path.startswith("../") else f"./{path}"))
    return splice(text, edits)


def _is_asset(path: Path) -> bool:
    """A file that is no page, since links to pages stay in their language. Imports omit `.tsx`."""
    files = [path] if path.is_file() else list(path.parent.glob(f"{glob.escape(path.name)}.*"))
    return bool(files) and not any(file.suffix in PAGE_SUFFIXES for file in files)
