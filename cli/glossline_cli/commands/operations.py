"""Looking after a stack: failures, dead letters, backlog and spending."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from glossline_cli.api.target import opened
from glossline_cli.options import AsJson, OfType, RecordId, TypeName, Where
from glossline_cli.terminal import console
from glossline_cli.terminal.spending import show_budgets, show_totals
from glossline_cli.terminal.tables import describe_failure, show_record, show_reopened

if TYPE_CHECKING:
    from glossline.contracts.replies import FailureView, UsageReport

WithId = Annotated[str | None, typer.Option("--id", help="Only the record with this id.")]
OfTask = Annotated[
    Literal["translate", "extract", "save"] | None, typer.Option(help="Only this task.")
]
WithCode = Annotated[str | None, typer.Option(help="Only this code, such as invalid_answer.")]
InLanguage = Annotated[str | None, typer.Option("--language", "-l", help="Only this language.")]
OfField = Annotated[str | None, typer.Option(help="Only this field.")]
Retryable = Annotated[
    bool | None,
    typer.Option("--retryable/--not-retryable", help="Whether time alone may have fixed it."),
]


def failures(
    where: Where,
    type_name: OfType = None,
    record_id: WithId = None,
    task: OfTask = None,
    code: WithCode = None,
    retryable: Retryable = None,
    language: InLanguage = None,
    field: OfField = None,
    as_json: AsJson = False,
) -> None:
    """List failures, with their findings and the rejected candidate."""
    query = {"type": type_name, "id": record_id, "task": task, "code": code, "retryable": retryable}
    count = 0
    with opened(where) as target:
        for failure in target.client.list_failures({**query, "language": language, "field": field}):
            count += 1
            if as_json:
                console.emit(failure.as_json())
            else:
                _show_failure(failure)
    console.note(f"{console.counted(count, 'failure')}.")


def _show_failure(failure: "FailureView") -> None:
    record = f"{failure.type}/{failure.id}" if failure.id else failure.correlation_id
    line = f"{record}: {describe_failure(failure)}"
    console.show(f"{line} (retryable)" if failure.retryable else line)
    for finding in failure.findings:
        console.show(f"    {finding.code}: {finding.message}")
    if failure.candidate:
        console.show(f"    candidate: {failure.candidate[:500]}")
    if failure.remedy:
        console.show(f"    A retry cannot help. {failure.remedy}")


def retry(
    where: Where,
    type_name: OfType = None,
    record_id: WithId = None,
    task: OfTask = None,
    code: WithCode = None,
    retryable: Retryable = None,
    language: InLanguage = None,
    field: OfField = None,
    as_json: AsJson = False,
) -> None:
    """Reopen the failures that match."""
    body = {"type": type_name, "id": record_id, "task": task, "code": code, "retryable": retryable}
    with opened(where) as target:
        target.mention_mock()
        pages = list(target.client.retry_failures({**body, "language": language, "field": field}))
        target.finish_work()
    show_reopened(sum(page.records for page in pages), as_json=as_json)
    not_retried: Counter[tuple[str, str]] = Counter()
    for page in pages:
        for group in page.not_retried:
            not_retried[group.code, group.remedy] += group.failures
    for (code, remedy), count in not_retried.items():
        console.note(f"A retry cannot fix {console.counted(count, 'failure')} ({code}). {remedy}")


def redrive(
    queue: Annotated[
        Literal["ingest", "translate", "extract", "import", "announce"],
        typer.Argument(help="Whose dead letters to replay."),
    ],
    where: Where,
    rate: Annotated[float, typer.Option(help="Messages a second.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Replay a dead-letter queue. It is safe to repeat."""
    with opened(where) as target:
        moved = sum(page.messages for page in target.client.redrive_queue(queue, rate))
    console.result(
        {"messages": moved}, f"Replayed {console.counted(moved, 'message')}.", as_json=as_json
    )


def reannounce(
    where: Where, type_name: OfType = None, record_id: WithId = None, as_json: AsJson = False
) -> None:
    """Rebuild outbound events and failure rows from the table."""
    with opened(where) as target:
        pages = list(target.client.reannounce_records({"type": type_name, "id": record_id}))
    records = sum(page.records for page in pages)
    events = sum(page.events for page in pages)
    sentence = f"Sent {events:,} events for {console.counted(records, 'record')}."
    console.result({"records": records, "events": events}, sentence, as_json=as_json)


def reset_order(
    type_name: TypeName, record_id: RecordId, where: Where, as_json: AsJson = False
) -> None:
    """Forget a record's source_version, so that its next save may have any."""
    with opened(where) as target:
        show_record(target.client.reset_record_order(type_name, record_id), as_json=as_json)


def status(where: Where, as_json: AsJson = False) -> None:
    """Show the backlog, its oldest work, failures and dead letters."""
    with opened(where) as target:
        report = target.client.get_status()
    if as_json:
        console.emit(report.as_json())
        return
    statuses = ("pending", "done", "skipped", "failed")
    rows = [(name, *map(counts.get, statuses)) for name, counts in report.types.items()]
    console.table(("type", *statuses), rows)
    for lane, backlog in report.backlog.items():
        age = f", the oldest for {backlog.oldest_seconds:,.0f} s" if backlog.records else ""
        console.show(f"{lane} backlog: {console.counted(backlog.records, 'record')}{age}")
    console.show(f"failures: {report.failures:,}")
    console.show(f"queues: {_counts(report.queues)}")
    console.show(f"dead letters: {_counts(report.dead_letters)}")
    show_budgets(report)


def usage(
    where: Where,
    since: Annotated[str | None, typer.Option(help="YYYY-MM-DD. Default: 30 days ago.")] = None,
    until: Annotated[str | None, typer.Option(help="YYYY-MM-DD. Default: today.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show tokens and cost by day, type, service, task and model, and the calls that were saved."""
    with opened(where) as target:
        report = target.client.get_usage(since, until)
    if as_json:
        console.emit(report.as_json())
        return
    rows = (
        (
            *(row.day, row.type, row.service, row.task, row.model),
            *_numbers(row.calls, row.repairs),
            *_numbers(row.input_tokens, row.output_tokens, row.cache_read_tokens),
            console.dollars(row.cost_usd),
        )
        for row in report.rows
    )
    account = ("day", "type", "service", "task", "model")
    console.table((*account, "calls", "repairs", "in", "out", "cached", "cost"), rows)
    console.show(f"total: {console.dollars(report.cost_usd)}")
    show_totals(report)
    if estimated := sum(row.estimated_calls for row in report.rows):
        calls = console.counted(estimated, "call")
        console.show(f"estimated: the tokens of {calls} that timed out or reported none")
    console.show(f"calls saved by: {_counts(report.saved_calls)}")
    if report.quality:
        _show_second_reading(report)
    show_budgets(report)


def _show_second_reading(report: "UsageReport") -> None:
    """Print how many translations were proofread, doubted and changed, and what that cost."""
    rows = (
        (
            *(row.type, row.language, row.model),
            *_numbers(row.read, row.doubted, row.changed),
            f"{row.share:.1%}",
        )
        for row in report.quality
    )
    console.table(("type", "language", "model", "proofread", "doubted", "changed", "share"), rows)
    read = console.counted(sum(row.read for row in report.quality), "value")
    changed = sum(row.changed for row in report.quality)
    costs = [row.cost_usd for row in report.rows if row.task == "proofread"]
    cost = None if None in costs else sum(filter(None, costs))
    console.show(f"second reading: {read} read, {changed:,} changed, for {console.dollars(cost)}")


def _numbers(*numbers: int) -> list[str]:
    return [f"{number:,}" for number in numbers]


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
