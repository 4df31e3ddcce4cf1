"""Asking people before spending or erasing, and reading what they type."""

import json
import sys
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

import typer

from glossline.errors import Invalid
from glossline_cli.terminal import console

if TYPE_CHECKING:
    from glossline.contracts.replies import Estimate
    from glossline.contracts.spending_replies import BudgetCost


def total_estimate(estimates: Iterable["Estimate | None"]) -> "Estimate":
    """The sum of the estimates. Its cost is None if any part's price is unknown."""
    from glossline.contracts.replies import Estimate

    parts = list(filter(None, estimates))
    costs = [part.cost_usd for part in parts]
    budgets: dict[str, BudgetCost] = {}
    for part in parts:
        for share in part.budgets:
            so_far = budgets[share.budget].cost_usd if share.budget in budgets else 0
            budgets[share.budget] = share.model_copy(update={"cost_usd": so_far + share.cost_usd})
    return Estimate(
        records=sum(part.records for part in parts),
        calls=sum(part.calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost_usd=None if None in costs else sum(filter(None, costs)),
        budgets=list(budgets.values()),
        unread_files=sum(part.unread_files for part in parts),
    )


def agree_to(estimate: "Estimate", *, dry_run: bool, yes: bool, as_json: bool) -> bool:
    """Show the estimate, and return whether to go ahead, which a dry run never does.

    The user is asked only if the work needs model calls.
    """
    sentence = (
        f"Estimate: {console.counted(estimate.records, 'record')}, "
        f"{console.counted(estimate.calls, 'call')}, {estimate.input_tokens:,} tokens in and "
        f"{estimate.output_tokens:,} out, at {console.dollars(estimate.cost_usd)}."
    )
    if dry_run:
        console.result(estimate.as_json(), sentence, as_json=as_json)
    else:
        console.note(sentence)
    if estimate.unread_files:
        console.note(
            f"This takes each of {console.counted(estimate.unread_files, 'unread file')} for two "
            "pages of text. Longer files cost more, and a scanned page takes one more call."
        )
    for share in estimate.budgets:
        if share.cost_usd > share.left_usd:
            console.note(
                f"Warning: this passes {share.budget}. "
                f"It needs {console.dollars(share.cost_usd)}, "
                f"and may spend {console.dollars(share.left_usd)} before the budget renews."
            )
    if dry_run:
        return False
    return not estimate.calls or confirmed("Go ahead?", yes=yes)


def confirmed(question: str, *, yes: bool) -> bool:
    """Whether the user agrees, or passed `--yes`. Raises Invalid if the question is aborted."""
    if yes:
        return True
    try:
        if sys.stdin and typer.confirm(question, err=True):
            return True
    except typer.Abort:
        console.note("")  # ends the question's line
        raise Invalid(
            "unconfirmed", "nothing was changed: answer the question, or pass --yes"
        ) from None
    console.note("Nothing was changed.")
    return False


def typed_value(text: str, json_types: Collection[str]) -> Any:
    """What a person typed for a field. Where text is allowed, `007` stays text."""
    if "string" in json_types:
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        # The schema's own finding names the type that is wanted.
        return text
