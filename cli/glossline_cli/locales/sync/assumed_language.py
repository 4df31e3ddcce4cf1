"""A source that names no language is assumed to be in one. Its texts may show that it is not."""

from collections import Counter
from functools import lru_cache

from glossline.errors import Invalid
from glossline.text.languages import describe
from glossline.translation.gate import prose_of
from glossline_cli.locales.sync.targets import Opened

_TEXTS_READ, _CHARACTERS_READ = 100, 20_000
_MOST_PARTS, _PART_CHARACTERS = 5, 300


def wrong_assumption(target: Opened) -> Invalid | None:
    source, slots = target.source, target.catalog.slots
    texts = (slot.source[:_CHARACTERS_READ] for slot in slots[:: len(slots) // _TEXTS_READ + 1])
    if not (found := source.is_assumed and _other_language(tuple(texts), source.language)):
        return None
    cause = f"{source.path} reads like {describe(found)}, not {describe(source.language)}"
    fix = f"give its language, as in --from {found}, or `from: {found}` under `catalogs`"
    return Invalid("no_language", f"{cause}; {fix}.")


@lru_cache(maxsize=1)  # A source's targets come in a row.
def _other_language(texts: tuple[str, ...], assumed: str) -> str | None:
    """Most parts must plainly be in one other language, so that a quotation decides nothing."""
    # Slow to import, and most sources name their language.
    from glossline.translation.detection import sample_of, source_doubt, sure_language

    prose = " ".join(" ".join(map(prose_of, texts)).replace("\0", " ").split())
    count = min(_MOST_PARTS, len(prose) // _PART_CHARACTERS + 1)
    parts = (prose[len(prose) * n // count : len(prose) * (n + 1) // count] for n in range(count))
    found = Counter(
        sure_language(sample_of([(part, None)])) for part in parts if source_doubt(part, assumed)
    )
    return next((tag for tag, votes in found.items() if 2 * votes > count), None)
