"""Who the hosted page lets in, for how long, and where it sends a browser."""

import json
import time
from base64 import urlsafe_b64encode
from urllib.parse import urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import OctKey, RSAKey

from glossline_cli.review.hosting.sign_in import COOKIE, RECHECK_SECONDS, VISIT_SECONDS
from tests.access.callers import BOUND, role
from tests.access.hosted import KEY, PAGE, Visitor, hosted_app, signed
from tests.support.stack import label

RECORD = "/record?type=label&id=1"
HOST = urlsplit(PAGE).hostname


@pytest.fixture(autouse=True)
def filled(stack):
    stack.deploy(BOUND)
    stack.fill(label("Basket"))


@pytest.fixture
def wait(monkeypatch):
    def moved_on(seconds):
        earlier = time.time
        monkeypatch.setattr(time, "time", lambda: earlier() + seconds)

    return moved_on


def is_in(visitor):
    return "Basket" in visitor.get(RECORD).text


def corrects(stack, visitor, **options):
    [cell] = stack.api.review_cells("label", "de")
    change = cell.decision("correct", state=cell.state, stored='"Korb"')
    body = {"type": "label", "in_queue": False, "changes": [change]}
    visitor.post("/changes", json=body, **options)
    return stack.texts()["de"] == "Korb"


def cookie_of(visitor):
    return visitor.http.get_cookie(COOKIE, HOST)


def test_an_editor_comes_back_to_the_address_that_she_asked_for(visitor):
    assert not is_in(visitor)
    assert visitor.sign_in(RECORD).location == PAGE + RECORD
    assert is_in(visitor)
    cookie = cookie_of(visitor)
    assert (cookie.secure, cookie.http_only, cookie.same_site) == (True, True, "Lax")
    assert "frame-ancestors 'none'" in visitor.get(RECORD).headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({}, "anna@example.com"),
        ({"email_verified": False, "name": "boss@example.com"}, "boss@example.com [id-1]"),
        ({"email_verified": "false", "name": "Анна\n"}, "Анна\\n [id-1]"),
        ({"email": "a" * 200 + "@example.com"}, "a" * 200 + "@example.com"),
    ],
)
def test_a_change_carries_a_name_that_the_editor_cannot_choose(
    stack, visitor, provider, claims, name
):
    provider.claims |= claims
    visitor.sign_in()
    assert corrects(stack, visitor)
    [cell] = stack.api.review_cells("label", "de")
    assert cell.history[0].by == f"{name} ({role('page')})"


def unsigned(claims):
    parts = [json.dumps(part).encode() for part in ({"alg": "none", "kid": "key"}, claims)]
    return "".join(f"{urlsafe_b64encode(part).decode().rstrip('=')}." for part in parts)


def with_public_key_as_secret(claims):
    secret = OctKey.import_key(KEY.as_dict(private=False)["n"])
    return jwt.encode({"alg": "HS256", "kid": "key"}, claims, secret)


BAD_TOKENS = {
    "expired": lambda claims: signed(claims | {"exp": claims["iat"] - 600}),
    "for another audience": lambda claims: signed(claims | {"aud": "another-app"}),
    "from another issuer": lambda claims: signed(claims | {"iss": "https://other.example"}),
    "for another sign-in": lambda claims: signed(claims | {"nonce": "another"}),
    "signed with another key": lambda claims: signed(claims, RSAKey.generate_key()),
    "signed with the public key": with_public_key_as_secret,
    "unsigned": unsigned,
    "no token at all": lambda claims: "nonsense",
}


@pytest.mark.parametrize("kind", BAD_TOKENS)
def test_a_bad_token_signs_nobody_in_and_renews_no_visit(visitor, provider, wait, kind):
    provider.sign = BAD_TOKENS[kind]
    assert visitor.sign_in().status_code == 401
    assert not is_in(visitor)

    provider.sign = signed
    visitor.sign_in()
    assert is_in(visitor)
    provider.sign = BAD_TOKENS[kind]
    wait(RECHECK_SECONDS + 1)
    assert visitor.get(RECORD).status_code == 302


def test_an_answer_counts_only_once_and_only_in_the_browser_that_asked(stack, visitor, provider):
    answer = provider.answer_to(visitor.get("/").location)
    other = Visitor(hosted_app(stack, provider), provider)
    other.get("/")
    assert other.get(answer).status_code == 401
    assert not is_in(other)
    assert [visitor.get(answer).status_code for _ in range(2)] == [302, 401]


def test_a_cookie_works_on_every_instance_of_its_own_stack_and_only_unchanged(
    stack, visitor, provider
):
    def is_accepted(value, **options):
        other = Visitor(hosted_app(stack, provider, **options), provider)
        other.http.set_cookie(COOKIE, value, domain=HOST)
        return is_in(other)

    visitor.sign_in()
    value = cookie_of(visitor).value
    assert is_accepted(value)
    assert not is_accepted(value, secret="another stack's secret")
    assert not is_accepted(value[:60] + value[60:].swapcase())
    assert not is_accepted("é")


def test_a_removal_or_a_change_of_groups_takes_effect_within_five_minutes(
    stack, visitor, provider, wait
):
    visitor.sign_in()
    provider.claims["groups"] = "auditors"
    wait(301)
    assert is_in(visitor)
    assert not corrects(stack, visitor)
    provider.is_removed = True
    wait(301)
    assert not is_in(visitor)
    assert "signed out" in visitor.post("/changes").json["problem"]


def test_a_visit_ends_after_twelve_hours_however_often_it_is_renewed(visitor, wait):
    visitor.sign_in()
    wait(VISIT_SECONDS - 60)
    assert is_in(visitor)
    wait(120)
    assert not is_in(visitor)


@pytest.mark.parametrize("refresh_token", [None, "long" * 1000], ids=["none", "too long"])
def test_with_no_usable_refresh_token_a_visit_lasts_five_minutes(
    visitor, provider, wait, refresh_token
):
    provider.refresh_token = refresh_token
    visitor.sign_in()
    assert is_in(visitor)
    assert len(cookie_of(visitor).value) < 4000
    wait(RECHECK_SECONDS + 1)
    assert not is_in(visitor)


def test_signing_out_ends_the_visit_here_and_at_the_provider(visitor, provider, wait):
    visitor.sign_in()
    copy = cookie_of(visitor).value
    assert visitor.post("/sign-out").headers["Refresh"].startswith(f"0; url={provider.url}/logout?")
    assert not is_in(visitor)
    visitor.http.set_cookie(COOKIE, copy, domain=HOST)
    wait(RECHECK_SECONDS + 1)
    assert not is_in(visitor)


def test_nobody_stays_in_while_the_provider_does_not_answer(visitor, provider, wait):
    visitor.sign_in()
    provider.close()
    wait(RECHECK_SECONDS + 1)
    reply = visitor.get(RECORD)
    assert (reply.status_code, "does not answer" in reply.text) == (502, True)


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "https://other.example"},
        {"Origin": f"{PAGE}.other.example"},
        {"Origin": f"http://{HOST}"},
        {"Origin": PAGE, "Sec-Fetch-Site": "same-site"},
        {"Origin": "https://other.example", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_site_can_neither_change_a_value_nor_sign_an_editor_out(stack, visitor, headers):
    visitor.sign_in()
    assert not corrects(stack, visitor, headers=headers)
    assert visitor.post("/sign-out", headers=headers).status_code == 403
    assert corrects(stack, visitor)


@pytest.mark.parametrize(
    "path",
    [
        "//other.example/",
        "/\\other.example",
        "@other.example",
        "/\r\nLocation: https://other.example",
        "https://other.example",
    ],
)
def test_no_address_leads_to_another_site_after_the_sign_in(visitor, provider, path):
    elsewhere = {"next": "https://other.example", "return_to": "https://other.example"}
    overrides = {"PATH_INFO": path, "HTTP_X_FORWARDED_HOST": "other.example"}
    begun = visitor.get("/", query_string=elsewhere, environ_overrides=overrides)
    answer = provider.answer_to(begun.location)
    assert answer.startswith(f"{PAGE}/signed-in?")
    assert visitor.get(f"{answer}&return_to=//other.example").location.startswith(f"{PAGE}/")


def test_tabs_that_sign_in_at_once_each_return_to_their_own_address(visitor, provider):
    addresses = [f"{PAGE}/record?type=label&id={number}" for number in range(3)]
    answers = [provider.answer_to(visitor.get(address).location) for address in addresses]
    assert [visitor.get(answer).location for answer in answers] == addresses
