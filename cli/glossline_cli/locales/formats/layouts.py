"""Where a project keeps each language's catalog, worked out from the path of one of them."""

import os
import re
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from babel.localedata import exists

from glossline.text.languages import Language, parse_language
from glossline.text.locales import ENGLISH
from glossline_cli.files.columns import usual_case

# `de`, `pt_BR`, `de-formal` or `sr@latin`. It is narrower than BCP 47, to leave ordinary names out.
TAG = re.compile(
    r"(?P<code>[a-z]{2,3})(?:[-_](?:[a-z]{4}|[a-z]{2}|[0-9]{3})){0,2}"
    r"(?:[-_](?:formal|informal|valencia))?(?:@[a-z]+)?",
    re.IGNORECASE,
)
MAX_FOLDERS = 4  # how far above a file its language's folder may be
# A folder that changed this recently could change again and keep its time of change.
_SETTLED_NS = 2 * 10**9
_OTHER_SUFFIX = {".xlf": ".xliff", ".xliff": ".xlf", ".yml": ".yaml", ".yaml": ".yml"}


@lru_cache(maxsize=4096)
def tag_of(name: str) -> str | None:
    """The file or folder name if it is a language tag, or else None."""
    match = TAG.fullmatch(name)
    # Most three-letter words are some language's code (app, lib, nav); few are in CLDR's list.
    if not match or (len(match["code"]) == 3 and match["code"].lower() not in ENGLISH.languages):
        return None
    return name if _language(name) else None


def is_language(name: str | None, language: str) -> bool:
    """Whether the name is a tag of this language, in any region or script."""
    named = _language(name) if name else None
    return named is not None and named.code == parse_language(language).code


def above(path: Path, levels: int = 1) -> Path:
    """Like `parents`, but it also goes above a relative path's start."""
    return Path(os.path.normpath(path / ("../" * levels)))


def folders_above(path: Path, most: int) -> Iterator[tuple[Path, str, str]]:
    """The nearest folders above a file, each with its name and the file's path inside it."""
    whole = Path(os.path.normpath(path.absolute()))
    for levels, folder in enumerate(whole.parents[:most], 1):
        yield above(path, levels), folder.name, whole.relative_to(folder).as_posix()


def _language(name: str) -> Language | None:
    try:
        return parse_language(name)
    except ValueError:
        return None


def listing(folder: Path) -> tuple[str, ...]:
    """The folder's names, cached until it changes, since each page asks about its neighbours."""
    changed = folder.stat().st_ctime_ns if folder.is_dir() else time.time_ns()
    is_settled = time.time_ns() - changed > _SETTLED_NS
    return _names_at(folder.absolute(), changed if is_settled else time.time_ns())


@lru_cache(maxsize=64)
def _names_at(folder: Path, time_ns: int) -> tuple[str, ...]:
    return tuple(sorted(path.name for path in folder.glob("*")))


@dataclass(frozen=True, slots=True)
class Spelling:
    """How an ecosystem writes a language in a path, such as Android's `pt-rBR`."""

    write: Callable[[str], str] = usual_case
    read: Callable[[str], str | None] = tag_of  # None for a name that is no language
    is_free: bool = False  # projects spell as they like, so `write` yields to their other files


PLAIN = Spelling(is_free=True)
POSIX = Spelling(lambda tag: usual_case(tag.replace("-", "_")))
GETTEXT = replace(POSIX, is_free=True)  # Lingui and others read pt-BR.po.


@dataclass(frozen=True, slots=True)
class Layout:
    """The paths `folder/{prefix}NAME{rest}`, where NAME spells a language."""

    folder: Path
    prefix: str
    rest: str
    spelling: Spelling = PLAIN
    untagged: Path | None = None  # where a source that names no language is: values/strings.xml

    @classmethod
    def of_pattern(cls, pattern: str, spelling: Spelling = PLAIN) -> "Layout":
        """The layout of a pattern such as `locales/{lang}/app.json`."""
        before, _, rest = pattern.partition("{lang}")
        folder, prefix = os.path.split(before)
        return cls(Path(folder), prefix, rest, spelling)

    def named(self, names: Mapping[str, str]) -> "Layout":
        """The same layout, in which these languages have names of their own: `zh-Hans` as `cn`."""
        if not names:
            return self
        tags = {name: tag for tag, name in names.items()}
        by_language = {parse_language(tag): name for tag, name in names.items()}
        spelling = Spelling(
            lambda tag: by_language.get(parse_language(tag)) or self.spell(tag),
            lambda name: tags.get(name) or self.tag(name),
        )
        return replace(self, spelling=spelling)

    def path(self, name: str) -> Path:
        """The file for a name. One that exists keeps its own suffix: fr.xliff beside en.xlf."""
        path = self.folder / f"{self.prefix}{name}{self.rest.replace('{lang}', name)}"
        other = path.with_suffix(_OTHER_SUFFIX.get(path.suffix, path.suffix))
        only_other_exists = other != path and other.exists() and not path.exists()
        return other if only_other_exists else path

    def tag(self, name: str) -> str | None:
        """The language that a name spells, if any."""
        return self.spelling.read(name)

    @property
    def has_language_folders(self) -> bool:
        """True for `de/app.json`, and false for `app.de.json`."""
        return "/" in self.rest

    def names(self) -> list[str]:
        """The file or folder names that stand where this layout has the language tag."""
        ending = re.split(r"[/\\]", self.rest)[0]  # `.yml`, or nothing for `/app.yml`
        stem, dot, extension = ending.rpartition(".")
        suffix = dot + extension
        endings = {ending, stem + _OTHER_SUFFIX.get(suffix, suffix)}
        names: set[str] = set()
        files = listing(self.folder)
        for file_name in files[bisect_left(files, self.prefix) :]:
            if not file_name.startswith(self.prefix):
                break
            rest = file_name.removeprefix(self.prefix)
            names.update(rest.removesuffix(end) for end in endings if rest.endswith(end))
        return sorted(names)

    def existing(self) -> list[str]:
        """The names that spell a language and have a file."""
        return [name for name in self.names() if self.tag(name) and self.path(name).is_file()]

    def tags(self, *, but: Path | None = None) -> list[str]:
        """The languages that have a file."""
        return [self.tag(name) or name for name in self.existing() if self.path(name) != but]

    def names_nearby(self) -> list[str]:
        """Language codes in this folder's file or folder names, such as `de` in devise.de.yml."""
        if self.has_language_folders:
            names = self.names()
        else:
            suffix = self.path("en").suffix
            names = _tags_of_files(listing(self.folder), suffix, _OTHER_SUFFIX.get(suffix, suffix))
        return [name for name in names if self.tag(name)]

    def find(self, tag: str, among: list[str] | None = None) -> str | None:
        """How the project spells this language, if it has it. A name with a file is preferred."""
        wanted = parse_language(tag)
        names = (name for name in (self.names() if among is None else among) if "." not in name)
        same = [name for name in names if _language(self.tag(name) or name) == wanted]
        return max(same, key=lambda name: (self.path(name).is_file(), name == tag), default=None)

    def spell(self, tag: str) -> str:
        """The name for a language in paths. A new one copies the style: `pt_br` beside `zh_cn`."""
        if name := self.find(tag):
            return name
        others = [name for name in self.names_nearby() if re.search("[-_]", name)]
        others = [name for name in others if _is_locale(name)]
        if not others or not self.spelling.is_free:
            return self.spelling.write(tag)
        separator = max("_-", key="".join(others).count)  # the one that the others use most
        name = re.sub("[-_]", separator, tag)
        in_lower_case = sum(other == other.lower() for other in others)
        in_usual_case = sum(other == usual_case(other) for other in others)
        return name.lower() if in_lower_case > in_usual_case else usual_case(name)


@lru_cache(maxsize=8)
def _tags_of_files(files: tuple[str, ...], *suffixes: str) -> list[str]:
    """The tags that end these files' names, each once. `to-do` only looks like a tag."""
    stems = (name.rpartition(".")[0] for name in files if name.endswith(suffixes))
    tags = {tag for _, tag in map(split_tag, stems) if tag}
    return sorted(filter(_is_locale, tags))


def _is_locale(name: str) -> bool:
    """Whether CLDR knows the language in this region, if it has one: pt-BR, but not to-DO."""
    if not (language := _language(name)):
        return False
    code, script, region, _ = language
    return not region or exists(f"{code}_{region}") or exists(f"{code}_{script}_{region}")


class Located(NamedTuple):
    """Where a file is among its languages' files."""

    layout: Layout
    name: str  # of the file's own language; empty for the untagged source


class Naming(NamedTuple):
    """Files that have their language in their name, or in a folder's."""

    spelling: Spelling = PLAIN
    separator: str | None = None
    """Set where a source may name no language: with `_`, app.arb has app_de.arb beside it."""

    def locate(self, path: Path, likely: str) -> Located | None:
        """Find which part of the path names the language. With none, it may be an untagged source.

        Short words look like tags: `how_to.json`, `en/it.json`, `/home/li/`. So the part with
        the most files in other languages wins. In a tie, the `likely` language wins.
        """
        best = None
        if self.separator:  # The file may be the untagged source, unless a tagged layout fits.
            prefix = path.stem + self.separator
            as_source = Layout(path.parent, prefix, path.suffix, self.spelling, untagged=path)
            best = Located(as_source, name="")
            _, own_tag = split_tag(path.stem)
            if not own_tag and best.layout.existing():
                return best  # Beside be/messages.de.xlf, the folder `be` is not a language.
        best_rank = None
        for layout, name, is_usual_place in _candidates(path):
            layout = replace(layout, spelling=self.spelling)
            if self.separator and layout.prefix.endswith(self.separator):
                untagged = layout.folder / f"{layout.prefix[:-1]}{layout.rest}"
                layout = replace(layout, untagged=untagged)
                is_usual_place = path.suffix.lower() == ".arb" or untagged.is_file()
            if tag := layout.tag(name):
                neighbours = len(layout.existing()) - 1  # all but the file itself
                is_likely = is_language(tag, likely)
                is_plausible = neighbours > 0 or is_likely or is_usual_place
                rank = (neighbours, is_likely)
                if is_plausible and (best_rank is None or rank > best_rank):
                    best, best_rank = Located(layout, name), rank
        return best


def split_tag(stem: str) -> tuple[str, str]:
    """`app_pt_BR` as `("app_", "pt_BR")`. The longest tag wins, as `BR` alone would be Breton."""
    starts = [0, *(separator.end() for separator in re.finditer("[-_.]", stem))]
    start = next((at for at in starts if tag_of(stem[at:])), len(stem))
    return stem[:start], stem[start:]


def _candidates(path: Path) -> Iterator[tuple[Layout, str, bool]]:
    """(layout, name, whether tags usually stand there) for each path part that may be a tag."""
    prefix, name = split_tag(path.stem)
    if name:
        # WordPress's `shop-de_DE.po` is clear even with no neighbour.
        has_region = path.suffix.lower() == ".po" and "_" in name
        is_usual_place = not prefix or has_region
        yield Layout(path.parent, prefix, path.suffix), name, is_usual_place
    for depth, (folder, name, inside) in enumerate(folders_above(path, MAX_FOLDERS)):
        is_usual_place = depth == 0 or inside == f"LC_MESSAGES/{path.name}"
        yield Layout(above(folder), "", f"/{inside}"), name, is_usual_place


def locate_gettext(path: Path, likely: str) -> Located | None:
    if path.suffix.lower() == ".pot":
        return Located(replace(_template_layout(path), untagged=path), "")
    return Naming(GETTEXT).locate(path, likely)


def _template_layout(template: Path) -> Layout:
    """Where the translations of a POT file are: `de.po` beside it, unless others are elsewhere."""
    folder, domain = template.parent, template.stem
    usual = f"/LC_MESSAGES/{domain}.po"
    below = sorted(path.parents[2] for path in folder.glob(f"*/*{usual}"))  # as translations/ is
    layouts = [Layout(folder, "", rest, GETTEXT) for rest in (usual, f"/{domain}.po")]
    layouts += [Layout(folder, domain + separator, ".po", GETTEXT) for separator in "-_."]
    elsewhere = (*below, folder / "..", folder / "../..")
    layouts += [Layout(other, "", usual, GETTEXT) for other in elsewhere]
    beside = Layout(folder, "", ".po", GETTEXT)
    deeper = sorted(path.parents[2] for path in folder.glob(f"*/*/*{usual}"))  # app/translations/
    for layout in [*layouts, beside, *(Layout(other, "", usual, GETTEXT) for other in deeper)]:
        if layout.existing():
            return layout
    return layouts[0] if any(folder.glob("*/LC_MESSAGES")) else beside
