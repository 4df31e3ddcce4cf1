"""Pseudo-translation: plainly fake, in the right script, and good enough for the gate."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import regex

from glossline.ports.engine import Request
from glossline.text.languages import parse_language, plural_categories
from glossline.text.syntax import Range
from glossline.text.syntax.tags import Tag
from glossline.translation import gate, prompts

# What stands for a to z. Other scripts take their first letters in Unicode's order.
_ALPHABETS = {
    "Latn": "ábcdéfghíjklmnópqrstúvwxýz",
    "Cyrl": "абцдефгхижклмнопкрстувшхыз",
    "Grek": "αβκδεφγηιξκλμνοπθρστυβωχψζ",
    "Arab": "ابسديفغهيجكلمنوبقرستوفوخيز",
    "Hebr": "אבצדעפגהיזכלמנופקרסטובושיז",
    "Deva": "अबचदएफगहइजकलमनओपखरसतउवभषयझ",
    "Thai": "อบจดยฟกหญชคลมนฮปขรสตฬวภซยษ",
    "Jpan": "アブクドエフグハイジカルムンオプケラストウヴワサヤズ",
    "Kore": "아브크드에프그하이지카르므느오피쿠라스트우비와사야즈",
    "Hans": "爱贝车东尔发国华义济开兰马纳欧盘区让丝汤乌维万学亚泽",
    "Hant": "愛貝車東爾發國華義濟開蘭馬納歐盤區讓絲湯烏維萬學亞澤",
}
# ISO 15924 has codes for styles and mixtures of scripts, which Unicode does not know.
_WRITTEN_AS = {"Aran": "Arab", "Hanb": "Hant", "Jamo": "Kore"}
# These say in one character what takes an alphabet two or three.
_DENSE = frozenset(("Jpan", "Kore", "Hans", "Hant"))
# The head of an ICU plural, `{count, plural,`, and then each of its branches, `one {# item}`.
_PLURAL = regex.compile(r"\{\s*+[\w.-]++\s*+,\s*+(plural|selectordinal)\s*+,(?:\s*+offset:\s*\d+)?")
_BRANCH = regex.compile(r"\s*+([^\s{}]++)\s*+(?<body>\{(?:[^{}]++|(?&body))*+\})")


def answer(request: Request) -> Any:
    """The JSON that a model might give. The same request always gets the same answer."""
    question = prompts.read_request(request.messages[0].text)
    kept = {term: term for term in question.keep}
    terms = {tag: {**question.glossary.get(tag, {}), **kept} for tag in question.languages}

    def translate(item: prompts.AskedText, tag: str) -> str:
        return pseudo_translate(item.text, tag, terms[tag], item.max_length)

    return prompts.write_answer(question, translate)


def pseudo_translate(text: str, tag: str, terms: Mapping[str, str], max_length: int | None) -> str:
    """Respell each word, and sign the last with the language: `Basket` to de is `Báskét·dé`."""
    language = parse_language(tag)
    if "{" in text:
        text = _with_plurals(text, tag)
    parts = list(_split(text, tuple(terms)))
    word_indexes = []  # Of the parts that are words, and not terms.
    for index in range(1, len(parts), 2):  # The even parts stand between words, and stay.
        part = parts[index]
        parts[index] = terms.get(part) or _respell(part, language.script)
        if part not in terms:
            word_indexes.append(index)
    if word_indexes:
        parts[word_indexes[-1]] += _signature(tag)
    if max_length is not None:
        _shorten(parts, word_indexes, excess=sum(map(len, parts)) - max_length)
    return "".join(parts)


@lru_cache(maxsize=64)
def _split(text: str, terms: tuple[str, ...]) -> tuple[str, ...]:
    """The text in pieces. Odd indexes hold words or glossary terms; even ones, what is between."""
    pattern = _word_pattern(terms)
    cuts = [0]
    for start, end in _prose(text):
        for word in pattern.finditer(text, start, end):
            cuts += word.span()
    cuts.append(len(text))
    return tuple(text[start:end] for start, end in pairwise(cuts))


@lru_cache(maxsize=64)
def _word_pattern(terms: tuple[str, ...]) -> regex.Pattern[str]:
    """Matches one of the terms, or else a run of letters up to the next term."""
    longest_first = "|".join(map(regex.escape, sorted(terms, key=len, reverse=True)))
    term = rf"(?<![A-Za-z])(?:{longest_first or '(?!)'})(?![A-Za-z])"
    # The n of a line break that is written out as \n starts no word.
    return regex.compile(rf"{term}|(?!(?<=\\)n)\p{{L}}(?:(?!{term})[\p{{L}}\p{{M}}])*+")


def _prose(text: str) -> Iterator[Range]:
    """The ranges to translate: prose, also in `alt="…"`, but no placeholders, code or tags."""
    done = 0
    for span in gate.protected_spans(text):
        yield done, span.start
        done = span.end
        if span.kind == "tag":
            for start, end in Tag.of(span.text, span.start).quoted_values(prose=True):
                for inner_start, inner_end in _prose(text[start:end]):
                    yield start + inner_start, start + inner_end
    yield done, len(text)


@lru_cache(maxsize=32_768)
def _respell(word: str, script: str) -> str:
    letters = word[::2] if script in _DENSE else word
    return "".join([_letter(char, script) for char in letters])


@lru_cache(maxsize=256)
def _signature(tag: str) -> str:
    language = parse_language(tag)
    name = (language.code + (language.region or "")).lower()
    return "·" + "".join(_letter(char, language.script) for char in name)


@cache
def _letter(char: str, script: str) -> str:
    """The script's stand-in for a letter, by its distance from `a`: `b` is `б` in Cyrillic."""
    script = _WRITTEN_AS.get(script, script)
    alphabet = _ALPHABETS.get(script) or _alphabet(script)
    letter = alphabet[(ord(char.lower()[0]) - ord("a")) % len(alphabet)]
    return letter.upper() if char.isupper() and script in _ALPHABETS else letter


@cache
def _alphabet(script: str) -> str:
    """The first 26 lowercase or caseless letters of a script."""
    everything = "".join(map(chr, range(0x20000)))
    return "".join(regex.findall(rf"(?=[\p{{Ll}}\p{{Lo}}])\p{{{script}}}", everything)[:26])


def _shorten(parts: list[str], word_indexes: list[int], excess: int) -> None:
    """Cut letters from the last words until `excess` characters are gone. One letter stays."""
    for index in reversed(word_indexes):
        if excess <= 0:
            return
        word = parts[index]
        may_drop_word = parts[index - 1] == " " and index != word_indexes[0]
        if may_drop_word and excess >= len(word):
            parts[index - 1] = parts[index] = ""
            excess -= len(word) + 1
        else:
            parts[index] = word[: max(len(word) - excess, 1)]
            excess -= len(word) - len(parts[index])


def _with_plurals(text: str, tag: str) -> str:
    """Give each ICU plural the target language's forms (`one`, `few`…), copied from `other`."""
    parts: list[str] = []
    done = 0
    while head := _PLURAL.search(text, done):
        parts.append(text[done : head.end()])
        done = head.end()
        bodies = {}
        while branch := _BRANCH.match(text, done):
            bodies[branch[1]] = _with_plurals(branch["body"], tag)
            done = branch.end()
        if "other" in bodies:
            categories = plural_categories(tag, ordinal=head[1] == "selectordinal")
            exact = {key: body for key, body in bodies.items() if key.startswith("=")}
            bodies = exact | dict.fromkeys(categories, bodies["other"])
        parts += [f" {key} {body}" for key, body in bodies.items()]
    return "".join(parts) + text[done:]
