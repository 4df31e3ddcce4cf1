"""Check one value of any type."""

import re
from decimal import Decimal
from typing import Any

from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.outcomes import (
    Doubted,
    Outcome,
    Refused,
    Replaced,
    Unfound,
    gravest,
)
from glossline.extraction.grounding.roles import Role
from glossline.extraction.grounding.values.characters import check_characters
from glossline.extraction.grounding.values.codes import lost_zeros
from glossline.extraction.grounding.values.numbers import check_number, number_places
from glossline.extraction.grounding.values.strings import check_string
from glossline.extraction.schema.values import is_number, shown

# Numbers that models give for "unknown".
_PLACEHOLDERS = (-1, -999, -9999)
# A number that a description prescribes: "0 if there is none", "defaults to 1".
_PRESCRIBED = re.compile(
    r"(-?[0-9]+) (?:if|when|for (?:unknown|none|unlimited)|means)\b"
    r"|defaults?(?: to| is|:)? (-?[0-9]+)",
    re.IGNORECASE,
)


def check_scalar(value: Any, given: Any, role: Role, index: TextIndex) -> Outcome:
    """Check a number or a string against the text. Any other value passes.

    `given` is what the model gave. It differs from `value` if code clamped it to the bounds.
    """
    if is_number(value):
        return _check_number(value, given, role, index)
    if not isinstance(value, str):
        return None
    damage = None if "enum" in role.schema else check_characters(value, role, index)
    if role.options.grounding == "judgement" or isinstance(damage, Refused):
        return damage
    return gravest(damage, check_string(value, role, index))


def _check_number(value: float, given: float, role: Role, index: TextIndex) -> Outcome:
    """Check the number that the model gave. `value` is that number within the field's bounds."""
    is_clamped = value != given
    # A number that the field's description tells the model to use need not be in the text.
    prescribed = {int(one or other) for one, other in _PRESCRIBED.findall(role.description)}
    if not is_clamped and value in prescribed:
        return None
    is_judged = role.treatment in ("judge", "classify")
    may_be_a_real_score = is_judged and not is_clamped and (role.is_narrow or "enum" in role.schema)
    number = Decimal(str(given))
    if (
        given in _PLACEHOLDERS
        and not may_be_a_real_score
        and not index.quantities.written_as(number)
    ):
        return Replaced(None, "placeholder", f"the model gave {given}, which stands for unknown")
    outcome = None if is_judged else check_number(number, role, index)
    if not (outcome or is_judged or role.is_money):
        padded = lost_zeros(str(given), number_places(number, role, index), index)
        if padded:
            outcome = Doubted(f"the text writes it as {padded}, like a code")
    is_strict = role.options.grounding in ("stated", "verbatim")
    if is_clamped:
        problem = f"{shown(given)} is outside the field's bounds"
        if is_strict or (isinstance(outcome, Refused | Unfound) and not role.is_narrow):
            return Refused(problem, "use null unless the text gives one within")
        return Doubted(f"{problem}, so {shown(value)} is stored", "clamped", ask_model=False)
    if is_strict and isinstance(outcome, Doubted) and outcome.code == "ungrounded":
        return Refused(outcome.problem)
    return outcome
