"""Switch rules off one at a time, and count what becomes of labelled cases without each.

A rule is named by where it is defined, as `module:name` or `module:Class.name`:

    Rule("ordinals", "glossline.extraction.grounding.values.numbers:_is_an_ordinal", off=False)

| The rule is | While it is off | A case reaches it if |
|---|---|---|
| A function, method or property | It returns `off` | It returned anything else |
| A compiled pattern | It matches nothing | It matched |
| Any other constant | It is `off` | Unknown, so every case is run again |

A rule that no case reaches has not been tried, whatever its other counts say.
"""

import importlib
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar
from unittest.mock import patch

import regex

Case = TypeVar("Case")
_NOTHING = regex.compile("(?!)")


@dataclass(frozen=True)
class Rule:
    name: str
    target: str
    off: Any = None


@dataclass(frozen=True)
class Result:
    name: str
    reached: int | None
    """How many cases reached the rule. None for a constant."""
    changes: dict[str, int]
    """For each outcome, how many more cases end in it while the rule is off."""


def trial(
    rules: Sequence[Rule], cases: Sequence[Case], judge: Callable[[Case], str]
) -> list[Result]:
    """`judge` names a case's outcome together with its label, such as `right doubted`."""
    outcomes, reached = _with_every_rule(rules, cases, judge)
    results = []
    for rule in rules:
        is_watched = _can_be_watched(_definition(rule)[2])
        numbers = sorted(reached[rule.name]) if is_watched else range(len(cases))
        with switched_off(rule):
            changes = Counter(judge(cases[number]) for number in numbers)
        changes.subtract(outcomes[number] for number in numbers)
        changed = {outcome: count for outcome, count in sorted(changes.items()) if count}
        results.append(Result(rule.name, len(numbers) if is_watched else None, changed))
    return results


def table(results: Sequence[Result]) -> str:
    lines = ["| Rule | Cases that reach it | Without it |", "|---|---|---|"]
    for result in results:
        changes = ", ".join(f"{count:+,} {outcome}" for outcome, count in result.changes.items())
        reached = "" if result.reached is None else f"{result.reached:,}"
        verdict = "not tried" if result.reached == 0 else changes or "no change"
        lines.append(f"| {result.name} | {reached} | {verdict} |")
    return "\n".join(lines)


@contextmanager
def switched_off(rule: Rule) -> Iterator[None]:
    original = _definition(rule)[2]
    if isinstance(original, re.Pattern | regex.Pattern):
        stand_in = _NOTHING
    elif isinstance(original, property | cached_property):
        stand_in = property(lambda _: rule.off)
    elif callable(original):
        stand_in = lambda *_, **__: rule.off  # noqa: E731
    else:
        stand_in = rule.off
    with _replaced(rule, stand_in):
        yield


def _with_every_rule(
    rules: Sequence[Rule], cases: Sequence[Case], judge: Callable[[Case], str]
) -> tuple[list[str], dict[str, set[int]]]:
    """Each case's outcome, and for each rule the numbers of the cases that reach it."""
    outcomes: list[str] = []
    reached: dict[str, set[int]] = defaultdict(set)

    def note(name: str) -> None:
        reached[name].add(len(outcomes))

    with ExitStack() as stack:
        for rule in rules:
            if _can_be_watched(original := _definition(rule)[2]):
                watched = _watched(original, rule.off, partial(note, rule.name))
                stack.enter_context(_replaced(rule, watched))
        for case in cases:
            outcome = judge(case)
            outcomes.append(outcome)
    return outcomes, reached


def _can_be_watched(original: Any) -> bool:
    kinds = re.Pattern | regex.Pattern | property | cached_property
    return callable(original) or isinstance(original, kinds)


def _watched(original: Any, off: Any, note: Callable[[], None]) -> Any:
    """The same rule, which calls `note` whenever it has something to say."""
    if isinstance(original, re.Pattern | regex.Pattern):
        return _WatchedPattern(original, note)
    if isinstance(original, property | cached_property):
        return property(_watched(original.__get__, off, note))

    def call(*arguments: Any, **options: Any) -> Any:
        answer = original(*arguments, **options)
        is_lazy = isinstance(answer, Iterator)
        answer = list(answer) if is_lazy else answer
        if answer != off and (answer or off):
            note()
        return iter(answer) if is_lazy else answer

    return call


@dataclass(frozen=True)
class _WatchedPattern:
    original: Any
    note: Callable[[], None]

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.original, name)
        if name not in ("sub", "split"):
            return _watched(member, None, self.note) if callable(member) else member

        def call(*arguments: Any, **options: Any) -> Any:
            if self.original.search(arguments[1 if name == "sub" else 0]):
                self.note()
            return member(*arguments, **options)

        return call


def _definition(rule: Rule) -> tuple[Any, str, Any]:
    """The module or class that defines a rule, its name there, and the rule itself."""
    module, _, dotted = rule.target.partition(":")
    *classes, name = dotted.split(".")
    owner = importlib.import_module(module)
    for step in classes:
        owner = getattr(owner, step)
    return owner, name, vars(owner)[name]


@contextmanager
def _replaced(rule: Rule, stand_in: Any) -> Iterator[None]:
    """Replace a rule where it is defined, and in each module that has imported it."""
    owner, name, original = _definition(rule)
    modules = [one for key, one in sys.modules.items() if key.startswith("glossline")]
    holders = {owner, *(one for one in modules if vars(one).get(name, stand_in) is original)}
    _forget(modules)
    try:
        with ExitStack() as stack:
            for holder in holders:
                stack.enter_context(patch.object(holder, name, stand_in))
            yield
    finally:
        _forget(modules)


def _forget(modules: Sequence[Any]) -> None:
    """Empty every cache, since it may hold what a rule said before the switch."""
    for module in modules:
        for member in list(vars(module).values()):
            if hasattr(type(member), "cache_clear"):
                member.cache_clear()
