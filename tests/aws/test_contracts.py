"""One suite for the AWS adapters, on moto, the local ones, and the simulation's fakes."""

import json
from contextlib import closing
from dataclasses import replace
from itertools import chain
from random import Random
from types import SimpleNamespace

import pytest

from glossline.config.root import TypeConfig
from glossline.contracts.events import RecordErased, RecordSubmitted, TranslationRequested
from glossline.errors import Finding, NotFound
from glossline.local import schema
from glossline.local.audits import SqliteAudits
from glossline.local.configuration import checked
from glossline.local.database import Database
from glossline.local.messaging import DeadLetterRule, LocalBus, LocalQueues
from glossline.local.records import SqliteRecords
from glossline.local.tables import SqliteFailures, SqliteLedger, SqliteMemory
from glossline.ports.audits import Audit
from glossline.ports.storage import (
    NO_ORIGIN,
    Account,
    Backfill,
    DroppedFile,
    Due,
    FailureRow,
    Remembered,
)
from glossline.records import work
from glossline.records.cells import Blocker, Owner, Slot, Task, Value
from glossline.records.record import Key, Lane, Lease, Payer, Record, Status
from glossline.records.review import deciding
from glossline.records.review.history import Signature
from glossline.records.saves import saving
from glossline.records.settling import settle
from glossline.records.timing import Timing
from tests.simulation.blueprint import blueprint
from tests.support.stack import SETTINGS, Stack, VirtualTime
from tests.support.stand_ins import fakes

KIND = checked(SETTINGS).type("label")
ONE, TWO, THREE = (Key("label", id) for id in ("1", "2", "a/b#3"))
DE, FR = Slot("text", "de"), Slot("text", "fr")


@pytest.fixture(params=["fake", "local", "aws"])
def ports(request, monkeypatch, tmp_path):
    match request.param:
        case "fake":
            yield fake_ports()
        case "local":
            with closing(Database(tmp_path)) as database:
                yield local_ports(database)
        case "aws":
            stack = Stack(monkeypatch, tmp_path / "state", MaxReceives=2)
            yield aws_ports(stack)
            stack.local.close()


def local_ports(database):
    schema.prepare(database)
    clock, records = VirtualTime(), SqliteRecords(database)
    queues = LocalQueues(clock.now, {"translate-bulk": DeadLetterRule("translate-dlq", 2)})
    return SimpleNamespace(
        clock=clock,
        records=records,
        failures=SqliteFailures(database),
        memory=SqliteMemory(database),
        audits=SqliteAudits(database),
        ledger=SqliteLedger(database),
        queues=queues,
        bus=LocalBus(queues),
        changes=lambda: list(records.changes(100).values()),
    )


def fake_ports():
    clock, plan = VirtualTime(), blueprint(MaxReceives=2)
    records, inbox = fakes.FakeRecords(clock.now), fakes.FakeInbox()
    queues = fakes.FakeQueues(clock.now, plan.queues)
    return SimpleNamespace(
        clock=clock,
        records=records,
        failures=fakes.failure_table(),
        memory=fakes.FakeMemory(clock.now),
        audits=fakes.FakeAudits(),
        ledger=fakes.FakeLedger(),
        inbox=inbox,
        queues=queues,
        bus=fakes.FakeBus(plan.rules, lambda queue, event: queues.send(queue, [json.dumps(event)])),
        drop=inbox.drop,
        changes=lambda: news(
            records, ({"OldImage": e.old, "NewImage": e.new} for e in records.stream)
        ),
    )


def aws_ports(stack):
    def drop(name, content):
        bucket = stack.local.template.name("ImportBucket")
        reply = stack.local.emulator.client("s3").put_object(Bucket=bucket, Key=name, Body=content)
        return DroppedFile(name, reply["VersionId"])

    return SimpleNamespace(
        **vars(stack.services),
        clock=stack.clock,
        ledger=stack.services.meter.ledger,
        drop=drop,
        changes=lambda: news(stack.services.records, stack.local.emulator.stream),
    )


def news(records, stream):
    return list(filter(None, map(records.read_change, stream)))


def write(ports, old, edited, now=1000):
    return ports.records.put(old, settle(old, edited, now, Timing()))


def record_after(ports, key, text="Basket", now=1000, lane=Lane.BULK):
    old = ports.records.get(key)
    save = RecordSubmitted(type=key.type, id=key.id, fields={"text": text})
    merged = replace(saving.merge(old, save, KIND, "en"), lane=lane, saved_at=now)
    return write(ports, old, merged, now)


def filled(ports, record):
    results = {
        slot: work.Result(ticket, Value("Korb", Owner.MODEL, author="model-a"))
        for slot, ticket in record.open_cells(Task.TRANSLATE).items()
    }
    return write(ports, record, work.accept(record, results, TypeConfig()))


def row(key, task="translate", **more):
    return FailureRow(key, task, "invalid_answer", "It is wrong.", False, 1000.5, **more)


def bodies(deliveries):
    return sorted(delivery.body for delivery in deliveries)


def test_a_record_reads_back_as_it_was_written(ports):
    assert ports.records.get(THREE) == Record(THREE)
    record = record_after(ports, THREE)
    stop = Blocker(Task.TRANSLATE, "refused", "No.", findings=(Finding("a", "b"),))
    edited = work.claim(record, Task.TRANSLATE, Lease("token", 1300.25), 1000)
    edited = work.accept(
        edited, {FR: work.Result(record.cells[FR].input_version, stop)}, TypeConfig()
    )
    edited = deciding.correct(edited, DE, "Korb", 1, Signature("Ana", 1.0))
    written = write(ports, record, edited)
    assert written.version == 2
    assert ports.records.get(THREE) == written
    assert list(ports.records.get_many([ONE, THREE])) == [Record(ONE), written]


def test_a_write_from_an_old_version_is_refused(ports):
    first = record_after(ports, ONE)
    second = record_after(ports, ONE, "Cart")
    assert write(ports, first, replace(first, service="late")) is None
    assert write(ports, Record(ONE), replace(first, version=0)) is None
    assert ports.records.get(ONE) == second


def test_records_are_listed_by_id_and_tombstones_only_without_a_status(ports):
    record_after(ports, THREE)
    filled(ports, record_after(ports, TWO))
    write(ports, Record(ONE), Record(ONE, deleted=True, erased_in=1))
    assert ports.records.keys("label", None, None, 10) == [ONE, TWO, THREE]
    assert ports.records.keys("label", None, "1", 1) == [TWO]
    assert ports.records.keys("label", Status.DONE, None, 10) == [TWO]
    assert ports.records.keys("job", None, None, 10) == []
    assert ports.records.count("label", Status.PENDING) == 1


def test_pending_records_are_listed_and_counted_in_both_lanes_by_their_type(ports):
    record_after(ports, THREE, now=10)
    record_after(ports, ONE, now=20, lane=Lane.LIVE)
    record_after(ports, Key("labels", "2"))
    filled(ports, record_after(ports, TWO))
    assert ports.records.keys("label", Status.PENDING, None, 10) == [ONE, THREE]
    assert ports.records.keys("label", Status.PENDING, None, 1) == [ONE]
    assert ports.records.keys("label", Status.PENDING, "1", 10) == [THREE]
    assert ports.records.count("label", Status.PENDING) == 2


def test_records_to_review_are_listed_apart_and_also_under_their_status(ports):
    for key in (ONE, TWO, THREE):
        record = filled(ports, record_after(ports, key))
        if key != TWO:
            write(ports, record, deciding.correct(record, DE, "Korb", 2, Signature("Ana", 1.0)))
    stale = [record_after(ports, key, "Trolley") for key in (ONE, THREE)]
    filled(ports, stale[0])
    assert ports.records.keys_to_review("label", None, 10) == [ONE, THREE]
    assert ports.records.keys_to_review("label", "1", 10) == [THREE]
    assert ports.records.keys_to_review("label", None, 1) == [ONE]
    assert ports.records.keys("label", Status.DONE, None, 10) == [ONE, TWO]
    assert ports.records.count("label", Status.DONE) == 2


def test_open_work_is_due_oldest_first_in_its_own_lane(ports):
    record_after(ports, ONE, now=30)
    two = record_after(ports, TWO, now=20)
    record_after(ports, THREE, now=10, lane=Lane.LIVE)
    assert [due.key for due in ports.records.due(Lane.BULK, 30)] == [TWO, ONE]
    payer = Payer("label", "default", Lane.BULK)
    assert list(ports.records.due(Lane.BULK, 29)) == [Due(TWO, {Task.TRANSLATE: 20}, 20, payer)]
    assert [due.key for due in ports.records.due(Lane.BULK, 30, start=30)] == [ONE]
    assert ports.records.backlog(Lane.BULK) == (2, 20)
    filled(ports, two)
    record_after(ports, ONE, "Cart", now=40, lane=Lane.LIVE)
    assert list(ports.records.due(Lane.BULK, 1000)) == []
    assert ports.records.backlog(Lane.BULK) == (0, None)
    assert ports.records.backlog(Lane.LIVE) == (2, 10)


def test_the_stream_holds_each_change_in_order_and_a_lease_is_no_news(ports):
    first = record_after(ports, ONE)
    leased = write(ports, first, work.claim(first, Task.TRANSLATE, Lease("token", 1300), 1000))
    done = filled(ports, leased)
    assert ports.changes() == [(Record(ONE), first), (leased, done)]


def test_a_write_that_keeps_the_version_still_outdates_the_last_read(ports):
    first = record_after(ports, ONE)
    repeated = ports.records.put(first, replace(first, repeats=1))
    assert ports.records.put(first, replace(first, repeats=1, service="late")) is None
    assert ports.records.get(ONE) == repeated


def test_a_delete_awaits_its_cleanup_and_is_no_open_work(ports):
    for key, at in ((ONE, 10), (TWO, 20), (THREE, 0)):
        ports.records.put(Record(key), Record(key, 1, deleted=True, erased_in=1, cleanup_at=at))
    assert ports.records.awaiting_cleanup(19, 10) == [ONE]
    assert len(ports.records.awaiting_cleanup(20, 1)) == 1
    assert [ports.records.backlog(lane).records for lane in Lane] == [0, 0]


def test_a_record_has_one_failure_row_for_each_cause(ports):
    german = row(ONE, field="text", language="de", findings=(Finding("empty", "Empty."),))
    refusal, other = row(ONE, "save"), row(TWO)
    ports.failures.write([german, refusal, other])
    again = replace(german, message="It is still wrong.")
    ports.failures.write([again], [other, row(THREE)])
    assert ports.failures.of(ONE) == [refusal, again]
    assert ports.failures.refusals([ONE, TWO]) == [refusal]
    assert ports.failures.count() == 2


def test_pages_of_failures_hold_every_row_once(ports):
    rows = [row(Key("label", str(n))) for n in range(4)] + [row(None, "save", correlation_id="c")]
    ports.failures.write(rows)
    seen, cursor = ports.failures.page(None, 2)
    assert len(seen) == 2
    while cursor:
        more, cursor = ports.failures.page(cursor, 2)
        seen += more
    assert sorted(seen, key=lambda row: row.id) == sorted(rows, key=lambda row: row.id)


def test_an_entry_of_memory_belongs_to_its_last_writer(ports):
    korb, edited = Remembered("Korb", "model-a", 1.5, ONE), Remembered("Wagen", None, 2, THREE)
    ports.memory.remember({"a": korb, "b": korb})
    ports.memory.remember({"b": edited})
    assert ports.memory.recall(["a", "b", "c"]) == {"a": korb, "b": edited}
    assert ports.memory.left_by(ONE) == ["a"]
    ports.memory.discard(["a", "a", "c"])
    assert ports.memory.recall(["a", "b"]) == {"b": edited}
    assert ports.memory.left_by(ONE) == []


def test_memory_can_leave_another_records_entry_alone(ports):
    first, other = Remembered("Korb", "model-a", 1, ONE), Remembered("Wagen", "model-a", 2, TWO)
    again, mark = replace(first, text="Tasche"), Remembered("", None, 0, NO_ORIGIN)
    ports.memory.remember({"a": first, "b": first, "mark": mark})
    assert ports.memory.remember_unless_taken({"a": again, "b": other, "c": other}) == ["b"]
    held = {"a": again, "b": first, "c": other, "mark": mark}
    assert ports.memory.glance([*held, "d"]) == held


def test_a_backfill_keeps_its_first_start_and_adds_up_its_records(ports):
    ports.ledger.note_backfill(
        "b", records=2, extract_cells=4, kind="import", started_at=5.5, service=None
    )
    ports.ledger.note_backfill(
        "b", records=3, extract_cells=1, kind="import", started_at=9, service="shop"
    )
    ports.ledger.note_backfill("b", paused_at=10)
    ports.ledger.note_backfill("ä", kind="file", started_at=7)
    first = Backfill("b", 5.5, "import", records=5, service="shop", paused_at=10, extract_cells=5)
    assert (ports.ledger.backfills("b"), ports.ledger.backfills("c")) == ([first], [])
    assert sorted(ports.ledger.backfills()) == [first, Backfill("ä", 7, "file")]


def test_the_due_index_knows_each_records_backfill(ports):
    for key, backfill in ((ONE, "a"), (TWO, "b")):
        old = record_after(ports, key)
        write(ports, old, replace(old, backfill=backfill), 1000)
    assert {due.key: due.payer.backfill for due in ports.records.due(Lane.BULK, 1000)} == {
        ONE: "a",
        TWO: "b",
    }
    assert ports.records.count_open("a") == (1, ports.records.get(ONE).open_counts())
    assert ports.records.count_open("a").cells.total() > 0
    assert ports.records.count_open("c") == (0, {})


def test_the_ledger_tells_senders_apart(ports):
    account = Account("2027-01-01", "label", "translate", "model-a")
    for token in ("p/1", "q/1", "p/1", "p/2"):
        ports.ledger.add(account, {"calls": 1}, token)
    assert ports.ledger.between(account.day, account.day) == {account: {"calls": 3}}


def test_the_ledger_keeps_the_highest_number_of_a_counter_that_asks_for_it(ports):
    account, base = Account("2027-01-01", "job", "quality:de", "model-a"), 1_800_000_000_000_000
    for number, token in enumerate(["a/1", "b/1", "a/2"], base):
        ports.ledger.add(account, {"read": 1, "highest_fault_x": number}, token)
    [counts] = ports.ledger.between(account.day, account.day).values()
    assert counts == {"read": 3, "highest_fault_x": base + 2}


def test_the_ledger_adds_once_for_each_token(ports):
    day, next_day = (Account(f"2027-01-0{n}", "label", "translate", "model-a") for n in (1, 2))
    for token in ("a", "a", "b"):
        ports.ledger.add(day, {"calls": 1, "input": 10}, token)
    ports.ledger.add(next_day, {"calls": 1}, "c")
    assert ports.ledger.between("2026-12-31", day.day) == {day: {"calls": 2, "input": 20}}


@pytest.mark.parametrize("ports", ["fake", "aws"], indirect=True)
def test_a_dropped_file_is_read_from_an_offset_until_it_is_removed(ports):
    file = ports.drop("a.jsonl", b"one\ntwo\r\nend")
    assert list(ports.inbox.lines(file, 4)) == [(b"two\r\n", 9), (b"end", 12)]
    assert list(ports.inbox.lines(file, 12)) == []
    assert ports.inbox.progress(file) is None
    ports.inbox.note_progress(file, {"offset": 4})
    assert ports.inbox.progress(file) == {"offset": 4}
    ports.inbox.remove(file)
    with pytest.raises(NotFound):
        list(ports.inbox.lines(file, 0))


def test_a_received_message_comes_back_unless_it_is_deleted(ports):
    ports.queues.send("ingest", ["a", "b"])
    a, b = sorted(ports.queues.receive("ingest", 10), key=lambda delivery: delivery.body)
    assert ports.queues.receive("ingest", 10) == []
    assert ports.queues.depth("ingest") == 2
    ports.queues.delete("ingest", [a])
    ports.clock.sleep(31)
    [again] = ports.queues.receive("ingest", 10)
    assert (again.id, again.body, again.receives) == (b.id, "b", 2)


def test_a_delayed_message_waits_its_time(ports):
    ports.queues.send("translate", ["a"])
    ports.queues.delay("translate", dict.fromkeys(ports.queues.receive("translate", 1), 100))
    ports.clock.sleep(90)
    assert ports.queues.receive("translate", 1) == []
    ports.clock.sleep(11)
    assert bodies(ports.queues.receive("translate", 1)) == ["a"]


def test_a_message_that_is_received_too_often_becomes_a_dead_letter(ports):
    ports.queues.send("translate-bulk", ["a"])
    for expected in (["a"], ["a"], []):
        assert bodies(ports.queues.receive("translate-bulk", 1)) == expected
        ports.clock.sleep(31)
    assert ports.queues.depth("translate-bulk") == 0
    assert bodies(ports.queues.receive("translate-dlq", 1)) == ["a"]


def test_the_bus_puts_a_request_on_the_queue_of_its_lane_and_nowhere_else(ports):
    about = {"service": None, "type": "label", "id": "1"}
    request = TranslationRequested(**about, lane="bulk", fields=["text"], languages=["de"])
    facts = {"version": 1, "source_version": None, "status": "deleted", "base_language": None}
    assert ports.bus.publish([request, RecordErased(**about, **facts)]) == []
    assert [queue for queue in blueprint().queues if ports.queues.depth(queue)] == [
        "translate-bulk"
    ]
    event = json.loads(ports.queues.receive("translate-bulk", 1)[0].body)
    assert (event["detail-type"], event["detail"]) == ("TranslationRequested", request.detail())


def test_an_audit_waits_in_order_until_it_is_judged_and_has_one_entry(ports):
    table = ports.audits
    audits = [Audit(place, "text", id="1") for place in ("#a", "de#a", "de#b", "de-AT#a", "fr#a")]
    table.put("label", audits[::-1])
    assert list(table.waiting("label")) == audits
    assert list(table.waiting("label", "de#")) == audits[1:3]
    assert list(table.waiting("label", "de#", after="de#a")) == audits[2:3]
    assert list(table.waiting("label", "de#", after="fr#a")) == list(table.waiting("job")) == []

    wrong = Audit("de#a", "text", "de", doubted=True, is_right=False)
    table.put("label", [wrong])
    table.discard("label", ["de#a", "de#b"])
    assert (table.judged("label"), list(table.waiting("label", "de#"))) == ([wrong], [])
    assert table.find("label", ["de#a", "de#b", "#a"]) == {"de#a": wrong, "#a": audits[0]}
    table.put("label", [audits[1]])
    assert (table.judged("label"), list(table.waiting("label", "de#"))) == ([], [audits[1]])


def test_random_keys_are_each_of_a_types_keys_once(ports, monkeypatch):
    monkeypatch.setattr("glossline.aws.record_indexes._FEWEST_SEGMENTS", 1)
    monkeypatch.setattr("glossline.aws.record_indexes._RECORDS_IN_A_SEGMENT", 4)
    monkeypatch.setattr("glossline.local.records._ROWS_TRIED_AT_A_TIME", 4)
    keys = [Key(name, f"{number:02}") for number in range(20) for name in ("job", "label")]
    for key in keys:
        ports.records.put(Record(key), Record(key, version=1))
    orders = [list(chain(*ports.records.random_keys("job", Random(seed)))) for seed in (1, 2)]
    assert sorted(orders[0]) == sorted(orders[1]) == keys[::2]
    assert orders[0] != orders[1]
