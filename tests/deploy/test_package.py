"""The README's path from an empty folder, and a built stack nested in another application."""

import json
import platform
import shutil
import sys

import pytest

from glossline import Client
from glossline.client.requests import RECORD
from glossline_cli.deploying.template import document
from tests.cli.test_product_example import assert_filled
from tests.deploy.tools import (
    ARCHITECTURE,
    GLOSSLINE,
    ON_EMULATOR,
    PARAMETERS,
    SAM,
    TOOLS,
    Deployment,
    client,
    environment,
    eventually,
    ministack,
    outputs,
    run,
    sam_deploy,
)
from tests.functions.samples import ROOT
from tests.test_docs import blocks

pytestmark = pytest.mark.deploy

CONSUMER = ROOT / "examples/consumer"
SAVE_WITH_CLIENT = """
import json, glossline
stack = glossline.Client("glossline-dev")
stack.save({"type": "job", "id": "7", "fields": {"title": "Baker", "description": "Remote work."}})
print(json.dumps([glossline.__file__, stack.wait("job", "7", timeout=150).fields]))
"""


@pytest.fixture
def emulator(models, tmp_path_factory):
    with ministack(tmp_path_factory.mktemp("ministack"), models) as url:
        yield url


def deploy_consumer(stack, folder, shell):
    shutil.copytree(CONSUMER, folder, ignore=shutil.ignore_patterns("layer"))
    for line in blocks(CONSUMER / "README.md", "sh")[0][1].splitlines():
        if line.startswith("pip "):
            here = line.replace("../..", '"$GLOSSLINE"').replace("aarch64", platform.machine())
            shell(here, cwd=folder)
    parameters = {name: stack.outputs[name] for name in ("EventBusName", "ReaderPolicy")}
    api = stack.variables["GLOSSLINE_API_URL"]
    sam_deploy(stack.url, folder, "consumer", {**parameters, "ApiUrl": api})
    return outputs(stack.url, "consumer")["Table"]


def test_the_wheel_holds_all_that_a_build_needs(tmp_path):
    """By way of the source distribution, which must hold the linked files too."""
    uv, venv = TOOLS / "uv/bin/uv", tmp_path / "venv"
    run(uv, "build", "--quiet", "--out-dir", tmp_path)
    run(uv, "venv", "--python", sys.executable, venv)
    run(uv, "pip", "install", "--python", venv, *tmp_path.glob("*.whl"))
    run(venv / "bin/glossline", "init", cwd=tmp_path)
    run(venv / "bin/glossline", "build", "--out", "stack", cwd=tmp_path)
    for resource in document()["Resources"].values():
        properties = resource.get("Properties", {})
        if folder := properties.get("CodeUri") or properties.get("ContentUri"):
            assert any((tmp_path / "stack" / folder).rglob("*.py")), folder


def test_from_nothing_to_a_result_in_the_consumers_table(tmp_path, emulator):
    project, venv = tmp_path / "project", tmp_path / "venv"
    project.mkdir()
    run(TOOLS / "runtime/bin/python", "-m", "venv", venv)
    variables = {
        "GLOSSLINE": str(ROOT),
        "PATH": f"{venv / 'bin'}:{environment()['PATH']}",
        "AWS_ENDPOINT_URL": emulator,
        "PIP_COMPILE": "0",
    }

    def shell(line, cwd=project, **options):
        return run("sh", "-c", line, cwd=cwd, **options, **variables).stdout

    shell('pip install "$GLOSSLINE"')
    shell("glossline init")
    [commands] = [text for label, text in blocks(ROOT / "README.md", "sh") if label == "deploy"]
    for line in (line.partition("#")[0].strip() for line in commands.splitlines()):
        if line.startswith("glossline deploy"):
            shown = shell(" ".join([line, *ON_EMULATOR]), typed="y\n")
            steps = ("RecordsTable", "Deploy this changeset?", "updated stack", "strict output")
            assert sorted(steps, key=shown.index) == list(steps)
            stack = Deployment(emulator, "glossline-dev")
        else:
            shell(line)
    kept = {path.name for path in project.iterdir()}
    assert kept == {"glossline.yaml", "records.jsonl", "schemas"}

    # A second build is the same to the byte, so plain SAM finds nothing to change.
    shell(f"glossline build --out stack --architecture {ARCHITECTURE}")
    again = "sam deploy --stack-name glossline-dev --resolve-s3 --capabilities CAPABILITY_IAM"
    assert "No changes" in shell(f"{again} --no-fail-on-empty-changeset", cwd=project / "stack")

    table = deploy_consumer(stack, tmp_path / "consumer", shell)
    (project / "save.py").write_text(SAVE_WITH_CLIENT)
    imported, fields = json.loads(shell("python save.py"))
    assert imported.startswith(str(venv))

    def consumed():
        key = {"id": {"S": "7"}, "type": {"S": "job"}}
        item = stack.client("dynamodb").get_item(TableName=table, Key=key).get("Item")
        held = json.loads(item["record"]["S"]) if item else {}
        return held.get("status") == "done" and held["fields"]

    held = eventually(consumed)
    assert (held["title"]["de"], held["work_mode"]) == (fields["title"]["de"], "remote")


def test_answering_no_deploys_nothing(tmp_path, emulator):
    run(GLOSSLINE, "init", cwd=tmp_path)
    command = (GLOSSLINE, "deploy", *ON_EMULATOR)
    done = run(*command, cwd=tmp_path, typed="n\n", check=False, AWS_ENDPOINT_URL=emulator)
    assert (done.returncode, "was not deployed" in done.stderr) == (1, True)
    assert client(emulator, "dynamodb").list_tables()["TableNames"] == []


def test_the_product_example_builds_nested_and_runs_in_a_company_account(
    tmp_path, emulator, monkeypatch
):
    products = shutil.copytree(ROOT / "examples/products", tmp_path / "products")
    with (products / "glossline.yaml").open("a") as config:
        config.write("engine: mock\n")
    company = {
        "KmsKeyArn": client(emulator, "kms").create_key()["KeyMetadata"]["Arn"],
        "SubnetIds": "subnet-0123456a,subnet-0123456b",
        "SecurityGroupIds": "sg-0123456a",
        "PermissionsBoundaryArn": "arn:aws:iam::aws:policy/PowerUserAccess",
    }
    nested = {"Location": "stack/template.yaml", "Parameters": {**PARAMETERS, **company}}
    parent = {
        "Transform": "AWS::Serverless-2016-10-31",
        "Resources": {"Glossline": {"Type": "AWS::Serverless::Application", "Properties": nested}},
    }
    (tmp_path / "template.yaml").write_text(json.dumps(parent))
    run(
        GLOSSLINE,
        "build",
        "--out",
        tmp_path / "stack",
        "--architecture",
        ARCHITECTURE,
        cwd=products,
    )
    run(SAM, "build", cwd=tmp_path)
    # ministack does not transform a nested template, so what the parent built is deployed alone.
    sam_deploy(emulator, tmp_path / ".aws-sam/build/Glossline", "shop", nested["Parameters"])
    stack = Deployment(emulator, "shop")
    queue = stack.client("sqs").get_queue_attributes(
        QueueUrl=stack.physical("IngestQueue"), AttributeNames=["All"]
    )
    assert queue["Attributes"]["KmsMasterKeyId"] == company["KmsKeyArn"]
    # ministack drops these two, so they are read from the template as SAM's transform left it.
    transformed = stack.client("cloudformation").get_template(StackName="shop")["TemplateBody"]
    for kind, setting in (("Lambda::Function", "VpcConfig"), ("IAM::Role", "PermissionsBoundary")):
        found = [r for r in transformed["Resources"].values() if r["Type"] == f"AWS::{kind}"]
        assert {setting in resource["Properties"] for resource in found} == {True}

    monkeypatch.setenv("AWS_ENDPOINT_URL", emulator)
    api = Client(stack.stack)
    saves = list(map(json.loads, (products / "records.jsonl").read_text("utf-8").splitlines()))
    for save in saves:
        api.save(save)
    assert_filled([api.wait("product", save["id"], timeout=150).as_json() for save in saves])
    query = {"language": "de", "plain": "true"}
    plain = api.call("GET", RECORD, query=query, type="product", id="backpack")
    assert {type(bullet) for bullet in plain["fields"]["bullets"]} == {str}
    assert plain["plain"]["untranslated"] == []


def test_the_shop_example_classifies_with_the_tree_in_its_layer(tmp_path, emulator, monkeypatch):
    shop = shutil.copytree(ROOT / "examples/shop", tmp_path / "shop")
    with (shop / "glossline.yaml").open("a") as config:
        config.write("engine: mock\n")
    run(GLOSSLINE, "build", "--out", tmp_path / "stack", "--architecture", ARCHITECTURE, cwd=shop)
    sam_deploy(emulator, tmp_path / "stack", "categories")

    monkeypatch.setenv("AWS_ENDPOINT_URL", emulator)
    api = Client(Deployment(emulator, "categories").stack)
    saves = list(map(json.loads, (shop / "records.jsonl").read_text("utf-8").splitlines()))
    for save in saves:
        api.save(save)
    records = [api.wait("product", save["id"], timeout=150) for save in saves]
    assert [record.fields["category"] for record in records] == ["desk-lamps", "tents", "kettles"]
    assert records[1].fields["specs"] == {"material": "nylon", "weight_g": 1400, "sleeps": 2}
    assert records[1].fields["slogan"].keys() == {"en", "de"}
    assert api.categories("product", "category", "stove").categories[0].value == "stoves"

    api.correct("product", "tent", "category", "backpacks")
    api.correct("product", "tent", "slogan", "Carry less")
    redone = api.wait("product", "tent", timeout=150).fields
    assert redone["specs"] == {"material": "nylon", "weight_g": 1400}
    assert redone["slogan"]["en"] == "Carry less"
    assert redone["slogan"]["de"] != records[1].fields["slogan"]["de"]
