"""Values too large for an item, as S3 objects that never change.

An object is named `values/<record>/<version>-<digest>`. The version is the one that first stored
it, so an object that a later version has dropped can never be needed again.
"""

import hashlib
from collections.abc import Collection

from glossline.aws.clients import Aws
from glossline.errors import Unavailable
from glossline.records.record import Key
from glossline.text.lookups import batches


def content_id(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def content_id_in(name: str) -> str:
    return name.rsplit("-", 1)[-1]


def _version_in(name: str) -> int:
    file_name = name.rsplit("/", 1)[-1]
    version, _, _digest = file_name.partition("-")
    return int(version)


class LargeValues:
    def __init__(self, aws: Aws, bucket: str) -> None:
        self._aws = aws
        self._bucket = bucket

    def put(self, key: Key, version: int, content: bytes) -> str:
        name = f"{_folder(key)}{version}-{content_id(content)}"
        self._aws.call("s3", "put_object", Bucket=self._bucket, Key=name, Body=content)
        return name

    def get(self, name: str) -> bytes | None:
        return self._aws.read_object(Bucket=self._bucket, Key=name)

    def clean(self, key: Key, version: int, used: Collection[str]) -> None:
        """Delete what `version` does not use. Writes of later versions may be under way."""
        listing = {"Bucket": self._bucket, "Prefix": _folder(key)}
        while True:
            page = self._aws.call("s3", "list_objects_v2", **listing)
            names = [entry["Key"] for entry in page.get("Contents", ()) if entry["Key"] not in used]
            self._delete([name for name in names if _version_in(name) <= version])
            if not page.get("IsTruncated"):
                return
            listing["ContinuationToken"] = page["NextContinuationToken"]

    def _delete(self, names: list[str]) -> None:
        for batch in batches(names, 1000):
            objects = {"Objects": [{"Key": name} for name in batch], "Quiet": True}
            reply = self._aws.call("s3", "delete_objects", Bucket=self._bucket, Delete=objects)
            if reply.get("Errors"):
                raise Unavailable("s3", "some large values could not be deleted")


def _folder(key: Key) -> str:
    return f"values/{content_id(str(key).encode())}/"
