import io
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import typer
import yaml

from glossline.engines import mock
from glossline_cli.imports import batches
from glossline_cli.main import app
from tests.support.cli import write_lines
from tests.support.models.model_server import ModelServer, Scripted
from tests.support.stack import SETTINGS, job, label

TYPES = {"types": SETTINGS["types"]}


@pytest.fixture
def project(glossline):
    Path("glossline.yaml").write_text(yaml.safe_dump(TYPES, sort_keys=False))
    return write_lines(Path("records.jsonl"), job(), label("Basket"), label("Gate {door}", id=2))


@pytest.fixture
def bedrock(monkeypatch):
    with ModelServer() as server:
        for name, value in server.environ("bedrock").items():
            monkeypatch.setenv(name, value)
        yield server


def test_init_writes_a_project_that_runs_and_never_overwrites(glossline):
    assert glossline("init").code == 0
    ran = glossline("run", "records.jsonl")
    assert ran.code == 0
    assert {record["status"] for record in ran.lines} == {"done", "skipped"}
    assert glossline("init").code == 2


def test_run_prints_each_record_says_that_it_is_the_mock_and_pays_once(glossline, project):
    first, second = glossline("run", project), glossline("run", project)
    assert [(record["id"], record["status"]) for record in first.lines] == [
        ("1", "done"),
        ("1", "done"),
        ("2", "done"),
    ]
    assert first.lines[1]["provenance"]["text"]["de"]["model"] == "mock"
    assert "mock engine" in first.err
    assert "3 records (3 done), 3 calls" in first.err
    assert (second.out, ", 0 calls" in second.err) == (first.out, True)


def test_a_bad_line_is_named_and_spares_its_neighbours(glossline, project):
    write_lines(
        project,
        "{nope",
        label("Basket", source_version=2),
        "",
        {"type": "house", "id": 1, "fields": {}},
        label("Late", source_version=1),
    )
    ran = glossline("run", project)
    assert (ran.code, [record["fields"]["text"]["en"] for record in ran.lines]) == (1, ["Basket"])
    assert [line.split(":")[0] for line in ran.err.splitlines()[1:-1]] == [
        "line 1",
        "line 4",
        "line 5",
    ]
    assert "ignored" in ran.err
    assert "2 failures" in ran.err


def test_a_line_past_the_limits_is_refused_unparsed_and_spares_its_neighbours(glossline, project):
    unclosed = '{"fields": "' + "x" * 30_000_000
    write_lines(project, unclosed, '{"fields": [' + "[]," * 200_000, label("Basket"), "{nope")
    ran = glossline("run", project)
    assert [record["status"] for record in ran.lines] == ["done"]
    first, second, last = ran.err.splitlines()[1:-1]
    assert first == "line 1: the record is over the limit of 4,194,304 bytes"
    assert second.startswith("line 2: ")
    assert "more than 100,000 values" in second
    assert last.startswith("line 4: ")


def test_a_sheet_gives_the_same_records_as_jsonl(glossline, project):
    Path("sheet.csv").write_text(
        "Labels;\r\n\r\nID;Text;Text.DE\r\n007 ;Basket;Korb\r\n", "utf-8-sig"
    )
    write_lines(project, label({"en": "Basket", "DE": "Korb"}, id="007"))
    from_sheet = glossline("run", "sheet.csv", "--type", "label", "--state", "a").lines
    from_lines = glossline("run", project, "--state", "b").lines
    assert [{k.lower(): v for k, v in r["fields"]["text"].items()} for r in from_sheet] == [
        {k.lower(): v for k, v in r["fields"]["text"].items()} for r in from_lines
    ]
    assert from_sheet[0]["id"] == "007"


def test_counted_tokens_equal_what_the_server_billed_under_retries_and_repairs(
    glossline, project, bedrock
):
    glossline("run", write_lines(Path("first.jsonl"), label("Warm")))
    faults = (
        Scripted(status=429),
        Scripted(status=500),
        Scripted(stop="schema_enforcement_failed"),
        Scripted(stop="max_tokens"),
        Scripted(json={"rows": [["1", "kaputt {"]]}),
    )
    # One to a run: among calls side by side, chance would decide which answer meets two faults.
    for number, fault in enumerate(faults):
        bedrock.script(fault)
        assert glossline("run", write_lines(Path("one.jsonl"), label(f"Gate {number}"))).code == 0
    ran = glossline("run", project)
    assert (ran.code, "mock" in ran.err + ran.out) == (0, False)
    rows = glossline("usage", "--json").lines[0]["rows"]
    billed = bedrock.billed()
    assert sum(row["repairs"] for row in rows) > 0
    assert [sum(row[f"{kind}_tokens"] for row in rows) for kind in ("input", "output")] == [
        billed.input,
        billed.output,
    ]


def test_denied_access_stops_the_run_with_the_remedy_and_a_later_run_finishes(
    glossline, project, bedrock
):
    bedrock.responder = lambda request: Scripted(status=403)
    denied = glossline("run", project)
    assert (denied.code, denied.out, "bedrock:InvokeModel" in denied.err) == (2, "", True)
    assert glossline("doctor").code == 1
    bedrock.responder = mock.answer
    assert glossline("doctor").code == 0
    assert {record["status"] for record in glossline("run", project).lines} == {"done"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_what_it_had_finished(glossline, project, bedrock, stop):
    reached, go_on = threading.Event(), threading.Event()

    def hold_extraction(request):
        if request.purpose == "extract":
            reached.set()
            go_on.wait(60)
        return mock.answer(request)

    bedrock.responder = hold_extraction
    command = [sys.executable, "-c", "from glossline_cli.main import main; main()", "run", project]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert reached.wait(60)
        assert glossline("get", "label", "1", "--json").lines[0]["status"] == "done"
        process.send_signal(stop)
        go_on.set()
        assert "Traceback" not in process.communicate(timeout=60)[1]
    paid = len(bedrock.calls)
    again = glossline("run", project)
    assert [record["status"] for record in again.lines] == ["done"] * 3
    assert "translate" not in [call.purpose for call in bedrock.calls[paid:]]


def test_an_editors_day(glossline, project):
    glossline("run", project)
    Path("glossline.yaml").rename("moved.yaml")
    glossline("run", project, "--config", "moved.yaml")
    assert "Basket" in glossline("get", "label", "1").out
    refused = glossline("correct", "label", "2", "text", "Tor", "-l", "de")
    assert (refused.code, "{door}" in refused.err) == (1, True)
    assert (
        glossline("correct", "label", "2", "text", "Tor {door}", "-l", "de", "--version", "1").code
        == 1
    )
    [record] = glossline(
        "correct", "job", "1", "salary_min", "900", "--editor", "desk", "--json"
    ).lines
    assert record["fields"]["salary_min"] == 900
    assert (
        glossline("release", "job", "1", "salary_min", "--json").lines[0]["fields"]["salary_min"]
        is None
    )
    assert glossline("delete", "label", "1", "--json").lines[0]["status"] == "deleted"
    assert [
        record["id"] for record in glossline("list", "label", "--status", "done", "--json").lines
    ] == ["2"]
    assert glossline("get", "label", "1").code == 1
    assert b"Basket" not in b"".join(path.read_bytes() for path in Path(".glossline").iterdir())


def test_an_operators_day(glossline, project, bedrock):
    bedrock.responder = lambda request: Scripted(stop="refusal")
    assert glossline("run", project).code == 1
    assert "refused" in glossline("failures", "--type", "job").out
    assert len(glossline("failures", "--task", "extract", "--not-retryable", "--json").lines) == 1
    assert glossline("status", "--json").lines[0]["types"]["label"]["failed"] == 2
    bedrock.responder = mock.answer
    assert glossline("retry", "--code", "refused", "--json").lines == [{"records": 3}]
    assert "failures: 0" in glossline("status").out
    assert glossline("reannounce", "--type", "label", "--json").lines == [
        {"records": 2, "events": 2}
    ]
    assert glossline("redrive", "translate", "--json").lines == [{"messages": 0}]
    assert "claude-haiku" in glossline("usage").out


def test_import_and_reprocess_ask_before_spending(glossline, project, monkeypatch):
    assert glossline("import", project, "--dry-run", "--json").lines[0]["calls"] == 3
    for answer, code in (("", 2), ("n\n", 0)):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        assert glossline("import", project).code == code
        assert glossline("list", "label").out == ""
    assert glossline("import", project, "--yes", "--json").lines[0]["saved"] == 3
    assert glossline("reprocess", "job").code == 2
    assert "2 calls" in glossline("reprocess", "job", "--dry-run").out
    assert glossline("reprocess", "job", "--yes", "--json").lines == [{"records": 1}]
    assert sum(row["calls"] for row in glossline("usage", "--json").lines[0]["rows"]) == 5


def test_an_interrupted_import_resumes_and_still_reports_every_bad_line(
    glossline, project, monkeypatch
):
    write_lines(project, "{nope", *(label("Yes", id=n) for n in range(5)))
    waves, send, sent = batches.waves, batches.send, []

    def interrupt_the_second(client, wave, **query):
        if not query.get("dry_run"):
            sent.append(wave.first)
            if len(sent) == 2:
                raise KeyboardInterrupt
        return send(client, wave, **query)

    monkeypatch.setattr(batches, "waves", lambda lines: waves(lines, 2))
    monkeypatch.setattr(batches, "send", interrupt_the_second)
    assert glossline("import", project, "--yes").code == 130
    resumed = glossline("import", project, "--yes", "--json")
    assert (resumed.code, [bad["line"] for bad in resumed.lines[0]["bad_lines"]]) == (1, [1])
    assert sent == [1, 3, 3, 5]
    assert len(glossline("list", "label", "--status", "done", "--json").lines) == 5


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.xlsx"])
def test_an_export_survives_a_round_trip(glossline, project, name):
    write_lines(project, job(title="=1+1 Baker"), label("-Basket", id="007"))
    before = glossline("run", project).lines
    assert glossline("export", "--out", name).code == 0
    after = glossline("run", name, "--state", "fresh").lines
    assert {r["id"]: r["fields"] for r in after} == {r["id"]: r["fields"] for r in before}


def test_reprocess_does_not_let_the_mock_replace_real_values(
    glossline, project, bedrock, monkeypatch
):
    before = glossline("run", project).lines[0]
    monkeypatch.delenv("GLOSSLINE_ENGINE")
    refused = glossline("reprocess", "job", "--yes")
    assert (refused.code, "GLOSSLINE_ENGINE" in refused.err) == (2, True)
    assert glossline("get", "job", "1", "--json").lines == [before]


def test_preview_stores_nothing(glossline, project):
    [record] = glossline("preview", write_lines(project, label("Basket")), "--json").lines
    assert list(record["fields"]["text"]) == ["en", "de", "fr"]
    assert not Path(".glossline").exists()


def test_check_prints_findings_for_each_line_in_order(glossline):
    pair = {"source": "Gate {door}", "source_lang": "en", "target_lang": "es"}
    good, bad = ({**pair, "target": target} for target in ("Puerta {door}", "Puerta {puerta}"))
    pairs = write_lines(
        Path("pairs.jsonl"),
        good,
        bad,
        "{nope",
        {**good, "target_lang": "??"},
        {**good, "target": None},
    )
    checked = glossline("check", pairs, "--json")
    assert checked.code == 1
    assert [bool(line["findings"]) for line in checked.lines] == [False, True, True, True, True]
    assert "pairs.jsonl:2: " in glossline("check", pairs).out
    assert glossline("check", write_lines(pairs, good)).code == 0


def test_translate_fills_only_gaps_and_check_guards_the_result(glossline, request):
    locales = Path("locales")
    locales.mkdir()
    (locales / "en.json").write_text(json.dumps({"nav": {"home": "Home", "hello": "Hi {{name}}"}}))
    (german := locales / "de.json").write_text(json.dumps({"nav": {"home": "Start"}}))
    before = german.read_text()
    previewed = glossline("translate", locales / "en.json", "--to", "de,uz-Cyrl")
    assert (german.read_text(), "--write-mock" in previewed.err) == (before, True)
    assert sorted(path.name for path in locales.iterdir()) == ["de.json", "en.json"]

    server = request.getfixturevalue("bedrock")
    assert glossline("translate", locales / "en.json", "--to", "de,uz-Cyrl").code == 0
    paid = len(server.calls)
    assert glossline("translate", locales / "en.json", "--to", "de,uz-Cyrl").code == 0
    assert len(server.calls) == paid > 0
    filled = json.loads(german.read_text("utf-8"))["nav"]
    assert (filled["home"], "{{name}}" in filled["hello"]) == ("Start", True)
    assert glossline("check", locales).code == 0
    german.write_text(german.read_text("utf-8").replace("{{name}}", "{{Name}}"), "utf-8")
    assert [glossline("check", path).code for path in (locales, german)] == [1, 1]


def test_schema_prints_the_strict_schemas(glossline):
    Path("s.json").write_text('{"properties": {"minimum": {"type": "integer", "maximum": 9}}}')
    [wire] = json.loads(glossline("schema", "s.json").out)
    assert (list(wire["properties"]), wire["additionalProperties"]) == (["minimum"], False)
    Path("s.json").write_text('{"properties": {"a": {"$ref": "https://example.com/a.json"}}}')
    refused = glossline("schema", "s.json")
    assert (refused.code, "properties.a" in refused.err) == (2, True)


def test_schema_shows_how_each_field_is_checked_and_how_to_change_that(glossline):
    properties = {
        "podsumowanie": {"type": "string"},
        "pewność": {"type": "number", "minimum": 0, "maximum": 1},
        "summary": {"type": "string"},
        "text": {"type": "object", "properties": {"weight_kg": {"type": "number"}}},
    }
    Path("s.json").write_text(json.dumps({"properties": properties}))
    notes = dict(
        line.strip().split(": ", 1) for line in glossline("schema", "s.json").err.splitlines()[1:-1]
    )
    for name in ("podsumowanie", "pewność"):
        assert notes[name].startswith("must be in the text")
        assert "grounding: judgement" in notes[name]
    assert notes["summary"].startswith("a judgement")
    assert "may be in kg (guessed" in notes["text.weight_kg"]

    fields = {"podsumowanie": {"grounding": "judgement"}, "text.weight_kg": {"unit": "kg"}}
    extract = {"from": ["opis"], "schema": "s.json", "fields": fields}
    Path("own.json").write_text(json.dumps({"types": {"review": {"extract": extract}}}))
    rows = glossline("schema", "-c", "own.json", "--json").lines
    checks = {row["field"]: row["check"] for row in rows}
    assert checks["podsumowanie"].endswith("need not be in the text (as set)")
    assert checks["text.weight_kg"].endswith("; in kg")
    assert "grounding: stated" in glossline("schema", "-c", "own.json").out


def test_engines_says_what_is_missing(glossline):
    report = {engine["name"]: engine for engine in glossline("engines", "--json").lines[0]}
    assert report["mock"]["configured"]
    assert "ANTHROPIC_API_KEY" in report["anthropic"]["missing"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run", "absent.jsonl"], "absent.jsonl"),
        (["run", "records.jsonl", "--config", "absent.yaml"], "absent.yaml"),
        (["run", "records.jsonl", "--state", "records.jsonl"], "state"),
        (["get", "label", "1"], "no local state"),
        (["status", "--region", "eu-west-1"], "--stack"),
        (["import", "."], "give --type, with a type that reads files"),
        (["import", "absent.csv"], "No such file"),
        (["translate", "en.json", "--to", ","], "names no language"),
        (["preview", "records.jsonl"], "one record"),
    ],
)
def test_a_mistake_gets_a_sentence(glossline, project, arguments, named):
    outcome = glossline(*arguments)
    assert outcome.code == 2
    assert named in outcome.err.splitlines()[-1]


def test_record_text_cannot_drive_the_terminal(glossline, project):
    glossline("run", write_lines(project, job(note="\x1b[2J[bold]x")))
    assert "\\x1b[2J[bold]x" in glossline("get", "job", "1").out


def test_an_unreadable_file_gets_its_error_and_no_summary(glossline, project):
    assert len(glossline("run", "absent.jsonl").err.splitlines()) == 1


def test_a_full_catalog_is_said_to_be_full(glossline):
    Path("en.json").write_text('{"basket": "Basket"}')
    Path("de.json").write_text('{"basket": "Korb"}')
    outcome = glossline("translate", "en.json", "--to", "de")
    assert (outcome.code, outcome.err.splitlines()[-1]) == (0, "There is nothing to fill.")


def test_every_option_and_argument_has_help():
    commands = typer.main.get_command(app).commands
    bare = [(name, p.name) for name, c in commands.items() for p in c.params if not p.help]
    assert bare == []


def test_help_loads_nothing_heavy():
    probe = (
        "import sys, glossline_cli.main; print({'boto3', 'moto', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"
