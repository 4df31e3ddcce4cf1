"""The `extract` section of a type."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from glossline.config.base import FieldName, LanguageTag, Section
from glossline.config.engines import EngineChoice
from glossline.config.tasks import TaskConfig
from glossline.text.values import digest


def label_of(value: Any) -> str:
    """A scalar as the key of a rule's map: `1`, `1.0` and `" 1"` all give "1"."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().casefold()


# YAML reads `if_ungrounded: null`, without quotes, as None.
IfUngrounded = Annotated[
    Literal["fail", "null"],
    BeforeValidator(
        lambda choice: "null" if choice is None else choice,
        json_schema_input_type=Literal["fail", "null"] | None,
    ),
]


class Prefilter(EngineChoice):
    question: str = Field(min_length=1)
    """What a record must be to deserve extraction."""
    characters: int = Field(default=600, ge=100)
    """How much of the start of each source field the prefilter reads."""


class ExtractedField(Section):
    grounding: Literal["stated", "verbatim", "evidence", "judgement"] | None = None
    """How a value is checked against the text. By default it must be stated there, unless the
    field is a choice, a score or prose."""
    if_ungrounded: IfUngrounded = "fail"
    """What becomes of a value that is still ungrounded after the repair, or breaks its schema. The
    default is the type's `if_ungrounded`."""
    unit: str | None = Field(default=None, pattern=r"\S")
    """The unit that a number is stored in, such as `kg`, `l/min` or `millions`. The text may use
    another."""
    aliases: dict[str, Any] = Field(default_factory=dict)
    """Other spellings, each with the value that is stored in its place."""


class ExtractionExample(Section):
    text: Annotated[str, Field(pattern=r"\S")] | dict[FieldName, str]
    """A short source text, or a map from source fields to their texts."""
    values: dict[str, Any]
    """The right row for that text. Fields that are left out are null."""


class Rule(Section):
    field: FieldName | None = None
    """The caller's field to read."""
    json_ld: str | None = Field(default=None, pattern=r"^[^.]+(\.[^.]+)+$")
    """The JSON-LD value to read, as a type and a path: `JobPosting.baseSalary.currency`."""
    map: dict[Annotated[str, BeforeValidator(label_of)], Any] | None = None
    """The value for each label, whatever its case. Without a map the label is the value."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.field is None) == (self.json_ld is None):
            raise ValueError("a rule reads either `field` or `json_ld`")
        return self


class Forbidden(Section):
    pattern: str = Field(min_length=1)
    """A regular expression that no extracted string may hold."""
    fields: tuple[str, ...] = ()
    """The fields that it applies to. The default is all of them."""


class AttributesConfig(Section):
    field: FieldName
    """The field that stores the attributes, as one object."""
    schemas: dict[str | int, Any] | str
    """A JSON Schema for each category that has one, by its id or path: inline, or in a file."""


class TaxonomyContents(NamedTuple):
    """What the files of one `Classification` held.

    The schemas stay JSON text, since a worker needs only a few of what may be thousands.
    """

    ids_and_paths: Sequence[Sequence[Any]]
    schemas: dict[str, str]
    """By a category's id or path."""
    shared: dict[str, str]
    """By name, the definitions under the file's `$defs`, which any of its schemas may use."""


class Classification(Section):
    taxonomy: str | tuple[str, ...]
    """A text file or a sheet of the categories, by its path from the configuration file. A short
    taxonomy may be a list of lines instead."""
    attributes: AttributesConfig | None = None
    """Further values, whose schema depends on the category."""
    characters: int = Field(default=1_200, ge=100, le=100_000)
    """How much of the record's text each call of the walk reads."""

    _packed: str = PrivateAttr(default="")

    @property
    def packed(self) -> str:
        """The taxonomy and attribute schemas as one string: "DIGEST COMPRESSED_CONTENT".

        A Lambda function that does not need them never unpacks it, and so starts no slower.
        """
        return self._packed

    @property
    def contents_digest(self) -> str:
        return self._packed[: self._packed.find(" ")]

    def with_packed(self, packed: str) -> Self:
        loaded = self.model_copy()
        loaded._packed = packed
        return loaded

    def with_contents(self, contents: TaxonomyContents) -> Self:
        text = json.dumps(contents)
        compressed = b64encode(zlib.compress(text.encode(), level=1)).decode()
        return self.with_packed(f"{digest(text)} {compressed}")

    def contents(self) -> TaxonomyContents:
        _digest, _, compressed = self._packed.partition(" ")
        return TaxonomyContents(*json.loads(zlib.decompress(b64decode(compressed))))


class ExtractConfig(TaskConfig):
    sources: tuple[FieldName, ...] = Field(alias="from", min_length=1)
    """The fields that the model reads. None of them may be in the schema."""
    json_schema: dict[str, Any] | str | None = Field(default=None, alias="schema")
    """An ordinary JSON Schema: inline, or a path from the configuration file."""
    classify: dict[FieldName, Classification] = Field(default_factory=dict)
    """Fields that each hold a category of a taxonomy. With these, `schema` is optional."""
    instructions: str | None = Field(default=None, max_length=20_000)
    """What the model should know about this type, beyond the schema's descriptions."""
    examples: tuple[ExtractionExample, ...] = Field(default=(), max_length=20)
    """Texts with their right rows. Every call carries them."""
    learn: bool = False
    """Show the model the most similar records that people corrected. Only in a `trusted` type."""
    if_ungrounded: IfUngrounded = "fail"
    """What becomes of a value that is still ungrounded after the repair, in any field."""
    prefilter: Prefilter | None = None
    """A short first call that decides whether a record deserves extraction."""
    fields: dict[str, ExtractedField] = Field(default_factory=dict)
    """Options for fields of the schema. A nested field is named with dots."""
    rules: dict[FieldName, tuple[Rule, ...]] = Field(default_factory=dict)
    """For each field, rules that outrank the model. The first that gives a value wins."""
    checks: tuple[str, ...] = ()
    """Comparisons between fields, such as `low <= high` or `net + tax == total`."""
    forbidden: dict[str, Forbidden] = Field(default_factory=dict)
    """Content that must not be stored, by name."""
    locale: LanguageTag | None = None
    """How to read `05/06/2027` when the record's language does not settle it."""
    max_characters: int = Field(default=4_000_000, gt=0)
    """The most text of one record, counted after HTML has become text."""

    @model_validator(mode="after")
    def _fills_each_field_once(self) -> Self:
        if self.json_schema is None and not self.classify:
            raise ValueError("needs `schema`, `classify` or both")
        attributes = [each.attributes.field for each in self.classify.values() if each.attributes]
        for name in attributes:
            if name in self.classify or attributes.count(name) > 1:
                raise ValueError(
                    f"`classify` fills {name!r} twice; give the attributes a new field"
                )
        return self

    @property
    def category_of(self) -> dict[str, str]:
        """For each field that holds attributes, the field that holds their category."""
        classify = self.classify.items()
        return {each.attributes.field: name for name, each in classify if each.attributes}

    def narrowed(self, schema: dict[str, Any] | str, has_path: Callable[[str], bool]) -> Self:
        """A copy for extracting only `schema`. It keeps the options of paths that pass `has_path`.

        It has no `classify`, prefilter, rules, checks or examples: the caller adds what it wants.
        """
        forbidden = {}
        for name, ban in self.forbidden.items():
            paths = tuple(filter(has_path, ban.fields))
            # A ban with no fields covers them all, so one that loses all its own must be dropped.
            if paths or not ban.fields:
                forbidden[name] = ban.model_copy(update={"fields": paths})
        fields = {path: options for path, options in self.fields.items() if has_path(path)}
        left_out: dict[str, Any] = {"classify": {}, "rules": {}, "checks": (), "examples": ()}
        kept = {"json_schema": schema, "fields": fields, "forbidden": forbidden}
        return self.model_copy(update={"prefilter": None, **left_out, **kept})

    def with_packed(self, packed: dict[str, str]) -> Self:
        """A copy whose `classify` has its files' contents again, which a dump leaves out."""
        classify = {name: each.with_packed(packed[name]) for name, each in self.classify.items()}
        return self.model_copy(update={"classify": classify}) if classify else self

    @property
    def packed(self) -> dict[str, str]:
        return {name: each.packed for name, each in self.classify.items()}

    @property
    def aliases(self) -> dict[str, dict[str, Any]]:
        """The aliases of each field that has some."""
        return {path: options.aliases for path, options in self.fields.items() if options.aliases}

    def options_at(self, path: Iterable[str | int]) -> ExtractedField:
        """The options for one value, such as `("items", 3, "price")`.

        Each option comes from the nearest enclosing field that sets it, or else from the type.
        """
        names = [step for step in path if isinstance(step, str)]
        options: dict[str, Any] = {"if_ungrounded": self.if_ungrounded}
        for depth in range(1, len(names) + 1):
            if enclosing := self.fields.get(".".join(names[:depth])):
                options |= {name: getattr(enclosing, name) for name in enclosing.model_fields_set}
        return ExtractedField.model_construct(**options)

    def grounded_by(self, grounding: str) -> list[str]:
        """The fields that ask for this kind of grounding."""
        return [path for path, options in self.fields.items() if options.grounding == grounding]

    def rule_sources(self, field: str) -> tuple[str, ...]:
        """The caller's fields that the rules for `field` read."""
        return tuple(dict.fromkeys(rule.field for rule in self.rules.get(field, ()) if rule.field))
