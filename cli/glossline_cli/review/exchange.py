"""The queue as a file for a reviewer with no AWS account, and that file read back."""

from collections import Counter
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Blueprint, Response, render_template, request, send_file
from werkzeug.utils import secure_filename

from glossline_cli.options import Sheet
from glossline_cli.review.files.applying import apply_file
from glossline_cli.review.files.exporting import export_queue
from glossline_cli.review.filters import chosen_queue
from glossline_cli.review.site import site
from glossline_cli.review.wording import without_options

_UPLOAD_BYTES = 200_000_000
_NAME_CHARACTERS = 40

exchange = Blueprint("exchange", __name__)


@exchange.post("/download")
def download() -> Response:
    queue, file = chosen_queue(), BytesIO()
    cells = site().target.client.review_cells(queue.type, queue.tag, **queue.filters)
    summary = site().types.get(queue.type)
    _, left_out = export_queue(queue.type, cells, request.args["suffix"], file, summary)
    file.seek(0)
    response = send_file(file, "application/octet-stream")
    response.headers["Left-Out"] = len(left_out)
    return response


@exchange.post("/upload")
def upload() -> dict[str, Any]:
    request.max_content_length = _UPLOAD_BYTES
    file, form = request.files["file"], request.form
    given = Path(file.filename or "")
    # Without a name, the file's changes would pass for those of whoever runs the page.
    editor = form.get("editor", "").strip() or f"the reviewer of {given.name[-_NAME_CHARACTERS:]}"
    with TemporaryDirectory() as folder:
        stem = secure_filename(given.stem) or "file"
        path = Path(folder, secure_filename(stem + given.suffix))
        file.save(path)
        results = apply_file(
            site().target,
            path,
            Sheet(),
            editor=editor,
            approve_unchanged="approve_unchanged" in form,
            dry_run="dry_run" in form,
            uploaded=True,
        )
    for result in results:
        if result.message:
            result.message = without_options(result.message)
    counts = Counter(result.outcome for result in results)
    return {"report": render_template("report.html", results=results, counts=counts)}
