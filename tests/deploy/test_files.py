"""A file's life on ministack: uploaded, read by the function with the readers, and erased."""

import shutil
import subprocess
import sys

import pytest

from glossline.client.api import Client
from tests.deploy.tools import ARCHITECTURE, GLOSSLINE, Deployment, eventually, run, sam_deploy
from tests.functions.samples import ROOT
from tests.uploads.invoices import invoice

pytestmark = pytest.mark.deploy


def test_an_upload_a_save_and_a_delete_leave_no_bytes_behind(tmp_path, emulator, monkeypatch):
    example = shutil.copytree(ROOT / "examples/invoices", tmp_path / "invoices")
    subprocess.run([sys.executable, example / "make_pdf.py"], check=True)
    with (example / "glossline.yaml").open("a") as config:
        config.write("engine: mock\n")
    built = tmp_path / "stack"
    run(GLOSSLINE, "build", "--out", built, "--architecture", ARCHITECTURE, cwd=example)
    sam_deploy(emulator, built, "invoices")
    stack = Deployment(emulator, "invoices")
    monkeypatch.setenv("AWS_ENDPOINT_URL", emulator)
    api, bucket = Client(stack.stack), stack.physical("ValuesBucket")

    def stored_bytes():
        """Of every version of every object. The sweep's reminders are empty."""
        versions = stack.client("s3").list_object_versions(Bucket=bucket).get("Versions", [])
        return sum(version["Size"] for version in versions)

    content = (example / "invoice.pdf").read_bytes()
    api.save(invoice(api.upload(content)))
    record = api.wait("invoice", "1", timeout=150).as_json()
    assert (record["fields"]["supplier"], record["fields"]["total"]) == ("Example Timber Ltd", 420)
    assert {"page", "box"} < record["provenance"]["total"]["evidence"].keys()
    assert api.page_picture("invoice", "1", "document").startswith(b"\xff\xd8")
    assert stored_bytes() > len(content)

    api.delete("invoice", "1")
    eventually(lambda: stored_bytes() == 0, seconds=30)
