"""An e-mail as its texts and its attached files, in order."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import MIMEPart
from typing import NamedTuple, cast

from glossline.errors import Park
from glossline.text.syntax.html_text import read_html

_SHOWN_HEADERS = ("From", "To", "Cc", "Reply-To", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# Mail programs name these encodings, and then write characters that only the wider one has.
_WIDER_ENCODINGS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# Outlook's names for Thai and Hebrew, which Python does not know.
_PYTHONS_NAMES = {"windows-874": "cp874", "iso-8859-8-i": "iso8859-8"}


class Attachment(NamedTuple):
    name: str
    data: bytes
    is_inline: bool
    """It is shown within the message, as a logo or a pasted screenshot is."""


def parts_of(data: bytes) -> Iterator[str | Attachment]:
    """The headers and body as one text, and then each attachment, attached mails included."""
    message = message_from_bytes(data, policy=policy.default)
    return _parts_of_message(message)


def _parts_of_message(message: MIMEPart) -> Iterator[str | Attachment]:
    """The message's main headers and body as one text, then its other texts and attachments."""
    headers = [f"{name}: {message[name]}" for name in _SHOWN_HEADERS if message[name]]
    # A header in raw UTF-8 comes with its bytes escaped.
    head = "\n".join(headers).encode(errors="surrogateescape").decode(errors="replace")
    parts = list(_contents(message))
    body = parts.pop(0) if parts and isinstance(parts[0], str) else ""
    yield f"{head}\n\n{body}".strip()
    yield from parts


def _contents(part: MIMEPart) -> Iterator[str | Attachment]:
    """A part's texts and attachments. Of alternatives, such as plain and HTML, only the last."""
    if part.get_content_type() in _ENCRYPTED:
        raise Park("bad_file", "The e-mail is encrypted or sealed with S/MIME. Send it opened.")
    if part.get_content_type() == "message/rfc822":
        yield from _parts_of_message(part.get_content())
    elif part.is_multipart():
        children = cast(list[MIMEPart], part.get_payload())
        contents = [list(_contents(child)) for child in children]
        if part.get_content_subtype() == "alternative":
            # The last alternative is the best, but only a text counts, and no calendar entry.
            bodies = [one for one in contents if one and isinstance(one[0], str)]
            contents = bodies[-1:] or contents
        for content in contents:
            yield from content
    elif _is_text(part):
        if text := _text_of(part).strip():
            yield text
    else:
        is_inline = part["Content-ID"] is not None or part.get_content_disposition() == "inline"
        name = part.get_filename() or part.get_content_type()
        yield Attachment(name, _payload_of(part), is_inline)


def _is_text(part: MIMEPart) -> bool:
    """Whether a part is text to read. Some senders label every attachment as plain text."""
    is_labelled = part.get_content_type() in ("text/plain", "text/html", "text/csv")
    return is_labelled and not _payload_of(part).startswith(b"%PDF-")


def _text_of(part: MIMEPart) -> str:
    charset = part.get_content_charset("ascii")
    try:
        text = _decoded(_payload_of(part), codecs.lookup(_PYTHONS_NAMES.get(charset, charset)).name)
    except LookupError:
        raise Park("bad_file", f"The e-mail is in an unknown encoding, {charset!r}.") from None
    is_html = part.get_content_subtype() == "html"
    return read_html(text).text if is_html else text.replace("\r\n", "\n")


def _decoded(data: bytes, encoding: str) -> str:
    """Decode as a mail program does. Text that is declared as ASCII is first tried as UTF-8."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif encoding == "ascii":
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    return data.decode(_WIDER_ENCODINGS.get(encoding, encoding), errors="replace")


def _payload_of(part: MIMEPart) -> bytes:
    return cast(bytes, part.get_payload(decode=True))
