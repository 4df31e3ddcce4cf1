"""An answer is a translation and nothing else: it has words, and no wrapper around it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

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


class _Wrapper(NamedTuple):
    whole: re.Pattern[str]
    """Matches a wrapped answer. Its group is the content."""
    in_source: re.Pattern[str]
    """What a source would have if the wrapper were its own."""

    def is_added(self, source: str, answer: str) -> bool:
        return bool(self.whole.fullmatch(answer)) and not self.in_source.search(source)


_LIST = _Wrapper(re.compile(r'\[\s*+"(.+)"\s*+\]', re.DOTALL), re.compile(r"\["))
_BOLD = _Wrapper(re.compile(r"\*\*([^*]++)\*\*"), re.compile(r"\*|__"))
_FENCE = _Wrapper(re.compile(r"```[\w-]*+\r?\n((?:(?!```).)++)```", re.DOTALL), re.compile("```"))
_STRAIGHT = _Wrapper(re.compile(r'"([^"]++)"'), _QUOTATION)
_OTHER_QUOTES = _Wrapper(re.compile(r"[«»“„'`]++([^«»“”„'`]++)[«»“”'`]++"), _QUOTATION)
_WRAPPER_OPENINGS = "[*\"«»“„'`"


def unwrapped(source: str, answer: str) -> str:
    """Take off a JSON list, a code fence, bold marks or straight quotes that the source lacks."""
    if answer[:1] not in _WRAPPER_OPENINGS:
        return answer
    if _LIST.is_added(source, answer):
        with suppress(ValueError):  # Several strings, or half a character: the gate rejects it.
            content: str = json.loads(answer[1:-1])
            content.encode()  # Raises on half a character.
            answer = content.strip()
    for wrapper in (_FENCE, _BOLD, _STRAIGHT):
        if wrapper.is_added(source, answer):
            answer = wrapper.whole.sub(r"\1", answer).strip()
    return answer


def check_bare(source: str, answer: str, language: Language) -> Finding | None:
    """A finding if the stripped answer has added quotes or the like, or is a word like `null`."""
    if answer[0] in _WRAPPER_OPENINGS:
        # Many languages put the name of a work or a firm in their own quotation marks.
        is_name = " " in source and source.istitle()
        wrappers = [_LIST, _FENCE, _BOLD, _STRAIGHT]
        if not is_name:
            wrappers.append(_OTHER_QUOTES)
        if any(wrapper.is_added(source, answer) for wrapper in wrappers):
            return Finding("wrapped", "The source has no such marks around it; leave them out.")
    elif answer in _NO_VALUE and not _may_mean(answer, source, language):
        return Finding("empty", f"{answer!r} is no translation.")
    return None


def _may_mean(answer: str, source: str, language: Language) -> bool:
    """Whether `null`, `undefined` or `None` may be a word here: German "zero", or English."""
    if answer.lower() in source.lower():
        return True
    if answer == "null":
        return source.isalpha() and source.islower()
    return language.code == "en"


def check_wordless(source: str, target: str, spans: Sequence[Span]) -> Iterator[Finding]:
    """Check a translation whose prose has no letter. `spans` are the source's."""
    words = _WORD.findall(source)
    if words and not (len(words) <= 2 and _signs_suffice(source, target, spans)):
        yield Finding("empty", f"The translation has no words for {listed(words)}.")


def _signs_suffice(source: str, target: str, spans: Sequence[Span]) -> bool:
    """Whether a translation without letters may be right.

    `{a} of {b}` → `{a}/{b}`; `{time} Uhr` → `{time}`; `3 pm` → `15:00`; `Number` → `№`.
    """
    placeholder_count = sum(span.kind in patterns.PLACEHOLDERS for span in spans)
    if placeholder_count > 1 or _UNIT.fullmatch(source):
        return True
    if all(re.search(r"\d", text) for text in (source, target)):
        return True
    signs = _SIGN.findall(target)
    new_signs = set(signs) - {*source, ".", "-"}
    return len(signs) <= 2 and bool(new_signs)
