"""Extract, then translate."""

import json

import pytest

from glossline import fill, limits
from glossline.errors import BadConfig, Invalid
from glossline.local.configuration import checked
from glossline.records.cells import Slot
from glossline_cli.compare.trials import case_of
from tests.support.patches import applied
from tests.support.products import ROW, open_product, settings
from tests.support.stack import SETTINGS

LANGUAGES = {"en", "de", "fr"}


def owners(record, name):
    return {language: facts["owner"] for language, facts in record["provenance"][name].items()}


def as_line(record):
    return json.dumps(record).encode()


def test_an_extracted_text_is_read_as_a_map_with_its_source(product):
    record = product.fill()
    fields = record["fields"]
    assert record["status"] == "done"
    for texts in (fields["summary"], fields["seo"]["title"], *fields["points"]):
        assert texts.keys() == LANGUAGES
    assert (fields["summary"]["en"], fields["seo"]["score"]) == ("A bright lamp", 3)
    assert owners(record, "summary") == dict.fromkeys(LANGUAGES, "model")
    assert owners(record, "points[1]") == {"de": "model", "fr": "model"}
    plain = product.read(language="de", plain=True)["fields"]
    assert (plain["summary"], plain["points"][0]) == (
        fields["summary"]["de"],
        fields["points"][0]["de"],
    )


def test_a_reply_lists_each_extracted_value_whole_and_then_its_translations(product):
    product.fill()
    record = product.client.get("product", "1")
    cells = {(cell.field, cell.language): cell for cell in record.cells()}
    assert (cells["seo", None].value, cells["seo", None].provenance.owner) == (ROW["seo"], "model")
    assert {language for field, language in cells if field == "seo.title"} == {"de", "fr"}
    assert (record.extraction("summary").owner, record.extraction("title")) == ("model", None)


def test_a_comparison_hides_a_corrected_text_and_takes_it_for_the_reference(product):
    product.fill()
    seo = {"title": "Lamps", "score": 3}
    product.correct("summary", "A dim lamp")
    product.correct("seo", seo)
    case = case_of(product.stack.services, product.drained())
    assert case.references == {Slot("summary"): "A dim lamp", Slot("seo"): seo}
    assert case.record.known_fields() == {}


def test_done_is_announced_only_once_both_tasks_are(product):
    product.fill()
    statuses = [event["detail"]["status"] for event in product.events]
    assert statuses == [*["pending"] * (len(statuses) - 1), "done"]


@pytest.mark.parametrize("language", [None, "en"])
def test_a_corrected_text_loses_its_translations_at_once_and_gets_new_ones(product, language):
    before = product.fill()["fields"]
    product.correct("summary", "A dim lamp", language)
    record = product.read()
    assert (record["status"], record["fields"]["summary"]) == ("pending", {"en": "A dim lamp"})
    after = product.drained()["fields"]
    assert after["summary"]["de"] != before["summary"]["de"]
    assert (after["points"], product.calls("extract")) == (before["points"], 1)


def test_a_text_inside_an_object_is_corrected_through_the_object(product):
    product.fill()
    with pytest.raises(Invalid, match="correct seo"):
        product.correct("seo.title", "Lamps", "en")
    product.correct("seo", {"title": "Lamps", "score": 3})
    title = product.drained()["fields"]["seo"]["title"]
    assert (title.keys(), title["en"]) == (LANGUAGES, "Lamps")


def test_a_supplied_text_is_translated_and_so_is_not_the_models(product):
    record = product.fill(summary={"en": "Our words", "fr": "Nos mots"})
    assert owners(record, "summary") == {"en": "caller", "de": "model", "fr": "caller"}
    assert not any("A bright lamp" in request.messages[0].text for request in product.requests)


def test_a_translation_that_is_supplied_before_its_text_is_kept(product):
    record = product.fill(summary={"de": "Unsere Worte"})
    assert record["fields"]["summary"]["de"] == "Unsere Worte"
    assert owners(record, "summary") == {"en": "model", "de": "caller", "fr": "model"}


def test_a_supplied_translation_of_a_text_that_readers_no_longer_see_is_stale(product):
    product.fill()
    product.correct("summary", "A dim lamp")
    record = product.fill(summary={"en": "A bright lamp", "de": "Eine helle Lampe"})
    assert record["provenance"]["summary"]["de"]["stale"]


def test_a_partial_save_of_one_translation_leaves_the_supplied_text(product):
    product.fill(summary="Our words")
    save = {"type": "product", "id": "1", "partial": True, "fields": {"summary": {"de": "Worte"}}}
    product.client.save(save)
    assert owners(product.drained(), "summary") == {"en": "caller", "de": "caller", "fr": "model"}


def test_a_text_that_is_being_extracted_again_is_not_translated_meanwhile(product):
    product.fill()
    product.row["summary"] = "A tall lamp"
    product.requests.clear()
    product.fill(text="A tall lamp.", save={"languages": ["de", "fr", "it"]})
    assert not any("A bright lamp" in request.messages[0].text for request in product.requests)
    assert product.read()["fields"]["summary"].keys() == {*LANGUAGES, "it"}


def test_the_same_text_from_a_new_extraction_is_not_translated_again(product):
    product.fill()
    calls = product.calls("translate")
    assert product.fill(text="A lamp, of brass.")["status"] == "done"
    assert (product.calls("extract"), product.calls("translate")) == (2, calls)


@pytest.mark.parametrize(("row", "status"), [(dict.fromkeys(ROW), "done"), ("no row", "failed")])
def test_no_text_leaves_no_translation_and_sets_a_correction_aside(product, row, status):
    product.fill()
    product.correct("summary", "Eine helle Lampe", "de")
    product.correct("points[0]", "Aus Messing", "de")
    product.row = row
    record = product.fill(text="Nothing.")
    assert record["status"] == status
    assert [record["fields"].get(name) for name in ROW] == [None] * len(ROW)
    assert {each["value"] for each in record["set_aside"]} == {"Eine helle Lampe", "Aus Messing"}

    product.row = {**ROW, "summary": "A tall lamp"}
    record = product.fill(text="A tall lamp.")
    assert record["fields"]["points"][0]["de"] == "Aus Messing"
    assert record["fields"]["summary"]["de"] == "Eine helle Lampe"
    assert record["provenance"]["summary"]["de"]["stale"]


def test_undoing_a_correction_of_the_text_makes_its_corrected_translation_current(product):
    product.fill()
    product.correct("summary", "Eine helle Lampe", "de")
    before = product.read()["fields"]
    [cell] = product.client.review_cells("product", field="summary")
    [outcome] = product.client.review("product", [cell.decision("correct", value="A dim lamp")])
    [stale] = product.client.review_cells("product", "de", stale=True)
    assert stale.sources == {"summary": "A dim lamp"}
    product.client.review("product", [outcome.cell.decision("undo", change=outcome.change)])
    record = product.drained()
    assert record["fields"] == before
    assert "stale" not in record["provenance"]["summary"]["de"]


def test_a_record_that_is_saved_back_stays_the_models(product):
    first = product.fill()
    product.fill(**first["fields"])
    assert (product.read()["version"], product.calls("extract")) == (first["version"], 1)
    product.row = {**ROW, "summary": "A tall lamp", "points": ["Tall", "Made of brass"]}
    for _ in range(2):
        record = product.fill(**{**first["fields"], "text": "A tall lamp."})
        assert record["fields"]["summary"]["en"] == "A tall lamp"
        assert '"caller"' not in json.dumps(record["provenance"])


def test_a_copy_with_its_provenance_is_extracted_and_translated_anew(product):
    first = product.fill()
    product.row["summary"] = "A tall lamp"
    fields = {**first["fields"], "text": "A tall lamp."}
    record = product.fill("2", **fields, save={"provenance": first["provenance"]})
    assert record["fields"]["summary"]["en"] == "A tall lamp"
    assert '"caller"' not in json.dumps(record["provenance"])


@pytest.mark.parametrize("base_language", ["de", "auto"])
def test_our_values_are_still_echoes_after_the_base_language_changes(product, base_language):
    english = "This lamp is made of brass, and it is very easy to keep it clean in every room."
    german = "Diese Lampe ist aus Messing, und sie ist in jedem Zimmer sehr leicht zu reinigen."
    first = product.fill(text=english, save={"base_language": "auto"})
    assert first["fields"]["summary"].keys() == LANGUAGES
    product.row["summary"] = "Eine helle Lampe"
    fields = {**first["fields"], "title": "Lampe", "text": german}
    for _ in range(2):
        record = product.fill(**fields, save={"base_language": base_language})
        assert record["fields"]["summary"]["de"] == "Eine helle Lampe"
        assert '"caller"' not in json.dumps(record["provenance"])
    row = applied(product.events, {"fields": {"text": german}})
    assert [row["fields"][name] for name in ROW] == [record["fields"][name] for name in ROW]


@pytest.mark.parametrize("is_filled_there", [False, True])
def test_a_restore_keeps_every_owner(product, is_filled_there):
    product.fill()
    product.correct("summary", "Eine helle Lampe", "de")
    product.correct("summary", "A dim lamp")
    product.correct("points", ["Easy to clean", "Made of brass"])
    product.correct("points[0]", "Leicht zu reinigen", "de")
    exported = product.drained()
    with open_product() as other:
        if is_filled_there:
            other.fill()
        calls = other.calls()
        other.client.restore_lines(as_line(exported))
        restored = other.drained()
        assert (restored["fields"], other.calls()) == (exported["fields"], calls)
        for name in ("summary", "points[0]", "points[1]", "seo.title"):
            assert owners(restored, name) == owners(exported, name)
        assert restored["provenance"]["summary"]["de"]["stale"]


def test_reprocessing_the_extraction_translates_what_has_changed(product):
    before = product.fill()["fields"]
    product.row["summary"] = "A tall lamp"
    product.reprocess(task="extract")
    record = product.drained()
    assert record["status"] == "done"
    assert record["fields"]["summary"]["de"] != before["summary"]["de"]
    assert record["fields"]["points"] == before["points"]


def test_a_newly_listed_text_waits_for_a_save_or_reprocess(tmp_path):
    with open_product(settings(["title"]), tmp_path) as product:
        product.fill()
    with open_product(settings(), tmp_path) as product:
        product.correct("title", "Leuchte", "de")
        assert (product.drained()["fields"]["summary"], product.calls()) == ("A bright lamp", 0)
        product.reprocess(missing_only=True)
        fields = product.drained()["fields"]
        assert fields["summary"].keys() == fields["points"][0].keys() == LANGUAGES
        assert product.calls("extract") == 0
    with open_product(settings(["title"]), tmp_path) as product:
        product.correct("points", ["Easy to clean"])
        record = product.fill(**{**fields, "points": None})
        assert record["fields"]["points"] == [fields["points"][1]]
        assert (record["fields"]["summary"], product.calls()) == (fields["summary"], 0)


def test_a_translated_field_that_joins_the_schema_stays_the_callers(tmp_path):
    only_kind = {"type": "object", "properties": {"kind": {"enum": ["lamp"]}}}
    with open_product(settings(schema=only_kind, fields={}), tmp_path) as product:
        before = product.fill(summary="Our words", points=["Ours"])["fields"]
    with open_product(settings(), tmp_path) as product:
        product.reprocess(missing_only=True)
        after = product.drained()["fields"]
        assert (after["summary"], after["points"]) == (before["summary"], before["points"])


def test_more_text_than_can_be_translated_fails_its_field(product, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 30)
    product.row["points"] = [f"Point {number}" for number in range(20)]
    [failure] = product.fill()["failures"]
    assert (failure["code"], failure["field"]) == ("too_large", "points")


def test_a_preview_and_fill_do_both_tasks(product):
    save = {"type": "product", "id": "1", "fields": {"title": "Lamp", "text": "A lamp."}}
    for record in (product.client.preview(save), fill(save, settings())):
        assert record.status == "done"
        assert record.fields["summary"].keys() == record.fields["points"][0].keys() == LANGUAGES


def test_an_estimate_counts_the_translation_of_what_is_yet_to_be_extracted(product):
    save = {"type": "product", "id": "1", "fields": {"text": "A lamp of brass."}}
    estimate = product.client.import_lines(as_line(save), dry_run=True).estimate
    product.client.save(save)
    product.drained()
    assert estimate.calls == product.calls() == 2


@pytest.mark.parametrize("name", ["seo", "seo.score", "seo.titel", "points", "summary[]"])
def test_an_entry_that_reaches_no_extracted_text_is_refused(name):
    with pytest.raises(BadConfig, match="is not a text in the extraction schema") as caught:
        checked(settings([name]))
    assert caught.value.key == f"types.product.translate.fields.{name}"


def test_on_a_deployed_stack_the_worker_hands_over_without_the_sweep(stack):
    stack.deploy({**SETTINGS, "types": settings(["summary", "points[]"])["types"]})
    stack.save({"type": "product", "id": "1", "fields": {"text": "Summary: A bright lamp"}})
    stack.step()
    record = stack.record("product")
    assert (record["status"], record["fields"]["summary"].keys()) == ("done", LANGUAGES)
    stack.delete("product")
    stack.drain()
    assert "bright" not in stack.everything_stored()


def test_the_model_is_told_to_write_in_the_language_that_its_text_is_stored_under(product):
    def last_line():
        asked = [request for request in product.requests if request.purpose == "extract"]
        return asked[-1].messages[0].text.splitlines()[-1]

    product.fill(save={"base_language": "de"})
    assert last_line().endswith("for summary, seo.title, points[], write them in German.")
    product.fill(save={"base_language": "fr"})
    assert last_line().endswith("write them in French.")
