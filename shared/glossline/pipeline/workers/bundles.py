"""A bundle is one entry of memory that holds one record's answers for a text, in all languages.

Its text is JSON, with a row for each call: `[[model, time, {name: [answer, *doubts]}, set-up]]`.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from glossline.contracts.doubts import Doubt
from glossline.ports.storage import Remembered
from glossline.text.values import to_json

KEY_PREFIX = "all:"


def pack(answers: Mapping[str, Remembered]) -> Remembered:
    """Put named answers into one memory entry, with the newest one's origin, time and model."""
    calls: dict[tuple[str | None, float, str | None], dict[str, Any]] = defaultdict(dict)
    for name, answer in answers.items():
        doubts = ([doubt.code, doubt.message] for doubt in answer.doubts)
        calls[answer.model, answer.at, answer.setup][name] = [answer.text, *doubts]
    newest = max(answers.values(), key=lambda answer: answer.at)
    text = to_json([[model, at, named, setup] for (model, at, setup), named in calls.items()])
    return Remembered(text, newest.model, newest.at, newest.origin)


def unpack(bundle: Remembered) -> dict[str, Remembered]:
    """The answers that `pack` put into one memory entry, by name."""
    answers = {}
    for model, at, named, *rest in json.loads(bundle.text):
        setup = rest[0] if rest else None  # An earlier release stored no set-up.
        for name, (text, *stored_doubts) in named.items():
            doubts = tuple(Doubt(*doubt) for doubt in stored_doubts)
            answers[name] = Remembered(text, model, at, bundle.origin, doubts, setup)
    return answers


def answers_in(key: str, entry: Remembered) -> list[Remembered]:
    """What any entry of memory holds: a bundle's answers, or else the entry itself."""
    return list(unpack(entry).values()) if key.startswith(KEY_PREFIX) else [entry]
