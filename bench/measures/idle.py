"""What a stack with no records costs a month.

Alarms, dashboards and queues are read from the template. The sweep is run, and metered.
"""

import shlex
import tomllib
from collections import Counter
from typing import Any

from bench.harness.metered import STARTER, MeteredStack
from bench.harness.prices import MINUTES_A_MONTH, dollars_for
from bench.harness.stack import ROOT
from glossline.local.configuration import load_config
from glossline_cli.deploying.template import Template
from tests.support.models.model_server import ModelServer

# Lambda keeps five long polls of 20 seconds open on an idle queue.
_POLLS_A_MINUTE = 15
_SWEEPS = 60


def measure_idle() -> dict[str, Any]:
    """For the stack that `glossline deploy` makes, and for `--env prod`."""
    settings = tomllib.loads((ROOT / "samconfig.toml").read_text("utf-8"))
    overrides = shlex.split(settings["prod"]["deploy"]["parameters"]["parameter_overrides"])
    production = Template(dict(override.split("=") for override in overrides))
    sweeps = _month_of_sweeps()
    results = {}
    for name, template in (("default", Template()), ("production", production)):
        units = sweeps + standing_units(template)
        results[name] = {"units": dict(units), "dollars": dollars_for(units)}
    return results


def standing_units(template: Template) -> Counter[str]:
    """What the template's resources use in a month, merely by existing."""
    units: Counter[str] = Counter()
    for _, alarm in template.resources("AWS::CloudWatch::Alarm"):
        in_expression = [each for each in alarm.get("Metrics", ()) if "MetricStat" in each]
        units["watched metrics"] += len(in_expression) or 1
    for _, mapping in template.resources("AWS::Lambda::EventSourceMapping"):
        if mapping["EventSourceArn"].startswith("arn:aws:sqs:"):
            units["empty polls"] += _POLLS_A_MINUTE * MINUTES_A_MONTH
    units["dashboards"] = len(list(template.resources("AWS::CloudWatch::Dashboard")))
    return units


def _month_of_sweeps() -> Counter[str]:
    with ModelServer() as server, MeteredStack(load_config(STARTER), server) as stack:
        stack.invoke("SweepFunction", {})
        before = stack.units()
        for _ in range(_SWEEPS):
            stack.skipped += 60
            stack.invoke("SweepFunction", {})
        used = stack.units() - before
        a_month = Counter({name: used[name] * MINUTES_A_MONTH // _SWEEPS for name in used})
        a_month["custom metrics"] = len(stack.custom_metrics())
    return a_month
