"""Providers' keys, from Secrets Manager or SSM."""

from glossline.aws.clients import Aws, AwsError
from glossline.config.engines import Provider
from glossline.errors import Alert

_MISCONFIGURED = (
    "AccessDenied",
    "NotFound",
    "Decryption",
    "InvalidRequest",
    "Validation",
    "InvalidKey",
)


def read_key(aws: Aws, provider: Provider) -> str | None:
    """Read a provider's API key from Secrets Manager or Parameter Store. None if it names none."""
    try:
        if name := provider.api_key_secret:
            reply = aws.call("secretsmanager", "get_secret_value", SecretId=name)
            return str(reply["SecretString"]).strip()
        if name := provider.api_key_parameter:
            reply = aws.call("ssm", "get_parameter", Name=name, WithDecryption=True)
            return str(reply["Parameter"]["Value"]).strip()
    except AwsError as error:
        if any(word in error.code for word in _MISCONFIGURED):
            remedy = "Check that it exists in this region, then deploy again."
            raise Alert(
                "key_unreadable", f"{name} cannot be read ({error.code}). {remedy}"
            ) from None
        raise
    return None
