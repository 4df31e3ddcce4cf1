"""Switch each rule about units and kinds of field off in turn, as `grounding_rules` does.

    python -m bench.unit_rules gold.jsonl SETS

SETS holds clones of microsoft/Recognizers-Text, for durations and measures, and of
wbsg-uni-mannheim/wdc-pave (Brinkmann, Baumann and Bizer, 2024), whose product offers are labelled
in centimetres and grams. The fields are named for their units, as `width_cm` is.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from bench.grounding_rules import judge
from bench.trials.labelled import Case, gold_cases
from bench.trials.switch_off import Rule, table, trial
from glossline.text.lookups import grouped

_NUMBER = {"type": "number"}
_DECIMAL = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_OFFERS = "wdc-pave/data/raw/wdc_normalized/normalized_target_scores.jsonl"
_OFFER_FIELDS = {
    "Width": "width_cm",
    "Height": "height_cm",
    "Depth": "depth_cm",
    "Length": "length_cm",
    "Size/Weight": "weight_g",
}
_LANGUAGES = {"English": "en", "French": "fr", "German": "de", "Spanish": "es", "Chinese": "zh"}
_MOST_OF_A_FIELD = 200

_RULES = {
    "extraction.grounding.indexes.quantities": [
        ("`1 hour 30 minutes`", "_sum_of", None),
        ("`1h30`, `5'10`", "_NEXT_SMALLER", {}),
        ("`10 x 20 cm`", "_SHARES_UNIT", None),
        ("a unit in a label or a header", "_units_in_label", frozenset()),
        ("a rounded factor", "_is_round", True),
    ],
    "extraction.grounding.field_units": [
        ("a unit in the name", "_in_name", iter(())),
        ("a unit in the description", "_in_description", None),
        ("a unit in a sibling", "unit_of_sibling", None),
    ],
    "extraction.grounding.roles": [
        ("a score", "Role._is_score", False),
        ("prose", "Role._is_prose", False),
        ("copied text", "Role.is_copied_text", False),
        ("choices in a description", "Role.lists_as_a_choice", False),
        ("money", "Role.is_money", False),
        ("an identifier", "Role.is_an_identifier", False),
    ],
    "text.units": [
        ("`in` as a preposition", "_PREPOSITION_IN", None),
        ("words between a number and its unit", "_GAP", None),
    ],
}
RULES = [
    Rule(name, f"glossline.{module}:{target}", off)
    for module, rules in _RULES.items()
    for name, target, off in rules
]


def offers(sets: Path) -> Iterator[Case]:
    for line in (sets / _OFFERS).read_text("utf-8").strip().split("\n"):
        offer = json.loads(line)
        text = f"{offer['input_title']}\n{offer['input_description']}"
        for attribute, field in _OFFER_FIELDS.items():
            for value in filter(_DECIMAL.fullmatch, offer["target_scores"].get(attribute, ())):
                yield Case("offers", "en", text, field, _NUMBER, float(value))


def durations(sets: Path) -> Iterator[Case]:
    for name, language in _LANGUAGES.items():
        file = sets / "Recognizers-Text/Specs/DateTime" / name / "DurationParser.json"
        for spec in json.loads(file.read_text("utf-8-sig")):
            is_supported = "dotnet" not in spec.get("NotSupported", "").lower()
            for result in spec["Results"] if is_supported else ():
                seconds = str(result["Value"].get("FutureResolution", {}).get("duration"))
                if _DECIMAL.fullmatch(seconds):
                    where = ("durations", language, spec["Input"])
                    yield Case(*where, f"{language}_seconds", _NUMBER, float(seconds))


def with_invented(right: list[Case]) -> Iterator[Case]:
    """A sample of each field's cases, each also with the value of the next."""
    rng = random.Random(0)
    for cases in grouped((case.field, case) for case in right).values():
        drawn = rng.sample(cases, min(len(cases), _MOST_OF_A_FIELD))
        yield from drawn
        for case, other in pairwise(drawn):
            if case.value != other.value:
                yield replace(case, value=other.value, is_right=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("gold", type=Path)
    parser.add_argument("sets", type=Path, metavar="SETS")
    arguments = parser.parse_args()
    lines = [json.loads(line) for line in arguments.gold.read_text("utf-8").split("\n") if line]
    measures = [*offers(arguments.sets), *durations(arguments.sets)]
    cases = [*gold_cases(lines), *with_invented(measures)]
    print(f"{len(cases):,} values\n{table(trial(RULES, cases, judge))}")


if __name__ == "__main__":
    main()
