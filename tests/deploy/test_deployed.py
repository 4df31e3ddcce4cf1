"""The client of a deployed stack, against a loopback CloudFormation and gateway."""

import hashlib
import hmac
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from urllib.parse import parse_qsl, quote, unquote

import pytest

from glossline.client.api import Client
from glossline.errors import Alert, GlosslineError, NotFound, Unavailable

RECORD = "/records/{type}/{id}"
STACKS = """<DescribeStacksResponse><DescribeStacksResult><Stacks><member><Outputs>
<member><OutputKey>{key}</OutputKey><OutputValue>{url}/v1</OutputValue></member>
</Outputs></member></Stacks></DescribeStacksResult></DescribeStacksResponse>"""
NO_STACK = """<ErrorResponse><Error><Code>ValidationError</Code>
<Message>Stack does not exist</Message></Error></ErrorResponse>"""


class Gateway(BaseHTTPRequestHandler):
    def answer(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/":
            request = {"method": self.command, "target": self.path, "headers": self.headers}
            server.requests.append(SimpleNamespace(**request, body=body))
            status, text = server.replies.pop(0) if server.replies else (200, "{}")
        elif b"StackName=missing" in body:
            status, text = 400, NO_STACK
        else:
            key = "Other" if b"StackName=other" in body else "ApiUrl"
            status, text = 200, STACKS.format(key=key, url=server.url)
        if status:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text.encode())

    do_GET = do_PUT = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        """Keep the tests' output clean."""


@pytest.fixture
def gateway(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.replies = [], []
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        monkeypatch.setattr("glossline.client.deployed.sleep", lambda _: None)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def api(gateway):
    return Client("glossline", region="eu-west-1")


def is_signed(request):
    """Signature Version 4, worked out from the bytes that arrived."""
    scope, names, signature = re.fullmatch(
        r"AWS4-HMAC-SHA256 Credential=testing/(.+), SignedHeaders=(.+), Signature=(.+)",
        request.headers["Authorization"],
    ).groups()
    path, _, query = request.target.partition("?")
    pairs = sorted(f"{quote(k, safe='')}={quote(v, safe='')}" for k, v in parse_qsl(query))
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    content = hashlib.sha256(request.body).hexdigest()
    canonical = "\n".join([request.method, quote(path), "&".join(pairs), headers, names, content])
    digest = hashlib.sha256(canonical.encode()).hexdigest()
    key = b"AWS4testing"
    signed = "\n".join(["AWS4-HMAC-SHA256", request.headers["X-Amz-Date"], scope, digest])
    for part in (*scope.split("/"), signed):
        key = hmac.digest(key, part.encode(), "sha256")
    return scope.endswith("/eu-west-1/execute-api/aws4_request") and key.hex() == signature


@pytest.mark.parametrize("name", ["1", "a/b", "a#b", "100%", "%2F", "a b+c", "a?b=c", "..", "ўзб"])
def test_an_id_arrives_whole_in_a_signed_request(api, gateway, name):
    api.call("PUT", RECORD, query={"service": name}, body={"text": "Köln"}, type="job", id=name)
    [request] = gateway.requests
    path, _, query = request.target.partition("?")
    assert [unquote(step) for step in path.split("/")] == ["", "v1", "records", "job", name]
    assert parse_qsl(query) == [("service", name)]
    assert json.loads(request.body) == {"text": "Köln"}
    assert is_signed(request)


def test_a_403_names_the_permission_and_the_gateways_reason(api, gateway):
    gateway.replies = [(403, '{"message": "Signature expired"}')]
    with pytest.raises(Alert, match=r"execute-api:Invoke on GET /status.*Signature expired") as e:
        api.call("GET", "/status")
    assert e.value.status == 403


def test_our_own_error_passes_through(api, gateway):
    gateway.replies = [(404, '{"error": {"code": "not_found", "message": "job/1 is gone"}}')]
    with pytest.raises(NotFound, match=r"^job/1 is gone$"):
        api.get("job", "1")


@pytest.mark.parametrize("status", [200, 302, 504])
def test_a_reply_that_is_not_ours_is_an_error_and_no_traceback(api, gateway, status):
    gateway.replies = [(status, "<html>")] * 6
    with pytest.raises(GlosslineError, match=f"answered {status}"):
        api.call("GET", "/status")


def test_a_throttled_save_is_sent_again_as_the_same_save(api, gateway):
    gateway.replies = [(429, "{}"), (503, "{}")]
    for _ in range(2):
        api.call("PUT", RECORD, body={"force_update": True}, type="job", id="1")
    keys = [request.headers["Idempotency-Key"] for request in gateway.requests]
    assert keys[0] == keys[1] == keys[2] != keys[3]


def test_a_preview_is_paid_for_once(api, gateway):
    gateway.replies = [(503, "{}")]
    with pytest.raises(Unavailable):
        api.call("POST", "/preview/{type}", body={}, type="job")
    assert len(gateway.requests) == 1


def test_a_dropped_connection_is_named(api, gateway):
    gateway.replies = [(None, "")] * 6
    with pytest.raises(Unavailable, match="cannot be reached"):
        api.call("GET", "/status")


def test_the_url_can_be_overridden(gateway, monkeypatch):
    monkeypatch.setenv("GLOSSLINE_API_URL", f"{gateway.url}/custom/")
    Client("glossline").call("GET", "/status")
    assert gateway.requests[0].target == "/custom/status"


@pytest.mark.parametrize(
    ("name", "profile", "cause"),
    [
        ("missing", None, "does not exist"),
        ("other", None, "no ApiUrl output"),
        ("glossline", "nobody", r"profile \(nobody\)"),
    ],
)
def test_a_wrong_stack_or_profile_gets_a_sentence(gateway, name, profile, cause):
    with pytest.raises(Alert, match=cause):
        Client(name, profile=profile)


@pytest.mark.parametrize(("count", "form"), [(1500, "{:036}"), (40, "{}" + "\N{BREAD}" * 250)])
def test_any_number_of_ids_is_sent_in_urls_that_api_gateway_takes(api, gateway, count, form):
    ids = sorted(form.format(number) for number in range(count))
    reply = '{"records": [], "cells": [], "cursor": null, "looked_at": 0, "looked_through": null}'
    for read in (api.list, api.review_cells):
        gateway.requests, gateway.replies = [], [(200, reply)] * count
        assert list(read("job", ids=ids)) == []
        queries = [dict(parse_qsl(each.target.partition("?")[2])) for each in gateway.requests]
        assert [name for query in queries for name in json.loads(query["ids"])] == ids
        assert max(len(request.target) for request in gateway.requests) < 5_000


def test_one_page_for_too_many_ids_is_refused_with_the_reason(api, gateway):
    with pytest.raises(GlosslineError, match="10,240 characters: name fewer ids"):
        api.review_queue("job", ids=[f"{number:036}" for number in range(300)])
    assert gateway.requests == []
