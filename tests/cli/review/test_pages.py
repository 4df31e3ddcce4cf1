import json

import pytest

from tests.cli.review.browsing import words
from tests.support.stack import SETTINGS, job, label, with_type

MARKUP = '</textarea><script>alert("x")</script><img src=x> &amp;'
EDITORS_LACK = ("/config", "/status", "/usage", "/failures", "/failures/retry")


def with_evidence(**more):
    return with_type("job", extract={"fields": {"seniority": {"grounding": "evidence"}}}, **more)


def listed(page):
    return [words(link) for link in page.all("ul[@class='card lines']/li/a")]


def marked(page):
    return [mark.text for mark in page.all("mark")]


def test_records_are_listed_by_type_and_status(stack, browser):
    stack.fill(label("Basket", "done"), label(" ", "blank"), job("baker"))

    page = browser.open().follow("label")

    assert listed(page) == ["blank", "done"]
    assert "Basket" in page.text
    assert listed(browser.open().follow("1 record failed")) == ["blank"]


def test_pages_pass_over_deleted_records_and_keep_the_filter(stack, browser, monkeypatch):
    monkeypatch.setattr("glossline_cli.review.paging.PAGE_SIZE", 2)
    stack.fill(*(label("Basket", id) for id in "abcdefg"))
    stack.delete(id="a")
    stack.delete(id="b")
    stack.save(label("Other", "e"))

    assert listed(browser.open("records", type="label")) == ["c", "d"]
    second = browser.open("records", type="label", show="done").follow("Next page")
    assert listed(second) == ["f", "g"]
    assert listed(second.follow("Previous page")) == ["c", "d"]


def test_a_search_shows_the_text_that_it_found_and_puts_a_whole_id_first(stack, browser):
    stack.fill(label("Basket", "a"), label("Trolley", "b"), label("Other", "korb"))
    stack.correct("text", "de", "Der Korb", id="a")

    page = browser.open("records", type="label", search="korb")

    assert listed(page) == ["korb", "a"]
    assert "a Der Korb" in page.text


def test_a_record_shows_its_source_and_who_owns_each_value(stack, browser):
    stack.fill(label({"en": "Basket", "fr": "Panier"}, languages=["de", "fr", "pl"]))
    stack.correct("text", "de", "Korb", editor="ana")

    page = browser.record()

    assert "text English Basket" in page.text
    for language, state, author in [
        ("German", "Korb ✎ Corrected", "by ana (local)"),
        ("French", "Panier ◆ Supplied", "came with the record"),
        ("Polish", "○ Unreviewed", "written by model-a"),
    ]:
        assert state in words(page.cell(f"text in {language}"))
        assert author in words(page.cell(f"text in {language}"))
    assert "Stale" not in page.text


def test_a_copy_of_an_editors_translation_says_that_in_plain_words(stack, browser):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill(label("Basket", "2"))

    assert "copied from an editor's" in words(browser.record(id="2").cell("text in German"))


def test_a_value_whose_source_changed_is_marked_stale(stack, browser):
    stack.fill(label("Basket"))
    stack.correct("text", "de", "Korb")
    stack.fill(label("Trolley"))

    page = browser.record()

    assert "Stale" in words(page.cell("text in German"))
    assert "Stale" not in words(page.cell("text in French"))
    assert "1 corrected 1 stale" in browser.open("records", type="label").text


def test_evidence_is_highlighted_in_the_text_that_the_model_read(stack, local):
    stack.deploy(with_evidence(formats={"description": "html"}))
    stack.fill(job(description="<p>🥖🥖 Caf&eacute;: a <b>senior</b> role.</p>"))

    page = local().record("job")

    [mark] = page.all("mark")
    assert (mark.text, mark.tail.strip()) == ("senior", "role.")
    assert marked(local().open("queue", type="job", language="fields")) == ["senior"]


def test_stale_evidence_is_not_highlighted_even_where_its_offsets_still_fit(stack, local):
    stack.deploy(with_evidence())
    stack.fill(job(description="A senior role."))
    stack.save(job(description="A senior will train you."))

    page = local().record("job")

    assert marked(page) == []
    assert "from an earlier text: senior" in words(page.cell("seniority"))


def test_evidence_is_not_highlighted_after_its_field_changes_format(stack, local):
    stack.deploy(with_evidence())
    stack.fill(job(description="<p>A senior role in a bakery.</p>"))
    assert marked(local().record("job")) == ["senior"]

    stack.deploy(with_evidence(formats={"description": "html"}))

    assert marked(local().record("job")) == []


def test_markup_stays_text_on_every_page(stack, browser):
    fields = {"text": {"en": MARKUP, "de": MARKUP}, MARKUP: MARKUP}
    stack.fill({"type": "label", "id": MARKUP, "fields": fields}, job(description=MARKUP))
    stack.submit({"type": MARKUP, "id": MARKUP})
    stack.step()

    record = browser.record(id=MARKUP)
    pages = [record, browser.record("job"), browser.open("records"), browser.open("failures")]
    pages += [browser.open("records", type="label"), browser.record(id=f"no {MARKUP}")]
    pages += [browser.open("queue", type="label", show="all", search=MARKUP)]

    assert MARKUP in words(record.cell("text in German"))
    for page in pages:
        assert (len(page.all("script")), len(page.all("img"))) == (1, 1)
    assert sum(MARKUP in page.text for page in pages) >= 5


def test_text_carries_its_language_and_direction(stack, browser):
    stack.fill(label("سلة", base_language="ar", languages=["he", "pt_BR"]))

    page = browser.record()

    texts = [(text.get("lang"), text.get("dir")) for text in page.all("div[@lang]")]
    assert texts == [("ar-Arab", "rtl"), ("he-Hebr", "rtl"), ("pt-Latn-BR", "ltr")]


def test_a_record_whose_language_is_not_detected_yet_can_be_shown(stack, browser):
    stack.save(label("Basket", base_language="auto"))

    for path in ("record", "records", "queue"):
        assert (
            browser.open(path, type="label", id="1", show="all" * (path == "queue")).status == 200
        )


@pytest.mark.parametrize("id", ["a/b", "#1", "a?b=c&type=job", "100%", "%2F", "..", " a+b ", "سلة"])
def test_any_id_can_be_opened_and_corrected(stack, browser, id):
    stack.fill(label("Basket", id))

    browser.open("records", type="label").follow(id.strip()).save("text in German", "Korb")

    assert stack.texts(id=id)["de"] == "Korb"


def test_the_overview_shows_the_backlog_and_spending(stack, browser):
    stack.fill(label("Basket"))
    stack.save(label("Trolley", "2"))
    stack.clock.sleep(600)
    spent = stack.api.call("GET", "/usage")["cost_usd"]

    page = browser.open()

    assert "Saved one by one 1 " in page.text
    assert "The oldest has waited 10 minutes" in page.text
    assert f"${spent:.4f} in the last 30 days" in page.text
    assert [bar.get("class") for bar in page.all("svg/rect")] == ["translate"]


def test_the_overview_shows_budgets_and_running_imports(stack, local):
    stack.deploy(with_type("label", budget={"daily_usd": 2}))
    stack.fill(label("Basket", service="shop"))
    stack.api.import_lines(json.dumps(label("Trolley", "2")).encode(), name="labels.csv")

    page = local().open()

    assert "Daily budget of label $0.0" in page.text
    assert [words(each) for each in page.all("td")[:4]] == ["label", "shop", "translate", "model-a"]
    assert "is running: 0 of 2 values filled, in 1 record" in page.text


def test_the_page_says_when_the_mock_is_in_use(stack, local, deployed):
    assert "mock engine" not in local().open().text + deployed.open().text

    stack.deploy({**SETTINGS, "engine": "mock", "model": None})

    for browser in (local(), deployed):
        assert "The mock engine is in use" in browser.open("failures").text


def test_a_role_that_only_reads_and_corrects_can_do_both(stack, deployed, refusals):
    stack.deploy(with_evidence(formats={"description": "html"}))
    stack.fill(job(description="<p>A <b>senior</b> role.</p>"))
    refusals.update(dict.fromkeys(EDITORS_LACK, 403))

    page = deployed.open("records", type="job").follow("1")
    page.save("title in German", "Bäcker")
    page.save("salary_min", "1200")

    assert marked(page) == ["senior"]
    fields = stack.record("job")["fields"]
    assert (fields["title"]["de"], fields["salary_min"]) == ("Bäcker", 1200)


@pytest.mark.parametrize("path", ["", "queue", "records", "failures"])
def test_a_denied_route_gets_a_sentence(deployed, refusals, path):
    refusals.update(dict.fromkeys(EDITORS_LACK, 403))

    page = deployed.open(path)

    assert page.status == 200
    assert "AWS role does not allow" in page.text


@pytest.mark.parametrize(
    ("path", "query", "said"),
    [
        ("record", {"type": "label", "id": "nothing"}, "label/nothing does not exist"),
        ("record", {"type": "label"}, "names no id"),
        ("records", {"type": "nothing"}, "is not configured"),
        ("records", {"show": "nothing"}, "status:"),
        ("queue", {"type": "nothing"}, "is not configured"),
        ("queue", {"type": "label", "language": "?"}, "is not a language tag"),
        ("failures", {"cursor": "nothing"}, "cursor:"),
        ("nothing", {}, "not found"),
    ],
)
def test_a_bad_address_gets_a_sentence(browser, path, query, said):
    assert said in browser.open(path, **query).text
