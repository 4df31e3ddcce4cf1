"""The queue, search and progress give the same answers on DynamoDB and, narrowed, on SQLite."""

from types import SimpleNamespace

import pytest

from glossline.client.api import Client
from glossline.errors import Invalid
from glossline.local.configuration import checked
from glossline.local.stack import open_stack
from tests.support.notes import DOUBT, add_notes
from tests.support.stack import SETTINGS, job, label


@pytest.fixture(params=["deployed", "local"])
def place(request):
    if request.param == "deployed":
        yield request.getfixturevalue("stack")
        return
    with open_stack(checked({**SETTINGS, "engine": "mock"}), None, {}) as local:
        api = Client(send=local.send)

        def fill(*saves):
            for save in saves:
                api.save(save)
            local.drain()

        yield SimpleNamespace(api=api, services=local.services, fill=fill)


@pytest.fixture
def mixed(place):
    place.fill(*(label("Basket", id) for id in "ab"), label(" ", "f"))
    place.fill(label("Cart", "c"), label("Door", "d"), label({"en": "Egg", "de": "Ei"}, "e"))
    place.fill(label("Gate", "g"))
    place.api.approve("label", "b", "text", language="de")
    place.api.correct("label", "c", "text", "Wagen", language="de")
    place.api.correct("label", "g", "text", "Tor", language="de")
    place.fill(label("Gates", "g"))
    add_notes(place, "text", "de", id="d", doubts=[DOUBT])
    return place


def queue(place, type="label", language="de", **options):
    cells, cursor = [], None
    while True:
        page = place.api.review_queue(type, language, cursor=cursor, **options)
        cells += page.cells
        if not (cursor := page.cursor):
            return cells


def ids(cells):
    return "".join(cell.id for cell in cells)


def test_doubted_and_stale_cells_come_first_with_their_reasons(mixed):
    cells = queue(mixed)
    assert [(c.id, c.state, [reason.code for reason in c.reasons]) for c in cells] == [
        ("d", "unreviewed", ["number"]),
        ("g", "unreviewed", ["stale"]),
        ("a", "unreviewed", []),
        ("b", "approved", []),
        ("c", "corrected", []),
        ("e", "supplied", []),
        ("f", "failed", ["empty_source"]),
    ]
    assert (cells[1].sources, cells[1].value) == ({"text": "Gates"}, "Tor")
    assert [cell.id for cell in cells if cell.remedy] == ["f"]
    assert all(queue(mixed, limit=limit) == cells for limit in (1, 2, 7))
    assert ids(queue(mixed, language="fr")) == "abcdefg"

    assert ids(queue(mixed, state="unreviewed")) == "dga"
    assert ids(queue(mixed, language="DE", doubted=True)) == "d"
    assert ids(queue(mixed, stale=True)) == "g"
    assert ids(queue(mixed, language="*", ids=["a", "d"])) == "daad"
    assert ids(mixed.api.list("label", unreviewed=True, language="de")) == "adg"

    progress = mixed.api.review_progress("label")
    assert (progress.records, progress.cursor, progress.extracted) == (7, None, None)
    others = dict.fromkeys(("approved", "corrected", "supplied", "failed", "doubted", "stale"), 1)
    assert progress.languages["de"].as_json() == {"unreviewed": 3, "pending": 0, **others}
    assert progress.languages["fr"].unreviewed == 6

    mixed.api.delete("label", "d")
    assert ids(queue(mixed, state="unreviewed")) == "ga"
    assert mixed.api.review_progress("label").languages["de"].doubted == 0


def test_approving_a_page_that_ends_inside_a_record_skips_nothing(place):
    place.fill(job("1"), job("2"))
    approved, cursor = [], None
    while True:
        page = place.api.review_queue("job", state="unreviewed", limit=2, cursor=cursor)
        assert all(cell.sources.keys() == {"title", "description"} for cell in page.cells)
        approved += [place.api.approve("job", cell.id, cell.field) for cell in page.cells]
        if not (cursor := page.cursor):
            break
    assert len(approved) == 6 == place.api.review_progress("job").extracted.approved


def test_search_takes_words_of_a_source_a_value_or_an_id_in_any_case(place):
    place.fill(label("Main street closed", "Road-17"), label("İzmir ΟΔΟΣ 100%", "x"))
    place.api.correct("label", "Road-17", "text", "Hauptstraße gesperrt", language="de")
    for search, found in {
        "CLOSED  main": "Road-17",
        "HAUPTSTRASSE": "Road-17",
        "gesperrt street oad-1": "Road-17",
        "izmir οδος": "x",
        "0%": "x",
        "street izmir": "",
        "m_in": "",
    }.items():
        assert ids(queue(place, search=search)) == found, search
        assert ids(place.api.list("label", search=search)) == found, search
    assert queue(place, language="fr", search="gesperrt") == []
    with pytest.raises(Invalid, match="search"):
        list(place.api.reprocess_records({"type": "label", "search": " "}))


def test_a_doubt_that_the_index_lacks_is_shown_once_all_the_same(stack, monkeypatch):
    stack.fill(label("Basket", "a"), label("Cart", "b"))
    add_notes(stack, "text", "de", id="b", doubts=[DOUBT])
    monkeypatch.setattr(stack.services.records, "keys_to_review", lambda *_: [])
    assert ids(queue(stack)) == "ab"


def test_a_deployed_stack_says_how_far_it_looked(stack, monkeypatch):
    monkeypatch.setattr("glossline.limits.REVIEW_RECORDS", 100)
    stack.bulk([label("Basket", f"{n:03}") for n in range(104)] + [label("Rare", "z")])
    page = stack.api.review_queue("label", "de", search="rare")
    assert (page.cells, page.looked_at, page.looked_through) == ([], 100, "099")
    page = stack.api.review_queue("label", "de", search="rare", cursor=page.cursor)
    assert (ids(page.cells), page.looked_through, page.cursor) == ("z", None, None)

    first = stack.api.review_progress("label")
    rest = stack.api.review_progress("label", first.cursor)
    assert (first.languages["de"].pending, rest.records, rest.cursor) == (100, 5, None)
    whole = stack.api.review_progress("label", whole=True)
    assert (whole.languages["de"].pending, whole.records, whole.cursor) == (105, 105, None)


def test_progress_names_a_records_own_languages_as_people_write_them(place):
    place.fill(label("Basket", languages=["pt_BR", "sr-Latn", "DE"]))
    assert list(place.api.review_progress("label").languages) == ["de", "pt-BR", "sr-Latn"]


def test_a_quoted_phrase_is_found_only_in_its_order(place):
    place.fill(label("Your order", "a"), label("Order your cake", "b"))
    place.fill(label('<a href="/x">Your cake</a>', "c"))
    found = {'"your ORDER"': "a", "your order": "ab", '"your cake" href="/x"': "c", '"': "c"}

    assert {search: ids(queue(place, search=search)) for search in found} == found
