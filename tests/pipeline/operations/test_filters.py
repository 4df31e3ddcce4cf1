import pytest

from tests.support.stack import JOB_SCHEMA, job, label, refusal, with_type


def listed(stack, type="job", **filters):
    return [record.id for record in stack.api.list(type, **filters)]


def reprocess(stack, type="job", **body):
    """The ids and cells that were reopened."""
    pages = list(stack.api.reprocess_records({"type": type, **body}))
    records = (stack.stored(type, id) for id in listed(stack, type))
    found = {(r.key.id, *slot) for r in records for slot, cell in r.cells.items() if cell.is_open}
    assert sum(page.records for page in pages) == len({id for id, *_ in found})
    return found


def test_a_search_redoes_only_the_cells_whose_source_has_the_text(stack):
    stack.fill(job("1", summary="Night SHIFTS"), job("2", summary="Days"), job("3", note="shift"))

    assert listed(stack, search="shift") == ["1"]
    assert listed(stack, search="sourdough") == ["1", "2", "3"]
    assert reprocess(stack, search="shift", language="de") == {("1", "summary", "de")}


def test_renaming_an_enum_member_costs_only_the_records_that_hold_it(stack):
    stack.fill(job("1"), job("2", description="A junior role."), job("3", seniority="senior"))
    renamed = {**JOB_SCHEMA["properties"], "seniority": {"enum": ["junior", "mid", "lead"]}}
    assert listed(stack, invalid=True) == []
    stack.deploy(with_type("job", extract={"schema": {**JOB_SCHEMA, "properties": renamed}}))

    assert listed(stack, invalid=True) == ["1", "3"]
    assert reprocess(stack, invalid=True) == {("1", "seniority", None)}
    stack.drain()
    assert listed(stack, invalid=True) == ["3"]


def test_one_cell_must_meet_every_condition(stack):
    stack.fill(job("1", summary="Nights"), job("2"))
    stack.correct("title", "de", "Bäcker", type="job")
    stack.fill(job("1", title="Cook", summary="Nights"))

    assert listed(stack, stale=True) == listed(stack, stale=True, search="cook") == ["1"]
    assert listed(stack, stale=True, search="nights") == []
    assert reprocess(stack, stale=True) == set()


def test_ids_may_hold_commas_and_need_not_exist(stack):
    stack.fill(*(label("Hi", id) for id in ("a,b", "a", "b", "c")))

    assert listed(stack, "label", ids=["c", "a,b", *map(str, range(60))]) == ["a,b", "c"]
    assert listed(stack, "label", ids=[]) == []
    _, page = stack.raw("GET", "/records/{type}", query={"ids": "a,b"}, type="label")
    assert [record["id"] for record in page["records"]] == ["a", "b"]
    assert {id for id, *_ in reprocess(stack, "label", ids=["c", "missing"])} == {"c"}
    assert stack.stored("label", "missing").version == 0


def test_a_limit_counts_reopened_records_over_all_pages(stack, monkeypatch):
    stack.fill(*(label("Hay" if n % 2 else f"Needle {n}", str(n)) for n in range(8)))
    monkeypatch.setattr("glossline.pipeline.operations.reprocess._CHARACTERS_IN_HAND", 60)
    body = {"search": "needle", "limit": 3}

    pages = list(stack.api.reprocess_records({"type": "label", "dry_run": True, **body}))
    assert len(pages) > 1
    assert sum(page.records for page in pages) == 3
    assert {id for id, *_ in reprocess(stack, "label", **body)} == {"0", "2", "4"}


@pytest.mark.parametrize("bad", [{"search": ""}, {"ids": '["1"'}, {"limit": 0}])
def test_a_filter_that_says_nothing_does_not_widen_to_everything(stack, bad):
    body = {"type": "label", **bad}
    assert refusal(stack.api.call, "POST", "/reprocess", body=body) == (400, "invalid")


def test_words_from_two_fields_find_the_record_and_each_cell_that_has_one(stack):
    stack.fill(job("1", summary="Don’t be late"), job("2", summary="Days"))
    stack.fill(job("3", title="Late cook", summary="A baker is never late"))

    assert listed(stack, search="baker late") == ["1", "3"]
    assert listed(stack, search="baker «don't be»") == ["1"]
    assert listed(stack, search="days late") == []
    hits = stack.api.review_cells("job", "de", search="baker late")
    assert {(c.id, c.field) for c in hits} == {("1", "title"), ("1", "summary"), ("3", "summary")}
