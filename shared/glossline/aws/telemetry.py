"""Structured logs, and metrics in CloudWatch's embedded format. Every byte of both is billed."""

import json
import threading
import time
from collections import defaultdict
from typing import Any, NamedTuple

from aws_lambda_powertools import Logger

from glossline.ports.runtime import Level, Log

NAMESPACE = "Glossline"


class PowertoolsTelemetry(Log):
    """Counts are added up here, because worker threads share them."""

    def __init__(self, stack: str) -> None:
        # CloudWatch notes each line's time, and its stream's name holds the function's.
        self.logger = Logger(service="glossline", location=None, timestamp=None, xray_trace_id=None)
        self.logger.remove_keys(["service"])
        self.invocation: dict[str, str] = {}
        """Names the running invocation, in warnings and errors."""
        self._stack = stack
        self._lock = threading.Lock()
        self._counts: dict[tuple[tuple[str, str], ...], dict[str, float]] = defaultdict(dict)

    def write(self, level: Level, event: str, facts: dict[str, Any]) -> None:
        extra = facts if level == "info" else facts | self.invocation
        getattr(self.logger, level)(event, extra=extra)

    def count(self, metric: str, amount: float = 1, **dimensions: str) -> None:
        # A count of zero changes no sum, so it is not sent. A duration of zero is.
        if amount or metric.endswith("Seconds"):
            with self._lock:
                amounts = self._counts[tuple(sorted(dimensions.items()))]
                amounts[metric] = amounts.get(metric, 0) + amount

    def flush(self) -> None:
        """Print the counts. Those whose names and values do not clash share a line."""
        with self._lock:
            counts, self._counts = self._counts, defaultdict(dict)
        lines: list[_MetricsLine] = []
        for dimensions, amounts in counts.items():
            names = {"service": self._stack, **dict(dimensions)}
            line = next((line for line in lines if line.can_take(names, amounts)), None)
            if line is None:
                line = _MetricsLine(values={}, groups=[])
                lines.append(line)
            line.values.update(names | amounts)
            metrics = [{"Name": metric} for metric in amounts]
            line.groups.append(
                {"Namespace": NAMESPACE, "Dimensions": [[*names]], "Metrics": metrics}
            )
        for line in lines:
            head = {"Timestamp": int(time.time() * 1000), "CloudWatchMetrics": line.groups}
            print(json.dumps({"_aws": head, **line.values}, separators=(",", ":")))


class _MetricsLine(NamedTuple):
    values: dict[str, Any]
    """Each dimension's value and each metric's amount, by name."""
    groups: list[dict[str, Any]]

    def can_take(self, dimensions: dict[str, str], amounts: dict[str, float]) -> bool:
        agrees = all(self.values.get(name, value) == value for name, value in dimensions.items())
        return agrees and self.values.keys().isdisjoint(amounts)
