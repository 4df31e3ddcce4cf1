"""The engines by name. A provider's SDK is imported by its first call, never before."""

from collections.abc import Mapping
from dataclasses import dataclass
from threading import Lock
from typing import TYPE_CHECKING, get_args

from glossline.config.engines import EngineName, Provider
from glossline.engines.access import AwsAccess, KeyAccess, ReadKey
from glossline.engines.adapter import Adapter
from glossline.engines.mock import MockEngine
from glossline.engines.remote import Connection, RemoteEngine
from glossline.ports.engine import MOCK_MODEL, Engine

if TYPE_CHECKING:
    import boto3

_DEFAULT_MODELS: dict[EngineName, str] = {
    "bedrock": "global.anthropic.claude-haiku-5-5",
    "converse": "global.anthropic.claude-haiku-5-5",
    "anthropic": "claude-haiku-5-5",
    "mock": MOCK_MODEL,
}


def default_model(name: EngineName) -> str | None:
    """None for `openai`, where every endpoint serves other models."""
    return _DEFAULT_MODELS.get(name)


@dataclass(frozen=True, slots=True)
class EngineStatus:
    name: EngineName
    default_model: str | None
    missing: str | None
    """What to supply before the engine can run, or None if it is ready."""


class Registry:
    def __init__(
        self,
        providers: Mapping[EngineName, Provider],
        *,
        environ: Mapping[str, str],
        session: "boto3.Session | None" = None,
        read_key: ReadKey | None = None,
    ) -> None:
        def on_aws(name: EngineName) -> Connection:
            access = AwsAccess(name, providers.get(name) or Provider(), environ, session)
            return Connection(name, access, lambda: _aws_adapter(name, access))

        def with_key(name: EngineName) -> Connection:
            access = KeyAccess(name, providers.get(name) or Provider(), environ, read_key)
            return Connection(name, access, lambda: _key_adapter(name, access))

        connections = (
            on_aws("bedrock"),
            on_aws("converse"),
            with_key("anthropic"),
            with_key("openai"),
        )
        self._connections = {connection.name: connection for connection in connections}
        self._engines: dict[tuple[EngineName, str], Engine] = {}
        self._mock = MockEngine()
        self._lock = Lock()

    def engine(self, name: EngineName, model: str | None) -> Engine:
        """The one engine for this provider and model. If it is not set up, its `ask` says so."""
        if name == "mock":
            return self._mock
        model = model or default_model(name) or ""
        with self._lock:
            if (name, model) not in self._engines:
                self._engines[name, model] = RemoteEngine(self._connections[name], model)
            return self._engines[name, model]

    def report(self) -> list[EngineStatus]:
        """Which engines could run. It reads no stored key and calls no model."""
        missing = {
            name: connection.access.missing() for name, connection in self._connections.items()
        }
        names: tuple[EngineName, ...] = get_args(EngineName)
        return [EngineStatus(name, default_model(name), missing.get(name)) for name in names]


def _aws_adapter(name: EngineName, access: AwsAccess) -> Adapter:
    if name == "converse":
        from glossline.engines.converse import Converse

        return Converse(access)
    from glossline.engines.claude import on_bedrock

    return on_bedrock(access)


def _key_adapter(name: EngineName, access: KeyAccess) -> Adapter:
    if name == "openai":
        from glossline.engines.openai import OpenAI

        return OpenAI(access)
    from glossline.engines.claude import from_anthropic

    return from_anthropic(access)
