"""Ask for a batch, check every value, and repair what fails."""

from collections.abc import Iterator, Mapping, Sequence

from glossline.config.translation import TranslateConfig
from glossline.errors import Finding, Park
from glossline.ports.engine import Ask, StopReason
from glossline.translation import gate
from glossline.translation.batches import Batch
from glossline.translation.requests import MOST_ANSWER_TOKENS, BatchRequest, Row, rows_of
from glossline.translation.units import Rejected, Translated, Unit, check_unit

Settled = dict[Unit, Translated | Rejected]

_MISSING = Finding(
    "missing",
    "The answer needs one row for this text: its id, then one bare translation a language.",
)
_CUT_OFF = Finding("cut_off", "The answer was cut off, even when it was given more room.")
_TOO_LARGE = Rejected(
    "too_large",
    f"A part of the text that cannot be divided needs over {MOST_ANSWER_TOKENS:,} tokens.",
    findings=(),
    candidate=None,
)
# A lone text gets one more call after a cut-off, so that call is generous.
_LAST_ROOM_FACTOR = 3
_LAST_ROOM_TOKENS = 2_000


def translate(
    batch: Batch, config: TranslateConfig, ask: Ask, faults: dict[Unit, Rejected] | None = None
) -> Iterator[Settled]:
    """Yield what each call settles: every unit once, unless `ask` raises Wait, Retry or Alert.

    `faults` holds the units that await their repair. Pass it again to resume after such an error.
    """
    faults = {} if faults is None else faults
    unasked = rows_of(unit for unit in batch.units if unit not in faults)
    for results, final in _attempt(unasked, config, ask, {}) if unasked else ():
        settled: Settled = {}
        for unit, result in results.items():
            if isinstance(result, Rejected) and not final:
                faults[unit] = result
            else:
                settled[unit] = result
        if settled:
            yield settled
    for results, _ in _attempt(rows_of(faults), config, ask, dict(faults)) if faults else ():
        for unit in results:
            del faults[unit]
        yield results


def _attempt(
    rows: Sequence[Row],
    config: TranslateConfig,
    ask: Ask,
    faults: Mapping[Unit, Rejected],
    room: int = 0,
    last: bool = False,
) -> Iterator[tuple[Settled, bool]]:
    """Get one result for each unit, and say with each lot whether a repair would be pointless."""
    units = [unit for row in rows for unit in row.units]
    if len(rows) == 1 and rows[0].answer_tokens() > MOST_ANSWER_TOKENS:
        yield dict.fromkeys(units, _TOO_LARGE), True
        return
    call = BatchRequest(rows, config, faults)
    request = call.request(room)
    try:
        answer = ask(request)
    except Park as park:
        rejected = Rejected(park.code, park.message, park.findings, None)
    else:
        if answer.stop is not StopReason.CUT_OFF:
            found = call.candidates(answer.json)
            yield {u: _judge(u, found.get(u), answer.model, faults, config) for u in units}, False
            return
        room = request.max_tokens
        if len(rows) == 1 and not last and room < MOST_ANSWER_TOKENS:
            room = max(room * _LAST_ROOM_FACTOR, _LAST_ROOM_TOKENS)
            yield from _attempt(rows, config, ask, faults, room, last=True)
            return
        rejected = _invalid([_CUT_OFF], None)
    if len(rows) == 1:
        yield dict.fromkeys(units, rejected), True
        return
    # Halving finds the text that is refused or runs away, and doubles the room of the others.
    middle = len(rows) // 2
    for half in (rows[:middle], rows[middle:]):
        yield from _attempt(half, config, ask, faults, room)


def _judge(
    unit: Unit,
    candidate: str | None,
    model: str,
    faults: Mapping[Unit, Rejected],
    config: TranslateConfig,
) -> Translated | Rejected:
    if candidate is None:
        # What was wrong with the first candidate tells an operator more than the repair's silence.
        return faults.get(unit) or _invalid([_MISSING], None)
    text = gate.tidy(unit.text, candidate)
    findings = check_unit(unit, text, config)
    return _invalid(findings, text) if findings else Translated(text, model, unit in faults)


def _invalid(findings: Sequence[Finding], candidate: str | None) -> Rejected:
    message = " ".join(finding.message for finding in findings)
    return Rejected("invalid_answer", message, tuple(findings), candidate)
