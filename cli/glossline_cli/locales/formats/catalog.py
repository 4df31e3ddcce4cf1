"""What every format has in common: a catalog lists its messages, and writes new texts in."""

import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from glossline.errors import Finding
from glossline_cli.locales.formats.layouts import Located, Naming
from glossline_cli.locales.formats.plurals import Plural


class CatalogMessage(NamedTuple):
    """One source text, and its translation in one catalog. Do-not-translate texts have none."""

    key: str  # unique in its file, and the same from run to run
    group: str  # the messages of a group are filled together or not at all
    source: str
    context: str | None  # the key, and notes for the translator
    value: str | None  # None where the translation is missing, and EMPTY where none is wanted
    line: int  # in the target; where the text is missing, that of its nearest parent, or 1
    plural: Plural | None = None
    fuzzy: bool = False  # the file marks the translation as outdated, and no reader is shown it
    key_holds_source: bool = False  # as in gettext, where a changed source is a new message
    obstacle: str | None = None  # why nothing can be written here
    is_adaptable: bool = False  # people rightly depart from the source here, as in a page's links
    kept: tuple[str, ...] = ()  # parts of the source that are marked do-not-translate
    name: str = ""  # what the application calls it, as Android's `steps` for `array/steps/0`
    flaw: Finding | None = None  # why the format's own tools misread the value that is there
    is_signed_off: bool = False  # the file marks the translation as reviewed
    is_verbatim: bool = False  # the source is copied and never translated, as a number is

    def location(self, path: Path) -> str:
        """As in `de.po:9 (Log in)`, without the digest that ends a gettext key."""
        name = re.sub(" #[0-9a-f]{12}", "", self.key)
        return f"{path}:{self.line} ({name})"


class ListItem(NamedTuple):
    start: int  # in the file's text, with the item's comments
    end: int
    texts: dict[str, str]  # by what follows the item's own key: `/title`, or nothing
    blank: str  # the item as a target has it until it is filled


class ListPair(NamedTuple):
    """A list that both the source and the target have."""

    key: str
    source: list[ListItem]
    target: list[ListItem]
    separator: str  # between the target's items
    is_movable: bool = True  # false where another order could break the file


class Catalog(ABC):
    """One language's file, which need not exist yet, seen against its source."""

    messages: list[CatalogMessage]
    encoding = "utf-8"
    fuzzy = False  # it flags new texts so that readers are not shown them
    other_keys: Sequence[str] = ()  # the source's keys that need no message of their own
    flat_plurals: Sequence[str] = ()  # the keys at which one text stands for the source's forms

    def lists(self) -> Iterable[ListPair]:
        """The lists whose items may be reordered."""
        return ()

    def may_have_dead_keys(self) -> bool:
        """Whether it may hold keys that the source lacks. False spares a second reading."""
        return True

    def question(self, text: str) -> str:
        """The text in the form that a model and the checks are given."""
        return text

    def answer(self, message: CatalogMessage, text: str) -> str:
        """A model's answer to `question`, in the form that the file is to hold."""
        return text

    def fault(self, message: CatalogMessage, text: str) -> str | None:
        """Why the format's own tools would refuse this translation."""
        return None

    @abstractmethod
    def filled(self, texts: Mapping[str, str]) -> str:
        """The whole file, with these texts in the messages that their keys name.

        They are flagged as unreviewed, if the format can do that without hiding them.
        """


class TargetFile(NamedTuple):
    """The file that is to hold one language's translations."""

    path: Path
    data: bytes  # empty if the file does not exist yet
    language: str  # a tag, such as pt-BR or pt_BR
    source_language: str
    fuzzy: bool = False  # mark new texts as unreviewed even though that hides them, as in gettext
    attributes: tuple[str, ...] = ()  # those of a page's components that are to be translated


class ParsedFile(NamedTuple):
    """A file that has been read as a source, and the languages that it declares."""

    catalog: Callable[[TargetFile], Catalog]
    source_language: str | None = None
    languages: tuple[str, ...] = ()  # of the translations that the file itself holds
    has_source_keys: bool = False  # its keys are source texts, though most such files' are not
    shares_keys: bool = False  # the application merges it with the language's other files
    falls_back: bool = True  # the application takes a text that de-CH lacks from de
    spell: Callable[[str], str] = str  # how a file that holds every language writes a tag


class Holds(Enum):
    """What one file of a format holds."""

    TEXTS = auto()  # one language's texts; the source is another file
    PAIRS = auto()  # one language's texts, each beside its source
    ALL = auto()  # every language, so the source file is also each target


class CatalogFormat(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[Path, bytes], ParsedFile]
    locate: Callable[[Path, str], Located | None] = Naming().locate
    """Where a file's other languages are, given the likely source language."""
    is_catalog: Callable[[Path], bool] = lambda _: True
    """Whether a file with such a suffix, met in a folder, is a catalog: most XML files are not."""
    holds: Holds = Holds.TEXTS


@lru_cache(maxsize=1 << 16)
def digest(*parts: str | None) -> str:
    """A short hash. Lock files and baselines store it, so it must never change."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def pointer(path: tuple[str, ...]) -> str:
    """A nested message's key, escaped as in a JSON Pointer: `nav/home`."""
    return "/".join(key.replace("~", "~0").replace("/", "~1") for key in path)
