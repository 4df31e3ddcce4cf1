import json
from pathlib import Path

import pytest

from glossline_cli.api.target import opened
from glossline_cli.compare.credit import chrf
from glossline_cli.main import main
from glossline_cli.options import Where
from tests.support.models.model_server import ModelServer
from tests.support.models.two_models import GERMAN, JOBS, LABELS, POOR_GERMAN, SETTINGS, respond

BOTH = ("--model", "good", "--model", "poor")


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("glossline.yaml").write_text(json.dumps(SETTINGS))
    write(LABELS + JOBS)
    with ModelServer(respond) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", server.url)
        yield server


@pytest.fixture
def glossline(server, capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        printed = capsys.readouterr()
        assert ended.value.code == status, printed.err
        return printed

    return run


@pytest.fixture
def report(glossline):
    return lambda *arguments: json.loads(glossline("compare", *arguments, "--json").out)


def write(bodies):
    Path("records.jsonl").write_text("\n".join(map(json.dumps, bodies)))


def by_field(report):
    return {score["field"]: score for score in report["fields"]}


def test_each_field_has_its_agreement_accuracy_and_chrf(report):
    fields = by_field(report("records.jsonl", *BOTH))
    figures = {n: (f["cells"], f["agreement"], f["accuracy"]) for n, f in fields.items()}
    assert figures == {
        "text": (5, 2 / 5, [1, 2 / 5]),
        "salary": (4, 3 / 4, [1, 3 / 4]),
        "skills": (4, 1, None),
    }
    stored = POOR_GERMAN | {"Gate {door}": ""}
    assert fields["text"]["chrf"] == [100, chrf([(stored[s], GERMAN[s]) for s in GERMAN])]


def test_each_model_has_its_rates_and_what_the_provider_billed(server, report):
    good, poor = report("records.jsonl", *BOTH)["models"]
    names = ("answers", "first_pass_rate", "repair_rate", "park_rate", "calls")
    assert [good[name] for name in names] == [9, 1, 0, 0, 9]
    assert [poor[name] for name in names] == [9, 7 / 9, 1 / 9, 1 / 9, 11]
    for model in (good, poor):
        billed = [e.usage for e in server.exchanges if e.call.model == model["name"]]
        read, written = sum(u.input for u in billed), sum(u.output for u in billed)
        price = SETTINGS["prices"][model["name"]]
        assert (model["input_tokens"], model["output_tokens"]) == (read, written)
        dollars = (read * price["input"] + written * price["output"]) / 1e6
        assert model["cost_usd"] == pytest.approx(dollars)


def test_the_differing_values_are_listed(report):
    differences = report("records.jsonl", *BOTH)["differences"]
    assert {d["id"]: (d["values"], d["failures"][1], d["reference"]) for d in differences} == {
        "0": (["Warenkorb", "Korb"], None, "Warenkorb"),
        "1": (["Änderungen speichern", "Änderungen sichern"], None, "Änderungen speichern"),
        "4": (["Tor {door}", None], "invalid_answer", "Tor {door}"),
        "Cook": ([3100, 500], None, 3100),
    }


def test_the_tables_say_the_same(glossline):
    lines = [line.split() for line in glossline("compare", "records.jsonl", *BOTH).out.splitlines()]
    assert ["passed", "first", "100%", "78%"] in lines
    assert ["job", "salary", "4", "75%", "4", "100%", "75%", "-", "-", "0/1", "0/1"] in lines
    assert ["B", "no", "value:", "invalid_answer"] in lines


def test_one_model_is_scored_against_gold(glossline, report):
    baker, cook = JOBS[:2]
    write(
        [
            {**baker, "fields": {**baker["fields"], "salary": None, "skills": ["bake", "sell"]}},
            {**cook, "fields": {**cook["fields"], "skills": ["clean", "bake"]}},
        ]
    )
    found = report("records.jsonl", "--model", "good")
    salary, skills = by_field(found)["salary"], by_field(found)["skills"]
    assert (salary["null_references"], salary["invented"], salary["accuracy"]) == (1, [1], [0.5])
    assert (skills["accuracy"], skills["exact"], skills["agreement"]) == ([0.75], [0.5], None)
    assert {(d["id"], d["field"]) for d in found["differences"]} == {
        ("Baker", "salary"),
        ("Baker", "skills"),
    }
    printed = glossline("compare", "records.jsonl", "--model", "good").out
    assert "job salary 2 - 2 50% - 1/1".split() in map(str.split, printed.splitlines())  # noqa: SIM905


def test_no_model_sees_what_people_wrote(server, report):
    job = {**JOBS[0], "fields": {**JOBS[0]["fields"], "salary": 7777, "skills": ["juggling"]}}
    write([*LABELS, job])
    report("records.jsonl", "--model", "good", "--model", "good")
    sent = json.dumps([call.body for call in server.calls], ensure_ascii=False)
    assert len(server.calls) == 12
    assert not [value for value in (*GERMAN.values(), "7777", "juggling") if value in sent]


def test_stored_records_stay_as_they_are_and_the_tokens_are_counted(server, glossline, report):
    glossline("run", "records.jsonl")
    glossline("correct", "job", "Intern", "salary", "--null")
    before = glossline("export").out
    salary = by_field(report(*BOTH, "--type", "job"))["salary"]
    assert (salary["references"], salary["accuracy"]) == (4, [1, 3 / 4])
    assert glossline("export").out == before
    rows = json.loads(glossline("usage", "--json").out)["rows"]
    assert sum(row["output_tokens"] for row in rows) == server.billed().output


def test_a_models_values_in_an_export_are_no_references(glossline, report):
    glossline("run", "records.jsonl")
    glossline("export", "--out", "export.jsonl")
    fields = by_field(report("export.jsonl", *BOTH))
    assert (fields["skills"]["references"], fields["salary"]["references"]) == (0, 3)


def test_a_deployed_stack_is_only_read(monkeypatch, glossline, report):
    write(LABELS)
    glossline("run", "records.jsonl", "--state", "elsewhere")
    stored = list(map(json.loads, glossline("export", "--state", "elsewhere").out.splitlines()))
    requests = []

    class Deployed:
        def __init__(self, *where):
            requests.append(where)

        def close(self):
            pass

        def send(self, request):
            if request.resource == "/config":
                return 403, json.dumps({"error": {"code": "gateway", "message": "Denied"}})
            requests.append((request.method, request.resource))
            return 200, json.dumps({"records": stored, "cursor": None})

    monkeypatch.setattr("glossline.client.deployed.DeployedStack", Deployed)
    found = report(*BOTH, "--stack", "prod", "--region", "eu-west-1", "--type", "label")
    assert by_field(found)["text"]["accuracy"] == [1, 2 / 5]
    assert requests == [("prod", None, None, "eu-west-1", None), ("GET", "/records/{type}")]
    assert not Path(".glossline").exists()


def test_the_seed_alone_decides_the_sample(server, report):
    def drawn(bodies, seed):
        write(bodies)
        server.exchanges.clear()
        assert report("records.jsonl", *BOTH, "--sample", "3", "--seed", seed)["records"] == 3
        return {call.messages[0].text for call in server.calls}

    bodies = [{"type": "label", "id": n, "fields": {"text": f"Item {n}"}} for n in range(40)]
    assert drawn(bodies, "1") == drawn(bodies[::-1], "1") != drawn(bodies, "2")


def test_a_model_may_name_its_engine_and_hold_colons(server, monkeypatch, report):
    Path("credentials").write_text("[ops]\naws_access_key_id=OPSKEY\naws_secret_access_key=dummy")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "credentials")
    write(LABELS[:1])
    models = ("--model", "converse:good-v1:0", "--model", "poor:8b")
    found = report("records.jsonl", *models, "--profile", "ops", "--region", "eu-west-1")
    first, second = server.calls
    assert (first.engine, first.model) == ("converse", "good-v1:0")
    assert (second.engine, second.model) == ("openai", "poor:8b")
    assert "OPSKEY/" in first.headers["authorization"]
    assert "/eu-west-1/" in first.headers["authorization"]
    assert [model["cost_usd"] for model in found["models"]] == [None, None]


def test_bad_lines_are_named_and_the_last_line_about_a_record_stands(glossline):
    deleted = {"type": "label", "id": "1", "deleted": True}
    write([*LABELS[:2], LABELS[0], deleted, {"type": "car", "id": "1", "fields": {}}, []])
    printed = glossline("compare", "records.jsonl", *BOTH, "--json", status=1)
    assert json.loads(printed.out)["records"] == 1
    assert [line.partition(":")[0] for line in printed.err.splitlines()] == ["line 5", "line 6"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("records.jsonl", *BOTH, "--model", "good"), "once or twice"),
        (("records.jsonl", *BOTH, "--stack", "prod"), "not both"),
        (("records.jsonl", *BOTH, "--profile", "nobody"), "--profile"),
        (("records.jsonl", "--model", "good", "--model", "anthropic:x"), "anthropic:x cannot run"),
        (BOTH, "no local state"),
    ],
)
def test_bad_usage_is_refused_before_any_call(server, glossline, arguments, cause):
    assert cause in glossline("compare", *arguments, status=2).err
    assert not server.calls


def test_the_mock_is_never_measured_under_a_real_models_name(glossline):
    Path("glossline.yaml").write_text(json.dumps({"types": SETTINGS["types"]}))
    assert "needs an engine" in glossline("compare", "records.jsonl", *BOTH, status=2).err


def approve(*ids):
    with opened(Where()) as target:
        for id in ids:
            target.client.approve("job", id, "skills")


def test_an_approved_value_is_a_reference(glossline, report):
    glossline("run", "records.jsonl")
    approve("Baker", "Cook")
    skills = by_field(report("--model", "good", "--type", "job"))["skills"]
    assert (skills["references"], skills["accuracy"]) == (2, [1])


def test_reviewed_records_are_drawn_first(glossline, report):
    glossline("run", "records.jsonl")
    approve("Driver")
    for seed in "012":
        found = report("--model", "good", "--sample", "1", "--seed", seed)
        assert by_field(found)["skills"]["references"] == 1


@pytest.fixture
def two_configurations(server):
    """`poor.yaml` names the model that misreads a cook's salary, and drops a field."""
    poor = json.loads(json.dumps(SETTINGS)) | {"model": "poor"}
    del poor["types"]["job"]["extract"]["schema"]["properties"]["skills"]
    poor["prices"]["poor"] = {"input": 0, "output": 0}
    Path("poor.yaml").write_text(json.dumps(poor))
    return ("--config", "glossline.yaml", "--config", "poor.yaml")


def cooks(count):
    return [{**JOBS[1], "id": str(number)} for number in range(count)]


def test_two_configurations_are_compared_on_the_fields_that_both_have(report, two_configurations):
    write(JOBS)
    found = report("records.jsonl", *two_configurations)
    assert [model["name"] for model in found["models"]] == ["glossline.yaml", "poor.yaml"]
    assert {name: f["accuracy"] for name, f in by_field(found).items()} == {"salary": [1, 3 / 4]}
    assert found["models"][0]["cost_usd"] > found["models"][1]["cost_usd"] == 0


def test_a_few_differences_may_be_chance_and_many_are_not(glossline, two_configurations):
    gate = ("compare", "records.jsonl", *two_configurations, "--fail-if-worse")
    write(cooks(5))
    assert "A 1.000, B 0.000. The difference may be chance" in glossline(*gate).out
    write(cooks(6))
    printed = glossline(*gate, status=1)
    assert "A is better, by more than chance" in printed.out
    assert "B is worse than A" in printed.err


def test_a_job_fails_under_a_score_and_runs_the_whole_file(glossline):
    write([*cooks(51), JOBS[0]])
    gate = ("compare", "records.jsonl", "--fail-under", "0.9", "--json")
    assert json.loads(glossline(*gate).out)["verdict"]["references"] == 52
    printed = glossline(*gate, "--model", "poor", "--sample", "5", status=1)
    assert "is under 0.9" in json.loads(printed.out)["failed"]


def test_a_job_with_no_references_fails(glossline):
    write([{"type": "label", "id": "1", "fields": {"text": "Basket"}}])
    assert (
        "no references" in glossline("compare", "records.jsonl", "--fail-under", "0", status=1).err
    )
