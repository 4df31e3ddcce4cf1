import json
from pathlib import Path

import pytest

from glossline_cli.locales.sync.lock import Stamp, update_lock
from glossline_cli.locales.sync.pairs import peoples_translations
from tests.support.catalogs import plan
from tests.support.cli import write_lines

FEE, WRONG_FEE = "The fee is 120 euros a month.", "Die Gebühr beträgt 210 Euro im Monat."
PAIR = {"source": "Empty the basket", "source_lang": "en", "target_lang": "de"}


def codes(checked, tier):
    return [[entry["code"] for entry in line[tier]] for line in checked.lines]


def catalogs(english, german, stamps=()):
    Path("locales").mkdir()
    for name, texts in (("en", english), ("de", german)):
        Path(f"locales/{name}.json").write_text(json.dumps(texts))
    update_lock(Path("locales/glossline.lock"), {"de.json": dict(stamps)})


def test_doubts_are_shown_and_change_the_exit_code_only_with_strict(glossline):
    catalogs({"fee": FEE}, {"fee": WRONG_FEE})
    checked = glossline("check", "locales", "--json")
    [line] = checked.lines
    assert (checked.code, line["findings"], bool(line["doubts"])) == (0, [], True)
    assert "(doubt): " in glossline("check", "locales").out
    assert glossline("check", "locales", "--strict").code == 1


@pytest.mark.parametrize(
    "terms",
    [
        {"glossary": {"basket": "Warenkorb"}},
        {"glossary": {"basket": {"DE": "Warenkorb", "fr": "panier"}}},
        {"do_not_translate": ["basket"]},
        {"keep": ["basket"]},
        {"max_length": 5},
    ],
)
def test_a_pair_may_bring_its_own_terms_and_limit(glossline, terms):
    pair = {**PAIR, "target": "Einkaufswagen leeren", "note": "ignored"}
    checked = glossline("check", write_lines(Path("p.jsonl"), pair, pair | terms), "--json")
    assert [bool(line["findings"] or line["doubts"]) for line in checked.lines] == [False, True]


@pytest.mark.parametrize("bad", [{"glossary": ["a"]}, {"context": 3}, {"keep": [""]}])
def test_a_bad_option_is_a_bad_line_that_names_it(glossline, bad):
    checked = glossline("check", write_lines(Path("p.jsonl"), {**PAIR, "target": "Leeren", **bad}))
    assert (checked.code, f"bad_line: {next(iter(bad))}" in checked.out) == (1, True)


def test_strict_also_lists_missing_stale_and_mock_translations(glossline):
    english = {"a": "Open", "b": "Close", "c": "Basket", "d": "Print"}
    stamps = {
        "b": Stamp.of("person", "Shut", "Schließen"),
        "c": Stamp.of("mock", "Basket", "Báskét"),
    }
    catalogs(english, {"a": "Öffnen", "b": "Schließen", "c": "Báskét"}, stamps)
    assert codes(glossline("check", "locales", "--json"), "doubts") == [[], [], []]
    strict = glossline("check", "locales", "--json", "--strict")
    assert (strict.code, codes(strict, "doubts")) == (1, [[], ["stale"], ["mock"], ["missing"]])


def test_only_peoples_current_translations_of_a_catalog_are_examples(glossline):
    english = {"a": "Open", "b": "Close", "c": "Basket", "d": "Print", "e": "{n} left", "f": "Hi"}
    stamps = {
        "b": Stamp.of("person", "Shut", "Schließen"),
        "c": Stamp.of("model", "Basket", "Korb"),
    }
    broken = {"d": "Print", "e": "Übrig", "f": "Hallo \ud83d"}
    catalogs(english, {"a": "Öffnen", "b": "Schließen", "c": "Korb", **broken}, stamps)
    planned = plan(Path("locales/en.json"), ["de", "fr"], source_language=None)
    found = peoples_translations(work.target for work in planned.works)
    assert found == [{"en": "Open", "de": "Öffnen"}]


@pytest.mark.parametrize(
    ("name", "text"),
    [("pairs.jsonl", ""), ("pairs.csv", "source,target,source_lang,target_lang\n")],
)
def test_a_file_without_pairs_is_refused(glossline, name, text):
    Path(name).write_text(text)
    assert glossline("check", name).code == 2
