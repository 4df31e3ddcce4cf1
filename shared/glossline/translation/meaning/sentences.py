"""No sentence is dropped, added or repeated.

A sentence and its translation are about as long as each other, once each language's usual length is
allowed for, and the longer they are the more closely they agree. They also share names and numbers.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.translation.meaning import lengths
from glossline.translation.meaning.prose import SYNTAX, Prose, quoted, size_of

# Standard deviations from the expected length that raise a doubt with no other sign.
_FAR_TOO_SHORT, _FAR_TOO_LONG = -3.4, 3.4
# The same, for a translation that ends like a sentence though its source does not.
_TOO_LONG_FOR_A_LABEL, _TOO_LONG_FOR_A_PHRASE = 1.0, 2.0
_SIZE_OF_A_SENTENCE = 25
_SIZE_OF_A_BRIEF_MESSAGE, _TOO_SHORT_FOR_A_BRIEF_MESSAGE = 40, -5.5
# The evidence, in standard deviations, that a sentence has no partner.
_SPARE = 0.65
_JOINED = 0.7  # More, if the other side has more commas.
_SEVERAL = 1.7  # More, if several sentences are spare, as where one side has few full stops.
_PADDED = 0.6  # More, if the sentence is the translation's.
_WEIGHT_OF_PAIRING = 0.45
# By this share a translation that loops repeats more of itself than its source does.
_LOOPING = 0.33
_QUESTION = re.compile("[?？؟;]|か。")
_PAUSE = re.compile("[,;，；،]")
# These part sentences with a space or nothing, so their sentences cannot be counted.
_NO_FULL_STOPS = frozenset({"Thai", "Laoo", "Tibt"})
_TOO_SHORT_WITHOUT_FULL_STOPS = -2.0


def check(source: Prose, target: Prose) -> Iterator[Finding | Doubt]:
    """Report at most one repetition, omission or addition, judged by sentences and length."""
    excess = lengths.excess(source, target)
    if repeat := _repetition(source, target, excess):
        yield repeat
    elif spare := _spare(source, target, -excess):
        yield Doubt("omission", f"The translation seems to leave out a part, such as {spare}.")
    elif spare := _spare(target, source, excess - _PADDED):
        yield Doubt("addition", f"The translation seems to add a part, such as {spare}.")
    elif _is_too_short(source, target, excess):
        yield Doubt("omission", "The translation seems too short to say all that the source says.")
    elif _is_too_long(source, target, excess):
        yield Doubt("addition", "The translation is so long that it seems to add to the source.")


def _can_count_sentences(source: Prose, target: Prose) -> bool:
    return _NO_FULL_STOPS.isdisjoint({source.language.script, target.language.script})


def _is_too_short(source: Prose, target: Prose, excess: float) -> bool:
    if len(source.sentences) > 1 and not _can_count_sentences(source, target):
        return excess < _TOO_SHORT_WITHOUT_FULL_STOPS
    # "The task was deleted successfully" may well become "Task deleted".
    is_brief = len(source.sentences) == 1 and source.size < _SIZE_OF_A_BRIEF_MESSAGE
    return excess < (_TOO_SHORT_FOR_A_BRIEF_MESSAGE if is_brief else _FAR_TOO_SHORT)


def _is_too_long(source: Prose, target: Prose, excess: float) -> bool:
    acronyms = {word for word in source.words if len(word) > 1 and word.isupper()}
    if source.size <= _SIZE_OF_A_SENTENCE and acronyms.difference(target.words):
        return False  # It has been spelled out.
    # Japanese and Korean readily turn a label into a polite sentence.
    is_polite = target.language.code in ("ja", "ko")
    if is_polite or not _can_count_sentences(source, target) or not _has_new_ending(source, target):
        return excess > _FAR_TOO_LONG
    is_label = source.size <= _SIZE_OF_A_SENTENCE
    return excess > (_TOO_LONG_FOR_A_LABEL if is_label else _TOO_LONG_FOR_A_PHRASE)


def _has_new_ending(source: Prose, target: Prose) -> bool:
    """Whether only the translation ends like a question or a sentence."""
    is_new_question = target.text.endswith(("?", "？")) and not _QUESTION.search(source.text)
    return is_new_question or bool(target.ending and not source.ending)


def _spare(longer: Prose, shorter: Prose, excess: float) -> str | None:
    """A sentence that only the longer side has, quoted, unless it was joined to its neighbour."""
    surplus = len(longer.sentences) - len(shorter.sentences)
    if surplus < 1 or not shorter.sentences or not _can_count_sentences(longer, shorter):
        return None
    if longer.word_count <= 2:
        return None  # The full stop of "excl. VAT" ends no sentence.
    if not (spare := lengths.spare_sentence(longer, shorter)):
        return None
    sentence, gain = spare  # `gain`: how much better the other sentences pair up without it.
    needed = _SPARE if surplus == 1 else _SPARE + _SEVERAL
    if len(_PAUSE.findall(shorter.text)) > len(_PAUSE.findall(longer.text)):
        # Joining two sentences leaves a comma, and Chinese joins them freely.
        needed += _JOINED * (2 if shorter.language.code == "zh" else 1)
    return quoted(sentence) if excess + _WEIGHT_OF_PAIRING * gain > needed else None


def _repetition(source: Prose, target: Prose, excess: float) -> Finding | Doubt | None:
    """Find a sentence, or else a run of words, that a long translation says too often."""
    if len(target.sentences) > len(source.sentences):
        sentence, times = _most_repeated(target)
        _, times_in_source = _most_repeated(source)
        extra = times - times_in_source
        if extra > 0 and times > 1 and excess > 0.5:
            message = f"The translation says {quoted(sentence)} {times} times, unlike the source."
            is_certain = extra > 1 or size_of(sentence) > _SIZE_OF_A_SENTENCE
            return Finding("repetition", message) if is_certain else Doubt("repetition", message)
    if excess > 1 and _repeated_share(target) - _repeated_share(source) >= _LOOPING:
        return Doubt("repetition", "The translation says the same words over again.")
    return None


def _most_repeated(prose: Prose) -> tuple[str, int]:
    """The commonest sentence, and how often it stands in the text."""
    counts = Counter(" ".join(sentence.rstrip(".。!").split()) for sentence in prose.sentences)
    return counts.most_common(1)[0] if counts else ("", 0)


def _repeated_share(prose: Prose) -> float:
    """The share of the text's pairs of neighbouring words that it has already said.

    "buy now buy now" has three pairs and repeats one, so it gives 1/3.
    """
    words = prose.lowered.replace(SYNTAX, "").split()
    if len(prose.words) < 2 or len(words) < 2:
        return 0
    if len(words) == 2:  # A single pair cannot repeat, but its first word can: "Save Save".
        return 0.5 if words[0] == words[1] else 0
    pairs = list(pairwise(words))
    return 1 - len(set(pairs)) / len(pairs)
