"""A type that reads files, and small documents for it."""

from io import BytesIO

from PIL import Image, ImageDraw

from tests.support.documents import column_at, pdf_of
from tests.support.stack import SETTINGS

INVOICE = {
    "formats": {"document": "file"},
    "extract": {
        "from": ["document"],
        "schema": {"type": "object", "properties": {"supplier": {"type": "string"}}},
    },
}
WITH_INVOICES = {**SETTINGS, "types": {**SETTINGS["types"], "invoice": INVOICE}}


def invoice(files, id="1", **more):
    """A save that names one file, or a list of them, by id."""
    document = [{"file": file} for file in files] if isinstance(files, list) else {"file": files}
    return {"type": "invoice", "id": id, "fields": {"document": document}, **more}


def pdf(supplier="Acme Tools"):
    """A page with text of its own."""
    lines = ("Invoice for the goods that were delivered in March", f"Supplier: {supplier}")
    return pdf_of(column_at(72, 72, lines, step=30))


def scan(pages):
    """A PDF whose pages are only pictures, each unlike the others."""
    pictures = [Image.new("L", (120, 160), "white") for _ in range(pages)]
    for number, picture in enumerate(pictures, 1):
        ImageDraw.Draw(picture).text((10, 10), f"Page {number}", fill="black")
    output = BytesIO()
    pictures[0].save(output, "PDF", save_all=True, append_images=pictures[1:], title="Scan")
    return output.getvalue()
