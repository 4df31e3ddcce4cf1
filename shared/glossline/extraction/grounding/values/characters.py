"""Check that a string holds nothing but what the model meant to write."""

import re
import unicodedata
from itertools import pairwise

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.outcomes import Doubted, Outcome, Refused
from glossline.extraction.grounding.roles import Role
from glossline.extraction.schema.values import shown

_TOOL_MARKUP = re.compile(
    r"</?(?:\w+:)?(?:parameter|invoke|function_calls?|tool_call|tool_use|thinking|text-[0-9a-f]{4,})\b"
    r"[^<>]{0,200}>|<\|\w{1,30}\|>"
)
_MARKUP = re.compile(
    r"</[A-Za-z][\w:-]{0,40}>|<[A-Za-z][\w:-]{0,40} [\w-]{1,40}=|<br ?/?>|```"
    r"|\", ?\"\w{1,60}\" ?:|^\*\*.+\*\*$"
)
# Markup that is complete, unlike a stray `</p>`.
_FORMATTING = re.compile(r"^\s*<\w.*>\s*$|<(\w+)>.{0,200}</\1>|<br|\*\*|```", re.DOTALL)
_WANTS_MARKUP = re.compile(r"\b(?:html|markdown|xml|json|source code|snippet)\b", re.IGNORECASE)
# A control character, the sign for a lost one, or `ç` read in the wrong encoding as `Ã§`.
_DAMAGED = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]|[ÂÃÐÑ][\xa1-\xaa\xac-\xba\xbc-\xbf]|â€"
)
# A backslash that was doubled in JSON, so that the escape itself became text.
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|[nrt\"])")
_WORD = re.compile(r"\b[A-Za-z]{5,}\b")


def check_characters(value: str, role: Role, index: TextIndex) -> Outcome:
    """Refuse damaged characters, and bits of the model's own answer, unless the text has them."""
    is_plain = not _WANTS_MARKUP.search(" ".join((*role.words, role.description)))
    # Where the text has paths or formulas, a backslash may be meant.
    escapes = _ESCAPE.findall(value) if is_plain and "\\" not in index.text else []
    for damaged in (*_DAMAGED.findall(value), *escapes):
        if damaged not in index.text:
            problem = f"it holds {damaged!a}, which the text does not"
            return Refused(problem, "write each character as itself")
    tool_markup = _TOOL_MARKUP.search(value)
    markup = tool_markup or (_MARKUP.search(value) if is_plain else None)
    if markup and not index.words.has_exact(markup[0]):
        problem = f"it holds the markup {shown(markup[0])}"
        # Where the model chooses its words, it may have been asked to format them, in any language.
        may_be_wanted = role.treatment == "judge" and not tool_markup and _FORMATTING.search(value)
        return Doubted(problem) if may_be_wanted else Refused(problem, "give the plain value alone")
    # Doubt a word that has lost an accented letter: `Besanon` for the text's `Besançon`.
    for word in _WORD.findall(value):
        if accented := index.words.by_plain_letters.get(word.casefold()):
            return Doubted(f"it has {shown(word)}, where the text has {shown(accented)}")
    return None


def has_same_letters(value: str, written: str) -> bool:
    """Whether two spellings agree in their accents too. Case and spacing may differ."""
    return _accents(value) == _accents(written)


def _accents(text: str) -> list[tuple[str, str]]:
    """Each accent with the character before it. The dot of a Turkish `İ` is a matter of case."""
    letters = unicodedata.normalize("NFKD", text.replace("İ", "i").casefold())
    return [pair for pair in pairwise(letters) if unicodedata.combining(pair[1])]
