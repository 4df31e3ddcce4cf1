"""What every section of the configuration shares."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from glossline.text.languages import parse_language


class Section(BaseModel):
    # A misspelt key must fail the build. Validators are built on first use, for the cold start.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


def _known_language(tag: str) -> str:
    parse_language(tag)
    return tag


LanguageTag = Annotated[str, AfterValidator(_known_language)]
FieldName = Annotated[str, Field(min_length=1, max_length=128)]
