"""Creating the template's tables, buckets, queues, bus and rules on an emulator.

`emulate` and the tests use this, because moto's own CloudFormation takes seconds to import.
"""

import json
from typing import Any

from glossline_cli.deploying.template import Template

_TABLE_PROPERTIES = ("AttributeDefinitions", "BillingMode", "GlobalSecondaryIndexes", "KeySchema")


def create_tables(template: Template, client: Any) -> None:
    for logical_id, properties in template.resources("AWS::DynamoDB::Table"):
        settings = {name: properties[name] for name in _TABLE_PROPERTIES if name in properties}
        client.create_table(TableName=template.name(logical_id), **settings)


def create_buckets(template: Template, client: Any) -> None:
    for logical_id, properties in template.resources("AWS::S3::Bucket"):
        name = template.name(logical_id)
        client.create_bucket(Bucket=name)
        if versioning := properties.get("VersioningConfiguration"):
            client.put_bucket_versioning(Bucket=name, VersioningConfiguration=versioning)


def create_queues(template: Template, client: Any) -> None:
    queues = [properties for _, properties in template.resources("AWS::SQS::Queue")]
    # A dead-letter queue must exist before the queue that names it.
    for queue in sorted(queues, key=lambda queue: "RedrivePolicy" in queue):
        name = queue.pop("QueueName")
        attributes = {key: json.dumps(value) for key, value in queue.items()}
        client.create_queue(QueueName=name, Attributes=attributes)


def create_rules(template: Template, client: Any) -> None:
    for _, bus in template.resources("AWS::Events::EventBus"):
        client.create_event_bus(Name=bus["Name"])
    for logical_id, rule in template.resources("AWS::Events::Rule"):
        bus_name = {"EventBusName": rule["EventBusName"]}
        client.put_rule(Name=logical_id, EventPattern=json.dumps(rule["EventPattern"]), **bus_name)
        for target in rule["Targets"]:
            del target["SqsParameters"]  # moto has no fair queues, and fails to deliver with these.
        client.put_targets(Rule=logical_id, Targets=rule["Targets"], **bus_name)


CREATORS = {
    "dynamodb": create_tables,
    "s3": create_buckets,
    "sqs": create_queues,
    "events": create_rules,
}
