"""One field's category: a rule's, or else the walk's, which a second call may then read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from glossline.checks import proofreading
from glossline.checks.proofreading import NOT_PROOFREAD, Item, Tally
from glossline.config.extraction import ExtractConfig
from glossline.contracts.doubts import Doubt
from glossline.errors import BadConfig, Finding
from glossline.extraction.classifying import requests
from glossline.extraction.classifying.taxonomy import Category, Taxonomy
from glossline.extraction.classifying.walk import Choice, Menu, TreeWalk
from glossline.extraction.document import Document
from glossline.extraction.json_ld import Thing
from glossline.extraction.lessons import MOST_LESSONS
from glossline.extraction.proofreader import SecondReading
from glossline.extraction.row import Corrected, Extracted
from glossline.extraction.rules import rule_values
from glossline.extraction.schema.values import shown
from glossline.ports.engine import Ask, Purpose, Usage
from glossline.text.values import to_json

_CUT_SHORT = Doubt("cut_short", "Not all of the taxonomy was read, so a better category may exist.")
_MEANING = (
    "{field} is the record's category in a fixed tree, as a path from the top. It is wrong if the"
    " record is another kind of thing. Null means that no category fits."
)
_SEARCHED_CHARACTERS = 100_000
_PROOFREAD_CHARACTERS = 12_000
_LESSON_CHARACTERS = 200
_USUAL_ANSWER_TOKENS = 15

CorrectedTexts = Sequence[tuple[Corrected, Mapping[str, str]]]
"""Records that people corrected, each with its readable texts."""


@dataclass(frozen=True, slots=True)
class Pick:
    """The category that a model chose, or None if it found that none fits."""

    category: Category | None
    model: str
    doubts: tuple[Doubt, ...] = ()
    notes: Mapping[str, Any] | None = None
    repaired: bool = False

    @property
    def value(self) -> str | None:
        return self.category.value if self.category else None

    @property
    def path(self) -> str | None:
        return self.category.path if self.category else None

    def doubted(self, *doubts: Doubt) -> "Pick":
        return replace(self, doubts=(*self.doubts, *doubts))


class _SearchedRecord(NamedTuple):
    texts: Mapping[str, str]
    hits: Sequence[Category]
    """The categories that a search of the texts' words found, best first."""
    lessons: Mapping[str, Any]
    """What each request says about the records that people corrected. Empty if there are none."""


class Classifier:
    """It never changes once built, so threads may share it."""

    def __init__(self, config: ExtractConfig, field: str, taxonomy: Taxonomy) -> None:
        """Raises `BadConfig` for a rule or an example that names no category."""
        self.field, self.taxonomy, self._config = field, taxonomy, config
        self._characters = config.classify[field].characters
        self._rules = config.rules.get(field, ())
        for index, rule in enumerate(self._rules):
            for label, value in (rule.map or {}).items():
                self._configured(value, f"rules.{field}.{index}.map.{label}")
        self._system = self._instructions()

    def check(self, value: Any) -> list[Finding]:
        """What is wrong with a stored value, or with an editor's."""
        category = self.taxonomy.find(value)
        if value is None or (category and category.value == value):
            return []
        cause = f"write it as {category.value!r}" if category else "it is not in the taxonomy"
        return [Finding("schema", f"{self.field}: {shown(value)} is refused; {cause}", self.field)]

    def by_rule(self, fields: Mapping[str, Any], things: Sequence[Thing]) -> Extracted | None:
        """The value of the first rule that names exactly one category, by its id or its path."""
        for rule in self._rules:
            notes = {"rule": rule.field or rule.json_ld}
            values = rule_values(rule, fields, things)
            if values == [None]:  # Only a map can say "null" on purpose.
                return Extracted(None, model=None, notes=notes)
            named = {category.value for category in map(self.taxonomy.find, values) if category}
            if len(named) == 1:
                return Extracted(named.pop(), model=None, notes=notes)
        return None

    def pick(
        self, document: Document, corrected: CorrectedTexts, ask: Ask, reading: SecondReading
    ) -> Pick:
        """Have the model choose a category. If the proofreader objects, it chooses once more.

        It is then told the objection. `reading` counts how each proofreading turned out.
        """
        record = self._searched(document, corrected)
        first = self._walk(record, ask)
        if not self._is_proofread(document, reading):
            return first
        objection = self._objection(first, record, ask, is_rereading=False)
        if objection is NOT_PROOFREAD:
            reading.count(Tally(first.model, read=0, doubted=0, changed=0, is_fault=False))
            return first.doubted(*proofreading.doubts_if_unread(self._config))
        if objection is None:
            reading.count(Tally(first.model, read=1, doubted=0, changed=0, is_fault=False))
            return first

        second = self._walk(record, ask, f"You chose {to_json(first.path)}. {objection.question}")
        chose_another = second.category is not first.category
        kept = first.doubted(objection)
        if chose_another:
            kept = self._better_of(first, objection, second, record, ask)
        changed = int(kept.category is not first.category)
        reading.count(
            Tally(first.model, read=1, doubted=1, changed=changed, is_fault=chose_another)
        )
        return replace(kept, repaired=True)

    def estimate(
        self, document: Document, corrected: CorrectedTexts, reading: SecondReading
    ) -> tuple[Category | None, list[tuple[Purpose, Usage]]]:
        """A likely category, and the calls of a walk that leads straight to it."""
        record = self._searched(document, corrected)
        calls: list[tuple[Purpose, Usage]] = []

        def choose(menu: Menu) -> Choice:
            request = requests.request_for(self._system, self._about(record), menu)
            calls.append(("extract", request.expected(_USUAL_ANSWER_TOKENS)))
            return Choice([max(menu.numbers, key=lambda category: len(category.lineage()))])

        category = TreeWalk(self.taxonomy, record.hits, choose).run()
        if self._is_proofread(document, reading):
            items = [self._item(Pick(category, model=""), record)]
            usages = proofreading.estimate("extract.proofread", items)
            calls += [("extract.proofread", usage) for usage in usages]
        return category, calls

    def _configured(self, value: Any, key: str) -> Category | None:
        """The category that the setting `key` names, or None for null. Raises `BadConfig`."""
        category = self.taxonomy.find(value)
        if value is not None and category is None:
            raise BadConfig(key, f"{shown(value)} is not in the taxonomy of {self.field}")
        return category

    def _instructions(self) -> str:
        lines = [requests.CLASSIFY, f"The category is the record's {to_json(self.field)}."]
        if self._config.instructions:
            lines.append(self._config.instructions.strip())
        for index, example in enumerate(self._config.examples):
            value = example.values.get(self.field)
            if category := self._configured(value, f"examples.{index}.values"):
                lines.append(f"Example: {to_json(example.text)} is in {to_json(category.path)}.")
        return "\n".join(lines)

    def _searched(self, document: Document, corrected: CorrectedTexts) -> _SearchedRecord:
        """The record's texts, the categories that their words find, and corrections as examples.

        The categories that people gave the corrected records come before the search's own hits.
        """
        texts = {name: text[:_SEARCHED_CHARACTERS] for name, text in document.texts.items()}
        taught: list[Category] = []
        lessons: list[dict[str, Any]] = []
        for other, other_texts in corrected:
            category = self.taxonomy.find(other.right.get(self.field))
            if category and len(lessons) < MOST_LESSONS:
                start = requests.shortened(other_texts, _LESSON_CHARACTERS, hits=())
                lessons.append({"record": start, "category": category.path})
                taught.append(category)
        hits = dict.fromkeys([*taught, *self.taxonomy.search(list(texts.values()))])
        return _SearchedRecord(texts, list(hits), {requests.CORRECTED: lessons} if lessons else {})

    def _about(self, record: _SearchedRecord) -> dict[str, Any]:
        """What each request of a walk says beside its choices."""
        texts = requests.shortened(record.texts, self._characters, record.hits)
        return {**record.lessons, "record": texts}

    def _walk(self, record: _SearchedRecord, ask: Ask, objection: str | None = None) -> Pick:
        """Ask the model down the taxonomy to one category. A walk that was cut short is doubted."""
        about = self._about(record)
        if objection:
            about["objection"] = objection
        chooser = requests.ModelChooser(self._system, about, ask, self.field)
        walk = TreeWalk(self.taxonomy, record.hits, chooser.choose)
        category = walk.run()
        doubts = (_CUT_SHORT,) if walk.is_cut_short else ()
        return Pick(category, chooser.model, doubts, repaired=chooser.has_repaired)

    def _better_of(
        self, first: Pick, objection: Doubt, second: Pick, record: _SearchedRecord, ask: Ask
    ) -> Pick:
        """Proofread the second pick, and return the one to store, with a note about the other.

        An objection alone must not talk the model out of a right category. So the first one stays
        if the proofreader objects to its replacement too.
        """
        to_second = self._objection(second, record, ask, is_rereading=True)
        if to_second is NOT_PROOFREAD:
            second = second.doubted(NOT_PROOFREAD)
        elif to_second:
            notes = proofreading.notes_on_other(second.value, to_second)
            return replace(first.doubted(objection), notes=notes)
        return replace(second, notes=proofreading.notes_on_other(first.value, objection))

    def _is_proofread(self, document: Document, reading: SecondReading) -> bool:
        return reading.is_on(self._config) and reading.reads_all(self._config, document.texts)

    def _objection(
        self, pick: Pick, record: _SearchedRecord, ask: Ask, *, is_rereading: bool
    ) -> Doubt | None:
        """Ask the proofreader. Returns its objection, None, or NOT_PROOFREAD if the call failed."""
        (report,) = proofreading.proofread(
            "extract.proofread",
            [self._item(pick, record)],
            ask,
            required=proofreading.is_required(self._config, is_rereading=is_rereading),
            is_auto=self._config.proofreads_as_needed,
        )
        return NOT_PROOFREAD if report.failed else report.doubts.get(self.field)

    def _item(self, pick: Pick, record: _SearchedRecord) -> Item[str]:
        """What the proofreader is sent. It sees more of a long text than the walk did."""
        most = max(self._characters, _PROOFREAD_CHARACTERS)
        texts = requests.shortened(record.texts, most, record.hits)
        source = "\n".join(f"{field}: {text}" for field, text in texts.items())
        lessons = to_json(record.lessons) if record.lessons else None
        notes = (_MEANING.format(field=self.field), self._config.instructions, lessons)
        return Item(self.field, source, self.field, pick.path, "\n".join(filter(None, notes)))
