"""Language tags as people write them, and what CLDR knows about each language.

Every save parses tags, so parsing reads only CLDR's small global tables. Locale data loads when a
name or a plural rule is first asked for.
"""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from babel.core import Locale, get_global
from babel.localedata import exists

PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many", "other")
MAX_TAG_LENGTH = 64
AUTO = "auto"
"""Stands for the language of a text until it has been detected."""

_TAG = re.compile(
    r"(?:b-)?(?P<code>[a-z]{2,3})"
    r"(?:-(?P<script>[a-z]{4}))?"
    r"(?:-(?:r?(?P<region>[a-z]{2})|(?P<area>[0-9]{3})))?"
    r"(?P<variants>(?:-(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3}))*)"
    r"(?:-[a-wyz0-9](?:-[a-z0-9]{2,8})+)*"
    r"(?P<private>-x(?:-[a-z0-9]{1,8})+)?"
    r"(?:\.[a-z0-9-]+)?"
    r"(?:@(?P<modifier>[a-z]+))?"
)
_MODIFIER_SCRIPTS = {"latin": "Latn", "iqtelif": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}
# CLDR keeps `no` apart, but a catalog that says `no` holds Bokmål.
_SAME_LANGUAGE = {"no": "nb"}
_RTL_SCRIPTS = frozenset({"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Syrc", "Thaa"})
# CLDR also lists these in a script that hardly anybody reads them in.
_ONE_SCRIPT_IN_PRACTICE = frozenset({"en"})
# Their second script is in daily use, though CLDR has no locale for it.
_SEVERAL_SCRIPTS = frozenset({"be", "crh", "ku", "mn", "ms", "tg", "tk", "tt", "ug"})
_HAN_NAMES = {"Hans": "Simplified", "Hant": "Traditional"}


class Language(NamedTuple):
    """What a tag means. Two spellings of one language are equal: `uz`, `UZ_latn`."""

    code: str
    script: str
    region: str | None
    variants: tuple[str, ...] = ()

    @property
    def tag(self) -> str:
        return "-".join(filter(None, (self.code, self.script, self.region, *self.variants)))


@lru_cache(maxsize=1024)
def parse_language(tag: str) -> Language:
    """Read a BCP 47, POSIX or Android tag, or raise ValueError saying why it is not one."""
    if tag == AUTO:
        return Language(AUTO, "", None)
    readable = len(tag) <= MAX_TAG_LENGTH and tag.isascii()
    parts = _TAG.fullmatch(re.sub("[_+]", "-", tag.lower())) if readable else None
    if parts is None:
        raise ValueError(f"{tag[:MAX_TAG_LENGTH]!r} is not a language tag such as 'de' or 'pt-BR'")

    code, implied_script, implied_region = _modern(parts["code"])
    if code == "und" or code not in get_global("likely_subtags"):  # `und` is "undetermined".
        raise ValueError(f"{tag!r} is not a known language tag")
    region = _region(tag, parts["region"] or parts["area"]) or implied_region
    modifier_script, modifier_variants = _read_modifier(parts["modifier"])
    written_script = (parts["script"] or "").title()
    named_script = modifier_script or written_script or implied_script
    if named_script and not _is_script(named_script):
        cause = f"there is no script {named_script!r}"
        raise ValueError(f"{tag!r} is not a known language tag: {cause}")
    script = named_script or _usual_script(code, region)
    variants = {*parts["variants"].split("-")[1:], *modifier_variants}
    private = (parts["private"] or "").split("-")[1:]
    return Language(code, script, region, (*sorted(variants), *private))


def _read_modifier(modifier: str | None) -> tuple[str | None, list[str]]:
    """The script (`sr@latin`) or the variants (`ca@valencia`) that a POSIX modifier names."""
    if modifier is None or modifier == "euro":  # `de_DE@euro` only chooses a currency.
        return None, []
    script = _MODIFIER_SCRIPTS.get(modifier, modifier.title())
    if modifier in _MODIFIER_SCRIPTS or _has_likely_language(script):
        return script, []
    return None, [modifier]


def _is_script(name: str) -> bool:
    """CLDR gives a likely language for every script but Latin, which is its default."""
    return name == "Latn" or _has_likely_language(name)


def _has_likely_language(script: str) -> bool:
    return f"und_{script}" in get_global("likely_subtags")


def _usual_script(code: str, region: str | None) -> str:
    likely = get_global("likely_subtags")  # Such as `{"zh_TW": "zh_Hant_TW"}`.
    full_tag: str = likely.get(f"{code}_{region}") or likely[code]
    return full_tag.split("_")[1]


def _modern(code: str) -> tuple[str, str | None, str | None]:
    """Today's code for an old one, with the script or region that the old one implied."""
    code, *implied = get_global("language_aliases").get(code, code).split("_")
    script = next((part for part in implied if len(part) == 4), None)
    region = next((part for part in implied if len(part) < 4), None)
    return _SAME_LANGUAGE.get(code, code), script, region


def _region(tag: str, written: str | None) -> str | None:
    """Today's code for a tag's region: `DD` is `DE`. Raises ValueError if there is no such one."""
    if written is None:
        return None
    region = written.upper()
    successors = get_global("territory_aliases").get(region, ())
    if len(successors) == 1:
        return str(successors[0])
    # XA and XB are the pseudo-locales that Android and Chrome test layouts with.
    known = region.isdigit() or region in get_global("territory_languages") or region[0] == "X"
    if not (known or successors):
        raise ValueError(f"{tag!r} is not a known language tag: there is no region {region!r}")
    return region


@lru_cache(maxsize=1024)
def describe(tag: str) -> str:
    """The language in English words, for a prompt: "Uzbek, Latin script", "Portuguese (Brazil)"."""
    language, english = parse_language(tag), Locale("en")
    name = str(english.languages.get(language.code, f"the language with ISO code {language.code}"))
    details = [english.territories.get(language.region, language.region)] if language.region else []
    # The `x` only introduces private variants.
    details += [english.variants.get(v.upper(), v) for v in language.variants if v != "x"]
    if details:
        name += f" ({', '.join(details)})"
    if _script_needs_naming(language):
        script = _HAN_NAMES.get(language.script) or english.scripts.get(language.script)
        name += f", {script or language.script} script"
    return name


@lru_cache(maxsize=1024)
def _script_needs_naming(language: Language) -> bool:
    """Whether the language's name alone would leave its script open, as "Serbian" does."""
    code = language.code
    if language.script != parse_language(code).script or code in _SEVERAL_SCRIPTS:
        return True
    if code in _ONE_SCRIPT_IN_PRACTICE:
        return False
    # CLDR has a locale with a script in its name only where there is a choice of scripts.
    return exists(f"{code}_{language.script}") or any(
        key.startswith(f"{code}_") and value.split("_")[1] != language.script
        for key, value in get_global("likely_subtags").items()
    )


def is_rtl(tag: str) -> bool:
    return parse_language(tag).script in _RTL_SCRIPTS


@lru_cache(maxsize=1024)
def plural_categories(tag: str, ordinal: bool = False) -> tuple[str, ...]:
    """The categories that a plural needs, in CLDR's order. Those of huge numbers are left out."""
    reached = plural_numbers(parse_language(tag), ordinal)
    return tuple(name for name in PLURAL_CATEGORIES if name in reached or name == "other")


@cache
def plural_numbers(language: Language, ordinal: bool) -> Mapping[str, frozenset[int]]:
    """Each plural category's whole numbers up to 1,000. Empty if only fractions use it."""
    names = (f"{language.code}_{language.region}", language.code)
    locale = Locale.parse(next(filter(exists, names), "root"))
    rule = locale.ordinal_form if ordinal else locale.plural_form
    fractions = () if ordinal else ("0.1", "0.5", "1.5", "2.5", "10.1")
    numbers: dict[str, set[int]] = {rule(Decimal(fraction)): set() for fraction in fractions}
    for number in range(1001):
        numbers.setdefault(rule(number), set()).add(number)
    return {name: frozenset(found) for name, found in numbers.items()}
