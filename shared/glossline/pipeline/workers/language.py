"""A record's source language: detected under `auto` before a task starts, and else checked."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from glossline.config.root import TypeConfig
from glossline.contracts.doubts import Doubt
from glossline.errors import Park
from glossline.pipeline.services import Services
from glossline.pipeline.workers.calls import Calls
from glossline.pipeline.workers.claims import Claim, Job, guarded, run_jobs
from glossline.ports.engine import MOCK_MODEL, Ask, Purpose, Usage
from glossline.records.cells import Task
from glossline.records.leaves import configured_as
from glossline.records.record import Detection, Record
from glossline.records.saves.base_language import detected, undetected, unlabelled_texts
from glossline.text.languages import AUTO, parse_language

Edit = Callable[[Record], Record]

_PURPOSES: dict[Task, Purpose] = {
    Task.TRANSLATE: "translate.detect",
    Task.EXTRACT: "extract.detect",
}


def language_edits(services: Services, claims: Sequence[Claim], calls: Calls) -> dict[Claim, Edit]:
    """Detect the language of each `auto` record. Returns edits that store it, or the failure.

    A record gets no edit if its call must be tried again (it gets a setback), or if its text has no
    words. But a wordless record fails if a field is a map of languages, since nothing then tells
    which entry is the source.
    """
    if all(claim.record.base_language != AUTO for claim in claims):
        return {}
    from glossline.translation import detection  # It is slow to import, and rarely needed.

    edits: dict[Claim, Edit] = {}

    def note_language(claim: Claim, language: str, by: str) -> None:
        result = _detection(claim.record, language, by)
        edits[claim] = lambda record: detected(record, services.config, result)
        services.telemetry.log("language detected", claim.record, language=language, by=by)

    def note_failure(claim: Claim, cause: str, model: str | None) -> None:
        assert claim.record.detection
        digest = claim.record.detection.input
        edits[claim] = partial(undetected, texts_digest=digest, cause=cause, model=model)

    def ask_model(claim: Claim, sample: str, ask: Ask) -> None:
        purpose = _PURPOSES[claim.task]
        try:
            note_language(claim, *detection.ask_model(sample, purpose, ask))
        except Park as park:
            note_failure(claim, park.message, services.engine(claim.record.key.type, purpose).model)

    jobs = []
    for claim in claims:
        record = claim.record
        if record.base_language != AUTO or not (record.detection and record.open_cells(claim.task)):
            continue
        with guarded(services, [claim]):
            type_config = services.config.type(record.key.type)
            sample = _sample(unlabelled_texts(record, type_config), type_config)
            if language := detection.sure_language(sample):
                note_language(claim, language, "detector")
            elif sample:
                # The job's estimate is an empty list: `with_likely_language` counts this call.
                jobs.append(Job([claim], partial(ask_model, claim, sample), estimate=list))
            elif any(record.source(field) is None for field in record.source_fields()):
                note_failure(claim, "no text shows which language of each map is the source", None)
    run_jobs(services, jobs, calls)
    return edits


def with_likely_language(
    services: Services, record: Record
) -> tuple[Record, list[tuple[Purpose, Usage]]]:
    """For an estimate: the record with its likely language, and any call needed to detect it."""
    task = next(filter(record.open_cells, Task), None)
    if record.base_language != AUTO or not record.detection or not task:
        return record, []
    from glossline.translation import detection

    type_config, purpose = services.config.types.get(record.key.type), _PURPOSES[task]
    sample = _sample(unlabelled_texts(record, type_config), type_config) if type_config else ""
    if not sample:
        return record, []
    sure = detection.sure_language(sample)
    guess = _detection(record, sure or detection.best_guess(sample), "detector")
    calls = [] if sure else [(purpose, detection.usual_usage(sample, purpose))]
    return detected(record, services.config, guess), calls


def extraction_doubts(services: Services, record: Record) -> tuple[Doubt, ...]:
    """A doubt if the text is plainly not in the record's language, nor in the task's `locale`.

    The language matters because it decides how `1.500` and `3/4` are read. Under the mock engine,
    nothing is checked.
    """
    type_config = services.config.type(record.key.type)
    config = type_config.extract
    if not config or services.engine(record.key.type, "extract").model == MOCK_MODEL:
        return ()
    from glossline.translation import detection

    texts = unlabelled_texts(record, type_config)
    sample = _sample({f: texts[f] for f in config.sources if f in texts}, type_config)
    doubt = detection.source_doubt(sample, record.base_language)
    if not doubt:
        return ()
    fits_locale = config.locale and not detection.source_doubt(sample, config.locale)
    return () if fits_locale else (doubt,)


def _sample(texts: Mapping[str, str], type_config: TypeConfig) -> str:
    from glossline.translation.detection import sample_of

    return sample_of((text, type_config.formats.get(configured_as(f))) for f, text in texts.items())


def _detection(record: Record, language: str, by: str) -> Detection:
    assert record.detection
    return Detection(record.detection.input, _as_spelt(language, record), by)


def _as_spelt(language: str, record: Record) -> str:
    """The record's own tag for a detected language, so that it is not translated into itself.

    `pt` is taken as `pt-BR` where that is the record's only Portuguese.
    """
    meant = parse_language(language)
    tags = {parse_language(slot.language): slot.language for slot in record.cells if slot.language}
    alike = [tags[each] for each in tags if (each.code, each.script) == (meant.code, meant.script)]
    return tags.get(meant) or (alike[0] if len(alike) == 1 else language)
