"""Classification by matching words: the choice whose name the record has most fully."""

import json
from typing import Any

from glossline.extraction.classifying.requests import PICKS, PICKS_OR_NAMES
from glossline.extraction.classifying.taxonomy import SEPARATOR, terms_of_name, terms_of_text
from glossline.ports.engine import Request


def is_asked(request: Request) -> bool:
    """Whether the request asks to pick among categories. A probe has only the same schema."""
    return request.schema in (PICKS, PICKS_OR_NAMES) and request.messages[-1].text.startswith("{")


def answer(request: Request) -> dict[str, Any]:
    """Pick the category whose name best matches the record's words. In a tie, the later wins."""
    question = json.loads(request.messages[-1].text)
    in_record = terms_of_text(" ".join(question["record"].values()))
    best, best_share = [], 0.0
    for number, path in question["choices"].items():
        terms = terms_of_name(path.rpartition(SEPARATOR)[2])
        share = len(terms & in_record) / max(len(terms), 1)
        if share and share >= best_share:
            best, best_share = [number], share
    return {"picks": best} if request.schema == PICKS else {"picks": best, "names": []}
