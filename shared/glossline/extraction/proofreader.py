"""Have a second call read one row's values beside their text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from glossline.checks import proofreading
from glossline.checks.proofreading import NOT_PROOFREAD, Item, Tally
from glossline.config.extraction import ExtractConfig
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding
from glossline.extraction import prompts
from glossline.extraction.excerpts import Excerpt
from glossline.extraction.judging import Candidate, Judge, Judged
from glossline.extraction.row import Offer, is_empty
from glossline.extraction.schema import RowSchema
from glossline.ports.engine import Ask, Usage
from glossline.text.values import digest, to_json


@dataclass
class SecondReading:
    """What `proofread: auto` wants for one row, and then what the reading made of it."""

    is_drawn: bool = False
    """The row is in the sample. Outside it, only values that rest on a quote are read."""
    is_preview: bool = False
    """Nothing is read, unless the configuration gives a number."""
    tally: Tally | None = None

    def is_on(self, config: ExtractConfig) -> bool:
        return bool(config.proofread) and not (self.is_preview and config.proofreads_as_needed)

    def reads_all(self, config: ExtractConfig, texts: Mapping[str, str]) -> bool:
        """Whether the row is in the sample, be it drawn under `auto` or within a fixed share."""
        return self.is_drawn or proofreading.is_sampled(config.proofread, dict(texts))

    def count(self, tally: Tally) -> None:
        """Add a tally to the row's. A category and its attributes are read in separate calls."""
        if earlier := self.tally:
            tally = tally._replace(
                read=earlier.read + tally.read,
                doubted=earlier.doubted + tally.doubted,
                changed=earlier.changed + tally.changed,
                is_fault=earlier.is_fault or tally.is_fault,
            )
        self.tally = tally


class _FieldAt(NamedTuple):
    """A field in one of the row's answers."""

    answer: int
    field: str


class Proofreader:
    """For one row. It remembers its verdicts, so a value that survives the repair is read once."""

    def __init__(
        self,
        config: ExtractConfig,
        schema: RowSchema,
        texts: Mapping[str, str],
        reading: SecondReading | None = None,
    ) -> None:
        self._config, self._schema = config, schema
        self._reading = reading = reading or SecondReading()
        self._is_on = reading.is_on(config)
        self._reads_all = reading.reads_all(config, texts)
        self._verdicts: dict[tuple[_FieldAt, str], Doubt | None] = {}
        """By place and value: the objection, None for none, or NOT_PROOFREAD."""
        self._first: dict[_FieldAt, Offer] = {}
        """The first value that was read in each place."""

    def read(self, answers: Sequence[Judged], ask: Ask) -> list[Judged]:
        """The answers, with a doubt on each value that the proofreader objects to."""
        if not self._is_on:
            return list(answers)
        return [self._read(index, answer, ask) for index, answer in enumerate(answers)]

    def concluded(self, candidate: Candidate, judge: Judge) -> Candidate:
        """The row to store after the repair. Also adds this row's counts to the `SecondReading`.

        If the proofreader objects to a repaired value, the first value is put back, so that a wrong
        objection cannot cost a right value. Provenance keeps whichever one is not stored.
        """
        # `noted`: repaired values that replace a doubted one. `restored`: first values to put back.
        noted, restored = {}, {}
        for place, first in self._first.items():
            repaired = candidate.answers[place.answer].offers.get(place.field)
            if repaired is None or digest(repaired.value) == digest(first.value):
                continue
            if objection := self._objection(place, first):
                noted[place] = _noted(repaired, first, objection)
            if objection := self._objection(place, repaired):
                restored[place] = _noted(first, repaired, objection)
        row = _with_offers(candidate, noted | restored, judge)
        if restored and row.findings:  # A first value fails a check beside the repaired ones.
            restored, row = {}, _with_offers(candidate, noted, judge)
        model = candidate.answers[0].call.answer.model
        self._count(model, changed=len(noted.keys() - restored.keys()), is_fault=bool(noted))
        return row

    def estimate(self, part: int, excerpt: Excerpt, value_tokens: int) -> list[Usage]:
        """The expected usage of proofreading an answer that is `value_tokens` long."""
        values = dict.fromkeys(self._schema.parts[part].fields) if self._reads_all else {}
        usages = proofreading.estimate("extract.proofread", self._items(part, excerpt, values))
        return [replace(usage, input=usage.input + value_tokens) for usage in usages]

    def _read(self, index: int, answer: Judged, ask: Ask) -> Judged:
        """Have one answer's values proofread, unless already done, and add the doubts to it."""
        wanted, unread = {}, {}
        for field, offer in answer.offers.items():
            place = _FieldAt(index, field)
            if self._wants(place, offer, answer.call.excerpt):
                wanted[place] = offer
                if (place, digest(offer.value)) not in self._verdicts:
                    unread[place] = offer
        self._ask_about(index, answer, unread, ask)
        offers = dict(answer.offers)
        for place, offer in wanted.items():
            offers[place.field] = self._with_verdict(place, offer)
            # Keep it for `concluded` to put back, unless it is unread or rests only on a quote.
            if self._verdict(place, offer) is not NOT_PROOFREAD and not offer.if_refuted:
                self._first.setdefault(place, offers[place.field])
        return replace(answer, offers=offers)

    def _wants(self, place: _FieldAt, offer: Offer, excerpt: Excerpt) -> bool:
        """Whether to proofread a value: it rests on a quote, replaces one read, or is sampled."""
        if offer.findings:  # It is repaired or refused anyway.
            return False
        if offer.if_refuted or place in self._first:
            return True
        # Another excerpt may fill a null.
        return self._reads_all and (excerpt.is_whole or not is_empty(offer.value))

    def _ask_about(
        self, index: int, answer: Judged, offers: Mapping[_FieldAt, Offer], ask: Ask
    ) -> None:
        """Have the offers of the answer at `index` read, and remember the verdicts."""
        values = {place.field: offer.value for place, offer in offers.items()}
        items = self._items(answer.call.part, answer.call.excerpt, values)
        is_rereading = any(map(self._was_objected_to, offers))
        required = proofreading.is_required(self._config, is_rereading=is_rereading)
        is_auto = self._config.proofreads_as_needed
        for report in proofreading.proofread(
            "extract.proofread", items, ask, required=required, is_auto=is_auto
        ):
            for item in report.items:
                verdict = NOT_PROOFREAD if report.failed else report.doubts.get(item.id)
                self._verdicts[_FieldAt(index, item.id), digest(item.value)] = verdict

    def _with_verdict(self, place: _FieldAt, offer: Offer) -> Offer:
        """The offer, with a doubt if the reader objected to it or could not read it.

        A value that rested on its quote alone loses that support to an objection: it becomes
        `if_refuted`, the offer as it would be with no quote.
        """
        if self._verdict(place, offer) is NOT_PROOFREAD:
            is_rereading = self._was_objected_to(place)
            unread = proofreading.doubts_if_unread(self._config, is_rereading=is_rereading)
            return offer.remarked(*unread)
        if not (objection := self._objection(place, offer)):
            return offer
        if offer.if_refuted is None:
            return offer.remarked(objection)
        if offer.if_refuted.findings:
            # The objection comes first, because a failure's message gives the first finding.
            cause = Finding(objection.code, objection.message, place.field)
            return replace(offer.if_refuted, findings=(cause, *offer.if_refuted.findings))
        return offer.if_refuted

    def _verdict(self, place: _FieldAt, offer: Offer) -> Doubt | None:
        return self._verdicts.get((place, digest(offer.value)))

    def _objection(self, place: _FieldAt, offer: Offer) -> Doubt | None:
        doubt = self._verdict(place, offer)
        if doubt is None or doubt is NOT_PROOFREAD:
            return None
        return replace(doubt, message=f"{place.field}: {doubt.message}")

    def _was_objected_to(self, place: _FieldAt) -> bool:
        return place in self._first and bool(self._objection(place, self._first[place]))

    def _count(self, model: str, *, changed: int, is_fault: bool) -> None:
        """Leave the row's tally in the `SecondReading`, if any value was sent to the reader."""
        read, doubted = set(), set()
        for (place, _), verdict in self._verdicts.items():
            if verdict is not NOT_PROOFREAD:
                read.add(place)
                if verdict:
                    doubted.add(place)
        if self._verdicts:
            self._reading.count(Tally(model, len(read), len(doubted), changed, is_fault))

    def _items(self, part: int, excerpt: Excerpt, values: Mapping[str, Any]) -> list[Item[str]]:
        """What the reader is sent: each value, with the text and what the fields mean."""
        if not values:
            return []
        document = excerpt.document
        source = "\n".join(f"{field}: {text}" for field, text in document.texts.items())
        # With the schema's choices and descriptions, it can tell that another value fits better.
        wire = self._schema.parts[part].wire
        fields = f"The fields: {to_json(wire['properties'])}"
        options = self._config.fields
        units = [f"{path} is in {options[path].unit}." for path in options if options[path].unit]
        date = prompts.dated(document.written_at)
        notes = (wire.get("description"), fields, *units, self._config.instructions, date)
        # Without the lessons, the reader would object to the very habits that they teach.
        context = "\n".join(filter(None, (*notes, document.lessons.prompt)))
        return [Item(name, source, name, value, context) for name, value in values.items()]


def _noted(kept: Offer, other: Offer, objection: Doubt) -> Offer:
    """The kept offer, whose provenance now holds the other value and the objection to it."""
    notes = proofreading.notes_on_other(other.value, objection)
    return replace(kept, notes={**kept.notes, **notes})


def _with_offers(candidate: Candidate, offers: Mapping[_FieldAt, Offer], judge: Judge) -> Candidate:
    if not offers:
        return candidate
    answers = list(candidate.answers)
    for (index, field), offer in offers.items():
        answers[index] = replace(answers[index], offers={**answers[index].offers, field: offer})
    return judge.row(answers)
