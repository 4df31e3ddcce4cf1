"""Cold starts from the built layer, and the warm save, each beside what it cannot do without.

All figures are CPU seconds of a fresh process, interpreter included: a Lambda function is billed a
share of a core, and CPU time is steadier than the clock. The two sides take turns, on Python 3.13,
and each figure is a median. Init is compared with bare imports and clients, and a first reply with
a process that makes the same calls too.
"""

import json
import os
import platform
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from botocore import xform_name
from uv import find_uv_bin

from bench.harness.jobs import Ad, Baseline, answer, job_config, saves
from bench.harness.stack import ROOT, Invocation, Stack
from glossline.config.root import Config
from glossline.local.configuration import load_config
from glossline_cli.deploying.layer import RUNTIME, build_layer
from tests.support.models.model_server import ModelServer

ROUNDS = 5
WARM_SAVES = 300
BARE = {"SweepFunction": ROOT / "bench" / "bare.py"}
"""The bare handler takes the place of a function that these measures do not need."""
SAVE_IMPORTS = [
    "boto3",
    "pydantic:BaseModel",
    "pydantic:TypeAdapter",
    "pydantic:Field",
    "aws_lambda_powertools:Logger",
    "aws_lambda_powertools.utilities.typing:LambdaContext",
]
WORKER_IMPORTS = [*SAVE_IMPORTS, "jsonschema", "babel", "regex", "anthropic"]
_WORKER_LAYERS = ("common", "detector", "models")
_SERVICES = {"GetItem": "dynamodb", "PutItem": "dynamodb", "PutEvents": "events"}


@dataclass(frozen=True)
class Layer:
    """`folder` is the layer's `python/`. `python` is a 3.13 that has no packages of its own."""

    folder: Path
    python: Path
    baseline_python: Path
    """A 3.13 with instructor."""

    @classmethod
    def build(cls, artifacts: Path) -> "Layer":
        """As `glossline build` makes it, but for this machine's processor."""
        for name in _WORKER_LAYERS:  # Lambda too unpacks all of a function's layers in one folder.
            built = artifacts / name
            build_layer(built, name, load_config(ROOT / "glossline.yaml"), platform.machine())
            shutil.copytree(built / "python", artifacts / "python", dirs_exist_ok=True)
        groups = [f"--only-group=layer-{name}" for name in _WORKER_LAYERS]
        venv = ROOT / ".tools" / "bench"
        sync = [find_uv_bin(), "sync", "--quiet", "--frozen", "--compile-bytecode"]
        subprocess.run(
            [*sync, *groups, "--only-group=bench", f"--python={RUNTIME}"],
            cwd=ROOT,
            # pyenv hides a version until it is named.
            env={**os.environ, "UV_PROJECT_ENVIRONMENT": str(venv), "PYENV_VERSION": RUNTIME},
            check=True,
        )
        python = venv / "bin" / "python"
        return cls(artifacts / "python", python.resolve(), python)

    def stack(self, config: Config, environ: Mapping[str, str] | None = None) -> Stack:
        environ = {**(environ or {}), "PYTHONPATH": str(self.folder)}
        return Stack(config, environ, handlers=BARE, python=self.python)


def job(number: int) -> dict[str, Any]:
    """A save that starts both tasks, in the repository's own configuration."""
    fields = {
        "title": f"Baker {number}",
        "summary": "Bake bread for {{name}}.",
        "description": "<p>A senior role with night shifts, paying 52,000 EUR a year.</p>" * 30,
    }
    return {"type": "job", "id": str(number), "fields": fields}


def _medians(rounds: Callable[[int], Iterator[tuple[str, float]]]) -> dict[str, float]:
    samples = defaultdict(list)
    for number in range(ROUNDS):
        for name, seconds in rounds(number):
            samples[name].append(seconds)
    return {name: median(seconds) for name, seconds in samples.items()}


def _bare(stack: Stack, **event: Any) -> float:
    stack.go_cold()
    return stack.invoke("SweepFunction", event).cpu


def _calls_of_last_save(stack: Stack) -> list[tuple[str, str, dict[str, Any]]]:
    """The same requests again. They name another key, so that they too meet no item."""
    bodies = json.loads(json.dumps(stack.cloud.last_body))
    for key in (bodies["GetItem"]["Key"], bodies["PutItem"]["Item"]):
        key["record"]["S"] += "-bare"
    return [(service, xform_name(name), bodies[name]) for name, service in _SERVICES.items()]


def measure_cold_save(layer: Layer) -> dict[str, float]:
    with layer.stack(load_config(ROOT / "glossline.yaml")) as stack:

        def rounds(number: int) -> Iterator[tuple[str, float]]:
            stack.go_cold()
            stack.save(job(number))
            yield "imports", stack.invocations[-1].init
            yield "first_save", stack.invocations[-1].cpu
            calls = _calls_of_last_save(stack)
            clients = sorted(set(_SERVICES.values()))
            yield "bare_imports", _bare(stack, imports=SAVE_IMPORTS, clients=clients)
            yield "bare_calls", _bare(stack, imports=SAVE_IMPORTS, clients=clients, calls=calls)

        cpu = _medians(rounds)
    return {
        **cpu,
        "imports_ratio": cpu["imports"] / cpu["bare_imports"],
        "first_save_ratio": cpu["first_save"] / cpu["bare_calls"],
    }


def measure_cold_worker(layer: Layer, ads: Sequence[Ad]) -> dict[str, Any]:
    bodies = list(saves(ads[:1], ROUNDS))

    def first_result(stack: Stack, number: int) -> Invocation:
        stack.submit(bodies[number : number + 1])
        if "IngestMapping" in stack.mappings:
            stack.deliver("IngestMapping")
        stack.go_cold()
        invocation = stack.deliver("ExtractMapping")
        if not invocation or stack.statuses() != {"done": number + 1}:
            raise RuntimeError(f"a cold worker gave no result: {stack.statuses()}")
        return invocation

    with (
        ModelServer(answer) as server,
        layer.stack(job_config(), server.environ("converse")) as converse,
        layer.stack(job_config(), server.environ("bedrock")) as bedrock,
        Baseline(server.environ("bedrock"), python=layer.baseline_python) as baseline,
    ):

        def rounds(number: int) -> Iterator[tuple[str, float]]:
            yield "converse", first_result(converse, number).cpu
            yield "instructor", first_result(baseline, number).cpu
            yield "bedrock", first_result(bedrock, number).cpu
            yield "bare_imports", _bare(bedrock, imports=WORKER_IMPORTS)
            clients = {"clients": ["dynamodb"], "claude": True}
            yield "bare_clients", _bare(bedrock, imports=WORKER_IMPORTS, **clients)

        cpu = _medians(rounds)
    return {
        **cpu,
        "converse_of_instructor": cpu["converse"] / cpu["instructor"],
        "bedrock_of_bare_imports": cpu["bedrock"] / cpu["bare_imports"],
        "bedrock_of_bare_clients": cpu["bedrock"] / cpu["bare_clients"],
    }


def measure_warm_save(layer: Layer) -> dict[str, float]:
    ours, bare, most_calls = [], [], 0
    with layer.stack(load_config(ROOT / "glossline.yaml")) as stack:
        stack.invoke("SweepFunction", {"clients": sorted(set(_SERVICES.values()))})
        for number in range(WARM_SAVES):
            stack.cloud.calls.clear()
            stack.save(job(number))
            ours.append(stack.invocations[-1].cpu)
            most_calls = max(most_calls, stack.cloud.calls.total())
            bare.append(stack.invoke("SweepFunction", {"calls": _calls_of_last_save(stack)}).cpu)
    return {
        "calls": most_calls,
        "ours": median(ours),
        "bare": median(bare),
        "ratio": median(ours) / median(bare),
    }
