from email import policy
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from glossline.documents.opening import OpenFile
from glossline.errors import Park
from tests.support.documents import (
    docx_of,
    mail_of,
    paragraph,
    pdf_of,
    run,
    saved,
    scan_of,
    text_at,
    zip_of,
)

WORDS = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=12)
INVOICE = pdf_of(text_at(50, 100, "Total 12.50"))


def read(data):
    return OpenFile(bytes(data)).read()


def texts_of(data):
    return [page.text for page in read(data).pages]


def row(*cells, properties=""):
    return f"<w:tr>{properties}{''.join(f'<w:tc>{cell}</w:tc>' for cell in cells)}</w:tr>"


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_a_picture_is_one_page_for_the_model_and_is_never_enlarged(format):
    [page] = read(saved(scan_of(size=(600, 800)), format)).pages
    assert (page.needs_picture, page.size) == (True, (600, 800))


@pytest.mark.parametrize("size", [(4000, 3000), (300, 12_000)])
def test_a_large_picture_is_shrunk_to_what_every_engine_takes(size):
    width, height = read(saved(scan_of(size=size), "JPEG")).pages[0].size
    assert max(width, height) <= 2_576
    assert width * height < 1_410_000
    assert width / height == pytest.approx(size[0] / size[1], rel=0.01)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP"])
def test_a_photo_is_turned_upright(format):
    stored, exif = Image.new("RGB", (80, 40), "white"), Image.Exif()
    stored.paste("black", (0, 0, 20, 20))
    exif[0x0112] = 6  # To be turned clockwise, which takes the top left to the top right.
    picture = OpenFile(saved(stored, format, exif=exif)).draw(1).convert("L")
    assert picture.size == (40, 80)
    assert picture.getpixel((30, 10)) < 30 < picture.getpixel((10, 10))


@pytest.mark.parametrize(
    ("mode", "paper", "ink"),
    [("RGBA", (0, 0, 0, 0), "black"), ("I;16", 65_535, 4_000), ("1", 1, 0)],
)
def test_print_stays_dark_on_white_in_any_kind_of_png(mode, paper, ink):
    image = Image.new(mode, (40, 40), paper)
    image.paste(Image.new(mode, (20, 20), ink))
    picture = OpenFile(saved(image, "PNG")).draw(1).convert("L")
    assert picture.getpixel((5, 5)) < 30 < 240 < picture.getpixel((35, 35))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.lists(WORDS, min_size=3, max_size=3), min_size=1, max_size=4))
def test_a_word_table_is_a_row_on_each_line(rows):
    table = "".join(row(*(paragraph(escape(cell)) for cell in cells)) for cells in rows)
    assert read(docx_of(f"<w:tbl>{table}</w:tbl>")).text.split("\n") == list(map(" | ".join, rows))


def test_merged_and_deleted_cells_keep_the_columns():
    wide = '<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>' + paragraph("Sum") + paragraph("due")
    deleted = row(paragraph("x"), paragraph("y"), properties="<w:trPr><w:del/></w:trPr>")
    assert (
        read(docx_of(f"<w:tbl>{deleted}{row(wide, paragraph('5'))}</w:tbl>")).text
        == "Sum due |  | 5"
    )


def test_a_word_file_reads_as_with_its_changes_accepted():
    changes = f"<w:del><w:r><w:delText>90</w:delText></w:r></w:del><w:ins>{run('80')}</w:ins>"
    unseen = (
        f"<w:moveFrom>{run('moved')}</w:moveFrom><w:r><w:rPr><w:vanish/></w:rPr><w:t>x</w:t></w:r>"
    )
    code = "<w:r><w:instrText>PAGE</w:instrText></w:r>"
    assert read(docx_of(f"<w:p>{run('Fee ')}{changes}{unseen}{code}</w:p>")).text == "Fee 80"


def test_headers_text_boxes_and_footers_are_each_read_once():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = f"<w:p>{run('Body')}<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r></w:p>"
    parts = {
        "footer1": paragraph("IBAN"),
        "header1": paragraph("Acme"),
        "header2": paragraph("Acme"),
    }
    assert read(docx_of(body, **parts)).text.split() == ["Acme", "Body", "Boxed", "IBAN"]


def test_a_word_file_has_pages_where_word_broke_them():
    breaks = '<w:p><w:r><w:br w:type="page"/><w:lastRenderedPageBreak/></w:r></w:p>'
    assert texts_of(docx_of(paragraph("one") + breaks + paragraph("two"))) == ["one", "two"]


def test_a_scan_in_an_empty_word_file_is_read_but_a_logo_beside_text_is_not():
    media = {"image1.png": saved(scan_of(), "PNG")}
    assert len(read(docx_of("<w:p/>", media)).to_transcribe) == 1
    assert read(docx_of(paragraph("Text"), media)).to_transcribe == []


def test_a_scan_in_a_word_file_is_read_although_the_footer_has_text():
    reading = read(docx_of("<w:p/>", {"1.png": saved(scan_of(), "PNG")}, footer1=paragraph("1")))
    assert [(page.text, page.needs_picture) for page in reading.pages] == [("1", False), ("", True)]


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("", "utf-8", "Müller 5 €"),
        ("", "cp1252", "Müller 5 €"),
        ("", "utf-16", "Müller 5 €"),
        ("; charset=us-ascii", "utf-8", "Müller 5 €"),
        ("; charset=ISO-8859-1", "cp1252", "Müller 5 €"),
        ("; charset=gb2312", "gbk", "朱镕基"),
        ("; charset=Shift_JIS", "cp932", "㈱髙橋"),
        ("; charset=ks_c_5601-1987", "cp949", "똠방각하"),
        ("; charset=iso-2022-jp", "iso-2022-jp", "請求書"),
    ],
)
def test_a_mail_reads_as_a_mail_program_shows_it_whatever_its_label_says(label, encoding, text):
    head = f"From: a@example.com\nContent-Type: text/plain{label}\n\n"
    assert read(head.encode() + text.encode(encoding)).text == f"From: a@example.com\n\n{text}"


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=20),
    st.sampled_from(["base64", "quoted-printable", "8bit"]),
    st.sampled_from([policy.SMTP, policy.SMTPUTF8, policy.default]),
)
def test_a_mail_reads_the_same_however_it_is_encoded(words, encoding, sent_as):
    mail = mail_of(subject=words)
    mail.set_content(words, cte=encoding)
    expected = f"From: billing@example.com\nSubject: {words}\n\n{words}"
    assert read(mail.as_bytes(policy=sent_as)).text == expected


def test_a_mails_html_is_read_in_place_of_its_plain_form_and_its_logo_costs_no_call():
    mail = mail_of("See the HTML.")
    mail.add_alternative("<table><tr><td>Total</td><td>5 €</td></tr></table>", subtype="html")
    logo = saved(scan_of(size=(600, 250)), "PNG")
    mail.get_payload()[1].add_related(logo, "image", "png", cid="<logo>")
    mail.get_payload()[1].add_related(b"GIF89a", "image", "gif", cid="<spacer>")
    reading = read(mail)
    assert reading.text.endswith("Subject: Invoice\n\nTotal | 5 €")
    assert (len(reading.pages), reading.unread) == (1, ())


def test_a_screenshot_within_a_mail_is_read():
    mail = mail_of()
    mail.add_related(saved(scan_of(), "PNG"), "image", "png", cid="<shot>")
    assert [page.number for page in read(mail).to_transcribe] == [2]


def test_attachments_follow_the_body_also_in_a_forwarded_mail():
    outer = mail_of("Forwarded.", b_docx=docx_of(paragraph("Terms")))
    outer.add_attachment(mail_of("Original.", a_pdf=INVOICE))
    file = OpenFile(bytes(outer))
    last_lines = [page.text.splitlines()[-1] for page in file.read().pages]
    assert last_lines == ["Forwarded.", "Terms", "Original.", "Total 12.50"]
    assert file.draw(4).size == file.read().pages[3].size


def test_an_attachment_of_another_kind_is_named_and_the_rest_is_read():
    reading = read(mail_of(a_xlsx=zip_of({"xl/workbook.xml": ""}), b_pdf=INVOICE))
    assert (reading.unread, reading.pages[-1].text) == (("a.xlsx",), "Total 12.50")


def test_a_damaged_attachment_fails_its_mail_by_name():
    with pytest.raises(Park, match=r"In the attachment a\.pdf: The PDF is damaged"):
        read(mail_of(a_pdf=INVOICE[:60]))


@pytest.mark.parametrize(
    ("before", "style", "styled", "expected"),
    [
        ("10", '<w:vertAlign w:val="superscript"/>', "6", "10^6"),
        ("21", '<w:vertAlign w:val="superscript"/>', "st", "21st"),
        ("cm", '<w:vertAlign w:val="superscript"/>', "2", "cm2"),
        ("40 ", "<w:strike/>", "50", "40 ~~50~~"),
        ("40 ", '<w:strike w:val="0"/>', "50", "40 50"),
    ],
)
def test_raised_and_struck_figures_in_word_are_marked(before, style, styled, expected):
    styled_run = f"<w:r><w:rPr>{style}</w:rPr><w:t>{styled}</w:t></w:r>"
    assert read(docx_of(f"<w:p>{run(before)}{styled_run}</w:p>")).text == expected


@pytest.mark.parametrize(
    ("charset", "body", "text"),
    [("windows-874", b"\xba\xd2\xb7", "บาท"), ("iso-8859-8-i", b"\xf9\xf7\xec", "שקל")],
)
def test_outlooks_names_for_thai_and_hebrew_are_known(charset, body, text):
    head = f"From: billing@example.com\nContent-Type: text/plain; charset={charset}\n\n"
    assert read(head.encode() + body).text.endswith(text)
