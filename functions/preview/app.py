"""The preview function: the routes that call a model while somebody waits."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from glossline.entry.http import ApiRequest
from glossline.entry.invocation import Event, invocation
from glossline.entry.preview_api import api


def handler(event: Event, context: LambdaContext) -> dict[str, Any]:
    """Fill one record and store nothing, or check the models."""
    with invocation(context) as (services, deadline):
        return api.resolve(ApiRequest(services, deadline, event))
