"""What a catalog's other texts show about the values that its application passes to a text."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from glossline.text.languages import PLURAL_CATEGORIES, parse_language
from glossline_cli.locales.discovery.jobs import CatalogJob
from glossline_cli.locales.discovery.keys import dotted
from glossline_cli.locales.formats.catalog import CatalogMessage
from glossline_cli.locales.formats.plurals import PLACEHOLDER
from glossline_cli.locales.sync.targets import OpenTarget, open_targets

LANGUAGES_THAT_OMIT = 3  # so many other languages excuse a lost placeholder
USES_OF_A_NAME = 3  # so many uses with a capital make a word a name

_NAMED = re.compile(r"%[^\W\d]\w+%|(?<![\w:/]):[a-z]\w+")  # Symfony's %name%, Laravel's :name
_PLACEHOLDER = re.compile(f"{_NAMED.pattern}|{PLACEHOLDER.pattern}")
_WITH_NOUN = re.compile(rf"(?:{_PLACEHOLDER.pattern}) \w+")  # `%d days`
_WORD = re.compile(r"[^\W\d]{3,}")
_HAS_A_NAME = re.compile(r"[^\W\d]\w|\{[^\W\d]")  # `%{user}` and `{n}`, but not `%s`
_CAPITALISED_IN_SENTENCE = re.compile(r"(?<=[a-z] )[A-Z][a-z]\w+")
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]+(?![./]?\w)")  # but not in `hatbox.example`
_LINK = re.compile(r"\$t\(([^(),]+)(?:,[^()]*)?\)")  # i18next's `$t(key, options)`
_VALUE = re.compile(r"\{\{[^{}]+\}\}")
_PLURAL_SUFFIX = re.compile(rf"_(?:{'|'.join(PLURAL_CATEGORIES)})$")
_RAISES_IF_NOT_PASSED = ("%{", "%(")  # Ruby and Python. Others show the name, or nothing.


class _AcrossLanguages(NamedTuple):
    adding: dict[tuple[str, str], set[str]]
    """For a text's group and a placeholder, the languages that add it."""
    omitting: dict[tuple[str, str], set[str]]
    """For a text's key and a placeholder, the languages that leave it out."""
    nearby: set[tuple[str, str]]
    """Each parent key, with each placeholder of the source's texts under it."""


class PlaceholderUsage:
    """Evidence on one source's placeholders, from all its languages, checked or not."""

    def __init__(self, target: OpenTarget) -> None:
        self.source = target.source
        self._messages = target.catalog.messages
        self._texts = [message.source for message in self._messages]

    def is_probably_passed(self, placeholder: str, message: CatalogMessage, language: str) -> bool:
        """Whether another language also adds it to this text.

        Old translations agree too, after the source has lost a placeholder. Where that would be a
        crash, a neighbouring text of the source must still use the name.
        """
        names_a_value = _HAS_A_NAME.search(placeholder) or placeholder == "{0}"
        if message.key_holds_source or not names_a_value:
            return False
        usage = self._across_languages
        would_crash = placeholder.startswith(_RAISES_IF_NOT_PASSED)
        if would_crash and (_parent(message), placeholder) not in usage.nearby:
            return False
        return bool(_others(usage.adding[message.group, placeholder], language))

    def is_written_out(self, placeholder: str, message: CatalogMessage, text: str) -> bool:
        """Whether words probably say its value: the 1 of a singular, or the product's name.

        `%d day` is a singular if the source also has `%d days`.
        """
        if not message.plural:
            for phrase in _WITH_NOUN.findall(message.source):
                if phrase.startswith(placeholder) and f"{phrase}s" in self._with_nouns:
                    return True
        names = self._names.intersection(_WORD.findall(text))
        return any(name not in message.source for name in names)

    def is_often_omitted(self, placeholder: str, message: CatalogMessage, language: str) -> bool:
        """Whether several other languages do without it, as when the source gained it later."""
        if message.key_holds_source:
            return False
        others = _others(self._across_languages.omitting[message.key, placeholder], language)
        return len(others) >= LANGUAGES_THAT_OMIT

    def without_links(self, text: str) -> str:
        """The text without i18next's links, such as `$t(hat_one)`, which a translator may replace.

        The values that a link passes on stay, and so does a link to a key that does not exist.
        """

        def values(link: re.Match[str]) -> str:
            is_known = _PLURAL_SUFFIX.sub("", link[1].strip()) in self._keys
            spaced_values = " ".join(["", *_VALUE.findall(link[0]), ""])
            return spaced_values if is_known else link[0]

        return _LINK.sub(values, text)

    @cached_property
    def _keys(self) -> set[str]:
        return {_PLURAL_SUFFIX.sub("", dotted(message.key)) for message in self._messages}

    @cached_property
    def _with_nouns(self) -> set[str]:
        return set(_WITH_NOUN.findall("\n".join(self._texts)))

    @cached_property
    def _names(self) -> set[str]:
        """The words that the source writes like `HatBox`, or never without a capital."""
        text = "\n".join(self._texts)
        uses = Counter(_CAPITALISED_IN_SENTENCE.findall(text))
        words = set(_LOWER_CASE_WORD.findall(text))
        common = (word for word, count in uses.items() if count >= USES_OF_A_NAME)
        return {word for word in common if not word.istitle() or word.lower() not in words}

    @cached_property
    def _across_languages(self) -> _AcrossLanguages:
        usage = _AcrossLanguages(defaultdict(set), defaultdict(set), set())
        job = CatalogJob(self.source.path, self.source.settings, likely=self.source.language)
        job = job.only(self.source.existing_languages())
        for target in open_targets([job], on_error=lambda _: None):
            code = parse_language(target.language).code
            for message in target.messages():
                if not message.value or message.fuzzy:
                    continue
                in_source, in_target = placeholders(message.source), placeholders(message.value)
                usage.nearby.update((_parent(message), name) for name in in_source)
                for name in in_target - in_source:
                    usage.adding[message.group, name].add(code)
                if in_target < in_source:  # It omits some, and puts no other in their place.
                    for name in in_source - in_target:
                        usage.omitting[message.key, name].add(code)
        return usage


def placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text)) - {"%%"}


def _parent(message: CatalogMessage) -> str:
    return dotted(message.group).rpartition(".")[0]


def _others(codes: set[str], language: str) -> set[str]:
    """The codes of other languages. de does not count for de-CH, which may be copied from it."""
    return codes - {parse_language(language).code}
