"""The answer is in the language that was asked for.

A detector's best guess is often wrong on a short text, so the test is relative: how much better
than the wanted language does its best rival explain the words that the source does not have?
A margin that leaves room for chance raises a doubt. Only a whole sentence that is overwhelmingly
in another language is refused.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import regex

from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.text.languages import Language, describe, parse_language
from glossline.translation import gate
from glossline.translation.meaning import detector
from glossline.translation.meaning.prose import WORD, Prose, quoted, size_of

# A margin is a difference of log-likelihoods, divided by the fourth root of the text's bytes.
_LEANING, _DOUBTFUL, _CLEAR, _CERTAIN = 1.0, 3.75, 7.5, 12.0
_WORDS_IN_A_LABEL, _SIZE_OF_A_LABEL, _SIZE_OF_A_PHRASE = 2, 12, 25
# Sizes, in letters, below which a sentence or a whole column says too little to be judged.
_SMALLEST_SENTENCE, _SMALLEST_COLUMN = 17, 40
# More of a text than this would take time and change no verdict.
_MOST_CHARACTERS, _MOST_SENTENCES = 120, 12
# The detector cannot tell the members of a group apart.
_ALIKE = (
    "bs hr sr", "wuu yue zh", "ar ary arz", "el grc", "hbo he", "uz uzs", "en pcm", "an es ext",
    "ltg lv", "xh zu", "nso st", "id ms", "nn no",
)  # fmt: skip
_LIKE_ENGLISH = frozenset({"bi", "en", "enm", "jam", "kri", "sco", "tpi"})
_NO_LANGUAGE = "zxx"
_NOT_READ = re.compile(r"[\0\d\s]+")
_HYPHENATED = regex.compile(r"\b\w++-\w++")


@dataclass(frozen=True, slots=True)
class _Scores:
    """How well each language explains a text, beside the language that it should be in."""

    by_code: dict[str, float]
    wanted: str
    length: int

    @classmethod
    def of(cls, text: str, wanted: str) -> "_Scores":
        return cls(detector.scores(text), wanted, len(text.encode(errors="replace")))

    @property
    def best(self) -> str:
        return next(code for code in self.by_code if code != _NO_LANGUAGE)

    def margin(self, rival: str) -> float:
        """By how much `rival` explains the text better than the wanted language and its like."""
        wanted = max(self.by_code[code] for code in _alike(self.wanted))
        return float((self.by_code[rival] - wanted) / self.length**0.25)


def check(
    source: Prose, target: Prose, others: Mapping[Language, str]
) -> Iterator[Finding | Doubt]:
    """Report an answer in the wrong language: as a whole, swapped with another, or one sentence."""
    text = _new_words(target.text, source)
    wanted = detector.code_of(target.language)
    if not text:
        return
    if wanted is None:  # The detector does not know the language.
        if _is_plainly_english(text) and target.language.code not in _LIKE_ENGLISH:
            yield _doubt("The translation", "en", target.language)
        return
    rival = None
    if not _is_label(source, target):
        rival = _rival(text, wanted, _CLEAR if _says_little(text, source) else _DOUBTFUL)
    if rival and size_of(text) >= _SIZE_OF_A_PHRASE and _rival(text, wanted, _CERTAIN):
        message = f"The translation is in {_name(rival)}; it must be in {target.language_name}."
        yield Finding("wrong_language", message)
        return
    rival = rival or _other_column(text, wanted, source, others)
    if rival:
        yield _doubt("The translation", rival, target.language)
    elif doubt := _stray_sentence(source, target, wanted):
        yield doubt


def check_column(sources: Sequence[Prose], answers: Sequence[Prose]) -> dict[int, Doubt]:
    """Doubt, by row, answers that are in another language when they are read together."""
    pairs = zip(sources, answers, strict=True)
    unread = (_new_words(answer.text, source) for source, answer in pairs)
    texts, pooled = [], ""
    for text in unread:  # Most columns are cleared by their first rows.
        texts.append(text)
        pooled = f"{pooled} {text}".strip()[: 4 * _MOST_CHARACTERS]
        if len(pooled) == 4 * _MOST_CHARACTERS:
            break
    language = answers[0].language
    wanted = detector.code_of(language)
    if wanted is None or size_of(pooled) < _SMALLEST_COLUMN:
        return {}
    if not (rival := _rival(pooled, wanted, _CLEAR)):
        return {}
    texts += unread  # The rows that the loop above did not reach.
    margins = {
        row: _Scores.of(text, wanted).margin(rival) for row, text in enumerate(texts) if text
    }
    rows_that_lean = sum(margin > 0 for margin in margins.values())
    if rows_that_lean <= len(margins) / 2:
        return {}
    # A row that leans towards the wanted language is spared.
    doubt = _doubt("This translation, read with the others beside it,", rival, language)
    return {row: doubt for row, margin in margins.items() if margin > -_LEANING}


def lead_of(language: Language, other: Language, text: str) -> float | None:
    """By what margin the text is in `language` rather than `other`; None if either is unknown."""
    code, other_code = detector.code_of(language), detector.code_of(other)
    if code is None or other_code is None:
        return None
    return _Scores.of(text[:_MOST_CHARACTERS].lower(), other_code).margin(code)


def _is_label(source: Prose, target: Prose) -> bool:
    """Whether source and answer are both too short to show a language: "Дата" is in several."""
    return source.word_count <= _WORDS_IN_A_LABEL and target.word_count <= 2 * _WORDS_IN_A_LABEL


def _says_little(new_words: str, source: Prose) -> bool:
    """Whether the detector has little to go on, as where most of a text is names."""
    if source.word_count <= _WORDS_IN_A_LABEL + 1:
        return size_of(new_words) < _SIZE_OF_A_PHRASE
    return size_of(new_words) <= _SIZE_OF_A_LABEL


def _is_plainly_english(text: str) -> bool:
    """Whether English leads every other language. It needs no model of the wanted one."""
    scores = _Scores.of(text, "en")
    runner_up = next(code for code in scores.by_code if code not in _alike("en"))
    return size_of(text) >= _SMALLEST_SENTENCE and scores.margin(runner_up) <= -_DOUBTFUL


def _rival(text: str, wanted: str, needed_margin: float) -> str | None:
    """The language that explains the text better than the wanted one, by this margin."""
    if detector.best(text) in _alike(wanted):  # This is quicker than scoring every language.
        return None
    scores = _Scores.of(text, wanted)
    return scores.best if scores.margin(scores.best) >= needed_margin else None


def _other_column(
    text: str, wanted: str, source: Prose, others: Mapping[Language, str]
) -> str | None:
    """The language of another answer for this text, if this one swapped with it or copies it."""
    if not others or detector.best(text) in _alike(wanted):
        return None
    scores = _Scores.of(text, wanted)
    for language, answer in others.items():
        rival = detector.code_of(language)
        if rival is None or scores.margin(rival) < _LEANING:
            continue
        other_text = _new_words(gate.prose_of(answer), source)
        # The other answer is the same text, or else it leans towards this one's language.
        if other_text == text:
            if scores.margin(rival) >= _CLEAR:
                return rival
        elif other_text and _Scores.of(other_text, rival).margin(wanted) >= _LEANING:
            return rival
    return None


def _stray_sentence(source: Prose, target: Prose, wanted: str) -> Doubt | None:
    """Doubt one sentence in another language, such as a note in English."""
    if len(target.sentences) < 2:
        return None
    *earlier, last = target.sentences
    for sentence in (last, *earlier[:_MOST_SENTENCES]):
        text = _new_words(sentence, source)
        if size_of(text) >= _SMALLEST_SENTENCE and (rival := _rival(text, wanted, _CLEAR)):
            return _doubt(quoted(sentence), rival, target.language)
    return None


def _new_words(text: str, source: Prose) -> str:
    """The text without the source's words: names and borrowed terms are in no language."""

    def unless_known(match: "regex.Match[str]") -> str:
        word = match[0].replace("-", "")  # `E-Mail` is the source's `Email`.
        return "" if word in source.vocabulary or f"{word}s" in source.vocabulary else match[0]

    text = text[: 4 * _MOST_CHARACTERS].lower()
    if "-" in text:
        text = _HYPHENATED.sub(unless_known, text)
    text = WORD.sub(unless_known, text)
    return _NOT_READ.sub(" ", text).strip()[:_MOST_CHARACTERS] if WORD.search(text) else ""


@cache
def _alike(code: str) -> list[str]:
    """The languages that the detector cannot tell from this one, itself included."""
    groups = (group.split() for group in _ALIKE)
    return next((group for group in groups if code in group), [code])


def _doubt(subject: str, rival: str, language: Language) -> Doubt:
    message = f"{subject} reads like {_name(rival)}, not {describe(language.tag)}."
    return Doubt("wrong_language", message)


def _name(code: str) -> str:
    """A language's name without its script: "Uzbek", not "Uzbek, Latin script"."""
    return describe(parse_language(code).code).split(",")[0]
