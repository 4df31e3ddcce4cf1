import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from glossline import limits
from glossline.documents.opening import OpenFile
from glossline.documents.sandbox import read, render_pages
from glossline.errors import Alert, Park
from tests.support.documents import (
    docx_of,
    mail_of,
    paragraph,
    pdf_of,
    saved,
    scan_of,
    text_at,
    zip_of,
)

INVOICE = pdf_of(text_at(50, 100, "Total 12.50"), text_at(50, 100, "Thank you"))
PNG = saved(scan_of(size=(300, 300)), "PNG")
KEYS = f"/O<{'11' * 32}>/U<{'22' * 32}>"
ENCRYPTED = pdf_of("", trailer=f"/Encrypt<</Filter/Standard/V 1/R 2/P -4{KEYS}>>/ID[<00><00>]")


def png_that_claims(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + PNG[24:29]
    return PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]


def refusal_of(data, **options):
    with pytest.raises(Park) as raised:
        read(data, **options)
    return f"{raised.value.code}: {raised.value.message}"


def test_threads_read_and_render_side_by_side():
    with ThreadPoolExecutor(3) as pool:
        jpeg = pool.submit(render_pages, INVOICE, [2])
        both = pool.submit(render_pages, INVOICE, [2, 1])
        reading = pool.submit(read, INVOICE).result()
    assert reading.text == "Total 12.50\n\nThank you"
    assert jpeg.result()[0] == both.result()[0] != both.result()[1]
    picture = Image.open(BytesIO(jpeg.result()[0]))
    assert (picture.format, picture.size) == ("JPEG", reading.pages[1].size)


@pytest.mark.parametrize(
    ("make", "refusal"),
    [
        (lambda: b"", "bad_file: The file is empty."),
        (lambda: b"name,total\nAcme,5\n", "bad_file: The file is not PDF, PNG"),
        (lambda: zip_of({"xl/workbook.xml": ""}), "bad_file: The file is a zip archive"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "bad_file: The file is an encrypted Office"),
        (lambda: ENCRYPTED, "bad_file: The PDF is encrypted."),
        (lambda: INVOICE[:200], "bad_file: The PDF is damaged"),
        (lambda: PNG[:-300], "bad_file: Page 1 is damaged"),
        (lambda: docx_of("<w:p>"), "bad_file: The Word file is damaged"),
        (lambda: bytes(limits.FILE_BYTES + 1), "file_too_large: The file has 100,000,001 bytes"),
        (lambda: pdf_of(*[""] * 2_001), "file_too_large: The file has 2,001 pages"),
        (lambda: png_that_claims(20_000, 20_000), "file_too_large: The picture has 400,000,000"),
        (lambda: docx_of(" " * limits.UNPACKED_BYTES), "file_too_large: The Word file unpacks"),
        (lambda: docx_of(paragraph("a" * 20_000_001)), "file_too_large: The file has 20,000,001 c"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(make, refusal):
    assert refusal_of(make()).startswith(refusal)


def test_a_page_that_has_no_picture_is_refused():
    for data, page in ((INVOICE, 3), (INVOICE, 0), (docx_of(paragraph("Text")), 1)):
        with pytest.raises(Park) as raised:
            render_pages(data, [page])
        assert raised.value.code == "no_picture"


def test_a_file_that_takes_too_long_is_stopped():
    assert refusal_of(INVOICE, seconds=0.001).startswith("file_too_large: Reading the file takes")


@pytest.mark.parametrize(
    ("fault", "refusal"),
    [
        ("__import__('os').abort()", "bad_file: The file crashed the reader"),
        ("bytes(range(256)) * 8_000_000", "memory"),
    ],
)
def test_a_library_that_crashes_or_runs_wild_fails_only_its_file(
    fault, refusal, tmp_path, monkeypatch
):
    library = f"""
from unittest.mock import MagicMock
raw, PdfiumError = MagicMock(), ValueError
def PdfDocument(data): {fault}
"""
    (tmp_path / "pypdfium2.py").write_text(library)
    monkeypatch.syspath_prepend(tmp_path)
    assert refusal in refusal_of(INVOICE)
    assert read(docx_of(paragraph("Text"))).text == "Text"


def test_a_broken_installation_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    (tmp_path / "pypdfium2.py").write_text("raise ImportError('no PDFium')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(Alert, match="no PDFium"):
        read(INVOICE)


def test_the_parent_loads_neither_library():
    program = (
        "import sys, glossline.documents.sandbox, glossline.documents.transcribing, "
        "glossline.extraction.extractor; sys.exit(bool({'PIL', 'pypdfium2'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from([INVOICE, PNG, docx_of(paragraph("Text")), bytes(mail_of(a_png=PNG))]),
    st.floats(0, 1),
    st.integers(0, 40),
    st.binary(max_size=8),
)
def test_a_damaged_file_is_refused_or_gives_text_that_can_be_stored(data, share, lost, added):
    at = int(share * len(data))
    with suppress(Park):
        reading = OpenFile(data[:at] + added + data[at + lost :]).read()
        assert reading.text.encode().decode() == reading.text
