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
_ALPHABETS_MEET = re.compile(rf"[A-Za-z](?:[{_CYRILLIC}]|(?<=[{_CYRILLIC}].))")
# The letter of `\n` or `%%s` belongs to no word.
_TWO_ALPHABETS = re.compile(rf"[\\\0][a-z]|([A-Za-z\u00c0-\u024f{_CYRILLIC}]++)")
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
    if language.script == "Latn" and (target.isascii() or not _BEYOND_LATIN.search(target)):
        return
    own, other = _letters(language.script)
    strange: list[str] = []
    if runs := other.findall(target):
        # Whatever the source has may be a name or a code, and may stay.
        known = set(other.findall(source.lower()))
        characters = set(source)
        new = [run for run in runs if run.lower() not in known]
        latin = [run for run in new if _LATIN.match(run) and not _is_code(run)]
        words = [run for run in new if weight(run) > 1]  # A letter alone, such as π, is a symbol.
        strange = [word for word in words if not _LATIN.match(word) and set(word) - characters]
        if latin:
            native = weight("".join(own.findall(target)))
            # Among words of the right script, a capital marks a name.
            if sum(len(run) for run in latin if not native or run.islower()) > native:
                strange += latin
        if not strange and language.script in _FOREIGN_RUN and _ALPHABETS_MEET.search(target):
            yield from _mixed_words(source, target, _FOREIGN_RUN[language.script])
    if not strange and language.script in ("Hans", "Hant", "Jpan", "Kore"):
        strange = _wrong_han(source, target, language.script)
    if strange:
        name = describe(language.tag)
        yield Finding("wrong_script", f"{listed(strange)} is not in the script of {name}.")


def _mixed_words(source: str, target: str, foreign: re.Pattern[str]) -> Iterator[Finding]:
    """Find words of two alphabets, which look right and defeat search. Names may take endings."""
    known = set(foreign.findall(source.lower()))

    def is_name(run: str) -> bool:
        return len(run) > 2 or (len(run) == 2 and (run.isupper() or run.lower() in known))

    mixed = [
        word
        for word in _TWO_ALPHABETS.findall(target)
        if _ALPHABETS_MEET.search(word) and not all(map(is_name, foreign.findall(word)))
    ]
    if mixed and not _ALPHABETS_MEET.search(source):
        yield Finding("wrong_script", f"{listed(mixed)} mixes Latin and Cyrillic letters.")


def _is_code(run: str) -> bool:
    """Units, acronyms and CamelCase names are written in Latin letters in every language."""
    if run.isupper():
        return len(run) <= 5
    return len(run) <= 2 or not run[1:].islower()


def _wrong_han(source: str, target: str, script: str) -> list[str]:
    """The Han characters that do not belong in this script, such as Simplified in Traditional."""
    if script in _OWN_ALPHABETS and _OWN_ALPHABETS[script].search(target):
        return []
    han = list(dict.fromkeys(_HAN.findall(target)))
    if script == "Kore":
        return han if len(han) > 1 else []
    if script == "Jpan":
        return [character for character in han if not character.encode("cp932", "ignore")]
    variants = [_han_variant(character) for character in han]
    wrong = [c for c, variant in zip(han, variants, strict=True) if variant not in (script, None)]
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
