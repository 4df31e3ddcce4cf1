"""Divide units among the fewest calls that each finish quickly, and estimate their cost."""

from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from glossline.checks import proofreading
from glossline.config.translation import TranslateConfig
from glossline.ports.engine import Purpose, Usage
from glossline.text.values import to_json
from glossline.translation.examples import NO_EXAMPLES, Examples
from glossline.translation.requests import BatchRequest, UnitRow, rows_of, units_of
from glossline.translation.terms import kept_terms
from glossline.translation.units import Unit, glossary_of

# Expected tokens in a full answer. Real ones then stay under 2,500, and inside a tight timeout.
ANSWER_TOKENS = 2_200

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Batch:
    """Units of one source language that one call asks for."""

    units: tuple[Unit, ...]


def pack(
    units: Iterable[Unit], config: TranslateConfig, answer_tokens: int = ANSWER_TOKENS
) -> list[Batch]:
    """Put each distinct unit into one batch. Pass only units that may share a call.

    Plurals come last, so that few calls need the rules for them.
    """
    groups: dict[object, list[UnitRow]] = {}
    for whole in sorted(rows_of(units), key=lambda row: row.has_plural):
        for row in _by_languages(whole, config.languages_per_call, answer_tokens):
            groups.setdefault((row.source, frozenset(row.cells)), []).append(row)
    return _batches(groups.values(), answer_tokens)


def pack_repairs(batches: Iterable[Batch], units: Set[Unit], answer_tokens: int) -> list[Batch]:
    """Batch the `units` to repair. They share a batch only if their old ones' languages match."""
    groups: dict[object, list[UnitRow]] = {}
    for batch in batches:
        languages = frozenset((unit.source_lang, unit.target_lang) for unit in batch.units)
        rows = rows_of(unit for unit in batch.units if unit in units)
        groups.setdefault(languages, []).extend(rows)
    return _batches(filter(None, groups.values()), answer_tokens)


def _batches(groups: Iterable[Sequence[UnitRow]], answer_tokens: int) -> list[Batch]:
    return [
        Batch(tuple(units_of(rows)))
        for group in groups
        for rows in _even_runs(group, UnitRow.answer_tokens, answer_tokens)
    ]


def estimate(batch: Batch, config: TranslateConfig, examples: Examples = NO_EXAMPLES) -> Usage:
    """The tokens that the batch is expected to cost, if nothing needs repair."""
    rows = rows_of(batch.units)
    request = BatchRequest(rows, config, repairs={}, examples=examples).request()
    return request.expected(sum(row.answer_tokens() for row in rows))


def estimate_proofreading(
    batch: Batch, config: TranslateConfig, drawn: Container[Unit] = ()
) -> list[tuple[Purpose, Usage]]:
    """The expected proofreading calls. Each source stands in for its translation."""
    units = [unit for unit in batch.units if is_to_be_read(unit, config, drawn)]
    items = [to_proofread(unit, unit.text, config) for unit in units]
    usages = proofreading.estimate("translate.proofread", items)
    return [("translate.proofread", usage) for usage in usages]


def is_to_be_read(unit: Unit, config: TranslateConfig, drawn: Container[Unit]) -> bool:
    """Whether to proofread the unit: `proofread: auto` picked it, or a fixed share includes it."""
    # The share is chosen by source text, so one reading of a source serves all its languages.
    return unit in drawn or proofreading.is_sampled(config.proofread, unit.text)


def to_proofread(unit: Unit, text: str | None, config: TranslateConfig) -> proofreading.Item[Unit]:
    """The item for the proofreader, with the glossary and kept terms so that it accepts them."""
    terms = glossary_of(unit, config) | {term: term for term in kept_terms(unit.text, config)}
    notes = (unit.context, f"Prescribed terms: {to_json(terms)}" if terms else None)
    context = "\n".join(filter(None, notes)) or None
    return proofreading.Item(unit, unit.text, unit.target_lang, text, context)


def _by_languages(row: UnitRow, most: int, answer_tokens: int) -> Iterator[UnitRow]:
    """Divide a row that has too many languages, or is too long to answer in all of them at once."""
    languages = sorted(row.cells, key=lambda language: language.tag)
    for run in _even_runs(languages, lambda _: 1, most):
        whole = row.only(run)
        if whole.answer_tokens() <= answer_tokens:
            yield whole
            continue
        for part in _even_runs(run, lambda one: row.only([one]).answer_tokens(), answer_tokens):
            yield row.only(part)


def _even_runs(items: Sequence[T], weigh: Callable[[T], int], limit: int) -> list[Sequence[T]]:
    """Cut the items into the fewest runs that weigh at most `limit`, as evenly as possible.

    Six items of weight 1 with a limit of 5 give runs of 3 and 3, not of 5 and 1.
    """
    weights = [weigh(item) for item in items]
    fewest = len(_starts(weights, limit))
    if fewest == 1:
        return [items]
    # A binary search for the lowest limit that needs no more runs.
    tightest = bisect_left(range(limit), True, key=lambda n: len(_starts(weights, n)) <= fewest)
    starts = _starts(weights, tightest)
    return [items[start:end] for start, end in pairwise([*starts, len(items)])]


def _starts(weights: Sequence[int], limit: int) -> list[int]:
    """Where runs begin when each is filled up to `limit`. A heavier item stands alone."""
    starts: list[int] = []
    free = 0
    for index, weight in enumerate(weights):
        if not starts or weight > free:
            starts.append(index)
            free = limit
        free -= weight
    return starts
