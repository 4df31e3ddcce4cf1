"""The hosted page, with an OpenID Connect provider on loopback that a test can make misbehave."""

import time
from base64 import urlsafe_b64encode
from hashlib import sha256
from secrets import token_hex
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

from flask import Flask, request
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from glossline.local.configuration import checked
from glossline_cli.review.hosting.app import create_hosted_app
from glossline_cli.review.hosting.sign_in import IdentityProvider, SignIn
from glossline_cli.review.server import listening
from tests.access.callers import BOUND, role, sender

PAGE = "https://page.example"
CLIENT = "glossline"
KEY = RSAKey.generate_key(parameters={"kid": "key"})


def signed(claims, key=KEY):
    return jwt.encode({"alg": "RS256", "kid": "key"}, claims, key)


class Provider:
    """It has one editor. `claims` go into her ID tokens, and `sign` makes those."""

    def __init__(self):
        self.claims = {"email": "anna@example.com", "email_verified": True, "groups": ["staff"]}
        self.sign = signed
        self.refresh_token = "refresh"
        self.is_removed = False
        self._asked_by_code = {}
        app = Flask(__name__)
        app.add_url_rule("/.well-known/openid-configuration", view_func=self._configuration)
        app.add_url_rule("/keys", "keys", lambda: KeySet([KEY]).as_dict(private=False))
        app.add_url_rule("/token", view_func=self._tokens, methods=["POST"])
        app.add_url_rule("/revoke", view_func=self._revoke, methods=["POST"])
        self._server = listening(app, 0)
        self.url = f"http://127.0.0.1:{self._server.port}"
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer_to(self, address):
        """Where the browser is sent back to, once the editor has given her password there."""
        assert address.startswith(f"{self.url}/authorize?")
        asked, code = dict(parse_qsl(urlsplit(address).query)), token_hex()
        self._asked_by_code[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def _configuration(self):
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "revocation_endpoint": f"{self.url}/revoke",
            "end_session_endpoint": f"{self.url}/logout",
            "jwks_uri": f"{self.url}/keys",
        }

    def _tokens(self):
        form, now = request.form, int(time.time())
        claims = {"iss": self.url, "sub": "id-1", "aud": CLIENT, "iat": now, "exp": now + 3600}
        if form["grant_type"] == "refresh_token":
            is_valid = form["refresh_token"] == self.refresh_token
        else:
            asked = self._asked_by_code.pop(form["code"], {})
            proof = urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest())
            is_valid = asked.get("code_challenge") == proof.decode().rstrip("=")
            claims["nonce"] = asked.get("nonce")
        if self.is_removed or not is_valid:
            return {"error": "invalid_grant"}, 400
        tokens = {"access_token": "a", "token_type": "Bearer", "refresh_token": self.refresh_token}
        return {**tokens, "id_token": self.sign(claims | self.claims)}

    def _revoke(self):
        if request.form["token"] == self.refresh_token:
            self.refresh_token = None
        return ""


def hosted_app(stack, provider, secret="the stack's secret"):
    """The page, with the policy that the template gives its function."""
    settings = IdentityProvider(issuer=provider.url, client_id=CLIENT, client_secret="secret")
    editors = checked(BOUND).editors
    sign_in = SignIn(settings, PAGE, secret, editors)
    return create_hosted_app(sign_in, sender(stack, role("page"), "EditorPolicy"), "test", editors)


class Visitor:
    """A browser on the page."""

    def __init__(self, app, provider):
        self.http, self._provider = app.test_client(), provider

    def get(self, address, **options):
        return self.http.get(address.removeprefix(PAGE), base_url=PAGE, **options)

    def post(self, address, headers=(("Origin", PAGE),), **options):
        return self.http.post(address, base_url=PAGE, headers=dict(headers), **options)

    def sign_in(self, address="/", **options):
        """Returns the page's reply to the provider's answer."""
        return self.get(self._provider.answer_to(self.get(address, **options).location))
