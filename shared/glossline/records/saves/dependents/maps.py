"""An extracted value whose texts are translated, with and without its translations.

Its cell holds `{"title": "Lamp", "score": 3}`. A read, a save and a consumer's row have
`{"title": {"en": "Lamp", "de": "Lampe"}, "score": 3}`. A stack and a consumer both use this code.
"""

from collections import defaultdict, deque
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from glossline.text import leaves
from glossline.text.json_values import Path
from glossline.text.languages import parse_language
from glossline.text.paths import put_at
from glossline.text.values import is_blank


class _Text(NamedTuple):
    path: Path
    address: str
    """What it is known by, wherever its list item moves."""
    source: Any
    translations: dict[str, Any]


class TranslatedParts(NamedTuple):
    """Where one extracted field has texts that are translated."""

    field: str
    patterns: Mapping[str, str | None]
    """Its entries in `translate.fields`, each with the `key` of its lists' items."""
    language: str
    """Of the source texts."""

    def without_translations(self, value: Any) -> Any:
        """The value with each map of languages replaced by its source text."""
        fields = {self.field: deepcopy(value)}
        for text in self._texts(value):
            put_at(fields, text.path, text.source)
        return fields[self.field]

    def with_translations(self, value: Any, other: Any, other_language: str) -> Any:
        """The value with each text as a map, holding the translations that `other` has for it.

        `other` is another value of this field, with its source texts in `other_language`. A text in
        a list gets the translations of the item with the same key, or else with the same text.
        A field that is itself the text becomes a map even if it has none: `{"en": None}`.
        """
        offered: dict[str, deque[dict[str, Any]]] = defaultdict(deque)
        for text in self._replace(language=other_language)._texts(other):
            offered[text.address].append(text.translations)
        fields = {self.field: deepcopy(value)}
        for text in self._texts(value):
            source = None if is_blank(text.source) else text.source
            translations = offered[text.address].popleft() if offered[text.address] else {}
            texts = {self.language: source, **self._in_other_languages(translations)}
            put_at(fields, text.path, texts)
        return fields[self.field]

    def _texts(self, value: Any) -> list[_Text]:
        fields = {self.field: value}
        by_path: dict[Path, _Text] = {}
        for pattern, key in self.patterns.items():
            for path, given in self._reached_by(pattern, value):
                texts = leaves.as_map(given, self.language)
                source = leaves.text_in(texts, self.language)
                address = leaves.address(leaves.route_to(fields, path, key), source)
                by_path[path] = _Text(path, address, source, self._in_other_languages(texts))
        return list(by_path.values())

    def _reached_by(self, pattern: str, value: Any) -> list[tuple[Path, Any]]:
        """Each text, or map of languages, that one entry of `translate.fields` reaches."""
        if pattern != self.field:
            reached = leaves.find(pattern, {self.field: value})
            return [(found.path, found.value) for found in reached if not found.flaw]
        is_text = isinstance(value, str | None) or leaves.is_language_map(value)
        return [((self.field,), value)] if is_text else []

    def _in_other_languages(self, texts: Mapping[str, Any]) -> dict[str, Any]:
        source_language = parse_language(self.language)
        return {tag: text for tag, text in texts.items() if parse_language(tag) != source_language}
