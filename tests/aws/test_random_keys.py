"""A draw scans few items, however large the table is."""

from random import Random
from types import SimpleNamespace

import pytest

from glossline.aws.attributes import to_item
from glossline.aws.record_indexes import RecordIndexes


class SegmentedTable:
    """Deals its records evenly into segments, and counts the items that scans read."""

    runtime = SimpleNamespace(map=map)

    def __init__(self, records):
        self._records = records
        self.items_read = 0

    def pages(self, operation, **asked):
        segment = range(asked["Segment"], self._records, asked["TotalSegments"])
        numbers = segment[: asked.get("Limit")]
        self.items_read += len(numbers)
        page = {"Items": [to_item(record=f"job/{number}") for number in numbers]}
        yield page | ({"LastEvaluatedKey": {}} if len(numbers) < len(segment) else {})


@pytest.mark.parametrize("records", [3_000, 100_000, 10_000_000])
def test_600_random_keys_cost_at_most_2000_items(records):
    table, keys = SegmentedTable(records), set()
    groups = RecordIndexes(table, "records").random_keys("job", Random(0))
    while len(keys) < 600:
        keys.update(next(groups))
    assert table.items_read <= 2000
