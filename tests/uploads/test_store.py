"""One suite for the three stores of files, and what only S3's addresses must do."""

from urllib.parse import parse_qs, urlsplit

import pytest

from glossline.contracts.files import id_of
from glossline.local.files import FolderFiles, MemoryFiles


@pytest.fixture(params=["memory", "folder", "s3"])
def store(request, tmp_path):
    if request.param == "s3":
        return request.getfixturevalue("stack").services.files
    return MemoryFiles() if request.param == "memory" else FolderFiles(tmp_path)


def test_what_is_put_can_be_read_listed_and_erased(store):
    assert (store.get("a/b/1"), list(store.names("a/"))) == (None, [])
    for name in ("a/b/10", "a/b/1", "a/bc/1", "a/b/c/d", "z/1"):
        store.put(name, b"first")
    store.put("a/b/1", b"")
    assert (store.get("a/b/1"), store.get("a/b/10")) == (b"", b"first")
    assert list(store.names("a/b/")) == ["a/b/1", "a/b/10", "a/b/c/d"]
    store.erase("a/b/1")
    assert list(store.names("a/b/")) == ["a/b/10", "a/b/c/d"]
    for name in ("a/b/", "a/b/", "never/there"):
        store.erase(name)
    assert list(store.names("a/")) == ["a/bc/1"]


def test_a_long_listing_is_whole_and_in_order(store, monkeypatch):
    monkeypatch.setattr("glossline.aws.files._NAMES_A_PAGE", 2)
    names = [f"checks/{number}/x" for number in range(5)]
    for name in reversed(names):
        store.put(name, b"")
    assert list(store.names("checks/")) == names


def test_an_erasure_leaves_no_version_in_a_versioned_bucket(stack):
    s3, bucket = stack.local.emulator.client("s3"), stack.local.template.name("ValuesBucket")
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    for content in (b"first", b"second"):
        stack.services.files.put("a/b/1", content)
    s3.delete_object(Bucket=bucket, Key="files/a/b/1")
    stack.services.files.erase("a/b/")
    assert not {"Versions", "DeleteMarkers"} & s3.list_object_versions(Bucket=bucket).keys()


def test_an_uploads_signature_covers_its_size_and_checksum_and_soon_expires(stack):
    address = stack.services.files.upload_address("a/b", id_of(b"abc"), 3)
    query = parse_qs(urlsplit(address.url).query)
    assert query["X-Amz-SignedHeaders"] == ["content-length;host;x-amz-checksum-sha256"]
    assert query["X-Amz-Expires"] == ["900"]
    assert address.headers == {
        "Content-Length": "3",
        "x-amz-checksum-sha256": "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=",
    }
