"""What Glossline reads from environment variables. Each field is `GLOSSLINE_` and its name."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
)

from glossline.config.engines import EngineName
from glossline.errors import BadConfig

_PREFIX = "GLOSSLINE_"


class _Variables(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def read(cls, environ: Mapping[str, str]) -> Self:
        """A blank variable counts as unset. Raises BadConfig, which names the variable."""
        given = {
            name.removeprefix(_PREFIX).lower(): value.strip()
            for name, value in environ.items()
            if name.startswith(_PREFIX) and value.strip()
        }
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            name = _PREFIX + str(fault["loc"][0]).upper()
            if fault["type"] == "missing":
                raise BadConfig(name, "is not set") from None
            raise BadConfig(name, f"{fault['input']!r} is refused. {fault['msg']}") from None


class Overrides(_Variables):
    """These replace the engine and model of the configuration, for every type and task."""

    engine: Annotated[EngineName, BeforeValidator(str.lower)] | None = None
    model: str | None = None


class StackSettings(_Variables):
    """What `template.yaml` tells every function about the stack around it."""

    stack: str
    records_table: str
    failures_table: str
    memory_table: str
    usage_table: str
    values_bucket: str
    import_bucket: str
    bus: str
    queue_ingest: str
    queue_ingest_ungrouped: str
    queue_translate: str
    queue_translate_bulk: str
    queue_extract: str
    queue_extract_bulk: str
    queue_extract_files: str
    queue_import: str
    queue_ingest_dlq: str
    queue_translate_dlq: str
    queue_extract_dlq: str
    queue_import_dlq: str
    queue_announce_dlq: str
    sweep_target: PositiveInt
    time_scale: float = Field(default=1, gt=0, le=1)

    @property
    def queue_urls(self) -> dict[str, str]:
        """By the short names that the use cases know, such as `translate-bulk`."""
        return {
            name.removeprefix("queue_").replace("_", "-"): url
            for name, url in self
            if name.startswith("queue_")
        }


class PageSettings(_Variables):
    """What `template.yaml` tells the function that serves the review page."""

    stack: str
    page_url: str
    page_api_url: str
    cookie_secret: str
    """The id of the secret from which the keys of the page's cookies are made."""
    oidc_secret: str | None = None
    """The id of the secret that describes the team's own provider. With none, Cognito is used."""
    pool_url: str = ""
    pool_client: str = ""
