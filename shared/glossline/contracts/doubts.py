"""A doubt, which is stored with its value and reaches readers. A finding is in `errors.py`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Doubt:
    """One thing that is probably wrong. The repair call and a reviewer both read the message."""

    code: str
    message: str
    field: str | None = None
    ask_model: bool = True
    """False when a second call cannot help, as for a number that code has clamped."""

    @property
    def question(self) -> str:
        """The doubt as the repair call words it, so that the model may keep a right answer."""
        return f"{self.message} Is that intended? If so, give the same answer again."
