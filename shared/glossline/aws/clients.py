"""boto3 clients, made on first use, and their errors, converted once."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeVar

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from glossline.certificates import load_authorities_once
from glossline.errors import Unavailable
from glossline.ports.runtime import Runtime, Telemetry
from glossline.records.record import Key
from glossline.text.lookups import batches

T = TypeVar("T")

_CONFIG = Config(
    # On a seventh of a core, a TLS handshake among busy threads can take over two seconds.
    connect_timeout=5,
    read_timeout=5,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=40,
    tcp_keepalive=True,
    # Every request is built by code that the tests run, and the check walks each item again.
    parameter_validation=False,
)
# Only signature version 4 covers headers. A path-style address names the bucket's own region, where
# the default would redirect uploads for up to a day after the bucket is made.
_FOR_ADDRESSES = Config(signature_version="s3v4", s3={"addressing_style": "path"})
_MOST_STALLS = 5
# Another thread may need a new connection, whose handshake costs as much as several calls.
_BATCHES_A_THREAD = 8
_EXPECTED = ("ConditionalCheckFailedException", "NoSuchKey", "NoSuchVersion", "InvalidRange")
_NEEDS_A_PERSON = (
    "AccessDenied",
    "NotFound",
    "NoSuchBucket",
    "NonExistent",
    "Validation",
    "Malformed",
)


class AwsError(Unavailable):
    """`code` is the service's own, for the adapters that expect some of them."""


class Aws:
    def __init__(
        self,
        runtime: Runtime,
        session: boto3.Session | None = None,
        telemetry: Telemetry | None = None,
    ) -> None:
        self.runtime = runtime
        self._session = session
        self._telemetry = telemetry
        self._clients: dict[tuple[str, Config], Any] = {}
        self._lock = threading.Lock()

    def call(self, service: str, operation: str, **parameters: Any) -> Any:
        """Call a boto3 operation. Any failure becomes an AwsError, and is logged if unexpected."""
        try:
            return getattr(self.client(service), operation)(**parameters)
        except ClientError as error:
            # Keep only the code: the service's message may quote a record's text.
            code = error.response.get("Error", {}).get("Code", "unknown")
        except BotoCoreError as error:
            code = type(error).__name__
        if code not in _EXPECTED:
            self.report(f"{service} {operation}", code)
        raise AwsError(code, f"{service} {operation} failed: {code}")

    def write_if(self, operation: str, **parameters: Any) -> bool:
        """A conditional write to DynamoDB. Returns whether its condition held."""
        try:
            self.call("dynamodb", operation, **parameters)
        except AwsError as error:
            if error.code != "ConditionalCheckFailedException":
                raise
            return False
        return True

    def report(self, operation: str, code: str, about: Key | None = None) -> None:
        """Log and count a failed call, as an alert if only a person can fix it.

        Callers retry every failure silently, so without this nobody would hear of it.
        """
        if self._telemetry:
            lasting = any(word in code for word in _NEEDS_A_PERSON)
            level: Literal["error", "warning"] = "error" if lasting else "warning"
            self._telemetry.log("aws call failed", about, level, operation=operation, code=code)
            self._telemetry.count("Alerts" if lasting else "AwsFailures")

    def read_object(self, **where: str) -> bytes | None:
        """The content of an S3 object, or None if there is no such object."""
        try:
            return bytes(self.call("s3", "get_object", **where)["Body"].read())
        except AwsError as error:
            if error.code == "NoSuchKey":
                return None
            raise
        except BotoCoreError as error:
            raise Unavailable("s3", f"reading an object failed: {type(error).__name__}") from None

    def presigned_put(self, seconds: int, **parameters: Any) -> str:
        """An address at which anybody can make this `put_object` call, for so many seconds."""
        signer = self.client("s3", _FOR_ADDRESSES)
        return str(signer.generate_presigned_url("put_object", parameters, seconds))

    def erase_objects(self, bucket: str, name: str) -> None:
        """Delete every version of an S3 object, or of all in a folder if the name ends with `/`."""
        while True:
            page = self.call("s3", "list_object_versions", Bucket=bucket, Prefix=name)
            entries = [*page.get("Versions", ()), *page.get("DeleteMarkers", ())]
            if not name.endswith("/"):
                entries = [entry for entry in entries if entry["Key"] == name]
            versions = [{"Key": each["Key"], "VersionId": each["VersionId"]} for each in entries]
            if versions:
                wanted = {"Objects": versions, "Quiet": True}
                if self.call("s3", "delete_objects", Bucket=bucket, Delete=wanted).get("Errors"):
                    raise Unavailable("s3", "some objects could not be deleted")
            if not versions or not page.get("IsTruncated"):
                return

    def pages(self, operation: str, **parameters: Any) -> Iterator[Mapping[str, Any]]:
        """The pages of a DynamoDB query or scan."""
        while True:
            page = self.call("dynamodb", operation, **parameters)
            yield page
            if "LastEvaluatedKey" not in page:
                return
            parameters["ExclusiveStartKey"] = page["LastEvaluatedKey"]

    def query(self, **parameters: Any) -> Iterator[dict[str, Any]]:
        """The items of a DynamoDB query, from all its pages."""
        for page in self.pages("query", **parameters):
            yield from page["Items"]

    def send_all(
        self, send: Callable[[Sequence[T]], Sequence[T]], items: Sequence[T]
    ) -> Sequence[T]:
        """Call `send`, which returns the items that failed, again and again with those items.

        Gives up after several calls in a row that get nothing through. Returns the unsent items.
        """
        stalls = 0  # Calls in a row that got no item through. Each doubles the pause.
        while items and stalls < _MOST_STALLS:
            if stalls:
                self.runtime.sleep(0.025 * 2**stalls * (0.5 + self.runtime.random()))
            left_over = send(items)
            stalls = stalls + 1 if len(left_over) == len(items) else 0
            items = left_over
        return items

    def get_items(
        self, table: str, keys: Sequence[Mapping[str, Any]], *, consistent: bool = True
    ) -> list[dict[str, Any]]:
        """Read the DynamoDB items with these keys, in any order. Missing ones are left out."""
        items: list[dict[str, Any]] = []

        def get(batch: Sequence[Any]) -> Sequence[Any]:
            wanted = {table: {"Keys": list(batch), "ConsistentRead": consistent}}
            reply = self.call("dynamodb", "batch_get_item", RequestItems=wanted)
            items.extend(reply["Responses"].get(table, ()))
            return list(reply.get("UnprocessedKeys", {}).get(table, {}).get("Keys", ()))

        self._in_batches(get, keys, size=100)
        return items

    def write_items(
        self,
        table: str,
        put: Sequence[Mapping[str, Any]] = (),
        delete: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        """Put and delete DynamoDB items in batches. If it raises, some may have been written."""

        def write(batch: Sequence[Any]) -> Sequence[Any]:
            reply = self.call("dynamodb", "batch_write_item", RequestItems={table: list(batch)})
            return list(reply.get("UnprocessedItems", {}).get(table, ()))

        puts = [{"PutRequest": {"Item": item}} for item in put]
        deletes = [{"DeleteRequest": {"Key": key}} for key in delete]
        self._in_batches(write, [*puts, *deletes], size=25)

    def _in_batches(
        self, send: Callable[[Sequence[T]], Sequence[T]], items: Sequence[T], size: int
    ) -> None:
        """Send the items in batches of `size`, on a few threads. Raises if some stay unsent."""

        def send_in_turn(share: Sequence[T]) -> None:
            for batch in batches(share, size):
                if self.send_all(send, batch):
                    raise Unavailable("throttled", "DynamoDB left part of a batch unprocessed")

        self.runtime.map(send_in_turn, list(batches(items, size * _BATCHES_A_THREAD)))

    def client(self, service: str, config: Config = _CONFIG) -> Any:
        """The boto3 client for a service, made on first use and shared by all threads."""
        if (service, config) not in self._clients:
            # A session is not thread-safe, though its clients are.
            with self._lock:
                self._session = self._session or boto3.Session()
                if (service, config) not in self._clients:
                    make: Any = self._session.client
                    client = make(service, config=config)
                    load_authorities_once(client)
                    self._clients[service, config] = client
        return self._clients[service, config]
