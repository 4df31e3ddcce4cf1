"""From a provider's reply to an answer that is safe to check and to store."""

import json
import re
from dataclasses import replace
from typing import Any

from glossline.engines.adapter import ProviderReply, ProviderRequest
from glossline.errors import Retry
from glossline.ports.engine import Answer, StopReason, Usage
from glossline.text.json_values import find_flaw
from glossline.text.tokens import estimate_tokens
from glossline.text.values import storable, to_json

MAX_DEPTH = 64
FENCE = "```"
_FENCE_LANGUAGE = re.compile(r"\Ajson", re.IGNORECASE | re.ASCII)


def answer_from(reply: ProviderReply, call: ProviderRequest) -> Answer:
    """The reply's parsed value and usage. The value is None unless the reply is complete."""
    has_content = reply.detail or reply.text or reply.tool_inputs
    if not has_content and reply.usage == Usage():
        raise Retry("malformed_reply", "The provider answered 200, but not with a model's reply.")
    stop, value = reply.stop, None
    # Text that was cut off or refused can still be valid JSON, so the stop reason comes first.
    if stop is StopReason.COMPLETE:
        try:
            value = _value(reply)
        except (ValueError, RecursionError):
            stop = StopReason.UNREADABLE
    usage = _usage(reply, call)
    partial = storable(_written(reply)) if stop is StopReason.CUT_OFF else ""
    is_estimated = usage != reply.usage
    return Answer(value, stop, call.model, usage, reply.detail, partial, is_estimated)


def _usage(reply: ProviderReply, call: ProviderRequest) -> Usage:
    """The reply's token counts, with an estimate for each side that the provider left out."""
    usage = reply.usage
    if not usage.prompt:
        usage = replace(usage, input=call.request.estimate_input())
    if not usage.output:
        used_all = reply.stop is StopReason.CUT_OFF
        written = call.max_tokens if used_all else estimate_tokens(_written(reply))
        usage = replace(usage, output=written)
    return usage


def _written(reply: ProviderReply) -> str:
    """What the model wrote, as text."""
    first = reply.tool_inputs[0] if reply.tool_inputs else reply.text
    try:
        return first if isinstance(first, str) else to_json(first)
    except RecursionError:
        return ""


def _parse(text: str) -> Any:
    """The JSON in `text`, bare or in one code fence. Raises ValueError or RecursionError."""
    text = text.strip()
    if text.startswith("<think>"):  # Open models think aloud unless their server hides it.
        _, _, text = text.partition("</think>")
    try:
        return json.loads(text)
    except ValueError:
        _, _, after_opening = text.partition(FENCE)
        fenced, _, _ = after_opening.rpartition(FENCE)
        return json.loads(_FENCE_LANGUAGE.sub("", fenced))


def _value(reply: ProviderReply) -> Any:
    """The reply's one answer. Raises ValueError or RecursionError if there is no usable one."""
    first, *others = reply.tool_inputs or [reply.text]
    if any(other != first for other in others):
        raise ValueError("several different answers")
    value = _parse(first) if isinstance(first, str) else first
    if value is None:
        raise ValueError("no answer")
    if flaw := find_flaw(value, MAX_DEPTH):
        raise flaw
    return reply.restore(value) if reply.restore else value
