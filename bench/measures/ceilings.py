"""How many ads a day each quota and each of the template's settings allows.

The AWS quotas are assumed defaults. Service Quotas shows those of an account.
"""

from collections.abc import Mapping
from math import ceil

from glossline.config.root import Config
from glossline_cli.deploying.template import Template

CALL_SECONDS = 2
"""Assumed, for any one call."""
BURNDOWN = 10
"""What an output token takes from Bedrock's quota. Assumed: Claude models take 5 to 15."""
_DAY = 86_400
_MINUTES = _DAY / 60


def ads_a_day(units: Mapping[str, float]) -> dict[str, float]:
    """`units` is what one ad uses."""
    template = Template()
    mappings = dict(template.resources("AWS::Lambda::EventSourceMapping"))

    def workers(name: str) -> float:
        size, most = (
            mappings[name]["BatchSize"],
            mappings[name]["ScalingConfig"]["MaximumConcurrency"],
        )
        rounds = ceil(size / Config.model_fields["concurrency"].default)
        return float(_DAY * most * size / (rounds * CALL_SECONDS * units["model calls"]))

    tokens = units["input"] + BURNDOWN * units["output"]
    target = int(template.environment()["GLOSSLINE_SWEEP_TARGET"])
    return {
        "bedrock_million_tokens_a_minute": _MINUTES * 1e6 / tokens,
        "BulkConcurrency": workers("ExtractBulkMapping"),
        "LiveConcurrency": workers("ExtractMapping"),
        "SweepTarget": _MINUTES * target,
        # PutEvents allows 400 a second in the smallest regions.
        "eventbridge": _DAY * 400 / units["events"],
        # A type is one partition of the by-type index, and its `done` one of the by-status index.
        "dynamodb_index_key": _DAY * 1_000,
        "dynamodb_table": _DAY * 40_000 / units["write units"],
    }
