"""A user's JSON Schema, compiled to strict requests and read back from their answers."""

from glossline.extraction.schema.fixing import Fix
from glossline.extraction.schema.parts import SchemaPart
from glossline.extraction.schema.row import ReadAnswer, RowSchema, ScalarValue

__all__ = ["Fix", "ReadAnswer", "RowSchema", "ScalarValue", "SchemaPart"]
