"""Measure the detection of a source's language on labelled texts, by length.

Usage: python bench/detection.py TEXTS.jsonl [--wrong]

Each line has `text` and `lang`, and may have a `format`. No model is called: a text of which the
detector is not sure counts as left to the model. "False doubt" is a text that is said not to be in
its own language, and "caught" is another language's text that is doubted when saved as English.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from glossline.text.languages import parse_language
from glossline.translation import detection

LENGTHS = (20, 40, 80, 200, 10**9)
COLUMNS = ("right", "to the model", "wrong", "false doubt")


def judge(text: str, lang: str, text_format: str | None) -> tuple[str | None, Counter[str]]:
    found = detection.sure_language(detection.sample_of([(text, text_format)]))
    is_right = found and parse_language(found)[:2] == parse_language(lang)[:2]
    counts = Counter(["texts", "right" if is_right else "wrong" if found else "to the model"])
    counts["false doubt"] = bool(detection.source_doubt(text, lang))
    if parse_language(lang).code != "en":
        counts.update(foreign=1, caught=bool(detection.source_doubt(text, "en")))
    return found, counts


def measure_detection(pairs: Iterable[Mapping[str, str]]) -> Counter[str]:
    """On the distinct translations of good pairs, as if each were saved as a source."""
    texts = {pair["target"]: pair["target_lang"] for pair in pairs if pair["kind"] == "good"}
    return sum((judge(text, lang, None)[1] for text, lang in texts.items()), Counter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--wrong", action="store_true", help="print the wrong ones")
    options = parser.parse_args()
    rows: dict[int, Counter[str]] = defaultdict(Counter)
    for line in options.texts.read_text(encoding="utf-8").split("\n")[:-1]:
        case = json.loads(line)
        found, counts = judge(case["text"], case["lang"], case.get("format"))
        rows[next(n for n in LENGTHS if len(case["text"]) < n)].update(counts)
        if options.wrong and (counts["wrong"] or counts["false doubt"]):
            print(f"{case['lang']} as {found}: {case['text'][:80]!r}")
    print(f"| Characters | Texts | {' | '.join(COLUMNS)} | caught |\n{'|---' * 7}|")
    named = [(f"under {n}" if n < LENGTHS[-1] else "longer", rows[n]) for n in sorted(rows)]
    for name, counts in (*named, ("all", sum(rows.values(), Counter[str]()))):
        shares = [counts[column] / counts["texts"] for column in COLUMNS]
        shares.append(counts["caught"] / (counts["foreign"] or 1))
        print(f"| {name} | {counts['texts']:,} | {' | '.join(f'{s:.2%}' for s in shares)} |")


if __name__ == "__main__":
    main()
