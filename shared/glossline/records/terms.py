"""The glossary and do-not-translate terms that a save gives for one record."""

from collections.abc import Callable
from functools import cache

from glossline.config.root import TypeConfig
from glossline.records.cells import Slot
from glossline.records.record import Record
from glossline.text.languages import parse_language
from glossline.text.rich_text import as_text
from glossline.text.values import digest


def with_own_terms(type_config: TypeConfig, record: Record) -> TypeConfig:
    """The type's configuration with the record's terms added. In a clash, the record wins."""
    config = type_config.translate
    if config is None or not (record.glossary or record.do_not_translate):
        return type_config
    kept = {term.lower() for term in record.do_not_translate}
    own = {term.lower(): set(map(parse_language, by)) for term, by in record.glossary.items()}
    glossary = {
        term: {
            t: text for t, text in by.items() if parse_language(t) not in own.get(term.lower(), ())
        }
        for term, by in config.glossary.items()
        if term.lower() not in kept
    }
    for term, by in record.glossary.items():
        glossary[term] = {**glossary.get(term, {}), **by}
    inherited = (term for term in config.do_not_translate if term.lower() not in own)
    terms = {"glossary": glossary, "do_not_translate": (*inherited, *record.do_not_translate)}
    return type_config.model_copy(update={"translate": config.model_copy(update=terms)})


def hashing_terms(record: Record) -> Callable[[Slot, str], str]:
    """Adds to a cell's input hash the terms that bear on it, so no other cell is redone."""

    @cache
    def used_in(field: str) -> tuple[list[str], list[str]]:
        text = as_text(record.source(field))
        lowered = text.lower()
        kept = sorted({term for term in record.do_not_translate if term in text})
        return kept, [term for term in record.glossary if term.lower() in lowered]

    def add_terms(slot: Slot, input_hash: str) -> str:
        if not (slot.language and (record.glossary or record.do_not_translate)):
            return input_hash
        kept, used = used_in(slot.field)
        language = parse_language(slot.language)
        pairs = sorted(
            (term, text)
            for term in used
            for tag, text in record.glossary[term].items()
            if parse_language(tag) == language
        )
        return digest([input_hash, kept, pairs]) if kept or pairs else input_hash

    return add_terms
