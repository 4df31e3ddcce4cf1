"""One language's catalog, opened beside its source and its part of the lock file."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import regex
from babel.core import get_global
from babel.localedata import exists

from glossline.errors import Invalid
from glossline.text.languages import Language, parse_language
from glossline.text.lookups import grouped
from glossline_cli.locales.discovery.jobs import CatalogJob, OnError
from glossline_cli.locales.discovery.keys import dotted, is_for_a_program, matcher
from glossline_cli.locales.discovery.sources import Source
from glossline_cli.locales.formats.catalog import (
    Catalog,
    CatalogFormat,
    CatalogMessage,
    Holds,
    TargetFile,
)
from glossline_cli.locales.formats.file_text import (
    LOCK_NAME,
    OTHER_SHAPE,
    read_bytes,
    read_existing,
)
from glossline_cli.locales.formats.layouts import Layout
from glossline_cli.locales.sync.lock import ABOUT_TO_WRITE, Stamp, Stamps, read_lock, text_digest

_SCRIPTS = {"Cyrl": r"\p{Cyrillic}", "Arab": r"\p{Arabic}", "Latn": r"\p{Latin}"}
_NAMES_A_SCRIPT = regex.compile(r"(?i)[-_+][a-z]{4}(?![a-z])|@")  # sr-Latn, sr@latin
_TEXTS_SAMPLED = 200

_ReadLock = Callable[[Path], Mapping[str, Mapping[str, Stamp]]]


class StampedFile(NamedTuple):
    """A file that a lock file has stamps for."""

    path: Path
    lock: Path
    name: str  # in the lock file
    stamps: Mapping[str, Stamp]


@dataclass(frozen=True, slots=True)
class OpenTarget:
    """One language's catalog, with its source and its stamps. Its file need not exist yet."""

    source: Source
    path: Path
    spelling: str  # the language's tag as the file has it
    language: str  # the tag to translate into, with the file's script if that is not the usual one
    data: bytes
    catalog: Catalog
    lock: Path
    name: str  # in the lock file
    stamps: Stamps
    inherited: frozenset[str] = frozenset()
    """The groups that a regional catalog leaves to its language's: de-CH to de."""
    beside: frozenset[str] = frozenset()
    """The groups that another file of this language holds."""
    former: StampedFile | None = None
    """Where its content still is, if its source has been renamed."""
    reordered: frozenset[str] = frozenset()
    """The outermost lists that `data` has in a new order, with blanks for their new items."""
    unsettled: frozenset[str] = frozenset()
    """The outermost lists that are left alone, as their items cannot be matched."""

    def with_data(self, data: bytes) -> "OpenTarget":
        """The same catalog, if its file held this."""
        return replace(self, data=data, catalog=self.source.catalog(self.path, data, self.spelling))

    def outgrown(self) -> dict[str, Stamp]:
        """The stamps of generated texts whose source has become a plural, a list or an object."""
        keys = set(self.catalog.flat_plurals)
        for message in self.catalog.messages:
            if message.obstacle == OTHER_SHAPE:
                parts = message.key.split("/")
                keys.update("/".join(parts[:end]) for end in range(1, len(parts)))
        stamps = {key: self.stamps.last(key) for key in keys}
        return {key: stamp for key, stamp in stamps.items() if stamp and stamp.is_generated}

    def without_outgrown(self) -> "OpenTarget":
        """The catalog with its outgrown texts blanked, unless a person has edited them."""
        digests = {key: stamp.value for key, stamp in self.outgrown().items()}
        if not digests:
            return self
        # Read against itself, the file shows its texts in the shape that they have there.
        itself = TargetFile(self.path, self.data, self.spelling, self.spelling)
        catalog = self.source.format.read(self.path, self.data).catalog(itself)
        blanks = {
            message.key: ""
            for message in catalog.messages
            if digests.get(message.key) == text_digest(message.source)
        }
        return self.with_data(catalog.filled(blanks).encode()) if blanks else self

    def is_copied(self, message: CatalogMessage) -> bool:
        """Whether the source's text is used as it is, and not translated."""
        is_locked = matcher(self.source.settings.locked)(message)
        return message.is_verbatim or is_locked or is_for_a_program(message.source)

    def is_elsewhere(self, message: CatalogMessage) -> bool:
        return message.group in self.inherited or message.group in self.beside

    @property
    def is_override(self) -> bool:
        """Whether it holds only what differs, as en-GB does from en if `languages` is not set."""
        source, target = parse_language(self.source.language), parse_language(self.language)
        is_variant = source.code == target.code and source.script == target.script
        return is_variant and not self.source.settings.languages

    def messages(self) -> Sequence[CatalogMessage]:
        """The messages that are not ignored."""
        if not self.source.settings.ignored:
            return self.catalog.messages
        is_ignored = matcher(self.source.settings.ignored)
        return [message for message in self.catalog.messages if not is_ignored(message)]

    def dead_keys(self) -> dict[str, str]:
        """The texts that the file holds under keys that the source does not have."""
        source = self.source
        if not self.data or source.format.holds is not Holds.TEXTS or self.path == source.path:
            return {}
        if not self.catalog.may_have_dead_keys():
            return {}
        live = {dotted(message.key) for message in self.catalog.messages}
        is_ignored = matcher((*source.settings.ignored, *self.catalog.other_keys))
        dead = [
            message
            for message in _all_messages(source.format, self.path, self.data, self.spelling)
            if dotted(message.key) not in live
            and not is_ignored(message)
            and not message.is_verbatim
        ]
        # A key that has moved to another file of the source is still in use.
        moved = _groups_beside(source, source.path, source.language) if dead else ()
        return {message.key: message.source for message in dead if message.group not in moved}


def open_targets(jobs: Iterable[CatalogJob], on_error: OnError) -> Iterator[OpenTarget]:
    """Each job's catalog for each of its languages, whether its file exists or not."""
    read_once = cache(read_lock)
    source_of_target: dict[tuple[Path, Language], Path] = {}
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
                destination = target.path.resolve(), language
                first_source = source_of_target.setdefault(destination, job.path)
                if first_source != job.path:
                    clash = f"{first_source} and {job.path} would both go to {target.path}"
                    raise Invalid("bad_pattern", f"{clash}; set `out`, with {{name}} in it.")
            except Invalid as error:
                on_error(error)
                continue
            yield target


def other_languages(opened: Sequence[OpenTarget]) -> Iterator[OpenTarget]:
    """The same sources' catalogs in their other languages, as far as those can be read."""
    read_once = cache(read_lock)
    for targets in grouped((target.source.path, target) for target in opened).values():
        source = targets[0].source
        if all(message.key_holds_source for message in targets[0].catalog.messages):
            continue  # Where the key is the source text, the lock file need not remember it.
        languages = {parse_language(target.spelling) for target in targets}
        tags = set(source.existing_languages())
        for former in filter(None, (target.former for target in targets)):
            if located := source.format.locate(former.path, source.language):
                tags.update(located.layout.tags())  # A renamed page has them under its old name.
        for tag in sorted(tags):
            if parse_language(tag) not in languages:
                with suppress(Invalid):
                    yield _open(source, tag, [], read_once)


def _with_fallbacks(
    target: OpenTarget, tags: Mapping[Language, str], read: _ReadLock
) -> OpenTarget:
    """The target, noting which missing texts the app finds elsewhere (`beside`, `inherited`)."""
    translated = {message.group for message in target.catalog.messages if message.value}
    absent = frozenset(message.group for message in target.catalog.messages) - translated
    if not absent:
        return target
    beside = absent & _groups_beside(target.source, target.path, target.spelling)
    return replace(target, beside=beside, inherited=_inherited(target, absent - beside, tags, read))


def _inherited(
    target: OpenTarget, absent: frozenset[str], tags: Mapping[Language, str], read: _ReadLock
) -> frozenset[str]:
    """The absent groups that a regional catalog, such as de-CH, leaves to the general one, de.

    These are the ones that a person wrote in de, or all of them if de-CH lacks most texts.
    """
    source, language = target.source, parse_language(target.spelling)
    if source.settings.languages or not source.document.falls_back or not language.region:
        return frozenset()
    general = language._replace(region=None)
    if general not in tags or general == parse_language(source.language):
        return frozenset()
    groups = {message.group for message in target.catalog.messages}
    if len(absent) > len(groups) / 2:
        return absent
    parent = _open(source, tags[general], [general], read)
    by_people = set()
    for message in parent.messages():
        stamp = parent.stamps.current(message)
        if stamp and not stamp.is_generated and not message.fuzzy:
            by_people.add(message.group)
    return absent & by_people


def _open(source: Source, tag: str, wanted: Sequence[Language], read: _ReadLock) -> OpenTarget:
    path, spelling = _path_and_tag(source, tag, wanted)
    data = read_existing(path)
    catalog = source.catalog(path, data, spelling)
    # The file may be for another region than was asked for, such as de-DE for `de`.
    language = tag if parse_language(tag) == parse_language(spelling) else spelling
    lock = (source.layout.folder if source.layout else source.path.parent) / LOCK_NAME
    name = source.lock_name(path, spelling, lock.parent)
    stamps = Stamps(read(lock).get(name, {}), read(lock).get(name + ABOUT_TO_WRITE))
    stamps = stamps.without_root(source.language, catalog.messages)
    with_script = _with_script(language, catalog.messages)
    return OpenTarget(source, path, spelling, with_script, data, catalog, lock, name, stamps)


def _path_and_tag(source: Source, tag: str, wanted: Sequence[Language]) -> tuple[Path, str]:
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
    taken = [*wanted, parse_language(source.language)]
    name = _name_in_project(layout, tag, taken) or layout.spell(tag)
    path = layout.path(name)
    if path.resolve() == source.path.resolve() and not fills_itself:
        raise Invalid("bad_pattern", f"{path} is the source; choose another --to or --out.")
    return path, layout.tag(name) or tag


def _name_in_project(layout: Layout, tag: str, taken: Sequence[Language]) -> str | None:
    """The language's name in the paths of this catalog, or else of the catalogs beside it.

    So beside `values-de-rDE/strings.xml`, German arrays go to `values-de-rDE/arrays.xml`.
    """
    for names in (layout.existing(), layout.names_nearby()):
        if name := layout.find(tag, names) or _regional(layout, names, tag, taken):
            return name
    return None


def _regional(layout: Layout, names: list[str], tag: str, taken: Sequence[Language]) -> str | None:
    """The name in `names` that only adds or drops the tag's usual region: `de-DE` for `de`."""
    language = parse_language(tag)
    others = {name: parse_language(layout.tag(name) or name) for name in names}
    alike = {  # the project's languages that differ from it only in their region
        name: other
        for name, other in others.items()
        if other._replace(region=language.region) == language and other not in taken
    }
    likely = get_global("likely_subtags")
    likely_locale = likely.get(f"{language.code}_{language.script}", likely[language.code])
    home = likely_locale.split("_")[-1]  # the language's usual region: DE, from de_Latn_DE
    if language.region:
        # `de` stands for de-DE, but `pt` need not stand for pt-BR.
        if language.region != home or home != language.code.upper():
            return None
        return next((name for name, other in alike.items() if not other.region), None)
    has_only_home = [other.region for other in alike.values()] == [home]
    if has_only_home:
        return next(iter(alike))
    if alike:
        raise Invalid(
            "bad_language",
            f"{layout.path(layout.spell(tag))} does not exist, but the project has "
            f"{' and '.join(alike)}; name that language, or create the file empty to add {tag}.",
        )
    return None


def _with_script(tag: str, messages: Sequence[CatalogMessage]) -> str:
    """The tag with the script that the file clearly uses: `sr-Latn` for `sr` in Latin letters."""
    language = parse_language(tag)
    scripts = [script for script in _SCRIPTS if exists(f"{language.code}_{script}")]
    if len(scripts) < 2 or _NAMES_A_SCRIPT.search(tag):
        return tag
    translations = (text.value for text in messages if text.value and text.value != text.source)
    # A text counts for its first script. Latin is last, as placeholders and brands are Latin.
    uses = Counter[str]()
    for translation in islice(translations, _TEXTS_SAMPLED):
        in_text = [script for script in scripts if regex.search(_SCRIPTS[script], translation)]
        uses.update(in_text[:1])
    most_used = max(scripts, key=lambda script: uses[script])
    is_clear = uses[most_used] > 2 * uses[language.script]
    return language._replace(script=most_used).tag if is_clear else tag


def _groups_beside(source: Source, path: Path, language: str) -> set[str]:
    """The groups that the language's other files in this file's folder hold.

    Some applications merge such files: Android's `values-de/*.xml`, Rails' `*.de.yml`. A text that
    one holds must not be written to another: Android would refuse to build, and Rails might show
    the new text in place of a person's.
    """
    if not source.document.shares_keys:
        return set()
    is_tagged = re.compile(rf"(?:.*[._-])?{re.escape(language)}").fullmatch
    groups: set[str] = set()
    for other in path.parent.glob(f"*{path.suffix}"):
        # If the file's name has no tag, the whole folder is in its language.
        is_same_language = is_tagged(other.stem) or not is_tagged(path.stem)
        if is_same_language and other.name != path.name and other.is_file():
            groups |= _groups(source.format, other, read_bytes(other), language)
    return groups


def _all_messages(
    file_format: CatalogFormat, path: Path, data: bytes, language: str
) -> list[CatalogMessage]:
    """All of a file's texts, found by reading it as a source."""
    try:
        no_target = TargetFile(path, b"", language, language)
        return file_format.read(path, data).catalog(no_target).messages
    except Invalid:
        return []  # It is reported where it is a catalog itself.


@lru_cache(maxsize=64)
def _groups(file_format: CatalogFormat, path: Path, data: bytes, language: str) -> frozenset[str]:
    return frozenset(message.group for message in _all_messages(file_format, path, data, language))
