"""What the forms do. Each ends in a redirect, or in the same page with the editor's text kept."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from glossline.errors import GlosslineError
from glossline_cli.review import pages
from glossline_cli.review.evidence import anchor
from glossline_cli.review.site import sentence, site, status_of
from glossline_cli.terminal.prompts import typed_value

_CHANGED = "This value or its source changed after you opened the page."
_CONFLICT = 409

actions = Blueprint("actions", __name__)


@actions.post("/correct")
def correct() -> ResponseReturnValue:
    try:
        warnings = _send_correction(dry_run=False)
    except GlosslineError as error:
        return _shown_again(error)
    site().warnings[request.args["type"], request.args["id"], _anchor()] = warnings
    return _to_cell("corrected")


@actions.post("/check")
def check() -> dict[str, Any]:
    """What saving would say. The script asks while the editor types."""
    try:
        return {"problems": [], "warnings": _send_correction(dry_run=True)}
    except GlosslineError as error:
        return {"problems": _problems(error), "warnings": []}


@actions.post("/release")
def release() -> ResponseReturnValue:
    try:
        record = site().target.client.release(**_cell())
    except GlosslineError as error:
        return _shown_again(error)
    if record.status == "pending":
        site().work.start()
    return _to_cell("released")


@actions.post("/retry")
def retry() -> ResponseReturnValue:
    chosen = {**_key(), "task": request.args["task"], "code": request.args["code"]}
    reopened = site().target.client.retry(chosen)
    if reopened:
        site().work.start()
    said = "retried" if reopened else "not-retried"
    if request.form.get("back") == "failures":
        return _see("pages.failures", cursor=request.form.get("cursor") or None, said=said)
    return _see("pages.record", **_key(), said=said)


@actions.post("/finish")
def finish() -> ResponseReturnValue:
    site().work.start()
    return _see("pages.overview")


def _key() -> dict[str, str]:
    return {"type": request.args["type"], "id": request.args["id"]}


def _cell() -> dict[str, Any]:
    return {
        "type_name": request.args["type"],
        "record_id": request.args["id"],
        "field": request.args["field"],
        "language": request.args.get("language"),
        "version": request.form["version"],
    }


def _anchor() -> str:
    return anchor(request.args["field"], request.args.get("language"))


def _send_correction(*, dry_run: bool) -> list[str]:
    """Returns the warnings about the value."""
    form = request.form
    # Browsers send every line break as CRLF, whatever the text had.
    text = form["value"] if "crlf" in form else form["value"].replace("\r\n", "\n")
    json_types = () if "json" in form else ("string",)
    value = None if "null" in form else typed_value(text, json_types)
    reply = site().target.client.correct(**_cell(), value=value, dry_run=dry_run)
    return [warning.message for warning in reply.warnings]


def _problems(error: GlosslineError) -> list[str]:
    if status_of(error) == _CONFLICT:
        return [_CHANGED]
    return [finding.message for finding in error.findings] or [sentence(error)]


def _shown_again(error: GlosslineError) -> ResponseReturnValue:
    form, status, problems = request.form, status_of(error), _problems(error)
    # Only an editor who is told of a change may go on to replace it.
    version = None if status == _CONFLICT else form["version"]
    if status == _CONFLICT:
        problems.append("Nothing was stored. Read it as it is now, above, then try again.")
    draft = pages.UnsavedEdit(_anchor(), form["value"], "json" in form, version, problems)
    try:
        return pages.record(draft), status
    except GlosslineError:
        return render_template("problem.html", problems=problems), status


def _to_cell(said: str) -> ResponseReturnValue:
    return _see("pages.record", **_key(), said=said, at=_anchor(), _anchor=_anchor())


def _see(endpoint: str, **values: Any) -> ResponseReturnValue:
    return redirect(url_for(endpoint, **values), 303)
