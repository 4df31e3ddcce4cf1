"""What passes between the shared engine and a provider's adapter."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from glossline.engines.models import Traits
from glossline.ports.engine import Request, StopReason, Unanswered, Usage
from glossline.text.tokens import estimate_tokens
from glossline.text.values import to_json

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse

T = TypeVar("T")

POOL_SIZE = 32
# A worker holds many replies at once, and checking one takes up to forty times its size. A token
# is about four bytes, or up to eighteen if its letters are escaped.
_REPLY_BYTES_A_TOKEN = 20
_ENVELOPE_BYTES = 50_000
TOOL_NAME = "answer"
TOOL_DESCRIPTION = "Hand in the complete answer."
# Several models refuse a forced tool, so the prompt asks instead.
TOOL_HINT = f"\n\nGive your answer by calling the `{TOOL_NAME}` tool exactly once."

# One table serves all providers: no word has two senses, and gateways pass on each other's words.
_STOP_REASONS = {
    StopReason.COMPLETE: ("end_turn", "tool_use", "stop_sequence", "stop", "tool_calls"),
    StopReason.CUT_OFF: ("max_tokens", "length"),
    StopReason.REFUSED: ("refusal", "guardrail_intervened", "content_filtered", "content_filter"),
    StopReason.TOO_LARGE: ("model_context_window_exceeded",),
}


class Form(IntEnum):
    """Ways to ask for JSON, from the most strictly enforced to the most widely supported."""

    FORMAT = 0
    STRICT_TOOL = 1
    PLAIN_TOOL = 2


@dataclass(frozen=True, slots=True)
class Dialect:
    """How calls to one model are worded: its known traits, and what its refusals taught us."""

    traits: Traits
    form: Form = Form.FORMAT
    output_limit: int | None = None
    other_limit_name: bool = False
    """The endpoint wants the other one of `max_tokens` and `max_completion_tokens`."""


@dataclass(frozen=True, slots=True)
class ProviderRequest:
    """A request in one dialect, with the seconds that are left for it."""

    model: str
    request: Request
    dialect: Dialect
    seconds: float

    @property
    def system(self) -> str:
        uses_tool = self.dialect.form is not Form.FORMAT
        return self.request.system + TOOL_HINT if uses_tool else self.request.system

    @property
    def max_tokens(self) -> int:
        wanted = self.request.max_tokens + self.dialect.traits.thinking_tokens
        return min(wanted, self.dialect.output_limit or wanted)

    @property
    def max_reply_bytes(self) -> int:
        return _ENVELOPE_BYTES + _REPLY_BYTES_A_TOKEN * self.max_tokens

    @property
    def schema_text(self) -> str:
        return to_json(dict(self.request.schema))

    @property
    def cacheable(self) -> bool:
        """Whether the system text and schema are long enough for the provider to cache them."""
        minimum = self.dialect.traits.cache_minimum
        return minimum is not None and estimate_tokens(self.system + self.schema_text) >= minimum

    @property
    def strictness(self) -> dict[str, bool]:
        # A model without strict mode refuses the key itself, even when it is false.
        return {"strict": True} if self.dialect.form is Form.STRICT_TOOL else {}


@dataclass(frozen=True, slots=True)
class ProviderReply:
    """An HTTP 200, out of its envelope but not yet parsed."""

    stop: StopReason
    detail: str
    usage: Usage
    text: str = ""
    tool_inputs: Sequence[Any] = ()
    """Each is a value, or JSON as text."""
    restore: Callable[[Any], Any] | None = None
    """Undoes, in the parsed answer, what the adapter changed in the schema."""


class ProviderRejection(Exception):
    """The provider answered with an error status."""

    def __init__(self, status: int, kind: str, message: str, headers: Mapping[str, str]) -> None:
        super().__init__(status)  # The message may echo a key.
        self.status = status
        self.kind = kind
        self.message = message
        self.headers = {name.lower(): value for name, value in headers.items()}

    @classmethod
    def of(cls, status: int, body: bytes, headers: Mapping[str, str]) -> "ProviderRejection":
        """Read an error in the shape of AWS, Anthropic, OpenAI or one of its imitators."""
        data = envelope(body)
        error = dig(data, dict, "error") or data
        kinds = (
            headers.get("x-amzn-errortype", "").partition(":")[0],
            dig(error, str, "type"),
            dig(error, str, "code"),
            dig(error, str, "details", "error_code"),
        )
        stated = dig(error, str, "message") or dig(error, str, "Message")
        message = stated or body[:2000].decode(errors="replace")
        return cls(status, " ".join(filter(None, kinds)), message, headers)


class Adapter(Protocol):
    """One provider's protocol. Safe to call from several threads."""

    def send(self, call: ProviderRequest) -> ProviderReply:
        """Make one HTTP request. Raise ProviderRejection for an error status."""


def stop_for(reason: str) -> StopReason:
    """What a provider's stop reason means. For an unknown one, the request is sent again."""
    known = (stop for stop, reasons in _STOP_REASONS.items() if reason in reasons)
    return next(known, StopReason.RESEND)


def read_body(chunks: Iterable[bytes], max_bytes: int) -> bytes:
    """A reply's body, from its decompressed chunks. Stops reading after `max_bytes`."""
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > max_bytes:
            message = f"The provider's reply is over {max_bytes:,} bytes, so it was dropped."
            raise Unanswered("reply_too_large", message)
    return bytes(body)


def read_response(response: "BaseHTTPResponse", max_bytes: int) -> bytes:
    """`read_body` for urllib3. Only a connection that was read to its end is used again."""
    try:
        return read_body(response.stream(decode_content=True), max_bytes)
    finally:
        response.close()
        response.release_conn()


def envelope(body: bytes) -> Any:
    """A reply's JSON, or None: a proxy can answer anything, under any status."""
    try:
        return json.loads(body.decode(errors="surrogateescape"))
    except (ValueError, RecursionError):
        return None


def dig(data: Any, kind: type[T], *path: str) -> T:
    """The value at `path`, or an empty `kind` ("", 0, [], {}) if the reply has another shape."""
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data if type(data) is kind else kind()


def token_count(data: Any, *path: str) -> int:
    return max(dig(data, int, *path), 0)
