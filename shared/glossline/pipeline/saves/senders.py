"""Which service a save or a delete is of, given who sent it."""

from typing import Any

from glossline.config.access import DEFAULT_SERVICE
from glossline.config.root import Config
from glossline.errors import Denied


def service_for(config: Config, bound_to: str | None, named: Any) -> Any:
    """The service that a sender acts as. Raises Denied if it may not use the name `named`.

    `bound_to` is the service that the sender's role or event source is bound to, if any. `named` is
    the `service` that it wrote, which has not been validated yet.
    """
    if bound_to:
        if named not in (None, bound_to):
            raise Denied("not_allowed", f"service: this sender acts only as {bound_to!r}")
        return bound_to
    if not config.bound_services:
        return named
    name = DEFAULT_SERVICE if named is None else str(named)
    if name in config.bound_services:
        raise Denied("not_allowed", f"service: {name!r} is bound to other roles and sources")
    if name not in config.known_services:
        raise Denied("unknown_service", f"service: {name[:128]!r} is not configured")
    return named
