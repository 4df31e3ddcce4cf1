"""Whether an audit's interval holds the truth, and how long `audit` and `quality` take.

Coverage: `python -m bench.measures.audits coverage`. Each simulated audit runs the real routes on
3,000 values in memory, whose accuracy is known. Editors have fixed half of the wrong values before
the draw. After it they fix half of the wrong ones in the audit queue, having found them elsewhere.
The auditor then judges the queue in its order, and stops somewhere in its second half.

Speed: `python -m bench.measures.audits speed`. The median CPU milliseconds of five calls, on the
local state of the benchmark `review`. Each draw is of 100 values, and 500 are judged for `quality`.
Each call opens the state anew, as a command does, so that no record is in its cache.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from bench.measures.review import CONFIG, fill
from glossline.client.api import Client
from glossline.local.configuration import checked
from glossline.local.stack import open_stack
from tests.support.auditing import simulated_audit, with_accuracy

_ACCURACIES = (0.7, 0.8, 0.9, 0.95)
_AUDITS_OF_EACH = 250


def measure_coverage() -> dict[str, int]:
    """For each true accuracy, how many of its audits gave an interval that holds it."""
    held = {}
    seeds = Random(0)
    for accuracy in _ACCURACIES:
        forms = with_accuracy(accuracy)
        totals = [simulated_audit(forms, seeds.random()) for _ in range(_AUDITS_OF_EACH)]
        held[str(accuracy)] = sum(total.low <= accuracy <= total.high for total in totals)
    return held


def measure_speed() -> dict[str, dict[str, float]]:
    return {str(records): _speed(records) for records in (1_000, 100_000)}


def _speed(records: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with open_stack(checked(CONFIG), folder, {}) as stack:
            fill(stack, Client(send=stack.send), records)
        audit = _milliseconds(folder, lambda client: client.audit("label", 100))
        queue = _milliseconds(folder, lambda client: client.review_queue("label", "*", audit=True))
        with _opened(folder) as client:
            drawn = client.review_cells("label", "*", audit=True)
            client.review("label", [cell.decision("approve") for cell in drawn])
            if client.quality("label").total.audited != 500:
                raise RuntimeError("not every drawn value was counted")
        quality = _milliseconds(folder, lambda client: client.quality("label"))
        return {"audit": audit, "queue": queue, "quality": quality}


@contextmanager
def _opened(folder: Path) -> Iterator[Client]:
    with open_stack(checked(CONFIG), folder, {}) as stack:
        yield Client(send=stack.send)


def _milliseconds(folder: Path, call: Callable[[Client], object]) -> float:
    times = []
    for _ in range(5):
        with _opened(folder) as client:
            began = time.process_time()
            call(client)
            times.append(time.process_time() - began)
    return round(1000 * statistics.median(times), 1)


if __name__ == "__main__":
    measure = {"coverage": measure_coverage, "speed": measure_speed}[sys.argv[1]]
    print(json.dumps(measure(), indent=1))
