"""The REST API from the caller's side. The command line and the review page use it too."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack
from datetime import datetime
from itertools import chain, islice
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

from glossline.client.files import Files
from glossline.client.requests import RECORD, RECORDS, Id, id_groups, parsed
from glossline.contracts import replies
from glossline.contracts.access import ANY_SERVICE
from glossline.contracts.record_replies import Receipt, RecordView
from glossline.contracts.requests import Send
from glossline.errors import Alert, Invalid, Unavailable, Wait
from glossline.text.paths import path_of, value_at

if TYPE_CHECKING:
    import boto3

Save = Mapping[str, Any] | RecordView

_CORRECTION = "/corrections/{type}/{id}"
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.25, 4


class Filters(TypedDict, total=False):
    """Those of `GET /records/{type}`. A record matches if one of its cells meets them all."""

    service: str | None
    language: str | None
    unreviewed: bool
    stale: bool
    doubted: bool
    invalid: bool
    outdated: bool
    search: str | None


class Client(Files):
    """Records on a deployed stack or in a local state. Threads may share one client.

    Give one of:

    - `stack`, a CloudFormation stack's name, whose outputs are read to find its API.
    - `url`, that stack's `ApiUrl` output, which needs no such permission.
    - `state`, a local state folder, which is made if it is missing. It is filled by `config`
      (default: as for `glossline run`), and only while you `wait`. Close it when you are done.
    - `send`, your own function that answers requests.

    Requests to AWS are signed by `session`, or else by `profile` and `region`, or else by the
    usual AWS settings. Every method raises the errors of `glossline.errors`.

    Operators and editors pass `any_service` to reach the records of services that are bound.
    """

    def __init__(
        self,
        stack: str | None = None,
        *,
        url: str | None = None,
        state: str | PathLike[str] | None = None,
        send: Send | None = None,
        config: str | PathLike[str] | None = None,
        profile: str | None = None,
        region: str | None = None,
        session: "boto3.Session | None" = None,
        any_service: bool = False,
    ) -> None:
        given = [source for source in (stack, url, state, send) if source]
        if len(given) != 1:
            raise Invalid("usage", "give exactly one of stack, url and state")
        if config and not state:
            raise Invalid("usage", "config goes with state: a deployed stack has its own")
        if (profile or region or session) and not (stack or url):
            raise Invalid("usage", "profile, region and session go with stack or url")
        self._on_close = ExitStack()
        # For a local state: does one record's work, given its type, its id and a deadline.
        self._do_work: Callable[[str, str, float], None] | None = None
        if state:
            # The local stack comes with the wheel, and is not in the Lambda layer.
            from glossline.local.waiting import open_state

            send, self._do_work = self._on_close.enter_context(open_state(state, config))
        elif not send:
            from glossline.client.deployed import DeployedStack

            deployed = DeployedStack(stack, url, profile, region, session)
            self._on_close.callback(deployed.close)
            send = deployed.send
        super().__init__(send, any_service=any_service)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._on_close.close()

    def save(self, save: Save, *, idempotency_key: str | None = None) -> Receipt:
        """Save a record: `{"type": …, "id": …, "fields": {…}}`. It is filled afterwards.

        A record that you read can be saved again. Dates and UUIDs are sent as text, and a Decimal
        as a number. With `"partial": True`, fields that are left out stay as they are.
        A `Path` or `bytes` in a field is uploaded first.
        The client's own retries obey a `force_update` once. If you also retry, pass the same
        `idempotency_key` each time.
        """
        body = self._with_uploads(body_of(save))
        key = {name: body.get(name) for name in ("type", "id")}
        reply = self.call("PUT", RECORD, body=body, idempotency_key=idempotency_key, **key)
        return parsed(Receipt, reply)

    def get(
        self,
        type_name: str,
        record_id: Id,
        *,
        language: str | None = None,
        plain: bool = False,
    ) -> RecordView:
        """Read a record. `language` leaves out the other target languages.

        With `plain` too, `fields` has the shape that was saved, with that language's texts in it.
        """
        query = {"language": language, "plain": plain or None}
        record = self.read(RecordView, RECORD, query, type=type_name, id=record_id)
        return record if language else self._with_all_languages(record)

    def wait(self, type_name: str, record_id: Id, *, timeout: float = 120) -> RecordView:
        """The record, once it is no longer pending. Its status may then be `failed`.

        Raises Wait after `timeout` seconds, and Alert if the work cannot go on without a person.
        The work is kept either way.
        """
        until, pause = time.monotonic() + timeout, _FIRST_PAUSE_SECONDS
        if self._do_work:
            self._do_work(type_name, str(record_id), until)
        while True:
            record = self.get(type_name, record_id)
            if record.status != "pending":
                return record
            for waiting in record.waiting:
                if waiting.kind == "alert":
                    raise Alert(waiting.code, waiting.message)
            seconds_left = until - time.monotonic()
            if seconds_left <= 0:
                raise overdue(record, timeout)
            time.sleep(min(pause, seconds_left))
            pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)

    def list(
        self,
        type_name: str,
        status: str | None = None,
        *,
        ids: Collection[Id] | None = None,
        limit: int | None = None,
        **filters: Unpack[Filters],
    ) -> Iterator[RecordView]:
        """A type's records in order of id, fetched a page at a time as you iterate."""
        given = {name: value for name, value in filters.items() if value is not False}
        queries = ({**given, "status": status, "ids": group} for group in id_groups(ids))
        records = chain.from_iterable(self._listed(type_name, query) for query in queries)
        yield from map(self._with_all_languages, islice(records, limit))

    def _listed(self, type_name: str, query: Mapping[str, Any]) -> Iterator[RecordView]:
        for page in self._pages(replies.RecordPage, "GET", RECORDS, query, type=type_name):
            yield from page.records

    def correct(
        self,
        type_name: str,
        record_id: Id,
        field: str,
        value: Any,
        *,
        language: str | None = None,
        version: int | None = None,
        editor: str | None = None,
        dry_run: bool = False,
    ) -> replies.Corrected:
        """Set a cell as an editor. No model or caller replaces it until it is released.

        Pass the `version` that the editor read, to get Conflict if the cell has changed since.
        A value that fails its checks raises Invalid, with `findings`. `dry_run` only checks it.
        """
        cell = self._cell(type_name, record_id, field, language, version)
        body = {**cell, "value": value, "editor": editor, "dry_run": dry_run}
        reply = self.call("PUT", _CORRECTION, body=body, type=type_name, id=record_id)
        return parsed(replies.Corrected, reply)

    def release(
        self,
        type_name: str,
        record_id: Id,
        field: str,
        *,
        language: str | None = None,
        version: int | None = None,
    ) -> RecordView:
        """Take a correction away, and give the cell back to the caller or the model."""
        cell = self._cell(type_name, record_id, field, language, version)
        reply = self.call("DELETE", _CORRECTION, query=cell, type=type_name, id=record_id)
        return parsed(RecordView, reply)

    def release_set_aside(self, type_name: str, record_id: Id, set_aside: str) -> RecordView:
        """Discard for good a correction in the record's `set_aside`, by its `id`."""
        query = {"set_aside": set_aside}
        reply = self.call("DELETE", _CORRECTION, query=query, type=type_name, id=record_id)
        return parsed(RecordView, reply)

    def delete(
        self,
        type_name: str,
        record_id: Id,
        *,
        service: str | None = None,
        source_version: int | str | datetime | None = None,
        any_service: bool = False,
    ) -> Receipt:
        """Erase a record. Name the `service` that saved it, or as an operator `any_service`."""
        query = {"service": service, "source_version": source_version, "any_service": any_service}
        resource = ANY_SERVICE + RECORD if any_service else RECORD
        reply = self.call("DELETE", resource, query=query, type=type_name, id=record_id)
        return parsed(Receipt, reply)

    def preview(self, save: Save) -> RecordView:
        """Have the stack fill a small record at once, and store nothing."""
        body = self._with_uploads(body_of(save))
        reply = self.call("POST", "/preview/{type}", body=body, type=body.get("type"))
        return parsed(RecordView, reply)

    def _with_all_languages(self, record: RecordView) -> RecordView:
        """Fetch the languages that did not fit in one reply."""
        if not record.omitted_languages:
            return record
        whole = record.as_json()
        for language in whole.pop("omitted_languages"):
            query = {"language": language}
            in_language = self.read(RecordView, RECORD, query, type=record.type, id=record.id)
            if (in_language.leaves, in_language.fields.keys()) != (
                record.leaves,
                record.fields.keys(),
            ):
                raise Unavailable("busy", "the record changed while it was read; try again")
            translated = [name for name in in_language.provenance if in_language.translations(name)]
            for name in translated:
                # A leaf is a nested text, named by its path: `faq[0].answer`.
                path = path_of(name) if name in in_language.leaves else (name,)
                value_at(whole["fields"], path).update(in_language.by_name[name])
                whole["provenance"].setdefault(name, {}).update(in_language.translations(name))
        return parsed(RecordView, whole)


def overdue(record: RecordView, timeout: float) -> Wait:
    late = f"{record.type}/{record.id} is still pending after {timeout:g} s"
    return Wait("timeout", ": ".join([late, *(waiting.message for waiting in record.waiting)]))


def body_of(save: Save) -> Mapping[str, Any]:
    if isinstance(save, RecordView):
        return save.as_json()
    if not isinstance(save, Mapping):
        raise Invalid("invalid", f"a save must be a dict, not {type(save).__name__}")
    return save
