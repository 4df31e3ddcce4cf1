"""A record of 500 leaves in 10 languages beside one of 50, through the real functions.

python -m bench.measures.nested
"""

import json
from typing import Any

from bench.harness.stack import Stack
from bench.measures.scaling import work_off
from glossline.local.configuration import checked
from glossline.text.values import json_size
from glossline.translation.prompts import read_request, write_answer
from tests.support.models.model_server import Call, ModelServer, Scripted

STEP = "Tighten screw {} on the back of the machine."
TRANSLATIONS = {
    "de": "Ziehen Sie die Schraube {} an der Rückseite der Maschine fest.",
    "fr": "Serrez la vis {} à l'arrière de la machine.",
    "es": "Apriete el tornillo {} de la parte trasera de la máquina.",
    "it": "Stringere la vite {} sul retro della macchina.",
    "pt": "Aperte o parafuso {} na parte de trás da máquina.",
    "nl": "Draai schroef {} aan de achterkant van de machine vast.",
    "pl": "Dokręć śrubę {} z tyłu maszyny.",
    "sv": "Dra åt skruv {} på maskinens baksida.",
    "fi": "Kiristä ruuvi {} koneen takaosassa.",
    "cs": "Utáhněte šroub {} na zadní straně stroje.",
}
SETTINGS = {
    "types": {"manual": {"translate": {"fields": ["steps[]"], "languages": [*TRANSLATIONS]}}}
}
SIZES = (50, 500)


def respond(call: Call) -> Scripted:
    """Real sentences, so that the checks of meaning do their usual work."""
    if call.purpose.endswith(".proofread"):
        return Scripted(json={"wrong": []})

    def translate(item: Any, language: str) -> str:
        return TRANSLATIONS[language].format(item.text.split()[2])

    return Scripted(json=write_answer(read_request(call.messages[0].text), translate))


def _save(stack: Stack, server: ModelServer, id: str, steps: list[str]) -> dict[str, float]:
    """Model calls, and the CPU of all functions, from a save until its events are out."""
    server.exchanges.clear()
    stack.invocations.clear()
    stack.save({"type": "manual", "id": id, "fields": {"steps": steps}})
    work_off(stack)
    if failures := stack.api.get("manual", id).failures:
        raise RuntimeError(f"not every leaf was filled: {failures[0]}")
    return {"calls": len(server.exchanges), "cpu_seconds": sum(i.cpu for i in stack.invocations)}


def _measure(stack: Stack, server: ModelServer, id: str, leaves: int) -> dict[str, float]:
    # Each run has texts of its own, so that none finds another's in a cache.
    steps = [STEP.format(1000 + 2 * leaves + number) for number in range(leaves)]
    before = set(stack.cloud.objects)
    filled = _save(stack, server, id, steps)
    item = stack.records.items[next(key for key in stack.records.items if id in str(key))]
    sizes = {
        "item_bytes": json_size(item),
        "s3_bytes": sum(
            len(body) for key, body in stack.cloud.objects.items() if key not in before
        ),
        "read_bytes": json_size(stack.api.get("manual", id).as_json()),
    }
    reordered = _save(stack, server, id, steps[::-1])
    return {**filled, **sizes, **{f"reordered_{name}": n for name, n in reordered.items()}}


def measure_nested() -> dict[str, Any]:
    with (
        ModelServer(respond, count_tokens=lambda text: len(text) // 4) as server,
        Stack(checked(SETTINGS), server.environ("bedrock")) as stack,
    ):
        _measure(stack, server, "warm", 3 * SIZES[0])
        _measure(stack, server, "bulk", 6 * SIZES[0])  # Large enough for the bulk function.
        small, large = (
            _measure(stack, server, *run) for run in zip(("small", "large"), SIZES, strict=True)
        )
    growth = {name: large[name] / small[name] for name in small if small[name]}
    return {"leaves": SIZES, "small": small, "large": large, "growth": growth}


if __name__ == "__main__":
    print(json.dumps(measure_nested(), indent=1))
