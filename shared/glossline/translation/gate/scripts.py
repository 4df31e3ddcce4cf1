"""The prose is written in the target language's script."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from glossline.errors import Finding
from glossline.text.languages import Language, describe
from glossline.translation.gate.findings import listed

# ISO 15924 codes that Unicode has no script for, or that stand for several.
_UNICODE_SCRIPTS = {
    "Hans": ("Hani", "Bopo"),
    "Hant": ("Hani", "Bopo"),
    "Hanb": ("Hani", "Bopo"),
    "Hira": ("Hira", "Kana"),
    "Jamo": ("Hang",),
    "Latf": ("Latn",),
    "Latg": ("Latn",),
    "Jpan": ("Hani", "Hira", "Kana"),
    "Kore": ("Hang", "Hani"),
}
_DENSE = re.compile(r"[\u2e80-\ud7ff\uf900-\ufaff]+")
_OWN_ALPHABETS = {"Jpan": re.compile(r"[\u3040-\u30ff]"), "Kore": re.compile(r"[\uac00-\ud7a3]")}
_HAN = re.compile(r"[\u3400-\u9fff]")
_BEYOND_LATIN = re.compile(r"[^\0-\u024f\u1e00-\u1eff\u2000-\u206f]")
_LATIN = regex.compile(r"[\p{Latin}\p{M}]+")
_CYRILLIC = r"\u0400-\u04ff"
# A Latin letter that touches a Cyrillic one.
_ALPHABETS_MEET = re.compile(rf"[A-Za-z](?:[{_CYRILLIC}]|(?<=[{_CYRILLIC}].))")
# The letter of `\n` or `%%s` belongs to no word.
_ESCAPED_LETTER = re.compile(r"[\\\0][a-z]")
_LATIN_OR_CYRILLIC_WORD = re.compile(rf"[A-Za-z\u00c0-\u024f{_CYRILLIC}]++")
_FOREIGN_RUN = {"Cyrl": re.compile("[A-Za-z]+"), "Latn": re.compile(f"[{_CYRILLIC}]+")}


def weight(text: str) -> int:
    """A length that compares across scripts: a Han character counts as three letters."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, _DENSE.findall(text)))


@cache
def _letters(script: str) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """Patterns for runs of the script's letters, and for runs of any other script's."""
    own = "".join(rf"\p{{scx={name}}}" for name in _UNICODE_SCRIPTS.get(script, (script,)))
    other = rf"(?:[^\P{{L}}{own}\p{{sc=Zyyy}}\p{{Latin}}]\p{{M}}*+)++"
    if "Latn" not in own:
        other += r"|\p{Latin}+"
    return regex.compile(rf"(?V1)[[{own}]&&\p{{L}}]+"), regex.compile(other)


def check_script(source: str, target: str, language: Language) -> Iterator[Finding]:
    """Check for words in another script, words that mix alphabets, and the wrong kind of Han."""
    if language.script == "Latn" and (target.isascii() or not _BEYOND_LATIN.search(target)):
        return
    strange = _foreign_words(source, target, language.script)
    if not strange and language.script in _FOREIGN_RUN and _ALPHABETS_MEET.search(target):
        yield from _mixed_words(source, target, _FOREIGN_RUN[language.script])
    if not strange and language.script in ("Hans", "Hant", "Jpan", "Kore"):
        strange = _wrong_han(source, target, language.script)
    if strange:
        name = describe(language.tag)
        yield Finding("wrong_script", f"{listed(strange)} is not in the script of {name}.")


def _foreign_words(source: str, target: str, script: str) -> list[str]:
    """The translation's words in other scripts, apart from those that may be names or codes."""
    own_letters, other_letters = _letters(script)
    runs = other_letters.findall(target)
    if not runs:
        return []
    # Whatever the source has may be a name or a code, and may stay.
    known = set(other_letters.findall(source.lower()))
    characters = set(source)
    new = [run for run in runs if run.lower() not in known]
    words = [run for run in new if weight(run) > 1]  # A letter alone, such as π, is a symbol.
    foreign = [word for word in words if not _LATIN.match(word) and set(word) - characters]
    # Latin words count only if they outweigh those of the right script.
    if latin := [run for run in new if _LATIN.match(run) and not _is_code(run)]:
        own_weight = weight("".join(own_letters.findall(target)))
        # Among words of the right script, a capital marks a name.
        latin_weight = sum(len(run) for run in latin if not own_weight or run.islower())
        if latin_weight > own_weight:
            foreign += latin
    return foreign


def _mixed_words(source: str, target: str, foreign_run: re.Pattern[str]) -> Iterator[Finding]:
    """Find words with a stray letter or two of the other alphabet, which defeat search.

    A longer foreign run is a name with an ending, as in "iPhoneом". So are two letters in capitals
    ("PCом"), or two that the source has.
    """
    if _ALPHABETS_MEET.search(source):
        return
    in_source = set(foreign_run.findall(source.lower()))

    def is_stray(run: str) -> bool:
        if len(run) == 2:
            return not run.isupper() and run.lower() not in in_source
        return len(run) == 1

    words = _LATIN_OR_CYRILLIC_WORD.findall(_ESCAPED_LETTER.sub(" ", target))
    in_two_alphabets = filter(_ALPHABETS_MEET.search, words)
    mixed = [word for word in in_two_alphabets if any(map(is_stray, foreign_run.findall(word)))]
    if mixed:
        yield Finding("wrong_script", f"{listed(mixed)} mixes Latin and Cyrillic letters.")


def _is_code(run: str) -> bool:
    """Whether it looks like a unit, acronym or CamelCase name, which stay Latin in any language."""
    if run.isupper():
        return len(run) <= 5
    return len(run) <= 2 or not run[1:].islower()


def _wrong_han(source: str, target: str, script: str) -> list[str]:
    """The Han characters that do not belong in this script, such as Simplified in Traditional."""
    has_kana_or_hangul = script in _OWN_ALPHABETS and _OWN_ALPHABETS[script].search(target)
    if has_kana_or_hangul:
        return []
    han = list(dict.fromkeys(_HAN.findall(target)))
    if script == "Kore":  # With no Hangul at all, two Han characters are Chinese.
        return han if len(han) > 1 else []
    if script == "Jpan":  # What Japan's own encoding lacks is Chinese.
        return [character for character in han if not character.encode("cp932", "ignore")]
    variants = [_han_variant(character) for character in han]
    wrong = [character for character in han if _han_variant(character) not in (script, None)]
    # A name from the source may keep its characters, in a text that is otherwise converted.
    if len(wrong) <= variants.count(script):
        wrong = sorted(set(wrong) - set(source))
    return wrong


@cache
def _han_variant(character: str) -> str | None:
    """The one Chinese script that has this character, or None if both do."""
    import hanzidentifier  # Its tables take a while to load, and only Chinese needs them.

    variants = {hanzidentifier.SIMPLIFIED: "Hans", hanzidentifier.TRADITIONAL: "Hant"}
    return variants.get(hanzidentifier.identify(character))
