"""From a provider's reply to an answer that is safe to check and to store."""

import json
import math
from typing import Any

from glossline.engines.adapter import Reply
from glossline.errors import Retry
from glossline.ports.engine import Answer, StopReason, Usage

MAX_DEPTH = 64
FENCE = "```"


def answer_from(reply: Reply, model: str) -> Answer:
    if not reply.detail and reply.usage == Usage():
        raise Retry("malformed_reply", "The provider answered 200, but not with a model's reply.")
    stop, value = reply.stop, None
    # Text that was cut off or refused can still be valid JSON, so the stop reason comes first.
    if stop is StopReason.COMPLETE:
        try:
            value = _value(reply)
        except (ValueError, RecursionError):
            stop = StopReason.UNREADABLE
    return Answer(value, stop, model, reply.usage, reply.detail)


def _parse(text: str) -> Any:
    """The JSON in `text`, bare or in one code fence. Raises ValueError or RecursionError."""
    text = text.strip()
    if text.startswith("<think>"):  # Open models think aloud unless their server hides it.
        text = text.partition("</think>")[2]
    try:
        return json.loads(text)
    except ValueError:
        fenced = text.partition(FENCE)[2].rpartition(FENCE)[0]
        return json.loads(fenced[4:] if fenced[:4].lower() == "json" else fenced)


def _value(reply: Reply) -> Any:
    first, *others = reply.tool_inputs or [reply.text]
    if any(other != first for other in others):
        raise ValueError("several different answers")
    value = _parse(first) if isinstance(first, str) else first
    if value is None:
        raise ValueError("no answer")
    _check(value, MAX_DEPTH)
    return reply.restore(value) if reply.restore else value


def _check(value: Any, levels: int) -> None:
    """Refuse what Python's parser lets through but no table or event can hold."""
    if isinstance(value, str):
        value.encode()  # A lone surrogate raises UnicodeEncodeError, which is a ValueError.
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("not a finite number")
    elif isinstance(value, dict | list):
        if levels == 0:
            raise ValueError("nested too deeply")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(item, levels - 1)
