"""What the checks of meaning say about people's translations in applications' own catalogs.

    python -m bench.meaning_catalogs CATALOGS.jsonl

The file is `unseen.jsonl` or `tuning.jsonl` of `public_data.py`. Runs of 20 texts are drawn at
random, and each text is checked alone and with its run, as in a call. This prints the share of
labels that are called another language, and a random sample of doubts to be labelled.

A language with over a tenth of its texts still in English is left out: its doubts are too easy.
So is a text with a finding of structure, such as the wrong script.
"""

import argparse
import json
import random
from collections import Counter
from itertools import groupby
from pathlib import Path

from bench.meaning import Pair, calls_of, read, texts
from glossline.translation import gate, meaning

CALLS, SAMPLED_DOUBTS = 1_500, 60
WORDS_IN_A_LABEL = 3
MOST_UNTRANSLATED = 0.1


def finished_catalogs(pairs: list[Pair]) -> list[list[Pair]]:
    finished = []
    for _, group in groupby(pairs, key=lambda pair: (pair["project"], pair["target_lang"])):
        catalog = list(group)
        untranslated = sum(pair["source"] == pair["target"] for pair in catalog)
        if untranslated <= MOST_UNTRANSLATED * len(catalog):
            finished.append(catalog)
    return finished


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure false doubts on catalogs.")
    parser.add_argument("catalogs", type=Path)
    catalogs = finished_catalogs(read(parser.parse_args().catalogs))
    calls = [call for catalog in catalogs for call in calls_of(catalog)]
    rng, counts, doubts = random.Random(0), Counter[str](), []
    for call in rng.sample(calls, min(CALLS, len(calls))):
        source_lang, tag = texts(call[0])[2:]
        sources, answers = [pair["source"] for pair in call], [pair["target"] for pair in call]
        in_call = meaning.misplaced(sources, {tag: answers}, source_lang)[tag]
        for row, pair in enumerate(call):
            if gate.check(*texts(pair)):
                continue
            verdict = meaning.check(*texts(pair))
            alone = [*verdict.doubts, *gate.doubts(pair["source"], pair["target"])]
            counts.update(texts=1, doubted=bool(alone))
            doubts += [pair | {"code": doubt.code, "message": doubt.message} for doubt in alone]
            if len(pair["source"].split()) <= WORDS_IN_A_LABEL:
                is_called = any(one.code == "wrong_language" for one in (*alone, *verdict.findings))
                is_in_column = row in in_call and in_call[row].code == "wrong_language"
                counts.update(labels=1, alone=is_called, in_call=is_called or is_in_column)
    for doubt in rng.sample(doubts, SAMPLED_DOUBTS):
        print(json.dumps(doubt, ensure_ascii=False))
    print(f"{counts['doubted']:,} of {counts['texts']:,} texts are doubted")
    print(f"by code: {dict(Counter(doubt['code'] for doubt in doubts).most_common())}")
    for way in ("alone", "in_call"):
        share = counts[way] / counts["labels"]
        print(f"another language, {way}: {counts[way]} of {counts['labels']:,} labels, {share:.2%}")


if __name__ == "__main__":
    main()
