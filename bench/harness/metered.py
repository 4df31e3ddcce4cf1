"""A stack that counts all that AWS would bill.

An invocation's GB-seconds are computed. They are its measured CPU at the share of a core that its
memory buys, an assumed time for each AWS call as if none ran side by side, and an assumed time for
each model call. With a `TimedModel`, calls that really overlap are waited for only once.
"""

import json
import threading
import time
from collections import Counter
from typing import Any

from bench.harness.stack import MEGABYTES_FOR_A_CORE, ROOT, Invocation, Stack
from bench.harness.tables import Table, item_bytes
from bench.measures.ceilings import CALL_SECONDS
from glossline.config.root import Config
from glossline.local.configuration import load_config
from tests.support.models.model_server import Call, ModelServer

STARTER = ROOT / "cli/glossline_cli/starter/glossline.yaml"
"""The configuration that `glossline init` writes."""
# What a loopback cannot measure is assumed.
AWS_SECONDS = 0.010
# What AWS adds to the size of each item or index entry, and of each line of a log.
_ITEM_OVERHEAD, _LINE_OVERHEAD = 100, 26


class TimedModel:
    """A responder that takes `seconds` a call. `waited` counts calls that overlap as one."""

    def __init__(self, respond: Any, seconds: float) -> None:
        self.waited = 0.0
        self._respond = respond
        self._seconds = seconds
        self._busy_until = 0.0
        self._lock = threading.Lock()

    def __call__(self, call: Call) -> Any:
        with self._lock:
            now = time.monotonic()
            ends = now + self._seconds
            self.waited += (ends - max(now, self._busy_until)) / self._seconds
            self._busy_until = ends
        time.sleep(self._seconds)
        return self._respond(call)


class MeteredStack(Stack):
    """It has the starter's budget. Its invocations must run one at a time."""

    def __init__(
        self, config: Config, server: ModelServer, model: TimedModel | None = None
    ) -> None:
        with_budget = config.model_copy(update={"budget": load_config(STARTER).budget})
        super().__init__(with_budget, server.environ("bedrock"))
        self._server = server
        self._model = model
        for name, function in self.functions.items():
            assert function.get("Tracing") != "Active", f"{name}'s traces have no price here"

    def invoke(self, function: str, event: Any) -> Invocation:
        before = self._waited()
        invocation = super().invoke(function, event)
        megabytes = self.functions[function]["MemorySize"]
        working = invocation.cpu * max(1, MEGABYTES_FOR_A_CORE / megabytes)
        used: Any = self.cloud.used
        used["gb-seconds"] += (self._waited() - before + working) * megabytes / 1024
        used["cpu seconds"] += invocation.cpu
        used.update({"invocations": 1, "api requests": "httpMethod" in event})
        return invocation

    def units(self) -> Counter[str]:
        """All that has been used so far, and what is stored now."""
        used, log = Counter(self.cloud.used), self.log.read_bytes()
        used["aws calls"] = self.cloud.calls.total()
        used["log bytes"] = len(log) + _LINE_OVERHEAD * log.count(b"\n")
        used["s3 bytes"] = sum(map(len, self.cloud.objects.values()))
        for name, properties in self.template.resources("AWS::DynamoDB::Table"):
            table = self.cloud.tables.named[self.template.name(name)]
            used["table bytes"] += _stored_bytes(table) + _index_bytes(table)
            if "PointInTimeRecoverySpecification" in properties:
                used["backup bytes"] += _stored_bytes(table)
        return used

    def custom_metrics(self) -> set[str]:
        """Each metric that has been sent, with the values of its dimensions."""
        metrics = set()
        for line in map(json.loads, self.log.read_text("utf-8").splitlines()):
            for group in line.get("_aws", {}).get("CloudWatchMetrics", ()):
                values = [line[dimension] for dimension in group["Dimensions"][0]]
                metrics |= {" ".join([each["Name"], *values]) for each in group["Metrics"]}
        return metrics

    def _waited(self) -> float:
        calls = self._model.waited if self._model else len(self._server.exchanges)
        return calls * CALL_SECONDS + self.cloud.calls.total() * AWS_SECONDS


def _stored_bytes(table: Table) -> int:
    return sum(item_bytes(item) + _ITEM_OVERHEAD for item in table.items.values())


def _index_bytes(table: Table) -> int:
    entries = [table.entry(index, item) for index in table.indexes for item in table.items.values()]
    return sum(item_bytes(entry) + _ITEM_OVERHEAD for entry in entries if entry)
