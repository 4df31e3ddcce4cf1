"""Headers that name a field and a language without a dot: `title_de`, `Title (Polish)`."""

import re
from collections.abc import Collection, Iterator

from babel.localedata import exists

from glossline.text.languages import MAX_TAG_LENGTH, parse_language
from glossline.text.locales import locale_of
from glossline_cli.files.sheets import fold

_BRACKETS = re.compile(r"(.+)[(\[]([^()\[\]]+)[)\]]")  # `Title (Polish)`, `title[de]`
# Where two words meet: in `title_de`, `title / de` or `titleDe`.
_JOINT = re.compile(r"[\s_:/@|-]+|(?<=[a-z])(?=[A-Z])")
# These codes are also common words, so they count only if the type has that language.
# `title_id` is seldom Indonesian, and `title_no` seldom Norwegian.
_USUALLY_WORDS = frozenset(
    {"am", "an", "as", "be", "id", "ie", "io", "is", "lg", "my", "no", "or", "so", "to", "ts"}
)
_LONGEST = 300


def splits(header: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a header into a field and a language, which may also come first."""
    if len(header) > _LONGEST:
        return
    if bracketed := _BRACKETS.fullmatch(header):
        yield bracketed[1].rstrip(" _"), bracketed[2].strip()
    for joint in _JOINT.finditer(header):
        before, after = header[: joint.start()], header[joint.end() :]
        yield before, after
        yield after, before


def language_tag(written: str, configured: Collection[str]) -> str | None:
    """The tag that `written` stands for: a two-letter code, or a configured language or its name.

    A three-letter code must be configured: words such as `new` and `alt` are also languages' codes.
    """
    try:
        code = parse_language(written[: MAX_TAG_LENGTH + 1]).code
    except ValueError:
        named = [tag for tag in set(configured) if fold(written) in _names(tag)]
        return named[0] if len(named) == 1 else None
    start = re.split("[-_]", written.lower())[0]
    is_configured = any(parse_language(tag).code == code for tag in configured)
    is_code = len(start) == 2 and start not in _USUALLY_WORDS and exists(code)
    return written if is_configured or is_code else None


def _names(tag: str) -> set[str]:
    """A language's name in English and in itself, folded: `polish` and `polski`."""
    locale = locale_of(tag)
    if locale.language != parse_language(tag).code:
        return set()
    return {fold(name) for name in (locale.get_language_name("en"), locale.language_name) if name}
