import json

from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.records.announcing import announcements
from glossline.records.cells import EMPTY, Slot, Task
from glossline.records.review.reviewing import CellState, state_of
from glossline.records.stored import from_stored, to_stored
from glossline.records.view import provenance, view
from tests.support.histories import STEPS, edit, play

many = settings(max_examples=150)
CELLS = [("title", "de"), ("title", "pl"), ("seniority", None)]
# Few random histories come as far as an approval, so these start with some.
HISTORIES = st.builds(
    lambda answer, steps: [
        ("save", {"title": "Baker", "description": "Cook"}, False),
        *(("answer", task, answer) for task in Task),
        *(("approve", cell) for cell in CELLS),
        *steps,
    ],
    st.sampled_from(["model 1", "model 2"]),
    STEPS,
)


def cell_changes(steps):
    for step, before, after in play(steps):
        for slot in map(Slot._make, CELLS):
            yield step, slot, before.cells.get(slot, EMPTY), after.cells.get(slot, EMPTY)


@many
@given(HISTORIES)
def test_an_approval_lasts_exactly_as_long_as_its_value_and_its_source(steps):
    given_so_far = []
    for step, slot, was, now in cell_changes(steps):
        assert now.approval == now.approved
        given_so_far.append((slot, was.approved))
        if step == ("approve", slot):
            assert now.held == was.held
            assert state_of(now) is CellState.APPROVED
            assert not {"doubts", "stale"} & provenance(now, now.held).keys()
        elif step == ("undo", slot):
            # Undoing a correction brings back the approval that it ended, and makes no new one.
            assert not now.approved or (slot, now.approved) in given_so_far
        elif step == ("unapprove", slot) or (was.held, was.input) != (now.held, now.input):
            assert not now.approved
        else:
            assert now.approved == was.approved


@many
@given(HISTORIES)
def test_only_a_new_source_or_a_person_replaces_an_approved_value(steps):
    for step, _, was, now in cell_changes(steps):
        if was.approved and step[0] not in ("correct", "release", "unapprove", "undo", "delete"):
            saved_anew = (was.input, was.caller) != (now.input, now.caller)
            assert saved_anew or (now.held == was.held and not now.is_open)


@many
@given(HISTORIES)
def test_consumers_hear_of_every_doubt_that_comes_or_goes(steps):
    heard = {}
    for _, before, after in play(steps):
        for event in announcements(before, after):
            heard.update({(e.field, e.language): e for e in getattr(event, "patch", ())})
        for slot, cell in after.cells.items():
            if cell.shows_machine and not cell.stale:
                assert len(heard[slot].doubts or ()) == len(cell.doubts)
            elif cell.editor:
                assert bool(heard[slot].stale) == cell.stale


@many
@given(HISTORIES)
def test_approvals_survive_storage_and_an_echo(steps):
    for _, _, record in play(steps):
        assert from_stored(json.loads(json.dumps(to_stored(record)))).cells == record.cells
        if record.exists:
            echoed = edit(record, ("save", view(record)["fields"], True), 99.0)
            assert all(echoed.cells[s].approved for s, c in record.cells.items() if c.approved)
