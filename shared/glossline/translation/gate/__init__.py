"""The gate's checks of structure. They find the syntax from the source, with no configuration."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.text.languages import Language, parse_language
from glossline.text.syntax import json_text
from glossline.text.syntax.markdown import reference_labels, with_full_references
from glossline.translation.gate import (
    answers,
    code,
    dates,
    icu,
    links,
    markdown,
    markup,
    placeholders,
    scripts,
    shape,
)
from glossline.translation.gate.findings import listed
from glossline.translation.gate.patterns import MAY_HOLD_SYNTAX
from glossline.translation.gate.scan import TEXT, ScannedText, Span, prose, scan

__all__ = ["check", "choice_kinds", "doubts", "prose_of", "prose_pair", "protected_spans", "tidy"]

MAX_FINDINGS = 20

_LAYOUT = re.compile(r"[\n\\#*_~|]")
_BULLETS = ("- ", "+ ", "> ")
# Characters in prose that could harm the syntax beside them. A NUL stands for a piece of syntax.
_LOOSE_SYNTAX = re.compile(r"%|\{|\}|<|&|\[|\]|''|\0\0|\0#?\w{2,8};")
_LINKED = re.compile(r"@:[\w.]++", re.ASCII)


def check(
    source: str,
    target: str,
    source_lang: str,
    target_lang: str,
    *,
    keep: Sequence[str] = (),
    max_length: int | None = None,
) -> list[Finding]:
    """What is wrong with a translation's structure; nothing if a program can safely show it.

    `keep` holds do-not-translate terms. Raises ValueError only for an unknown language tag.
    """
    parse_language(source_lang)  # Only to refuse an unknown tag.
    findings = _check(source, target, parse_language(target_lang), keep)
    if max_length is not None and len(target) > max_length:
        message = f"The translation has {len(target)} characters; at most {max_length} fit."
        findings.insert(0, Finding("too_long", message))
    return list(dict.fromkeys(findings))[:MAX_FINDINGS]


def _check(source: str, target: str, language: Language, keep: Sequence[str]) -> list[Finding]:
    answer = target.strip()
    if not answer:
        return [Finding("empty", "The translation is empty.")] if source.strip() else []
    if not source.strip():
        return [Finding("runaway", "The source is empty, so the translation must be too.")]
    findings: list[Finding] = []
    if answer != target or source.strip() != source:
        findings += shape.check_margins(source, target)
    if finding := answers.check_bare(source, answer, language):
        findings.append(finding)
    if keep:
        findings += shape.check_terms(source, target, keep)
    check_content = _check_json if json_text.is_document(source) else _check_text
    findings += check_content(source, target, language, keep)
    return findings


def _check_json(
    source: str, target: str, language: Language, keep: Sequence[str]
) -> Iterator[Finding]:
    """Check that a JSON document keeps its structure, and check each value as a text of its own."""
    is_alike = json_text.structure(source) == json_text.structure(target)
    if not is_alike or not json_text.is_document(target):
        yield code.broken_json([source])
        return
    for ours, theirs in zip(json_text.values(source), json_text.values(target), strict=True):
        if not ours.is_identifier:
            yield from _check(ours.text, theirs.text, language, keep)
        elif ours.text != theirs.text:
            yield Finding("json", f"A program reads the value {listed([ours.text])}; keep it.")


def _check_text(source: str, target: str, language: Language, keep: Sequence[str]) -> list[Finding]:
    """Check a text that is not JSON: its characters, syntax, layout, length and script."""
    findings: list[Finding] = []
    if shape.MAY_BE_DAMAGED.search(target):
        findings += shape.check_characters(source, target)
    if dates.is_pattern(source):
        return [*findings, *_check_date_pattern(source, target, language)]
    source_spans: list[Span] = []
    source_prose, target_prose = source, target
    if MAY_HOLD_SYNTAX.search(source) or MAY_HOLD_SYNTAX.search(target):
        ours, theirs = _scan_both(source, target)
        if "{" in source:
            findings += code.check_quoted_json(source, target)
        source_spans = ours.spans
        source_prose, target_prose = prose(ours.spans), prose(theirs.spans)
        # A source that is not valid ICU sets no standard for ICU.
        if not ours.icu_error and (ours.choices or theirs.choices or theirs.icu_error):
            findings += _check_icu(ours, theirs, language)
        else:
            findings += _compare(ours.spans, theirs.spans, language)
            findings += shape.check_length(source_prose, target_prose)
    else:
        findings += _check_layout(source, target, language)
        findings += shape.check_length(source, target)
    if not findings and not answers.LETTER.search(target_prose):
        findings += answers.check_wordless(source_prose, target_prose, source_spans)
    findings += _check_script(source_prose, target_prose, source_spans, language, keep)
    return findings


def _check_date_pattern(source: str, target: str, language: Language) -> Iterator[Finding]:
    """Check a pattern such as `dd.MM.yyyy`. Its letters may change only if it may be for people."""
    if not dates.may_be_hint(source):
        yield from dates.check_pattern(source, target)
    # Read as ordinary texts, the two must also have the same tags and placeholders.
    not_a_date = scan("")  # Given as the source, it stops `scan` from seeing a date pattern.
    ours, theirs = scan(source, not_a_date), scan(target, not_a_date)
    yield from _compare(ours.spans, theirs.spans, language)
    yield from shape.check_length(source, target)


def _check_script(
    source: str, target: str, source_spans: list[Span], language: Language, keep: Sequence[str]
) -> Iterator[Finding]:
    """Check the script of the prose. Kept terms, and the source's flags and paths, may stay."""
    for term in filter(None, keep):
        source, target = source.replace(term, "\0"), target.replace(term, "\0")
    if not _is_in_no_language(source, target):
        literals = [span.text for span in source_spans if span.kind == "literal"]
        yield from scripts.check_script(" ".join((source, *literals)), target, language)


def _is_in_no_language(source: str, target: str) -> bool:
    """A text direction such as `rtl`, or vue-i18n's link to another message: `@:menu.save`."""
    return {source.lower(), target.lower()} <= {"ltr", "rtl"} or bool(_LINKED.fullmatch(target))


def doubts(source: str, target: str) -> list[Doubt]:
    """Doubt changed date letters, access keys and identifiers, which may yet be right."""
    raised = list(dates.doubts(source, target))
    if code.MAY_BE_CODE.search(source):
        raised += code.doubts(*prose_pair(source, target), target)
    return raised


def prose_pair(source: str, target: str) -> tuple[str, str]:
    """The words of a source and its translation, with one NUL for each piece of syntax.

    An ICU message gives what a reader gets from its `other` branches, and JSON gives one line for
    each value. Right after `check`, neither text is scanned again.
    """
    if json_text.is_document(source):
        return prose_of(source), prose_of(target)
    if not (MAY_HOLD_SYNTAX.search(source + target) or dates.is_pattern(source)):
        return source, target
    ours, theirs = _scan_both(source, target)
    return _usual_prose(ours), _usual_prose(theirs)


def prose_of(text: str) -> str:
    """The words of one text, as `prose_pair` gives them."""
    if json_text.is_document(text):
        values = json_text.values(text)
        return "\n".join(prose_of(value.text) for value in values if not value.is_identifier)
    return _usual_prose(scan(text))


def _usual_prose(text: ScannedText) -> str:
    """The prose that a reader gets if every ICU choice takes its `other` branch."""
    return prose(icu.render(text, case={}))


@lru_cache(maxsize=1)
def _scan_both(source: str, target: str) -> tuple[ScannedText, ScannedText]:
    """Scan the source, and the translation by its syntax. `[docs]` is read as `[docs][docs]`."""
    if labels := reference_labels(source):
        source, target = (with_full_references(text, labels) for text in (source, target))
    ours = scan(source)
    return ours, scan(target, ours)


def _check_icu(source: ScannedText, target: ScannedText, language: Language) -> Iterator[Finding]:
    faults = list(icu.check_structure(source, target, language))
    yield from faults
    # The branches can still be compared if nothing but a plural category is missing.
    if all(fault.code == "plural_category" for fault in faults):
        compare = partial(_compare, language=language)
        yield from icu.check_renderings(source, target, language, compare)
        # Languages differ in their number of branches, so lengths are compared on one.
        yield from shape.check_length(_usual_prose(source), _usual_prose(target))


def _check_layout(source: str, target: str, language: Language) -> list[Finding]:
    """Check the line breaks, Markdown marks and ` | ` plural forms of two pieces of prose."""
    if not _LAYOUT.search(source + target) and not target.startswith(_BULLETS):
        return []
    return [
        *shape.check_line_breaks(source, target),
        *markdown.check(source, target),
        *placeholders.check_forms(source, target, language),
    ]


def _compare(source: list[Span], target: list[Span], language: Language) -> Iterator[Finding]:
    """Compare two texts that have no branches."""
    ours, theirs = prose(source), prose(target)
    yield from _check_layout(ours, theirs, language)
    wanted = [span.text for span in source if span.kind != TEXT]
    found = [span.text for span in target if span.kind != TEXT]
    if wanted == found and not _LOOSE_SYNTAX.search(f"{ours} {theirs}"):
        return  # The usual case: the same syntax in the same order, and nothing that could harm it.
    kinds = {span.kind for span in source + target}
    yield from placeholders.check(source, target)
    if "literal" in kinds:
        yield from code.check_literals(source, target)
    yield from links.check(source, target, kinds, language)
    yield from markup.check_tags(source, target)
    if "entity" in kinds:
        yield from markup.check_entities(source, target)


def protected_spans(text: str) -> list[Span]:
    """The pieces of a text that are syntax and not prose, in order and without overlap."""
    spans = (span for span in scan(text).spans if span.kind != TEXT)
    return [span._replace(text=text[span.start : span.end]) for span in spans]


def choice_kinds(text: str) -> set[str]:
    """Which of ICU's "plural", "selectordinal" and "select" the text uses."""
    return {choice.kind for choice in scan(text).choices}


def tidy(source: str, target: str) -> str:
    """Fix what is certainly wrong: white space at the ends, a wrapper, needless escaping.

    An answer that passes `check` comes back unchanged.
    """
    answer = answers.unwrapped(source, target.strip())
    if not source.strip() or not answer:
        return target
    if "\r" not in source:
        answer = answer.replace("\r\n", "\n")
    if "&" in answer and not dates.is_pattern(source) and not json_text.is_document(source):
        answer = _unescaped(scan(source), answer).strip() or answer
    start, end = shape.margins(target)
    if start or end or source != source.strip():
        start, end = shape.right_margins(source, start + answer + end)
    return start + answer + end


def _unescaped(source: ScannedText, target: str) -> str:
    """The translation without the HTML escapes that its source does not use."""
    spans = scan(target, source).spans
    needless = set(markup.needless_entities(source.spans, spans))
    url_by_escaped = {
        span.text.replace("&", "&amp;"): span.text for span in source.spans if span.kind == "url"
    }
    pieces = []
    for span in spans:
        text = target[span.start : span.end]
        pieces.append(html.unescape(text) if span in needless else url_by_escaped.get(text, text))
    return "".join(pieces)
