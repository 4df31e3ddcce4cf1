"""Whose a value is, and whether what readers see is true."""

import json
from dataclasses import replace

import pytest

from glossline.ports.engine import StopReason
from glossline.ports.storage import Remembered
from glossline.records.record import Key
from glossline.records.saves.erasing import DIGESTS_KEPT_SECONDS, LATE_WRITES_SECONDS
from tests.support.notes import DIGESTS
from tests.support.stack import job, label, stopping, with_type

SALARIES = {
    "type": "object",
    "properties": {"salary_min": {"type": "number"}, "salary_max": {"type": "number"}},
}


def owners(stack, field="text", type="label", id="1"):
    about = stack.record(type, id)["provenance"].get(field, {})
    return {language: facts["owner"] for language, facts in about.items()}


def last_entry(stack, field, language=None):
    return [e for e in stack.patch() if (e["field"], e["language"]) == (field, language)][-1]


def extracting(stack, **values):
    def answer(request, answer):
        return replace(answer, json=values) if request.purpose == "extract" else answer

    stack.model.always = answer


@pytest.mark.parametrize("without", [{"text": None}, {}, {"text": ""}], ids=str)
def test_a_correction_outlives_a_save_without_its_source(stack, without):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill({**label(""), "fields": without}, label("Basket"))
    assert stack.texts()["de"] == last_entry(stack, "text", "de")["value"] == "Korb"
    assert stack.record()["provenance"]["text"]["de"] == {
        "owner": "editor",
        "by": "local",
        **DIGESTS,
    }


def test_a_correction_that_returns_beside_another_source_is_stale(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill(label(None))
    assert stack.record()["fields"] == {}
    stack.fill(label("Trolley"))
    assert stack.record()["provenance"]["text"]["de"]["stale"]


def test_a_correction_outlives_a_time_in_which_its_language_is_the_source(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill(label("Wagen", base_language="de"))
    assert stack.texts()["de"] == "Wagen"
    stack.fill(label("Basket"))
    assert stack.texts()["de"] == "Korb"


def test_values_that_a_database_respelt_are_redone_when_the_source_changes(stack):
    stack.deploy(with_type("job", formats={"title": "html"}))
    extracting(stack, seniority=None, salary_min=40000, skills=["sql", "go"])
    stack.fill(job(title="Night<br>baker", description="40000 a year, for sql and go."))
    titles = {
        tag: text.replace("<br>", "<br/>") for tag, text in stack.texts("title", "job").items()
    }
    echo = {"salary_min": "40000.00", "skills": ["go", "sql"]}
    stack.fill(job(title=titles, description="40000 a year, for sql and go.", **echo))
    extracting(stack, seniority=None, salary_min=50000, skills=["rust"])
    stack.fill(job(title={**titles, "en": "Cook"}, description="50000 a year, for rust.", **echo))
    fields = stack.record("job")["fields"]
    assert (fields["salary_min"], fields["skills"]) == (50000, ["rust"])
    assert "<br" not in fields["title"]["de"]


def test_our_values_are_still_ours_after_a_delete(stack):
    stack.fill(job())
    entity = stack.record("job")["fields"]
    stack.delete("job")
    stack.fill(job(**entity))
    stack.fill(job(**{**entity, "description": "A junior role."}))
    assert stack.record("job")["fields"]["seniority"] == "junior"
    assert owners(stack, "title", "job") == {"de": "model", "pl": "model"}


def test_a_callers_value_is_announced_after_a_delete_so_that_the_erasure_spares_it(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}))
    stack.delete()
    stack.fill(label({"en": "Basket", "de": "Korb"}), label({"en": "Basket", "de": "Wagen"}))
    german = [entry["value"] for entry in stack.patch() if entry["language"] == "de"]
    assert german == ["Korb", "Wagen"]


def test_a_callers_value_that_follows_an_announced_withdrawal_is_announced(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}), label({"en": "", "de": "Korb"}), label(""))
    assert last_entry(stack, "text", "de")["value"] is None
    stack.fill(label({"en": "", "de": "Korb"}))
    assert last_entry(stack, "text", "de")["value"] == "Korb"


def test_a_tombstone_holds_no_text_and_drops_its_digests_in_time(stack):
    stack.fill(label("Basket"))
    german = stack.texts()["de"]
    stack.delete()
    stack.wait(2 * LATE_WRITES_SECONDS, tick=LATE_WRITES_SECONDS)
    digests = [mark for cell in stack.stored().cells.values() for mark in cell.sent]
    assert len(digests) == 2
    assert not any(text in stack.everything_stored() for text in ("Basket", german))
    stack.wait(DIGESTS_KEPT_SECONDS, tick=DIGESTS_KEPT_SECONDS)
    assert not any(mark in stack.everything_stored() for mark in digests)
    assert (stack.stored().deleted, stack.stored().cleanup_at) == (True, 0)


def test_what_a_dying_worker_put_in_memory_after_a_delete_is_erased_within_the_hour(stack):
    stack.fill(label("Basket"))
    stack.delete()
    stack.step()
    late = Remembered("Geheim", "model-a", stack.clock.now(), Key("label", "1"))
    stack.services.memory.remember({"late": late})
    stack.wait(LATE_WRITES_SECONDS + 60, tick=LATE_WRITES_SECONDS / 2)
    assert "Geheim" not in stack.everything_stored()


def test_our_values_are_still_ours_after_a_revert(stack):
    stack.fill(label("Basket", source_version=1))
    first = stack.texts()
    stack.fill(label(first, source_version=2), label({**first, "en": "Trolley"}, source_version=3))
    stack.fill(label(stack.texts(), source_version=4), label(first, source_version=5))
    stack.fill(label({**first, "en": "Bag"}, source_version=6))
    assert owners(stack) == {"de": "model", "fr": "model"}
    assert stack.texts()["de"] != first["de"]


def test_a_revert_to_our_value_withdraws_what_a_person_typed_in_between(stack):
    stack.fill(label("Basket"))
    first = stack.texts()
    stack.fill(label(first), label({**first, "de": "Korb"}), label(first))
    assert (stack.texts(), owners(stack)["de"]) == (first, "model")


def test_a_caller_who_goes_back_to_our_value_is_not_served_their_own_old_one(stack):
    stack.fill(job())
    stack.fill(job(seniority="mid"), job(seniority="senior"))
    assert stack.record("job")["fields"]["seniority"] == "senior"


def test_a_late_echo_of_a_correction_does_not_withdraw_the_value_under_it(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}))
    stack.correct("text", "de", "Warenkorb")
    stack.release("text", "de")
    stack.fill(label({"en": "Basket", "de": "Warenkorb"}))
    assert stack.texts()["de"] == last_entry(stack, "text", "de")["value"] == "Korb"


def test_a_caller_may_reorder_its_own_list(stack):
    stack.fill(job(skills=["go", "sql"]), job(skills=["sql", "go"]))
    assert stack.record("job")["fields"]["skills"] == ["sql", "go"]


@pytest.mark.parametrize("default", [[], {}])
def test_a_columns_empty_default_is_extracted(stack, default):
    stack.fill(job(skills=default))
    assert stack.record("job")["fields"]["skills"] == ["sourdough"]


def test_an_outdated_value_is_withdrawn_when_its_successor_fails(stack):
    stack.fill(job(title="Nut free"))
    stack.model.always = stopping(StopReason.REFUSED)
    stack.fill(job(title="Contains peanuts"))
    assert set(stack.record("job")["fields"]) == {"title", "description"}
    assert stack.texts("title", "job") == {"en": "Contains peanuts"}
    assert last_entry(stack, "title", "de")["value"] is None
    assert last_entry(stack, "seniority")["value"] is None


def test_an_outdated_value_is_withdrawn_when_the_prefilter_skips_the_new_text(stack):
    stack.deploy(with_type("job", extract={"prefilter": {"question": "It is a job ad."}}))
    verdict = {"keep": True, "reason": "So it says."}
    stack.model.always = lambda r, a: replace(a, json=verdict) if r.purpose == "prefilter" else a
    stack.fill(job())
    verdict["keep"] = False
    stack.fill(job(description="Buy cheap watches."))
    assert stack.record("job")["status"] == "skipped"
    assert "seniority" not in stack.record("job")["fields"]
    assert last_entry(stack, "seniority")["replaces"] == "senior"


def test_an_outdated_value_is_withdrawn_when_its_language_is_no_longer_wanted(stack):
    stack.fill(label("Basket"))
    stack.fill(label("Basket", languages=["de"]))
    assert "fr" in stack.texts()
    stack.fill(label("Trolley", languages=["de"]))
    assert (set(stack.texts()), last_entry(stack, "text", "fr")["value"]) == ({"en", "de"}, None)


def test_an_outdated_value_is_withdrawn_when_its_field_has_left_the_schema(stack):
    stack.fill(job())
    stack.deploy(with_type("job", extract={"schema": SALARIES}))
    stack.fill(job(note="not a source"))
    assert stack.record("job")["fields"]["seniority"] == "senior"
    stack.fill(job(description="A junior role."))
    assert "seniority" not in stack.record("job")["fields"]


def test_a_deleted_record_can_be_made_again_after_its_fields_have_left_the_schema(stack):
    stack.fill(job())
    stack.delete("job")
    stack.deploy(with_type("job", extract={"schema": SALARIES}))
    stack.fill(job(seniority="senior"))
    assert stack.record("job")["status"] == "done"


def test_a_value_that_still_fits_its_source_outlives_a_failed_rerun(stack):
    stack.fill(label("Basket"))
    before = stack.texts()
    stack.model.always = stopping(StopReason.REFUSED)
    stack.fill(label("Basket", force_update=True))
    assert (stack.record()["status"], stack.texts()) == ("failed", before)


def test_a_release_never_brings_an_outdated_value_back(stack):
    stack.fill(label("Nut free"))
    stack.correct("text", "de", "Ohne Nüsse")
    stack.fill(label("Contains peanuts"))
    assert "de" not in stack.release("text", "de")["fields"]["text"]


def test_peoples_values_are_announced_as_stale_and_as_fresh_again(stack):
    stack.fill(label({"en": "Basket", "de": "Korb"}))
    stack.correct("text", "fr", "Panier")
    stack.fill(label({"en": "Trolley", "de": "Korb"}))
    entries = [last_entry(stack, "text", language) for language in ("de", "fr")]
    assert [(e["value"], e["owner"], e["stale"]) for e in entries] == [
        ("Korb", "caller", True),
        ("Panier", "editor", True),
    ]
    stack.fill(label({"en": "Basket", "de": "Korb"}))
    assert not any("stale" in last_entry(stack, "text", language) for language in ("de", "fr"))


def test_a_translation_that_becomes_the_source_is_replaced_for_consumers(stack):
    stack.fill(label("Basket"))
    stack.fill(label("Wagen", base_language="de"))
    entry = last_entry(stack, "text", "de")
    assert (entry["value"], entry["owner"]) == ("Wagen", "caller")


@pytest.mark.parametrize(
    "take_away",
    [
        lambda stack: stack.release("text", "de"),
        lambda stack: stack.delete(),
        lambda stack: (stack.fill(label("Trolley")), stack.release("text", "de")),
    ],
    ids=["release", "delete", "release after a new source"],
)
def test_a_copy_of_a_correction_is_redone_when_the_correction_goes(stack, take_away):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Henkelkorb")
    stack.fill(label("Basket", id="2"))
    assert stack.texts(id="2")["de"] == "Henkelkorb"
    take_away(stack)
    stack.drain()
    assert owners(stack, id="2")["de"] == "model"
    if stack.stored().exists:
        stack.api.purge_history("label", "1")
    assert "Henkelkorb" not in stack.everything_stored()


def test_a_copy_follows_a_second_correction(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korp")
    stack.fill(label("Basket", id="2"))
    stack.correct("text", "de", "Korb")
    stack.drain()
    assert stack.texts(id="2")["de"] == "Korb"


@pytest.fixture
def salaries(stack):
    checks = ["salary_min <= salary_max"]
    stack.deploy(with_type("job", extract={"schema": SALARIES, "checks": checks}))
    extracting(stack, salary_min=6000, salary_max=8000)
    stack.fill(job(description="From 6000 to 8000, or 14000 with nights."))
    extracting(stack, salary_min=6000, salary_max=14000)
    return stack


def test_a_value_that_a_release_uncovers_is_checked_and_redone(salaries):
    salaries.correct("salary_max", None, 12000, type="job")
    salaries.correct("salary_min", None, 10000, type="job")
    assert salaries.release("salary_max", None, type="job")["status"] == "pending"
    salaries.drain()
    assert salaries.record("job")["fields"]["salary_max"] == 14000


def test_a_value_that_a_release_uncovers_costs_nothing_if_it_passes(salaries):
    salaries.correct("salary_max", None, 12000, type="job")
    record = salaries.release("salary_max", None, type="job")
    assert (record["status"], record["fields"]["salary_max"]) == ("done", 8000)


def test_a_value_that_a_callers_new_one_contradicts_is_redone(salaries):
    salaries.fill(job(description="From 6000 to 8000, or 14000 with nights.", salary_min=10000))
    assert salaries.record("job")["fields"]["salary_max"] == 14000


def test_only_the_day_of_written_at_asks_for_a_new_extraction(stack):
    for moment in ("2027-03-14T09:00:00Z", "2027-03-14T17:00:00Z", "2027-03-15"):
        stack.fill(job(save={"written_at": moment}))
    assert (stack.model.calls("extract"), stack.record("job")["written_at"]) == (2, "2027-03-15")


def test_an_export_that_is_imported_again_changes_nothing(glossline, tmp_path):
    assert glossline("init").code == 0
    save = job(note=None, languages="German, and some Polish")
    more = {"languages": ["it"], "context": {"title": "A heading"}, "written_at": "2027-03-14"}
    (tmp_path / "one.jsonl").write_text(json.dumps({**save, **more}))
    [before] = glossline("run", "one.jsonl").lines
    assert glossline("export", "--out", "all.csv").code == 0
    assert glossline("import", "all.csv", "--yes").code == 0
    assert glossline("get", "job", "1", "--json").lines == [before]
