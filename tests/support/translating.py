"""A scripted model for translation calls, which sees only what crosses the wire."""

from glossline.config.translation import TranslateConfig
from glossline.engines.mock.translate import pseudo_translate
from glossline.ports.engine import Answer, StopReason, Usage
from glossline.translation import prompts
from glossline.translation.batches import pack
from glossline.translation.translator import translate


def options(**settings):
    return TranslateConfig(fields=["text"], **settings)


def fake(item, tag):
    return pseudo_translate(item.text, tag, {}, item.max_length)


def reply(json, stop=StopReason.COMPLETE):
    return Answer(json, stop, "scripted", Usage())


class Model:
    """Fills cells with `cell(item, tag)`. `first` may replace the rows of the first answer."""

    def __init__(self, cell=fake, first=None):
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
        return reply(answer)


def settle(units, ask, config=None):
    """The result of each unit, which must be settled exactly once."""
    config = config or options()
    lots = [lot for batch in pack(units, config) for lot in translate(batch, config, ask)]
    results = {unit: result for lot in lots for unit, result in lot.items()}
    assert sum(map(len, lots)) == len(results)
    assert results.keys() == set(units)
    return results
