"""Placeholders survive, and move only where their syntax lets them."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from glossline.errors import Finding
from glossline.text.languages import Language, plural_categories
from glossline.text.syntax import tags
from glossline.translation.gate import dates, patterns
from glossline.translation.gate.findings import differences, listed
from glossline.translation.gate.scan import Span, placeholders_in, prose

_MAY_HOLD_PLACEHOLDERS = frozenset({"tag", "url", "link", "code", "shortcode"})
_PRINTF = re.compile(rf"%(?:(?P<position>[0-9]+)\$)?{patterns.PRINTF_SPEC}")
_POSITIONAL_BRACE = re.compile(r"\{(?P<position>[0-9]{0,3})(?P<type>[:!].*)?\}")
# How `{}`, `{:.2f}` and `{!r}` begin.
_UNNUMBERED_BRACES = ("{}", "{:", "{!")
_QUOTED_OR_SPACE = re.compile(r"""("[^"]*"|'[^']*')|\s+""")
_SHORTCODE_PROSE = tags.PROSE_ATTRIBUTES | {"caption", "description", "text"}
_LONE_APOSTROPHE = re.compile(r"(?<!')'(?!')")


def check(source: list[Span], target: list[Span]) -> Iterator[Finding]:
    wanted, found = _by_kind(source), _by_kind(target)
    if not wanted and not found:
        return
    yield from _stray_characters(wanted, prose(source), prose(target))
    if wanted == found:
        return
    for kind in dict.fromkeys([*wanted, *found]):
        ours, theirs = wanted.get(kind, []), found.get(kind, [])
        if kind == "qt":  # `%L1` is `%1` in the reader's digits.
            ours, theirs = ([text.replace("L", "") for text in side] for side in (ours, theirs))
        if ours != theirs:
            yield from _check_kind(kind, ours, theirs, target)


def _check_kind(
    kind: str, ours: list[str], theirs: list[str], target: list[Span]
) -> Iterable[Finding]:
    """Compare the source's placeholders of one kind with the translation's, by that kind's rule."""
    match kind:
        case "percent":  # `%%` may come and go.
            return ()
        case "printf" if dates.is_strftime(ours):
            return dates.check_strftime(ours, theirs)
        case "printf":
            return _by_position(ours, theirs, _PRINTF, first=1)
        case "brace":
            return _braces(ours, theirs)
        case "shortcode":
            return _shortcodes(ours, theirs)
        case "template" | "bbcode" | "directive" | "range":
            # A language with more plural forms divides the ranges further.
            has_more_forms = kind == "range" and len(theirs) > len(ours)
            return () if has_more_forms else _compare(ours, theirs, repeatable=False)
        case "escape":
            # An escape may be dropped, but only if its character is gone from the prose too.
            bare = set(prose(target)) - {" "}
            dropped = sorted(set(ours) - set(theirs))  # Each is like `{'@'}`.
            return _compare([text for text in dropped if text[2] in bare], [])
        case "dollar" | "qt" if "%1" not in ours:  # With a `%1`, they are surely no amounts.
            return _compare(_without_amounts(ours, theirs, prose(target)), theirs)
    return _compare(ours, theirs)


def _shortcodes(ours: list[str], theirs: list[str]) -> Iterator[Finding]:
    """Compare shortcodes such as `[button text="Buy"]`, apart from their prose attributes."""

    def fixed_parts(text: str) -> tuple[str, ...]:
        tag = tags.Tag.of(text)
        return tag.name, *tag.fixed_attributes(_SHORTCODE_PROSE)

    shown = {fixed_parts(text): text for text in (*theirs, *ours)}
    wanted, found = ([shown[fixed_parts(text)] for text in side] for side in (ours, theirs))
    return differences(wanted, found, "shortcode", "placeholder_missing", "placeholder_added")


def check_forms(source: str, target: str, language: Language) -> Iterator[Finding]:
    """Check that vue-i18n's `car | cars` keeps a bar, unless the language has one plural form."""
    lost = " | " in source and "|" not in target and "｜" not in target
    if lost and len(plural_categories(language.tag)) > 1:
        yield Finding("placeholder_missing", "The translation must keep ' | ' between its parts.")


def _by_kind(spans: list[Span]) -> dict[str, list[str]]:
    """The placeholders of each kind in order, including those inside tags, links and code."""
    kinds: dict[str, list[str]] = {}
    for span in spans:
        inner = placeholders_in(span) if span.kind in _MAY_HOLD_PLACEHOLDERS else ()
        for piece in (span, *inner):
            if piece.kind in patterns.PLACEHOLDERS:
                kinds.setdefault(piece.kind, []).append(piece.text)
    return kinds


def _compare(ours: list[str], theirs: list[str], *, repeatable: bool = True) -> Iterator[Finding]:
    """Report lost and added placeholders, ignoring order, inner spaces and `repeatable` repeats.

    The strings that an expression chooses between may be translated: `{{ n > 1 ? 'en' : '' }}`.
    """
    fixed = {text: _fixed_part(text) for text in (*theirs, *ours)}
    # Both sides get one spelling of each, so that `{{ a }}` and `{{a}}` count as one.
    shown = {key: text for text, key in fixed.items()}
    wanted, found = ([shown[fixed[text]] for text in side] for side in (ours, theirs))
    if repeatable:
        wanted, found = list(dict.fromkeys(wanted)), list(dict.fromkeys(found))
    return differences(wanted, found, "placeholder", "placeholder_missing", "placeholder_added")


def _fixed_part(placeholder: str) -> str:
    """The placeholder without unquoted spaces, and with the strings of `a ? 'x' : 'y'` emptied."""

    def without_words(choice: re.Match[str]) -> str:
        return _QUOTED_OR_SPACE.sub(lambda part: "''" if part[1] else "", choice[0])

    return _QUOTED_OR_SPACE.sub(r"\1", patterns.CHOSEN_WORDS.sub(without_words, placeholder))


def _without_amounts(ours: list[str], theirs: list[str], target: str) -> list[str]:
    """The source's placeholders, less those that were amounts: `$5` translated as `5 $`."""
    digits = {str(int(digit)) for digit in re.findall(r"(?<!\d)\d(?!\d)", target)}
    kept = set(theirs)
    return [text for text in ours if text in kept or text[-1] not in digits]


def _braces(ours: list[str], theirs: list[str]) -> Iterator[Finding]:
    """Compare braces by name, unless the source has one such as `{}`, whose place matters."""
    if not any(text.startswith(_UNNUMBERED_BRACES) for text in ours):
        yield from _compare(ours, theirs)
        return
    is_positional = _POSITIONAL_BRACE.fullmatch
    our_named, their_named = (list(filterfalse(is_positional, side)) for side in (ours, theirs))
    yield from _compare(our_named, their_named)
    our_indexed, their_indexed = (list(filter(is_positional, side)) for side in (ours, theirs))
    yield from _by_position(our_indexed, their_indexed, _POSITIONAL_BRACE, first=0)


def _by_position(
    ours: list[str], theirs: list[str], pattern: re.Pattern[str], first: int
) -> Iterator[Finding]:
    """Check that each argument of `%s %d` keeps its type. To reorder, all must be numbered."""
    wanted, mixed_in_source = _arguments(ours, pattern, first)
    found, mixed = _arguments(theirs, pattern, first)
    if wanted == found:
        if mixed and not mixed_in_source:
            message = f"Number all of the placeholders {listed(theirs)} or none of them."
            yield Finding("placeholder_syntax", message)
    elif sorted(ours) == sorted(theirs):
        order = " ".join(ours)
        message = f"Placeholders are filled in by position, so keep the order {listed([order])}."
        yield Finding("placeholder_order", message)
    else:
        yield from _compare(ours, theirs, repeatable=False)


def _arguments(
    texts: list[str], pattern: re.Pattern[str], first: int
) -> tuple[set[tuple[int, str]], bool]:
    """Each (position, type) that is used, and whether numbered and unnumbered ones are mixed."""
    arguments = set()
    next_position = first
    has_numbered = has_unnumbered = False
    for match in filter(None, map(pattern.fullmatch, texts)):
        # A `*` takes an argument of its own, and `%i` is `%d`.
        stars = "*" * match[0].count("*")
        kind = stars + re.sub("i$", "d", match["type"] or "")
        if kind in ("n", "m", "Ln"):  # Java's line break, glibc's errno, Qt's count: no argument
            arguments.add((-1, kind))
        elif match["position"]:
            arguments.add((int(match["position"]), kind))
            has_numbered = True
        else:
            arguments.add((next_position, kind))
            next_position += 1
            has_unnumbered = True
    return arguments, has_numbered and has_unnumbered


def _stray_characters(wanted: dict[str, list[str]], source: str, target: str) -> Iterator[Finding]:
    """Characters that the source's formatter would take for the start of a placeholder."""
    if "%" in target and "%" not in source and wanted.keys() & {"printf", "named", "percent"}:
        message = "A '%' starts no valid placeholder; write a percent sign as '%%' in this text."
        yield Finding("placeholder_syntax", message)
    if wanted.keys() & {"brace", "mustache", "prefixed", "template", "choice"}:
        for brace in "{}":
            found, expected = target.count(brace), source.count(brace)
            if found != expected:
                message = f"Outside placeholders there are {found} {brace!r}, not {expected}."
                yield Finding("placeholder_syntax", message)
    doubles_apostrophes = (
        "brace" in wanted and "''" in source and not _LONE_APOSTROPHE.search(source)
    )
    if doubles_apostrophes and _LONE_APOSTROPHE.search(target):
        message = "Write each apostrophe twice (''), as the source does; one alone starts a quote."
        yield Finding("placeholder_syntax", message)
