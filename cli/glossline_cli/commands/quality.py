"""Measuring accuracy: drawing values for auditors, and reporting what they decided."""

from typing import Annotated

import typer

from glossline import limits
from glossline_cli.api.target import opened
from glossline_cli.options import AsJson, TypeName, Where
from glossline_cli.terminal import console


def audit(
    type_name: TypeName,
    where: Where,
    sample: Annotated[
        int, typer.Option(min=1, max=limits.AUDIT_SAMPLE, help="How many values to draw.")
    ] = 100,
    field: Annotated[str | None, typer.Option(help="Only this field.")] = None,
    language: Annotated[
        str | None, typer.Option("--language", "-l", help="Only this language.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Draw machine values at random, for `queue --audit`."""
    with opened(where) as target:
        drawn = target.client.audit(type_name, sample, field=field, language=language)
    console.result({"drawn": drawn}, f"Drew {console.counted(drawn, 'value')}.", as_json=as_json)
    if drawn < sample:
        console.note("No other undrawn value was found, in the time that one draw may take.")
    if drawn:
        console.note(f"`glossline queue {type_name} --audit` shows those that need an auditor.")


def quality(
    type_name: TypeName,
    where: Where,
    margin: Annotated[
        float, typer.Option(min=0.001, max=0.5, help="The wanted margin: 0.05 is ±5 points.")
    ] = 0.05,
    as_json: AsJson = False,
) -> None:
    """Show the share of audited values that were right, with its 95% interval."""
    from glossline_cli.terminal.quality import show_quality

    with opened(where) as target:
        report = target.client.quality(type_name, margin=margin)
    if as_json:
        for line in report.lines:
            console.emit(line.as_json())
    else:
        show_quality(report)
    if report.waiting:
        console.note(
            f"Drawn, and not counted yet: {report.waiting:,}"
            f"{' or more' if report.waiting == limits.AUDIT_SAMPLE else ''}. "
            f"Work through `glossline queue {type_name} --audit` in its order."
        )
    elif not report.total.audited:
        console.note(f"Nothing is audited yet. Start with `glossline audit {type_name}`.")
