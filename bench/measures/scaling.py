"""Ten times the records, and ten times the text: what each record and each byte then costs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import yaml

from bench.harness.inputs import GROUPS, LANGUAGES, job, label, translate
from bench.harness.stack import ROOT, Stack
from glossline.engines import mock
from glossline.extraction.prompts import untagged
from glossline.local.configuration import checked
from glossline.translation.prompts import read_request, write_answer
from tests.support.models.long_texts import read_like_a_model
from tests.support.models.model_server import Call, ModelServer

RECORDS = 200
CHARACTERS = 40_000


def respond(call: Call) -> Any:
    if call.purpose == "extract" and "supplier" in call.schema["properties"]:
        return read_like_a_model(untagged(call.messages[0].text)["text"], call.schema)
    if call.purpose != "translate":
        return mock.answer(call)
    question = read_request(call.messages[0].text)
    return write_answer(question, lambda item, language: translate(item.text, language))


@contextmanager
def warm_stack(**more_types: Any) -> Iterator[Stack]:
    """The repository's own types, with one warm instance of each function that works."""
    types = yaml.safe_load((ROOT / "glossline.yaml").read_text("utf-8"))["types"]
    for settings in types.values():
        settings["translate"]["languages"] = LANGUAGES
    config = checked({"types": types | more_types, "editors": GROUPS}, ROOT)
    with (
        ModelServer(respond, count_tokens=len) as server,
        Stack(config, server.environ("bedrock")) as stack,
    ):
        stack.import_records([label("warm"), job("warm", CHARACTERS)])
        work_off(stack)
        stack.invocations.clear()
        yield stack


def work_off(stack: Stack) -> None:
    """One trigger at a time, so that no second instance starts cold."""
    while stack.statuses()["pending"] or stack.records.stream:
        delivered = [name for name in stack.mappings if stack.deliver(name)]
        if not delivered and not stack.invoke("SweepFunction", {}).response["requested"]:
            raise RuntimeError(f"the work is stuck: {dict(stack.statuses())}")


def measure_scaling() -> dict[str, Any]:
    with warm_stack() as stack:
        records = [_records(stack, number) for number in (RECORDS, 10 * RECORDS)]
    with warm_stack() as stack:
        text = [_text(stack, size) for size in (CHARACTERS, 10 * CHARACTERS)]
    return {"records": _compared(*records), "text": _compared(*text)}


def _records(stack: Stack, number: int) -> dict[str, float]:
    """Memory is the largest function's whole peak, not divided: batches should keep it flat."""
    cpu = _cpu(stack, [label(f"{number}-{index}") for index in range(number)])
    peak = max(instance.memory("VmHWM") for _, instance in stack.started)
    return {"size": number, "cpu": cpu / number, "memory": peak}


def _text(stack: Stack, size: int) -> dict[str, float]:
    """Memory is the most that one invocation allocates, for each byte."""
    cpu = min(_cpu(stack, [job(f"{size}-{attempt}", size)]) for attempt in range(2))
    stack.trace = True
    _cpu(stack, [job(f"{size}-traced", size)])
    stack.trace = False
    peak = max(invocation.allocated for invocation in stack.invocations)
    return {"size": size, "cpu": cpu / size, "memory": peak / size}


def _cpu(stack: Stack, bodies: list[dict[str, Any]]) -> float:
    stack.invocations.clear()
    stack.import_records(bodies)
    work_off(stack)
    if stack.statuses().keys() != {"done"}:
        raise RuntimeError(f"not every record was filled: {dict(stack.statuses())}")
    return sum(invocation.cpu for invocation in stack.invocations)


def _compared(small: Mapping[str, float], large: Mapping[str, float]) -> dict[str, Any]:
    ratios = {f"{name}_ratio": large[name] / small[name] for name in ("cpu", "memory")}
    return {"small": small, "large": large, **ratios}
