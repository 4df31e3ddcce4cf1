"""What a catalog tells its translators: keys, comments, and which texts to leave alone."""

import re
from collections.abc import Sequence

from glossline_cli.locales.formats.plurals import Plural

# It must be the whole comment: "Do not translate {0}" is a note about one word.
_DO_NOT_TRANSLATE = re.compile(
    r"\W*+(?:(?:do not|don't|no)[ _-]?translate(?: this(?: line)?)?|no_?i18n)\W*+", re.IGNORECASE
)


def context(*notes: str | Plural | None) -> str | None:
    """What a translator is told about a text."""
    lines = (note.instruction if isinstance(note, Plural) else note for note in notes)
    return "\n".join(filter(None, lines)) or None


def comment_context(key: str, comments: Sequence[str], plural: Plural | None = None) -> str | None:
    """The context for a text with comments. Its key is first, since a long context is cut."""
    notes = (comment.strip("#! \t") for comment in comments)
    return context(f"Key: {key}", plural, *notes)


def forbids_translation(comments: Sequence[str]) -> bool:
    return any(map(_DO_NOT_TRANSLATE.fullmatch, comments))
