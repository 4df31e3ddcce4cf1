"""`proofread: auto`: which records are read, what that catches, and what it must never cost."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glossline import fill
from glossline.errors import Park, Retry, Unavailable, Wait
from glossline.pipeline.sampling import LEAST_SHARE, Streams
from glossline.pipeline.spending import day_of
from glossline.ports.storage import Account
from tests.support.cli import write_lines
from tests.support.models.model_server import ModelServer
from tests.support.models.translating import spare_mock_words
from tests.support.stack import job, label, with_type
from tests.support.stand_ins.fakes import FakeLedger
from tests.support.streams import Stream

NOW, DAY = 1_800_000_000.0, 86_400
AUTO = {"proofread": "auto"}
either_task = pytest.mark.parametrize("task", ["extract", "translate"])


@pytest.fixture(autouse=True)
def _mock_words(monkeypatch):
    spare_mock_words(monkeypatch)


@either_task
def test_of_a_stream_with_1_wrong_record_in_5_at_most_a_fifth_slips_through(task):
    stream = Stream(task, width=10, languages=("de", "fr"))
    views = stream.run(stream.saves(400, wrong_share=0.2))
    assert len(stream.wrong) > 60
    assert stream.silent(views) <= len(stream.wrong) / 5


@either_task
def test_a_clean_stream_is_read_little_despite_false_objections_until_it_turns_bad(task):
    stream = Stream(task, width=2, false_objections=0.05)
    stream.run(stream.saves(3000) + stream.saves(500, wrong_share=0.2))
    assert stream.share_read(0, 100) == 1
    assert 0.05 <= stream.share_read(100, 3000) < stream.share_read(0, 3000) <= 0.15
    assert stream.share_read(3300) == 1


def test_only_the_language_that_has_faults_is_read_closely():
    stream = Stream("translate", languages=("de", "fr"))
    stream.run(stream.saves(400, wrong_share=0.2, wrong_in="fr"))
    assert (stream.share_read(cell="fr"), stream.share_read(100, cell="de") < 0.15) == (1, True)


@either_task
def test_a_later_command_goes_on_where_the_last_one_stopped(task, tmp_path):
    stream = Stream(task)

    def share_read(count, wrong_share=0):
        first = stream.size
        stream.run(stream.saves(count, wrong_share), tmp_path / "state")
        return stream.share_read(first)

    assert [share_read(60), share_read(40)] == [1, 1]
    assert share_read(40) < 0.3
    share_read(50, wrong_share=1)
    assert share_read(20) == 1
    share_read(150)
    assert share_read(40) < 0.3
    stream.settings["model"] = "model-b"
    assert share_read(20) == 1
    stream.settings["model"] = "model-a"
    assert share_read(40) < 0.3
    stream.settings["types"]["note"][task]["tone" if task == "translate" else "instructions"] = "Hi"
    assert share_read(20) == 1


@either_task
def test_a_reader_that_keeps_failing_gets_only_the_sample_until_it_answers_again(task):
    stream = Stream(task)
    answer = stream.answer

    def answer_or_fail(request):
        reply = answer(request)
        is_down = max(stream.read, default=(0,))[0] < 200
        return {} if "wrong" in reply and is_down else reply

    stream.answer = answer_or_fail
    stream.run(stream.saves(300), at_once=10)
    assert stream.share_read(50, 200) < 0.2
    assert stream.share_read(260) == 1


def worker(ledger, now):
    streams = Streams()
    streams.catch_up("s", ledger, now)
    return streams


def tell(ledger, counts, now):
    ledger.add(Account(day_of(now), "job", "quality:", "m"), counts, object())


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=60))
def test_however_workers_interleave_a_new_one_knows_of_the_last_fault(readings):
    ledger = FakeLedger()
    tell(ledger, Streams().note("s", NOW, records=100), NOW)
    workers = [worker(ledger, NOW) for _ in range(4)]
    since_fault = None
    for second, (who, is_fault) in enumerate(readings):
        counts = workers[who].note("s", NOW + second, records=1, values=5, is_fault=is_fault)
        tell(ledger, counts, NOW)
        if is_fault:
            since_fault = 0
        elif since_fault is not None:
            since_fault += 5
    standing = worker(ledger, NOW + 100).standing("s")
    assert standing.records == 100 + len(readings)
    if since_fault is None:
        assert standing.share == LEAST_SHARE
    elif since_fault < 150:
        assert standing.share == 1


def test_a_stream_is_remembered_for_30_days():
    ledger = FakeLedger()
    tell(ledger, Streams().note("s", NOW, records=100), NOW)
    shares = [worker(ledger, NOW + days * DAY).standing("s").share for days in (1, 30, 31)]
    assert shares == [LEAST_SHARE, LEAST_SHARE, 1]


def test_without_its_ledger_a_worker_reads_everything(monkeypatch):
    def down(*_):
        raise Unavailable("unavailable", "The table is down.")

    monkeypatch.setattr(FakeLedger, "between", down)
    assert worker(FakeLedger(), NOW).standing("s").share == 1


def no_longer_drawn(stack):
    streams = Streams()
    streams.draws = lambda *_: False
    stack.use(streams=streams)


def readings(stack):
    return sum(request.purpose.endswith(".proofread") for request in stack.model.requests)


@pytest.mark.parametrize(
    "fault", [Retry("timeout", "Slow."), Park("refused", "No."), {"rows": []}, None], ids=str
)
def test_a_reading_that_fails_loses_no_value_and_repeats_no_call(stack, fault):
    def spoil(request, answer):
        if not request.purpose.endswith(".proofread"):
            return None
        if isinstance(fault, Exception):
            raise fault
        return replace(answer, json=fault)

    strict = AUTO | {"on_doubt": "fail"}
    stack.deploy(with_type("job", translate=strict, extract=strict))
    stack.model.always = spoil
    stack.fill(job())
    record = stack.record("job")
    assert (record["status"], "doubts" in json.dumps(record["provenance"])) == ("done", False)
    assert [stack.model.calls("translate"), stack.model.calls("extract"), readings(stack)] == [
        1,
        1,
        2,
    ]


@pytest.mark.parametrize("throttled_call", [1, 2, 3])
def test_a_drawn_row_that_must_wait_is_finished_as_it_began(stack, throttled_call):
    def answer(json):
        return lambda _, given: replace(given, json=json)

    row = {"seniority": "senior", "salary_min": None, "skills": []}
    steps = [
        answer(row | {"seniority": "junior"}),
        answer({"wrong": [{"id": "v1", "reason": "It says senior."}]}),
        answer(row),
        answer({"wrong": []}),
    ]
    steps.insert(throttled_call, Wait("throttled", "Later.", retry_after=60))
    stack.deploy(with_type("job", translate=None, extract=AUTO))
    stack.model.next(*steps)
    stack.save(job())
    stack.step()
    assert stack.record("job")["status"] == "pending"
    no_longer_drawn(stack)
    stack.drain()
    record = stack.record("job")
    assert (record["fields"]["seniority"], stack.model.calls()) == ("senior", 5)
    assert record["provenance"]["seniority"]["candidate"] == "junior"


def test_an_answer_that_awaits_its_reading_outlasts_an_edit_to_another_field(stack):
    stack.deploy(with_type("job", translate=AUTO, extract=None))
    stack.model.next(None, Wait("throttled", "Later.", retry_after=60))
    stack.save(job(summary="Early hours"))
    stack.step()
    stack.fill(job(summary="Late hours"))
    asked = [r.messages[0].text for r in stack.model.requests if r.purpose == "translate"]
    assert ["Baker" in text for text in asked] == [True, False]


@either_task
def test_a_value_that_spends_the_budget_is_stored_unread(stack, task):
    only = {"translate": None, "extract": None, task: AUTO}
    stack.deploy(with_type("job", **only) | {"budget": {"daily_usd": 0.000001}})
    stack.save(job())
    stack.step()
    assert (stack.record("job")["status"], stack.model.calls()) == ("done", 1)


def test_a_record_outside_the_sample_writes_nothing_more(stack):
    def writes(proofread, id):
        stack.deploy(with_type("label", translate={"proofread": proofread}))
        no_longer_drawn(stack)
        stack.aws_calls.clear()
        stack.fill(label(f"Label {id}", id=id))
        return sorted(
            name for name in stack.aws_calls if name.startswith(("Put", "Update", "BatchW"))
        )

    writes(0, "1")
    assert writes("auto", "2") == writes(0, "3")


@pytest.mark.parametrize(("proofread", "calls"), [("auto", 0), (1, 2)])
def test_a_preview_is_read_only_under_a_number(stack, proofread, calls):
    setting = {"proofread": proofread}
    stack.deploy(with_type("job", translate=setting, extract=setting))
    stack.api.preview(job())
    assert readings(stack) == calls


@pytest.fixture
def served(glossline, monkeypatch, tmp_path):
    """Starts a loopback server for a stream, and writes its configuration."""
    with ModelServer() as server:
        for name, value in server.environ("bedrock").items():
            monkeypatch.setenv(name, value)

        def serve(stream):
            server.responder = stream.answer
            stream.settings["prices"] = {"model-a": {"input": 1000, "output": 5000}}
            (tmp_path / "glossline.yaml").write_text(json.dumps(stream.settings))
            return stream

        yield serve


def test_usage_says_what_was_read_changed_and_paid(glossline, served, tmp_path):
    stream = served(Stream("translate"))
    saves = stream.saves(2, wrong_share=1) + stream.saves(3)
    ran = glossline("run", write_lines(tmp_path / "notes.jsonl", *saves))
    assert (
        ran.lines[0]["provenance"]["text"]["de"]["candidate"]
        != ran.lines[0]["fields"]["text"]["de"]
    )
    [usage] = glossline("usage", "--json").lines
    [quality] = usage["quality"]
    assert [quality[name] for name in ("read", "doubted", "changed")] == [5, 2, 2]
    [cost] = [row["cost_usd"] for row in usage["rows"] if row["task"] == "proofread"]
    assert f"second reading: 5 values read, 2 changed, for ${cost:.2f}" in glossline("usage").out


def test_fill_remembers_what_its_process_has_read(served, monkeypatch):
    monkeypatch.setattr("glossline.pipeline.sampling._FIRST_RECORDS", 3)
    stream = served(Stream("translate", tone="For this test alone"))
    for save in stream.saves(8):
        assert fill(save, stream.settings).status == "done"
    assert (stream.share_read(0, 3), stream.share_read(3) < 0.5) == (1, True)


def test_an_estimate_allows_for_the_first_records_once_and_then_for_the_sample(stack):
    stack.deploy(with_type("job", translate=None, extract=AUTO))
    jobs = [job(str(number)) for number in range(160)]
    first, later = (stack.bulk(jobs, dry_run=True, first_line=n)["estimate"] for n in (1, 501))
    assert 100 < first["calls"] - 160 < 115
    assert 5 < later["calls"] - 160 < 25
