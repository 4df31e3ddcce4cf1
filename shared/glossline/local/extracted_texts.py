"""Refusing an entry of `translate.fields` that names an extracted value which is no text."""

from glossline.config.root import TypeConfig
from glossline.errors import BadConfig
from glossline.extraction.classifying.attributes import Attributes
from glossline.extraction.classifying.extractor import ClassifyingExtractor
from glossline.extraction.schema import RowSchema
from glossline.pipeline.workers.extract import extractor_for
from glossline.text.paths import matches, name_of


def check_extracted_texts(type_config: TypeConfig) -> None:
    """Raise `BadConfig` if a path under `translate` names no extracted text, or a category's id."""
    extract, extractor = type_config.extract, extractor_for(type_config)
    if extract and isinstance(extract.json_schema, dict):
        schema = RowSchema(extract.json_schema)
        for field in schema.fields:
            for pattern in type_config.patterns_in(field):
                _check_text(pattern, field, schema)
    if isinstance(extractor, ClassifyingExtractor):
        for field, (classifier, attributes) in extractor.classified.items():
            has_ids = any(category.id for category in classifier.taxonomy)
            for pattern in type_config.patterns_in(field):
                if has_ids or pattern != field:
                    raise _refusal(pattern, "is a category's id, which is no text")
            if attributes:
                for pattern in type_config.patterns_in(attributes.field):
                    _check_attribute(pattern, attributes)


def _refusal(pattern: str, cause: str) -> BadConfig:
    return BadConfig(f"translate.fields.{pattern}", cause)


def _check_text(pattern: str, field: str, schema: RowSchema) -> None:
    if not _may_reach_text(pattern, field, schema):
        texts = [name.replace("[0]", "[]") for name in _texts_in(field, schema)]
        choices = f"the texts in {field} are: {', '.join(texts) or 'none'}"
        raise _refusal(pattern, f"is not a text in the extraction schema ({choices})")


def _check_attribute(pattern: str, attributes: Attributes) -> None:
    """Refuse the pattern unless it may reach a text in the attributes of at least one category."""
    field = attributes.field
    last_name = pattern.replace("[]", "").rpartition(".")[2]
    schemas = (extractor.schema for extractor in attributes.extractors(last_name))
    if not any(_may_reach_text(pattern, field, schema) for schema in schemas):
        advice = f"name one such as {field}.material"
        raise _refusal(pattern, f"is not a text in the attributes of any category; {advice}")


def _may_reach_text(pattern: str, field: str, schema: RowSchema) -> bool:
    """Whether the pattern reaches a string in the schema. True also where that is unknown."""
    texts = _texts_in(field, schema)
    if pattern in texts or any(matches(pattern, name) for name in texts):
        return True
    # The keys of an open map, and the depths of a recursive schema, are not in `schema.places`.
    without_lists = pattern.replace("[]", "")
    listed = [name_of(place.path).replace("[0]", "") for place in schema.places(field)]
    is_listed = any(f"{name}.".startswith(f"{without_lists}.") for name in listed)
    return ".." in pattern or (not is_listed and schema.has_path(without_lists))


def _texts_in(field: str, schema: RowSchema) -> list[str]:
    """The name of each text that the field can hold, such as `seo.title` or `points[0]`."""
    places = schema.places(field)
    return [name_of(place.path) for place in places if place.schema.get("type") == "string"]
