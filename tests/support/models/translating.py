"""A scripted model for translation calls, which sees only what crosses the wire."""

import json
import re

from glossline.checks.verdicts import Verdict
from glossline.config.translation import TranslateConfig
from glossline.engines.mock.translate import pseudo_translate
from glossline.errors import Wait
from glossline.ports.engine import MOCK_MODEL, Answer, StopReason, Usage
from glossline.translation import meaning, prompts
from glossline.translation.batches import pack
from glossline.translation.drafts import Draft
from glossline.translation.translator import Translator

_MOCK_SIGNATURE = re.compile(r"(?<!l)·|·(?!l)")


def options(**settings):
    return TranslateConfig(fields=["text"], **settings)


def spare_mock_words(monkeypatch):
    """A stand-in may answer with the mock's words under a real model's name. They mean nothing."""
    check, misplaced = meaning.check, meaning.misplaced

    def check_real(source, target, *languages, **options):
        is_mock = _MOCK_SIGNATURE.search(target)
        return Verdict() if is_mock else check(source, target, *languages, **options)

    def misplaced_real(sources, answers, *languages):
        is_mock = any(
            _MOCK_SIGNATURE.search(text) for column in answers.values() for text in column
        )
        return {} if is_mock else misplaced(sources, answers, *languages)

    monkeypatch.setattr(meaning, "check", check_real)
    monkeypatch.setattr(meaning, "misplaced", misplaced_real)


def fake(item, tag):
    return pseudo_translate(item.text, tag, {}, item.max_length)


def reply(json, stop=StopReason.COMPLETE, model=MOCK_MODEL, **more):
    return Answer(json, stop, model, Usage(), **more)


class Model:
    """Fills cells with `cell(item, tag)`. `first` may replace the rows of the first answer.

    Its answers are held to the checks of meaning only if it is given a `name`.
    """

    def __init__(self, cell=fake, first=None, name=MOCK_MODEL):
        self.name = name
        self.cell = cell
        self.first = first
        self.requests = []

    @property
    def questions(self):
        return [prompts.read_request(request.messages[0].text) for request in self.requests]

    def __call__(self, request):
        self.requests.append(request)
        answer = prompts.write_answer(self.questions[-1], self.cell)
        if self.first and len(self.requests) == 1:
            answer = {"rows": self.first(answer["rows"])}
        return reply(answer, model=self.name)


def settle(units, ask, config=None):
    """The result of each unit, which must be settled exactly once."""
    config = config or options()
    lots = [lot for batch in pack(units, config) for lot in Translator(batch, config, ask).run()]
    results = {unit: result for lot in lots for unit, result in lot.items()}
    assert sum(map(len, lots)) == len(results)
    assert results.keys() == set(units)
    return results


def settle_with_waits(units, ask, config=None):
    """As `settle`, under a quota of one call a run. Only JSON passes from one run to the next."""
    config, results, drafts, calls = config or options(), {}, {}, []

    def once(request):
        if calls:
            raise Wait("throttled", "Later.")
        calls.append(request)
        return ask(request)

    for _ in range(500):
        calls.clear()
        for batch in pack((unit for unit in units if unit not in results), config):
            kept = {u: Draft.from_json(json.loads(drafts[u])) for u in batch.units if u in drafts}
            translator = Translator(batch, config, once, kept)
            try:
                for lot in translator.run():
                    results.update(lot)
            except Wait:
                drafts.update({u: json.dumps(d.to_json()) for u, d in translator.drafts().items()})
        if len(results) == len(units):
            return results
    raise AssertionError("the work never ended")
