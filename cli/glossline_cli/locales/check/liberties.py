"""What a person may do to a catalog's text that a model may not. `check` only doubts these.

A finding stays one where formatting fails, readers see syntax, or a value or link is lost. To tell,
both texts are stripped of harmless differences and go through the gate again.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import regex

from glossline.errors import Finding
from glossline.text.languages import parse_language, plural_numbers
from glossline.translation import gate
from glossline.translation.gate.icu import render
from glossline.translation.gate.scan import TEXT, ScannedText, prose, scan
from glossline_cli.locales.check.harmless import stripped
from glossline_cli.locales.check.usage import PlaceholderUsage, placeholders
from glossline_cli.locales.formats.catalog import Catalog, CatalogMessage
from glossline_cli.locales.sync.pairs import TranslationPair

# Translators rewrap lines, give examples a local address, shorten, and borrow words.
_MATTERS_OF_LAYOUT = {"whitespace", "line_breaks", "markdown", "link", "escaped", "wrapped"}
_MATTERS_OF_FACT = {"url", "email", "code", "date_pattern"}
_MATTERS_OF_WORDING = {"empty", "runaway", "truncated", "wrong_script"}
_SYNTAX = ("placeholder_", "tag_", "icu_", "entity", "bad_character", "json")

# The number that chooses among forms with `|` between them.
_COUNT_OF_LIST = re.compile(r"\{(?:count|n)\}|%count%|:count$")  # vue-i18n, Symfony, Laravel
# The "s" of `%d file%s`. An unnumbered one must be the last, or the next would take its value.
_ENDING = regex.compile(r"(?<=\b[a-z]{3,20})(?:%[s@](?!.*%)|%\d\$[s@]|%?\{+\w+\}+)(?!\w)", regex.S)
_OWN_FORM = regex.compile(r"\b(?:two|few|many)\s*\{")
_EMPTY_ONE = regex.compile(r"\bone \{\}")


def possible_choices(
    findings: Sequence[Finding], pair: TranslationPair, catalog: Catalog, usage: PlaceholderUsage
) -> list[Finding]:
    """The findings that may be the translator's choice."""
    message = pair.message
    assert message
    if message.is_adaptable:
        return list(findings)
    harmless: set[str] = set()
    codes = _syntax_codes(findings)
    if codes and not _msgfmt_refuses(pair.target, message, catalog):
        remaining = _faults_left(pair, message, usage)
        if remaining <= codes:  # A fault that only stripping brings out excuses nothing.
            harmless = codes - remaining
    return [
        finding for finding in findings if finding.code in harmless or _is_wording(finding, pair)
    ]


def _msgfmt_refuses(text: str, message: CatalogMessage, catalog: Catalog) -> bool:
    """Whether gettext's compiler would reject this text of a message that is no plural."""
    return message.key_holds_source and not message.plural and bool(catalog.fault(message, text))


def _syntax_codes(findings: Sequence[Finding]) -> set[str]:
    return {finding.code for finding in findings if finding.code.startswith(_SYNTAX)}


def _is_wording(finding: Finding, pair: TranslationPair) -> bool:
    """Whether the finding is about how the text reads, so that no program fails on it."""
    if finding.code == "plural_category":
        # Whoever wrote `few` knows the language's forms, and lets `other` serve for the rest.
        has_own_form = bool(_OWN_FORM.search(pair.target))
        keeps_exact_one = "=1" in pair.source and "=1" in pair.target
        return has_own_form or keeps_exact_one or not _inflects_by_number(pair.target)
    return finding.code in _MATTERS_OF_LAYOUT | _MATTERS_OF_FACT | _MATTERS_OF_WORDING


def _inflects_by_number(text: str) -> bool:
    """Whether the words around a shown number differ between `one` and `other`.

    If they do not, as in "Files: #", `other` can serve for every number.
    """
    scanned = scan(text)
    shown = _shown(scanned)
    for choice in scanned.choices:
        if "one" in choice.branches and f"{{{choice.name}}}" in shown:
            singular = prose(render(scanned, {(choice.name, choice.kind): "one"}))
            plural = prose(render(scanned, {(choice.name, choice.kind): "other"}))
            if singular != plural:
                return True
    return False


def _faults_left(
    pair: TranslationPair, message: CatalogMessage, usage: PlaceholderUsage
) -> set[str]:
    """The codes of the syntax faults that remain once all that is harmless is taken out."""
    source, target, language = _source_of_form(pair, message), pair.target, pair.target_lang
    numbers = plural_numbers(parse_language(language), ordinal=False)
    if numbers.get("one", frozenset()) <= {0, 1}:
        # French `one` is also for 0, but many texts never show 0. So it is judged like English.
        language = "en"
        if "=1" in target:
            target = _EMPTY_ONE.sub("", target)  # Some tools add it, and `=1` hides it.

    def faults(source: str, target: str) -> set[str]:
        source, target = stripped(usage.without_links(source), usage.without_links(target))
        # Of an empty text, the gate says only that it is empty.
        return _syntax_codes(gate.check(source, target.strip() or "x", pair.source_lang, language))

    left = faults(source, target)
    if left and left <= {"icu_argument", "icu_branch"} and _has_same_arguments(source, target):
        return set()  # It only branches in another way.
    if "placeholder_missing" in left and not faults(_ENDING.sub("", source), target):
        return set()  # It lacks only an English ending, such as the `%s` of `%d file%s`.
    if left & {"placeholder_added", "placeholder_missing"}:
        return faults(*_without_excused(source, pair, message, usage))
    return left


def _source_of_form(pair: TranslationPair, message: CatalogMessage) -> str:
    """The source, without the number where the plural form may spell it out."""
    if not (plural := message.plural):
        return pair.source
    # Unless an application installs other rules, Rails uses `one` for 1 alone.
    is_rails_one = plural.form.category == "one" and "%{count}" in pair.source
    if is_rails_one or set(plural.form.numbers) == {0, 1}:
        form_for_one = replace(plural.form, numbers=(1,))
        return replace(plural, form=form_for_one).source_for(pair.target)
    return pair.source


def _without_excused(
    source: str, pair: TranslationPair, message: CatalogMessage, usage: PlaceholderUsage
) -> tuple[str, str]:
    """Both texts, without each placeholder that one of them may well have alone."""
    target, plural = pair.target, message.plural
    in_source, in_target = placeholders(source), placeholders(target)
    if plural:
        counted_by = plural.counted_by
        in_other_forms = placeholders(f"{plural.nearest} {plural.general}")
    else:
        counted_by = _COUNT_OF_LIST if "|" in target else None
        in_other_forms = set()
    added = {
        name
        for name in in_target - in_source
        if (counted_by and counted_by.match(name))  # It chooses the form, so it is always passed.
        or (name in in_other_forms and not _is_unnumbered(name))
        or usage.is_probably_passed(name, message, pair.target_lang)
    }
    lost = in_source - in_target
    if added:
        # One name in another's place is a slip, unless it shows the number in another way.
        is_number = counted_by and len(lost) == 1 and any(map(counted_by.match, lost | added))
        omitted = lost if is_number else set()
    elif in_target and any(map(_is_unnumbered, lost)):
        omitted = set()  # The others would take its value.
    elif plural and plural.form.numbers == (0,):
        omitted = lost  # "Nobody commented" names nobody.
    elif len(lost) == 1 and _is_spelled_out(min(lost), pair, message, usage):
        omitted = lost
    else:
        omitted = {name for name in lost if usage.is_often_omitted(name, message, pair.target_lang)}
    return _without(source, omitted), _without(target, added)


def _is_spelled_out(
    placeholder: str, pair: TranslationPair, message: CatalogMessage, usage: PlaceholderUsage
) -> bool:
    """Whether the translation probably says the value in words: "one day" for `%1$d day`."""
    # In "%1$d day, %2$d hours", either number may be the one that chose the form.
    is_numbered_integer = placeholder.endswith(("$d", "$,d", "$lld"))
    if message.plural and message.plural.form.is_single and is_numbered_integer:
        return True
    return usage.is_written_out(placeholder, message, pair.target)


def _is_unnumbered(placeholder: str) -> bool:
    """Whether it takes its value by its position, as `%s` and `{}` do."""
    return bool(regex.fullmatch(r"%[^\s$({%]+|\{\}", placeholder))


def _without(text: str, names: set[str]) -> str:
    for name in sorted(names, key=len, reverse=True):
        text = text.replace(name, " ")
    return text


def _has_same_arguments(source: str, target: str) -> bool:
    """Whether an ICU translation uses only its source's values and keys, however it branches."""
    original, translation = map(scan, stripped(source, target))
    shown = _shown(original)
    if shown != _shown(translation):
        return False
    keys = {(choice.name, key) for choice in original.choices for key in choice.branches}
    numbers = {choice.name for choice in original.choices if choice.kind != "select"}
    for choice in translation.choices:
        if choice.kind == "select":
            if any((choice.name, key) not in keys for key in choice.branches):
                return False
        elif choice.name not in numbers and f"{{{choice.name}}}" not in shown:
            return False
    return True


def _shown(scanned: ScannedText) -> set[str]:
    """The placeholders and tags that a text shows."""
    return {span.text for span in scanned.spans if span.kind not in (TEXT, "icu")}
