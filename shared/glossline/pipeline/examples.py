"""Finding people's translations among a trusted type's records, to show to the model.

Memory serves as an index: an entry leads from a word, or from "has a form of address", to the last
record in which a person translated such a text. The stream writes the entries, so a save makes no
call for them. They hold no text: a worker reads the record itself, so a translation that has been
changed, released or deleted is never shown.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from glossline.config.root import TypeConfig
from glossline.errors import Unavailable
from glossline.pipeline.changes import readable_records
from glossline.pipeline.services import Services
from glossline.ports.storage import Remembered
from glossline.records.cells import Owner, Task
from glossline.records.record import Record
from glossline.text.languages import Language, parse_language
from glossline.text.values import digest
from glossline.translation.address import form_shown
from glossline.translation.examples import LONGEST_EXAMPLE, Example, Examples, configured, stems
from glossline.translation.units import Unit

_WORDS_INDEXED = 3
# One read of memory and one of the records table, whatever the size of the batch.
_KEYS_READ = 100
_RECORDS_READ = 12
_ADDRESS = ""


def index_examples(services: Services, changes: Iterable[tuple[Record, Record]]) -> None:
    """Note which of these changes gave a record a person's translation. Makes at most one write."""
    entries = {}
    for old, new in changes:
        type_config = services.config.types.get(new.key.type)
        if not (type_config and type_config.trusted and new.exists):
            continue
        examples = list(_written_by_people(new))
        known = set(_written_by_people(old)) if examples else set()
        for example in (example for example in examples if example not in known):
            words = sorted(stems(example.source), key=len, reverse=True)[:_WORDS_INDEXED]
            if form_shown(example.target_lang, example.source, example.text):
                words.append(_ADDRESS)
            for word in words:
                key = _key(new.key.type, example.source_lang, example.target_lang, word)
                entries[key] = Remembered("", None, new.updated_at, new.key)
    if entries:
        try:
            services.memory.remember(entries)
        except Unavailable:
            services.telemetry.count("MemoryWritesLost")


def find_examples(
    services: Services, type_config: TypeConfig, records: Sequence[Record], units: Collection[Unit]
) -> Examples:
    """The examples for `units`, which are open in `records`. Some may be missed in an outage."""
    assert type_config.translate
    found: list[Record] = []
    if type_config.trusted:
        found += records
        with suppress(Unavailable):
            found += _similar(services, records, units)
    source_langs = dict.fromkeys(parse_language(record.base_language) for record in records)
    in_config = configured(type_config.translate, source_langs)
    return Examples(chain(in_config, *map(_written_by_people, found)))


def _similar(
    services: Services, records: Sequence[Record], units: Collection[Unit]
) -> Iterator[Record]:
    tags = dict.fromkeys((unit.source_lang, unit.target_lang) for unit in units)
    pairs = [(parse_language(source), parse_language(target)) for source, target in tags]
    texts = dict.fromkeys(unit.text for unit in units)
    uses = Counter(stem for text in texts for stem in stems(text))
    words = [_ADDRESS, *sorted(uses, key=lambda stem: (-len(stem), -uses[stem]))]
    wanted = (_key(records[0].key.type, *pair, word) for word in words for pair in pairs)
    keys = list(dict.fromkeys(islice(wanted, _KEYS_READ)))
    entries = services.memory.recall(keys)
    in_hand = {record.key for record in records}
    origins = dict.fromkeys(entries[key].origin for key in keys if key in entries)
    if others := [origin for origin in origins if origin not in in_hand]:
        yield from readable_records(services, others[:_RECORDS_READ])


def _written_by_people(record: Record) -> Iterator[Example]:
    """The record's short translations that an editor or a caller wrote for the current source."""
    for slot, cell in record.cells.items():
        if not (cell.editor or cell.caller) or cell.task is not Task.TRANSLATE or not slot.language:
            continue
        value = cell.held
        if not value or value.owner not in (Owner.EDITOR, Owner.CALLER):
            continue
        source, text = record.source(slot.field), value.data
        is_current = not cell.stale and not cell.unanswered
        if is_current and _is_short(source) and _is_short(text, 3) and text != source:
            languages = parse_language(record.base_language), parse_language(slot.language)
            yield Example(languages[0], source, languages[1], text)


def _is_short(text: object, factor: int = 1) -> bool:
    return isinstance(text, str) and 0 < len(text) <= factor * LONGEST_EXAMPLE


def _key(type_name: str, source: Language, target: Language, word: str) -> str:
    return digest([type_name, "example", source.tag, target.tag, word], size=16)
