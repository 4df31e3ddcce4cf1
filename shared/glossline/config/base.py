"""What every section of the configuration shares."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from glossline.text.languages import AUTO, parse_language


class Section(BaseModel):
    # A misspelt key must fail the build. Validators are built on first use, for the cold start.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _known_or_auto(tag: str) -> str:
    parse_language(tag)
    return tag


def _known_language(tag: str) -> str:
    if tag == AUTO:
        raise ValueError("only a base language can be 'auto'")
    return _known_or_auto(tag)


LanguageTag = Annotated[str, AfterValidator(_known_language)]
BaseLanguage = Annotated[str, AfterValidator(_known_or_auto)]
FieldName = Annotated[str, Field(min_length=1, max_length=128)]
