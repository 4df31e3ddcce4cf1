import pytest

from glossline.errors import Park
from glossline.pipeline.operations import corrections
from tests.support.notes import DIGESTS, DOUBT, MADE, add_notes
from tests.support.stack import JOB_SCHEMA, SETTINGS, job, label, refusal, with_type


def approve(stack, id="1", **more):
    return stack.api.approve("label", id, "text", language="de", **more)


def german(stack, id="1"):
    return stack.record(id=id)["provenance"]["text"]["de"]


def decision(stack, action, id="1", field="text", language="de", type="label", **more):
    seen = {"version": stack.stored(type, id).version or 1}
    return {"id": id, "field": field, "language": language, "action": action, **seen, **more}


def test_an_approval_keeps_the_owner_clears_the_doubt_and_can_be_withdrawn(stack):
    stack.fill(label("Basket"))
    add_notes(stack, "text", "de", doubts=[DOUBT])
    stack.step()
    doubted, seen = german(stack), stack.record()["version"]

    assert approve(stack, editor="desk", version=seen).state == "approved"
    stack.step()
    about = german(stack)
    assert about.pop("approved")["by"].startswith("desk (")
    assert about == {"owner": "model", "model": "model-a", **DIGESTS}
    assert "doubts" not in stack.patch()[-1]
    assert list(stack.api.list("label", doubted=True)) == []

    stack.api.unapprove("label", "1", "text", language="de", version=seen)
    stack.step()
    assert german(stack) == doubted
    assert stack.patch()[-1]["doubts"] == [DOUBT]


def test_approving_a_value_with_no_doubt_sends_no_event_and_twice_is_once(stack):
    stack.fill(label("Basket"))
    events = len(stack.published)
    first = approve(stack)
    assert approve(stack) == first
    stack.step()
    assert len(stack.published) == events


def test_reprocess_and_force_update_spare_it_and_a_new_source_ends_it(stack):
    stack.fill(label("Basket"))
    approve(stack)
    stack.deploy({**SETTINGS, "model": "model-b"})
    list(stack.api.reprocess_records({"type": "label"}))
    stack.fill(label("Basket", force_update=True))
    about = stack.record()["provenance"]["text"]
    assert (about["de"]["model"], about["fr"]["model"]) == ("model-a", "model-b")

    stack.fill(label("Trolley"))
    assert german(stack) == {"owner": "model", "model": "model-b", **MADE}
    stack.fill(label("Basket"))
    assert "approved" not in german(stack)


def test_what_was_not_shown_cannot_be_approved(stack):
    stack.fill(label("Basket"))
    seen = stack.record()["version"]
    stack.save(label("Trolley"))
    assert refusal(approve, stack, version=seen) == (409, "changed")
    assert refusal(approve, stack) == (409, "no_value")
    seen = stack.record()["version"]
    stack.drain()
    assert refusal(approve, stack, version=seen) == (409, "changed")
    stack.correct("text", "de", "Wagen")
    assert refusal(approve, stack) == (400, "needs_no_approval")


def test_an_answer_that_was_under_way_does_not_replace_an_approved_value(stack):
    stack.fill(label("Basket"))
    stack.deploy({**SETTINGS, "model": "model-b"})
    stack.model.before_answering(lambda: approve(stack))
    stack.fill(label("Basket", force_update=True))
    assert german(stack)["model"] == "model-a"
    assert german(stack)["approved"]


def test_approving_the_old_value_settles_a_redo_that_failed(stack):
    stack.fill(label("Basket", languages=["de"]))
    stack.model.always = Park("refused", "No.")
    stack.fill(label("Basket", languages=["de"], force_update=True))
    assert stack.record()["status"] == "failed"
    approve(stack)
    stack.step()
    assert (stack.record()["status"], stack.failures()) == ("done", [])


def test_a_stale_correction_is_confirmed_for_one_source_only(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill(label("Basket."))
    approve(stack)
    stack.step()
    assert (german(stack)["owner"], "stale" in german(stack)) == ("editor", False)
    assert not stack.patch()[-1].get("stale")
    stack.fill(label("Trolley"))
    assert (german(stack)["stale"], "approved" in german(stack)) == (True, False)


def test_an_approved_copy_outlives_its_original_until_the_approval_is_withdrawn(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill(label("Basket", "copy"))
    approve(stack, "copy")
    stack.release("text", "de")
    stack.drain()
    assert stack.texts(id="copy")["de"] == "Korb"
    stack.api.unapprove("label", "copy", "text", language="de")
    stack.drain()
    assert stack.texts(id="copy")["de"] != "Korb"


@pytest.mark.parametrize("redo", ["save", "reprocess"])
def test_a_real_engine_redoes_an_approved_value_of_the_mock(stack, redo):
    stack.deploy({**SETTINGS, "engine": "mock"})
    stack.fill(label("Basket"))
    approve(stack)
    assert [
        p.records for p in stack.api.reprocess_records({"type": "label", "language": "de"})
    ] == [0]
    stack.deploy(SETTINGS)
    if redo == "save":
        stack.save(label("Basket"))
    else:
        list(stack.api.reprocess_records({"type": "label"}))
    stack.drain()
    assert german(stack) == {"owner": "model", "model": "model-a", **MADE}


def test_a_plain_import_keeps_the_approval_here_and_gives_none_elsewhere(stack):
    stack.fill(label("Basket"))
    approve(stack)
    exported = stack.record()
    stack.bulk([exported, {**exported, "id": "elsewhere"}])
    stack.drain()
    assert stack.record() == exported
    assert stack.texts(id="elsewhere") == stack.texts()
    assert german(stack, "elsewhere").keys().isdisjoint({"approved", "by"})
    assert german(stack, "elsewhere")["owner"] == "model"


def test_a_delete_erases_who_approved(stack):
    stack.fill(label("Basket"))
    approve(stack, editor="night-desk")
    stack.delete()
    assert "night-desk" not in repr(stack.stored())
    stack.fill(label("Basket"))
    assert "approved" not in german(stack)


def test_a_leaf_takes_its_approval_along_when_it_moves(stack):
    stack.deploy(with_type("label", translate={"fields": ["text[]"]}))
    stack.fill(label(["Slice the onions", "Boil the water"]))
    seen = stack.api.approve("label", "1", "text[0]", language="de").version
    stack.fill(label(["Boil the water", "Slice the onions"]))
    states = {c.field: c.state for c in stack.api.review_cells("label", "de")}
    assert states == {"text[0]": "unreviewed", "text[1]": "approved"}
    late = {"language": "de", "version": seen}
    assert refusal(stack.api.approve, "label", "1", "text[0]", **late) == (409, "changed")


def test_an_approved_extracted_field_stays_while_its_row_is_redone(stack):
    stack.fill(job())
    stack.api.approve("job", "1", "seniority")
    stack.deploy({**SETTINGS, "model": "model-b"})
    list(stack.api.reprocess_records({"type": "job"}))
    stack.drain()
    about = stack.record("job")["provenance"]
    assert (about["seniority"]["model"], about["skills"]["model"]) == ("model-a", "model-b")


def test_each_decision_has_its_own_outcome_and_a_record_one_write(stack):
    stack.fill(label("Basket"), label("Hi, {name}", "2"), label("Trolley", "3"))
    decisions = [
        decision(stack, "approve", "3"),
        decision(stack, "correct", "2", value="Hallo"),
        decision(stack, "approve"),
        decision(stack, "approve", "missing"),
        decision(stack, "correct", language="fr", value="Panier \r\n"),
        decision(stack, "correct", language="fr", value="Corbeille"),
        decision(stack, "approve", field="other"),
    ]
    stack.fill(label("Cart", "3"))
    version = stack.record()["version"]

    outcomes = stack.api.review("label", decisions)
    assert [outcome.status for outcome in outcomes] == [409, 422, 200, 404, 200, 409, 404]
    assert outcomes[0].cell.sources == {"text": "Cart"}
    assert (outcomes[5].cell.value, outcomes[5].cell.state) == ("Panier", "corrected")
    assert stack.record()["version"] == version + 1 == outcomes[2].cell.version


def test_two_corrections_that_only_fit_together_are_taken_in_either_order(stack):
    schema = {**JOB_SCHEMA, "properties": {n: {"type": "number"} for n in ("low", "high")}}
    stack.deploy(with_type("job", extract={"schema": schema, "checks": ["low <= high"]}))
    stack.fill(job(low=1, high=2))
    pair = [
        decision(stack, "correct", type="job", field=field, language=None, value=value)
        for field, value in (("low", 50), ("high", 60))
    ]
    assert [outcome.status for outcome in stack.api.review("job", pair)] == [200, 200]


def test_the_client_splits_many_decisions_and_sends_the_late_ones_again(stack, monkeypatch):
    stack.fill(*(label(f"Basket {n}", str(n)) for n in range(5)))
    decisions = [decision(stack, "approve", str(n)) for n in range(5)]
    monkeypatch.setattr("glossline.limits.DECISIONS", 2)
    stack.clock.map = lambda function, items, **_: list(map(function, items))
    real = corrections.existing
    monkeypatch.setattr(corrections, "existing", lambda *a: stack.clock.sleep(20) or real(*a))
    outcomes = stack.api.review("label", decisions)
    assert [(o.cell.id, o.cell.state) for o in outcomes] == [(str(n), "approved") for n in range(5)]


def test_a_dry_run_shows_what_a_release_would_bring_back(stack):
    stack.fill(label("Basket"))
    original = stack.texts()["de"]
    stack.correct("text", "de", "Korb")

    def would_return():
        before = stack.record()
        [outcome] = stack.api.review("label", [decision(stack, "release")], dry_run=True)
        assert (stack.record(), outcome.cell.version) == (before, before["version"])
        return outcome.cell.state, outcome.cell.value

    assert would_return() == ("unreviewed", original)
    stack.fill(label("Trolley"))
    assert would_return() == ("pending", None)


def test_failures_say_when_a_retry_cannot_help_and_can_be_filtered(stack):
    stack.fill(label(" ", "blank"))
    stack.model.always = Park("refused", "No.")
    stack.fill(label("Basket", "refused", languages=["de"]))
    stack.model.always = None

    [blank] = stack.failures(can_retry=False)
    assert (blank["id"], "send some text" in blank["remedy"]) == ("blank", True)
    assert [(f["id"], f["remedy"]) for f in stack.failures(can_retry=True)] == [("refused", None)]
    assert stack.failures(field="other") == []
    assert {f["id"] for f in stack.failures(language="DE")} == {"blank", "refused"}
    assert {f["id"] for f in stack.failures(language="fr")} == {"blank"}

    [page] = stack.api.retry_failures({})
    assert page.records == 1
    assert [(each.code, each.failures) for each in page.not_retried] == [("empty_source", 1)]
