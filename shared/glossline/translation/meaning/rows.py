"""Each answer of a call is in its own row.

Every text is scored against its neighbours' answers by what survives translation: length, syntax,
numbers, names and punctuation. Rows are doubted when the answers fit much better in another order.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import regex

from glossline.text.locales import plain
from glossline.translation.meaning import lengths
from glossline.translation.meaning.prose import Prose, folded, quoted
from glossline.verdicts import Doubt

CODE = "misplaced"

# How much better, as a log-likelihood, another order must fit.
_SWAP, _SHIFT = 2.9, 5.0
_SWAP_OF_NEIGHBOURS = 1.5
_PEER = 1.2
_MOST_PEERS = 6
_FARTHEST_SWAP = 20
_LONGEST_SHIFT = 2

_MARK = re.compile(r"""[0-9]+|[?!:(%/&+@\n]|\.\.\.""")
_SAME_MARK = str.maketrans({"？": "?", "؟": "?", "！": "!", "：": ":", "（": "(", "…": "..."})
_SYNTAX = re.compile(r"\{\{? ?\w++|%\(?\w++|</?\w++")
_SOUNDS = str.maketrans(
    "абвгдезиіклмнопрстуфхцыэαβγδεηικλμνοπρστυφωcqwyz",
    "abvgdesiiklmnoprstufhkieabgdeiiklmnoprstifokkvis",
)
_STEM = 4
_WORD_STEM = regex.compile(r"[\p{Han}\p{Katakana}]{2}|\b\p{Hangul}{2}|\b[\p{L}\p{M}]{4}")

_Fit = Callable[[int, int], float]
"""How well the text of one row fits the answer of another."""


@dataclass(frozen=True, slots=True)
class _Traits:
    size: float
    sentences: int
    ending: str
    marks: frozenset[str]
    """Syntax, numbers and punctuation, which a translation nearly always keeps."""
    stems: frozenset[str]
    """How the words begin, which names and related words keep."""


def check(
    texts: Sequence[tuple[str, str]], sources: Sequence[Prose], answers: Sequence[Prose]
) -> dict[int, Doubt]:
    """`texts` holds each row's source and answer with their syntax."""
    ours = [_traits(text, prose) for (text, _), prose in zip(texts, sources, strict=True)]
    theirs = [_traits(text, prose) for (_, text), prose in zip(texts, answers, strict=True)]
    expectation = lengths.expectation(sources[0].language, answers[0].language)

    @cache
    def fit(row: int, answer: int) -> float:
        return _fit(ours[row], theirs[answer], expectation)

    owners = dict(_repeated(sources, answers))
    our_peers, their_peers = _peers(sources), _peers(answers)

    def fit_among_peers(row: int, answer: int) -> float:
        """Texts that share a word tend to have translations that share one."""
        return fit(row, answer) + _PEER * min(len(our_peers[row] & their_peers[answer]), 3)

    owners |= _swapped(len(texts), fit_among_peers)
    for step in range(-_LONGEST_SHIFT, _LONGEST_SHIFT + 1):
        owners |= _shifted(len(texts), step, fit) if step else {}
    return {
        row: Doubt(
            CODE,
            f"This seems to be the translation of another text: {quoted(sources[owner].text)}.",
        )
        for row, owner in sorted(owners.items())
        if texts[row][0] != texts[owner][0]
    }


def _swapped(count: int, fit: _Fit) -> dict[int, int]:
    gains = (
        (
            fit(a, b)
            + fit(b, a)
            - fit(a, a)
            - fit(b, b)
            - (_SWAP_OF_NEIGHBOURS if b == a + 1 else _SWAP),
            a,
            b,
        )
        for a in range(count)
        for b in range(a + 1, min(a + _FARTHEST_SWAP + 1, count))
    )
    owners: dict[int, int] = {}
    for _, a, b in sorted((gain for gain in gains if gain[0] > 0), reverse=True):
        if a not in owners and b not in owners:
            owners |= {a: b, b: a}
    return owners


def _shifted(count: int, step: int, fit: _Fit) -> dict[int, int]:
    """The run of rows whose answers fit best `step` rows further on, if they fit well enough."""
    best, run = _SHIFT, range(0)
    start, gain = max(-step, 0), 0.0
    for row in range(start, min(count - step, count)):
        if gain <= 0:
            start, gain = row, 0.0
        gain += min(fit(row + step, row) - fit(row, row), 3.0)
        if gain > best:
            best, run = gain, range(start, row + 1)
    return {row: row + step for row in run}


def _repeated(sources: Sequence[Prose], answers: Sequence[Prose]) -> Iterator[tuple[int, int]]:
    """Two texts with no word in common rarely have one translation, unless it is a word or two."""
    first: dict[str, int] = {}
    for row, answer in enumerate(answers):
        other = first.setdefault(answer.text, row)
        ours, theirs = sources[row].vocabulary, sources[other].vocabulary
        if min(len(ours), len(theirs)) > 1 and 4 * len(ours & theirs) < len(ours | theirs):
            yield from ((row, other), (other, row))


def _peers(texts: Sequence[Prose]) -> list[set[int]]:
    """For each row, the other rows that share an uncommon word with it."""
    rows: dict[str, set[int]] = {}
    for row, prose in enumerate(texts):
        for stem in _WORD_STEM.findall(prose.lowered[:200]):
            rows.setdefault(stem, set()).add(row)
    peers: list[set[int]] = [set() for _ in texts]
    for sharing in rows.values():
        for row in sharing if len(sharing) <= _MOST_PEERS else ():
            peers[row] |= sharing - {row}
    return peers


def _fit(source: _Traits, answer: _Traits, expectation: tuple[float, float]) -> float:
    """A rough log-likelihood that the answer translates the source."""
    length = lengths.misfit(lengths.deviation(source.size, answer.size, *expectation))
    return (
        1.5 * min(len(source.stems & answer.stems), 8)
        + 0.5 * len(source.marks & answer.marks)
        - 1.2 * len(source.marks ^ answer.marks)
        - 1.5 * (source.ending != answer.ending)
        - 0.7 * min(abs(source.sentences - answer.sentences), 2)
        - length
    )


def _traits(text: str, prose: Prose) -> _Traits:
    marks = _MARK.findall(plain(prose.text).translate(_SAME_MARK)) + _SYNTAX.findall(text)
    words = folded(" ".join(prose.vocabulary)).translate(_SOUNDS).split()
    stems = frozenset(word[:_STEM] for word in words if len(word) > 2)
    return _Traits(prose.size, len(prose.sentences), prose.ending, frozenset(marks), stems)
