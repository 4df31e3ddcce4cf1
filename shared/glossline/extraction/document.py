"""A record's source fields as the model reads them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any

from glossline.errors import Park
from glossline.extraction.grounding import TextIndex
from glossline.extraction.grounding.values.addresses import ADDRESS_FORMATS
from glossline.extraction.json_ld import Thing, describe, read_things
from glossline.extraction.row import Lessons, is_empty
from glossline.extraction.schema import ScalarValue
from glossline.text.formats import Format
from glossline.text.syntax.html_text import read_html

MAX_HTML_CHARACTERS = 5_000_000

_ADDRESS_WORDS = re.compile(
    r"\b(?:ur[il]|link|href|src|e ?mail|web ?(?:site|page|address)|home ?page)s?\b", re.IGNORECASE
)
_WORD_BREAK = re.compile(r"[_-]|(?<=[a-z])(?=[A-Z])")
# One unbroken run, or lines as wide as encoders make them.
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/_-]{60,}+\r?\n)*+[A-Za-z0-9+/_-]*+={0,2}")
_MIN_BASE64_CHARACTERS = 80
_DATA_URI = re.compile(r"data:[^,\s]*;base64,[\w+/=\s-]*")
_FILE_TYPES = "pdf|docx?|odt|rtf|xlsx?|pptx?|csv|txt|eml|msg|png|jpe?g|gif|webp|tiff?|heic|zip"
_FILE = re.compile(
    rf"(?:s3|gs|file)://.+|(?:\S+|(?:/|[a-z]:\\).*)\.(?:{_FILE_TYPES})(?:\?\S*)?", re.I
)
# An item of a list is a file's name even with spaces in it. Elsewhere that may be a sentence.
_LISTED_FILE = re.compile(rf"(?:\S+ ){{0,5}}(?:{_FILE.pattern})", re.IGNORECASE)
# A part of a MIME message: its encoding, any further headers, an empty line, then the content.
_ENCODED_PART = re.compile(
    r"^Content-Transfer-Encoding: *base64\s*?\n(?:.+\S\r?\n){0,20}\r?\n[A-Za-z0-9+/=]{4,}\r?$",
    re.IGNORECASE | re.MULTILINE,
)
_URL = re.compile(r"[a-z][a-z0-9+]*://\S+", re.IGNORECASE)
_MAX_ADDRESS_CHARACTERS = 4_000
# Beside less text than this, a file's address is what the caller meant to have read.
_MORE_THAN_A_TITLE = 120


def readable(value: Any, format: Format, *, links: bool = False) -> str:
    """The text of a source field as the model reads it. Evidence offsets count into this.

    With `links`, the address of each link and image of a page stands in the text.
    """
    text, _things = _read(value, format, links)
    return text


def asks_for_address(place: ScalarValue) -> bool:
    """Whether a schema's field is for a web or mail address, by its format, name or description."""
    if place.schema.get("type") != "string" or "enum" in place.schema:
        return False
    words = _WORD_BREAK.sub(" ", " ".join((*map(str, place.path), place.description)))
    has_format = place.schema.get("format") in {*ADDRESS_FORMATS, "uri-reference"}
    return has_format or bool(_ADDRESS_WORDS.search(words))


def _read(value: Any, format: Format, links: bool) -> tuple[str, list[Thing]]:
    """A field's text and, for a page, its JSON-LD, whose facts also head the text."""
    if is_empty(value):
        return "", []
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False, sort_keys=True, default=str), []
    if format != "html":
        return value, []
    if len(value) > MAX_HTML_CHARACTERS:
        raise _too_large("A page", len(value), MAX_HTML_CHARACTERS)
    page = read_html(value, links=links)
    things = read_things(page.json_ld)
    return "\n\n".join(filter(None, (describe(things, page.text), page.text))), things


def _is_base64(text: str) -> bool:
    if _DATA_URI.fullmatch(text):
        return True
    if len(text) < _MIN_BASE64_CHARACTERS or not _BASE64.fullmatch(text):
        return False
    # Hex digits, a gene sequence or a long slug use the same alphabet, but not all of it.
    return all(re.search(kind, text) for kind in ("[a-z]", "[A-Z]", "[0-9]"))


def _strings_in(text: str) -> list[str]:
    """The strings of a field that holds a list or an object, or else the text itself."""
    try:
        pending = [json.loads(text) if text.startswith(("[", "{")) else text]
    except (ValueError, RecursionError):
        return [text]
    strings = []
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str):
            strings.append(value.strip())
    return strings


def _encoded_content(text: str) -> str | None:
    """Words for an error message if the text is mostly base64 or a raw e-mail, or else None."""
    strings = _strings_in(text)
    encoded_size = sum(len(string) for string in strings if _is_base64(string))
    if encoded_size > sum(map(len, strings)) / 2:
        return "base64, not text"
    if any(_ENCODED_PART.search(one) for one in strings):
        return "a raw e-mail with a part in base64"
    return None


def _names_only_files(text: str) -> bool:
    is_json_list = text.startswith('["')
    return _holds_only(_LISTED_FILE if is_json_list else _FILE, text)


def _holds_only(address: re.Pattern[str], text: str) -> bool:
    """Whether the text is one address, or several in a list or on lines of their own."""
    lines = [line.strip() for one in _strings_in(text) for line in one.splitlines() if line.strip()]
    is_short = all(len(line) <= _MAX_ADDRESS_CHARACTERS for line in lines)
    return bool(lines) and is_short and all(map(address.fullmatch, lines))


def _not_text(field: str, content: str) -> Park:
    remedy = (
        "A text field is read as it is, not fetched or decoded. Save the file's text instead, or "
        f"set `formats: {{{field}: file}}` and upload the file."
    )
    return Park("not_text", f"{field} holds {content}. {remedy}")


def _too_large(what: str, size: int, limit: int) -> Park:
    return Park("too_large", f"{what} has {size:,} characters; the limit is {limit:,}.")


@dataclass(frozen=True)
class Document:
    """The readable text of one record, or of one excerpt of it."""

    texts: Mapping[str, str]
    """Each source field that is not blank."""
    things: Sequence[Thing]
    languages: tuple[str, ...]
    """The record's language, then the configured locale if there is one."""
    written_at: date | None = None
    """The day, or as a `datetime` the moment, that "tomorrow" and "last Friday" count from."""
    is_language_assumed: bool = False
    file_fields: frozenset[str] = frozenset()
    """The fields whose text was read from files."""
    lessons: Lessons = field(default_factory=Lessons)
    translated: tuple[str, ...] = ()
    """The paths of the extracted texts that are then translated from the record's language."""

    @classmethod
    def of(
        cls,
        fields: Mapping[str, Any],
        formats: Mapping[str, Format],
        languages: tuple[str, ...],
        written_at: str | None = None,
        *,
        links: bool = False,
    ) -> "Document":
        """Read the fields that `formats` names. For a `file` field, pass the text of its files."""
        texts, things = {}, []
        for name, format in formats.items():
            text, things_in_field = _read(fields.get(name), format, links)
            things += things_in_field
            if text.strip():
                texts[name] = text
        file_fields = frozenset(name for name in texts if formats[name] == "file")
        document = cls(texts, things, languages, file_fields=file_fields)
        if not written_at:
            return document
        has_time = len(written_at) > len("YYYY-MM-DD")
        kind = datetime if has_time else date
        return replace(document, written_at=kind.fromisoformat(written_at))

    def check(self, max_characters: int) -> None:
        """Raise `Park` if the fields are too long, or are not text that a model can read."""
        size = sum(map(len, self.texts.values()))
        if size > max_characters:
            raise _too_large("The text", size, max_characters)
        if self.file_fields:  # There is a file to read, so a field beside it may well name it.
            return
        texts = {name: text.strip() for name, text in self.texts.items()}
        files = [name for name, text in texts.items() if _names_only_files(text)]
        addresses = files + [name for name, text in texts.items() if _holds_only(_URL, text)]
        for name, text in texts.items():
            if name not in addresses and (content := _encoded_content(text)):
                raise _not_text(name, content)
        text_size = sum(len(text) for name, text in texts.items() if name not in addresses)
        # Refuse a record that holds only addresses, or names a file with just a title beside it.
        if not text_size or (files and text_size < _MORE_THAN_A_TITLE):
            raise _not_text(addresses[0], "only the address of a file or page")

    @cached_property
    def index(self) -> TextIndex:
        return TextIndex(self.texts, self.languages, self.written_at, self.is_language_assumed)
