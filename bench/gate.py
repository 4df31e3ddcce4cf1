"""Measure the translation gate beside translate-toolkit's pofilter, in one run.

Usage: python bench/gate.py PAIRS.jsonl [--hostile]

PAIRS.jsonl holds people's translations, as `public_data.py` builds it. `broken_pairs.py` damages
them. A fault counts only if the checker passed the undamaged pair, so flagging everything earns
nothing. pofilter runs its checks that aim at these faults. It is in the `bench` dependency group.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from bench.meaning import Pair, read, texts
from bench.trials.broken_pairs import broken_pairs
from bench.trials.hostile import report_hostile
from glossline.text.syntax.html_text import read_html
from glossline.translation import gate
from glossline.translation.masks import mask
from glossline.translation.segments import split

POFILTER_CHECKS = (
    "escapes", "newlines", "printf", "pythonbraceformat", "tabs", "variables", "xmltags", "urls",
    "emails", "brackets",
)  # fmt: skip
ORDINARY = "Open <b>{name}</b> to see the %s new items of today. "
OPENINGS = (
    "{ {{ } {% <% < <a <!-- <code> </b> <b> % %( %1$ %s ${ $t( [ ]( ][ ` `` ``` & &a "
    "a@ a. a- :a ' # http:// www. {a, {a: {0} é 字 "
    "[[ [b] [/b] *| __ $( $$ $$a << ::: #{ * _a | tel:1 a.de a.de/ aя Ã¼ , [a] "
    "--a /a a/ ./ a_ a( {a( {/* [a=' &A ~~~ **a [1,2] (1)[ <![ <a/"
)
HOSTILE = (
    *OPENINGS.split(),
    '<a b="',
    "<a b='<a c=\"",
    '" c="<a ',
    "<a b={",
    '[a b="',
    '{"a": ',
    "```a\n",
    "import {\n",
    "export const a = \n",
    "\n\n    a",
    "\n",
    "` <",
    " ",
    "a\n",
    "- ",
    "[a]: /a\n[a]",
    "<b translate=no>",
    "{n, plural, other {",
    "{n, plural, one {a} other {#}}",
)


def gate_flags(pair: Pair) -> bool:
    """People's plurals often lack a category, so that code is left out."""
    return any(finding.code != "plural_category" for finding in gate.check(*texts(pair)))


def pofilter() -> Callable[[Pair], bool]:
    from translate.filters.checks import StandardChecker
    from translate.storage.base import TranslationUnit

    checker = StandardChecker(limitfilters=POFILTER_CHECKS)

    def flags(pair: Pair) -> bool:
        unit = TranslationUnit(pair["source"])
        unit.target = pair["target"]
        return bool(checker.run_filters(unit))

    return flags


def seconds(text: str) -> float:
    """The time to cut, mask and read a hostile text, and to check it as either side and both."""
    start = time.process_time()
    split(text, "markdown"), mask(text), read_html(text)
    for source, target in ((text, "Hallo"), ("Hi `a` <b>%s</b> {n}", text), (text, f"y{text}")):
        gate.check(source, gate.tidy(source, target), "en", "de")
        gate.doubts(source, target)
    return time.process_time() - start


def report_quality(name: str, flags: Callable[[Pair], bool], pairs: list[Pair]) -> None:
    passed = [pair for pair in pairs if not flags(pair)]
    broken = list(broken_pairs(passed))
    missed = Counter(pair["kind"] for pair in broken if not flags(pair))
    print(f"{name}:")
    print(f"  flagged {1 - len(passed) / len(pairs):.1%} of {len(pairs):,} people's translations")
    print(f"  caught {1 - missed.total() / len(broken):.1%} of {len(broken):,} broken ones")
    print(f"  missed: {dict(missed.most_common())}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the translation gate.")
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--hostile", action="store_true", help="also time awkward texts")
    arguments = parser.parse_args()
    pairs = read(arguments.pairs)
    report_quality("gate", gate_flags, pairs)
    report_quality("pofilter", pofilter(), pairs)
    if arguments.hostile:
        report_hostile(seconds, HOSTILE, ORDINARY, 10_000)


if __name__ == "__main__":
    main()
