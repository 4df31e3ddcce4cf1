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
    "specs": _TEXT,
    "summary": _TEXT,
    "seo": {"type": "object", "properties": {"title": _TEXT, "score": {"type": "integer"}}},
    "points": {"type": "array", "items": _TEXT},
}
"""What a shop extracts. `specs` depends on `kind`, and the texts of the others are translated."""


@dataclass(frozen=True)
class ShopDeployment(Deployment):
    @cached_property
    def config(self):
        condition = {"if": {"required": ["kind"]}, "then": {"required": ["specs"]}}
        extract = {
            "from": ["description"],
            "schema": {"type": "object", "properties": PRODUCT_FIELDS, **condition},
            "fields": {name: {"grounding": "judgement"} for name in PRODUCT_FIELDS},
            "forbidden": {"nonsense": {"pattern": FORBIDDEN}},
            "proofread": 0,
        }
        fields = ["summary", "seo.title", "points[]"]
        translate = {"fields": fields, "languages": self.languages, "proofread": self.proofread}
        types = {"job": {"translate": translate, "extract": extract}}
        return checked({"engine": "bedrock", "model": self.model, "types": types})


SHOP_DEPLOYMENTS = (
    ShopDeployment(),
    ShopDeployment(languages=LANGUAGES[:1], model="model-b", proofread="auto"),
)
