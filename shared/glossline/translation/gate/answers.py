"""An answer is a translation and nothing else: it has words, and no wrapper around it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from glossline.errors import Finding
from glossline.text.languages import Language
from glossline.translation.gate import patterns
from glossline.translation.gate.findings import listed
from glossline.translation.gate.scan import Span

LETTER = re.compile(r"[^\W\d_]")
_WORD = re.compile(r"[^\W\d_]{2,}")
_SIGN = re.compile(r"[^\s\0?…\u200b-\u200f\u2060-\u2069]")
_UNIT = re.compile(r"\0 ?[^\W\d_]{1,3}\W*+")
_NO_VALUE = frozenset({"null", "undefined", "None"})
_QUOTATION = re.compile(r"""["«»“”„‹›「」『』《》〈〉`‘‚]|(?<!\w)'|&(?:quot|[lr][ad]quo);""")
# Each wrapper, and what a source would have if the wrapper were its own.
_LIST = re.compile(r'\[\s*+"(.+)"\s*+\]', re.DOTALL), re.compile(r"\[")
_BOLD = re.compile(r"\*\*([^*]++)\*\*"), re.compile(r"\*|__")
_FENCE = re.compile(r"```[\w-]*+\r?\n((?:(?!```).)++)```", re.DOTALL), re.compile("```")
_STRAIGHT = re.compile(r'"([^"]++)"'), _QUOTATION
_OTHER_QUOTES = re.compile(r"[«»“„'`]++([^«»“”„'`]++)[«»“”'`]++"), _QUOTATION
_WRAPPER_OPENINGS = "[*\"«»“„'`"


def unwrapped(source: str, answer: str) -> str:
    """Take off a JSON list, a code fence, bold marks or straight quotes that the source lacks."""
    if answer[:1] not in _WRAPPER_OPENINGS:
        return answer
    if _is_wrapped(source, answer, _LIST):
        with suppress(ValueError):  # Several strings, or half a character: the gate rejects it.
            answer = json.loads(answer[1:-1]).encode().decode().strip()
    for wrapper in (_FENCE, _BOLD, _STRAIGHT):
        if _is_wrapped(source, answer, wrapper):
            answer = wrapper[0].sub(r"\1", answer).strip()
    return answer


def _is_wrapped(source: str, answer: str, wrapper: tuple[re.Pattern[str], re.Pattern[str]]) -> bool:
    return bool(wrapper[0].fullmatch(answer)) and not wrapper[1].search(source)


def check_bare(source: str, answer: str, language: Language) -> Finding | None:
    """Find a wrapper, or a `null`, in an answer whose outer white space is stripped."""
    if answer[0] in _WRAPPER_OPENINGS:
        # Many languages put the name of a work or a firm in their own quotation marks.
        is_name = " " in source and source.istitle()
        wrappers = (_LIST, _FENCE, _BOLD, _STRAIGHT) + (_OTHER_QUOTES,) * (not is_name)
        if any(_is_wrapped(source, answer, wrapper) for wrapper in wrappers):
            return Finding("wrapped", "The source has no such marks around it; leave them out.")
    elif answer in _NO_VALUE and not _may_mean(answer, source, language):
        return Finding("empty", f"{answer!r} is no translation.")
    return None


def _may_mean(answer: str, source: str, language: Language) -> bool:
    """`null` is German for "zero", and the others are English words."""
    if answer.lower() in source.lower():
        return True
    return source.isalpha() and source.islower() if answer == "null" else language.code == "en"


def check_wordless(source: str, target: str, spans: Sequence[Span]) -> Iterator[Finding]:
    """Check a translation whose prose has no letter. `spans` are the source's."""
    words = _WORD.findall(source)
    if words and not (len(words) <= 2 and _signs_suffice(source, target, spans)):
        yield Finding("empty", f"The translation has no words for {listed(words)}.")


def _signs_suffice(source: str, target: str, spans: Sequence[Span]) -> bool:
    """`{a} of {b}` may be `{a}/{b}`, `{time} Uhr` `{time}`, `3 pm` `15:00` and `Number` `№`."""
    values = sum(span.kind in patterns.PLACEHOLDERS for span in spans)
    if values > 1 or _UNIT.fullmatch(source):
        return True
    if all(re.search(r"\d", text) for text in (source, target)):
        return True
    signs = _SIGN.findall(target)
    return len(signs) <= 2 and not set(signs) <= {*source, ".", "-"}
