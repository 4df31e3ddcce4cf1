"""The product example, as `make demo` runs it."""

from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "products"


def test_every_product_is_filled_in_every_language_with_its_units_converted(glossline):
    run = glossline("run", EXAMPLE / "records.jsonl", "-c", EXAMPLE / "glossline.yaml")
    assert_filled(run.lines)


def assert_filled(records):
    assert [(r["status"], r["base_language"]) for r in records] == [
        ("done", "en"),
        ("done", "de"),
        ("done", "fr"),
    ]
    products = [record["fields"] for record in records]
    assert [(p["weight_g"], p["height_cm"]) for p in products] == [
        (680.39, 45.72),
        (1200, 24),
        (2000, 110),
    ]
    assert all(set(bullet) == {"en", "de", "fr"} for p in products for bullet in p["bullets"])
    assert products[1]["bullets"][1]["en"] == "Stay-cool handle"
    assert products[0]["variants"][1]["price"] == 84
    link = products[0]["body"]["content"][0]["content"]["de"][3]
    assert link["marks"][0]["attrs"] == {"href": "https://example.com/care"}
