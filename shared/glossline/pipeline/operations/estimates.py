"""What open work is expected to cost, before any of it is spent."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from glossline.contracts.replies import Estimate
from glossline.contracts.spending_replies import BudgetCost
from glossline.errors import Conflict, GlosslineError, Invalid, Park
from glossline.pipeline.budgets import Limit
from glossline.pipeline.changes import Change, as_written, configuration_of
from glossline.pipeline.files import files_of
from glossline.pipeline.operations.preview import plan_jobs
from glossline.pipeline.sampling import PlannedStreams
from glossline.pipeline.saves.imports import read_lines
from glossline.pipeline.saves.save import record_after
from glossline.pipeline.services import Services
from glossline.pipeline.spending import Meter, split, token_counts
from glossline.pipeline.workers.calls import payers_of
from glossline.pipeline.workers.language import with_likely_language
from glossline.ports.engine import Purpose, Usage
from glossline.records.cells import Cell, Owner, Slot, Task, Value
from glossline.records.leaves import leaf_id
from glossline.records.planning import plan
from glossline.records.record import Key, Lane, Payer, Record
from glossline.records.settling import fresh_tasks, settle

# How many texts an extracted field is expected to hold, and how many characters each has.
_USUAL_TEXT = (1, 200)
_USUAL_LIST = (5, 40)


def estimate(services: Services, edits: Sequence[Change]) -> Estimate:
    """Of the work that these unwritten edits would open. Repairs are not counted."""
    return _estimate_open_work(services, [edit for edit in edits if fresh_tasks(*edit)])


def _estimate_open_work(
    services: Services, edits: Sequence[Change], earlier_records: int = 0
) -> Estimate:
    """Plan the calls for the edits' open work as the workers would, and price them.

    `earlier_records` came before these in the same import, which decides how many are proofread.
    """
    by_payer: dict[Payer, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    cached_prefixes: set[tuple[str, int]] = set()

    def count(records: Sequence[Record], expected: Iterable[tuple[Purpose, Usage]]) -> None:
        """Add the calls that are expected for these records to their payers' counts."""
        payers = payers_of(records)
        for purpose, usage in expected:
            model = services.engine(records[0].key.type, purpose).model
            counts = {
                "calls": 1,
                **token_counts(_as_billed(services, usage, model, cached_prefixes)),
            }
            for payer, share in zip(payers, split(counts, payers.values()), strict=True):
                by_payer[payer][model].update(share)

    records = []
    for old, new in edits:
        record, detection_calls = with_likely_language(services, new)
        records.append(as_written(services, old, record))
        count([record], detection_calls)
    streams = PlannedStreams(earlier_records)
    dry_run = replace(services, meter=services.meter.silent(), streams=streams)
    _, jobs = plan_jobs(dry_run, records)
    _, later_jobs = plan_jobs(dry_run, [_texts_to_come(services, record) for record in records])
    for job in (*jobs, *later_jobs):
        with suppress(Park):
            count([claim.record for claim in job.claims], job.estimate())
    all_counts = (counts for by_model in by_payer.values() for counts in by_model.values())
    total = sum(all_counts, Counter[str]())
    costs = {payer: services.meter.cost_of(by_model) for payer, by_model in by_payer.items()}
    return Estimate(
        records=len(records),
        calls=total["calls"],
        input_tokens=total["input"] + total["cache_read"] + total["cache_write"],
        output_tokens=total["output"],
        cost_usd=None if None in costs.values() else math.fsum(filter(None, costs.values())),
        budgets=_by_budget(services.meter, costs),
        unread_files=_count_unread_files(services, records),
    )


def _count_unread_files(services: Services, records: Sequence[Record]) -> int:
    to_extract = [record for record in records if record.open_cells(Task.EXTRACT)]
    files = {file for record in to_extract for file in files_of(record)}
    are_read = services.runtime.map(lambda file: file.is_read(services), list(files))
    return are_read.count(False)


def _texts_to_come(services: Services, record: Record) -> Record:
    """A dummy record, for pricing the translation of texts that are not extracted yet.

    Each stand-in text is the start of the source, cut to a usual length.
    """
    type_config = configuration_of(services, record)
    blank = record.updated(cells={}, leaves={}, removed_leaves={}, translated_values={}, work={})
    open_fields = [slot.field for slot in record.open_cells(Task.EXTRACT)]
    patterns = [pattern for field in open_fields for pattern in type_config.patterns_in(field)]
    if not patterns:
        return blank
    source_text = " ".join(str(record.text_at(name) or "") for name in type_config.extracted_from)
    cells: dict[Slot, Cell] = {}
    for pattern in patterns:
        count, length = _USUAL_LIST if "[]" in pattern else _USUAL_TEXT
        for number in range(count):
            # The id and the number keep a stand-in from sharing another's translation.
            text = f"{record.key.id} {len(cells)} {source_text}"[:length]
            slot = Slot(leaf_id(pattern, text, number), record.base_language)
            cells[slot] = Cell(caller=Value(text, Owner.CALLER))
    planned = plan(blank.with_cells(cells), type_config.only_translating())
    return settle(blank, planned, services.runtime.now(), services.timing)


def _as_billed(services: Services, usage: Usage, model: str, cached: set[tuple[str, int]]) -> Usage:
    """A call's usage with caching: the first writes a long enough prefix, and later ones read it.

    `cached` gains the model and the length of each prefix that is written.
    """
    minimum = services.cache_minimum(model)
    if minimum is None or usage.prefix < minimum:
        return usage
    rest = replace(usage, input=usage.input - usage.prefix)
    if (model, usage.prefix) in cached:
        return replace(rest, cache_read=usage.prefix)
    cached.add((model, usage.prefix))
    return replace(rest, cache_write=usage.prefix)


def _by_budget(meter: Meter, costs: Mapping[Payer, float | None]) -> list[BudgetCost]:
    """For each budget, the costs that count against it, and the least that a payer has left."""
    totals: dict[Limit, float] = defaultdict(float)
    left: dict[Limit, float] = {}
    for payer, usd in costs.items():
        for limit in meter.limits_on(payer):
            totals[limit] += usd or 0
            free = limit.left(payer.lane, meter.spent(limit))
            left[limit] = min(free, left.get(limit, free))
    return [
        BudgetCost(budget=str(limit), cost_usd=usd, left_usd=left[limit])
        for limit, usd in totals.items()
    ]


def estimate_import(
    services: Services,
    lines: Mapping[int, str | bytes],
    import_id: str,
    lane: Lane,
    *,
    restore: bool = False,
) -> tuple[Estimate, dict[int, GlosslineError]]:
    """What importing these lines would cost, and which of them would be refused.

    Work that is already open on their records counts too, as after an interrupted import.
    """
    good, bad = read_lines(services, lines, import_id, restore=restore)
    keys = dict.fromkeys(arrival.key for arrival in good.values())
    edits = {record.key: Change(record, record) for record in services.records.get_many(keys)}
    for number, (instruction, event_id, _) in good.items():
        key = Key(instruction.type, instruction.id)
        old, new = edits.get(key) or Change(Record(key), Record(key))
        try:
            edits[key] = Change(old, record_after(services, new, instruction, event_id, lane))
        except (Invalid, Conflict) as error:
            bad[number] = error
    unfinished = [edit for edit in edits.values() if any(map(edit.new.open_cells, Task))]
    earlier_lines = min(lines, default=1) - 1
    return _estimate_open_work(services, unfinished, earlier_lines), dict(sorted(bad.items()))
