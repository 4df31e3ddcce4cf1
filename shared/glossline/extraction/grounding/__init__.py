"""Check a model's values against the text that it read.

`indexes/` reads what a text states. `values/` checks one value against that. `fields.py` checks a
whole field, with the model's quotes (`evidence.py`) and the rows of tables (`rows.py`).
"""

from glossline.extraction.grounding.fields import Grounded, Grounding
from glossline.extraction.grounding.indexes.text import TextIndex
from glossline.extraction.grounding.roles import Role

__all__ = ["Grounded", "Grounding", "Role", "TextIndex"]
