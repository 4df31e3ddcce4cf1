from hypothesis import given, settings

from glossline.records.announcing import announcements
from glossline.records.cells import Owner, Slot, Task
from glossline.records.record import Status
from glossline.records.view import view
from tests.support.histories import DECISIONS, SAVES, STEPS, edit, play

many = settings(max_examples=300)


@many
@given(STEPS, SAVES)
def test_saving_twice_is_saving_once(steps, save):
    *_, (_, _, once) = play([*steps, save])
    assert edit(once, ("save", save[1], False), 99.0) == once


@many
@given(STEPS)
def test_saving_back_what_was_read_changes_no_owner_and_opens_nothing(steps):
    for _, _, record in play(steps):
        if record.exists:
            echoed = edit(record, ("save", view(record)["fields"], False), 99.0)
            for slot, cell in record.cells.items():
                if cell.task and cell.held and cell.held.data is not None:
                    assert echoed.cells[slot].held == cell.held
            assert all(
                echoed.open_cells(task).keys() <= record.open_cells(task).keys() for task in Task
            )


@many
@given(STEPS)
def test_no_machine_replaces_a_person(steps):
    for step, before, after in play(steps):
        if step[0] in ("answer", "park", "stumble", "retry", "reprocess"):
            for slot, cell in before.cells.items():
                if cell.editor or (cell.caller and not cell.forced):
                    assert after.cells[slot].held == cell.held


@many
@given(STEPS)
def test_open_work_is_always_due_and_nothing_else_is(steps):
    for _, _, record in play(steps):
        assert set(record.due()) == {task for task in Task if record.open_cells(task)}
        assert (record.status is Status.PENDING) == bool(record.due())


@many
@given(STEPS)
def test_patches_carry_every_value_that_is_not_the_callers(steps):
    heard = {}
    for _, before, after in play(steps):
        for event in announcements(before, after):
            if type(event).__name__ == "RecordErased":
                heard.clear()
            heard.update({(e.field, e.language): e.value for e in getattr(event, "patch", ())})
        held = {slot: cell.held for slot, cell in after.cells.items() if cell.held}
        for slot in {*held, *heard}:
            if slot not in held or held[slot].owner is not Owner.CALLER:
                assert heard.get(slot) == (held[slot].data if slot in held else None)


@many
@given(STEPS, DECISIONS)
def test_undoing_a_decision_restores_what_readers_saw(steps, decision):
    played = list(play([*steps, decision, ("undo", decision[1])]))
    if len(played) < 2 or played[-2][0] is not decision:
        return
    (_, before, decided), (_, _, undone) = played[-2:]
    slot = Slot(*decision[1])
    if decided is before or before.cells[slot].is_open or before.cells[slot].set_aside:
        return
    assert {**view(undone), "version": 0} == {**view(before), "version": 0}
