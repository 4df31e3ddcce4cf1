"""A record of 500 leaves in 10 languages beside one of 50, through the real functions.

python -m bench.nested
"""

import json
from typing import Any

from bench.scaling import work_off
from bench.stack import Stack
from glossline.text.values import json_size
from glossline_cli.project.configuration import checked
from tests.support.model_server import ModelServer

LANGUAGES = ["de", "fr", "es", "it", "pt", "nl", "pl", "sv", "da", "cs"]
SETTINGS = {"types": {"manual": {"translate": {"fields": ["steps[]"], "languages": LANGUAGES}}}}
SIZES = (50, 500)
_VERBS = ("Tighten", "Loosen", "Clean", "Inspect", "Replace", "Align", "Oil")
_PARTS = ("front bolt", "rear hinge", "upper shelf", "side panel", "drive belt", "door seal")


def _save(stack: Stack, server: ModelServer, id: str, steps: list[str]) -> dict[str, float]:
    """Model calls, and the CPU of all functions, from a save until its events are out."""
    server.exchanges.clear()
    stack.invocations.clear()
    stack.save({"type": "manual", "id": id, "fields": {"steps": steps}})
    work_off(stack)
    if stack.statuses().keys() != {"done"}:
        raise RuntimeError(f"not every leaf was filled: {dict(stack.statuses())}")
    return {"calls": len(server.exchanges), "cpu_seconds": sum(i.cpu for i in stack.invocations)}


def _measure(stack: Stack, server: ModelServer, id: str, leaves: int) -> dict[str, float]:
    steps = [
        f"{_VERBS[n % len(_VERBS)]} the {_PARTS[n % len(_PARTS)]} of {id} unit {n + 1000}."
        for n in range(leaves)
    ]
    filled = _save(stack, server, id, steps)
    item = stack.records.items[next(key for key in stack.records.items if id in str(key))]
    sizes = {
        "item_bytes": json_size(item),
        "read_bytes": json_size(stack.api.get_record("manual", id).as_json()),
    }
    reordered = _save(stack, server, id, steps[::-1])
    return {**filled, **sizes, **{f"reordered_{name}": n for name, n in reordered.items()}}


def measure_nested() -> dict[str, Any]:
    with (
        ModelServer(count_tokens=lambda text: len(text) // 4) as server,
        Stack(checked(SETTINGS), server.environ("bedrock")) as stack,
    ):
        _measure(stack, server, "warm", 2 * SIZES[0])
        small, large = (
            _measure(stack, server, *run) for run in zip(("small", "large"), SIZES, strict=True)
        )
    growth = {name: large[name] / small[name] for name in small if small[name]}
    return {"leaves": SIZES, "small": small, "large": large, "growth": growth}


if __name__ == "__main__":
    print(json.dumps(measure_nested(), indent=1))
