"""`build`, `deploy` and versions, with a stand-in for SAM and the layer. tests/deploy runs both."""

import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from cfnlint.decode import cfn_yaml

from glossline.errors import Alert
from glossline.records.stored import FORMAT
from glossline.version import VERSION
from glossline_cli.deploying.template import document
from tests.functions.samples import ROOT
from tests.template.reading import FUNCTIONS, LAYERS

SAM = "import json, sys; json.dump(sys.argv[1:], open('sam.json', 'w')); sys.exit({code})"


@pytest.fixture(autouse=True)
def project(glossline, monkeypatch):
    def build_layer(folder, name, config, machine):
        folder.mkdir(parents=True)
        (folder / machine).touch()

    monkeypatch.setattr("glossline_cli.deploying.build.build_layer", build_layer)
    monkeypatch.setattr("glossline_cli.deploying.account.account_problems", lambda *_: ())
    glossline("init")


@pytest.fixture
def stacks(monkeypatch):
    """What CloudFormation holds: a resource for each stack's name."""
    held = {"shop": "Orders"}

    def ask(deployment, operation):
        resource = held.get(deployment.stack)
        return resource and {"Stacks": [{"StackStatus": "UPDATE_COMPLETE"}], "Body": resource}

    monkeypatch.setattr("glossline_cli.deploying.sam.SamDeployment._ask", ask)
    return held


@pytest.fixture
def sam(monkeypatch, tmp_path, stacks):
    """Installs a `sam` that only notes its arguments, and returns a function that reads them."""

    def install(code=0):
        (tmp_path / "sam").write_text(f"#!{sys.executable}\n{SAM.format(code=code)}")
        (tmp_path / "sam").chmod(0o755)
        return lambda: json.loads(Path("sam.json").read_text())

    monkeypatch.setenv("PATH", str(tmp_path))
    return install


@pytest.fixture
def examined(monkeypatch):
    stacks = []
    monkeypatch.setattr("glossline_cli.commands.deployment.doctor", stacks.append)
    return stacks


def test_a_build_is_the_one_template_with_the_configured_model_and_nothing_left_to_build(glossline):
    with Path("glossline.yaml").open("a") as config:
        config.write("model: vendor.other\nprices: {vendor.other: {input: 1, output: 1}}\n")
    assert glossline("build", "--out", "out", "--architecture", "x86_64").code == 0
    text = Path("out/template.yaml").read_text()
    resources = cfn_yaml.loads(text)["Resources"]
    assert resources.keys() == document()["Resources"].keys()
    assert ("vendor.other" in text, "claude" in text, "arm64" in text) == (True, False, False)
    for layer in map(resources.get, LAYERS):
        assert "Metadata" not in layer
        assert Path("out", layer["Properties"]["ContentUri"], "x86_64").exists()
    for function in map(resources.get, FUNCTIONS):
        assert function["Metadata"] == {"SkipBuild": True}
        assert Path("out", function["Properties"]["CodeUri"], "app.py").exists()


def test_a_build_replaces_an_earlier_one_and_keeps_other_files(glossline):
    glossline("build", "--out", "out")
    stale, notes = Path("out/functions/stale.py"), Path("out/samconfig.toml")
    stale.touch()
    notes.touch()
    assert glossline("build", "--out", "out").code == 0
    assert (stale.exists(), notes.exists()) == (False, True)


@pytest.mark.parametrize("name", ["template.yaml", "functions/mine.py", "layers/mine.py"])
def test_a_build_never_overwrites_a_teams_own_application(glossline, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("mine")
    refused = glossline("build", "--out", ".")
    assert (refused.code, "another --out" in refused.err) == (2, True)
    assert Path(name).read_text() == "mine"


def test_a_failed_build_leaves_the_earlier_one(glossline, monkeypatch):
    def fail(*_):
        raise Alert("build_failed", "no index")

    glossline("build", "--out", "out")
    before = sorted(Path("out").rglob("*"))
    monkeypatch.setattr("glossline_cli.deploying.build.build_layer", fail)
    assert glossline("build", "--out", "out").code == 2
    assert sorted(Path("out").rglob("*")) == before


def test_deploy_says_how_to_get_sam(glossline, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    refused = glossline("deploy")
    assert (refused.code, "pipx install aws-sam-cli" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--parameter", "KmsKey=arn"], "KmsKeyArn"),
        (["--parameter", "Alarms"], "NAME=VALUE"),
        (["--parameter", "KmsKeyArn=alias/mine"], "KmsKeyArn: must match"),
        (["--parameter", "Alarms=no"], "one of true, essential, false"),
        (["--parameter", "LiveConcurrency=1"], "from 2"),
        (["--parameter", "MaxReceives=501"], "from 1 to 500"),
        (["--parameter", "MaxReceives=2.5"], "a whole number"),
        (["--parameter", "QualityAlarmShare=30"], "a number from 0 to 1"),
        (["--stack", "my_stack"], "hyphens"),
        (["--stack", "a" * 61], "up to 60"),
        (["--env", "prod"], "samconfig.toml"),
        (["--profile", "nobody"], "(nobody)"),
        (["--stack", "shop"], "another application"),
    ],
)
def test_a_mistake_is_named_before_sam_runs(glossline, sam, options, cause):
    sam()
    refused = glossline("deploy", "--yes", *options)
    assert (refused.code, cause in refused.err, Path("sam.json").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("saved", "code"),
    [
        ("KmsKey=arn", 2),
        (["Alarms=true", "KmsKey=arn"], 2),
        ("ParameterKey=KmsKey,ParameterValue=arn", 2),
        ('Alarms="true', 2),
        ('Alarms="false" AlarmEmail="" MaxReceives=500', 0),
        (["ParameterKey=Alarms,ParameterValue=false", "file://more.yaml"], 0),
    ],
)
def test_the_parameters_in_samconfig_are_checked_too(glossline, sam, stacks, examined, saved, code):
    sam()
    stacks["glossline-dev"] = "CallModelsPolicy"
    settings = f"[dev.deploy.parameters]\nparameter_overrides = {json.dumps(saved)}"
    Path("samconfig.toml").write_text(settings)
    assert glossline("deploy", "--env", "dev").code == code
    assert Path("sam.json").exists() == (code == 0)


@pytest.fixture
def described(monkeypatch, sam, examined):
    """What CloudFormation says of an existing Glossline stack."""
    sam()
    stack = {"StackStatus": "UPDATE_COMPLETE"}
    reply = {"Stacks": [stack], "Body": "CallModelsPolicy"}
    monkeypatch.setattr("glossline_cli.deploying.sam.SamDeployment._ask", lambda *_: reply)
    return stack


def test_after_a_failed_first_deployment_the_next_says_what_to_do(glossline, described):
    described["StackStatus"] = "ROLLBACK_COMPLETE"
    refused = glossline("deploy")
    assert (refused.code, "sam delete --stack-name glossline-dev" in refused.err) == (2, True)


def test_a_nested_stack_is_left_to_its_parent(glossline, described):
    described["ParentId"] = "shop"
    assert "another application" in glossline("deploy", "--yes").err
    assert not Path("sam.json").exists()


def test_a_cdk_stack_that_includes_glossline_is_not_replaced(glossline, sam, stacks):
    sam()
    stacks["shop"] = {"Parameters": ["BootstrapVersion"], "Resources": ["CallModelsPolicy"]}
    assert "another application" in glossline("deploy", "--yes", "--stack", "shop").err
    assert not Path("sam.json").exists()


def test_deploy_names_another_release_before_it_replaces_it(glossline, sam, stacks, examined):
    sam()
    glossline("build", "--out", "out")
    stacks["glossline-dev"] = built = Path("out/template.yaml").read_text()
    assert "replaces" not in glossline("deploy").err
    stacks["glossline-dev"] = built.replace(VERSION, "9.1.0")
    assert "replaces Glossline 9.1.0," in glossline("deploy").err


def test_a_missing_configuration_points_to_init(glossline):
    Path("glossline.yaml").unlink()
    assert "glossline init" in glossline("build", "--out", "out").err


@pytest.mark.parametrize(("yes", "flag"), [([], "--confirm"), (["--yes"], "--no-confirm")])
def test_deploy_asks_first_and_then_runs_doctor(glossline, sam, stacks, examined, yes, flag):
    given = sam()
    stacks["glossline-dev"] = "CallModelsPolicy"
    Path("samconfig.toml").write_text('[default.deploy.parameters]\nstack_name = "shop"')
    assert glossline("deploy", "--parameter", "AlarmEmail=", *yes).code == 0
    assert {f"{flag}-changeset", "--stack-name=glossline-dev", 'AlarmEmail=""'} < set(given())
    assert f"--config-file={Path('samconfig.toml').resolve()}" not in given()
    assert [where.stack for where in examined] == ["glossline-dev"]


@pytest.mark.parametrize(("env", "flag"), [("dev", "--no-confirm"), ("prod", "--confirm")])
def test_make_deploy_takes_its_settings_from_samconfig(glossline, sam, stacks, examined, env, flag):
    given = sam()
    stacks[f"glossline-{env}"] = "CallModelsPolicy"
    shared = f'[{env}.global.parameters]\nregion = "eu-west-1"'
    Path("samconfig.toml").write_text(f"{(ROOT / 'samconfig.toml').read_text()}\n{shared}")
    assert glossline("deploy", "--env", env).code == 0
    assert {f"{flag}-changeset", f"--config-env={env}"} < set(given())
    assert [(where.stack, where.region) for where in examined] == [
        (f"glossline-{env}", "eu-west-1")
    ]


@pytest.mark.parametrize("code", [0, 1], ids=["declined", "failed"])
def test_doctor_does_not_run_on_a_stack_that_was_not_deployed(glossline, sam, examined, code):
    sam(code)
    assert (glossline("deploy").code, examined) == (1, [])


def test_the_command_and_doctor_give_the_version(glossline):
    assert glossline("--version")[:2] == (0, f"glossline {VERSION}\n")
    assert f"stack {VERSION}" in glossline("doctor", "--json").lines[0]["detail"]


def test_a_local_record_of_a_newer_format_is_refused_and_left_alone(glossline):
    glossline("run", "records.jsonl")
    with closing(sqlite3.connect(".glossline/state.sqlite", isolation_level=None)) as state:
        state.execute("UPDATE records SET body = json_set(body, '$.format', ?)", [FORMAT + 1])
        before = state.execute("SELECT * FROM records").fetchall()
        for command in ("run records.jsonl", "export", "reprocess job --yes", "reannounce"):
            refused = glossline(*command.split())
            assert (refused.code, "a newer Glossline" in refused.err) == (2, True), command
        assert state.execute("SELECT * FROM records").fetchall() == before
