"""Replace long addresses and tags with short masks, so that no answer pays to repeat them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from glossline.text.syntax import Range
from glossline.text.syntax.tags import Tag
from glossline.text.tokens import estimate_tokens
from glossline.translation import gate

_FEWEST_TOKENS_SAVED = 4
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
    """Shorten what needs no translating, to save tokens: a URL becomes `{1}`, a tag `<a m=2>`."""
    maskable = list(_maskable(text))
    if not maskable:
        return Masked(text, {})
    taken = set(_NUMBER_IN_A_MASK.findall(text))
    numbers = (number for number in map(str, count(1)) if number not in taken)
    masks: dict[str, str] = {}
    pieces: list[str] = []
    copied_until = 0
    for (start, end), shape in maskable:
        original = text[start:end]
        if estimate_tokens(original) < estimate_tokens(shape) + _FEWEST_TOKENS_SAVED:
            continue
        if original not in masks:
            masks[original] = shape.replace("#", next(numbers))
        pieces += (text[copied_until:start], masks[original])
        copied_until = end
    originals = {short: original for original, short in masks.items()}
    return Masked("".join(pieces) + text[copied_until:], originals)


def _maskable(text: str) -> Iterator[tuple[Range, str]]:
    """Each range that says nothing to a translator, and its mask with `#` for the number.

    Placeholders and code stay as they are, because their words are context.
    """
    for span in gate.protected_spans(text):
        whole = (span.start, span.end)
        if span.kind in ("url", "email"):
            yield whole, "{#}"
        elif span.kind == "link" and span.text.startswith("]("):  # Markdown: `[text]({1})`.
            end = span.end - 1 if span.text.endswith(")") else span.end
            yield (span.start + len("]("), end), "{#}"
        elif span.kind == "tag":
            tag = Tag.of(span.text, span.start)
            has_prose = any(start < end for start, end in tag.quoted_values(prose=True))
            if has_prose:  # As in `<img src="{1}" alt="A cat">`, only the other values are masked.
                yield from ((value, "{#}") for value in tag.quoted_values(prose=False))
            elif not tag.closes and any(tag.attributes()):
                yield whole, f"<{tag.name} m=#/>" if tag.closes_itself else f"<{tag.name} m=#>"


def _swap(text: str, replacements: Mapping[str, str]) -> str:
    if not replacements:
        return text
    longest_first = sorted(replacements, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), lambda m: replacements[m[0]], text)
