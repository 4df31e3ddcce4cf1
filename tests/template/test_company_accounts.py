"""A KMS key, a VPC and a permissions boundary."""

import re

import pytest

from glossline_cli.deploying.template import Template, document
from tests.template.reading import FUNCTIONS, ROLES, grants, listed, of_kind

KEY = "arn:aws:kms:us-east-1:123456789012:key/0a1b"
BOUNDARY = "arn:aws:iam::123456789012:policy/boundary"
COMPANY = Template(
    {
        "KmsKeyArn": KEY,
        "SubnetIds": "subnet-1,subnet-2",
        "SecurityGroupIds": "sg-1",
        "PermissionsBoundaryArn": BOUNDARY,
    }
)
USE_KEY = {("kms:Decrypt", KEY), ("kms:GenerateDataKey", KEY)}


def statements(policy):
    return of_kind("IAM::ManagedPolicy", COMPANY)[policy]["PolicyDocument"]["Statement"]


@pytest.mark.parametrize(
    "kind", ["DynamoDB::Table", "S3::Bucket", "SQS::Queue", "Events::EventBus", "Logs::LogGroup"]
)
def test_the_key_encrypts_everything_that_may_hold_text(kind):
    plain = [name for name, found in of_kind(kind, COMPANY).items() if KEY not in str(found)]
    assert plain == (["BusDlq"] if kind == "SQS::Queue" else [])
    assert "kms" not in str(of_kind(kind)).lower()


def test_a_queue_has_exactly_one_kind_of_encryption():
    for queue in of_kind("SQS::Queue", COMPANY).values():
        assert queue["SqsManagedSseEnabled"] != ("KmsMasterKeyId" in queue)


def test_an_alias_is_refused_because_rules_could_not_deliver_under_the_aws_key():
    pattern = document()["Parameters"]["KmsKeyArn"]["AllowedPattern"]
    assert re.fullmatch(pattern, KEY)
    assert not re.fullmatch(pattern, "arn:aws:kms:us-east-1:123456789012:alias/aws/sqs")


@pytest.mark.parametrize("function", ROLES)
def test_every_function_may_use_the_key(function):
    assert COMPANY.name("EveryFunctionPolicy") in FUNCTIONS[function]["Policies"]
    assert grants(statements("EveryFunctionPolicy")) == USE_KEY


@pytest.mark.parametrize(
    ("policy", "services"), [("Caller", ["events"]), ("Operator", ["s3", "logs"])]
)
def test_people_may_use_the_key_only_through_the_services_that_they_use(policy, services):
    [statement] = [each for each in statements(f"{policy}Policy") if each["Resource"] == KEY]
    through = statement["Condition"]["StringEquals"]["kms:ViaService"]
    assert listed(through) == [f"{service}.us-east-1.amazonaws.com" for service in services]


def test_an_encrypted_bus_keeps_what_it_cannot_decrypt_and_raises_an_alarm():
    assert of_kind("Events::EventBus", COMPANY)["Bus"]["DeadLetterConfig"]["Arn"].endswith(
        "bus-dlq"
    )
    assert "BusDlqPolicy" in of_kind("SQS::QueuePolicy", COMPANY)
    assert "BusDlqAlarm" in of_kind("CloudWatch::Alarm", COMPANY)
    assert "BusDlq" not in of_kind("SQS::Queue", Template({"KmsKeyArn": KEY, "EventBusName": "a"}))


def test_functions_get_the_key_the_network_and_the_boundary_only_when_given():
    wanted = {
        "KmsKeyArn": KEY,
        "PermissionsBoundary": BOUNDARY,
        "VpcConfig": {"SubnetIds": ["subnet-1", "subnet-2"], "SecurityGroupIds": ["sg-1"]},
    }
    shared = document()["Globals"]["Function"]
    assert wanted.items() <= COMPANY.resolve(shared).items()
    assert not wanted.keys() & Template().resolve(shared).keys()


def test_no_role_escapes_the_boundary_by_being_written_by_hand():
    assert not of_kind("IAM::Role", COMPANY)
