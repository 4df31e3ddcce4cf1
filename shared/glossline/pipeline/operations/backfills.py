"""Watching, pausing, resuming and cancelling backfills."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice, takewhile
from typing import Literal

from glossline.contracts.spending_replies import BackfillView
from glossline.errors import Conflict, NotFound
from glossline.pipeline.backfills import after_cancel
from glossline.pipeline.changes import change, readable_records
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.spending import day_of
from glossline.ports.storage import END_OF_TIME, Account, Backfill, OpenWork
from glossline.records.cells import Task
from glossline.records.record import Lane, Payer
from glossline.records.view import iso_time

_LISTED = 20
_AT_A_TIME = 100
# Longer than a request that feeds a backfill runs, and than the due index lags.
_SETTLING_SECONDS = 60
# A task's first cells say little of its pace and cost. Either of these is enough to go by.
_TELLING_SHARE = 0.05
_TELLING_CELLS = 500

CountsByAccount = Mapping[Account, Mapping[str, int]]


def recent(services: Services) -> list[BackfillView]:
    """The newest backfills, and older ones that have open work."""
    known = sorted(services.meter.ledger.backfills(), key=lambda each: -each.started_at)
    older = [each for each in known[_LISTED:] if not _has_ended(each)]
    # Counting is slow, so only some are looked at, paused ones first. Those seen to have ended
    # make way next time.
    older.sort(key=lambda each: not each.paused_at)
    views = _views(services, known[:_LISTED] + older[:_LISTED])
    return views[:_LISTED] + [each for each in views[_LISTED:] if each.open]


def get(services: Services, backfill_id: str) -> BackfillView:
    return _views(services, [_existing(services, backfill_id)])[0]


def pause(services: Services, backfill_id: str) -> BackfillView:
    if not _uncancelled(services, backfill_id).paused_at:
        services.meter.ledger.note_backfill(backfill_id, paused_at=services.runtime.now())
    return get(services, backfill_id)


def resume(services: Services, backfill_id: str) -> BackfillView:
    backfill, now = _uncancelled(services, backfill_id), services.runtime.now()
    if backfill.paused_at:
        seconds = backfill.paused_seconds + now - backfill.paused_at
        services.meter.ledger.note_backfill(backfill_id, paused_at=0, paused_seconds=seconds)
    return get(services, backfill_id)


def cancel(services: Services, backfill_id: str, deadline: Deadline) -> BackfillView:
    """Mark a backfill as cancelled, and close its open work while time allows.

    The sweep and the workers close the rest.
    """
    backfill, now = _existing(services, backfill_id), services.runtime.now()
    gets_no_more_work = now > backfill.fed_at + _SETTLING_SECONDS
    if gets_no_more_work and not _count_open(services, backfill).records:
        return get(services, backfill_id)  # It is done, and so is not marked as cancelled.
    if not backfill.cancelled_at:
        services.meter.ledger.note_backfill(backfill_id, cancelled_at=now)
        services.meter.backfill(backfill_id, afresh=True)  # So that this process obeys at once.
    entries = services.records.due(Lane.BULK, END_OF_TIME)
    in_time = takewhile(lambda _: services.runtime.now() < deadline.halfway, entries)
    keys = (due.key for due in in_time if due.payer.backfill == backfill_id)
    close = partial(change, services, edit=partial(after_cancel, services))
    while batch := list(islice(keys, _AT_A_TIME)):
        services.runtime.map(close, list(readable_records(services, batch)))
    return get(services, backfill_id)


def _existing(services: Services, backfill_id: str) -> Backfill:
    if not (backfill := services.meter.backfill(backfill_id, afresh=True)):
        raise NotFound("not_found", f"there is no backfill {backfill_id}")
    return backfill


def _uncancelled(services: Services, backfill_id: str) -> Backfill:
    if (backfill := _existing(services, backfill_id)).cancelled_at:
        remedy = "run its import or reprocess again"
        raise Conflict("cancelled", f"backfill {backfill_id} is cancelled: {remedy}")
    return backfill


def _views(services: Services, backfills: Sequence[Backfill]) -> list[BackfillView]:
    now = services.runtime.now()
    first_day = day_of(min((each.started_at for each in backfills), default=now))
    spent: dict[str | None, dict[Account, dict[str, int]]] = defaultdict(dict)
    for account, counts in services.meter.ledger.between(first_day, day_of(now)).items():
        spent[account.backfill][account] = counts
    return services.runtime.map(lambda each: _view(services, each, spent[each.id]), backfills)


def _view(services: Services, backfill: Backfill, spent: CountsByAccount) -> BackfillView:
    still_open = _count_open(services, backfill)
    state = _state(backfill, still_open.records)
    seconds = waiting = None
    if state == "running":
        payer = _last_to_finish(services, backfill, spent)
        if hold := services.meter.hold(payer):
            waiting = hold.message
        seconds = _seconds_left(services, backfill, payer, still_open, spent)
    return BackfillView(
        id=backfill.id,
        kind=backfill.kind,
        name=backfill.name,
        state=state,
        started_at=iso_time(backfill.started_at),
        records=max(backfill.records, still_open.records),
        open=still_open.records,
        cells=(_opened(backfill) | still_open.cells).total(),  # `|` takes each larger count.
        open_cells=still_open.cells.total(),
        cost_usd=_cost(services, spent),
        seconds_left=seconds,
        waiting=waiting,
    )


def _last_to_finish(services: Services, backfill: Backfill, accounts: Iterable[Account]) -> Payer:
    """The payer to base the time left on: one that a budget holds up, else the last record's."""
    payers = (Payer(account.type, account.service, Lane.BULK) for account in accounts)
    last = Payer(backfill.type or "", backfill.service, Lane.BULK)
    return next(filter(services.meter.hold, (last, *payers)), last)


def _opened(backfill: Backfill) -> Counter[str]:
    return Counter({Task.TRANSLATE: backfill.translate_cells, Task.EXTRACT: backfill.extract_cells})


def _cost(services: Services, spent: CountsByAccount, task: str | None = None) -> float | None:
    by_model: dict[str, Counter[str]] = defaultdict(Counter)
    for account, counts in spent.items():
        if task in (None, account.task):
            by_model[account.model].update(counts)
    return services.meter.cost_of(by_model)


def _seconds_left(
    services: Services,
    backfill: Backfill,
    payer: Payer,
    still_open: OpenWork,
    spent: CountsByAccount,
) -> int | None:
    """About how long the backfill will take, or None while too few cells are done to tell.

    If the budgets cannot pay for the rest now, it is the wait until they can. Otherwise it follows
    from the pace so far. Translation and extraction are reckoned apart, since their costs differ.
    """
    meter, now = services.meter, services.runtime.now()
    seconds_run = now - backfill.started_at - backfill.paused_seconds
    seconds_left = cost_left = 0.0
    for task, left in still_open.cells.items():
        opened = _opened(backfill)[task]
        done = opened - left
        if done <= 0 or done < min(_TELLING_SHARE * opened, _TELLING_CELLS):
            return None
        # The tasks run side by side, so the slower one decides.
        seconds_left = max(seconds_left, seconds_run / done * left)
        cost_left += (_cost(services, spent, task) or 0) / done * left
    limits = meter.limits_on(payer)
    waits = [limit.seconds_to_afford(cost_left, meter.spent(limit), now) for limit in limits]
    # Under a budget, the time so far was mostly waiting, and tells nothing of the pace.
    return round(max(waits, default=0) or seconds_left) or None


def _count_open(services: Services, backfill: Backfill) -> OpenWork:
    """Count a backfill's open work. If it has none, note that, to skip this slow count later."""
    if _has_ended(backfill):
        return OpenWork.of([])
    still_open = services.records.count_open(backfill.id)
    if not still_open.records:
        services.meter.ledger.note_backfill(backfill.id, idle_at=services.runtime.now())
    return still_open


def _has_ended(backfill: Backfill) -> bool:
    """Whether it was seen with no open work, well after it last opened any."""
    return backfill.idle_at > backfill.fed_at + _SETTLING_SECONDS


def _state(
    backfill: Backfill, still_open: int
) -> Literal["running", "paused", "cancelling", "cancelled", "done"]:
    if backfill.cancelled_at:
        return "cancelling" if still_open else "cancelled"
    if not still_open:
        return "done"
    return "paused" if backfill.paused_at else "running"
