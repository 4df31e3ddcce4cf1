"""What a million records cost, from the units that the real handlers use.

    python -m bench.costs DATA [--json]

About 60 labels and 60 ads are saved through the API, one at a time. A record saved alone shares no
invocation and no call, and no input token gets the cache's discount, so this is the expensive case.
For `bulk_label`, the whole catalog is sent to `POST /imports`, and the sweep feeds the bulk lane.

Each is measured with no second reading and with every record read. The result lies between them,
at the share that `proofread: auto` reads of a stream without faults.

The stack has the template's default parameters, and the budget that `init` writes. Single records
arrive at the pace of a million a month, and all records are stored and backed up for one month.
What is billed by the month, and not by the record, is given beside that: the idle stack
(`bench/measures/idle.py`), and the custom metrics of a stack that is in use in every hour.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bench.catalog_cost import Catalog, Translators, bill
from bench.harness.jobs import Ad, Save, answer, job_config, saves
from bench.harness.metered import MeteredStack, TimedModel
from bench.harness.prices import MILLION, MINUTES_A_MONTH, PRICES, dollars_for
from bench.harness.stack import Stack
from bench.harness.tokens import token_counter
from bench.meaning import read
from bench.measures.ceilings import CALL_SECONDS, ads_a_day
from bench.measures.idle import measure_idle
from bench.measures.scaling import work_off
from glossline.config.root import Config
from glossline.engines.models import price_of
from glossline.engines.registry import default_model
from glossline.pipeline.sampling import LEAST_SHARE
from glossline.pipeline.spending import cost
from tests.support.models.model_server import ModelServer

_SECONDS_APART = MINUTES_A_MONTH * 60 / MILLION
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
    floor = sum(dollars_for(_floor(units), MILLION).values())
    return {
        "units": units,
        "dollars": {"Model": cost(tokens, price), **dollars_for(units, MILLION)},
        "metrics_a_month": sum(dollars_for({"custom metrics": units["metrics in use"]}).values()),
        "floor": floor,
        "model_if_all_read": cost(all_read, price),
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
        stack.skipped += _SECONDS_APART
        stack.save(body)
        stack.deliver("AnnounceMapping")  # The stream delivers the save before the model answers.
        work_off(stack)


def _in_bulk(stack: Stack, bodies: Sequence[Save]) -> None:
    stack.import_records(bodies)
    work_off(stack)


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
    # Only a batch's calls can overlap, so only they need their full length.
    model = TimedModel(responder, CALL_SECONDS if send is _in_bulk else 0.001)
    with (
        ModelServer(model, count_tokens=token_counter()) as server,
        MeteredStack(config, server, model) as stack,
    ):

        def totals() -> Counter[str]:
            billed, used = bill(server.exchanges), stack.units()
            used.update(input=billed["input_tokens"], output=billed["output_tokens"])
            used["model calls"] = len(server.exchanges)
            used["reserved output"] = sum(call.max_tokens for call in server.calls)
            return used

        send(stack, bodies[:1])
        before = totals()
        send(stack, bodies[1:])
        used, metrics = totals(), stack.custom_metrics()
    used.subtract(before)
    each = {name: amount / (len(bodies) - 1) for name, amount in used.items()}
    return each | {"metrics in use": len(metrics)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.costs", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="has catalog.json and jobs.jsonl")
    parser.add_argument("--json", action="store_true", help="print only the dollars, as JSON")
    arguments = parser.parse_args()
    data = arguments.data
    try:
        results = measure_costs(Catalog.read(data / "catalog.json"), read(data / "jobs.jsonl"))
    except FileNotFoundError as missing:
        parser.error(f"{missing.filename} does not exist")
    idle = measure_idle()
    if arguments.json:
        print(json.dumps(_summary(results, idle)))
        return
    for kind, measured in results.items():
        _show(f"{kind}, for a million", measured)
    for name, measured in idle.items():
        _show(f"An idle {name} stack, for a month", measured)


def _summary(results: dict[str, Any], idle: dict[str, Any]) -> dict[str, Any]:
    def by_kind(figure: Callable[[dict[str, Any]], float]) -> dict[str, float]:
        return {kind: round(figure(measured), 2) for kind, measured in results.items()}

    return {
        "aws_usd_per_million": by_kind(aws_dollars),
        "model_usd_per_million": by_kind(lambda measured: measured["dollars"]["Model"]),
        "idle_usd_per_month": round(aws_dollars(idle["default"]), 2),
        "production_idle_usd_per_month": round(aws_dollars(idle["production"]), 2),
        "busy_metrics_usd_per_month": by_kind(lambda measured: measured["metrics_a_month"]),
    }


def _show(heading: str, measured: dict[str, Any]) -> None:
    print(f"{heading}: ${aws_dollars(measured):.2f} of AWS")
    for name, amount in (measured["dollars"] | measured["units"]).items():
        print(f"  {name:<18} {'$' if name in measured['dollars'] else ' '}{amount:14,.2f}")


if __name__ == "__main__":
    main()
