"""Who sent a request, and what that lets it do. Every route is reached through `admit`.

IAM has already decided which routes a role may reach. This narrows that for a role that is bound
to a service, and for an editor whom the hosted page acts for.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from glossline.config.access import EditorGroup, IamRole
from glossline.config.root import Config
from glossline.contracts.access import ANY_SERVICE, EDITOR_HEADER, Access, SignedInEditor
from glossline.errors import Denied, Invalid
from glossline.pipeline.rights import Rights, VisibleFailures, VisibleRecords
from glossline.pipeline.saves.senders import service_for
from glossline.pipeline.services import Services
from glossline.ports.storage import FailureTable, RecordStore

LOCAL = "local"
"""The principal of every request to the local stack, where the user is the operator."""
# The caller chooses the last part, the session's name, so that part is never read.
# Such as arn:aws:sts::111122223333:assumed-role/shop-api/session-7
_ASSUMED_ROLE = re.compile(r"arn:[\w-]+:sts::(?P<account>\d+):assumed-role/(?P<name>[^/]+)/")


@dataclass(frozen=True)
class Caller:
    principal: str
    """The ARN that signed the request."""
    config: Config
    bound_to: str | None = None
    """The service that the principal's role is bound to."""
    asks_for_any_service: bool = False
    """It is local, or under `ANY_SERVICE`: a path that IAM opens only to operators and editors."""
    editor: SignedInEditor | None = None

    @property
    def is_operator(self) -> bool:
        """Whether, on a `SAVE` route, it may act as any service."""
        return self.asks_for_any_service and not self.bound_to

    def acting_as(self, named: Any) -> Any:
        """The service that the caller acts as, given the one that its request names, if any.

        Raises Denied if it may not use that name.
        """
        return named if self.is_operator else service_for(self.config, self.bound_to, named)

    def signature(self, typed_name: str | None = None) -> str:
        """Who a change is by. A name from the sign-in outranks one that the request gives."""
        name = self.editor.name if self.editor else typed_name
        return f"{name} ({self.principal})" if name else self.principal


def identify(event: Mapping[str, Any], editor_header: str | None, config: Config) -> Caller:
    """Who sent an API Gateway event: its IAM principal, its role's service, and any editor."""
    context = event["requestContext"]
    principal = str(context.get("identity", {}).get("userArn") or "unknown")
    return Caller(
        principal,
        config,
        bound_to=_service_of(principal, context.get("accountId"), config),
        asks_for_any_service=principal == LOCAL or event["resource"].startswith(ANY_SERVICE),
        editor=None if editor_header is None else _read_editor(editor_header),
    )


def _service_of(principal: str, stack_account: str | None, config: Config) -> str | None:
    """The service that a principal's role is bound to, by the role's account and name."""
    role = _ASSUMED_ROLE.match(principal)
    if not role:
        return None
    spellings = {IamRole(role["account"], role["name"].lower())}
    if role["account"] == stack_account:
        spellings.add(IamRole(None, role["name"].lower()))
    bound_to = [name for name, each in config.services.items() if spellings & each.iam_roles]
    if len(bound_to) > 1:  # One service has the role's name, and another its ARN.
        raise Denied("not_allowed", f"the role {role['name']} is bound to several services")
    return bound_to[0] if bound_to else None


def _read_editor(header: str) -> SignedInEditor:
    try:
        return TypeAdapter(SignedInEditor).validate_json(header)
    except ValidationError:
        raise Invalid("invalid", f"{EDITOR_HEADER}: must be a name and a list of groups") from None


def admit(caller: Caller, access: Access | None, services: Services) -> Services:
    """`services`, limited to what the caller may see. Raises Denied if it may not use the route."""
    if access is None:
        raise Denied("not_allowed", "this route has no row in ROUTE_ACCESS")
    rights = _rights_of(caller, access)
    if not _may_use(caller, access, rights):
        whose = f"the service {caller.bound_to!r}" if caller.bound_to else "your groups"
        raise Denied("not_allowed", f"this is not allowed for {whose}")
    # A save checks its own service, and `_may_use` lets only those who see everything report or
    # audit. So these routes need no limited stores.
    is_unlimited = rights == Rights()
    if access in (Access.SAVE, Access.REPORT, Access.AUDIT) or is_unlimited:
        return services

    config = services.config
    types = {name: each for name, each in config.types.items() if rights.allows_type(name, each)}
    records = VisibleRecords(services.records, rights, for_editing=access is Access.EDIT)
    # These two stores lack every method that could not be limited, so a route that calls one fails.
    return replace(
        services,
        rights=rights,
        config=config.model_copy(update={"types": types}),
        records=cast(RecordStore, records),
        failures=cast(FailureTable, VisibleFailures(services.failures, rights)),
    )


def _rights_of(caller: Caller, access: Access) -> Rights:
    """What the caller may see: its own service's records, or what its editor's groups allow.

    Anybody else sees everything, except that a plain read hides the services bound to roles.
    """
    config = caller.config
    if caller.bound_to:
        return Rights((EditorGroup(services=(caller.bound_to,)),))
    if caller.editor:
        known_groups = [name for name in caller.editor.groups if name in config.editors]
        return Rights(tuple(config.editors[name] for name in known_groups))
    if access is Access.READ and not caller.asks_for_any_service:
        return Rights(hidden_services=config.bound_services)
    return Rights()


def _may_use(caller: Caller, access: Access, rights: Rights) -> bool:
    """Whether the caller may use this kind of route at all. IAM alone limits an ordinary role."""
    if caller.bound_to:
        own_routes = (Access.SAVE, Access.READ, Access.BROWSE, Access.EDIT)
        return access in own_routes and not caller.editor
    if not caller.editor:
        return True
    match access:
        case Access.READ:
            # Any caller can reach the plain path, and must not see more by naming an editor group.
            return caller.asks_for_any_service and bool(rights.groups)
        case Access.BROWSE:
            return bool(rights.groups)
        case Access.EDIT:
            return bool(rights.for_editing().groups)
        case Access.REPORT:
            return rights.sees_everything
        case Access.AUDIT:
            return rights.for_editing().sees_everything
    return False
