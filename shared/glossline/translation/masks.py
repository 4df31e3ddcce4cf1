"""Short stand-ins for long addresses and tags, which would be paid for in every language."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from glossline.text.tokens import estimate_tokens
from glossline.translation import gate
from glossline.translation.outline import Range, attribute_values

_LEAST_SAVING = 4
_TAG = re.compile(r"<([\w:.-]+)\s.*?(/?)>", re.DOTALL)
_LINK = re.compile(r"\]\((.+?)\)?")
_NUMBER_IN_A_MASK = re.compile(r"(?:\{|m=)([0-9]+)")


@dataclass(frozen=True, slots=True)
class Masked:
    """A text as the model sees it. The same text always gets the same masks."""

    text: str
    originals: Mapping[str, str]
    """What each mask stands for."""

    def hide(self, text: str) -> str:
        """Put this text's masks into another text, such as a translation of it."""
        return _swap(text, {original: mask for mask, original in self.originals.items()})

    def restore(self, text: str) -> str:
        return _swap(text, self.originals)


def mask(text: str) -> Masked:
    """An address becomes `{1}`, and a tag keeps only its name: `<a m=2>`."""
    taken = set(_NUMBER_IN_A_MASK.findall(text))
    numbers = (number for number in map(str, count(1)) if number not in taken)
    masks: dict[str, str] = {}
    pieces: list[str] = []
    done = 0
    for (start, end), shape in _maskable(text):
        original = text[start:end]
        if estimate_tokens(original) < estimate_tokens(shape) + _LEAST_SAVING:
            continue
        if original not in masks:
            masks[original] = shape.replace("#", next(numbers))
        pieces += (text[done:start], masks[original])
        done = end
    return Masked("".join(pieces) + text[done:], {v: k for k, v in masks.items()})


def _maskable(text: str) -> Iterator[tuple[Range, str]]:
    """Each range that says nothing to a translator, and its mask with `#` for the number.

    Placeholders and code stay as they are, because their words are context.
    """
    for span in gate.protected_spans(text):
        whole = (span.start, span.end)
        if span.kind in ("url", "email"):
            yield whole, "{#}"
        elif span.kind == "link" and (address := _LINK.fullmatch(text, *whole)):
            yield address.span(1), "{#}"
        elif span.kind == "tag" and (tag := _TAG.fullmatch(text, *whole)):
            if any(start < end for start, end in attribute_values(text, whole, readable=True)):
                yield from ((v, "{#}") for v in attribute_values(text, whole, readable=False))
            else:
                yield whole, f"<{tag[1]} m=#{tag[2]}>"


def _swap(text: str, replacements: Mapping[str, str]) -> str:
    if not replacements:
        return text
    longest_first = sorted(replacements, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda m: replacements[m[0]], text)
