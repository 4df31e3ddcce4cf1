"""What the tests ask of the template."""

from fnmatch import fnmatchcase

from glossline.contracts.access import ANY_SERVICE
from glossline_cli.deploying.template import Template, document


def of_kind(kind, template=None):
    return dict((template or Template()).resources(f"AWS::{kind}"))


FUNCTIONS = of_kind("Serverless::Function")
ROLES = {
    name: [n for n, each in FUNCTIONS.items() if each["CodeUri"] == function["CodeUri"]]
    for name, function in FUNCTIONS.items()
    if "Policies" in function
}
"""Each function that has a role of its own, with all the functions that run its code."""
LAYERS = [
    name
    for name, resource in document()["Resources"].items()
    if resource["Type"] == "AWS::Serverless::LayerVersion"
]
MAPPINGS = of_kind("Lambda::EventSourceMapping")
QUEUES = {
    Template().resolve({"Fn::GetAtt": f"{n}.Arn"}): q for n, q in of_kind("SQS::Queue").items()
}


def listed(value):
    return value if isinstance(value, list) else [value]


def layers_of(function):
    """The logical ids of a function's layers. SAM adds its own to those under `Globals`."""
    shared = document()["Globals"]["Function"]["Layers"]
    own = document()["Resources"][function]["Properties"].get("Layers", [])
    return [layer["Ref"] for layer in shared + own]


def function_of(mapping):
    return next(name for name in FUNCTIONS if Template().name(name) == mapping["FunctionName"])


def routes_of(function):
    """The function's routes, without their second paths for operators."""
    return {route for route in paths_of(function) if not route[1].startswith(ANY_SERVICE)}


def paths_of(function):
    events = FUNCTIONS[function].get("Events", {}).values()
    routes = (event["Properties"] for event in events if event["Type"] == "Api")
    return {(route["Method"].upper(), route["Path"]) for route in routes}


def grants(statements):
    """Each action, with each resource that it is allowed on."""
    return {
        (action, resource)
        for statement in statements
        if statement["Effect"] == "Allow"
        for action in listed(statement["Action"])
        for resource in listed(statement["Resource"])
    }


def covers(grant, use):
    return grant[0] == use[0] and fnmatchcase(use[1], grant[1])
