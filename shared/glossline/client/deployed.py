"""Sending signed requests to a deployed stack, and sending them again where that is safe."""

import json
import os
import random
import re
from io import BytesIO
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

from glossline.client.requests import GATEWAY
from glossline.contracts.requests import RestRequest
from glossline.errors import Alert, Invalid, Unavailable

_SECONDS_BEFORE_RETRIES = (0.5, 1, 2, 4, 8)
_LONGEST_URL = 10_240
_ROUTES_THAT_PAY = ("/preview/{type}", "/doctor")
# Such as https://abc123.execute-api.eu-west-1.amazonaws.com/v1
_GATEWAY_URL = re.compile(
    r"https://(?P<id>[^./]+)\.execute-api\.(?P<region>[^./]+)[^/]*(?P<stage>.*)"
)
_NOT_SENT = exceptions.EndpointConnectionError | exceptions.ConnectTimeoutError
_NOT_ANSWERED = exceptions.ConnectionClosedError | exceptions.ReadTimeoutError


class DeployedStack:
    """The API at `url`, or else that of the stack called `name`."""

    def __init__(
        self,
        name: str | None,
        url: str | None,
        profile: str | None,
        region: str | None,
        session: boto3.Session | None,
    ) -> None:
        if url and not re.match(r"https?://[^/]", url):
            raise Invalid("usage", "url: must start with https://, as the ApiUrl output does")
        gateway = _GATEWAY_URL.match(url or "")
        self._region: Any = region or (gateway["region"] if gateway else None)
        core = botocore.session.Session()
        try:
            self._session = session or boto3.Session(
                botocore_session=core, profile_name=profile, region_name=os.getenv("AWS_REGION")
            )
            self._region = self._region or self._session.region_name
            self._url = (url or self._url_of(name or "")).rstrip("/")
            # The proxies and certificates that every AWS client on this machine uses.
            bundle: Any = core.get_config_variable("ca_bundle") or os.getenv("REQUESTS_CA_BUNDLE")
        except (BotoCoreError, ClientError) as error:
            message = f"the stack {name or url} cannot be read: {error}"
            raise Alert("no_stack", f"{message}. Check its name, profile and region.") from None
        if not self._region:
            raise Invalid("usage", "region: is needed to sign requests to this url")
        self._http = URLLib3Session(
            verify=bundle or True,
            proxies=get_environ_proxies(self._url),
            # Seconds to connect, and to read the reply.
            timeout=(5, 35),  # type: ignore[arg-type]
        )

    def close(self) -> None:
        self._http.close()

    def send(self, request: RestRequest) -> tuple[int, str]:
        """The reply's status and text, after any retries that are safe."""
        # With one key for all its tries, a forced save or import is paid for once.
        key = quote(request.idempotency_key or str(uuid4()))
        pauses = list(_SECONDS_BEFORE_RETRIES)
        while True:
            try:
                prepared = _unsigned(request) if request.is_upload else self._signed(request, key)
                response = self._http.send(prepared)
                status, text = response.status_code, response.content.decode(errors="replace")
            except BotoCoreError as error:
                is_reply_lost = isinstance(error, _NOT_ANSWERED) and _is_repeatable(request)
                may_resend = is_reply_lost or isinstance(error, _NOT_SENT)
                if not pauses or not may_resend:
                    message = f"{self._url} cannot be reached: {error}"
                    if request.is_upload:  # The error quotes the address, which is a secret.
                        message = f"the stack's bucket cannot be reached: {type(error).__name__}"
                    raise Unavailable("unreachable", message) from None
            else:
                if request.is_upload and (status < 500 or not pauses):
                    return status, text
                # API Gateway's own errors start with {"message", and a proxy's may be HTML.
                is_ours = text.startswith("{" if status == 200 else '{"error"')
                if not pauses or not _may_retry(request, status, is_ours=is_ours):
                    return (status, text) if is_ours else _gateway_error(request, status, text)
            sleep(pauses.pop(0) * random.uniform(0.75, 1.25))

    def _url_of(self, name: str) -> str:
        """The API's address, from the stack's outputs, unless `GLOSSLINE_API_URL` gives one."""
        cloudformation = self._session.client("cloudformation", region_name=self._region)
        [stack] = cloudformation.describe_stacks(StackName=name)["Stacks"]
        outputs = {
            output["OutputKey"]: output["OutputValue"] for output in stack.get("Outputs", ())
        }
        if "ApiUrl" not in outputs:
            message = f"{name} has no ApiUrl output: it is not a finished Glossline stack"
            raise Alert("no_stack", message)
        return os.getenv("GLOSSLINE_API_URL") or as_reachable(outputs["ApiUrl"])

    def _signed(self, request: RestRequest, idempotency_key: str) -> AWSPreparedRequest:
        """The HTTP request for an API call, signed with the session's AWS credentials (SigV4)."""
        segments = {name: _segment(value) for name, value in request.path.items()}
        path = request.resource.format_map(segments)
        query = f"?{urlencode(request.query, quote_via=quote)}" if request.query else ""
        if len(self._url + path + query) > _LONGEST_URL:
            limit = f"API Gateway's limit of {_LONGEST_URL:,} characters"
            raise Invalid("too_large", f"the request's URL is over {limit}: name fewer ids")
        headers = {
            "Content-Type": "application/json",
            "Idempotency-Key": idempotency_key,
            **request.headers,
        }
        signed = AWSRequest(request.method, self._url + path + query, headers, request.body)
        try:
            credentials = self._session.get_credentials()
            if not credentials:
                raise exceptions.NoCredentialsError
            frozen = credentials.get_frozen_credentials()
            SigV4Auth(frozen, "execute-api", self._region).add_auth(signed)
        except (BotoCoreError, ClientError) as error:
            raise Alert("no_credentials", f"the request cannot be signed: {error}") from None
        return signed.prepare()


def _unsigned(upload: RestRequest) -> AWSPreparedRequest:
    """The request for an upload, whose URL is signed already.

    The body is a stream, so that a large one need not be sent within one timeout.
    """
    body = BytesIO(upload.body or b"")
    return AWSRequest(upload.method, upload.resource, dict(upload.headers), body).prepare()


def as_reachable(api_url: str) -> str:
    """The `ApiUrl` to call. With `AWS_ENDPOINT_URL` set, it is rewritten for that emulator.

    An emulator's `ApiUrl` names amazonaws.com, but it serves the API under a path of its own.
    """
    emulator, gateway = os.getenv("AWS_ENDPOINT_URL"), _GATEWAY_URL.match(api_url)
    if emulator and gateway:
        return f"{emulator.rstrip('/')}/_aws/execute-api/{gateway['id']}{gateway['stage']}"
    return api_url


def _is_repeatable(request: RestRequest) -> bool:
    """Whether a second try is harmless if the first one ran, and only its reply was lost."""
    return request.method != "POST" or request.resource.endswith("/files")


def _may_retry(request: RestRequest, status: int, *, is_ours: bool) -> bool:
    """Whether to send a request again after this status.

    API Gateway answers 429 when it throttles, and 500 when Lambda does. No function ran then.
    Its 502 and 504 mean that a function died or ran out of time. A 500 of our own is a bug, which
    would happen again.
    """
    was_throttled = status in (429, 500)
    died_harmlessly = status in (502, 504) and _is_repeatable(request)
    if not is_ours and (was_throttled or died_harmlessly):
        return True
    return status in (429, 503) and not request.resource.endswith(_ROUTES_THAT_PAY)


def _segment(value: str) -> str:
    """One step of a path. HTTP clients would read a bare `..` as the parent folder."""
    return value.replace(".", "%2E") if value in (".", "..") else quote(value, safe="")


def _gateway_error(request: RestRequest, status: int, text: str) -> tuple[int, str]:
    """Turn a reply from API Gateway or a proxy into a status and a Glossline error body."""
    message = f"API Gateway answered {status}: {text[:300]}"
    if status == 403:
        # The same status stands for a missing permission, a stale token and a wrong clock.
        needed = f"execute-api:Invoke on {request.method} {request.resource}"
        message = f"access is denied: you need {needed}. {message}"
    if status == 500:
        message += ". Lambda may be throttling the function: check the account's concurrency quota"
    # A reply that is not ours is an error even with a status such as 200.
    return max(status, 400), json.dumps({"error": {"code": GATEWAY, "message": message}})
