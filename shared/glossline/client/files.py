"""The part of `Client` that uploads files, and fetches the pictures of their pages."""

from base64 import b64decode
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from glossline.client.requests import Id, parsed
from glossline.client.reviewing import Reviewing
from glossline.contracts.files import PagePicture, Upload, check_size, id_of
from glossline.contracts.requests import RestRequest
from glossline.errors import Alert, Invalid, Unavailable


class Files(Reviewing):
    def upload(self, file: bytes | str | PathLike[str], *, service: str | None = None) -> str:
        """Upload some bytes, or the file at a path. Returns the ID to save as `{"file": ID}`.

        Only saves of the same `service` can name it. It expires if none does so within a day.
        """
        content = file if isinstance(file, bytes) else _content_of(Path(file))
        wanted = {"service": service, "sha256": id_of(content), "bytes": len(content)}
        reply = parsed(Upload, self.call("POST", "/files", body=wanted))
        if address := reply.upload:
            put = RestRequest("PUT", address.url, body=content, headers=address.headers)
            status, text = self._send(put)
            if status != 200:
                kind = Alert if status < 500 else Unavailable
                raise kind("upload_failed", f"the bucket answered {status}: {text[:200]}")
        return reply.file

    def page_picture(
        self, type_name: str, record_id: Id, field: str, page: int = 1, file: int = 0
    ) -> bytes:
        """A page of a record's file, as a JPEG. `file` is an index, where the field has a list."""
        query = {"field": field, "page": page, "file": file}
        picture = self.read(PagePicture, "/pages/{type}/{id}", query, type=type_name, id=record_id)
        return b64decode(picture.data)

    def _with_uploads(self, save: Mapping[str, Any]) -> Mapping[str, Any]:
        """The save with each `Path` or `bytes` in its fields uploaded, and replaced by its ID.

        A string is never taken for a path, so parsed JSON cannot make this read a local file.
        """
        fields = save.get("fields")
        if not isinstance(fields, Mapping):
            return save

        def uploaded(item: Any) -> Any:
            if isinstance(item, bytes | PathLike):
                return {"file": self.upload(item, service=save.get("service"))}
            return item

        sent = {}
        for name, value in fields.items():
            sent[name] = list(map(uploaded, value)) if isinstance(value, list) else uploaded(value)
        return {**save, "fields": sent}


def _content_of(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise Invalid("unreadable", f"{path} cannot be read: {error.strerror}") from None
