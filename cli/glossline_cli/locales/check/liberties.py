"""What a person may do to a catalog's text that a model may not. `check` only doubts these.

A finding stays one where formatting fails, readers see syntax, or a value or link is lost. To tell,
both texts are stripped of harmless differences and go through the gate again.
"""

from collections.abc import Sequence
from dataclasses import replace

import regex

from glossline.errors import Finding
from glossline.text.languages import parse_language, plural_numbers
from glossline.translation import gate
from glossline.translation.gate.icu import render
from glossline.translation.gate.scan import TEXT, ScannedText, prose, scan
from glossline_cli.locales.check.harmless import stripped
from glossline_cli.locales.check.usage import Usage, placeholders
from glossline_cli.locales.formats.catalog import Catalog, TextSlot
from glossline_cli.locales.sync.pairs import Pair

# Translators rewrap lines, give examples a local address, shorten, and borrow words.
_MATTERS_OF_LAYOUT = {"whitespace", "line_breaks", "markdown", "link", "escaped", "wrapped"}
_MATTERS_OF_FACT = {"url", "email", "code", "date_pattern"}
_MATTERS_OF_WORDING = {"empty", "runaway", "truncated", "wrong_script"}
_SYNTAX = ("placeholder_", "tag_", "icu_", "entity", "bad_character", "json")

_COUNT_OF_LIST = regex.compile(r"\{(?:count|n)\}|%count%|:count$")  # vue-i18n, Symfony, Laravel
# The "s" of `%d file%s`. An unnumbered one must be the last, or the next would take its value.
_ENDING = regex.compile(r"(?<=\b[a-z]{3,20})(?:%[s@](?!.*%)|%\d\$[s@]|%?\{+\w+\}+)(?!\w)", regex.S)
_OWN_FORM = regex.compile(r"\b(?:two|few|many)\s*\{")
_EMPTY_ONE = regex.compile(r"\bone \{\}")


def chosen(
    findings: Sequence[Finding], pair: Pair, catalog: Catalog, usage: Usage
) -> list[Finding]:
    """The findings that may be the translator's choice."""
    assert pair.slot
    if pair.slot.is_adaptable:
        return list(findings)
    codes = _syntax_codes(findings)
    is_gettext = pair.slot.key_holds_source
    if codes and is_gettext and not pair.slot.plural and catalog.fault(pair.slot, pair.target):
        codes = set()  # msgfmt refuses it.
    left = _faults_left(pair, pair.slot, usage) if codes else set()
    harmless = codes - left if left <= codes else set()
    return [f for f in findings if f.code in harmless or _is_wording(f, pair)]


def _syntax_codes(findings: Sequence[Finding]) -> set[str]:
    return {finding.code for finding in findings if finding.code.startswith(_SYNTAX)}


def _is_wording(finding: Finding, pair: Pair) -> bool:
    if finding.code == "plural_category":
        # Whoever wrote `few` knows the language's forms, and lets `other` serve for the rest.
        is_adapted = _OWN_FORM.search(pair.target) or ("=1" in pair.source and "=1" in pair.target)
        return bool(is_adapted) or not _inflects_by_number(pair.target)
    return finding.code in _MATTERS_OF_LAYOUT | _MATTERS_OF_FACT | _MATTERS_OF_WORDING


def _inflects_by_number(text: str) -> bool:
    """`other` serves in a wording such as "Files: #", and in a heading that shows no number."""
    message = scan(text)
    shown = _shown(message)
    counted = (c for c in message.choices if "one" in c.branches and f"{{{c.name}}}" in shown)
    return any(
        len({prose(render(message, {(c.name, c.kind): key})) for key in ("one", "other")}) > 1
        for c in counted
    )


def _faults_left(pair: Pair, slot: TextSlot, usage: Usage) -> set[str]:
    source, target, language = _source_of_form(pair, slot), pair.target, pair.target_lang
    if plural_numbers(parse_language(language), False).get("one", frozenset()) <= {0, 1}:
        # French `one` is also for 0, which many texts are never shown with.
        language = "en"
        if "=1" in target:
            target = _EMPTY_ONE.sub("", target)  # Some tools add it, and `=1` hides it.

    def faults(source: str, target: str) -> set[str]:
        source, target = stripped(usage.without_links(source), usage.without_links(target))
        # Of an empty text, the gate says only that it is empty.
        return _syntax_codes(gate.check(source, target.strip() or "x", pair.source_lang, language))

    left = faults(source, target)
    if left and left <= {"icu_argument", "icu_branch"} and _has_same_arguments(source, target):
        return set()
    if "placeholder_missing" in left and not faults(_ENDING.sub("", source), target):
        return set()
    if left & {"placeholder_added", "placeholder_missing"}:
        return faults(*_without_excused(source, pair, slot, usage))
    return left


def _source_of_form(pair: Pair, slot: TextSlot) -> str:
    """The source, without the number where the plural form may spell it out."""
    if not (plural := slot.plural):
        return pair.source
    # Unless an application installs other rules, Rails uses `one` for 1 alone.
    is_rails_one = plural.form.category == "one" and "%{count}" in pair.source
    if is_rails_one or set(plural.form.numbers) == {0, 1}:
        return replace(plural, form=replace(plural.form, numbers=(1,))).source_for(pair.target)
    return pair.source


def _without_excused(source: str, pair: Pair, slot: TextSlot, usage: Usage) -> tuple[str, str]:
    """Both texts, without each placeholder that one of them may well have alone."""
    target, plural = pair.target, slot.plural
    ours, theirs = placeholders(source), placeholders(target)
    counted_by = plural.counted_by if plural else _COUNT_OF_LIST if "|" in target else None
    in_other_forms = placeholders(f"{plural.nearest} {plural.general}") if plural else set()
    added = {
        name
        for name in theirs - ours
        if (counted_by and counted_by.match(name))  # It chooses the form, so it is always passed.
        or (name in in_other_forms and not _is_unnumbered(name))
        or usage.is_probably_passed(name, slot, pair.target_lang)
    }
    lost = ours - theirs
    if added:
        # One name in another's place is a slip, unless it shows the number in another way.
        is_number = counted_by and len(lost) == 1 and any(map(counted_by.match, lost | added))
        omitted = lost if is_number else set()
    elif theirs and any(map(_is_unnumbered, lost)):
        omitted = set()  # The others would take its value.
    elif plural and plural.form.numbers == (0,):
        omitted = lost  # "Nobody commented" names nobody.
    elif len(lost) == 1 and _is_spelled_out(min(lost), pair, slot, usage):
        omitted = lost
    else:
        omitted = {name for name in lost if usage.is_often_omitted(name, slot, pair.target_lang)}
    return _without(source, omitted), _without(target, added)


def _is_spelled_out(placeholder: str, pair: Pair, slot: TextSlot, usage: Usage) -> bool:
    # In "%1$d day, %2$d hours", either number may be the one that chose the form.
    if slot.plural and slot.plural.form.is_single and placeholder.endswith(("$d", "$,d", "$lld")):
        return True
    return usage.is_written_out(placeholder, slot, pair.target)


def _is_unnumbered(placeholder: str) -> bool:
    return bool(regex.fullmatch(r"%[^\s$({%]+|\{\}", placeholder))


def _without(text: str, names: set[str]) -> str:
    for name in sorted(names, key=len, reverse=True):
        text = text.replace(name, " ")
    return text


def _has_same_arguments(source: str, target: str) -> bool:
    """An ICU message may branch less or more than its source, on the same values and keys."""
    ours, theirs = map(scan, stripped(source, target))
    keys = {(choice.name, key) for choice in ours.choices for key in choice.branches}
    counts = {choice.name for choice in ours.choices if choice.kind != "select"}
    return _shown(ours) == _shown(theirs) and all(
        all((choice.name, key) in keys for key in choice.branches)
        if choice.kind == "select"
        else choice.name in counts or f"{{{choice.name}}}" in _shown(ours)
        for choice in theirs.choices
    )


def _shown(message: ScannedText) -> set[str]:
    return {span.text for span in message.spans if span.kind not in (TEXT, "icu")}
