"""The metrics from which the shares of doubted, repaired and failed values follow.

CloudWatch bills a metric only for the hours in which it gets a count, so an idle type is free.
"""

from typing import Literal

from glossline.pipeline.services import Services
from glossline.records.cells import EMPTY
from glossline.records.record import Record

ValueOutcome = Literal["Finished", "Doubted", "Repaired", "Failed"]


def count_values(
    services: Services, type_name: str, outcome: ValueOutcome, amount: int = 1
) -> None:
    """Count values for their type, and for the alarm, which watches all types together."""
    if services.is_preview:  # Its values never count as finished, so its repairs must not count.
        return
    services.telemetry.count(f"Values{outcome}", amount, type=type_name)
    services.telemetry.count("AllValues" if outcome == "Finished" else "SuspectValues", amount)


def count_changed_values(services: Services, old: Record, new: Record) -> None:
    """Count the cells that a change has filled or failed. Only a worker knows of repairs."""
    for slot, cell in new.cells.items():
        before = old.cells.get(slot, EMPTY)
        failure = cell.blocked_by
        if failure and not failure.skipped and failure != before.blocked_by:
            count_values(services, new.key.type, "Finished")
            count_values(services, new.key.type, "Failed")
        elif cell.machine and cell.machine != before.machine:
            count_values(services, new.key.type, "Finished")
            if cell.machine.notes.get("doubts"):
                count_values(services, new.key.type, "Doubted")
                services.telemetry.count("ValuesDoubted", task=slot.task)
