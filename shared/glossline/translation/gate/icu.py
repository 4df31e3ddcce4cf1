"""ICU messages keep their arguments and branches, and carry the target's plural categories.

A translator may move words into or out of a branch, so branches are not compared as written.
The message is rendered for each case, and the renderings are compared like any other texts.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice

from glossline.errors import Finding
from glossline.text.languages import PLURAL_CATEGORIES, Language, plural_numbers
from glossline.translation.gate.findings import listed
from glossline.translation.gate.scan import TEXT, Choice, ScannedText, Span

MAX_RENDERED_PARTS = 100_000
_CHARACTERS_IN_A_PART = 50

Case = Mapping[tuple[str, str], str]
"""The branch that a reader gets, by the name and kind of each argument."""
Compare = Callable[[list[Span], list[Span]], Iterable[Finding]]

_EXACT = re.compile(r"=-?[0-9]+(?:\.[0-9]+)?")
_NUMBER = re.compile(r"\{\s*+([\w.]++)\s*+(?:,\s*+number\s*+)?\}")
_QUOTING = re.compile(r"(?<!')'[{}#]")

_COUNT_NAME = re.compile(r"\{\s*+\w*?(?i:count|num|total|amount|quantity|digits)")
_POSITION = re.compile(r"\{[0-9]++\}")
# After a number, these languages keep the noun in the singular: "1 kitap", "5 kitap".
_ONE_FORM_AFTER_NUMBERS = frozenset({"az", "fa", "hu", "ka", "kk", "ky", "mn", "tk", "tr", "uz"})


def check_structure(
    source: ScannedText, target: ScannedText, language: Language
) -> Iterator[Finding]:
    """Check that the translation parses, and has the right arguments and branches."""
    if target.icu_error:
        yield Finding("icu_syntax", f"The ICU message does not parse: {target.icu_error}.")
        return
    if source.choices and _QUOTING.search(target.text) and not _QUOTING.search(source.text):
        message = "An apostrophe before a brace or '#' starts ICU quoting; write ’ or ''."
        yield Finding("icu_syntax", message)
    wanted, found = _merged(source), _merged(target)
    numbers = (_NUMBER.fullmatch(span.text) for span in source.spans)
    plain_arguments = {number[1] for number in numbers if number}
    one_form = _one_form_arguments(source, language)
    for (name, kind), choice in wanted.items():
        if (name, kind) in found:
            yield from _check_kept_branches(choice, found[name, kind])
        elif not _may_collapse(choice, language, one_form):
            yield Finding("icu_argument", f"The translation must keep '{{{name}, {kind}, …}}'.")
    for name, kind in found:
        # Only a source that is plainly ICU can be trusted to format a new plural.
        may_be_new = bool(wanted) and kind == "plural" and name in plain_arguments
        if (name, kind) not in wanted and not may_be_new:
            yield Finding("icu_argument", f"The source has no '{{{name}, {kind}, …}}'.")
    for choice in target.choices:
        original = wanted.get((choice.name, choice.kind))
        needs_other = original is None or "other" in original.branches
        if needs_other and "other" not in choice.branches:
            yield Finding("icu_syntax", f"{choice.name!r} has no 'other' branch.")
        if choice.kind != "select":
            yield from _check_categories(choice, language, one_form)


def _one_form_arguments(source: ScannedText, language: Language) -> set[tuple[str, str]]:
    """The plurals that need only `other`: this language has one noun form after a shown number."""
    if language.code not in _ONE_FORM_AFTER_NUMBERS:
        return set()
    shown = _shown_numbers(render(source, {}), {choice.name for choice in source.choices})
    return {(name, "plural") for name in shown}


def _merged(message: ScannedText) -> dict[tuple[str, str], Choice]:
    """One choice for each argument, however often the message branches on it."""
    merged: dict[tuple[str, str], Choice] = {}
    for choice in message.choices:
        blank = Choice(choice.name, choice.kind, choice.offset)
        merged.setdefault((choice.name, choice.kind), blank).branches.update(choice.branches)
    return merged


def _numbers(choice: Choice, language: Language) -> Mapping[str, frozenset[int]]:
    """The whole numbers in each of the language's plural categories, for this kind of choice."""
    return plural_numbers(language, choice.kind == "selectordinal")


def _may_collapse(choice: Choice, language: Language, one_form: set[tuple[str, str]]) -> bool:
    """Whether a plain text may take the place of the plural."""
    if choice.kind == "select" or choice.offset or any(key[0] == "=" for key in choice.branches):
        return False
    return len(_numbers(choice, language)) == 1 or (choice.name, choice.kind) in one_form


def _check_kept_branches(ours: Choice, theirs: Choice) -> Iterator[Finding]:
    """Check that a choice keeps its offset, its exact branches (`=0`) and a select's keys."""
    name, is_select = ours.name, ours.kind == "select"
    fixed = [key for key in ours.branches if key[0] == "=" or (is_select and key != "other")]
    # Flutter writes the singular as `=1`. The target's own categories may take its place.
    if "=1" in fixed and ours.kind == "plural" and "one" not in ours.branches:
        fixed.remove("=1")
    if lost := [key for key in fixed if key not in theirs.branches]:
        yield Finding("icu_branch", f"{name!r} must keep the branch {listed(lost)}.")
    added = [key for key in theirs.branches if key not in ours.branches]
    if is_select and added:
        yield Finding("icu_branch", f"In the source, {name!r} has no branch {listed(added)}.")
    if ours.offset != theirs.offset:
        yield Finding("icu_argument", f"The offset of {name!r} must be {ours.offset}.")


def _check_categories(
    choice: Choice, language: Language, one_form: set[tuple[str, str]]
) -> Iterator[Finding]:
    """Check that a plural has only real categories, and all that the language needs."""
    name, keys = choice.name, choice.branches
    if bad := [key for key in keys if key not in PLURAL_CATEGORIES and not _EXACT.fullmatch(key)]:
        yield Finding("icu_syntax", f"{listed(bad)} in {name!r} is not a plural category.")
    numbers = _numbers(choice, language)
    # A category that only fractions reach, such as Czech `many`, has no numbers and is optional.
    missing = [
        category
        for category in PLURAL_CATEGORIES[:-1]  # All but `other`.
        if category not in keys and _numbers_left(choice, numbers.get(category, frozenset()))
    ]
    if missing and (name, choice.kind) not in one_form:
        message = f"The {choice.kind} {name!r} needs a branch for {listed(missing)}."
        yield Finding("plural_category", message)


def _numbers_left(choice: Choice, numbers: frozenset[int]) -> int:
    """How many of a category's numbers get past the exact branches: 0, 1, or 2 for more."""
    left = (n for n in numbers if f"={n + choice.offset}" not in choice.branches)
    return len(list(islice(left, 2)))


def render(message: ScannedText, case: Case) -> list[Span]:
    """The spans that a reader gets in one case. A choice that the case leaves open is `other`."""
    spans: list[Span] = []
    pending = message.parts[::-1]
    while pending:
        part = pending.pop()
        if isinstance(part, Choice):
            key = case.get((part.name, part.kind), "other")
            if key == "=1" and key not in part.branches:  # Flutter's singular.
                key = "one"
            # An empty span for each choice makes it count towards MAX_RENDERED_PARTS.
            spans.append(Span(0, 0, TEXT, ""))
            branch = part.branches.get(key, part.branches.get("other", []))
            pending += reversed(branch)
        else:
            spans.append(part)
    return spans


def _cases(parts: list[Span | Choice], outer: Case) -> Iterator[Case]:
    """One case for each branch, nested ones included. `outer` leads to these parts."""
    for choice in parts:
        if isinstance(choice, Choice):
            for key, branch in choice.branches.items():
                case = {**outer, (choice.name, choice.kind): key}
                yield case
                yield from _cases(branch, case)


def check_renderings(
    source: ScannedText, target: ScannedText, language: Language, compare: Compare
) -> Iterator[Finding]:
    """Compare what source and translation say for every branch of the translation.

    A branch must fit the source's same branch, or its `other`. If `other` shows the number, so must
    the branch, unless it serves only one number: `=1` may say "one file".
    """
    all_choices = (*source.choices, *target.choices)
    counted = {choice.name for choice in all_choices if choice.kind != "select"}
    choices = _merged(target)
    distinct_cases = {frozenset(case.items()): case for case in _cases(target.parts, outer={})}
    cases = list(distinct_cases.values()) or [{}]  # A text with no choice has one rendering.
    work = 0

    def faults_against(ours: list[Span], theirs: list[Span]) -> Iterable[Finding]:
        return compare(_without_numbers(ours, counted), _without_numbers(theirs, counted))

    for case in cases:
        ours, theirs = render(source, case), render(target, case)
        characters = sum(len(span.text) for span in (*ours, *theirs))
        work += len(ours) + len(theirs) + characters // _CHARACTERS_IN_A_PART
        if len(cases) > len(PLURAL_CATEGORIES) and work > MAX_RENDERED_PARTS:
            yield Finding("icu_too_complex", "The message has too many branches; split it up.")
            return
        # Russian `one` also means 21, so it may follow the source's `other`.
        general = _without_categories(case)
        usual = ours if case == general else render(source, general)
        may_spell_out = {
            name
            for (name, kind), key in case.items()
            if _is_single_number(choices[name, kind], key, language)
        }
        faults = list(faults_against(ours, theirs))
        if faults:
            alternatives = [usual]
            if may_spell_out:
                as_one = {(name, "plural"): "one" for name in may_spell_out}
                singular = render(source, {**case, **as_one})
                alternatives += [
                    _without_count(spans, singular, may_spell_out) for spans in (ours, usual)
                ]
            if any(not any(faults_against(spans, theirs)) for spans in alternatives):
                faults = []
        needed = _shown_numbers(usual, counted) - may_spell_out
        if lost := sorted(needed - _shown_numbers(theirs, counted)):
            message = f"Show the number {listed(lost)}, since this text serves several numbers."
            faults.append(Finding("placeholder_missing", message))
        where = ", ".join(f"{name} is {key}" for (name, _), key in case.items())
        for fault in faults:
            yield Finding(fault.code, f"Where {where}: {fault.message}") if where else fault


def _without_categories(case: Case) -> Case:
    """The case with only its selects and exact numbers (`=0`). Other plurals take `other`."""
    return {
        (name, kind): key for (name, kind), key in case.items() if kind == "select" or key[0] == "="
    }


def _is_single_number(choice: Choice, key: str, language: Language) -> bool:
    """Whether a branch stands for one number at most, which words can then spell out."""
    if choice.kind == "select" or key == "other":
        return False
    numbers = _numbers(choice, language).get(key, frozenset())
    return _numbers_left(choice, numbers) <= 1


def _without_count(spans: list[Span], singular: list[Span], counted: set[str]) -> list[Span]:
    """The spans without the count and any tag around it, since one word may say "2 replies".

    With no `#`, the count is an argument named like `counter`, or a `{1}` before a word that
    differs in the `singular` text. Nothing is removed unless there is exactly one candidate.
    """
    spans = [span for span in spans if span.text]
    places = [index for index, span in enumerate(spans) if _shown_numbers([span], counted)]
    if not places:
        in_singular = set(_with_next_word(singular))
        for index, (text, word) in enumerate(_with_next_word(spans)):
            is_before_plural = _POSITION.match(text) and (text, word) not in in_singular
            if spans[index].kind == "brace" and (_COUNT_NAME.match(text) or is_before_plural):
                places.append(index)
    if len(places) != 1:
        return spans
    start, end = places[0], places[0] + 1
    has_neighbours = start > 0 and end < len(spans)
    if has_neighbours and spans[start - 1].kind == spans[end].kind == "tag":
        start, end = start - 1, end + 1
    return spans[:start] + spans[end:]


def _with_next_word(spans: list[Span]) -> list[tuple[str, str]]:
    """Each span's text, with the first word of the prose after it: `("{1}", "files")`."""
    pairs, word = [], ""
    for span in reversed(spans):
        pairs.append((span.text, word))
        if span.kind == TEXT and span.text.strip():
            word = span.text.split(maxsplit=1)[0]
    return pairs[::-1]


def _shown_numbers(spans: list[Span], counted: set[str]) -> set[str]:
    """The plurals whose number the spans show, as `#`, `{n}` or `{n, number}`."""
    numbers = (_NUMBER.fullmatch(span.text) for span in spans if span.kind == "brace")
    return {number[1] for number in numbers if number} & counted


def _without_numbers(spans: list[Span], counted: set[str]) -> list[Span]:
    return [span for span in spans if span.kind != "brace" or not _shown_numbers([span], counted)]
