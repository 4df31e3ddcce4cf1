"""What a million records cost, from the units that live saves use one at a time.

About 60 records of each kind are saved through the API. A record saved alone shares no invocation
and no call, and no input token gets the cache's discount, so this is the expensive case.

GB-seconds are computed: an assumed time for each model call and AWS call, plus the measured CPU at
the share of a core that the functions' memory buys. Storage, backups, traces, metrics, alarms, cold
starts, the sweep's own invocations and the polling of empty queues are left out.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from bench.catalog_cost import Catalog, Translators, bill
from bench.ceilings import CALL_SECONDS, ads_a_day
from bench.jobs import Ad, Save, answer, job_config, saves
from bench.scaling import work_off
from bench.stack import Stack
from bench.tokens import token_counter
from glossline.config.root import Config
from glossline.engines.models import price_of
from glossline.engines.registry import default_model
from glossline.pipeline.spending import cost
from tests.support.model_server import ModelServer

MILLION = 1_000_000
# US dollars for one unit, in us-east-1, with no free tier. Lambda's GB-second is from
# https://cloudchipr.com/blog/aws-lambda-pricing (2024), and DynamoDB's units are from
# https://airbyte.com/data-engineering-resources/dynamodb-pricing. The other prices are assumed.
PRICES = {
    "Lambda": {"gb-seconds": 0.0000133334, "invocations": 0.20 / MILLION},
    "DynamoDB": {"write units": 0.625 / MILLION, "read units": 0.125 / MILLION},
    "SQS": {"sqs requests": 0.40 / MILLION},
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
    labels, some = _spread(catalog.records()), _spread(ads)
    label = _units(catalog.config(), labels, people)
    ad = _units(job_config(), list(saves(some, len(some))), answer)
    return {"label": _priced(label), "ad": {**_priced(ad), "a_day": ads_a_day(ad)}}


def _spread(items: Sequence[Any]) -> Sequence[Any]:
    return items[:: max(1, len(items) // _SAMPLE)]


def _priced(units: dict[str, float]) -> dict[str, Any]:
    dollars = {
        service: MILLION * sum(units.get(unit, 0) * price for unit, price in prices.items())
        for service, prices in PRICES.items()
    }
    tokens = {name: round(MILLION * units[name]) for name in ("input", "output")}
    model = cost(tokens, price_of(default_model("bedrock") or ""))
    return {"units": units, "dollars": {"Model": model, **dollars}}


def _units(config: Config, bodies: Sequence[Save], responder: Any) -> dict[str, float]:
    """What each record uses, on average. The first only warms the functions."""
    with (
        ModelServer(responder, count_tokens=token_counter()) as server,
        Stack(config, server.environ("bedrock")) as stack,
    ):
        cloud = stack.cloud

        def totals() -> Counter[str]:
            billed, used = bill(server.exchanges), Counter(cloud.used)
            used.update(input=billed["input_tokens"], output=billed["output_tokens"])
            used.update({"aws calls": cloud.calls.total(), "log bytes": stack.log.stat().st_size})
            used["model calls"] = len(server.exchanges)
            used["reserved output"] = sum(call.max_tokens for call in server.calls)
            return used

        for number, body in enumerate(bodies):
            stack.save(body)
            work_off(stack)
            if number == 0:
                before = totals()
                stack.invocations.clear()
        used = totals()
        used.subtract(before)
        units = {name: amount / (len(bodies) - 1) for name, amount in used.items()}
        units["invocations"] = len(stack.invocations) / (len(bodies) - 1)
        units["cpu seconds"] = sum(i.cpu for i in stack.invocations) / (len(bodies) - 1)
        megabytes = max(function["MemorySize"] for function in stack.functions.values())
    waiting = units["model calls"] * CALL_SECONDS + units["aws calls"] * AWS_SECONDS
    working = units["cpu seconds"] * max(1, MEGABYTES_FOR_A_CORE / megabytes)
    return {**units, "api requests": 1, "gb-seconds": (waiting + working) * megabytes / 1024}
