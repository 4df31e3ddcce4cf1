"""How much of a stream `proofread: auto` reads, and how many wrong values slip through.

    python bench/streams.py [--seeds N]

Generated records go through the local stack in imports of 500, and so in its largest batches.
A wrong record has one wrong value, which passes every check of code. The scripted reader names
every wrong value, and the scripted model gives way only when it was wrong. So this measures the
sampling, and not how well a real model reads.
"""

import argparse
import sys
from pathlib import Path
from statistics import mean
from typing import Any

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.support.models.translating import spare_mock_words
from tests.support.streams import Stream

KINDS: dict[str, dict[str, Any]] = {
    "10 fields extracted": {"task": "extract", "width": 10},
    "2 languages": {"task": "translate", "languages": ("de", "fr")},
    "7 languages": {"task": "translate", "languages": ("de", "fr", "es", "it", "nl", "pl", "sv")},
}
_CLOSELY_IN_A_ROW = 20


def slipped(stream: Stream, wrong_share: float) -> float:
    """Of the wrong values in 1,000 records, the percentage stored without a doubt."""
    views = stream.run(stream.saves(1000, wrong_share))
    return 100 * stream.silent(views) / len(stream.wrong)


def read_of_clean(stream: Stream) -> float:
    stream.run(stream.saves(3000))
    return 100 * stream.share_read()


def records_to_notice(stream: Stream) -> int:
    """After about 500 clean records, 1 in 5 is wrong. How many pass before 20 in a row are read."""
    turn = 500 + 37 * stream.seed % 200
    stream.run(stream.saves(turn) + stream.saves(700, 0.2))
    read = {number for number, _ in stream.read}
    for start in range(turn, stream.size):
        if read.issuperset(range(start, start + _CLOSELY_IN_A_ROW)):
            return start - turn
    return stream.size - turn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args().seeds)
    spare_mock_words(pytest.MonkeyPatch())
    for name, kind in KINDS.items():
        figures = {
            "1 record in 5 wrong: % of wrong values silent": (
                slipped(Stream(seed=seed, **kind), 0.2) for seed in seeds
            ),
            "1 record in 50 wrong: % of wrong values silent": (
                slipped(Stream(seed=seed, **kind), 0.02) for seed in seeds
            ),
            "clean, with 1 false objection in 20: % read": (
                read_of_clean(Stream(seed=seed, false_objections=0.05, **kind)) for seed in seeds
            ),
            "turns bad: records until it is read closely": (
                records_to_notice(Stream(seed=seed, **kind)) for seed in seeds
            ),
        }
        for measure, each in figures.items():
            found = list(each)
            print(f"{name}; {measure}: mean {mean(found):.1f}, worst {max(found):.1f}", flush=True)


if __name__ == "__main__":
    main()
