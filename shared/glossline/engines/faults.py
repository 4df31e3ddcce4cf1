"""What a provider's error calls for: other wording, a wait, a retry, parking or a person."""

import re
import socket
import ssl
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from glossline.engines.adapter import Dialect, Form, ProviderRejection, ProviderRequest
from glossline.engines.models import THINKING_TOKENS
from glossline.errors import Alert, GlosslineError, Park, Retry, Wait
from glossline.ports.engine import BEDROCK_SUBSCRIPTION, Unanswered
from glossline.text.values import storable

MAX_RETRY_AFTER = 3600.0
MAX_QUOTE = 500
_BUSY_STATUSES = (429, 503, 529)
_TIMEOUT_STATUSES = (408, 504)
_TEMPORARY_STATUSES = (409, 424, 499)  # A conflict, a failure in the model, a cancelled request.

# Providers answer 400 for a bad record, a bad set-up and a missing feature alike. Only the words
# tell them apart. The patterns are matched in lower case.
_BILLING = r"insufficient_quota|billing_error|credit balance|spend.limit|api usage limits"
_QUOTA = r"servicequotaexceeded|throttling"
_TOO_LARGE = (
    r"(prompt|input|request)( text)? is too (long|large)|too many (input tokens|total text bytes)"
    r"|context.(length|window|size|limit)|maximum model length|string_above_max_length"
)
_FILTERED = r"content.?(filter|policy|management policy)|invalid_prompt|usage policy"
_BAD_TEXT = r"text content blocks|text field .{0,80} is blank"
_SCHEMA = (
    r"invalid.(json.)?schema|[./]schema\b|input_?schema|grammar|schema (is too|conversion)"
    r"|schemas? contains?|optional (param|propert)|union type|schema compilation"
)
_MODEL = r"model (identifier|id)\b|on-demand throughput|model_not_found|end of its life"
_ACCOUNT = r"operation not allowed|account is not authorized|data.retention"
_USE_CASE_FORM = r"use.case (details|form)"
_CREDENTIALS = r"signature|unrecognizedclient|expiredtoken|security token|authentication|api key"
_FORM = r"output_?(config|format)|textformat|response.format|json.schema|structured|strict|tool"
_OUTPUT_LIMIT = r"max_?(completion_|new_)?tokens|maximum tokens"
_SETTINGS = (
    r"extra inputs|(unknown|unsupported|unrecognized) (param|field|request)|(anthropic|api).version"
    r"|(does not|doesn't) support|access to .{0,40}not allowed"
)
_WRONG_PARAMETER = r"unsupported param|not supported|unrecognized|not permitted"
# The highest `max_tokens` that a message allows, as in `must be at most 8192`.
_STATED_LIMIT = r"(?:>|limit of|at most|or equal to|range \[1,) `?(\d{3,7})\b"
_SET_UP = (_SCHEMA, _MODEL, _ACCOUNT, _USE_CASE_FORM, _CREDENTIALS, _FORM, _OUTPUT_LIMIT, _SETTINGS)

_REMEDIES = {
    "billing": "Add credit, or raise the spending limit, in the provider's console.",
    "bad_credentials": "Renew the credentials or the API key.",
    "access_denied": (
        "Give these credentials access to the model. On Bedrock, allow bedrock:InvokeModel on the "
        "profile and the model, send Anthropic's use-case form, and check that the quota is not 0. "
        f"{BEDROCK_SUBSCRIPTION}"
    ),
    "account_refused": (
        "The provider refuses the whole account. Check the model's data-retention mode, or ask the "
        "provider's support to enable the account."
    ),
    "unknown_model": (
        "Check `model`, and the provider's `region` or `base_url`. On Bedrock, most models need a "
        "profile prefix such as `global.` or `eu.`."
    ),
    "schema_refused": "Simplify the type's schema, or choose another model.",
    "request_refused": "Check the provider's `base_url`, or choose another model or engine.",
}


def refuses_schema(rejection: ProviderRejection) -> bool:
    """Whether the provider will not enforce this schema: it is too complex, for example."""
    words = _objection(rejection)
    return bool(words and re.search(_SCHEMA, words))


def reworded(
    call: ProviderRequest, rejection: ProviderRejection, dialect: Dialect
) -> Dialect | None:
    """The dialect to try next: `dialect` with the rejected setting changed. None if none helps.

    `dialect` is what the model gets in general. `call.dialect` is the same, except that this one
    call may have fallen back to the plain tool because of its schema.
    """
    words, traits = _objection(rejection), dialect.traits
    if not words or re.search(_SCHEMA, words):
        return None
    if re.search(r"anthropic.version|api version", words):
        return replace(dialect, traits=replace(traits, old_api=not traits.old_api))
    if re.search(r"thinking|effort", words) and (traits.thinking or traits.effort):
        untuned = replace(traits, thinking=None, effort=None, thinking_tokens=THINKING_TOKENS)
        return replace(dialect, traits=untuned)
    if re.search(r"cach(e|ing)", words) and call.cacheable:
        return replace(dialect, traits=replace(traits, cache_minimum=None))
    if re.search(_OUTPUT_LIMIT, words):
        return _with_other_limit(dialect, call.max_tokens, words)
    if re.search(_FORM, words) and call.dialect.form is not Form.PLAIN_TOOL:
        return replace(dialect, form=Form(dialect.form + 1))  # The next less strict form.
    return None


def _objection(rejection: ProviderRejection) -> str | None:
    """The rejection's text if rewording the request might help, and else None."""
    words = _words(rejection)
    hopeless = "|".join((_BILLING, _QUOTA, _TOO_LARGE, _FILTERED, _MODEL, _ACCOUNT))
    return words if rejection.status in (400, 422) and not re.search(hopeless, words) else None


def _with_other_limit(dialect: Dialect, max_tokens: int, words: str) -> Dialect | None:
    """The dialect with the other name for the output limit, or with the limit that was stated."""
    if re.search(_WRONG_PARAMETER, words):
        return replace(dialect, other_limit_name=not dialect.other_limit_name)
    limit = re.search(_STATED_LIMIT, words)
    if limit and int(limit[1]) < max_tokens:
        return replace(dialect, output_limit=int(limit[1]))
    return None


def error_for_rejection(
    rejection: ProviderRejection, who: str, provider_message: str
) -> GlosslineError:
    """The error that says what to do. `provider_message` must be cleared of secrets."""
    status, words = rejection.status, _words(rejection)
    heading = f"{who} answered HTTP {status} {rejection.kind}".rstrip()
    message = f"{heading}: {storable(provider_message, MAX_QUOTE).rstrip('. ')}."
    if status == HTTPStatus.PAYMENT_REQUIRED or re.search(_BILLING, words):
        return Alert("billing", f"{message} {_REMEDIES['billing']}")
    if status in _BUSY_STATUSES or re.search(_QUOTA, rejection.kind.lower()):
        code = "overloaded" if status >= 500 else "throttled"
        return Wait(code, message, retry_after=_retry_after(rejection.headers))
    if status in _TIMEOUT_STATUSES:
        return Unanswered("timeout", message)
    is_server_fault = status >= 500 and status != HTTPStatus.NOT_IMPLEMENTED
    if status in _TEMPORARY_STATUSES or is_server_fault:
        return Retry("provider_error", message)
    if park_code := _input_fault(status, words):
        return Park(park_code, message)
    code = _set_up_fault(status, words)
    if code == "bad_credentials":
        message = f"{heading}."  # Such messages quote part of the key, or the signed headers.
    return Alert(code, f"{message} {_REMEDIES[code]}")


def _input_fault(status: int, words: str) -> str | None:
    """The code to park the record with, or None if the fault is not in its text."""
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return "too_large"
    if status not in (400, 422):
        return None
    patterns = {"too_large": _TOO_LARGE, "refused": _FILTERED, "bad_input": _BAD_TEXT}
    for code, pattern in patterns.items():
        if re.search(pattern, words):
            return code
    # An unknown message may be about this record, which waiting would never fix. The caller
    # finds out with a test call.
    return None if re.search("|".join(_SET_UP), words) else "bad_request"


def _set_up_fault(status: int, words: str) -> str:
    """The key in `_REMEDIES` for a rejection that a person must put right."""
    # Bedrock answers 404 until the use-case form has been sent.
    if re.search(_USE_CASE_FORM, words):
        return "access_denied"
    if status == 401 or (status == 403 and re.search(_CREDENTIALS, words)):
        return "bad_credentials"
    if status == 403:
        return "access_denied"
    if re.search(_ACCOUNT, words):
        return "account_refused"
    if status == 404 or re.search(_MODEL, words):
        return "unknown_model"
    return "schema_refused" if re.search(_SCHEMA, words) else "request_refused"


def network_fault(error: BaseException) -> GlosslineError:
    """The error for a call that got no status. It omits the library's text: that can hold a key."""
    for cause in _causes(error):
        if isinstance(cause, Unanswered):
            return cause
        no_such_host = isinstance(cause, socket.gaierror) and cause.errno == socket.EAI_NONAME
        if no_such_host or isinstance(cause, ConnectionRefusedError | ssl.SSLCertVerificationError):
            return Alert(
                "unreachable",
                f"The model's endpoint cannot be reached ({type(cause).__name__}). Check the "
                "provider's `base_url` or `region`, and that the server is running.",
            )
        if isinstance(cause, TimeoutError):
            return timed_out()
    return Retry("connection", f"The connection to the model failed ({type(error).__name__}).")


def unsent(error: Exception) -> Alert:
    """The error for a client library's unexpected exception, which a bad setting usually causes."""
    return Alert(
        "not_configured",
        f"The call could not be made ({type(error).__name__}). Check `model`, the provider's "
        "`region` and `base_url`, the key, and the proxy and certificate settings.",
    )


def timed_out() -> Unanswered:
    return Unanswered("timeout", "The model did not answer in time.")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _words(rejection: ProviderRejection) -> str:
    return f"{rejection.kind} {rejection.message[:2000]}".lower()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the provider asks us to wait, given as a number or as a date."""
    value = headers.get("retry-after", "")
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif "GMT" in value:
            seconds = (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        else:
            seconds = float(value)
    except ValueError:
        return None
    return min(seconds, MAX_RETRY_AFTER) if seconds >= 0 else None
