"""What the script posts. A change is answered with its cell as it now is, ready to be shown."""

import json
from itertools import chain, repeat
from typing import Any, Literal

from flask import Blueprint, get_template_attribute, request
from pydantic import BaseModel, Field

from glossline.contracts.replies import Outline
from glossline.contracts.review_replies import ReviewOutcome
from glossline.text.search import search_terms
from glossline_cli.review import forms, paragraphs, wording
from glossline_cli.review.differences import differences
from glossline_cli.review.hits import hits
from glossline_cli.review.layout import CellRow, outline_of
from glossline_cli.review.site import sentence, site

_NOT_FOUND, _CONFLICT = 404, 409
_CHANGED = "This value or its source changed after it was shown to you, so it was left as it is."

actions = Blueprint("actions", __name__)


class PostedChange(BaseModel):
    id: str
    field: str
    language: str | None
    shown: dict[str, str | None]
    """The item, the source and the value that the editor saw, as the stack names them."""
    state: str
    is_rich: bool = False
    outline: Outline | None = None
    """For attributes, the outline that their form was drawn from."""
    action: Literal["approve", "unapprove", "correct", "release", "undo"]
    change: int | None = None
    """The one to undo."""
    stored: str = "null"
    """The JSON of a value: the one to store, unless something was typed in its place."""
    form: forms.FormInput | None = None
    """What the controls of an extracted field hold."""
    typed_paragraphs: list[paragraphs.Paragraph] | None = None


class PostedChanges(BaseModel):
    type: str
    in_queue: bool
    changes: list[PostedChange] = Field(min_length=1)
    dry_run: bool = False


class Texts(BaseModel):
    """What a row shows, with a line for each paragraph."""

    source: str
    value: str


class ChangedRow(BaseModel):
    type: str
    before: Texts
    now: Texts
    typed: PostedChange | None = None


class Search(BaseModel):
    search: str
    texts: list[str]


@actions.post("/changes")
def change() -> dict[str, Any]:
    asked = PostedChanges.model_validate_json(request.get_data())
    try:
        decisions = [_decision(asked.type, change) for change in asked.changes]
    except ValueError as error:
        return {"problem": f"{error}."}
    outcomes = site().target.client.review(
        asked.type, decisions, editor=site().editor, dry_run=asked.dry_run
    )
    answered = list(zip(asked.changes, outcomes, strict=True))
    can_start_work = site().target.local and not asked.dry_run
    if can_start_work and any(_opens_work(asked.type, *answer) for answer in answered):
        site().work.start()
    return {"results": [_result(asked, *answer) for answer in answered]}


@actions.post("/comparison")
def comparison() -> dict[str, Any]:
    """What differs in a row that somebody else has changed."""
    conflict = ChangedRow.model_validate_json(request.get_data())
    before, now = conflict.before, conflict.now
    try:
        typed = _typed_text(conflict.type, conflict.typed) if conflict.typed else None
    except ValueError as error:
        return {"problem": f"{error}."}
    html = _render(
        "comparison",
        source=differences(before.source, now.source),
        value=differences(before.value, now.value),
        typed=None if typed is None else differences(now.value, typed),
    )
    return {"html": html}


@actions.post("/hits")
def search_hits() -> dict[str, Any]:
    """For each text, the places of the search's words, counted in code points."""
    asked = Search.model_validate_json(request.get_data())
    words = search_terms(asked.search)
    return {"hits": [hits(text, words) for text in asked.texts]}


@actions.post("/retry")
def retry() -> dict[str, Any]:
    chosen = {name: request.args[name] for name in ("type", "id", "task", "code")}
    if not site().target.client.retry(chosen):
        return {"said": "That failure is already gone."}
    return _started("It was tried again." if site().target.local else "Trying again.")


@actions.post("/finish")
def finish() -> dict[str, Any]:
    return _started("The open work was started.")


@actions.post("/discard")
def discard() -> dict[str, Any]:
    named = request.args
    site().target.client.release_set_aside(named["type"], named["id"], named["set_aside"])
    return {"said": "The correction was discarded."}


def _started(message: str) -> dict[str, Any]:
    """Start the pending work. The reply says `message`, or why the work is held or has stopped."""
    work = site().work
    work.start()
    if holds := work.holds():
        return {"said": f"Work is held: {'; '.join(holds)}.", "is_held": True}
    if work.error:
        return {"said": f"The open work has stopped: {sentence(work.error)}", "is_held": True}
    return {"said": message}


def _opens_work(type_name: str, change: PostedChange, outcome: ReviewOutcome) -> bool:
    """Whether a change leaves work for the model.

    Changing an extracted value can reopen other cells, such as its translations or the rest of a
    failed record. So in that case the whole record's status is read.
    """
    if outcome.error or not outcome.cell:
        return False
    if change.language or change.action in ("approve", "unapprove"):
        return outcome.cell.state == "pending"
    return site().target.client.get(type_name, change.id).status == "pending"


def _decision(type_name: str, change: PostedChange) -> dict[str, Any]:
    decision = change.model_dump(include={"id", "field", "language", "shown", "action"})
    if change.action == "undo":
        decision["change"] = change.change
    if change.action == "correct":
        decision["value"] = _value(type_name, change)
    return decision


def _value(type_name: str, change: PostedChange) -> Any:
    """The value to store: from a form, from typed paragraphs, or else the one that was sent."""
    if change.form:
        return forms.value_of(change.form, change.outline or outline_of(type_name, change.field))
    if change.typed_paragraphs is None:
        return json.loads(change.stored)
    text = paragraphs.joined(change.typed_paragraphs)
    return wording.escaped(text) if text and change.is_rich else text


def _typed_text(type_name: str, change: PostedChange) -> str:
    if change.typed_paragraphs is None:
        return wording.in_words(_value(type_name, change))
    return "\n".join(text.replace("\r\n", "\n") for _, text in change.typed_paragraphs)


def _result(asked: PostedChanges, change: PostedChange, outcome: ReviewOutcome) -> dict[str, Any]:
    """What the script needs to show one change's outcome."""
    problems = _problems(outcome)
    warnings = [warning.message for warning in outcome.warnings]
    result: dict[str, Any] = {
        "problems": problems,
        "warnings": warnings,
        "conflict": _is_conflict(change, outcome),
        "gone": outcome.status == _NOT_FOUND,
        "change": outcome.change,
    }
    if outcome.cell is None:
        return result

    row = CellRow(asked.type, outcome.cell, asked.in_queue)
    # The row is drawn again after a change, or a conflict. After any other refusal it stays, or
    # the next try could replace a value that the editor was never told of.
    if not asked.dry_run and (not problems or outcome.status == _CONFLICT):
        result["html"] = _render("cell_row", row=row, warnings=warnings)
    elif change.typed_paragraphs is not None:
        result |= _highlights(row, change.typed_paragraphs, [*problems, *warnings])
    elif not problems:
        result["preview"] = _render("preview", row=row, action=change.action)
    return result


def _highlights(
    row: CellRow, typed: list[paragraphs.Paragraph], remarks: list[str]
) -> dict[str, Any]:
    """HTML for each typed paragraph, and the indexes of those that `remarks` seem to be about."""
    # A typed paragraph beyond the source's last has an empty source.
    sources = chain((pair.source for pair in row.pairs), repeat(""))
    pairs = [paragraphs.Pair(next(sources), *paragraph) for paragraph in typed]
    return {
        "tokens": [paragraphs.with_tokens(pair.text, pair.source) for pair in pairs],
        "suspects": paragraphs.suspects(pairs, remarks) if row.is_long and remarks else [],
    }


def _is_conflict(change: PostedChange, outcome: ReviewOutcome) -> bool:
    """Whether the change was refused because the source or value is not what the editor saw."""
    if outcome.status != _CONFLICT or not outcome.cell:
        return _refused_as_changed(outcome)
    return outcome.cell.shown.model_dump() != change.shown


def _refused_as_changed(outcome: ReviewOutcome) -> bool:
    return outcome.error is not None and outcome.error.code == "changed"


def _problems(outcome: ReviewOutcome) -> list[str]:
    if not (error := outcome.error):
        return []
    if _refused_as_changed(outcome):
        return [_CHANGED]
    return [finding.message for finding in error.findings] or [f"{error.message.rstrip('.')}."]


def _render(macro: str, **arguments: Any) -> str:
    return str(get_template_attribute("cell.html", macro)(**arguments))
