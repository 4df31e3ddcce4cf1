"""The library costs nothing until it is used, and then only what that use needs."""

import subprocess
import sys

import pytest

import glossline
from glossline.version import VERSION

HEAVY = {"anthropic", "babel", "boto3", "glossline_cli", "jsonschema", "pydantic", "yaml"}


def loaded_by(code):
    script = f"import sys; before = set(sys.modules); {code}; print(*set(sys.modules) - before)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_importing_the_package_loads_nothing_else():
    assert {name for name in loaded_by("import glossline") if "gloss" in name} == {"glossline"}
    assert not loaded_by("import glossline") & HEAVY


def test_apply_patch_needs_only_the_standard_library():
    entry = {"field": "title", "language": "de", "value": "Korb"}
    event = {"detail-type": "RecordCorrected", "detail": {"version": 1, "patch": [entry]}}
    loaded = loaded_by(f"from glossline import apply_patch; apply_patch(None, {event})")
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"glossline"}


def test_a_client_of_a_stack_loads_nothing_of_the_pipeline():
    loaded = loaded_by("from glossline import Client; Client(url='http://127.0.0.1/v1')")
    assert loaded & HEAVY <= {"babel", "boto3", "pydantic"}
    assert not loaded & {"glossline.pipeline", "glossline.records", "glossline.config.root"}


def test_every_name_is_there_and_no_other():
    assert all(callable(getattr(glossline, name)) for name in glossline.__all__)
    assert set(glossline.__all__) <= set(dir(glossline))
    assert glossline.__version__ == VERSION
    with pytest.raises(AttributeError, match="fil"):
        _ = glossline.fil
