"""The import bucket. Progress is kept in the values bucket, where a write starts no import."""

import io
import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import unquote_plus

from glossline import limits
from glossline.aws.clients import Aws, AwsError
from glossline.errors import NotFound
from glossline.ports.messaging import Delivery
from glossline.ports.storage import DroppedFile
from glossline.text.values import digest, to_json

_RANGE_BYTES = 8 * 1024 * 1024


def dropped_files(notification: Delivery) -> dict[DroppedFile, float]:
    """The files that S3 reports, with their upload times. A test event or a folder gives none."""
    files = {}
    for record in json.loads(notification.body).get("Records", ()):
        entry = record["s3"]["object"]
        file = DroppedFile(unquote_plus(entry["key"]), entry.get("versionId"))
        if not file.name.endswith("/"):
            # A replayed dead letter is a new message, but the time in its body stays.
            time = record.get("eventTime")
            files[file] = datetime.fromisoformat(time).timestamp() if time else notification.sent_at
    return files


class _RangeReader(io.RawIOBase):
    """Reads an object from an offset, in short downloads: S3 resets one that is read slowly."""

    def __init__(self, aws: Aws, location: Mapping[str, str], offset: int) -> None:
        self._aws = aws
        self._location = location
        self._offset = offset
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Fill the buffer with the S3 object's next bytes, by one ranged GET. Returns how many."""
        if self._ended:
            return 0
        wanted = f"bytes={self._offset}-{self._offset + len(buffer) - 1}"
        try:
            content = self._aws.read_object(**self._location, Range=wanted)
        except AwsError as error:
            if error.code == "InvalidRange":  # The offset is at the end of the object.
                return 0
            if error.code != "NoSuchVersion":
                raise
            content = None
        if content is None:
            raise NotFound("not_found", f"{self._location['Key']} is not in the bucket")
        buffer[: len(content)] = content
        self._offset += len(content)
        # A short read is the end. Asking again costs a request, and loops if ranges are ignored.
        self._ended = len(content) < len(buffer)
        return len(content)


class S3Inbox:
    def __init__(self, aws: Aws, bucket: str, notes_bucket: str) -> None:
        self._aws = aws
        self._bucket = bucket
        self._notes_bucket = notes_bucket

    def lines(self, file: DroppedFile, offset: int) -> Iterator[tuple[bytes, int]]:
        """Each line from a byte offset on, with the offset after it."""
        reader = _RangeReader(self._aws, self._object(file), offset)
        with io.BufferedReader(reader, _RANGE_BYTES) as stream:
            while line := stream.readline(limits.SAVE_BYTES + 1):
                # The start of an overlong line is enough to refuse it; the rest is skipped.
                offset += len(line)
                rest = line
                while rest and not rest.endswith(b"\n"):
                    rest = stream.readline(1 << 20)
                    offset += len(rest)
                yield line, offset

    def remove(self, file: DroppedFile) -> None:
        self._aws.call("s3", "delete_object", **self._object(file))

    def progress(self, file: DroppedFile) -> dict[str, Any] | None:
        content = self._aws.read_object(**self._progress_object(file))
        return None if content is None else dict(json.loads(content))

    def note_progress(self, file: DroppedFile, progress: Mapping[str, Any]) -> None:
        self._aws.call(
            "s3", "put_object", **self._progress_object(file), Body=to_json(progress).encode()
        )

    def _object(self, file: DroppedFile) -> dict[str, str]:
        version = {"VersionId": file.version} if file.version else {}
        return {"Bucket": self._bucket, "Key": file.name, **version}

    def _progress_object(self, file: DroppedFile) -> dict[str, str]:
        return {"Bucket": self._notes_bucket, "Key": f"imports/{digest(list(file), size=16)}.json"}
