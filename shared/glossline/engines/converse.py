"""Any Bedrock model, through the Converse API and boto3 alone."""

from contextvars import ContextVar
from typing import Any, NoReturn

import urllib3
from botocore.config import Config
from botocore.exceptions import ConnectionError, HTTPClientError

from glossline.certificates import load_authorities_once
from glossline.engines.access import SESSION_LOCK, AwsAccess
from glossline.engines.adapter import (
    POOL_SIZE,
    TOOL_DESCRIPTION,
    TOOL_NAME,
    Form,
    ProviderRejection,
    ProviderReply,
    ProviderRequest,
    dig,
    envelope,
    read_response,
    stop_for,
    token_count,
)
from glossline.engines.faults import network_fault
from glossline.ports.engine import Message, Usage

# The call that this thread is making, for the hooks that botocore runs.
_call: ContextVar[ProviderRequest] = ContextVar("call")


class Converse:
    def __init__(self, access: AwsAccess) -> None:
        config = Config(  # type: ignore[call-arg]  # The stubs lack the last option.
            retries={"total_max_attempts": 1},
            max_pool_connections=POOL_SIZE,
            # AWS_ENDPOINT_URL names an emulator for tables and queues, which holds no model.
            ignore_configured_endpoint_urls=True,
        )
        session, region = access.session, access.region
        with SESSION_LOCK:
            self._client: Any = session.client(
                "bedrock-runtime", region_name=region, endpoint_url=access.base_url, config=config
            )
        load_authorities_once(self._client)
        self._client.meta.events.register("before-call.*.Converse", _set_read_timeout)
        self._client.meta.events.register("before-send.*.Converse", self._send_signed)

    def send(self, call: ProviderRequest) -> ProviderReply:
        """Make the call. The reply comes back as an exception, which `_send_signed` raises."""
        _call.set(call)
        try:
            self._client.converse(**_arguments(call))
        except _ReplyReceived as received:
            return _reply(envelope(received.body))
        except (ConnectionError, HTTPClientError, urllib3.exceptions.HTTPError) as error:
            raise network_fault(error) from None
        raise AssertionError("botocore did not hand over the request")

    def _send_signed(self, request: Any, **_: Any) -> NoReturn:
        """Send the request that botocore has signed, and raise the reply so botocore never sees it.

        botocore would read a body of any size, and its parser crashes on an unexpected one.
        """
        request.stream_output = True
        response = self._client._endpoint.http_session.send(request)
        response.raw.enforce_content_length = True
        body = read_response(response.raw, _call.get().max_reply_bytes)
        if response.status_code != 200:
            raise ProviderRejection.of(response.status_code, body, response.headers)
        raise _ReplyReceived(body)


class _ReplyReceived(Exception):
    """Carries a reply's body past botocore's parser."""

    def __init__(self, body: bytes) -> None:
        super().__init__()
        self.body = body


def _set_read_timeout(context: dict[str, Any], **_: Any) -> None:
    """Give the call the time that it has left, in place of the client's fixed timeout."""
    context["read_timeout"] = _call.get().seconds


def _arguments(call: ProviderRequest) -> dict[str, Any]:
    traits = call.dialect.traits
    arguments: dict[str, Any] = {
        "modelId": call.model,
        "inferenceConfig": {"maxTokens": call.max_tokens},
        "messages": [
            {"role": message.role, "content": _content(message)}
            for message in call.request.messages
        ],
    }
    if call.system:
        cache_point = [{"cachePoint": {"type": "default"}}] if call.cacheable else []
        arguments["system"] = [{"text": call.system}, *cache_point]
    if traits.thinking:
        arguments["additionalModelRequestFields"] = {"thinking": {"type": traits.thinking}}
    if traits.effort:
        arguments["outputConfig"] = {"effort": traits.effort}
    if call.dialect.form is Form.FORMAT:
        structure = {"jsonSchema": {"name": TOOL_NAME, "schema": call.schema_text}}
        text_format = {"type": "json_schema", "structure": structure}
        arguments.setdefault("outputConfig", {})["textFormat"] = text_format
    else:
        schema = {"json": dict(call.request.schema)}
        tool = {"name": TOOL_NAME, "description": TOOL_DESCRIPTION, "inputSchema": schema}
        arguments["toolConfig"] = {"tools": [{"toolSpec": {**tool, **call.strictness}}]}
    return arguments


def _content(message: Message) -> list[dict[str, Any]]:
    images = [{"format": "jpeg", "source": {"bytes": picture.jpeg}} for picture in message.pictures]
    return [*({"image": image} for image in images), {"text": message.text}]


def _reply(data: Any) -> ProviderReply:
    reason = dig(data, str, "stopReason")
    blocks = dig(data, list, "output", "message", "content")
    tool_uses = [dig(block, dict, "toolUse") for block in blocks]
    return ProviderReply(
        stop=stop_for(reason),
        detail=reason,
        usage=Usage(
            input=token_count(data, "usage", "inputTokens"),
            output=token_count(data, "usage", "outputTokens"),
            cache_read=token_count(data, "usage", "cacheReadInputTokens"),
            cache_write=token_count(data, "usage", "cacheWriteInputTokens"),
        ),
        text="".join(dig(block, str, "text") for block in blocks),
        tool_inputs=[use.get("input") for use in tool_uses if use],
    )
