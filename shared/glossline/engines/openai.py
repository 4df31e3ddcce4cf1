"""Any endpoint that speaks OpenAI's Chat Completions: Azure, vLLM, Ollama, llama.cpp."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from glossline.engines.access import KeyAccess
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

DEFAULT_BASE_URL = "https://api.openai.com/v1"
AZURE_DOMAINS = (".azure.com", ".azure.us", ".azure.cn", ".azure-api.net")
SCHEMA_HINT = "\n\nAnswer with JSON in this schema: "
Schema = Mapping[str, Any]


class OpenAI:
    def __init__(self, access: KeyAccess) -> None:
        base = urlsplit(access.base_url or DEFAULT_BASE_URL)
        host = base.hostname or ""
        self._access = access
        self._url = base._replace(path=base.path.rstrip("/") + "/chat/completions").geturl()
        self._azure = host.endswith(AZURE_DOMAINS) or "api-version=" in base.query
        self._is_openai_or_azure = self._azure or host.endswith(".openai.com")
        self._pool = _pool(base)

    def send(self, call: ProviderRequest) -> ProviderReply:
        headers = {"Content-Type": "application/json"}
        if key := self._access.secret():
            headers |= {"api-key": key} if self._azure else {"Authorization": f"Bearer {key}"}
        try:
            response = self._pool.request(
                "POST",
                self._url,
                body=json.dumps(self._body(call), ensure_ascii=False).encode(),
                headers=headers,
                timeout=call.seconds,
                retries=False,
                redirect=False,
                preload_content=False,
            )
            body = read_response(response, call.max_reply_bytes)
        except urllib3.exceptions.HTTPError as error:
            raise network_fault(error) from None
        if response.status != 200:
            raise ProviderRejection.of(response.status, body, response.headers)
        return _reply(envelope(body), call)

    def _body(self, call: ProviderRequest) -> dict[str, Any]:
        dialect, schema = call.dialect, dict(call.request.schema)
        # OpenAI's newer models refuse the old name, and some servers silently ignore the new one.
        wants_new_name = self._is_openai_or_azure
        if dialect.other_limit_name:  # The endpoint refused our first choice.
            wants_new_name = not wants_new_name
        limit_name = "max_completion_tokens" if wants_new_name else "max_tokens"
        # A self-hosted server enforces the schema without showing it to the model.
        is_schema_unseen = dialect.form is Form.FORMAT and not self._is_openai_or_azure
        system = _system_with_schema(call) if is_schema_unseen else call.system
        body: dict[str, Any] = {
            "model": call.model,
            limit_name: call.max_tokens,
            "messages": [
                {"role": "system", "content": system},
                *(
                    {"role": message.role, "content": _content(message)}
                    for message in call.request.messages
                ),
            ],
        }
        if dialect.traits.effort:
            body["reasoning_effort"] = dialect.traits.effort
        if dialect.form is not Form.PLAIN_TOOL:
            schema = _all_required(schema)
        if dialect.form is Form.FORMAT:
            named = {"name": TOOL_NAME, "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        else:
            tool = {"name": TOOL_NAME, "description": TOOL_DESCRIPTION, "parameters": schema}
            body["tools"] = [{"type": "function", "function": {**tool, **call.strictness}}]
        return body


def _content(message: Message) -> str | list[dict[str, Any]]:
    if not message.pictures:
        return message.text
    urls = [f"data:image/jpeg;base64,{picture.base64}" for picture in message.pictures]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return [*images, {"type": "text", "text": message.text}]


def _system_with_schema(call: ProviderRequest) -> str:
    """The system prompt with the schema, and for translation an example: small models need both."""
    system = call.system
    if call.request.purpose == "translate":
        from glossline.translation.prompts import example_for  # The extract worker never needs it.

        system += " " + example_for(call.request.messages[0].text)
    return system + SCHEMA_HINT + call.schema_text


def _pool(base: SplitResult) -> urllib3.PoolManager:
    """A connection pool. It uses the environment's proxy, as the other engines' SDKs do."""
    proxy = getproxies().get(base.scheme)
    if not proxy or proxy_bypass(base.netloc):
        return urllib3.PoolManager(maxsize=POOL_SIZE)
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=unquote(login) if login else None)
    return urllib3.ProxyManager(proxy, proxy_headers=headers, maxsize=POOL_SIZE)


def _reply(data: Any, call: ProviderRequest) -> ProviderReply:
    choice = next(iter(dig(data, list, "choices")), None)
    message = dig(choice, dict, "message")
    reason = "refusal" if message.get("refusal") else dig(choice, str, "finish_reason")
    cache_read = token_count(data, "usage", "prompt_tokens_details", "cached_tokens")
    cache_write = token_count(data, "usage", "prompt_tokens_details", "cache_write_tokens")
    parts = [dig(part, str, "text") for part in dig(message, list, "content")]
    tool_calls = dig(message, list, "tool_calls")
    return ProviderReply(
        stop=stop_for(reason),
        detail=reason,
        usage=Usage(
            # OpenAI's count of the prompt includes the cached tokens, and `input` must not.
            input=max(token_count(data, "usage", "prompt_tokens") - cache_read - cache_write, 0),
            output=token_count(data, "usage", "completion_tokens"),
            cache_read=cache_read,
            cache_write=cache_write,
        ),
        text=dig(message, str, "content") or "".join(parts),
        tool_inputs=[dig(use, dict, "function").get("arguments") for use in tool_calls],
        restore=lambda value: _without_filler_nulls(
            value, call.request.schema, call.request.schema
        ),
    )


def _all_required(schema: Schema) -> dict[str, Any]:
    """`schema` for strict mode, which has no optional properties: null stands in for one."""
    result = dict(schema)
    if "properties" in schema:
        result["properties"] = {}
        for name, child in schema["properties"].items():
            strict = _all_required(child)
            is_nullable = _null_means_missing(schema, name)
            result["properties"][name] = _or_null(strict) if is_nullable else strict
        result["required"] = list(schema["properties"])
    if "items" in schema:
        result["items"] = _all_required(schema["items"])
    if "anyOf" in schema:
        result["anyOf"] = [_all_required(branch) for branch in schema["anyOf"]]
    if "$defs" in schema:
        result["$defs"] = {name: _all_required(child) for name, child in schema["$defs"].items()}
    return result


def _without_filler_nulls(value: Any, schema: Schema, root: Schema) -> Any:
    """Drop the nulls that `_all_required` made the model write for optional properties."""
    if "$ref" in schema:
        schema = root.get("$defs", {}).get(schema["$ref"].removeprefix("#/$defs/"), {})
        return _without_filler_nulls(value, schema, root)
    for branch in schema.get("anyOf", ()):
        restored = _without_filler_nulls(value, branch, root)
        if restored is not value:  # A branch that does not fit returns the value itself.
            return restored
    if isinstance(value, list) and "items" in schema:
        return [_without_filler_nulls(item, schema["items"], root) for item in value]
    properties = schema.get("properties")
    if isinstance(value, dict) and properties and value.keys() <= properties.keys():
        return {
            name: _without_filler_nulls(item, properties[name], root)
            for name, item in value.items()
            if item is not None or not _null_means_missing(schema, name)
        }
    return value


def _null_means_missing(parent: Schema, name: str) -> bool:
    """Whether a null for this property only stands in for leaving it out."""
    return name not in parent.get("required", ()) and not _takes_null(parent["properties"][name])


def _takes_null(schema: Schema) -> bool:
    return "null" in schema.get("type", ()) or any(map(_takes_null, schema.get("anyOf", ())))


def _or_null(schema: Schema) -> dict[str, Any]:
    if "anyOf" in schema:
        return {**schema, "anyOf": [*schema["anyOf"], {"type": "null"}]}
    return {"anyOf": [schema, {"type": "null"}]}
