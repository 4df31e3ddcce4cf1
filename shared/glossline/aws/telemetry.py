"""Structured logs, and metrics in CloudWatch's embedded format. Every byte of both is billed."""

import json
import logging
import resource
import threading
import time
from collections import defaultdict
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from aws_lambda_powertools import Logger

from glossline.aws import tracing
from glossline.ports.runtime import Level, Log

NAMESPACE = "Glossline"
_NOTABLE_MEGABYTES = 10


class PowertoolsTelemetry(Log):
    """Counts are added up here, because worker threads share them."""

    def __init__(self, stack: str) -> None:
        # CloudWatch notes each line's time, and its stream's name holds the function's.
        self.logger = Logger(service="glossline", location=None, timestamp=None, xray_trace_id=None)
        self.logger.remove_keys(["service"])
        # Lambda sets the root logger to INFO, at which `httpx2` logs every model call.
        logging.getLogger().setLevel(logging.WARNING)
        self.invocation: dict[str, str] = {}
        """Names the running invocation, in warnings and errors."""
        self._stack = stack
        self._logged_peak = 0
        self._lock = threading.Lock()
        self._counts: dict[tuple[tuple[str, str], ...], dict[str, float]] = defaultdict(dict)

    def write(self, level: Level, event: str, facts: dict[str, Any]) -> None:
        extra = facts if level == "info" else facts | self.invocation
        if trace := tracing.current_trace():
            extra = extra | {"trace_id": trace["trace_id"]}
        getattr(self.logger, level)(event, extra=extra)

    def traced(self, model: str, purpose: str) -> AbstractContextManager[None]:
        return tracing.remote_call(model, purpose=purpose)

    def log_peak_memory(self, **facts: Any) -> None:
        """Log the process's peak memory the first time, and then whenever it has grown notably."""
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024  # Linux counts in KB.
        if peak >= self._logged_peak + _NOTABLE_MEGABYTES:
            self._logged_peak = peak
            self.log("peak memory", peak_mb=peak, **facts)

    def count(self, metric: str, amount: float = 1, **dimensions: str) -> None:
        # A zero is not sent: CloudWatch bills a metric for each hour in which it gets a value.
        if amount:
            with self._lock:
                amounts = self._counts[tuple(sorted(dimensions.items()))]
                amounts[metric] = amounts.get(metric, 0) + amount

    def flush(self) -> None:
        """Print the counts as CloudWatch metrics, on as few log lines as fit, and reset them."""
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
        """Whether the line has none of these metrics, and no other value for these dimensions."""
        agrees = all(self.values.get(name, value) == value for name, value in dimensions.items())
        return agrees and self.values.keys().isdisjoint(amounts)
