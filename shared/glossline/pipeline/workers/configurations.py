"""The `config` in a value's provenance: a digest of what shaped the value.

| Task | Its set-up | Its settings |
|---|---|---|
| translate | The model, the prompt and the `examples` | The tone, the field's options, its terms |
| extract | The models and the prompt | The `extract` section, and its sources' formats |

Memory keeps the set-up beside each answer, so an answer that is used again still names the set-up
that made it. The settings need no such note, because memory finds an answer only under today's.

The terms that a text uses have a digest of their own, after a hyphen: `3f2a9c1e-7b04`. So a new
term outdates only the texts that use it, and a report can still group values by the first part.
"""

from collections.abc import Collection
from functools import cache, cached_property
from typing import Any

from glossline.config.translation import TranslateConfig
from glossline.pipeline.services import Services
from glossline.pipeline.workers.memory import whole_unit
from glossline.records.cells import Cell, Slot
from glossline.records.leaves import configured_as
from glossline.records.planning import is_configured
from glossline.records.record import Record
from glossline.records.terms import with_own_terms
from glossline.records.view import iso_time
from glossline.text.languages import parse_language
from glossline.text.values import digest
from glossline.translation.terms import kept_terms, tone_for
from glossline.translation.units import Unit, glossary_of

# These settings decide whether a value is made, read again or stored, but not what it says.
# The models that `engine` and `model` choose are part of the set-up.
_NOT_SHAPING = {
    "engine",
    "model",
    "timeout",
    "on_doubt",
    "proofread",
    "prefilter",
    "max_characters",
}
_DIGEST_BYTES = 4


class Configuration:
    """Today's digests for one type's values."""

    def __init__(self, services: Services, type_name: str) -> None:
        self._services = services
        self._type_name = type_name
        self._type_config = services.config.type(type_name)
        self.translation_setup = cache(self._translation_setup)
        self._of_field = cache(self._of_field_and_language)

    def of_translation(self, setup: str, field: str, whole: Unit, terms: TranslateConfig) -> str:
        """A translation's `config` digest: its set-up, settings, and the terms its text uses.

        `terms` is the type's translation settings with the record's own terms added.
        """
        settings = self._of_field(setup, configured_as(field), whole.target_lang)
        glossary, kept = glossary_of(whole, terms), sorted(set(kept_terms(whole.text, terms)))
        if not (glossary or kept):
            return settings
        return f"{settings}-{digest([glossary, kept], size=2)}"

    def of_extraction(self, setup: str) -> str:
        return digest([setup, self._extraction_settings], size=_DIGEST_BYTES)

    @cached_property
    def extraction_setup(self) -> str:
        """A digest of today's extraction model and of the wording of its prompts."""
        # The prompts import the schema compiler, which is slow, and which most commands do without.
        from glossline.extraction.classifying import requests
        from glossline.extraction.prompts import WORDING

        extract = self._type_config.extract
        of_walk = [requests.WORDING] if extract and extract.classify else []
        return digest([self._model("extract"), WORDING, *of_walk], size=_DIGEST_BYTES)

    def is_outdated(self, record: Record, slot: Slot, cell: Cell) -> bool:
        """Whether readers see a machine's value that today's configuration did not make.

        An approved value is never outdated, because `reprocess` would not replace it.
        """
        if not (cell.machine and cell.shows_machine and cell.wanted) or cell.approved:
            return False
        return self.has_changed_since(record, slot)

    def has_changed_since(self, record: Record, slot: Slot) -> bool:
        """Whether another configuration made the cell's machine value, on show or not."""
        value = record.cells[slot].machine
        if not (value and is_configured(record, slot, self._type_config)):
            return False
        return value.notes.get("config") != self._of_cell(record, slot)

    def _of_cell(self, record: Record, slot: Slot) -> str:
        """The digest that a new value in this cell would have."""
        if not slot.language:
            return self.of_extraction(self.extraction_setup)
        whole = whole_unit(record, slot, self._type_config)
        terms = with_own_terms(self._type_config, record).translate
        assert terms
        setup = self.translation_setup(whole.source_lang, whole.target_lang)
        return self.of_translation(setup, slot.field, whole, terms)

    def _translation_setup(self, source_lang: str, target_lang: str) -> str:
        """A digest of today's model, its prompt, and the examples for this pair of languages."""
        from glossline.translation.prompts import WORDING

        assert self._type_config.translate
        source, target = parse_language(source_lang), parse_language(target_lang)
        examples = []
        for example in self._type_config.translate.examples:
            texts = {parse_language(tag): text for tag, text in example.items()}
            if source in texts and target in texts:
                examples.append([texts[source], texts[target]])
        return digest([self._model("translate"), WORDING, examples], size=_DIGEST_BYTES)

    def _of_field_and_language(self, setup: str, field: str, language: str) -> str:
        translate = self._type_config.translate
        assert translate
        options = translate.fields.get(field)
        settings = {
            "tone": tone_for(parse_language(language), translate),
            "context": options.context if options else None,
            "max_length": options.max_length if options else None,
        }
        return digest([setup, settings], size=_DIGEST_BYTES)

    @cached_property
    def _extraction_settings(self) -> str:
        extract = self._type_config.extract
        assert extract
        settings = extract.model_dump(mode="json", exclude=_NOT_SHAPING, exclude_defaults=True)
        formats = [self._type_config.formats.get(field, "text") for field in extract.sources]
        taxonomies = [each.contents_digest for each in extract.classify.values()]
        return digest([settings, formats, *taxonomies])

    def _model(self, purpose: str) -> str:
        return self._services.engine(self._type_name, purpose).model


def setup_of_whole(setups: Collection[str | None], today: str) -> str | None:
    """The set-up (a digest of model and prompt) to note for a value made of several answers.

    One old answer makes the whole value old, so the first set-up that is not `today` wins. That may
    be None: an earlier release stored no set-up with its answers.
    """
    return next((setup for setup in setups if setup != today), today)


def made_notes(at: float, config: str | None) -> dict[str, Any]:
    """The notes of a new value, from where `at` and `config` reach its provenance."""
    return {"at": iso_time(at), "config": config} if config else {"at": iso_time(at)}


def without_terms(config: str) -> str:
    """The part of a digest that a field's texts share, whichever terms they use."""
    return config.partition("-")[0]
