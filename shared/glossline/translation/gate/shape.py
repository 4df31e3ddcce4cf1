"""White space, line breaks, length and the characters that no text should gain."""

import re
from collections.abc import Iterator, Sequence

from glossline.errors import Finding
from glossline.translation.gate.findings import listed
from glossline.translation.gate.scripts import weight

# Right-to-left text needs direction marks and isolates, but never an override.
_BAD = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202d\u202e\u3164\ud800-\udfff\ufffd"
_BAD_CHARACTER = re.compile(f"[{_BAD}]")
# UTF-8 read as Windows-1252. "AMANHÃ»" and "é »" are real, so one pair needs a small letter by it.
_SECOND_BYTE = "[\xa0-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLED = re.compile(
    rf"\\u[0-9A-Fa-f]{{4}}|â€|(?<=[a-z])[Â-Å]{_SECOND_BYTE}|Ã(?![\xa0\xad’–—]){_SECOND_BYTE}[a-z]"
    rf"|(?:[Â-Û]{_SECOND_BYTE}|[à-í]{_SECOND_BYTE}{{2}}){{2}}"
    # Percent-encoding: "Guten%20Tag", "gr%C3%BCn"
    r"|[^\W\d]{2}%20[^\W\d]|%[C-E][0-9A-F]%[89AB][0-9A-F]"
)
# What is left when a text is escaped twice. A written-out `\n` is counted with the line breaks.
# A command of TeX, such as `\textit`, is no escape.
_ESCAPE = re.compile(r"""\\(?:["'/\\]|[tr](?![a-z])|x[0-9A-Fa-f]{2})""")
MAY_BE_DAMAGED = re.compile(rf"[{_BAD}\\Â-í%](?:(?<![Â-í%])|{_SECOND_BYTE}|(?<=%)[2C-E])")
_ONE_SPACE = (" ", "\xa0", "\u202f")
_NO_SPACE_BEFORE = re.compile(r"[,.:;!?)،](?:\s|$)|[。：，、；！？（）「」]")
_NO_SPACE_AFTER = re.compile(r"[(。：，、；！？（）「」]\Z|(?<!\S)[^\W\d]{1,5}['’]\Z")
_UNSPACED = re.compile(r"[\u3000-\u9fff]++")
# A short label may need a whole phrase, hence the allowance beside each ratio.
_RUNAWAY_RATIO, _RUNAWAY_ALLOWANCE = 3, 60
_TRUNCATED_RATIO, _TRUNCATED_ALLOWANCE = 3, 50
# `weight` counts a character as three at most, so lengths this close always pass.
_SURELY_ALIKE = _TRUNCATED_ALLOWANCE // 3


def margins(text: str) -> tuple[str, str]:
    """The leading and the trailing white space of a text that is not blank."""
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]


def right_margins(source: str, target: str) -> tuple[str, str]:
    """The white space that must start and end the translation: nearly always the source's."""
    source_start, source_end = margins(source)
    start, end = margins(target)
    source_text, target_text = source.strip(), target.strip()
    # Without spaces between words, " and " is "と".
    if (
        source_start == source_end == " "
        and start == end == ""
        and _UNSPACED.fullmatch(target_text)
    ):
        return "", ""
    # Where only one side has a single space, the other's punctuation may explain it:
    # ", and " may be " und ", and "Name: " may be "名前：".
    start_may_differ = end_may_differ = False
    only_one_starts_with_space = source_start + start in _ONE_SPACE
    if only_one_starts_with_space:
        without_space = target_text if source_start else source_text
        start_may_differ = bool(_NO_SPACE_BEFORE.match(without_space))
    if source_end in _ONE_SPACE and not end:
        end_may_differ = bool(_NO_SPACE_AFTER.search(target_text[-8:]))
    elif end in _ONE_SPACE and not source_end:
        end_may_differ = source_text[-1] in "：，、；"
    elif end and source_end.startswith("   "):  # Spaces that pad a column may change in number.
        end_may_differ = set(source_end + end) == {" "}
    return start if start_may_differ else source_start, end if end_may_differ else source_end


def check_margins(source: str, target: str) -> Iterator[Finding]:
    ends = zip(("start", "end"), right_margins(source, target), margins(target), strict=True)
    for start_or_end, right, found in ends:
        if right != found:
            wanted = f"with {listed([right])}" if right else "without white space"
            message = f"The translation must {start_or_end} {wanted}, like the source."
            yield Finding("whitespace", message)


def check_characters(source: str, target: str) -> Iterator[Finding]:
    garbled = _GARBLED.findall(target)
    if garbled and not _GARBLED.search(source):
        message = f"{listed(garbled)} is wrongly encoded; write the characters themselves."
        yield Finding("bad_character", message)
    if escapes := _new_escapes(source, target):
        message = f"The source has no escape such as {listed(escapes)}; write the character itself."
        yield Finding("bad_character", message)
    if added := set(_BAD_CHARACTER.findall(target)).difference(source):
        names = listed(f"U+{ord(character):04X}" for character in sorted(added))
        yield Finding("bad_character", f"The translation has the character {names}.")


def _new_escapes(source: str, target: str) -> list[str]:
    """The translation's escapes. A source with backslashes, such as a path, allows them all."""
    if "\\" in source.replace("\\n", ""):
        return []
    return _ESCAPE.findall(target)


def check_line_breaks(source: str, target: str) -> Iterator[Finding]:
    source, target = source.strip(), target.strip()
    for mark, name in (("\n", "line breaks"), ("\\n", "written-out '\\n'")):
        ours, theirs = source.count(mark), target.count(mark)
        if ours != theirs:
            message = f"The number of {name} is {ours} in the source and {theirs} here."
            yield Finding("line_breaks", message)


def check_length(source: str, target: str) -> Iterator[Finding]:
    if abs(len(source) - len(target)) <= _SURELY_ALIKE:
        return
    ours, theirs = weight(source), weight(target)
    if theirs > ours * _RUNAWAY_RATIO + _RUNAWAY_ALLOWANCE:
        code, advice = "runaway", "give the translation and nothing else"
    elif ours > theirs * _TRUNCATED_RATIO + _TRUNCATED_ALLOWANCE:
        code, advice = "truncated", "translate all of it"
    else:
        return
    sizes = f"{len(target)} characters of prose for the source's {len(source)}"
    yield Finding(code, f"There are {sizes}; {advice}.")


def check_terms(source: str, target: str, keep: Sequence[str]) -> Iterator[Finding]:
    """Check that each `keep` term that is a whole word in the source is in the translation too."""
    lost = [
        term
        for term in keep
        if term not in target and re.search(rf"(?a:(?<!\w)){re.escape(term)}(?a:(?!\w))", source)
    ]
    if lost:
        yield Finding("term_missing", f"{listed(lost)} must stay exactly as it is written.")
