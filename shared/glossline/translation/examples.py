"""People's translations, and the few of them that are most like a call's texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from glossline.config.translation import TranslateConfig
from glossline.text.languages import Language, parse_language
from glossline.text.syntax.tags import TAG
from glossline.text.tokens import estimate_tokens
from glossline.text.values import to_json
from glossline.translation.address import form_of_address

LONGEST_EXAMPLE = 200
"""Characters of source text. A longer one would use up a call's allowance."""

_MOST_EXAMPLES = 5
_MOST_RANKED = 10 * _MOST_EXAMPLES
_FEWEST_EXAMPLE_TOKENS = 10
_MOST_VOTES = 300
_STEM_LETTERS = 6
# Pairs of characters where words have no spaces between them, and elsewhere words.
_WORD = re.compile(r"(?=([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2})).|([^\W\d_]{3,})")
# `{name}`, `{{name}}`, `%(name)` or a tag.
_SYNTAX = re.compile(rf"\{{\{{?\w+\}}\}}?|%\(\w+\)|{TAG}")


class Example(NamedTuple):
    source_lang: Language
    source: str
    target_lang: Language
    text: str


def stems(text: str) -> list[str]:
    """The distinct words of a text, shortened so that "basket" and "Baskets" are one."""
    words = _WORD.findall(_SYNTAX.sub(" ", text).casefold())
    shortened = (pair or word.removesuffix("s")[:_STEM_LETTERS] for pair, word in words)
    return list(dict.fromkeys(shortened))


def configured(config: TranslateConfig, source_langs: Iterable[Language]) -> Iterator[Example]:
    """The examples that the configuration gives for these source languages."""
    for source_lang in source_langs:
        for entry in config.examples:
            texts = {parse_language(tag): text for tag, text in entry.items()}
            if source := texts.pop(source_lang, None):
                for target_lang, text in texts.items():
                    yield Example(source_lang, source, target_lang, text)


class Examples:
    """The examples that calls may show. Of two for one source and language, the first counts."""

    def __init__(self, examples: Iterable[Example] = ()) -> None:
        self._by_source: dict[tuple[Language, str], dict[Language, str]] = defaultdict(dict)
        for example in examples:
            translations = self._by_source[example.source_lang, example.source]
            translations.setdefault(example.target_lang, example.text)
        self._forms: dict[Language, str | None] = {}

    def address(self, language: Language) -> str | None:
        """The form of address to ask for in this language."""
        if language not in self._forms:
            pairs = (
                (source, translations[language])
                for (_, source), translations in self._by_source.items()
                if language in translations
            )
            self._forms[language] = form_of_address(language, islice(pairs, _MOST_VOTES))
        return self._forms[language]

    def like(
        self, texts: Sequence[str], source_lang: Language, tags: Mapping[Language, str], tokens: int
    ) -> dict[str, dict[str, str]]:
        """The examples most like `texts`, as `{source: {tag: translation}}`, up to `tokens`."""
        if not self._by_source:
            return {}
        chosen: dict[str, dict[str, str]] = {}
        for source in self._ranked(texts, source_lang):
            known = self._by_source[source_lang, source]
            translations = {tag: known[lang] for lang, tag in tags.items() if lang in known}
            size = estimate_tokens(to_json([source, translations]))
            if translations and size <= tokens:
                chosen[source] = translations
                tokens -= size
            if len(chosen) == _MOST_EXAMPLES or tokens < _FEWEST_EXAMPLE_TOKENS:
                break
        return chosen

    def _ranked(self, texts: Sequence[str], source_lang: Language) -> list[str]:
        """The examples' sources that share a word with the texts, the most similar first."""
        scores: dict[str, float] = defaultdict(float)
        for stem, uses in Counter(stem for text in texts for stem in stems(text)).items():
            sources = self._by_stem.get((source_lang, stem), ())
            for source, weight in sources:
                # A word that many examples have says little about any of them.
                scores[source] += weight * (uses / len(sources)) ** 0.5
        return sorted(scores, key=lambda source: scores[source], reverse=True)[:_MOST_RANKED]

    @cached_property
    def _by_stem(self) -> Mapping[tuple[Language, str], Sequence[tuple[str, float]]]:
        """The sources that have each stem, with its weight there: less in a longer source."""
        index = defaultdict(list)
        for language, source in self._by_source:
            words = stems(source) if len(source) <= LONGEST_EXAMPLE else []
            for stem in words:
                index[language, stem].append((source, len(words) ** -0.5))
        return index


NO_EXAMPLES = Examples()
