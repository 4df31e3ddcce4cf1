"""chrF: how near translations are to people's, by the runs of characters that they share."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

_LONGEST_RUN = 6
# The standard chrF counts recall twice as much as precision, and its formula squares that.
_RECALL_WEIGHT = 2**2


def chrf(pairs: Sequence[tuple[str, str]]) -> float:
    """From 0 to 100, over all pairs of a candidate and its reference. White space is ignored."""
    pairs = [("".join(ours.split()), "".join(theirs.split())) for ours, theirs in pairs]
    precisions, recalls = [], []
    for length in range(1, _LONGEST_RUN + 1):
        offered = wanted = shared = 0
        for candidate, reference in pairs:
            # A pair is skipped if its reference is shorter than the run.
            if theirs := _runs(reference, length):
                ours = _runs(candidate, length)
                offered += ours.total()
                wanted += theirs.total()
                shared += (ours & theirs).total()
        if offered:
            precisions.append(shared / offered)
            recalls.append(shared / wanted)
    if not any(precisions):
        return 0.0
    precision, recall = fmean(precisions), fmean(recalls)
    return 100 * (1 + _RECALL_WEIGHT) * precision * recall / (_RECALL_WEIGHT * precision + recall)


def _runs(text: str, length: int) -> Counter[str]:
    return Counter(text[start : start + length] for start in range(len(text) - length + 1))
