"""The one interface to a language model."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from math import ceil
from typing import Any, Literal, Protocol

from glossline.errors import Retry
from glossline.text.tokens import estimate_tokens
from glossline.text.values import to_json

MOCK_MODEL = "mock"
BEDROCK_SUBSCRIPTION = (
    "In an account that is new to the model, calls may work for 15 minutes and then be denied, "
    "until an administrator with aws-marketplace:Subscribe, Unsubscribe and ViewSubscriptions has "
    "called it once."
)
# Claude counts a token for each square of a picture that is this many pixels wide.
_PIXELS_A_TOKEN = 28

Purpose = Literal[
    "translate",
    "extract",
    "prefilter",
    "probe",
    "translate.proofread",
    "extract.proofread",
    "translate.detect",
    "extract.detect",
    "extract.transcribe",
]


def strict_object(properties: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object as providers' strict modes want it: these keys and no others."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


@dataclass(frozen=True, slots=True)
class Picture:
    jpeg: bytes = field(repr=False)
    width: int
    height: int

    @property
    def base64(self) -> str:
        return b64encode(self.jpeg).decode()

    @property
    def tokens(self) -> int:
        return ceil(self.width / _PIXELS_A_TOKEN) * ceil(self.height / _PIXELS_A_TOKEN)


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["user", "assistant"]
    text: str
    pictures: tuple[Picture, ...] = ()
    """The model sees them before the text."""

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text) + sum(picture.tokens for picture in self.pictures)


@dataclass(frozen=True, slots=True)
class Request:
    """One call. `system` and `schema` hold no record text, because providers cache them."""

    purpose: Purpose
    system: str
    messages: tuple[Message, ...]
    schema: Mapping[str, Any]
    max_tokens: int
    timeout: float = 30.0
    """Seconds for the whole call, however slowly the reply trickles in."""
    repair: bool = False
    hurried: bool = False
    """Somebody is waiting, so the call must not wait for the provider to compile its schema."""
    compile_seconds: float = 0
    """Added to `timeout` if the provider may have to compile the schema first."""
    was_refused: Callable[[], bool] | None = None
    """Finds out whether the provider has refused this schema to another process."""

    def estimate_input(self) -> int:
        return self.expected(output=0).input

    def expected(self, output: int) -> "Usage":
        """The estimated tokens of this call, if its answer has `output` tokens."""
        prefix = estimate_tokens(self.system) + estimate_tokens(to_json(dict(self.schema)))
        messages = sum(message.tokens for message in self.messages)
        return Usage(prefix + messages, output, prefix=prefix)


@dataclass(frozen=True, slots=True)
class Usage:
    """Billed tokens. `input` leaves out those read from or written to the prompt cache."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    prefix: int = field(default=0, compare=False)
    """In an estimate, the part of `input` that a provider may cache."""

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write


class StopReason(StrEnum):
    COMPLETE = "complete"
    CUT_OFF = "cut_off"
    """The output limit was reached."""
    UNREADABLE = "unreadable"
    """The model finished, but what it wrote is not JSON."""
    REFUSED = "refused"
    TOO_LARGE = "too_large"
    """The input does not fit the model's context window."""
    RESEND = "resend"
    """The provider gave up on this answer, or gave a reason that we do not know."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A billed reply. `json` is None unless `stop` is COMPLETE."""

    json: Any
    stop: StopReason
    model: str
    usage: Usage
    detail: str = ""
    """The provider's own stop reason or refusal category."""
    partial: str = ""
    """What the model had written when it was CUT_OFF."""
    estimated: bool = False
    """`usage` is in part our estimate, and not the provider's count."""
    unenforced: Literal["refused", "compiling"] | None = None
    """Why the provider did not hold the model to the schema, where it usually would."""


class Unanswered(Retry):
    """The provider may have billed the call, but no answer and no token count reached us."""


class Engine(Protocol):
    """One provider and one model. Safe to call from several threads."""

    @property
    def model(self) -> str: ...

    def configured(self) -> str | None:
        """None if the engine has what it needs to make a call, else what is missing."""

    def ask(self, request: Request) -> Answer:
        """Return any reply that was billed; otherwise raise Wait, Retry, Park or Alert."""


Ask = Callable[[Request], Answer]
"""An engine as translation and extraction see it, with deadline, pacing and counting applied.

It returns COMPLETE, CUT_OFF and UNREADABLE answers. REFUSED and TOO_LARGE raise Park, and RESEND
raises Retry.
"""
