"""The lock file, which has a stamp for each translation: who wrote it, and for which source."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from glossline.errors import Invalid
from glossline_cli.files.disk import atomic_write
from glossline_cli.locales.formats.catalog import CatalogMessage, digest
from glossline_cli.locales.formats.file_text import decode, read_existing

REMOVED = "removed"
NO_NOTE = NO_SOURCE = "-"
FAILED = "(failed) "
"""Before the digest of a text and its note, if the model gave no usable answer for them."""
ABOUT_TO_WRITE = " (about to write)"
"""After a catalog's name: the stamps of texts that may or may not have reached that catalog."""
UNUSED = "(unused) "
"""Before a key that the source has lost. Its stamp is kept, in case the key comes back."""

# A conflict as Git writes it. The groups are its two sides, without the `|||||||` base.
_CONFLICT = re.compile(r"^<{7}.*\n((?s:.*?))(?:^\|{7}(?s:.*?))?^={7}\s+?((?s:.*?))^>{7}.*", re.M)
# The end of a line of JSON, with or without its comma. Group 2 is set if another key follows.
_LINE_END = re.compile(r'(["}]),?(?=\r?\n\s*+(?:(")|\}))')


class Stamp(NamedTuple):
    """One translation's line in the lock file. Its owner is one of:

    model    the model's answer
    mock     the mock engine's answer
    draft    the model's answer, flagged as fuzzy
    copy     a copy of the source
    person   a person's text
    stale    a person's text, for a source that has changed since
    removed  a person's text, for a source that has left its list or its page
    failed   no text; `value` is a digest of the model and the settings that it was asked with
    """

    owner: str
    source: str  # a digest of the source text
    value: str  # a digest of the translation
    note: str = ""  # a digest of the note that the model was given; empty if that is not known
    text: str = ""  # the translation itself, if it is set aside and so in no catalog

    @classmethod
    def of(cls, owner: str, source: str, value: str) -> "Stamp":
        return cls(owner, digest(source), text_digest(value))

    @classmethod
    def of_message(cls, owner: str, message: CatalogMessage, value: str) -> "Stamp":
        return cls(owner, digest(message.source), text_digest(value), _note_digest(message.context))

    @property
    def is_generated(self) -> bool:
        return self.owner in ("model", "mock", "draft", "copy")

    def is_generated_as(self, translation: str) -> bool:
        """Whether Glossline wrote this very translation, so that it may be deleted."""
        return self.is_generated and self.value == text_digest(translation)

    def is_outdated_for(self, message: CatalogMessage) -> bool:
        """Whether Glossline wrote the text, and its source or its note has changed since."""
        # A person who takes the fuzzy flag off has accepted the text for its new msgid.
        is_accepted = message.key_holds_source and not message.fuzzy
        source_changed = self.source != digest(message.source) and not is_accepted
        note_changed = self.note != "" and self.note != _note_digest(message.context)
        return self.is_generated and (source_changed or note_changed)

    def in_use(self) -> "Stamp":
        """The stamp once its text has a source again: `removed` turns back into `person`."""
        return Stamp("person", self.source, self.value) if self.owner == REMOVED else self


def failure_key(message: CatalogMessage) -> str:
    return FAILED + digest(message.source, _note_digest(message.context))


def text_digest(translation: str) -> str:
    """A translation's digest, without the outer line breaks that gettext copies from the msgid."""
    return digest(translation.strip("\n"))


@lru_cache(maxsize=1 << 16)
def _note_digest(context: str | None) -> str:
    """A digest of what people wrote for the translator: all but the key and the plural form."""
    added_by_us = ("Key: ", "Plural form ", "Ordinal form ")
    lines = (context or "").split("\n")
    note = "\n".join(line for line in lines if not line.startswith(added_by_us))
    return digest(note) if note else NO_NOTE


class Stamps:
    """One catalog's part of the lock file."""

    def __init__(
        self, confirmed: Mapping[str, Stamp], unconfirmed: Mapping[str, Stamp] | None = None
    ) -> None:
        self.confirmed = confirmed
        self.unconfirmed = unconfirmed or {}  # see ABOUT_TO_WRITE
        both = (*self.confirmed.values(), *self.unconfirmed.values())
        self._generated_by_value = {stamp.value: stamp for stamp in both if stamp.is_generated}

    def without_root(self, language: str, messages: Sequence[CatalogMessage]) -> "Stamps":
        """These stamps without `en/` before each key, which version 0.1 wrote for `{"en": {…}}`."""
        root = f"{language}/"
        has_root = self.confirmed and all(key.startswith(root) for key in self.confirmed)
        if not has_root or any(message.key.startswith(root) for message in messages):
            return self
        return Stamps({key.removeprefix(root): stamp for key, stamp in self.confirmed.items()})

    def set_aside(self) -> dict[str, Stamp]:
        """People's texts that have left their lists, and that only the lock file holds."""
        both = {**self.unconfirmed, **self.confirmed}
        return {key: stamp for key, stamp in both.items() if stamp.text}

    def last(self, key: str) -> Stamp | None:
        """The key's stamp, even one that was set aside when the source lost the key."""
        return self.confirmed.get(key) or self.confirmed.get(UNUSED + key)

    def current(self, message: CatalogMessage) -> Stamp | None:
        """The stamp for the message's translation. This is the one rule of ownership.

        A text is Glossline's only while it is as Glossline wrote it, and nobody has signed it off.
        Any other text is a person's, and is stale once its source changes.
        """
        if message.value is None:
            return None
        if message.is_verbatim and message.value == message.source:
            return Stamp.of_message("copy", message, message.value)
        as_person = Stamp.of("person", message.source, message.value)
        recorded = self.last(message.key)
        unconfirmed = self.unconfirmed.get(message.key)
        if unconfirmed and unconfirmed.value == as_person.value:
            recorded = unconfirmed
        if recorded is None and message.fuzzy:
            # msgmerge carries a translation over to the reworded msgid, and flags it fuzzy.
            return self._generated_by_value.get(as_person.value, as_person)
        if recorded is None:
            return as_person
        source_changed = recorded.source != as_person.source
        if recorded.value != as_person.value:
            # A person has edited it. An edit of an outdated generated text may be outdated too.
            is_stale = recorded.is_generated and source_changed
            return as_person._replace(owner="stale") if is_stale else as_person
        if recorded.owner == "draft" and not message.fuzzy:
            return as_person  # A person has reviewed it.
        if recorded.is_generated and message.is_signed_off:
            recorded = as_person
        if source_changed and not recorded.is_generated:
            return as_person._replace(owner="stale")
        return recorded

    def updated(
        self, messages: Iterable[CatalogMessage], written: Mapping[str, Stamp]
    ) -> dict[str, Stamp]:
        """The stamps to store, by key: those in `written`, and the current ones for the rest."""
        stamps = {}
        for message in messages:
            stamp = written.get(message.key) or self.current(message)
            # A person's text needs no stamp if its key is its source: a new source is a new key.
            if stamp is None or (stamp.owner == "person" and message.key_holds_source):
                continue
            # Stamps of version 0.1 lack the digest of the translator's note, so it is added. To
            # keep diffs small, a run that writes nothing adds it only where there is a note.
            if stamp.is_generated and not stamp.note:
                note = _note_digest(message.context)
                if written or note != NO_NOTE:
                    stamp = stamp._replace(note=note)
            stamps[message.key] = stamp
        return stamps


def read_lock(path: Path) -> dict[str, dict[str, Stamp]]:
    """The lock file's stamps, by catalog and key.

    Both sides of a Git conflict are read. The one that matches the catalog's text is used later.
    """
    text = decode(path, read_existing(path), "utf-8-sig") or "{}"
    sides = [_CONFLICT.sub(side, text) for side in (r"\1", r"\2")] if "<<<" in text else [text]
    lock: dict[str, dict[str, Stamp]] = {}
    try:
        for side in sides:
            for name, lines in json.loads(_with_commas(side)).items():
                stamps = lock.setdefault(name, {})
                for key, line in lines.items():
                    stamp = Stamp(*line.split(" ", maxsplit=4))
                    first_seen = stamps.setdefault(key, stamp)
                    if first_seen.value != stamp.value:  # The second side's counts as unconfirmed.
                        lock.setdefault(name + ABOUT_TO_WRITE, {})[key] = stamp
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        where = f"{path}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else path
        raise Invalid("bad_lock", f"{where}: the lock file is damaged; restore it.") from error
    return lock


def _with_commas(text: str) -> str:
    """The JSON with its commas put right, since people resolve conflicts without minding them."""
    return _LINE_END.sub(lambda end: f"{end[1]}," if end[2] else end[1], text)


def update_lock(path: Path, changes: Mapping[str, Mapping[str, Stamp]]) -> None:
    """Replace these catalogs' stamps. The file is read again, since another run may share it."""
    files = {
        name: {key: " ".join(filter(None, stamp)) for key, stamp in stamps.items()}
        for name, stamps in {**read_lock(path), **changes}.items()
        if stamps
    }
    text = json.dumps(files, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    data = text.encode(errors="backslashreplace")  # A lone surrogate has no UTF-8 form.
    if data != (read_existing(path).replace(b"\r\n", b"\n") or b"{}\n"):
        with atomic_write(path) as out:
            out.write(data.decode())
