"""Drawing values for an audit from all of a type's records, without reading them all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random

from glossline import limits
from glossline.pipeline.operations.filters import Filter
from glossline.pipeline.quality.values import audit_of, was_right
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.workers.configurations import Configuration
from glossline.ports.audits import Audit
from glossline.records.cells import Slot
from glossline.records.record import Key, Record
from glossline.text.lookups import batches

# Up to this many records, listing a type's ids costs less than looking for them all over the table.
_SMALL_TYPE_RECORDS = 2_000
_AT_A_TIME = 100


def draw(
    services: Services, type_name: str, sample: int, chosen: Filter, deadline: Deadline
) -> int:
    """Put up to `sample` values that were never drawn into the audit queue. Returns how many.

    It reads records at random, pools their values, and draws from that pool. So each value has the
    same chance, whether its record has one value or fifty.
    """
    random = Random(services.runtime.random())
    records = _random_records(services, type_name, random, deadline)
    # Far more records than values are read, so that the pool has its share of the rare, large ones.
    records_in_a_pool = limits.AUDIT_RECORDS + sample
    drawn: list[Audit] = []
    while len(drawn) < sample:
        pool = _pool(services, type_name, islice(records, records_in_a_pool), chosen)
        if pool is None:
            break
        random.shuffle(pool)
        drawn += islice(_not_yet_drawn(services, type_name, pool), sample - len(drawn))
    services.audits.put(type_name, drawn)
    return len(drawn)


def _random_records(
    services: Services, type_name: str, random: Random, deadline: Deadline
) -> Iterator[Record]:
    """The type's records in a random order, until half of the time has gone."""

    def is_late() -> bool:
        return services.runtime.now() > deadline.halfway

    first_keys = services.records.keys(type_name, None, None, _SMALL_TYPE_RECORDS + 1)
    groups: Iterable[Sequence[Key]]
    if len(first_keys) <= _SMALL_TYPE_RECORDS:
        random.shuffle(first_keys)
        groups = batches(first_keys, _AT_A_TIME)
    else:
        groups = services.records.random_keys(type_name, random)
    for keys in groups:
        for record in services.records.get_many(keys):
            yield record
            if is_late():
                return
        if is_late():
            return


def _pool(
    services: Services, type_name: str, records: Iterable[Record], chosen: Filter
) -> list[Audit] | None:
    """The records' values that the filter chooses. None if there were no records."""
    type_config = services.config.type(type_name)
    pool, has_records = [], False
    for record in records:
        has_records = True
        chooses = chosen.cells_of(record, type_config)
        for slot, cell in record.cells.items():
            if chooses(slot, cell) and (audit := audit_of(record, slot)):
                pool.append((audit, record, slot))
    if not has_records:
        return None
    return list(_without_leftovers(pool, Configuration(services, type_name)))


def _without_leftovers(
    pool: Sequence[tuple[Audit, Record, Slot]], configuration: Configuration
) -> Iterator[Audit]:
    """The pool without the values that `reprocess` left behind from an older configuration.

    It leaves only values that people decided on. Editors pick the bad ones, so these would make
    that configuration look worse than it was. The sign of a reprocess is that a field and language
    has undecided values, but none from that configuration.
    """
    undecided_configs = defaultdict(set)
    for audit, record, slot in pool:
        if was_right(record.cells[slot]) is None:
            undecided_configs[audit.field, audit.language].add(audit.config)
    for audit, record, slot in pool:
        configs = undecided_configs[audit.field, audit.language]
        was_reprocessed = bool(configs) and audit.config not in configs
        if not (was_reprocessed and configuration.has_changed_since(record, slot)):
            yield audit


def _not_yet_drawn(services: Services, type_name: str, pool: Sequence[Audit]) -> Iterator[Audit]:
    for batch in batches(pool, _AT_A_TIME):
        known = services.audits.find(type_name, [audit.place for audit in batch])
        yield from (audit for audit in batch if audit.place not in known)
