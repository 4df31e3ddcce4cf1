"""A free, deterministic stand-in for a model. Every value that it gives names it."""

from typing import Any

from glossline.ports.engine import MOCK_MODEL, Answer, Request, StopReason, Usage
from glossline.text.tokens import estimate_tokens
from glossline.text.values import to_json


class MockEngine:
    @property
    def model(self) -> str:
        return MOCK_MODEL

    def configured(self) -> str | None:
        return None

    def ask(self, request: Request) -> Answer:
        value = answer(request)
        usage = Usage(request.estimate_input(), estimate_tokens(to_json(value)))
        return Answer(value, StopReason.COMPLETE, MOCK_MODEL, usage)


def answer(request: Request) -> Any:
    """The JSON that the mock gives for a request."""
    if request.purpose.endswith(".proofread"):
        return {"wrong": []}
    if request.purpose == "extract.transcribe":
        return {"text": "[The mock engine cannot read a picture.]"}
    # The registry imports this module in every worker, and a deployed one never asks the mock.
    if request.purpose.endswith(".detect"):
        from glossline.translation.detection import best_guess

        return {"language": best_guess(request.messages[0].text)}
    if request.purpose == "translate":
        from glossline.engines.mock import translate

        return translate.answer(request)
    from glossline.engines.mock import classify, extract

    return classify.answer(request) if classify.is_asked(request) else extract.answer(request)
