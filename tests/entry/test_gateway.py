"""The command line's requests to a deployed stack: retries, proxies and certificates."""
# ruff: noqa: F811

import json
import ssl
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from glossline.client.api import Client
from glossline.client.requests import RECORD
from glossline.errors import Alert, Unavailable
from tests.deploy.test_deployed import Gateway, api, gateway  # noqa: F401
from tests.support.stack import label

THROTTLED_LAMBDA = (500, '{"message": "Internal server error"}')


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("glossline.client.deployed.sleep", lambda _: None)


@pytest.fixture
def secure(tmp_path, monkeypatch, gateway):
    """The gateway again, under TLS with a certificate of its own."""
    pem = tmp_path / "server.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.requests, server.replies, server.pem = [], [], pem
        monkeypatch.setenv("GLOSSLINE_API_URL", f"https://127.0.0.1:{server.server_port}/v1")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def get_status():
    return Client("glossline").call("GET", "/status")


@pytest.mark.parametrize(("method", "resource"), [("PUT", RECORD), ("POST", "/preview/{type}")])
def test_a_throttled_function_is_asked_again_with_the_same_key(api, gateway, method, resource):
    gateway.replies = [THROTTLED_LAMBDA] * 2
    assert api.call(method, resource, body={}, type="job", id="1") == {}
    first, *others = [request.headers["Idempotency-Key"] for request in gateway.requests]
    assert others == [first] * 2


def test_lasting_throttling_ends_with_its_likely_cause(api, gateway):
    gateway.replies = [THROTTLED_LAMBDA] * 20
    with pytest.raises(Unavailable, match="concurrency quota"):
        api.call("GET", "/status")
    assert len(gateway.requests) == 6


def test_a_bug_of_our_own_is_not_asked_again(api, gateway):
    gateway.replies = [(500, json.dumps({"error": {"code": "internal_error", "message": "Bug"}}))]
    with pytest.raises(Alert, match="Bug"):
        api.call("GET", "/status")
    assert len(gateway.requests) == 1


def test_every_write_can_be_repeated_at_once_with_no_second_effect(stack):
    stack.fill(label("Basket"))
    cell = {"field": "text", "language": "de"}
    calls = stack.model.calls()
    for write, calls_needed in (
        (lambda seen: stack.api.correct("label", "1", **cell, **seen, value="Korb"), 0),
        (lambda seen: stack.api.release("label", "1", **cell, **seen), 0),
        (lambda _: stack.save(label("Trolley")), 1),
        (lambda _: list(stack.api.reprocess_records({"type": "label"})), 1),
        (lambda _: stack.delete(), 0),
    ):
        seen = {"version": stack.stored().version}
        write(seen)
        once = [each.held for each in stack.stored().cells.values()]
        write(seen)
        assert [each.held for each in stack.stored().cells.values()] == once
        stack.drain()
        calls += calls_needed
        assert stack.model.calls() == calls


def test_a_private_certificate_is_trusted_only_through_aws_ca_bundle(secure, monkeypatch):
    with pytest.raises(Unavailable, match="SSL"):
        get_status()
    monkeypatch.setenv("AWS_CA_BUNDLE", str(secure.pem))
    assert get_status() == {}


def test_https_proxy_is_used_unless_no_proxy_names_the_host(secure, monkeypatch):
    tunnels = []

    class Proxy(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            tunnels.append(self.path)
            self.send_error(407)

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("https_proxy", "no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("AWS_CA_BUNDLE", str(secure.pem))
        with pytest.raises(Unavailable, match="proxy"):
            get_status()
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert get_status() == {}
        proxy.shutdown()
    assert tunnels == [f"127.0.0.1:{secure.server_port}"]
