"""What a function could not do without, and nothing else: imports, clients and bare calls.

The event says what to do. `imports` names modules, `clients` AWS services, and `calls` holds
triples of a service, an operation and its parameters. `claude` asks for that SDK's client.
"""

from importlib import import_module
from typing import Any

_clients: dict[str, Any] = {}


def handler(event: dict[str, Any], _: object) -> None:
    for name in event.get("imports", ()):
        module, _, attribute = name.partition(":")
        getattr(import_module(module), attribute or "__name__")
    for service in event.get("clients", ()):
        _clients[service] = import_module("boto3").client(service)
    if event.get("claude"):
        import_module("anthropic").AnthropicBedrock()
    for service, operation, parameters in event.get("calls", ()):
        getattr(_clients[service], operation)(**parameters)
