"""Overloading a token quota that several workers share, beside the baseline.

1,000 ads meet five workers and a quota worth 100 calls a minute. A call reserves its input plus
`max_tokens`, and settles at its input plus a multiple of its output. After seven minutes the quota
is lifted, and every record must finish. The functions run as processes whose clocks, and the
queues', go `SPEED` times faster. Nothing else is scaled.

AWS does not say how it counts a quota's minute, so `measure_grid` tries a bucket, a sliding window
and a fixed window on the pacing arithmetic alone, in virtual time. Recovery is the time from
lifting the quota until the slowest worker is at full speed: a worker needs some 30 answers in a row
to tell a lifted quota from luck. The constants of pacing were fitted on this simulator, mostly with
other sizes and another seed.
"""

import threading
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

from bench.harness.jobs import Ad, Baseline, Ours, answer, saves
from glossline.text.tokens import estimate_tokens
from glossline.text.values import to_json
from tests.support.models.model_server import Call, ModelServer, Scripted
from tests.support.models.quota import BURNDOWN, CONCURRENCY, KINDS, MINUTE, Bucket, Load, overload

SPEED = 10
CALL_SECONDS = 2
CALLS_A_MINUTE = 100
OVERLOAD = 10
MINUTES = 7
_AD_CHARACTERS = 2_000
_WORKERS = {"ExtractMapping": 5}
_USUAL_OUTPUT = 80


class Throttling:
    """A model behind a quota, from `impose` until `MINUTES` later."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._quota: Bucket | None = None
        self.counts: Counter[str] = Counter()
        self.answers_by_minute: Counter[int] = Counter()

    def impose(self, quota: Bucket, now: Any) -> None:
        began = now()
        self._quota, self.elapsed = quota, lambda: now() - began

    def __call__(self, call: Call) -> Scripted:
        if self._quota is None:
            return Scripted(json=answer(call), delay=CALL_SECONDS / SPEED)
        read, began = _input_tokens(call), self.elapsed()
        limited = began < MINUTES * MINUTE
        with self._lock:
            receipt = limited and self._quota.reserve(self.elapsed(), read + call.max_tokens)
            if limited and not receipt:
                self.counts["throttled"] += 1
                return Scripted(status=429, message="Too many tokens, please wait.")
        reply = answer(call)
        threading.Event().wait((began + CALL_SECONDS - self.elapsed()) / SPEED)
        with self._lock:
            self.answers_by_minute[int(began // MINUTE)] += 1
            if receipt:
                tokens = read + BURNDOWN * max(estimate_tokens(to_json(reply)), _USUAL_OUTPUT)
                self._quota.settle(self.elapsed(), receipt, tokens)
                self.counts.update(answered=1, tokens=tokens)
        return Scripted(json=reply)


def _input_tokens(call: Call) -> int:
    texts = (call.system, to_json(call.schema), *(message.text for message in call.messages))
    return sum(map(estimate_tokens, texts))


def measure_overload(ads: Sequence[Ad]) -> dict[str, Any]:
    # Short ads, because CPU time too counts `SPEED` times over.
    short = [{**ad, "text": ad["text"][:_AD_CHARACTERS]} for ad in ads if ad["format"] == "text"]
    return {"ours": _overloaded(Ours, short), "baseline": _overloaded(Baseline, short)}


def _overloaded(side: type[Ours | Baseline], ads: Sequence[Ad]) -> dict[str, Any]:
    model, records = Throttling(), OVERLOAD * CALLS_A_MINUTE
    with (
        ModelServer(model, count_tokens=len) as server,
        side(server.environ("bedrock"), speed=SPEED) as stack,
    ):

        def enqueue(number: int, prefix: str) -> None:
            stack.submit(saves(ads, number, prefix))
            if side is Ours:
                stack.work({"IngestMapping": 1})

        # A cold start would take `SPEED` times too long. These calls also say what one costs.
        enqueue(50, "warm")
        stack.work(_WORKERS)
        usual = sum(map(_input_tokens, server.calls)) / len(server.calls) + BURNDOWN * _USUAL_OUTPUT
        enqueue(records, "ad")
        model.impose(quota := Bucket(CALLS_A_MINUTE * usual), stack.clock.now)
        # The baseline's failed messages stay hidden for half an hour, so it is not run to the end.
        stack.work(_WORKERS, ended=lambda: side is Baseline and model.elapsed() > MINUTES * MINUTE)
        counts, dead = (
            model.counts,
            stack.cloud.queues.of(stack.environ["GLOSSLINE_QUEUE_EXTRACT_DLQ"]),
        )
        return {
            "used": counts["tokens"] / quota.offered(MINUTES * MINUTE),
            "throttled": counts["throttled"] / (counts["throttled"] + counts["answered"]),
            "failed": stack.statuses()["failed"] + len(dead),
            "unfinished": 50 + records - stack.statuses()["done"],
            "answers_by_minute": [n for _, n in sorted(model.answers_by_minute.items())],
        }


def measure_grid() -> list[dict[str, Any]]:
    """Each run lasts for some thousands of calls, the opening burst included."""
    rows = []
    for kind, (rate, minutes), latency, batches in product(
        KINDS, ((30, 60), (100, 20), (500, 10), (2000, 10)), (1, 3, 8), (Load.batches, (50, 50))
    ):
        load = Load(rate, latency, batches, output=75 * latency)
        if sum(min(batch, CONCURRENCY) for batch in batches) * MINUTE / latency >= 2 * rate:
            outcome = overload(KINDS[kind](load.per_minute), load, minutes, seed=1)
            rows.append(
                {"kind": kind, "calls_a_minute": rate, "latency": latency, "workers": len(batches)}
                | {"used": outcome.used, "throttled": outcome.throttled_share}
                | {"recovery_seconds": outcome.recovery}
            )
    return rows
