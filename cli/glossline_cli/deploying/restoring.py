"""Copying records into a stack from a table that DynamoDB has restored from a point in time.

The stack keeps its own table. That table knows which records were erased since, and its stream
tells consumers of each record that is taken back.
"""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import boto3

from glossline.aws.clients import Aws, AwsError
from glossline.aws.large_values import ReplacedValues
from glossline.aws.record_store import DynamoRecords
from glossline.aws.runtime import SystemRuntime
from glossline.config.root import Config
from glossline.entry.wiring.aws import wire
from glossline.errors import Invalid
from glossline.pipeline.changes import Change, change
from glossline.pipeline.files import prepare_write
from glossline.ports.storage import Damaged
from glossline.records.record import Key, Record
from glossline.records.saves.backups import is_erased_since, rolled_back

RestoreOutcome = Literal["restored", "unchanged", "erased", "damaged"]


class TableRestore:
    def __init__(self, session: boto3.Session, stack: str, table: str, config: Config) -> None:
        self._aws = Aws(SystemRuntime(), session)
        self._table = table
        variables = self._variables_of(stack)
        if table == variables["GLOSSLINE_RECORDS_TABLE"]:
            raise Invalid("usage", f"{table} is the stack's own table: name the restored one")
        self._check_table()
        self._services = wire(config, variables, self._aws.runtime, session).services
        values = ReplacedValues(self._aws, variables["GLOSSLINE_VALUES_BUCKET"])
        self._backups = DynamoRecords(self._aws, table, values)

    def run(self, type_name: str | None, *, dry_run: bool) -> Iterator[tuple[Key, RestoreOutcome]]:
        """Restore each record of the backup, or of one type in it. It can safely be run again."""
        only_keys = {"ProjectionExpression": "#key", "ExpressionAttributeNames": {"#key": "record"}}
        for page in self._aws.pages("scan", TableName=self._table, **only_keys):
            keys = [Key.parse(item["record"]["S"]) for item in page["Items"]]
            keys = [key for key in keys if type_name in (None, key.type)]
            outcomes = self._aws.runtime.map(partial(self._restore, dry_run=dry_run), keys)
            yield from zip(keys, outcomes, strict=True)

    def _restore(self, key: Key, *, dry_run: bool) -> RestoreOutcome:
        """Roll one record back to its backup, and say what came of it. A dry run writes nothing."""
        try:
            current = self._services.records.get(key)
        except Damaged as damage:
            current = damage.remains.updated(storage=None)  # So its values are uploaded again.
        try:
            backup = self._backups.get(key)
        except Damaged as damage:
            return "erased" if is_erased_since(damage.remains, current) else "damaged"
        if dry_run:
            restored = rolled_back(backup, current)
        else:
            current, restored = self._write(backup, current)
        if is_erased_since(backup, current):
            return "erased"
        return "unchanged" if restored == current else "restored"

    def _write(self, backup: Record, current: Record) -> Change:
        """Store the record as rolled back to `backup`. Returns its old and new versions."""

        def edit(record: Record) -> Record:
            restored = rolled_back(backup, record)
            prepare_write(self._services, record, restored, needs_bytes=False)
            return restored

        return change(self._services, current, edit)

    def _check_table(self) -> None:
        """Raise Invalid unless the table exists, holds records, and has finished being restored."""
        try:
            table = self._aws.call("dynamodb", "describe_table", TableName=self._table)["Table"]
        except AwsError as error:
            if error.code == "ResourceNotFoundException":
                raise Invalid("usage", f"there is no table {self._table} in this region") from None
            raise
        if [key["AttributeName"] for key in table["KeySchema"]] != ["record"]:
            raise Invalid("usage", f"{self._table} is not a backup of a stack's RecordsTable")
        if table["TableStatus"] == "CREATING":
            raise Invalid("usage", f"DynamoDB is still restoring {self._table}: try again later")

    def _variables_of(self, stack: str) -> dict[str, str]:
        """The environment of the stack's functions, which names its tables and buckets."""
        wanted = {"StackName": stack, "LogicalResourceId": "SaveFunction"}
        try:
            resource = self._aws.call("cloudformation", "describe_stack_resource", **wanted)
        except AwsError as error:
            if error.code == "ValidationError":
                raise Invalid("no_stack", f"this region has no Glossline stack {stack}") from None
            raise
        name = resource["StackResourceDetail"]["PhysicalResourceId"]
        function = self._aws.call("lambda", "get_function_configuration", FunctionName=name)
        return dict(function["Environment"]["Variables"])
