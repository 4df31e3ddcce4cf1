"""Doubts and proofreading on their way through the one repair."""

import json

import pytest

from glossline.checks.proofreading import Tally
from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.errors import Finding, Park, Retry, Wait
from glossline.ports.engine import StopReason
from glossline.translation import meaning
from glossline.translation.batches import Batch, to_proofread
from glossline.translation.drafts import Draft, NextStep
from glossline.translation.translator import Translator
from glossline.translation.units import Rejected, Unit, check_correction
from tests.support.models.translating import Model, options, reply, settle, settle_with_waits

SAVE = Unit("Save {name}", "en", "de")
GOOD, ODD, ODDER = "{name} speichern", "{name} retten?", "{name} retten??"
WRONG, BROKEN = "{name} löschen!", "Speichern"

either_way = pytest.mark.parametrize("run", [settle, settle_with_waits])
OTHER = "Ablegen {name}"


@pytest.fixture(autouse=True)
def _plain_checks(monkeypatch):
    """Each "?" is a doubt, and "!" a finding, so that the flow is tested apart from the checks."""

    def check(source, target, *_, **__):
        doubts = [Doubt("odd", f"Odd at {n}.") for n, char in enumerate(target) if char == "?"]
        return Verdict.of([Finding("wrong", "Wrong.")] * ("!" in target) + doubts)

    monkeypatch.setattr(meaning, "check", check)
    monkeypatch.setattr(meaning, "misplaced", lambda *_: {})


class Pair(Model):
    """Answers `first`, and `second` to the repair. Its proofreader objects to `disliked`."""

    def __init__(self, first, second=None, disliked=()):
        super().__init__(lambda item, _: second if item.fix else first, name="model-a")
        self.second, self.disliked, self.steps = second, disliked, []

    def __call__(self, request):
        self.steps.append("repair" if request.repair else request.purpose.rpartition(".")[2])
        script = self.disliked if self.steps[-1] == "proofread" else request.repair and self.second
        if isinstance(script, Exception):
            raise script
        if isinstance(script, StopReason):
            return reply(None, script)
        if self.steps[-1] != "proofread":
            return super().__call__(request)
        values = [v for e in json.loads(request.messages[0].text)["check"] for v in e["values"]]
        return reply({"wrong": [{"id": v[0], "reason": "No"} for v in values if v[2] in script]})


def outcome(result):
    if isinstance(result, Rejected):
        return "rejected", [finding.code for finding in result.findings]
    return result.text, [doubt.code for doubt in result.doubts]


@either_way
@pytest.mark.parametrize(
    ("first", "second", "stored"),
    [
        (ODD, GOOD, (GOOD, [])),
        (ODD, ODD, (ODD, ["odd"])),
        (ODD, ODDER, (ODD, ["odd"])),
        (ODD, WRONG, (ODD, ["odd"])),
        (ODD, BROKEN, (ODD, ["odd"])),
        (ODD, None, (ODD, ["odd"])),
        (ODD, "", (ODD, ["odd"])),
        (WRONG, "", ("rejected", ["wrong"])),
        (ODD, Park("refused", "No."), (ODD, ["odd"])),
        (ODD, StopReason.UNREADABLE, (ODD, ["odd"])),
        (WRONG, ODD, (ODD, ["odd"])),
        (WRONG, WRONG, ("rejected", ["wrong"])),
    ],
)
def test_there_is_one_repair_and_a_doubt_never_fails_a_cell(run, first, second, stored):
    model = Pair(first, second)
    assert outcome(run([SAVE], model)[SAVE]) == stored
    assert model.steps == ["translate", "repair"]


def test_a_doubted_answer_outlives_a_repair_that_is_cut_off():
    assert outcome(settle([SAVE], Pair(ODD, StopReason.CUT_OFF))[SAVE]) == (ODD, ["odd"])


def test_a_doubt_is_asked_as_a_question_in_the_same_call_as_the_findings():
    other = Unit("Open {name}", "en", "de")
    model = Model(lambda item, _: ODD if item.text == SAVE.text else WRONG, name="model-a")
    settle([SAVE, other], model)
    _, repair = model.questions
    doubted, rejected = (item.fix["de"] for item in repair.items)
    assert doubted == {"doubted": ODD, "doubts": ["Odd at 13."]}
    assert "Is a `doubted` translation wrong?" in model.requests[1].system
    assert rejected == {"rejected": WRONG, "faults": ["Wrong."]}


def test_an_answer_that_seems_to_be_in_another_row_is_doubted(monkeypatch):
    def misplaced(sources, answers, *_):
        return {"de": {sources.index(SAVE.text): Doubt("misplaced", "Elsewhere.")}}

    monkeypatch.setattr(meaning, "misplaced", misplaced)
    other = Unit("Open {name}", "en", "de")
    results = settle([other, SAVE], Pair(GOOD, GOOD))
    assert [outcome(results[unit])[1] for unit in (other, SAVE)] == [[], ["misplaced"]]


def test_a_finding_that_took_the_other_languages_to_see_outlives_a_lone_repair(monkeypatch):
    def check(source, target, _, tag, *, others, **__):
        return Verdict.of([Finding("column", "As in Dutch.")] * (tag == "de" and "nl" in others))

    monkeypatch.setattr(meaning, "check", check)
    results = settle([SAVE, SAVE._replace(target_lang="nl")], Pair(GOOD, GOOD))
    assert outcome(results[SAVE]) == ("rejected", ["column"])


def test_the_mock_is_not_held_to_the_checks_of_meaning():
    assert outcome(settle([SAVE], Model(lambda *_: WRONG))[SAVE]) == (WRONG, [])


@pytest.mark.parametrize(("second", "stored"), [(GOOD, (GOOD, [])), (ODD, ("rejected", ["odd"]))])
def test_on_doubt_fail_stores_no_doubted_answer(second, stored):
    assert outcome(settle([SAVE], Pair(ODD, second), options(on_doubt="fail"))[SAVE]) == stored


@either_way
@pytest.mark.parametrize(
    ("first", "second", "disliked", "stored", "steps"),
    [
        (GOOD, None, [], (GOOD, []), "proofread"),
        (GOOD, GOOD, [GOOD], (GOOD, ["proofread"]), "proofread repair"),
        (ODD, GOOD, [ODD], (GOOD, []), "proofread repair proofread"),
        (BROKEN, GOOD, [GOOD], (GOOD, ["proofread"]), "repair proofread"),
        (GOOD, None, Retry("timeout", "Slow."), (GOOD, ["not_proofread"]), "proofread"),
        (GOOD, None, StopReason.CUT_OFF, (GOOD, ["not_proofread"]), "proofread"),
    ],
)
def test_a_proofreaders_verdict_is_a_doubt_like_any(run, first, second, disliked, stored, steps):
    model = Pair(first, second, disliked)
    assert outcome(run([SAVE], model, options(proofread=1))[SAVE]) == stored
    assert model.steps == ["translate", *steps.split()]


@either_way
@pytest.mark.parametrize(
    ("disliked", "stored", "other"),
    [([GOOD], (OTHER, []), GOOD), ([GOOD, OTHER], (GOOD, ["proofread"]), OTHER)],
)
def test_a_changed_answer_stands_only_if_the_reader_passes_it(run, disliked, stored, other):
    result = run([SAVE], Pair(GOOD, OTHER, disliked), options(proofread=1))[SAVE]
    assert (outcome(result), result.other[0]) == (stored, other)
    assert Draft.from_json(Draft.of(result).to_json()).other.candidate == other


def test_a_changed_answer_is_read_again_by_a_worker_that_would_not_have_drawn_it():
    batch, model = Batch((SAVE,)), Pair(GOOD, Wait("throttled", "Later."), [GOOD])
    first = Translator(batch, options(), model, drawn={SAVE})
    with pytest.raises(Wait):
        list(first.run())
    model, tallies = Pair(GOOD, OTHER, Retry("timeout", "Slow.")), []
    second = Translator(
        batch, options(), model, first.drafts(), on_proofread=lambda _, t: tallies.append(t)
    )
    [settled] = second.run()
    assert outcome(settled[SAVE]) == (OTHER, ["not_proofread"])
    assert tallies == [Tally("model-a", read=1, doubted=1, changed=1, is_fault=True)]


def test_the_reader_is_told_the_prescribed_terms():
    config = options(glossary={"save": {"de": "sichern"}, "open": {"de": "öffnen"}})
    assert to_proofread(SAVE, GOOD, config).context == 'Prescribed terms: {"save":"sichern"}'


def test_on_doubt_fail_obeys_a_proofreader():
    settled = settle([SAVE], Pair(GOOD, GOOD, [GOOD]), options(proofread=1, on_doubt="fail"))
    assert outcome(settled[SAVE]) == ("rejected", ["proofread"])


@pytest.mark.parametrize(
    "outage", [Park("refused", "No."), Retry("timeout", "Slow."), StopReason.CUT_OFF]
)
def test_on_doubt_fail_stores_a_value_only_once_it_is_read(outage):
    batch, config = Batch((SAVE,)), options(proofread=1, on_doubt="fail")
    translator = Translator(batch, config, Pair(GOOD, None, outage))
    with pytest.raises(Retry):
        list(translator.run())
    assert not translator.settle_early([SAVE])
    model = Pair(GOOD)
    [settled] = Translator(batch, config, model, translator.drafts()).run()
    assert (outcome(settled[SAVE]), model.steps) == ((GOOD, []), ["proofread"])


def test_a_sample_reads_some_texts_in_all_their_languages():
    units = [Unit(f"Save {n} {{name}}", "en", tag) for n in range(60) for tag in ("de", "nl")]
    read = []
    config, model = options(proofread=0.25), Pair(GOOD)
    list(
        Translator(Batch(tuple(units)), config, model, on_proofread=lambda *a: read.append(a)).run()
    )
    assert 5 < len({unit.text for unit, _ in read}) == len(read) / 2 < 25
    assert model.steps == ["translate", "proofread"]


def test_only_a_storable_answer_is_settled_early():
    other = Unit("Open {name}", "en", "de")
    model = Model(lambda item, _: ODD if item.text == SAVE.text else WRONG, name="model-a")

    def ask(request):
        if request.repair:
            raise Wait("throttled", "Later.")
        return model(request)

    translator = Translator(Batch((SAVE, other)), options(), ask)
    with pytest.raises(Wait):
        list(translator.run())
    assert list(translator.settle_early([SAVE, other])) == [SAVE]
    assert list(translator.drafts()) == [other]


def test_a_draft_of_stored_format_1_resumes_as_a_repair():
    draft = Draft.from_json(["invalid_answer", "Gone.", [["placeholder_missing", "Gone."]], BROKEN])
    assert (draft.step, draft.candidate) == (NextStep.REPAIR, BROKEN)
    model = Pair(None, GOOD)
    [results] = Translator(Batch((SAVE,)), options(), model, {SAVE: draft}).run()
    assert (outcome(results[SAVE]), model.steps) == ((GOOD, []), ["repair"])


def test_a_person_is_held_to_structure_and_only_warned_of_meaning():
    assert check_correction(SAVE, WRONG, None) == Verdict((), (Doubt("wrong", "Wrong."),))
    assert check_correction(SAVE, BROKEN, None).findings
