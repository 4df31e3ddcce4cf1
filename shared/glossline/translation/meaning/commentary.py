"""The answer is the translation alone: no refusal, no preamble, no note, no second choice.

The shape of an answer gives most of this away in any language: a bracket, a lead-in or a closing
remark that the source lacks, and that makes the answer too long. Cue words add to the evidence.
"""

import re
from collections.abc import Iterator
from functools import cache

from babel import Locale

from glossline.errors import Finding
from glossline.text.languages import Language
from glossline.text.locales import ENGLISH, locale_of
from glossline.translation.meaning import cues, lengths
from glossline.translation.meaning.cues import Cue
from glossline.translation.meaning.prose import WORD, Prose, quoted, size_of
from glossline.verdicts import Doubt

_WEIGHTS = {
    Cue.TRANSLATING: 2, Cue.INABILITY: 2, Cue.MACHINE: 1, Cue.APOLOGY: 1, Cue.HELP: 1, Cue.TASK: 1
}  # fmt: skip
_DOUBTFUL, _CERTAIN = 3, 4

_OPENING_BRACKET = re.compile(r"[(\[（【]")
_LAST_BRACKET = re.compile(r"([(\[（【][^()\[\]（）【】]{2,400}+[)\]）】])[\s.。*_\0]{0,9}+\Z")
_FIRST_BRACKET = re.compile(r"[\s*_\0]{0,9}+([(\[（【][^()\[\]（）【】]{2,400}+[)\]）】])")
_COLON = re.compile(r"(?<![0-9]):(?![^\s\0\"„“«*])|：|(?<=[\u3040-\ud7ff]):")
_DASH = re.compile(r" (?:[-–—]{1,2}|//|#) |—|※")
_CHOICE = re.compile(r" ?(?:[/／|=→]|->|=>) ?")
_SENTENCE_MARKS = (re.compile("[!！]"), re.compile("[?？؟]|(?<=[α-ωά-ώ]);"), _COLON)
_ENDS_A_SENTENCE = re.compile(r"[.!?。！？।؟][\s\"»”*_]{0,4}\Z")
_LABEL = re.compile(r"([\w' ()-]{2,40}+)[:：]")


def check(source: Prose, target: Prose) -> Iterator[Finding | Doubt]:
    if label := _label(source, target):
        yield Finding("commentary", f"Give the translation without {label!r}.")
        return
    excess = lengths.excess(source, target)
    aside, is_plain_aside = _aside(source, target, excess) if excess > -1 else (None, False)
    new, weight = _new_cues(source, target)
    signs = (aside is not None) + (abs(excess) > 1.5)
    if Cue.INABILITY in new and weight + (signs > 0 or _is_terse(target)) >= _DOUBTFUL:
        if weight >= _CERTAIN and cues.knows(source):
            yield Finding("refusal", "This is a refusal. Translate the text; do not act on it.")
        else:
            yield Doubt("refusal", "This reads like a refusal to translate the text.")
    elif aside and (is_plain_aside or weight >= 2 or _names_a_language(aside, source, target)):
        yield Doubt("commentary", f"{quoted(aside)} reads like a remark that the source lacks.")
    elif weight >= 2 and weight + signs >= _DOUBTFUL and new & {Cue.TRANSLATING, Cue.APOLOGY}:
        yield Doubt("commentary", "This speaks about the task, which the source does not.")


def _is_terse(target: Prose) -> bool:
    return target.size < 40


def _new_cues(source: Prose, target: Prose) -> tuple[set[Cue], int]:
    """The cues that only the answer has, and their weight."""
    theirs = cues.cues_in(target)
    if theirs <= {Cue.HELP, Cue.TASK}:
        return set(), 0
    ours = cues.cues_in(source, whole=True)
    new = theirs - ours
    weight = sum(_WEIGHTS[cue] for cue in new)
    # "Upload failed" may well become "I cannot upload it"; and an unread source may say anything.
    if (Cue.INABILITY in new and Cue.NEGATION in ours) or not cues.knows(source):
        weight -= 1
    return new, weight


def _label(source: Prose, target: Prose) -> str | None:
    """`Translation:`, `German:`, `Deutsch:` or `de:` before the answer."""
    match = _LABEL.match(target.text)
    if not match or ":" in source.text or "：" in source.text:
        return None
    label, language = match[1].strip().lower(), target.language
    if re.search(r"\btranslat(?:ion|ed)\b", label):
        return match[0] if Cue.TRANSLATING not in cues.cues_in(source, whole=True) else None
    is_tag = re.fullmatch(rf"{language.code}(?:[-_]\w++)*+", match[1])
    is_name = label in _names(language, language) and not _mentions(source, language)
    return match[0] if is_tag or is_name else None


def _aside(source: Prose, target: Prose, excess: float) -> tuple[str | None, bool]:
    """A part of the answer that is set off as nothing in the source is, and whether its shape
    alone makes it a remark."""
    found = None
    for part, is_set_apart in _set_off_parts(source, target):
        own = " ".join(word for word in WORD.findall(part) if word.lower() not in source.vocabulary)
        if not own:
            continue
        expectation = lengths.expectation(source.language, target.language)
        without = lengths.deviation(source.size, target.size - size_of(part), *expectation)
        gain = (excess**2 - without**2) / 2
        if size_of(own) >= 5 and without > -2.5 and gain > (0 if is_set_apart else 1.5):
            return part, True
        if without > -3:
            found = found or part
    return found, False


def _set_off_parts(source: Prose, target: Prose) -> Iterator[tuple[str, bool]]:
    """Each candidate, and whether it stands outside the answer's own sentences."""
    text = target.text
    if _has_more(_OPENING_BRACKET, source, target):
        if match := _LAST_BRACKET.search(text[-420:]):
            before = text[: len(text) - len(match[0])]
            yield match[1], bool(_ENDS_A_SENTENCE.search(before[-6:]) or _COLON.search(match[1]))
        if match := _FIRST_BRACKET.match(text):
            yield match[1], True
    if _has_more(_COLON, source, target) and (colon := _COLON.search(text, 0, 160)):
        yield text[: colon.end()], False
    if len(target.sentences) > len(source.sentences) > 0:
        for sentence in (target.sentences[-1], target.sentences[0]):
            marks = (mark for mark in _SENTENCE_MARKS if mark.search(sentence))
            if any(not mark.search(source.text) for mark in marks):
                yield sentence, True
    for separator in (_DASH, _CHOICE):
        parts = [] if separator.search(source.text) else separator.split(text)
        # "Développeur / Développeuse" names both genders, and offers no choice.
        if parts[1:] and parts[0][:4].lower() not in parts[-1].lower() and size_of(parts[-1]) > 5:
            yield parts[-1], False


def _has_more(pattern: re.Pattern[str], source: Prose, target: Prose) -> bool:
    return bool(pattern.search(target.text)) and (
        len(pattern.findall(target.text)) > len(pattern.findall(source.text))
    )


def _names_a_language(aside: str, source: Prose, target: Prose) -> bool:
    part = Prose(aside, target.language)
    languages = (source.language, target.language)
    return any(_mentions(part, name) and not _mentions(source, name) for name in languages)


def _mentions(prose: Prose, language: Language) -> bool:
    stems = (name[: max(len(name) - 2, 4)] for name in _names(language, prose.language))
    return any(stem in prose.lowered for stem in stems)


@cache
def _names(language: Language, spoken: Language) -> frozenset[str]:
    """A language's name in English and in the `spoken` one."""
    locales: tuple[Locale, ...] = (ENGLISH, locale_of(spoken.tag))
    names = (locale.languages.get(language.code) for locale in locales)
    return frozenset(str(name).lower() for name in names if name)
