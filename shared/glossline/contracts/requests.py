"""A request to the REST API, whether a deployed stack answers it or the local one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class RestRequest:
    method: str
    resource: str
    """As the template spells it: `/records/{type}/{id}`."""
    path: Mapping[str, str] = field(default_factory=dict)
    query: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None
    idempotency_key: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_upload(self) -> bool:
        """Whether `resource` is an address that `POST /files` gave out, and not a route."""
        return not self.resource.startswith("/")


Send = Callable[[RestRequest], tuple[int, str]]
"""Answers a request with a status and a JSON body."""
