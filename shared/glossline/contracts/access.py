"""The kind of access that each route needs. A route with no row here is refused to everybody."""

import json
from enum import Enum, auto
from typing import NamedTuple

ANY_SERVICE = "/any-service"
"""Goes before the path of a `SAVE` or `READ` route, to use it for any service.

A function learns who signed a request, but not under which policy. Only operators' and editors'
policies allow these paths, so a request that arrives on one is theirs.
"""


class Access(Enum):
    SAVE = auto()
    """A service's own route. It takes its service from `Caller.acting_as`."""
    READ = auto()
    """Reads one record, for a service or for an editor."""
    BROWSE = auto()
    """Reads or counts records and failures, for an editor."""
    EDIT = auto()
    """Changes cells, for an editor. It calls `Rights.require_edit` for each."""
    REPORT = auto()
    """Tells of the whole stack, so it is only for those who may see every record."""
    AUDIT = auto()
    """Draws from all records, so it is only for those who may edit every record."""
    OPERATE = auto()
    """For operators only."""


ROUTE_ACCESS = {
    ("PUT", "/records/{type}/{id}"): Access.SAVE,
    ("PATCH", "/records/{type}/{id}"): Access.SAVE,
    ("DELETE", "/records/{type}/{id}"): Access.SAVE,
    ("POST", "/preview/{type}"): Access.SAVE,
    ("POST", "/files"): Access.SAVE,
    ("GET", "/records/{type}/{id}"): Access.READ,
    ("GET", "/records/{type}"): Access.BROWSE,
    ("GET", "/pages/{type}/{id}"): Access.BROWSE,
    ("GET", "/review/{type}"): Access.BROWSE,
    ("GET", "/progress/{type}"): Access.BROWSE,
    ("GET", "/categories/{type}"): Access.BROWSE,
    ("GET", "/history/{type}/{id}"): Access.BROWSE,
    ("GET", "/failures"): Access.BROWSE,
    ("GET", "/config"): Access.BROWSE,
    ("PUT", "/review/{type}"): Access.EDIT,
    ("PUT", "/corrections/{type}/{id}"): Access.EDIT,
    ("DELETE", "/corrections/{type}/{id}"): Access.EDIT,
    ("POST", "/failures/retry"): Access.EDIT,
    ("GET", "/status"): Access.REPORT,
    ("GET", "/usage"): Access.REPORT,
    ("GET", "/quality/{type}"): Access.REPORT,
    ("POST", "/audits/{type}"): Access.AUDIT,
    ("GET", "/backfills"): Access.REPORT,
    ("GET", "/backfills/{backfill}"): Access.REPORT,
    ("POST", "/backfills/{backfill}/pause"): Access.OPERATE,
    ("POST", "/backfills/{backfill}/resume"): Access.OPERATE,
    ("POST", "/backfills/{backfill}/cancel"): Access.OPERATE,
    ("POST", "/imports"): Access.OPERATE,
    ("POST", "/restores"): Access.OPERATE,
    ("POST", "/reprocess"): Access.OPERATE,
    ("POST", "/reannounce"): Access.OPERATE,
    ("POST", "/dead-letters/{queue}/redrive"): Access.OPERATE,
    ("POST", "/doctor"): Access.OPERATE,
    ("DELETE", "/order/{type}/{id}"): Access.OPERATE,
    ("DELETE", "/history/{type}/{id}"): Access.OPERATE,
}
SERVICE_ROUTES = {
    route for route, access in ROUTE_ACCESS.items() if access in (Access.SAVE, Access.READ)
}
"""The routes that services use. Each is served under `ANY_SERVICE` too."""

EDITOR_HEADER = "glossline-editor"


class SignedInEditor(NamedTuple):
    """Somebody who has signed in to the hosted page, which names them in `EDITOR_HEADER`.

    The header can only narrow what the request's own role may do, so it needs no proof.
    """

    name: str
    groups: list[str]

    def as_header(self) -> str:
        return json.dumps(self)
