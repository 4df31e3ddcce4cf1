"""Reaching a deployed stack's API with the operator's own credentials."""

import json
import os
import random
from time import sleep
from typing import Any
from urllib.parse import quote, urlencode
from uuid import uuid4

import boto3
import botocore.session
from botocore import exceptions
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSPreparedRequest, AWSRequest
from botocore.exceptions import BotoCoreError, ClientError
from botocore.httpsession import URLLib3Session
from botocore.utils import get_environ_proxies

from glossline.errors import Alert, Unavailable
from glossline_cli.api.client import Request

_SECONDS_BEFORE_RETRIES = (0.5, 1, 2, 4, 8)
_ROUTES_THAT_PAY = ("/preview/{type}", "/doctor")


class DeployedStack:
    def __init__(self, name: str, profile: str | None, region: str | None) -> None:
        core = botocore.session.Session()
        try:
            self.session = boto3.Session(
                botocore_session=core,
                profile_name=profile,
                region_name=region or os.getenv("AWS_REGION"),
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
        # The proxies and certificates that every AWS client on this machine uses.
        ca_bundle: Any = core.get_config_variable("ca_bundle") or os.getenv("REQUESTS_CA_BUNDLE")
        self._http = URLLib3Session(
            verify=ca_bundle or True,
            proxies=get_environ_proxies(self._url),
            timeout=(5, 35),  # type: ignore[arg-type]
        )

    def send(self, request: Request) -> tuple[int, str]:
        """Send a request, and send it again while that is safe and may help."""
        signed = self._signed(request)
        pauses = list(_SECONDS_BEFORE_RETRIES)
        while True:
            try:
                response = self._http.send(signed)
                status, text = response.status_code, response.content.decode(errors="replace")
            except BotoCoreError as error:
                unsent = exceptions.EndpointConnectionError | exceptions.ConnectTimeoutError
                if not pauses or not isinstance(error, unsent):
                    message = f"{self._url} cannot be reached: {error}"
                    raise Unavailable("unreachable", message) from None
            else:
                ours = text.startswith("{" if status == 200 else '{"error"')
                if not pauses or not _may_retry(request, status, ours=ours):
                    return (status, text) if ours else _gateway_error(request, status, text)
            sleep(pauses.pop(0) * random.uniform(0.75, 1.25))

    def _signed(self, request: Request) -> AWSPreparedRequest:
        path = request.resource.format_map({k: _segment(v) for k, v in request.path.items()})
        query = f"?{urlencode(request.query, quote_via=quote)}" if request.query else ""
        # With one key for all its tries, a forced save or import is paid for once.
        headers = {"Content-Type": "application/json", "Idempotency-Key": str(uuid4())}
        signed = AWSRequest(request.method, self._url + path + query, headers, request.body)
        try:
            credentials: Any = self.session.get_credentials()
            frozen = credentials.get_frozen_credentials()
            SigV4Auth(frozen, "execute-api", self.session.region_name).add_auth(signed)
        except (BotoCoreError, ClientError) as error:
            raise Alert("no_credentials", f"the request cannot be signed: {error}") from None
        return signed.prepare()


def _may_retry(request: Request, status: int, *, ours: bool) -> bool:
    """API Gateway answers 429 when it throttles, and 500 when Lambda does. No function ran then.

    A 500 of our own is a bug, which would happen again.
    """
    if not ours and status in (429, 500):
        return True
    return status in (429, 503) and request.resource not in _ROUTES_THAT_PAY


def _segment(value: str) -> str:
    """One step of a path. HTTP clients would read a bare `..` as the parent folder."""
    return value.replace(".", "%2E") if value in (".", "..") else quote(value, safe="")


def _gateway_error(request: Request, status: int, text: str) -> tuple[int, str]:
    """API Gateway's own errors, in our shape."""
    message = f"API Gateway answered {status}: {text[:300]}"
    if status == 403:
        # The same status stands for a missing permission, a stale token and a wrong clock.
        needed = f"execute-api:Invoke on {request.method} {request.resource}"
        message = f"access is denied: you need {needed}. {message}"
    if status == 500:
        message += ". Lambda may be throttling the function: check the account's concurrency quota"
    return max(status, 400), json.dumps({"error": {"code": "gateway", "message": message}})
