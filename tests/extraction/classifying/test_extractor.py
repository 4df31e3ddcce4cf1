"""A type with `classify`, from its settings to its row."""

import json

import pytest

from glossline.config.compiled import from_compiled, to_compiled
from glossline.errors import BadConfig, Park
from glossline.extraction.classifying.requests import PICKS
from glossline.extraction.proofreader import SecondReading
from glossline.extraction.row import Skipped, Subject
from glossline.local.configuration import check_extraction, checked
from glossline.pipeline.workers.extract import extractor_for
from tests.support.taxonomies import NUMBER, SCHEMAS, Asked, product, question_of, shop, towards

LAMP = {"category": "3", "specs": {"material": "brass", "watts": 40}}
OBJECTION = {"wrong": [{"id": "v1", "reason": "It is a kettle"}]}


def extractor(**settings):
    return extractor_for(checked(shop(**settings)).type("product"))


def subject(known=(), **fields):
    return Subject(product(**fields)["fields"], "en", dict(known))


def values(row):
    return {name: extracted.value for name, extracted in row.values.items()}


def refusal(**settings):
    with pytest.raises(BadConfig) as raised:
        checked(shop(**settings))
    return raised.value.message.removeprefix("types.product.extract")


def picking(*answers):
    """A model that gives these answers to the walk's requests, and then the last one again."""
    left = list(answers)

    def script(request):
        if question := question_of(request):
            answer = left.pop(0) if len(left) > 1 else left[0]
            return towards(answer, question["choices"]) if isinstance(answer, str) else answer
        return None

    return Asked(script)


def test_the_category_is_stored_by_id_and_only_its_schemas_are_sent():
    ask = Asked()
    assert values(extractor().extract(subject(), ask)) == LAMP
    walk, attributes = ask.requests
    assert walk.schema == PICKS
    assert "Brass" not in walk.system
    specs, _null = attributes.schema["properties"]["specs"]["anyOf"]
    assert set(specs["properties"]) == {"material", "watts"}


def test_a_category_with_no_id_is_stored_by_path():
    row = extractor(tree=["Home > Desk Lamps"], schemas=None).extract(subject(), Asked())
    assert values(row) == {"category": "Home > Desk Lamps"}


def test_the_compiled_configuration_carries_the_files():
    config = from_compiled(to_compiled(checked(shop())))
    assert values(extractor_for(config.type("product")).extract(subject(), Asked())) == LAMP
    assert config.type("product").depends_on == {"specs": ("category",)}


@pytest.mark.parametrize(
    ("answer", "row"),
    [
        ({"picks": []}, {"category": None, "specs": None}),
        ("Gift Cards", {"category": "9", "specs": {}}),
    ],
)
def test_no_call_is_made_for_attributes_that_do_not_exist(answer, row):
    ask = picking(answer)
    assert (values(extractor().extract(subject(), ask)), len(ask.requests)) == (row, 1)


@pytest.mark.parametrize("bad", [{"picks": ["77"]}, {"picks": "1"}, {"picks": [1.1, None]}, []])
def test_a_pick_that_was_not_offered_is_asked_about_once_and_never_stored(bad):
    row = extractor().extract(subject(), picking(bad, "Home > Lighting > Desk Lamps"))
    assert (values(row), row.repaired) == (LAMP, True)

    ask = picking(bad)
    with pytest.raises(Park) as raised:
        extractor().extract(subject(), ask)
    assert [finding.code for finding in raised.value.findings] == ["not_offered"]
    assert [request.repair for request in ask.requests] == [False, True]


@pytest.mark.parametrize("given", ["6", 6, "home>kitchen>kettles"])
def test_a_known_category_saves_the_walk_and_chooses_the_attributes(given):
    ask = Asked()
    row = extractor().extract(subject({"category": given}), ask)
    assert values(row) == {"specs": {"material": "brass", "litres": 2}}
    assert not ask.questions


def test_a_known_category_outside_the_tree_leaves_doubted_null_attributes():
    specs = extractor().extract(subject({"category": "77"}), Asked()).values["specs"]
    assert (specs.value, specs.notes["doubts"][0]["code"]) == (None, "unknown_category")


def test_the_first_rule_that_names_a_category_wins():
    rules = {"category": [{"field": "feed"}, {"field": "shelf", "map": {"K": "6"}}]}
    ruled, ask = extractor(rules=rules), Asked()
    by_path = ruled.extract(subject(feed="Outdoors > Tents", shelf="K"), ask).values["category"]
    by_map = ruled.extract(subject(feed="Nowhere", shelf="k"), ask).values["category"]
    assert (by_path.value, by_path.notes, by_path.model) == ("8", {"rule": "feed"}, None)
    assert (by_map.value, ask.questions) == ("6", [])


def test_the_schema_is_filled_beside_two_taxonomies():
    settings = shop(schema={"properties": {"price": NUMBER}})
    brand = {"taxonomy": ["Fjellvind", "Lumo"]}
    settings["types"]["product"]["extract"]["classify"]["brand"] = brand
    both = extractor_for(checked(settings).type("product"))
    row = both.extract(subject(description="By Lumo\nWatts: 40\nPrice: 9"), Asked())
    assert values(row) == {**LAMP, "brand": "Lumo", "price": 9}
    assert both.summary()["extracted"].keys() == values(row).keys()


def test_a_long_text_is_not_repeated_in_the_walk():
    ask = Asked()
    extractor(schemas=None).extract(subject(description="It shines. " * 20_000), ask)
    assert len(ask.requests[0].messages[0].text) < 2_000


@pytest.mark.parametrize(
    ("names", "stored", "calls", "doubts"),
    [([], None, 1, []), (["Fjellvind"], "Fjellvind", 2, []), (["Lumo"], None, 1, ["cut_short"])],
)
def test_a_list_of_50_000_names_is_never_read_whole(names, stored, calls, doubts):
    def script(request):
        return {**towards("Fjellvind", question_of(request)["choices"]), "names": names}

    brands = [*(f"Maker{number}" for number in range(49_999)), "Fjellvind"]
    ask = Asked(script)
    row = extractor(tree=brands, schemas=None).extract(subject(title="Фьельвинд"), ask)
    category = row.values["category"]
    assert (category.value, len(ask.requests)) == (stored, calls)
    assert [doubt["code"] for doubt in category.notes.get("doubts", ())] == doubts
    assert sum(request.estimate_input() for request in ask.requests) < 2_000


def test_the_prefilter_is_asked_once_and_first():
    filtered, ask = extractor(prefilter={"question": "it is a real product"}), Asked()
    assert values(filtered.extract(subject(), ask)) == LAMP
    assert [request.purpose for request in ask.requests] == ["prefilter", "extract", "extract"]
    assert isinstance(filtered.extract(subject(title="not a real product"), ask), Skipped)


def test_an_estimate_has_the_calls_that_are_made():
    reading, ask = extractor(proofread=1), Asked()
    reading.extract(subject(), ask)
    purposes = [purpose for purpose, _ in reading.estimate(subject())]
    assert purposes == [request.purpose for request in ask.requests]


def answering_attributes(**specs):
    return Asked(lambda request: None if question_of(request) else {"specs": specs})


@pytest.mark.parametrize(
    ("settings", "specs", "code"),
    [
        ({}, {"watts": 75}, "ungrounded"),
        ({}, {"material": "gold"}, "schema"),
        ({"checks": ["specs.watts < 10", "specs.litres > 5"]}, {"watts": 40}, "cross_field"),
        (
            {"forbidden": {"metal": {"pattern": "brass", "fields": ["specs.material"]}}},
            {"material": "brass"},
            "forbidden",
        ),
    ],
)
def test_attributes_meet_the_usual_checks(settings, specs, code):
    with pytest.raises(Park) as raised:
        extractor(**settings).extract(subject(), answering_attributes(**specs))
    assert code in [finding.code for finding in raised.value.findings]


def test_an_option_applies_only_to_the_categories_that_have_its_attribute():
    lenient = extractor(fields={"specs.watts": {"if_ungrounded": "null"}})
    lamp = lenient.extract(subject(), answering_attributes(watts=75))
    assert values(lamp)["specs"] == {"watts": None}
    kettle = lenient.extract(subject({"category": "6"}), Asked())
    assert values(kettle)["specs"]["litres"] == 2


def test_attributes_may_be_null_unless_one_of_them_is_required():
    silent = Asked(lambda request: None if question_of(request) else {"specs": None})
    assert values(extractor().extract(subject(), silent))["specs"] is None
    with pytest.raises(Park, match="is required"):
        extractor(schemas={**SCHEMAS, "3": {"required": ["watts"]}}).extract(subject(), silent)


def test_a_child_narrows_its_parents_attribute_and_keeps_its_own_definitions():
    child = {"properties": {"watts": {"$ref": "#/$defs/low"}}, "$defs": {"low": {"maximum": 60}}}
    check = extractor(schemas={**SCHEMAS, "3": child}).check
    assert not check("specs", {"watts": 60, "material": "brass"}, {"category": "3"})
    assert check("specs", {"watts": 61}, {"category": "3"})
    assert check("specs", {"watts": "many"}, {"category": "3"})
    assert not check("specs", {"watts": 61}, {"category": "4"})


@pytest.mark.parametrize(
    ("field", "value", "fault"),
    [
        ("category", "2", None),
        ("category", None, None),
        ("category", "77", "not in the taxonomy"),
        ("category", ["2"], "not in the taxonomy"),
        ("category", "Home > Lighting", "write it as '2'"),
        ("specs", {"watts": 5}, None),
        ("specs", None, None),
        ("specs", {"litres": 5}, "litres"),
        ("specs", "bright", "specs"),
    ],
)
def test_an_editors_value_is_checked_against_the_tree(field, value, fault):
    messages = [finding.message for finding in extractor().check(field, value, {"category": "3"})]
    assert fault in messages[0] if fault else messages == []


def read(*verdicts, second="Home > Kitchen > Kettles", **settings):
    """The category after a second reading with these verdicts, its tally, and the requests."""
    left, reading = list(verdicts), SecondReading()

    def script(request):
        if request.purpose == "extract.proofread":
            return left.pop(0)
        question = question_of(request)
        return towards(second, question["choices"]) if "objection" in question else None

    ask = Asked(script)
    row = extractor(schemas=None, proofread=1, **settings).extract(subject(), ask, reading)
    return row.values["category"], reading.tally, ask.requests


def test_the_second_reading_sees_the_path():
    category, tally, (_, reading) = read({"wrong": []})
    (item,) = json.loads(reading.messages[0].text)["check"]
    assert item["values"] == [["v1", "category", "Home > Lighting > Desk Lamps"]]
    assert (category.value, category.notes, tally.read, tally.doubted) == ("3", {}, 1, 0)


def test_an_objection_that_the_model_accepts_changes_the_category():
    category, tally, _ = read(OBJECTION, {"wrong": []})
    assert (category.value, category.notes["candidate"]) == ("6", "3")
    assert (tally.changed, tally.is_fault, "doubts" in category.notes) == (1, True, False)


def test_the_first_category_stays_doubted_if_its_replacement_is_no_better():
    category, tally, _ = read(OBJECTION, OBJECTION)
    assert (category.value, category.notes["candidate"], tally.changed) == ("3", "6", 0)
    assert category.notes["doubts"][0]["code"] == "proofread"


def test_a_doubted_category_fails_the_row_if_doubts_may_not_be_stored():
    with pytest.raises(Park, match="It is a kettle"):
        read(OBJECTION, second="Home > Lighting > Desk Lamps", on_doubt="fail")


def test_an_objection_that_holds_forbidden_words_is_not_stored():
    category, _, _ = read(OBJECTION, OBJECTION, forbidden={"it": {"pattern": "kettle"}})
    assert "doubts" in category.notes
    assert "kettle" not in json.dumps(category.notes)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"schemas": {"77": {}}}, "attributes.schemas: '77' is no id or path"),
        ({"schemas": {"2": {}, "Home > Lighting": {}}}, "has two schemas"),
        ({"schemas": {"2": []}}, "must have a JSON Schema object"),
        ({"schemas": {"2": {"properties": {"a": {"type": "word"}}}}}, "for 'Home > Lighting'"),
        ({"schemas": "missing.json"}, "attributes.schemas: missing.json: cannot be read"),
        ({"tree": "missing.txt"}, "category.taxonomy: missing.txt cannot be read"),
        ({"rules": {"category": [{"field": "a", "map": {"x": "77"}}]}}, "not in the taxonomy"),
        ({"rules": {"price": [{"field": "a"}]}}, "there is no `schema`"),
        ({"examples": [{"text": "A", "values": {"category": "77"}}]}, "not in the taxonomy"),
        ({"fields": {"specs.wats": {"unit": "W"}}}, "no category has the attribute"),
        ({"schema": {"properties": {"specs": NUMBER}}}, "specs is filled by `classify`"),
        (
            {"schema": {"properties": {"price": NUMBER}}, "checks": ["specs.watts < price"]},
            "compares specs with price",
        ),
        ({"classify": {}}, "needs `schema`, `classify` or both"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    assert message in refusal(**settings)


def test_a_late_faulty_schema_fails_the_build_and_only_its_own_records():
    tree = [f"Kind{number}" for number in range(30)]
    schemas = {name: {"properties": {"watts": NUMBER}, "title": name} for name in tree}
    schemas["Kind29"] = {"properties": {"watts": {"type": "word"}}}
    config = checked(shop(tree, schemas)).type("product")
    with pytest.raises(BadConfig, match="Kind29"):
        check_extraction(config)
    assert extractor_for(config).extract(subject({"category": "Kind28"}), Asked()).values
    with pytest.raises(Park) as raised:
        extractor_for(config).extract(subject({"category": "Kind29"}), Asked())
    assert raised.value.code == "bad_schema"


def test_a_large_enum_still_loads_and_points_to_classify(caplog):
    kinds = {"properties": {"kind": {"enum": [f"kind {number}" for number in range(1_001)]}}}
    config = checked({"types": {"a": {"extract": {"from": ["text"], "schema": kinds}}}})
    assert config.type("a").extracted == ("kind",)
    assert "kind is an enum of 1,001 members" in caplog.text
    assert "classify" in caplog.text
