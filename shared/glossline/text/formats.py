"""The formats that a field's text may be in."""

from typing import Literal

Format = Literal["text", "html", "markdown", "file"]
