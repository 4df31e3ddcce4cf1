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
