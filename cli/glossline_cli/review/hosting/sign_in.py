"""Signing editors in with OpenID Connect, and remembering them in an encrypted cookie.

Authlib runs the code flow with PKCE, and checks the state, the nonce and the ID token. Every five
minutes the provider is asked about the editor again, so a removal there ends the visit here.
"""

import hmac
import time
from base64 import urlsafe_b64encode
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

from authlib.integrations.base_client import OAuthError
from authlib.integrations.flask_client import OAuth
from cryptography.fernet import Fernet, InvalidToken
from flask import Flask, after_this_request, redirect, request, session
from pydantic import BaseModel, ConfigDict
from requests import RequestException
from werkzeug import Response

from glossline_cli.terminal import console

RECHECK_SECONDS = 300
VISIT_SECONDS = 12 * 3600
CALLBACK, SIGNED_OUT = "/signed-in", "/signed-out"
# Browsers take a `__Host-` cookie only from this very host, and only over HTTPS.
COOKIE = "__Host-editor"
_COOKIE_OPTIONS: dict[str, Any] = {"secure": True, "httponly": True, "samesite": "Lax"}
_PROVIDER_SECONDS = 5
_LONGEST_RETURN_PATH = 400  # One cookie holds the paths of up to five pending sign-ins.
_LONGEST_COOKIE = 4000
# A renewed ID token must agree with the first one in these claims.
_IDENTIFYING_CLAIMS = ("iss", "sub", "aud", "azp", "nonce", "auth_time")


class IdentityProvider(BaseModel):
    model_config = ConfigDict(extra="forbid")

    issuer: str
    served_at: str | None = None
    """Where the provider's discovery document is, if that is not under `issuer`."""
    client_id: str
    client_secret: str | None = None
    scope: str = "openid email profile offline_access"
    groups_claim: str = "groups"


class Visit(BaseModel):
    """What the cookie holds about an editor who has signed in."""

    name: str
    groups: tuple[str, ...]
    began_at: float
    checked_at: float
    """When the provider last vouched for the editor and their groups."""
    refresh_token: str | None
    first_claims: dict[str, Any]


class SignIn:
    def __init__(
        self, provider: IdentityProvider, page_url: str, secret: str, groups: Collection[str]
    ) -> None:
        """Only the editor's groups that are in `groups`, the configured ones, go in the cookie."""
        self.page_url = page_url
        self._provider = provider
        self._groups = groups
        self._session_key = hmac.digest(secret.encode(), b"session", "sha256")
        self._cipher = Fernet(urlsafe_b64encode(hmac.digest(secret.encode(), b"visit", "sha256")))

    def install(self, app: Flask) -> None:
        """Set the app up. Flask's own session holds only the sign-ins that are under way."""
        app.config.update(
            SECRET_KEY=self._session_key,
            SESSION_COOKIE_NAME="__Host-signing-in",
            SESSION_COOKIE_SECURE=True,
            SESSION_COOKIE_SAMESITE="Lax",
        )
        provider = self._provider
        served_at = (provider.served_at or provider.issuer).rstrip("/")
        self._client: Any = OAuth(app).register(
            "provider",
            client_id=provider.client_id,
            client_secret=provider.client_secret,
            issuer=provider.issuer,
            server_metadata_url=f"{served_at}/.well-known/openid-configuration",
            client_kwargs={
                "scope": provider.scope,
                "code_challenge_method": "S256",
                "default_timeout": _PROVIDER_SECONDS,
            },
        )

    def begin(self) -> Response:
        """Send the browser to the provider, to come back to the address that it asked for."""
        path = f"{quote(request.path)}?{urlencode(request.args)}"
        return_to = path if len(path) <= _LONGEST_RETURN_PATH else "/"
        callback = self.page_url + CALLBACK
        attempt = self._client.create_authorization_url(callback)
        # The path is kept with its own attempt, because several tabs may sign in at once.
        self._client.save_authorize_data(redirect_uri=callback, return_to=return_to, **attempt)
        return redirect(attempt["url"])

    def finish(self) -> str:
        """Check the provider's answer, and return the address to go on to. Raises OAuthError."""
        attempt = self._client.framework.get_state_data(session, request.args.get("state"))
        tokens = self._client.authorize_access_token()
        claims = tokens.get("userinfo")
        if not claims:
            raise OAuthError("no_id_token")
        now = time.time()
        visit = Visit(
            name=_name_in(claims),
            groups=self._groups_in(claims),
            began_at=now,
            checked_at=now,
            refresh_token=tokens.get("refresh_token"),
            first_claims={name: claims[name] for name in _IDENTIFYING_CLAIMS if name in claims},
        )
        self._remember(visit)
        # A path follows the page's own address, so even `//other.example` stays on this site.
        return self.page_url + str(attempt["return_to"])

    def current_visit(self) -> Visit | None:
        """The signed-in editor's visit, or None if there is none or it has expired.

        After RECHECK_SECONDS it asks the provider again, and renews the cookie.
        """
        visit, now = self._from_cookie(), time.time()
        if visit is None or now > visit.began_at + VISIT_SECONDS:
            return None
        if now <= visit.checked_at + RECHECK_SECONDS:
            return visit
        renewed = self._renewed(visit, now)
        if renewed:
            self._remember(renewed)
        return renewed

    def end(self) -> str:
        """Forget the editor. Returns the address that signs them out at the provider too."""
        visit = self._from_cookie()

        @after_this_request
        def forget(response: Any) -> Any:
            response.delete_cookie(COOKIE, **_COOKIE_OPTIONS)
            return response

        metadata = self._client.load_server_metadata()
        if visit and visit.refresh_token and "revocation_endpoint" in metadata:
            self._revoke(visit.refresh_token, metadata["revocation_endpoint"])
        signed_out = self.page_url + SIGNED_OUT
        if "end_session_endpoint" not in metadata:
            return signed_out
        query = {
            "client_id": self._provider.client_id,
            "post_logout_redirect_uri": signed_out,
            "logout_uri": signed_out,  # Cognito's name for it.
        }
        return f"{metadata['end_session_endpoint']}?{urlencode(query)}"

    def _revoke(self, refresh_token: str, endpoint: str) -> None:
        """Try to revoke the token, so that a stolen copy of the cookie fails its next recheck."""
        client_id, secret = self._provider.client_id, self._provider.client_secret
        with suppress(RequestException), self._client.client_cls(client_id, secret) as client:
            client.revoke_token(endpoint, refresh_token, "refresh_token", timeout=_PROVIDER_SECONDS)

    def _renewed(self, visit: Visit, now: float) -> Visit | None:
        """The visit with the editor's groups as they are now. None if the provider refuses."""
        if not visit.refresh_token:
            return None
        try:
            tokens = self._client.fetch_access_token(
                grant_type="refresh_token", refresh_token=visit.refresh_token
            )
            claims = self._client.parse_refreshed_id_token(tokens, visit.first_claims)
        except OAuthError:
            return None
        if not claims:
            return None
        changes = {
            "groups": self._groups_in(claims),
            "checked_at": now,
            "refresh_token": tokens.get("refresh_token") or visit.refresh_token,
        }
        return visit.model_copy(update=changes)

    def _groups_in(self, claims: Mapping[str, Any]) -> tuple[str, ...]:
        claim = claims.get(self._provider.groups_claim)
        # Some providers give a single group as a string.
        claimed = claim if isinstance(claim, list) else [claim]
        return tuple(group for group in self._groups if group in claimed)

    def _from_cookie(self) -> Visit | None:
        try:
            content = self._cipher.decrypt(request.cookies.get(COOKIE, "").encode())
        except InvalidToken:
            return None
        return Visit.model_validate_json(content)

    def _remember(self, visit: Visit) -> None:
        """Put the visit, encrypted, in a cookie. If that is too long, drop its refresh token."""
        cookie = self._cipher.encrypt(visit.model_dump_json().encode()).decode()
        # A browser drops a longer cookie, and the editor would be sent to sign in without end.
        if len(cookie) > _LONGEST_COOKIE and visit.refresh_token:
            self._remember(visit.model_copy(update={"refresh_token": None}))
            return

        @after_this_request
        def remember(response: Any) -> Any:
            response.set_cookie(COOKIE, cookie, **_COOKIE_OPTIONS)
            return response


def _name_in(claims: Mapping[str, Any]) -> str:
    """The name that an editor's changes carry: their e-mail address, if the provider verified it.

    Any other name could be made up by the editor, so the provider's id for them is appended.
    """
    if claims.get("email") and claims.get("email_verified") is True:
        return str(claims["email"])
    chosen_name = claims.get("preferred_username") or claims.get("name") or "editor"
    return console.printable(f"{str(chosen_name)[:60]} [{claims['sub']}]")
