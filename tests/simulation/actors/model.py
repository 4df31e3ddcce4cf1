"""A model whose every value is unique, so that each can be traced to the call that gave it."""

import math
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from json import loads
from types import SimpleNamespace
from typing import NamedTuple
from unittest.mock import patch

from greenlet import getcurrent

from glossline.checks.verdicts import Verdict
from glossline.contracts.doubts import Doubt
from glossline.errors import Alert, Retry, Wait
from glossline.extraction.prompts import untagged
from glossline.ports.engine import Answer, StopReason, Unanswered, Usage
from glossline.translation import meaning, prompts
from tests.simulation.cloud import Broken, here
from tests.simulation.deployments import EXTRACTED, FORBIDDEN, SOURCES
from tests.simulation.judges.items import BOLD, END_BOLD

PLACEHOLDER = "{name}"
POISON = "lethal"
"""A text with this word kills the process that sends it, unless the call is turned away."""
NOT_A_JOB = "advert"
DOUBTFUL = "Vielleicht"
"""A translation that starts with this word is doubted."""
_SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
_BAD_STOPS = (StopReason.CUT_OFF, StopReason.UNREADABLE, StopReason.REFUSED, StopReason.RESEND)


def word(number):
    """A word of its own for each number. Digits would have to survive translation."""
    rest, last = divmod(number, len(_SYLLABLES))
    return (word(rest) if rest else "zo") + _SYLLABLES[last]


class Question(NamedTuple):
    about: str | tuple
    """A text to translate, or the sources of an extraction."""
    asks: str
    """A language, `extract` or `prefilter`."""


@dataclass(eq=False)
class Call:
    number: int
    invocation: object
    model: str
    questions: list
    request: object
    output: int
    """The tokens that it writes, if it is given the time."""
    answered_at: float | None = None
    json: object = None
    good: dict = field(default_factory=dict)
    """The questions that it answered well, each with its values."""
    moved_on: bool = False
    """Its thread has gone on to something other than counting it."""

    @property
    def usage(self):
        # Digit `number` of the ledger's sum, in base 16, says how often this call was counted.
        return Usage(input=100, output=self.output, cache_read=16**self.number)


class Model:
    def __init__(self, cloud, checker):
        self._cloud, self._checker = cloud, checker
        self._words = count()
        self.calls = []
        self.timed_out = []
        self._loops = {}
        self._admitted_at = -math.inf
        self.gave = {}
        """For each good value, its call and its question."""
        self.spoiled = set()
        """The questions that were ever answered badly, or refused."""
        self.objected_to = set()
        """The values that the reader has named, which are therefore worth a repair."""

    def engine(self, name, model):
        return SimpleNamespace(model=model, ask=partial(self._ask, model))

    @staticmethod
    def judging():
        """Stands in for the checks of meaning, since this model's words have none."""

        def check(source, target, *languages, **options):
            doubts = [Doubt("added", "It hedges.")] if target.startswith(DOUBTFUL) else []
            return Verdict.of(doubts)

        return patch.multiple(meaning, check=check, misplaced=lambda *_: {})

    def call_behind(self, entry):
        """The call whose answer an entry of memory holds: a translation, or a whole extraction."""
        if entry.text in self.gave:
            return self.gave[entry.text][0]
        json, *_ = loads(entry.text)
        return next(
            call
            for call in reversed(self.calls)
            if call.json == json
            and call.answered_at <= entry.at
            and call.invocation.function_name == "extract"
            and entry.origin in call.invocation.claims
        )

    def _ask(self, model, request):
        cloud, text = self._cloud, request.messages[0].text
        if request.purpose.endswith(".proofread"):
            return self._proofread(model, request)
        if request.purpose == "translate":
            asked = prompts.read_request(text)
            questions = [Question(i.text, tag) for i in asked.items for tag in i.languages]
        else:
            asked = None
            questions = [Question(tuple(map(untagged(text).get, SOURCES)), request.purpose)]
        looping = any(self._is_looping(question.about) for question in questions)
        output = request.max_tokens if looping else min(10 * len(questions), request.max_tokens)
        call = Call(len(self.calls), here(), model, questions, request, output)
        self._checker.asking(call)
        cloud.gap("before the model")
        self._admit()
        if lethal := [question.about for question in questions if POISON in str(question.about)]:
            call.invocation.poisoned_by = lethal
            cloud.tally["poison"] += 1
            cloud.crash("of a record")
        if cloud.weather.is_down("service", cloud.clock.moment) or cloud.happens("model_error"):
            self._fail(call, hangs=cloud.random.random() < 0.5)
        self._write(call)

        call.number, call.answered_at = len(self.calls), cloud.clock.moment
        self.calls.append(call)
        stop, json = (StopReason.CUT_OFF, None) if looping else self._answer(call, asked)
        call.json = json
        if stop is not StopReason.COMPLETE:
            # It uses an attempt if the run settles and keeps nothing.
            self._checker.model_failed(call)
        self.spoiled.update(question for question in questions if question not in call.good)
        cloud.note(f"call {call.number} {stop.value}: {json or questions}")
        self._checker.answered(call)
        cloud.gap("after the model")
        getcurrent().answered = call
        return Answer(json, stop, model, call.usage)

    def _proofread(self, model, request):
        """A reading has no questions, so its errors excuse no failure. Only its timeout may."""
        cloud = self._cloud
        call = Call(len(self.calls), here(), model, [], request, output=10)
        self._checker.asking(call)
        cloud.gap("before the model")
        self._admit()
        if cloud.weather.is_down("service", cloud.clock.moment) or cloud.happens("model_error"):
            self._fail(call, hangs=cloud.random.random() < 0.5)
        self._write(call)
        call.number, call.answered_at = len(self.calls), cloud.clock.moment
        self.calls.append(call)
        values = [v for entry in loads(request.messages[0].text)["check"] for v in entry["values"]]
        self._checker.reading(call.invocation, [str(value) for _, _, value in values])
        named = {id: value for id, _, value in values if cloud.happens("doubt")}
        self.objected_to.update(named.values())
        call.json = {"wrong": [{"id": id, "reason": "It is odd."} for id in named]}
        if cloud.happens("bad_answer"):
            call.json = {"rows": []}
        cloud.tally["second readings"] += 1
        cloud.note(f"call {call.number} reads {values}: {call.json}")
        cloud.gap("after the model")
        getcurrent().answered = call
        return Answer(call.json, StopReason.COMPLETE, model, call.usage)

    def _admit(self):
        cloud = self._cloud
        if cloud.weather.is_down("access", cloud.clock.moment):
            raise Alert("access_denied", "the model is not allowed")
        if cloud.weather.is_down("quota", cloud.clock.moment) or cloud.happens("throttle"):
            raise Wait("throttled", "too many requests")
        now = cloud.clock.moment
        if cloud.weather.is_down("scarce", now) and now < self._admitted_at + 60:
            raise Wait("throttled", "one call a minute")
        self._admitted_at = now

    def _is_looping(self, text):
        if text not in self._loops:
            self._loops[text] = self._cloud.happens("loop")
        return self._loops[text]

    def _write(self, call):
        """Take the time that the answer needs, or all that the call has."""
        cloud, now = self._cloud, self._cloud.clock.moment
        crawling = cloud.weather.is_down("crawling", now)
        speed = 2 if crawling else 60 if cloud.weather.is_down("slow", now) else 300
        seconds = 0.2 + 3 * cloud.random.random() + call.output / speed
        if seconds <= call.request.timeout:
            cloud.clock.sleep(seconds)
        elif crawling:
            self._fail(call, hangs=True)
        else:
            why = f"{call.output} tokens at {speed} a second got {call.request.timeout:.0f} s"
            raise Broken("7 waiting is not failure", why)

    def _fail(self, call, hangs):
        cloud = self._cloud
        cloud.clock.sleep(call.request.timeout if hangs else 0.1)
        cloud.note("the model times out" if hangs else "the model fails")
        self._checker.model_failed(call)
        if not hangs:
            raise Retry("provider_error", "the model failed")
        cloud.tally["timed out"] += 1
        self.timed_out.append(call)
        if not call.questions:
            self._checker.reading_timed_out(call)
        getcurrent().answered = call
        raise Unanswered("timeout", "the model did not answer in time")

    def _answer(self, call, asked):
        cloud, first = self._cloud, call.questions[0]
        if cloud.happens("bad_answer") and cloud.random.random() < 0.5:
            return cloud.random.choice(_BAD_STOPS), None
        if asked:
            json = prompts.write_answer(asked, partial(self._translation, call))
        elif first.asks == "prefilter":
            call.good[first] = []
            json = {"keep": NOT_A_JOB not in str(first.about), "reason": f"It says {first.about}"}
        elif cloud.happens("bad_answer"):
            json = dict.fromkeys(EXTRACTED, f"{FORBIDDEN} {first.about}")
        else:
            json = {name: self._give(call, first, name + " {}") for name in EXTRACTED}
        return StopReason.COMPLETE, json

    def _translation(self, call, item, language):
        if self._cloud.happens("bad_answer"):
            return f"Falsch {item.text.replace(PLACEHOLDER, 'niemand')}"
        pattern = "Wort {} " + language + " für {" + PLACEHOLDER + "}."
        if BOLD in item.text:
            pattern += f" {BOLD}Jetzt{END_BOLD}"
        question = Question(item.text, language)
        if self._cloud.happens("doubt"):
            # It may be stored, but it is also worth one more call.
            value = f"{DOUBTFUL} {pattern}".format(word(next(self._words)))
            self.gave[value] = call, question
            return value
        return self._give(call, question, pattern)

    def _give(self, call, question, pattern):
        value = pattern.format(word(next(self._words)))
        self.gave[value] = call, question
        call.good.setdefault(question, []).append(value)
        return value
