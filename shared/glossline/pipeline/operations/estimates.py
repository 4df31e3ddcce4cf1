"""What open work is expected to cost, before any of it is spent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from glossline.errors import Conflict, GlosslineError, Invalid, Park
from glossline.pipeline.changes import Change
from glossline.pipeline.operations.preview import plan_jobs
from glossline.pipeline.saves.imports import read_lines
from glossline.pipeline.saves.save import record_after
from glossline.pipeline.services import Services
from glossline.pipeline.spending import token_counts
from glossline.pipeline.workers.language import with_likely_language
from glossline.ports.engine import Purpose, Usage
from glossline.records.cells import Task
from glossline.records.record import Key, Lane, Record
from glossline.records.settling import fresh_tasks, settle
from glossline.replies import Estimate


def estimate(services: Services, edits: Sequence[Change]) -> Estimate:
    """Of the work that these unwritten edits would open. Repairs are not counted."""
    return _estimate_open_work(services, [edit for edit in edits if fresh_tasks(*edit)])


def _estimate_open_work(services: Services, edits: Sequence[Change]) -> Estimate:
    now = services.runtime.now()
    by_model: dict[str, Counter[str]] = defaultdict(Counter)

    def count(record: Record, expected: Iterable[tuple[Purpose, Usage]]) -> None:
        for purpose, usage in expected:
            model = services.engine(record.key.type, purpose).model
            by_model[model].update(calls=1, **token_counts(usage))

    records = []
    for old, new in edits:
        record, detecting = with_likely_language(services, new)
        records.append(settle(old, record, now, services.timing))
        count(record, detecting)
    for job in plan_jobs(replace(services, meter=services.meter.silent()), records)[1]:
        with suppress(Park):
            count(job.claims[0].record, job.estimate())
    total = sum(by_model.values(), Counter[str]())
    return Estimate(
        records=len(records),
        calls=total["calls"],
        input_tokens=total["input"],
        output_tokens=total["output"],
        cost_usd=services.meter.cost_of(by_model),
    )


def estimate_import(
    services: Services, lines: Mapping[int, str | bytes], import_id: str
) -> tuple[Estimate, dict[int, GlosslineError]]:
    """What importing these lines would cost, and which of them would be refused.

    Work that is already open on their records counts too, as after an interrupted import.
    """
    good, bad = read_lines(services, lines, import_id)
    keys = dict.fromkeys(Key(instruction.type, instruction.id) for instruction, *_ in good.values())
    edits = {record.key: Change(record, record) for record in services.records.get_many(keys)}
    for number, (instruction, event_id, _) in good.items():
        key = Key(instruction.type, instruction.id)
        old, new = edits.get(key) or Change(Record(key), Record(key))
        try:
            edits[key] = Change(old, record_after(services, new, instruction, event_id, Lane.BULK))
        except (Invalid, Conflict) as error:
            bad[number] = error
    unfinished = [edit for edit in edits.values() if any(map(edit.new.open_cells, Task))]
    return _estimate_open_work(services, unfinished), dict(sorted(bad.items()))
