"""The checks of meaning: is this answer a translation of this source, into this language?"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache

from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.text.languages import Language, parse_language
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

# `$5` could be a placeholder. It is respelled, so that these checks read it as a sum of money.
_DOLLAR = re.compile(r"(?<![%0-9])\$(?=[0-9])")
# A call's labels are read twice, by column and by row. Longer texts would fill the memory.
_LONGEST_LABEL = 200
_read_label = lru_cache(maxsize=2048)(Prose)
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
    source_words, target_words = _without_syntax(source, target, keep)
    source_prose = _read(source_words, source_lang, _read_source)
    target_prose = _read(target_words, target_lang, Prose)
    if not source_prose.size or not target_prose.text.strip(f"{SYNTAX} \n"):
        return Verdict()
    other_answers = {parse_language(tag): answer for tag, answer in (others or {}).items()}
    other_answers.pop(target_prose.language, None)
    copied = list(copies.check(source_prose, target_prose, glossary or {}))
    if any(isinstance(remark, Finding) for remark in copied):
        return Verdict.of(copied)
    remarks: list[Finding | Doubt] = [
        *copied,
        *refusals.check(source_prose, target_prose),
        *commentary.check(source_prose, target_prose),
        *language.check(source_prose, target_prose, other_answers),
    ]
    if not remarks:  # Any of those would already explain an odd length.
        remarks += sentences.check(source_prose, target_prose)
    remarks += numbers.check(source_prose, target_prose)
    remarks += calendar.check(source_prose, target_prose)
    if glossary:
        remarks += terminology.check(source_prose, target_prose, glossary)
    if context:
        remarks += leaks.check(context, source, target)
    return Verdict.of(remarks)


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
        pairs = [_without_syntax(*pair) for pair in texts]
        source_prose = [_read(source, source_lang, read) for source, _ in pairs]
        target_prose = [_read(answer, tag, read) for _, answer in pairs]
        columns[tag] = rows.Column(texts, source_prose, target_prose)
    doubts = rows.check(columns)
    for tag, column in columns.items():
        # A column in the wrong language explains why its rows do not fit.
        if wrong_language := language.check_column(column.sources, column.answers):
            doubts[tag] = wrong_language
        for row, doubt in copies.check_column(column.sources, column.answers).items():
            if not any(term.lower() in sources[row].lower() for term in keep):
                doubts[tag][row] = doubt
    return doubts


def _read(text: str, tag: str, read_long: Callable[[str, Language], Prose]) -> Prose:
    read = _read_label if len(text) <= _LONGEST_LABEL else read_long
    return read(text, parse_language(tag))


def _without_syntax(source: str, target: str, keep: Sequence[str] = ()) -> tuple[str, str]:
    """Both texts, with SYNTAX in the place of each piece of syntax and each kept term."""
    source, target = gate.prose_pair(_DOLLAR.sub("＄", source), _DOLLAR.sub("＄", target))
    for term in filter(None, keep):
        source, target = source.replace(term, SYNTAX), target.replace(term, SYNTAX)
    return source, target
