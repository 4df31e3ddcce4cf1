"""What the comments above a key tell a translator, in formats that have no field for notes."""

import re
from collections.abc import Sequence

# The mark must be the whole comment: "Do not translate {0}" is a note about one word.
_DO_NOT_TRANSLATE = re.compile(
    r"\W*+(?:(?:do not|don't|no)[ _-]?translate(?: this(?: line)?)?|no_?i18n)\W*+", re.IGNORECASE
)


def forbids_translation(comments: Sequence[str]) -> bool:
    return any(map(_DO_NOT_TRANSLATE.fullmatch, comments))


def context(key: str, comments: Sequence[str], instruction: str | None = None) -> str:
    """The key comes first, because a long context is cut at its end."""
    notes = (comment.strip("#! \t") for comment in comments)
    return "\n".join(filter(None, [f"Key: {key}", instruction, *notes]))
