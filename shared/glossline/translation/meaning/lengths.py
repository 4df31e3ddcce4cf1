"""How long a translation should be, and which sentences of two texts belong together."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from glossline.text.languages import Language
from glossline.translation.meaning.prose import STEM_LETTERS, Prose

# A text's usual size beside its English, measured on news and on software catalogs.
_USUAL_SIZES = {
    0.8: "he yi",
    0.9: "ar dz sd",
    0.95: "ee ff ig ps wo",
    1.0: "bn en fa gu ja ku nb nn pa sl tt ur vi",
    1.05: "ba bs ckb cs cy da et fo ha hi hr ky mi mk ne om si sk sm sr sv te ti yue zh",
    1.1: "af am be bg gl hy is kk ko lt lv mn mr mt pt sq sw th tr uk zu",
    1.15: "az bo ca es eu fi hu id ka kn lb lo ms nl pl ro ru tg xh",
    1.2: "de fil fr ga it ny so tk uz",
    1.25: "el hmn rw",
    1.3: "mg ml sn tn ug yo",
    1.4: "dv km my ta",
}
_SIZES = {code: size for size, codes in _USUAL_SIZES.items() for code in codes.split()}
_UNKNOWN_SIZE = 1.15
# The spread of log(translation / expected) has a part that is constant and a part that shrinks.
_SPREAD, _SPREAD_OF_SHORT_TEXTS, _PADDING = 0.12, 1.0, 8
_WIDER_SPREAD = frozenset({"Hans", "Hant", "Jpan", "Kore"})

# What each way to pair source sentences with translated ones costs before lengths are compared.
_PAIRINGS = {(1, 1): 0.0, (2, 1): 1.5, (1, 2): 1.5, (2, 2): 3.0, (3, 1): 3.0, (1, 3): 3.0}
_UNPAIRED = 1.0
# What a name, a number or a related word on both sides of a pairing takes off its cost.
_SHARED_ANCHOR = 3.0
# The sentences of one translation differ less in their ratios than whole texts do.
_SPREAD_WITHIN_A_TEXT = 0.6
_LARGEST_LOSS, _LARGEST_GAIN = -3.0, 8.0
_MOST_DRIFT = 3

_Number = TypeVar("_Number", bound=Any)
"""A float, or an array of them."""


class Usual(NamedTuple):
    """The usual ratio of sizes between two languages, and its spread in long texts."""

    ratio: float
    spread: float


def excess(source: Prose, target: Prose) -> float:
    """By how many standard deviations the translation is longer than expected."""
    return deviation(source.size, target.size, expectation(source.language, target.language))


def deviation(
    source: _Number, target: _Number, usual: Usual, functions: ModuleType = math
) -> _Number:
    """How many standard deviations longer (+) or shorter (-) the target is than expected.

    `source` and `target` are sizes. For arrays of sizes, pass numpy as `functions`.
    """
    expected = source * usual.ratio + _PADDING
    spread = functions.sqrt(usual.spread**2 + _SPREAD_OF_SHORT_TEXTS / expected)
    deviations: _Number = functions.log((target + _PADDING) / expected) / spread
    return deviations


@cache
def expectation(source: Language, target: Language) -> Usual:
    """The usual size ratio and its spread, which is wider for CJK and for unlisted languages."""
    ratio = _SIZES.get(target.code, _UNKNOWN_SIZE) / _SIZES.get(source.code, _UNKNOWN_SIZE)
    spread = _SPREAD
    if {source.script, target.script} & _WIDER_SPREAD:
        spread *= 1.25
    if source.code not in _SIZES or target.code not in _SIZES:
        spread *= 1.8
    return Usual(ratio, spread)


def spare_sentence(longer: Prose, shorter: Prose) -> tuple[str, float] | None:
    """The sentence of `longer` that most likely has no partner in `shorter`, if there is one.

    With it comes how much better, as a log-likelihood, the other sentences pair up without it.
    """
    ours, theirs = _sentence_runs(longer), _sentence_runs(shorter)
    ratio, spread = expectation(longer.language, shorter.language)
    spread *= _SPREAD_WITHIN_A_TEXT
    gapped = _align(ours, theirs, Usual(ratio, spread), {**_PAIRINGS, (1, 0): _UNPAIRED})
    if gapped.spare is None:
        return None
    # If nothing is left out, then this translator is terser than most, and in every sentence.
    terser = math.sqrt(ratio * shorter.size / longer.size)
    gain = _align(ours, theirs, Usual(terser, spread), _PAIRINGS).cost - gapped.cost
    return longer.sentences[gapped.spare], min(max(gain, _LARGEST_LOSS), _LARGEST_GAIN)


class _SentenceRun(NamedTuple):
    """Sentences that follow each other."""

    size: float = 0.0
    anchors: frozenset[str] = frozenset()
    """What a translation tends to keep: numbers, punctuation and the beginnings of words."""


class _Alignment(NamedTuple):
    cost: float
    spare: int | None = None
    """The index of the last sentence that was left without a partner."""


def _sentence_runs(prose: Prose) -> list[list[_SentenceRun]]:
    """Each run of up to 3 sentences: `runs[end][count]` sums the `count` before index `end`."""
    runs = [[_SentenceRun()]]
    for text in prose.sentences:
        sentence = Prose(text, prose.language)
        anchors = sentence.symbols | {stem for stem in sentence.stems if len(stem) == STEM_LETTERS}
        longer = [
            _SentenceRun(run.size + sentence.size, run.anchors | anchors) for run in runs[-1][:3]
        ]
        runs.append([_SentenceRun(), *longer])
    return runs


def _align(
    ours: list[list[_SentenceRun]],
    theirs: list[list[_SentenceRun]],
    usual: Usual,
    pairings: Mapping[tuple[int, int], float],
) -> _Alignment:
    """Gale and Church's alignment, kept near the diagonal so that its time is linear.

    `pairings` gives the cost of each step, by how many sentences of ours and of theirs it takes.
    `best[i, j]` is the cheapest way to pair our first `i` sentences with their first `j`.
    """
    our_total, their_total = len(ours) - 1, len(theirs) - 1
    best = {(0, 0): _Alignment(0.0)}

    def ways_to(i: int, j: int) -> Iterator[_Alignment]:
        for (our_count, their_count), step_cost in pairings.items():
            before = best.get((i - our_count, j - their_count))
            if before is None:
                continue
            if their_count == 0:  # Our last sentence goes without a partner.
                yield _Alignment(before.cost + step_cost, spare=i - 1)
            else:
                cost = step_cost + _pairing_cost(ours[i][our_count], theirs[j][their_count], usual)
                yield _Alignment(before.cost + cost, before.spare)

    for i in range(1, our_total + 1):
        diagonal = round(i * their_total / our_total)
        first, last = max(diagonal - _MOST_DRIFT, 0), min(diagonal + _MOST_DRIFT, their_total)
        for j in range(first, last + 1):
            if ways := list(ways_to(i, j)):
                best[i, j] = min(ways, key=lambda way: way.cost)
    return best.get((our_total, their_total), _Alignment(math.inf))


def _pairing_cost(ours: _SentenceRun, theirs: _SentenceRun, usual: Usual) -> float:
    shared = len(ours.anchors & theirs.anchors)
    return misfit(deviation(ours.size, theirs.size, usual)) - _SHARED_ANCHOR * shared


def misfit(deviations: _Number) -> _Number:
    """How unlikely a length is: minus its log-likelihood, eased beyond 2 for free translations."""
    size = abs(deviations)
    # The square below 2, and a line above. An `if` would not work on arrays.
    cost: _Number = (size < 2) * size**2 / 2 + (size >= 2) * (2 * size - 2)
    return cost
