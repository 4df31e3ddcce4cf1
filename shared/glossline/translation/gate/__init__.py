"""The gate: no translation is stored until it has passed. It finds the syntax from the source."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from glossline.errors import Finding
from glossline.text.languages import Language, parse_language
from glossline.translation.gate import (
    answers,
    icu,
    links,
    markdown,
    markup,
    placeholders,
    scripts,
    shape,
    verbatim,
)
from glossline.translation.gate.findings import CODES
from glossline.translation.gate.scan import TEXT, Message, Span, prose, scan
from glossline.translation.gate.syntax import MAY_HOLD_SYNTAX

__all__ = [
    "CODES",
    "Span",
    "check",
    "has_choices",
    "plural_kinds",
    "prose_of",
    "prose_pair",
    "protected_spans",
    "tidy",
]

MAX_FINDINGS = 20

_LAYOUT = re.compile(r"[\n\\#*_~|]")
_BULLETS = ("- ", "+ ", "> ")
_LOOSE_SYNTAX = re.compile(r"%|\{|\}|<|&|\[|\]|''|\0\0|\0#?\w{2,8};")


def check(
    source: str,
    target: str,
    source_lang: str,
    target_lang: str,
    *,
    keep: Sequence[str] = (),
    max_length: int | None = None,
) -> list[Finding]:
    """What is wrong with a translation; nothing if it is safe to publish.

    `keep` holds do-not-translate terms. Raises ValueError only for an unknown language tag.
    """
    source_language, language = parse_language(source_lang), parse_language(target_lang)
    answer = target.strip()
    if not answer:
        return [Finding("empty", "The translation is empty.")] if source.strip() else []
    if not source.strip():
        return [Finding("runaway", "The source is empty, so the translation must be too.")]
    findings: list[Finding] = []
    if answer != target or source.strip() != source:
        findings += shape.check_margins(source, target)
    if shape.MAY_BE_DAMAGED.search(target):
        findings += shape.check_characters(source, target)
    if finding := answers.check_bare(source, answer, language):
        findings.append(finding)
    if max_length is not None and len(target) > max_length:
        message = f"The translation has {len(target)} characters; at most {max_length} fit."
        findings.append(Finding("too_long", message))
    if keep:
        findings += shape.check_terms(source, target, keep)
    spans: list[Span] = []
    if MAY_HOLD_SYNTAX.search(source) or MAY_HOLD_SYNTAX.search(target):
        ours, theirs = _scan_both(source, target)
        spans = ours.spans
        source, target = prose(ours.spans), prose(theirs.spans)
        # A source that is not valid ICU sets no standard for ICU.
        if not ours.icu_error and (ours.choices or theirs.choices or theirs.icu_error):
            findings += _check_icu(ours, theirs, language)
        else:
            findings += _check_layout(source, target, language)
            findings += _check_syntax(ours.spans, theirs.spans, f"{source} {target}", language)
            findings += shape.check_length(source, target)
    else:
        findings += _check_layout(source, target, language)
        findings += shape.check_length(source, target)
    if not findings and not answers.LETTER.search(target):
        findings += answers.check_wordless(source, target, spans)
    for term in filter(None, keep):
        source, target = source.replace(term, "\0"), target.replace(term, "\0")
    findings += scripts.check_script(source, target, language)
    findings += scripts.check_translated(source, target, source_language, language)
    return list(dict.fromkeys(findings))[:MAX_FINDINGS] if findings else findings


def prose_of(text: str) -> str:
    """The words of a text, with one NUL in the place of each placeholder, tag, address or code.

    An ICU message gives the text that a reader gets from its `other` branches.
    """
    return prose(icu.render(scan(text), {})) if MAY_HOLD_SYNTAX.search(text) else text


def prose_pair(source: str, target: str) -> tuple[str, str]:
    """`prose_of` a source and of its translation. Right after `check`, it scans neither again."""
    if not MAY_HOLD_SYNTAX.search(source) and not MAY_HOLD_SYNTAX.search(target):
        return source, target
    ours, theirs = _scan_both(source, target)
    return prose(icu.render(ours, {})), prose(icu.render(theirs, {}))


@lru_cache(maxsize=1)
def _scan_both(source: str, target: str) -> tuple[Message, Message]:
    if "]:" in source:
        labels = verbatim.reference_labels(source)
        source, target = (verbatim.with_full_references(text, labels) for text in (source, target))
    ours = scan(source)
    return ours, scan(target, ours)


def _check_icu(source: Message, target: Message, language: Language) -> Iterator[Finding]:
    faults = list(icu.check_structure(source, target, language))
    yield from faults
    if all(fault.code == "plural_category" for fault in faults):
        compare = partial(_compare, language=language)
        yield from icu.check_renderings(source, target, language, compare)
        # Languages differ in their number of branches, so lengths are compared on one.
        yield from shape.check_length(prose(icu.render(source, {})), prose(icu.render(target, {})))


def _check_layout(source: str, target: str, language: Language) -> list[Finding]:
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
    yield from _check_syntax(source, target, f"{ours} {theirs}", language)


def _check_syntax(
    source: list[Span], target: list[Span], all_prose: str, language: Language
) -> Iterator[Finding]:
    wanted = [span.text for span in source if span.kind != TEXT]
    found = [span.text for span in target if span.kind != TEXT]
    if wanted == found and not _LOOSE_SYNTAX.search(all_prose):
        return  # The usual case: the same syntax in the same order, and nothing that could harm it.
    kinds = {span.kind for span in source + target}
    yield from placeholders.check(source, target)
    yield from links.check(source, target, kinds, language)
    yield from markup.check_tags(source, target)
    if "entity" in kinds:
        yield from markup.check_entities(source, target)


def protected_spans(text: str) -> list[Span]:
    """The pieces of a text that are syntax and not prose, in order and without overlap."""
    spans = (span for span in scan(text).spans if span.kind != TEXT)
    return [span._replace(text=text[span.start : span.end]) for span in spans]


def has_choices(text: str) -> bool:
    """Whether the text is an ICU message with a plural or a select."""
    return bool(scan(text).choices)


def plural_kinds(text: str) -> frozenset[str]:
    """Which of "plural" and "selectordinal" the text uses."""
    return frozenset(choice.kind for choice in scan(text).choices) - {"select"}


def tidy(source: str, target: str) -> str:
    """Make the mends that are certain: the source's margins, no wrapper or escaping it lacks."""
    if not source.strip() or not target.strip():
        return target
    target = answers.unwrapped(source, target.strip())
    if "\r" not in source:
        target = target.replace("\r\n", "\n")
    if "&" in target:
        target = _unescaped(scan(source), target)
    leading, trailing = shape.margins(source)
    return leading + target.strip() + trailing


def _unescaped(source: Message, target: str) -> str:
    spans = scan(target, source).spans
    needless = set(markup.needless_entities(source.spans, spans))
    urls = {
        span.text.replace("&", "&amp;"): span.text for span in source.spans if span.kind == "url"
    }
    pieces = ((span, target[span.start : span.end]) for span in spans)
    return "".join(
        html.unescape(text) if span in needless else urls.get(text, text) for span, text in pieces
    )
