"""TLS for loopback servers."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from botocore.httpsession import DEFAULT_CA_BUNDLE
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


class Certificate:
    """A self-signed one for 127.0.0.1. `bundle` is a file with it and botocore's authorities."""

    def __init__(self, folder):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        name = x509.Name.from_rfc4514_string("CN=loopback")
        valid = {"not_valid_before": now - timedelta(1), "not_valid_after": now + timedelta(1)}
        address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
        draft = x509.CertificateBuilder(name, name, key.public_key(), serial_number=1, **valid)
        signed = draft.add_extension(address, critical=False).sign(key, hashes.SHA256())
        public = signed.public_bytes(Encoding.PEM)
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        self.bundle, both = folder / "bundle.pem", folder / "server.pem"
        self.bundle.write_bytes(Path(DEFAULT_CA_BUNDLE).read_bytes() + public)
        both.write_bytes(public + private)
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(both)

    def secure(self, server):
        """Make an `http.server` speak TLS from now on. Returns its address."""
        accept = server.get_request

        def accept_securely():
            connection, client = accept()
            options = {"server_side": True, "do_handshake_on_connect": False}
            return self._context.wrap_socket(connection, **options), client

        server.get_request = accept_securely
        return f"https://127.0.0.1:{server.server_port}"
