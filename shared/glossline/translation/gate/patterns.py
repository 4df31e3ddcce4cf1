"""The patterns of every syntax that the gate knows.

Each repetition is possessive or bounded, and stops at the character that could open the next
match. That is what keeps a scan linear, whatever is left unclosed.
"""

import re
from functools import cache

from babel.core import get_global

from glossline.text.lookups import set_of
from glossline.text.syntax import markdown, tags

_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_DOTTED_NAME = rf"{_NAME}(?:[.-]{_NAME})*+"
_WORD_START = r"(?<![A-Za-z0-9_])"
PRINTF_SPEC = (
    # Java's `%,d` groups digits; any other comma after a percent sign is prose.
    r"(?P<flags>,(?=[0-9.]{0,5}[df](?![a-z]))|[-+#0'_^]{0,4})"
    r"(?:[0-9]{1,3}|\*(?:[0-9]\$)?)?"
    r"(?P<type>(?:\.(?:[0-9]{1,3}|\*(?:[0-9]\$)?)?)?"
    r"(?:(?:hh|ll|I64|[hlLqzjt])[diouxXfeg]|l[sc]|[EO][a-zA-Z]|[a-zA-Z@]))"
)
_SPEC = re.sub(r"\?P<\w+>", "?:", PRINTF_SPEC)
# Scripts written without spaces run straight on from an address, so they end it.
_URL_LETTER = r"[^\W\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\uffff]"
_URL_PART = rf"{_URL_LETTER}|\([\w.,%-]{{0,99}}+\)|\{{\{{ ?[\w.]++ ?\}}\}}|\{{[\w.]*+\}}"
_URL_PUNCTUATION = r"(?!&(?:lt|gt|quot|nbsp);)[-.~:?#@!$&+,;=%*]"
# Punctuation belongs to an address only if more of the address follows it.
_URL_REST = rf"(?:(?:{_URL_PUNCTUATION}){{0,8}}+(?:{_URL_PART}|/)|=)"
_WIKI_CHOICE = "(?i:plural|gender|grammar):"
_COUNTRIES = {code.lower() for code in get_global("territory_languages") if code.isalpha()}
# These also end file names, or are words after a full stop that lost its space.
_LOOKALIKES = (
    "ac ai am as at be by bz cc cf do gs id im in is it kr la md me mk ml mm mo ms my no pl pm ps "
    "py rs sh so st sv tf to us app click cloud dev link live online page shop site store top"
)
_LOOKALIKE_ENDING = "|".join(_LOOKALIKES.split())
_ENDING = "|".join(sorted({*_COUNTRIES, "uk", "eu", "su", "biz", "xyz"} - {*_LOOKALIKES.split()}))
_DOMAINS = (
    rf"com|org|net|io|gov|edu|COM|ORG|GOV|(?<=\w\w\.)(?:{_ENDING})|(?<=\.co\.)[a-z]{{2}}"
    rf"|(?:{_LOOKALIKE_ENDING}|{_ENDING}|info|(?<=\w\w\.)(?:{_ENDING.upper()}))(?=/\w)"
)
# "Issue #{number}" has a number sign, which a language may write its own way. "Hi #{name}" is Ruby.
_NUMBER_NAME = r"(?:[0-9]++|[nix]|no|nr|\w{0,40}(?i:id|num|number|count|index|rank|position))\}"
_PREFIXED = r"[$%]\{[^{}\n]++\}"
# Between double underscores, any other word is Markdown's bold.
_DUNDER_NAME = r"[a-z]++(?:[A-Z0-9][a-z]*+)++|[A-Za-z]++(?:_[A-Za-z0-9]++)++|name|count|init|main"
_RAW_ELEMENT = (
    rf"(?=<(?P<raw>script|style|code)[\s>]){tags.TAG}(?:(?!</?(?P=raw)\b)[\s\S])*+</(?P=raw)>"
)
_JSON_KEY = r'"[\w $@.-]{1,80}+" ?:'
_FILE_TYPES = (
    "apk bat bin cfg cnf conf cpp crt css csv db deb dll dmg doc docx env exe gif gz htm html ico "
    "ini jar java jpeg jpg js json jsx lock log md mdx mp3 mp4 msi pdf pem php plist png po pptx "
    "py rb rpm sh sql svg tar toml ts tsx txt wav webp xls xlsx xml yaml yml zip"
)
_FILE_TYPE = "|".join(rf"(?<=\.{name})" for name in _FILE_TYPES.split())
_ROOT = "api|bin|boot|dev|etc|home|lib|mnt|opt|proc|root|run|sbin|srv|sys|tmp|usr|var"
_STEP = r"[.:]?\w{1,60}+(?:[.-]\w{1,60}+){0,8}+"
# A translator rightly rewrites `/path/to/file`, `filename.txt` and the unit `/user/month`.
_NO_EXAMPLE_PATH = r"(?![\w/.\\:~-]{0,60}?(?i:path.to\b|\byour|\b(?:user|file|folder)_?name))"
_NO_EXAMPLE_FILE = r"(?![A-Z]\w*+\.js|(?i:my|some|example|file|name)[\w-]{0,20}+\.(?!cnf))"
_NO_UNIT = r"(?!/(?:mo|month|yr|year|week|day|night|hour|user)\b(?!/))"
_PATHS = (
    rf"(?:~|\.\.?)(?:/\.\.)*+(?:/{_STEP})++",
    rf"/(?:{_ROOT})\b(?:/{_STEP})*+",
    rf"(?<![\d}}%] )/(?=[a-z]){_STEP}{_NO_UNIT}(?:(?:/{_STEP})++|(?=/\{{))",
    rf"[A-Z]:(?:\\{{1,2}}+{_STEP})++",
    rf"/?(?:{_NO_EXAMPLE_FILE}[\w.-]{{1,60}}+/){{0,8}}+"
    rf"{_NO_EXAMPLE_FILE}(?=\w){_STEP}(?:{_FILE_TYPE})",
    r"\.(?:env|git[a-z]*+|htaccess|[a-z]{2,12}rc)\b",
)
# "--choose one--" is a prompt between dashes.
_FLAG = r"--[a-z]\w++(?:-\w++)*+(?![^\n-]{0,40}+(?<=\w)--(?!\w))"
_COLOUR = r"#(?=[0-9]*+[A-Fa-f])[0-9A-Fa-f]{6}(?:[0-9A-Fa-f]{2})?\b"
_EMOJI = r"(?<!\w):(?:[a-z][a-z0-9_+-]{1,40}+|[+-]1):(?![\w`])"

# `<file>` or `<none>` may be a word in angle brackets. These are tags even if never closed.
ALWAYS_TAGS = set_of(
    "a applet audio b big blockquote body br button center code dd del details dialog div dl dt "
    "em embed font form frame frameset h1 h2 h3 h4 h5 h6 hr html i iframe img input ins kbd li "
    "marquee math meta noembed noframes noscript ol p plaintext pre s script select small span "
    "strike strong style sub sup svg table tbody td template textarea th thead title tr tt u ul "
    "video wbr xmp"
)

PLACEHOLDERS = {
    "template": (
        r"\{%(?:[^%{]|%(?!\})|\{(?!%))*+%\}|<%(?:[^%<]|%(?!>)|<(?!%))*+%>"
        r"|\{\{~?\s*+(?:[#/^]|else\b)[^{}]*+\}\}"
    ),
    "mustache": rf"\{{\{{\{{[^{{}}]++\}}\}}\}}|\{{\{{(?!{_WIKI_CHOICE})[^{{}}]++\}}\}}",
    "nesting": r"\$t\((?:[^()]|\([^()]*+\))*+\)",
    "prefixed": rf"{_PREFIXED}|#\{{(?!{_NUMBER_NAME})[@\w][^{{}}\n,]*+\}}",
    "field": (
        rf"\[\[ ?{_DOTTED_NAME} ?\]\]|%%(?=\w\w){_DOTTED_NAME}%%|\*\|[A-Z][^|\n]{{0,80}}+\|\*"
        rf"|[$\\]\({_DOTTED_NAME}\)|{_WORD_START}__(?:{_DUNDER_NAME})__"
    ),
    "chevrons": rf"<<{_DOTTED_NAME}>>",
    # Laravel's `|[2,*] cars` and i18next's `(2-7)[cars]`
    "range": (
        r"(?:\A(?=[^|]*+\|)|(?<=\|)|(?<=\| ))"
        r"[\[\]](?:[0-9]++|\*|-Inf), ?(?:[0-9]++|\*|\+?Inf)[\[\]]"
        r"|(?<![^;])\([0-9]++(?:-(?:[0-9]++|inf))?\)(?=[\[{])"
    ),
    "shortcode": (
        r"\[[a-z][\w-]{0,40}+(?= ++[\w-]++=)"
        r"""(?: ++[\w-]++(?:=(?:"[^"<\n]*+"|'[^'<\n]*+'|[^\s\[\]"'<]++))?){1,30}+"""
        r" *+/?\](?!\()"
    ),
    "bbcode": (
        r"\[/[a-z][\w-]{0,40}+\]|\[[a-z][\w-]{0,40}+(?:=[^\[\]\n]*+)?\](?!\(|: \S{0,20}[/#])"
    ),
    "directive": rf"{markdown.ALERT}|{markdown.HEADING_ID}|(?<![^\n ]){markdown.CONTAINER}",
    # vue-i18n's escape for a character that it would read, and JSX's space
    "escape": r"""\{(?:'[^'<\n]{1,40}+'|" ")\}""",
    "brace": (
        r"\{(?:\s*+[$-]?\w[\w\u0300-\u0e7f.\[\]-]*+\s*+(?:,(?!\s*+choice\b)[^{}]*+)?)?"
        r"(?:![rsa])?(?::(?:[^{}\s]|\{\w*+\}|(?<=[:%]\w) |(?<=:) (?![^\W\d]))*+)?\}"
    ),
    "choice": rf"\{{\s*+[0-9]++\s*+,\s*+choice\s*+,|\{{\{{{_WIKI_CHOICE}",
    "percent": r"%%",
    "named": (
        rf"%\([^()%\n]{{1,80}}+\){_SPEC}|%<\w++>(?:{_SPEC})?|%(?:[0-9]\$)?#@\w++@"
        r"|%[A-Za-z_][A-Za-z0-9_]{2,40}+%(?![A-Za-z0-9(%])"
        r"|%arg(?![a-z])"  # the number in a substitution of Apple's string catalogs
    ),
    "printf": rf"%(?!L[1-9])(?:[0-9]{{1,2}}\$)?{_SPEC}",
    "qt": r"%L?[1-9](?![0-9])",
    "dollar": r"\$[1-9](?![0-9]|[.,][0-9])",
    "variable": rf"\${_NAME}\$?|@:{_NAME}(?:\.{_NAME})*+",
    "colon": r"(?<![A-Za-z0-9\u00c0-\u052f:/\[})>]):[a-z][a-z_]++(?!:`|[a-z0-9_+-]*+:(?!\w))",
}
MARKUP = {
    "code": (
        rf"{_RAW_ELEMENT}|{markdown.MDX_COMMENT}"
        r"|\{(?:new )?[\w$.]++(?:\(|\?\.| [+*/] )[^{}<>\n]*+\}"  # a JSX expression
        # A formula has an operator or no word, unlike "from $$ to $$$".
        r"|(?<!\$)\$\$(?!\{)(?:(?=[^$\\=^_]*+[\\=^_])[^$]++|[^$\w]*+(?:[A-Za-z]\b[^$\w]*+)++)\$\$"
        # Not the GNU way to `quote', not Uzbek o`zbek, and not a reStructuredText link.
        r"|(?:(?=``)|(?<![A-Za-z0-9])(?=`)"
        r"(?!`[^`'\"\n]*+['\"][^`'\"\n]*+`[^\s.,]|`[^`<\n]++(?<= )<[^`<>]++>`))"
        rf"{markdown.CODE_SPAN}(?!_)"
    ),
    "comment": rf"<!--(?:(?!<!--|-->)[\s\S])*+-->|<!\[CDATA\[|\]\]>|{tags.DECLARATION}",
    "link": (
        rf"\]\((?:{markdown.DESTINATION})(?:\)|(?=\s++[\"']))"
        r"|(?:(?<=[A-Za-z ]|[^\x00-\x7f])|(?=\]\[[a-z]{2}))\]\[[a-z0-9][\w .-]*+\]"
        rf"|\[\^[\w-]++\]|(?<= )<[^`<>\s]++>`_{{0,2}}|(?<![^\n]){markdown.DEFINITION_LABEL}"
    ),
    "tag": tags.TAG,
    "json_key": rf"{_JSON_KEY}(?: ?(?:true|false|null)\b)?",
    "entity": r"&(?:[A-Za-z][A-Za-z0-9.]{1,31}+|#[0-9]{1,7}+|#[xX][0-9A-Fa-f]{1,6}+);",
    "email": (
        rf"{_WORD_START}[A-Za-z0-9][A-Za-z0-9._+-]{{0,63}}+@"
        r"(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+"
    ),
    "url": (
        rf"{_WORD_START}(?:(?:[A-Za-z]{{2,12}}+://|(?i:www)\.(?=[A-Za-z0-9]))(?:{_URL_REST})++"
        r"|(?:tel|sms):\+?[0-9](?:[-.()]{0,2}+[0-9])++"
        rf"|(?<![.-])(?:[A-Za-z0-9-]{{1,63}}+\.){{1,4}}(?:{_DOMAINS})"
        rf"(?![A-Za-z0-9\u00c0-\u024f])(?:/(?:{_URL_REST})*+)?)"
    ),
    # To FormatJS, `'<head>'` is text and `„<head>“` a tag that is never closed.
    "literal": (
        rf"'</?(?:{'|'.join(sorted(ALWAYS_TAGS | {'head', 'link'}))})>'"
        rf"|(?a:(?<![\w\u00c0-\u052f/\\.:~<>&}})\]*%$-])"
        rf"(?:{_FLAG}|{_COLOUR}|{_NO_EXAMPLE_PATH}(?:{'|'.join(_PATHS)}))|{_EMOJI})"
        r"(?![\u00c0-\u024f])"
    ),
}
_STRING = r"""(?:'[^'\\<>{}\n]*+'|"[^"\\<>{}\n]*+")"""
CHOSEN_WORDS = re.compile(rf"\?\s*+{_STRING}(?:\s*+:\s*+{_STRING})?")
"""The strings that an expression chooses between, which a reader sees: `? 's' : ''`."""
ICU_HEAD = r"\{\s*+(?P<name>[\w.]++)\s*+,\s*+(?P<kind>plural|selectordinal|select)\s*+,"


@cache
def tokens(*, icu: bool) -> re.Pattern[str]:
    """Every syntax, as one pattern. It is slow to compile, and plain text never needs it."""
    # Placeholders come first because they are the commonest.
    patterns = PLACEHOLDERS | MARKUP
    if icu:
        icu_patterns = {"head": ICU_HEAD, "quoted": r"'[{}#]{1,2}'"}
        patterns = icu_patterns | patterns | {"prefixed": _PREFIXED, "mark": "[{}#]"}
    return re.compile(_any_of(patterns))


@cache
def placeholder_tokens() -> re.Pattern[str]:
    """The placeholders that may stand inside other syntax."""
    inner = {
        kind: PLACEHOLDERS[kind] for kind in PLACEHOLDERS if kind not in ("bbcode", "shortcode")
    }
    return re.compile(rf"(?=[{{<%$#@:*\\\[_])(?:{_any_of(inner)})")


def _any_of(patterns: dict[str, str]) -> str:
    """The empty group that names a match comes last, so `re` can skip a pattern by its start."""
    return "|".join(f"(?:{pattern})(?P<{kind}>)" for kind, pattern in patterns.items())


# Trying every pattern at every position is slow, so these say where a token may start.
_TOKEN_START = (
    r"[{}<%$#@:`\[\]&'*\\_\"(~./-]"
    r"(?:(?<![\"(~./-])|(?<=\()[0-9]|(?<=-)-[a-z]|(?<=[~./])(?<![A-Za-z0-9].)[\w./]|(?<=\")\S)"
)
OPENING = re.compile(_TOKEN_START)
OPENING_OR_ADDRESS = re.compile(
    rf"{_TOKEN_START}|{_WORD_START}[A-Za-z0-9][A-Za-z0-9_+-]{{0,63}}+[.@:/]\S"
)
_ADDRESS_HINT = r"@|:(?://|\\|(?<=tel:)|(?<=sms:))|\.(?:[A-Za-z]{2}|(?<=[wW]{3}\.))"
MAY_HOLD_ADDRESS = re.compile(_ADDRESS_HINT)
# Each alternative starts with a plain character, which lets `re` skip quickly over the rest.
MAY_HOLD_SYNTAX = re.compile(
    r"\{|\}|<|%|\$|`|\]|\[[0-9*]|&|:[a-z:+-]|\*\||\\\(|__|--[a-z]|#\w{6}|~~~"
    r"|/(?<![A-Za-z0-9]/)[\w.]"
    rf"|import (?<![^\n]import )|export (?<![^\n]export )|{_ADDRESS_HINT}"
)
