"""The providers' side of each protocol, for the loopback model server."""

import json
from base64 import b64decode
from dataclasses import dataclass

from glossline.engines.adapter import TOOL_HINT
from glossline.engines.openai import SCHEMA_HINT
from glossline.ports.engine import Message, Picture

AWS_ERRORS = {
    400: "ValidationException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    408: "ModelTimeoutException",
    424: "ModelErrorException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}


@dataclass
class Asked:
    """What a body asks for, whatever its protocol."""

    system: str
    messages: tuple
    schema: dict
    max_tokens: int
    form: str
    """`format`, `strict_tool` or `plain_tool`."""
    tool: str | None = None
    forced: bool = False
    cached: bool = False
    thinking: str | None = None
    effort: str | None = None


def _shape(schema, tool, schema_of):
    if tool is None:
        return {"schema": schema, "form": "format"}
    form = "strict_tool" if tool.get("strict") else "plain_tool"
    return {"schema": schema_of(tool), "form": form, "tool": tool["name"]}


def _text(content):
    return content if isinstance(content, str) else "".join(b.get("text", "") for b in content)


def _system(content):
    """The caller's system text, without what an adapter added."""
    return _text(content).removesuffix(TOOL_HINT).partition(SCHEMA_HINT)[0]


def _messages(messages):
    return tuple(Message(m["role"], _text(m["content"]), _pictures(m["content"])) for m in messages)


def _pictures(content):
    """The JPEGs of a message, in any of the three protocols. Their sizes are not read."""
    encoded = []
    for block in [] if isinstance(content, str) else content:
        match block:
            case {
                "type": "image",
                "source": {"type": "base64", "media_type": "image/jpeg", "data": data},
            } | {"image": {"format": "jpeg", "source": {"bytes": data}}}:
                encoded.append(data)
            case {"type": "image_url", "image_url": {"url": url}}:
                encoded.append(url.removeprefix("data:image/jpeg;base64,"))
    return tuple(Picture(b64decode(data, validate=True), 0, 0) for data in encoded)


class Anthropic:
    def read(self, body):
        output, system = body.get("output_config", {}), body.get("system", "")
        tool = next(iter(body.get("tools", ())), None)
        return Asked(
            system=_system(system),
            messages=_messages(body["messages"]),
            max_tokens=body["max_tokens"],
            forced=body.get("tool_choice", {}).get("type") in ("any", "tool"),
            cached=isinstance(system, list) and any("cache_control" in b for b in system),
            thinking=body.get("thinking", {}).get("type"),
            effort=output.get("effort"),
            **_shape(output.get("format", {}).get("schema", {}), tool, lambda t: t["input_schema"]),
        )

    def reply(self, model, text, tool, stop, usage):
        block = {"type": "text", "text": text}
        if tool:
            block = {"type": "tool_use", "id": "toolu_1", "name": tool, "input": json.loads(text)}
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [block],
            "stop_reason": stop or ("tool_use" if tool else "end_turn"),
            "usage": {
                "input_tokens": usage.input,
                "output_tokens": usage.output,
                "cache_read_input_tokens": usage.cache_read,
                "cache_creation_input_tokens": usage.cache_write,
            },
        }

    def error(self, status, kind, message):
        return {}, {"type": "error", "error": {"type": kind or "error", "message": message}}


class Bedrock(Anthropic):
    def error(self, status, kind, message):
        kind = kind or AWS_ERRORS.get(status, "InternalServerException")
        return {"x-amzn-ErrorType": f"{kind}:namespace"}, {"message": message}


class Converse(Bedrock):
    def read(self, body):
        output, tools = body.get("outputConfig", {}), body.get("toolConfig", {})
        tool = next((tool["toolSpec"] for tool in tools.get("tools", ())), None)
        named = output.get("textFormat", {}).get("structure", {}).get("jsonSchema", {})
        return Asked(
            system=_system(body.get("system", "")),
            messages=_messages(body["messages"]),
            max_tokens=body["inferenceConfig"]["maxTokens"],
            forced=bool(tools.get("toolChoice", {}).keys() - {"auto"}),
            cached=any("cachePoint" in block for block in body.get("system", ())),
            thinking=body.get("additionalModelRequestFields", {}).get("thinking", {}).get("type"),
            effort=output.get("effort"),
            **_shape(
                json.loads(named.get("schema", "{}")), tool, lambda t: t["inputSchema"]["json"]
            ),
        )

    def reply(self, model, text, tool, stop, usage):
        block = {"text": text}
        if tool:
            block = {"toolUse": {"toolUseId": "use_1", "name": tool, "input": json.loads(text)}}
        return {
            "output": {"message": {"role": "assistant", "content": [block]}},
            "stopReason": stop or ("tool_use" if tool else "end_turn"),
            "usage": {
                "inputTokens": usage.input,
                "outputTokens": usage.output,
                "totalTokens": usage.input + usage.output + usage.cache_read + usage.cache_write,
                "cacheReadInputTokens": usage.cache_read,
                "cacheWriteInputTokens": usage.cache_write,
            },
            "metrics": {"latencyMs": 1},
        }


class OpenAI:
    def read(self, body):
        tool = next((tool["function"] for tool in body.get("tools", ())), None)
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
        system = [m["content"] for m in body["messages"] if m["role"] == "system"]
        return Asked(
            system="".join(map(_system, system)),
            messages=_messages(m for m in body["messages"] if m["role"] != "system"),
            max_tokens=body.get("max_completion_tokens") or body["max_tokens"],
            forced=body.get("tool_choice", "auto") != "auto",
            effort=body.get("reasoning_effort"),
            **_shape(schema, tool, lambda t: t["parameters"]),
        )

    def reply(self, model, text, tool, stop, usage):
        message = {"role": "assistant", "content": None if tool else text, "refusal": None}
        if tool:
            function = {"name": tool, "arguments": text}
            message["tool_calls"] = [{"id": "call_1", "type": "function", "function": function}]
        reason = stop or ("tool_calls" if tool else "stop")
        prompt = usage.input + usage.cache_read
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 0,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": prompt,
                "completion_tokens": usage.output,
                "total_tokens": prompt + usage.output,
                "prompt_tokens_details": {"cached_tokens": usage.cache_read},
            },
        }

    def error(self, status, kind, message):
        return {}, {"error": {"message": message, "type": "error", "code": kind}}


PROTOCOLS = {
    "bedrock": Bedrock(),
    "anthropic": Anthropic(),
    "converse": Converse(),
    "openai": OpenAI(),
}
