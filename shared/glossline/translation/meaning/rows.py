"""Each answer of a call is in its own row.

Every text is scored against its neighbours' answers by what survives translation: length, syntax,
numbers, names and punctuation. Rows are doubted when the answers fit much better in another order.
A model usually moves a whole row, so the languages of a call are also read together.
"""

import math
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import regex

from glossline.contracts.doubts import Doubt
from glossline.text.lookups import grouped
from glossline.translation.meaning import lengths
from glossline.translation.meaning.prose import Prose, quoted

_MOVED = "This seems to be the translation of another text"
_REPEATED = "Another text has the same translation"

# How much better, as a log-likelihood, another order must fit.
_SWAP, _SWAP_OF_NEIGHBOURS, _SHIFT = 2.9, 1.5, 5.0
_MOST_GAIN_OF_A_ROW = 3.0
_WEIGHT_OF_A_PEER = 1.2
_MOST_PEERS = 6
_FARTHEST_SWAP = 20
_SHIFTS = (-2, -1, 1, 2)

_SYNTAX = re.compile(r"\{\{? ?\w++|%\(?\w++|</?\w++")
_WORD_STEM = regex.compile(r"[\p{Han}\p{Katakana}]{2}|\b\p{Hangul}{2}|\b[\p{L}\p{M}]{4}")

_Fit = np.ndarray[Any, Any]
"""At `[row, other]`, how well the text of one row fits the answer of the other."""


class _Fits(NamedTuple):
    """Rough log-likelihoods that an answer translates a text."""

    length: _Fit
    likeness: _Fit
    peers: _Fit
    """Texts that share a word tend to have translations that share one."""


@dataclass(frozen=True, slots=True)
class Column:
    """One language of a call."""

    texts: Sequence[tuple[str, str]]
    """Each row's source and answer, with their syntax."""
    sources: Sequence[Prose]
    answers: Sequence[Prose]


def check(columns: Mapping[str, Column]) -> dict[str, dict[int, Doubt]]:
    """Doubt answers that seem to belong to another text of the call, by language and row.

    All the columns must have the same sources.
    """
    fits = {tag: _fits_of(column) for tag, column in columns.items()}
    whole_rows = _moved(_pooled([*fits.values()]), caution=0.0) if len(columns) > 1 else {}
    doubts = {}
    for tag, column in columns.items():
        # Each further column is one more chance of a coincidence.
        owners = _moved(fits[tag], caution=math.log(len(columns))) | whole_rows
        by_row = {}
        for row, owner in owners.items():
            (_, answer), (_, owners_answer) = column.texts[row], column.texts[owner]
            if answer != owners_answer:
                by_row[row] = _doubt(_MOVED, column.sources[owner])
        for row, other in _repeated(column.sources, column.answers):
            by_row[row] = _doubt(_REPEATED, column.sources[other])
        doubts[tag] = by_row
    return doubts


def _doubt(reason: str, other: Prose) -> Doubt:
    return Doubt("misplaced", f"{reason}: {quoted(other.text)}.")


def _fits_of(column: Column) -> _Fits:
    """Score each source against each answer: by length, by likeness, and by related rows."""
    sources, answers = column.sources, column.answers
    usual = lengths.expectation(sources[0].language, answers[0].language)
    ours, theirs = _crossed([s.size for s in sources], [a.size for a in answers])
    length = -lengths.misfit(lengths.deviation(ours, theirs, usual, functions=np))
    peers = _WEIGHT_OF_A_PEER * _shared(_peers(sources), _peers(answers)).clip(max=3)
    return _Fits(length, _likeness(column), peers)


def _likeness(column: Column) -> _Fit:
    """The fit by shared stems, numbers, punctuation and syntax."""
    sources, answers = column.sources, column.answers
    source_symbols, answer_symbols = [], []
    for source, answer, (whole_source, whole_answer) in zip(
        sources, answers, column.texts, strict=True
    ):
        source_symbols.append(source.symbols.union(_SYNTAX.findall(whole_source)))
        answer_symbols.append(answer.symbols.union(_SYNTAX.findall(whole_answer)))
    same_symbols = _shared(source_symbols, answer_symbols)
    all_symbols = np.add.outer(list(map(len, source_symbols)), list(map(len, answer_symbols)))
    unshared_symbols = all_symbols - 2 * same_symbols
    same_stems = _shared([s.stems for s in sources], [a.stems for a in answers])
    our_endings, their_endings = _crossed([s.ending for s in sources], [a.ending for a in answers])
    likeness: _Fit = (
        1.5 * same_stems.clip(max=8)
        + 0.5 * same_symbols
        - 1.2 * unshared_symbols
        - 1.5 * (our_endings != their_endings)
    )
    return likeness


def _crossed(ours: Sequence[Any], theirs: Sequence[Any]) -> tuple[_Fit, _Fit]:
    """A column and a row, so that arithmetic pairs each of ours with each of theirs."""
    return np.array(ours)[:, None], np.array(theirs)


def _shared(ours: Sequence[Set[Hashable]], theirs: Sequence[Set[Hashable]]) -> _Fit:
    """How many members each of our sets has in common with each of theirs."""
    holders = grouped((item, other) for other, items in enumerate(theirs) for item in items)
    counts = [[0] * len(theirs) for _ in ours]
    for row, members in enumerate(ours):
        for member in members:
            for other in holders.get(member, ()):
                counts[row][other] += 1
    return np.array(counts)


def _pooled(columns: Sequence[_Fits]) -> _Fits:
    """The fits of all languages together.

    A text that is long in one language is long in all, so lengths are averaged. Languages agree on
    much else too, so the rest grows only as the root of their number.
    """
    length, likeness, peers = np.sum(columns, axis=0)
    root = math.sqrt(len(columns))
    return _Fits(length / len(columns), likeness / root, peers / root)


def _moved(fits: _Fits, caution: float) -> dict[int, int]:
    """`{row: owner}` for each row whose answer seems to translate the text of row `owner`.

    `caution` raises how much better the other order must fit.
    """
    fit = fits.length + fits.likeness
    owners = dict(_swapped(fit + fits.peers, caution))
    for step in _SHIFTS:
        owners |= _shifted(step, fit, caution)
    return owners


def _swapped(fit: _Fit, caution: float) -> Iterator[tuple[int, int]]:
    """The pairs of rows whose answers fit better when swapped, each as `(a, b)` and `(b, a)`."""
    are_neighbours = np.eye(len(fit), k=1)
    needed = caution + np.where(are_neighbours, _SWAP_OF_NEIGHBOURS, _SWAP)
    as_given = np.add.outer(fit.diagonal(), fit.diagonal())
    gain = fit + fit.T - as_given - needed
    pairs = [(a, b) for a, b in np.argwhere(gain > 0).tolist() if a < b <= a + _FARTHEST_SWAP]
    taken: set[int] = set()  # A row swaps once, so the best pairs go first.
    for a, b in sorted(pairs, key=gain.item, reverse=True):
        if taken.isdisjoint((a, b)):
            taken |= {a, b}
            yield from ((a, b), (b, a))


def _shifted(step: int, fit: _Fit, caution: float) -> dict[int, int]:
    """`{row: row + step}` for the consecutive rows whose answers seem to have slipped by `step`.

    It picks the stretch whose fit gains most in total, and is empty if that gain is too small.
    """
    best_gain, best_run = _SHIFT + caution, range(0)
    rows = [row for row in range(len(fit)) if 0 <= row + step < len(fit)]
    start, gain = 0, 0.0
    for row in rows:
        if gain <= 0:  # The rows so far do not help, so a new run starts here.
            start, gain = row, 0.0
        gain += min(fit.item(row + step, row) - fit.item(row, row), _MOST_GAIN_OF_A_ROW)
        if gain > best_gain:
            best_gain, best_run = gain, range(start, row + 1)
    return {row: row + step for row in best_run}


def _repeated(sources: Sequence[Prose], answers: Sequence[Prose]) -> Iterator[tuple[int, int]]:
    """Pairs of rows with one answer, though their texts are phrases that share few words."""
    first: dict[str, int] = {}
    for row, answer in enumerate(answers):
        other = first.setdefault(answer.text, row)
        ours, theirs = sources[row].vocabulary, sources[other].vocabulary
        are_phrases = len(ours) > 1 and len(theirs) > 1
        if are_phrases and len(ours & theirs) < len(ours | theirs) / 4:
            yield from ((row, other), (other, row))


def _peers(texts: Sequence[Prose]) -> list[set[int]]:
    """For each row, the other rows that share an uncommon word with it."""
    stems = [_WORD_STEM.findall(prose.lowered[:200]) for prose in texts]
    rows_by_stem = grouped((stem, row) for row in range(len(texts)) for stem in stems[row])
    peers: list[set[int]] = [set() for _ in texts]
    for sharing in map(set, rows_by_stem.values()):
        if len(sharing) <= _MOST_PEERS:
            for row in sharing:
                peers[row] |= sharing - {row}
    return peers
