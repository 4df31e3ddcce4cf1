"""Structured logs and embedded metrics, through Powertools."""

import threading
from collections import defaultdict
from typing import Any

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

from glossline.ports.runtime import Level, Log

NAMESPACE = "Glossline"


class PowertoolsTelemetry(Log):
    """Counts are added up here, because worker threads share them and Powertools takes no lock."""

    def __init__(self, stack: str) -> None:
        self.logger = Logger(service="glossline", utc=True, location=None)
        self._stack = stack
        self._lock = threading.Lock()
        self._counts: dict[tuple[tuple[str, str], ...], dict[str, float]] = defaultdict(dict)

    def write(self, level: Level, event: str, facts: dict[str, Any]) -> None:
        getattr(self.logger, level)(event, extra=facts)

    def count(self, metric: str, amount: float = 1, **dimensions: str) -> None:
        with self._lock:
            amounts = self._counts[tuple(sorted(dimensions.items()))]
            amounts[metric] = amounts.get(metric, 0) + amount

    def flush(self) -> None:
        with self._lock:
            counts, self._counts = self._counts, defaultdict(dict)
        for dimensions, amounts in counts.items():
            metrics = EphemeralMetrics(namespace=NAMESPACE, service=self._stack)
            for name, value in dimensions:
                metrics.add_dimension(name, str(value))
            for metric, amount in amounts.items():
                unit = MetricUnit.Seconds if metric.endswith("Seconds") else MetricUnit.Count
                metrics.add_metric(metric, unit, amount)
            metrics.flush_metrics()
