"""What a catalog's other texts show about the values that its application passes to a text."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from glossline.text.languages import PLURAL_CATEGORIES, parse_language
from glossline_cli.locales.discovery.jobs import Job
from glossline_cli.locales.discovery.keys import dotted
from glossline_cli.locales.formats.catalog import TextSlot
from glossline_cli.locales.formats.plurals import PLACEHOLDER
from glossline_cli.locales.sync.targets import Opened, open_targets

LANGUAGES_THAT_OMIT = 3
USES_OF_A_NAME = 3

_NAMED = re.compile(r"%[^\W\d]\w+%|(?<![\w:/]):[a-z]\w+")
_PLACEHOLDER = re.compile(f"{_NAMED.pattern}|{PLACEHOLDER.pattern}")
_WITH_NOUN = re.compile(rf"(?:{_PLACEHOLDER.pattern}) \w+")
_WORD = re.compile(r"[^\W\d]{3,}")
_LINK = re.compile(r"\$t\(([^(),]+)(?:,[^()]*)?\)")
_VALUE = re.compile(r"\{\{[^{}]+\}\}")
_FORM = re.compile(rf"_(?:{'|'.join(PLURAL_CATEGORIES)})$")
_RAISES_IF_NOT_PASSED = ("%{", "%(")  # Ruby and Python. Others show the name, or nothing.


class _Habits(NamedTuple):
    adding: dict[tuple[str, str], set[str]]
    """For a text's group and a placeholder, the languages that add it."""
    omitting: dict[tuple[str, str], set[str]]
    nearby: set[tuple[str, str]]
    """Each parent key, with each placeholder of the source's texts under it."""


class Usage:
    """Reads every language of the source when first asked, whichever of them are being checked."""

    def __init__(self, target: Opened) -> None:
        self.source = target.source
        self._slots = target.catalog.slots
        self._texts = [slot.source for slot in self._slots]

    def is_probably_passed(self, placeholder: str, slot: TextSlot, language: str) -> bool:
        """Whether another language also adds it to this text.

        Old translations agree too, after the source has lost a placeholder. Where that would be a
        crash, a neighbouring text of the source must still use the name.
        """
        is_named = re.search(r"[^\W\d]\w|\{[^\W\d]", placeholder)
        if slot.key_holds_source or not (is_named or placeholder == "{0}"):
            return False
        if placeholder.startswith(_RAISES_IF_NOT_PASSED) and (
            (_parent(slot), placeholder) not in self._habits.nearby
        ):
            return False
        return bool(_others(self._habits.adding[slot.group, placeholder], language))

    def is_written_out(self, placeholder: str, slot: TextSlot, text: str) -> bool:
        """Whether words probably say its value: the 1 of a singular, or the product's name.

        `%d day` is a singular if the source also has `%d days`.
        """
        own = (found for found in _WITH_NOUN.findall(slot.source) if found.startswith(placeholder))
        if not slot.plural and any(f"{found}s" in self._with_nouns for found in own):
            return True
        return any(word in self._names and word not in slot.source for word in _WORD.findall(text))

    def is_often_omitted(self, placeholder: str, slot: TextSlot, language: str) -> bool:
        """Whether several other languages do without it, as when the source gained it later."""
        if slot.key_holds_source:
            return False
        others = _others(self._habits.omitting[slot.key, placeholder], language)
        return len(others) >= LANGUAGES_THAT_OMIT

    def without_links(self, text: str) -> str:
        """i18next's `$t(hat_one)` is words of another text, which grammar may choose or replace.

        The values that it passes on stay, and so does a link to a key that does not exist.
        """

        def values(link: re.Match[str]) -> str:
            is_known = _FORM.sub("", link[1].strip()) in self._keys
            return " ".join(["", *_VALUE.findall(link[0]), ""]) if is_known else link[0]

        return _LINK.sub(values, text)

    @cached_property
    def _keys(self) -> set[str]:
        return {_FORM.sub("", dotted(slot.key)) for slot in self._slots}

    @cached_property
    def _with_nouns(self) -> set[str]:
        return set(_WITH_NOUN.findall("\n".join(self._texts)))

    @cached_property
    def _names(self) -> set[str]:
        """The words that the source writes like `HatBox`, or never without a capital."""
        text = "\n".join(self._texts)
        uses = Counter(re.findall(r"(?<=[a-z] )[A-Z][a-z]\w+", text))
        words = set(re.findall(r"(?<!\S)[a-z]+(?![./]?\w)", text))
        common = (word for word, count in uses.items() if count >= USES_OF_A_NAME)
        return {word for word in common if not word.istitle() or word.lower() not in words}

    @cached_property
    def _habits(self) -> _Habits:
        habits = _Habits(defaultdict(set), defaultdict(set), set())
        job = Job(self.source.path, self.source.settings, likely=self.source.language)
        job = job.only(self.source.existing_languages())
        for target in open_targets([job], on_error=lambda _: None):
            code = parse_language(target.language).code
            for slot in target.slots():
                if not slot.value or slot.fuzzy:
                    continue
                ours, theirs = placeholders(slot.source), placeholders(slot.value)
                habits.nearby.update((_parent(slot), name) for name in ours)
                for name in theirs - ours:
                    habits.adding[slot.group, name].add(code)
                for name in ours - theirs if theirs < ours else ():
                    habits.omitting[slot.key, name].add(code)
        return habits


def placeholders(text: str) -> set[str]:
    return set(_PLACEHOLDER.findall(text)) - {"%%"}


def _parent(slot: TextSlot) -> str:
    return dotted(slot.group).rpartition(".")[0]


def _others(codes: set[str], language: str) -> set[str]:
    """de-CH was probably copied from de, so it is no second witness."""
    return codes - {parse_language(language).code}
