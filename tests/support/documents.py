"""Small PDFs, pictures, Word files and e-mails, made from scratch."""

import zipfile
import zlib
from dataclasses import dataclass, field
from email.message import EmailMessage
from io import BytesIO

from PIL import Image, ImageDraw

WIDTH, HEIGHT = 600, 800
_WORD_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
_UPRIGHT = {0: "1 0 0 1", 90: "0 1 -1 0", 180: "-1 0 0 -1", 270: "0 -1 1 0"}
_FONT = "/Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding"


@dataclass
class Sheet:
    """A page of 600 by 800 points."""

    content: str = ""
    entries: str = ""
    """More of the page's dictionary, such as `/Rotate 90`."""
    scan: Image.Image | None = None
    annotations: list[str] = field(default_factory=list)


def text_at(x, y, text, *, size=10, turned=0, font="F1", invisible=False):
    """Draw text whose baseline starts so far from the left and the top."""
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    place = f"{_UPRIGHT[turned]} {x} {HEIGHT - y} Tm"
    return f"BT /{font} {size} Tf {3 if invisible else 0} Tr {place} ({escaped}) Tj ET\n"


def column_at(x, y, lines, step=14, **style):
    return "".join(text_at(x, y + step * n, line, **style) for n, line in enumerate(lines) if line)


def pdf_of(*sheets, trailer=""):
    """The font `F2` looks like `F1`, but maps its letters to private-use characters."""
    objects = [b"", b""]

    def add(dictionary, stream=None):
        if stream is None:
            objects.append(f"<<{dictionary}>>".encode("cp1252"))
        else:
            head = f"<<{dictionary}/Length {len(stream)}>>stream\n".encode()
            objects.append(head + stream + b"\nendstream")
        return f"{len(objects)} 0 R"

    private = add("", b"begincmap 1 beginbfrange <21> <7e> <e021> endbfrange endcmap")
    fonts = f"/Font<</F1 {add(_FONT)}/F2 {add(f'{_FONT}/ToUnicode {private}')}>>"
    pages, fields = [], []
    for sheet in sheets:
        sheet = Sheet(sheet) if isinstance(sheet, str) else sheet
        resources, content = fonts, sheet.content
        if sheet.scan:
            shape = f"/Width {sheet.scan.width}/Height {sheet.scan.height}/BitsPerComponent 8"
            kind = "/Subtype/Image/ColorSpace/DeviceGray/Filter/FlateDecode"
            image = add(kind + shape, zlib.compress(sheet.scan.convert("L").tobytes()))
            resources += f"/XObject<</Scan {image}>>"
            content = f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm /Scan Do Q\n{content}"
        annotations = [add(f"/Type/Annot{one}") for one in sheet.annotations]
        fields += annotations
        contents = add("", content.encode("cp1252"))
        page = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 {WIDTH} {HEIGHT}]/Contents {contents}"
        page += f"/Resources<<{resources}>>/Annots[{' '.join(annotations)}]{sheet.entries}"
        pages.append(add(page))
    form = f"/AcroForm<</Fields[{' '.join(fields)}]/DA(/F1 10 Tf)/DR<<{fonts}>>>>" if fields else ""
    objects[0] = f"<</Type/Catalog/Pages 2 0 R{form}>>".encode()
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(pages)}]>>".encode()
    data, index = bytearray(b"%PDF-1.7\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, start=1):
        index += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(data)}\n%%EOF\n"
    return bytes(data) + f"xref\n0 {size}\n{index}{end}".encode()


def scan_of(lines=("Invoice 4711 of 5 May 2027, total 120.50 EUR",) * 12, size=(1200, 1600)):
    image = Image.new("RGB", size, "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((100, 182 + 28 * number), line, "black", font_size=20)
    return image


def saved(image, format, **options):
    output = BytesIO()
    image.save(output, format, **options)
    return output.getvalue()


def zip_of(entries):
    output = BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return output.getvalue()


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def docx_of(body, media=None, **other_parts):
    parts = {"document": f"<w:body>{body}</w:body>", **other_parts}
    entries = {
        f"word/{name}.xml": f"<w:{name} {_WORD_NAMESPACES}>{xml}</w:{name}>"
        for name, xml in parts.items()
    }
    return zip_of(entries | {f"word/media/{name}": data for name, data in (media or {}).items()})


def mail_of(body="Please pay.", subject="Invoice", **attachments):
    """An attachment `a_pdf` is named `a.pdf`."""
    message = EmailMessage()
    message["From"], message["Subject"] = "billing@example.com", subject
    message.set_content(body)
    for name, data in attachments.items():
        kind = {"maintype": "application", "subtype": "octet-stream"}
        message.add_attachment(data, filename=name.replace("_", "."), **kind)
    return message
