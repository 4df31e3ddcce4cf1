"""The failures that a retry cannot fix, and who must change what."""

_SENDER = "The service that saves this record must"
_BY_CODE = {
    "empty_source": f"{_SENDER} send some text in the source field.",
    "no_base_language": f"{_SENDER} send the text in the record's base language.",
    "not_text": f"{_SENDER} send the text itself, or upload the file to a `file` field.",
    "bad_file": f"{_SENDER} send a whole file of a kind that can be read, with no password.",
    "not_a_file": f"{_SENDER} upload the file, and save the record with its id.",
    "file_too_large": f"{_SENDER} send a smaller file, or split it into several.",
    "bad_schema": "An operator must mend the schema of this category's attributes, and deploy it.",
    "too_large": f"{_SENDER} shorten the text, or split it among several fields or records.",
}


def remedy_for(task: str, code: str) -> str | None:
    """Who must change what, for a failure. None if a retry may help."""
    if task == "save":
        return "Nothing of this save was stored. Its sender must fix it and send it again."
    return _BY_CODE.get(code)
