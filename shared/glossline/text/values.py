"""JSON values: one way to write them, and two ways to compare them."""

import hashlib
import json
import unicodedata
from decimal import Decimal
from typing import Any

# Escaping would triple the size of Cyrillic text, and every limit is in bytes.
to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
to_sorted_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


def json_size(value: Any) -> int:
    return len(to_json(value).encode())


def digest(value: Any, *, size: int = 8) -> str:
    """Equal for equal JSON values. Key order does not count, and `1` is `1.0`."""
    text = to_sorted_json(_canonical(value, loose=False))
    return hashlib.sha256(text.encode()).hexdigest()[: 2 * size]


def loose_digest(value: Any) -> str:
    """Also equal after a trip through a database that trims and normalises text."""
    return digest(_canonical(value, loose=True), size=6)


def text_digest(text: str | None) -> str:
    """How a patch names a source text. It is simple, as consumers in any language compute it."""
    stripped = unicodedata.normalize("NFC", text or "").strip()
    return hashlib.sha256(stripped.encode()).hexdigest()[:16] if stripped else ""


def storable(text: str, longest: int | None = None) -> str:
    """The start of some text from outside, with `?` for what UTF-8 cannot hold."""
    return text[:longest].encode(errors="replace").decode()


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _canonical(value: Any, *, loose: bool) -> Any:
    """The value in one form for hashing: `1.0` as `1`. `loose` also normalises and trims text."""
    match value:
        case str() if not loose:
            return value
        case str():
            return unicodedata.normalize("NFC", value).replace("\r\n", "\n").strip()
        case float() if value.is_integer():
            return int(Decimal(repr(value)))
        case list() | tuple():
            return [_canonical(item, loose=loose) for item in value]
        case dict():
            return {key: _canonical(item, loose=loose) for key, item in value.items()}
    return value
