"""The glossary and do-not-translate terms that a save gives for one record."""

from collections.abc import Callable
from functools import cache

from glossline.config.root import TypeConfig
from glossline.records.cells import Slot
from glossline.records.record import Record
from glossline.text.languages import AUTO, parse_language
from glossline.text.rich_text import as_text
from glossline.text.terms import Glossary, terms_used
from glossline.text.values import digest


def with_own_terms(type_config: TypeConfig, record: Record) -> TypeConfig:
    """The type's configuration with the record's terms added. In a clash, the record wins."""
    config = type_config.translate
    if config is None or not (record.glossary or record.do_not_translate):
        return type_config
    untranslated = {term.lower() for term in record.do_not_translate}
    own_languages = {
        term.lower(): set(map(parse_language, tags)) for term, tags in record.glossary.items()
    }
    glossary = {}
    for term, texts in config.glossary.items():
        if term.lower() not in untranslated:
            replaced = own_languages.get(term.lower(), ())
            glossary[term] = {
                tag: text for tag, text in texts.items() if parse_language(tag) not in replaced
            }
    for term, added in record.glossary.items():
        glossary[term] = {**glossary.get(term, {}), **added}
    inherited = (term for term in config.do_not_translate if term.lower() not in own_languages)
    terms = {"glossary": glossary, "do_not_translate": (*inherited, *record.do_not_translate)}
    return type_config.model_copy(update={"translate": config.model_copy(update=terms)})


def hashing_terms(record: Record) -> Callable[[Slot, str], str]:
    """A function that mixes into a cell's input hash the record's terms that its text uses.

    So a changed term redoes only the cells that use it. A stored hash that leaves out inflected
    terms (`battery` in "batteries") is still accepted, until `with_changed_terms` clears it.
    """

    @cache
    def used_in(field: str) -> tuple[list[str], list[str]]:
        """The do-not-translate terms, and the glossary's terms, that a field's text spells out."""
        text = as_text(record.source(field))
        lowered = text.lower()
        kept = sorted({term for term in record.do_not_translate if term in text})
        return kept, [term for term in record.glossary if term.lower() in lowered]

    def add_terms(slot: Slot, input_hash: str) -> str:
        if not (slot.language and (record.glossary or record.do_not_translate)):
            return input_hash
        untranslated, glossary_terms = used_in(slot.field)
        language = parse_language(slot.language)
        pairs = sorted(
            (term, text)
            for term in glossary_terms
            for tag, text in record.glossary[term].items()
            if parse_language(tag) == language
        )
        if untranslated or pairs:
            input_hash = digest([input_hash, untranslated, pairs])
        if slot in record.cells and record.cells[slot].input == input_hash:
            return input_hash  # The stored hash is still good without the other forms.
        in_other_forms = _terms_in_other_forms(record, slot, record.glossary)
        return digest([input_hash, in_other_forms]) if in_other_forms else input_hash

    return add_terms


def with_changed_terms(record: Record, earlier_glossary: Glossary) -> Record:
    """Clear the input hash of each cell whose text has a changed term in an inflected form.

    `hashing_terms` may not notice that change by itself. A translated form counts too.
    """
    if record.glossary == earlier_glossary:
        return record
    cleared = {}
    for slot, cell in record.cells.items():
        if cell.task and slot.language:
            before = _terms_in_other_forms(record, slot, earlier_glossary)
            if before != _terms_in_other_forms(record, slot, record.glossary):
                cleared[slot] = cell._replace(input="")
    return record.with_cells(cleared)


def _terms_in_other_forms(record: Record, slot: Slot, glossary: Glossary) -> list[tuple[str, str]]:
    """Each (term, translation) that the source uses but not literally: `battery` in "batteries"."""
    text = as_text(record.source(slot.field))
    source = parse_language(record.last_language or AUTO)
    used = terms_used(text, source, parse_language(slot.language or ""), glossary, {})
    lowered = text.lower()
    return sorted(
        (term, translation)
        for term, translation in used.items()
        if term not in glossary or term.lower() not in lowered
    )
