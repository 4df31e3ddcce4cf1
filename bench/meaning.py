"""Measure the checks of meaning on labelled pairs, on calls with rows out of place, and for time.

Usage: python bench/meaning.py PAIRS.jsonl [--calls CALLS.jsonl] [--hostile]

Each line has `source`, `target`, `source_lang`, `target_lang`, and a `kind`: `good`, which is also
the default, or the name of a fault. CALLS.jsonl holds good pairs in the order of their catalogs.
"""

import argparse
import json
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent))

from bench.trials.hostile import report_hostile
from glossline.checks.verdicts import Verdict
from glossline.translation import gate, meaning

Pair = dict[str, Any]

ROWS_IN_A_CALL = 20
ORDINARY = "Open the 12 new items of today. "
HOSTILE = (
    *"a 1 1, 1. 1- +1 0 ( (a) [ : ： / . ! 字 字。 я ё́ A1 A- $1 1€ a_ aB a.b \" ' — ,".split(),  # noqa: SIM905
    *("a ", "A. ", "Ab cd. ", "1 ", "1 kg ", "two ", "May 1 ", "1/2/2027 ", "9 pm ", "ich kann "),
    *(" ", "\n", "a\n", "a, ", "{a}", "<b>a</b>", "0 1 ", "1 million "),
)


def read(path: Path) -> list[Pair]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def texts(pair: Pair) -> tuple[str, str, str, str]:
    return pair["source"], pair["target"], pair["source_lang"], pair["target_lang"]


def judge(pair: Pair) -> tuple[Verdict, Verdict]:
    """The verdicts on structure and on meaning. Human plurals often lack a category."""
    findings = [f for f in gate.check(*texts(pair)) if f.code != "plural_category"]
    return Verdict.of(findings), meaning.check(*texts(pair))


def count_flagged(pairs: list[Pair]) -> tuple[dict[str, Counter[str]], Counter[str]]:
    """For each kind, how many pairs were flagged and how; and the codes that good pairs got."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    codes: Counter[str] = Counter()
    for pair in pairs:
        structure, sense = judge(pair)
        kind = pair.get("kind", "good")
        counts[kind].update(
            pairs=1,
            structure=bool(structure.findings),
            finding=bool(structure.findings or sense.findings),
            either=bool(structure.findings or sense.findings or sense.doubts),
        )
        if kind == "good":
            codes.update({remark.code for remark in (*sense.findings, *sense.doubts)})
    return counts, codes


def report_pairs(pairs: list[Pair]) -> None:
    counts, codes = count_flagged(pairs)
    print(f"{'kind':16}{'pairs':>7}{'structure':>11}{'+ findings':>12}{'+ doubts':>10}")
    for kind, count in sorted(counts.items()):
        shares = [count[column] / count["pairs"] for column in ("structure", "finding", "either")]
        print(f"{kind:16}{count['pairs']:7}{shares[0]:11.1%}{shares[1]:12.1%}{shares[2]:10.1%}")
    print(f"good pairs by code: {dict(codes.most_common())}")


def report_time(pairs: list[Pair]) -> None:
    """Run after `report_pairs`, which has loaded the detector and each language's data."""
    start = time.process_time()
    for pair in pairs:
        gate.check(*texts(pair))
    middle = time.process_time()
    for pair in pairs:
        judge(pair)
    alone, both = middle - start, time.process_time() - middle
    print(
        f"{both / len(pairs) * 1000:.2f} ms of CPU a pair: {both / alone:.1f} times structure alone"
    )


def calls_of(pairs: list[Pair]) -> Iterator[list[Pair]]:
    for _, group in groupby(pairs, key=lambda pair: texts(pair)[2:]):
        rows = list(group)
        for start in range(0, len(rows) - ROWS_IN_A_CALL // 2, ROWS_IN_A_CALL):
            yield rows[start : start + ROWS_IN_A_CALL]


def report_calls(pairs: list[Pair]) -> None:
    """A fault counts as caught when one of the rows that it moved is doubted."""
    rng, caught, calls = random.Random(1), Counter[str](), list(calls_of(pairs))
    moved_rows = doubted_rows = 0
    for call in calls:
        sources, right = [row["source"] for row in call], [row["target"] for row in call]
        source_lang, tag = texts(call[0])[2:]
        start, near = rng.randrange(len(call) - 3), rng.randrange(len(call) - 1)
        orders = {
            "clean": right,
            "shifted": [*right[:start], *right[start + 1 :], right[start]],
            "neighbours swapped": swapped(right, near, near + 1),
            "any two swapped": swapped(right, *rng.sample(range(len(call)), 2)),
        }
        for name, answers in orders.items():
            doubted = meaning.misplaced(sources, {tag: answers}, source_lang)[tag].keys()
            moved = {row for row, answer in enumerate(answers) if answer != right[row]}
            caught[name] += bool(doubted & moved if moved else doubted)
            if name == "shifted":
                moved_rows, doubted_rows = (
                    moved_rows + len(moved),
                    doubted_rows + len(doubted & moved),
                )
    shares = ", ".join(f"{name} {count / len(calls):.1%}" for name, count in caught.items())
    print(f"{len(calls)} calls doubted: {shares}; rows of a shift {doubted_rows / moved_rows:.1%}")


def swapped(answers: list[str], first: int, second: int) -> list[str]:
    order = {first: second, second: first}
    return [answers[order.get(row, row)] for row in range(len(answers))]


def seconds(text: str) -> float:
    """A hostile text as the source, as the translation, and as both."""
    start = time.process_time()
    for source, target in (
        (text, "Es sind 7 Tage."),
        ("It is 7 days.", text),
        (text, f"Ja 8. {text}"),
    ):
        meaning.check(source, target, "en", "de", context=source[:200], glossary={"a": "b"})
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the checks of meaning.")
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--calls", type=Path)
    parser.add_argument("--hostile", action="store_true")
    arguments = parser.parse_args()
    pairs = read(arguments.pairs)
    report_pairs(pairs)
    print("Sources of four words or more:")
    report_pairs([pair for pair in pairs if len(pair["source"].split()) >= 4])
    report_time(pairs[:: max(len(pairs) // 2_000, 1)])
    if arguments.calls:
        report_calls(read(arguments.calls))
    if arguments.hostile:
        report_hostile(seconds, HOSTILE, ORDINARY, 5_000)


if __name__ == "__main__":
    main()
