"""The settings that `translate` and `extract` share."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from glossline.config.engines import EngineChoice

OnDoubt = Literal["store", "fail"]


class Proofread(EngineChoice):
    share: Annotated[float, Field(ge=0, le=1)] | Literal["auto"] = 1
    """The share that is read: 1 for all, 0.05 for a sample, `auto` for as much as faults need."""

    @field_validator("share", mode="before")
    @classmethod
    def _auto_or_share(cls, share: Any) -> Any:
        with suppress(TypeError, ValueError):
            if share == "auto" or 0 <= float(share) <= 1:
                return share
        raise ValueError("expected auto, or a number from 0 (off) to 1 (every value)")


class TaskConfig(EngineChoice):
    on_doubt: OnDoubt = "store"
    """With `fail`, a doubt counts as a finding, so a doubted value is never stored."""
    proofread: Proofread | None = Field(default_factory=lambda: Proofread(share="auto"))
    """A second call that reads values beside their sources: `auto` (the default), a share, or 0."""

    @property
    def proofreads_as_needed(self) -> bool:
        return self.proofread is not None and self.proofread.share == "auto"

    @field_validator(
        "proofread",
        mode="before",
        json_schema_input_type=float | Literal["auto"] | Proofread | None,
    )
    @classmethod
    def _share_alone(cls, proofread: Any) -> Any:
        """Read `proofread: 0.1` as `proofread: {share: 0.1}`."""
        if isinstance(proofread, int | float):
            return {"share": float(proofread)}
        return {"share": proofread} if isinstance(proofread, str) else proofread

    @field_validator("proofread")
    @classmethod
    def _none_if_off(cls, proofread: Proofread | None) -> Proofread | None:
        return proofread if proofread and proofread.share else None
