"""Whose translations may be reused for whom.

One record's text could steer or leak into another's result, so only a trusted type shares calls
and memory among its records. Elsewhere an answer is reused for an identical whole input, and a
record reuses its own answers.
"""

from typing import Literal

from glossline.config.root import TypeConfig
from glossline.records.cells import Slot
from glossline.records.leaves import configured_as
from glossline.records.planning import note_for
from glossline.records.record import Record
from glossline.records.terms import with_own_terms
from glossline.text.rich_text import as_text
from glossline.text.values import digest
from glossline.translation.units import Unit, fingerprint

Author = Literal["editor", "model", "mock"]


def whole_unit(record: Record, slot: Slot, type_config: TypeConfig) -> Unit:
    """The cell's whole source text, with its languages and options."""
    name = configured_as(slot.field)
    options = type_config.translate.fields.get(name) if type_config.translate else None
    return Unit(
        text=as_text(record.source(slot.field)),
        source_lang=record.base_language,
        target_lang=slot.language or "",
        context=note_for(record, slot.field) or (options.context if options else None),
        max_length=options.max_length if options else None,
    )


def sharing_group(record: Record, type_config: TypeConfig) -> str:
    """Equal for the records that may share calls and answers."""
    if type_config.trusted:
        return record.key.type
    texts = {
        field: record.source(field) for field in (*type_config.translated, *record.live_leaves())
    }
    return digest([record.key.type, texts, dict(record.context)], size=16)


def scopes(record: Record, type_config: TypeConfig, *, is_long: bool) -> list[str]:
    """Who may reuse the answers for one of the record's texts, which may be in several segments."""
    if type_config.trusted:
        return [record.key.type]
    if is_long:
        return [str(record.key)]
    # The group changes with any translated field, but the record may always reuse its own answer.
    own = [str(record.key)] if len(type_config.translated) > 1 or record.leaves else []
    return [sharing_group(record, type_config), *own]


def entry_key(scope: str, author: Author, unit_fingerprint: str) -> str:
    """Each kind of author has keys of its own, so no model's entry can overwrite an editor's."""
    return digest([scope, author, unit_fingerprint], size=16)


def editor_key(record: Record, unit: Unit, type_config: TypeConfig) -> str | None:
    """Where an editor's translation of the unit is shared. Only a trusted type shares them."""
    config = with_own_terms(type_config, record).translate
    if not type_config.trusted or not config:
        return None
    return entry_key(record.key.type, "editor", fingerprint(unit, config))
