"""Looking after a stack: failures, dead letters, backlog and spending."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import typer

from glossline_cli.api.target import opened
from glossline_cli.options import AsJson, Where
from glossline_cli.terminal import console
from glossline_cli.terminal.tables import describe_failure, show_reopened

OfType = Annotated[str | None, typer.Option("--type", help="Only records of this type.")]
WithId = Annotated[str | None, typer.Option("--id", help="Only the record with this id.")]
OfTask = Annotated[
    Literal["translate", "extract", "save"] | None, typer.Option(help="Only this task.")
]
WithCode = Annotated[str | None, typer.Option(help="Only this code, such as invalid_answer.")]
Retryable = Annotated[
    bool | None,
    typer.Option("--retryable/--not-retryable", help="Whether time alone may have mended it."),
]


def failures(
    where: Where,
    type_name: OfType = None,
    record_id: WithId = None,
    task: OfTask = None,
    code: WithCode = None,
    retryable: Retryable = None,
    as_json: AsJson = False,
) -> None:
    """List failures, with their findings and the rejected candidate."""
    query = {"type": type_name, "id": record_id, "task": task, "code": code, "retryable": retryable}
    count = 0
    with opened(where) as target:
        for failure in target.client.items("GET", "/failures", "failures", query):
            count += 1
            if as_json:
                console.emit(failure)
            else:
                _show_failure(failure)
    console.note(f"{console.counted(count, 'failure')}.")


def _show_failure(failure: Mapping[str, Any]) -> None:
    whose = f"{failure['type']}/{failure['id']}" if failure["id"] else failure["correlation_id"]
    line = f"{whose}: {describe_failure(failure)}"
    console.show(f"{line} (retryable)" if failure["retryable"] else line)
    for finding in failure["findings"]:
        console.show(f"    {finding['code']}: {finding['message']}")
    if failure["candidate"]:
        console.show(f"    candidate: {failure['candidate'][:500]}")


def retry(
    where: Where,
    type_name: OfType = None,
    record_id: WithId = None,
    task: OfTask = None,
    code: WithCode = None,
    retryable: Retryable = None,
    as_json: AsJson = False,
) -> None:
    """Reopen the failures that match."""
    body = {"type": type_name, "id": record_id, "task": task, "code": code, "retryable": retryable}
    with opened(where) as target:
        target.mention_mock()
        records = target.client.retry(body)
        target.finish_work()
    show_reopened(records, as_json=as_json)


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
        pages = target.client.pages(
            "POST", "/dead-letters/{queue}/redrive", {"rate": rate}, queue=queue
        )
        moved = sum(page["messages"] for page in pages)
    console.result(
        {"messages": moved}, f"Replayed {console.counted(moved, 'message')}.", as_json=as_json
    )


def reannounce(
    where: Where, type_name: OfType = None, record_id: WithId = None, as_json: AsJson = False
) -> None:
    """Rebuild outbound events and failure rows from the table."""
    with opened(where) as target:
        pages = list(
            target.client.pages("POST", "/reannounce", {"type": type_name, "id": record_id})
        )
    total = {name: sum(page[name] for page in pages) for name in ("records", "events")}
    sentence = f"Sent {total['events']:,} events for {console.counted(total['records'], 'record')}."
    console.result(total, sentence, as_json=as_json)


def status(where: Where, as_json: AsJson = False) -> None:
    """Show the backlog, its oldest work, failures and dead letters."""
    with opened(where) as target:
        report = target.client.call("GET", "/status")
    if as_json:
        console.emit(report)
        return
    statuses = ("pending", "done", "skipped", "failed")
    rows = [(name, *map(counts.get, statuses)) for name, counts in report["types"].items()]
    console.table(("type", *statuses), rows)
    for lane, backlog in report["backlog"].items():
        age = f", the oldest for {backlog['oldest_seconds']:,.0f} s" if backlog["records"] else ""
        console.show(f"{lane} backlog: {console.counted(backlog['records'], 'record')}{age}")
    console.show(f"failures: {report['failures']:,}")
    console.show(f"queues: {_counts(report['queues'])}")
    console.show(f"dead letters: {_counts(report['dead_letters'])}")
    if report["paused"]:
        console.show(f"paused: {report['paused']}")


def usage(
    where: Where,
    since: Annotated[str | None, typer.Option(help="YYYY-MM-DD. Default: 30 days ago.")] = None,
    until: Annotated[str | None, typer.Option(help="YYYY-MM-DD. Default: today.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show tokens and cost by day, type, task and model, and the calls that were saved."""
    with opened(where) as target:
        report = target.client.call("GET", "/usage", query={"since": since, "until": until})
    if as_json:
        console.emit(report)
        return
    names = ("day", "type", "task", "model")
    counts = ("calls", "repairs", "input_tokens", "output_tokens", "cache_read_tokens")
    rows = (
        (
            *map(row.get, names),
            *(f"{row[name]:,}" for name in counts),
            console.dollars(row["cost_usd"]),
        )
        for row in report["rows"]
    )
    console.table((*names, "calls", "repairs", "in", "out", "cached", "cost"), rows)
    console.show(f"total: {console.dollars(report['cost_usd'])}")
    console.show(f"calls saved by: {_counts(report['saved_calls'])}")
    if report["paused"]:
        console.show(f"paused: {report['paused']}")


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
