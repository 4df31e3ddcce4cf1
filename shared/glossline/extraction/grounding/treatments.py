"""What the model is expected to do for a field. The prompt and the checks both follow it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Treatment:
    kind: Literal["copy", "convert", "classify", "judge"]
    """`copy` what the text states, `convert` it to a unit, `classify` it as one of the schema's
    choices, or `judge`: give a score or write prose, which no text is expected to state."""
    unit: str | None = None
    """For `convert`: the unit's name, such as `kg`."""
