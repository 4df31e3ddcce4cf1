"""A source that names no language is assumed to be in one. Its texts may show that it is not."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise

from glossline.errors import Invalid
from glossline.text.languages import describe
from glossline.translation.gate import prose_of
from glossline_cli.locales.sync.targets import OpenTarget

_TEXTS_READ, _CHARACTERS_READ = 100, 20_000
_MOST_PARTS, _PART_CHARACTERS = 5, 300


def wrong_assumption(target: OpenTarget) -> Invalid | None:
    """The error to report if the source plainly is in another language than was assumed."""
    source, messages = target.source, target.catalog.messages
    if not source.is_assumed:
        return None
    step = len(messages) // _TEXTS_READ + 1
    texts = tuple(message.source[:_CHARACTERS_READ] for message in messages[::step])
    language = _other_language(texts, source.language)
    if not language:
        return None
    cause = f"{source.path} reads like {describe(language)}, not {describe(source.language)}"
    fix = f"give its language, as in --from {language}, or `from: {language}` under `catalogs`"
    return Invalid("no_language", f"{cause}; {fix}.")


@lru_cache(maxsize=1)  # A source's targets come in a row.
def _other_language(texts: tuple[str, ...], assumed: str) -> str | None:
    """The language that over half of the text is in, if that is clearly not `assumed`."""
    # Slow to import, and most sources name their language.
    from glossline.translation.detection import sample_of, source_doubt, sure_language

    joined = " ".join(map(prose_of, texts))  # It has a NUL where each placeholder or tag was.
    prose = " ".join(joined.replace("\0", " ").split())
    part_count = min(_MOST_PARTS, len(prose) // _PART_CHARACTERS + 1)
    bounds = [len(prose) * number // part_count for number in range(part_count + 1)]
    parts = (prose[start:end] for start, end in pairwise(bounds))
    doubted = (part for part in parts if source_doubt(part, assumed))
    votes_for = Counter(sure_language(sample_of([(part, None)])) for part in doubted)
    return next((tag for tag, votes in votes_for.items() if votes > part_count / 2), None)
