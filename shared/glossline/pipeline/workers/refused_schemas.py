"""Telling other workers which schemas the provider will not enforce.

It may refuse a schema only after compiling it for minutes, and one worker's wait is enough.
"""

from contextlib import suppress
from dataclasses import replace

from glossline.errors import Unavailable
from glossline.pipeline.services import Services
from glossline.ports.engine import Answer, Engine, Request
from glossline.ports.storage import NO_ORIGIN, Remembered
from glossline.text.values import digest

# Providers raise their limits, so after a week the schema is offered again.
_BELIEVED_SECONDS = 7 * 86_400


def ask_sharing_refusals(services: Services, engine: Engine, request: Request) -> Answer:
    """Ask the engine, and note in memory if the provider refuses to enforce the schema.

    The engine calls `was_refused` when it first meets a schema, to learn what other workers noted.
    """
    now = services.runtime.now()
    keys_not_found: list[str] = []

    def was_refused() -> bool:
        key = digest(["refused schema", engine.model, dict(request.schema)], size=16)
        with suppress(Unavailable):
            refusal = services.memory.recall([key]).get(key)
            if refusal and now < refusal.at + _BELIEVED_SECONDS:
                return True
        keys_not_found.append(key)
        return False

    answer = engine.ask(replace(request, was_refused=was_refused))
    if answer.unenforced == "refused":
        refusal = Remembered("refused", engine.model, now, NO_ORIGIN)
        with suppress(Unavailable):
            services.memory.remember(dict.fromkeys(keys_not_found, refusal))
    return answer
