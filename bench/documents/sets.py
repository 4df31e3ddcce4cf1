"""Public sets of real files, with their labels. SETS holds a clone of each repository:

| Folder | Repository | Labels |
|---|---|---|
| `invoice2data` | invoice-x/invoice2data | The expected results of its tests |
| `corpus` | ZUGFeRD/corpus | The XML that each invoice embeds. Not all of it is printed. |
| `kleister-nda` | applicaai/kleister-nda | Parties, jurisdiction and date, in normalised spelling |
| `ICDAR-2019-SROIE` | zzzDavid/ICDAR-2019-SROIE | Four fields of each scanned receipt |
"""

import json
import lzma
import random
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError, fromstring

import pypdfium2

TEXT = {"type": ["string", "null"]}
NUMBER = {"type": ["number", "null"]}
DATE = {**TEXT, "format": "date"}
FIELDS = {
    "invoice_number": TEXT,
    "date": {**DATE, "description": "The day on which the document was issued"},
    "seller": {**TEXT, "description": "The name of the company that issued it"},
    "buyer": {**TEXT, "description": "The name of the customer"},
    "address": {**TEXT, "description": "The seller's full address"},
    "iban": {**TEXT, "description": "Of the seller's account"},
    "net": {**NUMBER, "description": "The total without tax"},
    "tax": {**NUMBER, "description": "The total of tax"},
    "total": {**NUMBER, "description": "The total with tax"},
    "item": TEXT,
    "item_total": NUMBER,
    "party": TEXT,
    "jurisdiction": TEXT,
}
_IN_INVOICE2DATA = {
    "invoice_number": "invoice_number",
    "date": "date",
    "seller": "partner_name",
    "iban": "iban",
    "net": "amount_untaxed",
    "tax": "amount_tax",
    "total": "amount",
}
_IN_XML = {
    "date": ".//{*}IssueDateTime/{*}DateTimeString",
    "seller": ".//{*}SellerTradeParty/{*}Name",
    "buyer": ".//{*}BuyerTradeParty/{*}Name",
    "iban": ".//{*}PayeePartyCreditorFinancialAccount/{*}IBANID",
    "net": ".//{*}TaxBasisTotalAmount",
    "tax": ".//{*}TaxTotalAmount",
    "total": ".//{*}GrandTotalAmount",
    "item": ".//{*}SpecifiedTradeProduct/{*}Name",
    "item_total": ".//{*}IncludedSupplyChainTradeLineItem//{*}LineTotalAmount",
}
_IN_KLEISTER = {"effective_date": "date", "party": "party", "jurisdiction": "jurisdiction"}


class Labelled(NamedTuple):
    path: Path
    language: str
    labels: list[tuple[str, Any]]
    """Each is a key of `FIELDS`, and its value."""


def shuffled(documents: list[Labelled]) -> list[Labelled]:
    return random.Random(0).sample(documents, len(documents))


def invoice2data(sets: Path) -> list[Labelled]:
    documents = []
    for path in sorted(sets.glob("invoice2data/tests/compare/*.pdf")):
        expected = json.loads(path.with_suffix(".json").read_text())[0]
        labels = [
            (name, expected[key]) for name, key in _IN_INVOICE2DATA.items() if key in expected
        ]
        documents.append(Labelled(path, "en", labels))
    return documents


def zugferd(sets: Path) -> list[Labelled]:
    """The invoices that the corpus calls correct, with each one's first item."""
    documents = [
        Labelled(path, "fr" if "FNFE" in str(path) else "de", _embedded_labels(path))
        for path in sorted((sets / "corpus").glob("ZUGFeRDv*/correct/**/*.pdf"))
    ]
    return shuffled([document for document in documents if document.labels])


def _embedded_labels(path: Path) -> list[tuple[str, Any]]:
    pdf = pypdfium2.PdfDocument(path)
    for index in range(pdf.count_attachments()):
        try:
            invoice = fromstring(bytes(pdf.get_attachment(index).get_data()))
        except ParseError:
            continue
        if "CrossIndustry" not in invoice.tag:
            continue
        header = next(one for one in invoice if one.tag.endswith("ExchangedDocument"))
        labels: list[tuple[str, Any]] = [("invoice_number", header.findtext("{*}ID"))]
        for name, where in _IN_XML.items():
            text = " ".join(invoice.findtext(where, "").split())
            if text and name == "date":
                labels.append((name, f"{text[:4]}-{text[4:6]}-{text[6:8]}"))
            elif text:
                labels.append((name, float(text) if "number" in FIELDS[name]["type"] else text))
        return labels
    return []


def kleister(sets: Path) -> list[Labelled]:
    folder = sets / "kleister-nda"
    inputs = lzma.decompress((folder / "dev-0/in.tsv.xz").read_bytes()).decode().split("\n")
    expected = (folder / "dev-0/expected.tsv").read_text().splitlines()
    documents = []
    for line, answers in zip(inputs, expected, strict=False):
        pairs = [answer.replace("_", " ").partition("=") for answer in answers.split()]
        named = [(key.replace(" ", "_"), value) for key, _, value in pairs]
        labels = [(_IN_KLEISTER[key], value) for key, value in named if key in _IN_KLEISTER]
        documents.append(Labelled(folder / "documents" / line.partition("\t")[0], "en", labels))
    return shuffled(documents)


def receipts(sets: Path) -> list[Labelled]:
    """The receipts whose date is labelled as day, month and year in figures."""
    documents = []
    for path in sorted(sets.glob("ICDAR-2019-SROIE/data/img/*.jpg")):
        key = json.loads((path.parents[1] / "key" / f"{path.stem}.json").read_text())
        day = key["date"].replace("-", "/").split("/")
        total = key["total"].removeprefix("RM").removeprefix("$").replace(",", "")
        if len(day) == 3 and "".join(day).isdigit() and len(day[0]) == 2 and total:
            labels = [
                ("seller", key["company"]),
                ("address", key.get("address")),
                ("date", f"20{day[2][-2:]}-{day[1]:0>2}-{day[0]}"),
                ("total", float(total)),
            ]
            documents.append(Labelled(path, "en-MY", labels))
    return shuffled(documents)
