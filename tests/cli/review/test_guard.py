import re

import pytest

from tests.cli.review.browsing import SECRET, Page
from tests.support.stack import label

RECORD = f"/{SECRET}/record?type=label&id=1"
CORRECT = f"/{SECRET}/changes"


def correct(stack, browser, address=CORRECT, **headers):
    stack.fill(label("Basket"))
    [cell] = stack.api.review_cells("label", "de")
    change = cell.decision("correct", state=cell.state, stored='"Korb"')
    body = {"type": "label", "in_queue": False, "changes": [change]}
    browser.http.post(address, json=body, headers=headers)
    return stack.texts()["de"] == "Korb"


def test_the_pages_own_request_is_accepted(stack, browser):
    assert correct(stack, browser, Origin="http://localhost", **{"Sec-Fetch-Site": "same-origin"})


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "other.example", "Origin": "http://other.example"},
    ],
)
def test_another_site_cannot_post_even_with_the_secret(stack, browser, headers):
    assert not correct(stack, browser, **headers)


@pytest.mark.parametrize("prefix", ["", "/", "/wrong", f"/{SECRET}x", "/s3cre", "/é"])
def test_nothing_is_read_or_written_without_the_secret(stack, browser, prefix):
    assert not correct(stack, browser, CORRECT.replace(f"/{SECRET}", prefix))

    response = browser.http.get(RECORD.replace(f"/{SECRET}", prefix))
    assert response.status_code == 403
    assert SECRET not in response.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:9000"}, 200),
        ({"Host": "other.example:9000"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, 403),
    ],
)
def test_another_site_may_link_to_the_page_but_not_read_it(stack, browser, headers, status):
    stack.save(label("Basket"))

    assert browser.http.get(RECORD, headers=headers).status_code == status


@pytest.mark.parametrize("address", [f"/{SECRET}/", f"/{SECRET}/nothing", "/"])
def test_no_answer_may_be_framed_cached_or_run_inline_code(browser, address):
    headers = browser.http.get(address).headers

    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["Cache-Control"] == "no-store"


def test_a_bug_is_logged_without_its_message(deployed, refusals, capsys, caplog):
    private = "words of a record"
    refusals["/records/{type}/{id}"] = ValueError(private)

    page = deployed.record()

    logged = capsys.readouterr().err + caplog.text
    assert (page.status, "ValueError" in logged) == (500, True)
    assert private not in logged + page.text


def test_a_page_fetches_one_file_because_each_would_start_a_function_cold(browser):
    page = Page(browser.http, browser.http.get(f"/{SECRET}/"))

    files = [each.get("src") or each.get("href") for each in page.all("link") + page.all("*[@src]")]
    [script] = [address for address in files if not address.startswith("data:")]
    assert not re.search(r"(?m)^import ", browser.http.get(script).text)
