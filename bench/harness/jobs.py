"""Job ads, and the two stacks that extract their fields: Glossline and the baseline."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import Any

from bench.harness.stack import ROOT, Stack
from glossline.config.root import Config
from glossline.engines import mock
from glossline.local.configuration import checked
from tests.support.models.model_server import Call

Ad = dict[str, Any]
Save = dict[str, Any]
EXTRACT = {
    "from": ["title", "description"],
    "schema": "examples/jobs/schemas/job.json",
    "checks": ["salary_min <= salary_max"],
}
BASELINE = {"ExtractFunction": ROOT / "bench" / "baseline.py"}


def job_config(proofread: float = 0) -> Config:
    """A type for each format that an ad may have. The baseline has no second reading."""
    types = {
        name: {"extract": EXTRACT | {"proofread": proofread}, "formats": {"description": name}}
        for name in ("text", "markdown", "html")
    }
    return checked({"types": types}, ROOT)


def saves(ads: Sequence[Ad], number: int, prefix: str = "ad") -> Iterator[Save]:
    """As many as are wanted, each with a title of its own, so that none can reuse an answer."""
    for index, ad in enumerate(islice(cycle(ads), number)):
        fields = {"title": f"{ad['title']} ({prefix} {index})", "description": ad["text"]}
        name = {"type": ad["format"], "id": f"{prefix}-{index}"}
        yield {**name, "base_language": ad["lang"], "fields": fields}


class Ours(Stack):
    """Ads come as events. They pass through the save, extract and announce functions."""

    def __init__(self, environ: Mapping[str, str], **options: Any) -> None:
        super().__init__(job_config(), environ, **options)


class Baseline(Stack):
    """Ads come whole on the queue of one function, with the extract function's settings."""

    def __init__(self, environ: Mapping[str, str], **options: Any) -> None:
        super().__init__(None, environ, handlers=BASELINE, **options)
        self.mappings = {"ExtractMapping": self.mappings["ExtractMapping"]}

    def submit(self, bodies: Iterable[Mapping[str, Any]]) -> None:
        with self.cloud.lock:
            for body in bodies:
                self.cloud.queues.put(
                    self.mappings["ExtractMapping"]["EventSourceArn"], json.dumps(body)
                )


def answer(call: Call) -> Any:
    """The mock engine reads the ad for Glossline, so that its checks have values to ground."""
    return {"category": "other"} if call.asked.tool == "Job" else mock.answer(call)
