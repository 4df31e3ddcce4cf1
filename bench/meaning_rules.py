"""Switch each rule of the checks of meaning off in turn, and count what that changes.

    python -m bench.meaning_rules DATA [--labelled PAIRS.jsonl]

DATA is what `public_data.py` builds. Good pairs are drawn from `tuning.jsonl` and `news.jsonl`,
and `meaning_faults.py` makes faulty ones from them. PAIRS.jsonl adds pairs that have a `kind`.
The tables count flagged cases: `-9 omission` is nine omissions that pass without the rule, and
`+9 good` is nine false doubts that it prevents. `kept` is a text that a person left in English.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.meaning import Pair, read, texts
from bench.trials import meaning_faults
from bench.trials.switch_off import Rule, table, trial
from glossline.translation import gate, meaning

ROWS_IN_A_CALL = 20
CALL_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "pl", "ru", "uk", "cs", "sv", "ja", "ko")


def rule(name: str, off: Any = None) -> Rule:
    module, _, member = name.partition(".")
    return Rule(name, f"glossline.translation.meaning.{module}:{member}", off)


RULES_OF_PAIRS = (
    rule("copies._is_sentence", False),
    rule("copies._is_translatable_label", False),
    rule("copies._copied_sentence", ()),
    rule("copies._mostly_copied", ()),
    rule("copies._may_stay", False),
    rule("copies._is_list_of_names", False),
    rule("english._TELLTALE"),
    rule("english.is_shared", False),
    rule("refusals.check", ()),
    rule("commentary._brackets", ()),
    rule("commentary._lead_in", ()),
    rule("commentary._EXCLAMATION"),
    rule("commentary._tails", ()),
    rule("commentary._speaks_of_translating", False),
    rule("language._rival"),
    rule("language._is_label", False),
    rule("language._stray_sentence"),
    rule("sentences._spare"),
    rule("sentences._is_too_short", False),
    rule("sentences._is_too_long", False),
    rule("sentences._repetition"),
    rule("numbers._compare_values"),
    rule("numbers._compare_codes"),
    rule("numbers._compare_times"),
    rule("numbers._compare_measures"),
    rule("respellings._is_spelled_by_sound", False),
    rule("language._is_plainly_english", False),
    rule("refusals._is_plainly_positive", False),
    rule("respellings._is_in_words", False),
    rule("respellings._is_part_of_date", False),
    rule("respellings._is_written_alike", False),
    rule("respellings._is_regrouped", False),
    rule("respellings._has_unread_scale", False),
    rule("respellings._is_converted", False),
    rule("respellings._is_in_tenths", False),
    rule("respellings._is_time", False),
    rule("figures._ROMAN"),
    rule("figures._IDIOM"),
    rule("figures._REST_OF_RANGE"),
    rule("calendar.check", ()),
    rule("calendar.numbered_names", frozenset()),
    rule("leaks.check", ()),
    rule("terminology.check", ()),
)
RULES_OF_CALLS = (
    rule("rows._swapped", ()),
    rule("rows._shifted", {}),
    rule("rows._repeated", ()),
    rule("rows._WORD_STEM"),
    rule("language.check_column", {}),
    rule("language._other_column"),
)


def pairs_to_try(data: Path) -> list[Pair]:
    rng = random.Random(0)
    catalogs, news = read(data / "tuning.jsonl"), read(data / "news.jsonl")
    translated = [pair for pair in catalogs if pair["source"] != pair["target"]]
    kept = [pair | {"kind": "kept"} for pair in catalogs if pair["source"] == pair["target"]]
    good = rng.sample(translated, 6_000) + rng.sample(news, 1_500)
    return [
        *good,
        *rng.sample(_with_digits(news), 2_000),
        *rng.sample(_with_digits(translated), 1_000),
        *rng.sample(kept, 1_500),
        *meaning_faults.faulty_pairs(good, 300),
        *meaning_faults.paragraphs(news, 200),
    ]


def _with_digits(pairs: Sequence[Pair]) -> list[Pair]:
    return [pair for pair in pairs if re.search(r"\d", pair["source"] + pair["target"])]


def judge_pair(pair: Pair) -> str:
    options = {key: pair[key] for key in ("context", "glossary") if key in pair}
    verdict = meaning.check(*texts(pair), **options)
    return pair.get("kind", "good") if verdict.findings or verdict.doubts else ""


@dataclass(frozen=True)
class Call:
    kind: str
    sources: list[str]
    answers: dict[str, list[str]]
    rows: set[int]
    """The rows at fault."""


def calls_to_try(data: Path, count: int) -> Iterator[Call]:
    """Runs of a catalog's texts in two or three languages: as they are, and with each fault."""
    rng = random.Random(0)
    translations: dict[str, dict[str, str]] = defaultdict(dict)
    for pair in read(data / "tuning.jsonl"):
        if pair["source"] != pair["target"]:
            translations[pair["source"]][pair["target_lang"].partition("-")[0]] = pair["target"]
    for _ in range(count):
        tags = rng.sample(CALL_LANGUAGES, rng.choice((2, 3)))
        complete = [source for source, row in translations.items() if row.keys() >= set(tags)]
        start = rng.randrange(len(complete) - ROWS_IN_A_CALL)
        sources = complete[start : start + ROWS_IN_A_CALL]
        answers = {tag: [translations[source][tag] for source in sources] for tag in tags}
        yield from _versions(sources, answers, rng)


def _versions(
    sources: list[str], answers: dict[str, list[str]], rng: random.Random
) -> Iterator[Call]:
    rows = range(len(sources))
    one, other = sorted(rng.sample(rows, 2))
    moves = {
        "good": {},
        "swapped": {one: other, other: one},
        "shifted": {row: row + 1 for row in range(min(one, rows[-5]), rows[-1])},
        "repeated": {other: one},
    }
    for kind, move in moves.items():
        moved = {
            tag: [column[move.get(row, row)] for row in rows] for tag, column in answers.items()
        }
        yield Call(kind, sources, moved, set(move))
    first, second = list(answers)[:2]
    for kind, wrong_rows in (("columns swapped", set(rows)), ("cells swapped", {one})):
        crossed = {tag: list(column) for tag, column in answers.items()}
        for row in wrong_rows:
            crossed[first][row], crossed[second][row] = answers[second][row], answers[first][row]
        yield Call(kind, sources, crossed, wrong_rows)


def judge_call(call: Call) -> str:
    """Flagged if most rows at fault are doubted in the first language, or any of a good call."""
    tag = next(iter(call.answers))
    doubted = set(meaning.misplaced(call.sources, call.answers, "en")[tag])
    for row, source in enumerate(call.sources):
        others = {language: column[row] for language, column in call.answers.items()}
        verdict = meaning.check(source, others[tag], "en", tag, others=others)
        if any(doubt.code == "wrong_language" for doubt in verdict.doubts):
            doubted.add(row)
    is_flagged = len(doubted & call.rows) >= 0.8 * len(call.rows) if call.rows else bool(doubted)
    return call.kind if is_flagged else ""


def report(rules: Sequence[Rule], cases: Sequence[Any], judge: Any, kinds: Counter[str]) -> None:
    flagged = Counter(map(judge, cases))
    print("Flagged:", ", ".join(f"{flagged[kind]} of {n} {kind}" for kind, n in kinds.items()))
    results = trial(rules, cases, judge)
    for result in results:
        result.changes.pop("", None)
    print(table(results), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Switch each rule of meaning off in turn.")
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--labelled", type=Path, metavar="PAIRS.jsonl")
    arguments = parser.parse_args()
    pairs = pairs_to_try(arguments.data)
    if arguments.labelled:
        pairs += read(arguments.labelled)
    pairs = [pair for pair in pairs if not gate.check(*texts(pair))]
    report(RULES_OF_PAIRS, pairs, judge_pair, Counter(pair.get("kind", "good") for pair in pairs))
    calls = list(calls_to_try(arguments.data, 100))
    report(RULES_OF_CALLS, calls, judge_call, Counter(call.kind for call in calls))


if __name__ == "__main__":
    main()
