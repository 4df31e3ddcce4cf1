"""The first call for each excerpt and part, and what is done when an answer does not fit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from glossline.errors import Finding, Park
from glossline.extraction import prompts
from glossline.extraction.excerpts import Excerpt
from glossline.extraction.schema import SchemaPart
from glossline.extraction.schema.parts import BASE_TOKENS, MAX_TOKENS
from glossline.ports.engine import Answer, Ask, Request, StopReason, Usage

_GROWTH_AFTER_CUT_OFF = 4
_MIN_TOKENS_TO_HALVE = 2_000
# Limits on output are generous; a usual answer takes about this share of one.
_USUAL_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request about one excerpt, and its answer, which was not cut off."""

    part: int
    excerpt: Excerpt
    request: Request
    answer: Answer


@dataclass(frozen=True, slots=True)
class PartQuestion:
    """One part of the schema, to be filled from one excerpt."""

    index: int
    part: SchemaPart
    system: str
    excerpt: Excerpt
    given: Mapping[str, Any]
    """The values of other fields, which the answer must fit."""

    def request(self) -> Request:
        for_rows = BASE_TOKENS + 2 * self.excerpt.answer_tokens(self.part.item_tokens)
        max_tokens = max(self.part.max_tokens, min(for_rows, MAX_TOKENS))
        return prompts.extraction(self.system, self.excerpt, self.part.wire, max_tokens, self.given)

    def estimate(self) -> Usage:
        usual = usual_usage(self.request())
        rows = self.excerpt.answer_tokens(self.part.item_tokens)
        return replace(usual, output=max(usual.output, rows))

    def calls(self, ask: Ask) -> Iterator[Exchange]:
        """Ask, in smaller excerpts if need be. Raises `Park` if an answer is cut off twice.

        A cut-off answer is retried with four times the `max_tokens`. So a model that never stops
        costs at most five times the first call's limit.
        """
        request = self.request()
        try:
            answer = ask(request)
        except Park as park:
            # The model's context window may be smaller than an excerpt.
            if park.code != "too_large" or self.excerpt.tokens < _MIN_TOKENS_TO_HALVE:
                raise
            # A little over half, so that cutting at a paragraph leaves no third piece.
            halves = self.excerpt.split(self.part.item_tokens, self.excerpt.tokens * 3 // 5)
            if len(halves) == 1:
                raise
            for half in halves:
                yield from replace(self, excerpt=half).calls(ask)
            return
        if answer.stop is not StopReason.CUT_OFF:
            yield Exchange(self.index, self.excerpt, request, answer)
            return
        yield from self._calls_after_cut_off(request.max_tokens, ask)

    def _calls_after_cut_off(self, too_few_tokens: int, ask: Ask) -> Iterator[Exchange]:
        """Ask once more, with more room, and in excerpts that assume an item on every line."""
        excerpts = replace(self.excerpt, is_dense=True).split(self.part.item_tokens)
        max_tokens = min(too_few_tokens * _GROWTH_AFTER_CUT_OFF, MAX_TOKENS)
        for excerpt in excerpts:
            smaller = replace(self, excerpt=excerpt).request()
            request = replace(smaller, max_tokens=max_tokens, repair=True)
            if (answer := ask(request)).stop is StopReason.CUT_OFF:
                raise cut_off(request)
            yield Exchange(self.index, excerpt, request, answer)


def cut_off(request: Request) -> Park:
    message = f"The model's answer does not fit in {request.max_tokens:,} tokens."
    return Park("invalid_answer", message, findings=[Finding("cut_off", message)])


def usual_usage(request: Request) -> Usage:
    return request.expected(round(request.max_tokens * _USUAL_SHARE))
