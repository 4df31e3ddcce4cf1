"""The configurations that are deployed while messages are in flight."""

from dataclasses import dataclass
from functools import cached_property

from glossline.local.configuration import checked

TRANSLATED = {"label": ("text",), "job": ("title", "body"), "recipe": ("title",)}
LEAVES = {
    "tags[]": None,
    "steps[].text": None,
    "steps[].tip": None,
    "sizes[].label": {"key": "sku"},
    "story..text": None,
}
"""The other translated texts of a recipe."""
SOURCES = ("title", "description")
EXTRACTED = ("gist", "mood")
LANGUAGES = ("de", "fr", "nl")
FORBIDDEN = "bogus"


@dataclass(frozen=True)
class Deployment:
    languages: tuple[str, ...] = LANGUAGES[:2]
    model: str = "model-a"
    extracts: bool = True
    proofread: str | int = 0

    @cached_property
    def config(self):
        types = {
            name: {"translate": {"fields": list(fields), "languages": self.languages}}
            for name, fields in TRANSLATED.items()
        }
        types["label"]["trusted"] = True
        types["recipe"]["translate"]["fields"] = {"title": None, **LEAVES}
        if self.extracts:
            properties = {name: {"type": "string"} for name in EXTRACTED}
            types["job"]["extract"] = {
                "from": SOURCES,
                "schema": {"type": "object", "properties": properties},
                "prefilter": {"question": "It is a job."},
                "forbidden": {"nonsense": {"pattern": FORBIDDEN}},
            }
        for sections in types.values():
            for task in sections.keys() & {"translate", "extract"}:
                sections[task]["proofread"] = self.proofread
        return checked({"engine": "bedrock", "model": self.model, "types": types})


DEPLOYMENTS = (
    Deployment(),
    Deployment(model="model-b", proofread="auto"),
    Deployment(languages=LANGUAGES[:1], proofread="auto"),
    Deployment(languages=LANGUAGES[1:], model="model-b"),
    Deployment(extracts=False),
)

_TEXT = {"type": "string"}
PRODUCT_FIELDS = {
    "kind": _TEXT,
    "specs": {"type": "object", "properties": {"note": _TEXT}},
    "summary": _TEXT,
    "seo": {"type": "object", "properties": {"title": _TEXT, "score": {"type": "integer"}}},
    "points": {"type": "array", "items": _TEXT},
}
"""What a shop extracts. `specs` depends on `kind`, and the texts of the others are translated."""
KINDS = ("lamp", "chair")
TYPED_KIND = "Typed table"
"""A category that only callers give, so that it cannot be taken for an echo."""


@dataclass(frozen=True)
class ShopDeployment(Deployment):
    classifies: bool = False
    """Whether `kind` is a category with attributes, or else the `if` of an ordinary schema."""

    def _what_is_extracted(self):
        if not self.classifies:
            condition = {"if": {"required": ["kind"]}, "then": {"required": ["specs"]}}
            return {"schema": {"type": "object", "properties": PRODUCT_FIELDS, **condition}}
        # Its schema is all that tells the model which category it fills the attributes of.
        kinds = [*KINDS, TYPED_KIND]
        notes = {kind: {**_TEXT, "description": f"Of the {kind}"} for kind in kinds}
        schemas = {kind: {"properties": {"note": note}} for kind, note in notes.items()}
        kind = {"taxonomy": kinds, "attributes": {"field": "specs", "schemas": schemas}}
        others = {name: PRODUCT_FIELDS[name] for name in ("summary", "seo", "points")}
        return {"classify": {"kind": kind}, "schema": {"type": "object", "properties": others}}

    @cached_property
    def config(self):
        judged = [name for name in PRODUCT_FIELDS if name != "kind" or not self.classifies]
        extract = {
            "from": ["description"],
            **self._what_is_extracted(),
            "fields": {name: {"grounding": "judgement"} for name in judged},
            "forbidden": {"nonsense": {"pattern": FORBIDDEN}},
            "proofread": 0,
        }
        fields = ["summary", "seo.title", "points[]", "specs.note"]
        translate = {"fields": fields, "languages": self.languages, "proofread": self.proofread}
        types = {"job": {"translate": translate, "extract": extract}}
        return checked({"engine": "bedrock", "model": self.model, "types": types})


SHOP_DEPLOYMENTS = {
    classifies: (
        ShopDeployment(classifies=classifies),
        ShopDeployment(LANGUAGES[:1], "model-b", proofread="auto", classifies=classifies),
    )
    for classifies in (False, True)
}
"""A shop classifies, or does not, through all its deployments."""
