"""A long table and a long contract through the real workers: whole, and at what cost for each row.

python -m bench.measures.long_texts
"""

import json
from collections.abc import Callable
from typing import Any

from bench.harness.stack import Stack
from bench.measures.scaling import work_off
from glossline.extraction.prompts import untagged
from glossline.local.configuration import checked
from glossline.text.tokens import estimate_tokens
from tests.support.models.long_texts import CONTRACT, INVOICE, contract, invoice, read_like_a_model
from tests.support.models.model_server import Call, ModelServer, Scripted

SETTINGS = {"types": {"invoice": {"extract": INVOICE}, "contract": {"extract": CONTRACT}}}
SIZES = {"invoice": (200, 2_000), "contract": (200_000, 2_000_000)}
"""Rows, and characters."""
_MAKERS: dict[str, Callable[[int], tuple[str, dict[str, Any]]]] = {
    "invoice": invoice,
    "contract": contract,
}


def _respond(call: Call) -> Scripted:
    """A model that is cut off at `max_tokens`, as a real one is."""
    if call.purpose.endswith(".proofread"):
        return Scripted(json={"wrong": []})
    answer = read_like_a_model(untagged(call.messages[0].text)["text"], call.schema)
    if estimate_tokens(json.dumps(answer, separators=(",", ":"))) > call.max_tokens:
        return Scripted(text="{", stop="max_tokens")
    return Scripted(json=answer)


def _fill(stack: Stack, type_name: str, id: str, size: int) -> None:
    text, expected = _MAKERS[type_name](size)
    stack.save({"type": type_name, "id": id, "fields": {"text": text}})
    stack.invocations.clear()
    work_off(stack)
    record = stack.api.get(type_name, id).as_json()
    if {name: record["fields"].get(name) for name in expected} != expected:
        raise RuntimeError(f"{type_name} of {size:,} is not whole: {record['failures']}")
    if any(about.get("doubts") for about in record["provenance"].values()):
        raise RuntimeError(f"{type_name} of {size:,} has a doubt")


def _measure(stack: Stack, server: ModelServer, type_name: str, size: int) -> dict[str, float]:
    """CPU of all functions after the save, and the most that one invocation allocates."""
    server.exchanges.clear()
    _fill(stack, type_name, f"{size}", size)
    calls, cpu = len(server.exchanges), sum(invocation.cpu for invocation in stack.invocations)
    stack.trace = True
    _fill(stack, type_name, f"{size}-traced", size)
    stack.trace = False
    peak = max(invocation.allocated for invocation in stack.invocations)
    return {"size": size, "calls": calls, "cpu_seconds": cpu, "megabytes": peak / 1e6}


def measure_long_texts() -> dict[str, Any]:
    results = {}
    with (
        ModelServer(_respond, count_tokens=lambda text: len(text) // 4) as server,
        Stack(checked(SETTINGS), server.environ("bedrock")) as stack,
    ):
        for type_name, sizes in SIZES.items():
            # A large text goes to the bulk function, which must be warm too.
            for size in sizes:
                _fill(stack, type_name, f"warm-{size}", size)
            small, large = (_measure(stack, server, type_name, size) for size in sizes)
            growth = {name: large[name] / small[name] for name in small}
            results[type_name] = {"small": small, "large": large, "growth": growth}
    return results


if __name__ == "__main__":
    print(json.dumps(measure_long_texts(), indent=1))
