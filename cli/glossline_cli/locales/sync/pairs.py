"""The translations that catalogs hold, each beside its source."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from glossline.text.values import storable
from glossline.translation import gate
from glossline.translation.examples import LONGEST_EXAMPLE
from glossline_cli.locales.formats.catalog import CatalogMessage
from glossline_cli.locales.sync.lock import Stamps
from glossline_cli.locales.sync.targets import OpenTarget

PairState = Literal["person", "model", "mock", "stale", "missing"]


class TranslationPair(NamedTuple):
    location: str
    source: str
    target: str
    source_lang: str
    target_lang: str
    state: PairState
    """Who wrote it for the current source, as the lock file says, or that nobody has."""
    message: CatalogMessage


def pairs_in(target: OpenTarget, *, with_gaps: bool = False) -> Iterator[TranslationPair]:
    """The translations that readers are shown. `with_gaps` adds the missing and fuzzy ones."""
    for message in target.messages():
        if message.is_verbatim or (message.value == message.source and target.is_copied(message)):
            continue
        is_shown = message.value and not message.fuzzy
        if is_shown or (with_gaps and not target.is_elsewhere(message)):
            text = message.value or ""
            source = message.plural.source_for(text) if message.plural else message.source
            location, state = message.location(target.path), _state(message, target.stamps)
            yield TranslationPair(
                location, source, text, target.source.language, target.language, state, message
            )


def peoples_translations(targets: Iterable[OpenTarget]) -> list[dict[str, str]]:
    """What people have translated in these catalogs, each text as a map from language to text."""
    texts: dict[tuple[str, str], dict[str, str]] = {}
    for target in targets:
        for pair in filter(_is_good_example, pairs_in(target)):
            key = pair.source_lang, pair.source
            by_language = texts.setdefault(key, {pair.source_lang: pair.source})
            by_language[pair.target_lang] = pair.target
    return list(texts.values())


def _is_good_example(pair: TranslationPair) -> bool:
    """Whether it is a person's, is short, passes the checks, and is not a copy of its source."""
    source, target = pair.source.strip(), pair.target.strip()
    if pair.state != "person" or not source or target in ("", source):
        return False
    if len(source) > LONGEST_EXAMPLE or storable(source) != source:
        return False
    findings = gate.check(source, target, pair.source_lang, pair.target_lang)
    return not findings


def _state(message: CatalogMessage, stamps: Stamps) -> PairState:
    stamp = stamps.current(message)
    if stamp is None:
        return "missing"
    if stamp.owner == "mock":
        return "mock"
    if message.fuzzy or stamp.owner == "stale" or stamp.is_outdated_for(message):
        return "stale"
    return "model" if stamp.owner == "model" else "person"
