"""The manual's procedure for going back to a point in time, with a large value and a file."""

import json

import pytest

from glossline import Client
from glossline.errors import NotFound
from tests.deploy.tools import ARCHITECTURE, GLOSSLINE, STACK, Deployment, run, sam_deploy
from tests.uploads.invoices import INVOICE, invoice, pdf

pytestmark = pytest.mark.deploy


def test_records_go_back_with_their_large_values_and_files(tmp_path, emulator, monkeypatch):
    config = tmp_path / "glossline.yaml"
    config.write_text(json.dumps({"engine": "mock", "types": {"invoice": INVOICE}}))
    run(GLOSSLINE, "build", "--out", "stack", "--architecture", ARCHITECTURE, cwd=tmp_path)
    sam_deploy(emulator, tmp_path / "stack")
    stack = Deployment(emulator)
    monkeypatch.setenv("AWS_ENDPOINT_URL", emulator)
    api, s3, bucket = Client(STACK), stack.client("s3"), stack.physical("ValuesBucket")

    def fill(record_id, supplier):
        save = invoice(api.upload(pdf(supplier)), record_id)
        save["fields"]["notes"] = f"{supplier} notes. " * 5_000
        api.save(save)
        return api.wait("invoice", record_id, timeout=150)

    def stored_versions():
        for entry in s3.list_object_versions(Bucket=bucket).get("Versions", ()):
            version = s3.get_object(Bucket=bucket, Key=entry["Key"], VersionId=entry["VersionId"])
            yield version["Body"].read()

    before = fill("replaced", "Acme")
    fill("erased", "Private")
    # ministack restores the table as it is now, so the restore comes before the damage.
    stack.client("dynamodb").restore_table_to_point_in_time(
        SourceTableName=stack.outputs["RecordsTable"],
        TargetTableName="records-restored",
        UseLatestRestorableTime=True,
    )
    fill("replaced", "Wrong")
    fill("erased", "Private again")
    api.delete("invoice", "erased")
    stack.hear("RecordErased", "erased")

    [counts] = stack.cli("restore-table", "records-restored", "--config", config, "--yes")

    assert counts == {"restored": 1, "unchanged": 0, "erased": 1, "damaged": 0}
    after = api.get("invoice", "replaced")
    assert (after.status, after.fields) == ("done", before.fields)
    assert api.page_picture("invoice", "replaced", "document")
    with pytest.raises(NotFound):
        api.get("invoice", "erased")
    assert not [content for content in stored_versions() if b"Private" in content]
