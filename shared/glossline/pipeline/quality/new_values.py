"""Drawing a type's `audit` share of its new values."""

from collections import defaultdict
from collections.abc import Iterable

from glossline.checks.proofreading import position
from glossline.pipeline.changes import Change
from glossline.pipeline.quality.values import audit_of
from glossline.pipeline.services import Services
from glossline.ports.audits import Audit
from glossline.records.cells import EMPTY


def draw_from_changes(services: Services, changes: Iterable[Change]) -> None:
    """Put some of the changes' new values into the audit queue. The others cost no read or write.

    A digest decides, so a change that is announced again draws the same values.
    """
    drawn: dict[str, dict[str, Audit]] = defaultdict(dict)
    for old, new in changes:
        type_config = services.config.types.get(new.key.type)
        if not (type_config and type_config.audit):
            continue
        for slot, cell in new.cells.items():
            is_new = cell.machine != old.cells.get(slot, EMPTY).machine
            audit = audit_of(new, slot) if is_new else None
            if audit and position(audit.place) < type_config.audit:
                drawn[new.key.type][audit.place] = audit
    for type_name, by_place in drawn.items():
        known = services.audits.find(type_name, by_place)
        unknown = [audit for audit in by_place.values() if audit.place not in known]
        services.audits.put(type_name, unknown)
