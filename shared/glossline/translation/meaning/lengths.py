"""How long a translation should be, and which sentences of two texts belong together."""

import math
from collections.abc import Mapping
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from glossline.text.languages import Language
from glossline.translation.meaning.prose import Prose, size_of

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
_LARGEST_GAIN = 8.0
_MOST_DRIFT = 3


def excess(source: Prose, target: Prose) -> float:
    """By how many standard deviations the translation is longer than expected."""
    return deviation(source.size, target.size, *expectation(source.language, target.language))


def deviation(source: float, target: float, ratio: float, spread: float) -> float:
    expected = source * ratio + _PADDING
    return math.log((target + _PADDING) / expected) / math.sqrt(
        spread**2 + _SPREAD_OF_SHORT_TEXTS / expected
    )


@cache
def expectation(source: Language, target: Language) -> tuple[float, float]:
    """The usual ratio of sizes between two languages, and its spread in long texts."""
    ratio = _SIZES.get(target.code, _UNKNOWN_SIZE) / _SIZES.get(source.code, _UNKNOWN_SIZE)
    spread = _SPREAD * (1.25 if {source.script, target.script} & _WIDER_SPREAD else 1)
    return ratio, spread * (1 if {source.code, target.code} <= _SIZES.keys() else 1.8)


def spare_sentence(longer: Prose, shorter: Prose) -> tuple[str, float]:
    """The sentence of `longer` that most likely has no partner in `shorter`, and how much better,
    as a log-likelihood, the other sentences pair up without it."""
    ours, theirs = ([0.0, *accumulate(map(size_of, side.sentences))] for side in (longer, shorter))
    usual = expectation(longer.language, shorter.language)
    whole = _align(ours, theirs, usual, _PAIRINGS)
    gapped = _align(ours, theirs, usual, {**_PAIRINGS, (1, 0): _UNPAIRED})
    if gapped.spare is None:
        return "", 0.0
    return longer.sentences[gapped.spare], min(whole.cost - gapped.cost, _LARGEST_GAIN)


class _Path(NamedTuple):
    cost: float
    spare: int | None = None


def _align(
    ours: list[float],
    theirs: list[float],
    usual: tuple[float, float],
    pairings: Mapping[tuple[int, int], float],
) -> _Path:
    """Gale and Church's alignment, kept near the diagonal so that its time is linear.

    `ours` and `theirs` hold the size of the text before each sentence, and then the whole size.
    """
    rows, columns = len(ours) - 1, len(theirs) - 1
    best = {(0, 0): _Path(0.0)}
    for i in range(1, rows + 1):
        middle = round(i * columns / rows)
        for j in range(max(middle - _MOST_DRIFT, 0), min(middle + _MOST_DRIFT, columns) + 1):
            for (a, b), cost in pairings.items():
                if (start := best.get((i - a, j - b))) is None:
                    continue
                if b:
                    sizes = ours[i] - ours[i - a], theirs[j] - theirs[j - b]
                    cost += misfit(deviation(*sizes, *usual))
                if (i, j) not in best or start.cost + cost < best[i, j].cost:
                    best[i, j] = _Path(start.cost + cost, start.spare if b else i - 1)
    return best.get((rows, columns), _Path(math.inf))


def misfit(deviations: float) -> float:
    """Minus the log-likelihood of a length. Free translations make the tails heavy."""
    return deviations**2 / 2 if abs(deviations) < 2 else 2 * abs(deviations) - 2
