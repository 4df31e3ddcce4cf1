"""The operate function: the editors' and operators' routes."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from glossline.entry.http import ApiRequest
from glossline.entry.invocation import Event, invocation
from glossline.entry.operations_api import api


def handler(event: Event, context: LambdaContext) -> dict[str, Any]:
    """Correct, list, retry, reprocess, import, replay or report."""
    with invocation(context) as (services, deadline):
        return api.resolve(ApiRequest(services, deadline, event))
