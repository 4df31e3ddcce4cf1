"""Cold starts and a lone save's latency, beside those of another checkout, in one run.

python -m bench.before CHECKOUT

Both sides run on this layer's libraries and take turns. `cpu` is the least of several cold starts,
in seconds, and `warm` the median of a function's CPU for one record. Latency is modelled: the model
call, each AWS call, and CPU at the share of a core that the function's memory buys. Init is assumed
to get a whole core. The time that events spend in queues is the same on both sides, and left out.
The saves are outside the sample of the second reading.
"""

import gzip
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from bench.harness import inputs
from bench.harness.jobs import EXTRACT
from bench.harness.metered import AWS_SECONDS
from bench.harness.stack import MEGABYTES_FOR_A_CORE, ROOT, Invocation, Stack
from bench.measures.ceilings import CALL_SECONDS
from bench.measures.scaling import respond, work_off
from bench.measures.starts import ROUNDS, Layer
from glossline.config.compiled import to_compiled
from glossline.entry.wiring import COMPILED_CONFIG
from glossline.local.configuration import checked
from tests.support.models.model_server import ModelServer
from tests.support.stack import read_once

WARM_RECORDS = 30
WORKER_SIZES = (256, 320, 512, 1024)
_WORKERS = {"label": "TranslateFunction", "job": "ExtractFunction"}
_TYPES = {
    "label": {"translate": {"fields": ["text"], "languages": inputs.LANGUAGES}},
    "job": {"extract": EXTRACT, "formats": {"description": "html"}},
}


class Run(NamedTuple):
    """One record, from its save until its events are out."""

    invocations: list[Invocation]
    aws_calls: int

    def latency(self, megabytes: Mapping[str, int]) -> float:
        working = sum(
            i.init + (i.cpu - i.init) * max(1, MEGABYTES_FOR_A_CORE / megabytes[i.function])
            for i in self.invocations
        )
        return CALL_SECONDS + self.aws_calls * AWS_SECONDS + working

    def cpu(self, function: str) -> float:
        return sum(i.cpu for i in self.invocations if i.function == function)


def _stack(checkout: Path, layer: Layer, folder: Path, environ: Mapping[str, str]) -> Stack:
    shutil.copytree(checkout / "shared" / "glossline", folder / "glossline")
    reads_by_default = (folder / "glossline" / "pipeline" / "sampling.py").exists()
    settings = read_once({"types": _TYPES}) if reads_by_default else {"types": _TYPES}
    (folder / COMPILED_CONFIG).write_text(to_compiled(checked(settings, ROOT)), "utf-8")
    subprocess.run([layer.python, "-m", "compileall", "-q", folder], check=True)
    handlers = {f"{p.parent.name.title()}Function": p for p in checkout.glob("functions/*/app.py")}
    environ = {**environ, "PYTHONPATH": f"{folder}:{layer.folder}"}
    stack = Stack(None, environ, handlers=handlers, python=layer.python)
    template = (checkout / "template.yaml").read_text("utf-8")
    for name, size in re.findall(r"(?ms)^  (\w+Function):$.*?MemorySize: (\d+)", template):
        if name in stack.functions:  # A default stack leaves some functions out.
            stack.functions[name]["MemorySize"] = int(size)
    return stack


def _run(stack: Stack, type_name: str, number: int) -> Run:
    body = inputs.label(number) if type_name == "label" else inputs.job(number, 5_000)
    stack.invocations.clear()
    stack.cloud.calls.clear()
    stack.save(body)
    work_off(stack)
    if stack.statuses().keys() != {"done"}:
        raise RuntimeError(f"not every record was filled: {dict(stack.statuses())}")
    return Run(list(stack.invocations), stack.cloud.calls.total())


def _figures(stack: Stack, worker: str, runs: list[Run]) -> Iterator[tuple[str, Any]]:
    cold, warm = runs[:ROUNDS], runs[ROUNDS:]
    sizes = {name: function["MemorySize"] for name, function in stack.functions.items()}
    for function in ("SaveFunction", worker, "AnnounceFunction"):
        yield (
            function,
            {
                "cpu": min(run.cpu(function) for run in cold),
                "warm": median(run.cpu(function) for run in warm),
            },
        )
    yield "cold_latency", min(run.latency(sizes) for run in cold)
    yield "warm_latency", median(run.latency(sizes) for run in warm)
    for size in WORKER_SIZES:
        yield f"warm_latency_at_{size}", median(r.latency(sizes | {worker: size}) for r in warm)


def measure_before(layer: Layer, checkout: Path) -> dict[str, Any]:
    # The layers of older checkouts held the detector's model unpacked.
    model = layer.folder / "py3langid" / "data" / "model.npz"
    model.write_bytes(gzip.decompress(model.with_suffix(".npz.gz").read_bytes()))
    with ExitStack() as running:
        server = running.enter_context(ModelServer(respond, count_tokens=len))
        folder = Path(running.enter_context(TemporaryDirectory()))
        stacks = {
            side: running.enter_context(
                _stack(root, layer, folder / side, server.environ("bedrock"))
            )
            for side, root in {"before": checkout.resolve(), "now": ROOT}.items()
        }
        results: dict[str, Any] = defaultdict(dict)
        for type_name, worker in _WORKERS.items():
            runs = defaultdict(list)
            for number in range(ROUNDS + WARM_RECORDS):
                for side, stack in stacks.items():
                    if number < ROUNDS:
                        stack.go_cold()
                    runs[side].append(_run(stack, type_name, number))
            for side, stack in stacks.items():
                results[type_name][side] = dict(_figures(stack, worker, runs[side]))
    return dict(results)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print(json.dumps(measure_before(Layer.build(Path(scratch)), Path(sys.argv[1])), indent=1))
