"""Time a check on strings that could make its patterns backtrack."""

from collections.abc import Callable, Sequence

Timer = Callable[[str], float]


def report_hostile(seconds: Timer, units: Sequence[str], ordinary: str, size: int) -> None:
    """Each unit is repeated to `size` characters, and to four times that."""

    def timed(unit: str, length: int) -> float:
        return seconds(unit * (length // len(unit)) + "x")

    usual = timed(ordinary, 4 * size)
    large = {unit: timed(unit, 4 * size) for unit in units}
    growth = {unit: large[unit] / timed(unit, size) for unit in units}
    steepest, slowest = max(units, key=growth.__getitem__), max(units, key=large.__getitem__)
    print(f"{len(units)} hostile strings, {size:,} characters to {4 * size:,} (linear is 4):")
    print(f"  steepest growth {growth[steepest]:.1f} for {steepest!r}")
    print(f"  slowest {large[slowest] / usual:.1f} times ordinary text, for {slowest!r}")
