"""What memory costs, and that its cheap layout loses no answer, old or new."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glossline.aws.attributes import to_item
from glossline.aws.memory_table import DynamoMemory
from glossline.contracts.doubts import Doubt
from glossline.pipeline.workers.recollection import MemoryPlace, Recollection
from glossline.ports.storage import Remembered
from glossline.records.record import Key
from tests.pipeline.workers.test_translating import examples
from tests.support.memory import answers
from tests.support.stack import label, with_type
from tests.support.stand_ins.fakes import FakeMemory

SEVEN = ["de", "fr", "es", "it", "nl", "pl", "sv"]


def table_of(stack):
    return stack.local.template.name("MemoryTable")


def units_of(stack, action):
    """Memory's read and write units. Every item here is under a kilobyte."""
    used = Counter()

    def count(params, **_):
        asked = params.get("RequestItems", {}).get(table_of(stack), [])
        if "Keys" in asked:
            used["read"] += len(asked["Keys"]) * (1 if asked["ConsistentRead"] else 0.5)
        elif params.get("TableName") == table_of(stack) and "Item" in params:
            used["write"] += 2
        else:
            used["write"] += sum(1 + ("origin" in w["PutRequest"]["Item"]) for w in asked)

    client = stack.services.memory._aws.client("dynamodb")
    client.meta.events.register("before-parameter-build", count)
    action()
    return dict(used)


@pytest.fixture
def catalog(stack):
    stack.deploy(with_type("label", translate={"languages": SEVEN}))
    stack.fill(label("First", id="first"))
    return stack


def test_a_new_label_in_seven_languages_takes_one_entry(catalog):
    used = units_of(catalog, lambda: catalog.fill(label("Empty your basket")))
    assert used == {"read": 2.5, "write": 2}


def test_so_does_one_whose_caller_gave_some_of_the_languages(catalog):
    catalog.save(label({"en": "Basket", "de": "Korb"}))
    catalog.local.announce()
    assert units_of(catalog, catalog.drain)["write"] == 2


def test_so_does_each_label_in_bulk(catalog):
    catalog.bulk([label(f"Shelf {n}", id=str(n)) for n in range(20)], start_now=True)
    assert units_of(catalog, catalog.drain) == {"read": 40.5, "write": 40}


def test_a_language_that_is_added_is_paid_for_once_and_erased_with_its_own_record(stack):
    stack.fill(label("Zzqq"))
    stack.fill(label("Zzqq", id="2", languages=["de", "ja"]))
    stack.fill(label("Zzqq", id="3", languages=["fr", "ja"]))
    assert stack.model.calls() == 2
    stack.delete(id="1")
    stack.fill(label("Zzqq", id="4", languages=["ja"]))
    assert stack.model.calls() == 2
    for id in "234":
        stack.delete(id=id)
    stack.drain()
    assert "zzqq" not in stack.everything_stored().lower()
    assert stack.services.memory.left_by(Key("label", "2")) == []


def test_a_person_who_translated_every_language_is_found_by_one_entry_for_each_word(catalog):
    texts = {"en": "Basket", **{tag: f"Korb {tag}" for tag in SEVEN}}
    assert units_of(catalog, lambda: catalog.fill(label(texts)))["write"] == 2 + 1
    catalog.fill(label("Empty basket", id="2"))
    assert examples(catalog)["Basket"]["sv"] == "Korb sv"


# The keys under which Glossline 0.1 and 0.2 stored "Basket", and the word's example, for `label`.
OLD_ENTRIES = {
    "0fa17778ddfdfc55c96b541b22ca0a6b": {"text": "Alter Korb", "model": "model-old"},
    "36d1e6e0dee04dba4c47952643541219": {"text": "Vieux panier", "model": "model-old"},
    "98d5e5f9d8e62f32353b1cf993c0d636": {"text": "Panier"},
    "12920434e0878f4f6c4ef94c47fc2284": {"text": ""},
}


@pytest.fixture
def upgraded(stack):
    dynamodb = stack.local.emulator.client("dynamodb")
    for key, entry in OLD_ENTRIES.items():
        item = to_item(entry=key, at=stack.clock.now() - 60, origin="label/old", **entry)
        dynamodb.put_item(TableName=table_of(stack), Item=item)
    return stack


def test_entries_of_earlier_releases_are_used_and_erased(upgraded):
    upgraded.fill(label("Help", id="old"), label("Basket"))
    assert upgraded.texts() == {"en": "Basket", "de": "Alter Korb", "fr": "Panier"}
    upgraded.delete(id="old")
    assert upgraded.services.memory.recall(OLD_ENTRIES) == {}


def test_an_example_that_an_earlier_release_indexed_is_found(upgraded, monkeypatch):
    monkeypatch.setattr("glossline.pipeline.announce.index_examples", lambda *_: None)
    upgraded.fill(label({"en": "Empty the basket", "de": "Korb leeren"}, id="old"))
    upgraded.fill(label("Share the basket"))
    assert examples(upgraded) == {"Empty the basket": {"de": "Korb leeren"}}


def test_every_process_agrees_on_whether_the_table_is_old(stack):
    stack.fill(label("Basket"))
    later = DynamoMemory(stack.services.memory._aws, table_of(stack))
    assert not later.predates_markers()


LANGUAGES = st.sets(st.sampled_from(["de", "fr", "es", "ja"]), min_size=1).map(sorted)


def place(language):
    return MemoryPlace(language, "mark", "all:text", full_at=3, joins=language != "ja")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("ABC"), st.none() | LANGUAGES), max_size=10))
def test_workers_that_interleave_never_lose_a_language(steps):
    """A step with no languages starts a worker's next run. Each worker has a record of its own."""
    memory, places = FakeMemory(lambda: 0), [place(tag) for tag in ("de", "fr", "es", "ja")]
    runs, paid, written = {}, set(), set()
    for at, (worker, languages) in enumerate(steps):
        if languages is None or worker not in runs:
            runs[worker] = Recollection(memory, places)
        origin = Key("label", worker)
        answer = Remembered("", "model", at, origin, (Doubt("code", "Sure?"),))
        new = {place(tag): replace(answer, text=f"{tag} {at}") for tag in languages or ()}
        runs[worker].add({origin: new}, {})
        paid |= new.keys()
        written |= set(new.values())
        now = Recollection(memory, places)
        assert {p for p in places if now.at(p)} == paid
        assert {a for a in answers(memory.entries) if a.model} <= written


def test_a_value_that_a_person_approved_is_an_example(stack):
    stack.fill(label("Empty the basket"))
    stack.api.approve("label", "1", "text", language="de")
    stack.step()
    stack.fill(label("Share the basket", id="2"))
    assert examples(stack) == {"Empty the basket": {"de": stack.texts()["de"]}}
