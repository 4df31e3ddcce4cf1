"""Finding people's translations among a trusted type's records, to show to the model.

Memory serves as an index: an entry leads from a word, or from "has a form of address", to the last
record in which a person translated such a text. The stream writes the entries, so a save makes no
call for them. They hold no text: a worker reads the record itself, so a translation that has been
changed, released or deleted is never shown.

A text that people translated into all the type's languages has one entry for each word. Any other
has one for each word and language. Markers say which words have those, and which types have any.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from glossline.config.root import TypeConfig
from glossline.errors import Unavailable
from glossline.pipeline.changes import readable_records
from glossline.pipeline.markers import marker_key, markers
from glossline.pipeline.services import Services
from glossline.ports.engine import MOCK_MODEL
from glossline.ports.storage import Memory, Remembered
from glossline.records.cells import Owner, Task
from glossline.records.record import Key, Record
from glossline.text.languages import Language, parse_language
from glossline.text.values import digest
from glossline.translation.address import form_shown
from glossline.translation.examples import LONGEST_EXAMPLE, Example, Examples, configured, stems
from glossline.translation.units import Unit

_WORDS_INDEXED = 3
# The most that one search reads, whatever the size of the batch.
_KEYS_READ = 100
_RECORDS_READ = 12
# In the index, this stands in a word's place for "has a form of address".
_ADDRESS = ""
_ALL_LANGUAGES = "*"


def index_examples(services: Services, changes: Iterable[tuple[Record, Record]]) -> None:
    """Index the translations that people added in these changes, to serve later as examples.

    It makes at most one write. A failed write is only counted.
    """
    entries: dict[str, Remembered] = {}
    for old, new in changes:
        type_config = services.config.types.get(new.key.type)
        if type_config and type_config.trusted and new.exists:
            entries |= _entries(type_config, old, new)
    if entries:
        try:
            services.memory.remember(entries)
        except Unavailable:
            services.telemetry.count("MemoryWritesLost")


def _entries(type_config: TypeConfig, old: Record, new: Record) -> dict[str, Remembered]:
    """Memory entries that lead from a source's longest words to `new`, for its new examples."""
    examples = list(_written_by_people(new))
    known = set(_written_by_people(old)) if examples else set()
    languages_by_source: dict[str, set[Language]] = defaultdict(set)
    for example in examples:
        languages_by_source[example.source].add(example.target_lang)
    scope = type_config.sharing_scope(new.key.type, new.service)
    keys, marker_keys = [], []
    new_examples = [example for example in examples if example not in known]
    for source_lang, source, target_lang, text in new_examples:
        words = sorted(stems(source), key=len, reverse=True)[:_WORDS_INDEXED]
        usual = _usual_languages(type_config, source_lang)
        is_in_all_languages = usual <= languages_by_source[source]
        if target_lang in usual and is_in_all_languages:
            keys += [_key(scope, source_lang, _ALL_LANGUAGES, word) for word in words]
            words = []  # They need no entry for this language alone.
        if form_shown(target_lang, source, text):
            words.append(_ADDRESS)
        keys += [_key(scope, source_lang, target_lang.tag, word) for word in words]
        marker_keys += [_marker(scope), *(_marker(scope, word) for word in words)]
    entry = Remembered(text="", model=None, at=new.updated_at, origin=new.key)
    return markers(marker_keys) | dict.fromkeys(keys, entry)


def find_examples(
    services: Services, type_config: TypeConfig, records: Sequence[Record], units: Collection[Unit]
) -> Examples:
    """The examples for `units`, which are open in `records`. Some may be missed in an outage."""
    assert type_config.translate
    found: list[Record] = []
    if type_config.trusted:
        found += records
        with suppress(Unavailable):
            found += _similar(services, type_config, records, units)
    source_langs = dict.fromkeys(parse_language(record.base_language) for record in records)
    in_config = configured(type_config.translate, source_langs)
    return Examples(chain(in_config, *map(_written_by_people, found)))


def _similar(
    services: Services, type_config: TypeConfig, records: Sequence[Record], units: Collection[Unit]
) -> Iterator[Record]:
    """Some other records, in which people translated texts that share words with the units."""
    in_hand = {record.key for record in records}
    scope = type_config.sharing_scope(records[0].key.type, records[0].service)
    origins = dict.fromkeys(_look_up(services.memory, scope, type_config, units))
    if others := [origin for origin in origins if origin not in in_hand]:
        for other in readable_records(services, others[:_RECORDS_READ]):
            # Its service may have moved to another sharing scope since it was indexed.
            if type_config.sharing_scope(other.key.type, other.service) == scope:
                yield other


def _look_up(
    memory: Memory, scope: str, type_config: TypeConfig, units: Collection[Unit]
) -> list[Key]:
    """The records that the index names for the units' words and languages, best first."""
    may_lack_markers = memory.predates_markers()
    if not (may_lack_markers or memory.glance([_marker(scope)])):
        return []
    searches = _searches(units)

    # First read each word's entry for all languages, and its marker: a flag which says that the
    # word also has entries for single languages.
    common_keys = {
        search: _key(scope, search.source, _ALL_LANGUAGES, search.word)
        for search in searches
        if search.word != _ADDRESS  # A form of address has entries only for single languages.
    }
    marker_keys = {search.word: _marker(scope, search.word) for search in searches}
    entries = memory.glance([*dict.fromkeys(common_keys.values()), *marker_keys.values()])

    # Then, where the entry for all languages does not serve, read the one for the target language.
    sources = {search.source for search in searches}
    usual = {source: _usual_languages(type_config, source) for source in sources}
    keys = []
    for search in searches:
        has_common_entry = common_keys.get(search) in entries
        if has_common_entry and search.target in usual[search.source]:
            keys.append(common_keys[search])
        elif may_lack_markers or marker_keys[search.word] in entries:
            keys.append(_key(scope, search.source, search.target.tag, search.word))
    entries |= memory.glance(sorted(set(keys) - entries.keys()))
    return [entries[key].origin for key in keys if key in entries]


class _Search(NamedTuple):
    word: str
    source: Language
    target: Language


def _searches(units: Collection[Unit]) -> list[_Search]:
    """What to look up: a form of address, then the longest words, in each pair of languages."""
    tags = dict.fromkeys((unit.source_lang, unit.target_lang) for unit in units)
    pairs = [(parse_language(source), parse_language(target)) for source, target in tags]
    texts = dict.fromkeys(unit.text for unit in units)
    uses = Counter(stem for text in texts for stem in stems(text))
    # Among words of one length, the most used comes first.
    words = [_ADDRESS, *sorted(uses, key=lambda stem: (-len(stem), -uses[stem]))]
    searches = (_Search(word, source, target) for word in words for source, target in pairs)
    return list(islice(searches, _KEYS_READ))


def _usual_languages(type_config: TypeConfig, source: Language) -> set[Language]:
    """The type's target languages, apart from `source`. This is what `_ALL_LANGUAGES` means."""
    return set(map(parse_language, type_config.target_languages)) - {source}


def _written_by_people(record: Record) -> Iterator[Example]:
    """The record's short translations that a person wrote or approved for the current source."""
    for slot, cell in record.cells.items():
        if not (slot.language and (cell.editor or cell.caller or cell.approval)):
            continue
        value = cell.held
        if not value or cell.task is not Task.TRANSLATE:
            continue
        is_approved = cell.approved and value.author != MOCK_MODEL
        is_by_person = value.owner in (Owner.EDITOR, Owner.CALLER)
        if not (is_approved or is_by_person):
            continue
        source, text = record.source(slot.field), value.data
        is_current = not cell.stale and not cell.unanswered
        if is_current and _is_short(source) and _is_short(text, factor=3) and text != source:
            source_lang = parse_language(record.base_language)
            yield Example(source_lang, source, parse_language(slot.language), text)


def _is_short(text: object, factor: int = 1) -> bool:
    return isinstance(text, str) and 0 < len(text) <= factor * LONGEST_EXAMPLE


def _key(scope: str, source: Language, target_tag: str, word: str) -> str:
    return digest([scope, "example", source.tag, target_tag, word], size=16)


def _marker(scope: str, *word: str) -> str:
    """With a word: it has entries for single languages. With none: the scope has some entry."""
    return marker_key(scope, "example", *word)
