"""The top level of `glossline.yaml`, and how its settings are inherited."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, model_validator

from glossline.config.access import (
    DEFAULT_SERVICE,
    EditorGroup,
    GroupName,
    ServiceConfig,
    check_groups,
    check_services,
)
from glossline.config.base import BaseLanguage, FieldName
from glossline.config.catalogs import CatalogConfig
from glossline.config.engines import Budget, EngineChoice, EngineName, Price, Provider
from glossline.config.extraction import ExtractConfig
from glossline.config.translation import TranslateConfig
from glossline.errors import BadConfig, Invalid
from glossline.text.formats import Format
from glossline.text.paths import first_step, parse_pattern

TypeName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][\w.-]{0,63}$")]


class TypeConfig(EngineChoice):
    trusted: bool = False
    """First-party text: its records may share calls and remembered answers."""
    translate: TranslateConfig | None = None
    extract: ExtractConfig | None = None
    formats: dict[FieldName, Format] = Field(default_factory=dict)
    """Fields are plain text unless they are named here."""
    audit: float = Field(default=0, ge=0, le=1)
    """The share of new machine values that is drawn for an audit, such as 0.01."""
    budget: Budget | None = None

    # Finding these takes the schema compiler, which the save function does not load.
    _extracted: tuple[str, ...] = PrivateAttr(default=())
    _bound_services: frozenset[str] = PrivateAttr(default=frozenset())
    _depends_on: dict[str, tuple[str, ...]] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _learns_only_if_trusted(self) -> Self:
        if self.extract and self.extract.learn and not self.trusted:
            raise ValueError(
                "`extract.learn` puts one record's text into another's prompt, so it needs"
                " `trusted: true`"
            )
        return self

    @property
    def translated(self) -> tuple[str, ...]:
        return tuple(self.translate.fields) if self.translate else ()

    @property
    def extracted(self) -> tuple[str, ...]:
        """The top-level fields of the extraction schema."""
        return self._extracted

    @property
    def depends_on(self) -> Mapping[str, tuple[str, ...]]:
        """For each extracted field that needs others filled first, those others.

        For example, attributes build on their category: `{"specs": ("category",)}`.
        """
        return self._depends_on

    @property
    def extracted_from(self) -> tuple[str, ...]:
        """The fields whose text the model extracts from."""
        return self.extract.sources if self.extract else ()

    @property
    def file_fields(self) -> tuple[str, ...]:
        return tuple(field for field, format in self.formats.items() if format == "file")

    @property
    def target_languages(self) -> tuple[str, ...]:
        return self.translate.languages if self.translate else ()

    @property
    def calls(self) -> dict[str, tuple[EngineChoice, ...]]:
        """Each kind of call that the type makes, with the sections that may choose its model."""
        calls: dict[str, tuple[EngineChoice, ...]] = {}
        for name, task in (("translate", self.translate), ("extract", self.extract)):
            if task:
                calls[name] = (task,)
            if task and task.proofread:
                calls[f"{name}.proofread"] = (task, task.proofread)
        if self.extract and self.extract.prefilter:
            calls["prefilter"] = (self.extract, self.extract.prefilter)
        return calls

    def is_path_into(self, name: str, fields: Mapping[str, Any]) -> bool:
        """Whether a name such as `sizes[].label` is a path into one of these fields.

        It is not if a field has that very name, or if `sizes` is itself translated or extracted.
        """
        pattern = parse_pattern(name)
        if pattern is None or pattern.field not in fields or fields.get(name) is not None:
            return False
        return pattern.field not in (*self.translated, *self.extracted)

    def sharing_scope(self, type_name: str, service: str | None) -> str:
        """A name for the records that may share calls and remembered answers: "product shop".

        A service with `roles` or `sources` (a bound one) gets its own name. All others share the
        type's name.
        """
        service = service or DEFAULT_SERVICE
        return f"{type_name} {service}" if service in self._bound_services else type_name

    def patterns_in(self, field: str) -> dict[str, str | None]:
        """The translated paths in a field, each with its `key`: `{"sizes[].label": "sku"}`."""
        entries = self.translate.fields if self.translate else {}
        return {name: entries[name].key for name in entries if field in (name, first_step(name))}

    def only_translating(self) -> Self:
        """A copy that extracts nothing."""
        return self.model_copy(update={"extract": None}).extracting(())

    def not_translating(self, fields: Collection[str]) -> Self:
        """A copy that translates nothing in these fields."""
        if not self.translate:
            return self
        left_out = {name for field in fields for name in self.patterns_in(field)}
        entries = {
            name: each for name, each in self.translate.fields.items() if name not in left_out
        }
        translate = self.translate.model_copy(update={"fields": entries})
        return self.model_copy(update={"translate": translate})

    def extracting(
        self, fields: tuple[str, ...], depends_on: Mapping[str, Sequence[str]] | None = None
    ) -> Self:
        """A copy that knows its extracted fields, and which of them build on which others.

        Raises BadConfig if a field would be made from itself, directly or by way of others.
        """
        depends_on = depends_on or {}
        sources = [name if name in fields else first_step(name) for name in self.extracted_from]
        made_from = {field: [*sources, *depends_on.get(field, ())] for field in fields}
        try:
            in_order = list(TopologicalSorter(made_from).static_order())
        except CycleError as error:
            _, circle = error.args
            setting = "extract.from" if set(circle) & set(sources) else "extract"
            cause = f"a field would be made from itself, in the circle {' -> '.join(circle)}"
            raise BadConfig(setting, cause) from None
        compiled = self.model_copy()
        compiled._extracted = fields
        compiled._depends_on = {
            field: tuple(depends_on[field]) for field in in_order if field in depends_on
        }
        return compiled


class Config(EngineChoice):
    default_language: BaseLanguage = "en"
    """The base language of a save that names none. `auto` detects it for each record."""
    types: dict[TypeName, TypeConfig] = Field(min_length=1)
    catalogs: tuple[CatalogConfig, ...] = ()
    """Locale files, for `glossline translate` and `check`. A deployed stack ignores them."""
    providers: dict[EngineName, Provider] = Field(default_factory=dict)
    prices: dict[str, Price] = Field(default_factory=dict)
    """Prices by model id, where the built-in table is wrong or silent."""
    budget: Budget | None = None
    services: dict[str, ServiceConfig] = Field(default_factory=dict)
    """The services that save records, with their roles, event sources and budgets."""
    editors: dict[GroupName, EditorGroup] = Field(default_factory=dict)
    """The groups that may use the hosted review page."""
    concurrency: int = Field(default=16, ge=1, le=32)
    """The most calls that one invocation makes side by side."""

    _override: EngineChoice | None = PrivateAttr(default=None)
    _default_engine: EngineName | None = PrivateAttr(default=None)

    @model_validator(mode="before")
    @classmethod
    def _catalogs_alone(cls, settings: Any) -> Any:
        """A file with `catalogs` and no `types` gets one type to translate them with."""
        if isinstance(settings, dict) and settings.get("catalogs") and "types" not in settings:
            return {**settings, "types": {"catalog": {"translate": {"fields": ["text"]}}}}
        return settings

    @model_validator(mode="after")
    def _services_and_groups_fit(self) -> Self:
        """Check services and editor groups, and tell each type which services are bound."""
        check_services(self.services, self.budget)
        check_groups(self.editors, self.types)
        for type_config in self.types.values():
            type_config._bound_services = self.bound_services
        return self

    @model_validator(mode="after")
    def _terms_are_in_the_default_language(self) -> Self:
        for type_config in self.types.values():
            if type_config.translate:
                type_config.translate.take_terms_to_be_in(self.default_language)
        return self

    @property
    def bound_services(self) -> frozenset[str]:
        return frozenset(name for name, service in self.services.items() if service.is_bound)

    @property
    def known_services(self) -> set[str]:
        """The names under `services`, those that have a budget, and `default`."""
        names = {DEFAULT_SERVICE, *self.services}
        for budget in (self.budget, *(each.budget for each in self.types.values())):
            if budget:
                names.update(budget.services)
        return names

    def type(self, name: str) -> TypeConfig:
        if name not in self.types:
            known = ", ".join(self.types)
            raise Invalid("unknown_type", f"type: {name!r} is not configured (there are: {known})")
        return self.types[name]

    def overridden(self, engine: EngineName | None, model: str | None) -> Self:
        """The same configuration, with one engine or model for every type and task."""
        config = self.model_copy()
        config._override = EngineChoice(engine=engine, model=model) if engine or model else None
        return config

    def on_a_laptop(self) -> Self:
        """The same configuration, with the mock wherever it names no engine."""
        config = self.model_copy()
        config._default_engine = "mock"
        return config

    def choice(self, type_name: str, purpose: str) -> EngineChoice:
        """The engine, model and timeout for one kind of call.

        Later levels override earlier ones: the top level, the type, its task, then `overridden`.
        """
        type_config = self.type(type_name)
        engine = model = timeout = None
        # Languages are detected, and pages transcribed, by the model of the task that needs it.
        own_purpose = purpose.removesuffix(".detect").removesuffix(".transcribe")
        sections = type_config.calls.get(own_purpose, ())
        for level in filter(None, (self, type_config, *sections, self._override)):
            # A model's id means nothing to another provider, so a new engine drops it. A model
            # named with no engine is Bedrock's, unless the environment names the engine.
            if level.engine:
                implied_engine = level.engine if level is self._override else "bedrock"
                engine_of_model = engine or implied_engine
                if not _share_model_ids(engine_of_model, level.engine):
                    model = None
                engine = level.engine
            model = level.model or model
            timeout = level.timeout or timeout
        engine = engine or self._default_engine
        return EngineChoice.model_construct(engine=engine, model=model, timeout=timeout)

    def purposes(self) -> list[tuple[str, str]]:
        """Each type, with each kind of call that it makes."""
        return [(name, purpose) for name, config in self.types.items() for purpose in config.calls]


def _share_model_ids(first: EngineName, second: EngineName) -> bool:
    return first == second or {first, second} == {"bedrock", "converse"}
