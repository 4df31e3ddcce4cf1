"""Extracting job ads, beside the baseline: time, GB-seconds, and input tokens for HTML.

Both sides have five warm instances of 1 GB, and batches of ten. Glossline's GB-seconds include its
save and announce functions, which the baseline does not have.
"""

import time
from collections.abc import Sequence
from typing import Any

from bench.catalog_cost import bill
from bench.harness.jobs import Ad, Baseline, Ours, answer, saves
from bench.harness.stack import Stack
from bench.harness.tokens import token_counter
from glossline.extraction.document import readable
from tests.support.models.model_server import Call, ModelServer, Scripted

ADS = 200
CALL_SECONDS = 2
# A live save's batch holds ten, so this many start every instance of the extract function.
_WARM_UP = 50


def measure_speed(ads: Sequence[Ad]) -> dict[str, Any]:
    ours, baseline = (_timed(side, ads) for side in (Ours, Baseline))
    return {
        "ours": ours,
        "baseline": baseline,
        "faster": baseline["seconds"] / ours["seconds"],
        "fewer_gb_seconds": baseline["gb_seconds"] / ours["gb_seconds"],
    }


def _timed(side: type[Ours | Baseline], ads: Sequence[Ad]) -> dict[str, float]:
    """From the first ad sent to the last result announced, on warm instances."""
    latency = 0.1

    def slowly(call: Call) -> Scripted:
        due = time.monotonic() + latency
        return Scripted(json=answer(call), delay=max(0, due - time.monotonic()))

    with (
        ModelServer(slowly, count_tokens=len) as server,
        side(server.environ("bedrock")) as stack,
    ):
        concurrency = _equal_concurrency(stack)
        stack.submit(saves(ads, _WARM_UP, "warm"))
        if side is Ours:
            # With all of them waiting, no instance can take two batches and leave another cold.
            stack.work({"IngestMapping": 1})
        stack.work(concurrency)
        stack.invocations.clear()
        server.exchanges.clear()
        latency, began = CALL_SECONDS, time.monotonic()
        stack.submit(saves(ads, ADS))
        stack.work(concurrency)
        seconds = time.monotonic() - began
        _require_done(stack, _WARM_UP + ADS)
        return {
            "seconds": seconds,
            "gb_seconds": stack.gb_seconds(stack.invocations),
            "cpu_seconds": sum(invocation.cpu for invocation in stack.invocations),
            "calls": len(server.exchanges),
        }


def _equal_concurrency(stack: Stack) -> dict[str, int]:
    most = stack.mappings["ExtractMapping"]["ScalingConfig"]["MaximumConcurrency"]
    wanted = {"IngestMapping": 1, "ExtractMapping": most, "AnnounceMapping": 1}
    return {name: number for name, number in wanted.items() if name in stack.mappings}


def measure_tokens(ads: Sequence[Ad]) -> dict[str, Any]:
    pages = [ad for ad in ads if ad["format"] == "html"]
    texts = [{**ad, "text": readable(ad["text"], "html")} for ad in pages]
    ours, raw, on_text = (
        _input_tokens(*run) for run in ((Ours, pages), (Baseline, pages), (Baseline, texts))
    )
    return {
        "pages": len(pages),
        "ours": ours,
        "baseline_raw": raw,
        "baseline_on_our_text": on_text,
        "of_raw": ours / raw,
        "of_our_text": ours / on_text,
    }


def _input_tokens(side: type[Ours | Baseline], ads: Sequence[Ad]) -> int:
    with (
        ModelServer(answer, count_tokens=token_counter()) as server,
        side(server.environ("bedrock")) as stack,
    ):
        stack.submit(saves(ads, len(ads)))
        stack.work(dict.fromkeys(stack.mappings, 1))
        _require_done(stack, len(ads))
        return bill(server.exchanges)["input_tokens"]


def _require_done(stack: Stack, number: int) -> None:
    announced = stack.cloud.events["ExtractionCompleted"]
    if stack.statuses() != {"done": number} or announced != number:
        raise RuntimeError(f"of {number} ads, {announced} were announced: {stack.statuses()}")
