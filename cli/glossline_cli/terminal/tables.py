"""Showing people records, failures and checks."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from glossline_cli.terminal import console

_LONGEST = 160


def cells(record: Mapping[str, Any]) -> Iterator[tuple[str, str | None, Any, dict[str, Any]]]:
    """Each cell of a record: its field, language, value and provenance."""
    for name, value in record["fields"].items():
        about = record["provenance"].get(name, {})
        if about and "owner" not in about:
            yield from ((name, tag, text, about.get(tag, {})) for tag, text in value.items())
        else:
            yield name, None, value, about


def show_record(record: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        console.emit(record)
        return
    console.show(
        f"{record['type']}/{record['id']}: {record['status']}, version {record['version']}"
    )
    if "fields" not in record:
        return
    rows = ((name, tag, _short(value), _origin(about)) for name, tag, value, about in cells(record))
    console.table(("field", "language", "value", "from"), rows)
    for failure in record["failures"]:
        console.show(f"failed: {describe_failure(failure)}")
    for skip in record.get("skipped", ()):
        console.show(f"skipped: {skip['task']}: {skip['reason']}")
    for wait in record.get("waiting", ()):
        console.show(f"waiting: {wait['task']}: {wait['message']}")


def cell_name(field: str | None, language: str | None) -> str:
    return ".".join(filter(None, (field, language)))


def describe_failure(failure: Mapping[str, Any]) -> str:
    cell = cell_name(failure.get("field"), failure.get("language"))
    place = f"{failure['task']} {cell}" if cell else failure["task"]
    return f"{place}: {failure['code']}: {failure['message']}"


def describe_check(check: Mapping[str, Any]) -> str:
    return f"{'ok  ' if check['ok'] else 'MISS'} {check['name']}: {check['detail']}"


def show_reopened(records: int, *, as_json: bool) -> None:
    sentence = f"Reopened {console.counted(records, 'record')}."
    console.result({"records": records}, sentence, as_json=as_json)


def _short(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}… ({len(text):,} characters)"


def _origin(about: Mapping[str, Any]) -> str:
    who = about.get("model") or about.get("by")
    origin = f"{about['owner']} ({who})" if who else str(about.get("owner", "caller"))
    return f"{origin}, stale" if "stale" in about else origin
