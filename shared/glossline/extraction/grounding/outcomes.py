"""What a check can say about one value. None means that the check has nothing to say.

| Outcome | Means | Becomes |
|---|---|---|
| `Unfound` | Code cannot find it | A request for its quote; without one, a finding |
| `Refused` | A proof contradicts it | A finding, which no quote excuses |
| `Doubted` | A guess has a question | A doubt |
| `Replaced` | Code knows the value to store | That value |
"""

from dataclasses import dataclass
from typing import Any

from glossline.extraction.schema.values import shown


@dataclass(frozen=True, slots=True)
class Unfound:
    """Code cannot find the value. It may be invented, or written in a way that code cannot read."""

    problem: str


@dataclass(frozen=True, slots=True)
class Refused:
    """The text, the schema or the configuration proves the value wrong.

    So does the absence of a code or a link, which has only one spelling. A field's name or
    description proves nothing.
    """

    problem: str
    advice: str = "give what it states, or null"


@dataclass(frozen=True, slots=True)
class Doubted:
    """A right value can look like this. The problem says what was seen, never what to answer."""

    problem: str
    code: str = "ungrounded"
    ask_model: bool = True


@dataclass(frozen=True, slots=True)
class Replaced:
    """Code stores another value: the other reading of `05/06/2027`, or null with a reason."""

    value: Any
    kind: str
    reason: str = ""


Outcome = Unfound | Refused | Doubted | Replaced | None


def gravest(*outcomes: Outcome) -> Outcome:
    """The outcome that counts for a value with several, so that a mild one hides no refusal."""
    for kind in (Refused, Unfound, Doubted, Replaced):
        for outcome in outcomes:
            if isinstance(outcome, kind):
                return outcome
    return None


def not_stated(value: Any) -> str:
    return f"the text does not state {shown(value)}"
