"""Write `invoice.pdf` beside this script. `records.jsonl` names it."""

import ctypes
from pathlib import Path

import pypdfium2
from pypdfium2 import raw

A4_WIDTH, A4_HEIGHT = 595, 842
LINE_HEIGHT = 20
# Each block is drawn whole, so the labels all come before their values, as in many real forms.
# A block has its distance from the left, its first line's distance from the top, and its lines.
BLOCKS = [
    (60, 80, ["INVOICE"]),
    (60, 130, ["Supplier:", "Invoice number:", "Due date:"]),
    (180, 130, ["Example Timber Ltd", "ET-2027-0412", "14 May 2027"]),
    (60, 240, ["Item", "Oak board, 2 m", "Wood screws, box", "Delivery"]),
    (280, 240, ["Quantity", "12", "3"]),
    (360, 240, ["Price", "24.50", "8.00"]),
    (460, 240, ["Amount", "294.00", "24.00", "32.00"]),
    (360, 360, ["Net:", "Tax:", "Total:"]),
    (460, 360, ["350.00", "70.00", "420.00"]),
]


def write_invoice(path: Path) -> None:
    pdf = pypdfium2.PdfDocument.new()
    page = pdf.new_page(A4_WIDTH, A4_HEIGHT)
    for left, top, lines in BLOCKS:
        for number, line in enumerate(lines):
            text = raw.FPDFPageObj_NewTextObj(pdf, b"Helvetica", 12)
            encoded = ctypes.create_string_buffer(f"{line}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(text, ctypes.cast(encoded, ctypes.POINTER(raw.FPDF_WCHAR)))
            from_bottom = A4_HEIGHT - top - number * LINE_HEIGHT
            raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, left, from_bottom)
            raw.FPDFPage_InsertObject(page, text)
    page.gen_content()
    pdf.save(path)


if __name__ == "__main__":
    write_invoice(Path(__file__).with_name("invoice.pdf"))
