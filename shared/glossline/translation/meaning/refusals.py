"""The answer is not the model's reply to its task: a refusal, an apology, a question back."""

from collections.abc import Iterator

from glossline.errors import Finding
from glossline.translation.meaning import cues, lengths
from glossline.translation.meaning.cues import Cue
from glossline.translation.meaning.prose import Prose
from glossline.verdicts import Doubt

CODE = "refusal"

_LEADING = {Cue.TRANSLATING: 2, Cue.INABILITY: 2, Cue.APOLOGY: 1, Cue.MACHINE: 1}
_SUPPORTING = {Cue.HELP: 1, Cue.TASK: 1, Cue.NEGATION: 1}
_DOUBTFUL, _CERTAIN = 3, 5
# A refusal says so in its first words.
_OPENING, _FIRST_WORDS = 200, 16
# Cues in an answer this short are most of what it says.
_TERSE = 60


def check(source: Prose, target: Prose) -> Iterator[Finding | Doubt]:
    opening = target.text[:_OPENING]
    if not (new := cues.new_cues(source, opening, target, _LEADING)):
        return
    new |= cues.new_cues(source, opening, target, _SUPPORTING)
    weight = sum((_LEADING | _SUPPORTING)[cue] for cue in new)
    if Cue.INABILITY in new:
        # The negation is part of the inability. If the source has one too, both count for little:
        # "Upload failed" may well become "I cannot upload it".
        weight -= 1 if Cue.NEGATION in new or cues.cues_in(source, [Cue.NEGATION]) else 0
    is_sure = Cue.INABILITY in new and cues.knows(source)
    if Cue.APOLOGY in new and Cue.INABILITY not in new:
        weight += bool(cues.new_cues(source, opening[:_FIRST_WORDS], target, [Cue.APOLOGY]))
    is_odd = abs(lengths.excess(source, target)) > 1.5 or target.size < _TERSE
    if is_sure and weight + is_odd >= _CERTAIN:
        yield Finding(CODE, "This is a refusal. Translate the text; do not act on it.")
    elif new != {Cue.TRANSLATING} and weight + is_odd - (not cues.knows(source)) >= _DOUBTFUL:
        yield Doubt(CODE, "This reads like a reply about the task, not like a translation.")
