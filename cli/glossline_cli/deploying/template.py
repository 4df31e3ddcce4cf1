"""`template.yaml`, with its intrinsic functions worked out for a stack on an emulator."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

ACCOUNT = "123456789012"
REGION = "us-east-1"
STACK = "glossline"
_NAME_PROPERTIES = {"AWS::SQS::Queue": "QueueName", "AWS::Events::EventBus": "Name"}
_ARNS = {
    "AWS::DynamoDB::Table": f"arn:aws:dynamodb:{REGION}:{ACCOUNT}:table/{{}}",
    "AWS::Events::EventBus": f"arn:aws:events:{REGION}:{ACCOUNT}:event-bus/{{}}",
    "AWS::S3::Bucket": "arn:aws:s3:::{}",
    "AWS::SQS::Queue": f"arn:aws:sqs:{REGION}:{ACCOUNT}:{{}}",
}


class _TemplateLoader(yaml.CSafeLoader):
    """Reads `!Ref x` as `{"Ref": "x"}`."""


def _intrinsic(loader: _TemplateLoader, tag: str, node: yaml.Node) -> dict[str, Any]:
    if isinstance(node, yaml.SequenceNode):
        return {f"Fn::{tag}": loader.construct_sequence(node, deep=True)}
    return {tag if tag == "Ref" else f"Fn::{tag}": node.value}


_TemplateLoader.add_multi_constructor("!", _intrinsic)


@cache
def document() -> dict[str, Any]:
    text = (Path(__file__).parent.parent / "template.yaml").read_text("utf-8")
    return dict(yaml.load(text, _TemplateLoader))


class Template:
    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        self._resources: dict[str, Any] = document()["Resources"]
        self._values = {
            "AWS::AccountId": ACCOUNT,
            "AWS::NoValue": None,
            "AWS::Partition": "aws",
            "AWS::Region": REGION,
            "AWS::StackId": f"arn:aws:cloudformation:{REGION}:{ACCOUNT}:stack/{STACK}/local",
            "AWS::StackName": STACK,
            "AWS::URLSuffix": "amazonaws.com",
            **{name: spec["Default"] for name, spec in document()["Parameters"].items()},
            **(parameters or {}),
        }

    def resources(self, kind: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """The logical id and the properties of each resource of one type."""
        for logical_id, resource in self._resources.items():
            if resource["Type"] == kind and self._holds(resource.get("Condition")):
                yield logical_id, self.resolve(resource.get("Properties", {}))

    def environment(self) -> dict[str, str]:
        variables = self.resolve(document()["Globals"]["Function"]["Environment"]["Variables"])
        return {name: str(value) for name, value in variables.items()}

    def name(self, logical_id: str) -> str:
        """A resource's own name, or else one made of its id, such as `glossline-table`."""
        resource = self._resources[logical_id]
        name_property = _NAME_PROPERTIES.get(resource["Type"])
        given = resource.get("Properties", {}).get(name_property)
        return str(self.resolve(given)) if given else f"{STACK}-{logical_id}".lower()

    def resolve(self, node: Any) -> Any:
        """A part of the template with `Ref`, `Fn::If` and the like evaluated, less any NoValue."""
        match node:
            case {"Ref": name} | {"Fn::GetAtt": name}:
                return self._reference(name)
            case {"Fn::If": [condition, yes, no]}:
                return self.resolve(yes if self._holds(condition) else no)
            case {"Fn::Equals": [first, second]}:
                return self.resolve(first) == self.resolve(second)
            case {"Fn::Not": [condition]}:
                return not self.resolve(condition)
            case {"Fn::And": conditions}:
                return all(self.resolve(conditions))
            case {"Fn::Condition": condition}:
                return self._holds(condition)
            case {"Fn::Split": [separator, text]}:
                return self.resolve(text).split(separator)
            case {"Fn::Sub": str(text)}:
                return self._substitute(text, {})
            case {"Fn::Sub": [text, names]}:
                return self._substitute(text, self.resolve(names))
            case dict():
                entries = ((key, self.resolve(value)) for key, value in node.items())
                return {key: value for key, value in entries if value is not None}
            case list():
                return [item for item in map(self.resolve, node) if item is not None]
        return node

    def _holds(self, condition: str | None) -> bool:
        return condition is None or bool(self.resolve(document()["Conditions"][condition]))

    def _substitute(self, text: str, names: Mapping[str, Any]) -> str:
        """Fill each `${Name}` from `names`, or else from the template."""

        def value_of(variable: re.Match[str]) -> str:
            return str(names.get(variable[1]) or self._reference(variable[1]))

        return re.sub(r"\$\{(.+?)\}", value_of, text)

    def _reference(self, reference: str) -> Any:
        """The value of a parameter, of a resource (`Bus`) or of its attribute (`Bus.Arn`)."""
        if reference in self._values:
            return self._values[reference]
        logical_id, _, attribute = reference.partition(".")
        if logical_id.endswith("FunctionRole"):  # SAM adds one for each function with `Policies`.
            return logical_id
        kind, name = self._resources[logical_id]["Type"], self.name(logical_id)
        arn = _ARNS.get(kind, "{}").format(name)
        if kind == "AWS::SQS::Queue" and not attribute:
            return queue_url(arn)
        return {"Arn": arn, "StreamArn": f"{arn}/stream"}.get(attribute, name)


def queue_url(arn: str) -> str:
    return f"https://sqs.{REGION}.amazonaws.com/{ACCOUNT}/{arn.rpartition(':')[2]}"
