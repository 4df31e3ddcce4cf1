"""Get a reply for every unit, splitting the calls that are cut off or refused.

Smaller and smaller calls find the text that loops or is refused, so that it alone fails. All calls
after a cut-off draw their max tokens from one allowance, a fixed multiple of the first call's, so a
model that cuts off every answer costs a bounded amount.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glossline.errors import Finding, Park
from glossline.ports.engine import Ask, StopReason
from glossline.text.lookups import grouped
from glossline.text.values import digest
from glossline.translation import prompts
from glossline.translation.drafts import Split
from glossline.translation.requests import (
    MOST_ANSWER_TOKENS,
    BatchRequest,
    UnitRow,
    max_tokens_for,
    rows_of,
    units_of,
)
from glossline.translation.units import Rejected, Unit

# Times the first call's max tokens. The first call and a repair bring the total to ten times.
_ALLOWANCE_FACTOR = 8
# After a cut-off, a call gets up to this many times its usual max tokens.
_RETRY_FACTOR = 3
_LONE_TEXT_TOKENS = 1_000
_LEAST_SPARE_TOKENS = 20

_CUT_OFF = Rejected.invalid(
    [Finding("cut_off", "The answer was cut off at the token limit, also when asked again.")], None
)
_TOO_LARGE = Rejected(
    "too_large",
    f"A part of the text that cannot be divided needs over {MOST_ANSWER_TOKENS:,} tokens.",
    findings=(),
    candidate=None,
)

Prepare = Callable[[Sequence[UnitRow], bool], BatchRequest]
"""Makes the request for some rows, given whether an answer to them has been cut off."""


@dataclass(frozen=True, slots=True)
class AnsweredRows:
    rows: Sequence[UnitRow]
    candidates: Mapping[Unit, str]
    """Not yet checked. A unit is absent if the answer had no usable row for it."""
    model: str


@dataclass(frozen=True, slots=True)
class FailedRows:
    rows: Sequence[UnitRow]
    why: Rejected


class _CallResult(NamedTuple):
    settled: AnsweredRows | FailedRows | None = None
    ask_again: Sequence[Sequence[UnitRow]] = ()
    """The parts that each need a call of their own."""


class Splitter:
    """The calls of one batch. `splits` is what `split_of` gave when an earlier run had to stop."""

    def __init__(self, ask: Ask, splits: Mapping[Unit, Split]) -> None:
        self._ask = ask
        self._groups = {unit: split.group for unit, split in splits.items()}
        self._allowance = sum(split.tokens or 0 for split in splits.values())
        self._weights: dict[Unit, int] = {}
        """The units that draw on the allowance, each with the weight of its share."""
        self._add_to_allowance(unit for unit, split in splits.items() if split.tokens is not None)

    def replies(
        self, units: Iterable[Unit], prepare: Prepare
    ) -> Iterator[AnsweredRows | FailedRows]:
        """Call the model, in smaller parts after a cut-off or refusal, and yield each reply.

        Each unit is in exactly one reply, unless a call raises Wait, Retry or Alert.
        """
        # Units share a call if they are in one group, and all or none draw on the allowance.
        groups = grouped(((self._groups.get(unit), unit in self._weights), unit) for unit in units)
        # Large groups go first, so that few texts fail if the allowance runs out.
        queue = deque[Sequence[UnitRow]](
            sorted(map(rows_of, groups.values()), key=len, reverse=True)
        )
        while queue:
            reply, parts = self._call(queue.popleft(), prepare)
            for part in parts:  # Each is a group now, so that a later run keeps them apart too.
                members = units_of(part)
                name = digest([(unit.text, unit.context) for unit in members], size=4)
                self._groups.update(dict.fromkeys(members, name))
            if parts and not self._was_cut_off(parts[0]):
                # Refused halves go first: once a segment fails, its text needs no more calls.
                queue.extendleft(reversed(parts))
            else:
                queue += parts
            if reply:
                for unit in units_of(reply.rows):
                    self._groups.pop(unit, None)
                yield reply

    def release(self, unit: Unit) -> None:
        """The unit needs no more calls, so its share of the allowance goes to the others."""
        self._weights.pop(unit, None)

    def split_of(self, unit: Unit) -> Split | None:
        """What a later run needs to go on with the unit, or None if its call was never split."""
        tokens = self._share([unit]) if unit in self._weights else None
        group = self._groups.get(unit, "")
        return Split(group, tokens) if group or tokens is not None else None

    def _was_cut_off(self, rows: Sequence[UnitRow]) -> bool:
        """Only units whose call was cut off have a weight, and they share calls with no others."""
        return rows[0].units[0] in self._weights

    def _call(self, rows: Sequence[UnitRow], prepare: Prepare) -> _CallResult:
        """Ask once for the rows. If the call is refused or cut off, say which parts to ask again.

        Rows fail if the allowance has run out, or if a lone text is too large, refused or cut off
        with no hope of more tokens.
        """
        is_lone, is_retry = len(rows) == 1, self._was_cut_off(rows)
        expected = sum(row.answer_tokens() for row in rows)
        if is_lone and expected > MOST_ANSWER_TOKENS:
            return _CallResult(FailedRows(rows, _TOO_LARGE))
        max_tokens = self._retry_tokens(rows, expected) if is_retry else max_tokens_for(expected)
        if max_tokens is None:
            return _CallResult(FailedRows(rows, _CUT_OFF))
        call = prepare(rows, is_retry)
        try:
            answer = self._ask(call.request(max_tokens))
        except Park as park:
            if not is_lone:
                return _CallResult(ask_again=_halves(rows))
            why = Rejected(park.code, park.message, park.findings, candidate=None)
            return _CallResult(FailedRows(rows, why))
        if is_retry:
            self._allowance -= max_tokens
        if answer.stop is not StopReason.CUT_OFF:
            return _CallResult(AnsweredRows(rows, call.candidates(answer.json), answer.model))
        if not is_retry:
            self._allowance += _ALLOWANCE_FACTOR * max_tokens
            self._add_to_allowance(units_of(rows))
        if is_lone:
            if is_retry or max_tokens == MOST_ANSWER_TOKENS:
                return _CallResult(FailedRows(rows, _CUT_OFF))
            return _CallResult(ask_again=[rows])
        salvaged = call.candidates(prompts.finished_rows(answer.partial))
        finished = [row for row in rows if row.units[0] in salvaged]
        if not finished:
            return _CallResult(ask_again=_halves(rows))
        # The answer stopped in the first row that it lacks, so that text may be one that loops.
        rest = [row for row in rows if row.units[0] not in salvaged]
        suspect, others = rest[:1], rest[1:]
        parts = [part for part in (others, suspect) if part]
        return _CallResult(AnsweredRows(finished, salvaged, answer.model), ask_again=parts)

    def _retry_tokens(self, rows: Sequence[UnitRow], expected: int) -> int | None:
        """The max tokens for a call that draws on the allowance, or None if too little is left."""
        share = self._share(units_of(rows))
        least = max_tokens_for(expected, spare=_LEAST_SPARE_TOKENS)
        if share < least:
            return None
        wanted = min(_RETRY_FACTOR * max_tokens_for(expected), MOST_ANSWER_TOKENS)
        if len(rows) == 1:
            return min(max(wanted, _LONE_TEXT_TOKENS), share)
        # Two thirds stay for the calls that follow if this one is cut off too.
        return max(min(wanted, share // 3), least)

    def _add_to_allowance(self, units: Iterable[Unit]) -> None:
        for unit in units:
            self._weights[unit] = rows_of([unit])[0].answer_tokens() + _LEAST_SPARE_TOKENS

    def _share(self, units: Iterable[Unit]) -> int:
        """The tokens of the allowance that belong to these units, by their weight."""
        weight = sum(self._weights[unit] for unit in units)
        return self._allowance * weight // sum(self._weights.values())


def _halves(rows: Sequence[UnitRow]) -> list[Sequence[UnitRow]]:
    middle = len(rows) // 2
    return [rows[:middle], rows[middle:]]
