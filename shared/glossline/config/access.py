"""Which roles and event sources act as each service, and what each group of editors may do."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, Field, field_validator, model_validator

from glossline.config.base import LanguageTag, Section
from glossline.config.engines import Amounts, Budget
from glossline.errors import BadConfig

DEFAULT_SERVICE = "default"
"""The service of a save that names none."""

# A role's name or its ARN: `shop-api`, or `arn:aws:iam::111122223333:role/teams/shop-api`.
_ROLE = r"^(?:arn:[\w-]+:iam::(\d{12}):role/(?:\S+/)?)?([\w+=,.@-]+)$"
# A source is written into an IAM policy, so it may hold no wildcard and no variable.
_SOURCE = r"^[A-Za-z0-9][A-Za-z0-9_./:@-]*$"

GroupName = Annotated[str, Field(pattern=r"^[^\x00-\x1f]{1,128}$")]


class IamRole(NamedTuple):
    account: str | None
    """None stands for the stack's own account."""
    name: str
    """In lower case, because IAM ignores the case of a role's name."""


def _role_name_or_arn(role: str) -> str:
    if not re.fullmatch(_ROLE, role):
        raise ValueError("must be an IAM role's name, or arn:aws:iam::ACCOUNT:role/NAME")
    return role


class ServiceConfig(Section):
    """One service. With `roles` or `sources` it is bound: nobody else may use its name."""

    roles: tuple[Annotated[str, AfterValidator(_role_name_or_arn)], ...] = ()
    """The IAM roles that act as it: a name in the stack's account, or an ARN."""
    sources: tuple[Annotated[str, Field(pattern=_SOURCE)], ...] = ()
    """The `source` of the events that act as it."""
    budget: Amounts | None = None

    @model_validator(mode="before")
    @classmethod
    def _amounts_alone(cls, settings: Any) -> Any:
        """Read `shop: {daily_usd: 5}` as `shop: {budget: {daily_usd: 5}}`."""
        if isinstance(settings, dict) and settings and settings.keys() <= set(Amounts.model_fields):
            return {"budget": settings}
        return settings

    @property
    def is_bound(self) -> bool:
        return bool(self.roles or self.sources)

    @property
    def iam_roles(self) -> set[IamRole]:
        """Each of `roles` as an account and a lower-case name. A bare name has no account."""
        roles = set()
        for role in self.roles:
            [(account, name)] = re.findall(_ROLE, role)
            roles.add(IamRole(account or None, name.lower()))
        return roles


class EditorGroup(Section):
    """What the members of one group may do on the hosted page. A limit that is left out is none."""

    types: tuple[str, ...] | None = Field(default=None, min_length=1)
    languages: tuple[LanguageTag, ...] | None = Field(default=None, min_length=1)
    """Only these translations and their sources, and so no extracted field."""
    services: tuple[str, ...] | None = Field(default=None, min_length=1)
    read_only: bool = False

    @field_validator("types", "languages", "services", mode="before")
    @classmethod
    def _not_blank(cls, limit: Any) -> Any:
        """A blank limit must not allow everything, as when its last entry is commented out."""
        if limit is None or limit == []:
            raise ValueError("is empty: name at least one, or leave the key out to allow all")
        return limit


def check_services(services: Mapping[str, ServiceConfig], budget: Budget | None) -> None:
    """Raise BadConfig if a role, a source or a budget is given twice, or cannot be meant."""
    roles: Counter[IamRole] = Counter()
    sources: Counter[str] = Counter()
    for name, service in services.items():
        if name == "*":
            raise BadConfig("services", "`*` would limit no service: name each one")
        if service.budget and budget and name in budget.services:
            raise BadConfig("services", f"{name} has a budget under budget.services too")
        roles.update(service.iam_roles)
        sources.update(set(service.sources))
    repeated = [role.name for role, count in roles.items() if count > 1]
    repeated += [source for source, count in sources.items() if count > 1]
    if repeated:
        raise BadConfig("services", f"{repeated[0]!r} is bound to several services")
    if "glossline" in sources:
        raise BadConfig("services", "the source 'glossline' is that of Glossline's own events")


def check_groups(groups: Mapping[str, EditorGroup], types: Collection[str]) -> None:
    for name, group in groups.items():
        for type_name in group.types or ():
            if type_name not in types:
                raise BadConfig(f"editors.{name}.types", f"{type_name!r} is not configured")
