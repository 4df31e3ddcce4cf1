from dataclasses import replace

from glossline.records.cells import Cell, Owner, Slot, Task, Value
from glossline.records.record import Key, Record, Status

GERMAN = Slot("text", "de")
OPEN = Cell(Task.TRANSLATE, input="hash", wanted=True)


def test_an_updated_copy_works_out_its_own_open_cells_and_leaves_the_original_alone():
    record = Record(Key("label", "1"), version=1, cells={GERMAN: OPEN})
    assert list(record.open_cells(Task.TRANSLATE)) == [GERMAN]
    cells = {GERMAN: OPEN._replace(machine=Value("Korb", Owner.MODEL, "hash"))}
    filled = record.updated(version=2, cells=cells)
    assert filled == replace(record, version=2, cells=cells)
    assert (filled.status, filled.open_cells(Task.TRANSLATE)) == (Status.DONE, {})
    assert (record.version, record.status) == (1, Status.PENDING)
