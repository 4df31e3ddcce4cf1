"""One language's catalog, opened beside its source and its part of the lock file."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import filterfalse, islice
from pathlib import Path

import regex
from babel.core import get_global
from babel.localedata import exists

from glossline.errors import Invalid
from glossline.text.languages import Language, parse_language
from glossline_cli.locales.discovery.jobs import Job, OnError
from glossline_cli.locales.discovery.keys import dotted, matcher
from glossline_cli.locales.discovery.sources import Source
from glossline_cli.locales.formats.catalog import (
    OTHER_SHAPE,
    Catalog,
    Format,
    Holds,
    Target,
    TextSlot,
    read_bytes,
    read_existing,
)
from glossline_cli.locales.formats.layouts import Layout
from glossline_cli.locales.sync.lock import LOCK_NAME, OURS, Mark, Marks, read_lock, text_digest

_SCRIPTS = {"Cyrl": r"\p{Cyrillic}", "Arab": r"\p{Arabic}", "Latn": r"\p{Latin}"}
_TEXTS_SAMPLED = 200

_ReadLock = Callable[[Path], Mapping[str, Mapping[str, Mark]]]


@dataclass(frozen=True, slots=True)
class Opened:
    source: Source
    path: Path
    spelling: str  # the language's tag as the file has it
    language: str  # the tag to translate into, with the file's script if that is not the usual one
    data: bytes
    catalog: Catalog
    lock: Path
    name: str  # in the lock file
    marks: Marks
    inherited: frozenset[str] = frozenset()
    """The groups that a regional catalog leaves to its language's: de-CH to de."""
    beside: frozenset[str] = frozenset()
    """The groups that another file of this language holds."""

    def holding(self, data: bytes) -> "Opened":
        """The same catalog, if its file held this."""
        return replace(self, data=data, catalog=self.source.catalog(self.path, data, self.spelling))

    def outgrown(self) -> dict[str, Mark]:
        """The model's texts whose source has become a plural, a list or an object."""
        keys = (slot.key.split("/") for slot in self.catalog.slots if slot.obstacle == OTHER_SHAPE)
        parents = {"/".join(key[:end]) for key in keys for end in range(1, len(key))}
        marks = ((key, self.marks.last(key)) for key in parents.union(self.catalog.flat_plurals))
        return {key: mark for key, mark in marks if mark and mark.owner in OURS}

    def without_outgrown(self) -> "Opened":
        """With those texts blanked, unless a person has edited them."""
        if not (written := {key: mark.value for key, mark in self.outgrown().items()}):
            return self
        itself = Target(self.path, self.data, self.spelling, self.spelling)
        own = self.source.format.read(self.path, self.data).catalog(itself)
        blanks = {s.key: "" for s in own.slots if written.get(s.key) == text_digest(s.source)}
        return self.holding(own.filled(blanks).encode()) if blanks else self

    def is_elsewhere(self, slot: TextSlot) -> bool:
        return slot.group in self.inherited or slot.group in self.beside

    def absent_groups(self) -> frozenset[str]:
        slots = self.catalog.slots
        return frozenset({s.group for s in slots} - {s.group for s in slots if s.value})

    @property
    def is_override(self) -> bool:
        """An unlisted en-GB beside en holds only the texts that differ, so it has no gaps."""
        ours, theirs = parse_language(self.source.language), parse_language(self.language)
        return not self.source.settings.languages and ours[:2] == theirs[:2]

    def slots(self) -> Sequence[TextSlot]:
        """All but the ignored."""
        if not (ignored := self.source.settings.ignored):
            return self.catalog.slots
        return list(filterfalse(matcher(ignored), self.catalog.slots))

    def dead_keys(self) -> dict[str, str]:
        """The texts that the file holds under keys that the source does not have."""
        slots, row = self.catalog.slots, self.source.format
        if not self.data or row.holds is not Holds.TEXTS or self.path == self.source.path:
            return {}
        if not self.catalog.may_have_dead_keys():
            return {}
        held = own_texts(row, self.path, self.data, self.spelling)
        live = {dotted(slot.key) for slot in slots}
        is_ignored = matcher((*self.source.settings.ignored, *self.catalog.copied_keys))
        dead = [slot for slot in held if dotted(slot.key) not in live and not is_ignored(slot)]
        moved = groups_beside(self.source, self.source.path, self.source.language) if dead else ()
        return {slot.key: slot.source for slot in dead if slot.group not in moved}


def open_targets(jobs: Iterable[Job], on_error: OnError) -> Iterator[Opened]:
    """Each job's catalog for each of its languages, whether its file exists or not."""
    read_once = cache(read_lock)
    sources: dict[tuple[Path, Language], Path] = {}
    for job in jobs:
        try:
            source = job.open()
            wanted = {parse_language(tag): tag for tag in job.languages(source)}
        except Invalid as error:
            on_error(error)
            continue
        for language, tag in wanted.items():
            if language == parse_language(source.language) and not job.settings.languages:
                continue
            try:
                target = _open(source, tag, list(wanted), read_once)
                target = _with_fallbacks(target, wanted, read_once)
                first = sources.setdefault((target.path.resolve(), language), job.path)
                if first != job.path:
                    clash = f"{first} and {job.path} would both go to {target.path}"
                    raise Invalid("bad_pattern", f"{clash}; set `out`, with {{name}} in it.")
            except Invalid as error:
                on_error(error)
                continue
            yield target


def _with_fallbacks(target: Opened, tags: Mapping[Language, str], read: _ReadLock) -> Opened:
    if not (absent := target.absent_groups()):
        return target
    beside = absent & groups_beside(target.source, target.path, target.spelling)
    return replace(target, beside=beside, inherited=_inherited(target, absent - beside, tags, read))


def _inherited(
    target: Opened, absent: frozenset[str], tags: Mapping[Language, str], read: _ReadLock
) -> frozenset[str]:
    """What de-CH lacks and a person wrote in de. If it lacks most texts, all that it lacks."""
    source, language = target.source, parse_language(target.spelling)
    general = language._replace(region=None)
    if source.settings.languages or not (source.document.falls_back and language.region):
        return frozenset()
    if not (tag := tags.get(general)) or general == parse_language(source.language):
        return frozenset()
    if 2 * len(absent) > len({slot.group for slot in target.catalog.slots}):
        return absent
    parent = _open(source, tag, [general], read)
    marks = ((slot, parent.marks.current(slot)) for slot in parent.slots() if not slot.fuzzy)
    return absent & {slot.group for slot, mark in marks if mark and mark.owner not in OURS}


def _open(source: Source, tag: str, wanted: Sequence[Language], read: _ReadLock) -> Opened:
    path, spelling = _place(source, tag, wanted)
    data = read_existing(path)
    catalog = source.catalog(path, data, spelling)
    language = tag if parse_language(tag) == parse_language(spelling) else spelling
    lock = (source.layout.folder if source.layout else source.path.parent) / LOCK_NAME
    name = source.lock_name(path, spelling, lock.parent)
    marks = Marks.of(read(lock), name).without_root(source.language, catalog.slots)
    language = _with_script(language, catalog.slots)
    return Opened(source, path, spelling, language, data, catalog, lock, name, marks)


def _place(source: Source, tag: str, wanted: Sequence[Language]) -> tuple[Path, str]:
    """The language's file, and its tag there."""
    language, layout = parse_language(tag), source.layout
    if language == parse_language(source.language):
        raise Invalid(
            "bad_language",
            f"{source.path}: {tag} is the source language; leave it out, or name another "
            "source language with --from.",
        )
    if source.format.holds is Holds.ALL:
        return source.path, source.document.spell(tag)
    is_own = source.own_language is not None and parse_language(source.own_language) == language
    fills_itself = is_own and source.carries_sources
    if fills_itself and not source.settings.out:
        return source.path, tag
    if layout is None:
        example = f"{source.path.parent / '{lang}'}{source.path.suffix}"
        raise Invalid(
            "no_layout",
            f"{source.path}: its path does not show where other languages go; "
            f"say so with --out, such as --out '{example}'.",
        )
    name = layout.find(tag) or _regional(layout, tag, [*wanted, parse_language(source.language)])
    path = layout.path(name := name or layout.spell(tag))
    if path.resolve() == source.path.resolve() and not fills_itself:
        raise Invalid("bad_pattern", f"{path} is the source; choose another --to or --out.")
    return path, layout.tag(name) or tag


def _regional(layout: Layout, tag: str, taken: Sequence[Language]) -> str | None:
    """The project's `de-DE` for `de`, or the reverse, where no other wanted language means it."""
    language = parse_language(tag)
    others = {name: parse_language(layout.tag(name) or name) for name in layout.existing()}
    alike = {
        name: other
        for name, other in others.items()
        if other._replace(region=language.region) == language and other not in taken
    }
    likely = get_global("likely_subtags")
    home = likely.get(f"{language.code}_{language.script}", likely[language.code]).split("_")[-1]
    if language.region:
        is_home = language.region == home == language.code.upper()
        return next((name for name, other in alike.items() if is_home and not other.region), None)
    if [other.region for other in alike.values()] == [home]:
        return next(iter(alike))
    if alike:
        raise Invalid(
            "bad_language",
            f"{layout.path(layout.spell(tag))} does not exist, but the project has "
            f"{' and '.join(alike)}; name that language, or create the file empty to add {tag}.",
        )
    return None


def _with_script(tag: str, slots: Sequence[TextSlot]) -> str:
    """`sr-Latn` for `sr`, if the file's texts are in Latin script."""
    language = parse_language(tag)
    scripts = [script for script in _SCRIPTS if exists(f"{language.code}_{script}")]
    if len(scripts) < 2 or regex.search(r"(?i)[-_+][a-z]{4}(?![a-z])|@", tag):
        return tag
    own = (slot.value for slot in slots if slot.value and slot.value != slot.source)
    # Placeholders and brands are Latin in any text, so Latin is tried last.
    used = [
        next((script for script in scripts if regex.search(_SCRIPTS[script], text)), None)
        for text in islice(own, _TEXTS_SAMPLED)
    ]
    script = max(scripts, key=used.count)
    if used.count(script) <= 2 * used.count(language.script):
        return tag
    return language._replace(script=script).tag


def groups_beside(source: Source, path: Path, language: str) -> set[str]:
    """The groups of slots that the language's other files in this file's folder hold."""
    if not source.document.shares_keys:
        return set()
    is_tagged = re.compile(rf"(?:.*[._-])?{re.escape(language)}").fullmatch
    return {
        group
        for other in path.parent.glob(f"*{path.suffix}")
        if other.name != path.name and other.is_file()
        if is_tagged(other.stem) or not is_tagged(path.stem)
        for group in _groups(source.format, other, read_bytes(other), language)
    }


def own_texts(row: Format, path: Path, data: bytes, language: str) -> list[TextSlot]:
    """All of a file's texts, found by reading it as a source."""
    try:
        return row.read(path, data).catalog(Target(path, b"", language, language)).slots
    except Invalid:
        return []  # It is reported where it is a catalog itself.


@lru_cache(maxsize=64)
def _groups(row: Format, path: Path, data: bytes, language: str) -> frozenset[str]:
    return frozenset(slot.group for slot in own_texts(row, path, data, language))
