"""The readers of tags, Markdown and JSON text that segments, masks, the gate and pages share.

They report positions and build no tree. Each repetition in a pattern is possessive or bounded, and
stops at the character that could open the next match, so that time stays linear on hostile text.
No capturing group may stand inside a possessive repetition: Python 3.11 can raise on that.
"""

Range = tuple[int, int]
"""The start and end of a part of a text."""
