"""The language detector. It loads on first use, because many texts are checked without it."""

import threading
from functools import cache, lru_cache
from typing import Any

from glossline.text.languages import Language, parse_language
from glossline.translation.meaning.detector_model import load_identifier

# Where the detector's code is not CLDR's.
_CODES = {"nb": "no", "fil": "tl", "gn": "gug", "ki": "kik", "ff": "fuv", "kok": "gom"}
_KNOWN_IN_TWO_SCRIPTS = {"sr": {"Cyrl", "Latn"}, "uz": {"Cyrl", "Latn"}, "zh": {"Hans", "Hant"}}

_loading = threading.Lock()


# Several checks ask about one answer in a row, so the last few results are kept.
@lru_cache(maxsize=16)
def scores(text: str) -> dict[str, float]:
    """The log-likelihood of the text in each language that the detector knows, best first."""
    return dict(_identifier().rank(f" {text} "))


@lru_cache(maxsize=16)
def best(text: str) -> str:
    """The likeliest language. This is quicker than `scores`."""
    return str(_identifier().classify(f" {text} ")[0])


@cache
def code_of(language: Language) -> str | None:
    """The detector's code for a language; None if it has not learned it in this script."""
    code = _CODES.get(language.code, language.code)
    scripts = _KNOWN_IN_TWO_SCRIPTS.get(code, {parse_language(language.code).script})
    return code if language.script in scripts and code in _identifier().labels else None


def _identifier() -> Any:
    with _loading:
        return _load()


_load = cache(load_identifier)
