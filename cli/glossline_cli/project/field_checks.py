"""What `glossline schema` shows."""

import json
from pathlib import Path

from glossline.config.extraction import ExtractConfig
from glossline.errors import Invalid
from glossline.extraction.extractor import Extractor
from glossline.extraction.schema import RowSchema
from glossline.extraction.schema.values import unused
from glossline.local.configuration import load_config, read_document
from glossline.pipeline.workers.extract import extractor_for
from glossline_cli.terminal import console

_WHERE_TO_SET = "Settings go under types.TYPE.extract.fields.FIELD in glossline.yaml."


def show_types(path: Path, *, as_json: bool) -> None:
    """Print how each extracted field is checked, for every type in the configuration at `path`."""
    rows = [
        {"type": name, **check._asdict()}
        for name, type_config in load_config(path).types.items()
        if type_config.extract
        for check in extractor_for(type_config).field_checks()
    ]
    if not rows:
        console.note(f"No type in {path} has `extract`.")
    elif as_json:
        for row in rows:
            console.emit(row)
    else:
        headers = ("type", "field", "how it is checked", "to change that, set")
        console.table(headers, (list(row.values()) for row in rows))
        console.note(_WHERE_TO_SET)


def show_file(file: Path) -> None:
    """Print the strict schemas that a model would get, and to stderr each field's default check."""
    document = read_document(file)
    if not isinstance(document, dict):
        raise Invalid("invalid", f"{file} must hold a JSON Schema object")
    schema = RowSchema(document)
    print(json.dumps([part.wire for part in schema.parts], ensure_ascii=False, indent=2))

    source = unused("text", schema.fields)  # A source is required, under a name that no field has.
    config = ExtractConfig.model_validate({"from": [source], "schema": document})
    console.note("With no settings, the fields are checked like this:")
    extractor = Extractor(config, {})
    for field, check, setting in extractor.field_checks():
        console.note(f"  {field}: {check}. To change that, set {setting}.")
    console.note(f"{_WHERE_TO_SET} `glossline schema` with no file shows their effect.")
    for warning in extractor.warnings:
        console.note(warning)
