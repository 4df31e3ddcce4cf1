"""An invoice and a contract of any length, their right rows, and a model that reads them."""

import re
from itertools import count

from tests.support.extraction import DATE, NUMBER, STRING, record_of

ITEM = record_of(code=STRING, name=STRING, amount=NUMBER) | {"required": ["code", "amount"]}
INVOICE = {
    "from": ["text"],
    "schema": record_of(supplier=STRING, items={"type": "array", "items": ITEM}, total=NUMBER)
    | {"required": ["supplier", "items", "total"]},
    "checks": ["sum(items[].amount) == total"],
}
PARTY = record_of(name=STRING, city=STRING)
CONTRACT = {
    "from": ["text"],
    "schema": record_of(parties={"type": "array", "items": PARTY}, signed=DATE, fee=NUMBER)
    | {"required": ["parties", "signed", "fee"]},
}
HEADER = "| code | name | amount |\n|---|---|---|\n"
_GOODS = ("Oak dowel", "Brass hinge", "Linen cord", "Copper rivet", "Felt pad")
_CLAUSE = (
    "Clause {0}. Within {1} working days of a written request, the carrier shall hand over its "
    "record of the goods that it has stored, moved or lost, and shall bear the cost.\n\n"
)


def invoice(rows):
    cents = [105 + 37 * number % 9_000 for number in range(rows)]
    items = [
        {"code": f"K-{70_000 + number}", "name": _GOODS[number % 5], "amount": amount / 100}
        for number, amount in enumerate(cents)
    ]
    table = "".join("| {code} | {name} | {amount:.2f} |\n".format(**item) for item in items)
    total = sum(cents) / 100
    text = f"Supplier: Tarn Joinery\n{HEADER}{table}\nTotal: {total:.2f}\n"
    return text, {"supplier": "Tarn Joinery", "items": items, "total": total}


def contract(characters):
    """Its facts stand at the start, in the middle and at the end."""
    numbers = count(1)

    def half():
        length = characters // 2 // len(_CLAUSE)
        return "".join(_CLAUSE.format(n, 5 + n % 20) for _ in range(length) if (n := next(numbers)))

    text = (
        f"Party: Velden Freight\nParty: Orsay Mills\n\n{half()}The fee is 48,500 EUR.\n\n{half()}"
        "Party: Velden Freight, of Ghent\nSigned on 2027-03-04.\n"
    )
    parties = [{"name": "Velden Freight", "city": "Ghent"}, {"name": "Orsay Mills"}]
    return text, {"parties": parties, "signed": "2027-03-04", "fee": 48_500}


def read_like_a_model(text, schema):
    """The answer for whichever excerpt it is shown."""

    def first(pattern, convert=str):
        found = re.search(pattern, text)
        return found and convert(found[1].replace(",", ""))

    if "items" in schema["properties"]:
        rows = re.findall(r"\| (K-\d+) \| (.+?) \| ([\d.]+) \|", text)
        return {
            "supplier": first("Supplier: (.+)"),
            "items": [{"code": c, "name": name, "amount": float(a)} for c, name, a in rows],
            "total": first("Total: (.+)", float),
        }
    parties = dict(re.findall(r"Party: ([\w ]+)(?:, of (\w+))?", text))
    return {
        "parties": [{"name": name, "city": city or None} for name, city in parties.items()],
        "signed": first(r"Signed on ([\d-]+)"),
        "fee": first(r"The fee is ([\d,]+)", int),
    }
