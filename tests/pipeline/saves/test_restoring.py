"""An export that is restored is the same record again, and takes nothing from a newer one."""

import json
from copy import deepcopy

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as runs
from hypothesis import strategies as st

from glossline import row_from_record
from glossline.errors import Park
from tests.support.nested import dish, settings
from tests.support.notes import DOUBT, add_notes
from tests.support.patches import applied
from tests.support.stack import SETTINGS, job, label, with_type


def restore(stack, *exports, id="2"):
    """Under another id, a record is as new to this stack as it is to another."""
    lines = "\n".join(json.dumps({**export, "id": id}) for export in exports)
    reply = stack.api.restore_lines(lines.encode())
    stack.drain()
    return [line.error.code if line.error else "restored" for line in reply.lines]


def exported(stack, type="label", id="1"):
    return {**stack.record(type, id), "id": None, "version": 1}


def restored_events(stack):
    events = [{"detail-type": kind, "detail": detail} for kind, detail in stack.published]
    return [event for event in events if event["detail"].get("id") == "2"]


def assert_restores(stack, type="label"):
    export, calls = exported(stack, type), stack.model.calls()
    assert restore(stack, export) == ["restored"]
    assert exported(stack, type, "2") == export
    version = stack.record(type, "2")["version"]
    assert restore(stack, export) == ["outdated"]
    assert (stack.record(type, "2")["version"], stack.model.calls()) == (version, calls)
    return export


def as_0_2_0_wrote(export):
    export = deepcopy(export)
    abouts = export["provenance"].values()
    entries = [e for about in abouts for e in ([about] if "owner" in about else about.values())]
    for entry in (*entries, *export.get("set_aside", ())):
        for key in ("digest", "source_hash", "overrides_stale", "id", "path", "twin"):
            entry.pop(key, None)
    return export


def about(stack, name="text", language="de", type="label"):
    return stack.record(type, "2")["provenance"][name][language]


@pytest.fixture
def reviewed(stack):
    """A job with a value of every kind."""
    stack.fill(job(title={"en": "Baker", "de": "Bäcker", "pl": "Piekarz"}, summary="Bread"))
    stack.correct("title", "de", "Bäckerin", type="job", editor="desk")
    stack.correct("salary_min", None, None, type="job")
    stack.correct("summary", "pl", "Chleb", type="job")
    more = {"source_version": 7, "service": "default", "context": {"summary": "Food"}}
    title = {"en": "Head baker", "de": "Bäcker", "pl": "Piekarz"}
    stack.fill(job(title=title, summary="Bread", price=5, save=more))
    add_notes(stack, "summary", "de", "job", doubts=[DOUBT])
    evidence = {"field": "description", "start": 2, "end": 8, "quote": "senior"}
    add_notes(stack, "seniority", None, "job", doubts=[DOUBT], evidence=evidence)
    stack.api.approve("job", "1", "summary", language="de")
    stack.api.approve("job", "1", "summary", language="pl")
    return stack


def test_every_owner_author_note_approval_and_override_is_restored(reviewed):
    facts = assert_restores(reviewed, "job")["provenance"]
    assert facts["title"]["de"].keys() >= {"by", "stale", "overrides"}
    assert facts["seniority"].keys() >= {"model", "doubts", "evidence"}

    for language in ("de", "pl"):
        reviewed.api.unapprove("job", "2", "summary", language=language)
    assert about(reviewed, "summary", "de", "job")["doubts"] == [DOUBT]
    assert about(reviewed, "summary", "pl", "job")["stale"]
    reviewed.release("title", "de", "job", "2")
    assert reviewed.texts("title", "job", "2")["de"] == "Bäcker"
    assert about(reviewed, "title", "de", "job") == {"owner": "caller", "stale": True}


def test_an_export_of_0_2_0_is_restored_too(reviewed):
    export, calls = as_0_2_0_wrote(exported(reviewed, "job")), reviewed.model.calls()
    assert restore(reviewed, export) == ["restored"]
    assert (as_0_2_0_wrote(exported(reviewed, "job", "2")), reviewed.model.calls()) == (
        export,
        calls,
    )


def test_a_restored_value_is_known_as_an_echo_and_redone_with_its_source(stack):
    stack.fill(label("Basket"))
    old = assert_restores(stack)["fields"]["text"]
    stack.fill(label({**old, "en": "Trolley"}, "2"))
    assert (about(stack)["owner"], stack.texts(id="2")["de"] != old["de"]) == ("model", True)


def test_a_forced_value_and_a_detected_language_are_restored(stack):
    text = {"en": "Your basket is empty", "de": "Leer"}
    stack.fill(label(text["en"], base_language="auto"), label(text, base_language="auto"))
    stack.fill(label(text, base_language="auto", force_update=True))
    export = assert_restores(stack)
    assert export["detected_by"] in ("detector", "map", "model-a")
    assert export["provenance"]["text"]["de"]["overrides"] == "Leer"


def test_a_failure_is_restored_and_not_paid_for_again(stack):
    stack.model.always = Park("refused", "the model declined")
    stack.fill(job())
    stack.model.always = None
    assert assert_restores(stack, "job")["status"] == "failed"
    assert stack.api.retry({"id": "2", "type": "job"}) == 1


@pytest.mark.parametrize("languages", [["de"], ["de", "pl", "ko"]])
def test_what_the_configuration_has_dropped_or_gained_since_is_restored_as_it_was(stack, languages):
    stack.fill(job(summary="Bread"))
    schema = {"type": "object", "properties": {"remote": {"type": "boolean"}}}
    translate = {"fields": ["title"], "languages": languages}
    stack.deploy(with_type("job", translate=translate, extract={"schema": schema}))
    assert_restores(stack, "job")


@pytest.mark.parametrize("language", ["en", "auto"])
def test_open_work_is_finished_after_a_restore(stack, language):
    stack.save(label("Your basket is empty, so go and add something", base_language=language))
    assert restore(stack, exported(stack)) == ["restored"]
    assert stack.texts(id="2").keys() == {"en", "de", "fr"}


@pytest.mark.parametrize("older", [False, True], ids=["today", "0.2.0"])
def test_a_set_aside_correction_is_restored_and_returns_with_its_item(stack, older):
    stack.deploy(settings())
    stack.fill(dish(steps=["Wash", "Cut"]))
    stack.correct("steps[1]", "de", "Schneiden")
    stack.correct("steps[1]", "fr", "Couper")
    stack.fill(dish(steps=["Wash", "Chop"]))
    if older:
        restore(stack, as_0_2_0_wrote(exported(stack)))
    else:
        assert_restores(stack)
    stack.fill(dish("2", steps=["Cut"]))
    assert stack.texts("steps", id="2") == [{"en": "Cut", "de": "Schneiden", "fr": "Couper"}]
    assert about(stack, "steps[0]").get("stale", False) is older


@pytest.mark.parametrize("is_held", [False, True])
def test_a_restored_set_aside_correction_that_is_echoed_stays_the_editors(stack, is_held):
    stack.deploy(settings())
    stack.fill(dish(steps=["Wash", "Cut"]))
    stack.correct("steps[1]", "de", "Schneiden")
    stack.fill(dish(steps=["Wash"]))
    if is_held:
        stack.fill(dish("2", steps=["Wash"]))
    assert restore(stack, exported(stack)) == ["restored"]

    stack.fill(dish("2", steps=[{"en": "Cut", "de": "Schneiden"}]))
    stack.release("steps[0]", "de", "label", "2")
    stack.drain()

    assert about(stack, "steps[0]")["owner"] == "model"


@pytest.mark.parametrize("is_held", [False, True])
def test_a_consumer_of_the_first_stack_takes_patches_after_a_restore(stack, is_held):
    stack.fill(label("Basket"))
    for text in ("Korb", "Körbchen", "Einkaufskorb", "Tasche", "Beutel"):
        stack.correct("text", "de", text)
    export = stack.record("label", "1")
    row = row_from_record(export)
    if is_held:
        stack.fill(label("Basket", "2"))
    restore(stack, export)

    stack.correct("text", "de", "Warenkorb", id="2")
    stack.drain()

    row = applied(restored_events(stack), row)
    assert (row["fields"]["text"]["de"], row["status"]) == ("Warenkorb", "done")


def test_a_restore_announces_its_values_at_the_version_after_the_exports(stack):
    stack.fill(label("Basket"))
    export = {**exported(stack), "version": 40}
    assert restore(stack, {**export, "version": 2**63}) == ["invalid"]
    assert restore(stack, export) == ["restored"]

    row = applied(restored_events(stack))
    assert (row["fields"]["text"]["de"], row["status"]) == (export["fields"]["text"]["de"], "done")
    assert stack.record("label", "2")["version"] == 41


_SIZES = st.lists(
    st.fixed_dictionaries(
        {"label": st.sampled_from(["Big", "Small"]), "of": st.sampled_from("ab")}
    ),
    max_size=3,
)


@runs(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(saves=st.lists(_SIZES.filter(len), min_size=2, max_size=2), last=_SIZES, name=st.uuids())
def test_a_restored_list_takes_the_next_save_as_the_first_one_does(stack, saves, last, name):
    stack.deploy(settings())
    first, second = (f"{name}-{stack.clock.new_id()}" for _ in range(2))
    for number, sizes in enumerate(saves):
        stack.fill(dish(first, sizes=sizes))
        stack.correct("sizes[0].label", "de", f"Größe {number}", id=first)
    restore(stack, exported(stack, id=first), id=second)
    stack.fill(dish(first, sizes=last), dish(second, sizes=last))
    assert stack.texts("sizes", id=second) == stack.texts("sizes", id=first)


def test_an_edit_of_the_file_is_never_passed_off_as_a_models_or_an_editors(stack):
    stack.fill(label("Basket"))
    export = exported(stack)
    old = dict(export["fields"]["text"])
    export["fields"]["text"] |= {"en": "Trolley", "de": "Wagen"}
    restore(stack, export)
    assert (about(stack), stack.texts(id="2")["de"]) == ({"owner": "caller"}, "Wagen")
    assert stack.texts(id="2")["fr"] != old["fr"]


def test_a_stack_keeps_its_newer_sources_and_corrections_and_gains_the_exports(stack):
    stack.deploy(settings())
    stack.fill(dish(title="Soup", steps=["Wash", "Cut", "Fry"]))
    for name, text in {"title": "Suppe", "steps[0]": "Waschen", "steps[1]": "Schneiden"}.items():
        stack.correct(name, "de", text)
    stack.correct("steps[2]", "de", "Braten")
    stack.fill(dish("2", title="Stew", steps=["Fry", "Wash"]))
    stack.correct("steps[0]", "de", "Anbraten", id="2")
    french = stack.texts("title", id="2")["fr"]

    assert restore(stack, exported(stack)) == ["restored"]

    record = stack.record(id="2")
    assert record["fields"]["title"] == {"en": "Stew", "de": "Suppe", "fr": french}
    assert about(stack, "title")["stale"]
    assert [step["de"] for step in record["fields"]["steps"]] == ["Anbraten", "Waschen"]
    assert [(each["source"], each["value"]) for each in record["set_aside"]] == [
        ("Cut", "Schneiden")
    ]


def test_a_restore_gives_back_the_owners_that_a_plain_import_lost(reviewed):
    export = exported(reviewed, "job")
    reviewed.fill({**export, "id": "2", "provenance": None})
    restore(reviewed, export)
    facts = reviewed.record("job", "2")["provenance"]
    for name in ("summary", "seniority", "skills"):
        assert facts[name] == export["provenance"][name]
    assert facts["title"]["de"] == export["provenance"]["title"]["de"]


def test_an_export_with_a_higher_source_version_brings_its_sources(stack):
    stack.fill(label("Basket", source_version=5), label("Cart", "2", source_version=4))
    stack.correct("text", "de", "Korb")
    assert_restores(stack)


def test_a_restore_undoes_no_release_and_no_delete(stack):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    export = exported(stack)
    stack.release("text", "de")
    stack.drain()
    assert restore(stack, export, id="1") == ["outdated"]
    stack.delete()
    assert restore(stack, export, id="1") == ["outdated"]
    assert "Korb" not in stack.everything_stored()


def test_a_save_that_was_on_its_way_during_a_restore_wins(stack):
    stack.fill(label("Basket"))
    stack.submit(label("Trolley", "2"))
    stack.clock.sleep(5)
    restore(stack, exported(stack))
    assert stack.texts(id="2")["en"] == "Trolley"


def test_a_restored_correction_is_shared_in_a_trusted_type(stack):
    stack.deploy(with_type("label", trusted=False))
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.deploy(SETTINGS)
    assert_restores(stack)
    stack.fill(label("Basket", "3"))
    assert stack.texts(id="3")["de"] == "Korb"


@pytest.mark.parametrize(
    "change",
    [
        {"provenance": {"text": {"de": {"owner": "king"}}}},
        {"provenance": {"text": {"en": {"owner": "model"}}}},
        {"provenance": {"steps[0]": {"de": {"owner": "model"}}}, "leaves": ["steps[0]"]},
        {"provenance": {"text": {"no language!": {"owner": "model"}}}},
        {"provenance": {"text": {"de": {"owner": "model", "approved": {"by": "a", "at": "May"}}}}},
        {
            "set_aside": [
                {
                    "field": "a[0]",
                    "language": "de",
                    "source": "",
                    "value": "",
                    "by": None,
                    "path": ["a", {}],
                }
            ]
        },
        {"omitted_languages": ["fr"]},
    ],
    ids=json.dumps,
)
def test_a_line_that_is_no_whole_export_is_refused_and_stores_nothing(stack, change):
    stack.fill(label("Basket"))
    assert restore(stack, exported(stack) | change, label("Cart")) == ["invalid", "not_an_export"]
    assert stack.stored(id="2").version == 0


def test_a_correction_whose_language_became_the_source_is_restored_to_its_item(stack):
    stack.deploy(settings())
    stack.fill(dish(variants=[{"sku": "a", "name": "Red"}]))
    stack.correct("variants[0].name", "de", "Knallrot")
    stack.fill({**dish(variants=[{"sku": "a", "name": "Rot"}]), "base_language": "de"})
    assert_restores(stack)
    stack.fill(dish("2", variants=[{"sku": "a", "name": "Red"}]))
    assert stack.texts("variants", id="2")[0]["name"]["de"] == "Knallrot"
