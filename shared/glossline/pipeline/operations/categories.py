"""What a reviewer needs of a taxonomy: a search of it, a category's path, and its attributes."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from glossline import limits
from glossline.config.root import TypeConfig
from glossline.contracts.review_replies import CategoryList, CategoryView
from glossline.errors import NotFound, Park
from glossline.pipeline.services import Services
from glossline.records.cells import Slot
from glossline.records.record import Record

if TYPE_CHECKING:
    from glossline.extraction.classifying.extractor import Classified


def search(services: Services, type_name: str, field: str, query: str | None) -> CategoryList:
    """The categories whose path has every word of the query. With none, the top level.

    A caller who may not see the type's extracted fields finds nothing.
    """
    type_config = services.config.type(type_name)
    if not services.rights.allows_in_type(type_name, language=None):
        return CategoryList(categories=[], total=0)
    if not type_config.extract or field not in type_config.extract.classify:
        raise NotFound("not_found", f"{field!r} is not a field under `classify`")
    matching = _classified(type_config, field).classifier.taxonomy.matching(query)
    listed = matching[: limits.LISTED_CATEGORIES]
    views = [CategoryView(value=category.value, path=category.path) for category in listed]
    return CategoryList(categories=views, total=len(matching))


def cell_details(record: Record, slot: Slot, type_config: TypeConfig) -> dict[str, Any]:
    """For a `ReviewCell`: the `path` of a category, or the `outline` of a category's attributes."""
    extract = type_config.extract
    if not extract or slot.language:
        return {}
    category_field = extract.category_of.get(slot.field, slot.field)
    cell = record.cells.get(Slot(category_field))
    if category_field not in extract.classify or not cell or not cell.held:
        return {}
    classified = _classified(type_config, category_field)
    category = classified.classifier.taxonomy.find(cell.held.data)
    if category and slot.field == category_field:
        return {"path": category.path}
    with suppress(Park):  # The record's failure says what is wrong with the schema.
        if extractor := classified.attribute_extractor(category):
            return {"outline": extractor.summary()["outlines"][slot.field]}
    return {}


def as_stored(type_config: TypeConfig, field: str, value: Any) -> Any:
    """A category's id, for a path or a number that names it. Any other value stays as it is."""
    if not type_config.extract or field not in type_config.extract.classify:
        return value
    category = _classified(type_config, field).classifier.taxonomy.find(value)
    return category.value if category else value


def _classified(type_config: TypeConfig, field: str) -> "Classified":
    # These are slow to import, and only a type with `classify` comes this far.
    from glossline.extraction.classifying.extractor import ClassifyingExtractor
    from glossline.pipeline.workers.extract import extractor_for

    extractor = extractor_for(type_config)
    assert isinstance(extractor, ClassifyingExtractor)
    return extractor.classified[field]
