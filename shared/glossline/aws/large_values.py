"""Values too large for an item, as S3 objects that never change.

An object is named `values/<record>/<version>-<digest>`. The version is the one that first stored
it, so an object that a later version has dropped can never be needed again.

The bucket is versioned. S3 keeps a replaced object for as long as DynamoDB keeps the table's
backups, which may name it. Only a record's erasure removes every version at once.
"""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

from glossline.aws.clients import Aws
from glossline.errors import Unavailable
from glossline.records.record import Key, Record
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

    def clean(self, record: Record) -> None:
        """Delete the objects that the record no longer uses.

        Objects from before the record was last erased go for good. The others get a delete marker,
        so backups can still read them. Those of later versions stay: their write may be under way.
        """
        erased, replaced = [], []
        for entry in self._versions(_folder(record.key)):
            name = entry["Key"]
            if name in (record.storage or ()) or _version_in(name) > record.version:
                continue
            if _version_in(name) <= record.erased_in:
                erased.append({"Key": name, "VersionId": entry["VersionId"]})
            elif entry["IsLatest"] and _has_content(entry):
                replaced.append({"Key": name})
        for batch in batches(erased + replaced, 1000):
            objects = {"Objects": batch, "Quiet": True}
            reply = self._aws.call("s3", "delete_objects", Bucket=self._bucket, Delete=objects)
            if reply.get("Errors"):
                raise Unavailable("s3", "some large values could not be deleted")

    def _versions(self, prefix: str) -> Iterator[Mapping[str, Any]]:
        """Every version of every object under the prefix, and the markers that deletes left."""
        listing = {"Bucket": self._bucket, "Prefix": prefix}
        while True:
            page = self._aws.call("s3", "list_object_versions", **listing)
            yield from [*page.get("Versions", ()), *page.get("DeleteMarkers", ())]
            if not page.get("IsTruncated"):
                return
            listing["KeyMarker"] = page["NextKeyMarker"]
            listing["VersionIdMarker"] = page["NextVersionIdMarker"]


class ReplacedValues(LargeValues):
    """The large values as a backup needs them: an object is read even if it has been replaced."""

    def get(self, name: str) -> bytes | None:
        """The object's newest content, even if it has been deleted since. None if none is left."""
        for entry in filter(_has_content, self._versions(name)):
            where = {"Bucket": self._bucket, "Key": name, "VersionId": entry["VersionId"]}
            return self._aws.read_object(**where)
        return None


def _has_content(version: Mapping[str, Any]) -> bool:
    """False for the marker that a plain delete leaves."""
    return "Size" in version


def _folder(key: Key) -> str:
    return f"values/{content_id(str(key).encode())}/"
