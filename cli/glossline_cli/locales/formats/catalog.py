"""What every format of catalog has in common: places that hold a translation of a source text."""

import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from glossline.errors import Invalid
from glossline.text.formats import Format as Markup
from glossline_cli.files.disk import unreadable
from glossline_cli.locales.formats.layouts import Located, Naming
from glossline_cli.locales.formats.plurals import Plural

MAX_BYTES = 64 << 20
MAX_DEPTH = 100
TOO_DEEP = f"nested more than {MAX_DEPTH} levels; flatten it"
OTHER_SHAPE = "it has another shape than the source; make both a text, a list or an object"

# The mark must be the whole comment: "Do not translate {0}" is a note about one word.
_DO_NOT_TRANSLATE = re.compile(
    r"\W*+(?:(?:do not|don't|no)[ _-]?translate(?: this(?: line)?)?|no_?i18n)\W*+", re.IGNORECASE
)

Edit = tuple[int, int, str]  # the start and end of a span, and its new text


@dataclass(frozen=True, slots=True)
class TextSlot:
    """The place of one translation. A text that is marked do-not-translate has no slot."""

    key: str  # unique in its file, and the same from run to run
    group: str  # the slots of a group are filled together or not at all
    source: str
    context: str | None  # the key, and notes for the translator
    value: str | None  # None where the translation is missing or blank
    line: int  # in the target; where the text is missing, that of its nearest parent, or 1
    plural: Plural | None = None
    fuzzy: bool = False  # the file marks the translation as outdated, and no reader is shown it
    key_holds_source: bool = False  # as in gettext, where a changed source is a new slot
    obstacle: str | None = None  # why nothing can be written here
    markup: Markup = "text"
    is_adaptable: bool = False  # people rightly depart from the source here, as in a page's links
    kept: tuple[str, ...] = ()  # parts of the source that are marked do-not-translate
    name: str = ""  # what the application calls it, as Android's `steps` for `array/steps/0`
    flaw: str | None = None  # why the format's own tools misread the value that is there

    def location(self, path: Path) -> str:
        name = re.sub(" #[0-9a-f]{12}", "", self.key)
        return f"{path}:{self.line} ({name})"


class ListItem(NamedTuple):
    span: tuple[int, int]  # in the file's text, with the item's comments
    texts: dict[str, str]  # by what follows the item's own key: `/title`, or nothing
    blank: str  # the item as a target has it until it is filled: a copy, if it has no text


class ListPair(NamedTuple):
    """A list that both the source and the target have."""

    key: str
    source: list[ListItem]
    target: list[ListItem]
    separator: str  # between the target's items


class Catalog(ABC):
    """One language's file, which need not exist yet, seen against its source."""

    slots: list[TextSlot]
    encoding = "utf-8"
    copied_keys: Sequence[str] = ()  # marked do-not-translate, so they are live but have no slot
    flat_plurals: Sequence[str] = ()  # the keys at which one text stands for the source's forms

    def lists(self) -> Iterable[ListPair]:
        return ()

    def may_have_dead_keys(self) -> bool:
        """False spares a large file a second reading."""
        return True

    def fault(self, slot: TextSlot, text: str) -> str | None:
        """Why the format's own tools would refuse this translation."""
        return None

    @abstractmethod
    def filled(self, texts: Mapping[str, str]) -> str:
        """The whole file, with these texts in the slots that their keys name.

        Where the format has a mark for unreviewed text that still shows it, the texts get it.
        """


@dataclass(frozen=True, slots=True)
class Target:
    """The file that is to hold one language's translations."""

    path: Path
    data: bytes  # empty if the file does not exist yet
    language: str  # a tag, such as pt-BR or pt_BR
    source_language: str
    fuzzy: bool = False  # mark new texts as unreviewed even though that hides them, as in gettext


@dataclass(frozen=True, slots=True)
class Document:
    """A file that has been read as a source, and the languages that it declares."""

    catalog: Callable[[Target], Catalog]
    source_language: str | None = None
    languages: tuple[str, ...] = ()  # of the translations that the file itself holds
    has_source_keys: bool = False  # its keys are source texts, though most such files' are not
    has_fuzzy_flag: bool = False  # its catalogs obey `Target.fuzzy`
    shares_keys: bool = False  # the application merges it with the language's other files
    falls_back: bool = True  # the application takes a text that de-CH lacks from de
    spell: Callable[[str], str] = str  # how a file that holds every language writes a tag


class Holds(Enum):
    TEXTS = auto()  # one language's texts; the source is another file
    PAIRS = auto()  # one language's texts, each beside its source
    ALL = auto()  # every language, so the source file is also each target


@dataclass(frozen=True, slots=True)
class Format:
    suffixes: tuple[str, ...]
    read: Callable[[Path, bytes], Document]
    locate: Callable[[Path, str], Located | None] = Naming().locate
    """Where a file's other languages are, given the likely source language."""
    is_catalog: Callable[[Path], bool] = lambda _: True
    """Whether a file with such a suffix, met in a folder, is a catalog: most XML files are not."""
    holds: Holds = Holds.TEXTS


@lru_cache(maxsize=1 << 16)
def digest(*parts: str | None) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    if len(data) > MAX_BYTES:
        raise Invalid("bad_catalog", f"{path} is larger than {MAX_BYTES >> 20} MB; split it.")
    return data


def read_existing(path: Path) -> bytes:
    return read_bytes(path) if path.exists() else b""


def decode(path: Path, data: bytes, encoding: str = "utf-8") -> str:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise malformed(path, line, f"this is not {encoding} text; save it as UTF-8") from error


def malformed(path: Path, line: int, cause_and_fix: str) -> Invalid:
    return Invalid("bad_catalog", f"{path}, line {line}: {cause_and_fix}.")


def pointer(path: tuple[str, ...]) -> str:
    """The key of a nested slot, as in a JSON Pointer."""
    return "/".join(key.replace("~", "~0").replace("/", "~1") for key in path)


def context(*notes: str | Plural | None) -> str | None:
    """What a translator is told about a text."""
    lines = (note.instruction if isinstance(note, Plural) else note for note in notes)
    return "\n".join(filter(None, lines)) or None


def comment_context(key: str, comments: Sequence[str], plural: Plural | None = None) -> str | None:
    """The key comes first, because a long context is cut at its end."""
    notes = (comment.strip("#! \t") for comment in comments)
    return context(f"Key: {key}", plural, *notes)


def forbids_translation(comments: Sequence[str]) -> bool:
    return any(map(_DO_NOT_TRANSLATE.fullmatch, comments))


def join_surrogates(text: str) -> str:
    r"""An emoji that was escaped as two halves, `\uD83D\uDE00`, as one character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def splice(text: str, edits: list[Edit]) -> str:
    """The text with each span replaced. Insertions at one place keep their order."""
    parts, taken = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[taken:start], new]
        taken = end
    return "".join(parts) + text[taken:]
