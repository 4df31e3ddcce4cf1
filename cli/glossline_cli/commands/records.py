"""Reading, exporting, correcting and erasing records."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from glossline.errors import Invalid
from glossline_cli.api.target import Target, opened
from glossline_cli.options import (
    AsJson,
    FilterOptions,
    OfType,
    RecordId,
    Sheet,
    TypeName,
    Where,
    Yes,
)
from glossline_cli.terminal import console
from glossline_cli.terminal.prompts import confirmed, typed_value
from glossline_cli.terminal.tables import (
    describe_record,
    show_corrected,
    show_history,
    show_record,
)

if TYPE_CHECKING:
    from glossline.contracts.record_replies import RecordView
    from glossline.contracts.replies import Corrected

FieldName = Annotated[str, typer.Argument(help="A translated or an extracted field.")]
Language = Annotated[str | None, typer.Option("--language", "-l", help="For a translated field.")]
Editor = Annotated[str | None, typer.Option(help="Your name, beside your IAM identity.")]
SeenVersion = Annotated[
    int | None,
    typer.Option("--version", help="The version that you read. Default: the current one."),
]


def get(type_name: TypeName, record_id: RecordId, where: Where, as_json: AsJson = False) -> None:
    """Show a record, and who owns each value."""
    with opened(where) as target:
        show_record(target.client.get(type_name, record_id), as_json=as_json)


def list_records(
    type_name: TypeName, where: Where, filters: FilterOptions, as_json: AsJson = False
) -> None:
    """List a type's records."""
    with opened(where) as target:
        for record in _matching(target, [type_name], filters):
            console.result(record.as_json(), describe_record(record), as_json=as_json)


def approve(
    type_name: TypeName,
    record_id: RecordId,
    field: FieldName,
    where: Where,
    language: Language = None,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the approval.")] = False,
    editor: Editor = None,
    version: SeenVersion = None,
    as_json: AsJson = False,
) -> None:
    """Accept a value. Its doubts clear, and only a new source redoes it."""
    with opened(where) as target:
        client = target.client
        if undo:
            client.unapprove(type_name, record_id, field, language=language, version=version)
        else:
            client.approve(
                type_name, record_id, field, language=language, version=version, editor=editor
            )
        show_record(client.get(type_name, record_id), as_json=as_json)


def correct(
    type_name: TypeName,
    record_id: RecordId,
    field: FieldName,
    where: Where,
    value: Annotated[
        str | None, typer.Argument(help="Text; JSON for a field that takes no text.")
    ] = None,
    language: Language = None,
    null: Annotated[bool, typer.Option("--null", help="The right value is no value.")] = False,
    editor: Editor = None,
    version: SeenVersion = None,
    as_json: AsJson = False,
) -> None:
    """Correct a cell. No model or caller replaces it until it is released."""
    has_value = value is not None
    if has_value == null:  # Both, or neither.
        raise Invalid("usage", "give either a value or --null")
    with opened(where) as target:
        typed: Any = value
        if value is not None and not language:
            typed = _value_for_field(target, type_name, field, value)
        record = target.client.correct(
            type_name, record_id, field, typed, language=language, version=version, editor=editor
        )
        record = _with_its_work_finished(target, record)
    show_corrected(record, as_json=as_json)


def history(
    type_name: TypeName,
    record_id: RecordId,
    where: Where,
    field: Annotated[str | None, typer.Argument(help="A translated or an extracted field.")] = None,
    language: Language = None,
    put_back: Annotated[
        int | None, typer.Option(metavar="CHANGE", help="Correct the cell with this entry's value.")
    ] = None,
    purge: Annotated[
        bool, typer.Option("--purge", help="Forget the earlier values; with no field, of all.")
    ] = False,
    editor: Editor = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Show the last values that editors gave a cell, with who and when."""
    if purge and put_back is not None:
        raise Invalid("usage", "give either --purge or --put-back")
    with opened(where) as target:
        if purge:
            question = f"Forget the earlier values of {type_name}/{record_id} for good?"
            if sys.stdin.isatty() and not confirmed(question, yes=yes):
                return
            cells = target.client.purge_history(type_name, record_id, field, language=language)
            sentence = f"Purged the history of {console.counted(cells, 'cell')}."
            console.result({"cells": cells}, sentence, as_json=as_json)
            return
        if field is None:
            raise Invalid("usage", "name the FIELD whose history to show")
        # The version is read first, so that `--put-back` cannot overwrite a change made meanwhile.
        version = target.client.get(type_name, record_id).version
        values = target.client.history(type_name, record_id, field, language=language)
        if put_back is None:
            show_history(values, as_json=as_json)
            return
        chosen = [past.value for past in values if past.change == put_back]
        if not chosen:
            raise Invalid("usage", f"--put-back: the history has no change {put_back}")
        record = target.client.correct(
            type_name,
            record_id,
            field,
            chosen[0],
            language=language,
            version=version,
            editor=editor,
        )
        record = _with_its_work_finished(target, record)
    show_corrected(record, as_json=as_json)


def _with_its_work_finished(target: Target, record: "Corrected") -> "Corrected":
    """On a local stack, fill the cells that a correction reopened, and read the record again."""
    if record.status != "pending" or not target.local:
        return record
    target.mention_mock()
    with target.only_own_work():
        target.finish_work()
    latest = target.client.get(record.type, record.id).as_json()
    warnings = {"warnings": record.warnings} if record.warnings else {}
    return type(record).model_validate(latest | warnings)


def release(
    type_name: TypeName,
    record_id: RecordId,
    where: Where,
    field: Annotated[str | None, typer.Argument(help="A translated or an extracted field.")] = None,
    language: Language = None,
    set_aside: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Discard a set-aside correction that `get` lists."),
    ] = None,
    version: SeenVersion = None,
    as_json: AsJson = False,
) -> None:
    """Take a correction away, and give the cell back to the caller or the model."""
    if (field is None) == (set_aside is None):  # Both, or neither.
        raise Invalid("usage", "give either a FIELD or --set-aside")
    with opened(where) as target:
        if field is None:
            record = target.client.release_set_aside(type_name, record_id, set_aside or "")
        else:
            record = target.client.release(
                type_name, record_id, field, language=language, version=version
            )
        if record.status == "pending":
            target.mention_mock()
        with target.only_own_work():
            target.finish_work()
        show_record(target.client.get(type_name, record_id), as_json=as_json)


def delete(
    type_name: TypeName,
    record_id: RecordId,
    where: Where,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Erase a record: its content, failure rows, large values and memory."""
    with opened(where) as target:
        question = f"Erase {type_name}/{record_id} for good?"
        if sys.stdin.isatty() and not confirmed(question, yes=yes):
            return
        with target.only_own_work():
            receipt = target.client.delete(type_name, record_id, any_service=True)
            if receipt.version == 1:  # The delete was the record's first write.
                console.note("There was no such record; check the id.")
            show_record(receipt, as_json=as_json)
            # Other records may have copied a correction of this one, and are now redone.
            target.finish_work()


def export(
    where: Where,
    filters: FilterOptions,
    type_name: OfType = None,
    file_format: Annotated[
        Literal["jsonl", "csv", "tsv", "xlsx"] | None,
        typer.Option("--format", help="Default: by the name of --out, else jsonl."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The file to write. Default: stdout.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write records as JSONL, CSV, TSV or an Excel workbook."""
    from glossline_cli.files import atomic_write, write_records

    chosen = file_format or _format_of(None if as_json else out)
    if chosen == "xlsx" and not out:
        raise Invalid("usage", "a workbook needs a file: add --out records.xlsx")
    with opened(where) as target:
        types = target.read_options(Sheet()).types
        names = [type_name] if type_name else list(types)
        records = (record.as_json() for record in _matching(target, names, filters))
        # Without the byte-order mark, Excel misreads everything outside ASCII.
        encoding = "utf-8" if chosen == "jsonl" else "utf-8-sig"
        with atomic_write(out, encoding) if out else nullcontext(sys.stdout) as stream:
            write_records(records, stream, chosen, types)


def _matching(
    target: Target, type_names: list[str], filters: FilterOptions
) -> Iterator["RecordView"]:
    lists = (target.client.list(name, **filters.conditions()) for name in type_names)
    return islice(chain.from_iterable(lists), filters.limit)


def _format_of(out: Path | None) -> Literal["jsonl", "csv", "tsv", "xlsx"]:
    match out.suffix.lower() if out else "":
        case ".csv":
            return "csv"
        case ".tsv" | ".tab":
            return "tsv"
        case ".xlsx":
            return "xlsx"
        case ".xls" | ".xlsb" | ".xlsm" | ".ods" | ".numbers" as suffix:
            raise Invalid("usage", f"{suffix} files cannot be written; use .xlsx or .csv")
    return "jsonl"


def _value_for_field(target: Target, type_name: str, field: str, text: str) -> Any:
    """What was typed, as a value of the extracted field's type."""
    summary = target.client.get_config().types.get(type_name)
    extracted = summary.extracted if summary else {}
    json_types = extracted.get(field, ["string"])
    value = typed_value(text, json_types)
    is_number = json_types and set(json_types) <= {"integer", "number"}
    # A number spelled as JSON writes it, such as `1.234`, is taken as it is. Any other spelling,
    # such as `80.000`, is a person's, and is read as a sheet's cell is.
    if not is_number or json.dumps(value) == text:
        return value
    from glossline.local.sheets.cells import from_cell

    try:
        return from_cell(text, json_types)
    except ValueError as error:
        raise Invalid("invalid_value", f"{field}: {error}") from None
