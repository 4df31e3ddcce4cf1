"""A type that reads files, and small documents for it."""

from io import BytesIO

from PIL import Image, ImageDraw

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
    text = " 0 -30 Td ".join(f"({line}) Tj" for line in lines)
    content = f"BT /F1 12 Tf 72 720 Td {text} ET"
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"
    objects = (
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R "
        f"/Resources << /Font << /F1 {font} >> >> >>",
        f"<< /Length {len(content)} >>\nstream\n{content}\nendstream",
    )
    body, index = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    trailer = f"trailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + index + trailer).encode()


def scan(pages):
    """A PDF whose pages are only pictures, each unlike the others."""
    pictures = [Image.new("L", (120, 160), "white") for _ in range(pages)]
    for number, picture in enumerate(pictures, 1):
        ImageDraw.Draw(picture).text((10, 10), f"Page {number}", fill="black")
    output = BytesIO()
    pictures[0].save(output, "PDF", save_all=True, append_images=pictures[1:], title="Scan")
    return output.getvalue()
