"""A model whose every value is unique, so that each can be traced to the call that gave it."""

from dataclasses import dataclass, field
from functools import partial
from itertools import count
from types import SimpleNamespace
from typing import NamedTuple

from greenlet import getcurrent

from glossline.errors import Alert, Retry, Wait
from glossline.extraction.prompts import untagged
from glossline.ports.engine import Answer, StopReason, Usage
from glossline.translation import prompts
from tests.simulation.cloud import here
from tests.simulation.deployments import EXTRACTED, FORBIDDEN, SOURCES

PLACEHOLDER = "{name}"
POISON = "lethal"
"""A text with this word kills the process that sends it, unless the call is turned away."""
NOT_A_JOB = "advert"
_SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
_BAD_STOPS = (StopReason.CUT_OFF, StopReason.UNREADABLE, StopReason.REFUSED)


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
    answered_at: float | None = None
    good: dict = field(default_factory=dict)
    """The questions that it answered well, each with its values."""
    moved_on: bool = False
    """Its thread has gone on to something other than counting it."""

    @property
    def usage(self):
        # Digit `number` of the ledger's sum, in base 16, says how often this call was counted.
        return Usage(input=100, output=10 * len(self.questions), cache_read=16**self.number)


class Model:
    def __init__(self, cloud, checker):
        self._cloud, self._checker = cloud, checker
        self._words = count()
        self.calls = []
        self.gave = {}
        """For each good value, its call and its question."""
        self.spoiled = set()
        """The questions that were ever answered badly, or refused."""

    def engine(self, name, model):
        return SimpleNamespace(model=model, ask=partial(self._ask, model))

    def _ask(self, model, request):
        cloud, text = self._cloud, request.messages[0].text
        if request.purpose == "translate":
            asked = prompts.read_request(text)
            questions = [Question(i.text, tag) for i in asked.items for tag in i.languages]
        else:
            asked = None
            questions = [Question(tuple(map(untagged(text).get, SOURCES)), request.purpose)]
        call = Call(len(self.calls), here(), model, questions)
        self._checker.asking(call)
        cloud.gap("before the model")
        self._admit()
        if lethal := [question.about for question in questions if POISON in str(question.about)]:
            call.invocation.poisoned_by = lethal
            cloud.tally["poison"] += 1
            cloud.crash("of a record")
        if cloud.weather.is_down("service", cloud.clock.moment) or cloud.happens("model_error"):
            cloud.clock.sleep(cloud.random.choice((0.1, request.timeout)))
            cloud.note("the model fails")
            self._checker.model_failed(call)
            raise Retry(cloud.random.choice(("timeout", "server_error")), "the model failed")
        cloud.clock.sleep(0.2 + 3 * cloud.random.random())

        call.number, call.answered_at = len(self.calls), cloud.clock.moment
        self.calls.append(call)
        stop, json = self._answer(call, asked)
        self.spoiled.update(question for question in questions if question not in call.good)
        cloud.note(f"call {call.number} {stop.value}: {json or questions}")
        self._checker.answered(call)
        cloud.gap("after the model")
        getcurrent().answered = call
        return Answer(json, stop, model, call.usage)

    def _admit(self):
        cloud = self._cloud
        if cloud.weather.is_down("access", cloud.clock.moment):
            raise Alert("access_denied", "the model is not allowed")
        if cloud.weather.is_down("quota", cloud.clock.moment) or cloud.happens("throttle"):
            raise Wait("throttled", "too many requests")

    def _answer(self, call, asked):
        cloud, first = self._cloud, call.questions[0]
        if cloud.happens("bad_answer") and cloud.random.random() < 0.5:
            stop = cloud.random.choice((*_BAD_STOPS, StopReason.RESEND))
            if stop is StopReason.RESEND:
                self._checker.model_failed(call)
            return stop, None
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
        return self._give(call, Question(item.text, language), pattern)

    def _give(self, call, question, pattern):
        value = pattern.format(word(next(self._words)))
        self.gave[value] = call, question
        call.good.setdefault(question, []).append(value)
        return value
