"""A loopback server that stands in for Bedrock, Anthropic and OpenAI-compatible endpoints.

    with ModelServer() as server:
        server.script(Scripted(status=429, headers={"retry-after": "3"}))
        registry = Registry({}, environ=server.environ("bedrock"))
        ...
        assert server.billed() == counted

The mock engine's logic answers, unless the test passes a `responder`.
"""

import gzip
import json
import re
import socket
from collections import deque
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from typing import Any
from urllib.parse import unquote, urlsplit

from glossline.checks import proofreading
from glossline.engines import mock
from glossline.engines.access import URL_VARIABLES
from glossline.extraction import prompts
from glossline.ports.engine import Request, Usage
from glossline.text.tokens import estimate_tokens
from glossline.translation import prompts as translation_prompts
from tests.support.models.model_protocols import PROTOCOLS, Asked
from tests.support.models.strict_schema import refusal

API_KEY = "loopback-key-0123456789"
OPENAI_MODEL = "loopback-model"
FORMS = ("format", "strict_tool", "plain_tool")
UNSUPPORTED = {
    "format": "output_config.format: Extra inputs are not permitted",
    "strict_tool": "tools.0.strict: Extra inputs are not permitted",
    "plain_tool": "This model does not support tool use.",
}
# Written apart from the engines' own table, so that a slip in one shows against the other.
OLD_API = re.compile(r"claude-(3|\w+-4-([0-6]\b|20))")
NO_THINKING_SWITCH = re.compile(r"claude-(sonnet-5-6|opus-5-[56]|fable)")
NO_FORCED_TOOL = re.compile(r"claude-((sonnet|opus)-5-[56]|fable)")


@dataclass(frozen=True)
class Scripted:
    """How to answer one call. With no arguments, as usual."""

    status: int = 200
    message: str = "Scripted error."
    kind: str | None = None
    """The provider's name for the error. For AWS, the default follows the status."""
    headers: dict = field(default_factory=dict)
    json: Any = None
    """The model's answer, in place of the responder's."""
    text: str | None = None
    """What the model writes, as text even where it was given a tool."""
    stop: str | None = None
    """The stop reason, in the provider's words."""
    body: bytes | None = None
    """The whole HTTP body. Nothing is billed."""
    delay: float = 0
    trickle: float = 0
    """Seconds between the bytes of the body."""
    drop: bool = False
    """Close the connection without a reply."""
    cut: bool = False
    """Close the connection halfway through the body."""


NO_USE_CASE_FORM = Scripted(404, "Model use case details have not been submitted for this account.")


@dataclass(frozen=True, kw_only=True)
class Call(Request):
    """A call as the server saw it: a `Request`, and how it came."""

    engine: str
    model: str
    path: str
    headers: dict
    body: dict
    asked: Asked
    port: int
    """The client's port, which tells connections apart."""


@dataclass
class Exchange:
    call: Call
    status: int | None = None
    usage: Usage = field(default_factory=Usage)


class ModelServer:
    """`responder(call)` returns the answer's JSON, or a `Scripted`. It may run in many threads.

    `forms` are the ways of asking for JSON that the model supports; `delay` slows every call.
    """

    def __init__(
        self, responder=mock.answer, *, count_tokens=estimate_tokens, forms=FORMS, delay=0
    ):
        self.responder = responder
        self.count_tokens = count_tokens
        self.forms = forms
        self.delay = delay
        self.refusing = None
        """A `Scripted` error for every call, as when the whole account is refused."""
        self.compiling = False
        """Whether calls with a strict schema get no answer, as while it is compiled."""
        self.reports_usage = True
        self.zips = False
        self.exchanges = []
        self.closing = Event()
        self.sockets = set()
        self._script = deque()
        self._cache = set()
        self._crashes = []
        self._lock = Lock()

    def __enter__(self):
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.models = self
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()
        for connection in list(self.sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._crashes:  # The engine saw a 500, which a test might take for its own script.
            raise self._crashes[0]

    def environ(self, engine):
        """The variables that point an engine at this server."""
        variables = {"GLOSSLINE_ENGINE": engine}
        if engine == "openai":
            variables |= {"OPENAI_BASE_URL": f"{self.url}/v1", "GLOSSLINE_MODEL": OPENAI_MODEL}
        elif engine != "mock":
            variables[URL_VARIABLES[engine]] = self.url
        if engine in ("anthropic", "openai"):
            variables[f"{engine.upper()}_API_KEY"] = API_KEY
        return variables

    def script(self, *replies):
        """Answer the next calls with these, in order."""
        self._script.extend(replies)

    @property
    def calls(self):
        return [exchange.call for exchange in self.exchanges]

    def billed(self):
        """The usage of all calls together."""
        return Usage(*map(sum, zip(*(astuple(e.usage) for e in self.exchanges), strict=True)))

    def serve(self, call):
        """The plan for a call, with the headers and the body to send."""
        exchange = Exchange(call)
        self.exchanges.append(exchange)
        protocol, plan = PROTOCOLS[call.engine], self._plan(call)
        exchange.status = None if plan.drop else plan.status
        if plan.drop or plan.body is not None:
            return plan, plan.headers, plan.body
        if plan.status != 200:
            headers, data = protocol.error(plan.status, plan.kind, plan.message)
            return plan, headers | plan.headers, json.dumps(data).encode()
        text = _compact(plan.json) if plan.text is None else plan.text
        tool = call.asked.tool if plan.text is None else None
        exchange.usage = self._bill(call, text)
        data = protocol.reply(call.model, text, tool, plan.stop, exchange.usage)
        if not self.reports_usage:
            del data["usage"]
        body = json.dumps(data).encode()
        if self.zips:
            return plan, plan.headers | {"Content-Encoding": "gzip"}, gzip.compress(body)
        return plan, plan.headers, body

    def _plan(self, call):
        if self.refusing:
            return self.refusing
        if self.compiling and call.asked.form != "plain_tool":
            return Scripted(delay=90, drop=True)
        if objection := self._objection(call):
            return Scripted(status=400, message=objection)
        with self._lock:
            plan = self._script.popleft() if self._script else Scripted()
        if plan.status != 200 or plan.drop or (plan.json, plan.text, plan.body) != (None,) * 3:
            return plan
        try:
            answer = self.responder(call)
        except Exception as error:
            self._crashes.append(error)
            return Scripted(status=500, message="The responder raised.")
        return answer if isinstance(answer, Scripted) else Scripted(**vars(plan) | {"json": answer})

    def _objection(self, call):
        """What the real provider would answer 400 to."""
        asked = call.asked
        if call.schema and asked.form not in self.forms:
            return UNSUPPORTED[asked.form]
        if call.schema and asked.form != "plain_tool":
            check = _openai_refusal if call.engine == "openai" else refusal
            if refused := check(call.schema):
                return refused
        if call.engine != "openai" and "claude" in call.model:
            return _claude_objection(call)
        return None

    def _bill(self, call, text):
        prefix = self.count_tokens(call.system) + self.count_tokens(_compact(call.schema))
        rest = sum(self.count_tokens(message.text) for message in call.messages)
        output = self.count_tokens(text)
        if not call.asked.cached:
            return Usage(prefix + rest, output)
        key = (call.model, call.system, _compact(call.schema))
        with self._lock:
            warm = key in self._cache
            self._cache.add(key)
        return Usage(rest, output, prefix if warm else 0, 0 if warm else prefix)


def _claude_objection(call):
    asked, model, body = call.asked, call.model, call.body
    old = bool(OLD_API.search(model))
    sampling = {*body, *body.get("inferenceConfig", ())} & {"temperature", "top_p", "top_k", "topP"}
    off = "between_tools" if "sonnet-5-5" in model else "disabled"
    blank = next((n for n, m in enumerate(call.messages) if not m.text.strip()), None)
    objections = {
        f"{', '.join(sampling)}: Extra inputs are not permitted": sampling,
        "Invalid API version: anthropic_version is not supported by this model": (
            call.engine == "bedrock" and old and body["anthropic_version"] != "bedrock-2023-05-31"
        ),
        "cache_control: Extra inputs are not permitted": old and "cache_control" in body,
        "tool_choice: forcing is not supported": asked.forced and NO_FORCED_TOOL.search(model),
        f"thinking.type: {asked.thinking} is not supported by this model": (
            asked.thinking and (asked.thinking != off or NO_THINKING_SWITCH.search(model))
        ),
        "This model does not support effort.": asked.effort and "haiku-4-5" in model,
        "This model does not support prefill.": call.messages[-1].role == "assistant",
        f"messages.{blank}: text content blocks must be non-empty": blank is not None,
        f"Invocation of model ID {model} with on-demand throughput isn't supported.": (
            model.startswith("anthropic.")
        ),
    }
    return next((objection for objection, applies in objections.items() if applies), None)


def _openai_refusal(schema):
    found = "; ".join(_optional_properties(schema))
    return found and f"Invalid schema: {found}"


def _optional_properties(schema):
    """What OpenAI's strict mode refuses in an object: optional properties, and unlisted ones."""
    if "properties" in schema:
        yield from (f"{n} is optional" for n in schema["properties"].keys() - schema["required"])
        if schema.get("additionalProperties") is not False:
            yield "additionalProperties must be false"
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in filter(None, [*children, *schema.get("anyOf", ()), schema.get("items")]):
        yield from _optional_properties(child)


def _compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _purpose(asked):
    if asked.schema == translation_prompts.SCHEMA:
        return "translate"
    if asked.schema == proofreading.SCHEMA:
        return "translate.proofread"  # Both tasks proofread in one shape.
    if asked.schema == prompts.VERDICT:
        return "prefilter"
    if asked.messages[0].pictures:
        return "extract.transcribe"
    probe = prompts.probe(asked.schema)
    return "probe" if asked.messages == probe.messages else "extract"


def _route(path, body):
    if found := re.fullmatch(r"/model/(.+)/(invoke|converse)", path):
        return "bedrock" if found[2] == "invoke" else "converse", unquote(found[1])
    return "anthropic" if path.endswith("/v1/messages") else "openai", body["model"]


class _Http(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.models.sockets.add(self.connection)
        with suppress(ConnectionError):  # A client that met its deadline has hung up.
            super().handle()
        self.server.models.sockets.discard(self.connection)

    def do_POST(self):
        models = self.server.models
        plan, headers, body = models.serve(self._call())
        if models.closing.wait(plan.delay + models.delay) or plan.drop:
            self.close_connection = True
            return
        self.send_response(plan.status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if plan.cut:
            body, self.close_connection = body[: len(body) // 2], True
        while plan.trickle and body and not models.closing.wait(plan.trickle):
            self.wfile.write(body[:1])
            body = body[1:]
        self.wfile.write(body)

    def _call(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        engine, model = _route(urlsplit(self.path).path, body)
        asked = PROTOCOLS[engine].read(body)
        return Call(
            _purpose(asked),
            asked.system,
            asked.messages,
            asked.schema,
            asked.max_tokens,
            repair=len(asked.messages) > 1 or '"fix":{' in asked.messages[0].text,
            engine=engine,
            model=model,
            path=self.path,
            headers={name.lower(): value for name, value in self.headers.items()},
            body=body,
            asked=asked,
            port=self.client_address[1],
        )

    def log_message(self, *_):
        """Keep the tests' output clean."""
