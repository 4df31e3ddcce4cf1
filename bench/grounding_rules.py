"""Switch each rule of grounding off in turn, and count what labelled values lose.

    python -m bench.grounding_rules gold.jsonl SETS

`bench/trials/labelled.py` describes SETS. A scripted model insists on one value at a time. It
quotes a right value when asked, with the words that the set marks or else the whole text. It has no
quote for an invented one.
"""

import argparse
import json
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from bench.trials.labelled import Case, gold_cases, public_cases
from bench.trials.switch_off import Rule, table, trial
from glossline.config.extraction import ExtractConfig
from glossline.errors import Park
from glossline.extraction.extractor import Extractor
from glossline.extraction.row import ExtractedRow, Subject
from glossline.ports.engine import Answer, StopReason, Usage

# For each module: a rule's name, where it is defined, and what it gives while it is off.
_GROUNDING = {
    "values.addresses": [
        ("an address written as `at` and `dot`", "_DISGUISE", None),
    ],
    "values.codes": [
        ("a code is whole", "check_whole", None),
        ("a code keeps its zeros", "lost_zeros", None),
    ],
    "values.characters": [("no damaged character or markup", "check_characters", None)],
    "indexes.separators": [("the language's decimal sign", "Separators._misreadings", [])],
    "values.dates": [
        ("a timestamp in another zone", "_is_same_moment", False),
        ("a month that is named", "_names_month", False),
    ],
    "indexes.days": [
        ("relative days", "Days.derived", {}),
        ("dates in words", "Days._in_words", {}),
        ("the order of the text's other dates", "Days._orders", {}),
        ("a number inside a date", "Days.covers", False),
        ("a weekday beside its date", "Days._belongs_to_a_date", False),
    ],
    "values.digits": [
        ("the figures of prose", "absent_figure", None),
        ("the figures of a phrase", "_check_figures", None),
        ("the codes of a phrase", "_check_codes", None),
        ("other separators in a phrase", "_differs_in_separators_alone", False),
        ("a phone number's prefix", "_is_stated_phone", False),
    ],
    "values.names": [
        ("a name's words stand together", "_apart", ()),
        ("a number stands by its word", "stray_number", None),
        ("other names of countries, languages and currencies", "has_other_name", False),
        ("base forms", "_inflections", set()),
    ],
    "values.numbers": [
        ("`no children`, `a room`, `free`", "_none_or_one", []),
        ("ordinals", "_ordinals", []),
        ("a small number by coincidence", "is_coincidence", False),
    ],
    "indexes.text": [("the numbers of clauses", "TextIndex.list_numbers", set())],
    "values.strings": [("a sentence may reword", "_is_sentence", False)],
}
_READERS = {
    "calendar.dates": [
        ("months in another language", "_FOREIGN", None),
        ("dates without separators", "_COMPACT", None),
        ("dates without a year, in digits", "_YEARLESS", None),
        ("the year of a title", "_TITLE_YEAR", None),
        ("the year of a neighbouring date", "_years_beside", ()),
    ],
    "calendar.relative_dates": [
        ("`in 3 days`, from CLDR", "_counted", ()),
        ("`within 30 days`, `2 weeks later`", "_spans", ()),
        ("`net 30`", "_PAYMENT_TERM", None),
        ("working days", "_WORKING_DAYS", None),
        ("`the 5th`", "_DAY_OF_MONTH", None),
        ("`end of the month`", "_END_OF_MONTH", None),
    ],
    "calendar.times": [
        ("noon and midnight", "_NAMED_HOUR", None),
        ("zones", "_zone_at", frozenset()),
        ("a zone for all times", "_ALL_TIMES", None),
        ("a zone by its city", "_offsets_of", frozenset()),
        ("`20 past 7`", "_shifted", set()),
    ],
    "numbers.in_parts": [
        ("`5 euros and 20 cents`", "_with_cents", ()),
        ("`12€50`", "_infixed", ()),
        ("`1 1/2`", "_fractions", ()),
        ("halves and dozens in words", "_in_words", ()),
        ("`two point five`", "_with_points", ()),
        ("`x10^3`", "_POWER_OF_TEN", None),
    ],
}
RULES = [
    Rule(name, f"glossline.{package}.{module}:{target}", off)
    for package, modules in (("extraction.grounding", _GROUNDING), ("text", _READERS))
    for module, rules in modules.items()
    for name, target, off in rules
]


@cache
def _extractor(field: str, schema: str) -> Extractor:
    whole = {"type": "object", "properties": {field: json.loads(schema)}}
    return Extractor(ExtractConfig.model_validate({"from": ["text"], "schema": whole}), {})


def judge(case: Case) -> str:
    plain = Answer({case.field: case.value}, StopReason.COMPLETE, "insistent", Usage())
    quotes = {case.field: case.quote or case.text} if case.is_right else {}
    quoting = replace(plain, json={case.field: case.value, "quotes": quotes})
    answers = iter([plain])
    record = Subject({"text": case.text}, case.language, {}, case.written_at)
    kind = "right" if case.is_right else "invented"
    extractor = _extractor(case.field, json.dumps(case.schema))
    try:
        row = extractor.extract(record, lambda _: next(answers, quoting))
    except Park:
        return f"{kind} lost"
    assert isinstance(row, ExtractedRow)
    stored = row.values[case.field]
    if stored.value is None or (case.schema.get("format") and stored.value != case.value):
        return f"{kind} lost"
    return f"{kind} doubted" if stored.notes.get("doubts") else f"{kind} stored"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("gold", type=Path)
    parser.add_argument("sets", type=Path, metavar="SETS")
    parser.add_argument("--totals", action="store_true", help="count each set, with every rule on")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the rules' definitions")
    arguments = parser.parse_args()
    rules = [rule for rule in RULES if re.search(arguments.only, rule.target)]
    lines = [json.loads(line) for line in arguments.gold.read_text("utf-8").split("\n") if line]
    cases = [*gold_cases(lines), *public_cases(arguments.sets)]
    if arguments.totals:
        for (name, outcome), count in sorted(Counter((c.set, judge(c)) for c in cases).items()):
            print(f"{name}, {outcome}: {count:,}")
    else:
        print(f"{len(cases):,} values\n{table(trial(rules, cases, judge))}")


if __name__ == "__main__":
    main()
