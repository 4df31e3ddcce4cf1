"""The checks of meaning: is this answer a translation of this source, into this language?"""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.text.languages import parse_language
from glossline.translation import gate
from glossline.translation.meaning import (
    calendar,
    commentary,
    copies,
    language,
    leaks,
    numbers,
    refusals,
    sentences,
    terminology,
)
from glossline.translation.meaning.prose import SYNTAX, Prose

__all__ = ["check", "misplaced"]

_DOLLAR = re.compile(r"(?<![%0-9])\$(?=[0-9])")
# The answers of a row are checked one after another, against the same source.
_read_source = lru_cache(maxsize=1)(Prose)


def check(
    source: str,
    target: str,
    source_lang: str,
    target_lang: str,
    *,
    context: str | None = None,
    glossary: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    others: Mapping[str, str] | None = None,
) -> Verdict:
    """What is wrong, or probably wrong, with what a translation says.

    `context` is the note that the model was given, `glossary` maps source terms to this target's
    terms, `keep` holds do-not-translate terms, and `others` maps the call's other languages to
    their answers for the same text. Raises ValueError only for an unknown language tag.
    """
    our_words, their_words = _words(source, target, keep)
    ours = _read_source(our_words, parse_language(source_lang))
    theirs = Prose(their_words, parse_language(target_lang))
    if not ours.size or not theirs.text.strip(f"{SYNTAX} \n"):
        return Verdict()
    columns = {parse_language(tag): answer for tag, answer in (others or {}).items()}
    columns.pop(theirs.language, None)
    copied = list(copies.check(ours, theirs, glossary or {}))
    if any(isinstance(remark, Finding) for remark in copied):
        return Verdict.of(copied)
    found: list[Finding | Doubt] = [
        *copied,
        *refusals.check(ours, theirs),
        *commentary.check(ours, theirs),
        *language.check(ours, theirs, columns),
    ]
    if not found:  # Each of those would explain an odd length.
        found += sentences.check(ours, theirs)
    found += numbers.check(ours, theirs)
    found += calendar.check(ours, theirs)
    if glossary:
        found += terminology.check(ours, theirs, glossary)
    if context:
        found += leaks.check(context, source, target)
    return Verdict.of(found)


def misplaced(
    sources: Sequence[str],
    answers: Mapping[str, Sequence[str]],
    source_lang: str,
    keep: Sequence[str] = (),
) -> dict[str, dict[int, Doubt]]:
    """The answers of one call that seem to be out of place, by their language and index.

    They fit other rows better, or their whole column is copied or in another language.
    `keep` holds the terms that may be copied.
    """
    from glossline.translation.meaning import rows  # It loads numpy.

    if len(sources) < 2:
        return {tag: {} for tag in answers}
    read = cache(Prose)  # The columns share their sources.
    columns = {}
    for tag, its_answers in answers.items():
        texts = list(zip(sources, its_answers, strict=True))
        pairs = [_words(*pair) for pair in texts]
        ours = [read(source, parse_language(source_lang)) for source, _ in pairs]
        theirs = [read(answer, parse_language(tag)) for _, answer in pairs]
        columns[tag] = rows.Column(texts, ours, theirs)
    doubts = rows.check(columns)
    for tag, column in columns.items():
        doubts[tag] = language.check_column(column.sources, column.answers) or doubts[tag]
        for row, doubt in copies.check_column(column.sources, column.answers).items():
            if not any(term.lower() in sources[row].lower() for term in keep):
                doubts[tag][row] = doubt
    return doubts


def _words(source: str, target: str, keep: Sequence[str] = ()) -> tuple[str, str]:
    # `$5` may be a placeholder, and then it is the same on both sides. Here it is read as a sum.
    source, target = gate.prose_pair(_DOLLAR.sub("＄", source), _DOLLAR.sub("＄", target))
    for term in filter(None, keep):
        source, target = source.replace(term, SYNTAX), target.replace(term, SYNTAX)
    return source, target
