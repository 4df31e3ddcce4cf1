"""boto3 clients over TLS, against a loopback server that closes each connection."""

import ssl
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from glossline.aws.clients import Aws, AwsError
from glossline.aws.runtime import SystemRuntime
from tests.support.stand_ins.tls import Certificate


class NoTables(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *_):
        """Keep the tests' output clean."""


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    certificate = Certificate(tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), NoTables) as server:
        server.handle_error = lambda *_: None  # A client that refuses the certificate hangs up.
        monkeypatch.setenv("AWS_ENDPOINT_URL", certificate.secure(server))
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield certificate
        server.shutdown()


def test_three_connections_load_the_authorities_once(certificate, monkeypatch):
    loads, load = [], ssl.SSLContext.load_verify_locations
    monkeypatch.setattr(
        ssl.SSLContext, "load_verify_locations", lambda *given: loads.append(load(*given))
    )
    monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate.bundle))
    aws = Aws(SystemRuntime())
    for _ in range(3):
        aws.call("dynamodb", "list_tables")
    assert len(loads) == 1


def test_a_server_that_no_authority_vouches_for_is_still_refused(certificate, monkeypatch):
    monkeypatch.setattr("botocore.endpoint.time.sleep", lambda _: None)
    with pytest.raises(AwsError, match="SSLError"):
        Aws(SystemRuntime()).call("dynamodb", "list_tables")
