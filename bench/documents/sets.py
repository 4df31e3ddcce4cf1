"""Public sets of real files, with their labels. SETS holds a clone of each repository:

| Folder | Repository | Gives |
|---|---|---|
| `invoice2data` | invoice-x/invoice2data | Invoices, and the results that its tests expect |
| `vrdu` | google-research-datasets/vrdu | Orders for TV advertising, from the FCC's public files |
| `deepform` | project-deepform/deepform | Five values of each of those orders, typed by people |
| `tabula-java` | tabulapdf/tabula-java | Reports of the ICDAR 2013 contest, with their cells |
| `ICDAR-2019-SROIE` | zzzDavid/ICDAR-2019-SROIE | Scanned receipts, and four values of each |
"""

import csv
import json
import random
import time
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import parse

TEXT = {"type": ["string", "null"]}
NUMBER = {"type": ["number", "null"]}
DATE = {**TEXT, "format": "date"}
FIELDS = {
    "invoice_number": TEXT,
    "date": {**DATE, "description": "The day on which the document was issued"},
    "seller": {**TEXT, "description": "The name of the company that issued it"},
    "address": {**TEXT, "description": "The seller's full address"},
    "iban": {**TEXT, "description": "Of the seller's account"},
    "net": {**NUMBER, "description": "The total without tax"},
    "tax": {**NUMBER, "description": "The total of tax"},
    "total": {**NUMBER, "description": "The total with tax"},
    "contract_num": {**TEXT, "description": "The number of the contract, order or invoice"},
    "advertiser": TEXT,
    "gross_amount": {**NUMBER, "description": "The gross total of the whole document"},
    "flight_from": {**DATE, "description": "The first day of the flight"},
    "flight_to": {**DATE, "description": "The last day of the flight"},
    "cell": TEXT,
}
INVOICE = ("invoice_number", "date", "seller", "iban", "net", "tax", "total")
ORDER = ("contract_num", "advertiser", "gross_amount", "flight_from", "flight_to")
RECEIPT = ("seller", "address", "date", "total")

_IN_INVOICE2DATA = {
    "invoice_number": "invoice_number",
    "date": "date",
    "seller": "partner_name",
    "iban": "iban",
    "net": "amount_untaxed",
    "tax": "amount_tax",
    "total": "amount",
}
_CELLS_OF_A_REPORT = 5


class Labelled(NamedTuple):
    path: Path
    language: str
    labels: list[tuple[str, Any]]
    """Each is a key of `FIELDS`, and its value."""


def invoices(sets: Path) -> list[Labelled]:
    documents = []
    for path in sorted(sets.glob("invoice2data/tests/compare/*.pdf")):
        expected = json.loads(path.with_suffix(".json").read_text())[0]
        labels = [
            (name, expected[key]) for name, key in _IN_INVOICE2DATA.items() if key in expected
        ]
        documents.append(Labelled(path, "en", labels))
    return documents


def orders(sets: Path) -> list[Labelled]:
    """The orders whose five labels are all there, and well formed."""
    manifest = sets / "deepform/data/fcc-data-2020-labeled-manifest.csv"
    documents = []
    for row in csv.DictReader(manifest.read_text().splitlines()):
        path = sets / f"vrdu/ad-buy-form/main/pdfs/{row['file_id']}.pdf"
        if path.exists() and all(row[name].strip() for name in ORDER):
            with suppress(ValueError):
                labels = [(name, _typed(name, row[name].strip())) for name in ORDER]
                documents.append(Labelled(path, "en-US", labels))
    return _shuffled(documents)


def _typed(name: str, label: str) -> Any:
    if FIELDS[name].get("format") == "date":
        return time.strftime("%Y-%m-%d", time.strptime(label, "%m/%d/%y"))
    if "number" in FIELDS[name]["type"]:
        return float(label.removeprefix("$").replace(",", ""))
    return label


def reports(sets: Path) -> list[Labelled]:
    """Each report, with five of its tables' cells. They are drawn from those of some length."""
    documents = []
    for path in sorted(sets.glob("tabula-java/**/icdar2013-dataset/*/*.pdf")):
        tables = parse(path.with_name(f"{path.stem}-str.xml"))
        cells = {" ".join(cell.text.split()) for cell in tables.iter("content") if cell.text}
        long_cells = sorted(cell for cell in cells if len(cell) > 3)
        labels = [("cell", cell) for cell in _shuffled(long_cells)[:_CELLS_OF_A_REPORT]]
        documents.append(Labelled(path, "en", labels))
    return _shuffled(documents)


def receipts(sets: Path) -> list[Labelled]:
    """The receipts whose date is labelled as day, month and year in figures."""
    documents = []
    for path in sorted(sets.glob("ICDAR-2019-SROIE/data/img/*.jpg")):
        key = json.loads((path.parents[1] / "key" / f"{path.stem}.json").read_text())
        total = key["total"].removeprefix("RM").removeprefix("$").replace(",", "")
        with suppress(ValueError):
            day, month, year = map(int, key["date"].replace("-", "/").split("/"))
            labels = [
                ("seller", key["company"]),
                ("address", key.get("address")),
                ("date", date(2000 + year % 100, month, day).isoformat()),
                ("total", float(total)),
            ]
            documents.append(Labelled(path, "en-MY", labels))
    return _shuffled(documents)


def _shuffled(items: list[Any]) -> list[Any]:
    return random.Random(0).sample(items, len(items))
