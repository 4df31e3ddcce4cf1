"""The queue as a file for a reviewer with no AWS account, and that file read back."""

import time
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, render_template, request, send_file
from werkzeug.utils import secure_filename

from glossline import limits
from glossline.contracts.review_replies import ReviewCell
from glossline.text.values import json_size
from glossline_cli.review.files.applying import apply_file
from glossline_cli.review.files.exporting import export_queue
from glossline_cli.review.filters import chosen_queue
from glossline_cli.review.site import site
from glossline_cli.review.wording import without_options

_UPLOAD_BYTES = 200_000_000
_NAME_CHARACTERS = 40
_HOSTED_READING_SECONDS = 12
# XLIFF's escapes can make a file larger than its cells' JSON.
_HOSTED_CELL_BYTES = limits.HOSTED_BYTES // 2

exchange = Blueprint("exchange", __name__)


@exchange.post("/download")
def download() -> Response:
    queue, file = chosen_queue(), BytesIO()
    cells = site().target.client.review_cells(queue.type, queue.tag, **queue.filters)
    is_whole = True
    if site().is_hosted:
        first_cells = _as_many_as_fit(cells)
        is_whole = next(cells, None) is None
        cells = iter(first_cells)
    summary = site().types.get(queue.type)
    written, left_out = export_queue(queue.type, cells, request.args["suffix"], file, summary)
    file.seek(0)
    response = send_file(file, "application/octet-stream")
    response.headers["Left-Out"] = len(left_out)
    if not is_whole:
        response.headers["Only-First"] = written
    return response


def _as_many_as_fit(cells: Iterator[ReviewCell]) -> list[ReviewCell]:
    """The first cells: as many as the hosted page can write to a file, and later read back."""
    taken, size, until = [], 0, time.monotonic() + _HOSTED_READING_SECONDS
    for cell in cells:
        taken.append(cell)
        size += json_size(cell.as_json())
        is_full = len(taken) == limits.HOSTED_FILE_VALUES or size > _HOSTED_CELL_BYTES
        if is_full or time.monotonic() > until:
            break
    return taken


@exchange.post("/upload")
def upload() -> dict[str, Any]:
    request.max_content_length = _UPLOAD_BYTES
    file, form = request.files["file"], request.form
    file_name = Path(file.filename or "")
    given_name = site().editor if site().is_hosted else form.get("editor", "").strip()
    # Without a name, the file's changes would pass for those of whoever runs the page.
    editor = given_name or f"the reviewer of {file_name.name[-_NAME_CHARACTERS:]}"
    with TemporaryDirectory() as folder:
        stem = secure_filename(file_name.stem) or "file"
        path = Path(folder, secure_filename(stem + file_name.suffix))
        file.save(path)
        results = apply_file(
            site().target,
            path,
            editor=editor,
            approve_unchanged="approve_unchanged" in form,
            dry_run="dry_run" in form,
            uploaded=True,
            most_rows=limits.HOSTED_FILE_VALUES if site().is_hosted else None,
        )
    for result in results:
        if result.message:
            result.message = without_options(result.message)
    counts = Counter(result.outcome for result in results)
    return {"report": render_template("report.html", results=results, counts=counts)}
