"""The answer is not the model's reply to its task: a refusal, an apology, a question back."""

import re
from collections.abc import Iterator

from glossline.contracts.doubts import Doubt
from glossline.translation.meaning.cues import Cue, cues_in
from glossline.translation.meaning.prose import Prose

# A refusal says so in its first words.
_OPENING = 200
# "Upload failed" may well become "I cannot upload it".
_NEGATIVE = re.compile(
    r"\b(?:not?|cannot|never|without|only|out|closed|un\w+|in\w+|ir\w+|dis\w+)\b"
    r"|n['’]t|fail|error|impossible|denied|wrong|problem|expired"
)


def check(source: Prose, target: Prose) -> Iterator[Doubt]:
    """Doubt an answer that opens like a refusal: with two kinds of cue that the source lacks.

    One cue may be innocent, unless it is "I cannot" and the source is plainly positive.
    """
    cues = cues_in(target.text[:_OPENING], target.language.code)
    if not cues:
        return
    cues -= cues_in(source.text, source.language.code)
    if len(cues) >= 2 or (Cue.INABILITY in cues and _is_plainly_positive(source)):
        yield Doubt("refusal", "This reads like a reply about the task, not like a translation.")


def _is_plainly_positive(source: Prose) -> bool:
    is_english_sentence = source.language.code == "en" and source.word_count > 2
    return is_english_sentence and not _NEGATIVE.search(source.lowered)
