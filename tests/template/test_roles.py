"""Emulators ignore IAM, so each role is held against the calls that its function really makes."""

import pytest

from glossline_cli.deploying.template import Template
from tests.template.reading import (
    FUNCTIONS,
    MAPPINGS,
    ROLES,
    covers,
    function_of,
    grants,
    of_kind,
    routes_of,
)

POLICIES = {
    Template().name(name): policy["PolicyDocument"]["Statement"]
    for name, policy in of_kind("IAM::ManagedPolicy").items()
}
CALL_MODELS = Template().name("CallModelsPolicy")
ROUTES = {route for function in FUNCTIONS for route in routes_of(function)}
VALUES = "arn:aws:s3:::glossline-valuesbucket/values/*"
# A sweep writes back the cells that it read, so today it uploads nothing. Once a release encodes
# them differently it will, and a denial would leave those records unrequested for ever.
IN_RESERVE = {"SweepFunction": {("s3:PutObject", VALUES)}}
# Any write can lose to a delete, and must then remove the large values that it has just uploaded.
AFTER_A_LOST_WRITE = {("s3:DeleteObject", VALUES), ("s3:DeleteObjectVersion", VALUES)}
# A delete reads memory only if its record is saved again between two of its calls.
_MEMORY = "arn:aws:dynamodb:us-east-1:123456789012:table/glossline-memorytable"
IN_RESERVE |= {f"{n}Function": {("dynamodb:BatchGetItem", _MEMORY)} for n in ("Save", "Importer")}


def role_of(function):
    policies = [policy for policy in FUNCTIONS[function]["Policies"] if policy != CALL_MODELS]
    return grants(
        statement
        for policy in policies
        for statement in (POLICIES[policy] if isinstance(policy, str) else policy["Statement"])
    )


def used_by_lambda(function):
    """What Lambda's own pollers do with the function's role."""
    for mapping in (m for m in MAPPINGS.values() if function_of(m) == function):
        source = mapping["EventSourceArn"]
        if "StartingPosition" in mapping:
            actions = ("DescribeStream", "GetRecords", "GetShardIterator", "ListStreams")
            yield from ((f"dynamodb:{action}", source) for action in actions)
            yield "sqs:SendMessage", mapping["DestinationConfig"]["OnFailure"]["Destination"]
        else:
            actions = ("ReceiveMessage", "DeleteMessage", "GetQueueAttributes")
            yield from ((f"sqs:{action}", source) for action in actions)


def used_in_role(tour, function):
    return {use for name in ROLES[function] for use in (*tour.used[name], *used_by_lambda(name))}


def test_functions_that_run_the_same_code_share_its_role():
    for owner, names in ROLES.items():
        roles = {FUNCTIONS[name]["Role"] for name in names if name != owner}
        assert roles <= {f"{owner}Role"}
    assert {name for names in ROLES.values() for name in names} == set(FUNCTIONS)


def test_the_tour_takes_every_route(tour):
    assert tour.routes == ROUTES


@pytest.mark.parametrize("function", ROLES)
def test_a_role_allows_every_call_of_its_function(tour, function):
    role, used = role_of(function), used_in_role(tour, function)
    assert {use for use in used if not any(covers(grant, use) for grant in role)} == set()


@pytest.mark.parametrize("function", ROLES)
def test_a_role_allows_nothing_else(tour, function):
    used = used_in_role(tour, function)
    unused = {grant for grant in role_of(function) if not any(covers(grant, use) for use in used)}
    assert unused - AFTER_A_LOST_WRITE == IN_RESERVE.get(function, set())


@pytest.mark.parametrize("function", ROLES)
def test_a_wildcard_stands_only_for_the_objects_or_indexes_of_one_resource(function):
    for action, resource in role_of(function):
        assert "*" not in action + resource.removesuffix("/*")
        assert "glossline" in resource


def test_only_the_functions_that_call_models_may(tour):
    allowed = {name for name in ROLES if CALL_MODELS in FUNCTIONS[name]["Policies"]}
    assert allowed == {name for name, names in ROLES.items() if tour.model_callers & set(names)}


def reachable_with(policy):
    stage = "arn:aws:execute-api:us-east-1:123456789012:glossline-api/v1"
    allowed = grants(POLICIES[Template().name(policy)])
    return {
        (method, path)
        for method, path in ROUTES
        if any(
            covers(grant, ("execute-api:Invoke", f"{stage}/{method}{path}")) for grant in allowed
        )
    }


def test_callers_reach_only_single_records_and_previews():
    assert reachable_with("CallerPolicy") == {
        *routes_of("SaveFunction"),
        ("POST", "/preview/{type}"),
    }


def test_editors_read_everything_and_change_only_reviews_and_failures():
    assert reachable_with("EditorPolicy") == {
        *(route for route in ROUTES if route[0] == "GET"),
        ("PUT", "/corrections/{type}/{id}"),
        ("DELETE", "/corrections/{type}/{id}"),
        ("PUT", "/review/{type}"),
        ("POST", "/failures/retry"),
        ("POST", "/audits/{type}"),
    }


def test_operators_reach_every_route():
    assert reachable_with("OperatorPolicy") == ROUTES


def test_callers_may_put_only_saves_and_deletes_on_the_bus():
    statements = POLICIES[Template().name("CallerPolicy")]
    [statement] = [each for each in statements if "events:PutEvents" in each["Action"]]
    assert statement["Condition"] == {
        "ForAllValues:StringEquals": {"events:detail-type": ["RecordSubmitted", "RecordDeleted"]},
        "Null": {"events:detail-type": "false", "events:source": "false"},
    }


@pytest.mark.parametrize("policy", ["Caller", "Reader", "Editor", "Operator"])
def test_whoever_may_call_the_api_may_find_it_by_the_stacks_name(policy):
    this_stack = Template().resolve({"Ref": "AWS::StackId"})
    allowed = grants(POLICIES[Template().name(f"{policy}Policy")])
    assert ("cloudformation:DescribeStacks", this_stack) in allowed
