"""The checks of meaning: is this answer a translation of this source, into this language?"""

from collections.abc import Mapping, Sequence

from glossline.text.languages import describe, parse_language
from glossline.verdicts import Doubt, Verdict

__all__ = ["check", "misplaced"]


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
    doubts = []
    if context and len(context) > 8 and context in target and context not in source:
        doubts.append(Doubt("context_leak", "The translation repeats the note on its context."))
    code = parse_language(target_lang).code
    for tag, answer in (others or {}).items():
        if answer == target != source and len(target) > 60 and parse_language(tag).code != code:
            message = f"The translation is the same as the one into {describe(tag)}."
            doubts.append(Doubt("wrong_language", message))
    return Verdict.of(doubts)


def misplaced(
    sources: Sequence[str], answers: Sequence[str], source_lang: str, target_lang: str
) -> dict[int, Doubt]:
    """The answers of one call, in one language, that seem to be out of place, by their index."""
    first: dict[str, str] = {}
    return {
        index: Doubt("misplaced", "The translation is the same as that of another text.")
        for index, (source, answer) in enumerate(zip(sources, answers, strict=True))
        if len(answer) > 60 and first.setdefault(answer, source) != source
    }
