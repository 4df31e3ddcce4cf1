"""The tokenizer that stands in for Claude's, which is not published."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files


@cache
def token_counter() -> Callable[[str], int]:
    """Loading takes seconds, so it is done before a server's threads need it."""
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    tokenizer = Tekkenizer.from_file(str(files("mistral_common") / "data" / "tekken_240911.json"))
    return lambda text: len(tokenizer.encode(text, bos=False, eos=False))
