"""`fill`: one record through the local stack, in the caller's process, with nothing stored."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from glossline.client.api import Client, Save, body_of, overdue
from glossline.config.root import Config
from glossline.contracts.files import file_ids
from glossline.contracts.record_replies import RecordView
from glossline.local.configuration import checked, load_config
from glossline.local.files import FolderFiles
from glossline.local.folder import DEFAULT_CONFIG, DEFAULT_STATE
from glossline.local.stack import open_stack
from glossline.local.waiting import do_work
from glossline.pipeline.files import StoredFile
from glossline.pipeline.sampling import Streams

# Shared by all calls, or `proofread: auto` would take each record for the first, and read it.
_STREAMS = Streams()


def fill(
    save: Save,
    config: str | PathLike[str] | Mapping[str, Any] = DEFAULT_CONFIG,
    *,
    state: str | PathLike[str] = DEFAULT_STATE,
    timeout: float = 900,
) -> RecordView:
    """Translate and extract one record in this process, with the workers' checks and retries.

    Nothing of the record is stored. A cell that fails its checks is in the result's `failures`.
    `config` is a file, or its contents. A field of the format `file` takes a `Path`, `bytes`, or
    the id of a file that was uploaded to the local state in the folder `state`.
    The engine is chosen as for `glossline run`: the mock, unless one is named.

    A budget must outlive the process. So where the configuration has one, a real model's token
    counts are added to those of the local commands, in the folder `state`.

    Raises Invalid for a bad save, Alert for a broken model set-up, and Wait if the budget is spent
    or `timeout` seconds have passed. A batch of calls that has begun is never cut short.
    """
    settings = checked(dict(config)) if isinstance(config, Mapping) else load_config(Path(config))
    with ExitStack() as on_exit:
        stack = on_exit.enter_context(open_stack(settings, None))  # No folder, so in memory.
        stack.services = replace(stack.services, streams=_STREAMS)
        client = Client(send=stack.send)
        _copy_uploads(body_of(save), settings, Path(state), client)
        receipt = client.save({"id": "fill", **body_of(save), "partial": False})
        has_budget = bool(stack.services.meter.limits)
        if has_budget and not stack.uses_only_mock:
            lasting = on_exit.enter_context(open_stack(settings, Path(state)))
            stack.services.meter.ledger = lasting.ledger
        do_work(stack, receipt.type, receipt.id, time.monotonic() + timeout)
        record = client.get(receipt.type, receipt.id)
        if record.status == "pending":
            raise overdue(record, timeout)
        return record


def _copy_uploads(body: Mapping[str, Any], config: Config, state: Path, client: Client) -> None:
    """Upload through `client` each file that the save names by id, if the local state has it."""
    service = body.get("service")
    type_config, fields = config.types.get(str(body.get("type"))), body.get("fields")
    if not type_config or not isinstance(fields, Mapping):
        return
    for field in type_config.file_fields:
        for file_id in file_ids(fields.get(field)):
            content = FolderFiles(state).get(StoredFile.of(service, file_id).original)
            if content:
                client.upload(content, service=service)
