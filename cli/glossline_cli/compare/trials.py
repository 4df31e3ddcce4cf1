"""Running models on the same records, with people's values hidden, and storing nothing."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

from glossline.config.root import Config
from glossline.contracts.validation import read_save
from glossline.entry import wiring
from glossline.errors import Alert, Retry, Wait
from glossline.local.files import MemoryFiles
from glossline.pipeline.operations.categories import as_stored
from glossline.pipeline.operations.preview import NoMemory, fill_in_place, unsaved
from glossline.pipeline.quality.learning import corrected_values, keys_to_file_under
from glossline.pipeline.services import Deadline, Services
from glossline.pipeline.spending import cost, token_counts
from glossline.pipeline.workers.calls import Calls
from glossline.ports.engine import Answer, Engine, Request
from glossline.records import work
from glossline.records.cells import Owner, Slot, Value
from glossline.records.lists.nesting import flatten
from glossline.records.record import Key, Record
from glossline.records.saves.base_language import base_language_of
from glossline.records.saves.dependents.texts import translated_parts
from glossline.records.snapshot import read_snapshot
from glossline.records.timing import Timing
from glossline.text.paths import put_at
from glossline.text.values import is_blank

# As many as a worker takes from a live queue, so that calls are shared as they are there.
_BATCH_SIZE = 10
_ATTEMPTS = 3
_WAITS = 20
_LONGEST_CALL = 240
# A person is watching, but the provider is real: 20 waits take about six minutes.
_TIMING = Timing(scale=0.1)


@dataclass(frozen=True, slots=True)
class Case:
    """A record with nothing filled in, and what people had put in its cells."""

    record: Record
    references: Mapping[Slot, Any]
    body: Mapping[str, Any]
    """What the case was made from. Each configuration makes its own record of it."""


def case_of(services: Services, body: Mapping[str, Any]) -> Case:
    """Split a save or stored record into an unfilled record and people's values. Raises Invalid."""
    save = read_save(body, services.config)
    type_config = services.config.type(save.type)
    blank = Record(Key(save.type, save.id))
    base_language, _ = base_language_of(blank, save, type_config, services.config.default_language)
    # Leave out translations of extracted texts: each model would translate a different text.
    saved = dict(save.fields)
    parts = translated_parts(blank, type_config, base_language)
    for name in parts.keys() & saved.keys():
        saved[name] = parts[name].without_translations(saved[name])
    type_config = type_config.not_translating(parts)
    flat = flatten(blank, saved, type_config, base_language)
    blank = replace(blank, leaves=flat.leaves)
    snapshot = read_snapshot(blank, flat.fields, type_config, base_language)
    # `own` is what only a caller gives, such as sources. `offered` is what a model could give too.
    # Rebuild the fields with null for each offered value, so that the model has to fill it.
    hidden = dict.fromkeys(snapshot.offered)
    fields: dict[str, Any] = {}
    for (name, language), data in {**snapshot.own, **hidden}.items():
        fields[name] = {**fields.get(name, {}), language: data} if language else data
    for name, leaf in flat.leaves.items():  # Nested texts go back into their lists and objects.
        put_at(fields, leaf.path, fields.pop(name))
    references = {
        slot: as_stored(type_config, slot.field, data)
        for slot, data in snapshot.offered.items()
        if _is_reference(body, Slot(blank.name(slot.field), slot.language), data)
    }
    sources = save.model_copy(update={"fields": fields, "base_language": base_language})
    return Case(unsaved(services, sources), references, body)


def _provenance(body: Mapping[str, Any], slot: Slot) -> Mapping[str, Any]:
    """What the body has at `provenance.FIELD.LANGUAGE`, or `provenance.FIELD`. Else empty."""
    provenance: Any = body
    for step in filter(None, ("provenance", slot.field, slot.language)):
        provenance = provenance.get(step) if isinstance(provenance, dict) else None
    return provenance if isinstance(provenance, dict) else {}


def was_reviewed(body: Mapping[str, Any]) -> bool:
    """Whether an editor has corrected or approved one of a stored record's values."""
    provenance = body.get("provenance")
    entries = provenance.values() if isinstance(provenance, dict) else ()
    cells = []
    for entry in entries:
        if isinstance(entry, dict):
            # An extracted field's entry is a cell's. A translated field has one for each language.
            cells += [entry, *(inner for inner in entry.values() if isinstance(inner, dict))]
    return any(cell.get("owner") == Owner.EDITOR or cell.get("approved") for cell in cells)


def _is_reference(body: Mapping[str, Any], slot: Slot, data: Any) -> bool:
    """Whether a person gave the value, or approved it.

    A blank counts only where it means "there is no value": an editor's, or an extracted field's
    in a file with no provenance. A caller's blank in a stored record only asks for a value.
    """
    if "provenance" not in body:
        return slot.language is None or not is_blank(data)
    provenance = _provenance(body, slot)
    if slot.language is None:  # If it is also translated, look under the base language.
        provenance = _provenance(body, Slot(slot.field, body.get("base_language"))) or provenance
    if provenance.get("approved"):
        return True
    owner = provenance.get("owner", Owner.CALLER)
    by_a_person = owner == Owner.EDITOR or (owner == Owner.CALLER and not is_blank(data))
    return by_a_person and not provenance.get("stale")


@dataclass
class CallTally:
    """What one model's calls came to. It takes the telemetry's place, so nothing is logged."""

    metrics: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    tokens: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By model id."""

    def __post_init__(self) -> None:
        self._lock = threading.Lock()

    def note(self, answer: Answer, seconds: float) -> None:
        with self._lock:
            self.seconds.append(seconds)
            self.tokens[answer.model].update(token_counts(answer.usage))

    def count(self, metric: str, amount: float = 1, **dimensions: str) -> None:
        with self._lock:
            self.metrics[metric] += int(amount)

    def log(self, event: str, about: object = None, level: str = "info", **facts: Any) -> None:
        """A comparison leaves no log."""

    def traced(self, model: str, purpose: str) -> nullcontext[None]:
        return nullcontext()

    def bug(self, error: Exception, about: object = None) -> str:
        return f"Glossline failed with {error!r}"


@dataclass(frozen=True, slots=True)
class _WaitingEngine:
    """Waits out throttling within the call, so that a delayed repair still counts as a repair."""

    engine: Engine
    services: Services
    tally: CallTally

    @property
    def model(self) -> str:
        return self.engine.model

    def configured(self) -> str | None:
        """What the engine still lacks, or None if it is ready."""
        return self.engine.configured()

    def ask(self, request: Request) -> Answer:
        """Ask the engine, retrying after up to `_WAITS` waits. Tallies the answer and its time."""
        runtime = self.services.runtime
        waits = 0
        while True:
            began = runtime.now()
            try:
                answer = self.engine.ask(request)
            except Wait as wait:
                waits += 1
                if waits > _WAITS:
                    raise
                runtime.sleep(_TIMING.after_wait(waits, runtime.random(), wait.retry_after))
            else:
                self.tally.note(answer, runtime.now() - began)
                return answer


class Trial:
    """The run of one model under one configuration."""

    def __init__(self, name: str, services: Services, config: Config) -> None:
        self.name = name
        self.tally = CallTally()
        self.records: list[Record] = []
        self.files = MemoryFiles()
        """Its own copies, so that its model transcribes each scan itself, and nothing is kept."""
        self._services = replace(
            services,
            config=config,
            memory=NoMemory(),
            files=self.files,
            telemetry=self.tally,
            engines=lambda *choice: _WaitingEngine(services.engines(*choice), services, self.tally),
        )

    def check(self) -> None:
        """Raise an Alert if the model lacks something that it needs, such as a key."""
        for use in self._services.config.purposes():
            if missing := self._services.engine(*use).configured():
                raise Alert("not_configured", f"{self.name} cannot run. {missing}")

    def cost(self) -> float | None:
        """US dollars at this configuration's prices, or None if a price is not known."""
        total = 0.0
        for model, tokens in self.tally.tokens.items():
            dollars = cost(tokens, wiring.price(self._services.config, model))
            if dollars is None:
                return None
            total += dollars
        return total

    def case_of(self, body: Mapping[str, Any]) -> Case:
        return case_of(self._services, body)

    def learn_from(self, cases: Sequence[Case]) -> None:
        """Let `learn` find the corrections among these cases, in place of those that are stored."""
        index: dict[str, Record] = {}
        for case in cases:
            extract = self._services.config.type(case.record.key.type).extract
            if extract and extract.learn:
                record = _with_corrections(self.case_of(case.body))
                if corrected_values(record):
                    index |= dict.fromkeys(keys_to_file_under(self._services, record), record)
        self._services = replace(self._services, corrected_records=index)

    def fill(self, cases: Sequence[Case]) -> None:
        """Fill the cases' records, and add them to `self.records`. Unanswered cells stay open.

        Raises Alert or Wait if the model cannot be used at all.
        """
        records = [self.case_of(case.body).record for case in cases]
        runtime = self._services.runtime
        calls = Calls(self._services, Deadline.after(math.inf, runtime), longest=_LONGEST_CALL)
        for attempt in range(_ATTEMPTS):
            if attempt:
                runtime.sleep(_TIMING.after_attempt(attempt, runtime.random()))
            filled = fill_in_place(self._services, records, calls)
            for _, setback in filled:
                if isinstance(setback, Alert | Wait):
                    raise type(setback)(setback.code, f"{self.name}: {setback.message}")
            records = [
                _set_back(record, setback) if isinstance(setback, Retry) else record
                for record, setback in filled
            ]
            if not any(record.due() for record in records):
                break
        self.records += records


def _with_corrections(case: Case) -> Record:
    """The case's record, with the values that editors gave it."""
    cells = {}
    for slot, data in case.references.items():
        cell = case.record.cells.get(slot)
        if cell and _provenance(case.body, slot).get("owner") == Owner.EDITOR:
            cells[slot] = cell._replace(editor=Value(data, Owner.EDITOR, cell.input))
    return case.record.with_cells(cells)


def _set_back(record: Record, error: Retry) -> Record:
    """Note the error on each of the record's open tasks, which may be tried again at once."""
    for task in record.due():
        record = work.set_back(record, task, error, not_before=0, drafts=record.work[task].drafts)
    return record


def run_trials(
    cases: Sequence[Case], trials: Sequence[Trial], advance: Callable[[int], None]
) -> str | None:
    """Run each model on the cases. Returns why they stopped early, or None if they finished.

    The models take turns, a batch at a time, so that a wrong model id is found at little cost.
    """
    for trial in trials:
        trial.check()
        trial.learn_from(cases)
    for start in range(0, len(cases), _BATCH_SIZE):
        batch = cases[start : start + _BATCH_SIZE]
        try:
            for trial in trials:
                trial.fill(batch)
        except (Alert, Wait) as error:
            if start == 0:  # Nothing is finished, so there is nothing to report.
                raise
            return error.message  # What all have finished is paid for, and worth reading.
        advance(start + len(batch))
    return None
