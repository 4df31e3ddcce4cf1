"""Translations whose placeholders, tags or links are certainly broken, made from people's.

The patterns here are simple, and share nothing with the gate's. A piece is damaged only if the
translation has it exactly as often as the source, so the damage cannot repair anything.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

Pair = dict[str, Any]

NAMED = re.compile(r"\{\{\w+\}\}|(?<!\{)\{[A-Za-z_]\w*\}")
PRINTF = re.compile(r"%(?:[1-9]\$)?[sd]")
CLOSING_TAG = re.compile(r"</\w+>")
OPENING_TAG = re.compile(r"<\w+>")
LINK = re.compile(r"https?://[\w./-]*\w", re.ASCII)
# The branch of a plural may rightly lack its number, so such a message gets only its own faults.
CHOICE = re.compile(r"\{\w+, (?:plural|select),")


class Fault(NamedTuple):
    name: str
    piece: re.Pattern[str]
    damage: Callable[[str], str]


FAULTS = (
    Fault("placeholder dropped", NAMED, lambda _: ""),
    Fault("placeholder renamed", NAMED, lambda piece: re.sub(r"\w+", "wert", piece)),
    Fault("placeholder in capitals", NAMED, str.swapcase),
    Fault("placeholder left open", NAMED, lambda piece: piece[:-1]),
    Fault("placeholder invented", NAMED, lambda piece: piece + re.sub(r"\w+", "more", piece)),
    Fault("printf dropped", PRINTF, lambda _: ""),
    Fault("printf retyped", PRINTF, lambda piece: piece[:-1] + "f"),
    Fault("printf split", PRINTF, lambda piece: f"% {piece[1:]}"),
    Fault("closing tag dropped", CLOSING_TAG, lambda _: ""),
    Fault("closing tag opens", CLOSING_TAG, lambda piece: piece.replace("/", "")),
    Fault("tag renamed", OPENING_TAG, lambda piece: f"<x{piece[1:]}"),
    Fault("tag escaped", OPENING_TAG, lambda piece: f"&lt;{piece[1:-1]}&gt;"),
    Fault("link changed", LINK, lambda piece: f"{piece}/de"),
    Fault("link dropped", LINK, lambda _: ""),
    Fault("choice translated", CHOICE, lambda piece: re.sub(r"\w+,$", "Mehrzahl,", piece)),
    Fault("choice renamed", CHOICE, lambda piece: "{n_" + piece[1:]),
)


def broken_pairs(pairs: Sequence[Pair], most_of_a_kind: int = 200) -> Iterator[Pair]:
    """Pairs with a damaged `target`, and the `kind` of damage."""
    rng = random.Random(0)
    for fault in FAULTS:
        fitting = [pair for pair in pairs if _fits(fault, pair)]
        for pair in rng.sample(fitting, min(most_of_a_kind, len(fitting))):
            target = pair["target"]
            piece = rng.choice(list(fault.piece.finditer(target)))
            damaged = target[: piece.start()] + fault.damage(piece[0]) + target[piece.end() :]
            yield pair | {"target": damaged, "kind": fault.name}


def _fits(fault: Fault, pair: Pair) -> bool:
    if fault.piece is not CHOICE and CHOICE.search(pair["source"] + pair["target"]):
        return False
    ours, theirs = fault.piece.findall(pair["source"]), fault.piece.findall(pair["target"])
    return bool(ours) and sorted(ours) == sorted(theirs)
