"""Claude's Messages API, on Bedrock or from Anthropic, through the `anthropic` SDK."""

from collections.abc import Callable
from contextlib import closing
from contextvars import ContextVar
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import anthropic
import httpx2

from glossline.engines.access import AwsAccess, KeyAccess
from glossline.engines.adapter import (
    TOOL_DESCRIPTION,
    TOOL_NAME,
    Form,
    ProviderRejection,
    ProviderReply,
    ProviderRequest,
    dig,
    envelope,
    read_body,
    stop_for,
    token_count,
)
from glossline.engines.faults import network_fault
from glossline.ports.engine import Message, Usage

if TYPE_CHECKING:
    from botocore.credentials import ReadOnlyCredentials

OLD_BEDROCK_VERSION = "bedrock-2023-05-31"
# The SDK passes nothing of ours on to its HTTP client.
_max_reply_bytes: ContextVar[int] = ContextVar("max_reply_bytes")


class Claude:
    def __init__(
        self, client: Callable[[], anthropic.Anthropic | anthropic.AnthropicBedrock]
    ) -> None:
        self._client = client

    def send(self, call: ProviderRequest) -> ProviderReply:
        client, body = self._client(), _body(call)
        if call.dialect.traits.old_api and isinstance(client, anthropic.AnthropicBedrock):
            body["anthropic_version"] = OLD_BEDROCK_VERSION
        _max_reply_bytes.set(call.max_reply_bytes)
        try:
            # `messages.create` checks nothing that it returns, and building its types slows a
            # cold start. So we take the bytes.
            raw = client.post(
                "/v1/messages", cast_to=bytes, body=body, options={"timeout": call.seconds}
            )
        except anthropic.APIStatusError as error:
            response = error.response
            raise ProviderRejection.of(
                response.status_code, response.content, response.headers
            ) from None
        except anthropic.APIConnectionError as error:
            raise network_fault(error) from None
        return _reply(envelope(raw))


class _BoundedClient(anthropic.DefaultHttpxClient):
    """Reads each body itself, because the SDK would read one of any size."""

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """Stream the reply, so that reading can stop at the size limit, and return it whole."""
        options["stream"] = True
        with closing(super().send(request, **options)) as response:
            body = read_body(response.iter_bytes(), _max_reply_bytes.get())
        # The body is decompressed already, and must not be decompressed again.
        response.headers.pop("content-encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=body, request=request
        )


def on_bedrock(access: AwsAccess) -> Claude:
    shared = _shared_options()

    # The SDK takes keys, not a session. New keys get a new client on the same connections.
    @lru_cache(maxsize=1)
    def client(keys: "ReadOnlyCredentials | None") -> anthropic.AnthropicBedrock:
        return anthropic.AnthropicBedrock(
            aws_access_key=keys.access_key if keys else None,
            aws_secret_key=keys.secret_key if keys else None,
            aws_session_token=keys.token if keys else None,
            api_key=access.bearer_token,
            aws_region=access.region,
            base_url=access.base_url,
            **shared,
        )

    return Claude(lambda: client(access.credentials()))


def from_anthropic(access: KeyAccess) -> Claude:
    shared = _shared_options()

    @lru_cache(maxsize=1)
    def client(key: str) -> anthropic.Anthropic:
        return anthropic.Anthropic(api_key=key, base_url=access.base_url, **shared)

    return Claude(lambda: client(access.secret()))


def _shared_options() -> dict[str, Any]:
    # A redirect would send record text to a host that nobody configured.
    connections = _BoundedClient(follow_redirects=False)
    return {"http_client": connections, "max_retries": 0, "open_telemetry": False}


def _body(call: ProviderRequest) -> dict[str, Any]:
    traits, schema = call.dialect.traits, dict(call.request.schema)
    body: dict[str, Any] = {
        "model": call.model,
        "max_tokens": call.max_tokens,
        "messages": [
            {"role": message.role, "content": _content(message)}
            for message in call.request.messages
        ],
    }
    if call.system:
        caching = {"cache_control": {"type": "ephemeral"}} if call.cacheable else {}
        body["system"] = [{"type": "text", "text": call.system, **caching}]
    if traits.thinking:
        body["thinking"] = {"type": traits.thinking}
    if traits.effort:
        body["output_config"] = {"effort": traits.effort}
    if call.dialect.form is Form.FORMAT:
        body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": schema}
    else:
        tool = {"name": TOOL_NAME, "description": TOOL_DESCRIPTION, "input_schema": schema}
        body["tools"] = [{**tool, **call.strictness}]
    return body


def _content(message: Message) -> str | list[dict[str, Any]]:
    if not message.pictures:
        return message.text
    blocks: list[dict[str, Any]] = []
    for picture in message.pictures:
        source = {"type": "base64", "media_type": "image/jpeg", "data": picture.base64}
        blocks.append({"type": "image", "source": source})
    return [*blocks, {"type": "text", "text": message.text}]


def _reply(data: Any) -> ProviderReply:
    reason = dig(data, str, "stop_reason")
    category = dig(data, str, "stop_details", "category") if reason else ""
    blocks = [(dig(block, str, "type"), block) for block in dig(data, list, "content")]
    return ProviderReply(
        stop=stop_for(reason),
        detail=category or reason,
        usage=Usage(
            input=token_count(data, "usage", "input_tokens"),
            output=token_count(data, "usage", "output_tokens"),
            cache_read=token_count(data, "usage", "cache_read_input_tokens"),
            cache_write=token_count(data, "usage", "cache_creation_input_tokens"),
        ),
        text="".join(dig(block, str, "text") for kind, block in blocks if kind == "text"),
        tool_inputs=[block.get("input") for kind, block in blocks if kind == "tool_use"],
    )
