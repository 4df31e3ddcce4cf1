"""The live workers' memory after a long and varied run, in one process each.

python -m bench.measures.warm

The workers run on the built layers and Lambda's Python, and reach AWS and the model over TLS.
They are first sent 100 languages, as sources and as targets, and then the inputs of `largest`.
Most answers are wrong, so that every check and repair runs.

`held` is the peak without mapped files, which Linux drops when memory runs short. It is what must
fit. `resident` is the peak with them.
"""

import json
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench.harness import inputs
from bench.harness.stack import Stack
from bench.measures import largest
from bench.measures.starts import Layer
from glossline.local.configuration import checked
from glossline.records import capacity
from glossline.records.cells import Task
from tests.support.models.model_server import Call, ModelServer
from tests.support.stand_ins.tls import Certificate

_WORKERS = {"TranslateMapping": "TranslateFunction", "ExtractMapping": "ExtractFunction"}
_LANGUAGES = ["en", *largest.MANY_LANGUAGES]
# The worker must have met the large inputs' languages, or it would only pass those on.
_OF_LARGE_INPUTS = [
    *largest.TYPES["book"]["translate"]["languages"],
    *largest.TYPES["manual"]["translate"]["languages"],
]
_PREFERRED = list(dict.fromkeys(["en", *_OF_LARGE_INPUTS, *_LANGUAGES[::3]]))
_USUAL_LANGUAGES = _PREFERRED[: capacity.SMALL_LANGUAGES[Task.TRANSLATE]]
_FACTS = ("", " 25 kg by 3 March 2027.", " It costs $1,200.50 for two weeks.", " <b>Five</b> km.")
_ROUNDS, _BATCH, _LANGUAGES_A_RECORD = 24, 10, len(_USUAL_LANGUAGES) - 1
_LARGE_CASES = ("articles", "leaves", "book", "invoices", "replies", "contracts")
_SMALL_VERSIONS = {"book": {"chapters": ["A start."]}, "contracts": {"text": "A start."}}
_MEGABYTE = 2**20


class _Model:
    def __init__(self) -> None:
        self.before_answering: list[Callable[[], None]] = []

    def __call__(self, call: Call) -> Any:
        if self.before_answering:
            self.before_answering.pop()()
        return largest.respond(call)


def _in_many_languages(number: int) -> Iterator[dict[str, Any]]:
    """A label and an invoice, each in another source language than the last."""
    rng = random.Random(number)
    # The worker passes on most of the others, so it needs these to be kept busy at its limit.
    is_usual = number < 4 * _BATCH or number % 2
    languages = _USUAL_LANGUAGES if is_usual else _LANGUAGES
    source = languages[number // 2 % len(languages)]
    head = {"id": str(number), "base_language": source}
    targets = rng.sample(languages, rng.choice((3, 7, 20, _LANGUAGES_A_RECORD)))
    text = inputs.sentence(rng) + rng.choice(_FACTS)
    yield {**head, "type": "atlas", "languages": targets, "fields": {"text": text}}
    invoice = largest.invoice(5 + number % 40)[0] + rng.choice(_FACTS)
    yield {**head, "type": "invoice", "fields": {"text": f"Copy {number}\n{invoice}"}}


def _batches() -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """The stage of the run, and the saves that wait in the queues together."""
    for first in range(0, _ROUNDS * _BATCH, _BATCH):
        numbers = range(first, first + _BATCH)
        yield "languages", [save for number in numbers for save in _in_many_languages(number)]
    for case in _LARGE_CASES:
        type_name, records, fields = largest.CASES[case]
        named = ({"id": f"{case}-{n}", "fields": fields(n)} for n in range(records))
        yield case, [{"type": type_name, **save} for save in named]


def measure_warm(layer: Layer) -> dict[str, Any]:
    model = _Model()
    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer(model, count_tokens=lambda text: len(text) // 4) as server,
    ):
        certificate = Certificate(Path(folder))
        server.url = certificate.secure(server._http)
        environ = server.environ("bedrock")
        environ |= dict.fromkeys(("AWS_CA_BUNDLE", "SSL_CERT_FILE"), str(certificate.bundle))
        # Over TLS, botocore would upload in chunks, which the stand-in for S3 cannot read.
        environ["AWS_REQUEST_CHECKSUM_CALCULATION"] = "when_required"
        with layer.stack(checked({"types": largest.TYPES}), environ) as stack:
            stack.environ["AWS_ENDPOINT_URL"] = certificate.secure(stack.cloud._http)
            return _run(stack, model) | {"calls": len(server.calls)}


def _run(stack: Stack, model: _Model) -> dict[str, Any]:
    results = {name: {"size": stack.functions[name]["MemorySize"]} for name in _WORKERS.values()}
    with largest.most_held(stack) as held:
        for stage, saves in _batches():
            for save in saves:
                stack.save(save)
            for mapping, function in _WORKERS.items():
                while stack.deliver(mapping):
                    pass
                results[function][f"held after {stage}"] = held[function] // _MEGABYTE
            stack.records.stream.clear()
        for function, result in results.items():
            result["held"] = held[function] // _MEGABYTE
        _overtake_requests(stack)
        for function, result in results.items():
            result["held when overtaken"] = held[function] // _MEGABYTE
        _overtake_calls(stack, model)
    for function, result in results.items():
        [instance] = stack.idle[function]
        [first, *_] = (each for each in stack.invocations if each.function == function)
        result["held when overtaken in a call"] = held[function] // _MEGABYTE
        result["resident"] = instance.memory("VmHWM") // _MEGABYTE
        result["init cpu"] = round(first.init, 2)
    return results


def _overtake_requests(stack: Stack) -> None:
    """A live worker reads a huge record that grew while its request waited."""
    for case, small in _SMALL_VERSIONS.items():
        type_name, _, fields = largest.CASES[case]
        for version in (small, fields(0)):
            stack.save({"type": type_name, "id": "overtaken", "fields": version})
    for mapping in _WORKERS:
        stack.deliver(mapping)


def _overtake_calls(stack: Stack, model: _Model) -> None:
    """A live worker also reads, and writes, one that grew while the model was answering."""
    for mapping, (case, small) in zip(_WORKERS, _SMALL_VERSIONS.items(), strict=True):
        type_name, _, fields = largest.CASES[case]
        head = {"type": type_name, "id": "overtaken-in-a-call"}
        stack.save({**head, "fields": small})
        model.before_answering.append(partial(stack.save, {**head, "fields": fields(0)}))
        stack.deliver(mapping)
        assert not model.before_answering, f"{mapping} called no model"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure_warm(Layer.build(Path(scratch))), indent=1))
