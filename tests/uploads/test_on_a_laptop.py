"""Files through the command line and the library, on a local state."""

import io
import json
import runpy
import shutil
import time
from pathlib import Path

import pytest

from glossline import Client, fill
from glossline.contracts.files import id_of
from glossline.errors import Invalid
from glossline.pipeline.files import UNSAVED_UPLOAD_SECONDS
from tests.support.cli import write_lines
from tests.uploads.invoices import INVOICE, invoice, pdf

SETTINGS = {"types": {"invoice": INVOICE}}


@pytest.fixture(autouse=True)
def project(glossline):
    Path("glossline.yaml").write_text(json.dumps(SETTINGS))
    Path("inbox/scans/2027").mkdir(parents=True)
    Path("inbox/scans/acme.pdf").write_bytes(pdf("Acme"))
    Path("inbox/scans/2027/bölt 1.pdf").write_bytes(pdf("Bolt"))
    for hidden in (".DS_Store", "Thumbs.db", "~$offer.docx"):
        Path("inbox/scans", hidden).write_bytes(b"hidden")
    Path("private.pdf").write_bytes(pdf("Private"))


def by_path(path, id="1", **more):
    return {"type": "invoice", "id": id, "fields": {"document": {"path": path}}, **more}


def suppliers(records):
    return {record["id"]: record["fields"]["supplier"] for record in records}


def stored_files():
    return [path for path in Path(".glossline").rglob("*") if "content" in path.parts]


def test_run_makes_a_record_of_each_file_in_a_folder_and_a_second_run_is_free(glossline):
    first, second = (glossline("run", "inbox/scans", "--type", "invoice") for _ in range(2))
    assert suppliers(first.lines) == {"2027/bölt 1.pdf": "Bolt", "acme.pdf": "Acme"}
    assert (second.lines, "0 calls" in second.err) == (first.lines, True)
    with Client(state=".glossline") as client:
        for record in first.lines:
            client.delete("invoice", record["id"])
    assert stored_files() == []


def test_import_takes_a_folder_and_its_dry_run_uploads_nothing(glossline):
    dry_run = glossline("import", "inbox/scans", "--type", "invoice", "--dry-run", "--json")
    assert (dry_run.lines[0]["unread_files"], stored_files()) == (2, [])
    assert "2 unread files" in dry_run.err
    assert glossline("import", "inbox/scans", "--type", "invoice", "--yes").code == 0
    assert set(suppliers(glossline("export").lines).values()) == {"Acme", "Bolt"}


@pytest.mark.parametrize("command", ["run", "preview"])
def test_a_single_document_is_a_record(glossline, command):
    as_json = ["--json"] if command == "preview" else []
    run = glossline(command, "inbox/scans/acme.pdf", "--type", "invoice", *as_json)
    assert suppliers(run.lines) == {"acme.pdf": "Acme"}


def test_the_demos_invoice_is_filled(glossline):
    example = shutil.copytree(Path(__file__).parents[2] / "examples/invoices", Path("example"))
    runpy.run_path(str(example / "make_pdf.py"), run_name="__main__")
    [record] = glossline("run", example / "records.jsonl", "-c", example / "glossline.yaml").lines
    values = [record["fields"][name] for name in ("supplier", "due_date", "total")]
    assert values == ["Example Timber Ltd", "2027-05-14", 420]


def test_a_folder_needs_a_type_that_reads_files(glossline):
    assert "give --type" in glossline("run", "inbox/scans").err


def test_paths_start_from_the_folder_of_the_records(glossline):
    both = [{"path": "scans/2027/bölt 1.pdf"}, {"path": "scans/../scans/acme.pdf"}]
    listed = {"type": "invoice", "id": "2", "fields": {"document": both}}
    file = write_lines(Path("inbox/all.jsonl"), by_path("scans/acme.pdf", service="shop"), listed)
    assert suppliers(glossline("run", file).lines) == {"1": "Acme", "2": "Bolt"}


def test_a_sheet_names_paths_and_its_export_reads_back(glossline):
    Path("inbox/all.csv").write_text("id,document\n1,scans/acme.pdf\n")
    first = glossline("run", "inbox/all.csv", "--type", "invoice")
    assert suppliers(first.lines) == {"1": "Acme"}
    Path("export.csv").write_text(glossline("export", "--type", "invoice", "--format", "csv").out)
    assert glossline("run", "export.csv").lines[0]["fields"] == first.lines[0]["fields"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../private.pdf", "outside the folder"),
        ("{here}/private.pdf", "outside the folder"),
        ("link.pdf", "outside the folder"),
        ("linked-folder/private.pdf", "outside the folder"),
        ("scans/none.pdf", "no such file"),
        ("scans", "no such file"),
        ("loop", "no such file"),
        ("https://example.com/a.pdf", "no such file"),
        ("empty.pdf", "is empty"),
        ("a\0b", "null"),
    ],
)
def test_a_path_that_cannot_be_used_refuses_only_its_line(glossline, path, cause):
    Path("inbox/link.pdf").symlink_to("../private.pdf")
    Path("inbox/linked-folder").symlink_to("..")
    Path("inbox/loop").symlink_to("loop")
    Path("inbox/empty.pdf").touch()
    bad = by_path(path.format(here=Path.cwd()), "bad")
    run = glossline("run", write_lines(Path("inbox/all.jsonl"), bad, {"id": "x"}))
    assert run.code == 1
    assert cause in next(line for line in run.err.splitlines() if "line 1: fields.document" in line)
    assert "line 2" in run.err
    assert stored_files() == []


@pytest.mark.parametrize("command", [("run",), ("import", "--yes")])
def test_standard_input_cannot_name_paths(glossline, monkeypatch, command):
    line = json.dumps(by_path(str(Path("private.pdf").resolve())))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line.encode())))
    assert (glossline(*command, "-").code, stored_files()) == (1, [])


def test_a_preview_reads_a_path_and_leaves_nothing_in_the_state(glossline):
    Client(state=".glossline").close()
    file = write_lines(Path("inbox/one.jsonl"), by_path("scans/acme.pdf"))
    assert suppliers(glossline("preview", file, "--json").lines) == {"1": "Acme"}
    assert not Path(".glossline/uploaded-files").exists()


def test_fill_takes_a_path_bytes_or_an_id_and_stores_nothing():
    def supplier(document):
        return fill({"type": "invoice", "fields": {"document": document}}).fields["supplier"]

    assert (supplier(Path("private.pdf")), supplier([pdf("Bolt")])) == ("Private", "Bolt")
    assert not Path(".glossline").exists()
    with Client(state=".glossline") as client:
        file = client.upload("inbox/scans/acme.pdf")
    assert supplier({"file": file}) == "Acme"
    with pytest.raises(Invalid, match="must be"):
        supplier({"path": "private.pdf"})


def test_a_local_upload_that_no_save_names_expires(monkeypatch):
    with Client(state=".glossline") as client:
        unsaved = client.upload(pdf("Unsaved"))
        client.save(invoice(client.upload(pdf("Saved"))))
    tomorrow = time.time() + UNSAVED_UPLOAD_SECONDS + 5
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    with Client(state=".glossline") as client, pytest.raises(Invalid, match="expired"):
        client.save(invoice(unsaved, "2"))
    assert {path.parts[3] for path in stored_files()} == {id_of(pdf("Saved"))}
