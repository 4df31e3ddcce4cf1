"""Reaching a deployed stack's API with the operator's own credentials."""

import json
import os
from typing import Any
from urllib.parse import quote, urlencode
from uuid import uuid4

import boto3
import urllib3
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.exceptions import BotoCoreError, ClientError

from glossline.errors import Alert, Unavailable
from glossline_cli.api.client import Request

# Every route may be repeated, so waiting out API Gateway's own throttling is safe.
_RETRIES = urllib3.Retry(
    total=4,
    read=0,
    backoff_factor=0.5,
    status_forcelist=(429, 503),
    allowed_methods=None,
    raise_on_status=False,
    redirect=False,
)
_ONCE = ("/preview/{type}", "/doctor")


class DeployedStack:
    def __init__(self, name: str, profile: str | None, region: str | None) -> None:
        try:
            self.session = boto3.Session(
                profile_name=profile, region_name=region or os.getenv("AWS_REGION")
            )
            cloudformation = self.session.client("cloudformation")
            [stack] = cloudformation.describe_stacks(StackName=name)["Stacks"]
        except (BotoCoreError, ClientError) as error:
            remedy = "Check the stack's name, --profile and --region."
            raise Alert("no_stack", f"the stack {name} cannot be read: {error}. {remedy}") from None
        self.outputs = {o["OutputKey"]: o["OutputValue"] for o in stack.get("Outputs", ())}
        if "ApiUrl" not in self.outputs:
            raise Alert(
                "no_stack", f"{name} has no ApiUrl output: it is not a finished Glossline stack"
            )
        self._url = (os.getenv("GLOSSLINE_API_URL") or self.outputs["ApiUrl"]).rstrip("/")
        self._http = urllib3.PoolManager(timeout=urllib3.Timeout(connect=5, read=35), maxsize=8)

    def send(self, request: Request) -> tuple[int, str]:
        path = request.resource.format_map({k: _segment(v) for k, v in request.path.items()})
        query = f"?{urlencode(request.query, quote_via=quote)}" if request.query else ""
        # With one key for all its tries, a forced save is paid for once.
        headers = {"Content-Type": "application/json", "Idempotency-Key": str(uuid4())}
        signed = AWSRequest(request.method, self._url + path + query, headers, request.body)
        try:
            credentials: Any = self.session.get_credentials()
            frozen = credentials.get_frozen_credentials()
            SigV4Auth(frozen, "execute-api", self.session.region_name).add_auth(signed)
            response = self._http.request(
                request.method,
                self._url + path + query,
                body=request.body,
                headers=dict(signed.headers.items()),
                retries=False if request.resource in _ONCE else _RETRIES,
            )
        except (BotoCoreError, ClientError) as error:
            raise Alert("no_credentials", f"the request cannot be signed: {error}") from None
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable("unreachable", f"{self._url} cannot be reached: {error}") from None
        text = response.data.decode(errors="replace")
        if not text.startswith("{" if response.status == 200 else '{"error"'):
            return max(response.status, 400), _gateway_error(request, response.status, text)
        return response.status, text


def _segment(value: str) -> str:
    """One step of a path. HTTP clients would take a bare `..` for the step back."""
    return value.replace(".", "%2E") if value in (".", "..") else quote(value, safe="")


def _gateway_error(request: Request, status: int, text: str) -> str:
    """API Gateway's own errors, in our shape."""
    message = f"API Gateway answered {status}: {text[:300]}"
    if status == 403:
        # The same status stands for a missing permission, a stale token and a wrong clock.
        needed = f"execute-api:Invoke on {request.method} {request.resource}"
        message = f"access is denied: you need {needed}. {message}"
    return json.dumps({"error": {"code": "gateway", "message": message}})
