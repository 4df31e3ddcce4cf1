"""What template.yaml says about queues, rules, mappings and functions."""

import importlib
from functools import cache
from typing import Any, NamedTuple

from glossline.local.messaging import DeadLetterRule
from glossline_cli.deploying.template import STACK, Template
from tests.support.stand_ins.fakes import QueueSettings

_DEFAULT_RETENTION = 4 * 86_400
_DEFAULT_VISIBILITY = 30


class Function(NamedTuple):
    name: str
    timeout: float
    handler: Any


class Mapping(NamedTuple):
    function: str
    batch: int
    window: float
    concurrency: int


class Blueprint:
    def __init__(self, parameters):
        template = Template(parameters)
        self.sweep_target = int(template.environment()["GLOSSLINE_SWEEP_TARGET"])
        self.queues = {
            _short(queue["QueueName"]): _settings(queue)
            for _, queue in template.resources("AWS::SQS::Queue")
        }
        rules = [rule for _, rule in template.resources("AWS::Events::Rule")]
        targets = [(rule["EventPattern"], target) for rule in rules for target in rule["Targets"]]
        self.rules = [(pattern, _short(target["Arn"])) for pattern, target in targets]
        self.undeliverable = {
            _short(target["Arn"]): _short(target["DeadLetterConfig"]["Arn"])
            for _, target in targets
        }
        functions = {
            template.name(logical_id): _function(function)
            for logical_id, function in template.resources("AWS::Serverless::Function")
        }
        self.functions = {function.name: function for function in functions.values()}
        self.mappings = {}
        for _, mapping in template.resources("AWS::Lambda::EventSourceMapping"):
            if "StartingPosition" in mapping:
                self.stream = mapping
                continue
            self.mappings[_short(mapping["EventSourceArn"])] = Mapping(
                functions[mapping["FunctionName"]].name,
                mapping["BatchSize"],
                mapping.get("MaximumBatchingWindowInSeconds", 0),
                mapping["ScalingConfig"]["MaximumConcurrency"],
            )


@cache
def blueprint(**parameters):
    return Blueprint(parameters)


def _short(name_or_arn):
    return name_or_arn.rpartition(":")[2].removeprefix(f"{STACK}-")


def _settings(queue):
    redrive = queue.get("RedrivePolicy")
    return QueueSettings(
        queue.get("VisibilityTimeout", _DEFAULT_VISIBILITY),
        queue.get("MessageRetentionPeriod", _DEFAULT_RETENTION),
        redrive
        and DeadLetterRule(_short(redrive["deadLetterTargetArn"]), redrive["maxReceiveCount"]),
    )


def _function(function):
    name = function["CodeUri"].rpartition("/")[2]
    module = importlib.import_module(f"glossline_cli.functions.{name}.app")
    return Function(name, function["Timeout"], module.handler)
