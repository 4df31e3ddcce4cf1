"""The extractor of a type with `classify`: the schema's fields, each category, its attributes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from glossline.checks.verdicts import Verdict, doubt_notes
from glossline.config.extraction import ExtractConfig
from glossline.contracts.doubts import Doubt
from glossline.errors import BadConfig, Finding, Park
from glossline.extraction import prompts
from glossline.extraction.calls import usual_usage
from glossline.extraction.classifying import requests
from glossline.extraction.classifying.attributes import Attributes, is_about
from glossline.extraction.classifying.classifier import Classifier, CorrectedTexts, Pick
from glossline.extraction.classifying.taxonomy import Category, Taxonomy
from glossline.extraction.document import Document
from glossline.extraction.extractor import Extractor, skipped_by
from glossline.extraction.grounding.roles import FieldCheck
from glossline.extraction.proofreader import SecondReading
from glossline.extraction.row import Extracted, ExtractedRow, Skipped, Subject, is_empty
from glossline.ports.engine import Answer, Ask, Purpose, Request, Usage
from glossline.text.formats import Format


class Classified(NamedTuple):
    """One entry of `classify`, compiled."""

    classifier: Classifier
    attributes: Attributes | None

    def attribute_extractor(self, category: Category | None) -> Extractor | None:
        """The extractor of the category's attributes, if any. Raises `Park` for a bad schema."""
        try:
            return self.attributes.extractor(category) if self.attributes and category else None
        except BadConfig as error:
            raise Park("bad_schema", error.message) from error


class ClassifyingExtractor:
    """Has the methods of `Extractor`. It never changes once built, so threads may share it."""

    def __init__(self, config: ExtractConfig, formats: Mapping[str, Format]) -> None:
        """Raises `BadConfig`, with a key relative to the `extract` section."""
        self._config, self._formats = config, formats
        types = dict.fromkeys(config.classify, "string")
        types |= dict.fromkeys(config.category_of, "object")
        outline = {"properties": {name: {"type": kind} for name, kind in types.items()}}
        self._outline = Extractor(_banning_everywhere(config, outline), formats)
        """Knows only the fields' types. It reads the text, and never asks a model."""
        self._ordinary = _ordinary_extractor(config, formats, self._outline.fields)
        """For the fields of `schema`, if there is one."""
        self.fields = (*self._outline.fields, *(self._ordinary.fields if self._ordinary else ()))
        self.depends_on: dict[str, tuple[str, ...]] = {
            name: (category,) for name, category in config.category_of.items()
        }
        self.warnings = self._ordinary.warnings if self._ordinary else []
        if self._ordinary:
            self.depends_on |= self._ordinary.depends_on

    @cached_property
    def classified(self) -> dict[str, Classified]:
        """By field. Taxonomies are unpacked only now, since checking other fields needs none."""
        config = self._config
        return {field: _classified(config, self._formats, field) for field in config.classify}

    def load_taxonomies(self) -> None:
        """Unpack and index each taxonomy, ahead of the first record."""
        for classifier, _ in self.classified.values():
            classifier.taxonomy.search([])

    def check_settings(self, most_schemas: int | None = None) -> None:
        """Raise `BadConfig` for what does not fit the taxonomies, or for a faulty schema."""
        for _, attributes in self.classified.values():
            if attributes:
                attributes.check_settings()
                for _extractor in islice(attributes.extractors(), most_schemas):
                    pass  # Compiling it is the check.

    def extract(
        self, subject: Subject, ask: Ask, reading: SecondReading | None = None
    ) -> ExtractedRow | Skipped:
        """A value for every field that is not known, or `Park`: never half a row."""
        document = self._outline.document(subject)
        if self._config.prefilter:
            ask = _Prefiltered(prompts.prefilter(self._config.prefilter, document.texts), ask).ask
        try:
            rows = list(self._rows(subject, document, ask, reading or SecondReading()))
        except _Irrelevant as irrelevant:
            return irrelevant.skipped
        return ExtractedRow(
            values={name: value for row in rows for name, value in row.values.items()},
            fixes=tuple(fix for row in rows for fix in row.fixes),
            disagreements=tuple(name for row in rows for name in row.disagreements),
            repaired=any(row.repaired for row in rows),
            calls_saved=sum(row.calls_saved for row in rows),
        )

    def check(self, field: str, value: Any, row: Mapping[str, Any]) -> list[Finding]:
        """What is wrong with an editor's value. Attributes must fit the row's category."""
        if field in self._config.classify:
            return self.classified[field].classifier.check(value)
        extractor = self._extractor_of(field, value, row)
        return extractor.check(field, value, _only_fields_of(row, extractor)) if extractor else []

    def breaks_schema(self, field: str, value: Any, row: Mapping[str, Any]) -> bool:
        """Whether a stored category is gone from its tree, or another value breaks its schema."""
        if field in self._config.classify:
            taxonomy = self.classified[field].classifier.taxonomy
            return value is not None and taxonomy.find(value) is None
        extractor = self._extractor_of(field, value, row)
        return bool(extractor and extractor.breaks_schema(field, value, row))

    def holds_forbidden(self, answer: Any) -> bool:
        return self._outline.holds_forbidden(answer)

    def estimate(
        self, subject: Subject, reading: SecondReading | None = None
    ) -> list[tuple[Purpose, Usage]]:
        """The calls that `extract` would make if no walk goes back and no repair is needed."""
        document = self._outline.document(subject)
        calls: list[tuple[Purpose, Usage]] = []
        extractors = [self._ordinary]
        for field, classified in self.classified.items():
            given = self._given(field, subject, document)
            if given:
                category = classified.classifier.taxonomy.find(given.value)
            else:
                self._outline.require_text(document)
                category, walk = classified.classifier.estimate(
                    document, self._corrected(field, subject), reading or SecondReading()
                )
                calls += walk
            extractors.append(classified.attribute_extractor(category))
        for extractor in filter(None, extractors):
            calls += extractor.estimate(_subject_for(extractor, subject), reading)
        if calls and self._config.prefilter:
            prefilter = prompts.prefilter(self._config.prefilter, document.texts)
            calls.insert(0, ("prefilter", usual_usage(prefilter)))
        return calls

    def field_checks(self) -> list[FieldCheck]:
        """How each value will be checked. Attributes that are checked alike are listed once."""
        checks = []
        for field, (classifier, attributes) in self.classified.items():
            size = sum(1 for _ in classifier.taxonomy)
            checks.append(FieldCheck(field, f"must be one of the {size:,} categories", "nothing"))
            for extractor in attributes.extractors() if attributes else ():
                checks += extractor.field_checks()
        ordinary = self._ordinary.field_checks() if self._ordinary else []
        return [*dict.fromkeys(checks), *ordinary]

    def probes(self) -> list[Request]:
        """The schemas of attributes are left out, since there may be thousands."""
        ordinary = self._ordinary.probes() if self._ordinary else []
        return [prompts.probe(requests.PICKS), prompts.probe(requests.PICKS_OR_NAMES), *ordinary]

    def summary(self) -> dict[str, Any]:
        """The keys of `replies.TypeSummary` that say what each field takes."""
        summary = self._outline.summary()
        for key, by_field in (self._ordinary.summary() if self._ordinary else {}).items():
            summary[key] |= by_field
        for field in self._config.classify:
            summary["outlines"][field]["is_category"] = True
        return summary

    def _extractor_of(self, field: str, value: Any, row: Mapping[str, Any]) -> Extractor | None:
        """The extractor whose schema a value must fit, or None for empty attributes.

        Attributes of a category that has no schema get `_outline`, which accepts any object.
        """
        category_field = self._config.category_of.get(field)
        if category_field is None:
            return self._ordinary or self._outline
        if is_empty(value):
            return None
        classified = self.classified[category_field]
        category = classified.classifier.taxonomy.find(row.get(category_field))
        return classified.attribute_extractor(category) or self._outline

    def _given(self, field: str, subject: Subject, document: Document) -> Extracted | None:
        """The category that is known already, or that a rule gives."""
        if field in subject.known:
            return Extracted(subject.known[field], model=None, notes={})
        return self.classified[field].classifier.by_rule(subject.fields, document.things)

    def _corrected(self, field: str, subject: Subject) -> CorrectedTexts:
        """The records to learn from in which this category was corrected."""
        records = [record for record in subject.corrected if field in record.right]
        return [(record, self._outline.read_corrected(record).texts) for record in records]

    def _rows(
        self, subject: Subject, document: Document, ask: Ask, reading: SecondReading
    ) -> Iterator[ExtractedRow]:
        """The parts of the row: each category, then its attributes, and last the other fields."""
        for field, classified in self.classified.items():
            chosen = self._given(field, subject, document)
            if chosen is None:
                self._outline.require_text(document)
                corrected = self._corrected(field, subject)
                pick = classified.classifier.pick(document, corrected, ask, reading)
                chosen = self._stored(field, pick)
                yield ExtractedRow({field: chosen}, repaired=pick.repaired)
            elif field not in subject.known:
                yield ExtractedRow({field: chosen}, calls_saved=1)
            if classified.attributes and classified.attributes.field not in subject.known:
                category = classified.classifier.taxonomy.find(chosen.value)
                if extractor := classified.attribute_extractor(category):
                    yield _row_by(extractor, subject, ask, reading)
                else:
                    yield self._no_attributes(classified.attributes.field, chosen, category)
        if self._ordinary:
            yield _row_by(self._ordinary, subject, ask, reading)

    def _stored(self, field: str, pick: Pick) -> Extracted:
        """The pick as a value with its provenance. Under `on_doubt: fail`, a doubt is a `Park`."""
        notes = {**(pick.notes or {}), **self._doubt_notes(field, pick.doubts, pick.value)}
        if self.holds_forbidden(notes.get("reason")):
            del notes["reason"]
        return Extracted(pick.value, pick.model, notes)

    def _no_attributes(
        self, field: str, chosen: Extracted, category: Category | None
    ) -> ExtractedRow:
        """An empty object for a category with no schema, and null where there is no category."""
        notes: dict[str, Any] = {} if chosen.model else {"rule": self._config.category_of[field]}
        if category is None and not is_empty(chosen.value):
            message = "The category is not in the taxonomy, so its attributes are unknown."
            notes |= self._doubt_notes(field, (Doubt("unknown_category", message),), value=None)
        return ExtractedRow({field: Extracted({} if category else None, chosen.model, notes)})

    def _doubt_notes(self, field: str, doubts: tuple[Doubt, ...], value: Any) -> dict[str, Any]:
        """The doubts for provenance. Raises `Park` if the configuration stores no doubted value."""
        shown = [
            Doubt(doubt.code, f"{field}: {self._sayable(doubt.message)}", field) for doubt in doubts
        ]
        if findings := Verdict.of(shown).under(self._config.on_doubt).findings:
            message = findings[0].message
            raise Park("invalid_answer", message, findings=findings, candidate={field: value})
        return doubt_notes(shown)

    def _sayable(self, message: str) -> str:
        is_forbidden = self.holds_forbidden(message)
        return "A proofreader objects, in words that are forbidden." if is_forbidden else message


class _Irrelevant(Exception):
    def __init__(self, skipped: Skipped) -> None:
        self.skipped = skipped


class _Prefiltered:
    """Asks the prefilter before a row's first call. A row that needs no call is not filtered."""

    def __init__(self, prefilter: Request, ask: Ask) -> None:
        self._prefilter, self._ask, self._has_passed = prefilter, ask, False

    def ask(self, request: Request) -> Answer:
        """Ask the model, running the prefilter first, once. Raises `_Irrelevant` if it says no."""
        if not self._has_passed:
            if skipped := skipped_by(self._ask(self._prefilter)):
                raise _Irrelevant(skipped)
            self._has_passed = True
        return self._ask(request)


def _classified(config: ExtractConfig, formats: Mapping[str, Format], field: str) -> Classified:
    contents = config.classify[field].contents()
    taxonomy = Taxonomy(contents.ids_and_paths)
    classifier = Classifier(config, field, taxonomy)
    if not config.classify[field].attributes:
        return Classified(classifier, attributes=None)
    return Classified(classifier, Attributes(config, formats, field, taxonomy, contents))


def _banning_everywhere(config: ExtractConfig, schema: dict[str, Any]) -> ExtractConfig:
    """Settings for `schema` with no per-field options, and each ban widened to every field."""
    bans = {name: ban.model_copy(update={"fields": ()}) for name, ban in config.forbidden.items()}
    narrowed = config.narrowed(schema, has_path=lambda path: False)
    return narrowed.model_copy(update={"forbidden": bans})


def _ordinary_extractor(
    config: ExtractConfig, formats: Mapping[str, Format], classified: tuple[str, ...]
) -> Extractor | None:
    """The extractor for the fields of `schema`, or None if there is no `schema`.

    It gets the settings that are not about categories or their attributes (`classified`).
    """

    def is_ordinary(setting: str) -> bool:
        return not any(is_about(field, setting) for field in config.category_of)

    rules = {name: rules for name, rules in config.rules.items() if name not in config.classify}
    checks = tuple(filter(is_ordinary, config.checks))
    if config.json_schema is None:
        unused = [f"rules.{name}" for name in rules] + ["checks"] * len(checks)
        unused += [f"fields.{path}" for path in filter(is_ordinary, config.fields)]
        if unused:
            raise BadConfig(unused[0], "is about a field of `schema`, and there is no `schema`")
        return None
    assert isinstance(config.json_schema, dict), "a schema's file is read before it is compiled"
    examples = []
    for example in config.examples:
        values = {name: v for name, v in example.values.items() if name not in classified}
        examples.append(example.model_copy(update={"values": values}))
    own = {"rules": rules, "checks": checks, "examples": tuple(examples)}
    settings = config.narrowed(config.json_schema, is_ordinary).model_copy(update=own)
    extractor = Extractor(settings, formats)
    if twice := set(extractor.fields) & set(classified):
        raise BadConfig(
            "schema", f"{min(twice)} is filled by `classify`; take it out of the schema"
        )
    for field, reads in extractor.schema.conditions.items():
        if tested := reads.intersection(classified):
            advice = "put what depends on a category under its `attributes`"
            raise BadConfig("schema", f"{field} has a condition on {min(tested)}; {advice}")
    return extractor


def _only_fields_of(row: Mapping[str, Any], extractor: Extractor) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name in extractor.fields}


def _subject_for(extractor: Extractor, subject: Subject) -> Subject:
    return replace(subject, known=_only_fields_of(subject.known, extractor))


def _row_by(
    extractor: Extractor, subject: Subject, ask: Ask, reading: SecondReading
) -> ExtractedRow:
    row = extractor.extract(_subject_for(extractor, subject), ask, reading)
    assert isinstance(row, ExtractedRow), "only the whole type has a prefilter"
    return row
