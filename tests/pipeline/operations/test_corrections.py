import pytest

from glossline.errors import GlosslineError
from tests.support.notes import DIGESTS, MADE
from tests.support.stack import job, label, refusal


def test_a_correction_records_who_made_it_and_is_announced(stack):
    stack.fill(label("Basket"))
    record = stack.correct("text", "DE", "Korb", editor="night desk")
    stack.step()
    assert record["provenance"]["text"]["de"] == {
        "owner": "editor",
        "by": "night desk (local)",
        **DIGESTS,
    }
    [event] = stack.events("RecordCorrected")
    assert [(entry["language"], entry["value"]) for entry in event["patch"]] == [("de", "Korb")]


def test_an_editors_value_outlives_a_rerun_a_new_source_and_the_caller(stack):
    stack.fill(job())
    stack.correct("seniority", None, "mid", type="job")
    stack.fill(
        job(description="A senior role again."), job(description="Junior.", seniority="junior")
    )
    record = stack.record("job")
    assert record["fields"]["seniority"] == "mid"
    assert record["provenance"]["seniority"]["stale"]
    assert {line["winner"] for line in stack.logs() if line.get("message") == "disagreement"} == {
        "editor"
    }


def test_null_is_a_valid_correction(stack):
    stack.fill(job())
    stack.correct("seniority", None, None, type="job")
    stack.fill(job(description="A junior role."))
    assert stack.record("job")["fields"]["seniority"] is None


def test_a_release_brings_back_what_lay_under_the_correction_at_no_cost(stack):
    stack.fill(label({"en": "Basket", "fr": "Panier"}))
    before = stack.texts()
    for language in ("de", "fr"):
        stack.correct("text", language, "Anders")
        stack.release("text", language)
    stack.drain()
    assert (stack.texts(), stack.model.calls()) == (before, 1)
    assert stack.events("RecordCorrected")[-1]["patch"][0]["value"] == "Panier"


def test_a_release_after_a_source_edit_asks_the_model(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill(label("Trolley"))
    assert stack.release("text", "de")["status"] == "pending"
    stack.step()
    assert stack.record()["provenance"]["text"]["de"] == {
        "owner": "model",
        "model": "model-a",
        **MADE,
    }


def test_a_correction_of_an_old_version_is_refused_only_if_that_cell_changed(stack):
    stack.fill(label("Basket"))
    seen = stack.record()["version"]
    stack.correct("text", "de", "Korb", version=seen)
    assert refusal(stack.correct, "text", "de", "Wagen", version=seen) == (409, "changed")
    seen = stack.correct("text", "fr", "Panier", version=seen)["version"]
    stack.save(label("Trolley"))
    assert refusal(stack.correct, "text", "fr", "Corbeille", version=seen) == (409, "changed")


@pytest.mark.parametrize(
    ("field", "language", "value", "named"),
    [
        ("title", "de", "Bäcker {wer}", "{who}"),
        ("title", "de", 7, "string"),
        ("seniority", None, "boss", "junior"),
        ("salary_min", None, "a lot", "number"),
    ],
)
def test_a_correction_must_pass_the_gate_or_the_schema(stack, field, language, value, named):
    stack.fill(job(title="Baker {who}"))
    before = stack.record("job")
    with pytest.raises(GlosslineError) as caught:
        stack.correct(field, language, value, type="job")
    assert caught.value.status == 422
    assert any(named in finding.message for finding in caught.value.findings)
    assert stack.record("job") == before


def test_a_dry_run_changes_nothing(stack):
    stack.fill(label("Basket"))
    before = stack.everything_stored()
    stack.correct("text", "de", "Korb", dry_run=True)
    assert stack.everything_stored() == before


@pytest.mark.parametrize(
    ("field", "language", "expected"),
    [
        ("title", "en", (400, "not_editable")),
        ("description", None, (400, "not_editable")),
        ("title", None, (400, "invalid")),
        ("title", "not a tag", (400, "invalid")),
        ("title", "ja", (404, "no_such_cell")),
        ("colour", None, (404, "no_such_cell")),
    ],
)
def test_only_filled_cells_can_be_corrected(stack, field, language, expected):
    stack.fill(job())
    assert refusal(stack.correct, field, language, "x", type="job") == expected
