"""Uploaded files in S3."""

from base64 import b64encode
from collections.abc import Iterator

from glossline.aws.clients import Aws
from glossline.contracts.files import UploadAddress
from glossline.ports.files import UPLOAD_SECONDS

_ROOT = "files/"
# Most listings are left after their first name.
_NAMES_A_PAGE = 200


class S3Files:
    def __init__(self, aws: Aws, bucket: str) -> None:
        self._aws = aws
        self._bucket = bucket

    def put(self, name: str, content: bytes) -> None:
        self._aws.call("s3", "put_object", Bucket=self._bucket, Key=_ROOT + name, Body=content)

    def get(self, name: str) -> bytes | None:
        return self._aws.read_object(Bucket=self._bucket, Key=_ROOT + name)

    def names(self, folder: str) -> Iterator[str]:
        listing = {"Bucket": self._bucket, "Prefix": _ROOT + folder, "MaxKeys": _NAMES_A_PAGE}
        while True:
            page = self._aws.call("s3", "list_objects_v2", **listing)
            yield from (entry["Key"].removeprefix(_ROOT) for entry in page.get("Contents", ()))
            if not page.get("IsTruncated"):
                return
            listing["ContinuationToken"] = page["NextContinuationToken"]

    def erase(self, name: str) -> None:
        self._aws.erase_objects(self._bucket, _ROOT + name)

    def upload_address(self, name: str, sha256: str, size: int) -> UploadAddress:
        """The signature covers the size and the checksum, so S3 refuses any other bytes."""
        checksum = b64encode(bytes.fromhex(sha256)).decode()
        url = self._aws.presigned_put(
            UPLOAD_SECONDS,
            Bucket=self._bucket,
            Key=_ROOT + name,
            ContentLength=size,
            ChecksumSHA256=checksum,
        )
        headers = {"Content-Length": str(size), "x-amz-checksum-sha256": checksum}
        return UploadAddress(url=url, headers=headers)
