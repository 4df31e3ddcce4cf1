"""The answer is not a copy of its source, in whole or in part.

That a whole sentence came back unchanged is a proof, and so a finding. Whether a label should have
changed is a guess from a vocabulary, and so a doubt. Guesses also spare code and names.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

import regex

from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.text.languages import Language
from glossline.translation.meaning import english, language
from glossline.translation.meaning.prose import KANA, LATIN, WORD, Prose, quoted, size_of

CODE = "untranslated"

_WORDS_IN_A_SENTENCE, _SIZE_OF_A_SENTENCE = 4, 20
_MOST_WORDS = 0.8
# By what margin the detector must prefer the source's language to the target's.
_SOME_LEAD, _CLEAR_LEAD = 1, 3
# A word of running text: not part of a file name, a class name, a shortcut or an identifier.
_FREE_WORD = regex.compile(
    r"""(?<![^\s\0("“„«'‘¿¡\[*]|\s-)(?:\p{L}[\p{L}\p{M}'’]*+[-/]?){1,3}+"""
    r"""(?=[,;:.!?…)\]"”“»'*]{0,4}(?:[\s\0]|$))"""
)
_COMMAND = re.compile(
    r"(?:^|[\s\[])--?[a-z]| && | \| [a-z]|^\$ |^(?:[A-Z]++ ){2}.*[*;(=]"
    r"|^(?:apt|aws|brew|cargo|cd|curl|docker|git|kubectl|np[mx]|pip|pnpm|python|sudo|yarn) [a-z]"
)
_CLASS_NAMES = re.compile(r"[a-z]++[-:][-a-z0-9:/]++(?: [-a-z0-9:/]++)*+")
_FEWEST_COPIES_IN_A_COLUMN = 3
_HAN_SCRIPTS = frozenset({"Hans", "Hant", "Jpan"})


def check(source: Prose, target: Prose, glossary: Mapping[str, str]) -> Iterator[Finding | Doubt]:
    """Report a translation that copies the source: all of it, a sentence, or most of its words."""
    if _may_be_the_same(source.language, target.language):
        return
    is_whole_copy = WORD.findall(source.lowered) == WORD.findall(target.lowered)
    if not is_whole_copy:
        yield from _copied_sentence(source, target) or _mostly_copied(source, target)
        return
    if target.lowered.strip() in map(str.lower, glossary.values()):
        return
    if _is_sentence(source.text, source, target):
        yield Finding(CODE, f"The text is not translated into {target.language_name}.")
    elif _is_translatable_label(source, target):
        yield _same_text(target)


def check_column(sources: Sequence[Prose], answers: Sequence[Prose]) -> dict[int, Doubt]:
    """Doubt copied labels, by row, if they are most of a call's answers in one language.

    One copy may be a loanword. That many show that the language was skipped.
    """
    source_language = sources[0].language
    if source_language.code != "en" or _may_be_the_same(source_language, answers[0].language):
        return {}
    doubts = {}
    for row, (source, answer) in enumerate(zip(sources, answers, strict=True)):
        if source.vocabulary == answer.vocabulary and _english_words(source.words, answer):
            doubts[row] = _same_text(answer)
    is_skipped = len(doubts) >= _FEWEST_COPIES_IN_A_COLUMN and len(doubts) > len(answers) / 2
    return doubts if is_skipped else {}


def _same_text(target: Prose) -> Doubt:
    return Doubt(CODE, f"The text is the same in {target.language_name} as in the source.")


def _may_be_the_same(source: Language, target: Language) -> bool:
    """Whether a right translation may equal its source, as British may equal American English."""
    if source.code != target.code:
        return {source.code, target.code} <= {"bs", "hr", "sr"} and source.script == target.script
    return source.script == target.script or target.script in _HAN_SCRIPTS


def _copied_sentence(source: Prose, target: Prose) -> list[Finding | Doubt]:
    """A remark on the first sentence that came back unchanged, if there is one."""
    answered_sentences = set(target.sentences)
    for sentence in source.sentences:
        if sentence in answered_sentences and _is_sentence(sentence, source, target):
            message = f"{quoted(sentence)} is not translated into {target.language_name}."
            may_be_a_slogan = len(WORD.findall(sentence)) < _WORDS_IN_A_SENTENCE
            return [Doubt(CODE, message) if may_be_a_slogan else Finding(CODE, message)]
    return []


def _mostly_copied(source: Prose, target: Prose) -> Iterator[Doubt]:
    """Doubt a copy in which only a word or two were changed."""
    if len(source.vocabulary & target.vocabulary) < _WORDS_IN_A_SENTENCE:
        return
    words = [word for word in _FREE_WORD.findall(source.text) if len(word) > 2 and word.islower()]
    copied = [word for word in words if word in target.vocabulary]
    if len(copied) < max(_WORDS_IN_A_SENTENCE, _MOST_WORDS * len(words)):
        return
    text = " ".join(copied)
    if _is_sentence(text, source, target):
        yield Doubt(CODE, f"Most words are still in {source.language_name}: {quoted(text)}.")


def _is_sentence(text: str, source: Prose, target: Prose) -> bool:
    """Whether the text is running prose that cannot be the same in the two languages."""
    if _may_stay(text, source, target):
        return False
    if source.language.script != "Latn":
        text = _without_latin(text)
        is_long = size_of(text) >= _SIZE_OF_A_SENTENCE
    else:
        words = _FREE_WORD.findall(text)
        # Names and titles have capitals, so only words in lower case show a sentence.
        lower_case_words = sum(word.islower() for word in words[1:])
        if source.language.code == "en":
            ordinary = sum(english.is_ordinary(word.lower()) for word in words[:50])
            needed = 3 if target.language.script == "Latn" else 2
            return lower_case_words >= 2 and ordinary >= needed
        is_long = lower_case_words >= _WORDS_IN_A_SENTENCE - 1
    if not is_long:
        return False
    return _scripts_differ(source, target) or _lead(text, source, target) > _CLEAR_LEAD


def _is_translatable_label(source: Prose, target: Prose) -> bool:
    """Whether a short text has words that the target language would write differently."""
    # A translator who writes "Proxy-Server" has not overlooked the text.
    if "-" in target.text and "-" not in source.text:
        return False
    if _may_stay(source.text, source, target):
        return False
    if source.language.script != "Latn":
        text = _without_latin(source.text)
    else:
        free_words = WORD.findall(" ".join(_FREE_WORD.findall(source.text[:400])))
        words = [word for word in free_words if _is_written_as_a_word(word)]
        if source.language.code == "en":
            return _has_enough_english(words, source, target)
        # Other languages borrow English words, and then a translation may keep them.
        text = " ".join(word for word in words if not english.is_borrowed(word.lower()))
    if not text:
        return False
    if _scripts_differ(source, target) or KANA.search(text):
        return True
    return _lead(text, source, target) > _SOME_LEAD


def _has_enough_english(words: list[str], source: Prose, target: Prose) -> bool:
    """Whether a copied English label has too many ordinary words to have been kept on purpose."""
    is_short = len(source.text.split()) < _WORDS_IN_A_SENTENCE
    if is_short and not all(map(english.is_known, source.vocabulary)):
        needed = 3  # The unknown word may belong to a name: "Google Play Store".
    elif is_short and target.language.script == "Latn":
        needed = 2  # These languages borrow single words: "Streams".
    else:
        needed = 1
    return len(_english_words(words, target)) >= needed


def _english_words(words: list[str], target: Prose) -> list[str]:
    """The ordinary English words among these that the target language does not share."""
    ordinary = [word for word in map(str.lower, words) if english.is_ordinary(word)]
    if target.language.script != "Latn":
        return ordinary
    return [word for word in ordinary if not english.is_shared(word, target.language.code)]


def _is_written_as_a_word(word: str) -> bool:
    """`Save`, `save` and `SAVE` are; `PNG` and `GitHub` are not."""
    if word.isupper():
        return len(word) > 3 and english.is_ordinary(word.lower())
    return len(word) > 1 and word[1:] == word[1:].lower()


def _without_latin(text: str) -> str:
    return " ".join(word for word in WORD.findall(text) if not LATIN.match(word))


def _scripts_differ(source: Prose, target: Prose) -> bool:
    scripts = {source.language.script, target.language.script}
    return len(scripts) > 1 and not scripts <= _HAN_SCRIPTS


def _lead(text: str, source: Prose, target: Prose) -> float:
    """How much more the text looks like the source's language than the target's."""
    lead = language.lead_of(source.language, target.language, text)
    if lead is None:  # The detector lacks a language. The longer a copy, the less it is chance.
        return size_of(text) / 8
    return lead


def _may_stay(text: str, source: Prose, target: Prose) -> bool:
    """Whether the text is code, a list of names, a copyright line, or in the target language.

    The last happens when a German record is saved under the default language.
    """
    if _COMMAND.search(text[:400]) or _CLASS_NAMES.fullmatch(text) or _is_list_of_names(text):
        return True
    is_copyright_line = "©" in source.text[:12] and source.size < 80
    if is_copyright_line:
        return True
    is_in_other_letters = source.language.script == "Latn" and not LATIN.search(text)
    can_be_judged = is_in_other_letters or size_of(text) >= _SIZE_OF_A_SENTENCE
    return can_be_judged and _lead(text, source, target) < -_CLEAR_LEAD


def _is_list_of_names(text: str) -> bool:
    """Three or more items, each a single word or a name: `Docker, kubernetes, Google Cloud`."""
    items = [item.split() for item in re.split("[,;]", text) if item.strip()]
    if len(items) < 3 or not text.isascii():
        return False
    ordinary = sum(english.is_ordinary(words[0].lower()) for words in items)
    has_phrase = any(len(words) > 1 and any(map(str.islower, words)) for words in items)
    return ordinary <= len(items) / 2 and not has_phrase
