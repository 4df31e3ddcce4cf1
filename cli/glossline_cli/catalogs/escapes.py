"""What the formats with backslash escapes share."""


def join_surrogates(text: str) -> str:
    r"""An emoji that was escaped as two halves, `\uD83D\uDE00`, as one character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
