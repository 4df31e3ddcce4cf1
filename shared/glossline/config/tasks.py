"""The settings that `translate` and `extract` share."""

from typing import Any

from pydantic import Field, field_validator

from glossline.config.engines import EngineChoice
from glossline.verdicts import OnDoubt


class Proofread(EngineChoice):
    share: float = Field(default=1, ge=0, le=1)
    """The share of values that is read: 1 for all, 0.05 for a sample."""


class TaskConfig(EngineChoice):
    on_doubt: OnDoubt = "store"
    """With `fail`, a doubt counts as a finding, so a doubted value is never stored."""
    proofread: Proofread | None = None
    """A second call that reads values beside their sources. A number is short for `share`."""

    @field_validator("proofread", mode="before", json_schema_input_type=float | Proofread | None)
    @classmethod
    def _share_alone(cls, proofread: Any) -> Any:
        if isinstance(proofread, int | float):
            return {"share": float(proofread)} if proofread else None
        return proofread
