"""The configurations that are deployed while messages are in flight."""

from dataclasses import dataclass
from functools import cached_property

from glossline_cli.project.configuration import checked
from tests.support.stack import read_once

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
        return checked(read_once({"engine": "bedrock", "model": self.model, "types": types}))


DEPLOYMENTS = (
    Deployment(),
    Deployment(model="model-b"),
    Deployment(languages=LANGUAGES[:1]),
    Deployment(languages=LANGUAGES[1:], model="model-b"),
    Deployment(extracts=False),
)
