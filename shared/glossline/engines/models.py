"""What we know of each model: how to ask it, what it costs, and what IAM must allow."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from glossline.config.engines import Price
from glossline.ports.engine import MOCK_MODEL

THINKING_TOKENS = 4096
UNKNOWN_THINKING_TOKENS = 1024
REGIONAL_SURCHARGE = 1.1
_PROFILE_SURCHARGES = {None: 1, "global": 1, "us-gov": 1.2}
_LONG_PROMPT_SURCHARGES = {"claude-haiku-5-5": 5}


@dataclass(frozen=True, slots=True)
class Traits:
    """How to ask one model. The defaults send nothing that a model could refuse."""

    thinking: str | None = None
    """The `thinking.type` that turns thinking off, for a model that thinks unless told."""
    effort: str | None = None
    """The lowest effort, for a model that cannot stop thinking."""
    thinking_tokens: int = 0
    """Tokens added to the output limit, because thinking counts against it."""
    old_api: bool = False
    """Bedrock serves the model only under its earlier API version."""
    cache_minimum: int | None = None
    """The shortest prefix that the provider caches. None: never ask for caching."""


def _always_thinks(cache_minimum: int | None) -> Traits:
    return Traits(effort="low", thinking_tokens=THINKING_TOKENS, cache_minimum=cache_minimum)


# Traits, then US dollars for a million tokens of input, output and cache reads.
_KNOWN: dict[str, tuple[Traits, float, float, float | None]] = {
    "claude-haiku-5-5": (Traits(thinking="disabled", cache_minimum=512), 0.1, 0.5, 0.01),
    # The 5.6 minimums are unpublished. Too low a guess is harmless: caching is then skipped.
    "claude-sonnet-5-6": (_always_thinks(512), 2, 10, 0.1),
    "claude-opus-5-6": (_always_thinks(512), 4, 20, 0.2),
    "claude-sonnet-5-5": (Traits(thinking="between_tools", cache_minimum=512), 2, 10, 0.1),
    "claude-opus-5-5": (_always_thinks(512), 4, 20, 0.2),
    "claude-fable-5-2": (_always_thinks(512), 8, 40, 0.2),
    "claude-fable-5-1": (_always_thinks(512), 10, 50, 0.25),
    "claude-fable-5": (_always_thinks(512), 10, 50, 1),
    "claude-sonnet-5": (Traits(thinking="disabled", cache_minimum=1024), 2, 10, 0.2),
    "claude-opus-5": (_always_thinks(512), 5, 25, 0.5),
    "claude-opus-4-8": (Traits(cache_minimum=1024), 5, 25, 0.5),
    "claude-opus-4-7": (Traits(cache_minimum=2048), 5, 25, 0.5),
    "claude-sonnet-4-6": (Traits(old_api=True, cache_minimum=1024), 3, 15, 0.3),
    "claude-opus-4-6": (Traits(old_api=True, cache_minimum=4096), 5, 25, 0.5),
    "claude-haiku-4-5": (Traits(old_api=True, cache_minimum=4096), 1, 5, 0.1),
    "claude-sonnet-4-5": (Traits(old_api=True, cache_minimum=1024), 3, 15, 0.3),
    "claude-opus-4-5": (Traits(old_api=True, cache_minimum=4096), 5, 25, 0.5),
    "mistral.mistral-large-3-675b-instruct": (Traits(), 0.5, 1.5, None),
    "qwen.qwen3-32b": (Traits(thinking_tokens=THINKING_TOKENS), 0.15, 0.6, None),
    "deepseek.v3.2": (Traits(thinking_tokens=THINKING_TOKENS), 0.62, 1.85, None),
}

_PROFILE = re.compile(r"(global|us|us-gov|eu|apac|au|jp|ca|in)\.(?=[^.]+\.)")  # `eu.` in an id
_RELEASE = re.compile(r"(-\d{8})?(-v\d+(:\d+)?)?$")  # `-20251001-v1:0`
_OLD_CLAUDE = re.compile(r"claude-(3-|[a-z]+-4(-[0-6])?$)")  # Up to version 4.6.
_OPENAI_REASONER = re.compile(r"o\d|gpt-([5-9]|oss)")  # `o3`, `gpt-5`


def traits_of(model: str) -> Traits:
    name = _family(model)
    if name in _KNOWN:
        traits, *_prices = _KNOWN[name]
        return traits
    if _OLD_CLAUDE.match(name):
        return Traits(old_api=True)
    if _OPENAI_REASONER.match(name):
        return _always_thinks(cache_minimum=None)
    # A model that we do not know may think by default. A new Claude model surely does.
    may_be_claude = "claude" in name or model.startswith("arn:")
    return Traits(thinking_tokens=THINKING_TOKENS if may_be_claude else UNKNOWN_THINKING_TOKENS)


def price_of(model: str) -> Price | None:
    """The list price, or None for a model that we do not know."""
    if model == MOCK_MODEL:
        return Price(input=0, output=0)
    name = _family(model)
    if name not in _KNOWN:
        return None
    _traits, input_usd, output_usd, cache_read_usd = _KNOWN[name]
    geography, _ = _geography_and_id(model)
    surcharge = _PROFILE_SURCHARGES.get(geography, REGIONAL_SURCHARGE)
    return Price(
        input=round(input_usd * surcharge, 6),
        output=round(output_usd * surcharge, 6),
        cache_read=None if cache_read_usd is None else round(cache_read_usd * surcharge, 6),
        long_prompt=_LONG_PROMPT_SURCHARGES.get(name, 1),
    )


class BedrockResources(NamedTuple):
    """ARNs on which to allow `bedrock:InvokeModel`, written for `Fn::Sub`."""

    profile: str | None
    model: str
    """Where there is a profile, narrow this with the `bedrock:InferenceProfileArn` condition."""


def bedrock_resources(model: str, region: str | None = None) -> BedrockResources:
    """What IAM must allow for a model id, profile id or ARN, in `region` or the stack's own."""
    service = "arn:${AWS::Partition}:bedrock"
    home = f"{service}:{region or '${AWS::Region}'}"
    # A profile routes to other regions. The wildcard also matches a global profile's empty one.
    anywhere = f"{service}:*::foundation-model"
    geography, bare = _geography_and_id(model)
    if not model.startswith("arn:"):
        if geography is None:
            return BedrockResources(None, f"{home}::foundation-model/{model}")
        profile = f"{home}:${{AWS::AccountId}}:inference-profile/{model}"
        return BedrockResources(profile, f"{anywhere}/{bare}")
    if ":inference-profile/" in model:
        return BedrockResources(model, f"{anywhere}/{bare}")
    if ":application-inference-profile/" in model:
        # Its ARN does not say which model stands behind it.
        return BedrockResources(model, f"{anywhere}/*")
    return BedrockResources(None, model)


def _geography_and_id(model: str) -> tuple[str | None, str]:
    """An inference profile's geography, if there is one, and the id without it."""
    name = model.rpartition("/")[2]
    profile = _PROFILE.match(name)
    return (profile[1], name[profile.end() :]) if profile else (None, name)


def _family(model: str) -> str:
    """The model's name in `_KNOWN`: its id with no geography, `anthropic.` or release."""
    _, bare = _geography_and_id(model)
    return _RELEASE.sub("", bare.removeprefix("anthropic."), count=1)
