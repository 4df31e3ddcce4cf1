"""What a person may do to a catalog's text that a model may not. `check` only doubts these.

It is still an error if formatting fails, readers see syntax, or a value or link is lost. To tell,
both texts are stripped of harmless differences and go through the gate again.
"""

from collections.abc import Sequence
from dataclasses import replace

import regex

from glossline.config.catalogs import CatalogConfig
from glossline.errors import Finding
from glossline.translation import gate
from glossline.translation.gate.scan import TEXT, scan
from glossline_cli.locales.formats.libraries import names_in
from glossline_cli.locales.formats.plurals import placeholders
from glossline_cli.locales.sync.pairs import TranslationPair

_SYNTAX = ("placeholder_", "tag_", "icu_", "entity", "bad_character", "json")  # findings' codes
_NEVER_EXCUSED = ("term_missing", "too_long")
_STYLING = (
    "b|i|u|s|em|cite|strong|code|tt|kbd|pre|small|big|span|font|sub|sup|mark|h[1-6]|div|ul|ol|li"
)
# An attribute with no placeholder and no script in it: ` class="note"`.
_ATTRIBUTE = r"""\s+(?!on)[\w-]+=(?!.\s*(?i:javascript|data):)(?:"[^"<>{%$]*"|'[^'<>{%$]*')"""
# `<b>text</b>` or `<1>text</1>`. It is stripped several times, since styling may be nested.
_STYLED_TEXT = (rf"(?is)<({_STYLING}|\d+)\s*>((?:(?!</?\1\b).){{0,999}}+)</\1\s*>", r"\2")
_HARMLESS = tuple(
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=//[^\s\"'<>]{0,300})%[2-9A-F][0-9A-F]", ""),  # an escape in an address
        # How a value is shown: {n, number}, {{- name}}, {{n, number}}, %.2f
        (r"(?<!(?<![\w=] ?)\{)(\{\w+)(?::[^{}]{1,12}|, ?number(?:,[^{}]*)?)\}", r"\1}"),
        (r"\{\{-? *([\w.]+) *(?:[,:] *\w+ *)?\}\}(?!\})", r"{{\1}}"),
        (r"(%(?:\d\$)?)\.\df", r"\1f"),
        (r"%([^\W\d]\w\w+)%", r"{{\1}}"),  # Symfony's, beside which a bare % is no syntax
        (r"\bone \{\}(?=.*=1)| \| ", " "),  # a form that `=1` hides, and the bar between forms
        (r"\{'[^'{}]'\}|[`\r\u2028\u2029\u202d\u202e]|&(?:#\d+|nbsp|amp|[lg]t|\warr);", " "),
        (r"(?<!\w)@:[\w.]+|\$t\([^(){}]*\)", " "),  # a link to a message, which may be written out
        # Styling, and attributes that hold no value. A link needs some address.
        (rf"(?<=<(?:a|p|img|{_STYLING})(?:\s[^<>]{{0,500}})?)(?!\s+href=){_ATTRIBUTE}", ""),
        (rf"(?<=<a)(?=\s+href=){_ATTRIBUTE}", ' href=""'),
        (r"(?i)<br ?/?>|</br>|</?p ?/?>|<x id=\"LINE_BREAK\w*\"/>", " "),
        *[_STYLED_TEXT] * 4,
    )
)
_WORD_IN_BRACKETS = regex.compile(r"<(?!script)([^\W\d][^<>=/]+)>")  # `<file name>`, but not `<b>`
_BY_POSITION = regex.compile(r"%[^\s$({%]+|\{\}")  # `%s` and `{}`, which may not be left out


def possible_choices(
    findings: Sequence[Finding], pair: TranslationPair, settings: CatalogConfig
) -> list[Finding]:
    """The findings that a person may have caused on purpose, which are reported only as doubts."""
    if pair.message.is_adaptable:
        return list(findings)
    serious = {finding.code for finding in findings if finding.code.startswith(_SYNTAX)}
    if serious and (left := _faults_left(pair, settings)) <= serious:
        serious = left  # Keep those that survive stripping, unless stripping made a new fault.
    return [finding for finding in findings if finding.code not in (*serious, *_NEVER_EXCUSED)]


def is_declared(placeholder: str, arguments: Sequence[str]) -> bool:
    return not set(regex.findall(r"\w+", placeholder)[:1]).isdisjoint(arguments)


def _faults_left(pair: TranslationPair, settings: CatalogConfig) -> set[str]:
    """The codes of the syntax faults that remain once styling and optional placeholders are cut."""
    source, target = _without_optional(pair, settings.arguments)
    source, target = _stripped(source, target), _stripped(target, source)
    # In these languages `one` covers 0 too, but many texts never show 0, so English's rules apply.
    language = "en" if pair.target_lang.startswith(("fr", "pt", "hi", "fa")) else pair.target_lang
    findings = gate.check(source, target.strip() or "x", pair.source_lang, language)
    left = {finding.code for finding in findings if finding.code.startswith(_SYNTAX)}
    if left <= {"icu_argument", "icu_branch"} and _has_same_arguments(source, target):
        return set()  # It only branches in another way.
    syntax = settings.syntax
    if syntax and syntax != "icu" and names_in(source, syntax) == names_in(target, syntax):
        return {code for code in left if not code.startswith("placeholder_")}
    return left


def _without_optional(pair: TranslationPair, arguments: Sequence[str]) -> tuple[str, str]:
    """Both texts, without the placeholders that may rightly be in only one of them.

    A translation may add one of `arguments`, or a placeholder from another plural form. A form
    used only for 0 or 1 may leave out the number's placeholder, as in "one file".
    """
    source, target, plural = pair.source, pair.target, pair.message.plural
    if plural and set(plural.form.numbers) <= {0, 1}:
        source = replace(plural, form=replace(plural.form, numbers=(1,))).source_for(target)
    for added in placeholders(target) - placeholders(source):
        is_passed = is_declared(added, arguments)
        if plural and not _BY_POSITION.fullmatch(added):
            is_count = plural.counted_by and plural.counted_by.match(added)
            is_passed = is_passed or bool(is_count) or added in plural.nearest + plural.general
        if is_passed:
            target = target.replace(added, " ")
    return source, target


def _stripped(text: str, other: str) -> str:
    """The text without what a person may change freely: `<b>%.2f</b>` becomes `%f`."""
    for pattern, replacement in _HARMLESS:
        text = pattern.sub(replacement, text)
    closed = set(regex.findall(r"</\s*(\w+)", text + other))  # Any other word in brackets is prose.
    return _WORD_IN_BRACKETS.sub(lambda word: word[0] if word[1] in closed else " ", text)


def _has_same_arguments(source: str, target: str) -> bool:
    """Whether an ICU translation uses only its source's values and keys, however it branches."""
    original, translation = scan(source), scan(target)
    in_source, in_target = (
        {span.text for span in text.spans if span.kind not in (TEXT, "icu")}
        for text in (original, translation)
    )
    keys = {(choice.name, key) for choice in original.choices for key in choice.branches}
    numbers = {choice.name for choice in original.choices if choice.kind != "select"}
    for choice in translation.choices:
        if choice.kind == "select":
            if any((choice.name, key) not in keys for key in choice.branches):
                return False
        elif choice.name not in numbers and f"{{{choice.name}}}" not in in_source:
            return False
    return in_source == in_target
