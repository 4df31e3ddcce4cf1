"""Two texts, stripped of the differences that do no harm when a program shows them."""

import html.entities

import regex

from glossline.translation.gate.patterns import ALWAYS_TAGS

_STYLING = (
    "b|i|u|s|q|em|strong|code|tt|kbd|pre|small|big|span|font|sub|sup|cite|mark|abbr|del|ins"
    "|h[1-6]|div|center|blockquote|ul|ol|li"
)
_ANGULAR_STYLING = "TAG_STRONG|BOLD_TEXT|ITALIC_TEXT|EMPHASISED_TEXT"
_ATTRIBUTE = r"""\s+(?!on)[\w-]+=(?!.\s*(?i:javascript|data):)(?:"[^"<>{%$]*"|'[^'<>{%$]*')"""
_HARMLESS = tuple(
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=//[^\s\"'<>]{0,300})%[2-9A-F][0-9A-F]", ""),  # an escape in an address
        # How a value is shown: {count:L}, {n, number}, {{- name}}, {{n, number}}, %.2f
        (r"(?<!\{)(\{\w+)(?::[^{}]{1,12}|, ?number(?:, ?[\w#.,]+)?)\}", r"\1}"),
        (r"\{\{-? *([\w.]+) *(?:[,:] *\w+ *)?\}\}", r"{{\1}}"),
        (r"(%(?:\d\$)?)\.\df", r"\1f"),
        (r"%([^\W\d]\w\w+)%", r"{{\1}}"),  # Symfony's, beside which a bare % is no syntax
        (r"\{'[^'{}]'\}|[`\r\u2028\u2029\u202d\u202e]", " "),
        (r"\[\[(\w+)\]\]", r"\1"),  # a term, which may be written out
        (r"(?<!\w)@:[\w.]+", " "),  # vue-i18n's link to a message, likewise
        (r"(\\[a-z]+)\{\}", r"\1"),  # TeX
        (r'(?<=href="[^"<>]{1,300}) +"', '"'),
        (r"<(/\w+(?:/\w+)+)>", r"\1"),  # a path in brackets
        # Styling, and attributes that hold no value. A link needs some address.
        (rf"(?<=<(?:a|p|img|{_STYLING})(?:\s[^<>]{{0,500}})?)(?!\s+href=){_ATTRIBUTE}", ""),
        (rf"(?<=<a)(?=\s+href=){_ATTRIBUTE}", ' href=""'),
        (r"(?i)<br ?/?>|</br>|</?p ?/?>|</?html>|<x id=\"LINE_BREAK\w*\"/>", " "),
        (rf'<x id="START_({_ANGULAR_STYLING})(?:_\d+)?"/>(.{{0,999}}?)<x id="CLOSE_\1"/>', r"\2"),
        *[(rf"(?is)<({_STYLING}|\d+)\s*>((?:(?!</?\1\b).){{0,999}}+)</\1\s*>", r"\2")]
        * 4,  # nested
    )
)
_ICU_NUMBER = regex.compile(r"\{\s*(\w+)\s*,\s*number\s*(?:,[^{}]*)?\}")
_ICU_CHOICE = regex.compile(r",\s*(?:plural|select|selectordinal)\s*,")
_ENTITY = regex.compile(r"&(?:#\d+;|(\w+;))")
_WORD_IN_BRACKETS = regex.compile(r"<([^\W\d][^<>=/]*)>")
_ANGULAR_VALUE = regex.compile(r'<x id="(?:INTERPOLATION|PH)[^"]*"/>')
_QUOTED_TAGS = regex.compile(r"'(<[^']*>)'")  # ICU's way to pass HTML through
_HANDLER = regex.compile(r' onclick="[^"{%$]*"')
_LINK = regex.compile(r'<a href="">([^<>]+)</a>')


def stripped(source: str, target: str) -> tuple[str, str]:
    # Laravel reads `:Name` and `:NAME` as `:name`, and an ending may follow.
    if names := sorted(regex.findall(r"(?<!\w):([a-z_]{2,})", source), key=len, reverse=True):
        spellings = "|".join(f"{name}|{name.capitalize()}|{name.upper()}" for name in names)
        target = regex.sub(f":(?:{spellings})", lambda m: f" {m[0].lower()} ", target)
    if _ICU_CHOICE.search(source + target):  # Here `{{n, number}}` is a branch with its number.
        source, target = _ICU_NUMBER.sub(r"{\1}", source), _ICU_NUMBER.sub(r"{\1}", target)
    if "|" not in target:
        source = source.replace(" | ", " ")  # One form serves every number.
    if _QUOTED_TAGS.search(source) and "<" not in _QUOTED_TAGS.sub("", target):
        source, target = _QUOTED_TAGS.sub(r"\1", source), _QUOTED_TAGS.sub(r"\1", target)
    if _HANDLER.search(source):
        source, target = _HANDLER.sub("", source), _HANDLER.sub("", target)
    # A tag that the source names and never closes is prose: "the <meta> tags".
    tags = ALWAYS_TAGS - set(_WORD_IN_BRACKETS.findall(source))
    tags |= set(regex.findall(r"</\s*(\w+)", source + target))
    source, target = _strip(source, tags), _strip(target, tags)
    if (added := len(_LINK.findall(target)) - len(_LINK.findall(source))) > 0:
        target = _LINK.sub(r"\1", target, count=added)
    return source, target


def _strip(text: str, tags: frozenset[str]) -> str:
    for pattern, replacement in _HARMLESS:
        text = pattern.sub(replacement, text)
    text = _ENTITY.sub(lambda m: " " if not m[1] or m[1] in html.entities.html5 else m[0], text)
    # `<file name>` is prose.
    text = _WORD_IN_BRACKETS.sub(lambda m: m[0] if m[1].split()[0] in tags else " ", text)
    # Like any named placeholder, Angular's may be repeated or not.
    return _ANGULAR_VALUE.sub(lambda m: "$t(" + m[0].split('"')[1] + ")", text)
