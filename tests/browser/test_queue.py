"""Working through the queue, searching, and finding one's place again."""

import pytest
from openpyxl import load_workbook

from tests.support.browser import cell, edit, focused, is_on_top, keys, press, sees
from tests.support.notes import DOUBT, add_notes
from tests.support.stack import job, label, with_type

pytestmark = pytest.mark.browser

QUEUE = "queue?type=label&language=de"
GOODS = "apples beans bread butter cakes cheese eggs figs flour grapes honey jam leeks milk nuts"
GOODS = [*GOODS.split(), "oats", "pears", "rice", "salt", "tea"]


@pytest.fixture
def goods(stack):
    return lambda count: stack.fill(*(label(f"Fresh {name}", name) for name in GOODS[:count]))


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr("glossline_cli.review.paging.PAGE_SIZE", 2)


def states(stack, type="label", language="de"):
    return {each.id: each.state for each in stack.api.review_cells(type, language)}


def ids(page):
    return page.locator("[data-record]").all_inner_texts()


def row(page, name):
    return cell(page, f"text in German of {name}")


def test_twenty_values_are_reviewed_and_two_fixed_in_24_keystrokes(stack, visit, goods):
    goods(20)
    page = visit(QUEUE)
    loads, pressed = [], []
    page.on("load", loads.append)
    fixes = {"bread": "Frisches Brot", "milk": "Frische Milch"}

    def strike(*names):
        pressed.extend(names)
        keys(page, *names)

    for name in GOODS:
        if name in fixes:
            strike("Enter", "ControlOrMeta+a")
            page.keyboard.type(fixes[name])
        strike("Enter" if name in fixes else "a")

    sees(page, "This page is done")
    assert (len(pressed), loads) == (24, [])
    assert states(stack) == {name: "corrected" if name in fixes else "approved" for name in GOODS}
    assert {name: stack.texts(id=name)["de"] for name in fixes} == fixes


def test_doubted_and_stale_values_come_first_with_their_reasons(stack, visit, goods):
    goods(4)
    add_notes(stack, "text", "de", id="bread", doubts=[DOUBT])
    stack.correct("text", "de", "Frische Butter", id="butter")
    stack.fill(label("Salted butter", "butter"))
    page = visit("")
    page.get_by_role("region", name="label").get_by_role("link", name="German").click()

    sees(row(page, "bread"), DOUBT["message"])
    sees(row(page, "butter"), "The source has changed")
    assert ids(page) == ["bread", "butter", "apples", "beans"]
    keys(page, "a", "a")
    sees(page, "On this page: 2 to review")
    assert "Doubted" not in row(page, "bread").inner_text()
    page.get_by_role("link", name="Overview").click()
    sees(page, "2 of 4 reviewed")


def test_approving_a_page_spares_changed_and_unsaved_values_and_is_undone(stack, visit, goods):
    goods(4)
    page = visit(QUEUE)
    edit(page, "text in German of beans").fill("Frische Bohnen")
    stack.fill(label("Stale bread", "bread"))

    keys(page, "Escape", "Shift+A")

    sees(page, "Approved 2 values. Not changed: text in German of bread.")
    sees(row(page, "bread"), "Stale bread")
    assert list(states(stack).values()) == ["approved", "unreviewed", "unreviewed", "approved"]
    keys(page, "u")
    sees(page, "Undone: 2 values.")
    assert set(states(stack).values()) == {"unreviewed"}
    sees(row(page, "beans"), "Frische Bohnen")


def test_pages_turn_both_ways_and_undo_returns_to_its_page(stack, visit, goods, small_pages):
    goods(5)
    page = visit(QUEUE)

    keys(page, "Shift+A", "n")
    sees(page, "Page 2.")
    assert (ids(page), focused(page)) == (["bread", "butter"], "bread")
    keys(page, "p")
    sees(row(page, "apples"), "Approved")
    keys(page, "n")
    sees(page, "Page 2.")
    keys(page, "u")

    sees(page, "Undone")
    assert ids(page) == ["apples", "beans"]
    assert set(states(stack).values()) == {"unreviewed"}


def test_no_page_is_turned_over_unsaved_text(visit, goods, small_pages):
    goods(3)
    page = visit(QUEUE)
    box = edit(page, "text in German of apples")
    box.fill("Äpfel")

    keys(page, "Escape", "n")

    sees(page, "Save or discard this text first.")
    keys(page, "j")
    assert (box.inner_text(), focused(page)) == ("Äpfel", "beans")


def test_the_key_in_the_place_of_a_approves_on_an_arabic_keyboard(visit, goods):
    goods(2)
    page = visit(QUEUE)

    row(page, "apples").dispatch_event("keydown", {"key": "ش", "code": "KeyA"})

    sees(row(page, "apples"), "Approved")


def test_the_extracted_fields_are_a_queue_too(stack, visit):
    stack.fill(job())
    page = visit("queue?type=job")
    page.get_by_label("Language").select_option("Extracted fields")
    sees(page, "A senior role.")

    press(page, "Approve the page")

    sees(page, "Approved 3 values.")
    assert {each.state for each in stack.api.review_cells("job")} == {"approved"}


@pytest.mark.parametrize("path", [QUEUE, "records?type=label"])
def test_search_and_place_survive_opening_a_record(stack, visit, goods, small_pages, path):
    goods(4)
    stack.fill(label("Other", "another"))
    page = visit(path)
    keys(page, "/")
    page.keyboard.type("FRESH\n")
    page.get_by_role("link", name="another").wait_for(state="detached")
    keys(page, "n")
    sees(page, "Page 2.")

    keys(page, "j")
    for leave in (page.go_back, page.get_by_role("link", name="Back to the list").click):
        keys(page, "o")
        page.wait_for_url("**/record?*")
        leave()
        page.wait_for_load_state()
        sees(page, "Page 2.")
        page.locator(":is(article, li):focus").wait_for()
        assert (ids(page), focused(page)) == (["bread", "butter"], "butter")
        assert page.get_by_role("searchbox").input_value() == "FRESH"
    keys(page, "p")
    sees(page, "Page 1.")
    assert ids(page) == ["apples", "beans"]


def test_a_search_says_how_far_it_has_looked_and_goes_on(visit, goods, small_pages, monkeypatch):
    monkeypatch.setattr("glossline_cli.review.paging.PATIENCE_SECONDS", 0)
    monkeypatch.setattr("glossline.limits.REVIEW_RECORDS", 2)
    goods(5)

    page = visit("records?type=label&search=Fresh+CAKE")

    sees(page, "Looked through 2 records so far")
    page.get_by_role("link", name="Keep looking").click()
    page.get_by_role("link", name="cakes").wait_for()


def test_escape_stops_a_long_search_at_a_place_that_it_can_go_on_from(visit, goods, monkeypatch):
    monkeypatch.setattr("glossline_cli.review.paging.PATIENCE_SECONDS", 0)
    monkeypatch.setattr("glossline.limits.REVIEW_RECORDS", 2)
    goods(9)
    page, held = visit(f"{QUEUE}&search=fresh+flour"), []
    page.route("**/queue?cursor=*", lambda route: held.append(route), times=1)

    with page.expect_request("**/queue?cursor=*"):
        keys(page, "n")
    while not held:  # The route may be called a moment after the request is seen.
        page.wait_for_timeout(10)
    keys(page, "Escape")
    held[0].continue_()

    sees(page, "Looked through 4 records so far. The rest may hold more.")
    keys(page, "n")
    sees(page, "On this page: 1 to review")
    assert ids(page) == ["flour"]


def test_a_reviewers_workbook_goes_out_and_comes_back(stack, visit, goods, tmp_path):
    goods(3)
    page, path = visit(QUEUE), tmp_path / "عربي.xlsx"
    page.get_by_text("Files").click()
    with page.expect_download() as downloaded:
        press(page, "Workbook")
    downloaded.value.save_as(path)
    book = load_workbook(path)
    for line in book.active.iter_rows():
        for each in line:
            if each.value == stack.texts(id="apples")["de"]:
                each.value = "Frische Äpfel"
    book.save(path)
    stack.fill(label("Stale bread", "bread"))

    page.get_by_label("The reviewer's file").set_input_files(path)
    page.get_by_label("Approve what was left alone").check()
    press(page, "Apply")

    sees(page, "1 approved, 1 corrected, 1 refused.")
    sees(page, "its source changed after the export")
    assert ids(page) == ["bread"]
    assert stack.texts(id="apples")["de"] == "Frische Äpfel"


def test_a_double_click_applies_a_file_once_and_no_name_is_not_ours(stack, visit, goods, tmp_path):
    goods(3)
    page, path = visit(QUEUE), tmp_path / "agency.xlsx"
    page.get_by_text("Files").click()
    with page.expect_download() as downloaded:
        press(page, "Workbook")
    downloaded.value.save_as(path)
    page.get_by_label("The reviewer's file").set_input_files(path)
    page.get_by_label("Approve what was left alone").check()
    uploads = []
    page.on("request", lambda request: "upload" in request.url and uploads.append(request))

    page.get_by_role("button", name="Apply").dblclick(delay=30)

    sees(page, "The file was read: 3 approved.")
    assert len(uploads) == 1
    approval = stack.record(id="apples")["provenance"]["text"]["de"]["approved"]
    assert approval["by"] == "the reviewer of agency.xlsx (local)"


@pytest.mark.parametrize(
    ("name", "content"),
    [("review.csv", "ref,value\n1,Äpfel".encode("cp1252")), ("a.xlsx", b"no"), ("a.xlf", b"<a")],
)
def test_a_bad_file_is_named_with_no_path_or_option(visit, goods, name, content):
    goods(1)
    page = visit(QUEUE)
    page.get_by_text("Files").click()
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("The reviewer's file").set_input_files(file)

    press(page, "Apply")

    said = page.locator(".toast.bad").inner_text()
    assert name in said
    assert "/" not in said
    assert "--" not in said


def test_back_from_a_record_keeps_the_place_among_the_rows_that_are_left(stack, visit):
    stack.fill(*(label(f"Parcel {number}", f"{number:02}") for number in range(45)))
    page = visit(QUEUE)
    keys(page, *["j"] * 10, *["a"] * 20, "k")
    sees(page, "On this page: 25 to review")
    keys(page, "o")
    page.wait_for_url("**/record?*")

    page.go_back()

    page.locator("article:focus").wait_for()
    assert focused(page) == "30"
    assert is_on_top(row(page, "30"))
    keys(page, "a")
    sees(page, "Approved text in German of 30.")


def test_a_key_only_scrolls_to_a_row_that_is_out_of_view(stack, visit, goods):
    goods(20)
    page = visit(QUEUE, viewport={"width": 1280, "height": 400})
    page.evaluate("scrollTo(0, 700)")

    keys(page, "a")

    sees(page, "Press the key again")
    assert set(states(stack).values()) == {"unreviewed"}
    keys(page, "a")
    sees(page, "Approved text in German of apples.")


def test_after_a_language_is_chosen_the_next_key_is_for_the_first_row(stack, visit):
    stack.deploy(with_type("label", translate={"languages": ["de", "ru", "ar"]}))
    stack.fill(label("Basket"))
    page = visit(QUEUE)
    languages = page.get_by_label("Language")

    languages.focus()
    languages.select_option("Russian")
    cell(page, "text in Russian of 1").wait_for()
    keys(page, "a")

    sees(page, "Approved text in Russian of 1.")
    assert languages.input_value() == "ru"


def test_letters_typed_into_a_filter_choose_nothing_until_enter(stack, visit):
    stack.deploy(with_type("label", translate={"languages": ["de", "ru", "ar"]}))
    stack.fill(label("Basket"))
    page = visit(QUEUE)
    page.get_by_label("Language").focus()

    page.keyboard.type("Ara", delay=300)

    assert page.url.endswith("language=de")
    assert {each.state for each in stack.api.review_cells("label", "*")} == {"unreviewed"}


def test_the_status_bar_does_not_cover_save(stack, visit, goods):
    goods(20)
    page = visit(QUEUE, viewport={"width": 375, "height": 667})

    for name in GOODS[1:6]:
        keys(page, "a", "Enter")
        sees(page, "Approved text")
        assert is_on_top(row(page, name).get_by_role("button", name="Save", exact=True))
        keys(page, "Escape")
