"""A user's JSON Schema, compiled to strict requests and read back from their answers."""

from glossline.extraction.schema.mending import Mend
from glossline.extraction.schema.parts import Part
from glossline.extraction.schema.row import Leaf, Reading, RowSchema, compile_schema

__all__ = ["Leaf", "Mend", "Part", "Reading", "RowSchema", "compile_schema"]
