"""Inviting editors to the hosted review page, and removing them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from typer import Argument, Option

from glossline.errors import Alert, Invalid, NotFound
from glossline_cli.api.target import opened
from glossline_cli.options import Where
from glossline_cli.terminal import console

_Email = Annotated[str, Argument(help="The editor's e-mail address.")]


def invite(
    email: _Email,
    groups: Annotated[list[str], Option("--group", help="A group under `editors`. Repeatable.")],
    where: Where,
) -> None:
    """Mail somebody a password for the hosted page, or change the groups that they are in."""
    with _user_pool(where) as (cognito, pool_id):
        _require_configured(groups, where)
        for name in groups:
            with suppress(cognito.exceptions.GroupExistsException):
                cognito.create_group(UserPoolId=pool_id, GroupName=name)

        user = {"UserPoolId": pool_id, "Username": email}
        try:
            status = cognito.admin_get_user(**user)["UserStatus"]
        except cognito.exceptions.UserNotFoundException:
            status = None
        by_mail = {**user, "DesiredDeliveryMediums": ["EMAIL"]}  # Cognito's default is SMS.
        if status is None:
            # The password is sent to the address, so whoever signs in has proved that it is theirs.
            attributes = {"email": email, "email_verified": "true"}
            listed = [{"Name": name, "Value": value} for name, value in attributes.items()]
            cognito.admin_create_user(**by_mail, UserAttributes=listed)
        elif status == "FORCE_CHANGE_PASSWORD":
            # The first password is unused, and may have expired.
            cognito.admin_create_user(**by_mail, MessageAction="RESEND")

        for group in cognito.admin_list_groups_for_user(**user)["Groups"]:
            if group["GroupName"] not in groups:
                cognito.admin_remove_user_from_group(**user, GroupName=group["GroupName"])
        for name in groups:
            cognito.admin_add_user_to_group(**user, GroupName=name)
    console.show(f"{email} may use the page, in: {', '.join(groups)}.")


def uninvite(email: _Email, where: Where) -> None:
    """Remove an editor from the hosted page. A page that is open stops within five minutes."""
    with _user_pool(where) as (cognito, pool_id):
        try:
            cognito.admin_delete_user(UserPoolId=pool_id, Username=email)
        except cognito.exceptions.UserNotFoundException:
            raise NotFound("not_found", f"{email} has not been invited") from None
    console.show(f"{email} is removed.")


def _require_configured(groups: list[str], where: Where) -> None:
    with opened(where) as target:
        configured = target.client.get_config().editor_groups
    for name in groups:
        if name not in configured:
            known = ", ".join(configured) or "none"
            raise Invalid("usage", f"{name!r} is not a group under `editors` (there are: {known})")


@contextmanager
def _user_pool(where: Where) -> Iterator[tuple[Any, str]]:
    """A Cognito client, and the id of the stack's user pool. AWS's errors become Glossline's."""
    import boto3
    from botocore.exceptions import BotoCoreError, ClientError

    if not where.stack:
        raise Invalid("usage", "editors belong to a deployed stack: give --stack")
    try:
        session = boto3.Session(profile_name=where.profile, region_name=where.region)
        [stack] = session.client("cloudformation").describe_stacks(StackName=where.stack)["Stacks"]
        outputs = {each["OutputKey"]: each["OutputValue"] for each in stack.get("Outputs", ())}
        if "EditorPool" not in outputs:
            cause = "only a stack with ReviewPage=cognito keeps its own editors"
            raise Invalid("usage", f"{where.stack} has no user pool: {cause}")
        yield session.client("cognito-idp"), outputs["EditorPool"]
    except (BotoCoreError, ClientError) as error:
        raise Alert(
            "no_stack", f"the editors of {where.stack} cannot be changed: {error}"
        ) from None
