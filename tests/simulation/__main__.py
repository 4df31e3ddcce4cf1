"""python -m tests.simulation --seeds 200 --first 0"""

import argparse
import gc
import sys
import time
from collections import Counter

from tests.simulation.backlog import drain_backlog
from tests.simulation.run import simulate
from tests.simulation.tenants import beside_a_held_backfill


def main():
    parser = argparse.ArgumentParser(description="Run Glossline's use cases under seeded faults.")
    parser.add_argument("--seeds", type=int, default=200, help="how many seeds to run")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--history", type=int, default=40, help="lines to print for a failure")
    parser.add_argument("--backlog", type=int, help="drain this many bulk records instead")
    parser.add_argument("--held", type=int, help="hold this many at a budget instead")
    options = parser.parse_args()
    # The collector need not walk the imported modules again and again.
    gc.freeze()
    gc.set_threshold(50_000)
    began = time.process_time()
    if options.backlog:
        failed = _shown(drain_backlog(options.backlog))
    elif options.held:
        failed = _shown(beside_a_held_backfill(options.held))
    else:
        failed = _seeds(options)
    print(f"{time.process_time() - began:.0f} s of CPU")
    return int(failed)


def _seeds(options):
    tally, failures = Counter(), 0
    for seed in range(options.first, options.first + options.seeds):
        outcome = simulate(seed)
        tally += outcome.tally
        if outcome.broken:
            # One history is enough to start on; each of the others replays by its seed.
            print(
                outcome.story(options.history)
                if not failures
                else f"Seed {seed}: {outcome.broken}",
                flush=True,
            )
            failures += 1
        if (done := seed + 1 - options.first) % 500 == 0:
            print(f"{done:,} seeds so far", file=sys.stderr, flush=True)
    for name, times in sorted(tally.items()):
        print(f"{times:10,}  {name}")
    print(f"{options.seeds:,} seeds from {options.first}: {failures} broke a promise")
    return failures > 0


def _shown(report):
    print(report)
    return not report.passed


if __name__ == "__main__":
    sys.exit(main())
