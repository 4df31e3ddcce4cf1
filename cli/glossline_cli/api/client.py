"""The client is in `glossline.client`."""

from glossline.client import Client
from glossline.client.requests import RECORD, RECORDS, Parameters, Request, encode
from glossline.errors import GlosslineError as Refused

__all__ = ["RECORD", "RECORDS", "Client", "Parameters", "Refused", "Request", "encode"]
