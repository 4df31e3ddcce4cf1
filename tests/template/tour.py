"""The real handlers, driven down every route and path, with a record of what each asked of AWS."""

import builtins
import json
from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

from botocore.exceptions import EndpointConnectionError

from glossline.errors import Alert, Park, Retry, Wait
from glossline.pipeline.changes import change
from glossline.pipeline.spending import Meter
from glossline.ports.engine import Usage
from glossline.ports.storage import Remembered
from glossline.records.record import Key
from glossline.records.saves.erasing import erase
from glossline.translation.meaning import detector
from glossline_cli.deploying.template import ACCOUNT, REGION
from tests.support.notes import DOUBT, add_notes
from tests.support.stack import SETTINGS, Stack, job, label
from tests.support.taxonomies import shop
from tests.uploads.invoices import INVOICE, invoice, pdf

# Too much for one item, so every change to such a record's cells writes to the bucket.
# Each note is too small for an object of its own, so every write uploads all the cells.
BULKY = {f"note{n}": f"{n:02} " * 5_000 for n in range(20)}
_S3_ACTIONS = {
    "ListObjectsV2": "ListBucket",
    "DeleteObjects": "DeleteObject",
    "ListObjectVersions": "ListBucketVersions",
}


def permissions_for(service, operation, asked):
    """The actions and ARNs that IAM checks for one call."""
    here = f"arn:aws:{service}:{REGION}:{ACCOUNT}"
    match service:
        case "dynamodb":
            index = f"/index/{asked['IndexName']}" if "IndexName" in asked else ""
            tables = asked.get("RequestItems") or [asked["TableName"]]
            return {(f"dynamodb:{operation}", f"{here}:table/{table}{index}") for table in tables}
        case "sqs":
            queue = asked["QueueUrl"].rpartition("/")[2]
            return {(f"sqs:{operation.removesuffix('Batch')}", f"{here}:{queue}")}
        case "events":
            buses = {entry["EventBusName"] for entry in asked["Entries"]}
            return {("events:PutEvents", f"{here}:event-bus/{bus}") for bus in buses}
        case "s3":
            bucket = f"arn:aws:s3:::{asked['Bucket']}"
            action = f"s3:{_S3_ACTIONS.get(operation, operation)}"
            objects = asked.get("Delete", {}).get("Objects", [asked])
            action += "Version" * ("VersionId" in objects[0])
            keys = [entry.get("Key") for entry in objects]
            # A read of a missing object is a 404 only for those who may list the bucket.
            lists = (
                ("ListBucket", "ListBucketVersions") if "VersionId" in asked else ("ListBucket",)
            )
            listing = {(f"s3:{each}", bucket) for each in lists if operation == "GetObject"}
            return {(action, f"{bucket}/{key}" if key else bucket) for key in keys} | listing
    raise AssertionError(f"{service} {operation}: say here what IAM checks for it")


class Tour:
    def __init__(self, monkeypatch, folder):
        learning = {**INVOICE["extract"], "from": ["document", "message"], "learn": True}
        invoices = {**INVOICE, "trusted": True, "extract": learning}
        types = {**SETTINGS["types"], **shop()["types"], "invoice": invoices}
        types["label"] = {**types["label"], "audit": 1}
        settings = {**SETTINGS, "types": types, "budget": {"daily_usd": 50}}
        self.stack = stack = Stack(monkeypatch, folder, settings)
        self.template = stack.local.template
        self.used = defaultdict(set)
        self.routes = set()
        self.model_callers = set()
        self.late_imports = defaultdict(set)
        """The modules that each function imports only while it runs."""
        self._running = []
        self._unreachable = None
        # Made before the recording starts, these clients are the test's own.
        self.s3, self.sqs = (stack.local.emulator.client(name) for name in ("s3", "sqs"))
        self.s3.list_buckets()
        stack.local.emulator.client("events").list_rules()
        self.dynamodb = stack.local.emulator.client("dynamodb")
        self.dynamodb.list_tables()
        # One thread, so that each call belongs to the innermost running function.
        stack.clock.map = lambda function, items, **_: list(map(function, items))
        # Deployed, each function has a meter of its own, and reads the budget for itself.
        ledger, price = stack.services.meter.ledger, stack.services.meter.price
        limits, telemetry = stack.services.meter.limits, stack.services.telemetry
        stack.use(meter=Meter(ledger, price, limits, stack.clock, telemetry, recheck_seconds=0))
        stack.local.emulator.session.events.register("before-parameter-build", self._note_call)
        self._invoke, stack.local.invoke = stack.local.invoke, self._run
        ask = stack.model.ask
        stack.model.ask = lambda *call: self.model_callers.add(self._running[-1]) or ask(*call)
        self._note_imports(monkeypatch)
        for leg in (
            self._callers,
            self._workers,
            self._editors,
            self._operators,
            self._dropped_files,
            self._files,
            self._outages,
            self._spent_budget,
        ):
            leg()
            stack.step()
        self.logs = stack.logs()
        stack.local.close()

    def _run(self, function, event):
        names = [name for name, _ in self.template.resources("AWS::Serverless::Function")]
        # Any function may be the first to use memory, and so the one to find out its age.
        self.stack.services.memory._predates_markers = None
        note = {"entry": {"S": "layout"}}
        self.dynamodb.delete_item(TableName=self.template.name("MemoryTable"), Key=note)
        self._running.append(next(n for n in names if function in (n, self.template.name(n))))
        if "resource" in event:
            self.routes.add((event["httpMethod"], event["resource"]))
        try:
            return self._invoke(function, event)
        finally:
            self._running.pop()

    def _note_imports(self, monkeypatch):
        real_import, real_identifier = builtins.__import__, detector._identifier

        def note_import(name, globals=None, locals=None, fromlist=(), level=0):
            importer = (globals or {}).get("__name__", "")
            if self._running and importer.startswith("glossline"):
                self.late_imports[self._running[-1]] |= {(name, tuple(fromlist or ()))}
            return real_import(name, globals, locals, fromlist, level)

        def note_detector():
            """The detector is imported once in a process, by whichever function comes first."""
            if self._running:
                self.late_imports[self._running[-1]].add(("py3langid.langid", ()))
            return real_identifier()

        monkeypatch.setattr(builtins, "__import__", note_import)
        monkeypatch.setattr(detector, "_identifier", note_detector)

    def _note_call(self, model, params, **_):
        if self._running:
            service = model.service_model.service_name
            self.used[self._running[-1]] |= permissions_for(service, model.name, params)
            if service == self._unreachable:
                raise EndpointConnectionError(endpoint_url=service)

    def _send(self, queue, body):
        self.sqs.send_message(QueueUrl=self.template.resolve({"Ref": queue}), MessageBody=body)

    def _drop(self, name, *bodies):
        bucket, content = self.template.name("ImportBucket"), "\n".join(map(json.dumps, bodies))
        version = self.s3.put_object(Bucket=bucket, Key=name, Body=content.encode())["VersionId"]
        event = {"Records": [{"s3": {"object": {"key": name, "versionId": version}}}]}
        self._send("ImportQueue", json.dumps(event))

    def _callers(self):
        stack = self.stack
        stack.submit(job("a", **BULKY))
        stack.submit(job("b"))
        stack.submit({"type": "unknown", "id": "refused", "fields": {}})
        stack.drain()
        stack.fill(job("b"), job("a", title="Cook", **BULKY))
        stack.bulk([label({"en": "Half", "de": "Halb"}, f"half-{n}") for n in range(8)])
        stack.delete("job", "a")
        # What a worker remembers just after a delete is the stream's to remove.
        stack.services.memory.remember({"late": Remembered("Koch", "model-a", 0, Key("job", "a"))})
        stack.api.call("POST", "/preview/{type}", body=label("Basket"), type="label")
        stack.api.call("POST", "/doctor", body={})

    def _workers(self):
        stack = self.stack
        stack.model.next(lambda request, answer: replace(answer, json={}, usage=Usage(9, 1, 5)))
        stack.fill(label("Repaired", "repaired"))
        for task, queue in (("translate", "Translate"), ("extract", "Extract")):
            self._send(f"{queue}Queue", "names no record")
            # Deleted while the model answers: the worker must remove what it has just uploaded.
            deleted = []

            def delete_once(request, answer, task=task, deleted=deleted):
                if request.purpose == task and not deleted:
                    deleted.append(stack.delete("job", task))

            stack.step()
            stack.model.always = delete_once
            stack.fill(job(task, title=f"Deleted during {task}", **BULKY))
        for number, setback in enumerate((Wait, Retry, Alert, Park, KeyError)):
            stack.model.always = setback("scripted", "The test says so.")
            stack.save(job(f"live-{number}", title=f"Live {number}"))
            stack.bulk([job(f"bulk-{number}", title=f"Bulk {number}", **BULKY), label("Both")])
            stack.wait(60)
            stack.model.always = None
            stack.drain()

    def _editors(self):
        stack = self.stack
        stack.fill(label("Basket"), job("c", **BULKY))
        stack.correct("text", "de", "Korb")
        stack.release("text", "de")
        stack.api.history("label", "1", "text", language="de")
        stack.api.purge_history("label", "1")
        stack.correct("seniority", None, "mid", "job", "c")
        stack.correct("text", "fr", "Panier")
        stack.fill(label("Please put the things that you want into your basket.", id="long"))
        sentence = "Bitte legen Sie die gewünschten Dinge in Ihren Korb."
        stack.correct("text", "de", sentence, id="long")  # Its language is checked.
        stack.correct("text", "de", "Korb")
        stack.step()
        stack.fill({"type": "label", "id": "copy", "fields": {"text": "Basket", **BULKY}})
        stack.release("text", "de")
        stack.drain()
        add_notes(stack, "text", "de", doubts=[DOUBT])
        stack.api.review_queue("label", "de", ids=["1"])
        stack.api.review_queue("label", "fr")
        stack.api.approve("job", "c", "title", language="de")
        stack.api.review_progress("label")
        stack.api.categories("product", "category", "lamp")
        # Only a large type is drawn from by a scan.
        with patch("glossline.pipeline.operations.audit_draw._SMALL_TYPE_RECORDS", 0):
            stack.api.audit("job", 5)
        drawn = stack.api.review_queue("job", "*", audit=True).cells
        stack.api.review("job", [cell.decision("approve") for cell in drawn[:1]])
        stack.api.quality("job")

    def _operators(self):
        stack, call = self.stack, self.stack.api.call
        list(stack.api.list("job"))
        list(stack.api.list("job", "failed"))
        call("PATCH", "/records/{type}/{id}", body={"fields": {"pay": 5}}, type="label", id="copy")
        stack.failures()
        stack.api.reset_record_order("job", "b")
        list(stack.api.pages("POST", "/reannounce", {}))
        call("POST", "/failures/retry", body={})
        backfill = call("POST", "/reprocess", body={"type": "label"})["backfill"]
        stack.api.pause_backfill(backfill)
        stack.api.resume_backfill(backfill)
        stack.api.restore_lines(
            json.dumps({**stack.record("label", "half-0"), "id": "restored"}).encode()
        )
        stack.api.cancel_backfill(stack.bulk([label("Unwanted", "unwanted")])["backfill"])
        stack.api.get_backfill(stack.api.list_backfills()[0].id)
        stack.drain()
        stack.fill(job("b"))
        stack.bulk([job("b"), _deletion("job", "c"), _deletion("label", "1")])
        for route in ("/status", "/usage", "/config"):
            call("GET", route)
        for name in ("Ingest", "Translate", "Extract", "Import", "Announce"):
            self._send(f"{name}Dlq", "{}")
            list(stack.api.pages("POST", "/dead-letters/{queue}/redrive", {}, queue=name.lower()))

    def _dropped_files(self):
        stack = self.stack
        self._drop("first.jsonl", job("d", title="Dropped", **BULKY), job("b"), "no save")
        stack.drain()
        self._drop("second.jsonl", _deletion("job", "d"))

    def _files(self):
        stack = self.stack

        def bulky_invoice(supplier, **more):
            body = invoice(stack.api.upload(pdf(supplier)), supplier, **more)
            return {**body, "fields": {**body["fields"], **BULKY}}

        stack.api.preview(bulky_invoice("previewed"))
        stack.fill(bulky_invoice("saved"), bulky_invoice("kept"))
        stack.api.page_picture("invoice", "saved", "document")
        stack.correct("supplier", None, "Acme", "invoice", "kept")
        stack.drain()
        stack.fill({"type": "invoice", "id": "no-file", "fields": {"message": "Supplier: Bolt"}})
        stack.delete("invoice", "saved")
        stack.bulk([bulky_invoice("imported")])
        self._drop("invoices.jsonl", bulky_invoice("dropped"))
        self._send("ExtractFilesQueue", "names no record")
        stack.model.next(Wait("scripted", "The test says so."))
        stack.drain()
        stack.bulk([_deletion("invoice", "imported")])
        self._drop("no-invoices.jsonl", _deletion("invoice", "dropped"))
        # A delete whose function died after its write. The stream erases the replaced file.
        stack.fill({**bulky_invoice("replacement"), "id": "kept"})
        change(stack.services, Key("invoice", "kept"), lambda record: erase(record, None, 0))
        stack.model.before_answering(lambda: stack.delete("invoice", "overtaken"))
        stack.fill(bulky_invoice("overtaken"))
        stack.wait(600, tick=600)

    def _outages(self):
        """Work that a table refuses goes back to its queue."""
        stack = self.stack
        stack.submit(label("Outage", "outage"))
        ungrouped = {"detail-type": "RecordSubmitted", "detail": label("Outage", "ungrouped")}
        self._send("IngestUngroupedQueue", json.dumps(ungrouped))
        self._drop("outage.jsonl", label("Outage", "dropped"))
        self._unreachable = "dynamodb"
        stack.step()
        self._unreachable = None
        stack.wait(120)
        stack.save(label("Its request is lost", "lost"))
        stack.local.emulator.lose_messages()
        stack.wait(360, tick=360)

    def _spent_budget(self):
        self.stack.services.meter.note_call("job", "extract", "model-a", Usage(10**8, 0), False)
        self.stack.wait(60)
        self.stack.save(label("Unaffordable", "paused"))
        self.stack.record(id="paused")


def _deletion(type_name, record_id):
    return {"type": type_name, "id": record_id, "deleted": True}
