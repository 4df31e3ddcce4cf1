"""Whose translations may be reused for whom.

One record's text could steer or leak into another's result, so only a trusted type shares calls
and memory among its records. Elsewhere an answer is reused for an identical whole input, and a
record reuses its own answers. A service that is bound shares nothing with any other.
"""

from functools import cache, partial

from glossline.config.root import TypeConfig
from glossline.pipeline.markers import marker_key
from glossline.pipeline.workers import bundles
from glossline.pipeline.workers.recollection import MemoryPlace
from glossline.ports.engine import MOCK_MODEL
from glossline.records.cells import Slot
from glossline.records.leaves import configured_as
from glossline.records.planning import note_for
from glossline.records.record import Record
from glossline.records.terms import with_own_terms
from glossline.text.languages import parse_language
from glossline.text.rich_text import as_text
from glossline.text.values import digest
from glossline.translation.units import Unit, editors_fingerprint, fingerprint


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
    """A name that is equal for the records that may share model calls and answers.

    In an untrusted type, one text could steer another's answer, so all texts must be identical.
    """
    scope = type_config.sharing_scope(record.key.type, record.service)
    if type_config.trusted:
        return scope
    texts = {field: record.source(field) for field in (*type_config.translated, *record.leaves)}
    return digest([scope, texts, dict(record.context)], size=16)


def _scopes(record: Record, type_config: TypeConfig, *, is_long: bool) -> list[str]:
    """The scopes in which a text's answers are stored and reused. `is_long`: it is in segments.

    A trusted type has one shared scope. Otherwise a long text's answers are for its record alone.
    """
    if type_config.trusted:
        return [sharing_group(record, type_config)]
    if is_long:
        return [str(record.key)]
    # The group changes with any translated field, but the record may always reuse its own answer.
    own_scope = [str(record.key)] if len(type_config.translated) > 1 or record.leaves else []
    return [sharing_group(record, type_config), *own_scope]


class MemoryPlaces:
    """Where memory holds the translations that one record may use."""

    def __init__(self, record: Record, type_config: TypeConfig, model: str) -> None:
        config = with_own_terms(type_config, record).translate
        assert config
        assert type_config.translate
        self.config = config
        self._usual = type_config.translate
        self._trusted = type_config.trusted
        self._shared_scope = type_config.sharing_scope(record.key.type, record.service)
        self._author = "mock" if model == MOCK_MODEL else "model"
        self._scopes = {long: _scopes(record, type_config, is_long=long) for long in (False, True)}
        self._source = parse_language(record.base_language)
        self._languages = set(map(parse_language, config.languages)) - {self._source}
        self._fingerprint = cache(lambda unit: fingerprint(unit, config))
        self._marker = cache(partial(text_marker, record))
        self._bundle = cache(lambda *parts: bundles.KEY_PREFIX + digest(parts, size=16))

    def of_editor(self, unit: Unit) -> MemoryPlace | None:
        """Where memory holds an editor's translation of the unit. None in an untrusted type."""
        if not self._trusted:
            return None
        if self.config.glossary:
            its_fingerprint = editors_fingerprint(unit, self.config)
        else:  # The two fingerprints differ only in how they match terms.
            its_fingerprint = self._fingerprint(unit)
        key = _key(self._shared_scope, "editor", its_fingerprint)
        return MemoryPlace(key, self._marker(unit.text))

    def of_model(self, unit: Unit, *, is_long: bool) -> list[MemoryPlace]:
        """Where a model's translation of the unit may be: one place for each scope of reuse."""
        question = self._author, unit.text, self._source.tag, unit.context or None, unit.max_length
        # A bundle holds the text in the type's languages. Unusual answers are stored singly.
        joins_bundle = not self._languages or self._is_usual(unit)
        return [
            MemoryPlace(
                key=_key(scope, self._author, self._fingerprint(unit)),
                marker=self._marker(unit.text),
                bundle=self._bundle(scope, *question),
                full_at=len(self._languages),
                joins=joins_bundle,
            )
            for scope in self._scopes[is_long]
        ]

    def _is_usual(self, unit: Unit) -> bool:
        """Whether the type has the unit's language, and the save's own terms do not affect it."""
        if parse_language(unit.target_lang) not in self._languages:
            return False
        if self.config is self._usual:  # The save has no terms of its own.
            return True
        return self._fingerprint(unit) == fingerprint(unit, self._usual)


def editor_key(record: Record, unit: Unit, type_config: TypeConfig) -> str | None:
    """Where an editor's translation of the unit is shared. Only a trusted type shares them."""
    config = with_own_terms(type_config, record).translate
    if not type_config.trusted or not config:
        return None
    return _key(sharing_group(record, type_config), "editor", editors_fingerprint(unit, config))


def text_marker(record: Record, text: str) -> str:
    """The key of a memory entry that says: this text has translations outside its bundle.

    Such translations, an editor's for example, are looked for only if that entry exists.
    """
    return marker_key(record.key.type, text)


def _key(scope: str, author: str, unit_fingerprint: str) -> str:
    """Each kind of author has keys of its own, so no model's entry can overwrite an editor's."""
    return digest([scope, author, unit_fingerprint], size=16)
