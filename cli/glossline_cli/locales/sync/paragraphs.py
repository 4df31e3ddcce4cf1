"""Pairing a page's paragraphs with its source's, so that each has an owner as a key does.

The lock file has a stamp for each paragraph, in the page's order. Comparing the stamps with the
page shows what people have changed. Comparing them with the source shows what is to be filled.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from glossline_cli.locales.formats.catalog import digest
from glossline_cli.locales.formats.file_text import EMPTY
from glossline_cli.locales.formats.pages.catalog import KEY, PageCatalog, ParagraphPair
from glossline_cli.locales.formats.pages.text import Paragraph, paragraphs
from glossline_cli.locales.sync.lists import list_of
from glossline_cli.locales.sync.lock import NO_SOURCE, REMOVED, Stamp, Stamps, text_digest
from glossline_cli.locales.sync.targets import OpenTarget

# How a paragraph that is no prose begins: a heading, a fence, a table, a quotation, a note, a tag.
_KIND = re.compile(r"#+ |```|---|\||>|:::|!!!|<\w+")
_LEFT_OUT = text_digest(EMPTY)


class _Stamped(NamedTuple):
    paragraph: Paragraph | None  # None where a person has left it out
    stamp: Stamp

    @property
    def is_generated(self) -> bool:
        return self.paragraph is not None and self.stamp.is_generated_as(self.paragraph.text)


def align_paragraphs(target: OpenTarget) -> OpenTarget:
    """The target with a message per paragraph, or unchanged if they cannot be paired to sources."""
    page = target.catalog
    assert isinstance(page, PageCatalog)
    existing = _stamped(target, page) if page.messages else None
    if existing is None:
        return target
    sources = paragraphs(page.source)
    places = _places(existing, [digest(source.text) for source in sources])
    # Each entry sorts by its source's place. A paragraph with no source follows its predecessor.
    entries: dict[tuple[int, int], tuple[ParagraphPair, Stamp | None]] = {
        (place, 0): (ParagraphPair(source, None), None) for place, source in enumerate(sources)
    }
    place = -1
    for index, old in enumerate(existing):
        place = places.get(index, place)
        if index in places:
            pair = ParagraphPair(sources[place], old.paragraph, old.paragraph is None)
            if old.stamp.source == digest(sources[place].text):
                entries[place, 0] = pair, old.stamp.in_use()
            elif not old.is_generated:
                # Only its position pairs it with the new source, so it is stale even if edited.
                value = text_digest(old.paragraph.text) if old.paragraph else _LEFT_OUT
                entries[place, 0] = pair, Stamp("person", old.stamp.source, value)
        elif old.paragraph and not old.is_generated:
            owner = "person" if old.stamp.source == NO_SOURCE else REMOVED
            stamp = Stamp(owner, old.stamp.source, text_digest(old.paragraph.text))
            entries[place, index + 1] = ParagraphPair(None, old.paragraph), stamp
    pairs = []
    stamps = {key: old for key, old in target.stamps.confirmed.items() if not list_of(key, [KEY])}
    for number, position in enumerate(sorted(entries), 1):
        pair, its_stamp = entries[position]
        pairs.append(pair)
        if its_stamp:
            stamps[f"{KEY}/{number}"] = its_stamp
    is_same = [pair.target for pair in pairs if not pair.is_left_out] == paragraphs(page.text)
    aligned = replace(target, catalog=page.paired(pairs), stamps=Stamps(stamps))
    return aligned if is_same else replace(aligned, reordered=frozenset([KEY]))


def _stamped(target: OpenTarget, page: PageCatalog) -> list[_Stamped] | None:
    """The target's paragraphs with their stamps. `[]`: write the page anew. None: keep it whole."""
    sources, existing = paragraphs(page.source), paragraphs(page.text)
    whole = target.stamps.current(page.messages[0])
    if whole is None:
        return []
    unconfirmed = _in_order(target.stamps.unconfirmed)
    if stamps := _in_order(target.stamps.confirmed):
        return list(_with_stamps(stamps, unconfirmed, existing))
    if unconfirmed and KEY not in target.stamps.confirmed:
        return list(_with_stamps(unconfirmed, [], existing))
    # The page has one owner. If it is current and has the source's outline, position pairs them.
    is_current = whole.source == digest(page.messages[0].source) and whole.owner != "stale"
    if not is_current or list(map(_kind, sources)) != list(map(_kind, existing)):
        return [] if whole.is_generated else None
    return [
        _Stamped(paragraph, Stamp.of(whole.owner, source.text, paragraph.text))
        for source, paragraph in zip(sources, existing, strict=True)
    ]


def _in_order(stamps: Mapping[str, Stamp]) -> list[Stamp]:
    keys = [key for key in stamps if key.startswith(f"{KEY}/")]
    return [stamps[key] for key in sorted(keys, key=lambda key: (len(key), key))]


def _kind(paragraph: Paragraph) -> str | None:
    match = _KIND.match(paragraph.text)
    return match[0] if match else None


def _with_stamps(
    stamps: list[Stamp], unconfirmed: list[Stamp], existing: Sequence[Paragraph]
) -> Iterator[_Stamped]:
    """The paragraphs with their stamps, given what people have changed since the stamps were made.

    Where as many paragraphs were added as removed, each is an edit. Otherwise the removed ones
    count as left out on purpose, and the added ones as a person's own, with no source.
    """
    values = [text_digest(paragraph.text) for paragraph in existing]
    by_value, present = {stamp.value: stamp for stamp in (*unconfirmed, *stamps)}, set(values)
    changes = SequenceMatcher(None, [stamp.value for stamp in stamps], values, autojunk=False)
    for kind, old_start, old_end, start, end in changes.get_opcodes():
        if kind == "equal":
            yield from map(_Stamped, existing[start:end], stamps[old_start:old_end])
            continue
        came = [index for index in range(start, end) if values[index] not in by_value]
        went = [stamp for stamp in stamps[old_start:old_end] if stamp.value not in present]
        edited = went if len(went) == len(came) else [s for s in went if s.value != _LEFT_OUT]
        replaced = dict(zip(came, edited, strict=True)) if len(came) == len(edited) else {}
        for index in range(start, end):
            own = Stamp("person", NO_SOURCE, values[index])
            yield _Stamped(existing[index], replaced.get(index) or by_value.get(values[index], own))
        for stamp in went:
            if stamp not in replaced.values():
                owner = "stale" if stamp.owner == "stale" else "person"
                yield _Stamped(None, Stamp(owner, stamp.source, _LEFT_OUT))


def _places(existing: Sequence[_Stamped], sources: list[str]) -> dict[int, int]:
    """Map each paragraph's index to its source's, if that is unchanged, moved or reworded.

    A source counts as reworded if as many were added as removed between the same neighbours.
    """
    indexes = [index for index, old in enumerate(existing) if old.stamp.source != NO_SOURCE]
    old_sources = [existing[index].stamp.source for index in indexes]
    places: dict[int, int] = {}
    changes = []
    matcher = SequenceMatcher(None, old_sources, sources, autojunk=False)
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        if kind == "equal":
            places.update(zip(indexes[old_start:old_end], range(start, end), strict=True))
        else:
            changes.append((indexes[old_start:old_end], range(start, end)))
    free = [place for _, came in changes for place in came]
    for index in sorted(set(indexes) - places.keys()):
        if same := [place for place in free if sources[place] == existing[index].stamp.source]:
            places[index] = same[0]
            free.remove(same[0])
    for old, new in changes:
        went = [i for i in old if i not in places and existing[i].stamp.owner != REMOVED]
        came = [place for place in new if place in free]
        if len(went) == len(came):
            places.update(zip(went, came, strict=True))
    return places
