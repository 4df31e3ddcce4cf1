"""Where a provider is, and what proves who we are. Nothing is looked up until it is needed."""

from collections.abc import Callable, Mapping
from threading import Lock
from typing import TYPE_CHECKING, Protocol
from urllib.parse import urlsplit

from glossline.config.engines import EngineName, Provider
from glossline.errors import Alert, GlosslineError, Unavailable, Wait

if TYPE_CHECKING:
    import boto3
    from botocore.credentials import ReadOnlyCredentials

ReadKey = Callable[[Provider], str | None]

URL_VARIABLES = {
    "bedrock": "ANTHROPIC_BEDROCK_BASE_URL",
    "converse": "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    "anthropic": "ANTHROPIC_BASE_URL",
    "openai": "OPENAI_BASE_URL",
}
# A boto3 session is not thread-safe, and both Bedrock engines may hold the same one.
SESSION_LOCK = Lock()


class Access(Protocol):
    def missing(self) -> str | None:
        """What a person must supply before a call can be made."""

    def renew(self, rejected: str | None) -> bool:
        """After a 401 for the secret `rejected`: is there another one to try?"""

    def secret(self) -> str | None:
        """The secret that travels with a call, which a provider's error might echo."""


class KeyAccess:
    """An API key, from a secret store or the environment."""

    def __init__(
        self,
        name: EngineName,
        provider: Provider,
        environ: Mapping[str, str],
        read_key: ReadKey | None,
    ) -> None:
        self.base_url = _base_url(name, provider, environ)
        self._name = name
        self._provider = provider
        self._variable = f"{name.upper()}_API_KEY"
        self._key_from_environment = environ.get(self._variable, "").strip()
        is_stored = provider.api_key_secret or provider.api_key_parameter
        self._read_key = read_key if is_stored else None
        # Servers such as Ollama and llama.cpp take no key.
        self._optional = name == "openai" and self.base_url is not None
        self._key: str | None = None
        self._lock = Lock()

    def missing(self) -> str | None:
        """What a person must supply before a call can be made, or None."""
        if problem := _bad_url(self._name, self.base_url):
            return problem
        has_key = self._read_key or self._key_from_environment or self._optional
        return None if has_key else self._no_key()

    def secret(self) -> str:
        with self._lock:
            if self._key is None:
                self._key = self._read()
            return self._key

    def renew(self, rejected: str | None) -> bool:
        """Read the key again, unless another thread just has. True if it is a new one."""
        with self._lock:
            if self._key == rejected:
                self._key = None
        return self.secret() != rejected

    def _read(self) -> str:
        """Fetch the stored key, or else take the environment's. Empty if the server needs none."""
        try:
            stored = self._read_key(self._provider) if self._read_key else None
        except Unavailable as error:
            raise Wait("key_unavailable", f"The API key could not be read: {error}") from error
        key = (stored or "").strip() or self._key_from_environment
        if not key and not self._optional:
            raise Alert("not_configured", self._no_key())
        is_visible_ascii = all("!" <= character <= "~" for character in key)
        if not is_visible_ascii:
            raise Alert(
                "bad_credentials",
                f"The {self._name} key holds spaces or characters outside ASCII. Store the key "
                "alone, as plain text.",
            )
        return key

    def _no_key(self) -> str:
        server = " For a server of your own, set OPENAI_BASE_URL." if self._name == "openai" else ""
        return (
            f"There is no API key. Set {self._variable}, or store the key and name it in "
            f"providers.{self._name}.api_key_secret or api_key_parameter.{server}"
        )


class AwsAccess:
    """A region, and credentials from a boto3 session or a Bedrock API key."""

    def __init__(
        self,
        name: EngineName,
        provider: Provider,
        environ: Mapping[str, str],
        session: "boto3.Session | None",
    ) -> None:
        self.base_url = _base_url(name, provider, environ)
        self.bearer_token = environ.get("AWS_BEARER_TOKEN_BEDROCK") or None
        self._name = name
        self._region = provider.region
        self._ambient_region = environ.get("AWS_REGION") or environ.get("AWS_DEFAULT_REGION")
        self._session = session

    @property
    def session(self) -> "boto3.Session":
        import boto3

        with SESSION_LOCK:
            if self._session is None:
                self._session = boto3.Session(region_name=self._ambient_region)
            return self._session

    @property
    def region(self) -> str | None:
        return self._region or self.session.region_name or self._ambient_region

    def missing(self) -> str | None:
        """What a person must supply, or None. A temporary failure to fetch keys gives None."""
        try:
            self.secret()
        except GlosslineError as error:
            return error.message if isinstance(error, Alert) else None
        if not self.region:
            return f"There is no AWS region. Set AWS_REGION or providers.{self._name}.region."
        return _bad_url(self._name, self.base_url)

    def secret(self) -> str | None:
        """The token that travels with a call, which a provider's error might echo."""
        credentials = self.credentials()
        return credentials.token if credentials else self.bearer_token

    def renew(self, rejected: str | None) -> bool:
        return False  # boto3 renews credentials before they expire.

    def credentials(self) -> "ReadOnlyCredentials | None":
        """Credentials that are valid now, or None where a Bedrock API key replaces them."""
        from botocore.exceptions import BotoCoreError, ClientError, ConnectionError, HTTPClientError

        try:
            session = self.session
            if self.bearer_token:
                return None
            with SESSION_LOCK:
                credentials = session.get_credentials()
            if credentials is not None:
                return credentials.get_frozen_credentials()
            cause = "There are no AWS credentials"
        except (ConnectionError, HTTPClientError):
            raise Wait("key_unavailable", "AWS credentials could not be fetched.") from None
        # botocore raises RuntimeError when a refresh brings credentials that have expired too.
        except (BotoCoreError, ClientError, RuntimeError) as error:
            cause = f"The AWS credentials cannot be loaded ({type(error).__name__})"
        raise Alert("not_configured", f"{cause}. Sign in to AWS, or set AWS_PROFILE.")


def _base_url(name: EngineName, provider: Provider, environ: Mapping[str, str]) -> str | None:
    return provider.base_url or environ.get(URL_VARIABLES[name]) or None


def _bad_url(name: EngineName, url: str | None) -> str | None:
    if url is None or _is_http_url(url):
        return None
    return (
        "The endpoint is not an http:// or https:// address. "
        f"Fix providers.{name}.base_url or {URL_VARIABLES[name]}."
    )


def _is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_host and parts.scheme in ("http", "https") and url.isprintable() and " " not in url
