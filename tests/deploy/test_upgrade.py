"""A stack of each earlier release, with records in every state, is upgraded and rolled back."""

import json
from types import SimpleNamespace

import pytest

from glossline import Client
from glossline.errors import GlosslineError
from glossline.version import VERSION
from glossline_cli.deploying.emulator import dummy_session
from tests.deploy import phrasebook
from tests.deploy.tools import (
    GLOSSLINE,
    ON_EMULATOR,
    STACK,
    TOOLS,
    Deployment,
    eventually,
    ministack,
    run,
    sam_build,
    sam_deploy,
)
from tests.functions.samples import sample
from tests.support.models.model_server import Scripted
from tests.support.stack import label

pytestmark = pytest.mark.deploy

COMMITS = {"0.1.0": "5793810", "0.2.0": "0660e74"}
JOB = {**json.loads(sample("save/put-record")["body"]), "type": "job"}
SAVES = {
    "finished": {**JOB, "id": "finished"},
    "open": {**JOB, "id": "open", "fields": {**JOB["fields"], "title": "Throttled"}},
    "failed": label("Refused", "failed"),
    "corrected": label("Cart", "corrected"),
    "large": label("Large", "large", fields={"text": "Large", "notes": "Ünïcode " * 100_000}),
    "remembered": label("Basket", "remembered"),
}
AT_REST = [name for name in SAVES if name != "open"]


def http(stack, method, path, body=None):
    """Plain JSON, because the typed methods know only today's replies."""
    api = Client(url=stack.variables["GLOSSLINE_API_URL"], session=dummy_session())
    return api.call(method, path, body=body)


def path_of(name):
    return f"/records/{SAVES[name]['type']}/{name}"


def read(stack, name):
    return http(stack, "GET", path_of(name))


def paid_calls(models):
    return [exchange.call for exchange in models.exchanges if exchange.status == 200]


def troubled(call):
    text = call.messages[0].text
    if call.purpose == "translate" and "Throttled" in text:
        return Scripted(status=429)
    return Scripted(stop="refusal", text="") if "Refused" in text else phrasebook.answer(call)


def part_of(new, old):
    """What `new` holds under the keys of `old`, at every depth."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: part_of(new.get(key), value) for key, value in old.items()}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(part_of, new, old))
    return new


@pytest.fixture(scope="module", params=COMMITS)
def version(request):
    return request.param


@pytest.fixture(scope="module")
def emulator(version, models, tmp_path_factory):
    with ministack(tmp_path_factory.mktemp(f"ministack-{version}"), models) as url:
        yield url


@pytest.fixture(scope="module")
def release(version, tmp_path_factory):
    """The release's files, built in their `build` folder."""
    folder = tmp_path_factory.mktemp("release")
    if run("git", "archive", COMMITS[version], "-o", folder / "files.tar", check=False).returncode:
        pytest.skip("this needs the repository's history")
    run("tar", "xf", "files.tar", cwd=folder)
    (folder / ".tools").mkdir()
    (folder / ".tools/uv").symlink_to(TOOLS / "uv")
    sam_build(folder / "build", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def before(release, emulator, models):
    sam_deploy(emulator, release / "build")
    stack = Deployment(emulator)
    models.responder = troubled
    for name, save in SAVES.items():
        assert http(stack, "PUT", path_of(name), save)["status"] == "pending"
    eventually(lambda: all(read(stack, name)["status"] != "pending" for name in AT_REST))
    stack.hear("ExtractionCompleted", "open")
    stack.hear("TranslationFailed", "failed")
    correction = {"field": "text", "language": "de", "value": "Korb"}
    version = read(stack, "corrected")["version"]
    http(stack, "PUT", "/corrections/label/corrected", {**correction, "version": version})
    stack.hear("RecordCorrected", "corrected")
    return SimpleNamespace(
        records={name: read(stack, name) for name in SAVES},
        reports={path: http(stack, "GET", path) for path in ("/failures", "/usage")},
        status=run(GLOSSLINE, "status", "--stack", STACK, check=False, **stack.variables),
    )


@pytest.fixture(scope="module")
def upgraded(before, release, emulator):
    command = (GLOSSLINE, "deploy", "--stack", STACK, "--yes", *ON_EMULATOR)
    done = run(*command, cwd=release, AWS_ENDPOINT_URL=emulator)
    assert f"stack {VERSION}" in done.stdout
    assert "Warning" not in done.stderr
    return Deployment(emulator)


def test_the_command_warns_of_the_older_stack(before, version):
    assert f"runs Glossline {version}, and this command is {VERSION}" in before.status.stderr


def test_the_old_stack_held_every_state(before):
    statuses = {name: record["status"] for name, record in before.records.items()}
    assert statuses == {**dict.fromkeys(SAVES, "done"), "open": "pending", "failed": "failed"}
    assert before.records["corrected"]["provenance"]["text"]["de"]["owner"] == "editor"
    assert before.records["large"]["fields"]["notes"] == SAVES["large"]["fields"]["notes"]


@pytest.mark.parametrize("name", AT_REST)
def test_a_record_opens_whole(before, upgraded, name):
    old, new = before.records[name], read(upgraded, name)
    assert part_of(new, old) == old
    assert new["fields"] == old["fields"]


def test_failures_and_spending_carry_over(before, upgraded):
    failures, usage = before.reports["/failures"], before.reports["/usage"]
    assert {row["id"] for row in failures["failures"]} == {"failed"}
    assert part_of(http(upgraded, "GET", "/failures"), failures) == failures
    assert http(upgraded, "GET", "/usage")["cost_usd"] >= usage["cost_usd"] > 0


def test_open_work_finishes_and_its_finished_half_is_not_paid_again(before, upgraded, models):
    earlier = len(paid_calls(models))
    models.responder = phrasebook.answer
    upgraded.hear("TranslationCompleted", "open")
    old, new = before.records["open"], read(upgraded, "open")
    assert new["status"] == "done"
    extracted = old["provenance"]["work_mode"]
    assert part_of(new["provenance"]["work_mode"], extracted) == extracted
    purposes = {call.purpose for call in paid_calls(models)[earlier:]}
    assert purposes == {"translate", "translate.proofread"}


def test_the_same_saves_and_remembered_texts_cost_nothing(before, upgraded, models):
    earlier = len(paid_calls(models))
    for name in AT_REST:
        assert http(upgraded, "PUT", path_of(name), SAVES[name])["status"] != "pending"
        assert read(upgraded, name)["fields"] == before.records[name]["fields"]
    http(upgraded, "PUT", "/records/label/twin", label("Basket", "twin"))
    upgraded.hear("TranslationCompleted", "twin")
    assert paid_calls(models)[earlier:] == []


def test_a_failed_record_can_be_retried(upgraded):
    assert upgraded.cli("retry", "--type", "label", "--id", "failed") == [{"records": 1}]
    upgraded.hear("TranslationCompleted", "failed")


def test_a_delete_erases_a_large_value_from_before_the_bucket_had_versions(upgraded):
    s3, bucket = upgraded.client("s3"), upgraded.physical("ValuesBucket")
    assert s3.get_bucket_versioning(Bucket=bucket)["Status"] == "Enabled"
    assert s3.list_object_versions(Bucket=bucket, Prefix="values/")["Versions"]
    http(upgraded, "DELETE", path_of("large"))
    assert "Versions" not in s3.list_object_versions(Bucket=bucket, Prefix="values/")


def test_after_a_rollback_what_the_upgrade_wrote_is_refused_and_kept(
    upgraded, release, emulator, monkeypatch
):
    # 0.2.0 answers with a 503, which the client tries again.
    monkeypatch.setattr("glossline.client.deployed.sleep", lambda _: None)

    def stored():
        table, key = upgraded.outputs["RecordsTable"], {"record": {"S": "job/open"}}
        return upgraded.client("dynamodb").get_item(TableName=table, Key=key)["Item"]

    written = stored()
    sam_deploy(emulator, release / "build")
    # Where CloudFormation updates an API whose routes change, ministack gives it a new address.
    older = Deployment(emulator)
    changed = {**SAVES["open"], "fields": {"title": "Cook"}}
    for method, body in (("GET", None), ("PUT", changed), ("DELETE", None)):
        with pytest.raises(GlosslineError, match="deploy a newer Glossline"):
            http(older, method, path_of("open"), body)
    assert stored() == written
