"""Invited editors in Chromium, on the page that a stack on ministack serves."""

import pytest
from openpyxl import load_workbook

from glossline.client.api import Client
from glossline_cli.deploying.emulator import dummy_session
from tests.deploy.hosted import (
    PASSWORD,
    command,
    give_password,
    hosted_stack,
    invited,
    mails_to,
    sign_in_first_time,
)
from tests.support.browser import CHROMIUM, NO_CHROMIUM, cell, edit, launched, press, sees
from tests.support.stack import label

pytestmark = [pytest.mark.deploy, pytest.mark.skipif(not CHROMIUM, reason=NO_CHROMIUM)]


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    with hosted_stack(tmp_path_factory.mktemp("hosted")) as deployed:
        yield deployed


@pytest.fixture
def api(deployment):
    with Client(url=deployment.variables["GLOSSLINE_API_URL"], session=dummy_session()) as client:
        yield client


@pytest.fixture
def page():
    errors = []
    with launched() as chromium:
        page = chromium.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        yield page
    assert errors == []


def test_an_invited_editor_signs_in_corrects_a_value_signs_out_and_is_removed(
    deployment, api, page
):
    api.save(label("Basket", "basket"))
    api.wait("label", "basket")
    address, first_password = invited(deployment, "anna@example.com", "staff")
    assert address == deployment.outputs["ReviewPageUrl"]
    record = f"{address}/record?type=label&id=basket"
    page.goto(record)
    sign_in_first_time(page, "anna@example.com", first_password)
    assert page.url == record

    edit(page).fill("Korb")
    press(page, "Save")
    sees(cell(page), "Corrected")
    [corrected] = api.review_cells("label", "de", ids=["basket"])
    assert corrected.value == "Korb"
    assert corrected.history[0].by.startswith("anna@example.com (")

    press(page, "Sign out")
    page.wait_for_url(f"{address}/signed-out")
    page.goto(record)
    assert "Korb" not in page.content()

    command(deployment, "uninvite", "anna@example.com")
    give_password(page, "anna@example.com", PASSWORD)
    sees(page, "Incorrect username or password")


def test_an_editor_who_is_limited_to_german_sees_and_changes_nothing_else(
    deployment, api, page, tmp_path
):
    api.save(label("Checkout", "checkout"))
    api.save({"type": "note", "id": "memo", "fields": {"text": "Memo"}})
    api.wait("label", "checkout")
    api.wait("note", "memo")
    [french] = api.review_cells("label", "fr", ids=["checkout"])
    api.review("label", [french.decision("correct", value="Caisse")])
    address, first_password = invited(deployment, "bert@example.com", "german")
    page.goto(address)
    sign_in_first_time(page, "bert@example.com", first_password)
    sees(page, "German")

    for typed in (
        "",
        "record?type=label&id=checkout",
        "record?type=note&id=memo",
        "queue?type=label&language=fr&show=all",
        "queue?type=note&language=fr",
        "queue/record?type=label&id=checkout&language=fr",
        "records?type=label&search=aisse",
        "records?type=note",
    ):
        page.goto(f"{address}/{typed}")
        assert "Caisse" not in page.content(), typed
        assert "Memo" not in page.content(), typed
        assert "Spending" not in page.content(), typed

    def apply_with_value(path, value):
        book = load_workbook(path)
        _, header, *rows = book.active.iter_rows()
        for row in rows:
            named = dict(zip((name.value for name in header), row, strict=True))
            if named["id"].value == "checkout":
                named["value"].value = value
        book.save(path)
        page.goto(f"{address}/queue?type=label&language=de")
        page.get_by_text("Files").click()
        page.get_by_label("The reviewer's file").set_input_files(path)
        press(page, "Apply")

    # Somebody has passed him the French workbook.
    command(deployment, "queue", "label", "--language", "fr", "--out", tmp_path / "fr.xlsx")
    apply_with_value(tmp_path / "fr.xlsx", "Paiement")
    sees(page, "refused")
    assert "Caisse" not in page.content()

    page.get_by_text("Files").click()
    with page.expect_download() as downloaded:
        press(page, "Workbook")
    downloaded.value.save_as(tmp_path / "de.xlsx")
    apply_with_value(tmp_path / "de.xlsx", "Kasse")
    sees(page, "1 corrected")
    texts = api.get("label", "checkout").fields["text"]
    assert texts == {"en": "Checkout", "de": "Kasse", "fr": "Caisse"}


def test_a_second_invitation_replaces_the_groups_and_mistakes_are_named(deployment):
    invited(deployment, "cleo@example.com", "staff")
    invited(deployment, "cleo@example.com", "german")
    user = {"UserPoolId": deployment.outputs["EditorPool"], "Username": "cleo@example.com"}
    groups = deployment.client("cognito-idp").admin_list_groups_for_user(**user)["Groups"]
    assert [group["GroupName"] for group in groups] == ["german"]
    assert len(mails_to(deployment, "cleo@example.com")) == 2

    mistyped = command(deployment, "invite", "dora@example.com", "--group", "germna", check=False)
    assert "there are: staff, german" in mistyped.stderr
    unknown = command(deployment, "uninvite", "dora@example.com", check=False)
    assert "has not been invited" in unknown.stderr
