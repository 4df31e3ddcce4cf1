"""Two texts, stripped of the differences that do no harm when a program shows them."""

import html.entities

import regex

from glossline.translation.gate.patterns import ALWAYS_TAGS

_STYLING = (
    "b|i|u|s|q|em|strong|code|tt|kbd|pre|small|big|span|font|sub|sup|cite|mark|abbr|del|ins"
    "|h[1-6]|div|center|blockquote|ul|ol|li"
)
_ANGULAR_STYLING = "TAG_STRONG|BOLD_TEXT|ITALIC_TEXT|EMPHASISED_TEXT"
# An attribute with no placeholder and no script in it: ` class="note"`.
_ATTRIBUTE = r"""\s+(?!on)[\w-]+=(?!.\s*(?i:javascript|data):)(?:"[^"<>{%$]*"|'[^'<>{%$]*')"""
# `<b>text</b>` or `<1>text</1>`. It is stripped several times, since styling may be nested.
_STYLED_TEXT = (rf"(?is)<({_STYLING}|\d+)\s*>((?:(?!</?\1\b).){{0,999}}+)</\1\s*>", r"\2")
_HARMLESS = tuple(
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=//[^\s\"'<>]{0,300})%[2-9A-F][0-9A-F]", ""),  # an escape in an address
        # How a value is shown: {count:L}, {n, number}, {{- name}}, {{n, number}}, %.2f
        (r"(?<!\{)(\{\w+)(?::[^{}]{1,12}|, ?number(?:, ?[\w#.,]+)?)\}", r"\1}"),
        (r"\{\{-? *([\w.]+) *(?:[,:] *\w+ *)?\}\}", r"{{\1}}"),
        (r"(%(?:\d\$)?)\.\df", r"\1f"),
        (r"%([^\W\d]\w\w+)%", r"{{\1}}"),  # Symfony's, beside which a bare % is no syntax
        (r"\{'[^'{}]'\}|[`\r\u2028\u2029\u202d\u202e]", " "),  # {'@'}, backticks, invisible marks
        (r"\[\[(\w+)\]\]", r"\1"),  # a term, which may be written out
        (r"(?<!\w)@:[\w.]+", " "),  # vue-i18n's link to a message, likewise
        (r"(\\[a-z]+)\{\}", r"\1"),  # TeX
        (r'(?<=href="[^"<>]{1,300}) +"', '"'),  # spaces at the end of an address
        (r"<(/\w+(?:/\w+)+)>", r"\1"),  # a path in brackets
        # Styling, and attributes that hold no value. A link needs some address.
        (rf"(?<=<(?:a|p|img|{_STYLING})(?:\s[^<>]{{0,500}})?)(?!\s+href=){_ATTRIBUTE}", ""),
        (rf"(?<=<a)(?=\s+href=){_ATTRIBUTE}", ' href=""'),
        (r"(?i)<br ?/?>|</br>|</?p ?/?>|</?html>|<x id=\"LINE_BREAK\w*\"/>", " "),
        (rf'<x id="START_({_ANGULAR_STYLING})(?:_\d+)?"/>(.{{0,999}}?)<x id="CLOSE_\1"/>', r"\2"),
        *[_STYLED_TEXT] * 4,
    )
)
_LARAVEL_NAME = regex.compile(r"(?<!\w):([a-z_]{2,})")
_ICU_NUMBER = regex.compile(r"\{\s*(\w+)\s*,\s*number\s*(?:,[^{}]*)?\}")
_ICU_CHOICE = regex.compile(r",\s*(?:plural|select|selectordinal)\s*,")
_ENTITY = regex.compile(r"&(?:#\d+;|(\w+;))")
_WORD_IN_BRACKETS = regex.compile(r"<([^\W\d][^<>=/]*)>")
_ANGULAR_VALUE = regex.compile(r'<x id="((?:INTERPOLATION|PH)[^"]*)"/>')
_QUOTED_TAGS = regex.compile(r"'(<[^']*>)'")  # ICU's way to pass HTML through
_HANDLER = regex.compile(r' onclick="[^"{%$]*"')
_LINK = regex.compile(r'<a href="">([^<>]+)</a>')


def stripped(source: str, target: str) -> tuple[str, str]:
    """Both texts without what a person may change freely: `<b>%.2f</b>` becomes `%f`."""
    # Laravel reads `:Name` and `:NAME` as `:name`, and an ending may follow.
    if names := sorted(_LARAVEL_NAME.findall(source), key=len, reverse=True):
        spellings = "|".join(f"{name}|{name.capitalize()}|{name.upper()}" for name in names)
        target = regex.sub(f":(?:{spellings})", lambda match: f" {match[0].lower()} ", target)
    if _ICU_CHOICE.search(source + target):  # Here `{{n, number}}` is a branch with its number.
        source, target = _ICU_NUMBER.sub(r"{\1}", source), _ICU_NUMBER.sub(r"{\1}", target)
    if "|" not in target:
        source = source.replace(" | ", " ")  # One form serves every number.
    has_unquoted_tag = "<" in _QUOTED_TAGS.sub("", target)
    if _QUOTED_TAGS.search(source) and not has_unquoted_tag:
        source, target = _QUOTED_TAGS.sub(r"\1", source), _QUOTED_TAGS.sub(r"\1", target)
    if _HANDLER.search(source):
        source, target = _HANDLER.sub("", source), _HANDLER.sub("", target)
    # A tag that the source names and never closes is prose: "the <meta> tags".
    tags = ALWAYS_TAGS - set(_WORD_IN_BRACKETS.findall(source))
    tags |= set(regex.findall(r"</\s*(\w+)", source + target))
    source, target = _strip(source, tags), _strip(target, tags)
    added_links = len(_LINK.findall(target)) - len(_LINK.findall(source))
    if added_links > 0:  # A translator may add a link, but not lose one.
        target = _LINK.sub(r"\1", target, count=added_links)
    return source, target


def _strip(text: str, tags: frozenset[str]) -> str:
    """One text without its styling, valid entities, and bracketed words that are not `tags`."""

    def without_entity(entity: regex.Match[str]) -> str:
        name = entity[1]  # `amp;`, or None for a number such as `&#38;`
        is_valid = not name or name in html.entities.html5
        return " " if is_valid else entity[0]

    def without_prose(brackets: regex.Match[str]) -> str:
        is_tag = brackets[1].split()[0] in tags  # `<file name>` is prose.
        return brackets[0] if is_tag else " "

    for pattern, replacement in _HARMLESS:
        text = pattern.sub(replacement, text)
    text = _ENTITY.sub(without_entity, text)
    text = _WORD_IN_BRACKETS.sub(without_prose, text)
    # Angular's values become named placeholders, since like those they may be repeated or not.
    return _ANGULAR_VALUE.sub(r"$t(\1)", text)
