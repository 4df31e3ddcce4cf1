"""What a person may do to a catalog's text that a model may not. `check` only doubts these."""

import regex

from glossline.errors import Finding
from glossline.text.languages import parse_language, plural_numbers
from glossline.translation import gate
from glossline_cli.catalogs.pairs import Pair

# Translators rewrap lines, give examples a local address, and leave out a joining word.
_MATTERS_OF_LAYOUT = {"whitespace", "line_breaks", "markdown", "link", "escaped", "wrapped"}
_MATTERS_OF_STYLE = _MATTERS_OF_LAYOUT | {"url", "email", "code", "empty", "runaway"}
_SYNTAX = ("placeholder_", "tag_")
_MIXED_WORD = regex.compile(r"\p{Latin}\p{Cyrillic}+\p{Latin}|\p{Cyrillic}\p{Latin}+\p{Cyrillic}")
_EMPTY_ONE = regex.compile(r"\bone \{\}")
_HARMLESS = (
    (regex.compile(r"(?<!\{)(\{\w+):[^{}]{1,12}\}"), r"\1}"),  # a number's format: {count:L}
    (regex.compile(r"<(b|i|u|em|strong)>([^<>]*)</\1>"), r"\2"),
    (regex.compile(r"<br ?/?>"), " "),
    (regex.compile(r"\[\[(\w+)\]\]"), r"\1"),  # a term, which may be written out
)


def may_be_chosen(finding: Finding, pair: Pair) -> bool:
    """Whether the program still shows the text, and shows it whole."""
    if finding.code in _MATTERS_OF_STYLE or (pair.slot and pair.slot.is_adaptable):
        return True
    if finding.code == "wrong_script":
        return not _MIXED_WORD.search(pair.target)  # A borrowed word may keep its script.
    if finding.code == "plural_category":
        return "=1" in pair.source and "=1" in pair.target
    if not finding.code.startswith(_SYNTAX):
        return False
    source, target = _plain(pair.source), _plain(pair.target)
    plural = pair.slot.plural if pair.slot else None
    if plural and plural.form.category == "one" and "%{count}" not in target:
        # Unless an application installs other rules, Rails uses `one` for 1 alone.
        source = source.replace("%{count}", "1")
    if plural and plural.form.numbers == (0,) and finding.code == "placeholder_missing":
        return True  # "Nobody commented" names nobody.
    numbers = plural_numbers(parse_language(pair.target_lang), False)
    if "=1" in target and list(numbers.get("one", ())) == [1]:
        target = _EMPTY_ONE.sub("", target)  # Some tools add it, and `=1` hides it.
    left = gate.check(source, target, pair.source_lang, pair.target_lang)
    return not any(other.code.startswith(_SYNTAX) for other in left)


def _plain(text: str) -> str:
    for pattern, replacement in _HARMLESS:
        text = pattern.sub(replacement, text)
    return text
