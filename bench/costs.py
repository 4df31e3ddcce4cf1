"""What a million records cost, from the units that the real handlers use.

    python -m bench.costs DATA [--json]

About 60 labels and 60 ads are saved through the API, one at a time. A record saved alone shares no
invocation and no call, and no input token gets the cache's discount, so this is the expensive case.
For `bulk_label`, the whole catalog is sent to `POST /imports`, and the sweep feeds the bulk lane.

Each is measured with no second reading and with every record read. The result lies between them,
at the share that `proofread: auto` reads of a stream without faults.

An invocation's GB-seconds are computed: an assumed time for each of its model calls and AWS calls,
as if none ran side by side, plus its measured CPU at the share of a core that its memory buys.
Storage, backups, traces, metrics, alarms, cold starts and the polling of empty queues are left out.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bench.catalog_cost import Catalog, Translators, bill
from bench.harness.jobs import Ad, Save, answer, job_config, saves
from bench.harness.stack import Invocation, Stack
from bench.harness.tokens import token_counter
from bench.meaning import read
from bench.measures.ceilings import CALL_SECONDS, ads_a_day
from bench.measures.scaling import work_off
from glossline.config.root import Config
from glossline.engines.models import price_of
from glossline.engines.registry import default_model
from glossline.pipeline.sampling import LEAST_SHARE
from glossline.pipeline.spending import cost
from tests.support.models.model_server import ModelServer

MILLION = 1_000_000
# US dollars for one unit, in us-east-1, with no free tier. Lambda's GB-second is from
# https://cloudchipr.com/blog/aws-lambda-pricing (2024), and DynamoDB's units are from
# https://airbyte.com/data-engineering-resources/dynamodb-pricing. The other prices are assumed.
PRICES = {
    "Lambda": {"gb-seconds": 0.0000133334, "invocations": 0.20 / MILLION},
    "DynamoDB": {"write units": 0.625 / MILLION, "read units": 0.125 / MILLION},
    # A fair queue adds $0.10 to $0.40: https://cloudburn.io/blog/amazon-sqs-pricing (2026).
    "SQS": {"sqs requests": 0.50 / MILLION},
    "EventBridge": {"events": 1.00 / MILLION},
    "API Gateway": {"api requests": 3.50 / MILLION},
    "S3": {"s3 writes": 5.00 / MILLION, "s3 reads": 0.40 / MILLION},
    "CloudWatch Logs": {"log bytes": 0.50 / 2**30},
}
# What a loopback cannot measure is assumed.
AWS_SECONDS = 0.010
MEGABYTES_FOR_A_CORE = 1769
_SAMPLE = 60


def measure_costs(catalog: Catalog, ads: Sequence[Ad]) -> dict[str, Any]:
    people = Translators()
    people.learn(catalog)
    labels, some = catalog.records(), _spread(ads)
    ad = _sampled(job_config, answer, list(saves(some, len(some))), _one_at_a_time)
    return {
        "label": _priced(_sampled(catalog.config, people, _spread(labels), _one_at_a_time)),
        "ad": {**_priced(ad), "a_day": ads_a_day(ad)},
        "bulk_label": _priced(_sampled(catalog.config, people, labels, _in_bulk)),
    }


def aws_dollars(measured: dict[str, Any]) -> float:
    return float(sum(measured["dollars"][service] for service in PRICES))


def _spread(items: Sequence[Any]) -> Sequence[Any]:
    return items[:: max(1, len(items) // _SAMPLE)]


def _priced(units: dict[str, float]) -> dict[str, Any]:
    tokens = {name: round(MILLION * units[name]) for name in ("input", "output")}
    price = price_of(default_model("bedrock") or "")
    all_read = {name: round(MILLION * units[f"{name}, all read"]) for name in tokens}
    floor = sum(_dollars(_floor(units)).values())
    return {
        "units": units,
        "dollars": {"Model": cost(tokens, price), **_dollars(units)},
        "floor": floor,
        "model_if_all_read": cost(all_read, price),
    }


def _dollars(units: dict[str, float]) -> dict[str, float]:
    return {
        service: MILLION * sum(units.get(unit, 0) * price for unit, price in prices.items())
        for service, prices in PRICES.items()
    }


def _floor(units: dict[str, float]) -> dict[str, float]:
    """The least that this architecture could use, with no lease, index, memory or count of tokens.

    That is a save and an answer of 1 KB each, a message to the worker, an event to the caller, and
    the smallest function waiting for the model. In bulk, ten records share each message's requests.
    """
    is_live = units["api requests"] > 0.5
    alone = {"api requests": 1, "invocations": 2, "events": 2, "sqs requests": 3}
    waiting = min(1, units["model calls"]) * CALL_SECONDS * 128 / 1024
    return {"write units": 2, "read units": 1, "gb-seconds": waiting} | (
        alone if is_live else {"events": 1, "sqs requests": 0.3}
    )


def _one_at_a_time(stack: Stack, bodies: Sequence[Save]) -> None:
    for body in bodies:
        stack.save(body)
        work_off(stack)


def _in_bulk(stack: Stack, bodies: Sequence[Save]) -> None:
    stack.import_records(bodies)
    work_off(stack)


class MeteredStack(Stack):
    """Adds each invocation to `cloud.used`. They must run one at a time."""

    server: ModelServer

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

    def _waited(self) -> float:
        return len(self.server.exchanges) * CALL_SECONDS + self.cloud.calls.total() * AWS_SECONDS


def _sampled(config: Callable[[float], Config], *run: Any) -> dict[str, float]:
    unread, read = _units(config(0), *run), _units(config(1), *run)
    mixed = {
        name: (1 - LEAST_SHARE) * unread.get(name, 0) + LEAST_SHARE * amount
        for name, amount in read.items()
    }
    return mixed | {f"{name}, all read": read[name] for name in ("input", "output")}


def _units(
    config: Config,
    responder: Any,
    bodies: Sequence[Save],
    send: Callable[[Stack, Sequence[Save]], None],
) -> dict[str, float]:
    """What each record uses, on average. The first only warms the functions."""
    with (
        ModelServer(responder, count_tokens=token_counter()) as server,
        MeteredStack(config, server.environ("bedrock")) as stack,
    ):
        stack.server = server

        def totals() -> Counter[str]:
            billed, used = bill(server.exchanges), Counter(stack.cloud.used)
            used.update(input=billed["input_tokens"], output=billed["output_tokens"])
            used["aws calls"] = stack.cloud.calls.total()
            used["log bytes"] = stack.log.stat().st_size
            used["model calls"] = len(server.exchanges)
            used["reserved output"] = sum(call.max_tokens for call in server.calls)
            return used

        send(stack, bodies[:1])
        before = totals()
        send(stack, bodies[1:])
        used = totals()
    used.subtract(before)
    return {name: amount / (len(bodies) - 1) for name, amount in used.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.costs", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="has catalog.json and jobs.jsonl")
    parser.add_argument("--json", action="store_true", help="print only AWS's dollars, as JSON")
    arguments = parser.parse_args()
    data = arguments.data
    try:
        results = measure_costs(Catalog.read(data / "catalog.json"), read(data / "jobs.jsonl"))
    except FileNotFoundError as missing:
        parser.error(f"{missing.filename} does not exist")
    totals = {kind: round(aws_dollars(measured), 2) for kind, measured in results.items()}
    if arguments.json:
        print(json.dumps({"aws_usd_per_million": totals}))
        return
    for kind, measured in results.items():
        print(f"{kind}: ${totals[kind]:.2f} of AWS for a million")
        for name, amount in (measured["dollars"] | measured["units"]).items():
            print(f"  {name:<16} {'$' if name in measured['dollars'] else ' '}{amount:10,.2f}")


if __name__ == "__main__":
    main()
