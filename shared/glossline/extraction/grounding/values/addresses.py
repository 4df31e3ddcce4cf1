"""Check e-mail addresses, links and host names."""

import re

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.indexes.words import fold
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused, not_stated
from glossline.extraction.grounding.roles import Role
from glossline.text.lookups import set_of

ADDRESS_FORMATS = set_of("email idn-email hostname uri url iri")
ADDRESS = re.compile(
    r"(?:https?://|mailto:|www\.)[^\s<>\"]+|[^\s<>@,;:()]{1,64}@[\w-]+(?:\.[\w-]+)+"
)

_SITES = set_of("url uri link website site domain homepage")
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+(?:/\S*)?")
# What a model adds to an address to make it well formed.
_TRIMMINGS = re.compile(r"^(?:[a-z][a-z0-9+.-]*:(?://)?)?(?:www\.)?[\W_]*|(?<![\W_])[\W_]+$")
# The ` at ` and `[dot]` of `ann at acme[dot]com`.
_DISGUISE = re.compile(r"\W{1,2}(at|dot)\W{1,2}")
# Neither end may be cut from a longer name: acme.co is not in my-acme.co.uk.
_GOES_ON = re.compile(r"[.-]?[a-z0-9]", re.IGNORECASE)
_HOST_GOES_BACK = re.compile(r"(?<=[a-z0-9])|(?<=[a-z0-9]-)", re.IGNORECASE)
_MAILBOX_GOES_BACK = re.compile(r"(?<=[a-z0-9])|(?<=[a-z0-9][._+-])", re.IGNORECASE)


def is_address(value: str, role: Role) -> bool:
    """Whether a value is an address, by its shape or its field. `Node.js` is one only in a field
    for a site.
    """
    if role.schema.get("format") in ADDRESS_FORMATS or ADDRESS.fullmatch(value):
        return True
    return role.is_named(_SITES) and bool(_HOST.fullmatch(value))


def check_address(value: str, index: TextIndex) -> Outcome:
    """Pass an address that the text has, doubt one if it has only the path, else refuse it."""
    if address_places(value, index):
        return None
    address = _TRIMMINGS.sub("", fold(value))
    # A page may link by path alone, and the model may know the site.
    _, slash, below_host = address.partition("/")
    path = slash + below_host
    for start, _ in index.words.find_exact(path):
        if not _HOST_GOES_BACK.match(index.text, start):
            return Doubted(f"the text links to {path}, but does not name its site")
    return Refused(not_stated(value))


def address_places(value: str, index: TextIndex) -> list[tuple[int, int]]:
    """Where the text has the address whole, even if disguised: `ann at acme dot com`."""
    address = _TRIMMINGS.sub("", fold(value))
    places = []
    goes_back = _MAILBOX_GOES_BACK if "@" in address else _HOST_GOES_BACK
    # Also look for it spelled out. `is_cut` rules out a match inside a longer address.
    spoken = address.replace("@", " at ")
    for spelling in dict.fromkeys((address, spoken, spoken.replace(".", " dot "))):
        for start, end in index.words.find(spelling):
            written = fold(index.text[start:end])
            undisguised = _DISGUISE.sub(lambda word: "@" if word[1] == "at" else ".", written)
            is_cut = goes_back.match(index.text, start) or _GOES_ON.match(index.text, end)
            if address in (written, undisguised, written.replace(" ", "")) and not is_cut:
                places.append((start, end))
    return places
