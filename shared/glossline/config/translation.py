"""The `translate` section of a type."""

from typing import Annotated, Any

from pydantic import Field, PrivateAttr, field_validator

from glossline.config.base import FieldName, LanguageTag, Section
from glossline.config.tasks import TaskConfig
from glossline.text.languages import AUTO, parse_language

DEFAULT_TONE = "default"

Term = Annotated[str, Field(pattern=r"\S")]


class TranslatedField(Section):
    context: str | None = None
    """Where the text appears, for the translator: "button", "page title"."""
    max_length: int | None = Field(default=None, gt=0)
    """The most characters that a translation may have."""
    key: FieldName | None = None
    """For a path through a list: the member, such as `sku`, that says which item is which."""


class TranslateConfig(TaskConfig):
    fields: dict[FieldName, TranslatedField] = Field(min_length=1)
    """Names or paths, such as `sizes[].label`: a list, or a map from each to its options."""
    languages: tuple[LanguageTag, ...] = ()
    """Target languages, unless a save names its own."""
    tone: str | dict[str, str] | None = None
    """One instruction, or a map from language (or `default`) to an instruction."""
    glossary: dict[Term, dict[LanguageTag, Term]] = Field(default_factory=dict)
    """For each term, written in `default_language`, its translation in each language."""
    do_not_translate: tuple[Term, ...] = ()
    """Terms that must appear unchanged in every translation."""
    examples: tuple[dict[LanguageTag, Term], ...] = ()
    """People's translations, each a map from language to text. Calls show the most similar."""
    languages_per_call: int = Field(default=8, ge=1, le=50)
    """How many languages one call may ask for."""

    _term_languages: dict[str, str] = PrivateAttr(default_factory=dict)

    @property
    def term_languages(self) -> dict[str, str]:
        """The language that each term of the glossary is written in, where that is known."""
        return self._term_languages

    def take_terms_to_be_in(self, tag: str) -> None:
        """Record `tag` as each glossary term's language, unless it has a translation into `tag`."""
        if tag == AUTO:
            return
        self._term_languages = {
            term: tag
            for term, translations in self.glossary.items()
            if parse_language(tag) not in map(parse_language, translations)
        }

    @field_validator(
        "fields",
        mode="before",
        json_schema_input_type=list[str] | dict[str, TranslatedField | None],
    )
    @classmethod
    def _names_alone(cls, fields: Any) -> Any:
        """Read `[title]` and `{title: null}` as `{title: {}}`."""
        if isinstance(fields, list) and all(isinstance(name, str) for name in fields):
            return {name: {} for name in fields}
        if isinstance(fields, dict):
            return {name: options or {} for name, options in fields.items()}
        raise ValueError("expected a list of field names, or a map from each name to its options")

    @field_validator("tone")
    @classmethod
    def _tone_names_languages(cls, tone: str | dict[str, str] | None) -> Any:
        if isinstance(tone, dict):
            for tag in tone:
                if tag != DEFAULT_TONE:
                    parse_language(tag)
        return tone
